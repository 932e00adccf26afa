"""The kinds of component that an entity can be given, and the edits that add and remove them."""

import dataclasses
import inspect
import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np

import mainframe_ecs
from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.effect import ScreenEffect
from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.targets import CameraTarget
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.levels.map_object import MapObject, corners_of
from mainframe_ecs.components.physics.bodies import BODY_KINDS
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.shapes import Box, Shape
from mainframe_ecs.components.placement.placement import Placement
from mainframe_ecs.components.schema.annotations import hints_of
from mainframe_ecs.components.schema.fields import REQUIRED, Field
from mainframe_ecs.components.schema.record import public_fields
from mainframe_ecs.components.schema.schema import Nature, is_engine_class, per_class, schema_of
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.component import Component, check_compatible, with_required
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.chunk import Chunk
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.containers import Tabs
from mainframe_ecs.components.ui.control import Control, Rect
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.examples import PLAIN_SHADER, example_of, placeholder
from mainframe_ecs.editor.grips import pair, rect_path
from mainframe_ecs.editor.mementos import TRANSFORM, Components, Rows, array_kinds
from mainframe_ecs.formats.native.definitions import is_engine_component
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.world.world import store_of

_GAME = "The game's components"
_PLAIN = "The game's dataclasses"
_GROUPS = {  # by the folder that a component is in
    **dict.fromkeys(("sprites", "tiles", "canvas", "particles"), "Drawing"),
    "physics": "Physics",
    "animation": "Animation and time",
    "sound": "Sound",
    "ui": "Interface",
}
_OTHERS = "Other"
_NOT_OFFERED = (Component, Chunk, Rect, Drawing)  # layers make chunks, the layout a Rect, and code a Drawing
# The fields that only a running game, or another editor, fills in.
_RESULTS = {
    "AnimatedSprite": "frame_progress",
    "AnimationPlayer": "time",
    "CharacterBody": "on_floor on_wall on_ceiling floor_normal wall_normal real_velocity platform_velocity",
    "Joint": "force torque angle travel",
    "MapObject": "id",
    "RayCast": "hit point normal fraction on_tile cell",
    "TextField": "caret selection",
    "VisibilityNotifier": "shown on_screen",
}
# What the engine's plain values would say of their fields, if they were declared as components are.
_LENGTH: dict[str, Any] = {"unit": "pixels", "low": 0.01}
_SHAPE_FIELDS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("size", "radius", "height"), _LENGTH),
    **{name: {"unit": "pixels"} for name in ("offset", "start", "end")},
    "rotation": {"unit": "radians"},
    "points": {"unit": "pixels", "hint": tuple[tuple[float, float], ...]},
}
_USUAL_RECT = (-8.0, -8.0, 16.0, 16.0)


@cache
def engine_kinds() -> list[type]:
    """Return the engine's components. Being public is all that one needs to be offered."""
    public = [getattr(module, name) for module in (mainframe_ecs, mainframe_ecs.ui) for name in vars(module)["__all__"]]
    kinds = [each for each in public if isinstance(each, type) and is_engine_component(each)]
    return sorted({*kinds, MapObject}.difference(_NOT_OFFERED), key=lambda each: each.__name__)


def grouped(game_kinds: Sequence[type]) -> dict[str, list[type]]:
    """Return the kinds by heading. A game's dataclasses come last, since many of them are not meant for entities."""
    groups: dict[str, list[type]] = {name: [] for name in (_GAME, *_GROUPS.values(), _OTHERS, _PLAIN)}
    for kind in game_kinds:
        groups[_GAME if issubclass(kind, Component) else _PLAIN].append(kind)
    for kind in engine_kinds():
        groups[_GROUPS.get(kind.__module__.split(".")[2], _OTHERS)].append(kind)
    return groups


@per_class
def summary_of(kind: type) -> str:
    """Return the first paragraph of a class's own docstring, as plain text."""
    return _prose_of(kind).partition("\n\n")[0].replace("\n", " ").replace("`", "")


