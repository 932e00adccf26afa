"""The tiles of the two areas, and how a plan of an area is painted with them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art.palette import DUSK, MOSS, NIGHT, STONE
from mainframe_ecs.demos.paint import blank, sheet

Plan = NDArray[np.int64]  # a `Terrain` for each cell, indexed [y, x]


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


def moor(plan: Plan) -> Painted:
    return _plain(plan, MOSS)


def abbey(plan: Plan) -> Painted:
    return _plain(plan, DUSK)


def _plain(plan: Plan, floor: int) -> Painted:
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    atlas = tiles.add_atlas(sheet([[blank(color=each) for each in (floor, 0x33303E, 0x16244A, NIGHT, STONE)]]))
    cells = [atlas.create_tile((each, 0), collision="full" if each >= Terrain.WATER else None) for each in range(5)]
    ground = mf.TileMapLayer(tiles)
    for terrain, cell in enumerate(cells):
        ground.set_cells(np.argwhere(plan == terrain)[:, ::-1], cell)
    return Painted(ground, mf.TileMapLayer(tiles))
