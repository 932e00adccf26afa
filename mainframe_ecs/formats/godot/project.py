"""A Godot project: where its files are, and the few settings that change how a scene looks."""

import os
import re
from functools import cached_property
from pathlib import Path

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import read_text
from mainframe_ecs.formats.godot.syntax import Section, read_sections
from mainframe_ecs.formats.reading import Reading

_MOST_SCANNED = 50_000  # files


class Project:
    """Without a project.godot, `res://` may be any folder above the file."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.reading = reading
        self._folders = list(Path(os.path.abspath(path)).parents)
        self._root = next((folder for folder in self._folders if (folder / "project.godot").is_file()), None)
        self._settings = read_text(self._root / "project.godot") if self._root else ""
        self._files: dict[Path, list[Section]] = {}

    def setting(self, name: str, default: int) -> int:
        found = re.search(rf"^{name}\s*=\s*([0-9]{{1,9}})", self._settings, re.MULTILINE)
        return int(found[1]) if found else default

    def file(self, declared: Section) -> Path:
        """Of an `ext_resource`. Godot finds a file that has moved by its uid."""
        link = declared.header["path"]
        folders = [self._root] if self._root else self._folders
        try:
            name = link.string().removeprefix("res://")
            return self.reading.file(link, None if name == link.value else folders, name)
        except FormatError:
            if (moved := self._by_uid.get(declared.header["uid"].string(""))) and moved.is_file():
                return moved
            raise

    def sections(self, path: Path) -> list[Section]:
        if path not in self._files:
            self._files[path] = read_sections(path)
        return self._files[path]

    def has_text(self, link: Node) -> bool:
        """Whether a reference is set, and to a resource that can be read. One that cannot is noted as skipped."""
        if isinstance(link.value, Section) and link.value.tag == "ext_resource":
            name = os.path.basename(link.value.header["path"].string(".tres"))
            if not name.lower().endswith(".tres"):
                self.reading.omissions.add(f"{name}, which is not a text resource")
                return False
        return bool(link)

    def resource(self, link: Node) -> Section:
        """The section that a reference leads to, in its own file or another."""
        if not isinstance(link.value, Section):
            raise link.refusal("an ExtResource or a SubResource")
        if link.value.tag == "sub_resource":
            return link.value
        path = self.file(link.value)
        if path.suffix.lower() != ".tres":
            raise link.error(f"{path.name} is not a text resource; in Godot, save it as .tres")
        return self.main_resource(path)

    def main_resource(self, path: Path) -> Section:
        head, *rest = self.sections(path)
        main = next((each for each in rest if each.tag == "resource"), None)
        if main is None:
            raise head.header.error("the file has no [resource] section; save it again from Godot")
        main.header = head.header
        return main

    @cached_property
    def _by_uid(self) -> dict[str, Path]:
        found = {}
        paths = (Path(folder, name) for folder, _, names in os.walk(self._root or os.devnull) for name in sorted(names))
        for path, _ in zip(paths, range(_MOST_SCANNED), strict=False):
            if path.suffix in (".import", ".tres", ".tscn") and path.is_file():
                with path.open("rb") as file:
                    if uid := re.search(rb'\A(?:\[gd_[^\n]*|\[remap\][^\[]*)uid="(uid://\w+)"', file.read(1024)):
                        found[uid[1].decode()] = path.with_suffix("") if path.suffix == ".import" else path
        return found
