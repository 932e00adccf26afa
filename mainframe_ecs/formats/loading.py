"""`load`: from a file's name to its reader."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.garbage import collection_paused
from mainframe_ecs.components.schema.origins import Reloadable, Trace, tracing
from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS, Sound
from mainframe_ecs.state.scene import Scene, details_of

if TYPE_CHECKING:
    from mainframe_ecs.formats.document import Node
    from mainframe_ecs.formats.reading import Reading

_DOCUMENTS = (".mscene", ".mres", ".tmx", ".tmj", ".tsx", ".tsj", ".world", ".xml", ".json", ".ldtk", ".ldtkl")
_GODOT = (".tscn", ".tres")
IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".svg")
_ASEPRITE = (".ase", ".aseprite")
EDITABLE = _DOCUMENTS + _GODOT + _ASEPRITE + IMAGES
_CURES = {
    **dict.fromkeys((".scn", ".res"), "in Godot, save it as .tscn or .tres"),
    **dict.fromkeys((".tx", ".tj"), "give a map that uses this template"),
}


def load(
    path: str | os.PathLike[str],
    *,
    classes: Mapping[str, Any] | None = None,
    using: Iterable[Any] | Mapping[str, Any] = (),
) -> Any:
    """Read a `Scene` for `world.instantiate` or, from a file that holds one alone, a resource or a recording.

    `classes` says what a map's objects become: for each class, a component class to fill from the object's properties,
    a component, a scene whose fields they override, a function of its `MapObject`, or a list of those. `using` lists
    the plain classes and the functions that a saved scene may name, and a game's resources for it to share.
    """
    from mainframe_ecs.formats.classes import apply_classes
    from mainframe_ecs.formats.reading import Reading

    path = Path(path)
    reading = Reading()
    if classes is not None and not isinstance(classes, Mapping):
        raise TypeError(f"classes is {checks.show(classes)}; give a dict such as {{'Chest': Chest}}")
    using = list(using) if isinstance(using, Iterator) else using  # a reload needs it again
    with tracing(path, using=using) as trace:
        loaded = read_file(path, reading, using)
    if classes and isinstance(loaded, Scene):
        apply_classes(loaded, classes, path, reading.omissions)
    _remember(loaded, trace)
    reading.report(path)
    return loaded


def _remember(loaded: Any, trace: Trace) -> None:
    """Note what a running game is to follow. That is no save game or recording."""
    if isinstance(loaded, Scene):
        if details_of(loaded).snapshot is None:
            trace.gave_level()
    elif isinstance(loaded, Reloadable):
        trace.gave(loaded)
    elif trace.origin.path.suffix.lower() != ".mreplay":
        trace.gave_level()


def read_file(path: Path, reading: "Reading", using: Any) -> Any:
    """Read a file of any kind. The caller reports what was left out."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no file at {path}; check the path, which starts from {Path.cwd()}")
    with collection_paused(), np.errstate(all="ignore"):  # what overflows is refused as infinite
        return _read(path, reading, using)


def _read(path: Path, reading: "Reading", using: Any) -> Any:
    suffix = path.suffix.lower()
    if suffix in IMAGES:
        return reading.image(path)
    if suffix in _ASEPRITE:
        from mainframe_ecs.formats.aseprite.sprites import read_sprite

        return read_sprite(path, reading)
    if suffix in SOUNDS:
        return Sound.load(path)
    if suffix == ".mreplay":
        from mainframe_ecs.formats.replays import load_replay

        return load_replay(path)
    if suffix in _GODOT:
        from mainframe_ecs.formats.godot.scenes import read_godot

        return read_godot(path, reading)
    if suffix not in _DOCUMENTS:
        known = ", ".join(_DOCUMENTS + _GODOT + _ASEPRITE)
        cure = _CURES.get(suffix) or f"give one of {known}, a replay, an image or a sound"
        raise FormatError(f"{path} is of a kind that cannot be loaded; {cure}")
    from mainframe_ecs.formats.tiled.documents import open_document

    root = open_document(path)
    if suffix in (".mscene", ".mres") or root.mapping().keys() >= {"format", "resources"}:
        from mainframe_ecs.formats.native.definitions import Definitions
        from mainframe_ecs.formats.native.reader import read_native

        definitions = Definitions(using)  # a fault in `using` is not the file's
        with root.blamed():
            return read_native(root, reading, definitions)
    with root.blamed():
        return _read_document(root, suffix, reading)


def _read_document(root: "Node", suffix: str, reading: "Reading") -> Any:
    """Go by what it holds, since several editors write .json."""
    keys = root.mapping().keys()
    kind = root["type"].value
    if suffix in (".ldtk", ".ldtkl") or keys & {"defs", "layerInstances"}:
        from mainframe_ecs.formats.ldtk import levels

        is_level = suffix == ".ldtkl" or "layerInstances" in keys
        return levels.read_level(root, reading) if is_level else levels.read_project(root, reading)
    if keys & {"frames", "textures"}:
        from mainframe_ecs.formats.aseprite.sheets import read_sheet

        return read_sheet(root, reading)
    from mainframe_ecs.formats.tiled import maps, worlds

    if kind == "world" or (kind is None and keys & {"maps", "patterns"}):
        return worlds.read_world(root, reading)
    if kind == "map" or (kind is None and "layers" in keys):
        return maps.read_map(root, reading)
    if kind == "tileset" or (kind is None and "tilewidth" in keys):
        return maps.read_tile_set(root, reading)
    raise root.error("it is no map, tile set, level, sprite sheet or scene; give a file that an editor saved")
