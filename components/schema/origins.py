"""Which files each loaded thing was read from, so that a running game can follow their changes.

It keeps no resource alive, and it looks at no file after a load. That is left to `mainframe_ecs/reloading`.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from mainframe_ecs.components.schema.packaged import is_packaged
from mainframe_ecs.components.schema.resource import Resource, edition_of_resource, stamp_of

Stamp = tuple[int, ...] | None  # None for a file that is not there


class Reloadable:
    """Its content can be replaced while a game holds it. `mainframe_ecs/reloading/replacing.py` says how."""


@dataclass(eq=False)
class Origin:
    """One reading of a file. `stamps` has that file and those that it led to, as they were before they were read."""

    path: Path
    using: Any = ()
    options: Mapping[str, Any] = field(default_factory=dict)  # of a texture, besides those that it keeps
    stamps: dict[Path, Stamp] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)  # what the file names, and could not be read
    part: tuple[int, int] | None = None  # of a resource inside a level: its number, and how many the level has
    edition: object = None  # of the resource, as it was read
    failure: str = ""  # why the latest attempt to read it again failed


class Origins:
    def __init__(self) -> None:
        self.of_resource: WeakKeyDictionary[Any, Origin] = WeakKeyDictionary()
        self.of_level: dict[Path, Origin] = {}  # and of all else that cannot change in place
        self.holders: WeakSet[Resource] = WeakSet()  # every tile set, sheet and library of animations
        self.image_users: WeakSet[Any] = WeakSet()  # these keep regions of textures, and have a `follow_resize`
        self.written: dict[Path, Stamp] = {}  # by this process
        self.on_added: Callable[[Origin], None] | None = None

    def all(self) -> list[Origin]:
        return [*self.of_resource.values(), *self.of_level.values()]

    def add(self, resource: Any, origin: Origin) -> None:
        """A level has no resource."""
        if is_packaged():
            return
        if resource is None:
            self.of_level[origin.path] = origin
        else:
            origin.edition = edition_of_resource(resource) if isinstance(resource, Resource) else None
            self.of_resource[resource] = origin
        if self.on_added is not None:
            self.on_added(origin)


@dataclass
class Trace:
    """A reading that is under way. `parts` are the holders that it has made, and that have no file of their own."""

    origin: Origin
    parts: list[Resource] = field(default_factory=list)

    def gave(self, resource: Any) -> None:
        ORIGINS.add(resource, self.origin)

    def gave_level(self) -> None:
        ORIGINS.add(None, self.origin)
        for number, each in enumerate(self.parts):
            ORIGINS.add(each, replace(self.origin, part=(number, len(self.parts))))


ORIGINS = Origins()
_traces: ContextVar[tuple[Trace, ...]] = ContextVar("traces", default=())


@contextmanager
def tracing(path: Path, *, using: Any = (), options: Mapping[str, Any] | None = None) -> Iterator[Trace]:
    """Surround the reading of a file."""
    outer = _traces.get()
    trace = Trace(Origin(path.absolute(), using, options or {}))
    token = _traces.set((*outer, trace))
    try:
        note_read(path)
        yield trace
    finally:
        _traces.reset(token)


def note_read(path: Path) -> None:
    """Call this before a file is opened, so that a change while it is being read is not missed."""
    traces = _traces.get()
    path = path.absolute()
    if traces and path not in traces[-1].origin.stamps:
        stamp = current_stamp(path)
        for trace in traces:
            trace.origin.stamps.setdefault(path, stamp)


def note_skipped(what: str) -> None:
    for trace in _traces.get():
        trace.origin.skipped.add(what)


def note_holder(resource: Resource) -> None:
    ORIGINS.holders.add(resource)
    if traces := _traces.get():
        traces[-1].parts.append(resource)


def note_written(path: Path) -> None:
    """A game knows of its own saves, so they are no news to it."""
    ORIGINS.written[Path(os.path.realpath(path))] = current_stamp(path)


def share_origin(resource: Resource, twin: Resource) -> None:
    if origin := ORIGINS.of_resource.get(resource):
        ORIGINS.add(twin, replace(origin))


def current_stamp(path: Path) -> Stamp:
    try:
        return stamp_of(path)
    except (OSError, ValueError):
        return None
