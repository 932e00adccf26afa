"""What a new value starts as, for each type that a field may hold, and the pictures that stand in for art."""

import dataclasses
import math
from collections.abc import Callable
from enum import Enum
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from mainframe_ecs.components.animation.animation import AnimationLibrary
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.particles.points import EmissionPoints
from mainframe_ecs.components.particles.ramps import Gradient, Ramp
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment, Shape
from mainframe_ecs.components.placement.rules import ClearOf, NextTo, OnTile, WithinBounds
from mainframe_ecs.components.schema.annotations import Entity, bare, hints_of
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.schema import is_engine_class, schema_of
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.ui.theme import Style
from mainframe_ecs.editor.grips import pair

Rgb = tuple[int, int, int]
PLAIN_SHADER = "fn fragment(pixel: Pixel) -> vec4f {\n    return pixel.color;\n}\n"
SHAPES: tuple[type[Shape], ...] = (Box, Circle, Capsule, Polygon, Segment)
_BORDER_SHADE = 0.55


def placeholder(size: tuple[int, int], color: Rgb, *, radius: float = 2, has_eyes: bool = False) -> Texture:
    """Return a rounded box with a dark border."""
    width, height = size
    y, x = np.indices((height, width)) + 0.5
    across = np.maximum(abs(x - width / 2) - (width / 2 - radius), 0)
    down = np.maximum(abs(y - height / 2) - (height / 2 - radius), 0)
    depth = radius - np.hypot(across, down)
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[depth > 0] = *(round(each * _BORDER_SHADE) for each in color), 255
    pixels[depth > 1] = *color, 255
    if has_eyes:
        pixels[5:8, [width // 2 - 1, width // 2, width // 2 + 3, width // 2 + 4]] = 25, 25, 40, 255
    return Texture(pixels)


def empty_frames() -> SpriteFrames:
    frames = SpriteFrames()
    frames.add_animation("default")
    return frames


def shape_in_box(kind: type, low: complex, high: complex) -> Shape:
    """Return a shape that fills a box as well as its kind can."""
    width, height = (max(each, 1) for each in pair(high - low))
    offset = pair((low + high) / 2)
    x, y = width / 2, height / 2
    if kind is Circle:
        return Circle(min(x, y), offset=offset)
    if kind is Capsule:
        return Capsule(min(x, y), height, offset=offset)
    if kind is Polygon:
        return Polygon([(-x, -y), (x, -y), (x, y), (-x, y)], offset=offset)
    return Segment((-x, 0), (x, 0), offset=offset) if kind is Segment else Box((width, height), offset=offset)


_MAKERS: dict[object, Callable[[], Any]] = {
    **{kind: kind for kind in (bool, int, float, str, list, tuple, dict, set, Entity, TileSet, Material)},
    AnimationLibrary: AnimationLibrary,
    SpriteFrames: empty_frames,
    Shape: lambda: Box((16, 16)),
    PathCurve: lambda: PathCurve([(0, 0), (64, 0)]),
    Ramp: lambda: Ramp([1, 0]),
    Gradient: lambda: Gradient([(1, 1, 1, 1), (1, 1, 1, 0)]),
    EmissionPoints: lambda: EmissionPoints([(0, 0)]),
}
_WHITE = (1.0, 1.0, 1.0, 1.0)
# The engine's fields that may be None, and whose annotations do not say what else.
_OPTIONAL_COLORS = {
    **{f"Style.{name}": _WHITE for name in ("border", "tint", "text_color")},
    **{f"Theme.{name}": (0.15, 0.16, 0.2, 1.0) for name in ("surface", "background")},
    "Style.fill": (0.15, 0.16, 0.2, 1.0),
    "Theme.text": _WHITE,
    "Theme.accent": (0.3, 0.55, 1.0, 1.0),
}
_OPTIONAL = _OPTIONAL_COLORS | {
    **{f"Style.{name}": (0.0, 0.0, 0.0, 0.0) for name in ("region", "margins", "padding")},
    "Style.border_width": 1.0,
    "Theme.font_size": 16.0,
    "WithinBounds.rect": (0, 0, 16, 16),
    "Text.width": 200.0,
    "Text.weight": 700.0,
    "Text.right_to_left": True,
}
_NO_LIMIT = 1e7
_RULES: list[Callable[[], object]] = [WithinBounds, partial(OnTile, ""), ClearOf, partial(NextTo, 1)]


def can_make(kind: type) -> bool:
    return kind in _MAKERS


def new_resource(spec: Field, kind: type) -> object:
    return Material(PLAIN_SHADER) if spec.label == "ScreenEffect.material" else _MAKERS[kind]()


def is_unlimited_by_default(spec: Field) -> bool:
    is_numeric = isinstance(spec.default, float | np.ndarray) and spec.dtype.kind == "f"
    return is_numeric and bool((np.abs(spec.default) >= _NO_LIMIT).all())


def first_limit(spec: Field, view: tuple[float, ...]) -> Any:
    """Return a limit to start from. `view` is the left, top, right and bottom of what the editor shows."""
    if spec.shape == (4,):
        left, top, right, bottom = view
        return np.round(np.add(view, np.array([1, 1, -1, -1]) * min(right - left, bottom - top) / 8))
    if spec.shape:
        return np.array([-1, 1]) * (math.pi / 4 if spec.unit == "radians" else 32)
    return min(100 if spec.unit == "pixels" else 1e5, spec.high)


def item_hints(hint: Any) -> tuple[Any, ...]:
    """Return the type of a collection's items or, of a tuple with a fixed length, that of each."""
    listed = [each for each in options_of(bare(hint)) if get_origin(each) in (list, tuple, set, frozenset)]
    return tuple(each for each in get_args(listed[0]) if each is not ...) if listed else ()


def next_items(spec: Field, items: list[Any]) -> list[Callable[[], object]]:
    """Return the ways to make one more item for a list."""
    if spec.label == "Placement.rules":
        return _RULES
    if spec.label == "Theme.styles":
        return [
            lambda: (next(each for each in ("button", "panel", "button:hover", "") if each not in dict(items)), Style())
        ]
    if items and (isinstance(items[-1], int | float) or type(items[-1]) is tuple):
        last: Any = items[-1]
        is_point = type(last) is tuple and list(map(type, last)) == [float, float]
        return [lambda: (last[0] + 16, last[1]) if is_point else last]
    hint: Any = next(iter(item_hints(spec.hint)), type(items[-1]) if items else None)
    return [] if hint is None or not can_start(hint) else [partial(example_of, hint)]


@cache
def can_start(hint: Any) -> bool:
    return example_of(hint) is not None


def is_color(spec: Field) -> bool:
    is_noted = get_origin(spec.hint) is Annotated and "color" in get_args(spec.hint)
    return spec.is_color or is_noted or spec.label in _OPTIONAL_COLORS


def is_optional(spec: Field) -> bool:
    if spec.label in _OPTIONAL or NoneType in options_of(spec.hint):
        return True
    return spec.holds is not None and spec.default is None


def options_of(hint: Any) -> tuple[Any, ...]:
    """Return the types that an annotation allows."""
    hint = get_args(hint)[0] if get_origin(hint) is Annotated else hint
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def example_for(spec: Field) -> Any:
    """Return a value other than None that a field may hold, or None if the editor can make none."""
    if spec.label in _OPTIONAL:
        return _OPTIONAL[spec.label]
    value = example_of(spec.hint)
    return type(value)(min(max(value, spec.low), spec.high)) if type(value) in (int, float) else value


def example_of(hint: Any, within: tuple[type, ...] = ()) -> Any:
    """Return a new value of a type, or None if the editor can make none. `within` are the classes being made."""
    if get_origin(hint) is Annotated and (lengths := [each for each in get_args(hint) if type(each) is int]):
        return (float("color" in get_args(hint)),) * lengths[0]
    hint = options_of(bare(hint))[0]
    arguments = get_args(hint)
    kind = get_origin(hint) or hint
    if kind is Literal:
        return arguments[0]
    if kind is tuple and arguments and ... not in arguments:
        return tuple(example_of(each, within) for each in arguments)
    if kind in _MAKERS:
        return _MAKERS[kind]()
    if not isinstance(kind, type) or kind in within:
        return None
    if issubclass(kind, Enum):
        return next(iter(kind), None)
    if issubclass(kind, Shape):
        return shape_in_box(kind, -8 - 8j, 8 + 8j)
    return _dataclass(kind, (*within, kind)) if dataclasses.is_dataclass(kind) else None


def _dataclass(kind: Any, within: tuple[type, ...]) -> Any:
    """A game's constructor may refuse empty values, so it only runs if it needs no arguments."""
    hints = hints_of(kind)
    values = {}
    is_complete = True
    for each in dataclasses.fields(kind):
        if each.default_factory is not dataclasses.MISSING:
            values[each.name] = each.default_factory()
        elif each.default is not dataclasses.MISSING:
            values[each.name] = each.default
        else:
            is_complete &= not each.init
            values[each.name] = (
                None if NoneType in options_of(hints[each.name]) else example_of(hints[each.name], within)
            )
    if is_complete or is_engine_class(kind):
        return kind() if is_complete else None
    made = schema_of(kind).blank()
    schema_of(kind).fill(made, values)
    return made
