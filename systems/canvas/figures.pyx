"""Drawings and text as drawables. A figure is laid out when it is first in view, and then stays on the GPU."""

from mainframe_ecs.components.canvas.figures import Form, Words, bounds_of, white
from mainframe_ecs.components.canvas.font import typeface_of
from mainframe_ecs.systems.canvas.drawable import Drawable

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.weakref cimport PyWeakref_NewRef
from libc.math cimport ceil, fabs, log2, pow, rint, sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, add, as_vec, determinant, scale, sub, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.systems.canvas.boxes cimport Box
from mainframe_ecs.systems.canvas.changes cimport Changes
from mainframe_ecs.systems.canvas.draw_list cimport (
    CanvasView,
    Context,
    DrawList,
    add_appearance,
    is_in_view,
    appearance_of,
    no_context,
    put_entry,
    shows,
    transform_of,
)
from mainframe_ecs.systems.canvas.records cimport FIGURE, FORM_SHIFT, HOLE_SHIFT, Appearance, Quad, float2

cdef double EXACT_GLYPHS = 96  # pixels: above this, a few sizes are scaled to serve for all
cdef double LARGEST_GLYPH = 1024
cdef double OVERHANG = 2  # ems that a glyph's ink may reach past its line's box
cdef double FRINGE = 4  # screen pixels that rounding and anti-aliasing may add
cdef uint32_t GLYPH = Form.GLYPH, POINT = Form.POINT


