"""Entities that the view neither picks nor moves. Locks are no part of a scene, and stay in the user's folder."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.user_folder import user_folder, write_preference
from mainframe_ecs.formats.native.node_types import path_names
from mainframe_ecs.world.world import store_of


class _Locks:
    def __init__(self, store: Store) -> None:
        self.entities: set[int] | None = None  # until they have been read


def locks_of(document: Document) -> set[int]:
    locks = store_of(document.world).service(_Locks)
    if locks.entities is None:
        locks.entities = set()
        with suppress(OSError, ValueError, TypeError):  # locks are not worth a complaint
            routes = json.loads(_file_for(document.path).read_bytes()) if document.path else []
            locks.entities = {entity for route in routes if (entity := _found(document, route))}
    return locks.entities


def is_locked(document: Document, entity: int) -> bool:
    """Return whether an entity, or one above it, is locked."""
    return bool(locks := locks_of(document)) and not locks.isdisjoint(document.lineage(entity))


def toggle_locks(document: Document, entities: Sequence[int]) -> None:
    """Lock some entities or, if they all are, unlock them."""
    locks = locks_of(document)
    if locks.issuperset(entities):
        locks.difference_update(entities)
    else:
        locks.update(entities)
    if not document.history.is_dirty:
        remember_locks(document)


def remember_locks(document: Document) -> None:
    """Write the locks down by the names that the scene's file has, so call it when the scene is as it was saved."""
    if document.path is None:
        return
    file = _file_for(document.path)
    routes = [_route(document, each) for each in sorted(locks_of(document)) if document.is_in_scene(each)]
    if routes:
        write_preference(file, routes)
    else:
        with suppress(OSError):
            file.unlink()


def _file_for(path: Path) -> Path:
    return user_folder() / "locks" / f"{hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]}.json"


def _steps(document: Document, parent: int) -> dict[str, int]:
    children = document.world.children(parent).tolist()
    return dict(zip(path_names([document.world.name(each) or "" for each in children]), children, strict=True))


def _route(document: Document, entity: int) -> list[str]:
    line = document.lineage(entity)[::-1]
    return [
        next(step for step, each in _steps(document, parent).items() if each == child)
        for parent, child in pairwise(line)
    ]


def _found(document: Document, route: list[str]) -> int:
    entity = document.root
    for step in route:
        entity = entity and _steps(document, entity).get(step, 0)
    return entity
