"""Backgrounds: entities that scroll at their own speed, and canvases that repeat."""

import itertools
import math

import numpy as np

from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import canvas_root
from mainframe_ecs.systems.canvas.frame_view import WORLD, View
from mainframe_ecs.systems.transforms.propagation import current_transforms

MAX_COPIES = 256


def parallax_shifts(store: Store, views: dict[int, View], origins: Array) -> dict[int, complex]:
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


def shifted_origins(store: Store, origins: Array, shifts: dict[int, complex]) -> Array:
    """Return a copy of `origins` in which some entities and their descendants have moved."""
    origins = origins.copy()
    for index, shift in shifts.items():
        origins[store.service(_Families).of(index)] += shift
    return origins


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


def repeated(store: Store, entity: int, view: View, period: list[float]) -> View:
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
