"""One frame's instances: drawables extract, cull and key them, and the list sorts them and cuts them into runs.

A sort key is a row of 64-bit words, each with a rank in its lower half. The first has the canvas and z above that. Each
y-sorted list that the item is in adds a word with a height, and puts its sorter's rank in the word before. Only the
last word is kept with the entry, as the others are the same for all that share an appearance.

While few entities change, the list is patched: only those are extracted, and their entries replace the ones they had.
"""

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.systems.cores import run_both
from mainframe_ecs.systems.canvas.frame import INSTANCE, ListUpdate

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport fabs
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from mainframe_ecs.components.math.vectors cimport Vec2, as_vec, dot, vec
from mainframe_ecs.components.storage.ids cimport Ids, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table
from mainframe_ecs.systems.canvas.changes cimport Changes
from mainframe_ecs.systems.canvas.items cimport MAX_Z, Items, ItemState
from mainframe_ecs.systems.canvas.kept_entries cimport KeptEntries
from mainframe_ecs.systems.canvas.pool cimport Pool, pool_extend, pool_free, pool_seal
from mainframe_ecs.systems.canvas.records cimport (
    FIGURE,
    FRAME_QUADS,
    LINEAR,
    OWN_DRAW,
    TILES,
    Instance,
    Appearance,
    Quad,
    Entry,
    float2,
)
from mainframe_ecs.systems.canvas.sorting cimport SHARED_FROM, Keys, sort_entries
from mainframe_ecs.systems.transforms.propagation cimport Transforms

cnp.import_array()

cdef int CANVAS_SHIFT = 46  # above a z's 14 bits
cdef Py_ssize_t MOST_KEPT_ENTRIES = 1 << 18  # the room for more is given back after each frame
cdef Py_ssize_t SPARE_QUADS = 4096  # that may lie unused on the GPU, beyond as many as are in use
cdef Py_ssize_t GLANCE = 256  # entries
cdef Py_ssize_t PATCHED_FROM = 1024  # entities: with fewer, a new list costs no more than a patch
cdef object NO_ROOM = np.empty(1, np.uint64)