def _prose_of(kind: type) -> str:
    text = inspect.cleandoc(kind.__doc__ or "")
    return "" if text.startswith(f"{kind.__name__}(") else text  # a dataclass that has none is given its signature


def _description_of(kind: type, name: str) -> str:
    """Return the sentences of a class's docstring that name one of its fields."""
    sentences = re.split(r"(?<=\.)\s+", _prose_of(kind))
    return " ".join(each for each in sentences if f"`{name}`" in each).replace("\n", " ").replace("`", "")


@per_class
def editable_fields_of(kind: type) -> dict[str, Field]:
    """Return the fields of a class that a designer sets, each with its annotation as its `hint`."""
    schema = schema_of(kind)
    hints = hints_of(kind)
    if schema.nature is Nature.CONFIGURABLE:  # its settings have the types of its constructor's arguments
        hints = {name: each.annotation for name, each in inspect.signature(kind).parameters.items()}
    results = [
        name for base in kind.__mro__ if is_engine_class(base) for name in _RESULTS.get(base.__name__, "").split()
    ]
    notes = _SHAPE_FIELDS if issubclass(kind, Shape) else {}
    return {
        name: spec.with_changes(
            hint=spec.hint or hints.get(name), description=spec.description or _description_of(kind, name)
        ).with_changes(**notes.get(name, {}))
        for name, spec in schema.fields.items()
        if name[0] != "_" and not spec.is_derived and name not in results
    }


def kinds_on(document: Document, entity: int) -> list[type]:
    """Return the kinds of an entity's components. Each comes before those that it brings along."""
    store = store_of(document.world)
    kinds = [*array_kinds(store, entity), *store.objects.entities.get(entity, ())]
    return sorted(kinds, key=_place_in_list)


@per_class
def _place_in_list(kind: type) -> tuple[bool, bool, bool, int, str]:
    is_body = kind in (*BODY_KINDS, Collider)
    return is_engine_class(kind), not is_body, kind in (CanvasItem, Control), -len(brought_by(kind)), kind.__name__


@per_class
def brought_by(kind: type) -> frozenset[type[Component]]:
    requires = getattr(kind, "requires", ()) if issubclass(kind, Component) or is_engine_component(kind) else ()
    return with_required(requires)


def needing(kinds: Collection[type], kind: type) -> list[type]:
    """Return those of some kinds that cannot do without another."""
    return [each for each in kinds if kind in brought_by(each)]


def rivals_of(kinds: Collection[type], kind: type) -> list[type]:
    """Return those of some kinds that must go if another comes, as one kind of body does for the next."""
    coming = brought_by(kind) | ({kind} if issubclass(kind, Component) else set())
    rivals = []
    for each in kinds:
        try:
            check_compatible(coming | brought_by(each) | ({each} if issubclass(each, Component) else set()))
        except ValueError:
            rivals.append(each)
    return rivals


def add_component(document: Document, entities: Sequence[int], kind: type) -> None:
    """Give entities a component and what it brings along, in place of any that it cannot be with."""
    world = document.world
    store = store_of(world)
    if not (lacking := [each for each in entities if not world.has(each, kind)]):
        return
    with document.history.edit(f"Add {kind.__name__}") as mementos:
        for entity in lacking:
            kinds = kinds_on(document, entity)
            coming = [kind, *(each for each in brought_by(kind) if each not in kinds)]
            components = [_new_component(document, entity, each) for each in coming]
            mementos.append(Components(store, entity))
            if kind is Tabs:  # which hides all but one of them
                mementos.append(Rows(store, world.children(entity), CanvasItem))
            if rivals := rivals_of(kinds, kind):
                world.remove(entity, *rivals)
            world.add(entity, *components)


def remove_component(document: Document, entities: Sequence[int], kind: type) -> None:
    world = document.world
    if not (having := [each for each in entities if world.has(each, kind)]):
        return
    with document.history.edit(f"Remove {kind.__name__}") as mementos:
        for entity in having:
            if others := needing(kinds_on(document, entity), kind):
                raise ValueError(f"{others[0].__name__} needs {kind.__name__}; remove that first")
            mementos.append(Components(store_of(world), entity))
            world.remove(entity, kind, *([Rect] if kind is Control else []))


