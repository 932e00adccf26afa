"""The tiles of the two areas, and how a plan of an area is painted with them."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art import abbey_tiles, moor_tiles
from mainframe_ecs.demos.nightfall.art.brushes import noise
from mainframe_ecs.demos.nightfall.art.edges import ALL_ROUND
from mainframe_ecs.demos.paint import Image, around, sheet

Plan = NDArray[np.int64]  # a `Terrain` for each cell, indexed [y, x]
EdgeTile = Callable[[int, int], Image]  # draws a tile from its neighbours' bits and a seed

MODE = mf.TerrainMode.MATCH_CORNERS_AND_SIDES
TERRAINS = ("open", "path", "water", "wall", "growth")
GROWTH = TERRAINS.index("growth")
COLUMNS = 36  # of the atlas, which is three sheets of edges side by side


class Terrain(IntEnum):
    """The last three are solid over their whole cell."""

    OPEN = 0  # grass, or flagstones
    PATH = 1  # a dirt track, or a worn carpet
    WATER = 2  # ponds, at least two cells across
    WALL = 3  # thick forest, or masonry
    POST = 4  # a lone tree, or a pillar


class Painted(NamedTuple):
    """Two layers of one tile set, which has one atlas."""

    ground: mf.TileMapLayer  # opaque squares in every cell, which is the quickest to draw. It has all the collision.
    scenery: mf.TileMapLayer  # the few tall things, which are sorted by y among the creatures


class Pictures(NamedTuple):
    """What an area is painted with."""

    floor: Callable[[int], Image]
    rarities: list[Image]  # floor with something on it
    edges: Mapping[str, EdgeTile]  # for each of the other terrains
    under_post: Image
    posts: list[Image]  # these and the next are two cells wide and three high
    thicket: list[Image]  # what grows on walls
    lushness: float  # how much of the floor is overgrown


def moor(plan: Plan) -> Painted:
    art = moor_tiles
    edges = {"path": art.track, "water": art.pond, "wall": art.forest_floor, "growth": art.heath}
    posts = [art.oak(1), art.oak(2), art.pine(3), art.dead_tree()]
    thicket = [art.pine(4), art.pine(5), art.pine(6, "deFgG"), art.pine(7, "deFgG"), art.oak(8, "deFgG"), art.oak(9)]
    return _paint(plan, Pictures(art.grass, art.rarities(), edges, art.under_a_tree(), posts, thicket, 0.35))


def abbey(plan: Plan) -> Painted:
    art = abbey_tiles
    edges = {"path": art.carpet, "water": art.pool, "wall": art.wall, "growth": art.moss}
    posts = [art.pillar(38), art.pillar(38, ivy=True), art.pillar(24, broken=True, ivy=True), art.statue()]
    return _paint(plan, Pictures(art.flagstones, art.rarities(), edges, art.under_a_pillar(), posts, [], 0.22))


def _paint(plan: Plan, pictures: Pictures) -> Painted:
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    atlas = tiles.add_atlas(_sheet(pictures))
    terrains = _add_terrains(tiles, atlas, pictures)

    height, width = plan.shape
    is_post = plan == Terrain.POST
    shown = np.where(is_post, Terrain.OPEN, plan)
    is_lush = noise(width, height, 7, 5, seed=1) + 0.5 * noise(width, height, 2, 2, seed=2) > 1.25 - pictures.lushness
    shown[is_lush & (plan == Terrain.OPEN)] = GROWTH
    ground = mf.TileMapLayer(tiles)
    ground.set_block((0, 0), terrains.autotile(np.pad(shown, 2, "edge"), (-2, -2))[2:-2, 2:-2])
    ground.set_cells(np.argwhere(is_post)[:, ::-1], atlas.create_tile((COLUMNS - 1, 1), collision="full"))

    # Trees line the forest's edge, and are fewer within it, where they would only hide one another.
    rng = np.random.default_rng(0)
    is_wall = plan == Terrain.WALL
    has_tree = is_wall & (rng.random(plan.shape) < np.where(around(~is_wall), 0.7, 0.36))
    tall = [(2 * index, 22) for index in range(len(pictures.posts + pictures.thicket))]
    standing = [atlas.create_tile(at, span=(2, 3), texture_origin=(0, 15), y_sort_origin=4) for at in tall]
    scenery = mf.TileMapLayer(tiles)
    scenery.scatter(np.argwhere(is_post)[:, ::-1], standing[: len(pictures.posts)], rng=rng)
    if pictures.thicket:
        nudged = [
            atlas.create_alternative(at, texture_origin=(x, 15 + y), y_sort_origin=4 - y)
            for at in tall[len(pictures.posts) :]
            for x, y in ((-4, 1), (3, 4), (-1, 6), (4, -1))
        ]
        scenery.scatter(np.argwhere(has_tree)[:, ::-1], nudged, rng=rng)
    return Painted(ground, scenery)


def _sheet(pictures: Pictures) -> mf.Texture:
    """Lay out two rows of floor, five rows for each other terrain, and then the tall things."""
    spare = [pictures.floor(0)] * (COLUMNS - 1 - len(pictures.rarities))
    rows = [[pictures.floor(seed) for seed in range(COLUMNS)], [*pictures.rarities, *spare, pictures.under_post]]
    for draw in pictures.edges.values():
        layout = np.vstack([np.tile(MODE.sheet, 3), np.full(COLUMNS, ALL_ROUND)])
        for y, row in enumerate(layout.tolist()):
            rows.append([draw(neighbors % 256, 37 * y + x + x // 12) for x, neighbors in enumerate(row)])
    return sheet([*rows, pictures.posts + pictures.thicket])


def _add_terrains(tiles: mf.TileSet, atlas: mf.AtlasSource, pictures: Pictures) -> mf.TerrainSet:
    """Tell the tile set what each tile shows, so that the editor's terrain brush can paint with them too."""
    terrains = tiles.add_terrain_set(MODE, TERRAINS)
    for x in range(COLUMNS):
        terrains.assign(atlas.create_tile((x, 0)), "open")
    for x in range(len(pictures.rarities)):
        terrains.assign(atlas.create_tile((x, 1), probability=0.16), "open")
    for index, name in enumerate(pictures.edges):
        top = 2 + 5 * index
        collision = "full" if name in ("water", "wall") else None
        for left in range(0, COLUMNS, 12):
            terrains.assign_sheet(atlas, name, origin=(left, top), background="open", collision=collision)
        for x in range(COLUMNS):
            terrains.assign(atlas.create_tile((x, top + 4), collision=collision), name)
    return terrains
