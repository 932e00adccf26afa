"""Checked attributes for resources and object components."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, overload

from mainframe_ecs.components.schema import checks

Value = TypeVar("Value")


class Editable(Protocol):
    def _edited(self) -> None: ...


class Setting(Generic[Value]):
    """An attribute that `check(value, name, *limits)` vets, and whose owner hears of each change."""

    def __init__(self, check: Callable[..., Value], *limits: Any) -> None:
        self._check = check
        self._limits = limits

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    if TYPE_CHECKING:  # without a real one, Python reads the owner's `__dict__` itself, at an attribute's speed

        @overload
        def __get__(self, owner: None, kind: type) -> "Setting[Value]": ...
        @overload
        def __get__(self, owner: Editable, kind: type) -> Value: ...
        def __get__(self, owner: Editable | None, kind: type) -> Any: ...

    def __set__(self, owner: Editable, value: Any) -> None:
        checked = self._check(value, self._name, *self._limits)
        changed = owner.__dict__.get(self._name, checked) != checked
        owner.__dict__[self._name] = checked
        if changed:
            owner._edited()


class Strict:
    """Refuses a public attribute that the class does not define, since a misspelt setting would do nothing."""

    if not TYPE_CHECKING:  # or a type checker would allow any attribute

        def __setattr__(self, name, value):
            kind = type(self)
            if name[0] != "_" and not hasattr(kind, name) and kind.__module__.startswith("mainframe_ecs."):
                known = [each for each in dir(kind) if hasattr(getattr(kind, each), "__set__") and each[0] != "_"]
                raise AttributeError(f"{kind.__name__} has no setting {name!r}; {checks.nearest(name, known)}")
            super().__setattr__(name, value)
