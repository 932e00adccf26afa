"""Values that are made by a call, such as a `Fraction`, a `partial` or a `NavGrid`.

A recipe is what pickle would keep. Unlike pickle, a file may name only the makers that are listed here, and the classes
that a game has listed itself, so loading one runs no code of the file's choice.

One of the engine's classes gives its own recipe: `__recipe__` returns the arguments of its `__from_recipe__` and any
other attributes, `__built_on__` the components that it follows, and `__hashed_state__` its parts by name.
"""

import copyreg
import importlib
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.record import Record, fields_of, layout_of, record_of, values_of
from mainframe_ecs.components.schema.schema import Nature, schema_of

NEW = copyreg.__newobj__  # type: ignore[attr-defined]  # makes an instance without its `__init__`
# By module, the standard library's makers of plain values. They do nothing else.
_STANDARD = {
    "array": ("array", "_array_reconstructor"),
    "builtins": ("bytearray", "enumerate", "iter", "range", "reversed", "slice", "zip"),
    "collections": ("ChainMap", "UserDict", "UserList", "UserString", "defaultdict"),
    "datetime": ("date", "datetime", "time", "timedelta", "timezone"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "functools": ("partial",),
    "itertools": ("count", "cycle"),
    "random": ("Random",),
    "re": ("_compile",),
    "types": ("SimpleNamespace",),
    "uuid": ("UUID",),
}
_LAZY = ("builtins.enumerate", "builtins.iter", "builtins.zip", "itertools.cycle")  # they take no items when made
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


class Recipe(NamedTuple):
    make: Callable[..., Any]
    arguments: tuple[Any, ...]
    state: Any = None
    items: list[Any] | None = None
    pairs: list[tuple[Any, Any]] | None = None
    has_state: bool = False  # whether pickle gave a state, even one of None

    def ingredients(self) -> list[Any]:
        return [*self.arguments, *[self.state] * self.has_state, *filter(_is_given, (self.items, self.pairs))]

    def finish(self, value: Any) -> Any:
        """Give what `make` returned the rest of its content."""
        if self.state is not None and hasattr(value, "__setstate__"):
            value.__setstate__(self.state)
        elif self.state is not None:
            for attributes in self.state if isinstance(self.state, tuple) else [self.state]:
                schema_of(type(value)).fill(value, attributes or {})
        for item in self.items or ():
            value.append(item)
        for key, item in self.pairs or ():
            value[key] = item
        return value


def _is_given(value: Any) -> bool:
    return value is not None


def pickled_recipe(value: Any) -> Recipe | None:
    """Return what pickle would keep of a value, or None if it would refuse."""
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            reducer = copyreg.dispatch_table.get(type(value))
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(parts, str):
            return None
        make, arguments = parts[:2]
        state, *added = (*parts[2:], None, None, None)[:3]
        items, pairs = (None if each is None else list(each) for each in added)
        return Recipe(make, arguments, state, items, pairs, len(parts) > 2)
    except Exception:  # each library refuses with an error of its own choice
        return None


def own_recipe(value: Any) -> Recipe | None:
    """Return the recipe of a value that may hold a game's objects, ids or resources, which a copy must follow."""
    if hasattr(type(value), "__recipe__"):  # one of the engine's, which `__from_recipe__` makes again
        return Recipe(value.__from_recipe__, *value.__recipe__())
    if isinstance(value, Record):
        return Recipe(record, (layout_of(type(value)).kind, values_of(value)))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return Recipe(object_array, (value.shape, value.ravel().tolist()))
    if isinstance(value, MethodType) and schema_of(type(value.__self__)).nature is Nature.OBJECT:
        if getattr(type(value.__self__), value.__name__, None) is value.__func__:
            return Recipe(method, (value.__self__, value.__name__))
        return Recipe(MethodType, (value.__func__, value.__self__))
    return pickled_recipe(value) if type(value) is partial else None


def is_masked(value: Any) -> bool:
    return type(value).__module__.startswith("numpy.ma")  # `np.ma` itself is slow to import


def recipe_of(value: Any) -> Recipe | None:
    """Return how a file makes a value again, or None if nothing can."""
    if (recipe := own_recipe(value)) is not None:
        return recipe
    if is_masked(value):
        return Recipe(masked_array, (value.data, np.ma.getmaskarray(value), value.fill_value))
    if isinstance(value, np.dtype) and not value.hasobject:
        return Recipe(dtype, (np.lib.format.dtype_to_descr(value),))
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        form = np.lib.format.dtype_to_descr(value.dtype)
        return Recipe(array, (form, value.shape if isinstance(value, np.ndarray) else None, value.tobytes()))
    if type(value) is np.random.Generator:
        return Recipe(generator, (value.bit_generator.state,))
    if type(value) is np.random.RandomState:
        return Recipe(random_state, (value.get_state(legacy=False),))
    if type(value).__module__ == "zoneinfo" and value.key:
        return Recipe(time_zone, (value.key,))
    if (type(value).__module__, type(value).__name__) == ("itertools", "count"):  # Python 3.14 cannot pickle it
        numbers = [float(each) if "." in each or "e" in each else int(each) for each in repr(value)[6:-1].split(", ")]
        return Recipe(type(value), tuple(numbers))
    return None if callable(value) else pickled_recipe(value)


# The makers of our own. Their arguments may come from a file.


def record(kind: type[Record], values: dict[str, Any]) -> Record:
    if not (isinstance(kind, type) and issubclass(kind, Record)):
        raise TypeError(f"{checks.show(kind)} is no component or event; give its class in using=")
    values = checks.instance(values, "its fields", dict)
    return record_of(
        kind, {name: spec.checked(values.get(name, spec.default)) for name, spec in fields_of(kind).items()}
    )


def method(owner: object, name: str) -> MethodType:
    function = getattr(type(owner), name, None)
    if schema_of(type(owner)).nature is not Nature.OBJECT or not isinstance(function, FunctionType):
        raise TypeError(f"a {type(owner).__name__} has no method {name!r} of a game's own; give it one")
    return MethodType(function, owner)


def object_array(shape: tuple[int, ...], items: list[Any]) -> Array:
    return np.fromiter(checks.instance(items, "its items", list), object, len(items)).reshape(shape)


def array(form: Any, shape: tuple[int, ...] | None, data: bytes) -> Any:
    """With no shape, it is one of numpy's scalars."""
    items = np.frombuffer(data, np.lib.format.descr_to_dtype(form))
    return items.reshape(())[()] if shape is None else items.reshape(shape).copy()


def masked_array(data: Array, mask: Array, fill_value: Any) -> Any:
    return np.ma.MaskedArray(checks.instance(data, "its data", np.ndarray), mask, fill_value=fill_value)


def dtype(form: Any) -> Any:
    return np.lib.format.descr_to_dtype(form)


def generator(state: dict[str, Any]) -> "np.random.Generator":
    return np.random.Generator(_bit_generator(state))


def random_state(state: dict[str, Any]) -> "np.random.RandomState":
    made = np.random.RandomState(_bit_generator(state))
    made.set_state(state)
    return made


def time_zone(key: str) -> Any:
    return importlib.import_module("zoneinfo").ZoneInfo(key)


def _bit_generator(state: dict[str, Any]) -> Any:
    if (name := state["bit_generator"]) not in _BIT_GENERATORS:
        raise ValueError(f"its generator is {checks.show(name)}; give one of {', '.join(_BIT_GENERATORS)}")
    made = getattr(np.random, name)(0)
    made.state = state
    # numpy trusts the position, and would read outside the generator's memory.
    if not 0 <= made.state["state"].get("pos", 0) <= 624 or not 0 <= made.state.get("buffer_pos", 0) <= 4:
        raise ValueError("its generator's position is out of range; restore the file")
    return made


_OWN: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (record, method, object_array, array, masked_array, dtype, generator, random_state, time_zone)
}


