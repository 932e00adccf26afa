"""Tile shapes, animated tiles, terrains, streaming and zoom."""

import sys
from functools import partial
from time import perf_counter

import numpy as np
import pytest
from scenes import SCREEN, TILES, add_layer, cave, resident_mib, scroll_path, sheet

import mainframe_ecs as mf
from mainframe_ecs.demos import endless

KINDS = {
    "plain": {},
    "animated": {},
    "isometric": {"tile_shape": mf.TileShape.ISOMETRIC, "tile_layout": mf.TileLayout.DIAMOND_DOWN},
    "hexagonal": {"tile_shape": mf.TileShape.HEXAGON},
}
BLOB = mf.TerrainMode.MATCH_CORNERS_AND_SIDES


def test_prepare(record):
    """The kinds take turns, so that the machine's moods fall on all alike. Only `prepare` is timed."""
    scenes = {}
    seconds = {kind: [] for kind in KINDS}
    for kind, shape in KINDS.items():
        world = mf.World()
        layer = add_layer(world, 1024, **shape)
        for x in range(TILES) if kind == "animated" else ():
            layer.tile_set.get_source(0).set_animation(
                (x, 0), mf.TileAnimation([(x, 0), (0, 0)], speed=8, random_start=True)
            )
        camera = world.get(world.spawn(mf.Camera(offset=layer.map_to_local((400, 400)))), mf.Position)
        scenes[kind] = world, camera, mf.Renderer(SCREEN)
    for _ in range(8):
        for kind, (world, camera, renderer) in scenes.items():
            seconds[kind].append(0)
            for camera.xy in (path := scroll_path()):
                world.step()
                started = perf_counter()
                renderer.prepare(world)
                seconds[kind][-1] += (perf_counter() - started) / len(path)
    for kind, (world, _, renderer) in scenes.items():
        record(f"prepare {kind}", np.median(seconds[kind]))
        assert renderer.render(world)[..., 3].all()


def terrain_layer():
    tiles = mf.TileSet((2, 2))
    terrains = tiles.add_terrain_set(BLOB, ["rock"])
    terrains.assign_sheet(tiles.add_atlas(mf.Texture.from_array(sheet())), "rock")
    return mf.TileMapLayer(tiles), terrains


def test_autotile(race):
    layer, terrains = terrain_layer()
    painted, its_terrains = terrain_layer()
    numbers = cave(256) - 1
    cells = np.argwhere(cave(256))[:, ::-1].copy()
    solid = cave(256)
    tile_of = mf.cells(256)
    kept = mf.cells((256, 256))
    for (y, x), mask in np.ndenumerate(BLOB.sheet):
        if mask >= 0:
            tile_of[mask] = 0, x, y, 0
    steps = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]

    def with_numpy():
        padded = np.pad(solid, 1).view(np.uint8)
        near = [padded[1 + dy : 257 + dy, 1 + dx : 257 + dx] for dx, dy in steps]
        masks = np.zeros((256, 256), np.uint8)
        for bit, neighbours in enumerate(near):
            masks |= (neighbours & near[bit - 1] & near[(bit + 1) % 8] if bit % 2 else neighbours) << bit
        kept.view(np.uint64)[:] = np.where(solid, tile_of.view(np.uint64).take(masks), mf.cells(1).view(np.uint64))

    def from_an_array():
        layer.set_block((0, 0), terrains.autotile(numbers, (0, 0)))

    def from_a_list():
        painted.clear()
        painted.set_cells_terrain_connect(cells, its_terrains, 0)

    sides = {"autotile": (from_an_array, 10), "paint terrain": (from_a_list, 10), "autotile numpy": (with_numpy, 10)}
    race(sides, rounds=20)
    for each in (layer, painted):
        assert np.array_equal(each.get_block((0, 0, 256, 256)), kept)


def test_zoom(race, as_on_a_gpu):
    world = mf.World()
    zooms = {"zoomed out": 1080 / 32768, "zoom 1": 1}
    far, near = renderers = [mf.Renderer(SCREEN) for _ in zooms]
    add_layer(world, 2048)
    camera = world.get(world.spawn(mf.Camera(), mf.Position((16384, 16384))), mf.Camera)

    def draw(renderer, zoom):
        camera.zoom = zoom
        renderer.draw(world)

    race({name: (partial(draw, each, zooms[name]), 6) for name, each in zip(zooms, renderers, strict=True)}, rounds=8)
    assert near.stats.chunks_drawn < far.stats.chunks_drawn == 128 * 128


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the process's size from /proc")
def test_flying_keeps_memory_flat(record):
    """Resident pages, which also count what the software adapter holds."""
    world = endless.build()
    renderer = mf.Renderer((320, 180))
    in_use = []
    world.viewport.window_size = renderer.size
    camera = world.get(world.find("Camera"), mf.Position)
    for cell in range(0, 100_001, 25):
        camera.xy = (16 * cell, 256)
        world.step()
        renderer.prepare(world)
        if cell in (10_000, 100_000):
            in_use.append(resident_mib())
    record("flight growth", in_use[1] - in_use[0])
    assert world.get(world.find("Sea"), mf.TileMapLayer).is_loaded((100_000, 16))
