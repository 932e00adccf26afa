"""The 2D view's picture, by the game's own renderer: the scene, then the preview of the stroke, then the grid."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileGrid, as_rect, overlap
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.display.canvas_renderer import CanvasRenderer
from mainframe_ecs.editor.previews import (
    LONGEST_STEP,
    StrokePreview,
    advance_particles,
    has_animated_tiles,
    tiles_playing,
)
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui.backend import Backend
from mainframe_ecs.editor.wording import for_designers
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, Positions, View
from mainframe_ecs.systems.canvas.views import frame_view_of
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of

Lines = tuple[Array, Array]  # their ends, and their colours
BACKGROUND = (0.2, 0.21, 0.24, 1)
_CELL_LINE = (0, 0, 0, 46)
_CHUNK_LINE = (255, 170, 60, 150)
_BOUNDS_LINE = (255, 255, 255, 255)
_LEAST_APART = 7  # pixels between lines


class ScenePicture:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._renderers = (CanvasRenderer(backend.device), CanvasRenderer(backend.device))
        self._texture: Any = None
        self._reference: Any = None
        self._imports = 0
        self.preview = StrokePreview()
        self.failure = ""  # why the last picture could not be drawn
        self.is_alive = False  # whether it had tiles or particles that move by themselves

    def draw(
        self, editor: Editor, size: tuple[int, int], pixel_ratio: float, to_view: Affine | None, outlines: Lines | None
    ) -> Any:
        """Draw the view, and return imgui's reference to it. `to_view` maps the selected layer to the view's pixels."""
        texture = self._target(size)
        if self._imports != editor.resources.imports:
            self._imports = editor.resources.imports
            self._renderers = (CanvasRenderer(self._backend.device), CanvasRenderer(self._backend.device))
            self._backend.forget_textures()
        failure = ""
        try:
            self._draw(editor, texture, pixel_ratio, to_view, outlines)
        except Exception as error:  # whatever the cause, the designer must be able to undo it, or to save
            failure = for_designers(f"The scene could not be drawn: {error}")
            if failure != self.failure:
                editor.complain(failure)
        self.failure = failure
        return self._reference

    def _draw(
        self, editor: Editor, texture: Any, pixel_ratio: float, to_view: Affine | None, outlines: Lines | None
    ) -> None:
        world = editor.document.world
        layer = editor.layer
        size = texture.size[:2]
        seconds = min(imgui.get_io().delta_time, LONGEST_STEP)
        self.is_alive = False
        with _dimmed(world, editor.entity if editor.highlight and layer else None), _warnings_shown(editor):
            is_alive = advance_particles(world, seconds) or has_animated_tiles(world)
            for each in (world, self.preview.world):
                each.update_internals()
                store_of(each).events.queues.clear()  # nothing steps these worlds, so nothing else would
            layout = Layout((size[0] / pixel_ratio, size[1] / pixel_ratio), size, (0, 0), size)
            frame = frame_view_of(store_of(world), layout, Positions.now(store_of(world)))
            for canvas in [each for each in frame.views if each != WORLD and not _shows(editor, each)]:
                del frame.views[canvas]
            with tiles_playing(world, imgui.get_time()):
                self._renderers[0].draw(world, frame, texture, BACKGROUND, outlines)
            if layer and to_view:
                view = View.through(Affine.of(0j, 0, pixel_ratio * (1 + 1j)) @ to_view, size)
                lines = grid_lines(layer, view.bounds, abs(to_view.determinant) ** 0.5) if editor.show_grid else None
                origins, version, _ = Positions.now(store_of(self.preview.world))
                self._renderers[1].draw(
                    self.preview.world, FrameView(size, {WORLD: view}, origins, version), texture, None, lines
                )
        self.is_alive = is_alive

    def _target(self, size: tuple[int, int]) -> Any:
        if self._texture is None or self._texture.size[:2] != size:
            if self._texture is not None:
                self._backend.forget(self._reference)
            self._texture = self._backend.device.texture(
                (*size, 1), "rgba8unorm", "RENDER_ATTACHMENT | TEXTURE_BINDING"
            )
            self._reference = self._backend.show(self._texture)
        return self._texture


def _shows(editor: Editor, canvas: int) -> bool:
    """A canvas layer in the trash does not inherit that the trash is hidden."""
    return editor.document.is_in_scene(canvas) and not editor.is_hidden(canvas)


@contextmanager
def _dimmed(world: World, but: int | None) -> Iterator[None]:
    """Dim all layers but one inside the block, so that the document is never saved dimmed."""
    if but is None:
        yield
        return
    others = [each for each, _ in world.objects(TileMapLayer) if each != but]
    before = world.get(others, CanvasItem).self_modulate
    world.set(others, CanvasItem, self_modulate=before * (0.6, 0.6, 0.6, 0.35))
    try:
        yield
    finally:
        world.set(others, CanvasItem, self_modulate=before)


@contextmanager
def reported(editor: Editor) -> Iterator[None]:
    with editor.attempt(), _warnings_shown(editor):
        yield


@contextmanager
def _warnings_shown(editor: Editor) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    for each in caught:
        editor.complain(str(each.message))


def grid_lines(layer: TileMapLayer, view: Bounds, zoom: float) -> tuple[Array, Array] | None:
    """Return the ends and colours of a layer's bounds, and of those borders of cells and chunks that can be seen."""
    grid = cells_of(layer).grid
    edge = layer.chunk_size
    cells = overlap(grid.cell_range(view.padded(grid.size)), cells_of(layer).bounds)
    parts = list[tuple[Array, tuple[int, ...]]]()
    apart = min(grid.tile_size) * zoom
    if as_rect(cells)[2] and as_rect(cells)[3]:
        if apart >= _LEAST_APART * (1 if grid.is_square else 2):
            parts.append((_borders(grid, cells, 1) if grid.is_square else _outlines(grid, cells), _CELL_LINE))
        if apart * edge >= _LEAST_APART:
            parts.append((_borders(grid, cells, edge), _CHUNK_LINE))
    if bounds := cells_of(layer).bounds:
        box = grid.bounds(bounds)
        corners = np.array([box.left, box.right])[[0, 1, 1, 0]] + 1j * np.array([box.top, box.bottom])[[0, 0, 1, 1]]
        parts.append((np.column_stack([corners, np.roll(corners, -1)]), _BOUNDS_LINE))
    if not parts:
        return None
    return np.concatenate([ends for ends, _ in parts]), np.concatenate(
        [np.tile(color, (len(ends), 1)) for ends, color in parts]
    )


def _borders(grid: TileGrid, cells: tuple[int, ...], step: int) -> Array:
    """Return a straight line before every `step` cells."""
    across, down = ((grid.centres(*cell) - grid.centres(0, 0)) / 2 for cell in ((2, 0), (0, 2)))
    plane = Affine(across, down, grid.centres(0, 0) - (across + down) / 2)
    left, top, right, bottom = cells[0], cells[1], cells[2] + 1, cells[3] + 1
    xs, ys = (
        np.arange(-(-low // step) * step, high + 1, step)[:, None] for low, high in ((left, right), (top, bottom))
    )
    return np.asarray(plane(np.concatenate([xs + 1j * np.array([top, bottom]), np.array([left, right]) + 1j * ys])))


def _outlines(grid: TileGrid, cells: tuple[int, ...]) -> Array:
    """Return half of each cell's sides, since its neighbours have the rest."""
    y, x = np.mgrid[cells[1] : cells[3] + 1, cells[0] : cells[2] + 1]
    corners = np.array(grid.outline)
    sides = np.column_stack([corners, np.roll(corners, -1)])[: len(corners) // 2]
    return np.asarray(grid.centres(x, y).reshape(-1, 1, 1) + sides).reshape(-1, 2)
