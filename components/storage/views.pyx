"""The three views of a stored component, and the queries that yield them.

A view's class is a generated subclass of the component's own, so the component's methods and properties work on it.
"""

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.math.arrays import frozen
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.storage.events import Records

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyObject_GenericSetAttr, PyTypeObject
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values
from mainframe_ecs.components.storage.ids cimport IdList, is_one
from mainframe_ecs.components.storage.table cimport Column, Table
from mainframe_ecs.components.storage.tables cimport Tables, is_array_kind

cnp.import_array()

cdef object entity_class = Entity
cdef object set_item = np.ndarray.__setitem__


cdef object get(Tables store, entities, kind):
    """Return what `world.get` does."""
    cdef Py_ssize_t row = 0
    cdef int64_t entity
    if not is_array_kind(kind):
        return objects_of(store, entities, kind)
    if not is_one(entities):
        return copy_view(store, store.ids.listed(entities), kind)
    entity = store.ids.living(entities)
    return view_of_entity(store, entity, store.column_of(entity, kind, &row).layout)


def entity_view(Tables store not None, int64_t entity, kind):
    """Return a view of an entity that need not exist yet."""
    return view_of_entity(store, entity, <Layout?>kind._layout)


def shown_by(record, bint writes):
    """Return the store and the entities behind a view, or None for a record that is no view."""
    return (store_of(record), (<View>record).members(writes)) if isinstance(record, View) else None


def viewed(EntityView view not None):
    """Return the entity that a view shows, and the class of the component."""
    store_of(view)
    return view.entity, view.layout.kind


cdef inline EntityView view_of_entity(Tables store, int64_t entity, Layout layout):
    if layout.entity_view is None:
        layout.entity_view = view_class(EntityView, layout)
    cdef EntityView view = <EntityView>new_view(EntityView, layout.entity_view, store, layout)
    view.entity = entity
    return view


cdef object objects_of(Tables store, entities, kind):
    if not isinstance(kind, type):
        raise TypeError(f"the component is {checks.show(kind)}; give its class, such as Position")
    cdef IdList owners = store.ids.listed(entities)
    cdef Py_ssize_t place
    found = []
    for place in range(owners.count):
        component = store.objects.get(owners.ids[place], kind)
        if component is None:
            raise store.lacks(owners.ids[place], kind)
        found.append(component)
    return found[0] if is_one(entities) else found


cdef object view_class(base, Layout layout):
    members = layout.by_name | {"__module__": layout.kind.__module__}
    return type(layout.kind)(layout.kind.__name__, (base, layout.kind), members, view=True)


cdef inline View new_view(base, kind, Tables store, Layout layout):
    cdef View view = <View>(<PyTypeObject*>base).tp_new(<type>kind, <PyObject*>(), NULL)
    view.store = store
    view.layout = layout
    return view


cdef inline Tables store_of(Values view):
    if view.store is None:
        raise TypeError(f"{type(view).__name__} is the class of a view; make one with world.get")
    return <Tables>view.store


cdef class View(Values):
    def __init__(self, *args, **kwargs):
        store_of(self)

    def __setattr__(self, name, value):
        store_of(self)
        accessor = self.layout.by_name.get(name)
        if accessor is not None:
            self.assign(<Accessor>accessor, value)
        elif hasattr(getattr(type(self), name, None), "__set__"):
            PyObject_GenericSetAttr(self, name, value)
        else:
            kind = self.layout.kind
            raise AttributeError(f"{kind.__name__} has no field {name!r}; {checks.nearest(name, kind._public)}")

    def __copy__(self):
        return self

    def __array__(self, dtype=None, copy=None):
        """Return a copy of the rows as records of the component's `dtype`."""
        selection = store_of(self).select(self.members(False), self.layout.kind)
        records = np.empty(len(selection), self.layout.kind.dtype)
        for name in self.layout.by_name:
            records[name] = selection.get(name)
        return records

    cdef IdList members(self, bint writes):
        """Return the entities that it shows, all alive."""
        raise NotImplementedError

    cdef int assign(self, Accessor accessor, value) except -1:
        cdef IdList entities = self.members(True)
        self.layout.public_field(accessor.name)
        checked = accessor.check(value)
        if accessor.is_per_row(checked):
            accessor.field.require_rows(checked, entities.count)
        return store_of(self).assign(entities, self.layout, {accessor.name: checked})

    cdef Values plain(self):
        store_of(self)
        cdef list values = self.layout.defaults[:]
        cdef Accessor accessor
        for accessor in self.layout.accessors:
            if accessor.name[0] != "_":
                values[accessor.number] = accessor.check(self.read_field(accessor))
        return self.layout.holding(values)


