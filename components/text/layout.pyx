"""Text that has been laid out: lines of runs of glyphs. Lengths are in ems, and indices are those of the whole text."""

import uharfbuzz as hb

from mainframe_ecs.components.text import faces, glyphs
from mainframe_ecs.components.text.segments import character_edges

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_FromObject
from libc.math cimport INFINITY

from mainframe_ecs.components.math.vectors cimport as_vec
from mainframe_ecs.components.text.records cimport ShapedGlyph

LATIN = "Latn"

# Their letters stand apart, so each can start on a whole pixel. In other scripts that would part letters that join.
cdef frozenset UNJOINED = frozenset({LATIN, "Grek", "Cyrl", "Hebr", "Hani", "Hira", "Kana", "Hang"})
cdef double EM = faces.EM, BOX_ADVANCE = glyphs.BOX_ADVANCE
cdef double SPACE_ADVANCE = 0.3  # in a font that has no space
cdef int MISSING = faces.MISSING, BLANK = faces.BLANK
cdef Py_ssize_t CACHED_CODE_POINTS = 60_000  # about 2 MB of layouts
cdef Py_ssize_t OVERHEAD = 12  # what a layout takes besides its glyphs, counted in code points
cdef list spare_buffers = []  # a new one costs as much as shaping a short label


