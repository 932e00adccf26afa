"""From a world's camera and canvas layers to each frame's views, and from those to the rows that the shader reads."""

import numpy as np

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine, Bounds
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, View
from mainframe_ecs.systems.canvas.scrolling import parallax_shifts, repeated, shifted_origins

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport fabs, rint
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from mainframe_ecs.components.math.tuples cimport (
    Edges, affine_items, as_complex, as_edges, as_transform, bounds_items, edges_before, named
)
from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, as_vec, compose, determinant, inverse, length, sub, transform_vector, vec
)
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Versions
from mainframe_ecs.systems.canvas.records cimport Float2, float2

cdef double ANCHOR_RANGE = 2048  # screen pixels: within these of the anchor, float32 is good to a few ten-thousandths
cdef tuple ONE_COPY = (0j,)
cdef tuple WHITE = (1.0, 1.0, 1.0, 1.0)
cdef tuple NO_LIGHTS = (0, 0)


@cython.final
cdef class FrameViews:
    """Makes a world's view for each frame. The canvases' views are kept until the camera or a setting changes.

    They are the window's, unless it is given a `camera` with a target. Such a camera does not see the HUD.
    """

    cdef readonly Store store
    cdef bint shakes  # only a picture does, so that a shake changes nothing that a game can ask
    cdef int64_t target_camera
    cdef object projection
    cdef Versions layer_versions
    cdef object layout, projection_version  # these three say what the settings were read from
    cdef int64_t layers_version
    cdef object size  # of the content, as a complex number
    cdef Transform stretch
    cdef dict layers  # each one's view, or None if it follows the camera
    cdef object camera
    cdef dict views

    def __cinit__(self, Store store not None, *, bint shakes=False, int64_t camera=0):
        self.target_camera = camera
        self.store = store
        self.shakes = shakes
        self.projection = projection_of(store.service(Viewport))
        self.layer_versions = store.versions(CanvasLayer)

    def at(self, layout, positions):
        projection = self.projection
        origins, version, blend = positions
        if (
            self.layers_version != self.layer_versions.latest
            or self.projection_version != projection.version
            or self.layout != layout
        ):
            self.read_settings(layout)
        entity = self.target_camera or projection.current_camera()
        camera = projection.world_view(self.size, origins, blend, self.shakes, entity)
        if camera != self.camera:
            self.follow_camera(camera)
        shifts = None
        if Parallax in self.store.columns_by_kind and not projection.is_editing:
            shifts = parallax_shifts(self.store, self.views, origins)
        if shifts:
            origins = shifted_origins(self.store, origins, shifts)
        if snaps := entity in projection.snapping:
            origins = np.floor(origins.view(np.float64) + 0.5).view(np.complex128)
        return named(FrameView, (layout.render, self.views, origins, (version, snaps, shifts), blend))

    cdef int read_settings(self, layout) except -1:
        self.projection_version = self.camera = None  # so that an error here is met again
        self.layout = layout
        self.size = complex(*layout.content)
        stretch = IDENTITY if self.target_camera else self.projection.stretch(layout.content, layout.render)
        self.stretch = as_transform(stretch)
        self.layers = {}
        for column in self.store.columns(CanvasLayer):
            for name in [name for name in column.exposed if column.arrays[name].dtype.kind == "f"]:
                self.store.require_valid(column, name)
            for row, entity in enumerate(column.table.entities.tolist()):
                follows = self.projection.is_editing or column.arrays["follow_viewport"][row]
                is_hud = not follows and column.arrays["layer"][row] >= 0
                if column.arrays["visible"][row] and not (is_hud and self.target_camera):
                    self.layers[entity] = None if follows else self.layer_view(entity, IDENTITY)
        self.layers_version = self.layer_versions.latest
        self.projection_version = self.projection.version
        return 0

    cdef int follow_camera(self, camera) except -1:
        cdef dict views = {WORLD: self.view_through(as_transform(camera))}
        for entity, fixed in self.layers.items():
            if view := fixed or self.layer_view(entity, camera):
                views[entity] = view
        self.views = views
        self.camera = camera
        return 0

    cdef object layer_view(self, entity, camera):
        """Return None if the layer has no area on the screen."""
        cdef Transform to_viewport = as_transform(self.projection.layer_view(entity, camera, self.size))
        if not fabs(determinant(&self.stretch) * determinant(&to_viewport)) > 1e-18:
            return None
        column, row = self.store.locate(entity, CanvasLayer)
        period = [] if self.projection.is_editing else column.arrays["repeat_size"][row].tolist()
        return repeated(self.store, entity, self.view_through(to_viewport), period)

    cdef object view_through(self, Transform to_viewport):
        cdef Transform to_screen = compose(&self.stretch, &to_viewport)
        width, height = self.layout.render
        cdef Edges seen = edges_before(&to_screen, Edges(0, 0, width, height))
        return named(View, (named(Affine, affine_items(to_screen)), named(Bounds, bounds_items(seen)), ONE_COPY))


