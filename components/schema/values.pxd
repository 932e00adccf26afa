cimport cython
from libc.stdint cimport int64_t


cdef enum Number:
    BOOL
    INT8
    INT16
    INT32
    INT64
    UINT8
    UINT16
    UINT32
    FLOAT32
    FLOAT64
    RARE  # numpy converts the other types


@cython.final
cdef class Accessor:
    cdef readonly object field
    cdef readonly str name
    cdef readonly Py_ssize_t number  # the field's place in its record
    cdef Number type
    cdef Py_ssize_t ndim
    cdef Py_ssize_t items  # how many numbers one value has
    cdef Py_ssize_t size  # the bytes of one value in a column
    cdef object dtype
    cdef object default
    cdef bytes default_bytes
    cdef object holds
    cdef object enum
    cdef object convert
    cdef object on_set
    cdef bint is_color
    cdef bint is_entity
    cdef bint is_float
    cdef double low
    cdef double high

    cpdef object check(self, value)
    cdef object check_number(self, value)
    cdef object check_vector(self, value)
    cdef bint is_per_row(self, checked) noexcept
    cdef object read(self, const char* place)
    cdef object read_array(self, const char* place, kind)
    cdef int write(self, char* place, checked) except -1
    cdef double get_item(self, const char* place, Py_ssize_t item) except? -1
    cdef int put_item(self, char* place, Py_ssize_t item, double value) except -1


@cython.final
cdef class Layout:
    cdef readonly object kind
    cdef readonly tuple accessors
    cdef readonly dict by_name
    cdef tuple positional
    cdef tuple required
    cdef tuple validated
    cdef list defaults
    cdef object validate
    cdef object stored
    cdef object entity_view  # these are made when they are first needed
    cdef object column_view
    cdef object copy_view

    cdef inline Accessor own(self, Accessor accessor):
        """Return this class's accessor for a field. The one given may belong to a base class."""
        if accessor.number < len(self.accessors) and self.accessors[accessor.number] is accessor:
            return accessor
        return <Accessor>self.by_name[accessor.name]

    cpdef Accessor public_field(self, name)
    cdef Values holding(self, list values)


cdef class Values:
    cdef Layout layout
    cdef list values  # by field number; None in a view
    # What a view shows. Python could not join a component that has slots to a view class with fields of its own.
    cdef object store
    cdef object source
    cdef int64_t entity

    cdef object read_field(self, Accessor accessor)
    cdef Values plain(self)
    cdef Values detached(self)
    cdef Values take(self, rows)
    cdef int require_rows(self, Py_ssize_t count) except -1


cdef inline bint is_integer(Number type) noexcept:
    return INT8 <= type <= UINT32


cdef inline int64_t whole_at(Number type, const char* place) noexcept:
    if type == INT64:
        return (<const int64_t*>place)[0]
    if type == INT32:
        return (<const int*>place)[0]
    if type == UINT32:
        return (<const unsigned int*>place)[0]
    if type == INT16:
        return (<const short*>place)[0]
    if type == UINT16:
        return (<const unsigned short*>place)[0]
    if type == INT8:
        return (<const signed char*>place)[0]
    return (<const unsigned char*>place)[0]