@cython.final
@cython.no_gc  # nothing that it holds leads back to it, and thousands are kept
cdef class Run:
    """Glyphs of one face, script and direction. `glyphs` has their `ShapedGlyph`s, from left to right."""

    cdef readonly object face
    cdef readonly bytes glyphs
    cdef readonly bint is_joined
    cdef readonly double width
    cdef readonly Py_ssize_t start, end
    cdef readonly int level  # odd if it runs from right to left

    def __init__(self):
        raise TypeError("a Run comes from `shape` or `icon_run`")

    def advances(self):
        """Return how far the pen moves for each cluster of glyphs, by the index of its first code point."""
        cdef const ShapedGlyph* shaped = <ShapedGlyph*>PyBytes_AS_STRING(self.glyphs)
        cdef dict advances = {}
        cdef size_t place
        for place in range(len(self.glyphs) // sizeof(ShapedGlyph)):
            advances[shaped[place].index] = advances.get(shaped[place].index, 0.0) + shaped[place].advance
        return advances


cdef Run new_run(face, Py_ssize_t count, Py_ssize_t start, Py_ssize_t end, int level):
    """Return a run whose glyphs the caller fills in."""
    cdef Run run = Run.__new__(Run)
    run.face = face
    run.glyphs = PyBytes_FromStringAndSize(NULL, count * sizeof(ShapedGlyph))
    run.start = start
    run.end = end
    run.level = level
    return run


cpdef Run shape(face, str text, Py_ssize_t start, Py_ssize_t end, str script, int level, int offset, dict tabs):
    """Shape a part of a paragraph, whose letters may join those around it. The paragraph starts at `offset`.

    `tabs` has the indices of the spaces that stand for tabs, each with how many spaces wide it is.
    """
    if not 0 <= start < end <= len(text):
        raise ValueError(f"{start} to {end} is no part of a text of {len(text)}")
    buffer = spare_buffers.pop() if spare_buffers else hb.Buffer()
    buffer.add_str(text, start, end - start)
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.script = script
    hb.shape(face.font, buffer)
    cdef list infos = buffer.glyph_infos, positions = buffer.glyph_positions or []
    buffer.clear_contents()
    spare_buffers.append(buffer)
    cdef Run run = new_run(face, len(infos), start + offset, end + offset, level)
    cdef ShapedGlyph* glyph = <ShapedGlyph*>PyBytes_AS_STRING(run.glyphs)
    cdef Py_ssize_t place
    run.is_joined = script not in UNJOINED
    for place in range(len(infos)):
        position = positions[place]
        glyph.number = infos[place].codepoint
        glyph.index = <int>infos[place].cluster + offset
        glyph.advance = BOX_ADVANCE if glyph.number == MISSING else <int>position.x_advance / EM
        glyph.right = <int>position.x_offset / EM
        glyph.up = <int>position.y_offset / EM
        if glyph.number == MISSING and text[glyph.index - offset].isspace():
            glyph.number = BLANK
            glyph.advance = SPACE_ADVANCE
        if tabs:
            glyph.advance *= <int>tabs.get(glyph.index, 1)
        run.width += glyph.advance
        glyph += 1
    return run


def icon_run(icon, int start, int end, int level):
    cdef Run run = new_run(icon, 1, start, end, level)
    run.width = icon.width
    (<ShapedGlyph*>PyBytes_AS_STRING(run.glyphs))[0] = ShapedGlyph(run.width, 0, 0, 0, start)
    return run


@cython.final
@cython.no_gc
cdef class Line:
    """`runs` go from left to right. A newline, and the spaces where it wraps, come after `end`."""

    cdef readonly tuple runs
    cdef readonly double width
    cdef readonly Py_ssize_t start, end
    cdef readonly bint is_right_to_left  # of its paragraph

    def __cinit__(self, runs, Py_ssize_t start, Py_ssize_t end, bint is_right_to_left):
        self.runs = tuple(runs)
        self.start = start
        self.end = end
        self.is_right_to_left = is_right_to_left
        for run in self.runs:
            self.width += (<Run?>run).width


@cython.final
@cython.no_gc
cdef class Layout:
    """`text` is what shows, with no tags. `styles` has one for each of its code points, or none if it had no tags."""

    cdef readonly str text
    cdef readonly tuple styles, lines
    cdef readonly double width, ascent, line_height
    cdef public object widest_piece  # None until it is asked for
    cdef list known_edges

    def __cinit__(self, file, str text not None, tuple styles not None, lines):
        """Every line has the height of the font's main `file`."""
        self.text = text
        self.styles = styles
        self.lines = tuple(lines)
        self.ascent = file.ascent
        self.line_height = file.height
        for line in self.lines:
            self.width = max(self.width, (<Line?>line).width)

    @property
    def edges(self):
        """Where each character starts, and then where the text ends."""
        if self.known_edges is None:
            self.known_edges = character_edges(self.text)
        return self.known_edges

    def extent(self, double size, double line_spacing):
        """Return its width and height in pixels."""
        return self.width * size, self.height(size, line_spacing)

    def bounds(self, words):
        """Return the left, top, right and bottom of its lines, where some `Words` put them."""
        cdef double size = words.size, left = INFINITY, right = -INFINITY, start
        cdef double height = self.height(size, words.line_spacing)
        cdef double top = as_vec(words.at).y - height * <int>words.vertical_align / 2
        for line in self.lines:
            start = self.line_left(words, <Line>line)
            left = min(left, start)
            right = max(right, start + (<Line>line).width * size)
        return left, top, right, top + height

    cpdef double line_left(self, words, Line line) except? -1:
        """`align` puts the column of lines at the words' place. In that, a right-to-left line starts at the right."""
        if line is None:
            raise TypeError("line is None; give one of the layout's")
        cdef double align = <int>words.align, width = line.width * <double>words.size
        cdef double left = as_vec(words.at).x - width * align / 2
        return left + (<double>self.column(words) - width) * (1 - align) if line.is_right_to_left else left

    def column(self, words):
        """Return the width in pixels that its lines are aligned in."""
        return self.width * words.size if words.width is None else words.width

    cdef double height(self, double size, double line_spacing) noexcept:
        return self.line_height * (1 + (len(self.lines) - 1) * line_spacing) * size

    def character_numbers(self):
        """Return the number of each code point's character, or None if each is a character of its own."""
        if self.text.isascii() and "\r" not in self.text:
            return None
        edges = self.edges
        return [number for number in range(len(edges) - 1) for _ in range(edges[number], edges[number + 1])]


cdef class Layouts:
    """The layouts that were lately made in a family. A subclass lays out all but the plainest text, in `lay_out`."""

    cdef readonly object family
    cdef dict known
    cdef Py_ssize_t room  # for more code points

    def __init__(self, family):
        self.family = family
        self.known = {}
        self.room = CACHED_CODE_POINTS

    def layout(self, text, width, weight, has_markup, right_to_left):
        """`width` is None for no wrapping, `weight` for the font's own, and `right_to_left` for that of the letters."""
        cdef bint is_plain = width is None and not has_markup and right_to_left is None
        key = text if is_plain and weight is None else (text, width, weight, has_markup, right_to_left)
        layout = self.known.get(key)
        if layout is not None:
            return layout
        text = PyUnicode_FromObject(text)  # it may be of a subclass, such as a StrEnum
        # Most labels are one run, which is found here at a fraction of the cost. See the damage numbers in bench.
        face = self.family.latin_face(weight) if is_plain and text and text.isascii() and text.isprintable() else None
        if face is None:
            layout = self.lay_out(text, width, weight, has_markup, right_to_left)
        else:
            line = Line.__new__(Line, (shape(face, text, 0, len(text), LATIN, 0, 0, None),), 0, len(text), False)
            layout = Layout.__new__(Layout, self.family.main, text, (), (line,))
        if self.room < 0:
            self.known = {}
            self.room = CACHED_CODE_POINTS
        self.room -= len(text) + OVERHEAD
        self.known[key] = layout
        return layout

    def lay_out(self, text, width, weight, has_markup, right_to_left):
        raise NotImplementedError