@cython.final
@cython.internal
cdef class CachedFigure:
    """One entity's figure, and what has been worked out from it."""

    cdef int64_t entity
    cdef Py_ssize_t place  # in `Figures.cache`
    cdef object figure
    cdef object version, shape_version
    cdef float tint[4]
    cdef list parts  # each `Words` among them is a list of itself, its lines and the top of its box
    cdef bint has_text
    cdef Vec2 centre, half  # of a box that holds it
    cdef bint is_shown, is_edited
    cdef double zoom  # that it was laid out for; 0 if it is not laid out
    cdef bytearray quads  # with regions in their own textures
    cdef list textures  # one for each quad
    cdef int64_t generation  # of the draw list, when that took its quads
    cdef Py_ssize_t first_quad

    cdef bint refresh(self) except -1:
        """Follow the figure's edits, and return whether its shape has changed."""
        cdef bint is_reshaped = self.parts is None or self.figure.shape_version is not self.shape_version
        if is_reshaped:
            self.measure(self.figure.parts())
            self.shape_version = self.figure.shape_version
            self.zoom = 0
            self.textures = None
        self.tint[0], self.tint[1], self.tint[2], self.tint[3] = self.figure.tint
        self.version = self.figure.version
        self.is_edited = True
        return is_reshaped

    cdef int measure(self, parts) except -1:
        cdef list patches = [], boxes = []
        cdef Box box = Box(vec(0, 0), vec(0, 0))
        cdef double margin
        self.parts = []
        for part in parts:
            if isinstance(part, Words):
                lines = part.lines()
                left, top, right, bottom = part.bounds(lines)
                margin = OVERHANG * <double>part.size
                boxes.append((left - margin, top - margin, right + margin, bottom + margin))
                self.parts.append([part, lines, top])
            else:
                patches.append(part)
                self.parts.append(part)
        self.has_text = len(boxes) > 0
        if patches and (around := bounds_of(patches)):
            boxes.append(around)
        if boxes:
            box = Box(vec(boxes[0][0], boxes[0][1]), vec(boxes[0][2], boxes[0][3]))
        for left, top, right, bottom in boxes[1:]:
            box.low = vec(min(box.low.x, <double>left), min(box.low.y, <double>top))
            box.high = vec(max(box.high.x, <double>right), max(box.high.y, <double>bottom))
        self.centre = scale(add(box.low, box.high), 0.5)
        self.half = scale(sub(box.high, box.low), 0.5)
        return 0

    cdef int lay_out(self, double zoom) except -1:
        self.quads = bytearray()
        self.textures = []
        for part in self.parts:
            if type(part) is list:
                self.add_words(part[0], part[1], part[2], zoom)
            else:
                self.add_patch(part)
        self.zoom = zoom
        self.generation = -1
        return 0

    cdef int add_patch(self, patch) except -1:
        cdef Quad* quad = self.add_quad(patch.texture or white(), patch.color)
        place(quad, as_vec(patch.corner), as_vec(patch.across), as_vec(patch.down))
        quad.region[0], quad.region[1], quad.region[2], quad.region[3] = patch.region
        quad.page = <uint32_t>patch.form << FORM_SHIFT | <uint32_t>round(patch.hole * 0xFFFF) << HOLE_SHIFT
        return 0

    cdef int add_words(self, words, list lines, double top, double zoom) except -1:
        """Add glyphs whose pixels are the screen's, where one unit is `zoom` of those."""
        typeface = typeface_of(words.font)
        cdef double size = words.size, pixels = max(rint(size * zoom), 1), unit = 1 / zoom
        if pixels > EXACT_GLYPHS:
            pixels = min(rint(pow(2, ceil(4 * log2(size * zoom)) / 4)), LARGEST_GLYPH)
            unit = size / pixels
        cdef double baseline = top + <double>typeface.ascent * size, left, pen, width, height
        cdef double line_height = <double>typeface.height * size * <double>words.line_spacing
        cdef double x = as_vec(words.at).x, align = words.align
        cdef Quad* quad
        cdef Vec2 corner
        cdef tuple glyph
        cdef str text
        cdef list pens
        cdef Py_ssize_t at
        glyph_for = typeface.glyph
        glyph_size = int(pixels)
        color = words.color
        for text, pens, line_width in lines:
            left = x - <double>line_width * size * align / 2
            for at in range(min(len(text), len(pens))):
                glyph = <tuple>glyph_for(text[at], glyph_size)
                if glyph is None:
                    continue
                pen = pens[at]
                corner = add(vec(rint((left + pen * size) / unit), rint(baseline / unit)), as_vec(glyph[1]))
                width, height = glyph[2]
                quad = self.add_quad(glyph[0], color)
                place(quad, scale(corner, unit), vec(width * unit, 0), vec(0, height * unit))
                quad.region[2] = <float>width
                quad.region[3] = <float>height
                quad.page = GLYPH << FORM_SHIFT
            baseline += line_height
        return 0

    cdef Quad* add_quad(self, texture, color) except NULL:
        cdef Py_ssize_t count = len(self.textures)
        if PyByteArray_Resize(self.quads, (count + 1) * sizeof(Quad)) < 0:
            raise MemoryError
        self.textures.append(texture)
        cdef Quad* quad = <Quad*>PyByteArray_AS_STRING(self.quads) + count
        memset(quad, 0, sizeof(Quad))
        quad.color[0], quad.color[1], quad.color[2], quad.color[3] = color
        return quad

    cdef int send_quads(self, DrawList draw_list, dict places) except -1:
        cdef Py_ssize_t number, count = len(self.textures)
        cdef Quad* quad = draw_list.keep_quads(count)
        cdef uint32_t page
        for number in range(count):
            quad[0] = (<Quad*>PyByteArray_AS_STRING(self.quads))[number]
            quad.image[0], quad.image[1], quad.image[2], quad.image[3], page = places[
                PyWeakref_NewRef(self.textures[number], None)
            ]
            quad.region[0] += quad.image[0]
            quad.region[1] += quad.image[1]
            quad.page |= page
            quad += 1
        self.first_quad = draw_list.first_kept + draw_list.kept_count - count
        self.generation = draw_list.generation
        return 0

    cdef int extract(self, DrawList draw_list, Context* context) except -1:
        cdef Py_ssize_t number, index = index_of(self.entity), count = len(self.textures)
        cdef const Quad* quads = <Quad*>PyByteArray_AS_STRING(self.quads)
        cdef Appearance appearance = appearance_of(&draw_list.scene, context, index)
        for number in range(4):
            appearance.color[number] *= self.tint[number]
        appearance.first_quad = <uint32_t>self.first_quad
        appearance.flags |= FIGURE
        cdef uint32_t shared = add_appearance(&draw_list.output, &appearance)
        draw_list.reserve(count)
        draw_list.kept_in_use += count
        for number in range(count):
            if (quads[number].page >> FORM_SHIFT) & 0xFF != POINT:  # which only the shader of its outline reads
                put_entry(draw_list.output.entries, &draw_list.scene, context, index, <uint32_t>number, shared)
                draw_list.output.entries += 1
        return 0


cdef inline void place(Quad* quad, Vec2 corner, Vec2 across, Vec2 down) noexcept:
    quad.centre = float2(corner.x + (across.x + down.x) / 2, corner.y + (across.y + down.y) / 2)
    quad.across = float2(across.x, across.y)
    quad.down = float2(down.x, down.y)


cdef inline double zoom_of(DrawList draw_list, const Context* context, Py_ssize_t index) noexcept:
    """Return the screen's pixels in one unit of an entity. It is rounded, so that turning does not change it."""
    cdef Transform transform = transform_of(&draw_list.scene, index)
    cdef double zoom = sqrt(context.view.area * fabs(determinant(&transform)))
    return min(rint(zoom * 1e9) / 1e9, 1e30) if zoom > 1e-6 else 1e-6


cdef inline bint is_seen(CachedFigure cached, DrawList draw_list, Context* context) noexcept:
    cdef Py_ssize_t index = index_of(cached.entity)
    if not (cached.parts and draw_list.items.store.ids.alive(cached.entity)):
        return False
    if not shows(&draw_list.scene, context, index):
        return False
    cdef CanvasView view = context.view[0]
    view.half = add(view.half, vec(FRINGE / sqrt(view.area), FRINGE / sqrt(view.area)))
    return is_in_view(&draw_list.scene, &view, index, cached.centre, cached.half)


