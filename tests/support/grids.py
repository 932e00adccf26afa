"""Every tile shape, for tests that must hold on all."""

import mainframe_ecs as mf

Shape = mf.TileShape
Layout = mf.TileLayout
Axis = mf.TileOffsetAxis
GRIDS = {
    "square": {},
    "isometric": {"tile_shape": Shape.ISOMETRIC, "tile_layout": Layout.DIAMOND_DOWN},
    "staggered": {"tile_shape": Shape.ISOMETRIC, "tile_layout": Layout.STACKED_OFFSET},
    "bricks": {"tile_shape": Shape.HALF_OFFSET_SQUARE},
    "hexagons": {"tile_shape": Shape.HEXAGON, "hex_side_length": 6},
    "flat hexagons": {
        "tile_shape": Shape.HEXAGON,
        "tile_offset_axis": Axis.VERTICAL,
        "tile_layout": Layout.STAIRS_DOWN,
    },
}
