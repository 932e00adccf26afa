"""A scene as a TMX map, with its tile sets inside it and any new pictures beside it."""

import base64
import itertools
import math
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.text import Text, has_looks
from mainframe_ecs.components.levels.map_object import MapObject, corners_of, polygons_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite, source_regions
from mainframe_ecs.components.textures.texture import Cutout
from mainframe_ecs.components.tiles.cell import from_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileGrid, TileLayout, TileOffsetAxis, TileShape, as_rect, range_around
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import coords_of, key_of
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.gids import FLIPPED_H, FLIPPED_V
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.formats.tiled.blending import mode_of
from mainframe_ecs.formats.tiled.export_check import check_reads_back
from mainframe_ecs.formats.tiled.export_tiles import TileWriter
from mainframe_ecs.formats.tiled.export_values import PropertyWriter, add, checked_text, color_text, points_text
from mainframe_ecs.formats.tiled.objects import ALIGNS, VERTICAL_ALIGNS
from mainframe_ecs.formats.tiled.outlines import isometric
from mainframe_ecs.state.scene import Scene
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of

_CHUNK = 16
_CARRIED = {Position, Rotation, Scale, CanvasItem, Parallax, Sprite, AnimatedSprite, TileMapLayer, MapObject, Text}
_NOTHING = MapObject()


def map_files(scene: Scene, path: Path, omissions: Omissions) -> dict[Path, bytes]:
    """Return the files to write, with the map last. A map that would not load again is refused."""
    return _MapWriter(scene, path.absolute(), omissions).files()


