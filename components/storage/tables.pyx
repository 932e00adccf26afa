"""All the tables of a world: finding an entity's row, and making a change at once.

The changes here trust their arguments. `Store`, which builds on this, checks them and decides when they are made.
"""

from operator import attrgetter

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import MissingComponentError
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection

cimport numpy as cnp
from cpython.type cimport PyType_IsSubtype
from libc.stdint cimport int32_t, int64_t, uint8_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values
from mainframe_ecs.components.storage.bundle cimport Bundle, Signature
from mainframe_ecs.components.storage.event_log cimport EventLog
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport NO_TABLE, IdList, Ids, id_list, index_of
from mainframe_ecs.components.storage.table cimport Column, Table, Versions, stamp
from mainframe_ecs.components.storage.tree cimport Tree

cnp.import_array()

cdef type component_class = Component


cdef inline Py_ssize_t bucket_of(Ids ids, int64_t entity) noexcept:
    """Entities that have no table yet come first."""
    return ids.table_at[index_of(entity)] - NO_TABLE


cdef list split_by_table(IdList entities, Ids ids):
    """A counting sort, so each part keeps the order of the whole. The rows have been noted."""
    cdef Py_ssize_t place, bucket
    cdef Py_ssize_t last_bucket = 0
    cdef IdList part
    for place in range(entities.count):
        last_bucket = max(last_bucket, bucket_of(ids, entities.ids[place]))
    cdef cnp.ndarray count_array = np.zeros(last_bucket + 1, np.intp)
    cdef cnp.npy_intp* counts = <cnp.npy_intp*>cnp.PyArray_DATA(count_array)
    for place in range(entities.count):
        counts[bucket_of(ids, entities.ids[place])] += 1

    cdef list parts = [None] * (last_bucket + 1)
    for bucket in range(last_bucket + 1):
        if counts[bucket]:
            part = parts[bucket] = IdList.empty(counts[bucket])
            part.places = cnp.PyArray_EMPTY(1, &counts[bucket], cnp.NPY_INTP, 0)
            part.count = 0
    for place in range(entities.count):
        part = <IdList>parts[bucket_of(ids, entities.ids[place])]
        part.ids[part.count] = entities.ids[place]
        part.rows[part.count] = entities.rows[place]
        (<cnp.npy_intp*>cnp.PyArray_DATA(<cnp.ndarray>part.places))[part.count] = place
        part.count += 1

    parts = [part for part in parts if part is not None]
    if entities.places is not None:
        for part in parts:
            part.places = entities.places.take(part.places)
    return parts


cpdef bint is_array_kind(kind) noexcept:
    return isinstance(kind, type) and PyType_IsSubtype(<type>kind, component_class)