def maker_name(make: Any) -> str | None:
    """Return the name by which any file may ask for a maker, or None if it is not one of those."""
    name = getattr(make, "__name__", "")
    if _OWN.get(name) is make:
        return name
    module = getattr(make, "__module__", None)
    return f"{module}.{name}" if module and name in _STANDARD.get(module, ()) else None


def maker_named(name: str) -> Callable[..., Any] | None:
    module, _, last = name.rpartition(".")
    return getattr(importlib.import_module(module), last) if last in _STANDARD.get(module, ()) else _OWN.get(name)


def require_harmless(recipe: Recipe) -> None:
    """Refuse a recipe from a file that could run for ever, fill the memory, or call a function that it holds."""
    name = maker_name(recipe.make)
    first = recipe.arguments[0] if recipe.arguments else None
    holds_iterator = any(isinstance(each, Iterator | range) for each in recipe.arguments)
    if (
        (holds_iterator and name not in _LAZY)
        or (name == "builtins.iter" and len(recipe.arguments) != 1)
        or (name == "builtins.bytearray" and isinstance(first, int))
        or (name == "fractions.Fraction" and not isinstance(first, int))
    ):
        raise ValueError(f"it makes a {recipe.make.__name__} of {checks.show(recipe.arguments)}; restore the file")
