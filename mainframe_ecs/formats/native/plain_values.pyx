"""The loops over the fields of array components that a large scene's saving and loading spend their time in."""

from libc.math cimport fabs, floor

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values

cimport numpy as cnp

cnp.import_array()


def plain_props(Values record not None, list keys not None, tuple shared not None, write_shared):
    """Return the properties of a record that has only plain numbers and `shared` objects, and None for any other.

    `keys` has, for each field, its key and its default as JSON, or None for a field that takes more than that.
    """
    record = record.plain()
    cdef dict props = {}
    cdef list held = []
    cdef Py_ssize_t number
    for number in range(len(record.values)):
        value = record.values[number]
        if value is record.layout.defaults[number]:
            continue
        if keys[number] is None:
            return None
        key, default = keys[number]
        if (<Accessor>record.layout.accessors[number]).holds is not None:
            if not isinstance(value, shared):
                return None
            props[key] = value
            held.append(key)
            continue
        written = plain_numbers(value, (<Accessor>record.layout.accessors[number]).ndim)
        if written is None:
            return None
        if written != default:
            props[key] = written
    for key in held:  # only now, as writing one leaves a trace
        props[key] = write_shared(props[key])
    return props


cdef object plain_numbers(value, int dimensions):
    """Return one number, or a vector, with whole numbers as ints. Return None for a value of any other shape."""
    if type(value) is int or type(value) is float or type(value) is bool:
        return whole(value)
    return [whole(each) for each in value.tolist()] if dimensions and value.ndim == 1 else None


cdef object whole(number):
    if type(number) is float and fabs(number) < 2.0**53 and floor(number) == <double>number:
        return int(number)
    return number


def plain_record(Layout layout not None, list fields not None, dict given not None, dict loaded not None):
    """Return a record of the `given` values, or raise if one of them is in doubt.

    `fields` has each one's key and name and, for an enum, its members by name. `loaded` are the file's resources.
    """
    cdef list values = layout.defaults[:]
    cdef Accessor accessor
    for key, name, members in fields:
        accessor = <Accessor>layout.by_name[name]
        value = given[key]
        if members is not None:
            value = members[value]
        elif accessor.holds is not None and type(value) is not str:
            value = resource(value, loaded)
        value = accessor.check(value)
        if cnp.PyArray_Check(value) and cnp.PyArray_NDIM(value) != accessor.ndim:
            raise LookupError(key)  # it has a value for each of many rows
        values[accessor.number] = value
    return layout.holding(values)


cdef object resource(dict reference, dict loaded):
    """Return a resource that an earlier node has had read."""
    found = loaded[reference["res"], False]
    if len(reference) != 1 or isinstance(found, list) or cnp.PyArray_Check(found):
        raise LookupError(reference)
    return found
