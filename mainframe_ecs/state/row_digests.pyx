"""Digests of rows of numbers. Recorded replays hold them, so the arithmetic must never change."""

import numpy as np

cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from mainframe_ecs.components.schema.values cimport (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT64,
    RARE,
    Accessor,
    Layout,
    Number,
    whole_at,
)
from mainframe_ecs.components.storage.ids cimport Ids
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.storage.tree cimport Tree

cnp.import_array()

cdef uint64_t FIRST_ODD = 0x9E3779B97F4A7C15ULL, SECOND_ODD = 0xBF58476D1CE4E5B9ULL


cdef inline uint64_t mixed(uint64_t digest, uint64_t bits) noexcept:
    digest = (digest ^ bits) * FIRST_ODD
    digest = (digest ^ digest >> 32) * SECOND_ODD
    return digest ^ digest >> 32


cdef inline uint64_t bits_of(double number) noexcept:
    """There is one zero, and one NaN."""
    cdef uint64_t bits
    number = number + 0.0 if number == number else NAN
    memcpy(&bits, &number, 8)
    return bits


cdef void digest_rows(
    uint64_t* digests, const char* data, Py_ssize_t count, Number type, Py_ssize_t items, Py_ssize_t size
) noexcept:
    cdef Py_ssize_t row, item
    cdef const char* place
    for row in range(count):
        digests[row] = SECOND_ODD
    for item in range(items):
        place = data + item * (size // items)
        if type == FLOAT64:
            for row in range(count):
                digests[row] = mixed(digests[row], bits_of((<const double*>(place + row * size))[0]))
        elif type == FLOAT32:
            for row in range(count):
                digests[row] = mixed(digests[row], bits_of((<const float*>(place + row * size))[0]))
        elif type == BOOL:
            for row in range(count):
                digests[row] = mixed(digests[row], place[row * size] != 0)
        else:
            for row in range(count):
                digests[row] = mixed(digests[row], <uint64_t>whole_at(type, place + row * size))


def row_digests(values):
    """Return a uint64 for each row of an array of numbers."""
    cdef bint is_float = values.dtype.kind == "f"
    rows = np.ascontiguousarray(values, np.float64 if is_float else np.int64)
    digests = np.empty(len(rows), np.uint64)
    cdef Py_ssize_t items = rows.size // max(len(rows), 1)
    cdef Number type = FLOAT64 if is_float else INT64
    digest_rows(<uint64_t*>cnp.PyArray_DATA(digests), cnp.PyArray_BYTES(rows), len(rows), type, items, 8 * items)
    return digests


def column_digests(Store store not None, kind, tuple names not None, digest):
    """Return the entities that have a component, and a row of their digests for each of some fields.

    `digest` gives that of an object in a field.
    """
    cdef list columns = store.columns(kind)
    cdef Column column
    cdef Accessor accessor
    cdef Py_ssize_t total = sum([column.table.count for column in columns]), start = 0, number, count
    entities = np.empty(total, np.int64)
    digests = np.empty((len(names), total), np.uint64)
    cdef uint64_t* place
    cdef dict known = {}
    for column in columns:
        count = column.table.count
        memcpy(<int64_t*>cnp.PyArray_DATA(entities) + start, column.table.ids, count * sizeof(int64_t))
        for number in range(len(names)):
            accessor = <Accessor>(<Layout>column.layout).by_name[names[number]]
            place = <uint64_t*>cnp.PyArray_DATA(digests) + number * total + start
            if accessor.holds is not None:
                digest_handles(place, store, <int32_t*>column.data[accessor.number], count, known, digest)
            elif accessor.type == RARE:
                digests[number, start:start + count] = row_digests(column.read(accessor.name))
            else:
                digest_rows(place, column.data[accessor.number], count, accessor.type, accessor.items, accessor.size)
        start += count
    return entities, digests


cdef int digest_handles(
    uint64_t* digests, Store store, const int32_t* handles, Py_ssize_t count, dict known, digest
) except -1:
    cdef Py_ssize_t row
    for row in range(count):
        if row and handles[row] == handles[row - 1]:
            digests[row] = digests[row - 1]
            continue
        if handles[row] not in known:
            known[handles[row]] = digest(store.handles.object_at(handles[row]))
        digests[row] = known[handles[row]]
    return 0


def tree_digests(Store store not None, list by_table not None):
    """Return every entity, and rows with the digests of its parent, its elder sibling and its table.

    The elder sibling stands for the order, so that one newcomer changes one digest.
    """
    cdef Ids ids = store.ids
    cdef Tree tree = store.tree
    cdef Py_ssize_t total = len(ids), index, parent, elder, row = 0
    entities = np.empty(total, np.int64)
    result = np.empty((3, total), np.uint64)
    cdef uint64_t* digests = <uint64_t*>cnp.PyArray_DATA(result)
    for index in range(1, ids.end):
        if ids.id_at[index] > 0 and row < total:
            parent = tree.parent_at[index]
            elder = 0 if tree.first_child_at[parent] == index else tree.previous_at[index]
            (<int64_t*>cnp.PyArray_DATA(entities))[row] = ids.id_at[index]
            digests[row] = mixed(SECOND_ODD, ids.id_at[parent] if parent else 0)
            digests[total + row] = mixed(SECOND_ODD, ids.id_at[elder] if elder else 0)
            digests[2 * total + row] = by_table[ids.table_at[index] if ids.table_at[index] >= 0 else len(by_table) - 1]
            row += 1
    return entities, result


def folded(entities, digests):
    """Return eight bytes for each row of digests, which do not depend on the order of the entities."""
    entities = np.ascontiguousarray(entities, np.int64)
    digests = np.ascontiguousarray(digests, np.uint64)
    cdef Py_ssize_t count = len(entities), rows = digests.size // max(count, 1), row, place
    cdef const uint64_t* owner = <uint64_t*>cnp.PyArray_DATA(entities)
    cdef const uint64_t* digest = <uint64_t*>cnp.PyArray_DATA(digests)
    cdef uint64_t total
    cdef bytearray sums = bytearray(8 * rows)
    for row in range(rows):
        total = 0
        for place in range(count):
            total += mixed(digest[row * count + place], owner[place] * FIRST_ODD)
        memcpy(<char*>sums + 8 * row, &total, 8)
    return sums
