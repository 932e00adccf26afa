"""LDtk's entities and their fields."""

from typing import Any

from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.textures.texture import Texture, checked_region
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.ldtk.tile_sets import Definitions, unescaped
from mainframe_ecs.formats.reading import linked_path
from mainframe_ecs.state.scene import Scene, reference_to

# These repeat what is read elsewhere, or show only in the editor.
_HARMLESS = frozenset({"__grid", "__worldX", "__worldY", "__smartColor"})


class EntityReader:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._reading = definitions.reading
        self._by_iid: dict[str, Scene] = {}
        self._textures: dict[int, Texture | None] = {}

    def fields(self, owner: Node) -> dict[str, Any]:
        fields = {}
        for each in owner["fieldInstances"].items():
            kind = each["__type"].string()
            if each["defUid"].integer(0) in self._definitions.multiline_fields:
                kind = kind.replace("String", "Multilines")
            fields[each["__identifier"].string()] = self._value(each["__value"], kind)
        return fields

    def read(self, node: Node) -> Scene:
        self._reading.spend("nodes", 1, node)
        node = self._reading.watch(node, "an entity", _HARMLESS)
        name = node["__identifier"].string()
        iid = node["iid"].string("")
        definition = self._definitions.get("entities", node["defUid"])
        scene = self._by_iid.setdefault(iid, Scene())
        scene = Scene() if scene.components else scene
        size = complex(*((node[side] | definition[side]).number() for side in ("width", "height")))
        pivot = node["__pivot"].point(0j)
        properties = self.fields(node)
        rect = -pivot.real * size.real + 0.0, -pivot.imag * size.imag + 0.0, size.real, size.imag
        if tags := node["__tags"].sequence():
            properties.setdefault("tags", node["__tags"].holding(tags).plain())
        form = "ellipse" if definition["renderMode"].value == "Ellipse" else "rectangle"
        scene.name = name
        scene.components = [Position(node["px"].numbers(2)), MapObject(name, properties, form=form, rect=rect, id=iid)]
        if (tile := node["__tile"]) and (texture := self._texture(tile["tilesetUid"])):
            region = tile["srcRect"].numbers(4) if tile["srcRect"] else tuple(tile[key].number() for key in "xywh")
            with self._reading.optional(f"the picture of {name!r}"), tile.blamed():
                scene.components.append(self._picture(texture, region, definition, rect, pivot))
                if (opacity := _tile_opacity(definition)) != 1:
                    scene.components.append(CanvasItem(self_modulate=(1, 1, 1, opacity)))
        return scene

    def _texture(self, uid: Node) -> Texture | None:
        if (key := uid.integer()) not in self._textures:
            self._textures[key] = None
            with self._reading.optional(f"the pictures of entities from tile set {key}"), uid.blamed():
                self._textures[key] = self._definitions.texture(uid)
        return self._textures[key]

    def _value(self, value: Node, kind: str) -> Any:
        if not value:
            return None
        if kind.startswith("Array<"):
            return [self._value(each, kind[6:-1].removeprefix("Array<")) for each in value.items()]
        match kind:
            case "Float":
                return value.number()
            case "Multilines":
                return unescaped(value.string())
            case "Color":
                return value.color()
            case "Point":
                return value["cx"].signed(), value["cy"].signed()
            case "FilePath":
                return linked_path(self._definitions.project.holding(value.string()))
            case "EntityRef":
                return Entity(reference_to(self._by_iid.setdefault(value["entityIid"].string(), Scene())))
        return value.plain()

    def _picture(
        self, texture: Texture, region: tuple[float, ...], definition: Node, rect: tuple[float, ...], pivot: complex
    ) -> object:
        """Return a sprite if the tile is drawn at its own size, and otherwise a drawing."""
        left, top, across, down = checked_region(texture, region, "the tile")
        x, y, width, height = rect
        mode = definition["tileRenderMode"].string("FitInside")
        drawing = Drawing()
        if mode == "NineSlice" and (width, height) != (across, down):
            up, right, bottom, side = definition["nineSliceBorders"].numbers(4)
            drawing.nine_slice(texture, rect, (side, up, right, bottom), region=region)
            return drawing
        if mode == "Repeat" and (width, height) != (across, down):
            self._reading.spend("nodes", int(-(-width // across) * -(-height // down)), definition)
            for dy in range(0, int(height), max(int(down), 1)):
                for dx in range(0, int(width), max(int(across), 1)):
                    part = min(across, width - dx), min(down, height - dy)
                    drawing.texture(texture, (x + dx, y + dy, *part), region=(left, top, *part))
            return drawing
        fits = width / across, height / down
        scale = {"Stretch": fits, "FitInside": (min(fits),) * 2, "Cover": (max(fits),) * 2}.get(mode, (1, 1))
        if mode in ("Cover", "FullSizeCropped"):
            seen = min(across, width / scale[0]), min(down, height / scale[1])
            left, top = left + (across - seen[0]) * pivot.real, top + (down - seen[1]) * pivot.imag
            across, down = seen
        shown = across * scale[0], down * scale[1]
        corner = (-pivot.real * shown[0], -pivot.imag * shown[1])
        region = (left, top, across, down)
        if scale == (1, 1):
            return Sprite(texture, region=region, centered=False, offset=corner)
        drawing.texture(texture, (*corner, *shown), region=region)
        return drawing


def _tile_opacity(definition: Node) -> float:
    if definition["tileOpacity"]:
        return definition["tileOpacity"].number()
    # Before LDtk 1.0, a tile had no opacity of its own.
    if definition["hollow"].flag():
        return 0.25
    return definition["fillOpacity"].number(1) if definition["renderMode"].value == "Tile" else 1
