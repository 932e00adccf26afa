"""JSON laid out for diffs: a line for each property, frame and chunk."""

import json
from json.encoder import encode_basestring

from libc.math cimport isfinite

cdef Py_ssize_t MOST_ON_A_LINE = 16
cdef Py_ssize_t LONG_TEXT = 64
cdef object quoted = encode_basestring
cdef object dumps = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


class Lines(list):
    """Always an item to a line."""


class OneLine(dict):
    """Always on one line."""


def laid_out(document):
    cdef list text = []
    write(document, "\n", text, 0)
    text.append("\n")
    return "".join(text).encode(errors="backslashreplace")  # which is JSON for a lone surrogate


cdef str compact(value):
    """Setting up json's encoder for one number takes ten times as long as `repr` does."""
    kind = type(value)
    if kind is str:
        return quoted(value)
    if kind is int or (kind is float and isfinite(value)):
        return repr(value)
    if kind is bool:
        return "true" if value else "false"
    return dumps(value)


cdef int write(value, str newline, list text, int depth) except -1:
    if depth > 1000:
        raise RecursionError("the values are nested too deep to be written; flatten them")
    if not isinstance(value, (list, dict)):
        text.append(compact(value))
    elif not value:
        text.append("[]" if isinstance(value, list) else "{}")
    elif isinstance(value, list):
        write_list(value, newline, text, depth)
    else:
        write_dict(value, newline, text, depth)
    return 0


cdef int write_list(items, str newline, list text, int depth) except -1:
    if type(items) is not Lines and len(items) <= MOST_ON_A_LINE and are_short(items):
        text.append("[" + ", ".join([compact(each) for each in items]) + "]")
        return 0
    cdef str inner = newline + "  "
    cdef str before = "["
    for each in items:
        text.append(before)
        text.append(inner)
        write(each, inner, text, depth + 1)
        before = ","
    text.append(newline)
    text.append("]")
    return 0


cdef int write_dict(values, str newline, list text, int depth) except -1:
    cdef bint is_one_line = type(values) is OneLine
    cdef str inner = " " if is_one_line else newline + "  "
    cdef str before = "{"
    for key, each in values.items():
        text.append(before)
        text.append(inner)
        text.append(quoted(key))
        text.append(": ")
        if is_one_line:
            text.append(compact(each))
        else:
            write(each, inner, text, depth + 1)
        before = ","
    text.append(" " if is_one_line else newline)
    text.append("}")
    return 0


cdef bint are_short(items) except -1:
    for each in items:
        if len(each) > LONG_TEXT if isinstance(each, str) else isinstance(each, (list, dict)):
            return False
    return True
