"""Cutting a sheet into frames."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from mainframe_ecs.components.math.masks import island_boxes
from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Texture, alpha_in

Rect = tuple[int, int, int, int]
MAX_PIECES = 4096


class Slicing(Enum):
    COUNT = "By count"
    SIZE = "By size"
    OPAQUE = "By opaque bounds"


@dataclass
class Slicer:
    """The rectangles of a sheet.

    `selected` has the chosen ones that the settings still give, in the order of choosing.
    """

    texture: Texture
    mode: Slicing = Slicing.COUNT
    counts: Pair = (4, 4)
    size: Pair = (16, 16)
    separation: Pair = (0, 0)
    offset: Pair = (0, 0)
    _chosen: list[Rect] = field(default_factory=list)

    def rows(self) -> list[list[Rect]]:
        if self.mode is Slicing.OPAQUE:
            return self._islands
        gaps: dict[str, Any] = {"margins": self.offset, "separation": self.separation}
        by_count = self.mode is Slicing.COUNT
        grid = (
            SpriteSheetGrid.from_counts(self.texture.size, *self.counts, **gaps)
            if by_count
            else SpriteSheetGrid(self.size, **gaps)
        )
        columns, rows = self.counts if by_count else grid.grid_size(self.texture.size)
        _check_count(columns * rows, "give larger cells")
        return [[grid.cell_rect((x, y)) for x in range(columns)] for y in range(rows)]

    @property
    def selected(self) -> list[Rect]:
        known = {rect for row in self.rows() for rect in row}
        return [rect for rect in self._chosen if rect in known]

    def rects_along(self, points: list[complex]) -> list[Rect]:
        """Return the rectangles that some points lie in, in the order of the points."""
        rects = [rect for row in self.rows() for rect in row]
        left, top, width, height = np.reshape(rects, (-1, 4)).T
        at = np.array(points, complex)[:, None]
        inside = (left <= at.real) & (at.real < left + width) & (top <= at.imag) & (at.imag < top + height)
        return [rects[index] for index in dict.fromkeys(inside.nonzero()[1].tolist())]

    def select(self, rect: Rect, chosen: bool = True) -> None:
        if chosen != (rect in self._chosen):
            self._chosen = [*self._chosen, rect] if chosen else [each for each in self._chosen if each != rect]

    def select_all(self) -> None:
        """Select every rectangle that has a visible pixel."""
        self._chosen = [rect for row in self.rows() for rect in row if alpha_in(self.texture, rect).any()]

    def clear(self) -> None:
        self._chosen = []

    def frames(self, rects: list[Rect] | None = None) -> list[SpriteFrame]:
        return [SpriteFrame(self.texture, rect) for rect in (self.selected if rects is None else rects)]

    def by_rows(self) -> SpriteFrames:
        """Return an animation for each row that has a selected cell."""
        frames = SpriteFrames()
        selected = self.selected
        for number, row in enumerate(self.rows()):
            if rects := [rect for rect in selected if rect in row]:
                frames.add_animation(f"row {number}").frames = self.frames(rects)
        return frames

    @cached_property
    def _islands(self) -> list[list[Rect]]:
        """The boxes of what is visible. Parts within two pixels are one, and boxes that share a height are a row."""
        # Growing each pixel by one, to the right and down, closes the gaps. The boxes then shrink back.
        grown = np.pad(self.texture.pixels[..., 3] > 0, (0, 1))
        grown[1:] |= grown[:-1]
        grown[:, 1:] |= grown[:, :-1]
        boxes = [(x, y, width - 1, height - 1) for x, y, width, height in island_boxes(grown)]
        _check_count(len(boxes), "slice it by count or by size")
        rows: list[list[Rect]] = []
        for box in sorted(boxes, key=lambda box: box[1]):
            if not rows or box[1] >= min(top + height for _, top, _, height in rows[-1]):
                rows.append([])
            rows[-1].append(box)
        return [sorted(row) for row in rows]


def _check_count(count: int, cure: str) -> None:
    if count > MAX_PIECES:
        raise ValueError(f"that makes {count} frames, and {MAX_PIECES} can be shown; {cure}")
