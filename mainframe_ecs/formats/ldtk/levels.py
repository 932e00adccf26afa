"""An LDtk project as a scene: a node for each world, level, layer and entity."""

from pathlib import Path

import numpy as np

from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.texture import Wrap, with_wrap
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position, Scale
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.ldtk.entities import EntityReader
from mainframe_ecs.formats.ldtk.tile_layers import int_grid_cells, read_tiles
from mainframe_ecs.formats.ldtk.tile_sets import Definitions
from mainframe_ecs.formats.reading import Reading, extent_of
from mainframe_ecs.state.scene import Scene, details_of

LEVEL_GAP = 32  # pixels between the levels of a linear layout, which have no places of their own
_LINEAR = {"LinearHorizontal": 0, "LinearVertical": 1}
# These repeat what is read elsewhere, or matter only in the editor.
_HARMLESS_IN_A_LEVEL = frozenset(
    {
        *("__header__", "uid", "worldX", "worldY", "worldDepth", "bgColor", "useAutoIdentifier", "externalRelPath"),
        *("bgPos", "__bgPos", "bgPivotX", "bgPivotY", "__smartColor", "__neighbours"),
    }
)
_HARMLESS_IN_A_LAYER = frozenset(
    {
        *("levelId", "pxOffsetX", "pxOffsetY", "__tilesetRelPath", "overrideTilesetUid", "optionalRules", "seed"),
        *("__cWid", "__cHei", "__gridSize", "intGrid", "intGridCsv", "gridTiles", "autoLayerTiles"),
    }
)


def read_project(project: Node, reading: Reading) -> Scene:
    reader = _LevelReader(project, reading)
    name = project.path.stem
    worlds = [reader.world(each, each["identifier"].string()) for each in project["worlds"].items()]
    if not worlds:
        return reader.world(project, name)
    for hidden in worlds[1:]:  # they all lie in the same place
        hidden.get(CanvasItem).visible = False
    return Scene(name, [CanvasItem(), MapObject(form="map", rect=worlds[0].get(MapObject).rect)], worlds)


def read_level(level: Node, reading: Reading) -> Scene:
    """Read a level file alone, at the origin. Its project lies beside its folder, under the same name."""
    folder = Path(level.path.absolute().resolve().parent)
    project = Node.of_json(reading.file(level["its project"].holding(f"../{folder.name}.ldtk"), [folder]))
    return _LevelReader(project, reading).level(level, (0, 0))


