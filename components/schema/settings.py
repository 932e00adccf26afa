"""Checked attributes for resources and object components."""

import inspect
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, overload

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Field

Value = TypeVar("Value")


class Editable(Protocol):
    def _edited(self) -> None: ...


class Setting(Generic[Value]):
    """An attribute that `check(value, name, *limits)` vets, and whose owner hears of each change."""

    def __init__(self, check: Callable[..., Value], *limits: Any, unit: str = "", description: str = "") -> None:
        self.check = check
        self._limits = limits
        self._unit = unit
        self._description = description

    def checked(self, value: Any) -> Value:
        return self.check(value, self._name, *self._limits)

    def field(self) -> Field:
        """Describe the setting. Its default is that of the constructor's argument of the same name."""
        argument = inspect.signature(self._owner).parameters.get(self._name)
        has_default = argument is not None and argument.default is not argument.empty
        low, high = -math.inf, math.inf
        if self.check in (checks.number, checks.integer):
            low = self._limits[0] if self._limits else low
            high = self._limits[1] if self._limits[1:] else high
        return Field(
            self._name,
            f"{self._owner.__name__}.{self._name}",
            default=self.checked(argument.default) if argument and has_default else ...,
            enum=self._limits[0] if self.check is checks.choice else None,
            is_color=self.check is checks.color,
            low=math.ulp(0) if self.check is checks.positive else low,
            high=high,
            unit=self._unit,
            description=self._description,
            hint=int if self.check is checks.integer else None,
        )

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner = owner
        self._name = name

    if TYPE_CHECKING:  # without a real one, Python reads the owner's `__dict__` itself, at an attribute's speed

        @overload
        def __get__(self, owner: None, kind: type) -> "Setting[Value]": ...
        @overload
        def __get__(self, owner: Editable, kind: type) -> Value: ...
        def __get__(self, owner: Editable | None, kind: type) -> Any: ...

    def __set__(self, owner: Editable, value: Any) -> None:
        checked = self.check(value, self._name, *self._limits)
        changed = owner.__dict__.get(self._name, checked) != checked
        owner.__dict__[self._name] = checked
        if changed:
            owner._edited()


def settings_of(kind: type) -> dict[str, Setting[Any]]:
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    return {name: each for name, each in members.items() if isinstance(each, Setting)}


class Configurable:
    """An object whose state is its settings, and whatever its class adds to copying, hashing and saving."""


class Strict:
    """Refuses a public attribute that the class does not define, since a misspelt setting would do nothing."""

    if not TYPE_CHECKING:  # or a type checker would allow any attribute

        def __setattr__(self, name, value):
            kind = type(self)
            if name[0] != "_" and not hasattr(kind, name) and kind.__module__.startswith("mainframe_ecs."):
                known = [each for each in dir(kind) if hasattr(getattr(kind, each), "__set__") and each[0] != "_"]
                raise AttributeError(f"{kind.__name__} has no setting {name!r}; {checks.nearest(name, known)}")
            super().__setattr__(name, value)