class Linked(np.ndarray):
    """A copy of one entity's vector that writes edits back, wherever the row has moved to since."""

    __slots__ = ("_link",)  # the view and the field; an array made from this one has none

    def __setitem__(self, key, value):
        link = getattr(self, "_link", None)
        if link is not None:
            current = stored_vector(link)
            current[key] = value
            (<EntityView?>link[0]).assign(<Accessor?>link[1], current)
        set_item(self, key, value)

    def __array_wrap__(self, result, context=None, return_scalar=False):
        return result[()] if return_scalar else result if result is self else result.view(np.ndarray)

    def __iadd__(self, other):
        return in_place(self, np.add, other)

    def __isub__(self, other):
        return in_place(self, np.subtract, other)

    def __imul__(self, other):
        return in_place(self, np.multiply, other)

    def __itruediv__(self, other):
        return in_place(self, np.divide, other)

    def __repr__(self):
        return repr(self.view(np.ndarray))


cdef type linked_class = Linked


cdef object stored_vector(tuple link):
    cdef EntityView view = <EntityView?>link[0]
    cdef Accessor accessor = <Accessor?>link[1]
    cdef Py_ssize_t row = 0
    cdef Column column = store_of(view).column_of(view.entity, view.layout.kind, &row)
    return accessor.read_array(column.place(accessor, row), cnp.ndarray)


cdef object in_place(vector, operate, other):
    link = getattr(vector, "_link", None)
    result = operate(np.asarray(vector) if link is None else stored_vector(link), other)
    if link is not None:
        (<EntityView?>link[0]).assign(<Accessor?>link[1], result)
    set_item(vector, ..., result)
    return vector


cdef class EntityView(View):
    """One entity's component: live, and still valid when rows move."""

    cdef object read_field(self, Accessor accessor):
        store_of(self)
        accessor = self.layout.own(accessor)
        cdef Py_ssize_t row = 0
        cdef Column column = store_of(self).column_of(self.entity, self.layout.kind, &row)
        cdef char* place = column.place(accessor, row)
        if accessor.holds is not None:
            return store_of(self).handles.object_at((<int32_t*>place)[0])
        if not accessor.ndim:
            return accessor.read(place)
        vector = accessor.read_array(place, linked_class)
        vector._link = self, accessor
        return vector

    cdef int assign(self, Accessor accessor, value) except -1:
        if accessor.on_set is not None or accessor.holds is not None or accessor in self.layout.validated:
            return View.assign(self, accessor, value)
        checked = accessor.check(value)
        if accessor.is_per_row(checked):
            raise ValueError(f"{accessor.field.label} is {checks.show(value)}; one entity takes one value")
        cdef Py_ssize_t row = 0
        cdef Column column = store_of(self).column_of(self.entity, self.layout.kind, &row)
        accessor.write(column.place(accessor, row), checked)
        column.mark_entities(accessor.number, &self.entity, 1)
        return 0

    cdef IdList members(self, bint writes):
        cdef Py_ssize_t row = 0
        store_of(self).column_of(self.entity, self.layout.kind, &row)
        return IdList.single(self.entity)


@cython.final
@cython.freelist(8)
cdef class ColumnAccess:
    """A column that a query has handed to a game."""

    cdef Column column
    cdef bint is_readonly
    cdef list exposed  # the fields whose raw arrays it gave out


