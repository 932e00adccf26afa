"""Image files to pixels, and back."""

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import POINTER_PREFIX_BYTES, refuse_lfs_pointer

if TYPE_CHECKING:  # importing Pillow is slow
    from PIL.Image import Image

MAX_PIXELS = 1 << 27
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "QOI", "DDS", "PCX", "PPM", "TGA")  # EPS would run a program


def decode_image(source: Path | bytes, name: str) -> Array:
    """Return an image as a new array of RGBA, with 8 bits a channel."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's own limit is lower, and its remarks on metadata do not matter
            with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise ValueError(f"it is {image.width} by {image.height}, and {MAX_PIXELS} pixels can be read")
                if not image.mode.startswith("I"):
                    return _pixels_of(image)
                grey = np.asarray(image)  # Pillow would clip 16-bit grey, not scale it
                alpha = np.where(grey == image.info.get("transparency", -1), 0, 255)
                return np.dstack([grey >> 8] * 3 + [alpha]).astype(np.uint8)
    except Exception as error:
        if isinstance(error, UnidentifiedImageError) and isinstance(source, Path):
            with source.open("rb") as file:
                refuse_lfs_pointer(file.read(POINTER_PREFIX_BYTES), name)
        cause = "its kind is not known" if isinstance(error, UnidentifiedImageError) else error
        raise FormatError(f"{name} cannot be read as an image ({cause}); save it again as a PNG") from None


def _pixels_of(image: "Image") -> Array:
    """Pillow decodes a PNG into the memory that it is given, which saves the three copies that `np.array` makes."""
    from PIL.Image import frombuffer

    if image.format == "PNG" and image.mode == "RGBA":
        pixels = np.zeros((image.height, image.width, 4), np.uint8)
        image.im = memory = frombuffer("RGBA", image.size, pixels, "raw", "RGBA", 0, 1).im
        image.load()
        if image.im is memory:
            return pixels
    return np.array(image if image.mode == "RGBA" else image.convert("RGBA"))


def encode_png(pixels: Array) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def encode_gif(frames: list[Array], seconds_each: float) -> bytes:
    import imageio.v3 as imageio

    return bytes(
        imageio.imwrite(
            "<bytes>", np.stack(frames), extension=".gif", plugin="pillow", duration=1000 * seconds_each, loop=0
        )
    )
