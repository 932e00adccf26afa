"""The editor's tools, with their undo."""

import itertools

import numpy as np
import pytest
from scenes import SCREEN, add_layer

import mainframe_ecs as mf
from mainframe_ecs.editor.history import History
from mainframe_ecs.editor.painting import Painter, Tool

SIDE = 1000
TILES = [mf.Cell(0, 0, 0), mf.Cell(0, 1, 0)]


@pytest.mark.parametrize("size", [64, 2048])
def test_stroke(measure, size):
    world = mf.World()
    renderer = mf.Renderer((SCREEN[1] - 56,) * 2)
    history = History()
    tiles = itertools.cycle(TILES)
    layer = add_layer(world, size)
    painter = Painter(history)
    painter.use(Tool.PAINT)

    def work():
        painter.brush.choose([next(tiles)])
        painter.press(layer, (10, 10))
        for x in range(12, 50, 2):
            painter.drag((x, 10 + x // 3))
        painter.release()
        world.update_internals()
        renderer.prepare(world)

    measure(f"stroke {size}", work, rounds=100, warmup=2)
    assert len(history.done) == 102
    assert layer.get_cell((48, 26)) == TILES[1]


@pytest.mark.parametrize("how", ["set_block", "RECT", "BUCKET", "rocks", "undo"])
def test_fill(measure, how):
    layer = add_layer(mf.World(), 1)
    history = History()
    tiles = itertools.cycle(TILES[::-1])
    layer.fill_rect((0, 0, SIDE, SIDE), TILES[0])
    rocks = np.random.default_rng(0).integers(5, SIDE, (1000 * (how == "rocks"), 2))
    layer.set_cells(rocks, mf.Cell(0, 5, 0))
    painter = Painter(history)
    blocks = {tile: mf.cells((SIDE, SIDE), tile) for tile in TILES}
    painter.use(Tool.RECT if how in ("RECT", "undo") else Tool.BUCKET)

    def fill():
        history.done.clear()
        painter.brush.choose([next(tiles)])
        painter.press(layer, (0, 0))
        painter.drag((SIDE - 1, SIDE - 1))
        painter.release()

    if how == "undo":
        tiles = itertools.repeat(TILES[1])
        measure("fill undo", history.undo, setup=fill, rounds=20)
    else:
        measure(
            f"fill {how}",
            (lambda: layer.set_block((0, 0), blocks[next(tiles)])) if how == "set_block" else fill,
            rounds=19,
        )
    expected = TILES[0] if how == "undo" else TILES[1]
    assert (layer.get_block((0, 0, SIDE, SIDE)) == expected).sum() == SIDE**2 - len(np.unique(rocks, axis=0))
