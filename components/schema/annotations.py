"""Reading a class's annotations, and finding in them which whole numbers are entity ids."""

import inspect
import sys
from dataclasses import KW_ONLY
from types import GenericAlias, NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, ClassVar, Final, NamedTuple, TypeAlias, Union, get_args, get_origin, get_type_hints

import numpy as np


class Entity(int):
    """In a query, the ids of a table's rows. As an annotation, a field that holds an id, or 0 for none."""


# True: a value and all within it. A tuple: for its items in turn or, in a dict, for its keys and its values.
IdPlaces: TypeAlias = "bool | tuple[IdPlaces, ...]"
_MOST_DEPTH = 32  # an alias may refer to itself


class Hint(NamedTuple):
    type: Any
    undefined: tuple[str, ...]  # the names in it that stand for nothing, such as a class that is defined later


class _Undefined(type):
    """Stands for a name that an annotation uses and its module lacks, so that the rest can still be read."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _stand_in(name)

    def __getitem__(cls, arguments: Any) -> Any:
        return GenericAlias(cls, arguments)


def _stand_in(name: str) -> Any:
    return Entity if name == "Entity" else _Undefined(name, (), {})


def own_annotations(kind: type) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(kind, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(kind)


def evaluated(annotation: Any, kind: type) -> Hint:
    """Evaluate one annotation of a class. Each is taken alone, since the others may not evaluate."""
    if isinstance(annotation, type):
        return Hint(annotation, ())
    module = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    known = {name: each for name, each in vars(kind).items() if isinstance(each, type) and name not in module}
    alone = SimpleNamespace(__annotations__={"it": annotation})
    undefined: dict[str, Any] = {}
    while True:
        try:
            return Hint(get_type_hints(alone, module, known | undefined, include_extras=True)["it"], tuple(undefined))
        except NameError as error:
            if error.name is None or error.name in undefined:
                raise
            undefined[error.name] = _stand_in(error.name)


def is_class_variable(annotation: Any) -> bool:
    if isinstance(text := getattr(annotation, "__forward_arg__", annotation), str):
        return text.partition("[")[0].endswith("ClassVar")  # typing evaluates these only as part of a whole class
    return ClassVar in (annotation, get_origin(annotation))


def hints_of(kind: type) -> dict[str, Any]:
    """Return the types of a class's attributes, inherited ones too. One that cannot be read is Any."""
    hints = {}
    for base in reversed(kind.__mro__):
        for name, annotation in own_annotations(base).items():
            if not is_class_variable(annotation) and (hint := _leniently(annotation, base)) is not KW_ONLY:
                hints[name] = hint
    return hints


def _leniently(annotation: Any, kind: type) -> Any:
    """The engine has no say in how a plain class is annotated, so it refuses nothing."""
    if isinstance(annotation, str) and annotation.partition("[")[0].endswith("Final"):
        annotation = annotation.partition("[")[2][:-1] or "object"
    try:
        return evaluated(annotation, kind).type
    except (AttributeError, NameError, SyntaxError, TypeError):
        return Any


def bare(hint: Any) -> Any:
    """Return a type without its aliases, its notes and its `| None`."""
    for _ in range(_MOST_DEPTH):
        options = [each for each in get_args(hint) if each is not NoneType]
        if get_origin(hint) is Annotated:
            hint = Entity if Entity in options[1:] else options[0]
        elif get_origin(hint) in (Final, Union, UnionType) and len(options) == 1:
            hint = options[0]
        elif not isinstance(hint, type) and (
            target := getattr(hint, "__supertype__", getattr(hint, "__value__", None))
        ):
            hint = target
        else:
            break
    return hint


def id_places(hint: Any, depth: int = 0) -> IdPlaces:
    """Return where, in a value of some type, whole numbers are ids."""
    hint = bare(hint)
    origin = get_origin(hint)
    if origin is None or depth > _MOST_DEPTH:
        return isinstance(hint, type) and issubclass(hint, Entity)
    inner = tuple(id_places(each, depth + 1) for each in get_args(hint) if each is not ...)
    if origin in (Union, UnionType, np.ndarray, np.dtype):
        return next(filter(None, inner), False)
    return any(inner) and inner


def ids_of_item(places: IdPlaces, at: int) -> IdPlaces:
    return places[at % len(places)] if isinstance(places, tuple) else places


def ids_of_values(places: IdPlaces) -> IdPlaces:
    """`Counter[Entity]` says nothing of its values."""
    return (len(places) > 1 and places[1]) if isinstance(places, tuple) else places
