"""The TileSet tab's modes for tiles' data: selecting tiles to edit, and painting one property across them."""

import math
from typing import Any

from imgui_bundle import imgui

from mainframe_ecs.components.schema.fields import Color
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_data import TILE_DEFAULTS, TileData
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.editor.polygons import SOLID, outline_of
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_properties import Collision, CustomValue, TileProperty, TileSetting, values_of
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView, alternatives, draw_polygon
from mainframe_ecs.editor.ui.collision import CollisionPanel
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import button, field, hint, panel, pressed, tool, words

_ROTATION = TileSetting("rotation")
_TIPS = {
    "texture_origin": "Moves the picture left and up, in pixels",
    "modulate": "Tints the picture",
    "z_index": "A higher one is drawn in front",
    "y_sort_origin": "How far below the cell's centre the tile sorts, in pixels",
    "probability": "Its weight among random tiles, and among a terrain's tiles that fit alike",
    "flip_h": "Mirrors the picture across, and not its collision",
    "flip_v": "Mirrors the picture down, and not its collision",
    "transpose": "Swaps the picture's axes, and not its collision's",
    "rotation": "Turns the picture clockwise, in degrees",
}
_ALTERNATIVES = 84  # pixels high
_SAMPLE = 96  # pixels a side


def selected_tiles(editor: Editor, tiles: TileSet) -> list[TileData]:
    """Return the selected tiles of the source that is shown."""
    shown = editor.source.id if editor.source else None
    return [data for each in editor.tiles if each.source == shown and (data := catalog_of(tiles).find(each))]


def value_row(tiles: TileSet, which: TileSetting | CustomValue, value: Any, title: str = "") -> Any:
    """Draw a row for one value of a tile, and return its new value, kept within its range, or None."""
    if isinstance(which, CustomValue):
        with widgets.scope("custom"):
            return field(title or which.name, value, is_color=_is_color(tiles, which))
    spec = schema_of(TileData).fields[which.name]
    new: Any
    if which == _ROTATION:
        degrees = field(title or "Rotation", round(math.degrees(value), 4), step=1, sign="°")
        new = None if degrees is None else math.radians(degrees)
    else:
        new = field(title or words(which.name), value, is_color=spec.is_color)
    widgets.tooltip(_TIPS[which.name])
    return type(new)(min(max(new, spec.low), spec.high)) if type(new) in (int, float) else new


class SelectMode:
    title = "Tile data"
    does = "Select tiles, and edit their data and collision"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.collision = CollisionPanel(context)
        self._kept: list[Cell] = []  # what was selected before a drag that adds to it
        self._removes = False
        self._atlas_has_focus = False

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        io = imgui.get_io()
        if atlas.board.clicked():
            under = atlas.tile_at(atlas.place)
            own = [each for each in editor.tiles if each.source == source.id]
            editor.tiles = self._kept = own if io.key_ctrl or io.key_shift else []
            self._removes = bool(io.key_ctrl and under and Cell(source.id, *under) in own)
        if block := atlas.block_dragged():
            inside = atlas.tiles_in(block)
            others = set(self._kept).difference(inside)
            editor.tiles = [each for each in self._kept if each in others] + ([] if self._removes else inside)
        self._atlas_has_focus = widgets.has_focus()
        if self._atlas_has_focus and pressed("a", ctrl=True):
            editor.tiles = [each for each in source.tiles if not each.alternative]
        if self._atlas_has_focus and (pressed("delete") or pressed("backspace")):
            chosen = [each for each in editor.tiles if each.source == source.id and not each.alternative]
            tools.remove_tiles(source, (each.atlas_coords for each in chosen))
        atlas.mark(editor.tiles, widgets.WARNING)

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        selected = selected_tiles(self._editor, tools.tiles)
        if not selected:
            return hint(
                "Click a tile, or drag over many. Ctrl+click adds one, and Ctrl+A takes all. "
                "Their data shows in the inspector, and their collision here."
            )
        takes_keys = self._atlas_has_focus or widgets.has_focus()
        with panel("collision", (0, -_ALTERNATIVES), padded=False):
            imgui.text_unformatted("Collision" + f" of {len(selected)} tiles" * (len(selected) > 1))
            self.collision.draw(tools, source, selected, takes_keys=takes_keys)
        with panel("alternatives", padded=False):
            self._alternatives(tools, source, selected[-1])

    def _alternatives(self, tools: TileSetTools, source: TileSource, data: TileData) -> None:
        editor = self._editor
        if tool("circle-plus", "Add alternative", "the same picture with data of its own"):
            with editor.attempt():
                editor.tiles = [tools.add_alternative(data)]
        if tool("circle-minus", "Remove alternative", "remove this one", enabled=bool(data.alternative_id)):
            editor.do(tools.remove_alternative, data)
            editor.tiles = [data.cell._replace(alternative=0)]
        imgui.text_unformatted(" Alternatives")
        if clicked := alternatives(self._context, source, data.atlas_coords, editor.tiles[-1:]):
            editor.tiles = [clicked]


