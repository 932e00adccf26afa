"""The inspector while the TileSet tab is open: the selected tile's data, and the tile set's own."""

import math
from typing import Any

from imgui_bundle import imgui

from mainframe_ecs.components.schema.fields import Color, Vec2
from mainframe_ecs.components.tiles.grid import TileShape
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.inspector import editable_fields, setting_row
from mainframe_ecs.editor.ui.widgets import button, field, hint, section, tool

_TYPES: dict[str, Any] = {"Bool": bool, "Int": int, "Float": float, "String": str, "Vector": Vec2, "Color": Color}


class TileInspector:
    def __init__(self, context: Context) -> None:
        self._editor = context.editor
        self._name = ""  # of the next custom data layer
        self._type = "Bool"

    def draw(self, tools: TileSetTools) -> None:
        tiles = tools.tiles
        if self._editor.tiles and (data := tiles.get_tile_data(self._editor.tiles[-1])):
            self._tile(tools, data)
        if section("Tile set"):
            self._settings(
                tools, tiles, list(editable_fields(tiles))[: 2 if tiles.tile_shape is TileShape.SQUARE else 4]
            )
            if tiles.tile_shape is TileShape.HEXAGON:
                usual = tiles.tile_size[0 if catalog_of(tiles).grid.is_vertical else 1] / 2
                length = field(
                    "Side length", usual if tiles.hex_side_length is None else tiles.hex_side_length, step=0.2
                )
                self._set(tools, tiles, "hex_side_length", length)
        if section("Physics layers"):
            self._physics_layers(tools)
        if section("Custom data layers"):
            self._custom_layers(tools)

    def _tile(self, tools: TileSetTools, data: TileData) -> None:
        alternative = f", alternative {data.alternative_id}" * bool(data.alternative_id)
        if section(f"Tile {data.atlas_coords}{alternative}###tile"):
            self._settings(tools, data, [name for name in editable_fields(data) if name != "rotation"])
            degrees = field("Rotation °", round(math.degrees(data.rotation), 4), step=1)
            self._set(tools, data, "rotation", None if degrees is None else math.radians(degrees))
            for layer in tools.tiles.custom_data_layers:
                with widgets.scope("custom"):
                    if (value := field(layer.name, data.custom[layer.name], is_color=layer.type is Color)) is not None:
                        self._editor.do(tools.set_custom, data, layer.name, value, merge=(data, layer.name))

    def _physics_layers(self, tools: TileSetTools) -> None:
        for index, layer in enumerate(tools.tiles.physics_layers):
            with widgets.scope(index):
                if tool("trash", f"Remove physics layer {index}", "remove it, with every tile's polygons on it"):
                    return self._editor.do(tools.remove_physics_layer, index)
                imgui.text_unformatted(f"Physics layer {index}")
                self._settings(tools, layer, list(editable_fields(layer)))
        if button("Add physics layer", wide=True):
            self._editor.do(tools.add_physics_layer)

    def _custom_layers(self, tools: TileSetTools) -> None:
        for layer in tools.tiles.custom_data_layers:
            if tool("trash", f"Remove {layer.name}", "remove it, with every tile's value"):
                return self._editor.do(tools.remove_custom_data, layer.name)
            imgui.text_unformatted(layer.name)
            imgui.same_line()
            hint(next(name for name, kind in _TYPES.items() if kind is layer.type))
        self._name = name if (name := field("New data's name", self._name)) is not None else self._name
        self._type = field("Its type", self._type, options=list(_TYPES)) or self._type
        if button("Add custom data", wide=True):
            self._editor.do(tools.add_custom_data, self._name, _TYPES[self._type])
            self._name = ""

    def _settings(self, tools: TileSetTools, owner: object, names: list[str]) -> None:
        for name in names:
            self._set(tools, owner, name, setting_row(owner, name))

    def _set(self, tools: TileSetTools, owner: object, name: str, value: Any) -> None:
        if value is not None:
            self._editor.do(tools.set, owner, name, value, merge=(id(owner), name))
