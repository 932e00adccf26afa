"""A Tiled map as a scene: a node for the map, for each layer and group, and for each object."""

import math
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.textures.texture import Texture, Wrap, require_drawable, with_wrap
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.tiled.blending import blend_material
from mainframe_ecs.formats.tiled.images import IMAGE_KEYS, read_image
from mainframe_ecs.formats.tiled.layer_data import read_gids
from mainframe_ecs.formats.tiled.library import Library
from mainframe_ecs.formats.tiled.objects import ObjectReader
from mainframe_ecs.formats.tiled.outlines import isometric
from mainframe_ecs.formats.tiled.palette import Palette
from mainframe_ecs.formats.tiled.tile_sets import Sheet
from mainframe_ecs.state.scene import Scene, component_of, details_of, walk

REPEAT_REACH = 8192  # pixels past the map, for a repeating image
_ORIENTATIONS = {name: name for name in ("orthogonal", "isometric", "oblique", "staggered", "hexagonal")}
_LAYER_KINDS = {name: name for name in ("tilelayer", "objectgroup", "imagelayer", "group")}
_ORDERS = {f"{x}-{y}": (x == "left", y == "up") for x in ("right", "left") for y in ("down", "up")}
_BAND_CELLS = 1 << 16  # converted at a time, to stay in the CPU's cache
_HARMLESS_IN_A_MAP = frozenset(
    {
        *("type", "version", "tiledversion", "compressionlevel", "nextlayerid", "nextobjectid", "editorsettings"),
        *("renderorder", "staggeraxis", "staggerindex", "hexsidelength", "skewx", "skewy", "propertytypes"),
        *("parallaxoriginx", "parallaxoriginy"),
    }
)
_HARMLESS_IN_A_LAYER = IMAGE_KEYS | {
    *("locked", "color", "x", "y", "width", "height", "startx", "starty", "encoding", "compression", "data"),
    *("repeatx", "repeaty", "propertytypes"),
}


class _Above(NamedTuple):
    """The combined effect of the groups above a layer."""

    offset: complex = 0j
    parallax: tuple[float, float] = (1, 1)
    depth: int = 0


def read_tile_set(root: Node, reading: Reading) -> TileSet:
    """Read a tile set file alone, on the grid that it says it is for."""
    size = (
        (root["grid"]["width"] | root["tilewidth"]).integer(low=1),
        (root["grid"]["height"] | root["tileheight"]).integer(low=1),
    )
    orientation = "isometric" if root["grid"]["orientation"].value == "isometric" else "orthogonal"
    tile_set = _empty_tile_set(root, orientation, size)
    sheet = Sheet(root, catalog_of(tile_set).grid, Library(root.path, reading).properties, reading)
    return Palette(tile_set, [(1, sheet)]).tile_set


def read_map(root: Node, reading: Reading, library: Library | None = None) -> Scene:
    """Read a map. Those of one world are given the same `library`."""
    with root.blamed():
        return _MapReader(
            reading.watch(root, "a map", _HARMLESS_IN_A_MAP), library or Library(root.path, reading)
        ).scene()


