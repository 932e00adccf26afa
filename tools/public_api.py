"""Describes the public API, and finds what a later description breaks of an earlier one.

To record a release, install it and run this from outside any checkout:

    python tools/public_api.py > tests/releases/VERSION.json

A description maps each name, such as "World.spawn", to the facts about it that a game may rely on. Components are
described by how they behave, so the description does not depend on how the engine declares them.
"""

import argparse
import ast
import ctypes
import dataclasses
import enum
import functools
import inspect
import json
import re
import sys
import types
from pathlib import Path

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.commands import cli
from mainframe_ecs.systems.canvas.frame import RenderStats
from mainframe_ecs.testing import pytest_plugin

CONSTANTS = ("CELL", "EMPTY", "FLIP_H", "FLIP_V", "TRANSPOSE")
FIELD_TYPES = ("Vec2", "Color", "Entity")
MADE_BY_THE_ENGINE = {
    *("Alarm", "AtlasSource", "FlowField", "Footprint", "Hit", "ImageSource", "PlacementResult", "Recording", "Rule"),
    *("SpriteAnimation", "TerrainSet", "TileData", "Voice", "AsciiLevel", "CapturedEvents", "SeedResults"),
    *("EventTrack", "SoundTrack", "ValueTrack"),
    *("Script", "Tween"),
}
PROTOCOLS = ("iter", "len", "getitem", "setitem", "contains", "call", "enter", "exit", "hash")
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def entries():
    """By title: the exported classes and functions, and the classes that a game reaches through them."""
    world = mf.World()
    found = {name: getattr(mf, name) for name in mf.__all__ if name not in (*CONSTANTS, *FIELD_TYPES, "testing", "ui")}
    found |= {f"ui.{name}": getattr(mf.ui, name) for name in mf.ui.__all__}
    found |= {f"testing.{name}": getattr(mf.testing, name) for name in mf.testing.__all__}
    parts = ("stats", "schedule", "viewport", "physics", "input", "audio", "ui")
    found |= {f"world.{name}": type(getattr(world, name)) for name in parts}
    return found | {"world.query(...)": type(world.query(mf.Position)), "renderer.stats": RenderStats}


def is_constructed(title):
    """Whether a game may call the class itself. If only the engine does, its constructor is not public."""
    return not title.startswith(("world.", "renderer.")) and title.rpartition(".")[2] not in MADE_BY_THE_ENGINE


def own_bases(kind):
    """The class and those of its bases that are from the same package, nearest first."""
    package = kind.__module__.partition(".")[0]
    return [base for base in kind.__mro__ if base.__module__.partition(".")[0] == package]


def stub_body(kind):
    """The statements of a compiled class in its module's stub, or None for a class that is written in Python."""
    path = Path(sys.modules[kind.__module__].__file__)
    if path.suffix == ".py":
        return None
    stub = ast.parse(path.with_name(path.name.partition(".")[0] + ".pyi").read_text("utf-8"))
    classes = [each for each in stub.body if isinstance(each, ast.ClassDef) and each.name == kind.__name__]
    return [statement for each in classes for statement in each.body]


def instance_attributes(kind):
    """The names that a class's own methods assign to, or that its stub declares."""
    if (body := stub_body(kind)) is not None:
        return [each.target.id for each in body if isinstance(each, ast.AnnAssign)]
    assigned = re.findall(r"(?m)^ {8}((?:self\.\w+(?:, )?)+)(?::[^=\n]+)? = ", inspect.getsource(kind))
    return re.findall(r"self\.(\w+)", " ".join(assigned))


def members(kind):
    """A class's public members by name, inherited ones included. An attribute that only instances have is None."""
    found = {}
    for base in reversed(own_bases(kind)):
        found = dict.fromkeys(instance_attributes(base)) | found
        found |= dict.fromkeys(inspect.get_annotations(base)) | vars(base)
    return {name: member for name, member in found.items() if not name.startswith("_")}


def is_method(member):
    """True of functions, compiled or not, and of class methods and static methods."""
    is_function = callable(member) and hasattr(type(member), "__get__") and not inspect.isdatadescriptor(member)
    return is_function or isinstance(member, classmethod | types.ClassMethodDescriptorType)


def is_class_method(member):
    return isinstance(member, classmethod | staticmethod | types.ClassMethodDescriptorType)


