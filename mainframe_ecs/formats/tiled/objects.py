"""Tiled's objects as nodes."""

import math

from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.texture import with_pixels
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.gids import FLIPPED_DIAGONALLY, FLIPPED_H, FLIPPED_V, GID
from mainframe_ecs.formats.tiled.library import Library, Template
from mainframe_ecs.formats.tiled.outlines import FORMS, read_outline
from mainframe_ecs.formats.tiled.palette import Palette
from mainframe_ecs.formats.tiled.properties import class_of, merged
from mainframe_ecs.formats.tiled.tile_sets import NO_FACTS, Sheet
from mainframe_ecs.formats.tiled.tile_shapes import CollisionShape
from mainframe_ecs.state.scene import Scene, reference_to

_ANCHORS = {
    (row + column or "center"): complex(x, y) / 2
    for y, row in enumerate(("top", "", "bottom"))
    for x, column in enumerate(("left", "", "right"))
}
ALIGNS = {"left": Align.START, "center": Align.CENTER, "right": Align.END, "justify": Align.START}
VERTICAL_ALIGNS = {"top": Align.START, "center": Align.CENTER, "bottom": Align.END}
_HARMLESS = frozenset(
    {*FORMS, "width", "height", "name", "id", "template", "class", "type", "properties", "propertytypes"}
)
_TEXT_DEFAULTS = {"fontfamily": "sans-serif", "kerning": True} | dict.fromkeys(
    ("bold", "italic", "underline", "strikeout"), False
)