cdef inline ColumnAccess access_of(Values view):
    store_of(view)
    return <ColumnAccess>view.source


cdef class ColumnView(View):
    """One table's column, as a query yields it. Numeric fields are the table's own memory."""

    def __len__(self):
        return access_of(self).column.table.count

    def __getitem__(self, rows):
        """Return the view that `world.get` would give for these rows' entities."""
        return get(store_of(self), access_of(self).column.table.entities[rows], self.layout.kind)

    cdef object read_field(self, Accessor accessor):
        cdef ColumnAccess access = access_of(self)
        accessor = self.layout.own(accessor)
        if accessor.holds is not None:
            return frozen(store_of(self).handles.decode(access.column.view(accessor, False)))
        if not access.is_readonly:
            if access.exposed is None:
                access.exposed = [accessor]
            elif accessor not in access.exposed:
                access.exposed.append(accessor)
            expose(access.column, accessor)
        return access.column.view(accessor, not access.is_readonly)

    cdef int assign(self, Accessor accessor, value) except -1:
        if access_of(self).is_readonly or accessor.on_set or accessor.holds or accessor.is_color:
            return View.assign(self, accessor, value)
        values = self.read_field(accessor)
        try:
            values[...] = value  # free after `+=`: numpy skips a copy onto itself
        except ValueError:
            raise ValueError(
                f"{accessor.field.label} is {checks.show(value)}; give one value, or an array of shape {values.shape}"
            ) from None
        return 0

    cdef IdList members(self, bint writes):
        if access_of(self).is_readonly and writes:
            raise ValueError(f"{self.layout.kind.__name__} is read-only in this query; leave it out of readonly=")
        return ids_in(access_of(self).column.table)


cdef inline int expose(Column column, Accessor accessor) except -1:
    column.mark(accessor.number)
    column.exposed.add(accessor.name)
    return 0


cdef IdList ids_in(Table table):
    cdef IdList entities = IdList.empty(table.count)
    memcpy(entities.ids, table.ids, table.count * sizeof(int64_t))
    return entities


cdef inline IdList entities_of(Values view):
    store_of(view)
    return <IdList>(<tuple>view.source)[0]


cdef inline dict copies_of(Values view):
    store_of(view)
    return <dict>(<tuple>view.source)[1]


cdef class CopyView(View):
    """Many entities' component: fields are read-only copies, and methods act on the entities."""

    def __len__(self):
        return entities_of(self).count

    def __getitem__(self, rows):
        return get(store_of(self), entities_of(self).array()[rows], self.layout.kind)

    cdef object read_field(self, Accessor accessor):
        return copies_of(self)[accessor.name]

    cdef int assign(self, Accessor accessor, value) except -1:
        raise ValueError(
            f"{accessor.field.label} of many entities is a read-only copy; "
            f"write it with world.set(entities, {self.layout.kind.__name__}, {accessor.name}=...)"
        )

    cdef IdList members(self, bint writes):
        cdef IdList entities = store_of(self).ids.listed(entities_of(self))
        store_of(self).require(entities, self.layout.kind)
        return entities


cdef CopyView copy_view(Tables store, IdList entities, kind):
    cdef Layout layout = <Layout?>kind._layout
    selection = store.select(entities, kind)
    if layout.copy_view is None:
        layout.copy_view = view_class(CopyView, layout)
    copies = {}
    for name in kind._public:
        values = selection.get(name)
        copies[name] = frozen(values if kind._fields[name].holds is None else store.handles.decode(values))
    cdef CopyView view = <CopyView>new_view(CopyView, layout.copy_view, store, layout)
    view.source = entities, copies
    return view


cpdef tuple as_kinds(kinds):
    """Turn an argument that is one class or several into a tuple."""
    return (kinds,) if isinstance(kinds, type) else tuple(kinds)


