cimport cython
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, dot, vec
from mainframe_ecs.components.storage.table cimport Table
from mainframe_ecs.systems.canvas.changes cimport Changes
from mainframe_ecs.systems.canvas.items cimport MAX_Z, Items, ItemState
from mainframe_ecs.systems.canvas.kept_entries cimport KeptEntries
from mainframe_ecs.systems.canvas.pool cimport Pool, pool_add
from mainframe_ecs.systems.canvas.records cimport LIGHT_MASK_SHIFT, LINEAR, Appearance, Entry, Instance, Quad, float2
from mainframe_ecs.systems.canvas.sorting cimport Keys


cdef enum:
    Y_STEPS = 4096  # in a pixel: heights closer than this tie, and keep their order in the tree
    LINEAR_FILTER = 2


cdef struct CanvasView:
    Py_ssize_t canvas
    uint64_t order  # its bits of a sort key
    Vec2 anchor  # what places on the GPU are measured from
    Vec2 middle  # of what can be seen
    Vec2 half
    double area  # on the screen, of one square unit


# What extraction reads. The arrays go by entity index.
cdef struct Scene:
    const ItemState* states
    const uint32_t* state_at
    const uint32_t* rank_at
    const Vec2* origin_at
    const Vec2* x_at  # NULL while nothing is turned or scaled
    const Vec2* y_at
    const CanvasView* views  # in order of `canvas`
    Py_ssize_t view_count
    int texture_filter


# What follows from an item's state. It serves for the next item too, if that shares the state.
cdef struct Context:
    int64_t number
    const ItemState* state
    const CanvasView* view  # NULL if the item does not show
    Vec2 down  # its dot product with a point is the point's height in the item's y-sorted list
    double middle_steps  # the height of the view's middle


# What one core's extraction writes.
cdef struct Output:
    Entry* entries  # where the next one goes
    Pool appearances
    Pool quads  # for this frame only
    bint lacks_memory
    bint saw_nan


ctypedef void (*RowKernel)(
    const Scene* scene, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
) noexcept nogil


@cython.final
cdef class DrawList:
    cdef readonly bint has_moved
    cdef readonly Py_ssize_t sprite_count  # in the whole list
    cdef readonly int64_t rows_read  # how many rows of tables have been extracted so far
    cdef Py_ssize_t first_kept, kept_count
    cdef int64_t generation
    cdef Items items
    cdef Scene scene
    cdef object key
    cdef dict own_draws  # by appearance
    cdef tuple arrays  # keeps the memory of `scene` alive
    cdef Pool views, prefixes, newly_kept
    cdef Output output, second_output
    cdef object entries, spare
    cdef object order  # of the last frame's entries, or None
    cdef int64_t sorted_version  # of `items`, in that frame
    cdef Py_ssize_t capacity, last_count, kept_in_use, kept_needed
    cdef Py_ssize_t stride  # of `prefixes`
    cdef Changes changes
    cdef KeptEntries kept  # None unless the list can be patched
    cdef object setting  # what all the entries depend on
    cdef bint is_patch, should_keep
    cdef Py_ssize_t first_appearance  # of those that this frame adds
    cdef Py_ssize_t most_records  # appearances and kept quads, past which the unused ones are cleared out

    cdef inline bint wants(self, Py_ssize_t index) noexcept:
        """Whether an entity is to be extracted."""
        return not self.is_patch or (index < self.changes.capacity and self.changes.marks[index])

    cdef Py_ssize_t count(self) noexcept
    cdef bint can_patch(self, list edited, bint* is_calm) except -1
    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int extract_sprites(self, RowKernel kernel, const void* columns, Table table) except -1
    cdef int extract_changed_rows(self, RowKernel kernel, const void* columns, Table table) except -1
    cdef int extract_all_rows(self, RowKernel kernel, const void* columns, Py_ssize_t rows) except -1
    cdef int join_outputs(self, Entry* second_start) except -1
    cdef Quad* keep_quads(self, Py_ssize_t count) except NULL
    cdef int write_prefixes(self, Py_ssize_t first) except -1
    cdef Keys sort_keys(self) except *
    cdef object sorted_instances(self)
    cdef object spliced_instances(self)
    cdef int release_entries(self) except -1
    cdef list runs_of(self, const Instance* instances, size_t step, Py_ssize_t count)


cdef inline Context no_context() noexcept nogil:
    return Context(-1, NULL, NULL, vec(0, 1), 0)


cdef inline bint shows(const Scene* scene, Context* context, Py_ssize_t index) noexcept nogil:
    """Turn a context to an item, and return whether the item is visible and on a canvas that is."""
    if scene.state_at[index] != context.number:
        context[0] = context_of(scene, scene.state_at[index])
    return context.view != NULL


cdef inline Context context_of(const Scene* scene, int64_t number) noexcept nogil:
    cdef Context context = no_context()
    cdef Py_ssize_t low = 0, high = scene.view_count, middle
    context.number = number
    context.state = &scene.states[number]
    while low < high:
        middle = (low + high) // 2
        if scene.views[middle].canvas < context.state.canvas:
            low = middle + 1
        else:
            high = middle
    if context.state.is_visible and low < scene.view_count and scene.views[low].canvas == context.state.canvas:
        context.view = &scene.views[low]
        enter_list(scene, &context, context.state.sorter)
    return context