cdef object room_for(Py_ssize_t entries):
    if entries > INT32_MAX:
        raise MemoryError(f"{entries} instances are in view; draw less")
    return np.empty(entries * (sizeof(Entry) // 8) + 1, np.uint64)


cdef void* extended(Pool* pool, Py_ssize_t count, size_t size) except NULL:
    cdef void* first = pool_extend(pool, count, size)
    if first == NULL:
        raise MemoryError
    return first


cdef bytes bytes_of(const Pool* pool, size_t size, Py_ssize_t first=0):
    return PyBytes_FromStringAndSize(pool.data + first * size, (pool.count - first) * size)


cdef inline int raised(int z, int64_t by) noexcept:
    return <int>min(max(z + by, -<int64_t>MAX_Z), <int64_t>MAX_Z)


@cython.final
@cython.internal
cdef class Extraction:
    cdef RowKernel kernel
    cdef const Scene* scene
    cdef const void* columns
    cdef Py_ssize_t start, stop
    cdef Output* output

    def run(self):
        with nogil:
            self.kernel(self.scene, self.columns, self.start, self.stop, self.output)


cdef Extraction extraction(
    RowKernel kernel, const Scene* scene, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
):
    cdef Extraction job = Extraction()
    job.kernel = kernel
    job.scene = scene
    job.columns = columns
    job.start = start
    job.stop = stop
    job.output = output
    return job


@cython.final
@cython.internal
cdef class Unkeying:
    """Copies instances out of their entries, taken as they lie or in an `order`.

    With `checks_order`, it gives up at the first entry that a stable sort would have put earlier.
    """

    cdef const Entry* entries
    cdef const uint32_t* order
    cdef Instance* instances
    cdef Py_ssize_t start, stop
    cdef bint checks_order, is_done

    def run(self):
        cdef const Entry* entries = self.entries
        cdef const uint32_t* order = self.order
        cdef Instance* instances = self.instances
        cdef bint checks_order = self.checks_order
        cdef Py_ssize_t place = self.start, stop = self.stop
        cdef const Entry* entry
        cdef const Entry* before = entry_at(entries, order, max(place - 1, 0))
        with nogil:
            while place < stop:
                entry = entry_at(entries, order, place)
                if checks_order and (entry.key < before.key or (entry.key == before.key and entry < before)):
                    break
                instances[place] = entry.instance
                before = entry
                place += 1
        self.is_done = place == stop


cdef inline const Entry* entry_at(const Entry* entries, const uint32_t* order, Py_ssize_t place) noexcept nogil:
    return entries + (place if order == NULL else order[place])


cdef object order_of(const Entry* entries, spare, Py_ssize_t count):
    """Return the stable order of some entries by their own keys."""
    copies = room_for(count)
    cdef Entry* numbered = <Entry*>cnp.PyArray_DATA(copies)
    cdef Py_ssize_t place
    for place in range(count):
        numbered[place] = entries[place]
        numbered[place].instance.quad = <uint32_t>place
    numbered = sort_entries(numbered, <Entry*>cnp.PyArray_DATA(spare), count, Keys(NULL, 1, 0))
    order = np.empty(count, np.uint32)
    cdef uint32_t* numbers = <uint32_t*>cnp.PyArray_DATA(order)
    for place in range(count):
        numbers[place] = numbered[place].instance.quad
    return order


cdef bint unkey(const Entry* entries, order, into, Py_ssize_t count, bint checks_order) except -1:
    """Copy the instances of some entries into an array, and return whether all were copied. `order` may be None."""
    cdef Unkeying first = Unkeying(), second = Unkeying()
    first.entries = second.entries = entries
    first.order = second.order = NULL if order is None else <uint32_t*>cnp.PyArray_DATA(order)
    first.instances = second.instances = <Instance*>cnp.PyArray_DATA(into)
    first.checks_order = second.checks_order = checks_order
    if count < SHARED_FROM:
        first.stop = count
        first.run()
        return first.is_done
    first.stop = GLANCE  # most lists that need sorting show it at once, with no need to wake a second core
    first.run()
    if not first.is_done:
        return False
    first.stop = second.start = count // 2
    second.stop = count
    run_both(first.run, second.run)
    return first.is_done and second.is_done


@cython.final
cdef class DrawList:
    """Call `begin_frame` in each frame. To bring the list up to date, call `start` or `clear`, add, and `finish`.

    No code of a game may run from the first of those calls to the last, as the list points into the world's arrays.
    Quads are either for one frame, or kept on the GPU until `generation` changes.
    """

    def __cinit__(self, Store store not None):
        self.items = <Items>store.service(Items)
        self.changes = Changes(self.items)
        self.own_draws = {}
        self.entries = self.spare = NO_ROOM
        self.output.entries = <Entry*>cnp.PyArray_DATA(self.entries)

    def __dealloc__(self):
        pool_free(&self.views)
        pool_free(&self.prefixes)
        pool_free(&self.newly_kept)
        pool_free(&self.output.appearances)
        pool_free(&self.output.quads)
        pool_free(&self.second_output.appearances)
        pool_free(&self.second_output.quads)

    def begin_frame(self, frame_view, dict anchors not None):
        """Take a frame's places and views. `has_moved` then tells whether those or any item's state have changed."""
        cdef Store store = self.items.store
        cdef Transforms transforms = <Transforms>store.service(Transforms)
        transforms.update()
        self.items.update()
        origins = np.ascontiguousarray(frame_view.origins, np.complex128)
        if len(origins) != store.ids.end:
            raise ValueError(f"the view has {len(origins)} origins for {store.ids.end} indices")
        self.arrays = origins, transforms.all_axes, self.items.arrays
        self.scene.states = <ItemState*>self.items.states.data
        self.scene.state_at = self.items.state_at
        self.scene.rank_at = self.items.rank_at
        self.scene.origin_at = <Vec2*>cnp.PyArray_DATA(origins)
        self.scene.x_at = transforms.x_at
        self.scene.y_at = transforms.y_at
        self.scene.texture_filter = store.service(Viewport).texture_filter
        cdef dict views = frame_view.views
        key = frame_view.version, transforms.axes_version, self.items.version, self.scene.texture_filter, views, anchors
        self.has_moved = key != self.key
        if not self.has_moved:
            return
        self.key = key
        self.views.count = 0
        cdef list canvases = in_order(self, views)
        cdef Py_ssize_t order, place
        cdef CanvasView view
        cdef CanvasView* by_canvas = <CanvasView*>extended(&self.views, len(canvases), sizeof(CanvasView))
        for order, canvas in enumerate(canvases):
            view = canvas_view(views[canvas], anchors.get(canvas, 0))
            view.canvas = index_of(canvas)
            view.order = <uint64_t>order << CANVAS_SHIFT
            place = order
            while place and by_canvas[place - 1].canvas > view.canvas:
                by_canvas[place] = by_canvas[place - 1]
                place -= 1
            by_canvas[place] = view
        self.scene.views = <CanvasView*>self.views.data
        self.scene.view_count = self.views.count

    def forget_quads(self, Py_ssize_t first):
        """Drop the kept quads. Those to come start at the row `first` of the GPU's table."""
        self.first_kept = first
        self.kept_count = 0
        self.generation += 1
        self.kept = None

    def start(self, list edited not None):
        """Begin a patch if few entities have changed, and otherwise clear. `edited` are the drawables with changes."""
        cdef bint is_calm = False
        cdef bint is_patch = self.items.store.ids.end >= PATCHED_FROM and self.can_patch(edited, &is_calm)
        if not is_patch:
            self.clear()
            self.should_keep = is_calm
            return
        self.is_patch = True
        self.kept_count += self.output.quads.count  # the kept entries go on using the last frame's quads
        self.output.quads.count = self.newly_kept.count = 0
        self.first_appearance = self.output.appearances.count
        pool_seal(&self.output.appearances)  # an equal appearance may need another prefix by now

    cdef bint can_patch(self, list edited, bint* is_calm) except -1:
        """Find the changes. `is_calm` is set if the next frame's are likely to be few, so that keeping a list pays."""
        cdef Changes changes = self.changes
        views = bytes_of(&self.views, sizeof(CanvasView))
        setting = views, self.scene.texture_filter, self.scene.x_at == NULL, self.items.restarts
        changes.watch(self.scene.origin_at, self.scene.x_at, self.scene.y_at)
        is_calm[0] = changes.sample() and (self.setting is None or setting == self.setting)
        if self.setting is None or not is_calm[0]:
            self.setting = setting
            return False
        changes.start()
        for drawable in edited:
            drawable.add_changes(changes)
        is_calm[0] = not changes.are_many
        if self.kept is None or self.output.appearances.count + self.kept_count > self.most_records:
            return False
        changes.compare()
        return not changes.are_many

    def clear(self):
        if self.kept_count > 2 * self.kept_needed + SPARE_QUADS:
            self.forget_quads(self.first_kept)
        self.kept = None
        self.is_patch = self.should_keep = False
        self.output.entries = <Entry*>cnp.PyArray_DATA(self.entries)
        self.output.appearances.count = self.output.quads.count = self.newly_kept.count = self.kept_in_use = 0
        self.first_appearance = self.sprite_count = 0
        self.stride = 1
        self.output.lacks_memory = self.output.saw_nan = False
        self.own_draws.clear()

    def add_marker(self, Py_ssize_t index, int z=0, double height=0):
        """Add an instance that only stands for an entity in the order: its quad is the entity's index.

        `z` and `height` are those of a tile of the entity.
        """
        cdef Context context = no_context()
        if not (self.items.is_alive(index) and shows(&self.scene, &context, index)):
            return
        cdef Appearance appearance = appearance_of(&self.scene, &context, index)
        appearance.z = raised(appearance.z, z)
        self.reserve(1)
        cdef Entry* entry = self.output.entries
        put_entry(entry, &self.scene, &context, index, <uint32_t>index, add_appearance(&self.output, &appearance))
        entry.key = key_of(&self.scene, &context, index, appearance.z, height * slope(self, &context, index))
        self.output.entries += 1

    def add_tiles(
        self, Py_ssize_t index, instances, transform, art_size, uint32_t first_quad, uint32_t flags, loose, own_draw
    ):
        """Add a layer's instances, whose places `transform` takes to the canvas.

        They are a run of their own, which hands `own_draw` on, unless they are `loose`. That has their `z` and their
        heights `y`, and if its `colors` is not None, each instance's appearance is its place among those.
        """
        cdef Context context = no_context()
        cdef Py_ssize_t place, count = len(instances)
        if not (count and self.items.is_alive(index) and self.wants(index) and shows(&self.scene, &context, index)):
            return
        instances = np.ascontiguousarray(instances, INSTANCE)
        cdef const Instance* tiles = <Instance*>cnp.PyArray_DATA(instances)
        cdef Appearance appearance = appearance_of(&self.scene, &context, index)
        cdef Vec2 x = as_vec(transform[0]), y = as_vec(transform[1]), origin = as_vec(transform[2])
        appearance.x_axis = float2(x.x, x.y)
        appearance.y_axis = float2(y.x, y.y)
        appearance.offset = float2(origin.x - context.view.anchor.x, origin.y - context.view.anchor.y)
        appearance.art_size = float2(art_size[0], art_size[1])
        appearance.first_quad = first_quad
        appearance.flags |= TILES | flags
        self.reserve(count)
        cdef Entry* entries = self.output.entries
        if loose is not None:
            add_loose_tiles(self, &context, index, appearance, tiles, count, loose)
            return
        appearance.flags |= OWN_DRAW
        (<Appearance*>extended(&self.output.appearances, 1, sizeof(Appearance)))[0] = appearance
        for place in range(count):
            entries[place] = Entry(key_of(&self.scene, &context, index, appearance.z, 0), tiles[place])
            entries[place].instance.appearance = <uint32_t>(self.output.appearances.count - 1)
        self.output.entries += count
        self.own_draws[self.output.appearances.count - 1] = own_draw

    def finish(self):
        """Return a `ListUpdate`. Its instances are valid until the next `start` or `clear`.

        A run is its first instance, its length, its canvas, the index of its clip, its material's handle, its own draw
        or None, whether any of it is filtered linearly, and whether it has figures.
        """
        if self.output.lacks_memory:
            raise MemoryError
        cdef Appearance* appearances = <Appearance*>self.output.appearances.data
        cdef Py_ssize_t number, records
        for number in range(self.first_appearance, self.output.appearances.count):
            if appearances[number].flags & FRAME_QUADS:
                appearances[number].first_quad += <uint32_t>(self.first_kept + self.kept_count)
        if self.is_patch:
            instances = self.spliced_instances()
            runs = self.runs_of(&self.kept.entries.instance, sizeof(Entry), self.kept.count)
        else:
            instances = self.sorted_instances()
            runs = self.runs_of(<Instance*>cnp.PyArray_DATA(instances), sizeof(Instance), self.last_count)
            records = self.output.appearances.count + self.kept_count + self.output.quads.count
            self.most_records = records + self.last_count // 4 + SPARE_QUADS
            self.kept_needed = self.kept_in_use
        self.release_entries()
        return ListUpdate(
            instances,
            self.kept.start * sizeof(Instance) if self.is_patch else 0,
            bytes_of(&self.output.appearances, sizeof(Appearance), self.first_appearance),
            self.first_appearance * sizeof(Appearance),
            bytes_of(&self.newly_kept, sizeof(Quad)) + bytes_of(&self.output.quads, sizeof(Quad)),
            (self.first_kept + self.kept_count - self.newly_kept.count) * sizeof(Quad),
            runs,
        )

    cdef Py_ssize_t count(self) noexcept:
        return self.output.entries - <Entry*>cnp.PyArray_DATA(self.entries)

    cdef int reserve(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t count = self.count(), capacity
        if count + extra > self.capacity:
            capacity = max(count + extra + count // 2, 0 if self.is_patch else self.last_count) + min(extra, 1024) + 64
            entries = room_for(capacity)
            memcpy(cnp.PyArray_DATA(entries), cnp.PyArray_DATA(self.entries), count * sizeof(Entry))
            self.entries = entries
            self.capacity = capacity
            self.output.entries = <Entry*>cnp.PyArray_DATA(entries) + count
        return 0

    cdef int extract_sprites(self, RowKernel kernel, const void* columns, Table table) except -1:
        """Run a kernel that makes at most one entry for each row of a table."""
        cdef Py_ssize_t before = self.count()
        if self.is_patch:
            self.extract_changed_rows(kernel, columns, table)
        else:
            self.extract_all_rows(kernel, columns, table.count)
        self.sprite_count += self.count() - before
        return 0

    cdef int extract_changed_rows(self, RowKernel kernel, const void* columns, Table table) except -1:
        cdef Ids ids = self.items.store.ids
        cdef Py_ssize_t place, index
        self.reserve(min(self.changes.count, table.count))
        for place in range(self.changes.count):
            index = self.changes.indices[place]
            if ids.table_at[index] == table.number and self.items.is_alive(index):
                kernel(&self.scene, columns, ids.row_at[index], ids.row_at[index] + 1, &self.output)
                self.rows_read += 1
        return 0

    cdef int extract_all_rows(self, RowKernel kernel, const void* columns, Py_ssize_t rows) except -1:
        self.reserve(rows)
        self.rows_read += rows
        cdef Entry* start = self.output.entries
        if rows < SHARED_FROM:
            kernel(&self.scene, columns, 0, rows, &self.output)
            return 0
        self.second_output.entries = start + rows // 2
        self.second_output.appearances.count = self.second_output.quads.count = 0
        self.second_output.lacks_memory = self.second_output.saw_nan = False
        run_both(
            extraction(kernel, &self.scene, columns, 0, rows // 2, &self.output).run,
            extraction(kernel, &self.scene, columns, rows // 2, rows, &self.second_output).run,
        )
        return self.join_outputs(start + rows // 2)

    cdef int join_outputs(self, Entry* second_start) except -1:
        cdef Output* first = &self.output
        cdef Output* second = &self.second_output
        cdef Py_ssize_t place, count = second.entries - second_start
        cdef uint32_t first_appearance = <uint32_t>first.appearances.count
        cdef Entry* to = first.entries
        first.lacks_memory |= second.lacks_memory
        first.saw_nan |= second.saw_nan
        first.entries += count
        # In a crowd of like things, both halves have made the same few appearances, and no number needs to change.
        if starts_with(&first.appearances, &second.appearances, sizeof(Appearance)):
            if to == second_start and starts_with(&first.quads, &second.quads, sizeof(Quad)):
                return 0
        cdef Appearance* appearances
        appearances = <Appearance*>extended(&first.appearances, second.appearances.count, sizeof(Appearance))
        for place in range(second.appearances.count):
            appearances[place] = (<Appearance*>second.appearances.data)[place]
            if appearances[place].flags & FRAME_QUADS:
                appearances[place].first_quad += <uint32_t>first.quads.count
        cdef Quad* quads = <Quad*>extended(&first.quads, second.quads.count, sizeof(Quad))
        for place in range(second.quads.count):
            quads[place] = (<Quad*>second.quads.data)[place]
        for place in range(count):
            to[place] = second_start[place]
            to[place].instance.appearance += first_appearance
        return 0

    cdef Quad* keep_quads(self, Py_ssize_t count) except NULL:
        """Return room for quads that stay on the GPU. They end at the row `first_kept + kept_count`."""
        cdef Quad* quads = <Quad*>extended(&self.newly_kept, count, sizeof(Quad))
        self.kept_count += count
        return quads

    cdef int write_prefixes(self, Py_ssize_t first) except -1:
        """Write the prefixes of the appearances from one on."""
        cdef const Appearance* appearances = <Appearance*>self.output.appearances.data
        cdef const ItemState* outer
        cdef Context context
        cdef Py_ssize_t number, word, sorter, carrier, stride = self.stride
        cdef Py_ssize_t words = stride * (self.output.appearances.count - first)
        self.prefixes.count = stride * first
        cdef uint64_t* prefix = <uint64_t*>extended(&self.prefixes, words, 8)
        memset(prefix, 0, 8 * words)
        for number in range(first, self.output.appearances.count):
            context = context_of(&self.scene, appearances[number].state)
            prefix[0] = context.state.depth
            sorter = context.state.sorter
            for word in range(context.state.depth - 1, 0, -1):
                outer = self.items.state_around(sorter)
                carrier = outer.carrier or self.items.tree.parent_at[sorter]
                enter_list(&self.scene, &context, outer.sorter)
                prefix[1 + word] = height_bits(&context, dot(self.scene.origin_at[carrier], context.down))
                prefix[1 + word] |= self.scene.rank_at[sorter]
                sorter = outer.sorter
            if sorter:
                prefix[1] = layer_bits(&context, appearances[number].z) | self.scene.rank_at[sorter]
            prefix += stride
        return 0

    cdef Keys sort_keys(self) except *:
        cdef const Appearance* appearances = <Appearance*>self.output.appearances.data
        cdef Py_ssize_t number, before = self.stride
        for number in range(self.first_appearance, self.output.appearances.count):
            self.stride = max(self.stride, self.scene.states[appearances[number].state].depth + 1)
        if self.stride == 1:
            return Keys(NULL, 1, 0)
        self.write_prefixes(self.first_appearance if self.stride == before else 0)
        cdef uint64_t* prefixes = <uint64_t*>self.prefixes.data
        # Prefixes that are all the same decide nothing.
        if memcmp(prefixes, prefixes + self.stride, 8 * (self.prefixes.count - self.stride)) == 0:
            prefixes = NULL
        return Keys(prefixes, self.stride, 0)

    cdef object sorted_instances(self):
        cdef Py_ssize_t count = self.count()
        cdef Keys keys = self.sort_keys()
        if len(self.spare) < len(self.entries):
            self.spare = room_for(self.capacity)
        cdef Entry* entries = <Entry*>cnp.PyArray_DATA(self.entries)
        cdef Entry* in_order = entries
        unused = self.spare
        # Without y-sort, a crowd that only moves keeps its order. That order is checked as it is used.
        is_settled = keys.stride == 1 and count == self.last_count and self.items.version == self.sorted_version
        self.sorted_version = self.items.version
        if not is_settled:
            self.order = None
        is_sorted = keys.prefixes == NULL and unkey(entries, self.order, unused, count, True)
        if not is_sorted and is_settled and count >= SHARED_FROM:
            self.order = order_of(entries, self.spare, count)
            unkey(entries, self.order, unused, count, False)
        elif not is_sorted:
            self.order = None
            in_order = sort_entries(entries, <Entry*>cnp.PyArray_DATA(self.spare), count, keys)
            unused = self.spare if in_order == entries else self.entries
            unkey(in_order, None, unused, count, False)
        self.last_count = count
        self.changes.drop_copies()
        if self.should_keep:
            self.kept = KeptEntries()
            self.kept.fill(in_order, NULL if self.order is None else <uint32_t*>cnp.PyArray_DATA(self.order), count)
            self.changes.copy_all()
        return unused[:2 * count]

    cdef object spliced_instances(self):
        """Put the patch's entries among the kept ones, and return the instances that have changed or shifted."""
        cdef KeptEntries kept = self.kept
        cdef Py_ssize_t count = self.count()
        cdef Keys keys = self.sort_keys()
        spare = room_for(count)
        cdef Entry* added = <Entry*>cnp.PyArray_DATA(self.entries)
        added = sort_entries(added, <Entry*>cnp.PyArray_DATA(spare), count, keys)
        cdef const Appearance* appearances = <Appearance*>self.output.appearances.data
        self.sprite_count -= kept.splice(self.changes.catch_up(), added, count, keys, appearances, self.own_draws)
        count = kept.stop - kept.start
        instances = self.spare[:2 * count] if len(self.spare) >= 2 * count else np.empty(2 * count, np.uint64)
        if count:
            unkey(kept.entries + kept.start, None, instances, count, False)
        return instances

    cdef int release_entries(self) except -1:
        if self.capacity > MOST_KEPT_ENTRIES:
            self.entries = self.spare = NO_ROOM
            self.capacity = 0
        self.output.entries = <Entry*>cnp.PyArray_DATA(self.entries)
        return 0

    cdef list runs_of(self, const Instance* instances, size_t step, Py_ssize_t count):
        """`step` is the bytes from one instance to the next."""
        cdef const Appearance* appearances = <Appearance*>self.output.appearances.data
        cdef const Appearance* appearance
        cdef const Appearance* following
        cdef const ItemState* state
        cdef Py_ssize_t number, start = 0, stop
        cdef uint32_t flags = 0
        cdef bint is_one_run = True
        cdef list runs = []
        for number in range(self.output.appearances.count):
            is_one_run &= can_share_a_draw(&self.scene, appearances, &appearances[number])
            flags |= appearances[number].flags
        while start < count:
            appearance = &appearances[appearance_at(instances, step, start)]
            stop = count
            if not is_one_run:
                flags = appearance.flags
                stop = start + 1
                while stop < count:
                    following = &appearances[appearance_at(instances, step, stop)]
                    if not can_share_a_draw(&self.scene, appearance, following):
                        break
                    appearance = following
                    flags |= appearance.flags
                    stop += 1
            state = &self.scene.states[appearance.state]
            canvas = self.items.store.ids.id_at[state.canvas] if state.canvas else 0
            own = self.own_draws.get(appearance - appearances)
            is_linear = flags & LINEAR != 0
            runs.append((start, stop - start, canvas, state.clip, state.material, own, is_linear, flags & FIGURE != 0))
            start = stop
        return runs


cdef inline uint32_t appearance_at(const Instance* instances, size_t step, Py_ssize_t place) noexcept:
    return (<const Instance*>(<const char*>instances + place * step)).appearance


cdef CanvasView canvas_view(view, double complex anchor) except *:
    """Return a `View` for kernels to read. The caller fills in its canvas and its order."""
    cdef CanvasView result
    cdef double left, top, right, bottom
    cdef double complex x = view[0][0], y = view[0][1]
    left, top, right, bottom = view[1]
    result.canvas = result.order = 0
    result.anchor = as_vec(anchor)
    result.middle = vec((left + right) / 2, (top + bottom) / 2)
    result.half = vec((right - left) / 2, (bottom - top) / 2)
    result.area = fabs(x.real * y.imag - x.imag * y.real)
    return result


cdef list in_order(DrawList draw_list, dict views):
    """Return canvases in drawing order: by layer, then the world, then by the tree."""
    cdef Store store = draw_list.items.store
    cdef Py_ssize_t row = 0
    cdef Column column
    cdef list keys = []
    for canvas in views:
        if not canvas:
            keys.append((0, 0, canvas))
        elif store.ids.alive(canvas) and store.holds_one(canvas, CanvasLayer):
            column = store.column_of(canvas, CanvasLayer, &row)
            keys.append(((<int32_t*>column.pointer("layer"))[row], draw_list.scene.rank_at[index_of(canvas)], canvas))
    keys.sort()
    return [key[2] for key in keys]


cdef inline bint starts_with(const Pool* pool, const Pool* start, size_t size) noexcept:
    return start.count <= pool.count and (not start.count or memcmp(pool.data, start.data, start.count * size) == 0)


cdef inline bint can_share_a_draw(const Scene* scene, const Appearance* a, const Appearance* b) noexcept:
    if a == b or (a.flags | b.flags) & OWN_DRAW:
        return a == b
    cdef const ItemState* first = &scene.states[a.state]
    cdef const ItemState* second = &scene.states[b.state]
    return first.canvas == second.canvas and first.clip == second.clip and first.material == second.material


cdef inline double slope(DrawList draw_list, const Context* context, Py_ssize_t index) noexcept:
    """Return the height that a tile gains for a unit of its layer's y. It is 0 unless the layer sorts by y."""
    return dot(transform_of(&draw_list.scene, index).y, context.down) if context.state.sorts else 0


cdef int add_loose_tiles(
    DrawList draw_list,
    const Context* context,
    Py_ssize_t index,
    Appearance plain,
    const Instance* tiles,
    Py_ssize_t count,
    loose,
) except -1:
    cdef const int64_t[::1] z = loose.z
    cdef const double[::1] y = loose.y
    cdef const uint8_t[::1] colors = None if loose.colors is None else loose.colors.view(np.uint8)
    if len(z) != count or len(y) != count:
        raise ValueError(f"{count} tiles have {len(z)} z values and {len(y)} heights")
    cdef double steepness = slope(draw_list, context, index)
    cdef Py_ssize_t place, channel, color_count = 0 if colors is None else len(colors) // 4
    cdef Entry* entries = draw_list.output.entries
    cdef Appearance appearance = plain
    cdef uint32_t number = 0
    cdef float share
    for place in range(count):
        if not place or z[place] != z[place - 1] or tiles[place].appearance != tiles[place - 1].appearance:
            appearance.z = raised(plain.z, z[place])
            for channel in range(4 if tiles[place].appearance < color_count else 0):
                share = colors[4 * tiles[place].appearance + channel] / <float>255
                appearance.color[channel] = share * plain.color[channel]
            number = add_appearance(&draw_list.output, &appearance)
        entries[place].key = key_of(&draw_list.scene, context, index, appearance.z, y[place] * steepness)
        entries[place].instance = tiles[place]
        entries[place].instance.appearance = number
    draw_list.output.entries += count
    return 0
