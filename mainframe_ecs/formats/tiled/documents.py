"""Tiled's files. XML is brought into the shape of its JSON, so that one reader serves for both."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import MAX_NESTING, Node
from mainframe_ecs.formats.files import encoding_error, read_bytes

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {
    **{"object": "objects", "tile": "tiles", "wangtile": "wangtiles", "wangcolor": "colors"},
    **{"wangcornercolor": "cornercolors", "wangedgecolor": "edgecolors", "item": "value"},
    **{"objecttype": "objecttypes", "property": "properties"},
}
_WRAPPED_LISTS = {
    "properties": "properties",
    "animation": "animation",
    "wangsets": "wangsets",
    "terraintypes": "terrains",
}


_DATA = re.compile(rb"<data encoding=[^<>]{0,99}>")
_LONG_DATA = 1 << 16
_MARKUP = re.compile(rb"\s*<")
_DECLARED = re.compile(rb"<\?xml[^>]{0,99}encoding=[\"']([\w-]+)")


def open_document(path: Path, kind: str | None = None) -> Node:
    """Read an XML or JSON file. If `kind` is given, it must hold that: a "map", a "tileset" or a "template"."""
    return parse_document(read_bytes(path), path, kind)


def parse_document(data: bytes, path: Path, kind: str | None = None) -> Node:
    # An editor that saves XML as UTF-16 leaves its declaration as it was, and the parser would refuse the mismatch.
    if json.detect_encoding(data) != "utf-8":
        text = _decoded(data, json.detect_encoding(data), path).lstrip()
        root = Node(_from_xml(text, path, {}), path) if text.startswith("<") else Node.of_json(path, text)
    elif _MARKUP.match(data):
        markup, bodies = _without_long_data(data.lstrip())
        root = Node(_from_xml(markup, path, bodies), path)
    else:
        root = Node.of_json(path, data)
    if kind and root["type"].string(kind) != kind:
        raise root.error(f"it holds a {root['type'].value}; give a Tiled file that holds a {kind}")
    return root


def _without_long_data(data: bytes) -> tuple[bytes, dict[str, memoryview]]:
    """Take out the text of each large layer, which the XML parser would only copy about, and leave its key.

    Its line breaks stay too, so that errors name the right lines.
    """
    kept = []
    bodies = dict[str, memoryview]()
    done = 0
    end = 0
    while (tag := _DATA.search(data, end)) and (end := data.find(b"<", tag.end())) > 0:
        if end - tag.end() > _LONG_DATA and all(data.find(mark, tag.end(), end) < 0 for mark in b"&>"):
            bodies[key := f"#{len(bodies)}"] = memoryview(data)[tag.end() : end]
            kept += [data[done : tag.end()], key.encode(), b"\n" * data.count(b"\n", tag.end(), end)]
            done = end
    return b"".join([*kept, data[done:]]), bodies


def _decoded(data: bytes, encoding: str, path: Path) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise encoding_error(path, error) from None


def _parsed(markup: bytes | str) -> Element:
    try:
        return _parsed_without_entities(markup)
    except (ParseError, ValueError):  # the parser lacks multi-byte encodings such as Shift_JIS, and aliases of UTF-8
        if isinstance(markup, bytes) and (declared := _DECLARED.match(markup)):
            return _parsed_without_entities(markup.decode(declared[1].decode()))
        raise


def _parsed_without_entities(markup: bytes | str) -> Element:
    """defusedxml refuses entities, but takes three times as long, so it gets only the files that could declare one."""
    from defusedxml import ElementTree

    data = markup if isinstance(markup, bytes) else markup.encode(errors="replace")
    is_suspect = b"<!ENTITY" in data or b"\0" in data  # with a zero byte, the parser may take it for UTF-16
    return ElementTree.fromstring(markup) if is_suspect else fromstring(markup)


def _from_xml(markup: bytes | str, path: Path, bodies: dict[str, memoryview]) -> dict[str, Any]:
    from defusedxml import DefusedXmlException

    try:
        root = _parsed(markup)
        for data in root.iter("data"):
            data.text = bodies.get((data.text or "").rstrip(), data.text)  # type: ignore[assignment]
        return _converted(root, 0) | {"type": root.tag}
    except DefusedXmlException:
        raise FormatError(f"{path} declares XML entities, which are never expanded; save it again from Tiled") from None
    except UnicodeDecodeError as error:
        raise encoding_error(path, error) from None
    except (ParseError, ValueError, LookupError) as error:
        raise FormatError(f"{path} is not XML that can be read ({error}); save it again from Tiled") from None


def _converted(element: Element, depth: int) -> dict[str, Any]:
    if depth > MAX_NESTING + 8:
        raise ValueError(f"a <{element.tag}> is nested over {MAX_NESTING} deep")
    found: dict[str, Any] = dict(element.attrib)
    lists: dict[str, list[Any]] = {}
    for child in element:
        tag = child.tag
        if tag == "data":
            found |= child.attrib | {"data": _cells(child)}
            lists["chunks"] = [each.attrib | {"data": _cells(each)} for each in child.iterfind("chunk")]
        elif tag == "image":
            found |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
            found["imagedata"] = (
                str(each, "latin-1") if isinstance(each := child.findtext("data"), memoryview) else each
            )
        elif tag in _WRAPPED_LISTS:
            lists[_WRAPPED_LISTS[tag]] = [_converted(each, depth + 1) for each in child]
        elif tag in ("polygon", "polyline"):
            found[tag] = [dict(zip("xy", pair.split(","), strict=False)) for pair in child.get("points", "").split()]
        elif tag in ("ellipse", "capsule", "point"):
            found[tag] = True
        elif element.tag == "template" or (element.tag == "tile" and tag == "objectgroup"):
            found[tag] = _converted(child, depth + 1)
        elif tag in _LAYERS:
            lists.setdefault("layers", []).append(_converted(child, depth + 1) | {"type": _LAYERS[tag]})
        elif tag in _LISTS or tag == "tileset":
            lists.setdefault(_LISTS.get(tag, "tilesets"), []).append(_converted(child, depth + 1))
        else:
            found[tag] = child.attrib | {"text": child.text or ""}
    if element.tag in ("property", "item") and "value" not in found and not lists:
        found["value"] = element.text
    return found | lists


def _cells(data: Element) -> str | list[Any]:
    return [each.get("gid", 0) for each in data.iterfind("tile")] or data.text or ""
