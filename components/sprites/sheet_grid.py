"""A uniform grid over an image, for sprite sheets and tile atlases alike."""

import math
from dataclasses import KW_ONLY, dataclass

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class SpriteSheetGrid:
    """Cells of `cell_size` pixels, `separation` apart, starting `margins` from the top-left corner."""

    cell_size: Pair
    _: KW_ONLY
    margins: Pair = (0, 0)
    separation: Pair = (0, 0)

    def __post_init__(self) -> None:
        for name, least in (("cell_size", 1), ("margins", 0), ("separation", 0)):
            object.__setattr__(self, name, checks.int_pair(getattr(self, name), name, least))

    @classmethod
    def from_counts(
        cls, image_size: Pair, columns: int, rows: int, *, margins: Pair = (0, 0), separation: Pair = (0, 0)
    ) -> "SpriteSheetGrid":
        """The largest cells of which `columns` by `rows` fit."""
        size = checks.size(image_size, "image_size")
        counts = checks.integer(columns, "columns", 1), checks.integer(rows, "rows", 1)
        gaps = cls((1, 1), margins=margins, separation=separation)
        width, height = (
            (size[axis] - gaps.margins[axis] - gaps.separation[axis] * (counts[axis] - 1)) // counts[axis]
            for axis in (0, 1)
        )
        if min(width, height) < 1:
            raise ValueError(f"{columns} by {rows} cells do not fit in {size}; give fewer, or smaller gaps")
        return cls((width, height), margins=margins, separation=separation)

    def grid_size(self, image_size: Pair) -> Pair:
        """How many whole cells fit across and down."""
        size = checks.size(image_size, "image_size")
        columns, rows = (
            (size[axis] - self.margins[axis] + self.separation[axis]) // self._step(axis) for axis in (0, 1)
        )
        return (columns, rows) if min(columns, rows) > 0 else (0, 0)

    def cell_rect(self, cell: Pair, *, span: Pair = (1, 1)) -> tuple[int, int, int, int]:
        """The pixels of a cell, or of `span` cells with the gaps between them."""
        cell = checks.int_pair(cell, "cell", 0)
        span = checks.size(span, "span")
        x, y = (self.margins[axis] + cell[axis] * self._step(axis) for axis in (0, 1))
        width, height = (span[axis] * self._step(axis) - self.separation[axis] for axis in (0, 1))
        return x, y, width, height

    def cell_at(self, pixel: Point) -> Pair:
        """The cell under a pixel, or (-1, -1) in a margin or a gap."""
        point = checks.pair(pixel, "pixel")
        cell = []
        for axis in (0, 1):
            index, inside = divmod(math.floor(point[axis]) - self.margins[axis], self._step(axis))
            if index < 0 or inside >= self.cell_size[axis]:
                return -1, -1
            cell.append(index)
        return cell[0], cell[1]

    def regions(self, image_size: Pair, *, row: int | None = None) -> list[tuple[int, int, int, int]]:
        """The rectangles of every cell in reading order, or of one row."""
        columns, rows = self.grid_size(image_size)
        chosen = range(rows) if row is None else [checks.integer(row, "row", 0, rows - 1)]
        return [self.cell_rect((x, y)) for y in chosen for x in range(columns)]

    def _step(self, axis: int) -> int:
        return self.cell_size[axis] + self.separation[axis]
