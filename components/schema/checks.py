"""Argument checks. Each returns the value in its plain form, or raises an error that names it."""

import functools
import inspect
import math
import operator
import reprlib
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from mainframe_ecs.components.math.arrays import Array

Kind = TypeVar("Kind")
Choice = TypeVar("Choice", bound=Enum)

INT32_MIN = -(2**31)
INT32_MAX = 2**31 - 1
whole = operator.index
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLAIN_NUMBERS = frozenset((int, float))


def show(value: object) -> str:
    """A short form of a value, for a message."""
    if isinstance(value, np.ndarray) and value.size > 8:
        return f"an array of shape {value.shape} and type {value.dtype}"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return reprlib.repr(value) if isinstance(value, list | tuple | dict) else repr(value)


def closest(name: object, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """Return the known name that another may be a slip for."""
    import difflib

    return next(iter(difflib.get_close_matches(str(name), list(known), 1, likeness)), None)


def nearest(name: object, known: Iterable[str]) -> str:
    """Return the cure for an unknown name: its closest match, or else the choices."""
    names = list(known)
    if close := closest(name, names):
        return f"did you mean {close!r}?"
    return f"the choices are {', '.join(map(repr, names[:12]))}" if names else "there are none yet"


def _span(low: float, high: float) -> str:
    if high == math.inf:
        return "" if low == -math.inf else f" of {low} or more"
    return f" from {low} to {high}"


def number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        valid = math.isfinite(value) and low <= value <= high
    except TypeError:
        valid = False
    if not valid:
        raise ValueError(f"{name} is {show(value)}; give a finite number{_span(low, high)}")
    return float(value)


def positive(value: Any, name: str) -> float:
    if number(value, name) <= 0:
        raise ValueError(f"{name} is {show(value)}; give a number above zero")
    return float(value)


def integer(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> int:
    try:
        if low <= (result := whole(value)) <= high:
            return result
    except TypeError:
        pass
    raise ValueError(f"{name} is {show(value)}; give a whole number{_span(low, high)}")


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer):
        raise TypeError(f"{name} is {show(value)}; give True or False")
    return bool(value)


def instance(value: Any, name: str, kind: type[Kind]) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"{name} is {show(value)}; give {one_of(kind)}")
    return value


def one_of(kind: type) -> str:
    """Return a class's name with its article."""
    return f"{'an' if kind.__name__[0] in 'AEIOaeio' else 'a'} {kind.__name__}"


def function(value: Kind) -> Kind:
    """Something whose body runs when it is called, which that of a generator or an `async` function does not."""
    if inspect.iscoroutine(value):
        value.close()
        raise TypeError(f"{value.__name__}() is a script, and cannot be called; run it with world.start")
    if not callable(value):
        raise TypeError(f"{show(value)} cannot be called; give a function")
    inner: Any = value
    while isinstance(inner, functools.partial):
        inner = inner.func
    code = getattr(inner, "__code__", None) or getattr(type(inner).__call__, "__code__", None)
    if inspect.iscode(code) and code.co_flags & _SUSPENDS:
        sort = "an async function" if code.co_flags & inspect.CO_COROUTINE else "a generator function"
        raise TypeError(
            f"{getattr(inner, '__name__', type(inner).__name__)} is {sort}, so calling it would run none of its "
            "body; give a plain function. To wait, write an async function and run it with world.start"
        )
    return value


def choice(value: Any, name: str, kind: type[Choice]) -> Choice:
    if type(value) is kind:
        return value
    try:
        return kind(value)
    except ValueError:
        members = ", ".join(f"{kind.__name__}.{member.name}" for member in kind)
        raise ValueError(f"{name} is {show(value)}; give one of {members}") from None


def _items(value: Any, name: str, length: int, check: Callable[[Any, str], Any], cure: str) -> Any:
    try:
        if len(value) == length:
            return tuple([check(item, name) for item in value])
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {show(value)}; give {cure}")


def pair(value: Any, name: str) -> tuple[float, float]:
    x, y = _items(value, name, 2, number, "two finite numbers, (x, y)")
    return x, y


def point(value: Any, name: str) -> complex:
    return complex(*pair(value, name))


def int_pair(value: Any, name: str, low: int = INT32_MIN, high: int = INT32_MAX) -> tuple[int, int]:
    try:
        x, y = value
        x, y = whole(x), whole(y)
        if low <= x <= high and low <= y <= high:
            return x, y
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} is {show(value)}; give two whole numbers{_span(low, high)}, as (x, y)")


def size(value: Any, name: str) -> tuple[int, int]:
    return int_pair(value, name, 1)


def rect(value: Any, name: str, check: Callable[[Any, str], Any] = number) -> tuple[Any, Any, Any, Any]:
    kind = "whole" if check is integer else "finite"
    x, y, width, height = _items(value, name, 4, check, f"four {kind} numbers, (x, y, width, height)")
    if width < 0 or height < 0:
        raise ValueError(f"{name} is {show(value)}; its width and height cannot be negative")
    return x, y, width, height


def margins(value: Any, name: str) -> tuple[float, float, float, float]:
    cure = "(left, top, right, bottom), none of them negative"
    left, top, right, bottom = _items(value, name, 4, lambda side, name: number(side, name, 0), cure)
    return left, top, right, bottom


def color(value: Any, name: str) -> tuple[float, float, float, float]:
    if type(value) is tuple and len(value) in (3, 4) and _PLAIN_NUMBERS.issuperset(map(type, value)):
        r, g, b, a = value if len(value) == 4 else (*value, 1)
        if -1e30 < r < 1e30 and -1e30 < g < 1e30 and -1e30 < b < 1e30 and -1e30 < a < 1e30:  # the usual case, quickly
            return r + 0.0, g + 0.0, b + 0.0, a + 0.0
    opaque = (*value, 1) if isinstance(value, tuple | list | np.ndarray) and len(value) == 3 else value
    r, g, b, a = _items(opaque, name, 4, number, "(red, green, blue, alpha), each from 0 to 1")
    return r, g, b, a


def numbers(value: Any, name: str, kinds: str = "biuf") -> Array:
    """An array of finite numbers, whose dtype is of one of numpy's `kinds`."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} is {show(value)}; its rows must all have one length") from None
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(f"{name} is {show(value)}; give {'numbers' if 'f' in kinds else 'whole numbers'}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row = int(np.argwhere(~np.isfinite(array))[0][0]) if array.size > 8 else None
        found = f"is {show(value)}" if row is None else f"holds {show(array[row])} in row {row}"
        raise ValueError(f"{name} {found}; give finite numbers, not NaN or infinity")
    return array


def points(value: Any, name: str) -> Array:
    """One point or many, as float64 of shape `(..., 2)`."""
    return _paired(numbers(value, name), name).astype(np.float64, copy=False)


def coords(value: Any, name: str) -> Array:
    """One cell's coordinates or many, as int64 of shape `(..., 2)`."""
    array = _paired(numbers(value, name, "iu"), name)
    if array.size and not INT32_MIN <= array.min() <= array.max() <= INT32_MAX:
        raise ValueError(f"{name} reaches from {array.min()} to {array.max()}; cells must fit in 32 bits")
    return array.astype(np.int64, copy=False)


def _paired(array: Array, name: str) -> Array:
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[-1:] != (2,):
        raise ValueError(f"{name} has shape {array.shape}; give (x, y), or an array of shape (n, 2)")
    return array