class ObjectReader:
    """Reads the objects of one map."""

    def __init__(self, palette: Palette, to_screen: Affine, library: Library, *, is_isometric: bool) -> None:
        self._palette = palette
        self._to_screen = to_screen
        self._library = library
        self._reading = library.reading
        self._default_anchor = "bottom" if is_isometric else "bottomleft"
        self._by_id: dict[int, Scene] = {}
        self._placed: set[Scene] = set()
        self._templates: dict[str, Template | None] = {}
        self._flipbooks: dict[tuple[Sheet, int], SpriteFrames] = {}

    def link(self, id: int) -> Entity:
        """Return a reference to an object, which may come later in the file."""
        return reference_to(self._by_id.setdefault(id, Scene())) if id else Entity(0)

    def read(self, own: Node) -> Scene:
        self._reading.spend("nodes", 1, own)
        template, palette = self._template(own["template"]) or (own.holding({}), self._palette)
        inherited = template.mapping()
        if any(own[form] for form in FORMS):
            inherited = {key: value for key, value in inherited.items() if key not in FORMS}
        node = self._reading.watch(own.holding(inherited | own.mapping()), "an object", _HARMLESS)
        id = own["id"].integer(0)
        scene = self._by_id.setdefault(id, Scene())
        scene = Scene() if scene in self._placed else scene
        self._placed.add(scene)
        position = self._to_screen(complex(node["x"].number(0), node["y"].number(0)))
        scene.name = node["name"].string("") or template["name"].string("")
        item = CanvasItem(visible=node["visible"].flag(True))
        if node["opacity"]:
            item.modulate = (1, 1, 1, node["opacity"].number())
        scene.components = [Position((position.real, position.imag)), item]
        if angle := node["rotation"].number(0):
            scene.components.append(Rotation(math.radians(angle)))
        if node["gid"].integer(0) & GID:
            thing = self._add_tile(scene, node, self._palette if own["gid"] else palette)
        else:
            thing = read_outline(node, self._to_screen)
            scene.children += [self._text(node["text"], complex(*thing.rect[2:]))] if thing.form == "text" else []
        thing.id = id
        thing.class_name = class_of(own) or class_of(template) or thing.class_name
        reader = self._library.properties
        properties = merged(merged(thing.properties, reader.read(template)), reader.read(own, self.link))
        thing.properties = reader.with_defaults(properties, thing.class_name, "object")
        scene.components.append(thing)
        return scene

    def _template(self, link: Node) -> Template | None:
        if link and link.string() not in self._templates:
            self._templates[link.value] = self._library.template(link)
        return self._templates.get(link.value)

    def _add_tile(self, scene: Scene, node: Node, palette: Palette) -> MapObject:
        gid = node["gid"].integer()
        try:
            sheet, number = palette.locate(gid, node)
        except FormatError:  # the warning names the tile set or the image already
            sheet = None
        if sheet is None or not sheet.has(number):
            self._reading.omissions.add("the picture of an object whose tile is gone")
            size = complex(node["width"].number(0), node["height"].number(0))
            anchor = _ANCHORS[self._default_anchor]
            return MapObject(form="tile", rect=(-anchor.real * size.real + 0.0, -size.imag + 0.0, size.real, size.imag))
        facts = sheet.facts.get(number, NO_FACTS)
        texture, region = sheet.cutout(number)
        width, height = map(float, region[2:])
        across, down = node["width"].number(0) / width or 1, node["height"].number(0) / height or 1
        anchors = _ANCHORS | {"unspecified": _ANCHORS[self._default_anchor]}
        anchor = sheet.node["objectalignment"].choice(anchors, "unspecified")
        box = complex(width * across, height * down)
        if sheet.keeps_aspect:
            across = down = min(across, down)
        corner = complex(
            box.real * (0.5 - anchor.real) / across - width / 2, box.imag * (0.5 - anchor.imag) / down - height / 2
        )
        x, y = (corner + sheet.offset).real, (corner + sheet.offset).imag
        if gid & FLIPPED_DIAGONALLY:  # its bottom-left corner stays put
            left, top = map(int, region[:2])
            texture = with_pixels(
                texture, texture.pixels[top : top + int(height), left : left + int(width)].swapaxes(0, 1)
            )
            x, y = x * across / down, (y + height) * down / across - width
            width, height = height, width
            across, down = down, across
            region = (0, 0, 0, 0)
        placed = {"centered": False, "offset": (x, y), "flip_h": bool(gid & FLIPPED_H), "flip_v": bool(gid & FLIPPED_V)}
        if facts.frames and not gid & FLIPPED_DIAGONALLY:
            scene.components.append(AnimatedSprite(self._flipbook(sheet, number), autoplay="default", **placed))
        else:
            scene.components.append(Sprite(texture, region=region, **placed))
            if facts.frames:
                self._reading.omissions.add("the animation of an object that is flipped diagonally")
        scene.components += [Scale((across, down))] * ((across, down) != (1, 1))
        rect = x, y, width, height
        points = _closed_polygons(facts.shapes, gid, rect)
        return MapObject(facts.class_name, facts.properties, form="tile", rect=rect, points=points)

    def _flipbook(self, sheet: Sheet, number: int) -> SpriteFrames:
        if (sheet, number) not in self._flipbooks:
            tiles, seconds = zip(*sheet.facts[number].frames, strict=True)
            textures, regions = zip(*map(sheet.cutout, tiles), strict=True)
            frames = self._flipbooks[sheet, number] = SpriteFrames()
            lengths = [each / min(seconds) for each in seconds]
            frames.add_animation("default", textures, regions, speed=1 / min(seconds), durations=lengths)
        return self._flipbooks[sheet, number]

    def _text(self, node: Node, size: complex) -> Scene:
        node = self._reading.watch(node, "a text", defaults=_TEXT_DEFAULTS)
        if node["halign"].value == "justify":
            self._reading.omissions.add("the justifying of a text")
        align = node["halign"].choice(ALIGNS, "left")
        vertical = node["valign"].choice(VERTICAL_ALIGNS, "top")
        text = Text(node["text"].string(""), size=node["pixelsize"].number(16), color=node["color"].color("#000000"))
        text.align = align
        text.vertical_align = vertical
        text.width = node["wrap"].flag() * size.real or None
        return Scene("", [text, Position((size.real * align / 2, size.imag * vertical / 2))])


def _closed_polygons(
    shapes: list[CollisionShape], gid: int, rect: tuple[float, ...]
) -> tuple[tuple[float, float], ...]:
    """Return a tile's shapes as `MapObject.points`, flipped as its image is within `rect`."""
    left, top, width, height = rect
    points = []
    for shape in shapes:
        corners = shape.corners.round(9).tolist()
        for corner in (*dict.fromkeys(corners), corners[0]):
            x, y = (corner.imag, corner.real) if gid & FLIPPED_DIAGONALLY else (corner.real, corner.imag)
            points.append((left + (width - x if gid & FLIPPED_H else x), top + (height - y if gid & FLIPPED_V else y)))
    return tuple(points)
