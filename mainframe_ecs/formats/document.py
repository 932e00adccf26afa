"""A file's content as a tree of values, read so that every failure names the file and the place."""

import base64
import json
import math
from collections.abc import ItemsView, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import AdapterError, FormatError
from mainframe_ecs.formats.files import encoding_error, read_bytes

Kind = TypeVar("Kind")
Rgba = tuple[float, float, float, float]
MAX_NESTING = 64  # of groups, values and files within files
_LABELS = ("name", "__identifier", "identifier")


class LimitError(FormatError):
    """A file is too large or too deep, or includes itself. Leaving one link out does not make it safe to read on."""


class WatchedValues(dict[str, Any]):
    """Named values that note the keys that are asked for: one by `node[key]`, and all by `node.entries()`."""

    __slots__ = ("used",)

    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.used: set[str] = set()

    def get(self, key: str, default: Any = None) -> Any:
        self.used.add(key)
        return super().get(key, default)

    def items(self) -> ItemsView[str, Any]:  # type: ignore[override]
        self.used.update(self)
        return super().items()

    def unused(self) -> dict[str, Any]:
        return {key: self[key] for key in self if key not in self.used}


class Node:
    """One value, which is None where the file has none. A method that is given no default requires a value.

    Numbers and flags may be written as text, as they are in XML.
    """

    __slots__ = ("_key", "_parent", "path", "value")

    def __init__(self, value: Any, path: Path, key: str | int = "", parent: "Node | None" = None) -> None:
        self.value = value
        self.path = path
        self._key = key
        self._parent = parent

    @classmethod
    def of_json(cls, path: Path, content: bytes | str | None = None) -> "Node":
        """Parse a file, or its `content` if that has been read already."""
        content = read_bytes(path) if content is None else content
        try:
            root = cls(json.loads(content), path)
        except UnicodeDecodeError as error:
            raise encoding_error(path, error) from None
        except json.JSONDecodeError as error:
            place = Node(None, path, f"line {error.lineno}, column {error.colno}")
            raise place.error(f"it is not valid JSON ({error.msg}); mend it there, or save it again") from None
        except (ValueError, RecursionError):
            raise FormatError(f"{path} has values that are nested too deep or far too long; save it again") from None
        root.mapping()
        return root

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        return Node(None if self.value is None else self.mapping().get(key), self.path, key, self)

    def __or__(self, other: "Node") -> "Node":
        """Return this node if the file has it, and otherwise the other."""
        return self if self or not other else other

    def holding(self, value: Any) -> "Node":
        """Return a node with another value and the same place in the file."""
        return Node(value, self.path, self._key, self._parent)

    def mapping(self) -> dict[str, Any]:
        return self._of_type(dict, "named values", {})

    def sequence(self) -> list[Any]:
        return self._of_type(list, "a list", [])

    def items(self) -> list["Node"]:
        return [Node(each, self.path, at, self) for at, each in enumerate(self.sequence())]

    def entries(self) -> dict[str, "Node"]:
        return {key: Node(each, self.path, key, self) for key, each in self.mapping().items()}

    def string(self, default: str | None = None) -> str:
        return self._of_type(str, "text", default)

    def number(self, default: float | None = None) -> float:
        if self.value is None and default is not None:
            return default
        try:
            if math.isfinite(number := float(self.value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.refusal("a number")

    def integer(self, default: int | None = None, low: int = 0, high: int = 2**32 - 1) -> int:
        if self.value is None and default is not None:
            return default
        number = self.value if type(self.value) is int else self.number()
        if number != int(number) or not low <= number <= high:
            raise self.refusal(f"a whole number from {low} to {high}")
        return int(number)

    def signed(self, default: int | None = None) -> int:
        return self.integer(default, checks.INT32_MIN, checks.INT32_MAX)

    def flag(self, default: bool = False) -> bool:
        if self.value is not None and self.value not in (0, 1, "0", "1", "false", "true"):
            raise self.refusal("true or false")
        return default if self.value is None else self.value in (1, "1", "true")

    def numbers(self, count: int | None, default: tuple[float, ...] | None = None) -> tuple[float, ...]:
        if self.value is None and default is not None:
            return default
        if not isinstance(self.value, list) or count not in (None, len(self.value)):
            raise self.refusal(f"{count or 'a list of'} numbers")
        return tuple(each.number() for each in self.items())

    def unsigned(self) -> Array:
        """Read a long list of whole numbers that fit 32 bits."""
        with suppress(ValueError, TypeError, OverflowError):
            array = np.array(self.sequence())
            if array.ndim == 1 and array.dtype.kind == "i" and not (array >> 32).any():
                return array.astype(np.uint32)
        return np.array([each.integer() for each in self.items()], np.uint32)

    def plain(self, depth: int = 0) -> Any:
        """Return the value as it is, unless it is nested too deep to handle."""
        check_depth(depth, self)
        if isinstance(self.value, dict):
            return {key: each.plain(depth + 1) for key, each in self.entries().items()}
        return [each.plain(depth + 1) for each in self.items()] if isinstance(self.value, list) else self.value

    def point(self, default: complex | None = None) -> complex:
        return default if self.value is None and default is not None else complex(*self.numbers(2))

    def base64(self) -> bytes:
        text = self.string().encode(errors="replace").translate(None, b" \t\r\n")
        try:
            return base64.b64decode(text, validate=True)
        except ValueError as error:
            raise self.error(f"it is damaged base64 ({error}); restore it, or save the file again") from None

    def choice(self, options: Mapping[Any, Kind], default: Any = None) -> Kind:
        key = default if self.value is None else self.value
        if not isinstance(key, str | int) or key not in options:
            raise self.refusal(f"one of {', '.join(map(str, options))}")
        return options[key]

    def color(self, default: str = "#ffffff") -> Rgba:
        """Read #RRGGBB or #AARRGGBB."""
        digits = (self.string("") or default).removeprefix("#")
        try:
            alpha, red, green, blue = bytes.fromhex("ff" * (len(digits) == 6) + digits)
        except ValueError:
            raise self.refusal("a colour such as #ff8000") from None
        return red / 255, green / 255, blue / 255, alpha / 255

    @property
    def place(self) -> str:
        values = self.value if isinstance(self.value, dict) else {}
        label = next((values[key] for key in _LABELS if key in values), "")
        own = f"[{self._key}]" if isinstance(self._key, int) else f" > {self._key}" * bool(self._key)
        own += f" {label[:60]!r}" if label and isinstance(label, str) else ""
        return (own if self._parent is None else self._parent.place + own).removeprefix(" > ").strip()

    def error(self, problem: str, kind: type[FormatError] = FormatError) -> FormatError:
        return kind(f"in {self.path}{f', at {place}' if (place := self.place) else ''}: {problem}")

    def refusal(self, wanted: str) -> FormatError:
        found = "missing" if self.value is None else checks.show(self.value)
        return self.error(f"it is {found if len(found) < 80 else found[:76] + '...'}; give {wanted}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn the engine's refusal of a value into an error about this place."""
        try:
            yield
        except FormatError as error:
            if str(error).startswith("in "):
                raise
            raise self.error(str(error)) from None
        except (ValueError, TypeError, KeyError, ArithmeticError, AdapterError) as error:
            cause = str(error.args[0] if isinstance(error, KeyError) else error)
            raise self.error(cause if ";" in cause else f"{cause}; mend it, or save the file again") from None

    def _of_type(self, kind: type[Kind], wanted: str, default: Kind | None) -> Kind:
        if isinstance(self.value, kind):
            return self.value
        if self.value is None and default is not None:
            return default
        raise self.refusal(wanted)


def check_depth(depth: int, place: Node) -> None:
    if depth > MAX_NESTING:
        shortened = Node(None, place.path, place.place[:60])
        raise shortened.error(f"it is nested over {MAX_NESTING} deep; flatten it", LimitError)
