"""A Godot project: where its files are, and the few settings that change how a scene looks."""

import os
import re
from functools import cached_property
from pathlib import Path

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import find_file, read_text
from mainframe_ecs.formats.godot.syntax import Section, read_sections
from mainframe_ecs.formats.reading import Reading

_MOST_SCANNED = 50_000  # files
_UID = re.compile(rb'\A(?:\[gd_[^\n]*|\[remap\][^\[]*)uid="(uid://\w+)"')
_SETTING = re.compile(r"^([\w/]+)[ \t]*=[ \t]*(true|false|-?[0-9]{1,9}(?:\.[0-9]{1,20})?)", re.MULTILINE)
_FLAGS = {"true": 1, "false": 0}
_HARMLESS = ("resource_name", "resource_local_to_scene", "resource_path")


class Project:
    """Without a project.godot, `res://` may be any folder above the file."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.reading = reading
        self._folders = list(Path(os.path.abspath(path)).parents)
        self._root = next((folder for folder in self._folders if (folder / "project.godot").is_file()), None)
        self.settings = self.read_settings(self._root / "project.godot") if self._root else {}
        self._files: dict[Path, list[Section] | FormatError] = {}
        self._watched: dict[Section, Node] = {}

    def read_settings(self, path: Path) -> dict[str, float]:
        """Return the numbers and flags of a project.godot or an .import file, by their names within their sections."""
        with self.reading.optional(f"the settings in {path.name}"):
            found = _SETTING.findall(read_text(path)) if path.is_file() else []
            return {name: float(_FLAGS.get(value, value)) for name, value in found}
        return {}

    def linked_setting(self, name: str) -> Node:
        """Return a reference to the file that a setting of project.godot names, such as "theme/custom"."""
        path = (self._root or Path()) / "project.godot"
        found = re.search(rf'^{name}[ \t]*=[ \t]*"([^"\n]+)"', read_text(path), re.MULTILINE) if self.settings else None
        if found is None:
            return Node(None, path, name)
        target = self._by_uid.get(found[1]) if found[1].startswith("uid://") else None
        header = Node(
            {"path": f"res://{target.relative_to(path.parent).as_posix()}" if target else found[1]}, path, name
        )
        return Node(Section("ext_resource", header, Node({}, path, name)), path, name)

    def file(self, declared: Section) -> Path:
        """Find the file of an `ext_resource`. Godot finds one that has moved by its uid."""
        link = declared.header["path"]
        name = link.string().removeprefix("res://")
        folders = [self._root] if self._root else self._folders
        if name == link.value:
            folders = [link.path.absolute().parent]
        if found := find_file(name, folders):
            return found
        if (uid := declared.header["uid"].string("")) and (moved := self._by_uid.get(uid)) and moved.is_file():
            return moved
        return self.reading.file(link, folders, name)

    def sections(self, path: Path) -> list[Section]:
        if path not in self._files:
            try:
                self._files[path] = read_sections(path)
            except FormatError as error:
                self._files[path] = error
        if isinstance(found := self._files[path], FormatError):
            raise found.with_traceback(None)
        return found

    def resource(self, link: Node) -> Section:
        """Return the section that a reference leads to, in its own file or another."""
        declared = declaration(link)
        if declared.tag == "sub_resource":
            return declared
        if not path_of(declared).lower().endswith(".tres"):
            name = os.path.basename(path_of(declared))
            raise link.error(f"{name} is not a text resource; in Godot, save it as .tres")
        return self.main_resource(self.file(declared))

    def optional_resource(self, link: Node) -> Section | None:
        """Return None if the reference is not set or, with a warning, if its file cannot be read."""
        if link:
            with self.reading.optional(f"the resource {path_of(declaration(link))!r}"):
                return self.resource(link)
        return None

    def main_resource(self, path: Path) -> Section:
        head, *rest = self.sections(path)
        main = next((each for each in rest if each.tag == "resource"), None)
        if main is None:
            raise head.header.error("the file has no [resource] section; save it again from Godot")
        main.header = head.header
        return main

    def properties(self, section: Section, *harmless: str) -> Node:
        """Return a resource's properties. Those that are never read are warned of, unless they are `harmless`."""
        if section not in self._watched:
            for_editor = [key for key in section.props.mapping() if key.startswith("metadata/_")]
            ignored = {*_HARMLESS, *harmless, *for_editor}
            self._watched[section] = self.reading.watch(section.props, section.type, ignored)
        return self._watched[section]

    @cached_property
    def _by_uid(self) -> dict[str, Path]:
        found = {}
        scanned = 0
        for folder, subfolders, names in os.walk(self._root or os.devnull):
            subfolders[:] = sorted(each for each in subfolders if not each.startswith("."))
            for path in (Path(folder, name) for name in sorted(names)):
                if path.suffix in (".import", ".tres", ".tscn") and path.is_file():
                    with path.open("rb") as file:
                        if uid := _UID.search(file.read(1024)):
                            found[uid[1].decode()] = path.with_suffix("") if path.suffix == ".import" else path
            scanned += len(names)
            if scanned > _MOST_SCANNED:
                break
        return found


def declaration(link: Node) -> Section:
    if not isinstance(link.value, Section):
        raise link.refusal("an ExtResource or a SubResource")
    return link.value


def path_of(declared: Section) -> str:
    """Return the path that an `ext_resource` gives, or "" for a `sub_resource`."""
    return declared.header["path"].string("")
