"""SVG images to pixels, by resvg."""

import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.textures.images import MAX_PIXELS, decode_image
from mainframe_ecs.formats.files import read_bytes

_DPI = 96
_UNITS = {"": 1, "px": 1, "em": 16, "pt": _DPI / 72, "pc": _DPI / 6, "in": _DPI, "cm": _DPI / 2.54, "mm": _DPI / 25.4}
_LENGTH = re.compile(rf"\s*(\S+?)({'|'.join(_UNITS)})\s*")


def rasterize(path: Path, omissions: Counter[str], scale: float = 1) -> Array:
    """Return RGBA pixels, `scale` times the size that the image declares."""
    import resvg_py

    data = read_bytes(path)
    try:
        root = fromstring(data)
        size = _declared_size(root)
        # resvg is given the size, because it ends the process if the one that it works out is too large to hold.
        width, height = (max(round(side * scale), 1) for side in size)
        if width * height > MAX_PIXELS:
            raise ValueError(f"it is {width} by {height}, and {MAX_PIXELS} pixels can be read")
        root.attrib.update(width=str(size[0]), height=str(size[1]))
        omissions.update(f"the picture {link!r}, which {path.name} does not embed" for link in _take_links(root))
        has_text = any(_local(each.tag) == "text" for each in root.iter())
        text = tostring(root, "unicode")
        png = resvg_py.svg_to_bytes(text, width=width, height=height, dpi=_DPI, skip_system_fonts=not has_text)
    except (ParseError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise FormatError(f"{path} cannot be read as an SVG image ({error}); save it again, or as a PNG") from None
    return decode_image(png, str(path))


def _declared_size(root: Element) -> tuple[float, float]:
    """Where only one side is given, the other keeps the proportions of the viewBox."""
    box = [float(each) for each in root.get("viewBox", "").replace(",", " ").split()[2:4]]
    width = _side(root, "width", box[:1])
    height = _side(root, "height", box[1:])
    if width is not None and height is not None:
        return width, height
    if len(box) < 2:
        raise ValueError(f"it has no {'width' if width is None else 'height'} and no viewBox")
    zoom = width / box[0] if width is not None else height / box[1] if height is not None else 1
    return box[0] * zoom, box[1] * zoom


def _side(root: Element, name: str, of_box: list[float]) -> float | None:
    length = root.get(name, "auto")
    if length.endswith("%"):
        return of_box[0] * float(length[:-1]) / 100 if of_box else None
    found = length != "auto" and _LENGTH.fullmatch(length[:40])
    return float(found[1]) * _UNITS[found[2]] if found else None


def _take_links(root: Element) -> list[str]:
    """Remove and return each link to a picture in another file, which resvg would drop without a word."""
    return [
        element.attrib.pop(key)
        for element in root.iter()
        if _local(element.tag) in ("image", "feImage")
        for key, value in element.items()
        if _local(key) == "href" and not value.lstrip().startswith(("data:", "#"))
    ]


def _local(name: str) -> str:
    return name.rpartition("}")[2]
