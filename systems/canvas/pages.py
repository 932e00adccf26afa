"""Packing textures into shared pages, so that a change of sheet never ends a draw."""

import math
from collections.abc import Iterator
from weakref import ref

from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.textures.texture import MAX_TEXTURE, Texture, gpu_pixels, require_drawable
from mainframe_ecs.systems.canvas.frame import MIPMAPS, WRAP_SHIFT, Frame

MAX_PAGES = 8
_MOST_UNUSED = 1 << 22  # pixels: 16 MiB


class Pages:
    """Textures lie on shelves with no gaps: the shader clamps each sample to its own region.

    `places` has a texture's x, y, width and height, and its page with the bits that say how it is sampled. Its keys are
    weak references, so that it keeps no texture alive.
    """

    def __init__(self) -> None:
        self.places: dict[ref[Texture], tuple[int, int, int, int, int]] = {}
        self.has_options = False  # whether any texture wraps or has mipmaps
        self._shape = (0, 0, 0)
        self._shelves: list[list[int]] = []  # page, top, height, and the width that is used
        self._gone: list[ref[Texture]] = []

    def should_shrink(self) -> bool:
        """Forget the textures that have been freed, and return whether far smaller pages would now do."""
        if not self._gone:
            return False
        while self._gone:
            self.places.pop(self._gone.pop(), None)
        held = math.prod(self._shape)
        if held <= _MOST_UNUSED:
            return False
        left = [texture for each in self.places if (texture := each()) is not None]
        return held >= 8 * math.prod(next(_shapes(left)))

    def add(self, textures: list[Texture], frame: Frame) -> bool:
        """Place new textures beside the others, and return whether there was room for them all."""
        if not self._pack([require_drawable(texture) for texture in textures]):
            return False
        self._upload(textures, frame)
        return True

    def repack(self, textures: list[Texture], frame: Frame) -> None:
        """Start again, with only these textures."""
        for self._shape in _shapes([require_drawable(texture) for texture in textures]):
            self.places.clear()
            self._shelves = []
            if self._pack(textures):
                break
        else:
            raise AdapterError(
                f"{len(textures)} textures overflow {MAX_PAGES} pages of {MAX_TEXTURE} pixels; use fewer"
            )
        self.has_options = False
        frame.page_shape = self._shape
        self._upload(textures, frame)

    def _upload(self, textures: list[Texture], frame: Frame) -> None:
        for texture in textures:
            x, y, _, _, page = self.places[ref(texture)]
            frame.images.append(((x, y, page % MAX_PAGES), gpu_pixels(texture)))
            self.has_options |= page >= MAX_PAGES

    def _pack(self, textures: list[Texture]) -> bool:
        return all(self._place(texture) for texture in sorted(textures, key=lambda each: -len(gpu_pixels(each))))

    def _place(self, texture: Texture) -> bool:
        height, width, _ = gpu_pixels(texture).shape
        page_width, page_height, pages = self._shape
        shelf = next((s for s in self._shelves if height <= s[2] and s[3] + width <= page_width), None)
        if shelf is None:
            page, top, last_height, _ = self._shelves[-1] if self._shelves else (0, 0, 0, 0)
            page, top = (page, top + last_height) if top + last_height + height <= page_height else (page + 1, 0)
            if page >= pages or width > page_width or height > page_height:
                return False
            self._shelves.append(shelf := [page, top, height, 0])
        options = texture.wrap << WRAP_SHIFT | texture.mipmaps * MIPMAPS
        self.places[ref(texture, self._gone.append)] = shelf[3], shelf[1], *texture.size, shelf[0] | options
        shelf[3] += width
        return True


def _shapes(textures: list[Texture]) -> Iterator[tuple[int, int, int]]:
    """Yield ever larger sets of pages. The first has room to spare, so that repacking stays rare."""
    width, height = (
        1 << (max([256, *(gpu_pixels(each).shape[axis] for each in textures)]) - 1).bit_length() for axis in (1, 0)
    )
    area = sum(gpu_pixels(each).size // 4 for each in textures)
    pages = 1
    while pages <= MAX_PAGES:
        if len(textures) == 1 or width * height * pages >= 1.25 * area or pages == MAX_PAGES:
            yield width, height, pages
        if min(width, height) == MAX_TEXTURE:
            pages += 1
        elif width <= height:
            width *= 2
        else:
            height *= 2
