"""Tiled's project file, which has the members of each class and their defaults."""

import os
from contextlib import suppress
from pathlib import Path

from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.formats.tiled.documents import open_document

SUFFIX = ".tiled-project"


def read_classes(path: Path, reading: Reading) -> dict[tuple[str, str], list[Node]]:
    """Return the members of each class of a file's project, by the class's name and a use, such as "object"."""
    classes: dict[tuple[str, str], list[Node]] = {}
    if (project := _find_project(path, reading)) is None:
        return classes
    if project["objectTypesFile"].value:  # where the classes of objects were before Tiled 1.9
        with reading.optional(f"the object types {project['objectTypesFile'].value!r}"):
            for each in open_document(reading.file(project["objectTypesFile"]))["objecttypes"].items():
                members = [_with_default_as_value(member) for member in each["properties"].items()]
                classes |= {(each["name"].string(), use): members for use in ("object", "tile")}
    with reading.optional(f"the classes of {project.path.name}"):
        for each in project["propertyTypes"].items():
            if each["type"].value == "class":
                uses = [use.string() for use in each["useAs"].items()] if each["useAs"] else ["property"]
                classes |= {(each["name"].string(), use): each["members"].items() for use in uses}
    return classes


def _find_project(path: Path, reading: Reading) -> Node | None:
    """Return the nearest project that lies beside a file, or lies above it and lists a folder that holds it."""
    home = path.absolute().parent.resolve()
    for folder in (home, *home.parents):
        found = []
        for name in _projects_in(folder):
            with reading.optional(f"the project {name!r}"):
                project = Node.of_json(folder / name)
                if folder == home or any(home.is_relative_to(linked_path(each)) for each in project["folders"].items()):
                    found.append(project)
        for other in found[1:]:
            reading.omissions.add(f"the classes of {other.path.name}, since {found[0].path.name} is used")
        if found:
            return found[0]
    return None


def _projects_in(folder: Path) -> list[str]:
    with suppress(OSError):  # a folder that cannot be listed
        return sorted(name for name in os.listdir(folder) if name.endswith(SUFFIX))
    return []


def _with_default_as_value(member: Node) -> Node:
    return member.holding(member.mapping() | {"value": (member["default"] | member["value"]).value})
