"""Tweens. All those of one field of one component are rows of one array, however many calls made them."""

import inspect
import sys
from enum import Enum
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.math.easing import Ease, eased
from mainframe_ecs.components.schema.fields import Entity, Field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.timing import SHORTEST, TweenFinished

ROUNDING = 1e-9  # seconds: sixty ticks of 1/60 must reach 1
_OPTIONS = [("seconds", "f8"), ("ease", "i1"), ("loops", "i4"), ("ping_pong", "?"), ("when_paused", "?")]
_STATE = [("entity", "i8"), ("elapsed", "f8"), ("started", "?")]  # `elapsed` is negative during a delay


def tween_rows(count: int, shape: tuple[int, ...]) -> Array:
    return np.zeros(count, [*_STATE, *_OPTIONS, ("start", "f8", shape), ("end", "f8", shape)])


def checked_timing(
    count: int, seconds: Any, ease: Ease, delay: Any, loops: int | None, ping_pong: bool, when_paused: bool
) -> dict[str, Any]:
    lengths = {}
    for name, value in (("seconds", seconds), ("delay", delay)):
        spec = Field(name, name, np.dtype(np.float64), low=SHORTEST * (name == "seconds" and loops != 1), high=1e12)
        spec.require_rows(checked := spec.checked(value), count)
        lengths[name] = checked
    return {
        "seconds": lengths["seconds"],
        "elapsed": -lengths["delay"],
        "ease": checks.choice(ease, "ease", Ease),
        "loops": 0 if loops is None else checks.integer(loops, "loops", 1, 1 << 30),
        "ping_pong": checks.flag(ping_pong, "ping_pong"),
        "when_paused": checks.flag(when_paused, "when_paused"),
    }


class Track:
    def __init__(self, store: Store, kind: type, spec: Field) -> None:
        self._store, self.kind, self.spec = store, kind, spec
        self._parts = [tween_rows(0, spec.shape)]
        self._layout = -1
        # Where an object's tuple mixes floats and ints, the places of the ints.
        hints = [] if issubclass(kind, Component) or not spec.shape else _item_hints(kind, spec.name, spec.shape[0])
        self._whole = [at for at, hint in enumerate(hints) if hint is int and spec.dtype.kind == "f"]

    def add(self, rows: Array) -> None:
        self._parts.append(rows)

    @property
    def rows(self) -> Array:
        """Those whose entities still have the component."""
        store = self._store
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        if self._layout != store.layout:
            entities, self._layout = self._parts[0]["entity"], store.layout
            self._parts = [self._parts[0][store.ids.are_alive(entities) & store.has(entities, self.kind)]]
        return self._parts[0]

    def drop(self, unwanted: Array) -> None:
        if unwanted.any():
            self._parts = [self._parts[0][~unwanted]]

    def advance(self, dt: float) -> None:
        rows, paused = self.rows, self._store.paused
        rows["elapsed"] += dt * rows["when_paused"] if paused else dt
        # Those under way go first, so that one which follows on starts from where the last ended.
        self._move(rows["started"] & rows["when_paused"] if paused else rows["started"])
        while (due := ~self.rows["started"] & (self.rows["elapsed"] > ROUNDING)).any():
            self._begin(due.nonzero()[0])

    def _begin(self, due: Array) -> None:
        """Start each entity's earliest, so that a sequence inside one tick runs in its order."""
        rows = self.rows
        entities, ages = rows["entity"], (rows["elapsed"] / ROUNDING).round()
        due = due[np.lexsort((-ages[due], entities[due]))]
        # Of two that start at one moment, the later call replaces the earlier, unless that takes no time.
        one, after, replaced = due[:-1], due[1:], np.zeros(len(rows), bool)
        replaced[one] = (entities[one] == entities[after]) & (ages[one] == ages[after]) & (rows["seconds"][one] > 0)
        due, begins = due[~replaced[due]], np.zeros(len(rows), bool)
        begins[due[np.diff(entities[due], prepend=0) != 0]] = True
        replaced |= rows["started"] & np.isin(entities, entities[begins])
        rows["start"][begins], rows["started"][begins] = self._read(entities[begins]), True
        self.drop(replaced)
        self._move(begins[~replaced])

    def _move(self, chosen: Array) -> None:
        if not chosen.any():
            return
        rows = self.rows if chosen.all() else self.rows[chosen]
        legs, turns = rows["elapsed"] / np.maximum(rows["seconds"], ROUNDING / 2), rows["ping_pong"]
        done = (rows["loops"] > 0) & (rows["elapsed"] + ROUNDING >= rows["seconds"] * rows["loops"] * (1 + turns))
        time = np.where(turns, 1 - np.abs(legs % 2 - 1), legs % 1)
        way = np.where(done, ~turns, eased(rows["ease"], time)).reshape(-1, *[1] * len(self.spec.shape))
        if self.spec.enum or self.spec.is_entity or self.spec.dtype.kind == "b":
            way = way >= 1
        self._write(
            rows["entity"], np.where(way == 1, rows["end"], rows["start"] + (rows["end"] - rows["start"]) * way)
        )
        if done.any():
            self._store.events.emit(
                TweenFinished, entity=rows["entity"][done], component=self.kind, field=self.spec.name
            )
            finished = np.zeros(len(chosen), bool)
            finished[chosen] = done
            self.drop(finished)

    def _read(self, entities: Array) -> Any:
        if issubclass(self.kind, Component):
            return self._store.select(entities, self.kind).get(self.spec.name)
        return [getattr(each, self.spec.name) for each in self._store.get(entities, self.kind)]

    def _write(self, entities: Array, values: Array) -> None:
        spec = self.spec
        values = values.clip(spec.low, spec.high)  # an ease may overshoot
        values = (values if spec.dtype.kind == "f" else values.round()).astype(spec.dtype)
        if issubclass(self.kind, Component):
            return self._store.select(entities, self.kind)._assign(spec.name, values)
        for each, value in zip(self._store.get(entities, self.kind), values.tolist(), strict=True):
            for at in self._whole:
                value[at] = round(value[at])
            setattr(each, spec.name, _like(getattr(each, spec.name), value))


