"""Writes docs/api.md from the package's own signatures and docstrings. A test holds the page to this."""

import enum
import functools
import inspect
import re
import types
from pathlib import Path

import declared_types
import public_api

import mainframe_ecs as mf
from mainframe_ecs.components.schema import loose_types
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.schema.settings import Setting

PAGE = Path(__file__).parents[1] / "docs/api.md"
INTRO = """\
# API reference

Everything that a game may call, as `mf.Name` after `import mainframe_ecs as mf`. What is not here is internal. A
component's fields are also its constructor's keywords. `make docs` writes this page from the source.

A call that shows no result returns None, and an argument that shows no type is described with its call. These names
stand for several forms:

| Type | Is |
| --- | --- |
| `Array` | A numpy array |
| `Coords`, `Rect` | A cell's `(x, y)`, and `(x, y, width, height)` in cells |
| `Filter` | One class of component, or several |
| `Kind`, `Signal` | The class of component or of event that was passed |
| `Records[Signal]` | Events, as a record array |
| `Watcher` | A function of an array of ids |
"""
LOOSE_TYPES = re.findall(r"(\w+): TypeAlias = Any  # (.*)", inspect.getsource(loose_types))
INTRO += "".join(f"| `{name}` | {text[0].upper()}{text[1:]} |\n" for name, text in LOOSE_TYPES)
# The first folder that a name's module is in decides its section.
SECTIONS = {
    "The world": ("world.world", "schedule", "storage.", "schema.fields", "schema.record", "transforms."),
    "Sprites": ("sprites.", "textures."),
    "Tiles": ("tiles.",),
    "Drawing": ("canvas.", "renderer"),
    "The interface": ("ui.", "world.ui"),
    "Physics": ("physics",),
    "Placement and paths": ("placement.", "footprints", "navigation"),
    "The loop, input, time and sound": ("loop", "input", "tim", "lifetime", "easing", "sound.", "recording"),
    "Scripts and tweens": ("scripts.", "tweens"),
    "Keyframes and curves": ("animation.",),
    "Particles": ("particles.",),
    "Files": ("formats.", "state.", "levels."),
    "Testing": ("testing.",),
    "Errors and warnings": ("errors",),
}
PROPERTIES = property | functools.cached_property | types.GetSetDescriptorType
# What a setting holds, by the name of its check.
CHECKED_TYPES = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "positive": "float",
    "pair": "Point",
    "color": "ColorLike",
}
CONSTANTS = """\
## Constants

| Name | Is |
| --- | --- |
| `CELL` | The dtype of an array of cells: `source`, `atlas_x`, `atlas_y` and `alternative` |
| `EMPTY` | The cell that has no tile |
| `FLIP_H`, `FLIP_V`, `TRANSPOSE` | Flags in a cell's `alternative` |
| `Vec2`, `Color`, `Entity` | Types for a component's fields: a pair, RGBA from 0 to 1, and an id |
"""


def shown(value):
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if type(value) is tuple and len(value) > 1:
        return f"({', '.join(map(shown, value))})"
    text = "EMPTY" if value is mf.EMPTY else "..." if value is ... else repr(value)
    return text if len(text) < 40 and "<" not in text else "..."


def typed(name, kind, default=None):
    """Return a parameter or a field as Python writes it."""
    text = f"{name}: {kind}" if kind else name
    return text if default is None else f"{text}{' = ' if kind else '='}{default}"


def signature(parameters, kinds):
    parts = []
    starred = False
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and not starred:
            parts.append("*")
        starred |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if not each.name.startswith("_"):
            default = None if each.default is each.empty else shown(each.default)
            parts.append(typed(stars + each.name, kinds.get(each.name), default))
    result = kinds.get("return")
    return f"({', '.join(parts).removesuffix(', *')}){'' if result in (None, 'None') else f' -> {result}'}"


def call_of(title, thing):
    return f"`{title}{signature(public_api.parameters(thing), declared_types.of_callable(thing))}`"


def field_of(kind, name):
    """Return a field of a component or an event, with its type, its default and its unit."""
    spec = fields_of(kind)[name]
    declared = declared_types.of_attribute(kind, name) or "Any"
    if declared.startswith(("Annotated", "Int32", "Layers", "Sides")):
        declared = ("float" if spec.dtype.kind == "f" else "int") + "".join(f"[{each}]" for each in spec.shape)
    default = shown(tuple(spec.default.tolist()) if getattr(spec.default, "ndim", 0) else spec.default)
    has_default = issubclass(kind, mf.Component) and default != "..."
    text = typed(name, "Entity" if declared == "Id" else declared, default if has_default else None)
    return f"`{text}`" + (spec.unit and f" ({spec.unit})")


def attribute_type(kind, name, member):
    if (declared := declared_types.of_attribute(kind, name)) or not isinstance(member, Setting):
        return declared
    spec = member.field()
    return spec.enum.__name__ if spec.enum else CHECKED_TYPES.get(member.check.__name__)


def summary(thing):
    text = vars(thing).get("__doc__") if inspect.isclass(thing) else thing.__doc__
    is_generated = inspect.isclass(thing) and (text or "").startswith(f"{thing.__name__}(")
    return "" if is_generated else " ".join((text or "").split())


def members(kind):
    """Its plain attributes, and a line for each method and documented property."""
    attributes = []
    lines = []
    for name, member in public_api.members(kind).items():
        if name in ("requires", "dtype"):
            continue
        if public_api.is_method(member):
            owner = f"{kind.__name__}." if public_api.is_class_method(member) else ""
            kinds = declared_types.of_function(declared_types.member_declarations(kind, name))
            called = signature(public_api.method_parameters(kind, name, member), kinds)
            lines.append(f"- `{owner}{name}{called}` {summary(getattr(kind, name))}")
        elif isinstance(member, PROPERTIES) and member.__doc__:
            lines.append(f"- `{typed(name, attribute_type(kind, name, member))}` {summary(member)}")
        elif issubclass(kind, mf.Component | mf.Event) and name in fields_of(kind):
            attributes.append(field_of(kind, name))
        else:
            attributes.append(f"`{typed(name, attribute_type(kind, name, member))}`")
    return attributes, [line.rstrip() for line in lines]


def entry(title, thing):
    if not inspect.isclass(thing):
        return [f"### {title}", f"{call_of(title, thing)} {summary(thing)}"]
    if issubclass(thing, enum.Enum):
        return [f"### {title}", f"{summary(thing)} {', '.join(f'`{each.name}`' for each in thing)}."]
    if issubclass(thing, Exception):
        return [f"### {title}", f"{summary(thing)} Its base is `{thing.__base__.__name__}`."]
    attributes, lines = members(thing)
    opening = ""
    if thing in (mf.Component, mf.Event):
        opening = ""
    elif issubclass(thing, mf.Component | mf.Event):
        opening = "An event." if issubclass(thing, mf.Event) else "A component."
    elif public_api.is_constructed(title):
        opening = call_of(title, thing)
    listed = ", ".join(attributes)
    return [f"### {title}", f"{opening} {summary(thing)}", listed and f"Has {listed}.", "\n".join(lines)]


def page():
    sections = {name: [] for name in SECTIONS}
    for title, thing in sorted(public_api.entries().items(), key=lambda each: (each[0] != "World", each[0].lower())):
        section = next(name for name, marks in SECTIONS.items() if any(f".{m}" in thing.__module__ for m in marks))
        sections[section] += [part.strip() for part in entry(title, thing) if part.strip()]
    parts = [INTRO.strip(), *(part for name, own in sections.items() for part in (f"## {name}", *own)), CONSTANTS]
    return "\n\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
