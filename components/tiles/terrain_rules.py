"""From painted terrain to tiles, as a pure function of each cell's surroundings.

Terrains are numbered from 1 here, and 0 is none. A side or a corner gets one value, worked out from the set of
terrains painted on the cells that share it, so those cells always ask for the same thing there. A cell's
pattern is its own terrain and those values, and the tile is the nearest that the set has.
"""

import itertools
from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, to_bits
from mainframe_ecs.components.tiles.grid import CellNeighbor, CellRange, scrambled
from mainframe_ecs.components.tiles.terrain_corners import REACH, CornerSolver, shifted
from mainframe_ecs.components.tiles.tile_table import TileTable

# A layer's "terrain" plane remembers what a tile cannot show. Zero means "as the tile says".
TERRAIN = 0xFF
KNOWN = 1 << 8
ON_PATH = 1 << 9
LINK_SHIFT = 16
DRAWN_SHIFT = 10  # in corner mode, the bits from here hold the corners of an edge tile that came with the map

_SIDE_WEIGHT = 3  # a wrong side shows more than a wrong corner
_CORNER_WEIGHT = 1
_MAX_SURROUNDINGS = 1 << 21


class TerrainRules:
    """One terrain set as arrays. `kinds` has a row for each pattern that some tile has: its terrain, then its bits."""

    def __init__(
        self, table: TileTable, index: int, terrains: int, bits: tuple[CellNeighbor, ...], corners_only: bool
    ) -> None:
        self._grid = table.grid
        self._bits = bits
        self._values = terrains + 1
        self.corners_only = corners_only
        variants: dict[tuple[int, ...], list[int]] = {(0,) * (len(bits) + 1): []}  # nothing at all: erase
        for row, art in enumerate(table.described, 1):
            if (own := art.data.terrain) and own.terrain_set == index:
                edges = [own.peering_bits.get(bit, -1) + 1 for bit in bits]
                centre = min(edges) if corners_only else own.terrain + 1
                if max(edges) if corners_only else centre:
                    variants.setdefault((centre, *edges), []).append(row)
        self.kinds = np.array(list(variants), np.uint8)
        self.kind_of_row = np.full(table.row_count, -1, np.int32)  # -1: a tile of some other sort
        for kind, rows in enumerate(variants.values()):
            self.kind_of_row[rows] = kind
        self._list_variants(table, list(variants.values()))
        self._edge_values = self._find_edge_values()
        self._mask_type = np.min_scalar_type(1 << self._values)
        self._shared_value = cache(self._work_out_shared_value)
        self._around = (None, *sorted({way for bit in bits for way in table.grid.sharing(bit)}))
        # With few terrains, every surrounding can be numbered. Their kinds are filled in as they come up.
        count = self._values ** len(self._around)
        self._by_surroundings = np.full(count, -1, np.int16) if count <= _MAX_SURROUNDINGS else None
        self._solver = CornerSolver(table.grid, self.kinds[:, 1:], self._values) if corners_only else None
        count = self._values ** len(bits)
        self._by_corners = np.full(count, -1, np.int16) if corners_only and count <= _MAX_SURROUNDINGS else None
        self.rings = 1 + (self._solver.rounds if self._solver else 0)  # of neighbours that a painted cell can change
        self.reach = REACH * self.rings
        self.has_fallen_short = False  # whether any pattern asked for so far has had no tile

    def has_tiles_for(self, terrain: int) -> bool:
        return terrain in (self.kinds if self.corners_only else self.kinds[:, 0])

    def patterns(self, painted: Array, state: Array | None, cells: CellRange) -> Array:
        """Return the kind of tile for each of some cells. The arrays cover them and `reach` more all round.

        `state` has what a layer's "terrain" plane holds.
        """
        drawn = self._drawn_corners(state) if self._solver and state is not None else None
        if self._solver and (self._solver.rounds or drawn is not None):
            return self._kinds_with_corners(self._solver.corners(painted, drawn, cells))
        paths = state if state is not None and (state & ON_PATH).any() else None

        def beside(values: Array) -> Callable[[CellNeighbor | None], Array]:
            return cache(lambda way: shifted(self._grid, values, way, cells))

        terrains = beside(painted)
        known = self._by_surroundings
        if known is None or paths is not None:
            masks = beside(np.left_shift(1, painted, dtype=self._mask_type))
            wanted = self._wanted(terrains(None), masks, None if paths is None else beside(paths))
            distinct, which = _distinct_rows([column.ravel() for column in wanted])
            return np.asarray(self._nearest_kinds(distinct).take(which).reshape(wanted[0].shape))
        return self._look_up(known, [terrains(way) for way in self._around], self._wanted_in)

    def tiles(self, kinds: Array, cells: CellRange, seed: int) -> Array:
        """Return a tile's bits for each kind. Among variants, a cell's coordinates and the seed decide."""
        tiles: Array = self._tile_bits.take(self._first).take(kinds)
        if len(self._tile_bits) > len(self.kinds):
            y, x = (self._counts.take(kinds) > 1).nonzero()
            share = (scrambled(x + cells[0], y + cells[1], seed) >> np.uint64(40)) / 2**24
            tiles[y, x] = self._tile_bits.take(self._ends.searchsorted(kinds[y, x] + share, "right"))
        return tiles

    def missing(self) -> Array:
        """Return the patterns that no tile has, with -1 for no terrain. A large set is checked pair by pair."""
        everything = range(self._values)
        found = [self.kinds]
        for values in itertools.combinations(everything, 2) if self._by_surroundings is None else [everything]:
            choices = np.indices((len(values),) * len(self._around), np.uint8).reshape(len(self._around), -1)
            patterns = _distinct_rows(self._wanted_in(np.array(values, np.uint8)[choices]))[0]
            found.append(patterns[~self._solver.keeps_apart(patterns[:, 1:])] if self._solver else patterns)
        wanted, which = _distinct_rows(list(np.concatenate(found).T))
        lacking = np.delete(wanted, which[: len(self.kinds)], axis=0)
        return np.asarray(lacking[np.lexsort(lacking.T[::-1])].astype(np.int64) - 1)

    def are_current(self, state: Array) -> Array:
        """Return which marks of a terrain plane name a terrain of this set. One may have been removed since."""
        return np.asarray(state & TERRAIN < self._values)

    def drawn_marks(self, kinds: Array) -> Array:
        """Return the bits of the terrain plane that keep the corners of some tiles. They are 0 for a plain one."""
        return np.asarray(self._drawn_marks.take(kinds))

    @cached_property
    def _drawn_marks(self) -> Array:
        """By kind, with a last item for -1. A set with too many terrains for the plane keeps no corners."""
        corners = self.kinds[:, 1:].astype(np.uint32)
        if self._values > 1 << (width := self._drawn_width):
            return np.zeros(len(corners) + 1, np.uint32)
        marks = (corners << (DRAWN_SHIFT + width * np.arange(len(self._bits), dtype=np.uint32))).sum(axis=1)
        return np.append(marks * (np.ptp(corners, axis=1) > 0), 0).astype(np.uint32)

    def mismatches(self, kinds: Array, cells: CellRange) -> Array:
        """Return which of some cells differ from a neighbour along their common side. -1 is a tile of another sort.

        Beside an empty cell, that counts only for a terrain that has some edge tile against no terrain.
        """
        padded = np.pad(kinds, REACH, constant_values=-1)
        found = np.zeros(kinds.shape, bool)
        for side, differs in self._differences.items():
            found |= differs.take(kinds * len(differs) + shifted(self._grid, padded, side, cells) + len(differs) + 1)
        return found

    @cached_property
    def _differences(self) -> dict[CellNeighbor, Array]:
        """For each side, whether two tiles differ there, by one more than a cell's kind and than its neighbour's."""
        has_open_edge = np.zeros(self._values, bool)
        has_open_edge[self.kinds[(self.kinds[:, 1:] == 0).any(axis=1)]] = True
        has_open_edge[0] = False
        tables = {}
        for side in self._grid.sides:
            own = self._along(side)
            others = self._along(CellNeighbor((side + 8) % 16))[:, ::-1]
            differs = (own[:, None] != others).any(axis=2)
            differs[:, 0] = has_open_edge[own if self.corners_only else own[:, own.shape[1] // 2, None]].any(axis=1)
            differs[0] = False
            tables[side] = np.pad(differs, (1, 0))
        return tables

    def _along(self, side: CellNeighbor) -> Array:
        """Return what each kind shows at the peering bits of one side, clockwise."""
        ring = sorted(self._grid.sides + self._grid.corners)
        at = ring.index(side)
        bits = ring[at - 1], side, ring[(at + 1) % len(ring)]
        return self.kinds[:, [1 + self._bits.index(bit) for bit in bits if bit in self._bits]]

    @property
    def _drawn_width(self) -> int:
        return (32 - DRAWN_SHIFT) // len(self._bits)

    def _drawn_corners(self, state: Array) -> list[Array] | None:
        """Unpack `drawn_marks` as `CornerSolver.corners` takes them, or return None if there are none."""
        marks = state >> DRAWN_SHIFT
        if not marks.any():
            return None
        width = self._drawn_width
        corners = [(marks >> width * at & (1 << width) - 1).astype(np.uint8) for at in range(len(self._bits))]
        # A saved plane may be older than the terrain set's last edit.
        return [np.where((marks == 0) | (each >= self._values), np.uint8(0xFF), each) for each in corners]

    def _kinds_with_corners(self, corners: list[Array]) -> Array:
        if (known := self._by_corners) is None:
            distinct, which = _distinct_rows([each.ravel() for each in (np.minimum.reduce(corners), *corners)])
            return np.asarray(self._nearest_kinds(distinct).take(which).reshape(corners[0].shape))
        return self._look_up(known, corners, lambda wanted: [wanted.min(axis=0), *wanted])

    def _look_up(self, known: Array, digits: list[Array], patterns_for: Callable[[Array], list[Array]]) -> Array:
        """Return the kinds in a table that is indexed by some terrains. Entries are worked out as they come up."""
        numbers = digits[0].astype(np.min_scalar_type(len(known)))
        for each in digits[1:]:
            numbers *= self._values
            numbers += each
        if (kinds := known.take(numbers)).min(initial=0) < 0:
            new = np.unique(numbers[kinds < 0])
            terrains = np.array(np.unravel_index(new, (self._values,) * len(digits)), np.uint8)
            known[new] = self._nearest_kinds(np.column_stack(patterns_for(terrains)))
            kinds = known.take(numbers)
        return np.asarray(kinds)

    def _wanted_in(self, surroundings: Array) -> list[Array]:
        """Return the patterns that some surroundings call for. Their rows follow `_around`."""
        masks = dict(zip(self._around, np.left_shift(1, surroundings, dtype=self._mask_type), strict=True))
        return self._wanted(surroundings[0], masks.__getitem__, None)

    def _wanted(
        self,
        own: Array,
        masks: Callable[[CellNeighbor | None], Array],
        paths: Callable[[CellNeighbor | None], Array] | None,
    ) -> list[Array]:
        """Return the pattern that each cell calls for, as a list of columns."""
        columns = []
        for bit in self._bits:
            members = masks(None)
            for way in self._grid.sharing(bit):
                members = members | masks(way)
            if paths is not None:
                members = members | self._is_cut(bit, paths).astype(self._mask_type) << self._values
            columns.append(self._look_up_shared(members))
        if self.corners_only:
            return [np.minimum.reduce(columns), *columns]
        return [own, *(column * (own != 0) for column in columns)]

    def _is_cut(self, bit: CellNeighbor, paths: Callable[[CellNeighbor | None], Array]) -> Array:
        """Return where a path cuts a side or a corner.

        Paths that lie side by side do not join, and a path fills no corner.
        """
        around = [paths(way) for way in self._grid.sharing(bit)]
        if bit in self._grid.corners:
            return np.asarray(np.bitwise_or.reduce([paths(None), *around]) & ON_PATH != 0)
        link, back = (1 << LINK_SHIFT + way // 2 for way in (bit, (bit + 8) % 16))
        return np.asarray(
            (paths(None) & around[0] & ON_PATH != 0) & ((paths(None) & link == 0) | (around[0] & back == 0))
        )

    def _look_up_shared(self, members: Array) -> Array:
        if self._values <= 7:
            return np.array([self._shared_value(mask) for mask in range(2 << self._values)], np.uint8).take(members)
        distinct, which = np.unique(members, return_inverse=True)
        return np.array([self._shared_value(mask) for mask in distinct.tolist()], np.uint8)[
            which.reshape(members.shape)
        ]

    def _work_out_shared_value(self, mask: int) -> int:
        """Return the value of a side or a corner from the mask of terrains around it.

        The top bit says that a path cuts it.
        """
        members = [terrain for terrain in range(1, self._values) if mask >> terrain & 1]
        if not members or self.corners_only:
            return max(members, default=0)
        common = set.intersection(*(self._edge_values[terrain] for terrain in members))
        apart = sorted(common.difference(members))
        if mask & 1:
            order = [0, *members, *apart]
        elif mask >> self._values and len(members) == 1:
            order = [*apart, *members]
        else:
            order = [*members, *apart]
        return next((value for value in order if value in common), 0 if mask & 1 else members[0])

    def _find_edge_values(self) -> list[set[int]]:
        """Return, for each terrain, the values that its tiles can show at an edge."""
        edge_values = [
            {terrain, *self.kinds[self.kinds[:, 0] == terrain, 1:].ravel().tolist()} for terrain in range(self._values)
        ]
        for terrain, own in enumerate(edge_values):
            # One with no edges is a background, if something lies on it. Otherwise its edges are yet to be drawn.
            if own == {terrain} and sum(terrain in other for other in edge_values) == 1:
                own.add(0)
        return edge_values

    def _nearest_kinds(self, wanted: Array) -> Array:
        weights = [
            0 if self.corners_only else 1000,
            *(_SIDE_WEIGHT if bit in self._grid.sides else _CORNER_WEIGHT for bit in self._bits),
        ]
        costs = np.zeros((len(wanted), len(self.kinds)), np.int16)
        costs[wanted.any(axis=1), 0] = 500  # anything painted is better shown by a wrong tile than by none
        for column, weight in enumerate(weights):
            costs += (wanted[:, column, None] != self.kinds[:, column]) * np.int16(weight)
        self.has_fallen_short |= bool(costs.min(axis=1).any())
        return np.asarray(costs.argmin(axis=1))

    def _list_variants(self, table: TileTable, variants: list[list[int]]) -> None:
        """List each kind's tiles. Tile i is chosen if `_ends[i]` is the first end above `kind + a random share`."""
        tile_bits = [EMPTY_BITS]
        ends = [1.0]
        for kind, rows in enumerate(variants[1:], 1):
            weights = np.array([table.described[row - 1].data.probability for row in rows])
            weights = np.cumsum(weights if weights.any() else weights + 1)
            tile_bits += [to_bits(table.described[row - 1].data.cell) for row in rows]
            ends += (kind + weights / weights[-1]).tolist()
        self._tile_bits = np.array(tile_bits, np.uint64)
        self._ends = np.array(ends)
        self._counts = np.array([max(len(rows), 1) for rows in variants])
        self._first = np.cumsum(self._counts) - self._counts


def _distinct_rows(columns: list[Array]) -> tuple[Array, Array]:
    """Return the distinct rows of some columns, and which of them each row is."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        hashes *= 0x1E3779B97F4A7C15
        hashes += column
    _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
    return np.column_stack([column[first] for column in columns]), which
