"""Putting a game's own resources, which it lists in `using`, in place of a file's copies of them."""

from typing import Any

from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.descriptions import content_of
from mainframe_ecs.formats.native.resources import CODECS
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.reading import linked_path


def share_resources(file: ValueReader) -> None:
    """A resource is known by the name that `save` gave it, or else by its file, or else by its content."""
    definitions = file.library.definitions
    given = [each for each in definitions.things if isinstance(each, Resource)]
    if not given:
        return
    entries = file.table.entries()
    for key, entry in list(entries.items()):
        own = definitions.named.get(entry["name"].string("")) or _by_path(entry, given)
        if isinstance(own, Resource):
            file.loaded[key, False] = own
            given = [each for each in given if each is not own]
            del entries[key]
    # Those that others hold come first, as a resource that has been read keeps the parts that it was read with.
    for kind, codec in CODECS.items():
        own = [each for each in given if type(each) is kind]
        keys = [key for key, entry in entries.items() if own and entry["type"].value == codec.name]
        saved = {key: file.from_table(file.table[key].holding(key)) for key in keys}
        for likeness in (content_of, _shader_of) if kind is Material else (content_of,):
            _pair_up(file, saved, own, likeness, is_last=kind is not Material or likeness is _shader_of)


def _by_path(entry: Node, given: list[Any]) -> Any:
    if not entry["path"]:
        return None
    path = linked_path(entry["path"])
    return next((each for each in given if getattr(each, "path", None) and each.path.resolve() == path), None)


def _shader_of(material: Material) -> Any:
    """A game changes uniforms as it plays, so their values cannot tell."""
    return material.shader, material.blend, material.unshaded, list(material.uniforms)


def _pair_up(file: ValueReader, saved: dict[str, Any], own: list[Any], likeness: Any, *, is_last: bool) -> None:
    """Pair those that are like each other and like no third, and take them out of `saved` and `own`."""
    if not saved:  # describing a tile set is slow, and a level may link to dozens of files that hold none
        return
    described = {key: likeness(each) for key, each in saved.items()}
    own_described = [(each, likeness(each)) for each in own]
    for resource, description in own_described:
        keys = [key for key in saved if described[key] == description]
        if len(keys) == 1 == [each for _, each in own_described].count(description):
            file.loaded[keys[0], False] = resource
            del saved[keys[0]]
            own.remove(resource)
        elif keys and is_last:
            file.reading.omissions[
                f"the sharing of a {type(resource).__name__} in using=, as several are alike; "
                "give them names in the using= of both save and load"
            ] = 1
