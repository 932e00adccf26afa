"""The kinds of state that an edit can take back."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.record import fields_of, record_of
from mainframe_ecs.components.schema.resource import Resource, edition_of_resource, restore_edition
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.tiles.cell_map import CellMap, cells_of
from mainframe_ecs.components.tiles.pool import EMPTY, PLANE_DEFAULTS
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale

TRANSFORM: tuple[type[Component], ...] = Position, Rotation, Scale
_AT_A_TIME = 128
_NOT_CONTENT = ("_path", "_file_stamp", "_compiled", "_waiting")


class Attributes:
    """A memento of some objects' attributes, one container deep. `owner` is notified when they are put back.

    `within` is a resource that holds the owner, as a library does an animation.
    """

    def __init__(self, owner: Any, objects: Iterable[object], *, within: Resource | None = None) -> None:
        self._owner = owner
        self.resource = within or owner
        self._states = [(each, _state_of(each)) for each in objects]
        self._editions = {each: edition_of_resource(each) for each in (owner, within) if isinstance(each, Resource)}

    def swap(self) -> None:
        editions = self._editions
        self._editions = {each: edition_of_resource(each) for each in editions}
        for at, (each, state) in enumerate(self._states):
            self._states[at] = each, (now := _state_of(each))
            for name in now.keys() - state.keys():
                del vars(each)[name]
            schema_of(type(each)).fill(each, state)
        if hasattr(self._owner, "_edited"):
            self._owner._edited()
        for resource, edition in editions.items():  # or the instances of a prefab that holds it would still override it
            restore_edition(resource, edition)


def _state_of(value: object) -> dict[str, Any]:
    attributes = schema_of(type(value)).attributes_of(value)
    own = {name: each for name, each in attributes.items() if name not in _NOT_CONTENT}
    return {name: each.copy() if type(each) in (dict, list, set) else each for name, each in own.items()}


class FieldValue:
    """A memento of one field of an object component or a resource."""

    def __init__(self, owner: object, name: str, entity: int | None = None) -> None:
        self.touches = [entity] if entity else []
        self.resource = owner if isinstance(owner, Resource) else None
        self._owner = owner
        self._name = name
        self._value = getattr(owner, name)

    def swap(self) -> None:
        value = self._value
        self._value = getattr(self._owner, self._name)
        setattr(self._owner, self._name, value)


class Uniform:
    """A memento of one uniform of a material."""

    def __init__(self, material: Material, name: str) -> None:
        self.resource = material
        self._name = name
        self._value = material.uniforms[name]

    def swap(self) -> None:
        value = self._value
        self._value = self.resource.uniforms[self._name]
        self.resource.uniforms[self._name] = value


class RawField:
    """A memento of one field of an array component, or of one number of it. Writing it runs no check and no hook."""

    def __init__(self, store: Store, entity: int, kind: type[Component], name: str, element: int | None = None) -> None:
        self._store = store
        self._entities = np.array([entity], np.int64)
        self._kind = kind
        self._name = name
        self._element = element
        self._holds = fields_of(kind)[name].holds
        self.value = self._read()

    @property
    def differs(self) -> bool:
        present = self._read()
        return present is not self.value if self._holds else present.tobytes() != self.value.tobytes()

    def swap(self) -> None:
        if self._store.has(self._entities, self._kind)[0]:
            present = self._read()
            self.write(self.value)
            self.value = present

    def write(self, value: Any) -> None:
        rows = self._store.select(self._entities, self._kind)
        row = rows.get(self._name).copy()
        if self._element is None:
            row[0] = self._store.handles.encode(value) if self._holds else value
        else:
            row.flat[self._element] = value
        rows.put(self._name, row)

    def _read(self) -> Any:
        row = self._store.select(self._entities, self._kind).get(self._name).copy()
        if self._holds:
            return self._store.handles.decode(row)[0]
        return row[0] if self._element is None else row.flat[self._element]


class Rows:
    """A memento of one array component of some entities, which may lack it."""

    def __init__(self, store: Store, entities: Any, kind: type[Component]) -> None:
        self._store = store
        self._entities = np.array(entities, np.int64, ndmin=1)
        self._kind = kind
        self.touches = [] if kind in TRANSFORM else self._entities.tolist()
        self._state = self._read()

    def swap(self, between: Callable[[], None] = lambda: None) -> None:
        has, values = self._state
        self._state = self._read()
        between()
        if not has.all():
            self._store.remove(self._entities[~has], (self._kind,))
        if has.any():
            self._store.add(self._entities[has], bundle_of([record_of(self._kind, values)], int(has.sum())))

    def _read(self) -> tuple[Array, dict[str, Any]]:
        has = self._store.has(self._entities, self._kind)
        return has, _values_of(self._store, self._entities[has], self._kind)


class Components:
    """A memento of which components an entity has, with the values of the array ones."""

    def __init__(self, store: Store, entity: int) -> None:
        self._store = store
        self._entity = entity
        self.touches = [entity]
        self._state = self._read()

    def swap(self) -> None:
        arrays, objects = self._state
        present, present_objects = self._state = self._read()
        gone = [kind for kind in present if kind not in arrays]
        gone += [kind for kind, each in present_objects.items() if objects.get(kind) is not each]
        # Storing a component again would restart it, so those that are as they were are left alone.
        back: list[object] = [record_of(kind, own) for kind, own in arrays.items() if not _same(own, present.get(kind))]
        back += [each for kind, each in objects.items() if present_objects.get(kind) is not each]
        if gone:
            self._store.remove(self._entity, tuple(gone))
        if back:
            self._store.add(np.array([self._entity]), bundle_of(back, 1))

    def _read(self) -> tuple[dict[type[Component], dict[str, Any]], dict[type, object]]:
        store = self._store
        arrays = {kind: _values_of(store, np.array([self._entity]), kind) for kind in array_kinds(store, self._entity)}
        return arrays, dict(store.objects.entities.get(self._entity, {}))


def array_kinds(store: Store, entity: int) -> list[type[Component]]:
    return list(store.tables[store.ids.table[store.ids.index(entity)]].columns)


def _values_of(store: Store, entities: Array, kind: type[Component]) -> dict[str, Any]:
    rows = store.select(entities, kind)
    values = {n: store.handles.decode(rows.get(n)) if s.holds else rows.get(n) for n, s in fields_of(kind).items()}
    if len(entities):
        kind._packing(values)
    return values


def _same(row: dict[str, Array], other: dict[str, Array] | None) -> bool:
    return other is not None and all(
        each[0] is other[name][0] if each.dtype == object else each.tobytes() == other[name].tobytes()
        for name, each in row.items()
    )


class TreeLinks:
    """A memento of the parents, sibling order and names of some entities."""

    def __init__(self, store: Store, entities: Any) -> None:
        self._store = store
        self._indices = np.array(entities, np.int64, ndmin=1) & INDEX
        self.touches = store.ids.live[self._indices].tolist()
        self._state = self._read()

    def swap(self) -> None:
        state = self._state
        self._state = self._read()
        tree = self._store.tree
        for entity, *_ in state:  # so that no link on the way closes a cycle
            tree.move_before(entity, 0, 0)
        for entity, parent, sibling, name in state:
            tree.move_before(entity, parent, sibling)
            tree.names.pop(entity & INDEX, None)
            if name:
                tree.names[entity & INDEX] = name
        self._store.layout = stamp()

    def _read(self) -> list[tuple[int, int, int, str | None]]:
        """Return each entity with its parent, next sibling and name. The last come first, as others go before them."""
        tree = self._store.tree
        indices = self._indices
        if len(indices) > 1:  # ranking walks the whole tree
            indices = indices[np.argsort(-tree.ranks()[indices])]
        links = np.array([indices, tree.parent[indices], tree.next_siblings(indices)])
        ids = np.maximum(self._store.ids.live[links], 0)
        return [(entity, parent, sibling, tree.names.get(entity & INDEX)) for entity, parent, sibling in ids.T.tolist()]


class Cells:
    """A memento of whole chunks of a layer, with their colours and painted terrain.

    Call `cover` before a chunk is first written.
    """

    def __init__(self, layer: CellMap) -> None:
        self._layer = layer
        self._covered = set[int]()
        self._parts: list[tuple[Array, dict[str | None, Array]]] = []
        self._loader = Attributes(None, [cells_of(layer).loader] if cells_of(layer).loader else [])

    def cover(self, keys: Array) -> None:
        if self._covered:
            keys = keys[[key not in self._covered for key in keys.tolist()]]
        if len(keys):
            self._covered.update(keys.tolist())
            self._parts.append((keys, self._read(keys)))

    @property
    def differs(self) -> bool:
        for keys, before in self._parts:
            for start in range(0, len(keys), _AT_A_TIME):  # most strokes show it in their first chunks
                some = slice(start, start + _AT_A_TIME)
                if _differ({name: each[some] for name, each in before.items()}, self._read(keys[some])):
                    return True
        return False

    def swap(self) -> None:
        pool = cells_of(self._layer).pool
        pool.reserve(0)
        for at, (keys, arrays) in enumerate(self._parts):
            slots = pool.slots(keys)
            self._parts[at] = keys, self._read(keys, slots)
            if (absent := slots < 0).any():
                if (wanted := absent & (arrays[None] != EMPTY).any(axis=(1, 2))).any():
                    slots[wanted] = pool.create(keys[wanted])
                arrays = {name: each[slots >= 0] for name, each in arrays.items()}
                slots = slots[slots >= 0]
            pool.cells[slots] = arrays[None]
            for name in {*pool.planes, *filter(None, arrays)}:
                pool.plane(name)[slots] = arrays.get(name, PLANE_DEFAULTS[name])
            pool.touch(slots)
        self._loader.swap()

    def _read(self, keys: Array, slots: Array | None = None) -> dict[str | None, Array]:
        pool = cells_of(self._layer).pool
        slots = pool.slots(keys) if slots is None else slots
        arrays = dict[str | None, Array]()
        for name, source in ((None, pool.cells), *pool.planes.items()):
            arrays[name] = source.take(slots, axis=0, mode="clip")
            arrays[name][slots < 0] = EMPTY if name is None else PLANE_DEFAULTS[name]
        return arrays


def _differ(before: dict[str | None, Array], after: dict[str | None, Array]) -> bool:
    return any(
        (each != (before[name] if name in before else PLANE_DEFAULTS[str(name)])).any() for name, each in after.items()
    )
