"""A world's state as a digest for each field of each entity, so that a difference can be named."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.copying import Foreign
from mainframe_ecs.state.digests import digest, fields_of, row_digests
from mainframe_ecs.systems.animation.tweens import Tweens

Label = tuple[str, str]  # a component and a field
NO_ENTITY = np.zeros(1, np.int64)


class Digests(NamedTuple):
    entities: Array  # ascending; 0 for the world's own state
    digests: Array
    value_of: Callable[[int], Any] | None = None  # by place, for messages


Fingerprint = dict[Label, Digests]


def fingerprint(
    store: Store, own: Mapping[str, Any], resources: Mapping[type, Any], without: tuple[type, ...]
) -> Fingerprint:
    """`own` is what the world holds besides entities and resources."""
    found: Fingerprint = {("World", name): _of_objects([0], [value]) for name, value in own.items()}
    for label, digests in (
        *_tree(store, without),
        *_arrays(store, without),
        *_objects(store, without),
        *_tweens(store, without),
    ):
        _add(found, label, digests)
    for kind in sorted(resources.keys() - set(without), key=_name):
        for name, value in sorted(fields_of(resources[kind]).items()):
            _add(found, (f"resources[{_name(kind)}]", name), _of_objects([0], [value]))
    return found


def hash_of(found: Fingerprint) -> str:
    state = hashlib.blake2b(digest_size=16)
    for label, (entities, digests, _) in found.items():
        state.update(repr((label, len(entities))).encode() + entities.tobytes() + digests.tobytes())
    return state.hexdigest()


def changes(before: Digests | None, after: Digests | None) -> Digests:
    """The entities whose digests differ, with those that they have after. 0 stands for none."""
    sides = [each or Digests(NO_ENTITY[:0], np.zeros(0, np.uint64)) for each in (before, after)]
    if np.array_equal(sides[0].entities, sides[1].entities):
        entities = sides[0].entities
        old = sides[0].digests
        new = sides[1].digests
    else:
        entities = np.union1d(sides[0].entities, sides[1].entities)
        old, new = np.zeros((2, len(entities)), np.uint64)
        for side, spread in zip(sides, (old, new), strict=True):
            spread[entities.searchsorted(side.entities)] = side.digests
    return Digests(entities[old != new], new[old != new])


def _add(found: Fingerprint, label: Label, digests: Digests) -> None:
    while label in found:  # two classes have one name
        label = label[0] + "'", label[1]
    found[label] = digests


def _name(kind: Any) -> str:
    return str(getattr(kind, "__name__", kind))


def _of_objects(entities: Any, values: list[Any]) -> Digests:
    return Digests(
        np.array(entities, np.int64), np.array([digest(each) for each in values], np.uint64), values.__getitem__
    )


def _of_numbers(entities: Array, values: Array) -> Digests:
    return Digests(entities, row_digests(values), values.__getitem__)


def _tree(store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Digests]]:
    ids = store.ids
    tree = store.tree
    if not len(entities := np.sort(ids.live[ids.live > 0])):
        return
    indices = entities & INDEX
    yield ("Entity", "parent"), _of_numbers(entities, np.maximum(ids.live[tree.parent[indices]], 0))
    # The elder sibling, not the rank, so that one newcomer changes one digest.
    elders = np.maximum(ids.live[tree.previous_siblings(indices)], 0)
    yield ("Entity", "elder sibling"), _of_numbers(entities, elders)
    kinds = [sorted(_name(kind) for kind in table.columns if kind not in without) for table in store.tables] + [[]]
    tables = ids.table[indices]
    by_table = np.array([digest(names) for names in kinds], np.uint64)
    yield ("Entity", "components"), Digests(entities, by_table[tables], lambda place: kinds[tables[place]])
    if named := sorted((ids.live.item(index), name) for index, name in tree.names.items()):
        yield ("Entity", "name"), _of_objects([entity for entity, _ in named], [name for _, name in named])


def _arrays(store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Digests]]:
    kind: type[Component]
    for kind in sorted(
        store.columns_by_kind.keys() - set(without), key=lambda each: (each.__qualname__, list(each._fields))
    ):
        if not len(selection := store.select_all(kind)):
            continue
        order = selection.entities.argsort()
        entities = selection.entities[order]
        for name, spec in kind._fields.items():
            if name in kind._derived or name in kind._unhashed:
                continue
            values = selection.get(name)[order]
            if spec.holds is None:
                yield (kind.__name__, name), _of_numbers(entities, values)
            else:
                handles, which = np.unique(values, return_inverse=True)
                digests = np.array([digest(each) for each in store.handles.decode(handles)], np.uint64)
                yield (kind.__name__, name), Digests(entities, digests[which], store.handles.decode(values).__getitem__)


def _objects(store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Digests]]:
    for kind in sorted(store.objects._by_kind.keys() - {Foreign, *without}, key=lambda each: each.__qualname__):
        columns: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        for entity, component in store.objects.all(kind):
            for name, value in (fields_of(component) or {"": True}).items():
                columns[name][entity] = value
        for name, column in sorted(columns.items()):
            yield (kind.__name__, name), _of_objects(list(column), list(column.values()))


def _tweens(store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Digests]]:
    for kind, name, rows in sorted(store.service(Tweens).saved(without), key=lambda each: each[:2]):
        numbers = np.column_stack([rows[key].reshape(len(rows), -1) for key in rows.dtype.names or ()])
        entities, which = np.unique(rows["entity"], return_inverse=True)
        np.add.at(digests := np.zeros(len(entities), np.uint64), which, row_digests(numbers))
        yield (f"tween of {kind}", name), Digests(entities, digests)
