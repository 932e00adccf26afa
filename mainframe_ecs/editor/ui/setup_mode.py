"""The TileSet tab's Setup mode: a source's picture and grid, and which of its cells are tiles."""

from functools import partial

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.grid import as_rect
from mainframe_ecs.components.tiles.sources import ALIGNMENTS, AtlasSource, ImageSource, TileSource
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_sets import TileSetTools, tiles_outside
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.atlas_view import AtlasView
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import button, field, hint, words

_GRID = {"Region size": "cell_size", "Margins": "margins", "Separation": "separation"}
_ALIGNMENTS = {words(each): each for each in ALIGNMENTS}


def warn_of_removed(editor: Editor, count: int, where: str) -> None:
    if count:
        tiles = "1 tile" if count == 1 else f"{count} tiles"
        editor.problem = f"Removed {tiles} {where}. Undo takes that back."


def pick_images(context: Context, tools: TileSetTools, images: ImageSource | None) -> None:
    """Ask for pictures, and add them to an image collection or, with None, to a new one."""

    def add(texture: Texture) -> None:
        nonlocal images
        context.editor.source = images = tools.add_image(images, texture, merge="images")

    context.pick_texture("Add images", add, many=True)


class SetupMode:
    title = "Setup"
    does = "Create and remove tiles, and set the grid"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._makes_big_tile = False

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        tools.remove_tiles(source, filter(None, map(atlas.tile_at, atlas.places_dragged(1))), merge="remove tiles")
        if not isinstance(source, AtlasSource):
            return
        if atlas.board.clicked():
            self._makes_big_tile = imgui.get_io().key_shift
        if not self._makes_big_tile:
            for place in atlas.places_dragged():
                tools.create_tile(source, place, merge="create tiles")
        elif (block := atlas.block_dragged()) and block[:2] != block[2:]:
            span = as_rect(block)[2:]
            widgets.outline(atlas.board.box(source.grid.cell_rect(block[:2], span=span)), widgets.ACCENT, 2, fill=0.3)
            if not atlas.board.held():
                warn_of_removed(self._editor, tools.make_big_tile(source, block[:2], span), "under the big one")
                self._editor.tiles = [Cell(source.id, *block[:2])]

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        editor = self._editor
        widgets.label("Source id")
        if (text := widgets.text_once("Source id", str(source.id))) is not None:
            editor.do(tools.set_source_id, source, int(text) if text.isdecimal() else text)
        if isinstance(source, AtlasSource):
            self._grid(tools, source)
        if (align := field("Align", words(source.align), options=list(_ALIGNMENTS))) is not None:
            editor.do(tools.set, source, "align", _ALIGNMENTS[align])
        widgets.tooltip("Which point of a picture lies on the same point of its cell")
        if (offset := field("Offset", source.offset, step=0.2)) is not None:
            editor.do(tools.set, source, "offset", offset, merge=(source, "offset"))
        widgets.tooltip("Moves every picture of this source, in pixels")
        if isinstance(source, AtlasSource):
            if button("Create tiles in opaque regions", wide=True):
                editor.do(tools.create_opaque_tiles, source)
            hint("Click or drag over cells to create tiles. Shift+drag makes one big tile. The right button removes.")
        elif isinstance(source, ImageSource):
            if button("Add images", wide=True):
                pick_images(self._context, tools, source)
            hint("Each tile is a whole picture, of any size. The right button removes one.")

    def _grid(self, tools: TileSetTools, atlas: AtlasSource) -> None:
        widgets.label("Picture")
        if imgui.button(f"{atlas.texture.path.name if atlas.texture.path else 'In the scene'}##picture", (-1, 0)):
            self._context.pick_texture("Replace the picture", partial(self._replace_picture, tools, atlas))
        widgets.note("Picture")
        widgets.tooltip("Replace the picture. The tiles keep their places and their data")
        for title, name in _GRID.items():
            if (pair := field(title, getattr(atlas.grid, name))) is not None:
                with self._editor.attempt():
                    removed = tools.set_grid(atlas, merge=(atlas, name), **{name: pair})
                    warn_of_removed(self._editor, removed, "outside this grid")

    def _replace_picture(self, tools: TileSetTools, atlas: AtlasSource, texture: Texture) -> None:
        replace = partial(tools.set_texture, atlas, texture)
        if count := len(tiles_outside(atlas, texture, atlas.grid)):
            text = f"That picture is too small for {count} of this atlas's tiles, which would be removed."
            self._context.dialogs.ask("Replace the picture", text, {"Replace anyway": replace, "Cancel": None})
        else:
            replace()
