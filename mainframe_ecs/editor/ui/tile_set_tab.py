"""The TileSet tab: sources, their grids and tiles, collision, and terrain bits."""

import colorsys
from functools import partial

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView, alternatives, source_list
from mainframe_ecs.editor.ui.collision import CollisionPanel
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.palette import SIDE
from mainframe_ecs.editor.ui.widgets import button, field, hint, panel, tool

_MODES = {
    "Setup": "Click cells to create tiles; the right button removes",
    "Tile data": "Click a tile to edit it",
    "Terrain bits": "Paint bits; the right button clears",
}
_RIGHT = 300


def terrain_color(terrains: int, terrain: int) -> tuple[float, ...]:
    return *colorsys.hsv_to_rgb((0.9 + 0.382 * terrain + 0.17 * terrains) % 1, 0.75, 1), 1


class TileSetTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.atlas = AtlasView(context, "Atlas")
        self.collision = CollisionPanel(context)
        self.mode = "Tile data"
        self._terrain = (0, 0)
        self._new_mode = TerrainMode.MATCH_CORNERS_AND_SIDES

    def draw(self, tools: TileSetTools) -> None:
        with panel("sources", (SIDE, 0)):
            self._sources(tools)
        imgui.same_line()
        if (source := self._editor.source) not in tools.tiles.sources or source is None:
            return hint(
                "Add an atlas: a picture that holds the tiles in a grid. Set the tile size in the inspector first."
            )
        with panel("atlas", (-_RIGHT, 0), padded=False):
            for mode, does in _MODES.items():
                self.mode = mode if widgets.choice(mode, self.mode == mode) else self.mode
                widgets.tooltip(does)
                imgui.same_line()
            imgui.new_line()
            self.atlas.begin(source, shows_grid=self.mode == "Setup")
            with self._editor.attempt():
                {"Setup": self._toggle_tiles, "Tile data": self._select_tile, "Terrain bits": self._paint_bits}[
                    self.mode
                ](tools, source)
            self.atlas.end()
        imgui.same_line()
        with panel("options"):
            {"Setup": self._grid, "Tile data": self._tile, "Terrain bits": self._terrains}[self.mode](tools, source)

    def _sources(self, tools: TileSetTools) -> None:
        editor = self._editor
        if tool("circle-plus", "Add atlas", "add a source from a picture"):
            self._context.pick_texture("Add an atlas", partial(self._ask_to_create, tools))
        if tool("trash", "Remove source", "remove it. Cells that use it are kept", enabled=editor.source is not None):
            editor.do(tools.remove_source, editor.source)
        imgui.text_unformatted(" Sources")
        source_list(self._context, tools.tiles)

    def _ask_to_create(self, tools: TileSetTools, texture: Texture) -> None:
        def add(create_tiles: bool) -> None:
            self._editor.source = tools.add_atlas(texture, create_tiles=create_tiles)
            self.mode = "Setup"

        answers = {"Create tiles": partial(add, True), "Leave it empty": partial(add, False), "Cancel": None}
        self._context.dialogs.ask("New atlas", "Create tiles in non-transparent regions?", answers)

    def _toggle_tiles(self, tools: TileSetTools, source: TileSource) -> None:
        if isinstance(source, AtlasSource):
            for mouse in (0, 1):
                for place in self.atlas.places_dragged(mouse):
                    tools.set_tile(source, place, mouse == 0, merge="tiles")

    def _grid(self, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        widgets.label("Source id")
        if (text := widgets.text_once("Source id", str(source.id))) is not None:
            editor.do(tools.set_source_id, source, int(text) if text.isdecimal() else text)
        if not isinstance(source, AtlasSource):
            return hint("Each tile of this source is a whole image, so it has no grid.")
        for title, name in (("Region size", "cell_size"), ("Margins", "margins"), ("Separation", "separation")):
            if (pair := field(title, getattr(source.grid, name))) is not None:
                with editor.attempt():
                    if removed := tools.set_grid(source, merge=(source, name), **{name: pair}):
                        editor.problem = (
                            f"{removed} tiles do not fit this grid, and are removed. Undo brings them back."
                        )
        if button("Create tiles in opaque regions", wide=True):
            editor.do(tools.create_opaque_tiles, source)
        hint("Click or drag over cells to create tiles. The right button removes them.")

    def _select_tile(self, tools: TileSetTools, source: TileSource) -> None:
        if self.atlas.board.clicked() and (coords := self.atlas.tile_at(self.atlas.place)):
            self._editor.tiles = [Cell(source.id, *coords)]
        for coords in self.atlas.tiles_in_view():
            if tiles_of(source).by_coords[coords].alternatives[0].collision:
                low, high = self.atlas.box(coords)
                imgui.get_window_draw_list().add_circle_filled(
                    (high.real - 5, low.imag + 5), 3, widgets.packed(widgets.ACCENT)
                )
        self.atlas.mark(self._editor.tiles)

    def _tile(self, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        tile = editor.tiles[-1] if editor.tiles else None
        if not (tile and tile.source == source.id and (data := tools.tiles.get_tile_data(tile))):
            return hint("Click a tile. Its data shows in the inspector, and its collision here.")
        with panel("alternatives", (70, 0), padded=False):
            if tool("circle-plus", "Add alternative", "the same picture with data of its own"):
                with editor.attempt():
                    editor.tiles = [tools.add_alternative(data)]
            if tool(
                "circle-minus", "Remove alternative", "remove this one", enabled=bool(data.alternative_id), inline=False
            ):
                editor.do(tools.remove_alternative, data)
            if clicked := alternatives(self._context, source, data.atlas_coords, editor.tiles):
                editor.tiles = [clicked]
        imgui.same_line()
        with panel("collision", padded=False):
            self.collision.draw(tools, source, data)

    def _chosen_terrains(self, tools: TileSetTools) -> TerrainSet | None:
        terrains = tools.tiles.terrain_sets[self._terrain[0] : self._terrain[0] + 1]
        return terrains[0] if terrains and self._terrain[1] < len(terrains[0].terrains) else None

    def _paint_bits(self, tools: TileSetTools, source: TileSource) -> None:
        if (terrains := self._chosen_terrains(tools)) is None:
            return
        atlas = self.atlas
        places = tools.bit_places(terrains)
        draw = imgui.get_window_draw_list()
        pointed = atlas.tile_at(atlas.place) if atlas.board.is_hovered else None
        for mouse, terrain in ((0, self._terrain[1]), (1, -1)):
            for at in atlas.board.trail(mouse):
                if coords := atlas.tile_at(atlas.place_at(at)):
                    low, high = atlas.box(coords)
                    away = atlas.board.to_screen(at) - (low + high) / 2
                    share = complex(away.real / (high - low).real, away.imag / (high - low).imag)
                    bit = min(places, key=lambda each: abs(places[each] - share))
                    tools.set_terrain_bit(source.get_tile_data(coords), terrains, bit, terrain, merge="bits")
        for coords in atlas.tiles_in_view():
            data = source.get_tile_data(coords)
            low, high = atlas.box(coords)
            size = high - low
            spots = {
                bit: (low + high) / 2 + complex(at.real * size.real, at.imag * size.imag) for bit, at in places.items()
            }
            known = data.terrain if data.terrain and data.terrain.terrain_set == terrains.index else None
            for bit, at in spots.items() if known or coords == pointed else ():
                terrain = -1 if known is None else known.terrain if bit is None else known.peering_bits[bit]
                color = terrain_color(terrains.index, terrain) if terrain >= 0 else (0, 0, 0, 0.35)
                draw.add_circle_filled(
                    widgets.vec(at), min(size.real, size.imag) / (8 if terrain >= 0 else 20), widgets.packed(color)
                )

    def _terrains(self, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        for terrains in tools.tiles.terrain_sets:
            with widgets.scope(terrains.index):
                if tool(
                    "circle-plus",
                    f"Add terrain to set {terrains.index}",
                    "add one that can meet the others of this set",
                ):
                    editor.do(tools.add_terrain, terrains)
                imgui.text_unformatted(f" {widgets.words(terrains.mode.name)}")
                for index, name in enumerate(terrains.terrains):
                    imgui.push_style_color(imgui.Col_.check_mark, imgui.ImVec4(*terrain_color(terrains.index, index)))
                    if widgets.choice(f"##Terrain {index}", self._terrain == (terrains.index, index)):
                        self._terrain = terrains.index, index
                    imgui.pop_style_color()
                    imgui.same_line()
                    imgui.set_next_item_width(-1)
                    if (new := widgets.text_once(f"Name of terrain {index}", name)) is not None:
                        editor.do(tools.rename_terrain, terrains, index, new)
        imgui.separator()
        self._new_mode = mode if (mode := field("New set", self._new_mode)) is not None else self._new_mode
        if button("Add terrain set", wide=True):
            editor.do(tools.add_terrain_set, self._new_mode)
            self._terrain = len(tools.tiles.terrain_sets) - 1, 0
        hint("Paint the chosen terrain on each tile's middle, sides and corners. The right button clears.")
