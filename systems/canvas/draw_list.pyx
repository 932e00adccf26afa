"""One frame's instances: drawables extract, cull and key them, and the list sorts them and cuts them into runs.

A sort key is a row of 64-bit words, each with a rank in its lower half. The first has the canvas and z above that. Each
y-sorted list that the item is in adds a word with a height, and puts its sorter's rank in the word before. Only the
last word is kept with the quad, as the others are the same for all that share a look.
"""

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.systems.canvas.cores import run_both
from mainframe_ecs.systems.canvas.frame import INSTANCE

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from mainframe_ecs.components.math.vectors cimport Vec2, dot, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.systems.canvas.items cimport MAX_Z, Items, ItemState
from mainframe_ecs.systems.canvas.pool cimport Pool, pool_extend, pool_free
from mainframe_ecs.systems.canvas.records cimport (
    FIGURE,
    FRAME_PICTURES,
    LINEAR,
    OWN_DRAW,
    TILES,
    Instance,
    Look,
    Picture,
    Quad,
    float2,
)
from mainframe_ecs.systems.canvas.sorting cimport SHARED_FROM, Keys, sort_quads
from mainframe_ecs.systems.transforms.propagation cimport Transforms

cnp.import_array()

cdef int CANVAS_SHIFT = 46  # above a z's 14 bits
cdef Py_ssize_t MOST_KEPT_QUADS = 1 << 18  # the room for more is given back after each frame
cdef Py_ssize_t SPARE_PICTURES = 4096  # that may lie unused on the GPU, beyond as many as are in use
cdef object NO_ROOM = np.empty(1, np.uint64)


