"""Global transforms, as arrays by entity index. They are derived data: updating them changes no state."""

import cmath

import numpy as np

from mainframe_ecs.components.affine import IDENTITY, Affine
from mainframe_ecs.components.arrays import Array, Rows, pick
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.storage.tree import Level
from mainframe_ecs.components.transform import Position, Rotation, Scale


class Transforms:
    """Call `update` before reading. `axes` is None while nothing in the world is turned or scaled."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._positions, self._rotations, self._scales = map(store.versions, (Position, Rotation, Scale))
        self._seen_layout = self._seen = -1
        self._local = self.origins = np.zeros(1, np.complex128)
        self.levels: list[Level] = []  # the tree's, less the links above canvas layers
        self._parents_turned: list[bool] = []
        self.axes: tuple[Array, Array] | None = None
        self.turned = np.zeros(0, np.intp)  # the indices with a Rotation or a Scale on or above them
        self.version = self.axes_version = 0

    def update(self, dt: float = 0) -> None:
        store = self._store
        reshaped = store.layout != self._seen_layout or len(self.origins) != store.ids.end
        turned = reshaped or self._rotations.latest > self._seen or self._scales.latest > self._seen
        if not turned and self._positions.latest <= self._seen:
            return
        if reshaped:
            self.levels = _canvas_levels(store)
            self._local = self.origins = np.zeros(store.ids.end, np.complex128)
            # Scattered rows are slow to put in order, so those that stay still are kept apart from the sums.
            if self.levels and not all(isinstance(each.table.indices, slice) for each in store.columns(Position)):
                self.origins = np.empty_like(self._local)
            self._seen_layout = -1  # until this update succeeds
            self._find_turned()
        if summed_in_place := bool(self.levels) and self._local is self.origins:
            self._local.fill(0)
        for column in store.columns(Position):
            if reshaped or summed_in_place or column.versions.latest > self._seen:
                values = column.complex("xy")[: column.table.count]
                if not cmath.isfinite(values.item(0) if len(values) == 1 else values.sum()):
                    store.require_valid(column, "xy")
                self._local[column.table.indices] = values
        if turned and self.axes is not None:
            self._update_axes(*self.axes)
        if self.levels:
            self._add_parents()
        self._seen_layout = store.layout
        self._seen = self.version = stamp()

    def placed_at(self, index: int, origins: Array) -> Affine:
        """One entity's transform, with its origin from `origins`, which may be interpolated or snapped."""
        x, y, _ = IDENTITY if self.axes is None else self.of(index)
        return Affine(x, y, origins.item(index))

    def of(self, indices: Rows | int) -> Affine:
        """The transforms of some entities. The axes are plain numbers while nothing is turned."""
        if isinstance(indices, int):
            x, y = (1 + 0j, 1j) if self.axes is None else (axis.item(indices) for axis in self.axes)
            return Affine(x, y, self.origins.item(indices))
        x, y = (1 + 0j, 1j) if self.axes is None else (pick(axis, indices) for axis in self.axes)
        return Affine(x, y, pick(self.origins, indices))

    def _find_turned(self) -> None:
        store = self._store
        turned = np.zeros(len(self._local), bool)
        for column in (*store.columns(Rotation), *store.columns(Scale)):
            turned[column.table.indices] = True
        self._parents_turned = []
        for children, parents in self.levels:
            self._parents_turned.append(bool(turned[parents].any()))
            turned[children] |= turned[parents]
        self.turned = turned.nonzero()[0]
        self.axes = (np.full(len(turned), 1 + 0j), np.full(len(turned), 1j)) if len(self.turned) else None

    def _update_axes(self, x: Array, y: Array) -> None:
        store = self._store
        x[self.turned], y[self.turned] = 1, 1j
        for column in store.columns(Rotation):
            store.require_valid(column, "angle")
            angles = column.read("angle")
            turns = np.empty(len(angles), np.complex128)
            turns.real, turns.imag = np.cos(angles), np.sin(angles)
            x[column.table.indices], y[column.table.indices] = turns, turns * 1j
        for column in store.columns(Scale):
            store.require_valid(column, "xy")
            x[column.table.indices] *= column.read("xy")[:, 0]
            y[column.table.indices] *= column.read("xy")[:, 1]
        for (children, parents), turned in zip(self.levels, self._parents_turned, strict=True):
            if turned:
                outer = Affine(x[parents], y[parents], 0)
                x[children], y[children] = outer.turn(x[children]), outer.turn(y[children])
        self.axes_version = stamp()

    def _add_parents(self) -> None:
        origins = self.origins
        if origins is not self._local:
            origins[:] = self._local
        for (children, parents), turned in zip(self.levels, self._parents_turned, strict=True):
            if turned:
                origins[children] = self.of(parents)(origins[children])
            else:
                origins[children] += origins.take(parents)


def _canvas_levels(store: Store) -> list[Level]:
    layers = store.select_all(CanvasLayer).entities & INDEX
    if not store.tree.parent[layers].any():
        return store.tree.levels()
    everyone, levels = np.arange(store.ids.end), []
    for children, _ in store.tree.levels():
        if len(kept := np.setdiff1d(everyone[children], layers, assume_unique=True)):
            levels.append(Level(kept, store.tree.parent[kept].astype(np.intp)))
    return levels


def shift(store: Store, positions: Selection, by: Array) -> None:
    """Move entities by complex vectors along the world's axes, whatever their parents' transforms."""
    transforms = store.service(Transforms)
    if transforms.axes is not None and transforms.levels:
        outer = transforms.of(store.tree.parent[positions.entities & INDEX])
        with np.errstate(all="ignore"):  # under a parent of zero scale, nothing can move
            by = np.where(outer.determinant != 0, outer.inverse().turn(by), 0)
    positions.put_vectors("xy", positions.vectors("xy") + by)


def current_transforms(store: Store) -> Transforms:
    transforms = store.service(Transforms)
    transforms.update()
    return transforms