@cython.final
cdef class Query:
    """Iterate to get a tuple of views for each matching table. A query can be kept and run again."""

    def __cinit__(self, Tables store not None, kinds, optional, without, readonly, changed):
        self.store = store
        self.yielded = (*kinds, *[kind for kind in optional if kind not in kinds])
        self.without = without
        self.readonly = readonly
        self.changed = changed
        self.tables = []
        for kind in (*self.yielded, *without, *readonly, *changed):
            if kind is not Entity and not is_array_kind(kind):
                name = kind.__name__ if isinstance(kind, type) else checks.show(kind)
                raise TypeError(f"{name} is not an array component class; for objects use world.objects(Class)")
        for kind in (*readonly, *changed):
            if kind not in self.yielded:
                raise ValueError(f"{kind.__name__} is not in this query; list it among the components too")
        self.required = frozenset(kinds) - {Entity, *optional}
        for kind in self.required:
            if kind._pooled(store) is not None:
                self.pooled = kind

    def count(self):
        if self.pooled is not None:
            return sum([len(records) for _, records in pools_of(self)])
        return sum([(<Table>table).count for table in self.matching()])

    def __iter__(self):
        return each_table(self) if self.pooled is None else each_pool(self)

    cdef object entities(self):
        """Return the ids in all its tables, as a new array."""
        if self.pooled is not None:
            raise ValueError(f"{self.pooled.__name__} records are not entities; loop over a query of them")
        return np.concatenate([np.zeros(0, np.int64), *[table.entities for table in self.matching()]])

    cdef list matching(self):
        cdef Table table
        if self.order is not self.store.order:
            self.order = self.store.order
            self.tables = []
            self.tables_seen = 0
        while self.tables_seen < len(self.order):
            table = <Table>self.order[self.tables_seen]
            self.tables_seen += 1
            if self.required <= table.columns.keys() and table.columns.keys().isdisjoint(self.without):
                self.tables.append(table)
        return self.tables


def each_table(Query query not None):
    cdef Tables store = query.store
    cdef Table table
    cdef tuple views
    loop = object()
    store.loops.add(loop)
    try:
        for table in query.matching():
            if table.count and (not query.changed or has_changed(query, table)):
                views = tuple([view_of(query, table, kind) for kind in query.yielded])
                try:
                    yield views
                finally:
                    give_back(views)
    finally:
        store.loops.discard(loop)
        store.settle()


cdef bint has_changed(Query query, Table table) except -1:
    for kind in query.changed:
        column = table.columns.get(kind)
        if column is not None and (<Column>column).changed_at() > query.store.last_run:
            return True
    return False


cdef object view_of(Query query, Table table, kind):
    if kind is entity_class:
        entities = ids_in(table).array()  # a copy, since games keep these and the rows may move
        cnp.PyArray_CLEARFLAGS(entities, cnp.NPY_ARRAY_WRITEABLE)
        return entities
    cdef Column column = <Column>table.columns.get(kind)
    if column is None:
        return None
    if column.layout.column_view is None:
        column.layout.column_view = view_class(ColumnView, column.layout)
    cdef ColumnView view = <ColumnView>new_view(ColumnView, column.layout.column_view, query.store, column.layout)
    cdef ColumnAccess access = ColumnAccess.__new__(ColumnAccess)
    access.column = column
    access.is_readonly = kind in query.readonly
    view.source = access
    return view


cdef int give_back(tuple views) except -1:
    """Mark the arrays again: a system that ran inside the loop may have seen them before the game had finished."""
    for view in views:
        if isinstance(view, ColumnView) and access_of(<Values>view).exposed is not None:
            for accessor in access_of(<Values>view).exposed:
                expose(access_of(<Values>view).column, <Accessor>accessor)
    return 0


def each_pool(Query query not None):
    for owner, records in pools_of(query):
        owners = frozen(np.full(len(records), owner))
        yield tuple([owners if kind is Entity else Records.of(kind, records) for kind in query.yielded])


cdef list pools_of(Query query):
    if set(query.yielded) - {query.pooled, Entity} or query.without or query.changed:
        raise ValueError(f"{query.pooled.__name__} records are not entities; query them alone or with Entity")
    return query.pooled._pooled(query.store)
