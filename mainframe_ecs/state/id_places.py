"""Where, in a class's attributes, its annotations say that whole numbers are entity ids."""

import ast
import re
from functools import cache
from typing import Any, TypeAlias

# True: it and all within it. A tuple: for its items in turn or, in a dict, for its keys and its values.
Places: TypeAlias = "bool | tuple[Places, ...]"
_ENTITY = re.compile(r"\bEntity\b")
_TRANSPARENT = ("Optional", "Union", "Annotated", "Final", "NDArray")


def id_places(kind: type, name: str) -> Places:
    return _by_name(kind).get(name, False)


@cache
def _by_name(kind: type) -> dict[str, Places]:
    notes = {name: note for base in reversed(kind.__mro__) for name, note in _annotations(base).items()}
    texts = {name: str(getattr(note, "__forward_arg__", note)) for name, note in notes.items()}
    return {name: _parsed(text) for name, text in texts.items() if _ENTITY.search(text)}


def of_item(places: Places, at: int) -> Places:
    return places[at % len(places)] if isinstance(places, tuple) else places


def of_values(places: Places) -> Places:
    """`Counter[Entity]` says nothing of its values."""
    return (len(places) > 1 and places[1]) if isinstance(places, tuple) else places


def _annotations(kind: type) -> dict[str, Any]:
    try:
        return dict(getattr(kind, "__annotations__", {}))
    except NameError:  # they are worked out on demand from Python 3.14 on
        return {}


def _parsed(annotation: str) -> Places:
    try:
        return _places(ast.parse(annotation.replace("<locals>", "locals"), mode="eval").body)
    except SyntaxError:  # a bare class, which prints in angle brackets
        return True


def _places(node: ast.expr) -> Places:
    if isinstance(node, ast.BinOp):
        return _places(node.left) or _places(node.right)
    if not (found := bool(_ENTITY.search(ast.unparse(node)))) or not isinstance(node, ast.Subscript):
        return found
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    inner = tuple(_places(each) for each in arguments if ast.unparse(each) != "...")
    return next(filter(None, inner), False) if ast.unparse(node.value).endswith(_TRANSPARENT) else inner