class _MapWriter:
    def __init__(self, scene: Scene, path: Path, omissions: Omissions) -> None:
        self._world = World()
        self._path = path
        self._omissions = omissions
        self._top = self._world.instantiate(scene)
        store = store_of(self._world)
        self._entities = store.ids.live[store.ids.live > 0]  # in tree order, since the world is new
        self._children: dict[int, list[int]] = {entity: [] for entity in (0, *self._entities.tolist())}
        for entity, parent in zip(self._entities.tolist(), self._world.parent(self._entities).tolist(), strict=True):
            self._children[parent].append(entity)
        self._layers: set[int] = set()  # what becomes a layer or a group, and not an object
        for entity in self._entities[::-1].tolist():
            inner = self._layers.intersection(self._children[entity])
            if inner or self._get(entity, TileMapLayer) or self._about(entity).form in ("layer", "map"):
                self._layers.add(entity)
        layers = dict(self._world.objects(TileMapLayer))
        grids = Counter(catalog_of(layer.tile_set).grid for layer in layers.values()) or Counter([TileGrid((16, 16))])
        self._own_grid = grids.most_common(1)[0][0]
        self._grid, self._settings = _tiled_grid(self._own_grid, omissions)
        self._cells = {
            e: self._places(layer) for e, layer in layers.items() if catalog_of(layer.tile_set).grid == self._own_grid
        }
        self._measure(list(layers.values()))
        self._tiles = TileWriter(path, omissions, hexagonal=self._settings["orientation"] == "hexagonal")
        self._ids = self._object_ids()
        objects = {entity: id for entity, id in self._ids.items() if entity not in self._layers}
        self._properties = PropertyWriter(path.parent, objects, omissions)
        self._pending: list[tuple[Element, Array, Array, Array]] = []

    def files(self) -> dict[Path, bytes]:
        width, height = self._grid.tile_size
        about = self._about(self._top)
        store = store_of(self._world)
        root = add(Element(""), "map", version="1.8", **self._settings, tilewidth=width, tileheight=height)
        is_plain = (
            not self._get(self._top, TileMapLayer)
            and not self._layer_settings(self._top)
            and about.form in ("map", "point")
        )
        if is_plain and self._top in self._layers:
            properties = dict(about.properties)
            if isinstance(properties.get("backgroundcolor"), tuple):
                root.set("backgroundcolor", color_text(properties.pop("backgroundcolor")))
            root.attrib |= {"class": checked_text(about.class_name)} if about.class_name else {}
            self._properties.write(root, properties)
        body = Element("")
        self._add_children(body, self._top if is_plain and self._top in self._layers else 0, 0j)
        self._tiles.finish(self._grid.size)
        for element, x, y, gids in self._pending:
            self._add_data(element, x, y, self._tiles.final_gids(gids))
        root.extend([*self._tiles.root, *body])
        for kind in sorted({k.__name__ for k in (*store.columns_by_kind, *store.objects.kinds()) if k not in _CARRIED}):
            self._omissions.add(f"{kind} components")
        root.set("nextobjectid", str(max(self._ids.values()) + 1))
        ElementTree.indent(root, " ")
        # A parser would turn a bare carriage return in a text into a line feed.
        data = ElementTree.tostring(root, "UTF-8", xml_declaration=True).replace(b"\r", b"&#13;") + b"\n"
        check_reads_back(data, self._path, self._tiles.textures)
        return self._tiles.images | {self._path: data}

    def _object_ids(self) -> dict[int, int]:
        """Give each entity an id. An object that came from Tiled keeps its own, unless another has taken it."""
        entities = self._entities.tolist()
        owners = {self._about(each).id: each for each in reversed(entities) if each not in self._layers}
        ids = {entity: id for id, entity in owners.items() if isinstance(id, int) and id > 0}
        fresh = itertools.count(max(ids.values(), default=0) + 1)
        return {entity: ids.get(entity) or next(fresh) for entity in entities}

    def _get(self, entity: int, kind: type) -> Any:
        return self._world.get(entity, kind) if self._world.has(entity, kind) else None

    def _about(self, entity: int) -> MapObject:
        return self._get(entity, MapObject) or _NOTHING

    def _places(self, layer: TileMapLayer) -> tuple[Array, Array, Array, Array]:
        """Return the x and y of the visible cells in the layer, and then in Tiled."""
        x, y = layer.get_used_cells().astype(np.int64).T
        shown = layer.is_cell_visible(np.column_stack([x, y]))
        hidden = np.unique(cells_of(layer).pool.get_many(x[~shown], y[~shown])).tolist()
        if any(getattr(layer.tile_set.get_tile_data(from_bits(bits)), "collision", ()) for bits in hidden):
            self._omissions.add("hidden cells that collide")
        x, y = x[shown], y[shown]
        return (
            x,
            y,
            *(
                (x, y)
                if self._grid.layout is self._own_grid.layout
                else self._grid.from_lattice(*self._own_grid.to_lattice(x, y))
            ),
        )

    def _measure(self, layers: list[TileMapLayer]) -> None:
        x, y = (np.concatenate([[0], *(each[axis] for each in self._cells.values())]) for axis in (2, 3))
        left, top, width, height = as_rect(range_around(x, y))
        if self._grid.is_square:
            rect = self._about(self._top).rect
            size = self._grid.tile_size
            width, height = max(width, int(rect[2] // size[0])), max(height, int(rect[3] // size[1]))
        self._infinite = min(left, top) < 0 or width * height > 64 * len(x) + (1 << 20)
        self._size = (
            min(width, 1 << 16 if self._infinite else width),
            min(height, 1 << 16 if self._infinite else height),
        )
        reversed_x, reversed_y = next(((e.x_draw_order_reversed, e.y_draw_order_reversed) for e in layers), (0, 0))
        order = f"{'left' if reversed_x else 'right'}-{'up' if reversed_y else 'down'}"
        self._settings |= {
            "renderorder": order,
            "width": self._size[0],
            "height": self._size[1],
            "infinite": self._infinite,
        }
        self._to_screen = IDENTITY
        self._shift = 0.0
        if self._settings["orientation"] == "isometric":
            self._to_screen = isometric(*self._grid.tile_size, self._size[1] * self._grid.tile_size[0] // 2)
            self._shift = self._to_screen.origin.real - self._grid.tile_size[0] / 2

    def _layer_settings(self, entity: int) -> dict[str, Any]:
        item = self._get(entity, CanvasItem) or CanvasItem()
        settings = dict[str, Any]()
        *tint, alpha = item.modulate.tolist()
        if not item.visible or not getattr(self._get(entity, TileMapLayer), "enabled", True):
            settings["visible"] = False
        settings |= {"opacity": np.float32(min(alpha, 1))} if alpha < 1 else {}
        settings |= {"tintcolor": color_text((*tint, 1))} if tint != [1, 1, 1] else {}
        if parallax := self._get(entity, Parallax):
            settings["parallaxx"], settings["parallaxy"] = parallax.scroll_scale.tolist()
        if item.z_index:
            self._omissions.add("a layer's z_index")
        if item.material and (mode := mode_of(item.material)):
            settings["mode"] = mode
        elif item.material:
            self._omissions.add("a layer's material")
        if layer := self._get(entity, TileMapLayer):
            if layer.all_solid or not layer.collision_enabled:
                self._omissions.add("a layer's all_solid and collision_enabled")
            if item.y_sort:
                self._omissions.add("the y_sort of a tile layer")
        return settings

    def _add_children(self, parent: Element, entity: int, offset: complex) -> None:
        children = [each for each in self._children[entity] if not self._get(each, CanvasLayer)]
        for are_layers, run in itertools.groupby(children, self._layers.__contains__):
            if are_layers:
                for layer in run:
                    self._add_layer(parent, layer, offset)
            else:
                self._add_objects(
                    add(parent, "objectgroup", name="Objects", draworder=self._order(entity)), list(run), offset
                )

    def _order(self, entity: int) -> str:
        return "topdown" if entity and getattr(self._get(entity, CanvasItem), "y_sort", False) else "index"

    def _add_layer(self, parent: Element, entity: int, offset: complex) -> None:
        placed = global_transform(store_of(self._world), entity)
        about = self._about(entity)
        children = self._children[entity]
        layer = self._get(entity, TileMapLayer)
        sprite = self._get(entity, Sprite)
        name = self._world.name(entity)
        if placed[:2] != IDENTITY[:2] and (layer or sprite):
            self._omissions.add("a layer's rotation and scale")
        if layer and entity not in self._cells:
            self._omissions.add(f"the layer {name!r}, since a Tiled map has one grid")
            layer = None
        is_group = bool(children and (layer or sprite)) or not self._layers.isdisjoint(children)
        own = {"name": name, "class_": about.class_name or None} | self._layer_settings(entity)
        at = placed.origin - offset
        if is_group:
            element = group = add(parent, "group", **own, **_offsets(at))
            parent = group
            own = {"name": name}
            at = 0j
            self._properties.write(group, about.properties)
        if layer:
            at += cells_of(layer).grid.origin - self._shift
            element = add(parent, "layer", **own, width=self._size[0], height=self._size[1], **_offsets(at))
            self._pending.append((element, *self._cells[entity][2:], self._gids(layer, *self._cells[entity][:2])))
        elif sprite:
            x, y, *size = sprite.get_rect()
            repeats = [
                bool(sprite.texture.wrap) and side > most for side, most in zip(size, sprite.texture.size, strict=True)
            ]
            at += complex(x * (not repeats[0]), y * (not repeats[1]))
            element = add(
                parent, "imagelayer", **own, **_offsets(at), repeatx=repeats[0] or None, repeaty=repeats[1] or None
            )
            self._tiles.add_image(element, sprite.texture)
        elif not is_group:
            element = add(parent, "objectgroup", **own, **_offsets(at), draworder=self._order(entity))
            self._add_objects(element, children, placed.origin)
        if is_group:
            self._add_children(group, entity, placed.origin)
        else:
            self._properties.write(element, about.properties)

    def _gids(self, layer: TileMapLayer, x: Array, y: Array) -> Array:
        (bits, which_bits), (colors, which_color) = (
            np.unique(values, return_inverse=True)
            for values in (cells_of(layer).pool.get_many(x, y), cells_of(layer).pool.get_extra("color", x, y))
        )
        pairs, which = np.unique(which_bits * len(colors) + which_color, return_inverse=True)
        kinds = zip(
            bits[pairs // max(len(colors), 1)].tolist(), colors[pairs % max(len(colors), 1)].tolist(), strict=True
        )
        return np.array([self._tiles.cell_gid(layer.tile_set, *kind) for kind in kinds], np.uint32)[which]

    def _add_data(self, element: Element, x: Array, y: Array, gids: Array) -> None:
        data = add(element, "data", encoding="base64", compression="zlib")
        if not self._infinite:
            block = np.zeros(self._size[::-1], "<u4")
            block[y, x] = gids
            data.text = _packed(block)
            return
        keys, which = np.unique(key_of(x // _CHUNK, y // _CHUNK), return_inverse=True)
        blocks = np.zeros((len(keys), _CHUNK, _CHUNK), "<u4")
        blocks[which, y % _CHUNK, x % _CHUNK] = gids
        for (across, down), block in zip(map(coords_of, keys.tolist()), blocks, strict=True):
            add(data, "chunk", x=across * _CHUNK, y=down * _CHUNK, width=_CHUNK, height=_CHUNK).text = _packed(block)

    def _add_objects(self, group: Element, entities: list[int], offset: complex) -> None:
        waiting = [(entity, True, 1.0) for entity in reversed(entities)]
        while waiting:
            entity, visible, opacity = waiting.pop()
            if item := self._get(entity, CanvasItem):
                visible = visible and item.visible
                opacity *= item.modulate[3]
                self._note_lost_settings(item, group.get("mode"))
            placed = global_transform(store_of(self._world), entity)
            about = self._about(entity)
            element = add(
                group, "object", id=self._ids[entity], name=self._world.name(entity), type=about.class_name or None
            )
            element.attrib |= {} if visible else {"visible": "0"}
            element.attrib |= {} if opacity >= 1 else {"opacity": f"{opacity:.6g}"}
            self._properties.write(element, about.properties)
            self._shape(element, entity, about, placed._replace(origin=placed.origin - offset))
            waiting += [(child, visible, opacity) for child in reversed(self._children[entity]) if about.form != "text"]

    def _note_lost_settings(self, item: CanvasItem, layer_mode: str | None) -> None:
        if item.modulate.tolist()[:3] != [1, 1, 1] or item.self_modulate.tolist() != [1, 1, 1, 1]:
            self._omissions.add("an object's tint")
        if item.z_index:
            self._omissions.add("an object's z_index")
        if item.material and (layer_mode is None or mode_of(item.material) != layer_mode):
            self._omissions.add("an object's material")

    def _shape(self, element: Element, entity: int, about: MapObject, placed: Affine) -> None:
        angle, scale = placed.angle_and_scale()
        x, y, width, height = about.rect
        gid = None
        texts = [
            each for e in (entity, *self._children[entity] * (about.form == "text")) if (each := self._get(e, Text))
        ]
        if shown := self._sprite_of(entity):
            sprite, cutout, (x, y, width, height) = shown
            gid = (
                self._tiles.object_gid(cutout, _polygons_in_the_image(about, sprite, (x, y, width, height)))
                | sprite.flip_h * FLIPPED_H
                | (sprite.flip_v != (scale.imag < 0)) * FLIPPED_V
            )
            y += height * (scale.imag > 0)
        elif texts:
            x, y, width, height = about.rect if about.form == "text" else texts[0].get_rect()
            _add_text(element, texts[0])
            if texts[0].font is not None or has_looks(texts[0]):
                self._omissions.add("a text's font and looks")
        elif about.points or (self._to_screen is not IDENTITY and about.form != "point"):
            corners = corners_of(about)
            points = self._to_screen.inverse().turn(corners.real * scale.real + 1j * corners.imag * scale.imag)
            add(element, "polyline" if about.form == "polyline" else "polygon", points=points_text(points))
            x = y = width = height = 0
        elif about.form in ("ellipse", "capsule", "point"):
            add(element, about.form)
        at = self._to_screen.inverse()(placed(complex(x, y)))
        numbers = {"x": at.real, "y": at.imag, "width": width * scale.real, "height": height * abs(scale.imag)}
        numbers["rotation"] = math.degrees(angle)
        element.attrib |= add(Element(""), "", gid=gid, **{k: round(v, 6) or None for k, v in numbers.items()}).attrib

    def _sprite_of(self, entity: int) -> tuple[Any, Cutout, tuple[float, ...]] | None:
        """Return an entity's sprite, its image and its rectangle. A flipbook gives the frame that it shows."""
        if sprite := self._get(entity, Sprite):
            region = source_regions(store_of(self._world).select(entity, Sprite))[0]
            return sprite, Cutout(sprite.texture, tuple(region.tolist())), sprite.get_rect()
        sprite = self._get(entity, AnimatedSprite)
        if sprite is None or not sprite.get_rect()[2]:
            return None
        self._omissions.add("a flipbook's other frames")
        frame = sprite.frames.get_animation(sprite.animation).frames[sprite.frame]
        x, y, *_ = sprite.get_rect()
        corner = x + frame.margins[2 * sprite.flip_h], y + frame.margins[1 + 2 * sprite.flip_v]
        return sprite, Cutout(frame.texture, frame.region), (*corner, *frame.region[2:])


def _tiled_grid(grid: TileGrid, omissions: Omissions) -> tuple[TileGrid, dict[str, Any]]:
    """Return the same grid as Tiled would number it, and a map's attributes for that."""
    if grid.is_square:
        return grid, {"orientation": "orthogonal"}
    if (grid.shape, grid.layout, grid.axis) == (
        TileShape.ISOMETRIC,
        TileLayout.DIAMOND_DOWN,
        TileOffsetAxis.HORIZONTAL,
    ):
        return grid, {"orientation": "isometric"}
    even = grid.layout is TileLayout.STACKED_OFFSET
    side = (2 * grid.row_step - 1) * grid.tile_size[not grid.is_vertical]
    if any(round(length, 6) % 2 for length in (*grid.tile_size, side)):
        omissions.add("the exact spacing of cells, whose sizes Tiled rounds down to even")
    settings = {"orientation": "hexagonal" if side else "staggered", "hexsidelength": round(side) or None}
    settings |= {"staggeraxis": "x" if grid.is_vertical else "y", "staggerindex": "even" if even else "odd"}
    return grid if even else replace(grid, layout=TileLayout.STACKED), settings


def _polygons_in_the_image(about: MapObject, sprite: Any, rect: tuple[float, ...]) -> list[Array]:
    """Return a tile object's collision polygons from the top-left corner of its image, before that is flipped."""
    left, top, width, height = rect
    polygons = []
    for points in polygons_of(about) if about.form == "tile" else ():
        x, y = (np.array(points) - (left, top)).T
        polygons.append((width - x if sprite.flip_h else x) + 1j * (height - y if sprite.flip_v else y))
    return polygons


def _offsets(offset: complex) -> dict[str, Any]:
    return {"offsetx": offset.real or None, "offsety": offset.imag or None}


def _packed(gids: Array) -> str:
    return base64.b64encode(zlib.compress(gids.tobytes())).decode()


def _add_text(element: Element, text: Text) -> None:
    halign = list(ALIGNS)[text.align]
    valign = list(VERTICAL_ALIGNS)[text.vertical_align]
    settings = {"pixelsize": round(text.size), "color": color_text(text.color), "wrap": text.width is not None}
    add(element, "text", **settings, halign=halign, valign=valign).text = checked_text(text.text)
