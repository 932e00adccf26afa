"""What a world is shown in, and the way from each canvas to it.

A point goes from its canvas to the viewport by the camera or by its canvas layer. From there it goes to the
target, the window's real pixels, by the global canvas transform and the content scale.
"""

import cmath
from enum import IntEnum
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.camera import MAX_ZOOM, MIN_ZOOM, Camera
from mainframe_ecs.components.canvas.camera_view import view_from
from mainframe_ecs.components.canvas.content_scale import ContentScale, Layout, layout_of
from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.targets import CameraTarget
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Points
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.transforms.reader import canvas_root

_TITLE = "mainframe_ecs"


class PointerMode(IntEnum):
    VISIBLE = 0
    HIDDEN = 1
    CONFINED = 2
    CAPTURED = 3  # hidden and held still; read `input.pointer_motion`


def _real_filter(value: Any, name: str) -> TextureFilter:
    chosen = checks.choice(value, name, TextureFilter)
    if chosen is TextureFilter.INHERIT:
        raise ValueError(f"{name} is INHERIT, but a viewport has no parent; give NEAREST or LINEAR")
    return chosen


def _zoom(value: Any, name: str) -> float:
    return checks.number(value, name, MIN_ZOOM, MAX_ZOOM)


class Viewport(Strict):
    """A window follows these settings, and keeps its size up to date here. They work the same without one.

    `canvas_scale` and `canvas_offset` place the world while there is no camera. The global pair moves everything.
    """

    window_size = Setting(checks.size)
    pixel_ratio = Setting(checks.number, 0.01, 100)
    title: Setting[str] = Setting(checks.instance, str)
    fullscreen = Setting(checks.flag)
    pointer_mode = Setting(checks.choice, PointerMode)
    content_scale: Setting[ContentScale] = Setting(checks.instance, ContentScale)
    canvas_scale = Setting(_zoom)
    canvas_offset = Setting(checks.pair)
    global_canvas_scale = Setting(_zoom)
    global_canvas_offset = Setting(checks.pair)
    texture_filter = Setting(_real_filter)
    ambient = Setting(checks.color)
    show_debug = Setting(checks.flag)

    def __init__(self, store: Store) -> None:
        self._projection = Projection(self, store)
        self.window_size = (1280, 720)
        self.pixel_ratio = 1
        self.title = _TITLE
        self.fullscreen = False
        self.pointer_mode = PointerMode.VISIBLE
        self.content_scale = ContentScale()
        self.canvas_scale = self.global_canvas_scale = 1
        self.canvas_offset = self.global_canvas_offset = (0, 0)
        self.texture_filter = TextureFilter.NEAREST
        self.ambient = (1, 1, 1)
        self.show_debug = False

    @property
    def size(self) -> tuple[float, float]:
        """The size of the content, which a HUD is laid out in: the window's, unless that is scaled."""
        return self._projection.layout().content

    @property
    def target_size(self) -> tuple[int, int]:
        """The window in real pixels."""
        width, height = (max(round(side * self.pixel_ratio), 1) for side in self.window_size)
        return width, height

    def viewport_to_target(self, points: Points) -> Array:
        return _through(self._projection.to_target(), points)

    def target_to_viewport(self, points: Points) -> Array:
        return _through(self._projection.to_target().inverse(), points)

    def canvas_to_target(self, points: Points, entity: int | None = None) -> Array:
        """Map points to the window's pixels from the canvas that an entity is on, by default the world's."""
        return _through(self._projection.to_target() @ self._projection.canvas_transform(entity), points)

    def target_to_canvas(self, points: Points, entity: int | None = None) -> Array:
        transform = self._projection.to_target() @ self._projection.canvas_transform(entity)
        if not transform.determinant:
            raise ValueError(f"the canvas layer of entity {entity} has a scale of zero; give it a size")
        return _through(transform.inverse(), points)

    def canvas_zoom(self, entity: int | None = None) -> float:
        """The target's pixels for one unit of an entity's canvas."""
        return float(abs((self._projection.to_target() @ self._projection.canvas_transform(entity)).determinant) ** 0.5)

    def _edited(self) -> None:
        self._projection.version = stamp()


