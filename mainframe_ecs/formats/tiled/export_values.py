"""Writing values into a TMX file's XML."""

import re
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.formats.document import MAX_NESTING
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.native.props import as_json
from mainframe_ecs.formats.reading import Omissions

_NOT_IN_XML = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")


def add(parent: Element, tag: str, **attributes: Any) -> Element:
    """Add a child element. Attributes that are None are left out."""
    texts = {name.rstrip("_"): _attribute_text(value) for name, value in attributes.items() if value is not None}
    return SubElement(parent, tag, texts)


def checked_text(text: str) -> str:
    if found := _NOT_IN_XML.search(text):
        around = text[max(found.start() - 30, 0) : found.end() + 30]
        raise ValueError(f"the text {around!r} has {found[0]!r}, which XML cannot hold; remove it, or save as .mscene")
    return text


def color_text(color: Any) -> str:
    return "#" + bytes(round(min(max(color[channel], 0), 1) * 255) for channel in (3, 0, 1, 2)).hex()


def points_text(points: Array) -> str:
    return " ".join(f"{as_json(round(point.real, 6))},{as_json(round(point.imag, 6))}" for point in points.tolist())


class PropertyWriter:
    """`ids` has the object id of each entity that a property may refer to."""

    def __init__(self, folder: Path, ids: Mapping[int, int], omissions: Omissions) -> None:
        self._folder = folder
        self._ids = ids
        self._omissions = omissions

    def write(self, parent: Element, values: Mapping[Any, Any], depth: int = 0) -> None:
        group = add(parent, "properties") if values else parent
        for name, value in values.items():
            if not isinstance(name, str):
                self._omissions.add("the type of a property's name, which is written as text")
            self._write_value(add(group, "property", name=str(name)), value, depth)

    def _write_value(self, element: Element, value: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ValueError(f"a property is nested over {MAX_NESTING} deep, or holds itself; flatten it")
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            element.set("type", "class")
            self.write(element, value, depth + 1)
        elif isinstance(value, list | tuple) and not _is_color(value):
            element.set("type", "list")
            for each in value:
                self._write_value(add(element, "item"), each, depth + 1)
        else:
            kind, text = self._scalar(value)
            element.attrib |= ({"type": kind} if kind else {}) | {"value": checked_text(text)}

    def _scalar(self, value: Any) -> tuple[str, str]:
        """Return Tiled's type for a value, and its text."""
        if value is None or isinstance(value, Path):  # a file that is not chosen reads as None
            return "file", "" if value is None else link_to(value, self._folder)
        if isinstance(value, Entity):
            if value and value not in self._ids:
                self._omissions.add("a property's reference to something that is no object of the map")
            return "object", str(self._ids.get(value, 0))
        if isinstance(value, tuple):
            return "color", color_text(value)
        if isinstance(value, bool):
            return "bool", str(value).lower()
        if isinstance(value, int | float) and not isinstance(value, Enum):
            if isinstance(value, int):
                checks.integer(value, "a property", -(2**63), 2**63 - 1)
            return "int" if isinstance(value, int) else "float", str(value)
        if type(value) is not str:
            self._omissions.add(f"the type of a property that is a {type(value).__name__}, which is written as text")
        return "", str(value)


def _attribute_text(value: Any) -> str:
    if isinstance(value, str):
        return checked_text(value)
    return str(int(value) if isinstance(value, bool) else as_json(value))


def _is_color(value: Any) -> bool:
    return (
        isinstance(value, tuple) and len(value) == 4 and all(isinstance(e, int | float) and 0 <= e <= 1 for e in value)
    )
