"""Giving a scene's resource a file of its own, so that other scenes can share it."""

from pathlib import Path

from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.folders import is_same_file
from mainframe_ecs.editor.resources import OpenResources


def check_free(document: Document, resource: Resource, path: Path) -> None:
    """Refuse a file that some other resource of the document has."""
    if not is_same_file(resource.path, path):
        document.check_unused(path)


def save_resource(document: Document, resource: Resource, path: Path) -> None:
    """Write a resource to a `.mres`, which the scene refers to from then on. Undoing that leaves the file."""
    check_free(document, resource, path)
    before = _FileLink(document.resources, resource)
    old = resource.path
    document.resources.save(resource, path)
    if resource.path != old:
        with document.history.edit(f"Save {type(resource).__name__} As", before):
            document.edited_resources[resource] = None


class _FileLink:
    """A memento of which file a resource has."""

    def __init__(self, resources: OpenResources, resource: Resource) -> None:
        self._resources = resources
        self._resource = resource
        self._file = resource.path

    def swap(self) -> None:
        file = self._file
        self._file = self._resource.path
        self._resources.link(self._resource, file)