cdef object room_for(Py_ssize_t quads):
    if quads > INT32_MAX:
        raise MemoryError(f"{quads} instances are in view; draw less")
    return np.empty(quads * (sizeof(Quad) // 8) + 1, np.uint64)


cdef void* extended(Pool* pool, Py_ssize_t count, size_t size) except NULL:
    cdef void* first = pool_extend(pool, count, size)
    if first == NULL:
        raise MemoryError
    return first


cdef bytes bytes_of(const Pool* pool, size_t size):
    return PyBytes_FromStringAndSize(pool.data, pool.count * size)


cdef inline Vec2 as_vec(double complex point) noexcept:
    return vec(point.real, point.imag)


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
    """Copies instances out of their quads."""

    cdef const Quad* quads
    cdef Instance* instances
    cdef Py_ssize_t count

    def run(self):
        cdef const Quad* quads = self.quads
        cdef Instance* instances = self.instances
        cdef Py_ssize_t place
        with nogil:
            for place in range(self.count):
                instances[place] = quads[place].instance


cdef Unkeying unkeying(const Quad* quads, Instance* instances, Py_ssize_t start, Py_ssize_t stop):
    cdef Unkeying job = Unkeying()
    job.quads = quads + start
    job.instances = instances + start
    job.count = stop - start
    return job


@cython.final
cdef class DrawList:
    """Call `look_through` in each frame. To make the list anew, call `clear`, add to it, and call `finish`.

    No code of a game may run from the first of those calls to the last, as the list points into the world's arrays.
    Pictures are either for one frame, or kept on the GPU until `generation` changes.
    """

    def __cinit__(self, Store store not None):
        self.items = <Items>store.service(Items)
        self.own_draws = {}
        self.quads = self.spare = NO_ROOM
        self.output.quads = <Quad*>cnp.PyArray_DATA(self.quads)

    def __dealloc__(self):
        pool_free(&self.views)
        pool_free(&self.prefixes)
        pool_free(&self.newly_kept)
        pool_free(&self.output.looks)
        pool_free(&self.output.pictures)
        pool_free(&self.second_output.looks)
        pool_free(&self.second_output.pictures)

    def look_through(self, shot, dict anchors not None):
        """Take a frame's places and views. `has_moved` then tells whether those or any item's state have changed."""
        cdef Store store = self.items.store
        cdef Transforms transforms = <Transforms>store.service(Transforms)
        transforms.update()
        self.items.update()
        origins = np.ascontiguousarray(shot.origins, np.complex128)
        if len(origins) != store.ids.end:
            raise ValueError(f"the shot has {len(origins)} origins for {store.ids.end} indices")
        self.arrays = origins, transforms.all_axes, self.items.arrays
        self.scene.states = <ItemState*>self.items.states.data
        self.scene.state_at = self.items.state_at
        self.scene.rank_at = self.items.rank_at
        self.scene.origin_at = <Vec2*>cnp.PyArray_DATA(origins)
        self.scene.x_at = transforms.x_at
        self.scene.y_at = transforms.y_at
        self.scene.texture_filter = store.service(Viewport).texture_filter
        cdef dict views = shot.views
        key = shot.version, transforms.axes_version, self.items.version, self.scene.texture_filter, views, anchors
        self.has_moved = key != self.key
        if not self.has_moved:
            return
        self.key = key
        self.views.count = 0
        cdef CanvasView* view
        for _, order, canvas in sorted([(index_of(each), at, each) for at, each in enumerate(in_order(self, views))]):
            to_screen, (left, top, right, bottom), _ = views[canvas]
            view = <CanvasView*>extended(&self.views, 1, sizeof(CanvasView))
            view.canvas = index_of(canvas)
            view.order = <uint64_t>order << CANVAS_SHIFT
            view.anchor = as_vec(anchors.get(canvas, 0))
            view.middle = vec((<double>left + <double>right) / 2, (<double>top + <double>bottom) / 2)
            view.half = vec((<double>right - <double>left) / 2, (<double>bottom - <double>top) / 2)
            view.area = abs(dot(as_vec(to_screen[0] * 1j), as_vec(to_screen[1])))
        self.scene.views = <CanvasView*>self.views.data
        self.scene.view_count = self.views.count

    def forget_pictures(self, Py_ssize_t first):
        """Drop the kept pictures. Those to come start at the row `first` of the GPU's table."""
        self.first_kept = first
        self.kept_count = 0
        self.generation += 1

    def clear(self):
        if self.kept_count > 2 * self.kept_in_use + SPARE_PICTURES:
            self.forget_pictures(self.first_kept)
        self.output.quads = <Quad*>cnp.PyArray_DATA(self.quads)
        self.output.looks.count = self.output.pictures.count = self.newly_kept.count = self.kept_in_use = 0
        self.output.lacks_memory = self.output.saw_nan = False
        self.own_draws.clear()

    def add_marker(self, Py_ssize_t index, int z=0, double height=0):
        """Add an instance that only stands for an entity in the order: its picture is the entity's index.

        `z` and `height` are those of a tile of the entity.
        """
        cdef Context context = no_context()
        if not (self.items.is_alive(index) and shows(&self.scene, &context, index)):
            return
        cdef Look look = look_of(&self.scene, &context, index)
        look.z = raised(look.z, z)
        self.reserve(1)
        put_quad(self.output.quads, &self.scene, &context, index, <uint32_t>index, add_look(&self.output, &look))
        self.output.quads.key = key_of(&self.scene, &context, index, look.z, height * slope(self, &context, index))
        self.output.quads += 1

    def add_tiles(
        self, Py_ssize_t index, instances, transform, art_size, uint32_t first_picture, uint32_t flags, loose, own_draw
    ):
        """Add a layer's instances, whose places `transform` takes to the canvas.

        They are a run of their own, which hands `own_draw` on, unless they are `loose`. That has their `z` and their
        heights `y`, and if its `colors` is not None, each instance's look is its place among those.
        """
        cdef Context context = no_context()
        cdef Py_ssize_t place, count = len(instances)
        if not (count and self.items.is_alive(index) and shows(&self.scene, &context, index)):
            return
        instances = np.ascontiguousarray(instances, INSTANCE)
        cdef const Instance* tiles = <Instance*>cnp.PyArray_DATA(instances)
        cdef Look look = look_of(&self.scene, &context, index)
        cdef Vec2 x = as_vec(transform[0]), y = as_vec(transform[1]), origin = as_vec(transform[2])
        look.x_axis = float2(x.x, x.y)
        look.y_axis = float2(y.x, y.y)
        look.offset = float2(origin.x - context.view.anchor.x, origin.y - context.view.anchor.y)
        look.art_size = float2(art_size[0], art_size[1])
        look.first_picture = first_picture
        look.flags |= TILES | flags
        self.reserve(count)
        cdef Quad* quads = self.output.quads
        if loose is not None:
            add_loose_tiles(self, &context, index, look, tiles, count, loose)
            return
        look.flags |= OWN_DRAW
        (<Look*>extended(&self.output.looks, 1, sizeof(Look)))[0] = look
        for place in range(count):
            quads[place] = Quad(key_of(&self.scene, &context, index, look.z, 0), tiles[place])
            quads[place].instance.look = <uint32_t>(self.output.looks.count - 1)
        self.output.quads += count
        self.own_draws[self.output.looks.count - 1] = own_draw

    def finish(self):
        """Return the sorted instances and their runs, the looks, and the new pictures with the row of their first.

        The instances are valid until the next `clear`. A run is its first instance, its length, its canvas, the index
        of its clip, its material's handle, its own draw or None, whether any of it is filtered linearly, and whether it
        has figures.
        """
        if self.output.lacks_memory:
            raise MemoryError
        cdef Look* looks = <Look*>self.output.looks.data
        cdef Py_ssize_t number
        for number in range(self.output.looks.count):
            if looks[number].flags & FRAME_PICTURES:
                looks[number].first_picture += <uint32_t>(self.first_kept + self.kept_count)
        instances = self.sorted_instances()
        pictures = bytes_of(&self.newly_kept, sizeof(Picture)) + bytes_of(&self.output.pictures, sizeof(Picture))
        first = self.first_kept + self.kept_count - self.newly_kept.count
        return instances, self.runs_of(instances), bytes_of(&self.output.looks, sizeof(Look)), pictures, first

    cdef Py_ssize_t count(self) noexcept:
        return self.output.quads - <Quad*>cnp.PyArray_DATA(self.quads)

    cdef int reserve(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t count = self.count(), capacity
        if count + extra > self.capacity:
            capacity = max(count + extra + count // 2, self.last_count) + min(extra, 1024) + 64
            quads = room_for(capacity)
            memcpy(cnp.PyArray_DATA(quads), cnp.PyArray_DATA(self.quads), count * sizeof(Quad))
            self.quads = quads
            self.capacity = capacity
            self.output.quads = <Quad*>cnp.PyArray_DATA(quads) + count
        return 0

    cdef Py_ssize_t extract_rows(self, RowKernel kernel, const void* columns, Py_ssize_t rows) except -1:
        """Run a kernel that makes at most one quad for each row of a table, and return how many it made."""
        self.reserve(rows)
        cdef Quad* start = self.output.quads
        if rows < SHARED_FROM:
            kernel(&self.scene, columns, 0, rows, &self.output)
            return self.output.quads - start
        self.second_output.quads = start + rows // 2
        self.second_output.looks.count = self.second_output.pictures.count = 0
        self.second_output.lacks_memory = self.second_output.saw_nan = False
        run_both(
            extraction(kernel, &self.scene, columns, 0, rows // 2, &self.output).run,
            extraction(kernel, &self.scene, columns, rows // 2, rows, &self.second_output).run,
        )
        self.join_outputs(start + rows // 2)
        return self.output.quads - start

    cdef int join_outputs(self, Quad* second_start) except -1:
        cdef Output* first = &self.output
        cdef Output* second = &self.second_output
        cdef Py_ssize_t place, count = second.quads - second_start
        cdef uint32_t first_look = <uint32_t>first.looks.count
        cdef Quad* to = first.quads
        first.lacks_memory |= second.lacks_memory
        first.saw_nan |= second.saw_nan
        first.quads += count
        # In a crowd of like things, both halves have made the same few looks, and no number needs to change.
        if starts_with(&first.looks, &second.looks, sizeof(Look)):
            if to == second_start and starts_with(&first.pictures, &second.pictures, sizeof(Picture)):
                return 0
        cdef Look* looks = <Look*>extended(&first.looks, second.looks.count, sizeof(Look))
        for place in range(second.looks.count):
            looks[place] = (<Look*>second.looks.data)[place]
            if looks[place].flags & FRAME_PICTURES:
                looks[place].first_picture += <uint32_t>first.pictures.count
        cdef Picture* pictures = <Picture*>extended(&first.pictures, second.pictures.count, sizeof(Picture))
        for place in range(second.pictures.count):
            pictures[place] = (<Picture*>second.pictures.data)[place]
        for place in range(count):
            to[place] = second_start[place]
            to[place].instance.look += first_look
        return 0

    cdef Picture* keep_pictures(self, Py_ssize_t count) except NULL:
        """Return room for pictures that stay on the GPU. They end at the row `first_kept + kept_count`."""
        cdef Picture* pictures = <Picture*>extended(&self.newly_kept, count, sizeof(Picture))
        self.kept_count += count
        return pictures

    cdef int write_prefixes(self, Py_ssize_t stride) except -1:
        cdef const Look* looks = <Look*>self.output.looks.data
        cdef const ItemState* outer
        cdef Context context
        cdef Py_ssize_t number, word, sorter, carrier
        self.prefixes.count = 0
        cdef uint64_t* prefix = <uint64_t*>extended(&self.prefixes, stride * self.output.looks.count, 8)
        memset(prefix, 0, 8 * self.prefixes.count)
        for number in range(self.output.looks.count):
            context = context_of(&self.scene, looks[number].state)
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
                prefix[1] = layer_bits(&context, looks[number].z) | self.scene.rank_at[sorter]
            prefix += stride
        return 0

    cdef object sorted_instances(self):
        cdef const Look* looks = <Look*>self.output.looks.data
        cdef Py_ssize_t number, count = self.count()
        cdef Keys keys = Keys(NULL, 1, 0)
        cdef uint64_t* prefixes
        for number in range(self.output.looks.count):
            keys.stride = max(keys.stride, self.scene.states[looks[number].state].depth + 1)
        if keys.stride > 1:
            self.write_prefixes(keys.stride)
            # Prefixes that are all the same decide nothing.
            prefixes = <uint64_t*>self.prefixes.data
            if memcmp(prefixes, prefixes + keys.stride, 8 * (self.prefixes.count - keys.stride)):
                keys.prefixes = prefixes
        if len(self.spare) < len(self.quads):
            self.spare = room_for(self.capacity)
        cdef Quad* quads = <Quad*>cnp.PyArray_DATA(self.quads)
        cdef Quad* in_order = sort_quads(quads, <Quad*>cnp.PyArray_DATA(self.spare), count, keys)
        unused = self.spare if in_order == quads else self.quads
        cdef Instance* instances = <Instance*>cnp.PyArray_DATA(unused)
        if count < SHARED_FROM:
            unkeying(in_order, instances, 0, count).run()
        else:
            half = count // 2
            run_both(unkeying(in_order, instances, 0, half).run, unkeying(in_order, instances, half, count).run)
        self.last_count = count
        if self.capacity > MOST_KEPT_QUADS:
            self.quads = self.spare = NO_ROOM
            self.capacity = 0
        self.output.quads = <Quad*>cnp.PyArray_DATA(self.quads)
        return unused[:2 * count]

    cdef list runs_of(self, instances):
        cdef const Instance* instance = <Instance*>cnp.PyArray_DATA(instances)
        cdef const Look* looks = <Look*>self.output.looks.data
        cdef const Look* look
        cdef const ItemState* state
        cdef Py_ssize_t number, start = 0, stop, count = len(instances) // 2
        cdef uint32_t flags = 0
        cdef bint is_one_run = True
        cdef list runs = []
        for number in range(self.output.looks.count):
            is_one_run &= can_share_a_draw(&self.scene, looks, &looks[number])
            flags |= looks[number].flags
        while start < count:
            look = &looks[instance[start].look]
            stop = count
            if not is_one_run:
                flags = look.flags
                stop = start + 1
                while stop < count and can_share_a_draw(&self.scene, look, &looks[instance[stop].look]):
                    look = &looks[instance[stop].look]
                    flags |= look.flags
                    stop += 1
            state = &self.scene.states[look.state]
            canvas = self.items.store.ids.id_at[state.canvas] if state.canvas else 0
            own = self.own_draws.get(look - looks)
            is_linear = flags & LINEAR != 0
            runs.append((start, stop - start, canvas, state.clip, state.material, own, is_linear, flags & FIGURE != 0))
            start = stop
        return runs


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


cdef inline bint can_share_a_draw(const Scene* scene, const Look* a, const Look* b) noexcept:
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
    Look plain,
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
    cdef Quad* quads = draw_list.output.quads
    cdef Look look = plain
    cdef uint32_t number = 0
    for place in range(count):
        if not place or z[place] != z[place - 1] or tiles[place].look != tiles[place - 1].look:
            look.z = raised(plain.z, z[place])
            for channel in range(4 if tiles[place].look < color_count else 0):
                look.color[channel] = colors[4 * tiles[place].look + channel] / <float>255 * plain.color[channel]
            number = add_look(&draw_list.output, &look)
        quads[place] = Quad(key_of(&draw_list.scene, context, index, look.z, y[place] * steepness), tiles[place])
        quads[place].instance.look = number
    draw_list.output.quads += count
    return 0
