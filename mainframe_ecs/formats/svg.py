"""SVG images to pixels, by resvg."""

import io
import re
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.textures.images import MAX_PIXELS, decode_image
from mainframe_ecs.formats.files import read_text

_DPI = 96
_UNITS = {"": 1, "px": 1, "pt": _DPI / 72, "pc": _DPI / 6, "in": _DPI, "cm": _DPI / 2.54, "mm": _DPI / 25.4}
_LENGTH = re.compile(rf"\s*(\S+?)({'|'.join(_UNITS)})\s*")


def rasterize(path: Path, scale: float = 1) -> Array:
    """Return RGBA pixels, `scale` times the size that the image declares."""
    import resvg_py

    text = read_text(path)
    try:
        # resvg is given the size, because it ends the process if the one that it works out is too large to hold.
        width, height = (max(round(side * scale), 1) for side in _declared_size(text))
        if width * height > MAX_PIXELS:
            raise ValueError(f"it is {width} by {height}, and {MAX_PIXELS} pixels can be read")
        png = resvg_py.svg_to_bytes(text, width=width, height=height, dpi=_DPI, skip_system_fonts="<text" not in text)
    except (ParseError, ValueError, OverflowError) as error:
        raise FormatError(f"{path} cannot be read as an SVG image ({error}); save it again, or as a PNG") from None
    return decode_image(png, str(path))


def _declared_size(text: str) -> tuple[float, float]:
    _, root = next(iterparse(io.StringIO(text), ("start",)))
    box = root.get("viewBox", "").replace(",", " ").split()
    sides = []
    for name, at in (("width", 2), ("height", 3)):
        length = root.get(name, "100%")
        if length.endswith("%") and len(box) == 4:
            sides.append(float(box[at]) * float(length[:-1]) / 100)
        elif not length.endswith("%") and (found := _LENGTH.fullmatch(length[:40])):
            sides.append(float(found[1]) * _UNITS[found[2]])
        else:
            raise ValueError(f"it has no {name} and no viewBox")
    return sides[0], sides[1]
