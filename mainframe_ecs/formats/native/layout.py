"""JSON laid out for diffs: a line for each property, frame and chunk."""

import json
from typing import Any

_MOST_ON_A_LINE = 16
_LONG_TEXT = 64
_dumps = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


class Lines(list[Any]):
    """Always an item to a line."""


class OneLine(dict[str, Any]):
    """Always on one line."""


def laid_out(document: dict[str, Any]) -> bytes:
    return (_text(document, "\n") + "\n").encode(errors="backslashreplace")  # which is JSON for a lone surrogate


def _text(value: Any, newline: str) -> str:
    if not value or not isinstance(value, list | dict):
        return _dumps(value)
    inner = newline + "  "
    if isinstance(value, list):
        if not isinstance(value, Lines) and len(value) <= _MOST_ON_A_LINE and all(map(_is_short, value)):
            return _dumps(value)
        return f"[{inner}{f',{inner}'.join([_text(each, inner) for each in value])}{newline}]"
    if isinstance(value, OneLine):
        return f"{{ {_dumps(value)[1:-1]} }}"
    pairs = [f"{_dumps(key)}: {_text(each, inner)}" for key, each in value.items()]
    return f"{{{inner}{f',{inner}'.join(pairs)}{newline}}}"


def _is_short(value: Any) -> bool:
    return len(value) <= _LONG_TEXT if isinstance(value, str) else not isinstance(value, list | dict)
