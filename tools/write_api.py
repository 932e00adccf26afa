"""Writes docs/api.md from the package's own signatures and docstrings. A test holds the page to this."""

import enum
import functools
import inspect
import types
from pathlib import Path

import public_api

import mainframe_ecs as mf

PAGE = Path(__file__).parents[1] / "docs/api.md"
INTRO = """\
# API reference

Everything that a game may call, as `mf.Name` after `import mainframe_ecs as mf`. What is not here is internal. A
component's fields are also its constructor's keywords. `make docs` writes this page from the source.
"""
# The first folder that a name's module is in decides its section.
SECTIONS = {
    "The world": ("world.world", "schedule", "storage.", "schema.fields", "schema.record", "transforms."),
    "Sprites": ("sprites.", "textures."),
    "Tiles": ("tiles.",),
    "Drawing": ("canvas.", "renderer"),
    "Physics": ("physics",),
    "Placement and paths": ("placement.", "footprints", "navigation"),
    "The loop, input, time and sound": ("loop", "input", "tim", "easing", "sound.", "recording"),
    "Files": ("formats.", "state.", "levels."),
    "Testing": ("testing.",),
    "Errors and warnings": ("errors",),
}
PROPERTIES = property | functools.cached_property | types.GetSetDescriptorType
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
    text = "EMPTY" if value is mf.EMPTY else repr(value)
    return text if len(text) < 40 and "<" not in text else "..."


def signature(parameters):
    parts = []
    starred = False
    for each in parameters:
        if each.kind is each.KEYWORD_ONLY and not starred:
            parts.append("*")
        starred |= each.kind in (each.KEYWORD_ONLY, each.VAR_POSITIONAL)
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        if not each.name.startswith("_"):
            parts.append(stars + each.name + ("" if each.default is each.empty else f"={shown(each.default)}"))
    return f"({', '.join(parts).removesuffix(', *')})"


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
            called = signature(public_api.method_parameters(kind, name, member))
            lines.append(f"- `{owner}{name}{called}` {summary(getattr(kind, name))}")
        elif isinstance(member, PROPERTIES) and member.__doc__:
            lines.append(f"- `{name}` {summary(member)}")
        elif issubclass(kind, mf.Component) and name in kind._fields:
            default = kind._fields[name].default
            default = tuple(default.tolist()) if getattr(default, "ndim", 0) else default
            attributes.append(name + ("" if shown(default) == "..." else f"={shown(default)}"))
        else:
            attributes.append(name)
    return attributes, [line.rstrip() for line in lines]


def entry(title, thing):
    if not inspect.isclass(thing):
        return [f"### {title}", f"`{title}{signature(public_api.parameters(thing))}` {summary(thing)}"]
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
        opening = f"`{title}{signature(public_api.parameters(thing))}`"
    listed = ", ".join(f"`{each}`" for each in attributes)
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
