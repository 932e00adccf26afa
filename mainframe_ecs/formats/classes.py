"""Giving a game's components to the objects of a map, by their classes."""

import inspect
from collections.abc import Mapping
from typing import Any

from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.storage.bundle import sort_components
from mainframe_ecs.components.storage.component import Component, check_compatible
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.scene import Scene, component_of, walk


def apply_classes(scene: Scene, classes: Mapping[str, Any], path: object) -> None:
    for node, _ in walk(scene):
        if (thing := component_of(node, MapObject)) is None or thing.class_name not in classes:
            continue
        try:
            arrays, objects, _ = sort_components(node.components)
            new_arrays, new_objects, _ = sort_components(_components(classes[thing.class_name], thing))
            node.components = [*(arrays | new_arrays).values(), *(objects | new_objects).values()]
            check_compatible(sort_components(node.components)[2])
        except (TypeError, ValueError, KeyError) as error:
            cause = f"it has no property {error}; add one" if isinstance(error, KeyError) else error
            raise FormatError(f"in {path}, at the {thing.class_name} {node.name or thing.id!r}: {cause}") from error


def _components(recipe: Any, thing: MapObject) -> list[object]:
    if isinstance(recipe, list | tuple):
        return [each for part in recipe for each in _components(part, thing)]
    if isinstance(recipe, type):
        return [_from_properties(recipe, thing)]
    if inspect.isroutine(recipe) or (callable(recipe) and type(recipe).__module__ == "functools"):
        return _components(recipe(thing), thing)
    return [] if recipe is None else [recipe if isinstance(recipe, Component) else Copier(int)(recipe)]


def _from_properties(kind: type, thing: MapObject) -> object:
    """Properties match fields whatever their letter case and underscores."""
    names = kind._public if issubclass(kind, Component) else inspect.signature(kind).parameters
    by_spelling = {_spelling(name): value for name, value in thing.properties.items() if value is not None}
    values = {name: by_spelling[_spelling(name)] for name in names if _spelling(name) in by_spelling}
    for name, value in values.items() if issubclass(kind, Component) else ():
        spec = kind._fields[name]  # type: ignore[attr-defined]
        if isinstance(value, Entity) and not (spec.is_entity or spec.holds):
            raise TypeError(f"{spec.label} is given an object; annotate it as Entity")
        if spec.enum and isinstance(value, str):
            members = {_spelling(each.name): each for each in spec.enum}
            if _spelling(value) not in members:
                raise ValueError(f"{spec.label} is {value!r}; {checks.nearest(value.upper(), spec.enum.__members__)}")
            values[name] = members[_spelling(value)]
    return kind(**values)


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