class PaintMode:
    title = "Paint data"
    does = "Paint one property, or a collision shape, across tiles"

    def __init__(self) -> None:
        self._property: TileProperty = Collision(0)
        self._values: dict[object, Any] = {}  # what each property paints

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        tiles = tools.tiles
        which = self._chosen(tiles)
        default = _default(tiles, which)
        if not imgui.get_io().key_ctrl:
            for mouse, value in ((0, self._value(tiles)), (1, default)):
                crossed = filter(None, map(atlas.tile_at, atlas.places_dragged(mouse)))
                tools.set_property(map(source.get_tile_data, crossed), which, value, merge="paint")
        elif atlas.board.clicked() and (coords := atlas.tile_at(atlas.place)):
            self._values[self._key(tiles)] = which.get(source.get_tile_data(coords))
        for coords in () if isinstance(which, Collision) else atlas.tiles_in_view():
            own: Any = which.get(source.get_tile_data(coords))
            if own == default:
                continue
            low, high = atlas.box(coords)
            if _is_color(tiles, which):
                widgets.outline((low + (high - low) / 4, high - (high - low) / 4), own, 0, fill=1)
            else:
                atlas.caption((low + (high - low).imag * 0.5j, high), _as_text(which, own))

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        tiles = tools.tiles
        choices = _choices(tiles)
        titles = [_title(tiles, each) for each in choices]
        widgets.label("Property")
        at = imgui.combo("##Property", choices.index(self._chosen(tiles)), titles, 16)[1]
        widgets.note("Property")
        which = self._property = choices[at]
        value = self._value(tiles)
        if isinstance(which, Collision):
            self._sample(tiles, value)
            if button("Paint full tiles", enabled=value != SOLID):
                self._values[self._key(tiles)] = SOLID
        elif (new := value_row(tiles, which, value, "Value")) is not None:
            self._values[self._key(tiles)] = new
        hint("Drag over tiles to paint this. The right button clears, and Ctrl+click takes what a tile has.")

    def _chosen(self, tiles: TileSet) -> TileProperty:
        return self._property if self._property in _choices(tiles) else Collision(0)

    def _key(self, tiles: TileSet) -> object:
        """Custom data of one name may have another type in the next tile set."""
        which = self._chosen(tiles)
        return catalog_of(tiles).layers.custom[which.name] if isinstance(which, CustomValue) else which

    def _value(self, tiles: TileSet) -> Any:
        """At first, a shape or a flag is set to paint the opposite of its default."""
        which = self._chosen(tiles)
        default = _default(tiles, which)
        first = SOLID if isinstance(which, Collision) else not default if isinstance(default, bool) else default
        return self._values.get(self._key(tiles), first)

    def _sample(self, tiles: TileSet, polygons: Any) -> None:
        grid = catalog_of(tiles).grid
        imgui.dummy((_SAMPLE, _SAMPLE))
        low, high = widgets.note("Shape")
        widgets.outline((low, high), (1, 1, 1, 0.4))
        scale = _SAMPLE / max(grid.size.real, grid.size.imag)
        for polygon in polygons:
            points = [(low + high) / 2 + each * scale for each in outline_of(polygon, grid)]
            draw_polygon(points, is_one_way=polygon.one_way)


def _choices(tiles: TileSet) -> list[TileProperty]:
    return [*map(Collision, range(max(len(tiles.physics_layers), 1))), *values_of(tiles)]


def _title(tiles: TileSet, which: TileProperty) -> str:
    if isinstance(which, Collision):
        return "Collision" + f" {which.physics_layer}" * (len(tiles.physics_layers) > 1)
    return f"Data: {which.name}" if isinstance(which, CustomValue) else words(which.name)


def _default(tiles: TileSet, which: TileProperty) -> Any:
    if isinstance(which, CustomValue):
        return catalog_of(tiles).layers.custom[which.name].default
    return () if isinstance(which, Collision) else TILE_DEFAULTS[which.name]


def _is_color(tiles: TileSet, which: TileProperty) -> bool:
    if isinstance(which, CustomValue):
        return catalog_of(tiles).layers.custom[which.name].type is Color
    return which.name == "modulate"


def _as_text(which: TileProperty, value: Any) -> str:
    if which == _ROTATION:
        return f"{math.degrees(value):.4g}°"
    if isinstance(value, bool):
        return widgets.icon("check" if value else "xmark")
    if isinstance(value, tuple):
        return ", ".join(f"{each:g}" for each in value)
    return f"{value:g}" if isinstance(value, float) else str(value)
