from libc.stdint cimport int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values
from mainframe_ecs.components.storage.bundle cimport Bundle, Signature
from mainframe_ecs.components.storage.event_log cimport EventLog
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport NO_TABLE, IdList, Ids, index_of
from mainframe_ecs.components.storage.table cimport Column, Table, Versions
from mainframe_ecs.components.storage.tree cimport Tree


cdef class Tables:
    cdef readonly Ids ids
    cdef readonly Tree tree
    cdef readonly Handles handles
    cdef readonly EventLog events
    cdef readonly object objects
    cdef readonly list tables  # by number
    cdef readonly list order  # the tables in use, as queries meet them; a new list after any change but an addition
    cdef readonly dict ranks  # by title, the place in that order of each table that has been in use
    cdef public int64_t layout  # the version of the last structural change
    cdef public int64_t last_run  # inside a system, the version at which it last ran
    cdef readonly set loops  # the query loops in progress
    cdef readonly dict columns_by_kind
    cdef dict objects_by_entity
    cdef dict versions_by_kind
    cdef dict services
    cdef list signatures  # by table
    cdef Signature no_components
    cdef int holds
    cdef object __weakref__

    cdef inline Table table_of(self, int64_t entity):
        """Return a live entity's table, or None if it has none yet."""
        cdef int number = self.ids.table_at[index_of(entity)]
        return None if number == NO_TABLE else <Table>self.tables[number]

    cpdef object service(self, make)
    cpdef Versions versions(self, kind)
    cpdef list columns(self, kind)
    cpdef int settle(self) except -1
    cpdef int release(self) except -1
    cdef Column column_of(self, int64_t entity, kind, Py_ssize_t* row)
    cdef bint holds_one(self, int64_t entity, kind) except -1
    cdef IdList having(self, IdList entities, kind, bint wanted)
    cdef int require(self, IdList entities, kind) except -1
    cdef list by_table(self, IdList entities)
    cpdef Table table_for(self, Signature signature)
    cdef int put_in_order(self, Table table) except -1
    cdef Signature signature_of(self, Table table)
    cdef int assign(self, IdList entities, Layout layout, dict checked) except -1
    cdef int write_field(self, IdList entities, Layout layout, Accessor accessor, checked) except -1
    cdef int add_now(self, IdList entities, Bundle bundle) except -1
    cdef int write_record(self, Column column, IdList entities, Values record) except -1
    cdef int remove_now(self, IdList entities, tuple kinds) except -1
    cdef int despawn_now(self, IdList entities) except -1
    cdef object lacks(self, int64_t entity, kind)


cpdef bint is_array_kind(kind) noexcept
