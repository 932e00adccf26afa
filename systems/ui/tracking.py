"""Which rows of the controls' tables have changed. A version tells only of a whole column, so a copy is compared."""

from collections import namedtuple
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column, Table, Versions, stamp
from mainframe_ecs.components.transforms.transform import Rotation, Scale
from mainframe_ecs.components.ui.containers import Margin, Panel, Popup
from mainframe_ecs.components.ui.control import Control, Rect
from mainframe_ecs.components.ui.widgets import KINDS, ColorRect, Label, ProgressBar, Slider, TextField

Rows = dict[type, Any]  # by component, one entity's tracked fields as a named tuple of plain values

_OWN = (Control, Rect, Margin, Panel, Popup, *KINDS)
_TRACKED: dict[type[Component], tuple[str, ...]] = {
    **{kind: tuple(fields_of(kind)) for kind in _OWN},
    ProgressBar: ("color", "vertical", "show_percent"),  # drawing reads the rest as arrays
    CanvasItem: ("visible", "show_behind_parent"),
    CanvasLayer: ("scale",),
    Clip: ("rect",),
    Rotation: ("angle",),
    Scale: ("xy",),
}
_ROW_TYPES: dict[type, Any] = {
    kind: namedtuple(kind.__name__, [name.lstrip("_") for name in names]) for kind, names in _TRACKED.items()
}
# These change how a control is drawn and never where any lies, so a slider or a typewriter needs no layout.
_ONLY_DRAWN: dict[type, set[str]] = {
    Label: {"color", "outline_color", "shadow_color", "visible_characters"},
    ColorRect: {"color"},
    ProgressBar: {"color"},
    Slider: {"value", "low", "high", "step"},
    TextField: set(_TRACKED[TextField]),
}
_latest: Callable[[Versions], int] = attrgetter("latest")


class Edits(NamedTuple):
    rows: dict[int, Rows]  # of the controls that are new or have changed
    widgets: dict[int, Any]  # the row of its kind, for each control that only looks different
    gone: list[int]  # the entities that are controls no more


class TableCopy:
    """The tracked fields of one table, as they were at `version`."""

    def __init__(self, store: Store, table: Table) -> None:
        self._store = store
        self.table = table
        self._columns = [column for kind, column in table.columns.items() if kind in _TRACKED]
        self.versions = [column.versions for column in self._columns]
        self._kind = next((kind for kind in KINDS if kind in table.columns), None)
        self._fields: dict[tuple[type, str], Array] = {}
        self._entities = table.entities[:0].copy()
        self._version = -1

    def is_stale(self) -> bool:
        return max(map(_latest, self.versions)) > self._version

    def require_valid(self) -> None:
        """Report what a game has written into raw arrays, and that the fields would have refused."""
        for column in self._columns:
            for name in sorted(column.exposed) if column.kind in _OWN else ():
                spec = fields_of(column.kind)[name]
                if spec.enum:
                    spec.checked(column.read(name))
                elif spec.holds is None:
                    self._store.require_valid(column, name)
                column.exposed.discard(name)

    def catch_up(self, edits: Edits) -> None:
        """Add the entities whose rows differ, and those that are no longer in the rows where they were."""
        entities = self.table.entities
        differs = np.zeros(len(entities), bool)
        if self.table.version > self._version:
            shared = min(len(entities), len(self._entities))
            differs[shared:] = True
            differs[:shared] = entities[:shared] != self._entities[:shared]
            edits.gone.extend(self._entities[:shared][differs[:shared]].tolist() + self._entities[shared:].tolist())
            self._entities = entities.copy()
        looks_different = np.zeros(len(entities), bool)
        for column in self._columns:
            if column.versions.latest > self._version:
                self._compare(column, differs, looks_different)
        self._version = stamp()
        if self._kind and len(rows := (looks_different & ~differs).nonzero()[0]):
            edits.widgets.update(zip(entities[rows].tolist(), self._rows_of(self._kind, rows), strict=True))
        if len(rows := differs.nonzero()[0]):
            kinds = [column.kind for column in self._columns]
            values = zip(*[self._rows_of(kind, rows) for kind in kinds], strict=True)
            for entity, own in zip(entities[rows].tolist(), values, strict=True):
                edits.rows[entity] = dict(zip(kinds, own, strict=True))

    def _compare(self, column: Column, differs: Array, looks_different: Array) -> None:
        for name in _TRACKED[column.kind]:
            if column.versions.of(name) <= self._version:
                continue
            # Objects are compared, not their handles, since a handle may have been freed and used again.
            is_handle = fields_of(column.kind)[name].holds is not None
            now = self._store.handles.decode(column.read(name)) if is_handle else column.read(name).copy()
            before = self._fields.get((column.kind, name), now[:0])
            self._fields[column.kind, name] = now
            shared = min(len(now), len(before))
            unlike = now[:shared] != before[:shared]
            marks = looks_different if name in _ONLY_DRAWN.get(column.kind, ()) else differs
            marks[:shared] |= unlike.any(axis=1) if unlike.ndim > 1 else unlike

    def _rows_of(self, kind: type[Component], rows: Array) -> Iterator[Any]:
        fields = [self._fields[kind, name][rows].tolist() for name in _TRACKED[kind]]
        return map(_ROW_TYPES[kind]._make, zip(*fields, strict=True) if fields else [()] * len(rows))


class ChangeTracker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = [store.versions(kind) for kind in _TRACKED]
        self._version = -1
        self._copies: dict[Table, TableCopy] = {}
        self._column_versions: list[Versions] = []  # of all the copies

    def is_stale(self) -> bool:
        return max(map(_latest, self._versions)) > self._version

    def catch_up(self) -> Edits:
        for column in self._store.columns_by_kind.get(Control, ()):
            if column.table not in self._copies:
                copy = self._copies[column.table] = TableCopy(self._store, column.table)
                self._column_versions += copy.versions
                self._version = -1
        # In most of a game's ticks, what was tinted, turned or spawned is not a control.
        is_any_stale = max(map(_latest, self._column_versions), default=-1) > self._version
        stale = [copy for copy in self._copies.values() if copy.is_stale()] if is_any_stale else []
        for copy in stale:
            copy.require_valid()  # first, so that an error loses no change
        edits = Edits({}, {}, [])
        for copy in stale:
            copy.catch_up(edits)
        self._version = stamp()
        edits.gone[:] = [entity for entity in edits.gone if entity not in edits.rows]
        return edits
