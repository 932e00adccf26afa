"""A Tiled XML file, read so that every failure names the file and the element."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from mainframe_ecs.components.errors import FormatError
from mainframe_ecs.components.texture import Texture

MAX_FILE_BYTES = 1 << 30


class Node:
    """One element of a file."""

    def __init__(self, element: Element, path: Path) -> None:
        self._element, self.path = element, path
        self.tag, self.text = element.tag, element.text or ""

    @classmethod
    def root_of(cls, path: Path, tag: str) -> "Node":
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(f"{path} is over {MAX_FILE_BYTES} bytes; save its layers compressed")
        try:
            root = cls(ElementTree.fromstring(path.read_bytes().lstrip(b" \t\r\n")), path)
        except (ParseError, LookupError, DefusedXmlException, ValueError) as error:
            raise FormatError(f"{path} is not XML that can be read ({error}); save it again from Tiled") from None
        if root.tag != tag:
            raise FormatError(f"{path} holds a <{root.tag}>; give a Tiled file that holds a <{tag}>")
        return root

    def children(self, *tags: str) -> list["Node"]:
        return [Node(child, self.path) for child in self._element if child.tag in tags]

    def child(self, tag: str) -> "Node | None":
        return next(iter(self.children(tag)), None)

    def has(self, name: str) -> bool:
        return name in self._element.attrib

    def string(self, name: str, default: str | None = None) -> str:
        if (value := self._element.get(name, default)) is None:
            raise self.error(f"it has no {name}; save the file again from Tiled")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        text = self.string(name, None if default is None else str(default))
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise self.error(f"{name} is {text!r}; give a number")

    def integer(self, name: str, default: int | None = None, low: int = 0) -> int:
        value = self.number(name, default)
        if value != int(value) or not low <= value < 2**32:
            raise self.error(f"{name} is {self.string(name)!r}; give a whole number from {low} that fits 32 bits")
        return int(value)

    def color(self, name: str) -> tuple[float, float, float, float]:
        """Tiled writes #RRGGBB or #AARRGGBB. A missing colour is white."""
        text = self.string(name, "#ffffff") or "#ffffff"
        try:
            alpha, red, green, blue = bytes.fromhex(text.removeprefix("#").rjust(8, "f"))
        except ValueError:
            raise self.error(f"{name} is {text!r}; give a colour such as #ff8000") from None
        return red / 255, green / 255, blue / 255, alpha / 255

    def linked_file(self, name: str = "source") -> Path:
        path = self.path.parent / self.string(name).replace("\\", "/")
        if not path.is_file():
            raise FileNotFoundError(
                f"{self.path} refers to {path}, which does not exist; put it there, or fix the link"
            )
        return path

    def image(self) -> Texture:
        """This <image> element's picture, with its colour key made transparent."""
        texture = Texture.load(self.linked_file())
        if not self.has("trans"):
            return texture
        pixels = texture.pixels.copy()
        pixels[(pixels[..., :3] == np.round(np.multiply(self.color("trans")[:3], 255))).all(axis=2)] = 0
        return Texture(pixels)

    def error(self, problem: str) -> FormatError:
        name = self._element.get("name") or self._element.get("id")
        return FormatError(f"in {self.path}, <{self.tag}{f' {name!r}' if name else ''}>: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn the engine's refusal of a value into an error about this element."""
        try:
            yield
        except FormatError:
            raise
        except (ValueError, TypeError, OverflowError) as error:
            raise self.error(str(error)) from None
