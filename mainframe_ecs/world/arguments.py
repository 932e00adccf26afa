"""Checks that the parts of a world share."""

from typing import TYPE_CHECKING, Any, TypeVar

from mainframe_ecs.components import checks

if TYPE_CHECKING:  # these load when they are first used, which keeps a world quick to import
    pass

Kind = TypeVar("Kind")


def a_class(kind: Any) -> type:
    if not isinstance(kind, type):
        raise TypeError(f"{checks.show(kind)} is not a class; give the component's class, such as Position")
    return kind


def a_function(function: Kind) -> Kind:
    if not callable(function):
        raise TypeError(f"{checks.show(function)} cannot be called; give a function")
    return function
