"""A world's state as a digest for each field of each entity, so that a difference can be named."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.schema import per_class, schema_of
from mainframe_ecs.components.storage.ids import INDEX, id_list
from mainframe_ecs.components.storage.state_part import ByEntity, Label as Label, StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.digests import digest, named_parts
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.row_digests import column_digests, folded, row_digests, tree_digests

NO_ENTITY = np.zeros(1, np.int64)
Parts = Iterable[type[StatePart]]
_TREE = ("Entity", "parent"), ("Entity", "elder sibling"), ("Entity", "components")


class Digests(NamedTuple):
    entities: Array  # ascending; 0 for the world's own state
    digests: Array
    value_of: Callable[[int], Any] | None = None  # by entity, as it is now, for messages


Fingerprint = dict[Label, Digests]


class _Group(NamedTuple):
    """Some fields of the same entities, which are in any order."""

    labels: tuple[Label, ...]
    entities: Any
    digests: Any  # a row for each label, with 0 where an entity lacks the field
    value_of: Callable[[int, int], Any] | None = None  # by the label's place and the entity


def state_hash(store: Store, parts: Parts, without: tuple[type, ...]) -> str:
    written = [_written(each.labels) + folded(each.entities, each.digests) for each in _groups(store, parts, without)]
    return hashlib.blake2b(b"".join(written), digest_size=16).hexdigest()


def fingerprint(store: Store, parts: Parts, without: tuple[type, ...]) -> Fingerprint:
    found: Fingerprint = {}
    for group in _groups(store, parts, without):
        order = np.argsort(group.entities)
        entities = np.asarray(group.entities, np.int64)[order]
        digests = np.asarray(group.digests, np.uint64).reshape(len(group.labels), len(order))[:, order]
        for place, (label, row) in enumerate(zip(group.labels, digests, strict=True)):
            while label in found:  # two classes have one name
                label = label[0] + "'", label[1]
            value_of = group.value_of and partial(group.value_of, place)
            found[label] = Digests(entities[row != 0], row[row != 0], value_of)
    return found


def changes(before: Digests | None, after: Digests | None) -> Digests:
    """Return the entities whose digests differ, with those that they have after. 0 stands for none."""
    sides = [each or Digests(NO_ENTITY[:0], np.zeros(0, np.uint64)) for each in (before, after)]
    if np.array_equal(sides[0].entities, sides[1].entities):
        entities = sides[0].entities
        old, new = sides[0].digests, sides[1].digests
    else:
        entities = np.union1d(sides[0].entities, sides[1].entities)
        old, new = np.zeros((2, len(entities)), np.uint64)
        for side, spread in zip(sides, (old, new), strict=True):
            spread[entities.searchsorted(side.entities)] = side.digests
    return Digests(entities[old != new], new[old != new])


@lru_cache(256)
def _written(labels: tuple[Label, ...]) -> bytes:
    return repr(labels).encode()


def _groups(store: Store, parts: Parts, without: tuple[type, ...]) -> Iterator[_Group]:
    """The world's own values come before the entities, and a game's resources last, as causes come before effects."""
    hashed = [each for part in parts for each in part.hashed(store, without)]
    yield _of_values([each for each in hashed if each[0][0] == "World"])
    if len(store.ids):
        yield from _tree(store, without)
        yield from _arrays(store, without)
        yield from _objects(store, without)
    yield from (_of_rows(label, value) for label, value in hashed if isinstance(value, ByEntity))
    if rest := [each for each in hashed if each[0][0] != "World" and not isinstance(each[1], ByEntity)]:
        yield _of_values(rest)


def _of_values(values: list[tuple[Label, Any]]) -> _Group:
    labels = tuple([label for label, _ in values])
    return _Group(labels, NO_ENTITY, [digest(each) for _, each in values], lambda place, _: values[place][1])


def _of_rows(label: Label, rows: ByEntity) -> _Group:
    entities, which = np.unique(rows.entities, return_inverse=True)
    digests = np.zeros(len(entities), np.uint64)
    np.add.at(digests, which, row_digests(rows.numbers))
    return _Group((label,), entities, digests)


def _tree(store: Store, without: tuple[type, ...]) -> Iterator[_Group]:
    ids = store.ids
    tree = store.tree
    kinds = [
        tuple([kind.__name__ for kind in table.columns if kind not in without]) if table.count else ()
        for table in store.tables
    ]
    kinds.append(())  # of an entity that was spawned in a query loop which has not ended

    def value_of(place: int, entity: int) -> Any:
        if place == 2:
            return list(kinds[ids.table[entity & INDEX]])
        index = tree.previous_siblings(np.array(entity & INDEX)) if place else tree.parent[entity & INDEX]
        return max(ids.live.item(int(index)), 0)

    yield _Group(_TREE, *tree_digests(store, list(map(_digest_of_names, kinds))), value_of)
    if tree.names:
        entities = ids.live.take(list(tree.names))
        digests = list(map(digest, tree.names.values()))
        yield _Group((("Entity", "name"),), entities, digests, lambda _, entity: tree.names[entity & INDEX])


@lru_cache(1024)
def _digest_of_names(names: tuple[str, ...]) -> int:
    return digest(list(names))


@per_class
def _hashed_fields(kind: type) -> tuple[tuple[str, ...], tuple[Label, ...]]:
    names = tuple(name for name, spec in schema_of(kind).fields.items() if not spec.is_derived)
    return names, tuple((kind.__name__, name) for name in names)


def _arrays(store: Store, without: tuple[type, ...]) -> Iterator[_Group]:
    for kind in sorted(store.columns_by_kind, key=lambda each: (each.__qualname__, _hashed_fields(each)[0])):
        names, labels = _hashed_fields(kind)
        if names and kind not in without and store.columns(kind):
            store.hold()  # a game's object may run code as it is looked into
            try:
                entities, digests = column_digests(store, kind, names, digest)
            finally:
                store.release()
            yield _Group(labels, entities, digests, partial(_field_value, store, kind, names))


def _field_value(store: Store, kind: Any, names: tuple[str, ...], place: int, entity: int) -> Any:
    return store.field_of(id_list([entity]), kind, names[place])


def _objects(store: Store, without: tuple[type, ...]) -> Iterator[_Group]:
    for kind in sorted(store.objects.kinds(), key=lambda each: each.__qualname__):
        if kind is not Foreign and kind not in without:
            states = {entity: named_parts(each) or {"": True} for entity, each in store.objects.all(kind)}
            names = sorted({name for state in states.values() for name in state})
            digests = [[digest(state[name]) if name in state else 0 for state in states.values()] for name in names]
            labels = tuple([(kind.__name__, name) for name in names])
            yield _Group(labels, list(states), digests, partial(_attribute_value, states, names))


def _attribute_value(states: dict[int, dict[str, Any]], names: list[str], place: int, entity: int) -> Any:
    return states[entity][names[place]]
