"""Tiled's objects as nodes."""

import math
from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.gids import FLIPPED_DIAGONALLY, FLIPPED_H, FLIPPED_V, GID
from mainframe_ecs.formats.reading import Reading, linked_file
from mainframe_ecs.formats.tiled.documents import open_document
from mainframe_ecs.formats.tiled.outlines import FORMS, read_outline
from mainframe_ecs.formats.tiled.palette import Palette
from mainframe_ecs.formats.tiled.properties import class_of, read_properties
from mainframe_ecs.formats.tiled.tile_sets import Sheet
from mainframe_ecs.state.scene import Scene, reference_to

_ANCHORS = {
    (row + column or "center"): complex(x, y) / 2
    for y, row in enumerate(("top", "", "bottom"))
    for x, column in enumerate(("left", "", "right"))
}
ALIGNS = {"left": Align.START, "center": Align.CENTER, "right": Align.END, "justify": Align.START}
VERTICAL_ALIGNS = {"top": Align.START, "center": Align.CENTER, "bottom": Align.END}
Templates = dict[Path, tuple[Node, Palette]]


class ObjectReader:
    def __init__(self, palette: Palette, to_screen: Affine, templates: Templates, reading: Reading) -> None:
        self._palette = palette
        self._to_screen = to_screen
        self._templates = templates
        self._reading = reading
        self._by_id: dict[int, Scene] = {}
        self._placed: set[Scene] = set()
        self._links: dict[str, tuple[Node, Palette]] = {}
        self._flipbooks: dict[tuple[Sheet, int], SpriteFrames] = {}

    def link(self, id: int) -> Entity:
        """To an object, which may come later in the file."""
        return reference_to(self._by_id.setdefault(id, Scene())) if id else Entity(0)

    def read(self, own: Node) -> Scene:
        self._reading.spend("nodes", 1, own)
        template, palette = self._template(own["template"]) if own["template"] else (own.holding({}), self._palette)
        inherited = template.mapping()
        if any(own[form] for form in FORMS):
            inherited = {key: value for key, value in inherited.items() if key not in FORMS}
        node = own.holding(inherited | own.mapping())
        id = own["id"].integer(0)
        scene = self._by_id.setdefault(id, Scene())
        scene = Scene() if scene in self._placed else scene
        self._placed.add(scene)
        position = self._to_screen(complex(node["x"].number(0), node["y"].number(0)))
        scene.name = node["name"].string("") or template["name"].string("")
        scene.components = [Position((position.real, position.imag)), CanvasItem(visible=node["visible"].flag(True))]
        if angle := node["rotation"].number(0):
            scene.components.append(Rotation(math.radians(angle)))
        if node["gid"].integer(0) & GID:
            thing = self._add_tile(scene, node, self._palette if own["gid"] else palette)
        else:
            thing = read_outline(node, self._to_screen)
            scene.children += [_text(node["text"], complex(*thing.rect[2:]))] if thing.form == "text" else []
        thing.id = id
        thing.class_name = class_of(own) or class_of(template) or thing.class_name
        thing.properties = _merged(
            _merged(thing.properties, read_properties(template)), read_properties(own, self.link)
        )
        scene.components.append(thing)
        return scene

    def _template(self, link: Node) -> tuple[Node, Palette]:
        if link.string() not in self._links:
            if (path := linked_file(link)) not in self._templates:
                root = open_document(path, "template")
                references = [root["tileset"]] if root["tileset"] else []
                self._templates[path] = root["object"], Palette(TileSet(), references, self._reading)
            self._links[link.value] = self._templates[path]
        return self._links[link.value]

    def _add_tile(self, scene: Scene, node: Node, palette: Palette) -> MapObject:
        sheet, number = palette.locate(gid := node["gid"].integer(), node)
        if number not in sheet.cells:
            self._reading.omissions.add("the picture of an object whose tile is gone")
            return read_outline(node, IDENTITY)
        texture, region = sheet.cutout(number)
        width, height = region[2:]
        across, down = node["width"].number(0) / width or 1, node["height"].number(0) / height or 1
        default = "bottomleft" if self._to_screen is IDENTITY else "bottom"
        anchor = sheet.node["objectalignment"].choice(_ANCHORS | {"unspecified": _ANCHORS[default]}, default)
        box = complex(width * across, height * down)
        if sheet.keeps_aspect:
            across = down = min(across, down)
        corner = complex(
            box.real * (0.5 - anchor.real) / across - width / 2, box.imag * (0.5 - anchor.imag) / down - height / 2
        )
        x, y = (corner + sheet.offset).real, (corner + sheet.offset).imag
        if gid & FLIPPED_DIAGONALLY:  # its bottom-left corner stays put
            left, top = map(int, region[:2])
            texture = Texture(texture.pixels[top : top + int(height), left : left + int(width)].swapaxes(0, 1))
            x, y = x * across / down, (y + height) * down / across - width
            width, height, across, down, region = height, width, down, across, (0, 0, 0, 0)
        look = {"centered": False, "offset": (x, y), "flip_h": bool(gid & FLIPPED_H), "flip_v": bool(gid & FLIPPED_V)}
        if sheet.animation(number) and not gid & FLIPPED_DIAGONALLY:
            scene.components.append(AnimatedSprite(self._flipbook(sheet, number), autoplay="default", **look))
        else:
            scene.components.append(Sprite(texture, region=region, **look))
        scene.components += [Scale((across, down))] * ((across, down) != (1, 1))
        name = class_of(sheet.tiles[number]) if number in sheet.tiles else ""
        return MapObject(name, sheet.properties.get(number, {}), form="tile", rect=(x, y, width, height))

    def _flipbook(self, sheet: Sheet, number: int) -> SpriteFrames:
        if (sheet, number) not in self._flipbooks:
            tiles, seconds = zip(*sheet.animation(number), strict=True)
            textures, regions = zip(*map(sheet.cutout, tiles), strict=True)
            frames = self._flipbooks[sheet, number] = SpriteFrames()
            lengths = [each / min(seconds) for each in seconds]
            frames.add_animation("default", textures, regions, speed=1 / min(seconds), durations=lengths)
        return self._flipbooks[sheet, number]


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = {name for name in base.keys() & own.keys() if isinstance(base[name], dict) and isinstance(own[name], dict)}
    return base | own | {name: _merged(base[name], own[name]) for name in both}


def _text(node: Node, size: complex) -> Scene:
    align = node["halign"].choice(ALIGNS, "left")
    vertical = node["valign"].choice(VERTICAL_ALIGNS, "top")
    text = Text(node["text"].string(""), size=node["pixelsize"].number(16), color=node["color"].color("#000000"))
    text.align = align
    text.vertical_align = vertical
    text.width = node["wrap"].flag() * size.real or None
    return Scene("", [text, Position((size.real * align / 2, size.imag * vertical / 2))])