class Figures(Drawable):
    """The figures of one kind. A subclass says in `follow` which entities have one."""

    def __init__(self, Store store not None):
        self.store = store
        self.cache = []
        self.by_entity = {}
        self.shown = []
        self.shapes = 0
        self.lost = []  # the entities whose figures were in view when they went
        self.changed = []
        self.is_edited = False

    def follow(self):
        """Call `put` for each entity whose figure has come or gone, or else `put_all`."""
        raise NotImplementedError

    def put(self, entity, figure):
        """Give an entity a figure, or none."""
        cdef list cache = self.cache
        cdef CachedFigure cached = self.by_entity.get(entity), last
        if figure is (None if cached is None else cached.figure):
            return
        self.shapes += 1
        if cached is not None:
            del self.by_entity[entity]
            if cached.is_shown:
                self.lost.append(entity)
            self.is_edited = True
            last = cache.pop()
            if last is not cached:
                cache[cached.place] = last
                last.place = cached.place
        if figure is not None:
            cached = self.by_entity[entity] = CachedFigure()
            cached.entity = entity
            cached.place = len(cache)
            cached.figure = figure
            cached.version = None
            cache.append(cached)

    def put_all(self, dict figures not None):
        for entity in self.by_entity.keys() - figures.keys():
            self.put(entity, None)
        for entity, figure in figures.items():
            self.put(entity, figure)

    def refresh(self):
        self.follow()
        cdef list cache = self.cache
        cdef CachedFigure cached
        for cached in cache:
            if cached.figure.version is not cached.version:
                if cached.refresh():
                    self.shapes += 1
                self.is_edited = True

    def shape_version(self):
        return self.shapes

    def prepare(self, DrawList draw_list not None, quad_table, frame_view, frame):
        if not (self.is_edited or (draw_list.has_moved and self.cache)):
            return False
        cdef list cache = self.cache, shown = [], changed = self.lost
        cdef Context context = no_context()
        cdef bint was_shown
        cdef Py_ssize_t redrawn = 0
        cdef double zoom
        cdef CachedFigure cached
        for cached in cache:
            was_shown = cached.is_shown
            cached.is_shown = is_seen(cached, draw_list, &context)
            if was_shown != cached.is_shown or (cached.is_shown and cached.is_edited):
                changed.append(cached.entity)
            cached.is_edited = False
            if not cached.is_shown:
                continue
            shown.append(cached)
            zoom = zoom_of(draw_list, &context, index_of(cached.entity)) if cached.has_text else 1
            if zoom != cached.zoom:
                cached.lay_out(zoom)
                redrawn += 1
            if cached.generation != draw_list.generation:
                hold(quad_table, cached.textures)
        self.shown = shown
        self.changed = changed
        self.lost = []
        self.is_edited = False
        frame.stats.figures_redrawn += redrawn
        return len(changed) > 0

    def add_changes(self, Changes changes not None):
        for entity in <list>self.changed:
            changes.add(index_of(entity))

    def textures(self):
        return [texture for cached in self.shown for texture in (<CachedFigure>cached).textures]

    def extract(self, DrawList draw_list not None, quad_table):
        cdef Context context = no_context()
        cdef CachedFigure cached
        cdef Py_ssize_t index
        for cached in <list>self.shown:
            index = index_of(cached.entity)
            if cached.textures and draw_list.wants(index) and shows(&draw_list.scene, &context, index):
                if cached.generation != draw_list.generation:
                    cached.send_quads(draw_list, quad_table.places)
                cached.extract(draw_list, &context)

    def measure(self, boxes):
        cdef CachedFigure cached
        for cached in list(self.cache):
            if box := cached.figure.pick_bounds():
                boxes.add(index_of(cached.entity), box)


cdef int hold(quad_table, list textures) except -1:
    cdef dict places = quad_table.places
    for texture in textures:
        if PyWeakref_NewRef(texture, None) not in places:
            quad_table.hold(textures)
            break
    return 0


class ComponentFigures(Figures):
    """The figures of the object components of one class. `figure_of` gives a component's."""

    def __init__(self, store, kind, figure_of):
        super().__init__(store)
        self.kind = kind
        self.figure_of = figure_of
        self.version = 0

    def follow(self):
        objects = self.store.objects
        version = objects.version_of(self.kind)
        if version == self.version:
            return
        changed = objects.changed_since(self.kind, self.version)
        self.version = version
        if changed is None:
            self.put_all({entity: self.figure_of(component) for entity, component in objects.all(self.kind)})
        for entity in changed or ():
            component = objects.get(entity, self.kind)
            self.put(entity, None if component is None else self.figure_of(component))