class _MapReader:
    def __init__(self, root: Node, library: Library) -> None:
        self._root = root
        self._reading = library.reading
        self._properties = library.properties
        self._orientation = root["orientation"].choice(_ORIENTATIONS, "orthogonal")
        self._size = root["width"].integer(), root["height"].integer()
        tile_size = root["tilewidth"].integer(low=1), root["tileheight"].integer(low=1)
        self._palette = library.palette(
            _empty_tile_set(root, self._orientation, tile_size),
            root["tilesets"].items(),
            hexagonal=self._orientation == "hexagonal",
        )
        self._tile_set = self._palette.tile_set
        width, height = self._tile_set.tile_size
        self._skew = self._read_skew()
        self._shear = Affine(complex(1, self._skew.imag / width), complex(self._skew.real / height, 1), 0j)
        self._shift = 0.0
        to_screen = self._shear
        is_isometric = self._orientation == "isometric"
        if is_isometric:  # Tiled puts its left corner at x = 0
            to_screen = isometric(width, height, self._size[1] * width // 2)
            self._shift = to_screen.origin.real - width / 2
        self._objects = ObjectReader(self._palette, to_screen, library, is_isometric=is_isometric)
        self._layers: list[TileMapLayer] = []
        self._repeating: list[tuple[Scene, Node, Texture, complex]] = []

    def scene(self) -> Scene:
        root = self._root
        children = self._children(self._root, _Above())
        left, top, right, bottom = extent = self._extent()
        for repeating in self._repeating:
            _add_repeating_image(*repeating, extent)
        about = self._about(root, "map")
        about.rect = left, top, right - left, bottom - top
        if root["backgroundcolor"]:
            about.properties.setdefault("backgroundcolor", root["backgroundcolor"].color())
        return Scene(root.path.stem, [CanvasItem(), about], children)

    def _read_skew(self) -> complex:
        """Return how far each row of an oblique map moves right, and each column down."""
        if self._orientation != "oblique":
            return 0j
        skew = complex(self._root["skewx"].number(0), self._root["skewy"].number(0))
        if skew.real and skew.imag:
            self._reading.omissions.add("the skew of an oblique map that is skewed both ways")
            return 0j
        return skew

    def _about(self, node: Node, form: str) -> MapObject:
        name = node["class"].string("")
        properties = self._properties.with_defaults(self._properties.read(node, self._objects.link), name, form)
        return MapObject(name, properties, form=form, id=node["id"].integer(0))

    def _extent(self) -> Bounds:
        rects = [(0, 0, *self._size)]
        if self._root["infinite"].flag():
            rects = [rect for layer in self._layers if (rect := layer.get_used_rect())[2]] or rects
        left, top = (min(rect[axis] for rect in rects) for axis in (0, 1))
        right, bottom = (max(rect[axis] + max(rect[axis + 2], 1) - 1 for rect in rects) for axis in (0, 1))
        box = catalog_of(self._tile_set).grid.bounds((left, top, right, bottom))
        return self._shear.bounds(box) if self._skew else box.grown(-self._shift, 0, self._shift, 0)

    def _children(self, parent: Node, above: _Above) -> list[Scene]:
        check_depth(above.depth, parent)
        return [self._layer(node, above) for node in parent["layers"].items()]

    def _layer(self, node: Node, above: _Above) -> Scene:
        node = self._reading.watch(node, "a layer", _HARMLESS_IN_A_LAYER, {"mode": "normal"})
        kind = node["type"].choice(_LAYER_KINDS)
        self._reading.spend("nodes", 1, node)
        scene = Scene(node["name"].string(""))
        old = node if kind == "imagelayer" else node.holding({})  # these had an x and a y before they had offsets
        offset = above.offset + complex((node["offsetx"] | old["x"]).number(0), (node["offsety"] | old["y"]).number(0))
        across, down = above.parallax[0] * node["parallaxx"].number(1), above.parallax[1] * node["parallaxy"].number(1)
        if kind in ("tilelayer", "imagelayer"):  # Tiled draws them on whole pixels
            offset = complex(
                math.floor(offset.real + 0.5) + self._shift * (kind == "tilelayer"), math.floor(offset.imag + 0.5)
            )
        *tint, alpha = node["tintcolor"].color()
        with node.blamed():
            item = CanvasItem(visible=node["visible"].flag(True), modulate=(*tint, alpha * node["opacity"].number(1)))
            item.y_sort = kind == "objectgroup" and node["draworder"].string("topdown") == "topdown"
            position = offset - above.offset
            scene.components = [Position((position.real, position.imag)), item, self._about(node, "layer")]
            if kind == "group":
                scene.children = self._children(node, _Above(offset, (across, down), above.depth + 1))
            elif kind == "objectgroup":
                scene.children = [self._object(each) for each in node["objects"].items()]
            elif kind == "tilelayer":
                self._add_tiles(scene, node)
            else:
                self._add_image(scene, node, offset)
            if kind != "group" and (material := blend_material(node["mode"], self._reading)):
                _apply_material(scene, material)
            if kind != "group" and (across, down) != (1, 1):
                origin = (
                    complex(self._root["parallaxoriginx"].number(0), self._root["parallaxoriginy"].number(0)) - offset
                )
                scene.components.append(Parallax((across, down), (origin.real, origin.imag)))
        return scene

    def _add_image(self, scene: Scene, node: Node, offset: complex) -> None:
        with self._reading.optional(f"the picture {node['image'].value!r}"), node.blamed():
            if (texture := read_image(node, self._reading)) is None:
                return
            if node["repeatx"].flag() or node["repeaty"].flag():
                self._repeating.append((scene, node, require_drawable(texture), offset))
            else:
                scene.components.append(Sprite(require_drawable(texture), centered=False))

    def _add_tiles(self, scene: Scene, node: Node) -> None:
        layer = self._tiles(node)
        if not self._skew:
            scene.components.append(layer)
            return
        # A tile's image is not skewed, so each row or column is a layer that is moved as a whole.
        axis = 1 if self._skew.real else 0
        places = layer.get_used_cells()
        places = places[places[:, axis].argsort(kind="stable")]
        lines = np.split(places, np.diff(places[:, axis]).nonzero()[0] + 1) if len(places) else []
        self._reading.spend("nodes", len(lines), node)
        details_of(scene).cells = len(places)
        is_reversed = layer.y_draw_order_reversed if axis else layer.x_draw_order_reversed
        for line in lines[::-1] if is_reversed else lines:
            number = int(line[0, axis])
            part = self._new_layer()
            self._reading.paint(part, line[:, 0], line[:, 1], layer.get_cells(line), node)
            moved = self._skew * (number + axis)  # Tiled places a tile by its bottom-left corner
            scene.children.append(
                Scene(f"{('Column', 'Row')[axis]} {number}", [Position((moved.real, moved.imag)), part])
            )
            details_of(scene.children[-1]).inner = True

    def _object(self, node: Node) -> Scene:
        with node.blamed():
            return self._objects.read(node)

    def _new_layer(self) -> TileMapLayer:
        is_square = catalog_of(self._tile_set).grid.is_square
        left, up = self._root["renderorder"].choice(_ORDERS, "right-down") if is_square else (False, False)
        return TileMapLayer(self._tile_set, x_draw_order_reversed=left, y_draw_order_reversed=up)

    def _tiles(self, node: Node) -> TileMapLayer:
        layer = self._new_layer()
        edge = layer.chunk_size
        chunks = node["chunks"].items()
        for holder in chunks or [node] * (bool(node["data"]) and not self._root["infinite"].flag()):
            width, height = holder["width"].integer(self._size[0]), holder["height"].integer(self._size[1])
            x, y = holder["x"].signed(0), holder["y"].signed(0)
            spanned = -(-(x % edge + width) // edge) * -(-(y % edge + height) // edge)
            self._reading.spend("cells", spanned * edge**2, holder)
            gids = read_gids(node, holder, width, height)
            band = max(_BAND_CELLS // max(width, 1) // edge, 1) * edge
            cells_of(layer).pool.reserve(min(spanned, int(np.count_nonzero(gids))))
            for top in range(0, height if width else 0, band):
                layer.set_block((x, y + top), self._palette.cells(gids[top : top + band], holder))
        self._layers.append(layer)
        return layer


def _empty_tile_set(root: Node, orientation: str, size: tuple[int, int]) -> TileSet:
    if orientation in ("orthogonal", "oblique"):
        return TileSet(size)
    if orientation == "isometric":
        return TileSet(size, tile_shape=TileShape.ISOMETRIC, tile_layout=TileLayout.DIAMOND_DOWN)
    side = root["hexsidelength"].integer(0) & ~1 if orientation == "hexagonal" else 0  # rows are whole pixels apart
    return TileSet(
        (size[0] & ~1, size[1] & ~1),
        tile_shape=TileShape.HEXAGON if side else TileShape.ISOMETRIC,
        tile_layout=root["staggerindex"].choice({"odd": TileLayout.STACKED, "even": TileLayout.STACKED_OFFSET}, "odd"),
        tile_offset_axis=root["staggeraxis"].choice(
            {"y": TileOffsetAxis.HORIZONTAL, "x": TileOffsetAxis.VERTICAL}, "y"
        ),
        hex_side_length=side or None,
    )


def _apply_material(layer: Scene, material: Material) -> None:
    for node, _ in walk(layer):
        if (item := component_of(node, CanvasItem)) is None:
            node.components.append(item := CanvasItem())
        item.material = material


def _add_repeating_image(scene: Scene, node: Node, texture: Texture, offset: complex, extent: Bounds) -> None:
    parallax = component_of(scene, Parallax)
    region = list[Any]([0, 0, *texture.size])
    for axis, (name, at) in enumerate((("repeatx", offset.real), ("repeaty", offset.imag))):
        if node[name].flag():
            pace = parallax.scroll_scale[axis] if parallax else 1
            period = texture.size[axis]
            seen = [edge * share - at for edge in extent[axis::2] for share in (1, pace)]
            region[axis] = (min(seen) - REPEAT_REACH) // period * period
            region[axis + 2] = math.ceil(max(seen) + REPEAT_REACH - region[axis])
    wrapping = with_wrap(texture, Wrap.REPEAT)
    scene.components.append(Sprite(wrapping, region=region, centered=False, offset=region[:2]))
