"""Giving a game's components and prefabs to the objects of a map, by their classes."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Entity, Field
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.schema.schema import Nature, is_engine_class, schema_of
from mainframe_ecs.components.schema.values import given_values, with_values
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.bundle import bundle_of, sort_components
from mainframe_ecs.components.storage.component import Component, check_compatible
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.state.renumbering import SceneCopy
from mainframe_ecs.state.scene import Scene, component_of, details_of, walk

_SLIP = 0.8  # the least likeness of two names, one of which is taken for a slip for the other
_THE_MAPS_OWN = (Position, Rotation, Scale, MapObject)
_SPRITES = (Sprite, AnimatedSprite)


def apply_classes(scene: Scene, classes: Mapping[str, Any], path: object, omissions: Omissions) -> None:
    things = [(node, thing) for node, _ in walk(scene) if (thing := component_of(node, MapObject))]
    for node, thing in things:
        if thing.class_name in classes:
            try:
                _Object(node, thing, omissions).become(classes[thing.class_name])
            except (TypeError, ValueError, KeyError) as error:
                cause = f"it has no property {error}; add one" if isinstance(error, KeyError) else error
                place = f"the {thing.class_name} {node.name or thing.id!r}"
                raise FormatError(f"in {path}, at {place}: {cause}") from error
    for name in dict.fromkeys(thing.class_name for _, thing in things):
        if name not in classes and (close := _slip_for(name, [each for each in classes if isinstance(each, str)])):
            omissions[f"the class {name!r}, which classes= does not have (is it {close!r}?)"] = 1


class _Object:
    """Properties match fields whatever their letter case and underscores."""

    def __init__(self, node: Scene, thing: MapObject, omissions: Omissions) -> None:
        self._node = node
        self._thing = thing
        self._omissions = omissions
        self._properties = {_spelling(name): name for name, value in thing.properties.items() if value is not None}
        self._taken: set[str] = set()  # the spellings of the properties that have gone to fields
        self._unset: dict[str, str] = {}  # the labels of the fields that no property has gone to, by name

    def become(self, recipe: Any) -> None:
        node = self._node
        parts = list(self._parts(recipe))
        scenes = [each for each in parts if isinstance(each, Scene)]
        if len(scenes) > 1:
            raise ValueError("its class has several scenes; give one, which may hold the others")
        if scenes:
            self._instantiate(scenes[0])
        arrays, objects, _ = sort_components(node.components)
        new_arrays, new_objects, _ = sort_components([each for each in parts if not isinstance(each, Scene)])
        node.components = [*(arrays | new_arrays).values(), *(objects | new_objects).values()]
        check_compatible(sort_components(node.components)[2])
        for spelling, name in self._properties.items():
            if spelling not in self._taken and (close := _slip_for(name, self._unset)):
                owner = f"the property {name!r} of a {self._thing.class_name}"
                self._omissions.add(f"{owner}, which no field takes (is it {self._unset[close]}?)")

    def _parts(self, recipe: Any) -> Iterator[object]:
        if isinstance(recipe, list | tuple):
            for each in recipe:
                yield from self._parts(each)
        elif isinstance(recipe, type):
            names = _public_fields(recipe) if issubclass(recipe, Component) else inspect.signature(recipe).parameters
            yield recipe(**self._values_for(recipe, names))
        elif inspect.isroutine(recipe) or (callable(recipe) and type(recipe).__module__ == "functools"):
            yield from self._parts(recipe(self._thing))
        elif isinstance(recipe, str | PurePath) and str(recipe).endswith(".mscene"):
            raise TypeError(f"its class is a path; give the scene, mf.load({str(recipe)!r})")
        elif recipe is not None:
            yield recipe if isinstance(recipe, Component | Scene) else Copier(members=())(recipe)

    def _instantiate(self, scene: Scene) -> None:
        """Make the node the root of a copy of a scene. It keeps its place, and the scene's art replaces its own."""
        node = self._node
        if details_of(scene).snapshot is not None or details_of(scene).count > 1:
            raise ValueError(f"its class is {scene}, which is no single entity; give one that world.pack made of one")
        placed = node.components
        copy = SceneCopy(scene, node)
        details_of(node).unlinked = 0
        node.name = node.name or scene.name
        has_art = any(isinstance(each, _SPRITES) for twin in copy.twins for each in twin.components)
        by_kind = {type(each): each for each in node.components}
        for each in placed:
            kind = type(each)
            if isinstance(each, CanvasItem) and kind in by_kind:
                by_kind[kind] = with_values(by_kind[kind], given_values(each))  # type: ignore[type-var]
            elif kind in _THE_MAPS_OWN or not (kind in by_kind or (has_art and kind in _SPRITES)):
                by_kind[kind] = each
        # A property goes to one of the engine's fields only if no field of the game's has that name.
        for kind in sorted(by_kind.keys() - {*_THE_MAPS_OWN}, key=lambda each: (is_engine_class(each), each.__name__)):
            by_kind[kind] = self._overridden(by_kind[kind])
        node.components = list(by_kind.values())

    def _overridden(self, component: Any) -> object:
        kind = type(component)
        schema = schema_of(kind)
        names = _public_fields(kind) if isinstance(component, Component) else list(schema.state_of(component))
        if is_engine_class(kind):
            names = [name for name in names if _spelling(name) not in self._taken]
        if schema.nature not in (Nature.OBJECT, Nature.CONFIGURABLE) and not isinstance(component, Component):
            return component
        values = self._values_for(kind, names)
        if isinstance(component, Component):
            record = with_values(component, {name: schema.fields[name].checked(each) for name, each in values.items()})
            bundle_of([record], 1)
            return record
        if schema.nature is Nature.CONFIGURABLE:
            for name, each in values.items():
                setattr(component, name, each)
        elif values:
            state = schema.state_of(component)
            for name, each in values.items():
                is_named = isinstance(state[name], Enum) and isinstance(each, str)
                state[name] = _member(type(state[name]), each, f"{kind.__name__}.{name}") if is_named else each
            component = schema.blank() if schema.is_frozen else component  # a frozen one is still the scene's own
            schema.fill(component, state)
        return component

    def _values_for(self, kind: type, names: Collection[str]) -> dict[str, Any]:
        fields = schema_of(kind).fields
        values = {}
        for name in names:
            if (spelling := _spelling(name)) in self._properties:
                self._taken.add(spelling)
                value = self._thing.properties[self._properties[spelling]]
                values[name] = _converted(fields[name], value, kind) if name in fields else value
            elif not is_engine_class(kind):
                self._unset[name] = f"{kind.__name__}.{name}"
        return values


