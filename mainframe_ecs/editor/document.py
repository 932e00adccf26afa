"""What is open: a scene in a world that never steps, or one resource."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.schema.resource import Resource, is_edited, matches_file
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.controls import Screen, lay_out, layout_taken_out
from mainframe_ecs.editor.folders import is_same_file
from mainframe_ecs.editor.history import History
from mainframe_ecs.editor.resources import OpenResources
from mainframe_ecs.formats.native.descriptions import edition_of
from mainframe_ecs.formats.native.writer import resource_bytes, scene_bytes
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.scene import Scene, details_of
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of


class Document:
    """The open scene or resource. It is saved at `path`, and came from `source`, which may be another editor's file.

    What is deleted goes under the hidden `trash`, so that undoing brings back the same ids.
    """

    def __init__(self, content: Any = None, source: Path | None = None, resources: OpenResources | None = None) -> None:
        self.resources = resources or OpenResources()
        self.world = World()
        self.history = History(self.resources.editions)
        self.source = source
        self.named_after: Path | None = None  # a file that suggests its name, if it came from none
        self.resource = content if isinstance(content, TileSet | SpriteFrames | Material) else None
        self.edited_resources: dict[Resource, None] = {}
        projection_of(self.world.viewport).is_editing = True
        scene = _as_scene(None if self.resource else content, source)
        details = details_of(scene)
        details.instances = details.instances[details.unlinked :]  # this is the file itself, not an instance of it
        details.unlinked = 0
        self.root = self.world.instantiate(scene)
        self.trash = self.world.spawn(CanvasItem(visible=False))
        lay_out(store_of(self.world))
        # A save game has a clock and resources besides its entities, which saving the scene over it would lose.
        is_own = source and source.suffix.lower() == self.suffix and details.snapshot is None
        self.path = source if is_own else None

    @classmethod
    def open(cls, path: Path, resources: OpenResources) -> "Document":
        path = Path(os.path.abspath(path))
        return cls(resources.load(path), path, resources)

    @property
    def suffix(self) -> str:
        return ".mres" if self.resource else ".mscene"

    @property
    def name(self) -> str:
        return (self.path or self.source or Path("Untitled")).name

    @property
    def suggested_path(self) -> Path:
        return self.path or (self.source or self.named_after or Path.cwd() / "untitled").with_suffix(self.suffix)

    @property
    def screen(self) -> Screen:
        return store_of(self.world).service(Screen)

    def checked_path(self, path: Path) -> Path:
        path = Path(os.path.abspath(path if path.suffix else f"{path}{self.suffix}"))
        if path.suffix.lower() != self.suffix:
            raise ValueError(f"{path.name} is not a name that the editor saves under; end it in {self.suffix}")
        if not self.path and is_same_file(self.source, path):
            raise ValueError(f"{path.name} holds more than the editor would save; give another name")
        return path

    def save(self, path: Path) -> None:
        """Save the document, and each edited resource that has a `.mres` file of its own."""
        path = self.checked_path(path)
        self.save_resources()
        self.resources.save(self.resource or self.pack(), path)
        self.path = path
        self.history.mark_saved()

    def save_resources(self) -> None:
        for path in self.overtaken_files():
            raise ValueError(f"{path.name} has been changed from elsewhere, and here too; save the scene first")
        for each in self.unsaved_resources():
            self.resources.save(each, each.path)  # type: ignore[arg-type]

    def overtaken_files(self) -> list[Path]:
        """Return the resources' files in which a save would lose a change from elsewhere."""
        return [each.path for each in self.unsaved_resources() if each.path and self.resources.is_overtaken(each)]

    def prefer_own_resources(self) -> None:
        """Let the next save write over those files."""
        for each in self.unsaved_resources():
            self.resources.link(each, each.path)

    def pack(self) -> Scene:
        self._note_saved_resources()
        with layout_taken_out(store_of(self.world)):
            return self.world.pack(self.root, keep_links=True)

    def _note_saved_resources(self) -> None:
        """A prefab that links a resource's file has what was saved there, so its instances do not override that."""
        filed = {id(each): edition_of(each) for each in self.used_resources() if matches_file(each)}
        by_root = store_of(self.world).service(Instances).by_root
        for prefab in {each.prefab for own in by_root.values() for each in own}:
            linked = [key for key, edition in prefab.editions.items() if key in filed and isinstance(edition, tuple)]
            prefab.editions.update({key: filed[key] for key in linked})

    def unsaved_resources(self) -> list[Resource]:
        """Return the edited resources that saving would write to files of their own."""
        edited = dict.fromkeys([*self.edited_resources, *filter(is_edited, self.used_resources())])  # by any document
        filed = (each for each in edited if each.path and each.path.suffix.lower() == ".mres")
        return [each for each in filed if each is not self.resource and not matches_file(each)]

    def check_unused(self, path: Path) -> None:
        """Refuse a file for a new resource if saving this could later write an old one over it."""
        files = [each.path for each in self.used_resources() if each is not self.resource]
        files += [self.path] * self.history.is_dirty
        if any(is_same_file(each, path) for each in files):
            raise ValueError(f"{path.name} is in use by what is open; give another name")

    def used_resources(self) -> list[Resource]:
        """Return every resource in use, including those that only an undo would bring back."""
        store = store_of(self.world)
        found: list[Any] = [*self.edited_resources, *(layer.tile_set for _, layer in self.world.objects(TileMapLayer))]
        for kind in {kind for table in store.tables for kind in table.columns}:
            for name in (name for name, spec in fields_of(kind).items() if spec.holds):
                found += store.handles.decode(np.unique(store.select_all(kind).get(name))).tolist()
        return [each for each in found if isinstance(each, Resource)]

    def as_bytes(self, path: Path) -> bytes:
        """Return the file that saving at `path` would write, and change nothing."""
        if self.resource:
            return resource_bytes(self.resource, path)
        return scene_bytes(self.pack(), path, Omissions())

    def is_in_scene(self, entity: int) -> bool:
        while (parent := self.world.parent(entity)) is not None:
            entity = parent
        return entity == self.root

    def lineage(self, entity: int) -> list[int]:
        """Return an entity, its parent, and so on up."""
        line = [entity]
        while parent := self.world.parent(line[-1]):
            line.append(parent)
        return line

    def component(self, entity: int | None, kind: type) -> Any:
        return self.world.get(entity, kind) if entity and self.world.has(entity, kind) else None


def _as_scene(content: Any, source: Path | None) -> Scene:
    if content is None:
        return Scene("Root", [Position()])
    if isinstance(content, Texture) and source:
        return Scene("Root", [Position()], [Scene(source.stem, [Sprite(content, centered=False)])])
    if not isinstance(content, Scene):
        raise FormatError(
            f"{source} holds a {type(content).__name__}, which has nothing to edit; open a scene or a resource"
        )
    return content