def frame_view_of(store, layout, positions):
    """Return one frame's view, which shares nothing with any other's."""
    return FrameViews(store).at(layout, positions)


def moved_anchors(dict views not None, dict anchors not None):
    """Return an anchor for each canvas: the one that it had, while that is near its view."""
    cdef dict moved = {}
    cdef Transform to_screen
    cdef Edges seen
    cdef Vec2 middle
    for canvas, view in views.items():
        to_screen = as_transform(view[0])
        seen = as_edges(view[1])
        middle = vec((seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2)
        anchor = anchors.get(canvas, 0j)
        if length(transform_vector(&to_screen, sub(middle, as_vec(anchor)))) > ANCHOR_RANGE:
            anchor = as_complex(rounded(middle))
        moved[canvas] = anchor
    return moved


# `View` in records.wgsl, padded to the alignment of a dynamic offset.
cdef struct ViewRow:
    Float2 x_axis
    Float2 y_axis
    Float2 whole
    Float2 fraction
    Float2 size
    uint32_t first_light
    uint32_t light_end
    float ambient[4]
    float time
    char padding[188]


def view_rows(frame_view, dict anchors not None, dict ambient not None, dict light_ranges not None, double time):
    """Return the view buffer's bytes, with a row for each copy of each canvas, in order."""
    cdef dict views = frame_view.views
    cdef Py_ssize_t count = 0
    cdef double width, height
    cdef Transform to_screen, back
    cdef Vec2 middle, centre, whole, anchor
    cdef ViewRow row
    for view in views.values():
        count += len(<tuple?>view[2])
    rows = PyBytes_FromStringAndSize(NULL, count * sizeof(ViewRow))
    cdef ViewRow* next_row = <ViewRow*>PyBytes_AS_STRING(rows)
    width, height = frame_view.size
    memset(&row, 0, sizeof(ViewRow))
    row.size = float2(width, height)
    row.time = <float>time
    for canvas, view in views.items():
        to_screen = as_transform(view[0])
        back = inverse(&to_screen)
        middle = transform_vector(&back, sub(vec(width / 2, height / 2), to_screen.origin))
        anchor = as_vec(anchors[canvas])
        row.x_axis = float2(to_screen.x.x, to_screen.x.y)
        row.y_axis = float2(to_screen.y.x, to_screen.y.y)
        row.first_light, row.light_end = light_ranges.get(canvas, NO_LIGHTS)
        row.ambient[0], row.ambient[1], row.ambient[2], row.ambient[3] = ambient.get(canvas, WHITE)
        for shift in <tuple>view[2]:
            # The whole pixels are taken off first and exactly, so a scene looks the same wherever it stands.
            centre = sub(middle, as_vec(shift))
            whole = rounded(centre)
            row.whole = float2(whole.x - anchor.x, whole.y - anchor.y)
            row.fraction = float2(centre.x - whole.x, centre.y - whole.y)
            next_row[0] = row
            next_row += 1
    return rows


cdef inline Vec2 rounded(Vec2 point) noexcept:
    return vec(rint(point.x), rint(point.y))
