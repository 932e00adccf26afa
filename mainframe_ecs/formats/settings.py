"""What belongs to the player: a folder for saves, and a file of bindings, volumes and options."""

import itertools
import os
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.input.controls import current_of
from mainframe_ecs.components.input.keys import checked_key
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FileWarning, FormatError
from mainframe_ecs.components.sound.audio import playlist_of
from mainframe_ecs.components.sound.voice import LOUDEST
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import write_atomically
from mainframe_ecs.formats.native.layout import laid_out
from mainframe_ecs.world import World

FORMAT = 1
USER_DATA = "MAINFRAME_ECS_USER_DATA"  # the variable that moves every game's folder
_UNSAFE = r'[<>:"/\\|?*\x00-\x1f]'  # in a folder's name on some platform
_OPTION_TYPES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Settings(NamedTuple):
    bindings: dict[str, tuple[str, ...]]
    volumes: dict[str, float]
    options: dict[str, Any]


def user_folder(game: str) -> Path:
    """Return the folder for a game's saves and settings, where the platform keeps them. It is made if need be."""
    import platformdirs

    if not (name := re.sub(_UNSAFE, "_", checks.instance(game, "game", str)).strip(" .")):
        raise ValueError(f"game is {game!r}; give the game's name, such as 'Cave Diver'")
    root = os.environ.get(USER_DATA)
    folder = Path(root, name) if root else platformdirs.user_data_path(name, appauthor=False, roaming=True)
    with suppress(OSError):  # the game can still be played, and a save says what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def load_settings(
    world: World, path: str | os.PathLike[str], *, options: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Give a world the bindings and volumes in a file, and return the game's own `options` with the file's values.

    With no file, all stay as they are. So they do with a damaged one, which gives a `FileWarning` and is kept.
    """
    checks.instance(world, "world", World)
    defaults = _checked_options(options or {})
    try:
        found = _read(Path(path), defaults)
    except (FormatError, OSError) as error:
        warnings.warn(FileWarning(f"the default settings are used, because of a problem: {error}"), stacklevel=2)
        return defaults
    feed = current_of(world.input).feed
    for action, keys in found.bindings.items():
        feed.bindings.replace(action, keys)
    feed.note_rebinding()
    for group, volume in found.volumes.items():
        world.audio.add_group(group)
        world.audio.set_volume(group, volume)
    chosen = dict(defaults)
    for name, default in defaults.items():
        value = found.options.get(name, default)
        if type(default) is int and value != int(value):
            cure = f"give the default as {default:.1f} if it may have a fraction"
            message = f"the option {name!r} keeps its default, since {path} has {value}; {cure}"
            warnings.warn(FileWarning(message), stacklevel=2)
        else:
            chosen[name] = type(default)(value)
    return chosen


def save_settings(world: World, path: str | os.PathLike[str], *, options: Mapping[str, Any] | None = None) -> bool:
    """Write a world's bindings and volumes, and the game's own `options`. Whatever else the file has stays in it.

    A damaged file is first renamed, with ".damaged" at its end. A game can be played without its settings, so
    where they cannot be written, this gives a `FileWarning` and returns False.
    """
    checks.instance(world, "world", World)
    own = _checked_options(options or {})
    try:
        _write(world, Path(path), own)
    except OSError as error:
        warnings.warn(FileWarning(f"the settings were not saved, because of a problem: {error}"), stacklevel=2)
        return False
    return True


def _write(world: World, path: Path, own: dict[str, Any]) -> None:
    bindings = current_of(world.input).feed.bindings
    try:
        before = _read(path, own)
    except FormatError:
        _set_aside(path)
        before = Settings({}, {}, {})
    content = {
        "format": FORMAT,
        "type": "Settings",
        "bindings": before.bindings | {action: bindings.with_defaults(action) for action in bindings.keys},
        "volumes": before.volumes | playlist_of(world.audio).volumes,
        "options": before.options | own,
    }
    write_atomically(path, laid_out(content))


def _checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    given = checks.instance(options, "options", Mapping)  # type: ignore[type-abstract]
    # An event's field, such as a slider's value, is a numpy scalar.
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in given.items()}
    for name, value in plain.items():
        checks.instance(name, "an option's name", str)
        if type(value) not in _OPTION_TYPES:
            raise TypeError(f"the option {name!r} is {checks.show(value)}; give a bool, an int, a float or a str")
        if isinstance(value, float):
            checks.number(value, f"the option {name!r}")
    return plain


def _set_aside(path: Path) -> None:
    names = (f"{path.name}.damaged{f'-{number}' * (number > 1)}" for number in itertools.count(1))
    path.rename(next(each for each in map(path.with_name, names) if not each.exists()))


def _read(path: Path, options: Mapping[str, Any]) -> Settings:
    """Read a whole file, or raise. Each of `options` says what type the file's value must have."""
    if not path.exists():
        return Settings({}, {}, {})
    root = Node.of_json(path)
    root["type"].choice({"Settings": True})
    if (version := root["format"].integer(low=1)) > FORMAT:
        raise root["format"].error(f"it is in format {version}, and this version reads {FORMAT}; upgrade the game")
    for key in sorted(root.mapping().keys() - {"format", "type", *Settings._fields}):
        raise root[key].error(f"a settings file has no such part; {checks.nearest(key, Settings._fields)}")
    return Settings(
        {action: _keys(each) for action, each in root["bindings"].entries().items()},
        {group: _volume(each) for group, each in root["volumes"].entries().items()},
        {name: _option(each, options.get(name, each.value)) for name, each in root["options"].entries().items()},
    )


def _keys(node: Node) -> tuple[str, ...]:
    if not node:
        raise node.refusal("a list of keys")
    with node.blamed():
        return tuple([checked_key(each.string()) for each in node.items()])


def _volume(node: Node) -> float:
    with node.blamed():
        return checks.number(node.number(), "the volume", 0, LOUDEST)


def _option(node: Node, like: Any) -> Any:
    kind = type(like)
    if {kind, type(node.value)} in ({float}, {int, float}):
        return node.number()  # a game may well save 1 for an option that was 0.5, or 0.5 for one that was 1
    if type(node.value) is not kind or kind not in _OPTION_TYPES:
        raise node.refusal(_OPTION_TYPES.get(kind, "true, false, a number or text"))
    return node.value