cdef inline void enter_list(const Scene* scene, Context* context, Py_ssize_t sorter) noexcept nogil:
    """Measure heights in the space of the entity that sorts a list."""
    cdef Vec2 x, y
    cdef double area
    context.down = vec(0, 1)
    if sorter and scene.x_at != NULL and (scene.x_at[sorter].y != 0 or scene.y_at[sorter].y <= 0):
        x = scene.x_at[sorter]
        y = scene.y_at[sorter]
        area = x.x * y.y - x.y * y.x
        context.down = vec(-x.y / area, x.x / area) if area else vec(0, 0)
    cdef double steps = dot(context.view.middle, context.down) * Y_STEPS
    context.middle_steps = <double><int64_t>steps if fabs(steps) < 1e18 else 0


cdef inline uint64_t height_bits(const Context* context, double height) noexcept nogil:
    """Return a height as the upper half of a key. Far from the view, the steps grow as those of a float32 do."""
    cdef double steps = height * Y_STEPS - context.middle_steps
    if fabs(steps) < 1073741824.0:
        return <uint64_t><int64_t>(steps + 2147483648.5) << 32
    cdef float far = <float>fabs(steps) if fabs(steps) < 1e38 else <float>1e38
    cdef uint32_t bits
    memcpy(&bits, &far, 4)
    bits -= 0x0E800000U  # which takes the bits of 2 ** 30 to 2 ** 30
    return <uint64_t>(0x80000000U + bits if steps > 0 else 0x80000000U - bits) << 32


cdef inline uint64_t layer_bits(const Context* context, int z) noexcept nogil:
    """Return an item's canvas and a z as the upper half of a key."""
    return context.view.order | <uint64_t>(z + MAX_Z) << 32


cdef inline uint64_t key_of(
    const Scene* scene, const Context* context, Py_ssize_t index, int z, double lowered
) noexcept nogil:
    """Return the last word of an item's sort key. `lowered` is added to its height."""
    if not context.state.sorter:
        return layer_bits(context, z) | scene.rank_at[index]
    cdef double height = dot(scene.origin_at[context.state.carrier or index], context.down)
    return height_bits(context, height + lowered) | scene.rank_at[index]


cdef inline Transform transform_of(const Scene* scene, Py_ssize_t index) noexcept nogil:
    if scene.x_at == NULL:
        return Transform(vec(1, 0), vec(0, 1), scene.origin_at[index])
    return Transform(scene.x_at[index], scene.y_at[index], scene.origin_at[index])


cdef inline bint is_in_view(
    const Scene* scene, const CanvasView* view, Py_ssize_t index, Vec2 centre, Vec2 half
) noexcept nogil:
    """Whether a box of an item's own space reaches into the view."""
    cdef Vec2 x, y
    if scene.x_at != NULL:
        x = scene.x_at[index]
        y = scene.y_at[index]
        centre = vec(x.x * centre.x + y.x * centre.y, x.y * centre.x + y.y * centre.y)
        half = vec(fabs(x.x) * half.x + fabs(y.x) * half.y, fabs(x.y) * half.x + fabs(y.y) * half.y)
    return (
        (fabs(scene.origin_at[index].x + centre.x - view.middle.x) < view.half.x + half.x)
        & (fabs(scene.origin_at[index].y + centre.y - view.middle.y) < view.half.y + half.y)
    )


cdef inline Appearance appearance_of(const Scene* scene, const Context* context, Py_ssize_t index) noexcept nogil:
    """Return an item's appearance, with no offset and no first quad."""
    cdef Appearance appearance
    cdef Transform transform = transform_of(scene, index)
    appearance.x_axis = float2(transform.x.x, transform.x.y)
    appearance.y_axis = float2(transform.y.x, transform.y.y)
    memcpy(appearance.color, context.state.color, sizeof(appearance.color))
    appearance.offset = appearance.art_size = float2(0, 0)
    appearance.first_quad = 0
    appearance.flags = <uint32_t>context.state.light_mask << LIGHT_MASK_SHIFT
    if (context.state.texture_filter or scene.texture_filter) == LINEAR_FILTER:
        appearance.flags |= LINEAR
    appearance.state = <uint32_t>context.number
    appearance.z = <int32_t>context.state.z
    return appearance


cdef inline uint32_t add_appearance(Output* output, const Appearance* appearance) noexcept nogil:
    cdef Py_ssize_t number = pool_add(&output.appearances, appearance, sizeof(Appearance))
    output.lacks_memory |= number < 0
    return <uint32_t>number


cdef inline void put_entry(
    Entry* entry, const Scene* scene, const Context* context, Py_ssize_t index, uint32_t quad, uint32_t appearance
) noexcept nogil:
    """Fill in the entry of a quad that lies at an item's origin."""
    cdef Vec2 origin = scene.origin_at[index]
    entry.key = key_of(scene, context, index, context.state.z, 0)
    entry.instance.place = float2(origin.x - context.view.anchor.x, origin.y - context.view.anchor.y)
    entry.instance.quad = quad
    entry.instance.appearance = appearance
