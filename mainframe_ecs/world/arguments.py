"""Checks that the parts of a world share."""

from typing import Any

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.events import Event


def a_class(kind: Any) -> type:
    if not isinstance(kind, type):
        raise TypeError(f"{checks.show(kind)} is not a class; give the component's class, such as Position")
    return kind


def an_event_class(kind: Any) -> type[Event]:
    if not (isinstance(kind, type) and issubclass(kind, Event)):
        raise TypeError(f"{checks.show(kind)} is not an event class; give a subclass of Event")
    return kind


def a_name(name: Any) -> None:
    if not checks.instance(name, "name", str):
        raise ValueError("name is empty; give some text, or None")
