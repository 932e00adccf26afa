"""Checked attributes for resources and object components."""

from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar, overload

Value = TypeVar("Value")


class Editable(Protocol):
    def _edited(self) -> None: ...


class Setting(Generic[Value]):
    """An attribute that `check(value, name, *limits)` vets, and whose owner hears of each change."""

    def __init__(self, check: Callable[..., Value], *limits: Any) -> None:
        self._check, self._limits = check, limits

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, owner: None, kind: type) -> "Setting[Value]": ...
    @overload
    def __get__(self, owner: Editable, kind: type) -> Value: ...
    def __get__(self, owner: Editable | None, kind: type) -> Any:
        return self if owner is None else owner.__dict__[self._name]

    def __set__(self, owner: Editable, value: Any) -> None:
        checked = self._check(value, self._name, *self._limits)
        changed = owner.__dict__.get(self._name, checked) != checked
        owner.__dict__[self._name] = checked
        if changed:
            owner._edited()
