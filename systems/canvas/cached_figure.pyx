"""One figure, from its patches and text to quads and entries in the draw list.

Each patch has a quad of its own. A glyph has one quad for all texts, and its instances say where it goes, as tiles' do.
"""

from mainframe_ecs.components.canvas.figures import Form, Words, white

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromObject, PyByteArray_GET_SIZE, PyByteArray_Resize
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.weakref cimport PyWeakref_NewRef
from libc.math cimport INFINITY, ceil, fabs, floor, log2, pow, rint
from libc.stdint cimport INT32_MAX, uint32_t
from libc.string cimport memcmp, memcpy, memset

from mainframe_ecs.components.math.vectors cimport Vec2, add, as_vec, scale, sub, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.text.records cimport ShapedGlyph
from mainframe_ecs.systems.canvas.boxes cimport Box
from mainframe_ecs.systems.canvas.draw_list cimport Context, DrawList, add_appearance, appearance_of, put_entry
from mainframe_ecs.systems.canvas.records cimport (
    FIGURE,
    FORM_SHIFT,
    HOLE_SHIFT,
    TILES,
    Appearance,
    Entry,
    Float2,
    Quad,
    float2,
)

cdef double EXACT_GLYPHS = 96  # pixels: above this, a few sizes are scaled to serve for all
cdef double LARGEST_GLYPH = 1024
cdef double OVERHANG = 2  # ems that a glyph's ink may reach past its line's box
cdef double STEPS = 4  # in a pixel, for the width of an outline and the place of a letter that joins others
cdef float[4] WHITE = [1, 1, 1, 1]
cdef uint32_t GLYPH = Form.GLYPH, POINT = Form.POINT, OUTLINED = Form.OUTLINED, TRIANGLE = Form.TRIANGLE


cdef struct PlacedGlyph:
    Float2 pen  # in the glyph's pixels
    uint32_t quad
    int character  # its number in the text