def parameters(thing):
    """Those of a function or a constructor. An extension type's constructor has none to read, so its stub tells."""
    if inspect.isclass(thing) and isinstance(thing.__init__, types.WrapperDescriptorType):
        for base in own_bases(thing):
            for statement in stub_body(base) or ():
                if isinstance(statement, ast.FunctionDef) and statement.name == "__init__":
                    names = dict(vars(sys.modules[base.__module__]))
                    exec(f"from __future__ import annotations\n{ast.unparse(statement)}", names)
                    return parameters(names["__init__"])[1:]
    return list(inspect.signature(thing).parameters.values())


def method_parameters(kind, name, member):
    return parameters(getattr(kind, name))[0 if is_class_method(member) else 1 :]


def is_settable(kind, member):
    if isinstance(member, property):
        return member.fset is not None
    if inspect.isgetsetdescriptor(member):
        # Python does not say whether a compiled property has a setter, so this reads `d_getset->set`.
        definition = (ctypes.c_void_p * 4).from_address(id(member) + object.__basicsize__)[3]
        return (ctypes.c_void_p * 3).from_address(definition)[2] is not None
    is_frozen = dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen
    return not is_frozen and not issubclass(kind, tuple)


def plain(value):
    """A value as JSON holds it."""
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, np.dtype):
        return [[name, value[name].name] for name in value.names]
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    if value is None or isinstance(value, int | float | str):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return "..." if "<" in repr(value) else repr(value)


def signature(found):
    """For each parameter: its name, its kind and, if it has one, its default."""
    return [
        [each.name, each.kind.name, *([] if each.default is each.empty else [plain(each.default)])]
        for each in found
        if not each.name.startswith("_")
    ]


def accepts(kind, *values, **named):
    try:
        kind(*values, **named)
    except TypeError:
        return False
    return True


@functools.cache
def object_samples():
    """A value for each field that holds an object and has no default."""
    texture = mf.Texture.from_array(np.zeros((1, 1, 4), np.uint8))
    material = mf.Material("fn fragment(pixel: Pixel) -> vec4f { return pixel.color; }")
    samples = {"texture": texture, "material": material, "frames": mf.SpriteFrames()}
    return samples | {"library": mf.AnimationLibrary(), "curve": mf.PathCurve([(0, 0)])}


def record_signature(kind):
    """The constructor of a component or an event, found by trying it."""
    names = [name for name in kind.dtype.names if not name.startswith("_")]
    required = {}
    for name in names:
        if accepts(kind, **required):
            break
        required[name] = object_samples().get(name, np.ones(kind.dtype[name].shape, kind.dtype[name].base)[()])
    values = {name: getattr(kind(**required), name) for name in names}
    described = []
    for count, name in enumerate(names, 1):
        by_name = {other: values[other] for other in required if other not in names[:count]}
        by_position = accepts(kind, *(values[other] for other in names[:count]), **by_name)
        default = [] if name in required else [plain(values[name])]
        described.append([name, "POSITIONAL_OR_KEYWORD" if by_position else "KEYWORD_ONLY", *default])
    return described


def describe_class(title, kind, public):
    """Facts by name for a class and its members. `public` has the classes that count as bases."""
    hidden = [base for base in own_bases(kind) if base not in public]
    facts = {"is": "class", "bases": [base.__name__ for base in kind.__mro__[1:-1] if base not in hidden]}
    facts["protocols"] = [
        name for name in PROTOCOLS if any(vars(base).get(f"__{name}__") for base in kind.__mro__[:-1])
    ]
    described = {title: facts}
    for name, member in members(kind).items():
        if is_method(member):
            role = "class method" if is_class_method(member) else "method"
            described[f"{title}.{name}"] = {"is": role, "parameters": signature(method_parameters(kind, name, member))}
        elif name not in ("requires", "dtype"):
            described[f"{title}.{name}"] = {"is": "attribute", "settable": is_settable(kind, member)}
    if issubclass(kind, enum.Enum):
        facts["bases"] = [name for name in facts["bases"] if name in ("int", "str", "Enum", "Flag")]
        facts["protocols"] = []
        for name, member in kind.__members__.items():
            described[f"{title}.{name}"] = {"is": "constant", "value": plain(member.value)}
    elif issubclass(kind, mf.Component | mf.Event) and kind not in (mf.Component, mf.Event):
        facts["parameters"] = record_signature(kind)
        facts["fields"] = [name for name, *_ in facts["parameters"]]
        facts["requires"] = [each.__name__ for each in getattr(kind, "requires", ())]
        for name in facts["fields"]:
            column = kind.dtype[name]
            described.setdefault(f"{title}.{name}", {})["column"] = [column.base.name, *column.shape]
    elif is_constructed(title) and not issubclass(kind, Exception | mf.Component | mf.Event):
        facts["parameters"] = signature(parameters(kind))
    if issubclass(kind, tuple):
        facts["tuple"] = list(kind._fields)
    return described


