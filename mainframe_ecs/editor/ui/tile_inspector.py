"""The inspector while the TileSet tab is open: the selected tile's data, and the tile set's own."""

from typing import Any

from imgui_bundle import imgui

from mainframe_ecs.components.schema.fields import Color, Field, Vec2
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.tiles.grid import TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import TileData
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.kinds import editable_fields_of
from mainframe_ecs.editor.tile_properties import values_of
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.fields import is_vector, plain_row
from mainframe_ecs.editor.ui.setup_mode import warn_of_removed
from mainframe_ecs.editor.ui.tile_modes import selected_tiles, value_row
from mainframe_ecs.editor.ui.widgets import button, field, hint, section, tool, words

_TYPES: dict[str, Any] = {"Bool": bool, "Int": int, "Float": float, "String": str, "Vector": Vec2, "Color": Color}


class TileInspector:
    def __init__(self, context: Context) -> None:
        self._editor = context.editor
        self._name = ""  # of the next custom data layer
        self._type = "Bool"

    def draw(self, tools: TileSetTools) -> None:
        tiles = tools.tiles
        if selected := selected_tiles(self._editor, tiles):
            self._tiles(tools, selected)
        if section("Tile set"):
            self._settings(
                tools, tiles, list(_editable_fields(tiles))[: 2 if tiles.tile_shape is TileShape.SQUARE else 4]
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

    def _tiles(self, tools: TileSetTools, selected: list[TileData]) -> None:
        data = selected[-1]
        alternative = f", alternative {data.alternative_id}" * bool(data.alternative_id)
        title = f"{len(selected)} tiles" if len(selected) > 1 else f"Tile {data.atlas_coords}{alternative}"
        if not section(f"{title}###tile"):
            return
        if len(selected) > 1:
            hint("These are the last one's values. A change goes to all.")
        for which in values_of(tools.tiles):
            if (value := value_row(tools.tiles, which, which.get(data))) is not None:
                self._editor.do(tools.set_property, selected, which, value, merge=which)
        source = tools.tiles.get_source(data.cell.source)
        if len(selected) == 1 and isinstance(source, AtlasSource):
            span = field("Size in atlas", tiles_of(source).get(data.atlas_coords).span)
            widgets.tooltip("In atlas cells. A big tile still takes one cell of the map")
            if span is not None:
                with self._editor.attempt():
                    removed = tools.make_big_tile(source, data.atlas_coords, span, merge=(data, "span"))
                    warn_of_removed(self._editor, removed, "under the big one")

    def _physics_layers(self, tools: TileSetTools) -> None:
        for index, layer in enumerate(tools.tiles.physics_layers):
            with widgets.scope(index):
                if tool("trash", f"Remove physics layer {index}", "remove it, with every tile's polygons on it"):
                    return self._editor.do(tools.remove_physics_layer, index)
                imgui.text_unformatted(f"Physics layer {index}")
                self._settings(tools, layer, list(_editable_fields(layer)))
        if button("Add physics layer", wide=True):
            self._editor.do(tools.add_physics_layer)

    def _custom_layers(self, tools: TileSetTools) -> None:
        for layer in tools.tiles.custom_data_layers:
            if tool("trash", f"Remove {layer.name}", "remove it, with every tile's value"):
                return self._editor.do(tools.remove_custom_data, layer.name)
            imgui.set_next_item_width(-60)
            if (new := widgets.text_once(f"Name of {layer.name}", layer.name)) is not None:
                return self._editor.do(tools.rename_custom_data, layer.name, new)
            imgui.same_line()
            hint(next(name for name, kind in _TYPES.items() if kind is layer.type))
        self._name = name if (name := field("New data's name", self._name)) is not None else self._name
        self._type = field("Its type", self._type, options=list(_TYPES)) or self._type
        if button("Add custom data", wide=True):
            with self._editor.attempt():
                tools.add_custom_data(self._name, _TYPES[self._type])
                self._name = ""

    def _settings(self, tools: TileSetTools, owner: object, names: list[str]) -> None:
        for name in names:
            self._set(tools, owner, name, _setting_row(owner, name))

    def _set(self, tools: TileSetTools, owner: object, name: str, value: Any) -> None:
        if value is not None:
            self._editor.do(tools.set, owner, name, value, merge=(id(owner), name))


def _editable_fields(owner: object) -> dict[str, Field]:
    """Return the fields of an object that can be set in place."""
    fields = {} if schema_of(type(owner)).is_frozen else editable_fields_of(type(owner))
    return {name: spec for name, spec in fields.items() if hasattr(owner, name)}


def _setting_row(owner: object, name: str) -> Any:
    """Draw a field if it fits one row, and return its new value, or None."""
    value = getattr(owner, name)
    if is_vector(value) or isinstance(value, bool | int | float | str):
        return plain_row(words(name), editable_fields_of(type(owner))[name], value)
    return None