@cython.final
cdef class CachedFigure:
    """One entity's figure, and what has been worked out from it."""

    cdef bint refresh(self) except -1:
        """Follow the figure's edits, and return whether its shape has changed."""
        cdef bint is_reshaped = self.parts is None or self.figure.shape_version is not self.shape_version
        if is_reshaped:
            self.measure(self.figure.parts())
            self.shape_version = self.figure.shape_version
            self.zoom = 0
            self.spans = self.textures = self.glyphs = None
        self.tint[0], self.tint[1], self.tint[2], self.tint[3] = self.figure.tint
        self.visible_characters = limit_of(self.figure.visible_characters)
        self.version = self.figure.version
        self.is_edited = True
        return is_reshaped

    cdef int share(self, CachedFigure model) except -1:
        """Take what has been worked out for a shared figure. Only the spans, which have appearances, are its own."""
        self.model = model
        self.figure = model.figure
        self.version = model.version
        memcpy(self.tint, model.tint, sizeof(self.tint))
        self.parts = model.parts
        self.centre = model.centre
        self.half = model.half
        self.zoom = model.zoom
        self.spans = PyByteArray_FromObject(model.spans)
        self.quads = model.quads
        self.textures = model.textures
        self.glyphs = model.glyphs
        self.first_quad = model.first_quad
        self.generation = model.generation
        self.is_edited = True
        return 0

    cdef int measure(self, parts) except -1:
        cdef list patches = [], boxes = []
        cdef Box box = Box(vec(0, 0), vec(0, 0))
        cdef double margin
        self.parts = []
        for part in parts:
            if isinstance(part, Words):
                layout = part.layout()
                left, top, right, bottom = layout.bounds(part)
                across, down = part.shadow_offset
                margin = OVERHANG * <double>part.size + max(fabs(across), fabs(down))
                boxes.append((left - margin, top - margin, right + margin, bottom + margin))
                self.parts.append([part, layout, top])
            else:
                patches.append(part)
                self.parts.append(part)
        self.has_text = len(boxes) > 0
        if patches:
            boxes.append(box_around(patches))
        if boxes:
            box = Box(vec(boxes[0][0], boxes[0][1]), vec(boxes[0][2], boxes[0][3]))
        for left, top, right, bottom in boxes[1:]:
            box.low = vec(min(box.low.x, <double>left), min(box.low.y, <double>top))
            box.high = vec(max(box.high.x, <double>right), max(box.high.y, <double>bottom))
        self.centre = scale(add(box.low, box.high), 0.5)
        self.half = scale(sub(box.high, box.low), 0.5)
        return 0

    cdef int lay_out(self, double zoom) except -1:
        self.zoom = 0  # so that it is not drawn half done after an error
        self.spans = bytearray()
        self.quads = bytearray()
        self.textures = []
        self.placed_glyphs = bytearray()
        self.glyphs = []
        for part in self.parts:
            if type(part) is list:
                self.add_words(part[0], part[1], part[2], zoom)
            else:
                self.add_patch(part)
        self.zoom = zoom
        self.generation = -1
        return 0

    cdef int add_patch(self, patch) except -1:
        self.extend_span(len(self.textures), 0, WHITE)
        cdef Quad* quad = <Quad*>appended(self.quads, sizeof(Quad))
        self.textures.append(patch.texture or white())
        quad.color[0], quad.color[1], quad.color[2], quad.color[3] = patch.color
        place(quad, as_vec(patch.corner), as_vec(patch.across), as_vec(patch.down))
        quad.region[0], quad.region[1], quad.region[2], quad.region[3] = patch.region
        quad.page = <uint32_t>patch.form << FORM_SHIFT | <uint32_t>round(patch.hole * 0xFFFF) << HOLE_SHIFT
        return 0

    cdef int add_words(self, words, layout, double top, double zoom) except -1:
        """Add glyphs whose pixels are the screen's, where one unit is `zoom` of those."""
        cdef GlyphPass glyph_pass
        cdef double size = words.size, alpha = words.color[3], outline = words.outline_size, across, down
        glyph_pass.pixels = max(rint(size * zoom), 1)
        glyph_pass.unit = 1 / zoom
        if glyph_pass.pixels > EXACT_GLYPHS:
            glyph_pass.pixels = min(rint(pow(2, ceil(4 * log2(size * zoom)) / 4)), LARGEST_GLYPH)
            glyph_pass.unit = size / glyph_pass.pixels
        cdef double border = min(outline / glyph_pass.unit, glyph_pass.pixels / 2)
        glyph_pass.border = ceil(border * STEPS - 1e-6) / STEPS if outline > 0 else 0
        glyph_pass.is_letters = False
        across, down = words.shadow_offset
        if across or down:
            glyph_pass.offset = vec(rint(across / glyph_pass.unit), rint(down / glyph_pass.unit))
            read_color(glyph_pass.color, words.shadow_color, alpha)
            self.add_pass(words, layout, top, &glyph_pass)
        glyph_pass.offset = vec(0, 0)
        if glyph_pass.border > 0:
            read_color(glyph_pass.color, words.outline_color, alpha)
            self.add_pass(words, layout, top, &glyph_pass)
        glyph_pass.border = 0
        glyph_pass.is_letters = True
        read_color(glyph_pass.color, words.color, 1)
        return self.add_pass(words, layout, top, &glyph_pass)

    cdef int add_pass(self, words, layout, double top, const GlyphPass* glyph_pass) except -1:
        cdef double size = words.size, baseline = top + <double>layout.ascent * size, left
        cdef double line_height = <double>layout.line_height * size * <double>words.line_spacing
        cdef int limit = limit_of(words.visible_characters)
        cdef list numbers = layout.character_numbers()
        cdef tuple styles = layout.styles
        for line in layout.lines:
            left = layout.line_left(words, line)
            for run in line.runs:
                self.add_run(run, vec(left, baseline), size, glyph_pass, numbers, styles, limit)
                left += <double>run.width * size
            baseline += line_height
        return 0

    cdef int add_run(
        self, run, Vec2 pen, double size, const GlyphPass* glyph_pass, list numbers, tuple styles, int limit
    ) except -1:
        cdef bint is_joined = run.is_joined
        cdef bytes records = run.glyphs
        cdef ShapedGlyph shaped
        cdef double x, y, shift = 0
        cdef float color[4]
        cdef size_t number
        cdef int character
        cdef PlacedGlyph* placed
        glyph_for = run.face.glyph
        pixels = int(glyph_pass.pixels)
        border = glyph_pass.border
        for number in range(len(records) // sizeof(ShapedGlyph)):
            shaped = (<ShapedGlyph*>PyBytes_AS_STRING(records))[number]
            x = (pen.x + shaped.right * size) / glyph_pass.unit
            y = (pen.y - shaped.up * size) / glyph_pass.unit
            pen.x += shaped.advance * size
            if is_joined and fabs(x) < 1e15:
                x = rint(x * STEPS) / STEPS
                shift = x - floor(x)
            character = shaped.index if numbers is None else numbers[shaped.index]
            glyph = glyph_for(shaped.number, pixels, border, shift) if character < limit else None
            if glyph is None:
                continue
            memcpy(color, glyph_pass.color, sizeof(color))
            if glyph.is_colored:
                if not glyph_pass.is_letters:
                    continue
                color[0] = color[1] = color[2] = 1
            elif glyph_pass.is_letters and styles and styles[shaped.index].color is not None:
                read_color(color, styles[shaped.index].color, glyph_pass.color[3])
            self.extend_span(len(self.glyphs), glyph_pass.unit, color)
            placed = <PlacedGlyph*>appended(self.placed_glyphs, sizeof(PlacedGlyph))
            self.glyphs.append(glyph)
            placed.pen = float2(rint(x - shift) + glyph_pass.offset.x, rint(y) + glyph_pass.offset.y)
            placed.character = character
        return 0

    cdef int extend_span(self, Py_ssize_t number, double unit, const float* color) except -1:
        """Put one more patch or glyph in the last span, or else in a new one."""
        cdef Py_ssize_t count = span_count(self.spans)
        cdef Span* span = <Span*>PyByteArray_AS_STRING(self.spans) + max(count - 1, 0)
        if not count or span.unit != unit or memcmp(span.color, color, sizeof(span.color)):
            span = <Span*>appended(self.spans, sizeof(Span))
            span.start = number
            span.unit = unit
            span.appearance = self.first_appearance + <uint32_t>count
            memcpy(span.color, color, sizeof(span.color))
        span.stop = number + 1
        return 0

    cdef int send_quads(self, DrawList draw_list, dict places, dict glyph_quads) except -1:
        """`glyph_quads` has, for each glyph that has been sent, the number of its quad among the kept ones."""
        if self.model is not None:
            if self.model.generation != draw_list.generation:
                self.model.send_quads(draw_list, places, glyph_quads)
            self.first_quad = self.model.first_quad
            self.generation = draw_list.generation
            return 0
        cdef Py_ssize_t number, count = len(self.textures)
        cdef Quad* quads = draw_list.keep_quads(count)
        cdef PlacedGlyph* placed = <PlacedGlyph*>PyByteArray_AS_STRING(self.placed_glyphs)
        memcpy(quads, PyByteArray_AS_STRING(self.quads), count * sizeof(Quad))
        for number in range(count):
            move_to_page(&quads[number], self.textures[number], places)
        self.first_quad = draw_list.first_kept + draw_list.kept_count - count
        for number, glyph in enumerate(self.glyphs):
            key = PyWeakref_NewRef(glyph, None)
            quad = glyph_quads.get(key)
            if quad is None:
                quad = glyph_quads[key] = send_glyph(draw_list, glyph, places)
            placed[number].quad = quad
        self.generation = draw_list.generation
        return 0

    cdef int extract(self, DrawList draw_list, Context* context) except -1:
        cdef Py_ssize_t number, index = index_of(self.entity), count = len(self.textures) + len(self.glyphs)
        cdef Span* spans = <Span*>PyByteArray_AS_STRING(self.spans)
        cdef Appearance own = appearance_of(&draw_list.scene, context, index)
        cdef Entry at_origin
        for number in range(4):
            own.color[number] *= self.tint[number]
        own.flags |= FIGURE
        put_entry(&at_origin, &draw_list.scene, context, index, 0, 0)
        draw_list.reserve(count)
        draw_list.kept_in_use += count
        for number in range(span_count(self.spans)):
            if spans[number].unit:
                self.extract_glyphs(draw_list, context, &spans[number], own, at_origin)
            else:
                self.extract_patches(draw_list, context, &spans[number], own, at_origin)
        self.first_appearance = spans[0].appearance
        return 0

    cdef void extract_patches(
        self, DrawList draw_list, const Context* context, Span* span, Appearance appearance, Entry entry
    ) noexcept:
        cdef const Quad* quads = <Quad*>PyByteArray_AS_STRING(self.quads)
        cdef Py_ssize_t number
        appearance.first_quad = <uint32_t>self.first_quad
        entry.instance.appearance = number_for(draw_list, context, span, &appearance)
        for number in range(span.start, span.stop):
            if (quads[number].page >> FORM_SHIFT) & 0xFF != POINT:  # which only the shader of its outline reads
                entry.instance.quad = <uint32_t>number
                draw_list.output.entries[0] = entry
                draw_list.output.entries += 1

    cdef void extract_glyphs(
        self, DrawList draw_list, const Context* context, Span* span, Appearance appearance, Entry entry
    ) noexcept:
        cdef const PlacedGlyph* placed = <PlacedGlyph*>PyByteArray_AS_STRING(self.placed_glyphs)
        cdef Py_ssize_t number
        for number in range(4):
            appearance.color[number] *= span.color[number]
        appearance.x_axis = float2(appearance.x_axis.x * span.unit, appearance.x_axis.y * span.unit)
        appearance.y_axis = float2(appearance.y_axis.x * span.unit, appearance.y_axis.y * span.unit)
        appearance.offset = entry.instance.place
        appearance.first_quad = <uint32_t>draw_list.first_kept
        appearance.flags |= TILES
        entry.instance.appearance = number_for(draw_list, context, span, &appearance)
        for number in range(span.start, span.stop):
            if placed[number].character < self.visible_characters:
                entry.instance.place = placed[number].pen
                entry.instance.quad = placed[number].quad
                draw_list.output.entries[0] = entry
                draw_list.output.entries += 1


cdef tuple box_around(list patches):
    """Return the left, top, right and bottom of some patches. A triangle's fourth corner does not count."""
    cdef Vec2 corners[4]
    cdef Vec2 low = vec(INFINITY, INFINITY), high = vec(-INFINITY, -INFINITY)
    cdef int number
    cdef uint32_t form
    for patch in patches:
        form = patch.form
        if form == OUTLINED:  # the points that follow it are its outline
            continue
        corners[0] = as_vec(patch.corner)
        corners[1] = add(corners[0], as_vec(patch.across))
        corners[2] = add(corners[0], as_vec(patch.down))
        corners[3] = sub(add(corners[1], corners[2]), corners[0])
        for number in range(3 if form == TRIANGLE else 4):
            low = vec(min(low.x, corners[number].x), min(low.y, corners[number].y))
            high = vec(max(high.x, corners[number].x), max(high.y, corners[number].y))
    return (low.x, low.y, high.x, high.y) if low.x <= high.x else (0.0, 0.0, 0.0, 0.0)


cdef inline uint32_t number_for(
    DrawList draw_list, const Context* context, Span* span, const Appearance* appearance
) noexcept:
    """Return the number of a span's appearance. In a patch its last one may do, which spares the GPU a write."""
    cdef const Appearance* known = <Appearance*>draw_list.output.appearances.data
    cdef bint may_stay = draw_list.is_patch and not context.state.sorter  # a y-sorted one may need a new prefix
    if may_stay and span.appearance < draw_list.output.appearances.count:
        if memcmp(&known[span.appearance], appearance, sizeof(Appearance)) == 0:
            return span.appearance
    span.appearance = add_appearance(&draw_list.output, appearance)
    return span.appearance


cdef Py_ssize_t send_glyph(DrawList draw_list, glyph, dict places) except -1:
    """Keep a quad for a glyph, and return its number among the kept ones."""
    cdef Quad quad
    cdef Vec2 size = as_vec(glyph.size)
    memset(&quad, 0, sizeof(Quad))
    memcpy(quad.color, WHITE, sizeof(quad.color))
    place(&quad, as_vec(glyph.corner), vec(size.x, 0), vec(0, size.y))
    quad.region[0], quad.region[1], quad.region[2], quad.region[3] = glyph.region
    quad.page = 0 if glyph.is_icon else GLYPH << FORM_SHIFT
    move_to_page(&quad, glyph.texture, places)
    draw_list.keep_quads(1)[0] = quad
    return draw_list.kept_count - 1


cdef int move_to_page(Quad* quad, texture, dict places) except -1:
    cdef uint32_t page
    quad.image[0], quad.image[1], quad.image[2], quad.image[3], page = places[PyWeakref_NewRef(texture, None)]
    quad.region[0] += quad.image[0]
    quad.region[1] += quad.image[1]
    quad.page |= page
    return 0


cdef void* appended(bytearray records, Py_ssize_t size) except NULL:
    """Add a record of zeros."""
    cdef Py_ssize_t end = PyByteArray_GET_SIZE(records)
    if PyByteArray_Resize(records, end + size) < 0:
        raise MemoryError
    return memset(PyByteArray_AS_STRING(records) + end, 0, size)


cdef inline Py_ssize_t span_count(bytearray spans) noexcept:
    return PyByteArray_GET_SIZE(spans) // <Py_ssize_t>sizeof(Span)


cdef int read_color(float* into, color, double alpha) except -1:
    into[0], into[1], into[2], into[3] = color
    into[3] *= <float>alpha
    return 0


cdef inline int limit_of(int visible_characters) noexcept:
    return INT32_MAX if visible_characters < 0 else visible_characters


cdef inline void place(Quad* quad, Vec2 corner, Vec2 across, Vec2 down) noexcept:
    quad.centre = float2(corner.x + (across.x + down.x) / 2, corner.y + (across.y + down.y) / 2)
    quad.across = float2(across.x, across.y)
    quad.down = float2(down.x, down.y)