def describe_command(title, parser):
    """Facts by name for a command, its flags and its subcommands."""
    described = {title: {"is": "command", "parameters": []}}
    for action in parser._actions:
        if isinstance(action, argparse._HelpAction):
            continue
        if isinstance(action, argparse._SubParsersAction):
            for name, subcommand in action.choices.items():
                described |= describe_command(f"{title} {name}", subcommand)
            continue
        facts = {"is": "argument", "count": action.nargs, "type": getattr(action.type, "__name__", "str")}
        facts["choices"] = action.choices and list(action.choices)
        default = [] if action.required else [plain(action.default)]
        for name in action.option_strings or [action.dest]:
            described[f"{title} {name}"] = facts
            kind = "KEYWORD_ONLY" if action.option_strings else "POSITIONAL_ONLY"
            described[title]["parameters"].append([name, kind, *default])
    return described


def plugin_parser():
    """The flags that the plugin adds to pytest."""
    parser = argparse.ArgumentParser(add_help=False)
    group = types.SimpleNamespace(addoption=parser.add_argument)
    pytest_plugin.pytest_addoption(types.SimpleNamespace(getgroup=lambda name: group))
    return parser


def describe():
    """The installed package's whole public API."""
    found = entries()
    public = list(found.values())
    described = {name: {"is": "constant", "value": plain(getattr(mf, name))} for name in CONSTANTS}
    described |= {name: {"is": "field type"} for name in FIELD_TYPES if hasattr(mf, name)}
    for title, thing in found.items():
        if inspect.isclass(thing):
            described |= describe_class(title, thing, public)
        else:
            described[title] = {"is": "function", "parameters": signature(parameters(thing))}
    return described | describe_command("mainframe-ecs", cli._parser()) | describe_command("pytest", plugin_parser())


def parameter_breaks(old, new):
    """How a call that fitted the `old` parameters may not fit the `new`, or may mean something else."""
    new_positional = [each for each in new if each[1] in POSITIONAL]
    new_by_name = {each[0]: each for each in new if each[1] in ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")}
    kept = []
    for index, (name, kind, *default) in enumerate(old):
        if kind in POSITIONAL:
            now = new_positional[index] if index < len(new_positional) else None
            if now and kind == "POSITIONAL_OR_KEYWORD" and new_by_name.get(name) is not now:
                now = None
        elif kind == "KEYWORD_ONLY":
            now = new_by_name.get(name)
        else:
            now = next((each for each in new if each[1] == kind), None)
        kept.append(now)
        if now is None:
            yield f"the parameter {name} is gone, has moved, or cannot be given as it was"
        elif default and not now[2:]:
            yield f"the parameter {name} has lost its default"
        elif default and now[2:] != default:
            yield f"the default of {name} was {default[0]!r} and is {now[2]!r}"
        elif kind == "VAR_POSITIONAL" and len(new_positional) > index:
            yield f"a new parameter takes the first of *{name}"
    for each in new:
        name, kind, *default = each
        if each not in kept and not default and not kind.startswith("VAR_"):
            yield f"the new parameter {name} has no default"


def fact_breaks(fact, old, new):
    if fact == "parameters":
        yield from parameter_breaks(old, new or [])
    elif fact in ("bases", "protocols", "requires"):
        yield from (f"its {fact} no longer include {each}" for each in old if each not in (new or ()))
    elif fact == "choices":
        if new is not None and (old is None or not set(old) <= set(new)):
            yield f"its choices were {old or 'free'} and are {new}"
    elif fact == "fields":
        if (new or [])[: len(old)] != old:
            yield f"its fields began with {old} and are {new}; add new ones at the end"
    elif fact == "settable":
        if old and not new:
            yield "it can no longer be assigned to"
    elif new != old:
        yield f"its {'kind' if fact == 'is' else fact} was {old!r} and is {new!r}"


def breaks(old, new):
    """A line for each way in which a program that was written against `old` could fail with `new`."""
    found = [f"{name}: it is gone" for name in old if name not in new]
    for name in old.keys() & new.keys():
        for fact, value in old[name].items():
            found += [f"{name}: {each}" for each in fact_breaks(fact, value, new[name].get(fact))]
    return sorted(found)


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in sorted(describe().items())]
    print("{", ",\n".join(lines), "}", sep="\n")
