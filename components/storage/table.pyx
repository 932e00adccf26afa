"""Tables: the rows of all the entities that have one set of array components.

A column is one component's part of a table: a numpy structured array that is laid out field by field, so
that each field is contiguous. Rows `0 : table.count` are live, and removing a row moves a later one into it.
A pointer into a table is valid until the next structural change.
"""

import numpy as np

from mainframe_ecs.components.math.arrays import as_slice, grown
from mainframe_ecs.components.storage.ids import INDEX

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.ndarrays cimport first_rows
from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport IdList, Ids, index_of

cnp.import_array()

cdef int64_t last_version = 0


cpdef int64_t stamp() noexcept:
    """Return a version that is later than every version so far."""
    global last_version
    last_version += 1
    return last_version


cdef void* zeroed(Py_ssize_t count, size_t size) except NULL:
    cdef void* memory = PyMem_Calloc(count + 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
cdef class Journal:
    """The indices of the entities that changed last, for readers whose work should follow what changed.

    A reader remembers the `count` that it has read up to. If it has fallen too far behind, it starts afresh.
    """

    cdef void note(self, const int64_t* entities, Py_ssize_t count) noexcept:
        cdef Py_ssize_t place
        if count > JOURNAL_LENGTH:
            self.count += count
            return
        # Writing a component notes the same entities once for each field.
        cdef bint is_repeat = self.count - count >= self.read_up_to
        for place in range(count if is_repeat else 0):
            is_repeat &= self.index_at(self.count - count + place) == index_of(entities[place])
        for place in range(0 if is_repeat else count):
            self.indices[self.count % JOURNAL_LENGTH] = <int32_t>index_of(entities[place])
            self.count += 1

    cdef bint reaches_back_to(self, int64_t note) noexcept:
        """Whether every note from one on is still here. A reader asks this before each reading."""
        self.read_up_to = self.count
        return note >= 0 and self.count - note <= JOURNAL_LENGTH


@cython.final
cdef class Versions:
    """When things last changed: anything (`latest`), the set and order of the rows (`layout`), and each field."""

    def __cinit__(self, kind not None):
        self.fields = <Layout?>kind._layout
        self.by_field = <int64_t*>zeroed(len(self.fields.accessors), sizeof(int64_t))

    def __dealloc__(self):
        PyMem_Free(self.by_field)

    cpdef int64_t field(self, str name) except -1:
        """Return when a field was last written."""
        return self.by_field[(<Accessor>self.fields.by_name[name]).number]

    def of(self, *names):
        """Return when any of some fields was last written, or the rows last changed."""
        cdef int64_t latest = self.layout
        for name in names:
            latest = max(latest, self.field(name))
        return latest


@cython.final
cdef class Column:
    def __cinit__(self, Table table not None, kind not None, Versions kind_versions not None):
        self.table = table
        self.kind = kind
        self.layout = <Layout?>kind._layout
        self.versions = Versions(kind)
        self.kind_versions = kind_versions
        self.exposed = set()
        self.arrays = {}
        self.data = <char**>zeroed(len(self.layout.accessors), sizeof(char*))

    def __dealloc__(self):
        PyMem_Free(self.data)

    cdef void* pointer(self, str name) except NULL:
        """Return where a field's values start."""
        return self.data[(<Accessor>self.layout.by_name[name]).number]

    def read(self, str name):
        return self.view(<Accessor>self.layout.by_name[name], True)

    def write(self, str name):
        """Return the same view as `read`, and mark the field as changed."""
        self.touch(name)
        return self.read(name)

    def complex(self, str name):
        """Return a `Vec2` field as complex numbers."""
        return self.read(name).view(np.complex128)[:, 0]

    def row_values(self, Py_ssize_t row):
        """Return one row as plain Python values, which are far quicker to compute with."""
        return {name: each.item(row) if each.ndim == 1 else each[row].tolist() for name, each in self.arrays.items()}

    cpdef int touch(self, str name) except -1:
        self.mark((<Accessor>self.layout.by_name[name]).number)
        return 0

    cdef void mark(self, Py_ssize_t number) noexcept:
        """Mark a field as changed in any of the rows."""
        self.mark_entities(number, NULL, 0)
        self.versions.unlisted = self.kind_versions.unlisted = self.versions.latest

    cdef void mark_entities(self, Py_ssize_t number, const int64_t* entities, Py_ssize_t count) noexcept:
        cdef int64_t now = stamp()
        if self.kind_versions.journal is not None:
            self.kind_versions.journal.note(entities, count)
        self.versions.by_field[number] = self.versions.latest = now
        self.kind_versions.by_field[number] = self.kind_versions.latest = now

    cdef object view(self, Accessor accessor, bint writable):
        """Return the live rows of a field, with no copy."""
        return first_rows(self.arrays[accessor.name], self.table.count, writable)

    cdef int fill(self, IdList entities, Accessor accessor, checked, Handles handles) except -1:
        """Write one field of some entities, whose rows are known: one value for all, or an array with one for each."""
        if not entities.count:
            return 0
        self.mark_entities(accessor.number, entities.ids, entities.count)
        if accessor.is_per_row(checked):
            rows = entities.row_index()
            self.arrays[accessor.name][rows] = checked if accessor.holds is None else handles.encode(checked)
            return 0
        cdef char* first = self.place(accessor, entities.rows[0])
        if accessor.holds is None:
            accessor.write(first, checked)
        else:
            (<int32_t*>first)[0] = <int32_t>handles.handle_of(checked)
        if entities.count > 1:
            copy_rows(self.data[accessor.number], entities.rows + 1, first, NULL, entities.count - 1, accessor.size)
        return 0

    cdef int resize(self, Py_ssize_t capacity) except -1:
        cdef Accessor accessor
        fields = self.kind._fields
        shapes = [(name, spec.dtype, (capacity, *spec.shape)) for name, spec in fields.items()]
        block = np.zeros((), np.dtype(shapes, align=True))
        for name in self.arrays:
            block[name][:self.table.count] = self.read(name)
        self.arrays = {name: block[name] for name in fields}
        for accessor in self.layout.accessors:
            self.data[accessor.number] = cnp.PyArray_BYTES(self.arrays[accessor.name])
        return 0


@cython.final
cdef class Table:
    def __cinit__(self, Py_ssize_t number, dict kinds not None):
        """`kinds` has the components, each with its versions in the whole world."""
        self.number = number
        self.rank = -1
        self.columns = {kind: Column(self, kind, versions) for kind, versions in kinds.items()}
        self.column_list = tuple(self.columns.values())
        self.id_array = np.zeros(0, np.int64)
        self.reserve(8)

    @property
    def entities(self):
        return self.id_array[:self.count]

    @property
    def indices(self):
        """Each row's place in the arrays that go by entity index."""
        if self.known_indices is None:
            self.known_indices = as_slice(self.entities & INDEX)
        return self.known_indices

    cdef int reserve(self, Py_ssize_t extra) except -1:
        cdef Column column
        if self.count + extra > self.capacity:
            capacity = max(self.count + extra, self.capacity * 3 // 2)
            for column in self.column_list:
                column.resize(capacity)
            self.id_array = grown(self.id_array, capacity)
            self.ids = <int64_t*>cnp.PyArray_DATA(self.id_array)
            self.capacity = capacity
        return 0

    cdef int append(self, IdList entities, Table source, Ids ids) except -1:
        """Give entities rows here. They bring what they can from `source`, and the caller fills in the rest."""
        cdef Py_ssize_t start = self.count, place, number, size
        cdef Column column, old
        self.reserve(entities.count)
        if source is not None:
            for column in self.column_list:
                old = <Column>source.columns.get(column.kind)
                if old is None:
                    continue
                for number in range(len(column.layout.accessors)):
                    size = (<Accessor>column.layout.accessors[number]).size
                    gather(column.data[number] + start * size, old.data[number], entities.rows, entities.count, size)
                column.versions.unlisted = max(column.versions.unlisted, old.versions.unlisted)
                if old.exposed:
                    column.exposed.update(old.exposed)
            for old in source.column_list:
                if old.kind_versions.journal is not None and old.kind not in self.columns:
                    old.kind_versions.journal.note(entities.ids, entities.count)
            source.remove(entities, ids)
        for place in range(entities.count):
            self.ids[start + place] = entities.ids[place]
            entities.rows[place] = <int32_t>(start + place)
            ids.table_at[index_of(entities.ids[place])] = <int32_t>self.number
            ids.row_at[index_of(entities.ids[place])] = <int32_t>(start + place)
        self.set_count(start + entities.count)
        return 0

    cdef int remove(self, IdList entities, Ids ids) except -1:
        """Remove the distinct rows of some entities, and move the last rows into the holes."""
        cdef Py_ssize_t end = self.count - entities.count, mover = end, count = 0, place, number, size
        cdef IdList holes = IdList.empty(entities.count), movers = IdList.empty(entities.count)
        cdef Column column
        for place in range(entities.count):
            self.ids[entities.rows[place]] = 0
        for place in range(entities.count):
            if entities.rows[place] < end:
                while not self.ids[mover]:
                    mover += 1
                holes.rows[count] = entities.rows[place]
                movers.rows[count] = <int32_t>mover
                self.ids[entities.rows[place]] = self.ids[mover]
                ids.row_at[index_of(self.ids[mover])] = entities.rows[place]
                mover += 1
                count += 1
        if count:
            for column in self.column_list:
                for number in range(len(column.layout.accessors)):
                    size = (<Accessor>column.layout.accessors[number]).size
                    copy_rows(column.data[number], holes.rows, column.data[number], movers.rows, count, size)
        self.set_count(end)
        return 0

    def reorder(self, order, Ids ids not None):
        """Rearrange the rows: `order` has the old row for each new one."""
        cdef Column column
        for array in [self.entities, *[column.read(name) for column in self.column_list for name in column.arrays]]:
            array[...] = array.take(order, axis=0)
        ids.row[self.entities & INDEX] = np.arange(self.count)
        self.set_count(self.count)

    cdef void set_count(self, Py_ssize_t count) noexcept:
        cdef int64_t now = stamp()
        cdef Column column
        self.count = count
        self.version = now
        self.known_indices = None
        for column in self.column_list:
            column.versions.layout = column.versions.latest = now
            column.kind_versions.layout = column.kind_versions.latest = now


cdef inline void copy_value(char* to, const char* source, Py_ssize_t size) noexcept nogil:
    # With a constant size, the compiler makes a single move in place of a call.
    if size == 1:
        memcpy(to, source, 1)
    elif size == 4:
        memcpy(to, source, 4)
    elif size == 8:
        memcpy(to, source, 8)
    elif size == 16:
        memcpy(to, source, 16)
    else:
        memcpy(to, source, size)


cdef inline void gather(
    char* to, const char* source, const int32_t* rows, Py_ssize_t count, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(count):
        copy_value(to + place * size, source + rows[place] * size, size)


cdef inline void copy_rows(
    char* to, const int32_t* rows, const char* source, const int32_t* source_rows, Py_ssize_t count, Py_ssize_t size
) noexcept nogil:
    """Without `source_rows`, `source` is one value for all the rows."""
    cdef Py_ssize_t place
    for place in range(count):
        copy_value(to + rows[place] * size, source + (source_rows[place] * size if source_rows else 0), size)
