"""Sprites and flipbooks as drawables: an entry for each row that is in view.

Rows are taken a block at a time. In a crowd, the rows of a block mostly differ only in their place and their frame, and
a shorter loop then serves. The swarm and the hierarchy in bench/ time it.
"""

import numpy as np

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.systems.animation.flipbooks import current_columns
from mainframe_ecs.systems.canvas.drawable import Drawable

cimport numpy as cnp
from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy, memset

from mainframe_ecs.components.math.vectors cimport Vec2, add, scale, sub, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.systems.canvas.boxes cimport Boxes
from mainframe_ecs.systems.canvas.changes cimport Changes, RowEdits
from mainframe_ecs.systems.canvas.draw_list cimport (
    CanvasView,
    Context,
    DrawList,
    Output,
    Scene,
    add_appearance,
    context_of,
    is_in_view,
    appearance_of,
    no_context,
    put_entry,
    shows,
)
from mainframe_ecs.systems.canvas.items cimport ItemState
from mainframe_ecs.systems.canvas.pool cimport pool_add
from mainframe_ecs.systems.canvas.records cimport CORNERED, FLIP_SHIFT, FRAME_QUADS, Appearance, Quad, Entry, float2

cnp.import_array()


cdef enum:
    BLOCK = 256  # rows


# The fields that both kinds have.
cdef struct Common:
    const int64_t* entity
    const Vec2* offset
    const uint8_t* centered
    const uint8_t* flip_h
    const uint8_t* flip_v
    bint is_uniform  # whether all the table's rows are known to share every field but their cel


# The appearance of the row before, and what it was made from.
cdef struct LastAppearance:
    int64_t state
    Py_ssize_t row
    Py_ssize_t index
    uint32_t number


cdef Common common_in(Column column) except *:
    cdef Common common
    common.entity = column.table.ids
    common.offset = <Vec2*>column.pointer("offset")
    common.centered = <uint8_t*>column.pointer("centered")
    common.flip_h = <uint8_t*>column.pointer("flip_h")
    common.flip_v = <uint8_t*>column.pointer("flip_v")
    common.is_uniform = False
    return common


cdef inline Vec2 centre_of(const Common* sprites, Py_ssize_t row, Vec2 half) noexcept nogil:
    return sprites.offset[row] if sprites.centered[row] else add(sprites.offset[row], half)


cdef inline uint32_t flips_of(const Common* sprites, Py_ssize_t row) noexcept nogil:
    return (<uint32_t>(sprites.flip_h[row] != 0) | <uint32_t>(sprites.flip_v[row] != 0) << 1) << FLIP_SHIFT


cdef inline bint is_drawn(bint reaches_view, Vec2 centre, Vec2 half, Output* output) noexcept nogil:
    if reaches_view:
        return half.x != 0 or half.y != 0
    if not isfinite(centre.x + centre.y):
        output.saw_nan = True
    return False


cdef inline bint appears_the_same(
    const Scene* scene, const Context* context, const Common* sprites, Py_ssize_t row, const LastAppearance* last
) noexcept nogil:
    cdef Py_ssize_t index = index_of(sprites.entity[row])
    if context.number != last.state or sprites.centered[row] != sprites.centered[last.row]:
        return False
    if scene.x_at != NULL and (differ(scene.x_at, index, last.index) or differ(scene.y_at, index, last.index)):
        return False
    return not differ(sprites.offset, row, last.row)


cdef inline bint differ(const Vec2* vectors, Py_ssize_t first, Py_ssize_t second) noexcept nogil:
    return memcmp(&vectors[first], &vectors[second], sizeof(Vec2)) != 0


cdef LastAppearance new_appearance(
    const Scene* scene, Context context, Common sprites, Py_ssize_t row, uint32_t first, uint32_t flags, Output* output
) noexcept nogil:
    cdef Py_ssize_t index = index_of(sprites.entity[row])
    cdef Appearance appearance = appearance_of(scene, &context, index)
    appearance.offset = float2(sprites.offset[row].x, sprites.offset[row].y)
    appearance.first_quad = first
    appearance.flags |= flags if sprites.centered[row] else flags | CORNERED
    return LastAppearance(context.number, row, index, add_appearance(output, &appearance))


