"""Which files a scene's edited resources came from. An autosave holds those whole, and so forgets their files."""

from pathlib import Path
from typing import NamedTuple

from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.editor.document import Document
from mainframe_ecs.formats.loading import load
from mainframe_ecs.formats.native.resources import ENVELOPE
from mainframe_ecs.formats.native.values_out import unknown_of
from mainframe_ecs.world.world import store_of

_HOLDERS = {
    "TileSet": (TileMapLayer, "tile_set"),
    "SpriteFrames": (AnimatedSprite, "frames"),
    "AnimationLibrary": (AnimationPlayer, "library"),
    "Material": (CanvasItem, "material"),
}


class Link(NamedTuple):
    kind: str
    route: list[int]  # to an entity that uses the resource: from the root down, the place of each among its siblings
    file: str
    stamp: list[int] | None

    @property
    def is_current(self) -> bool:
        """Whether the file is as it was. If it has changed, saving over it would lose that change."""
        return self.stamp is not None and self.stamp == _stamp(Path(self.file))

    def restore(self, document: Document) -> bool:
        if not self.is_current:
            return False
        try:
            entity = document.root
            holder, field = _HOLDERS[self.kind]
            for place in self.route:
                entity = int(document.world.children(entity)[place])
            resource = getattr(document.world.get(entity, holder), field)
            filed = load(self.file)
        except (OSError, ValueError, LookupError):
            return False
        if envelope := unknown_of(filed).get(ENVELOPE):  # its uid, which only its own file has
            unknown_of(resource)[ENVELOPE] = envelope
        document.resources.link(resource, Path(self.file))
        document.edited_resources[resource] = None
        return True


def links_of(document: Document) -> list[Link]:
    links = []
    for resource in document.unsaved_resources():
        if resource.path and (entity := _user_of(document, resource)):
            route = _route(document, entity)
            links.append(Link(type(resource).__name__, route, str(resource.path), _stamp(resource.path)))
    return links


def _user_of(document: Document, resource: Resource) -> int | None:
    world = document.world
    store = store_of(document.world)
    users = [each for each, layer in world.objects(TileMapLayer) if layer.tile_set is resource]
    for kind, field in ((AnimatedSprite, "frames"), (AnimationPlayer, "library"), (CanvasItem, "material")):
        rows = store.select_all(kind)
        users += rows.entities[store.handles.decode(rows.get(field)) == resource].tolist()
    return next(filter(document.is_in_scene, users), None)


def _route(document: Document, entity: int) -> list[int]:
    route = []
    while (parent := document.world.parent(entity)) is not None:
        route.append(document.world.children(parent).tolist().index(entity))
        entity = parent
    return route[::-1]


def _stamp(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns]