cdef class Tables:
    def __cinit__(self):
        self.ids = Ids()
        self.tree = Tree(self.ids)
        self.handles = Handles()
        self.events = EventLog()
        self.tables = []
        self.order = []
        self.ranks = {}
        self.loops = set()
        self.columns_by_kind = {}
        self.objects_by_entity = {}
        self.versions_by_kind = {}
        self.services = {}
        self.signatures = []
        self.no_components = Signature()

    cpdef object service(self, make):
        """Return this store's one instance of a class that holds a system's state."""
        found = self.services.get(make)
        if found is None:
            found = self.services[make] = make(self)
        return found

    cpdef Versions versions(self, kind):
        """Return a live record of when a component last changed in any table."""
        found = self.versions_by_kind.get(kind)
        if found is None:
            found = self.versions_by_kind[kind] = Versions(kind)
        return <Versions>found

    cpdef list columns(self, kind):
        """Return the component's column in each table that has rows."""
        return [column for column in <list>self.columns_by_kind.get(kind, []) if (<Column>column).table.count]

    # Waiting. Code that keeps rows while a game's code may run calls `hold`, and later `release`.

    @property
    def is_held(self):
        """Whether structural changes have to wait, as they do in a query loop."""
        return self.holds > 0 or len(self.loops) > 0

    def hold(self):
        self.holds += 1

    cpdef int release(self) except -1:
        self.holds -= 1
        return self.settle()

    cpdef int settle(self) except -1:
        """Do what has waited, unless it must wait still."""
        return 0

    # Finding

    cdef Column column_of(self, int64_t entity, kind, Py_ssize_t* row):
        if not self.ids.alive(entity):
            raise self.ids.dead(entity)
        cdef Table table = self.table_of(entity)
        column = None if table is None else table.columns.get(kind)
        if column is None:
            raise self.lacks(entity, kind)
        row[0] = self.ids.row_at[index_of(entity)]
        return <Column>column

    def locate(self, entity, kind):
        """Return one entity's column and row."""
        cdef Py_ssize_t row = 0
        column = self.column_of(self.ids.living(entity), kind, &row)
        return column, row

    cdef bint holds_one(self, int64_t entity, kind) except -1:
        """Whether a live entity has a component, of either kind."""
        if not is_array_kind(kind):
            return entity in self.objects_by_entity and self.objects.get(entity, kind) is not None
        cdef Table table = self.table_of(entity)
        return table is not None and kind in table.columns

    def has(self, entities, kind):
        """Return, for each of an array of ids, whether it has a component. A dead one has none."""
        cdef IdList ids = id_list(entities)
        result = np.zeros(ids.count, bool)
        cdef uint8_t[::1] found = result.view(np.uint8)
        cdef Py_ssize_t place, table, last_table = -2
        cdef bint is_array = is_array_kind(kind), holds = False
        for place in range(ids.count):
            if self.ids.alive(ids.ids[place]):
                table = self.ids.table_at[index_of(ids.ids[place])]
                if table != last_table or not is_array:
                    holds = self.holds_one(ids.ids[place], kind)
                    last_table = table
                found[place] = holds
        return result

    cdef IdList having(self, IdList entities, kind, bint wanted):
        """Return the live ones that have a component or, if not `wanted`, that lack it."""
        cdef IdList found = IdList.empty(entities.count)
        cdef Py_ssize_t place
        found.count = 0
        for place in range(entities.count):
            if self.ids.alive(entities.ids[place]) and self.holds_one(entities.ids[place], kind) == wanted:
                found.ids[found.count] = entities.ids[place]
                found.count += 1
        return found

    cdef int require(self, IdList entities, kind) except -1:
        """Check that live entities all have a component."""
        cdef Py_ssize_t place, table, last_table = -2
        cdef bint is_array = is_array_kind(kind)
        for place in range(entities.count):
            table = self.ids.table_at[index_of(entities.ids[place])]
            if (table != last_table or not is_array) and not self.holds_one(entities.ids[place], kind):
                raise self.lacks(entities.ids[place], kind)
            last_table = table
        return 0

    cdef list by_table(self, IdList entities):
        """Split live entities by their tables, in the tables' order, and note each one's row."""
        cdef Py_ssize_t place, index
        cdef bint is_together = True
        for place in range(entities.count):
            index = index_of(entities.ids[place])
            entities.rows[place] = self.ids.row_at[index]
            is_together &= self.ids.table_at[index] == self.ids.table_at[index_of(entities.ids[0])]
        if is_together:
            return [entities] if entities.count else []
        return split_by_table(entities, self.ids)

    def select(self, entities, kind):
        cdef IdList chosen = self.ids.listed(entities), part
        cdef Py_ssize_t row = 0
        parts = []
        for part in self.by_table(chosen):
            column = self.column_of(part.ids[0], kind, &row)
            rows = part.row_index()
            parts.append((column, rows, slice(None) if part is chosen else part.places))
        return Selection(self, kind, chosen.array(), parts)

    def select_all(self, kind):
        cdef Column column
        cdef Py_ssize_t start = 0
        parts = []
        entities = [np.zeros(0, np.int64)]
        for column in self.columns(kind):
            parts.append((column, slice(0, column.table.count), slice(start, start + column.table.count)))
            entities.append(column.table.entities)
            start += column.table.count
        return Selection(self, kind, np.concatenate(entities), parts)

    def field_of(self, IdList entities not None, kind, str name):
        """Return a copy of one field: its value for one entity, or else an array."""
        cdef Accessor accessor = <Accessor>(<Layout?>kind._layout).by_name[name]
        cdef Py_ssize_t row = 0
        if entities.count != 1:
            values = self.select(entities, kind).get(name)
            return values if accessor.holds is None else self.handles.decode(values)
        cdef char* place = self.column_of(entities.ids[0], kind, &row).place(accessor, row)
        if accessor.holds is not None:
            return self.handles.object_at((<int32_t*>place)[0])
        return accessor.read_array(place, np.ndarray) if accessor.ndim else accessor.read(place)

    cpdef Table table_for(self, Signature signature):
        if signature.table is None:
            ordered = sorted(signature.kinds, key=name_and_module)
            signature.table = Table(len(self.tables), {kind: self.versions(kind) for kind in ordered})
            self.tables.append(signature.table)
            self.signatures.append(signature)
        if signature.table.rank < 0:
            self.put_in_order(signature.table)
        return signature.table

    cdef int put_in_order(self, Table table) except -1:
        """A table goes last, unless a restored world had it before some that are here already."""
        cdef Column column
        cdef set taken = {(<Table>each).rank for each in self.order}
        title = " ".join([kind.__name__ for kind in table.columns])
        while self.ranks.get(title) in taken:  # two classes have one name
            title += "'"
        table.rank = self.ranks.setdefault(title, len(self.ranks))
        cdef bint is_last = not self.order or (<Table>self.order[len(self.order) - 1]).rank < table.rank
        if is_last:
            self.order.append(table)
        else:
            self.order = sorted([*self.order, table], key=attrgetter("rank"))
        for column in table.column_list:
            columns = self.columns_by_kind.setdefault(column.kind, [])
            columns.append(column)
            if not is_last:
                columns.sort(key=attrgetter("table.rank"))
        return 0

    def arrange(self, list titles not None):
        """While the tables are empty, say in which order tables will come once they have rows."""
        cdef Table table
        if titles == list(self.ranks):
            return
        if any([table.count for table in self.order]):
            raise RuntimeError("tables can be arranged only while they are empty")
        for table in self.order:
            table.rank = -1
        self.order = []
        self.ranks = {title: rank for rank, title in enumerate(dict.fromkeys(titles))}
        for columns in self.columns_by_kind.values():
            columns.clear()

    cdef Signature signature_of(self, Table table):
        return self.no_components if table is None else <Signature>self.signatures[table.number]

    # Changing

    def assign_checked(self, entities, kind, dict checked not None):
        self.assign(self.ids.listed(entities), <Layout?>kind._layout, checked)

    cdef int assign(self, IdList entities, Layout layout, dict checked) except -1:
        """Set some fields of live entities as a game does, so that the component's own rules apply."""
        cdef Accessor accessor
        self.require(entities, layout.kind)
        self.holds += 1  # a handler that ran between two fields could move these rows
        try:
            for accessor in layout.validated:
                if accessor.name in checked:
                    layout.kind._validate_change(self, entities, checked)
                    break
            # Some fields' rules read others, so they are set in the order in which they are declared.
            for accessor in layout.accessors if len(checked) > 1 else [layout.by_name[name] for name in checked]:
                if accessor.name in checked:
                    self.write_field(entities, layout, accessor, checked[accessor.name])
        finally:
            self.release()
        return 0

    cdef int write_field(self, IdList entities, Layout layout, Accessor accessor, checked) except -1:
        cdef IdList part
        cdef Py_ssize_t row = 0
        if accessor.on_set is not None:
            accessor.on_set(self, entities, checked)
            return 0
        for part in self.by_table(entities):
            own = checked[part.places] if part is not entities and accessor.is_per_row(checked) else checked
            self.column_of(part.ids[0], layout.kind, &row).fill(part, accessor, own, self.handles)
        return 0

    cdef int add_now(self, IdList entities, Bundle bundle) except -1:
        """Add or overwrite components. Entities that have gone since the change was asked for are passed over."""
        cdef IdList part
        cdef Table source, target
        cdef Column column
        cdef Values record
        entities = self.ids.survivors(entities)
        for part in self.by_table(entities):
            source = self.table_of(part.ids[0])
            target = self.table_for(self.signature_of(source).joined(bundle))
            if target is not source:
                target.append(part, source, self.ids)
                self.layout = stamp()
            for column in target.column_list:
                record = bundle.find(column.layout)
                if record is not None:
                    self.write_record(column, part, record if part.places is None else record.take(part.places))
                elif target is not source and (source is None or column.kind not in source.columns):
                    self.write_record(column, part, bundle.default_for(column.layout))
        if not entities.count:
            return 0
        for component in bundle.objects:
            self.objects.add(entities.array().tolist(), component)
            self.layout = stamp()
            if isinstance(component, ObjectComponent):
                component._attached(self, entities.ids[0])
        return 0

    cdef int write_record(self, Column column, IdList entities, Values record) except -1:
        cdef Py_ssize_t number, start = 0, place
        for number in range(len(record.values)):
            column.fill(entities, <Accessor>column.layout.accessors[number], record.values[number], self.handles)
        if column.layout.stored is not None:
            for place in range(1, entities.count + 1):
                if place == entities.count or entities.rows[place] != entities.rows[place - 1] + 1:
                    column.layout.stored(self, column, entities.rows[start], entities.rows[place - 1] + 1)
                    start = place
        return 0

    cdef int remove_now(self, IdList entities, tuple kinds) except -1:
        """Remove components from distinct entities."""
        cdef IdList part
        cdef Table source
        cdef Signature signature
        entities = self.ids.survivors(entities)
        for part in self.by_table(entities):
            source = self.table_of(part.ids[0])
            signature = self.signature_of(source)
            for kind in kinds:
                signature = signature.removing(kind)
            if signature.table is not source:
                self.table_for(signature).append(part, source, self.ids)
                self.layout = stamp()
        for kind in kinds:
            if not is_array_kind(kind):
                self.objects.remove(entities.array().tolist(), kind)
                self.layout = stamp()
        return 0

    cdef int despawn_now(self, IdList entities) except -1:
        """Despawn distinct live entities, among which are all their descendants."""
        cdef IdList part
        cdef Table table
        cdef Py_ssize_t place
        if self.objects_by_entity:
            for place in range(entities.count):
                if entities.ids[place] in self.objects_by_entity:
                    self.objects.forget(entities.ids[place])
        for part in self.by_table(entities):
            table = self.table_of(part.ids[0])
            if table is not None:
                table.remove(part, self.ids)
        self.tree.remove(entities)
        self.ids.release(entities)
        self.layout = stamp()
        return 0

    def handles_in_use(self):
        return [
            column.read(name)
            for kind, columns in self.columns_by_kind.items()
            for name, spec in kind._fields.items()
            if spec.holds is not None
            for column in columns
        ]

    # Messages

    def describe(self, entity):
        name = self.tree.names.get(entity & INDEX)
        return f"entity {entity}" if name is None else f"entity {entity} ({name!r})"

    cdef object lacks(self, int64_t entity, kind):
        if self.table_of(entity) is None:
            cure = "it was spawned in a query loop, so use it after that loop ends"
        else:
            cure = f"add one with world.add(entity, {kind.__name__}(...)), or ask world.has first"
        return MissingComponentError(f"{self.describe(entity)} has no {kind.__name__}; {cure}")

    def require_valid(self, Column column not None, str name):
        """Report NaN, or a value past the field's limits, that a game wrote into a raw array."""
        spec = column.kind._fields[name]
        values = column.read(name)
        valid = (values >= spec.low) & (values <= spec.high)
        if not valid.all():
            row = int(np.argwhere(~valid)[0][0])
            cure = f"from {spec.low:g} to {spec.high:g}"
            if not np.isfinite(values[row]).all():
                cure = "that is finite, and look for a division by zero in the system that wrote it"
            raise ValueError(
                f"{spec.label} of {self.describe(column.table.entities.item(row))} is "
                f"{checks.show(values[row])}; set a value {cure}"
            )


def name_and_module(kind):
    return kind.__name__, kind.__module__