# Blocks of like rows


cdef inline bint is_constant(const void* values, size_t size, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef const char* first = <const char*>values + start * size
    return memcmp(first, first + size, (stop - start - 1) * size) == 0


cdef bint share_common_fields(const Common* sprites, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    return sprites.is_uniform or (
        is_constant(sprites.flip_h, 1, start, stop)
        and is_constant(sprites.flip_v, 1, start, stop)
        and is_constant(sprites.centered, 1, start, stop)
        and is_constant(sprites.offset, sizeof(Vec2), start, stop)
    )


cdef bint is_uniform(dict known, Column column, int64_t version, const Common* common, const Stills* stills) except -1:
    """Return whether all of a table's rows share their fields. `known` keeps the answer for each table's version."""
    cdef Py_ssize_t count = column.table.count
    cdef tuple answer = known.get(column.table.number)
    if answer is None or answer[0] != version:
        found = share_common_fields(common, 0, count) and (stills == NULL or have_one_region(stills, 0, count))
        answer = known[column.table.number] = version, found
    return answer[1]


cdef bint are_alike(const Scene* scene, const Common* sprites, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """Return whether some rows are upright, and share their item state and the fields that both kinds have."""
    cdef uint32_t differences = 0, state = scene.state_at[index_of(sprites.entity[start])]
    cdef Py_ssize_t row
    if scene.x_at != NULL or not isfinite(sprites.offset[start].x + sprites.offset[start].y):
        return False
    if not share_common_fields(sprites, start, stop):
        return False
    for row in range(start, stop):
        differences |= scene.state_at[index_of(sprites.entity[row])] ^ state
    return not differences


# Where a row finds its half size: `halves[cel[row]]`, or `halves[0]` if `cel` is NULL.
cdef struct Sizes:
    const int32_t* cel
    const Vec2* halves
    uint32_t count


cdef inline uint32_t cel_of(const Sizes* sizes, Py_ssize_t row) noexcept nogil:
    return <uint32_t>sizes.cel[row] if sizes.cel != NULL and <uint32_t>sizes.cel[row] < sizes.count else 0


cdef Entry* put_alike(
    Scene scene, const Common* sprites, Sizes sizes, Py_ssize_t start, Py_ssize_t stop, Entry* entry
) noexcept nogil:
    """Write an entry for each of some like rows that is in view, and return the end. `finish_alike` must follow."""
    cdef Context context = no_context()
    if not shows(&scene, &context, index_of(sprites.entity[start])):
        return entry
    # The compiler knows that no entry overwrites these copies, so it takes their tests out of the loop.
    cdef ItemState state = context.state[0]
    cdef CanvasView view = context.view[0]
    context.state = &state
    context.view = &view
    scene.x_at = NULL
    cdef const int64_t* entities = sprites.entity
    cdef Vec2 half, offset = sprites.offset[start]
    cdef bint is_centered = sprites.centered[start]
    cdef Py_ssize_t row, index
    cdef uint32_t cel
    for row in range(start, stop):
        index = index_of(entities[row])
        cel = cel_of(&sizes, row)
        half = sizes.halves[cel]
        if is_in_view(&scene, &view, index, offset if is_centered else add(offset, half), half) and half.x + half.y:
            put_entry(entry, &scene, &context, index, cel, 0)
            entry += 1
    return entry


cdef void finish_alike(
    const Scene* scene,
    const Common* sprites,
    Py_ssize_t row,
    Entry* end,
    uint32_t quad,
    uint32_t first_quad,
    uint32_t flags,
    Output* output,
) noexcept nogil:
    """Give the entries that `put_alike` wrote what they share with `row`, and add them to the output."""
    cdef Context context = context_of(scene, scene.state_at[index_of(sprites.entity[row])])
    cdef uint32_t appearance = new_appearance(scene, context, sprites[0], row, first_quad, flags, output).number
    cdef Entry* entry = output.entries
    quad |= flips_of(sprites, row)
    while entry != end:
        entry.instance.quad |= quad
        entry.instance.appearance = appearance
        entry += 1
    output.entries = end


cdef int report_nan(Store store, DrawList draw_list, Column column, tuple names) except -1:
    if draw_list.output.saw_nan:
        for name in names:
            store.require_valid(column, name)
        draw_list.output.saw_nan = False
    return 0


# Flipbooks


cdef struct Flipbooks:
    Common common
    Sizes sizes
    uint32_t first_quad


cdef Flipbooks flipbooks_in(Column column, halves, uint32_t first_quad) except *:
    cdef Sizes sizes = Sizes(<int32_t*>column.pointer("_cel"), <Vec2*>cnp.PyArray_DATA(halves), len(halves))
    return Flipbooks(common_in(column), sizes, first_quad)


cdef void extract_flipbooks(
    const Scene* scene, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
) noexcept nogil:
    cdef const Flipbooks* sprites = <const Flipbooks*>columns
    cdef Py_ssize_t block_end
    cdef Entry* end
    while start < stop:
        block_end = min(start + BLOCK, stop)
        if are_alike(scene, &sprites.common, start, block_end):
            end = put_alike(scene[0], &sprites.common, sprites.sizes, start, block_end, output.entries)
            if end != output.entries:
                finish_alike(scene, &sprites.common, start, end, 0, sprites.first_quad, 0, output)
        else:
            extract_each_flipbook(scene, columns, start, block_end, output)
        start = block_end


cdef void extract_each_flipbook(
    const Scene* shared, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
) noexcept nogil:
    cdef Scene scene = shared[0]  # local copies, which the compiler knows that no entry overwrites
    cdef Flipbooks sprites = (<const Flipbooks*>columns)[0]
    cdef Context context = no_context()
    cdef LastAppearance last = LastAppearance(-1, 0, 0, 0)
    cdef Entry* entry = output.entries
    cdef Py_ssize_t row, index
    cdef uint32_t cel
    cdef Vec2 centre, half
    for row in range(start, stop):
        index = index_of(sprites.common.entity[row])
        cel = cel_of(&sprites.sizes, row)
        if not shows(&scene, &context, index):
            continue
        half = sprites.sizes.halves[cel]
        centre = centre_of(&sprites.common, row, half)
        if is_drawn(is_in_view(&scene, context.view, index, centre, half), centre, half, output):
            if not appears_the_same(&scene, &context, &sprites.common, row, &last):
                last = new_appearance(shared, context, sprites.common, row, sprites.first_quad, 0, output)
            put_entry(entry, &scene, &context, index, cel | flips_of(&sprites.common, row), last.number)
            entry += 1
    output.entries = entry


class AnimatedSprites(Drawable):
    def __init__(self, Store store not None):
        self.store = store
        self.uniform = {}
        self.animations = store.service(AnimationTable)
        self.versions = store.versions(AnimatedSprite)
        self.edits = RowEdits(store, AnimatedSprite)
        self.halves = np.zeros(1, np.complex128)
        self.table_version = self.drawn_version = None

    def refresh(self):
        current_columns(self.store)
        if self.table_version != self.animations.version:
            self.table_version = self.animations.version
            self.halves = np.array([complex(*cel.size) / 2 if cel else 0 for cel in self.animations.cels], complex)

    def shape_version(self):
        return self.versions.of("_cel", "offset", "centered"), self.table_version

    def prepare(self, draw_list, quad_table, frame_view, frame):
        version = self.shape_version(), self.versions.of("flip_h", "flip_v")
        has_changed = version != self.drawn_version
        self.drawn_version = version
        return has_changed

    def extract(self, DrawList draw_list not None, quad_table):
        cdef Column column
        cdef Flipbooks sprites
        for column in self.store.columns(AnimatedSprite):
            sprites = flipbooks_in(column, self.halves, quad_table.first_cel)
            if column.table.count > BLOCK and not draw_list.is_patch:
                version = column.versions.of("offset", "centered", "flip_h", "flip_v")
                sprites.common.is_uniform = is_uniform(self.uniform, column, version, &sprites.common, NULL)
            draw_list.extract_sprites(extract_flipbooks, &sprites, column.table)
            report_nan(self.store, draw_list, column, ("offset",))
        (<RowEdits>self.edits).catch_up()

    def add_changes(self, Changes changes not None):
        (<RowEdits>self.edits).add_to(changes)

    def measure(self, Boxes boxes not None):
        cdef Column column
        cdef Flipbooks sprites
        cdef Py_ssize_t row
        for column in self.store.columns(AnimatedSprite):
            sprites = flipbooks_in(column, self.halves, 0)
            for row in range(column.table.count):
                measure_row(boxes, &sprites.common, row, sprites.sizes.halves[cel_of(&sprites.sizes, row)])


cdef inline void measure_row(Boxes boxes, const Common* sprites, Py_ssize_t row, Vec2 half) noexcept:
    cdef Vec2 low = sub(sprites.offset[row], half) if sprites.centered[row] else sprites.offset[row]
    boxes.widen(index_of(sprites.entity[row]), low, add(low, scale(half, 2)))


# Still sprites


# A texture, and where it lies in the pages. A width of zero means that it is not known.
cdef struct Sheet:
    float image[4]
    uint32_t page
    uint32_t wraps


cdef object SHEET = np.dtype([("image", "f4", 4), ("page", "u4"), ("wraps", "u4")])


cdef struct Stills:
    Common common
    const int32_t* texture
    const float* region
    const int32_t* hframes
    const int32_t* vframes
    const int32_t* frame
    const Sheet* sheets  # by handle
    uint32_t sheet_count


cdef Stills stills_in(Column column, sheets) except *:
    cdef Stills sprites
    sprites.common = common_in(column)
    sprites.texture = <int32_t*>column.pointer("texture")
    sprites.region = <float*>column.pointer("region")
    sprites.hframes = <int32_t*>column.pointer("hframes")
    sprites.vframes = <int32_t*>column.pointer("vframes")
    sprites.frame = <int32_t*>column.pointer("frame")
    sprites.sheets = <Sheet*>cnp.PyArray_DATA(sheets)
    sprites.sheet_count = len(sheets)
    return sprites


cdef inline bint share_a_region(const Stills* sprites, Py_ssize_t row, Py_ssize_t other) noexcept nogil:
    return (
        sprites.texture[row] == sprites.texture[other]
        and sprites.frame[row] == sprites.frame[other]
        and sprites.hframes[row] == sprites.hframes[other]
        and sprites.vframes[row] == sprites.vframes[other]
        and memcmp(sprites.region + 4 * row, sprites.region + 4 * other, 16) == 0
    )


cdef inline const Sheet* sheet_of(const Stills* sprites, Py_ssize_t row) noexcept nogil:
    return &sprites.sheets[sprites.texture[row] if <uint32_t>sprites.texture[row] < sprites.sheet_count else 0]


cdef void find_region(const Stills* sprites, Py_ssize_t row, float* region) noexcept nogil:
    """Work out which pixels of its texture a sprite shows. Edited values are brought inside the texture."""
    cdef const Sheet* sheet = sheet_of(sprites, row)
    cdef int32_t counts[2]
    cdef int32_t places[2]
    cdef int axis
    counts[0] = max(sprites.hframes[row], 1)
    counts[1] = max(sprites.vframes[row], 1)
    cdef int32_t frame = <int32_t>min(max(sprites.frame[row], 0), <int64_t>counts[0] * counts[1] - 1)
    places[0] = frame % counts[0]
    places[1] = frame // counts[0]
    memcpy(region, sprites.region + 4 * row, 16)
    if not isfinite(region[0] + region[1] + region[2] + region[3]):
        region[2] = region[3] = NAN
    cdef bint is_whole = region[2] <= 0 or region[3] <= 0
    for axis in range(2):
        if is_whole:
            region[axis] = 0
            region[2 + axis] = sheet.image[2 + axis]
        elif not sheet.wraps and isfinite(region[2 + axis]):
            region[axis] = min(max(region[axis], <float>0), sheet.image[2 + axis])
            region[2 + axis] = min(region[2 + axis], sheet.image[2 + axis] - region[axis])
        region[2 + axis] = <float>(<double>region[2 + axis] / counts[axis])
        region[axis] = <float>(region[axis] + <double>region[2 + axis] * places[axis])


cdef Py_ssize_t add_quad(const Sheet* sheet, const float* region, Output* output) noexcept nogil:
    cdef Quad quad
    memset(&quad, 0, sizeof(Quad))
    memcpy(quad.image, sheet.image, 16)
    memcpy(quad.region, region, 16)
    quad.region[0] += sheet.image[0]
    quad.region[1] += sheet.image[1]
    quad.color[0] = quad.color[1] = quad.color[2] = quad.color[3] = 1
    quad.across.x = region[2]
    quad.down.y = region[3]
    quad.page = sheet.page
    cdef Py_ssize_t number = pool_add(&output.quads, &quad, sizeof(Quad))
    output.lacks_memory |= number < 0
    return number


cdef bint have_one_region(const Stills* sprites, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    return sprites.common.is_uniform or (
        is_constant(sprites.texture, 4, start, stop)
        and is_constant(sprites.frame, 4, start, stop)
        and is_constant(sprites.hframes, 4, start, stop)
        and is_constant(sprites.vframes, 4, start, stop)
        and is_constant(sprites.region, 16, start, stop)
    )


cdef void extract_stills(
    const Scene* scene, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
) noexcept nogil:
    cdef const Stills* sprites = <const Stills*>columns
    cdef Py_ssize_t block_end
    cdef float region[4]
    cdef Vec2 half
    cdef Entry* end
    cdef uint32_t quad
    while start < stop:
        block_end = min(start + BLOCK, stop)
        if have_one_region(sprites, start, block_end) and are_alike(scene, &sprites.common, start, block_end):
            find_region(sprites, start, region)
            output.saw_nan |= region[2] != region[2]
            half = vec(region[2] / 2, region[3] / 2)
            end = put_alike(scene[0], &sprites.common, Sizes(NULL, &half, 1), start, block_end, output.entries)
            if end != output.entries:
                quad = <uint32_t>add_quad(sheet_of(sprites, start), region, output)
                finish_alike(scene, &sprites.common, start, end, quad, 0, FRAME_QUADS, output)
        else:
            extract_each_still(scene, columns, start, block_end, output)
        start = block_end


cdef void extract_each_still(
    const Scene* shared, const void* columns, Py_ssize_t start, Py_ssize_t stop, Output* output
) noexcept nogil:
    cdef Scene scene = shared[0]
    cdef Stills sprites = (<const Stills*>columns)[0]
    cdef Context context = no_context()
    cdef LastAppearance last = LastAppearance(-1, 0, 0, 0)
    cdef Entry* entry = output.entries
    cdef Py_ssize_t row, index, region_row = -1, quad = -1
    cdef float region[4]
    cdef Vec2 centre, half = vec(0, 0)
    for row in range(start, stop):
        index = index_of(sprites.common.entity[row])
        if not shows(&scene, &context, index):
            continue
        if region_row < 0 or not share_a_region(&sprites, row, region_row):
            find_region(<const Stills*>columns, row, region)
            output.saw_nan |= region[2] != region[2]
            half = vec(region[2] / 2, region[3] / 2)
            region_row = row
            quad = -1
        centre = centre_of(&sprites.common, row, half)
        if is_drawn(is_in_view(&scene, context.view, index, centre, half), centre, half, output):
            if quad < 0:
                quad = add_quad(sheet_of(&sprites, row), region, output)
            if not appears_the_same(&scene, &context, &sprites.common, row, &last):
                last = new_appearance(shared, context, sprites.common, row, 0, FRAME_QUADS, output)
            put_entry(entry, &scene, &context, index, <uint32_t>quad | flips_of(&sprites.common, row), last.number)
            entry += 1
    output.entries = entry


cdef dict unknown_textures(Store store, sheets, int64_t since):
    """Return, by handle, the textures that have no sheet, of the columns that have changed after a version."""
    cdef const Sheet* sheet = <Sheet*>cnp.PyArray_DATA(sheets)
    cdef const int32_t* handle
    cdef Py_ssize_t row, count = len(sheets)
    cdef Column column
    cdef dict found = {}
    for column in store.columns(Sprite):
        if max(column.versions.layout, column.versions.field("texture")) > since:
            handle = <int32_t*>column.pointer("texture")
            for row in range(column.table.count):
                if (not row or handle[row] != handle[row - 1]) and 0 < handle[row] < count:
                    if not sheet[handle[row]].image[2] and isinstance(store.handles.object_at(handle[row]), Texture):
                        found[handle[row]] = store.handles.object_at(handle[row])
    return found


cdef object no_sheets(Store store):
    return np.zeros(len(store.handles.objects), SHEET)


class Sprites(Drawable):
    def __init__(self, Store store not None):
        self.store = store
        self.uniform = {}
        self.versions = store.versions(Sprite)
        self.edits = RowEdits(store, Sprite)
        self.sheets = no_sheets(store)
        self.new_textures = {}
        self.handles_key = self.layout = None
        self.seen = -1

    def shape_version(self):
        return self.versions.latest

    def prepare(self, draw_list, quad_table, frame_view, frame):
        cdef Store store = self.store
        handles_key = store.handles.sweeps, len(store.handles.objects)
        if handles_key != self.handles_key:  # a handle may now stand for another texture
            self.handles_key = handles_key
            self.sheets = no_sheets(store)
            self.seen = -1
        if self.seen == self.versions.latest:
            return False
        self.new_textures = unknown_textures(store, self.sheets, self.seen)
        if self.new_textures:
            quad_table.hold(self.new_textures.values())
        self.seen = self.versions.latest
        return True

    def textures(self):
        return unknown_textures(self.store, no_sheets(self.store), -1).values()

    def extract(self, DrawList draw_list not None, quad_table):
        if self.layout != quad_table.layout:
            self.layout = quad_table.layout
            self.sheets = no_sheets(self.store)
            self.new_textures = unknown_textures(self.store, self.sheets, -1)
        while self.new_textures:
            handle, texture = self.new_textures.popitem()
            *image, page = quad_table.place_of(texture)
            self.sheets[handle] = image, page, texture.wrap
        cdef Column column
        cdef Stills sprites
        for column in self.store.columns(Sprite):
            sprites = stills_in(column, self.sheets)
            if column.table.count > BLOCK and not draw_list.is_patch:
                version = column.versions.latest
                sprites.common.is_uniform = is_uniform(self.uniform, column, version, &sprites.common, &sprites)
            draw_list.extract_sprites(extract_stills, &sprites, column.table)
            report_nan(self.store, draw_list, column, ("offset", "region"))
        (<RowEdits>self.edits).catch_up()

    def add_changes(self, Changes changes not None):
        (<RowEdits>self.edits).add_to(changes)

    def measure(self, Boxes boxes not None):
        sheets = no_sheets(self.store)
        for handle, texture in unknown_textures(self.store, sheets, -1).items():
            sheets[handle] = (0, 0, *texture.size), 0, texture.wrap
        cdef Column column
        cdef Stills sprites
        cdef Py_ssize_t row
        cdef float region[4]
        for column in self.store.columns(Sprite):
            sprites = stills_in(column, sheets)
            for row in range(column.table.count):
                if not row or not share_a_region(&sprites, row, row - 1):
                    find_region(&sprites, row, region)
                measure_row(boxes, &sprites.common, row, vec(region[2] / 2, region[3] / 2))
