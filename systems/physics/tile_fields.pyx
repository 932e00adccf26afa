"""Tile layers as solid ground. A field is one physics layer of one `TileMapLayer`.

It reads the cells that a sweep passes straight from the layer's chunks, so an edit leaves nothing to rebuild.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free
from libc.math cimport ceil, fabs, floor
from libc.stdint cimport INT32_MAX, INT32_MIN, int64_t, uint64_t
from libc.string cimport memcmp

from mainframe_ecs.components.math.vectors cimport (
    Transform, Vec2, add, inverse, scale, sub, transform_point, transform_vector, translation, vec
)
from mainframe_ecs.systems.physics.geometry cimport (
    Aabb, Convex, Obstacle, Visitor, box_at, boxes_meet, clip_span, empty_box, greatest, joined, least, orient,
    padded, read_piece, resized, shifted, sweep_meets, transform_box
)

import numpy as np

from mainframe_ecs.components.tiles import tile_table
from mainframe_ecs.components.tiles.cell_map import cells_of

cnp.import_array()

cdef enum:  # `TileLayout`
    STACKED
    STACKED_OFFSET
    STAIRS_RIGHT
    STAIRS_DOWN
    DIAMOND_RIGHT

cdef int MAX_REACH = 512  # cells: every search of the layer is this much wider
cdef double ROUNDING = 1e-6  # pixels


@cython.final
cdef class TileShapes:
    """One physics layer of a tile set, as C arrays that are looked up by a cell's bits."""

    def __cinit__(self, table, solids):
        cdef Py_ssize_t i
        outlines, numbers = np.unique(solids.pieces.points, axis=0, return_inverse=True)
        self.pieces = <Convex*>resized(NULL, len(outlines), sizeof(Convex))
        for i, outline in enumerate(outlines.tolist()):
            read_piece(&self.pieces[i], outline, 0)
        self.piece_numbers = <Py_ssize_t*>resized(NULL, numbers.size, sizeof(Py_ssize_t))
        self.piece_margins = <double*>resized(NULL, numbers.size, sizeof(double))
        for i, (number, margin) in enumerate(zip(numbers.ravel().tolist(), solids.pieces.margins.tolist())):
            self.piece_numbers[i] = number
            self.piece_margins[i] = margin

        self.sides = <Side*>resized(NULL, len(solids.edges.points), sizeof(Side))
        for i, ((start, end), margin) in enumerate(zip(solids.edges.points.tolist(), solids.edges.margins.tolist())):
            self.sides[i] = Side(vec(start.real, start.imag), vec(end.real, end.imag), margin)
            self.has_one_way |= self.sides[i].one_way_margin >= 0
        self.reach = vec(solids.reach.real, solids.reach.imag)

        pictures = table.known_codes & tile_table.ORIENTED_TILE
        is_solid = solids.edges.counts[pictures] > 0
        pictures = pictures[is_solid]
        columns = solids.full, solids.pieces.starts, solids.pieces.counts, solids.edges.starts, solids.edges.counts
        rows = zip(table.known_bits[is_solid].tolist(), *[column[pictures].tolist() for column in columns])
        self.tiles = <SolidTile*>resized(NULL, len(pictures), sizeof(SolidTile))
        for i, row in enumerate(rows):
            self.tiles[i] = SolidTile(row[0], row[1], row[2], row[3], row[4], row[5])
        self.count = len(pictures)

    def __dealloc__(self):
        PyMem_Free(self.tiles)
        PyMem_Free(self.pieces)
        PyMem_Free(self.piece_numbers)
        PyMem_Free(self.piece_margins)
        PyMem_Free(self.sides)

    cdef const SolidTile* find(self, uint64_t bits) noexcept:
        """Return NULL if the cell is not solid."""
        cdef const SolidTile* tile = self.tiles
        cdef Py_ssize_t count = self.count
        while count > 1:
            tile += count // 2 if tile[count // 2].bits <= bits else 0
            count -= count // 2
        return tile if count and tile.bits == bits else NULL


cdef inline int64_t clipped(double place) noexcept nogil:
    return <int64_t>least(greatest(place, -1e12), 1e12)


cdef inline Vec2 swapped(Vec2 point, bint swaps) noexcept nogil:
    return vec(point.y, point.x) if swaps else point


cdef inline Aabb swapped_box(Aabb box, bint swaps) noexcept nogil:
    box.low = swapped(box.low, swaps)
    box.high = swapped(box.high, swaps)
    return box


cdef inline Aabb widened(Aabb box, Vec2 by) noexcept nogil:
    box.low = sub(box.low, by)
    box.high = add(box.high, by)
    return box


