"""What one frame shows: the way from each canvas to the screen, and where the entities are."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import canvas_root
from mainframe_ecs.systems.transforms.propagation import current_transforms

WORLD = 0  # in place of a canvas layer's entity
MAX_COPIES = 256


class Positions(NamedTuple):
    """Entities' places by index, a version of them, and how far through a tick they are."""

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
    """`views` has each canvas that shows."""

    size: tuple[int, int]
    views: dict[int, View]
    origins: Array
    version: object

    def for_all_entities(self, store: Store) -> "FrameView":
        """Return this frame_view or, if entities have come since it was taken, one in which all are where they are now."""
        if len(self.origins) == store.ids.end:
            return self
        origins, version, _ = Positions.now(store)
        return FrameView(self.size, self.views, origins, version)


class FrameViewCache:
    """A renderer's frame_view, which serves again until something moves or a setting of the view changes.

    In a window that is only while the world is paused, as each frame lies at another point between two ticks.
    """

    _key: object = None

    def of(self, store: Store, layout: Layout, positions: Positions) -> FrameView:
        framing = store.versions(Camera).latest, store.versions(CanvasLayer).latest, store.versions(Parallax).latest
        if (key := (layout, positions[1:], framing, projection_of(store.service(Viewport)).version)) != self._key:
            self._frame_view = frame_view_of(store, layout, positions)
            self._key = key
        return self._frame_view


def frame_view_of(store: Store, layout: Layout, positions: Positions) -> FrameView:
    projection = projection_of(store.service(Viewport))
    size = complex(*layout.content)
    origins, version, blend = positions
    stretch = projection.stretch(layout.content, layout.render)
    camera = projection.world_view(size, origins, blend)
    views = {WORLD: View.through(stretch @ camera, layout.render)}
    for column in store.columns(CanvasLayer):
        for name in [name for name in column.lent if column.arrays[name].dtype.kind == "f"]:
            store.require_valid(column, name)
        for row, entity in enumerate(column.table.entities.tolist()):
            to_screen = stretch @ projection.layer_view(entity, camera, size)
            if column.read("visible")[row] and abs(to_screen.determinant) > 1e-18:
                period = [] if projection.is_editing else column.read("repeat_size")[row].tolist()
                views[entity] = _repeated(store, entity, View.through(to_screen, layout.render), period)
    shifts = {} if projection.is_editing else _parallax_shifts(store, views, origins)
    if shifts:
        origins = origins.copy()
        for index, shift in shifts.items():
            origins[store.service(_Families).of(index)] += shift
    if snaps := projection.snaps_to_pixels():
        origins = np.floor(origins.view(np.float64) + 0.5).view(np.complex128)
    return FrameView(layout.render, views, origins, (version, snaps, shifts))


def _parallax_shifts(store: Store, views: dict[int, View], origins: Array) -> dict[int, complex]:
    """By index, how far each entity with a `Parallax` is drawn from where it is."""
    shifts = {}
    for column in store.columns(Parallax):
        for name in column.lent:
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
    """Content may lie up to one period either side of the origin."""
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
