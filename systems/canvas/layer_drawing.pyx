"""How one tile layer is drawn: in the cheapest of the three ways that the view allows."""

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.tile_table import Trait
from mainframe_ecs.systems.canvas.flat_tiles import FlatTiles
from mainframe_ecs.systems.canvas.frame import EDGE_SHIFT, NO_INSTANCES, Draw, Style
from mainframe_ecs.systems.canvas.loose_tiles import LooseTiles
from mainframe_ecs.systems.canvas.resident import ResidentChunks
from mainframe_ecs.systems.canvas.row_tiles import RowTiles
from mainframe_ecs.systems.tiles.chunks import Chunks

cimport cython
from libc.math cimport ceil, fabs, floor
from libc.stdint cimport int64_t
from libc.string cimport memcmp, memcpy, memset

from mainframe_ecs.components.math.tuples cimport (
    Edges, affine_items, as_edges, as_transform, bounds_items, edges_before, named
)
from mainframe_ecs.components.math.vectors cimport Transform, Vec2, as_vec, compose, determinant, transform_point, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.systems.canvas.draw_list cimport Context, DrawList, no_context, shows, transform_of

cdef double FURTHEST = 2.0**40  # pixels of a view that count
cdef int64_t MISSING = Trait.MISSING, SEE_THROUGH = Trait.SEE_THROUGH, STYLED = Trait.STYLED


# All that decides a layer's instances.
cdef struct Inputs:
    Transform transform
    Edges view
    float color[4]
    int64_t clock
    bint is_shown
    bint is_y_sorted


