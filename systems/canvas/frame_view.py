"""What one frame shows: the way from each canvas to the screen, and where the entities are."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import canvas_root
from mainframe_ecs.systems.transforms.propagation import current_transforms

WORLD = 0  # in place of a canvas layer's entity
MAX_COPIES = 256


class Positions(NamedTuple):
    """Where entities are drawn, by index. `blend` is how far through a tick that is."""

    origins: Array
    version: int
    blend: float = 1

    @classmethod
    def now(cls, store: Store) -> "Positions":
        transforms = current_transforms(store)
        return cls(transforms.origins, transforms.version)


class View(NamedTuple):
    """`bounds` is what can be seen of a canvas. A repeating one is drawn once for each of `shifts`."""

    to_screen: Affine
    bounds: Bounds
    shifts: tuple[complex, ...] = (0j,)

    @classmethod
    def through(cls, to_screen: Affine, size: tuple[int, int]) -> "View":
        return cls(to_screen, to_screen.bounds_before(Bounds(0, 0, *size)))


class FrameView(NamedTuple):
    """`views` has each canvas that shows. `version` is that of `origins`."""

    size: tuple[int, int]
    views: dict[int, View]
    origins: Array
    version: object

    def for_all_entities(self, store: Store) -> "FrameView":
        """Return this view or, if entities have been spawned since it was made, one that has them too."""
        if len(self.origins) == store.ids.end:
            return self
        origins, version, _ = Positions.now(store)
        return FrameView(self.size, self.views, origins, version)


class FrameViews:
    """Makes a world's view for each frame. The canvases' views are kept until the camera or a setting changes."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._projection = projection_of(store.service(Viewport))
        self._layer_versions = store.versions(CanvasLayer)
        self._settings: object = None
        self._camera: Affine | None = None
        self._views: dict[int, View] = {}
        self._layers: dict[int, View | None] = {}  # None for one that follows the camera

    def at(self, layout: Layout, positions: Positions) -> FrameView:
        store = self.store
        projection = self._projection
        origins, version, blend = positions
        if (settings := (layout, self._layer_versions.latest, projection.version)) != self._settings:
            self._read_settings(layout)
            self._settings = settings
        camera = projection.world_view(self._size, origins, blend)
        if camera != self._camera:
            views = {WORLD: View.through(self._stretch @ camera, layout.render)}
            for entity, fixed in self._layers.items():
                if view := fixed or self._layer_view(entity, camera, layout):
                    views[entity] = view
            self._views = views
            self._camera = camera
        has_parallax = Parallax in store.columns_by_kind and not projection.is_editing
        shifts = _parallax_shifts(store, self._views, origins) if has_parallax else None
        if shifts:
            origins = origins.copy()
            for index, shift in shifts.items():
                origins[store.service(_Families).of(index)] += shift
        if snaps := projection.snaps_to_pixels():
            origins = np.floor(origins.view(np.float64) + 0.5).view(np.complex128)
        return FrameView(layout.render, self._views, origins, (version, snaps, shifts))

    def _read_settings(self, layout: Layout) -> None:
        self._settings = self._camera = None
        self._size = complex(*layout.content)
        self._stretch = self._projection.stretch(layout.content, layout.render)
        self._layers = {}
        for column in self.store.columns(CanvasLayer):
            for name in [name for name in column.exposed if column.arrays[name].dtype.kind == "f"]:
                self.store.require_valid(column, name)
            for row, entity in enumerate(column.table.entities.tolist()):
                if column.arrays["visible"][row]:
                    follows = self._projection.is_editing or column.arrays["follow_viewport"][row]
                    self._layers[entity] = None if follows else self._layer_view(entity, IDENTITY, layout)

    def _layer_view(self, entity: int, camera: Affine, layout: Layout) -> View | None:
        """Return None if the layer has no area on the screen."""
        to_screen = self._stretch @ self._projection.layer_view(entity, camera, self._size)
        if not abs(to_screen.determinant) > 1e-18:
            return None
        column, row = self.store.locate(entity, CanvasLayer)
        period = [] if self._projection.is_editing else column.arrays["repeat_size"][row].tolist()
        return _repeated(self.store, entity, View.through(to_screen, layout.render), period)


def frame_view_of(store: Store, layout: Layout, positions: Positions) -> FrameView:
    """Return one frame's view, which shares nothing with any other's."""
    return FrameViews(store).at(layout, positions)


def _parallax_shifts(store: Store, views: dict[int, View], origins: Array) -> dict[int, complex]:
    """Return, by index, how far each entity with a `Parallax` is drawn from where it is."""
    shifts = {}
    for column in store.columns(Parallax):
        for name in column.exposed:
            store.require_valid(column, name)
        for row, entity in enumerate(column.table.entities.tolist()):
            index = entity & INDEX
            settings = column.row_values(row)
            root = canvas_root(store, entity)
            left, top, right, bottom = views.get(root, views[WORLD]).bounds
            at_rest = current_transforms(store).placed_at(index, origins)(complex(*settings["origin"]))
            away = complex(left + right, top + bottom) / 2 - at_rest
            across, down = settings["scroll_scale"]
            shifts[index] = complex(away.real * (1 - across), away.imag * (1 - down))
    return shifts


class _Families:
    """Entities' indices with those of their descendants, kept while the tree stays as it is."""

    def __init__(self, store: Store) -> None:
        self._tree = store.tree
        self._version = -1
        self._found: dict[int, Array] = {}

    def of(self, index: int) -> Array:
        if self._version != self._tree.version:
            self._found = {}
            self._version = self._tree.version
        if index not in self._found:
            self._found[index] = self._tree.with_descendants(np.array([index]))
        return self._found[index]


def _repeated(store: Store, entity: int, view: View, period: list[float]) -> View:
    """Return a view with a shift for each copy. Content may lie up to one period either side of the origin."""
    if not any(period):
        return view
    across, down = (
        range(math.floor(view.bounds[axis] / step), math.floor(view.bounds[axis + 2] / step) + 2) if step else range(1)
        for axis, step in enumerate(period)
    )
    if (copies := len(across) * len(down)) > MAX_COPIES:
        raise ValueError(
            f"the repeat_size {tuple(period)} of {store.describe(entity)} needs {copies} copies, and {MAX_COPIES} "
            "can be drawn; repeat a larger picture, such as a wide region of a texture with Wrap.REPEAT"
        )
    shifts = tuple(complex(x * period[0], y * period[1]) for y, x in itertools.product(down, across))
    return View(
        view.to_screen, view.bounds.grown(shifts[-1].real, shifts[-1].imag, -shifts[0].real, -shifts[0].imag), shifts
    )