class Tweens:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.tracks: dict[tuple[type, str], Track] = {}

    def add(self, entities: Array, kind: type, name: str, to: Any, timing: dict[str, Any]) -> None:
        if not len(entities):
            return
        spec = self._field(entities, kind, name)
        end = spec.checked(to)
        spec.require_rows(end, len(entities))
        if issubclass(kind, Component):
            kind._validate_change(self._store.select(entities, kind), {name: end})
        rows = tween_rows(len(entities), spec.shape)
        for key, values in ({"entity": entities, "end": end} | timing).items():
            rows[key] = values
        self.tracks.setdefault((kind, name), Track(self._store, kind, spec)).add(rows)

    def advance(self, dt: float) -> None:
        for key, track in list(self.tracks.items()):
            track.advance(dt)
            if not len(track.rows):
                del self.tracks[key]

    def stop(self, entities: Array, kind: type | None) -> None:
        for track in self._tracks(kind):
            track.drop(np.isin(track.rows["entity"], entities))

    def moving(self, entities: Array, kind: type | None) -> Array:
        return np.isin(entities, np.concatenate([entities[:0], *(each.rows["entity"] for each in self._tracks(kind))]))

    def saved(self, without: tuple[type, ...] = ()) -> list[tuple[str, str, Array]]:
        """Copies of the rows, after the names of their component and field."""
        return [
            (kind.__name__, name, track.rows.copy())
            for (kind, name), track in self.tracks.items()
            if kind not in without and len(track.rows)
        ]

    def restore(self, saved: list[tuple[str, str, Array]]) -> None:
        """Those of a field that is gone, or has changed its shape, are dropped."""
        store, self.tracks = self._store, {}
        for kind_name, name, rows in saved:
            rows = rows[store.ids.are_alive(rows["entity"])]
            for kind in (*store._columns, *store.objects._by_kind):
                if kind.__name__ == kind_name and len(own := rows[store.has(rows["entity"], kind)]):
                    try:
                        spec = self._field(own["entity"], kind, name)
                    except TypeError:
                        continue
                    if spec.shape == own["end"].shape[1:]:
                        self.tracks.setdefault((kind, name), Track(store, kind, spec)).add(own)

    def _tracks(self, kind: type | None) -> list[Track]:
        return [track for track in self.tracks.values() if kind in (None, track.kind)]

    def _field(self, entities: Array, kind: type, name: str) -> Field:
        cure = "a tween needs numbers, so set it later with world.after"
        if issubclass(kind, Component):
            if (spec := kind._field(name)).holds:
                raise TypeError(f"{spec.label} holds objects; {cure}")
            return spec
        first, label = self._store.get(entities, kind)[0], f"{kind.__name__}.{name}"
        if not hasattr(first, name):
            known = [each for each in dir(first) if each[0] != "_"]
            raise TypeError(f"{kind.__name__} has no field {name!r}; {checks.nearest(name, known)}")
        if (now := np.asarray(getattr(first, name))).dtype.kind not in "biuf" or now.ndim > 1:
            raise TypeError(f"{label} is {checks.show(getattr(first, name))}; {cure}")
        return _object_field(kind, name, getattr(first, name))


