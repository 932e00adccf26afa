"""A map's tile sets as one `TileSet`, and its tile numbers as cells."""

import bisect
import cmath
import math
from dataclasses import replace

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, ORIENTATION_SHIFT, Cell, oriented, to_bits
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.gids import FLIPPED_H, FLIPPED_V, GID, TURNED_60, TURNED_120, with_cell_flags
from mainframe_ecs.formats.reading import Reading, linked_file
from mainframe_ecs.formats.tiled.documents import open_document
from mainframe_ecs.formats.tiled.tile_sets import Sheet, declare_custom_data

_TABLED = 1 << 20  # higher tile numbers are looked up one by one
_UNKNOWN = ~np.uint64(0)
_NO_SUCH_ROW = 0xFFFF


class Palette:
    def __init__(
        self,
        tile_set: TileSet,
        references: list[Node],
        reading: Reading,
        *,
        hexagonal: bool = False,
        alone: bool = False,
    ) -> None:
        """Unless it is loaded `alone`, a tile set may lack its file or its image while no tile of it is used."""
        self.tile_set = tile_set
        self._hexagonal = hexagonal
        references = sorted(references, key=lambda each: each["firstgid"].integer(1, 1))
        self._firsts = [each["firstgid"].integer(1) for each in references]
        self._sheets = [_sheet(each, reading, alone=alone) for each in references]
        declare_custom_data(self._sheets, tile_set)
        known = {0: EMPTY_BITS}
        for first, end, sheet in zip(self._firsts, [*self._firsts[1:], _TABLED], self._sheets, strict=False):
            with sheet.node.blamed():
                sheet.add_to(tile_set)
            known |= {first + n: to_bits(cell) for n, cell in sheet.cells.items() if first + n < min(end, _TABLED)}
        self._bits = np.full(max(known) + 2, _UNKNOWN)  # the last stands for every number beyond
        self._bits[list(known)] = list(known.values())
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
        """A tile's set and its number there. The set may have lost that tile."""
        at = bisect.bisect_right(self._firsts, gid & GID) - 1
        if at >= 0 and (error := self._sheets[at].absence):
            raise error
        if at < 0 or not (self._sheets[at].cells or self._sheets[at].broken):
            raise holder.error(f"it uses tile {gid & GID}, which no tile set has; add its tile set in Tiled")
        sheet = self._sheets[at]
        number = (gid & GID) - self._firsts[at]
        if number in sheet.broken:
            raise sheet.broken[number]
        return sheet, number

    def _cell(self, gid: int, holder: Node) -> Cell:
        sheet, number = self.locate(gid, holder)
        source = next((cell.source for cell in sheet.cells.values()), 0)
        return sheet.cells.get(number, Cell(source, number & 0xFFFF, _NO_SUCH_ROW))

    def _variant(self, gid: int, bits: int, holder: Node) -> int:
        """An alternative where flags cannot do: for a hexagon's turns, and for shapes that flip about their picture."""
        if gid not in self._variants:
            self._variants[gid], (sheet, number) = bits, self.locate(gid, holder)
            if number in sheet.cells:
                with holder.blamed():
                    self._variants[gid] |= self._alternative(sheet, number, gid, bits >> ORIENTATION_SHIFT) << 48
        return self._variants[gid]

    def _alternative(self, sheet: Sheet, number: int, gid: int, orientation: int) -> int:
        cell = sheet.cells[number]
        middle, size = sheet.box(number)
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


def _sheet(reference: Node, reading: Reading, *, alone: bool) -> Sheet:
    node = reference
    for key in ("source", "image"):
        try:
            path = linked_file(node[key]) if node[key].string("") else None
        except FormatError as error:
            if alone:
                raise
            reading.omissions.add(f"an unused tile set, whose file {node[key].value!r} is missing")
            return Sheet(reference.holding({}), reading, absence=error)
        if path and key == "source":
            node = open_document(path, "tileset")
    return Sheet(node, reading)