def set_form(document: Document, entity: int, form: str) -> None:
    """Give a map object another form, in the box that its outline had."""
    about = document.world.get(entity, MapObject)
    corners = corners_of(about)
    low = complex(corners.real.min(), corners.imag.min())
    size = complex(corners.real.max(), corners.imag.max()) - low
    rect = (*pair(low), *pair(size)) if size.real and size.imag else _USUAL_RECT
    points = about.points if len(about.points) > 2 else tuple(map(pair, rect_path(rect)[:-1].tolist()))
    has_points = form in ("polygon", "polyline")
    rect = (0.0, 0.0, 0.0, 0.0) if has_points or form == "point" else rect
    with document.history.edit("Set MapObject.form", Components(store_of(document.world), entity)):
        document.world.add(entity, dataclasses.replace(about, form=form, rect=rect, points=points * has_points))


def label_of(document: Document, entity: int) -> str:
    """Return an entity's name or, if it has none, what it mainly is."""
    if name := document.world.name(entity):
        return name
    if (about := document.component(entity, MapObject)) is not None:
        return f"({about.class_name or about.form.capitalize()})"
    kinds = (each for each in kinds_on(document, entity) if each not in (*TRANSFORM, CanvasItem, Foreign))
    return f"({next((each.__name__ for each in kinds), 'Group')})"


def unknown_names(foreign: Foreign) -> list[str]:
    """Return the names of what an entity has in its file, and the editor has no class for."""
    data = foreign.data
    fields = [f"{place.partition('/')[2]}.{name}" for place, own in data.get("fields", {}).items() for name in own]
    kind = [data["type"]] if "type" in data else []
    return [*kind, *data.get("components", ()), *data.get("parts", ()), *fields, *data.get("props", ())]


def _new_component(document: Document, entity: int, kind: type) -> object:
    """Return a component that suits an entity: a collider fits its picture, and a path starts where it is."""
    if kind in (Collider, Clip):
        x, y, width, height = _picture_rect(document, entity)
        shape = Box((width, height), offset=(x + width / 2, y + height / 2))
        return Collider(shape) if kind is Collider else Clip((x, y, width, height))
    if kind is PathFollower:
        position = document.component(entity, Position)
        start = np.zeros(2) if position is None else position.xy
        return PathFollower(PathCurve([start, np.add(start, (64, 0))]), speed=32, rotates=False)
    if kind is Placement:
        layers = [each for each, _ in document.world.objects(TileMapLayer) if document.is_in_scene(each)]
        if not layers:
            raise ValueError("a Placement is checked on a layer of tiles; add a layer first")
        return Placement(layers[0])
    return new_component(kind)


def new_component(kind: type) -> object:
    if kind is TileMapLayer:
        return TileMapLayer(TileSet())
    if kind is CameraTarget:
        return CameraTarget(Texture(np.zeros((256, 256, 4), np.uint8)))
    if kind is ScreenEffect:
        return ScreenEffect(Material(PLAIN_SHADER))
    if kind is Text:
        return Text("Text")
    if not issubclass(kind, Component):
        return kind() if is_engine_class(kind) else example_of(kind)
    required = {name: spec for name, spec in public_fields(kind).items() if spec.default is REQUIRED}
    return kind(**{name: _required_value(spec) for name, spec in required.items()})


def _required_value(spec: Field) -> Any:
    kind = spec.holds[0] if spec.holds else int
    value = placeholder((16, 16), (200, 200, 210)) if kind is Texture else example_of(kind)
    if value is None:
        raise ValueError(f"{spec.label} needs a {kind.__name__}, which the editor cannot make; give it a default")
    return value


def _picture_rect(document: Document, entity: int) -> tuple[float, ...]:
    for kind in (Sprite, AnimatedSprite):
        if (sprite := document.component(entity, kind)) is not None and min((rect := sprite.get_rect())[2:]) > 0:
            return tuple(map(float, rect))
    return _USUAL_RECT