def _object_field(kind: type, name: str, value: Any) -> Field:
    """A plain int is whole only if it is annotated so, since `speed = 0` is a common way to write a float."""
    now, label = np.asarray(value), f"{kind.__name__}.{name}"
    if isinstance(value, Enum) and isinstance(value, int):
        enum: Any = type(value)
        return Field(name, label, np.dtype(np.int64), enum=enum)
    if now.dtype == bool:
        return Field(name, label, now.dtype, now.shape)
    if isinstance(value, np.ndarray | np.generic) and now.dtype.kind in "iu":
        return Field(name, label, now.dtype, now.shape, low=np.iinfo(now.dtype).min, high=np.iinfo(now.dtype).max)
    hints = _item_hints(kind, name, len(now)) if now.shape else [_hint(kind, name)]
    if hints and all(hint in (int, Entity) for hint in hints):
        return Field(name, label, np.dtype(np.int64), now.shape, is_entity=Entity in hints)
    return Field(name, label, np.dtype(np.float64), now.shape, is_color=now.shape == (4,))


def _hint(kind: type, name: str) -> Any:
    """The annotation of a field, inherited or not, less its `| None`."""
    for base in kind.__mro__:
        try:
            if name not in (annotations := inspect.get_annotations(base)):
                continue
            alone = SimpleNamespace(__annotations__={name: annotations[name]})  # the others may not evaluate
            hint = get_type_hints(alone, getattr(sys.modules.get(base.__module__), "__dict__", {}))[name]
        except (NameError, AttributeError, SyntaxError, TypeError):
            return None
        options = set(get_args(hint)) - {NoneType} if get_origin(hint) in (Union, UnionType) else ()
        return next(iter(options)) if len(options) == 1 else hint
    return None


def _item_hints(kind: type, name: str, count: int) -> list[Any]:
    """The annotation of each item of a tuple or a list, if it has them."""
    hint = _hint(kind, name)
    hints = [_hint(hint, each) for each in hint._fields] if hasattr(hint, "_fields") else list(get_args(hint))
    if get_origin(hint) is list or hints[1:] == [...]:
        return hints[:1] * count
    return hints if len(hints) == count else []


def _like(old: Any, new: Any) -> Any:
    """A number or a list of them, as the type that the field holds."""
    kind: Any = type(old)
    if isinstance(old, np.ndarray):
        return np.array(new, old.dtype)
    if isinstance(new, list):
        return kind._make(new) if hasattr(kind, "_make") else new if kind is list else tuple(new)
    return kind(new) if isinstance(old, Enum | Entity | np.generic) else new