class _LevelReader:
    def __init__(self, project: Node, reading: Reading) -> None:
        self._project = project
        self._reading = reading
        self._definitions = Definitions(project, reading)
        self._entities = EntityReader(self._definitions)

    def world(self, world: Node, name: str) -> Scene:
        axis = _LINEAR.get(world["worldLayout"].string(""))
        levels = []
        along = 0.0
        for listed in sorted(world["levels"].items(), key=lambda each: each["worldDepth"].signed(0)):
            place = [listed["worldX"].number(0), listed["worldY"].number(0)] if axis is None else [0.0, 0.0]
            if axis is not None:
                place[axis] = along
                along = along + listed[("pxWid", "pxHei")[axis]].number() + LEVEL_GAP
            level = listed
            if (link := listed["externalRelPath"]) and not listed["layerInstances"]:
                with self._reading.optional(f"the layers of the level {link.value!r}"):
                    level = Node.of_json(self._reading.file(link))
            levels.append(self.level(level, place))
        return Scene(name, [CanvasItem(), MapObject(form="map", rect=extent_of(levels))], levels)

    def level(self, level: Node, place: list[float] | tuple[float, float]) -> Scene:
        self._reading.spend("nodes", 1, level)
        level = self._reading.watch(level, "a level", _HARMLESS_IN_A_LEVEL)
        rect = 0.0, 0.0, float(level["pxWid"].integer()), float(level["pxHei"].integer())
        with level.blamed():
            about = MapObject("", self._entities.fields(level), form="map", rect=rect, id=level["iid"].string(""))
            layers = [self._layer(each, rect) for each in reversed(level["layerInstances"].items())]
            children = [self._background(level, rect), *layers]
        scene = Scene(level["identifier"].string(), [Position(place), CanvasItem(), about], children)
        details_of(scene).reverses = True
        return scene

    def _background(self, level: Node, rect: tuple[float, ...]) -> Scene:
        drawing = Drawing()
        drawing.rect(rect, level["__bgColor"].color("#00000000"))
        if level["bgRelPath"] and level["__bgPos"]:
            with self._reading.optional(f"the picture {level['bgRelPath'].value!r}"), level.blamed():
                self._draw_background_image(drawing, level, rect)
        return Scene("Backdrop", [drawing])

    def _draw_background_image(self, drawing: Drawing, level: Node, rect: tuple[float, ...]) -> None:
        link = level["bgRelPath"]
        placed = level["__bgPos"]
        texture = self._reading.texture(link, self._reading.file(link, [self._project.path.absolute().parent]))
        x, y, width, height = placed["cropRect"].numbers(4)
        scale = placed["scale"].numbers(2)
        width, height = min(width, texture.size[0] - x), min(height, texture.size[1] - y)
        if level["bgPos"].value == "Repeat":
            pivot = level["bgPivotX"].number(0.5), level["bgPivotY"].number(0.5)
            x, y = ((own - whole) * share for own, whole, share in zip(texture.size, rect[2:], pivot, strict=True))
            drawing.texture(with_wrap(texture, Wrap.REPEAT), rect, region=(x, y, *rect[2:]))
        else:
            shown = *placed["topLeftPx"].numbers(2), width * scale[0], height * scale[1]
            drawing.texture(texture, shown, region=(x, y, width, height))

    def _layer(self, layer: Node, rect: tuple[float, ...]) -> Scene:
        self._reading.spend("nodes", 1, layer)
        layer = self._reading.watch(layer, "a layer", _HARMLESS_IN_A_LAYER)
        definition = self._definitions.get("layers", layer["layerDefUid"])
        kind = layer["__type"].string()
        item = CanvasItem(visible=layer["visible"].flag(True), modulate=(1, 1, 1, layer["__opacity"].number(1)))
        offset = layer["__pxTotalOffsetX"].number(0), layer["__pxTotalOffsetY"].number(0)
        components = [Position(offset), item, MapObject(form="layer", id=layer["iid"].string(""))]
        scene = Scene(layer["__identifier"].string(), components)
        details_of(scene).cells = 0
        pace = 1 - definition["parallaxFactorX"].number(0), 1 - definition["parallaxFactorY"].number(0)
        if pace != (1, 1):
            scales = definition["parallaxScaling"].flag(True)
            components += [Parallax(pace, (0, 0) if scales else (rect[2] / 2, rect[3] / 2))]
            components += [Scale(max(pace[0], 0.01))] * scales
        uid = layer["__tilesetDefUid"] | definition["tilesetDefUid"]
        listed = layer["gridTiles" if kind == "Tiles" else "autoLayerTiles"]
        with layer.blamed():
            if uid and listed.sequence() and (tile_set := self._tile_set(uid, layer, definition)):
                (first, *stacked), details_of(scene).cells = read_tiles(listed, tile_set, self._reading)
                components.append(first)
                scene.children = [_inner_layer(f"Stack {number}", [each]) for number, each in enumerate(stacked, 2)]
            if kind == "IntGrid":
                values = [self._values(layer, definition), CanvasItem(visible=not uid)]
                scene.children.append(_inner_layer("Values", values))
            scene.children += [self._entities.read(each) for each in layer["entityInstances"].items()]
        return scene

    def _tile_set(self, uid: Node, layer: Node, definition: Node) -> TileSet | None:
        pivot = complex(definition["tilePivotX"].number(0), definition["tilePivotY"].number(0))
        return self._definitions.tile_set(uid, layer["__gridSize"].integer(low=1), pivot)

    def _values(self, layer: Node, definition: Node) -> TileMapLayer:
        width, height = layer["__cWid"].integer(), layer["__cHei"].integer()
        self._reading.spend("cells", (width + 15) * (height + 15), layer)
        values = layer["intGridCsv"].unsigned() if layer["intGridCsv"] else _old_values(layer, width * height)
        if len(values) != width * height or values.max(initial=0) > 0xFFFF:
            raise layer["intGridCsv"].error(
                f"it should hold {width} by {height} values up to 65535; save it again from LDtk"
            )
        cells = TileMapLayer(self._definitions.value_tiles(definition, np.unique(values[values > 0]).tolist()))
        cells.set_block((0, 0), int_grid_cells(values).reshape(height, width))
        return cells


def _inner_layer(name: str, components: list[object]) -> Scene:
    scene = Scene(name, components)
    details_of(scene).inner = True
    return scene


def _old_values(layer: Node, count: int) -> Array:
    """Read values from before LDtk 0.8, which were listed by cell, and counted from 0."""
    values = np.zeros(count, np.uint32)
    for each in layer["intGrid"].items():
        values[each["coordId"].integer(high=count - 1)] = each["v"].integer(high=0xFFFE) + 1
    return values