@cython.final
cdef class LayerDrawing:
    """It serves until the layer's settings or its tile set change. `loose` is set while tiles are sorted."""

    cdef readonly object layer, table, instances, loose
    cdef object store, cells, version, pool, grid, resident
    cdef object flat_tiles, row_tiles, loose_tiles
    cdef object method  # the flat tiles or the rows
    cdef object reported
    cdef int64_t entity, edge, traits
    cdef Vec2 tile_size
    cdef Edges reach  # of the art, from a cell's centre
    cdef Transform from_chunks
    cdef Inputs inputs  # of the last `update`

    def __cinit__(self, store, int64_t entity, layer):
        self.store = store
        self.entity = entity
        self.layer = layer
        self.cells = cells_of(layer)
        self.table = self.cells.table
        self.version = self.cells.version
        self.pool = self.cells.pool
        self.grid = self.cells.grid
        self.resident = ResidentChunks(layer)
        self.method = self.flat_tiles = FlatTiles(layer, self.resident)
        self.row_tiles = RowTiles(layer, self.resident)
        self.loose_tiles = LooseTiles(layer)
        self.edge = self.pool.edge
        self.tile_size = as_vec(self.grid.size)
        self.reach = as_edges(self.table.reach)
        self.from_chunks.x = vec(self.tile_size.x * self.edge, 0)
        self.from_chunks.y = vec(0, self.tile_size.y * self.edge)
        self.from_chunks.origin = as_vec(self.grid.origin)
        self.inputs.clock = -1
        self.instances = NO_INSTANCES

    def is_for(self, layer):
        return layer is self.layer and self.cells.version == self.version and self.cells.table is self.table

    def update(self, DrawList draw_list not None, dict views not None, frame):
        """Follow the layer's cells, its entity and the view of its canvas. Return whether the instances changed."""
        cdef Inputs inputs = self.read_inputs(draw_list, views)
        if not memcmp(&inputs, &self.inputs, sizeof(Inputs)):
            return False
        self.inputs = inputs
        before = self.instances
        self.loose = None
        if not (inputs.is_shown and self.layer.enabled and self.pool.count):
            self.instances = NO_INSTANCES
            return before is not NO_INSTANCES
        cdef Edges seen = edges_before(&inputs.transform, inputs.view), reach = self.reach
        seen = Edges(seen.left - reach.right, seen.top - reach.bottom, seen.right + reach.left, seen.bottom + reach.top)
        centres = named(Bounds, bounds_items(seen))
        cdef bint may_be_flat = not inputs.is_y_sorted and not self.table.all_loose
        if may_be_flat and self.flat_tiles.update(self.chunks_around(seen), frame):
            self.method = self.flat_tiles
            if self.flat_tiles.kind == "overview":
                self.row_tiles.forget()
        elif not inputs.is_y_sorted and self.row_tiles.update(centres, frame):
            self.method = self.row_tiles
        else:
            self.loose = self.loose_tiles
            self.loose.update(centres, inputs.is_y_sorted)
        self.instances = (self.loose or self.method).instances
        self.traits = (self.loose or self.method).traits
        if self.traits & MISSING:
            self.report_missing(centres)
        return self.instances is not before

    cdef Inputs read_inputs(self, DrawList draw_list, dict views) except *:
        cdef Inputs inputs
        cdef Context context = no_context()
        cdef Py_ssize_t index = index_of(self.entity)
        memset(&inputs, 0, sizeof(Inputs))
        inputs.clock = self.pool.clock
        if draw_list.items.is_alive(index) and shows(&draw_list.scene, &context, index):
            inputs.transform = transform_of(&draw_list.scene, index)
            memcpy(inputs.color, context.state.color, sizeof(inputs.color))
            inputs.is_y_sorted = context.state.sorts
            inputs.is_shown = fabs(determinant(&inputs.transform)) > 1e-12
            inputs.view = as_edges(views[draw_list.items.canvas_of(index)][1])
        return inputs

    cdef tuple chunks_around(self, Edges centres):
        """Return the range of chunks of a square grid that holds every cell whose centre is in a box."""
        cdef Vec2 origin = self.from_chunks.origin, size = self.tile_size
        return (
            self.chunk_of(ceil((limited(centres.left) - origin.x) / size.x - 0.5)),
            self.chunk_of(ceil((limited(centres.top) - origin.y) / size.y - 0.5)),
            self.chunk_of(floor((limited(centres.right) - origin.x) / size.x - 0.5)),
            self.chunk_of(floor((limited(centres.bottom) - origin.y) / size.y - 0.5)),
        )

    cdef inline object chunk_of(self, double cell):
        return int(floor(cell / self.edge))

    def extract(self, DrawList draw_list not None, first_quad):
        flags = self.edge << EDGE_SHIFT if self.loose is None and self.method is self.flat_tiles else 0
        own_draw = None if self.loose else self.own_draw
        placed = affine_items(self.from_places())
        draw_list.add_tiles(
            index_of(self.entity), self.instances, placed, self.table.art_size, first_quad, flags, self.loose, own_draw
        )

    cdef Transform from_places(self) except *:
        """Return the transform from the instances' places to the canvas."""
        method = self.loose or self.method
        cdef Transform result = self.inputs.transform
        if method is self.flat_tiles:
            result = compose(&self.inputs.transform, &self.from_chunks)
        result.origin = transform_point(&result, as_vec(method.corner))
        return result

    def own_draw(self, first, linear, to_screen):
        """Return the layer's draw, when it is not loose. `to_screen` is from its canvas."""
        method = self.method
        sheet = self.resident.sheet
        cdef const float* color = self.inputs.color
        cdef bint is_opaque = not (self.traits & SEE_THROUGH or sheet.colored or color[3] != 1)
        style = Style(linear, self.traits & STYLED != 0, sheet.colored, is_opaque)
        draw = Draw(method.kind, method.vertices, first, len(self.instances), style, sheet)
        draw.chunks = method.chunks
        if method is not self.flat_tiles:
            return draw
        draw.instances = self.instances
        draw.fills_view = method.fills_view
        cdef Transform outer, inner
        if draw.fills_view and is_opaque and color[0] == color[1] == color[2] == 1:
            outer = as_transform(to_screen)
            inner = self.from_places()
            draw.to_screen = named(Affine, affine_items(compose(&outer, &inner)))
        return draw

    cdef int report_missing(self, centres) except -1:
        """Report the missing tiles in view, since a world may be drawn before a tick has done so."""
        pool = self.pool
        key = pool.chunk_range(self.grid.cell_range(centres)), pool.clock
        if self.reported != key:
            self.reported = key
            bits = pool.chunks(pool.slots_in(key[0]))
            missing = bits[self.table.codes(bits) & Trait.MISSING != 0]
            self.store.service(Chunks).report_missing(self.entity, self.layer, missing)
        return 0


cdef inline double limited(double edge) noexcept:
    return min(max(edge, -FURTHEST), FURTHEST)
