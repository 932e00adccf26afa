"""The TileMap tab: choosing what to paint."""

from imgui_bundle import imgui

from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView, alternatives, source_list
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.terrain_mode import swatch
from mainframe_ecs.editor.ui.widgets import hint, panel

SIDE = 200  # pixels, for the columns beside an atlas


class Palette:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.atlas = AtlasView(context, "Palette", least=16)
        self._toggles = False  # whether the last press was a Ctrl+click

    def draw(self, tiles: TileSet) -> None:
        brush = self._editor.painter.brush
        source = self._editor.source
        with panel("sources", (SIDE, 0)):
            if widgets.tool("sliders", "Edit TileSet", "add sources, and edit tiles"):
                self._context.wanted_tab = "TileSet"
            imgui.text_unformatted(" Sources")
            source_list(self._context, tiles)
        imgui.same_line()
        if source is None:
            return hint("This tile set has no tiles yet. Add an atlas in the TileSet tab.")
        with panel("atlas", (-SIDE, 0), padded=False):
            self.atlas.begin(source)
            self._choose(source)
            self.atlas.mark(brush.tiles if brush.terrain is None else [])
            self.atlas.end()
        imgui.same_line()
        with panel("choices"):
            self._choices(tiles, source)

    def _choose(self, source: TileSource) -> None:
        atlas = self.atlas
        brush = self._editor.painter.brush
        if atlas.board.clicked():
            self._toggles = imgui.get_io().key_ctrl
            if self._toggles and (coords := atlas.tile_at(atlas.place)):
                brush.toggle(Cell(source.id, *coords))
                self._take_up_brush()
        if not self._toggles and (block := atlas.block_dragged()):
            brush.choose(atlas.tiles_in(block))
            self._take_up_brush()

    def _choices(self, tiles: TileSet, source: TileSource) -> None:
        brush = self._editor.painter.brush
        if tiles.terrain_sets:
            imgui.text_unformatted("Terrains")
        for terrains in tiles.terrain_sets:
            for index, name in enumerate(terrains.terrains):
                is_clicked = swatch(self._context, tiles, terrains.index, index)
                imgui.align_text_to_frame_padding()
                is_clicked |= imgui.selectable(f"{name}##{terrains.index}", brush.terrain == (terrains.index, index))[0]
                widgets.note(f"Terrain {name}")
                if is_clicked:
                    brush.terrain = terrains.index, index
                    self._take_up_brush()
        if brush.tiles and brush.tiles[-1].source == source.id and brush.terrain is None:
            imgui.text_unformatted("Alternatives")
            if cell := alternatives(self._context, source, brush.tiles[-1].atlas_coords, brush.tiles):
                brush.toggle(cell) if imgui.get_io().key_ctrl else brush.choose([cell])
        hint("Click a tile, or drag for a pattern. Ctrl+click adds to the random set.")

    def _take_up_brush(self) -> None:
        painter = self._editor.painter
        painter.erasing = False
        if painter.tool in (Tool.NODES, Tool.SELECT, Tool.PICKER):
            painter.use(Tool.PAINT)
