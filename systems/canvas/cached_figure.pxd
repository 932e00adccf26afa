cimport cython
from libc.stdint cimport int64_t, uint32_t

from mainframe_ecs.components.math.vectors cimport Vec2
from mainframe_ecs.systems.canvas.draw_list cimport Context, DrawList
from mainframe_ecs.systems.canvas.records cimport Appearance, Entry


# Patches, or glyphs of one size and colour, that are drawn in a row and share an appearance.
cdef struct Span:
    Py_ssize_t start
    Py_ssize_t stop
    double unit  # the entity's units in a pixel of the glyphs; 0 for patches
    float color[4]
    uint32_t appearance  # the number that it last had


# One pass over a text's glyphs, for its shadow, its outline or its letters.
cdef struct GlyphPass:
    double pixels  # in an em of the glyphs
    double unit
    double border  # this and `offset` are in the glyphs' pixels
    Vec2 offset
    float color[4]
    bint is_letters


@cython.final
cdef class CachedFigure:
    cdef int64_t entity
    cdef Py_ssize_t place  # in `Figures.cache`
    cdef object figure
    cdef CachedFigure model  # of a shared figure: it belongs to no entity, and has the quads
    cdef object version, shape_version
    cdef float tint[4]
    cdef int visible_characters
    cdef list parts  # each `Words` among them is a list of itself, its layout and the top of its box
    cdef bint has_text
    cdef Vec2 centre, half  # of a box that holds it
    cdef bint is_shown, is_edited
    cdef double zoom  # that it was laid out for; 0 if it is not laid out
    cdef bytearray spans
    cdef bytearray quads  # of the patches, with regions in their own textures
    cdef list textures  # one for each of those
    cdef bytearray placed_glyphs
    cdef list glyphs  # one for each of those
    cdef int64_t generation  # of the draw list, when that took its quads
    cdef Py_ssize_t first_quad
    cdef uint32_t first_appearance  # the number that its first span last had, which a new layout may use again

    cdef bint refresh(self) except -1
    cdef int share(self, CachedFigure model) except -1
    cdef int measure(self, parts) except -1
    cdef int lay_out(self, double zoom) except -1
    cdef int add_patch(self, patch) except -1
    cdef int add_words(self, words, layout, double top, double zoom) except -1
    cdef int add_pass(self, words, layout, double top, const GlyphPass* glyph_pass) except -1
    cdef int add_run(
        self, run, Vec2 pen, double size, const GlyphPass* glyph_pass, list numbers, tuple styles, int limit
    ) except -1
    cdef int extend_span(self, Py_ssize_t number, double unit, const float* color) except -1
    cdef int send_quads(self, DrawList draw_list, dict places, dict glyph_quads) except -1
    cdef int extract(self, DrawList draw_list, Context* context) except -1
    cdef void extract_patches(
        self, DrawList draw_list, const Context* context, Span* span, Appearance appearance, Entry entry
    ) noexcept
    cdef void extract_glyphs(
        self, DrawList draw_list, const Context* context, Span* span, Appearance appearance, Entry entry
    ) noexcept
