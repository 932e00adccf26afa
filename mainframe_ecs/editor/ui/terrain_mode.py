"""The TileSet tab's Terrain bits mode: the terrains, and which of them each tile shows where."""

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.tiles.grid import CellNeighbor
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.editor.terrains import TerrainTools, bit_places, swatch_tiles, terrain_color
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView, tile_picture
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import button, field, hint, packed, tool, words

_BUTTON = 34  # pixels, for an icon at the end of a row


def swatch(context: Context, tiles: TileSet, terrains: int, terrain: int) -> bool:
    """Draw a terrain's colour around the tile that shows the most of it, and return whether it was clicked."""
    name = f"Swatch {terrains}.{terrain}"
    clicked = imgui.invisible_button(name, (imgui.get_frame_height(), imgui.get_frame_height()))
    low, high = widgets.note(name)
    widgets.outline((low, high), terrain_color(terrains, terrain), 0, fill=1)
    if cell := swatch_tiles(tiles).get((terrains, terrain)):
        cutout = tile_picture(tiles.get_source(cell.source), cell.atlas_coords)
        widgets.picture(context.backend, cutout, (low + 2 + 2j, high - 2 - 2j))
    imgui.same_line()
    return bool(clicked)


class TerrainBitsMode:
    title = "Terrain bits"
    does = "Add terrains, and paint where each tile shows them"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._terrain = (0, 0)
        self._places_sheet = False
        self._background = ""  # the name of the terrain that a sheet is drawn over
        self._new_mode = TerrainMode.MATCH_CORNERS_AND_SIDES

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        if (terrains := self._chosen(tools.tiles)) is None:
            return
        places = bit_places(tools.tiles, terrains)
        if self._places_sheet and isinstance(source, AtlasSource):
            self._place_sheet(atlas, TerrainTools(tools), source, terrains)
        else:
            self._paint(atlas, TerrainTools(tools), source, terrains)
        draw = imgui.get_window_draw_list()
        pointed = atlas.tile_at(atlas.place) if atlas.board.is_hovered else None
        for coords in atlas.tiles_in_view():
            data = source.get_tile_data(coords)
            known = data.terrain if data.terrain and data.terrain.terrain_set == terrains.index else None
            low, high = atlas.box(coords)
            side = min((high - low).real, (high - low).imag)
            for bit, at in _spots(atlas, coords, places).items() if known or coords == pointed else ():
                terrain = -1 if known is None else known.terrain if bit is None else known.peering_bits[bit]
                color = terrain_color(terrains.index, terrain) if terrain >= 0 else (0, 0, 0, 0.35)
                draw.add_circle_filled(widgets.vec(at), side / (8 if terrain >= 0 else 20), packed(color))

    def _paint(self, atlas: AtlasView, edits: TerrainTools, source: TileSource, terrains: TerrainSet) -> None:
        places = bit_places(edits.tiles, terrains)
        for mouse, terrain in ((0, self._terrain[1]), (1, -1)):
            for at in atlas.board.trail(mouse):
                if coords := atlas.tile_at(atlas.place_at(at)):
                    spots = _spots(atlas, coords, places)
                    distances = {bit: abs(spot - atlas.board.to_screen(at)) for bit, spot in spots.items()}
                    bit = min(distances, key=distances.__getitem__)
                    edits.set_bit(source.get_tile_data(coords), terrains, bit, terrain, merge="bits")

    def _place_sheet(self, atlas: AtlasView, edits: TerrainTools, source: AtlasSource, terrains: TerrainSet) -> None:
        """Show the usual sheet under the pointer, and assign it when a click ends."""
        if not (atlas.board.is_hovered and (origin := atlas.place)):
            return
        color = terrain_color(*self._terrain)
        for (y, x), mask in np.ndenumerate(terrains.mode.sheet):
            if mask >= 0:
                box = atlas.board.box(source.grid.cell_rect((origin[0] + x, origin[1] + y)))
                widgets.outline(box, color, fill=0.2)
        if atlas.board.dragged() and not atlas.board.held():
            background = terrains.terrains.index(self._background) if self._background in terrains.terrains else -1
            edits.assign_sheet(terrains, source, origin, self._terrain[1], background)
            self._places_sheet = False

    def _sheet_options(self, terrains: TerrainSet) -> None:
        rows, columns = terrains.mode.sheet.shape
        self._places_sheet ^= button("Cancel the sheet" if self._places_sheet else "Assign a whole sheet", wide=True)
        widgets.tooltip(f"Set all the bits of {columns} by {rows} tiles that are laid out in the usual way")
        if self._places_sheet:
            names = ["", *(name for index, name in enumerate(terrains.terrains) if index != self._terrain[1])]
            self._background = self._background if self._background in names else ""
            if (name := field("Drawn over", self._background, options=names)) is not None:
                self._background = name
            hint("Click the sheet's top-left tile.", widgets.WARNING)

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        edits = TerrainTools(tools)
        for terrains in tools.tiles.terrain_sets:
            with widgets.scope(terrains.index):
                if self._terrain_set(edits, terrains):
                    self._editor.painter.brush.terrain = None  # its indices may now be another terrain's
                    return
            imgui.separator()
        if terrains_here := self._chosen(tools.tiles):
            hint("Paint the chosen terrain on each tile's middle, sides and corners. The right button clears.")
            if isinstance(source, AtlasSource) and len(catalog_of(tools.tiles).grid.sides) == 4:
                self._sheet_options(terrains_here)
            imgui.separator()
        hint("A new set's tiles must:", widgets.WHITE)
        imgui.set_next_item_width(-1)
        self._new_mode = TerrainMode(imgui.combo("##mode", self._new_mode, [words(m.name) for m in TerrainMode])[1])
        widgets.note("New set")
        widgets.tooltip("What the tiles of a new set must agree on where they meet")
        if button("Add terrain set", wide=True):
            self._editor.do(edits.add_set, self._new_mode)
            self._terrain = len(tools.tiles.terrain_sets) - 1, 0

    def _terrain_set(self, edits: TerrainTools, terrains: TerrainSet) -> bool:
        """Draw a set and its terrains, and return whether any was removed."""
        editor = self._editor
        number = terrains.index
        if tool("circle-plus", f"Add terrain to set {number}", "add one that can meet the others of this set"):
            editor.do(edits.add, terrains)
            self._terrain = number, len(terrains.terrains) - 1
        if tool("trash", f"Remove terrain set {number}", "remove it with its terrains. Its tiles stay"):
            editor.do(edits.remove_set, terrains)
            return True
        imgui.text_unformatted(f" {words(terrains.mode.name)}")
        for index, name in enumerate(terrains.terrains):
            is_clicked = widgets.choice(f"##Terrain {index}", self._terrain == (number, index))
            imgui.same_line()
            if swatch(self._context, edits.tiles, number, index) or is_clicked:
                self._terrain = number, index
            imgui.set_next_item_width(-_BUTTON)
            if (new := widgets.text_once(f"Name of terrain {index}", name)) is not None:
                editor.do(edits.rename, terrains, index, new)
            imgui.same_line(0, 3)
            if tool("trash", f"Remove {name}", "remove it, and clear its bits", inline=False):
                editor.do(edits.remove, terrains, index)
                return True
        return False

    def _chosen(self, tiles: TileSet) -> TerrainSet | None:
        """Return the chosen terrain's set. If that terrain has gone, the first one is chosen."""
        every = [(each.index, index) for each in tiles.terrain_sets for index in range(len(each.terrains))]
        if not every:
            return None
        if self._terrain not in every:
            self._terrain = every[0]
        return tiles.terrain_sets[self._terrain[0]]


def _spots(
    atlas: AtlasView, coords: tuple[int, int], places: dict[CellNeighbor | None, complex]
) -> dict[CellNeighbor | None, complex]:
    """Return where each of a tile's bits is on the screen."""
    low, high = atlas.box(coords)
    size = high - low
    return {bit: (low + high) / 2 + complex(at.real * size.real, at.imag * size.imag) for bit, at in places.items()}
