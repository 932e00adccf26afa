"""The dialog that adds an atlas. It shows the grid over the picture before any tile is made."""

from collections.abc import Callable

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.sheet_grid import SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.components.tiles.grid import TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource
from mainframe_ecs.editor.sheet_grids import remember, remembered_slicer
from mainframe_ecs.editor.slicer import Slicer, Slicing
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import WARNING, button, field, hint, panel

_SETTINGS = ("Region size", "size", 1), ("Margins", "offset", 0), ("Separation", "separation", 0)
_LEAST_APART = 3  # pixels between the grid's lines


class AtlasDialog:
    title = "New atlas"
    size: tuple[float, float] = (960, 600)

    def __init__(
        self, context: Context, tools: TileSetTools, texture: Texture, then: Callable[[AtlasSource], object]
    ) -> None:
        self._context = context
        self._tools = tools
        self._then = then
        self._board = Board("New atlas")
        known = remembered_slicer(texture)
        is_usable = known is not None and known.mode is Slicing.SIZE and min(known.size) > 0
        self._slicer = known if known and is_usable else Slicer(texture, Slicing.SIZE, size=tools.tiles.tile_size)
        # The art of a tile that is not square is usually taller than its cell.
        self._sets_tile_size = not tools.tiles.sources and tools.tiles.tile_shape is TileShape.SQUARE

    @property
    def _grid(self) -> SpriteSheetGrid:
        return SpriteSheetGrid(self._slicer.size, margins=self._slicer.offset, separation=self._slicer.separation)

    def draw(self) -> bool:
        with panel("picture", (-280, 0), padded=False):
            self._picture()
        imgui.same_line()
        with panel("settings"):
            for title, name, least in _SETTINGS:
                if (pair := field(title, getattr(self._slicer, name))) is not None:
                    setattr(self._slicer, name, (max(pair[0], least), max(pair[1], least)))
            self._sets_tile_size ^= field("Use as the tile size", self._sets_tile_size) is not None
            widgets.tooltip("Make the map's cells as large as these regions")
            columns, rows = self._grid.grid_size(self._slicer.texture.size)
            if columns:
                hint(f"The picture holds {columns} by {rows} regions. Make the lines fall between its tiles.")
            else:
                hint("No region fits in the picture. Give a smaller size.", WARNING)
            imgui.set_cursor_pos_y(imgui.get_window_height() - 112)
            hint("Create tiles in non-transparent regions?", widgets.WHITE)
            for label, creates_tiles in (("Create tiles", True), ("Leave it empty", False)):
                if button(label, enabled=columns > 0, wide=True):
                    self._context.editor.do(self._add, creates_tiles)
                    return True
            return button("Cancel", wide=True)

    def _add(self, creates_tiles: bool) -> None:
        atlas = self._tools.add_atlas(
            self._slicer.texture, create_tiles=creates_tiles, grid=self._grid, sets_tile_size=self._sets_tile_size
        )
        remember(self._slicer)
        self._then(atlas)

    def _picture(self) -> None:
        board = self._board
        texture = self._slicer.texture
        grid = self._grid
        whole = (0, 0, *texture.size)
        board.begin()
        board.fit(whole, most=12, unless=texture)
        board.clip()
        widgets.outline(board.box(whole), (0.3, 0.31, 0.35, 1), 0, fill=1)
        widgets.picture(self._context.backend, Cutout(texture, whole), board.box(whole), fit=False)
        columns, rows = grid.grid_size(texture.size)
        if min(grid.cell_size) * board.zoom >= _LEAST_APART:
            strips = [grid.cell_rect((x, 0), span=(1, rows)) for x in range(columns)]
            strips += [grid.cell_rect((0, y), span=(columns, 1)) for y in range(rows)]
            for strip in strips:
                widgets.outline(board.box(strip), WARNING)
        board.unclip()