def _public_fields(kind: type[Component]) -> list[str]:
    return [name for name in layout_of(kind).by_name if not name.startswith("_")]


def _converted(spec: Field, value: Any, kind: type) -> Any:
    if issubclass(kind, Component) and isinstance(value, Entity) and not (spec.is_entity or spec.holds):
        raise TypeError(f"{spec.label} is given an object; annotate it as Entity")
    return _member(spec.enum, value, spec.label) if spec.enum and isinstance(value, str) else value


def _member(kind: type[Enum], name: str, label: str) -> Enum:
    members = {_spelling(each.value): each for each in kind if isinstance(each.value, str)}
    members |= {_spelling(each.name): each for each in kind}
    if _spelling(name) not in members:
        raise ValueError(f"{label} is {name!r}; {checks.nearest(name.upper(), kind.__members__)}")
    return members[_spelling(name)]


def _spelling(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def _digits(name: str) -> list[str]:
    return [each for each in name if each.isdigit()]


def _slip_for(name: str, known: Collection[str]) -> str | None:
    """Return the known name that `name` may be a slip for. Names with different numbers, such as Door2, are meant."""
    by_spelling = {_spelling(each): each for each in known if _digits(each) == _digits(name)}
    close = checks.closest(_spelling(name), by_spelling, _SLIP) if name and by_spelling else None
    return None if close is None else by_spelling[close]