@cython.final
cdef class TileField:
    """It lasts while the layer keeps its tile set, its grid and its pool. Call `follow_cells` after any edit."""

    def __cinit__(self, int64_t entity, layer, int index, solids):
        self.entity = entity
        self.layer = layer
        self.index = index
        self.solids = solids
        cells = cells_of(layer)
        self.pool = cells.pool
        self.edge = self.pool.edge
        self.layout = -1

        table = cells.table
        if (TileShapes, solids) not in table.derived:
            table.derived[TileShapes, solids] = TileShapes(table, solids)
        self.shapes = table.derived[TileShapes, solids]
        materials = layer.tile_set.physics_layers
        self.bits = materials[index].layer if materials else 1
        self.friction = materials[index].friction if materials else 1
        self.bounce = materials[index].bounce if materials else 0

        self.grid = grid = cells.grid
        self.is_square = grid.is_square
        self.is_vertical = grid.is_vertical
        self.row_layout = grid.row_layout
        self.tile_size = vec(grid.tile_size[0], grid.tile_size[1])
        self.first_centre = add(vec(grid.origin.real, grid.origin.imag), scale(self.tile_size, 0.5))
        cdef Vec2 step = vec(1, 1) if self.is_square else swapped(vec(0.5, grid.row_step), self.is_vertical)
        self.pitch = vec(step.x * self.tile_size.x, step.y * self.tile_size.y)
        cdef double span = 2 * greatest(self.shapes.reach.x / self.tile_size.x, self.shapes.reach.y / self.tile_size.y)
        if not span <= 2 * MAX_REACH:
            raise ValueError(
                f"a tile on the layer of entity {entity} has a collision polygon that reaches {span / 2:g} cells from "
                f"it; keep it within {MAX_REACH}, or give the shape to a Collider"
            )
        cdef int across = <int>ceil(greatest(span, 1))
        self.ring = across if self.is_square else 2 if across == 1 else 3 * across
        self.transform = self.inverse = translation(vec(0, 0))
        self.follow_cells()

    def anchor_of(self, int64_t key):
        """Return the centre of a chunk's first cell, as a complex point of the layer's own space."""
        cdef Cell chunk = chunk_of_key(key)
        cdef Vec2 centre = self.centre_of(Cell(chunk.x * self.edge, chunk.y * self.edge))
        return complex(centre.x, centre.y)

    def chunks_near(self, const double[:, :] boxes):
        """Return the keys of the chunks whose shapes may touch some boxes, each left, top, right and bottom."""
        cdef set keys = set()
        cdef Aabb box, chunks
        cdef Aabb last = empty_box()
        cdef Cell chunk
        cdef Py_ssize_t i
        cdef int64_t x, y
        for i in range(boxes.shape[0] if boxes.shape[1] == 4 else 0):
            box = transform_box(&self.inverse, Aabb(vec(boxes[i, 0], boxes[i, 1]), vec(boxes[i, 2], boxes[i, 3])))
            box = widened(box, self.shapes.reach)
            if not boxes_meet(&box, &self.extent):
                continue
            chunks = self.chunk_range(box)
            if not memcmp(&chunks, &last, sizeof(Aabb)):
                continue
            last = chunks
            if (chunks.high.x - chunks.low.x + 1) * (chunks.high.y - chunks.low.y + 1) > len(self.slot_of):
                for key in self.slot_of:
                    chunk = chunk_of_key(key)
                    if chunks.low.x <= chunk.x <= chunks.high.x and chunks.low.y <= chunk.y <= chunks.high.y:
                        keys.add(key)
                continue
            for y in range(<int64_t>chunks.low.y, <int64_t>chunks.high.y + 1):
                for x in range(<int64_t>chunks.low.x, <int64_t>chunks.high.x + 1):
                    key = key_of_chunk(Cell(x, y))
                    if key in self.slot_of:
                        keys.add(key)
        return keys

    cdef Aabb chunk_range(self, Aabb box) noexcept:
        """Return the first and the last chunk of a range that holds every cell whose centre is in a box."""
        cdef Aabb chunks = empty_box()
        cdef int64_t across, down
        cdef int corner
        cdef Cell cell
        box = widened(shifted(box, scale(self.first_centre, -1)), scale(self.pitch, 0 if self.is_square else 2))
        for corner in range(4):
            across = clipped(floor(box.high.x / self.pitch.x) if corner & 1 else ceil(box.low.x / self.pitch.x))
            down = clipped(floor(box.high.y / self.pitch.y) if corner & 2 else ceil(box.low.y / self.pitch.y))
            if not self.cell_at_place(across, down, &cell):
                self.cell_at_place(across + 1, down, &cell)
            chunks = joined(chunks, box_at(vec(floor_divide(cell.x, self.edge), floor_divide(cell.y, self.edge))))
        return chunks

    cdef int follow_cells(self) except -1:
        cdef cnp.ndarray cells = self.pool.cells
        self.cell_array = cells
        self.cells = <const uint64_t*>cnp.PyArray_DATA(cells)
        self.chunk_capacity = cnp.PyArray_SIZE(cells) // (self.edge * self.edge)
        self.slot_of = self.pool.slot_of
        self.has_last_chunk = False
        if self.pool.layout != self.layout:
            left, top, right, bottom = self.grid.bounds(self.pool.extent())
            self.extent = widened(Aabb(vec(left, top), vec(right, bottom)), self.shapes.reach)
            self.layout = self.pool.layout
        return 0

    cdef void place(self, const Transform* transform) noexcept:
        self.transform = transform[0]
        self.inverse = inverse(transform)
        self.is_turned = transform.x.x != 1 or transform.x.y != 0 or transform.y.x != 0 or transform.y.y != 1

    cdef const SolidTile* tile_at(self, Cell cell) except? NULL:
        """Return NULL if the cell is not solid."""
        cdef int64_t x = cell.x - self.last_chunk.x * self.edge
        cdef int64_t y = cell.y - self.last_chunk.y * self.edge
        cdef Py_ssize_t slot
        if not (self.has_last_chunk and 0 <= x < self.edge and 0 <= y < self.edge):
            if not (INT32_MIN <= cell.x <= INT32_MAX and INT32_MIN <= cell.y <= INT32_MAX):
                return NULL
            self.has_last_chunk = False
            self.last_chunk = Cell(floor_divide(cell.x, self.edge), floor_divide(cell.y, self.edge))
            slot = self.slot_of.get(key_of_chunk(self.last_chunk), -1)
            self.last_cells = self.cells + slot * self.edge * self.edge if 0 <= slot < self.chunk_capacity else NULL
            self.has_last_chunk = True
            x = cell.x - self.last_chunk.x * self.edge
            y = cell.y - self.last_chunk.y * self.edge
        if self.last_cells == NULL:
            return NULL
        return self.shapes.find(self.last_cells[y * self.edge + x])

    cdef Vec2 centre_of(self, Cell cell) noexcept:
        """Return a cell's centre in the layer's own space. See `TileGrid.to_lattice`."""
        cdef int64_t x = cell.y if self.is_vertical else cell.x
        cdef int64_t y = cell.x if self.is_vertical else cell.y
        cdef Vec2 place
        if self.is_square:
            place = vec(x, y)
        elif self.row_layout == STACKED or self.row_layout == STACKED_OFFSET:
            place = vec(2 * x + ((y + self.row_layout) & 1), y)
        elif self.row_layout == STAIRS_RIGHT:
            place = vec(2 * x + y, y)
        elif self.row_layout == STAIRS_DOWN:
            place = vec(x, x + 2 * y)
        elif self.row_layout == DIAMOND_RIGHT:
            place = vec(x + y, y - x)
        else:
            place = vec(x - y, x + y)
        place = swapped(place, self.is_vertical)
        return add(self.first_centre, vec(place.x * self.pitch.x, place.y * self.pitch.y))

    cdef bint cell_at_place(self, int64_t across, int64_t down, Cell* cell) noexcept:
        """Find the cell at a place of the lattice. Unless tiles are square, only every second place has one."""
        if self.is_square:
            cell[0] = Cell(across, down)
            return True
        cdef int64_t half = down if self.is_vertical else across
        cdef int64_t row = across if self.is_vertical else down
        if (half + row + (self.row_layout == STACKED_OFFSET)) & 1:
            return False
        if self.row_layout == STACKED or self.row_layout == STACKED_OFFSET:
            cell[0] = Cell(floor_divide(half, 2), row)
        elif self.row_layout == STAIRS_RIGHT:
            cell[0] = Cell((half - row) // 2, row)
        elif self.row_layout == STAIRS_DOWN:
            cell[0] = Cell(half, (row - half) // 2)
        elif self.row_layout == DIAMOND_RIGHT:
            cell[0] = Cell((half - row) // 2, (half + row) // 2)
        else:
            cell[0] = Cell((half + row) // 2, (row - half) // 2)
        if self.is_vertical:
            cell[0] = Cell(cell.y, cell.x)
        return True

    cdef Aabb chunk_centres(self, Cell chunk) noexcept:
        """Return a box around the centres of a chunk's cells."""
        cdef Aabb box = empty_box()
        cdef int corner
        cdef Cell cell
        for corner in range(4):
            cell.x = chunk.x * self.edge + (corner & 1) * (self.edge - 1)
            cell.y = chunk.y * self.edge + (corner >> 1) * (self.edge - 1)
            box = joined(box, box_at(self.centre_of(cell)))
        return widened(box, scale(self.pitch, 0.5 if self.is_square else 1.5))

    cdef int sweep(self, Aabb box, Vec2 motion, Visitor visitor) except -1:
        """Show a visitor the pieces of each cell whose shapes a box of the world may touch along its motion."""
        if self.is_turned:
            box = transform_box(&self.inverse, box)
            motion = transform_vector(&self.inverse, motion)
        else:
            box.low = sub(box.low, self.transform.origin)
            box.high = sub(box.high, self.transform.origin)
        box = padded(widened(box, self.shapes.reach), ROUNDING)  # now it holds those cells' centres

        cdef double width = (box.high.x - box.low.x) / self.pitch.x + 1
        cdef double height = (box.high.y - box.low.y) / self.pitch.y + 1
        cdef double passed = fabs(motion.x) / self.pitch.x * height + fabs(motion.y) / self.pitch.y * width
        if width * height + passed <= 1024 + 16 * len(self.slot_of):
            return self.scan(box, motion, self.extent, NULL, visitor)
        # The sweep is large for the map, so it is quicker to ask each chunk than each place.
        cdef Cell chunk
        cdef Aabb centres
        for key in self.slot_of:
            chunk = chunk_of_key(key)
            centres = self.chunk_centres(chunk)
            if sweep_meets(&box, motion, visitor.limit, &centres):
                self.scan(box, motion, centres, &chunk, visitor)
        return 0

    cdef int scan(self, Aabb box, Vec2 motion, Aabb within, const Cell* chunk, Visitor visitor) except -1:
        """Visit the cells whose centres are `within` and in the swept box, a line at a time along the motion.

        With a `chunk`, leave out the cells of the others.
        """
        # From here on, x is the axis along which the box moves further.
        cdef bint swaps = fabs(motion.y) > fabs(motion.x)
        cdef Vec2 pitch = swapped(self.pitch, swaps)
        cdef Vec2 zero = swapped(self.first_centre, swaps)
        box = swapped_box(box, swaps)
        within = swapped_box(within, swaps)
        motion = swapped(motion, swaps)

        cdef double low = ceil((greatest(within.low.x, box.low.x + least(motion.x, 0)) - zero.x) / pitch.x)
        cdef double high = floor((least(within.high.x, box.high.x + greatest(motion.x, 0)) - zero.x) / pitch.x)
        if not (-1e12 < low <= high < 1e12):
            return 0
        cdef int64_t step = -1 if motion.x < 0 else 1
        cdef int64_t line = <int64_t>(high if step < 0 else low) - step
        cdef int64_t end = <int64_t>(low if step < 0 else high)
        cdef int64_t place
        cdef double x, first, last
        cdef Cell cell
        while line != end and visitor.limit >= 0:
            line += step
            x = zero.x + line * pitch.x
            first = 0
            last = visitor.limit
            if not clip_span(x - box.high.x, x - box.low.x, motion.x, &first, &last):
                if first > visitor.limit:
                    break
                continue
            low = greatest(within.low.y, box.low.y + least(motion.y * first, motion.y * last))
            high = least(within.high.y, box.high.y + greatest(motion.y * first, motion.y * last))
            low = ceil((low - zero.y) / pitch.y)
            high = floor((high - zero.y) / pitch.y)
            if not (-1e12 < low <= high < 1e12):
                continue
            for place in range(<int64_t>low, <int64_t>high + 1):
                if not self.cell_at_place(place if swaps else line, line if swaps else place, &cell):
                    continue
                if chunk == NULL or (
                    floor_divide(cell.x, self.edge) == chunk.x and floor_divide(cell.y, self.edge) == chunk.y
                ):
                    self.visit_cell(cell, visitor)
        return 0

    cdef int visit_cell(self, Cell cell, Visitor visitor) except -1:
        cdef const SolidTile* tile = self.tile_at(cell)
        if tile == NULL:
            return 0
        cdef Convex turned
        cdef Obstacle obstacle
        cdef Py_ssize_t piece
        obstacle.origin = transform_point(&self.transform, self.centre_of(cell))
        obstacle.cell_x = cell.x
        obstacle.cell_y = cell.y
        for piece in range(tile.first_piece, tile.first_piece + tile.piece_count):
            obstacle.shape = &self.shapes.pieces[self.shapes.piece_numbers[piece]]
            obstacle.one_way_margin = self.shapes.piece_margins[piece]
            if self.is_turned:
                orient(&turned, obstacle.shape, &self.transform)
                obstacle.shape = &turned
            visitor.visit(&obstacle)
        return 0
