"""Images in memory, and regions of them."""

import copy
import os
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.schema.origins import Reloadable, share_origin, tracing
from mainframe_ecs.components.schema.resource import Resource, note_file
from mainframe_ecs.components.textures.alpha_border import spread_colors
from mainframe_ecs.components.textures.images import decode_image

Region = tuple[float, float, float, float]

MAX_TEXTURE = 8192  # pixels a side: WebGPU's default limit, which every adapter has


class Wrap(IntEnum):
    """What a region shows where it reaches past its texture."""

    CLAMP = 0
    REPEAT = 1
    MIRROR = 2


class _Decoded(NamedTuple):
    """Pixels that nothing else refers to, so that a texture need not copy them."""

    rgba: Array


class Texture(Resource, Reloadable):
    """An image that never changes: `pixels` is read-only RGBA with straight alpha, indexed `[y, x]`.

    `mipmaps` keeps it from shimmering when drawn small. `fix_alpha_border` gives each transparent pixel the colour
    of the nearest visible one, so that linear filtering leaves no dark fringe.
    """

    def __init__(
        self, pixels: Any, *, mipmaps: bool = False, wrap: Wrap = Wrap.CLAMP, fix_alpha_border: bool = False
    ) -> None:
        self.pixels = pixels.rgba if isinstance(pixels, _Decoded) else _as_rgba(pixels)
        if checks.flag(fix_alpha_border, "fix_alpha_border"):
            spread_colors(self.pixels)
        self.pixels.flags.writeable = False
        self._mipmaps = checks.flag(mipmaps, "mipmaps")
        self._wrap = checks.choice(wrap, "wrap", Wrap)
        self._fixes_alpha_border = fix_alpha_border
        self._nbytes = self.pixels.nbytes

    @classmethod
    def from_array(cls, pixels: Any, **options: Any) -> "Texture":
        """A copy of uint8 pixels: RGBA, RGB, grey with alpha, or grey."""
        return cls(pixels, **options)

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "Texture":
        """Read a PNG, JPEG, WebP or other common image. Of an animated one, the first frame."""
        path = Path(path)
        if not path.is_file():
            raise FileNotFoundError(f"there is no image at {path}; check the path, which starts from {Path.cwd()}")
        with tracing(path) as trace:
            texture = cls(_Decoded(decode_image(path, str(path))), **options)
        trace.gave(texture)
        note_file(texture, path)
        return texture

    @property
    def mipmaps(self) -> bool:
        return self._mipmaps

    @property
    def wrap(self) -> Wrap:
        return self._wrap

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def __repr__(self) -> str:
        name = f" {self.path.name}" if self.path else ""
        return f"<Texture{name} {self.size[0]}x{self.size[1]}>"

    def __deepcopy__(self, memo: Any) -> "Texture":
        return self

    @cached_property
    def _with_mipmaps(self) -> Array:
        from PIL import Image

        width, height = self.size
        image = Image.fromarray(self.pixels)
        sizes = [(max(width >> n, 1), max(height >> n, 1)) for n in range(1, max(width, height).bit_length())]
        block = np.zeros((max(height, sum(h for _, h in sizes)), width + max(width // 2, 1), 4), np.uint8)
        top = 0
        block[:height, :width] = self.pixels
        for across, down in sizes:
            level = np.array(image.resize((across, down), Image.Resampling.BOX))
            spread_colors(level)
            block[top : top + down, width : width + across] = level
            top += down
        return block


class Resizes:
    """Counts the reloads that have given a texture another size, for whatever has been laid out by sizes."""

    count = 0


RESIZES = Resizes()
_REPEATING: WeakKeyDictionary[Texture, Texture] = WeakKeyDictionary()


def options_of(texture: Texture) -> dict[str, Any]:
    """Return the keyword arguments that a texture was made with."""
    return {"mipmaps": texture.mipmaps, "wrap": texture.wrap, "fix_alpha_border": texture._fixes_alpha_border}


def with_pixels(texture: Texture, pixels: Array) -> Texture:
    """Return a texture of other pixels, with the same options."""
    return Texture(pixels, **options_of(texture))


def with_wrap(texture: Texture, wrap: Wrap) -> Texture:
    """Return a texture that shares another's pixels, and wraps in its own way."""
    twin = copy.copy(texture)
    twin._wrap = wrap
    share_origin(texture, twin)
    return twin


def repeating(texture: Texture) -> Texture:
    """Return a texture that wraps: this one if it does, and otherwise always the same twin of it."""
    if texture.wrap:
        return texture
    if texture not in _REPEATING:
        _REPEATING[texture] = with_wrap(texture, Wrap.REPEAT)
    return _REPEATING[texture]


def take_pixels(texture: Texture, other: Texture) -> None:
    """Change a texture after all, for a reload. The caller renews what has been worked out from its pixels."""
    RESIZES.count += texture.size != other.size
    texture.pixels = other.pixels
    texture._nbytes = other._nbytes
    vars(texture).pop("_with_mipmaps", None)


def take_options(texture: Texture, other: Texture) -> None:
    """Change a texture's options after all, for new import settings. Its renderers have to start afresh."""
    texture._mipmaps = other._mipmaps
    texture._wrap = other._wrap
    texture._fixes_alpha_border = other._fixes_alpha_border


def gpu_pixels(texture: Texture) -> Array:
    """Return what the GPU holds: the pixels and, down their right side, each mipmap level under the one before."""
    return texture._with_mipmaps if texture.mipmaps else texture.pixels


def require_drawable(texture: Texture) -> Texture:
    """Return a texture, or refuse it if it is too large for an adapter."""
    width, height = texture.size
    if max(width + width // 2 * texture.mipmaps, height) > MAX_TEXTURE:
        raise AdapterError(f"{texture} is past the adapter's {MAX_TEXTURE} pixels a side; cut it into parts")
    return texture


def checked_region(texture: Texture, region: Any, name: str, *, may_wrap: bool = False) -> Region:
    """Return a rectangle of a texture, or refuse it. None, or a zero size, means the whole texture."""
    x, y, width, height = checks.rect((0, 0, 0, 0) if region is None else region, name)
    if width == 0 or height == 0:
        return 0, 0, *texture.size
    is_outside = x < 0 or y < 0 or x + width > texture.size[0] or y + height > texture.size[1]
    if is_outside and not (may_wrap and texture.wrap):
        raise ValueError(f"{name} is {checks.show(region)}, which leaves {texture}; keep it inside the image")
    return x, y, width, height


def region_inside(texture: Texture, region: Region) -> Region:
    """Return the part of a region that lies in a texture. A zero size means the whole texture."""
    x, y, width, height = region
    across, down = texture.size
    if not (width and height):
        return 0, 0, across, down
    return x, y, min(max(across - x, 0), width), min(max(down - y, 0), height)


def alpha_in(texture: Texture, region: Region) -> Array:
    x, y, width, height = map(int, region)
    return texture.pixels[y : y + height, x : x + width, 3]


@cache
def blank() -> Texture:
    """Return a texture of one transparent pixel."""
    return Texture(np.zeros((1, 1, 4), np.uint8))


class Cutout(NamedTuple):
    texture: Texture
    region: Region


def _as_rgba(pixels: Any) -> Array:
    array = np.asarray(pixels)
    if array.dtype != np.uint8:
        raise TypeError(f"pixels are of type {array.dtype}; give uint8 from 0 to 255, with .astype(np.uint8)")
    channels = array[..., None] if array.ndim == 2 else array
    if channels.ndim != 3 or channels.shape[2] > 4 or not channels.size:
        raise ValueError(f"pixels have shape {array.shape}; give (height, width, 4), with no side zero")
    if channels.shape[2] == 4:
        return channels.copy()
    rgba = np.full((*channels.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = channels[..., :3] if channels.shape[2] > 2 else channels[..., :1]
    if channels.shape[2] == 2:
        rgba[..., 3] = channels[..., -1]
    return rgba
