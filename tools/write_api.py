"""Writes docs/api.md from the package's own signatures and docstrings. A test holds the page to this."""

import enum
import functools
import inspect
import re
from pathlib import Path

import mainframe_ecs as mf
from mainframe_ecs.systems.canvas.frame import RenderStats

PAGE = Path(__file__).parents[1] / "docs/api.md"
INTRO = """\
# API reference

Everything that a game may call, as `mf.Name` after `import mainframe_ecs as mf`. What is not here is internal. A
component's fields are also its constructor's keywords. `make docs` writes this page from the source.
"""
# The first folder that a name's module is in decides its section.
SECTIONS = {
    "The world": ("world.", "schedule", "storage.", "transform"),
    "Sprites": ("sprites.", "texture"),
    "Tiles": ("tiles.",),
    "Drawing": ("canvas.", "renderer"),
    "Physics": ("physics",),
    "Placement and paths": ("placement.", "footprints", "navigation"),
    "The loop, input, time and sound": ("window.", "input", "tim", "easing", "sound.", "replays."),
    "Files": ("formats.", "scenes.", "map_object"),
    "Testing": ("testing.",),
    "Errors and warnings": ("errors",),
}
MADE_BY_THE_ENGINE = {
    *("Alarm", "AtlasSource", "FlowField", "Footprint", "Hit", "ImageSource", "PlacementResult", "Recording", "Rule"),
    *("SpriteAnimation", "TerrainSet", "TileData", "Voice", "AsciiLevel", "CapturedEvents", "SeedResults"),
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


def entries():
    """By title: the exported classes and functions, and the classes that a game reaches through them."""
    world, exported = mf.World(), {name: getattr(mf, name) for name in mf.__all__}
    found = {name: each for name, each in exported.items() if f"`{name}`" not in CONSTANTS and name != "testing"}
    found |= {f"testing.{name}": getattr(mf.testing, name) for name in mf.testing.__all__}
    parts = ("stats", "schedule", "viewport", "physics", "input", "audio")
    found |= {f"world.{name}": type(getattr(world, name)) for name in parts}
    return found | {"world.query(...)": type(world.query(mf.Position)), "renderer.stats": RenderStats}


def shown(value):
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if type(value) is tuple and len(value) > 1:
        return f"({', '.join(map(shown, value))})"
    text = "EMPTY" if value is mf.EMPTY else repr(value)
    return text if len(text) < 40 and "<" not in text else "..."


def signature(function, skip=0):
    parts, starred = [], False
    for each in list(inspect.signature(function).parameters.values())[skip:]:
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
    attributes, lines, found = [], [], {}
    for base in reversed([each for each in kind.__mro__ if each.__module__.startswith("mainframe_ecs")]):
        assigned = re.findall(r"(?m)^ {8}((?:self\.\w+(?:, )?)+)(?::[^=\n]+)? = ", inspect.getsource(base))
        found = dict.fromkeys(re.findall(r"self\.(\w+)", " ".join(assigned))) | found
        found |= dict.fromkeys(inspect.get_annotations(base)) | vars(base)
    for name, member in found.items():
        if name.startswith("_") or name in ("requires", "dtype"):
            continue
        if isinstance(member, classmethod):
            lines.append(f"- `{kind.__name__}.{name}{signature(member.__func__, 1)}` {summary(member.__func__)}")
        elif inspect.isfunction(member):
            lines.append(f"- `{name}{signature(member, 1)}` {summary(member)}")
        elif isinstance(member, property | functools.cached_property) and member.__doc__:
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
        return [f"### {title}", f"`{title}{signature(thing)}` {summary(thing)}"]
    if issubclass(thing, enum.Enum):
        return [f"### {title}", f"{summary(thing)} {', '.join(f'`{each.name}`' for each in thing)}."]
    if issubclass(thing, Exception):
        return [f"### {title}", f"{summary(thing)} Its base is `{thing.__base__.__name__}`."]
    (attributes, lines), opening = members(thing), ""
    if thing in (mf.Component, mf.Event):
        opening = ""
    elif issubclass(thing, mf.Component | mf.Event):
        opening = "An event." if issubclass(thing, mf.Event) else "A component."
    elif thing.__name__ in title and not title.startswith("world.") and thing.__name__ not in MADE_BY_THE_ENGINE:
        opening = f"`{title}{signature(thing)}`"
    listed = ", ".join(f"`{each}`" for each in attributes)
    return [f"### {title}", f"{opening} {summary(thing)}", listed and f"Has {listed}.", "\n".join(lines)]


def page():
    sections = {name: [] for name in SECTIONS}
    for title, thing in sorted(entries().items(), key=lambda each: (each[0] != "World", each[0].lower())):
        section = next(name for name, marks in SECTIONS.items() if any(f".{m}" in thing.__module__ for m in marks))
        sections[section] += [part.strip() for part in entry(title, thing) if part.strip()]
    parts = [INTRO.strip(), *(part for name, own in sections.items() for part in (f"## {name}", *own)), CONSTANTS]
    return "\n\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
