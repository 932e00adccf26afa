"""The values of a record, and how each field's value is checked and moved into and out of memory.

An accessor accepts the common forms of a value itself. Anything else, and so every error, goes to its `Field`.
"""

import numpy as np

from mainframe_ecs.components.schema import checks

cimport cython
cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject, PyTypeObject
from libc.math cimport isfinite
from libc.stdint cimport int64_t
from libc.string cimport memcmp, memcpy

from mainframe_ecs.components.math.ndarrays cimport new_vector

cnp.import_array()

REQUIRED = object()  # the default of a field that has none

cdef object numpy_bool = np.bool_
cdef object numpy_integer = np.integer
cdef dict NUMBERS = {
    np.dtype(np.bool_): BOOL,
    np.dtype(np.int8): INT8,
    np.dtype(np.int16): INT16,
    np.dtype(np.int32): INT32,
    np.dtype(np.int64): INT64,
    np.dtype(np.uint8): UINT8,
    np.dtype(np.uint16): UINT16,
    np.dtype(np.uint32): UINT32,
    np.dtype(np.float32): FLOAT32,
    np.dtype(np.float64): FLOAT64,
}


@cython.final
cdef class Accessor:
    """One field of one class. It is also the descriptor through which records and views show that field."""

    def __init__(self, field, Py_ssize_t number=0):
        self.field = field
        self.name = field.name
        self.number = number
        self.dtype = field.dtype
        self.type = NUMBERS.get(field.dtype, RARE)
        self.ndim = len(field.shape)
        self.items = int(np.prod(field.shape))
        self.size = self.items * field.dtype.itemsize
        self.default = field.default
        self.holds = field.holds
        self.enum = field.enum
        self.convert = field.convert
        self.on_set = field.on_set
        self.is_color = field.is_color
        self.is_entity = field.is_entity
        self.is_float = field.dtype.kind == "f"
        self.low = field.low
        self.high = field.high
        if self.holds is None and self.default is not None and self.default is not REQUIRED:
            self.default_bytes = np.asarray(self.default, self.dtype).tobytes()

    def __get__(self, record, kind):
        if record is None:
            return self.field
        return (<Values?>record).read_field(self)

    def __set__(self, record, value):
        cdef Values own = <Values?>record
        require_values(own)
        own.values[own.layout.own(self).number] = self.check(value)

    cpdef object check(self, value):
        """Return a private copy of one value, or of an array with a value for each row."""
        if self.convert is not None:
            value = self.convert(value, self.field.label)
        if self.holds is not None:
            if not cnp.PyArray_Check(value) and isinstance(value, self.holds):
                return value
            return self.field.checked_objects(value)
        checked = None
        if self.ndim == 0:
            checked = self.check_number(value)
        elif self.ndim == 1 and self.is_float and self.type != RARE:
            checked = self.check_vector(value)
        return self.field.checked_numbers(value) if checked is None else checked

    cdef object check_number(self, value):
        """Return None for anything but a plain number that the field accepts."""
        cdef double number
        cdef int overflow = 0
        if self.enum is not None:
            return value if type(value) is self.enum else None
        if isinstance(value, float):
            number = PyFloat_AS_DOUBLE(value)
            if self.is_float and isfinite(number) and self.low <= number <= self.high:
                return value if type(value) is float else number
            return None
        if self.type == BOOL:
            return bool(value) if isinstance(value, int) or type(value) is numpy_bool else None
        if type(value) is not int:
            if not isinstance(value, numpy_integer):
                return None
            value = int(value)
        number = PyLong_AsLongLongAndOverflow(value, &overflow)
        if overflow or not self.low <= number <= self.high:
            return None
        return number if self.is_float else value

    cdef object check_vector(self, value):
        """Return None for anything but a flat sequence of plain numbers that the field accepts."""
        cdef Py_ssize_t count, item
        cdef double number
        cdef int overflow = 0
        cdef bint is_array = type(value) is not tuple and cnp.PyArray_Check(value)
        if is_array:
            if cnp.PyArray_NDIM(value) != 1 or not is_plain_array(value, cnp.NPY_FLOAT64):
                return None
            count = cnp.PyArray_DIM(value, 0)
        elif type(value) is tuple or type(value) is list:
            count = len(value)
        else:
            return None
        if count != self.items and not (self.is_color and count == 3 and self.items == 4):
            return None
        vector = new_vector(cnp.ndarray, self.dtype, self.items)
        for item in range(self.items):
            if item == count:
                number = 1  # a colour with no alpha is opaque
            elif is_array:
                number = (<double*>cnp.PyArray_DATA(value))[item]
            else:
                given = value[item]
                if isinstance(given, float):
                    number = PyFloat_AS_DOUBLE(given)
                elif type(given) is int:
                    number = PyLong_AsLongLongAndOverflow(given, &overflow)
                else:
                    return None
            if overflow or not (isfinite(number) and self.low <= number <= self.high):
                return None
            self.put_item(cnp.PyArray_BYTES(vector), item, number)
        return vector

    cdef bint is_per_row(self, checked) noexcept:
        return cnp.PyArray_CheckExact(checked) and cnp.PyArray_NDIM(checked) > self.ndim

    cdef object read(self, const char* place):
        """Return a stored number as a Python value."""
        if self.type == FLOAT64:
            return (<const double*>place)[0]
        if self.type == BOOL:
            return place[0] != 0
        if is_integer(self.type):
            number = whole_at(self.type, place)
            return number if self.enum is None else self.enum(number)
        if self.type == FLOAT32:
            return (<const float*>place)[0]
        return np.frombuffer(place[:self.size], self.dtype).item()

    cdef object read_array(self, const char* place, kind):
        """Return a copy of a stored vector or matrix, as an array of some class."""
        if self.ndim != 1:
            return np.frombuffer(place[:self.size], self.dtype).reshape(self.field.shape).copy().view(kind)
        vector = new_vector(kind, self.dtype, self.items)
        memcpy(cnp.PyArray_DATA(vector), place, self.size)
        return vector

    cdef int write(self, char* place, checked) except -1:
        """Store one checked value of a numeric field."""
        if checked is self.default and self.default_bytes is not None:
            memcpy(place, <const char*>self.default_bytes, self.size)
        elif self.ndim:
            if not is_value_array(checked, self):
                checked = np.broadcast_to(checked, self.field.shape).astype(self.dtype, order="C")
            memcpy(place, cnp.PyArray_DATA(checked), self.size)
        elif self.type == INT64:
            (<int64_t*>place)[0] = checked
        elif self.type != RARE:
            self.put_item(place, 0, checked)
        else:
            raw = self.dtype.type(checked).tobytes()
            memcpy(place, <const char*><bytes>raw, self.size)
        return 0

    cdef double get_item(self, const char* place, Py_ssize_t item) except? -1:
        """Return one of the numbers of a stored value."""
        if self.type == FLOAT64:
            return (<const double*>place)[item]
        if self.type == FLOAT32:
            return (<const float*>place)[item]
        if self.type == RARE:
            return np.frombuffer(place[:self.size], self.dtype).item(item)
        return whole_at(self.type, place + item * (self.size // self.items))

    cdef int put_item(self, char* place, Py_ssize_t item, double value) except -1:
        """Store one of the numbers of a value. It is within the field's limits, and whole if the field is."""
        if self.type == FLOAT64:
            (<double*>place)[item] = value
        elif self.type == FLOAT32:
            (<float*>place)[item] = <float>value
        elif self.type == BOOL:
            place[item] = value != 0
        elif self.type == INT32 or self.type == UINT32:
            (<unsigned int*>place)[item] = <unsigned int>to_whole(value)
        elif self.type == INT64:
            (<int64_t*>place)[item] = to_whole(value)
        elif self.type == INT16 or self.type == UINT16:
            (<unsigned short*>place)[item] = <unsigned short>to_whole(value)
        elif self.type == INT8 or self.type == UINT8:
            (<unsigned char*>place)[item] = <unsigned char>to_whole(value)
        else:
            raw = np.array(value).astype(self.dtype).tobytes()
            memcpy(place + item * len(raw), <const char*><bytes>raw, len(raw))
        return 0


cdef inline int64_t to_whole(double value) noexcept:
    # The limit of an int64 field rounds up to 2**63 as a double, which C may not convert.
    cdef double most = 9223372036854774784.0
    return <int64_t>value if -most <= value <= most else <int64_t>(most if value > 0 else -most)


cdef inline bint is_plain_array(array, int number) noexcept:
    return cnp.PyArray_TYPE(array) == number and cnp.PyArray_ISCARRAY_RO(array)


cdef inline bint is_value_array(value, Accessor accessor) noexcept:
    return (
        cnp.PyArray_Check(value)
        and is_plain_array(value, (<cnp.dtype>accessor.dtype).type_num)
        and cnp.PyArray_SIZE(value) == accessor.items
    )


@cython.final
cdef class Layout:
    """The fields of one record class, in order."""

    def __init__(self, kind, validate=None, stored=None):
        """`validate` and `stored` are the class's hooks of those names, if it has any."""
        self.kind = kind
        self.accessors = tuple([Accessor(field, number) for number, field in enumerate(kind._fields.values())])
        self.by_name = dict(zip(kind._fields, self.accessors))
        self.positional = tuple([self.by_name[name] for name in kind._public[:kind._positional]])
        self.required = tuple([each for each in self.accessors if each.field.default is REQUIRED])
        self.validated = tuple([self.by_name[name] for name in kind._cross_checked])
        self.defaults = [field.default for field in kind._fields.values()]
        self.validate = validate
        self.stored = stored

    cpdef Accessor public_field(self, name):
        accessor = self.by_name.get(name)
        if accessor is None or (<Accessor>accessor).name[0] == "_":
            raise TypeError(f"{self.kind.__name__} has no field {name!r}; {checks.nearest(name, self.kind._public)}")
        return <Accessor>accessor

    cdef Values holding(self, list values):
        """Return a record of values that are checked already, without running its class's own code."""
        cdef Values record = (<PyTypeObject*>Values).tp_new(<type>self.kind, <PyObject*>(), NULL)
        record.layout = self
        record.values = values
        return record

    def record(self, values):
        """Return a record of values that are checked already, given in the order of the fields."""
        values = list(values)
        if len(values) != len(self.accessors):
            raise ValueError(f"{self.kind.__name__} has {len(self.accessors)} fields, not {len(values)}")
        return self.holding(values)

    def record_with(self, dict checked not None):
        """Return a record with some values that are checked already, by field, and the defaults for the rest."""
        cdef list values = self.defaults[:]
        for name, value in checked.items():
            values[(<Accessor>self.by_name[name]).number] = value
        return self.holding(values)

    @property
    def finishes_rows(self):
        """Whether the class changes rows as they are stored."""
        return self.stored is not None

    def records(self, list columns not None, Py_ssize_t count):
        """Return a record for each row of some columns, which are given in the order of the fields."""
        cdef list rows = [self.defaults[:] for _ in range(count)]
        cdef Accessor accessor
        cdef const char* place
        cdef Py_ssize_t row
        for accessor, column in zip(self.accessors, columns, strict=True):
            if accessor.holds is not None:
                for values, value in zip(rows, column.tolist(), strict=True):
                    if not (type(value) is str and value == accessor.default):
                        values[accessor.number] = value
                continue
            column = np.ascontiguousarray(column, accessor.dtype).reshape(count, accessor.items)
            for row in range(count):
                place = cnp.PyArray_BYTES(column) + row * accessor.size
                if accessor.default_bytes is None or memcmp(place, <const char*>accessor.default_bytes, accessor.size):
                    value = accessor.read_array(place, cnp.ndarray) if accessor.ndim else accessor.read(place)
                    (<list>rows[row])[accessor.number] = value
        return [self.holding(values) for values in rows]


def given_values(Values record not None):
    """Return, by field, those of a record's values that are not the very objects that its defaults are."""
    record = record.plain()
    cdef Py_ssize_t number
    return {
        (<Accessor>record.layout.accessors[number]).name: record.values[number]
        for number in range(len(record.values))
        if record.values[number] is not record.layout.defaults[number]
    }


def with_values(Values record not None, dict checked not None):
    """Return a copy of a record in which some fields have other values, which are checked already."""
    record = record.plain().detached()
    for name, value in checked.items():
        record.values[(<Accessor>record.layout.by_name[name]).number] = value
    return record


cdef class Values:
    """The compiled base of `Record`."""

    def __init__(self, *args, **kwargs):
        cdef Layout layout = <Layout?>type(self)._layout
        cdef list values = layout.defaults[:]
        cdef Accessor accessor
        cdef Py_ssize_t given = len(args), place
        if given > len(layout.positional):
            names = ", ".join([each.name for each in layout.positional])
            raise TypeError(
                f"{layout.kind.__name__} got {checks.show(args)} but takes ({names}); "
                "give a vector as one tuple, and options by name"
            )
        for place in range(given):
            accessor = <Accessor>layout.positional[place]
            values[accessor.number] = accessor.check(args[place])
        for name, value in kwargs.items():
            accessor = layout.public_field(name)
            if given and accessor.number <= (<Accessor>layout.positional[given - 1]).number:
                raise TypeError(f"{layout.kind.__name__} got {name} twice; give it by position or by name")
            values[accessor.number] = accessor.check(value)
        for required in layout.required:
            if values[(<Accessor>required).number] is (<Accessor>required).default:
                name = required.name
                raise TypeError(f"{layout.kind.__name__} needs a {name}; write {layout.kind.__name__}({name})")
        self.layout = layout
        self.values = values

    @property
    def _values(self):
        """A new dict of the values, by field."""
        cdef Values record = self.plain()
        return dict(zip(record.layout.by_name, record.values))

    cdef object read_field(self, Accessor accessor):
        require_values(self)
        cdef Py_ssize_t number = self.layout.own(accessor).number
        value = self.values[number]
        # Records share a default array until it is read, since the reader may then edit it.
        if value is self.layout.defaults[number] and cnp.PyArray_Check(value):
            value = value.copy()
            self.values[number] = value
        return value

    cdef Values plain(self):
        """Return a record that holds these values. A view gives a copy of what it shows."""
        require_values(self)
        return self

    cdef Values detached(self):
        """Return a copy that later edits of this record do not reach."""
        cdef list values = self.values[:]
        cdef Py_ssize_t number
        for number in range(len(values)):
            value = values[number]
            if cnp.PyArray_CheckExact(value) and value is not self.layout.defaults[number]:
                values[number] = value.copy()
        return self.layout.holding(values)

    cdef Values take(self, rows):
        """Return the values for some of the rows."""
        cdef list values = self.values[:]
        cdef Accessor accessor
        for accessor in self.layout.accessors:
            if accessor.is_per_row(values[accessor.number]):
                values[accessor.number] = values[accessor.number][rows]
        return self.layout.holding(values)

    cdef int require_rows(self, Py_ssize_t count) except -1:
        """Refuse a field that has a value for each row, but not `count` of them."""
        cdef Py_ssize_t number
        for number in range(len(self.values)):
            value = self.values[number]
            if (<Accessor>self.layout.accessors[number]).is_per_row(value) and cnp.PyArray_DIM(value, 0) != count:
                (<Accessor>self.layout.accessors[number]).field.require_rows(value, count)
        return 0


cdef inline int require_values(Values record) except -1:
    if record.values is None:
        raise TypeError(f"{type(record).__name__} has an __init__ of its own; drop that, or @dataclass")
    return 0
