"""A map's tile sets as one `TileSet`, and its tile numbers as cells."""

import bisect
import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, FLIP_H, Cell, from_bits, oriented, to_bits
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.gids import FLIPPED_H, FLIPPED_V, GID, TURNED_60, TURNED_120, with_cell_flags
from mainframe_ecs.formats.tiled.tile_sets import Sheet, declare_custom_data
from mainframe_ecs.formats.tiled.tile_shapes import TileImage

_TABLED = 1 << 20  # higher tile numbers are looked up one by one
_UNKNOWN = ~np.uint64(0)
_NO_SUCH_ROW = 0xFFFF


class Palette:
    def __init__(
        self, tile_set: TileSet, sheets: Sequence[tuple[int, Sheet | FormatError]], *, hexagonal: bool = False
    ) -> None:
        """`sheets` has each tile set's first number, ascending. An error stands for one that cannot be read."""
        self.tile_set = tile_set
        self._hexagonal = hexagonal
        self._firsts = [first for first, _ in sheets]
        self._sheets = [sheet for _, sheet in sheets]
        self._first_sources: list[int] = []
        declare_custom_data([each for each in self._sheets if isinstance(each, Sheet)], tile_set)
        known = [(np.array([0]), np.array([EMPTY_BITS], np.uint64))]
        for (first, sheet), end in zip(sheets, [*self._firsts[1:], _TABLED], strict=False):
            if isinstance(sheet, FormatError):
                self._first_sources.append(0)
                continue
            with sheet.node.blamed():
                self._first_sources.append(sheet.add_to(tile_set))
            numbers, bits = sheet.all_cells(self._first_sources[-1])
            tabled = first + numbers < min(end, _TABLED)
            known.append((first + numbers[tabled], bits[tabled]))
        gids, bits = map(np.concatenate, zip(*known, strict=True))
        self._bits = np.full(gids.max() + 2, _UNKNOWN)  # the last stands for every number beyond
        self._bits[gids] = bits
        self._variants: dict[int, int] = {}
        self._has_variants = hexagonal or bool(tile_set.physics_layers)

    def cells(self, gids: Array, holder: Node) -> Array:
        flagged = gids.max(initial=0) > GID
        bits = self._bits.take(gids & GID if flagged else gids, mode="clip")
        if bits.max(initial=0) == _UNKNOWN:
            numbers, which = np.unique((gids & GID)[unknown := bits == _UNKNOWN], return_inverse=True)
            bits[unknown] = np.array([to_bits(self._cell(gid, holder)) for gid in numbers.tolist()], np.uint64)[which]
        if flagged:
            bits = with_cell_flags(bits, gids & (GID | FLIPPED_H | FLIPPED_V) if self._hexagonal else gids)
        if flagged and self._has_variants:
            turned = (gids > GID) & (bits != EMPTY_BITS)
            distinct, first, which = np.unique(gids[turned], return_index=True, return_inverse=True)
            pairs = zip(distinct.tolist(), bits[turned][first].tolist(), strict=True)
            bits[turned] = np.array([self._variant(*pair, holder) for pair in pairs], np.uint64)[which]
        return bits.view(CELL)

    def locate(self, gid: int, holder: Node) -> tuple[Sheet, int]:
        """Return a tile's set and its number there. The set may have lost that tile."""
        at = self._sheet_index(gid)
        sheet = self._sheets[at] if at >= 0 else None
        if isinstance(sheet, FormatError):
            raise sheet
        if sheet is None or sheet.is_empty:
            raise holder.error(f"it uses tile {gid & GID}, which no tile set has; add its tile set in Tiled")
        number = (gid & GID) - self._firsts[at]
        if number in sheet.broken:
            raise sheet.broken[number]
        return sheet, number

    def _sheet_index(self, gid: int) -> int:
        return bisect.bisect_right(self._firsts, gid & GID) - 1

    def _cell(self, gid: int, holder: Node) -> Cell:
        sheet, number = self.locate(gid, holder)
        source = self._first_sources[self._sheet_index(gid)]
        return sheet.cell(number, source) if sheet.has(number) else Cell(source, number & 0xFFFF, _NO_SUCH_ROW)

    def _variant(self, gid: int, bits: int, holder: Node) -> int:
        """Return a cell's bits, with an alternative where flags cannot do.

        That is for a hexagon's turns, and for collision shapes that flip about their image and not their cell.
        """
        if gid not in self._variants:
            self._variants[gid] = bits
            sheet, number = self.locate(gid, holder)
            if sheet.has(number):
                with holder.blamed():
                    self._variants[gid] |= self._alternative(from_bits(bits), sheet.image(number), gid) << 48
        return self._variants[gid]

    def _alternative(self, cell: Cell, image: TileImage, gid: int) -> int:
        _, middle, size = image
        orientation = cell.alternative // FLIP_H
        source = self.tile_set.get_source(cell.source)
        data = source.get_tile_data(cell.atlas_coords)
        angle = math.radians(60 * bool(gid & TURNED_60) + 120 * bool(gid & TURNED_120)) * self._hexagonal
        angle *= -1 if orientation in (1, 2) else 1  # Tiled flips and then turns, and cells do the reverse
        moved = middle + (size.imag - size.real) / 2 * (1 + 1j) * (orientation >> 2 and source.align == "bottom_left")
        undo = orientation if orientation not in (5, 6) else orientation ^ 3
        pivot = complex(oriented(moved, undo))
        if not angle and (pivot == middle or not data.collision):
            return 0
        turn = cmath.exp(1j * angle)
        collision = [
            replace(each, points=as_pairs((as_complex(np.array(each.points)) - middle) * turn + pivot).round(9))
            for each in data.collision
        ]
        made = source.create_alternative(cell.atlas_coords, rotation=angle, collision=collision, custom=data.custom)
        tiles_of(source).gid_flags[source.get_tile_data(cell.atlas_coords, made.alternative)] = gid & ~GID
        return made.alternative
