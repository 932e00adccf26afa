"""Godot's text format as sections of JSON-like values. `Vector2(1, 2)` is a list, and a reference is its section."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import MAX_NESTING, Node
from mainframe_ecs.formats.files import read_text

_BLANK = re.compile(r"(?:\s+|;[^\n]*)*+")
_STRING = re.compile(r'[&^@]?"((?:[^"\\]++|\\.)*+)"', re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_NAME = re.compile(r"-?[A-Za-z_]\w*")
_KEY = re.compile(r'[^\s=\[\]"][^=\n]*+')
_PLAIN_NUMBERS = re.compile(r"([-\d.e,\s]*+)\)", re.ASCII)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{6}|.)", re.DOTALL)
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_WORDS = {"true": True, "false": False, "null": None, "nil": None} | {
    word: float(value) for word, value in {"inf": "inf", "-inf": "-inf", "inf_neg": "-inf", "nan": "nan"}.items()
}
_REFERENCES = {"ExtResource": "ext_resource", "SubResource": "sub_resource"}


@dataclass(eq=False, repr=False)
class Section:
    tag: str
    header: Node
    props: Node

    @property
    def type(self) -> str:
        return self.header["type"].string("")

    def __repr__(self) -> str:
        return f"a {self.header['type'].value or self.tag}"


def read_sections(path: Path) -> list[Section]:
    """Parse a .tscn or .tres file. The first section is the file's own header."""
    sections = _Parser(read_text(path).replace("\r\n", "\n").replace("\r", "\n"), path).sections()
    if not sections or sections[0].tag not in ("gd_scene", "gd_resource"):
        raise FormatError(f"{path} does not start with [gd_scene or [gd_resource; give a Godot text file")
    if (version := sections[0].header["format"].integer(3)) not in (3, 4):
        cure = "open it in Godot 4 and save it again" if version < 3 else "upgrade mainframe-ecs"
        raise sections[0].header.error(f"it is in Godot's format {version}, and 3 and 4 can be read; {cure}")
    return sections


class _Parser:
    def __init__(self, text: str, path: Path) -> None:
        self._text = text
        self._path = path
        self._at = 0
        self._line = 1
        self._counted = 0
        self._declared: dict[tuple[str, str], Section] = {}

    def sections(self) -> list[Section]:
        found: list[Section] = []
        while self._peek():
            if self._take("["):
                found.append(self._section())
                continue
            if not found:
                return []
            key = self._string() if self._peek() == '"' else self._match(_KEY, "a property's name")[0].strip()
            self._expect("=")
            found[-1].props.value[key] = self._value(0)
        return found

    def _section(self) -> Section:
        line = self._line_number()
        tag = self._match(_NAME, "a section's name")[0]
        header = {}
        while not self._take("]"):
            key = self._match(_NAME, "a name or ]")[0]
            self._expect("=")
            header[key] = self._value(0)
        place = f"line {line}, {tag} {str(header.get('name') or header.get('id') or '')[:60]!r}".removesuffix(" ''")
        section = Section(tag, Node(header, self._path, f"line {line}, {tag}"), Node({}, self._path, place))
        self._declared[tag, str(header.get("id"))] = section
        return section

    def _value(self, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise self._error(f"values are nested over {MAX_NESTING} deep; flatten them")
        if self._take("["):
            return [value for _, value in self._items("]", depth)]
        if self._take("{"):
            return {str(key): value for key, value in self._items("}", depth)}
        if self._peek() in ('"', "&", "^", "@"):
            return self._string()
        if number := _NUMBER.match(self._text, self._at):
            self._at = number.end()
            return _number(number[0])
        name = self._match(_NAME, "a value")[0]
        if name in _WORDS:
            return _WORDS[name]
        is_typed = name in ("Array", "Dictionary") and self._take("[")
        if is_typed:
            self._items("]", depth)
        return self._call(name, depth, unwraps=is_typed) if self._take("(") else self._bare(name, depth)

    def _bare(self, name: str, depth: int) -> str:
        if not depth:  # inside a call it is a type's name
            raise self._error(f"{name[:40]!r} is no value; put text in quotes")
        return name

    def _call(self, name: str, depth: int, *, unwraps: bool) -> Any:
        if name.startswith("Packed") and (plain := _PLAIN_NUMBERS.match(self._text, self._at)):
            try:
                numbers = [_number(each) for each in plain[1].split(",")] if plain[1].strip() else []
            except ValueError:
                raise self._error(f"a {name} lacks a number or a comma; mend it") from None
            self._at = plain.end()
            return numbers
        arguments = [value for _, value in self._items(")", depth)]
        if name in _REFERENCES:
            if (key := (_REFERENCES[name], str(arguments[0]) if arguments else "")) not in self._declared:
                raise self._error(f"{name}({key[1][:40]!r}) is not declared above it; restore that section")
            return self._declared[key]
        unwraps = unwraps or name in ("NodePath", "StringName", "PackedByteArray")
        return arguments[0] if unwraps and len(arguments) == 1 else arguments

    def _items(self, end: str, depth: int) -> list[tuple[Any, Any]]:
        """Return each value after its key, or after itself if it has none."""
        items = []
        while not self._take(end):
            key = value = self._value(depth + 1)
            items.append((key, self._value(depth + 1) if self._take(":") else value))
            if self._peek() != end:
                self._expect(",", f"a comma or {end}")
        return items

    def _string(self) -> str:
        text = _ESCAPE.sub(_unescaped, self._match(_STRING, "text that ends with a quote")[1])
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _peek(self) -> str:
        self._match_blank()
        return self._text[self._at : self._at + 1]

    def _match_blank(self) -> None:
        self._at = blank.end() if (blank := _BLANK.match(self._text, self._at)) else self._at

    def _take(self, mark: str) -> bool:
        taken = self._peek() == mark
        self._at += taken
        return taken

    def _expect(self, mark: str, wanted: str | None = None) -> None:
        if not self._take(mark):
            raise self._unexpected(wanted or mark)

    def _match(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        self._match_blank()
        if (found := pattern.match(self._text, self._at)) is None:
            raise self._unexpected(wanted)
        self._at = found.end()
        return found

    def _line_number(self) -> int:
        self._line = self._line + self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _unexpected(self, wanted: str) -> FormatError:
        found = self._text[self._at : self._at + 20].partition("\n")[0]
        return self._error(
            f"{repr(found) if found else 'the file ends'} where {wanted} should be; mend it, or save it again"
        )

    def _error(self, problem: str) -> FormatError:
        return Node(None, self._path, f"line {self._line_number()}").error(problem)


def _number(text: str) -> int | float:
    return int(text) if len(text) < 24 and text.strip().removeprefix("-").isdigit() else float(text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(min(int(code[1:], 16), 0x10FFFF)) if len(code) > 1 else _ESCAPES.get(code, code)
