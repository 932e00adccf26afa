"""`footprint`: shapes as cells, with no world."""

from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import as_complex
from mainframe_ecs.components.physics.shapes import Shape, as_shapes
from mainframe_ecs.components.placement.rules import Thresholds
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.systems.placement.footprints import Footprint, find_footprint

_DEFAULTS = Thresholds()


def footprint(
    shapes: Shape | list[Shape] | tuple[Shape, ...],
    *,
    position: Point = (0, 0),
    rotation: float = 0,
    scale: Any = 1,
    transform: Any = None,
    tile_size: Point = None,
    grid: TileSet | TileMapLayer | None = None,
    exact: bool = False,
    thresholds: Thresholds = _DEFAULTS,
    positioner: Any = None,
) -> Footprint:
    """The cells that some shapes cover, on squares of `tile_size` or on the `grid` of a tile set or a layer.

    The shapes are scaled, turned and moved, and then go through `transform`, a 2x3 matrix, into the layer's own
    space. Unless `exact`, an upright box takes a centred odd span, and a round shape's rows are mirrored.
    """
    factors = checks.pair(scale, "scale") if np.ndim(scale) else (checks.number(scale, "scale"),) * 2
    placed = Affine.of(checks.point(position, "position"), checks.number(rotation, "rotation"), complex(*factors))
    if transform is not None:
        if (matrix := checks.numbers(transform, "transform")).shape != (2, 3):
            raise ValueError(f"transform has shape {matrix.shape}; give (2, 3), as world.global_transform does")
        placed = Affine(*as_complex(matrix.T).tolist()) @ placed
    listed = as_shapes(shapes, "shapes")
    return find_footprint(
        _grid(tile_size, grid),
        [(shape, placed) for shape in (listed if isinstance(listed, tuple) else [listed])],
        checks.instance(thresholds, "thresholds", Thresholds),
        exact=checks.flag(exact, "exact"),
        owner=placed.origin,
        positioner=placed.origin if positioner is None else checks.point(positioner, "positioner"),
    )


def _grid(tile_size: Any, grid: Any) -> TileGrid:
    if grid is None:
        return TileGrid((16, 16) if tile_size is None else checks.size(tile_size, "tile_size"))
    if tile_size is not None or not isinstance(grid, TileSet | TileMapLayer):
        raise TypeError(f"grid is {checks.show(grid)}; give a TileSet or a TileMapLayer, or else a tile_size alone")
    return catalog_of(grid).grid if isinstance(grid, TileSet) else cells_of(grid).grid
