"""The part of a world that holds entities and their components. A game makes these calls by the thousand."""

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.accumulation import accumulate
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.world.arguments import a_class, a_name

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject_TypeCheck, PyTypeObject

from mainframe_ecs.components.schema.values cimport Layout, Values
from mainframe_ecs.components.storage cimport views
from mainframe_ecs.components.storage.bundle cimport bundle_of
from mainframe_ecs.components.storage.ids cimport IdList, is_one
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.tables cimport is_array_kind
from mainframe_ecs.components.storage.views cimport Query, as_kinds

cdef type event_class = Event


cdef class Entities:
    cdef readonly Store _store
    cdef dict queries  # by their arguments, so that each looks at a table only once

    def __cinit__(self):
        self._store = Store()
        self.queries = {}

    # Entities

    def spawn(self, *components, parent=None, name=None):
        if name is not None:
            a_name(name)
        cdef IdList parents = parents_for(self._store, parent, 1)
        return self._store.spawn_list(1, bundle_of(components, 1), parents, name).ids[0]

    def spawn_batch(self, count, *components, parent=None):
        """Spawn `count` entities. Each field, and `parent`, is one value for all or an array with a row for each."""
        count = checks.integer(count, "count", 0, 2**31 - 2)
        cdef IdList parents = parents_for(self._store, parent, count)
        return self._store.spawn_list(count, bundle_of(components, count), parents, None).array()

    def despawn(self, entities):
        """Remove entities and their descendants. Within one tick, despawning an entity again is harmless."""
        self._store.despawn(entities)

    def is_alive(self, entities):
        cdef int overflow = 0
        if is_one(entities):
            return self._store.ids.alive(PyLong_AsLongLongAndOverflow(entities, &overflow))
        return self._store.ids.are_alive(self._store.ids.as_array(entities))

    def set_parent(self, entities, parent):
        """Make entities the last children of `parent`, or roots with None. They keep their local transforms."""
        cdef IdList children = self._store.ids.listed(entities)
        self._store.set_parent(children, parents_for(self._store, parent, children.count))

    # Components

    def add(self, entities, *components):
        """Add components, replacing any of the same type."""
        cdef IdList chosen = self._store.ids.listed(entities)
        self._store.add_to(chosen, bundle_of(components, chosen.count))

    def remove(self, entities, *kinds):
        """Remove components from those of the entities that have them."""
        cdef IdList chosen = self._store.ids.listed(entities)
        for kind in kinds:
            checked_class(kind)
        self._store.remove_from(chosen, kinds)

    def has(self, entities, kind):
        if is_one(entities):
            return self._store.holds_one(self._store.ids.living(entities), checked_class(kind))
        return self._store.has(self._store.ids.checked(entities), checked_class(kind))

    def get(self, entities, kind):
        """Return a live view for one id, which stays valid when rows move, or read-only copies for many."""
        return views.get(self._store, entities, kind)

    def set(self, entities, *components, **fields):
        """Overwrite whole components, `set(ids, Position(xy))`, or some fields, `set(ids, Sprite, frame=2)`."""
        cdef IdList chosen = self._store.ids.listed(entities)
        if not fields:
            self._store.overwrite(chosen, bundle_of(components, chosen.count))
        elif len(components) == 1 and is_array_kind(components[0]):
            self._store.set_fields(chosen, <Layout?>components[0]._layout, fields)
        else:
            name = next(iter(fields))
            raise TypeError(f"fields need their component's class; write set(entities, Class, {name}=...)")

    def accumulate(self, entities, kind, /, **amounts):
        """Add to some fields, `accumulate(ids, Health, points=-3)`. The amounts of a repeated id add up."""
        if not is_array_kind(kind):
            raise TypeError(f"{checks.show(kind)} is not an array component class; give one, such as Position")
        if not amounts:
            raise TypeError(f"no amount is given; write accumulate(entities, {kind.__name__}, field=amount)")
        accumulate(self._store, entities, kind, amounts)

    def query(self, *kinds, optional=(), without=(), readonly=(), changed=()):
        """Loop over it to get, for each matching table, a tuple with a view of each component.

        `optional` components follow the others, as None where a table lacks them. `readonly` ones cannot be
        written, so they are not marked as changed. With `changed`, a system gets only the tables in which one
        of those components has changed since it last ran. Structural changes wait for the end of the loop.
        """
        key = kinds, as_kinds(optional), as_kinds(without), as_kinds(readonly), as_kinds(changed)
        try:
            found = self.queries.get(key)
        except TypeError:  # making the query says which argument is wrong
            found = None
        if found is None:
            found = self.queries[key] = Query(self._store, *key)
        return found

    def objects(self, kind):
        """Each entity that has an object component, with the object."""
        if is_array_kind(checked_class(kind)):
            raise TypeError(f"{kind.__name__} is an array component; loop over world.query({kind.__name__})")
        return self._store.objects.all(kind)

    def entities(self, *kinds, without=()):
        """The ids of the entities that have all of some components, of either kind, in ascending order."""
        unwanted = as_kinds(without)
        wanted_arrays, wanted_objects = by_storage(kinds)
        unwanted_arrays, unwanted_objects = by_storage(unwanted)
        if wanted_objects and not wanted_arrays:
            found = np.array(self._store.objects.holders(wanted_objects[0]), np.int64)
            unwanted_objects = unwanted
        else:
            found = (<Query>self.query(*wanted_arrays, without=unwanted_arrays)).entities()
        for kind in wanted_objects:
            found = found[self._store.has(found, kind)]
        for kind in unwanted_objects:
            found = found[~self._store.has(found, kind)]
        found.sort()
        return found

    def count(self, *kinds, without=()):
        """How many entities have all of some components, of either kind."""
        unwanted = as_kinds(without)
        if by_storage(kinds + unwanted)[1]:
            return len(Entities.entities(self, *kinds, without=unwanted))
        return self.query(*kinds, without=unwanted).count()

    # Events

    def emit(self, event):
        if not PyObject_TypeCheck(event, <PyTypeObject*>event_class):
            checks.instance(event, "event", Event)
        self._store.events.emit_event((<Values>event).plain())
        self._store.settle()


cdef inline object checked_class(kind):
    return kind if isinstance(kind, type) else a_class(kind)


cdef tuple by_storage(tuple kinds):
    """Split classes into those of array components and those of objects."""
    arrays = [kind for kind in kinds if is_array_kind(checked_class(kind))]
    return arrays, [kind for kind in kinds if kind not in arrays]


cdef IdList parents_for(Store store, parent, Py_ssize_t count):
    if parent is None:
        return None
    cdef IdList parents = store.ids.listed(parent)
    if not is_one(parent) and parents.count != count:
        raise ValueError(f"parent has {parents.count} ids for {count} entities; give one id, or one each")
    return parents
