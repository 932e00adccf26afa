"""Packing textures into shared pages, so that a change of sheet never ends a draw."""

import math
import weakref
from collections.abc import Collection, Iterator

from mainframe_ecs.components.errors import AdapterError
from mainframe_ecs.components.texture import MAX_TEXTURE, Texture
from mainframe_ecs.systems.canvas.frame import Frame

MAX_PAGES = 8
_MOST_UNUSED = 1 << 22  # pixels: 16 MiB


class Pages:
    """Textures lie on shelves with no gaps: the shader clamps each sample to its own region."""

    def __init__(self) -> None:
        self.places: weakref.WeakKeyDictionary[Texture, tuple[int, int, int]] = weakref.WeakKeyDictionary()
        self._shape = (0, 0, 0)
        self._shelves: list[list[int]] = []  # page, top, height, and the width that is used

    def hold(self, needed: Collection[Texture], frame: Frame) -> bool:
        """Make room for textures. Returns True if they all moved, and those not needed were dropped."""
        new = [texture._drawable() for texture in needed if texture not in self.places]
        repacked = self._is_mostly_unused(needed) or not self._pack(new)
        if repacked:
            new = list(needed)
            for self._shape in _shapes(new):
                self.places.clear()
                self._shelves = []
                if self._pack(new):
                    break
            else:
                raise AdapterError(f"{len(new)} textures overflow {MAX_PAGES} pages of {MAX_TEXTURE} pixels; use fewer")
            frame.page_shape, frame.images = self._shape, []
        frame.images += [(self.places[texture], texture._block) for texture in new]
        return repacked

    def _is_mostly_unused(self, needed: Collection[Texture]) -> bool:
        """Whether far smaller pages would do, as they will after a large sheet has gone."""
        held = math.prod(self._shape)
        if held <= _MOST_UNUSED:
            return False
        return held >= 8 * math.prod(next(_shapes(list(needed))))

    def _pack(self, textures: list[Texture]) -> bool:
        return all(self._place(texture) for texture in sorted(textures, key=lambda each: -len(each._block)))

    def _place(self, texture: Texture) -> bool:
        (height, width, _), (page_width, page_height, pages) = texture._block.shape, self._shape
        shelf = next((s for s in self._shelves if height <= s[2] and s[3] + width <= page_width), None)
        if shelf is None:
            page, top, last_height, _ = self._shelves[-1] if self._shelves else (0, 0, 0, 0)
            page, top = (page, top + last_height) if top + last_height + height <= page_height else (page + 1, 0)
            if page >= pages or width > page_width or height > page_height:
                return False
            self._shelves.append(shelf := [page, top, height, 0])
        self.places[texture] = shelf[3], shelf[1], shelf[0]
        shelf[3] += width
        return True


def _shapes(textures: list[Texture]) -> Iterator[tuple[int, int, int]]:
    """Ever larger sets of pages, from the first with some room to spare, so that repacking stays rare."""
    width, height = (
        1 << (max([256, *(each._block.shape[axis] for each in textures)]) - 1).bit_length() for axis in (1, 0)
    )
    area, pages = sum(each._block.size // 4 for each in textures), 1
    while pages <= MAX_PAGES:
        if len(textures) == 1 or width * height * pages >= 1.25 * area or pages == MAX_PAGES:
            yield width, height, pages
        if min(width, height) == MAX_TEXTURE:
            pages += 1
        elif width <= height:
            width *= 2
        else:
            height *= 2