class Projection:
    """The transforms that follow from a viewport's settings and its world's cameras and canvas layers.

    `version` is that of the settings. While `is_editing`, no camera shows and every canvas lies in the world.
    """

    def __init__(self, viewport: Viewport, store: Store) -> None:
        self._viewport = viewport
        self._store = store
        self.version = stamp()
        self.is_editing = False
        self._camera_versions = store.versions(Camera)
        self._target_versions = store.versions(CameraTarget)
        self._cameras_version = -1
        self._cameras: list[int] = []
        self._targets: dict[int, Texture] = {}
        self.snapping: set[int] = set()  # the cameras with `pixel_snap`, when any were last asked for

    def layout(self) -> Layout:
        return layout_of(self._viewport.content_scale, self._viewport.target_size, self._viewport.pixel_ratio)

    def to_target(self) -> Affine:
        layout = self.layout()
        return self.stretch(layout.content, layout.screen, complex(*layout.margin))

    def stretch(self, content: tuple[float, float], onto: tuple[int, int], corner: complex = 0j) -> Affine:
        across, down = onto[0] / content[0], onto[1] / content[1]
        zoom = self._viewport.global_canvas_scale
        x, y = self._viewport.global_canvas_offset
        return Affine(complex(across * zoom), 1j * down * zoom, corner + complex(across * x, down * y))

    def canvas_transform(self, entity: int | None) -> Affine:
        size = complex(*self._viewport.size)
        root = 0 if entity is None else canvas_root(self._store, entity)
        view = self.world_view(size)
        is_layer = root and self._store.has(np.array([root]), CanvasLayer)[0]
        return self.layer_view(root, view, size) if is_layer else view

    def world_view(
        self, size: complex, origins: Array | None = None, blend: float = 1, shakes: bool = False, camera: int = 0
    ) -> Affine:
        """Return the transform from the world to a viewport, by default through the window's camera.

        `origins` overrides where entities are, by index.
        """
        if camera := camera or self.current_camera():
            at = None if origins is None else origins.item(camera & INDEX)
            return view_from(self._store, camera, size, at, blend, shakes=shakes)
        return _zoom_and_pan(self._viewport.canvas_scale, self._viewport.canvas_offset)

    def layer_view(self, entity: int, view: Affine, size: complex) -> Affine:
        """Return the transform from a canvas layer to the viewport, given the world's view."""
        column, row = self._store.locate(entity, CanvasLayer)
        layer = column.row_values(row)
        turn = cmath.exp(1j * layer["rotation"])
        width, height = layer["scale"]
        own = Affine(turn * width, turn * 1j * height, complex(*layer["offset"]))
        if self.is_editing:
            return view @ own
        if not layer["follow_viewport"]:
            return own
        if layer["ignore_zoom"]:
            shrink = 1 / abs(view.x)
            view = Affine(complex(shrink), 1j * shrink, size / 2 * (1 - shrink)) @ view
        # It scrolls by where the view's corner would be if the view were upright, so that turning scrolls nothing.
        half = size / 2 / abs(view.x)
        corner = view.inverse()(size / 2) - half
        across, down = layer["scroll_scale"]
        scale = layer["follow_scale"]
        middle = complex(corner.real * across, corner.imag * down) + half
        scrolled = view._replace(origin=size / 2 - view.turn(middle))
        return Affine(complex(scale), 1j * scale, size / 2 * (1 - scale)) @ scrolled @ own

    def camera_regions(self) -> list[Bounds]:
        """Return what each enabled camera would show of the world, the window's first."""
        size = complex(*self._viewport.size)
        screen = self.layout().screen
        stretch = self.stretch(self._viewport.size, screen)
        views = [view_from(self._store, camera, size) for camera in self.cameras()] or [self.world_view(size)]
        regions = [(stretch @ view).bounds_before(Bounds(0, 0, *screen)) for view in views]
        for camera, texture in self.targets().items():
            view = view_from(self._store, camera, complex(*texture.size))
            regions.append(view.bounds_before(Bounds(0, 0, *texture.size)))
        return regions

    def cameras(self) -> list[int]:
        """Return the enabled cameras that have no target, the current one first."""
        self._follow_cameras()
        return [] if self.is_editing else self._cameras

    def current_camera(self) -> int:
        """Return the window's camera, or 0."""
        self._follow_cameras()
        return self._cameras[0] if self._cameras and not self.is_editing else 0

    def targets(self) -> dict[int, Texture]:
        """Return the texture of each enabled camera that has one, in order of priority."""
        self._follow_cameras()
        return {} if self.is_editing else self._targets

    def size_for(self, camera: int) -> tuple[float, float]:
        """Return the size of what a camera draws into, whether it is enabled or not."""
        if CameraTarget in self._store.columns_by_kind and self._store.has(np.array([camera]), CameraTarget)[0]:
            return self._texture_of(camera).size
        return self._viewport.size

    def _follow_cameras(self) -> None:
        version = max(self._camera_versions.of("enabled", "priority", "pixel_snap"), self._target_versions.latest)
        if version != self._cameras_version:
            self._read_cameras()
            self._cameras_version = version

    def _read_cameras(self) -> None:
        enabled = sorted(
            (-column.arrays["priority"].item(row), entity, column.arrays["pixel_snap"].item(row), column.table)
            for column in self._store.columns(Camera)
            for row, entity in enumerate(column.table.entities.tolist())
            if column.arrays["enabled"].item(row)
        )
        self._cameras = []
        self._targets = {}
        self.snapping = set()
        for _, camera, snaps, table in enabled:
            if CameraTarget in table.columns:
                self._targets[camera] = self._texture_of(camera)
            else:
                self._cameras.append(camera)
            if snaps:
                self.snapping.add(camera)

    def _texture_of(self, camera: int) -> Texture:
        texture = self._store.get(camera, CameraTarget).texture
        return checks.instance(texture, f"the CameraTarget.texture of {self._store.describe(camera)}", Texture)


def projection_of(viewport: Viewport) -> Projection:
    return viewport._projection


def carry_over(old: Viewport, new: Viewport) -> None:
    """Give the next world's viewport the settings that belong to the window."""
    new.window_size = old.window_size
    new.pixel_ratio = old.pixel_ratio
    new.fullscreen = old.fullscreen
    new.show_debug = old.show_debug
    if new.title == _TITLE:
        new.title = old.title


def _zoom_and_pan(scale: float, offset: tuple[float, float]) -> Affine:
    return Affine(complex(scale), 1j * scale, complex(*offset))


def _through(transform: Affine, points: Any) -> Array:
    return as_pairs(transform(as_complex(checks.points(points, "points"))))
