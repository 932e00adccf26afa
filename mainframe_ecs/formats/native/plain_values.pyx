"""The loops over the fields of array components that a large scene's saving and loading spend their time in."""

from libc.math cimport fabs, floor

from mainframe_ecs.components.schema.values cimport Accessor, Layout

cimport numpy as cnp

cnp.import_array()


def plain_numbers(value, int dimensions):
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
