"""A Tiled map as a scene: an entity for the map, for each layer and group, and for each object."""

import math
import warnings
from pathlib import Path
from typing import Any

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.tiles.grid import TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transform import Position, Rotation, Scale
from mainframe_ecs.formats.tiled.document import Node
from mainframe_ecs.formats.tiled.layer_data import read_gids
from mainframe_ecs.formats.tiled.tile_sets import FLIPPED_DIAGONALLY, FLIPPED_H, FLIPPED_V, GID, Palette
from mainframe_ecs.scene import Scene

OBJECT_LAYER = "objectgroup"
MAX_NESTING = 64
_TURNED_ON_HEXAGONS = FLIPPED_DIAGONALLY | 1 << 28


def read_map(path: Path) -> Scene:
    root = Node.root_of(path, "map")
    with root.blamed():
        return _MapReader(root).scene()


class _MapReader:
    def __init__(self, root: Node) -> None:
        self._root, self._orientation = root, root.string("orientation", "orthogonal")
        self._palette = Palette(self._empty_tile_set(), root.children("tileset"))
        self._tile_set = self._palette.tile_set
        # Tiled puts an isometric map's left corner at x = 0.
        self._shift = (
            (root.integer("height") - 1) * self._tile_set.tile_size[0] / 2 * (self._orientation == "isometric")
        )
        self._layers: list[TileMapLayer] = []

    def scene(self) -> Scene:
        children = self._children(self._root, 0)
        return Scene(self._root.path.stem, [CanvasItem()], children, _rect=self._extent())

    def _empty_tile_set(self) -> TileSet:
        root = self._root
        size = root.integer("tilewidth", low=1), root.integer("tileheight", low=1)
        if self._orientation == "orthogonal":
            return TileSet(size)
        if self._orientation == "isometric":
            return TileSet(size, tile_shape=TileShape.ISOMETRIC, tile_layout=TileLayout.DIAMOND_DOWN)
        if self._orientation not in ("staggered", "hexagonal"):
            raise root.error(
                f"its orientation is {self._orientation!r}; give orthogonal, isometric, staggered or hexagonal"
            )
        size, columns = (size[0] & ~1, size[1] & ~1), root.string("staggeraxis", "y") == "x"
        side = root.integer("hexsidelength", 0) if self._orientation == "hexagonal" else 0
        return TileSet(
            size,
            tile_shape=TileShape.HEXAGON if side else TileShape.ISOMETRIC,
            tile_layout=TileLayout.STACKED
            if root.string("staggerindex", "odd") == "odd"
            else TileLayout.STACKED_OFFSET,
            tile_offset_axis=TileOffsetAxis.VERTICAL if columns else TileOffsetAxis.HORIZONTAL,
            hex_side_length=side & ~1 if side else None,  # Tiled's rows are a whole number of pixels apart
        )

    def _extent(self) -> tuple[float, float, float, float]:
        rects = [(0, 0, self._root.integer("width"), self._root.integer("height"))]
        if self._root.integer("infinite", 0):
            rects = [rect for layer in self._layers if (rect := layer.get_used_rect())[2]] or rects
        left, top = (min(rect[axis] for rect in rects) for axis in (0, 1))
        right, bottom = (max(rect[axis] + rect[axis + 2] - 1 for rect in rects) for axis in (0, 1))
        box = self._tile_set._grid.bounds((left, top, right, bottom))
        return box.left + self._shift, box.top, box.right - box.left, box.bottom - box.top

    def _children(self, parent: Node, depth: int) -> list[Scene]:
        if depth > MAX_NESTING:
            raise parent.error(f"groups are nested over {MAX_NESTING} deep; flatten them in Tiled")
        return [self._layer(node, depth) for node in parent.children("layer", "imagelayer", OBJECT_LAYER, "group")]

    def _layer(self, node: Node, depth: int) -> Scene:
        scene = Scene(node.string("name", ""), _holds_objects=node.tag == OBJECT_LAYER)
        x, y = (math.floor(node.number(name, 0) + 0.5) for name in ("offsetx", "offsety"))
        *tint, alpha = node.color("tintcolor")
        with node.blamed():
            if node.tag == "layer":
                scene.components.append(self._tiles(node))
            elif node.tag == "group":
                scene.children = self._children(node, depth + 1)
            elif node.tag == OBJECT_LAYER:
                scene.children = [self._object(each) for each in node.children("object")]
            elif (image := node.child("image")) and image.string("source", ""):
                scene.components.append(Sprite(image.image(), centered=False))
            scene.components += [
                Position((x + self._shift * (node.tag == "layer"), y)),
                CanvasItem(
                    visible=bool(node.integer("visible", 1)),
                    modulate=(*tint, alpha * node.number("opacity", 1)),
                    y_sort=node.tag == OBJECT_LAYER and node.string("draworder", "topdown") == "topdown",
                ),
            ]
        return scene

    def _tiles(self, node: Node) -> TileMapLayer:
        order = self._root.string("renderorder", "right-down") if self._orientation == "orthogonal" else ""
        layer = TileMapLayer(self._tile_set, x_draw_order_reversed="left" in order, y_draw_order_reversed="up" in order)
        for data in node.children("data"):
            chunks = data.children("chunk")
            for holder in chunks or ([] if self._root.integer("infinite", 0) else [data]):
                sized = holder if chunks else node
                gids = read_gids(node, data, holder, sized.integer("width"), sized.integer("height"))
                corner = holder.integer("x", 0, -(2**31)), holder.integer("y", 0, -(2**31))
                layer.set_block(corner, self._palette.cells(self._without_hexagon_turns(node, gids), node))
        self._layers.append(layer)
        return layer

    def _without_hexagon_turns(self, node: Node, gids: Array) -> Array:
        if self._orientation != "hexagonal" or not (gids & _TURNED_ON_HEXAGONS).any():
            return gids
        warnings.warn(
            str(node.error("its tiles that are turned by 60 or 120 degrees are drawn unturned")), stacklevel=2
        )
        return gids & (0xFFFF_FFFF ^ _TURNED_ON_HEXAGONS)

    def _object(self, node: Node) -> Scene:
        x, y, (width, height) = node.number("x", 0), node.number("y", 0), self._tile_set.tile_size
        isometric = self._orientation == "isometric"
        if isometric:  # its objects are measured along the grid, in tile heights
            x, y = (x - y) / height * width / 2 + self._shift + width / 2, (x + y) / 2
        components: list[Any] = [Position((x, y)), CanvasItem(visible=bool(node.integer("visible", 1)))]
        if angle := node.number("rotation", 0):
            components.append(Rotation(math.radians(angle)))
        if (gid := node.integer("gid", 0)) & GID:
            (texture, region), source = self._palette.cutout(gid, node)
            offset = source.offset[0] - region[2] / 2 * isometric, source.offset[1] - region[3]
            flips = {"flip_h": bool(gid & FLIPPED_H), "flip_v": bool(gid & FLIPPED_V)}
            components.append(Sprite(texture, region=region, centered=False, offset=offset, **flips))
            scale = (node.number("width", 0) / region[2] or 1, node.number("height", 0) / region[3] or 1)
            components += [Scale(scale)] * (scale != (1, 1))
        return Scene(node.string("name", ""), components)
