"""A store's entities as copies of its memory, which is the quick way to go back in time within one process."""

from collections import namedtuple

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from mainframe_ecs.components.schema.values cimport Accessor
from mainframe_ecs.components.storage.ids cimport NO_TABLE, Ids, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport JOURNAL_LENGTH, Column, Table, stamp
from mainframe_ecs.components.storage.tree cimport Tree

cnp.import_array()

# `held` has the object for each handle that the tables use, and `objects` each entity that has any with a list of them.
Image = namedtuple("Image", "live free links child_count names titles tables held objects", module=__name__)
TableImage = namedtuple("TableImage", "kinds rows data exposed", module=__name__)


def take_image(Store store not None):
    """The image shares the store's objects."""
    cdef Ids ids = store.ids
    cdef Table table
    cdef dict held = {}
    store.tree.reserve()
    return Image(
        ids.live[:ids.end].copy(),
        ids.free[:ids.free_count].copy(),
        [each[:ids.end].copy() for each in (store.tree.parent, *store.tree.links)],
        store.tree.child_count,
        store.tree.names.copy(),
        list(store.ranks),
        [image_of_table(store, table, held) for table in store.order if table.count],
        held,
        [(entity, list(own.values())) for entity, own in store.objects_by_entity.items() if own],
    )


cdef Py_ssize_t row_size(Table table) noexcept:
    cdef Py_ssize_t size = sizeof(int64_t)
    for column in table.column_list:
        for accessor in (<Column>column).layout.accessors:
            size += (<Accessor>accessor).size
    return size


cdef object image_of_table(Store store, Table table, dict held):
    cdef Column column
    cdef Accessor accessor
    cdef const int32_t* handles
    cdef Py_ssize_t row
    data = PyBytes_FromStringAndSize(NULL, table.count * row_size(table))
    cdef char* place = PyBytes_AS_STRING(data)
    memcpy(place, table.ids, table.count * sizeof(int64_t))
    place += table.count * sizeof(int64_t)
    for column in table.column_list:
        for accessor in column.layout.accessors:
            memcpy(place, column.data[accessor.number], table.count * accessor.size)
            place += table.count * accessor.size
            handles = <int32_t*>column.data[accessor.number]
            for row in range(table.count if accessor.holds is not None else 0):
                if not row or handles[row] != handles[row - 1]:
                    held[handles[row]] = store.handles.object_at(handles[row])
    return TableImage(tuple(table.columns), table.count, data, [column.exposed.copy() for column in table.column_list])


def put_image(Store store not None, image):
    """Replace every entity with an image's. The store takes the image's objects as its own, and no handler hears."""
    cdef Table table
    store.reap()
    if store.is_held:
        raise RuntimeError("a world cannot be emptied inside a query loop; finish the loop first")
    # An object that is freed may run a game's code, so none is until the store is whole again.
    replaced = store.objects.forget_all()
    store.holds += 1
    try:
        for table in store.order:
            if table.count:
                table.set_count(0)
        put_ids(store.ids, image.live, image.free)
        put_tree(store.tree, image)
        store.arrange(image.titles)
        handles = {old: store.handles.handle_of(each) for old, each in image.held.items()}
        for each in image.tables:
            put_table(store, each, handles)
        store.objects.add_all(store, image.objects)
        store.layout = stamp()
        store.forget_despawned()
    finally:
        del replaced
        store.release()


cdef int put_ids(Ids ids, live, free) except -1:
    ids.reach(len(live))
    ids.live[ids.end:] = -1
    ids.live[:ids.end] = live
    ids.table[:] = NO_TABLE
    ids.free = free.copy()
    ids.free_at = <int32_t*>cnp.PyArray_DATA(ids.free)
    ids.free_count = len(free)
    return 0


cdef int put_tree(Tree tree, image) except -1:
    tree.reserve()
    for own, saved in zip((tree.parent, *tree.links), image.links):
        memset(cnp.PyArray_DATA(own), 0, cnp.PyArray_NBYTES(own))
        own[:tree.ids.end] = saved
    tree.child_count = image.child_count
    tree.names.clear()
    tree.names.update(image.names)
    tree.journal.count += JOURNAL_LENGTH + 1  # its readers start afresh
    tree.version = tree.reparented = stamp()
    return 0


cdef int put_table(Store store, image, dict handles) except -1:
    cdef Table table = store.table_for(store.no_components.of(frozenset(image.kinds)))
    cdef Py_ssize_t count = image.rows, row
    cdef bytes data = image.data
    cdef const char* place = data
    cdef Column column
    cdef Accessor accessor
    if len(data) != count * row_size(table):
        raise ValueError("the snapshot was taken when its components had other fields; save it to a file instead")
    table.reserve(count)
    memcpy(table.ids, place, count * sizeof(int64_t))
    place += count * sizeof(int64_t)
    for row in range(count):
        store.ids.table_at[index_of(table.ids[row])] = <int32_t>table.number
        store.ids.row_at[index_of(table.ids[row])] = <int32_t>row
    for kind, exposed in zip(image.kinds, image.exposed):
        column = table.columns[kind]
        column.exposed.update(exposed)
        for accessor in column.layout.accessors:
            memcpy(column.data[accessor.number], place, count * accessor.size)
            place += count * accessor.size
            column.mark(accessor.number)
            if accessor.holds is not None:
                renumber(<int32_t*>column.data[accessor.number], count, handles)
    table.set_count(count)
    return 0


cdef int renumber(int32_t* column, Py_ssize_t count, dict handles) except -1:
    cdef int32_t old = 0, new = 0
    cdef Py_ssize_t row
    for row in range(count):
        if not row or column[row] != old:
            old = column[row]
            new = handles[old]
        column[row] = new
    return 0


def column_changes(Store store not None):
    """Return, for each table with rows, its first entity and when each column last changed, as a game sees it."""
    cdef Table table
    return [
        (table.ids[0], [(<Column>column).changed_at() for column in table.column_list])
        for table in store.order
        if table.count
    ]


def backdate_columns(Store store not None, int64_t entity, list versions not None):
    """Have a game's `changed=` take an entity's table as last changed at some versions, until it changes again."""
    cdef Table table = store.table_of(entity) if store.ids.alive(entity) else None
    cdef Column column
    if table is not None and len(versions) == len(table.column_list):
        for column, version in zip(table.column_list, versions):
            column.restored_at = column.versions.latest
            column.restored_as = version
