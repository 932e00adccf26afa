"""Tiled's custom properties as Python values, and its images as textures."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.textures.images import decode_image
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.reading import Reading, linked_path


def read_properties(owner: Node, link: Callable[[int], Any] = int, depth: int = 0) -> dict[str, Any]:
    """`link` gives the value for an object's id. A class is a dict of the members that were set."""
    listed = owner["properties"]
    check_depth(depth, listed)
    if isinstance(listed.value, dict):  # before Tiled 1.2
        return {name: _typed(value, owner["propertytypes"][name], link) for name, value in listed.entries().items()}
    return {
        each["name"].string(): read_properties(each, link, depth + 1)
        if each["properties"]
        else _typed(each["value"], each["type"], link)
        for each in listed.items()
    }


def class_of(owner: Node) -> str:
    """Of a tile or an object. Tiled 1.9 alone wrote it as "class"."""
    return (owner["class"] | owner["type"]).string("")


def read_image(owner: Node, reading: Reading) -> Texture | None:
    """With its colour key made transparent."""
    if embedded := owner["imagedata"]:
        with embedded.blamed():
            texture = Texture(decode_image(embedded.base64(), "the image"))
        reading.spend("pixels", texture.size[0] * texture.size[1], embedded)
    elif owner["image"].string(""):
        texture = reading.texture(owner["image"])
    else:
        return None
    if not owner["transparentcolor"].string(""):
        return texture
    reading.spend("pixels", texture.size[0] * texture.size[1], owner["image"])
    pixels = texture.pixels.copy()
    key = np.round(np.multiply(owner["transparentcolor"].color()[:3], 255))
    pixels[(pixels[..., :3] == key).all(axis=2)] = 0
    return Texture(pixels)


def _typed(value: Node, kind: Node, link: Callable[[int], Any]) -> Any:
    match kind.string(""):
        case "int":
            return value.integer(0, -(2**63), 2**63 - 1)
        case "float":
            return float(value.value) if value.value in ("inf", "-inf", "nan") else value.number(0.0)
        case "bool":
            return value.flag()
        case "color":
            return value.color("#00000000")
        case "file":
            return linked_path(value) if value.string("") else None
        case "object":
            return link(value.integer(0))
        case "class":
            return value.plain() if isinstance(value.value, dict) else {}
    return "" if value.value is None else value.plain()
