"""The components given to one spawn, add or set: sorted by kind and checked before anything changes."""

from collections.abc import Iterable
from typing import Any

from mainframe_ecs.components import checks
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import filed_under

Kinds = frozenset[type[Component]]


class Bundle:
    def __init__(self, components: Iterable[object], count: int) -> None:
        arrays, self.objects, self.kinds = sort_components(components)
        self.arrays = {kind: _checked_values(component, count) for kind, component in arrays.items()}


def sort_components(components: Iterable[object]) -> tuple[dict[type[Component], Component], dict[type, object], Kinds]:
    """The array components, the objects, and all the array components that they come to."""
    arrays: dict[type[Component], Component] = {}
    objects: dict[type, object] = {}
    for component in components:
        _require_component(component)
        kind = component._kind if isinstance(component, Component) else filed_under(type(component))
        if kind in arrays or kind in objects:
            raise ValueError(f"{kind.__name__} is given twice; an entity has one component of each type")
        if isinstance(component, Component):
            arrays[component._kind] = component
        else:
            objects[kind] = component
    brought = [kind for each in objects.values() if isinstance(each, ObjectComponent) for kind in each.requires]
    return arrays, objects, with_required([*arrays, *brought])


def with_required(kinds: Iterable[type[Component]]) -> Kinds:
    found: set[type[Component]] = set()
    waiting = list(kinds)
    while waiting:
        if (kind := waiting.pop()) not in found:
            found.add(kind)
            waiting.extend(kind.requires)
    return frozenset(found)


def check_compatible(kinds: Kinds) -> None:
    for kind in kinds:
        for rival in kind._excludes:
            if rival is not kind and rival in kinds:
                first, second = sorted([kind.__name__, rival.__name__])
                raise ValueError(f"an entity cannot have both {first} and {second}; put one on a child entity")


def _is_plain_data(kind: type) -> bool:
    return kind.__module__ in ("builtins", "numpy") and kind is not object


def _require_component(component: object) -> None:
    if isinstance(component, type):
        raise TypeError(f"{component.__name__} is a class; give an instance, {component.__name__}(...)")
    if not isinstance(component, Component) and (isinstance(component, Record) or _is_plain_data(type(component))):
        raise TypeError(
            f"{checks.show(component)} is not a component; give instances such as Position((0, 0)), "
            "each as its own argument"
        )


def _checked_values(component: Component, count: int) -> dict[str, Any]:
    values = dict(component._row_values())
    for name, spec in component._fields.items():
        spec.require_rows(values[name], count)
    component._validate(values)
    return values
