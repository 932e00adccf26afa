"""The TileSet tab: the sources, one of them as a sheet, and the modes that edit it."""

from typing import Protocol

from imgui_bundle import imgui

from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.animation_mode import AnimationMode
from mainframe_ecs.editor.ui.atlas_dialog import AtlasDialog
from mainframe_ecs.editor.ui.atlas_view import AtlasView, source_list
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.palette import SIDE
from mainframe_ecs.editor.ui.resource_bar import resource_bar
from mainframe_ecs.editor.ui.setup_mode import SetupMode, pick_images
from mainframe_ecs.editor.ui.terrain_mode import TerrainBitsMode
from mainframe_ecs.editor.ui.tile_modes import PaintMode, SelectMode
from mainframe_ecs.editor.ui.widgets import hint, panel, tool

_RIGHT = 300


class Mode(Protocol):
    title: str
    does: str

    def on_atlas(self, atlas: AtlasView, tools: TileSetTools, source: TileSource) -> None:
        """Take the pointer on the sheet, and draw over it."""

    def options(self, tools: TileSetTools, source: TileSource) -> None:
        """Draw the column beside the sheet."""


class TileSetTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self.atlas = AtlasView(context, "Atlas", least=40)
        self._setup = SetupMode(context)
        self._select = SelectMode(context)
        self._bits = TerrainBitsMode(context)
        self._modes: list[Mode] = [self._setup, self._select, PaintMode(), AnimationMode(context), self._bits]
        self.mode: Mode = self._select
        self.collision = self._select.collision
        self._shows_shapes = True

    @property
    def is_playing(self) -> bool:
        """Whether the tab shows an animation, so that an idle editor must go on drawing."""
        return self._context.tab == "TileSet" and isinstance(self.mode, AnimationMode) and bool(self._editor.tiles)

    def draw(self, tools: TileSetTools) -> None:
        with panel("sources", (SIDE, 0)):
            resource_bar(self._context, tools.tiles, self._use)
            self._sources(tools)
        imgui.same_line()
        if (source := self._editor.source) not in tools.tiles.sources or source is None:
            imgui.begin_group()
            hint("This tile set has no tiles yet. An atlas is one picture that holds many tiles in a grid.")
            if widgets.button("Add an atlas"):
                self._pick_atlas(tools)
            return imgui.end_group()
        with panel("atlas", (-_RIGHT, 0), padded=False):
            fits = self._bar()
            self.atlas.begin(source, shows_grid=self.mode is self._setup)
            if fits:
                self.atlas.fit()
            if self._shows_shapes and self.mode is not self._bits:
                self.atlas.draw_shapes(catalog_of(tools.tiles).grid)
            with self._editor.attempt():
                self.mode.on_atlas(self.atlas, tools, source)
            self.atlas.end()
        imgui.same_line()
        with panel("options"):
            self.mode.options(tools, source)

    def _bar(self) -> bool:
        """Draw the row over the sheet, and return whether the whole sheet was asked for."""
        for mode in self._modes:
            self.mode = mode if widgets.choice(mode.title, self.mode is mode) else self.mode
            widgets.tooltip(mode.does)
            imgui.same_line()
        self._shows_shapes ^= tool("shapes", "Shapes", "show collision over the tiles", on=self._shows_shapes)
        return tool("expand", "Whole atlas", "show all of it. The wheel zooms, the middle button pans", inline=False)

    def _sources(self, tools: TileSetTools) -> None:
        editor = self._editor
        if tool("circle-plus", "Add atlas", "add a picture that holds tiles in a grid"):
            self._pick_atlas(tools)
        if tool("images", "Add image collection", "add pictures that are a tile each, of any size"):
            pick_images(self._context, tools, None)
        if tool("trash", "Remove source", "remove it. Cells that use it are kept", enabled=editor.source is not None):
            editor.do(tools.remove_source, editor.source)
        imgui.text_unformatted(" Sources")
        source_list(self._context, tools.tiles)

    def _pick_atlas(self, tools: TileSetTools) -> None:
        def added(atlas: AtlasSource) -> None:
            self._editor.source = atlas
            self.mode = self._select if atlas.tiles else self._setup

        def chosen(texture: Texture) -> None:
            self._context.dialogs.show(AtlasDialog(self._context, tools, texture, added))

        self._context.pick_texture("Add an atlas", chosen)

    def _use(self, tiles: TileSet) -> None:
        nodes.set_setting(self._editor.document, self._editor.layer, "tile_set", tiles)
