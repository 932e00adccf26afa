"""`bench`: what an edit to a tile layer costs, split into the write, the rebuild, drawing and physics."""

import argparse
import json
import statistics
import time
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.commands.edit_patterns import MOST_CELLS, PATTERNS, edits, fits
from mainframe_ecs.components.canvas.camera import MIN_ZOOM
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.display.extent import extent_of

_SCREEN = 1920, 1080
_WARM_UP = 2  # rounds
_PHASES = "write_ms", "rebuild_ms", "draw_ms", "physics_ms"


def run_bench(options: argparse.Namespace) -> None:
    count = checks.integer(options.cells, "--cells", 1)
    rounds = checks.integer(options.rounds, "--rounds", 1)
    sizes = [checks.integer(size, "--chunk-size", 1, 64) for size in options.chunk_size or ()]
    if options.layer and not options.file:
        raise ValueError(f"--layer is {options.layer!r}, but there is no FILE to find it in; give one")
    if options.size is not None and options.file:
        raise ValueError(f"--size is for the made-up cave, and {options.file} has a size of its own; leave one out")
    name, layer = _layer_in(options.file, options.layer) if options.file else ("cave", _cave(options.size))
    size = layer.get_used_rect()[2:]
    patterns = _patterns(size, options.pattern, count)
    renderer = _renderer()
    rows = list[dict[str, Any]]()
    adapter = renderer and renderer.adapter
    if not options.json:
        title = f"{name or 'The layer'}: {size[0]} by {size[1]} cells, drawn on {adapter or 'nothing'}"
        print(f"{title}. Medians of {rounds} rounds.")
        print("chunk size  pattern      cells   chunks    write ms  rebuild ms     draw ms  physics ms")
    for chunk_size in sizes or [layer.chunk_size]:
        for pattern in patterns:
            rows.append(row := _measure(layer, chunk_size, pattern, count, rounds, renderer))
            if not options.json:
                times = "".join(f"{'-' if row[each] is None else format(row[each], '.3f'):>12}" for each in _PHASES)
                print(f"{chunk_size:>10}  {pattern:<8}{row['cells']:>10}{row['chunks']:>9}{times}", flush=True)
    if options.json:
        print(json.dumps({"layer": name, "size": size, "adapter": adapter, "rounds": rounds, "rows": rows}, indent=2))


def _patterns(size: tuple[int, int], asked: list[str] | None, count: int) -> list[str]:
    for pattern in (too_large := [each for each in asked or PATTERNS if not fits(*size, each, count)]):
        problem = f"the pattern {pattern!r} would write more than {MOST_CELLS:,} cells"
        if asked:
            raise ValueError(f"{problem}; leave it out of --pattern")
        warnings.warn(f"{problem}, so it is left out", stacklevel=1)
    return [each for each in asked or PATTERNS if each not in too_large]


def _measure(
    original: mf.TileMapLayer, chunk_size: int, pattern: str, count: int, rounds: int, renderer: mf.Renderer | None
) -> dict[str, Any]:
    """Time the edits with the whole layer in view and its Box2D bodies made, so that every edit reaches both."""
    world = mf.World()
    layer = original.copy()
    layer.chunk_size = chunk_size
    layer.enabled = True
    world.spawn(layer)
    left, top, width, height = extent_of(world)
    zoom = max(min(_SCREEN[0] / width, _SCREEN[1] / height, 1), MIN_ZOOM)
    world.spawn(mf.Camera(zoom=zoom), mf.Position((left + width / 2, top + height / 2)))
    if collides := layer.collision_enabled and bool(cells_of(layer).solids):
        world.physics.build_tile_bodies()
    samples: dict[str, list[float]] = {name: [] for name in ("cells", "chunks", *_PHASES)}
    for cells, write in islice(edits(layer, pattern, count), _WARM_UP + rounds):
        samples["write_ms"].append(_milliseconds(write))
        world.step()
        stats = world.stats
        samples["cells"].append(cells)
        samples["chunks"].append(stats.chunks_rebuilt)
        samples["rebuild_ms"].append(stats.system_seconds["chunks"] * 1e3)
        if collides:
            samples["physics_ms"].append(stats.system_seconds["physics"] * 1e3)
        if renderer:
            samples["draw_ms"].append(_milliseconds(renderer.prepare, world))
    medians = {name: statistics.median_high(each[_WARM_UP:]) if each else None for name, each in samples.items()}
    return {"chunk_size": chunk_size, "pattern": pattern, **medians}


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1e3


def _renderer() -> mf.Renderer | None:
    try:
        return mf.Renderer(_SCREEN)
    except mf.AdapterError as error:
        warnings.warn(f"drawing is not timed: {error}", stacklevel=1)
        return None


def _layer_in(path: Path, wanted: str | None) -> tuple[str, mf.TileMapLayer]:
    """Return the layer to edit, which by default is the one with the most cells."""
    scene = mf.load(path)
    world = mf.World()
    if isinstance(scene, mf.Scene):
        world.instantiate(scene)
    layers = [(world.name(entity) or "", layer) for entity, layer in world.objects(mf.TileMapLayer)]
    layers = [(name, layer) for name, layer in layers if any(layer.get_used_rect())]
    if not layers:
        raise ValueError(f"{path} has no tile layer with cells in it; give a map, or no file for a made-up one")
    if not (named := [each for each in layers if wanted in (None, each[0])]):
        raise ValueError(f"{path} has no tiles in a layer named {wanted!r}; {checks.nearest(wanted, dict(layers))}")
    return max(named, key=lambda each: len(each[1].get_used_cells()))


def _cave(size: int | None) -> mf.TileMapLayer:
    """Return a layer of floor with about as much solid rock."""
    side = 128 if size is None else checks.integer(size, "--size", 1, 4096)
    rock: Any = np.random.default_rng(0).random((side, side)) < 0.5
    for _ in range(3):
        rock = sum(np.roll(rock, (y, x), (0, 1)).view(np.uint8) for y in (-1, 0, 1) for x in (-1, 0, 1)) >= 5
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    atlas = tiles.add_atlas(mf.Texture.from_array(np.zeros((16, 32, 3), np.uint8)))
    layer = mf.TileMapLayer(tiles)
    floor = atlas.create_tile((0, 0))
    solid = atlas.create_tile((1, 0), collision="full")
    layer.set_block((0, 0), np.where(rock, solid, floor))
    return layer
