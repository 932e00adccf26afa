"""Comparing things by what a file would say of them, so that "the same" means what saving means by it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.schema.resource import Resource, edition_of_resource
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.textures.texture import Texture, options_of
from mainframe_ecs.components.ui.theme import Theme
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.objects import write_loose_object
from mainframe_ecs.formats.native.resources import CODECS, WRITERS
from mainframe_ecs.formats.native.values_out import ValueWriter
from mainframe_ecs.state.digests import digest
from mainframe_ecs.state.scene import Scene


class Describer(ValueWriter):
    """Writes every value in place, with no table. `token` gives what stands for one of the engine's resources."""

    def __init__(self, token: Callable[[Any], Any], like: ValueWriter | None = None) -> None:
        writers = WRITERS | {ObjectComponent: write_loose_object, Scene: lambda scene, out: {}}
        super().__init__(Path.cwd(), writers, like.definitions if like else None)
        self.token = token
        self._numbers: dict[int, tuple[int, Any]] = {}  # of the objects met so far, as they may hold each other

    def restart(self) -> None:
        self._numbers = {}

    def claim(self, component: object) -> bool:
        return True

    def class_name(self, kind: type) -> Any:
        return kind

    def part(self, kind: str, props: dict[str, Any], owner: object) -> OneLine:
        return OneLine(type=kind, props=props)

    def in_table(self, value: Any, write: Callable[[Any], Any], label: str = "", *, can_wait: bool = False) -> Any:
        if isinstance(value, Resource | Scene) and not isinstance(value, Theme):  # equal themes are one value
            return OneLine(res=self.token(value))
        if id(value) in self._numbers:
            return OneLine(again=self._numbers[id(value)][0])
        self._numbers[id(value)] = len(self._numbers), value
        written = OneLine()
        if can_wait:
            self.later(lambda: written.update(write(value)))
        else:
            written.update(write(value))
        return written


def content_of(resource: Any) -> Any:
    """Return something that is equal for resources that are alike, wherever they were read from."""
    if isinstance(resource, Texture):
        return digest(resource), options_of(resource)
    if isinstance(resource, Sound):
        return digest(resource), resource.rate
    if type(resource) not in CODECS:
        return id(resource)
    return type(resource), CODECS[type(resource)].write(resource, Describer(content_of))


def edition_of(resource: Any) -> Any:
    """Return something that is equal until a resource is edited."""
    if isinstance(resource, Material):
        return content_of(resource)
    return edition_of_resource(resource) if isinstance(resource, Resource) else None
