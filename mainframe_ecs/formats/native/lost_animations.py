"""A scene may name an animation that has since been renamed or removed in the file that holds it."""

from typing import Any

from mainframe_ecs.components.schema.record import Record, fields_of
from mainframe_ecs.components.schema.schema import is_engine_class
from mainframe_ecs.components.schema.values import given_values, with_values
from mainframe_ecs.formats.reading import Omissions

_NAMES = ("animation", "autoplay")


def without_lost_animations(component: Any, omissions: Omissions) -> Any:
    """Return a flipbook or a player with the default in place of each such name, and anything else as it is."""
    if not (isinstance(component, Record) and is_engine_class(type(component))):
        return component
    values = given_values(component)
    source = values.get("frames", values.get("library"))
    if source is None or not hasattr(source, "has_animation"):  # the rows of a batch may each have their own
        return component
    defaults = {}
    for field in _NAMES:
        name = values.get(field)
        default = fields_of(type(component))[field].default
        if isinstance(name, str) and name != default and not source.has_animation(name):
            omissions[f"the animation {name!r}, which {source!r} no longer has; choose another"] = 1
            defaults[field] = default
    return with_values(component, defaults) if defaults else component
