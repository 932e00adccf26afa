"""Checks that the parts of a world share."""

from typing import Any, TypeVar

from mainframe_ecs.components.schema import checks

Kind = TypeVar("Kind")


def a_class(kind: Any) -> type:
    if not isinstance(kind, type):
        raise TypeError(f"{checks.show(kind)} is not a class; give the component's class, such as Position")
    return kind


def a_function(function: Kind) -> Kind:
    if not callable(function):
        raise TypeError(f"{checks.show(function)} cannot be called; give a function")
    return function


def a_name(name: Any) -> None:
    if not checks.instance(name, "name", str):
        raise ValueError("name is empty; give some text, or None")
