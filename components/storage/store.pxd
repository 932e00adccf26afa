cimport cython
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.schema.values cimport Layout
from mainframe_ecs.components.storage.bundle cimport Bundle, Signature
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.lifecycle cimport Lifecycle
from mainframe_ecs.components.storage.tables cimport Tables


cdef enum Action:
    ADD
    REMOVE
    DESPAWN
    EDIT


@cython.final
cdef class Change:
    cdef Action action
    cdef IdList entities
    cdef Bundle bundle  # what is added
    cdef tuple kinds  # what is removed, or the one component that is edited
    cdef object edit  # a function of the entities that are still alive
    cdef int depth  # how many handlers led to it


@cython.final
cdef class Store(Tables):
    cdef public double time
    cdef public double time_error
    cdef public bint in_tick
    cdef public bint paused
    cdef readonly Lifecycle lifecycle
    cdef list waiting  # the changes, of which the first `applied` have been made
    cdef Py_ssize_t applied
    cdef set promised  # the identities of the objects that they add
    cdef object plans  # by index, one more than the number of the signature that waiting changes lead to, or 0
    cdef int32_t* plan_at
    cdef Py_ssize_t plan_count
    cdef bint has_plans
    cdef dict awaited  # by component, the entities for which the first `indexed` changes name it
    cdef Py_ssize_t indexed
    cdef list despawned  # in this tick, and not yet in `despawned_ids`
    cdef set despawned_ids

    cdef IdList spawn_list(self, Py_ssize_t count, Bundle bundle, IdList parents, name)
    cpdef int despawn(self, entities) except -1
    cdef int add_to(self, IdList entities, Bundle bundle) except -1
    cdef int remove_from(self, IdList entities, tuple kinds) except -1
    cdef int overwrite(self, IdList entities, Bundle bundle) except -1
    cdef int set_fields(self, IdList entities, Layout layout, dict values) except -1
    cdef int submit(self, Change change) except -1
    cdef int plan(self, IdList entities, Signature signature) except -1
    cdef Signature future_of(self, int64_t entity)
    cdef list by_future(self, IdList entities)
    cdef int check_objects(self, Bundle bundle, IdList entities, Py_ssize_t count) except -1
    cdef int apply_waiting(self) except -1
    cdef int apply(self, Change change) except -1
    cdef int forget_despawned(self) except -1
    cdef void advance_time(self, double dt) noexcept
