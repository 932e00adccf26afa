"""The editor without its interface: the document, what is selected, and the tools for that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.transforms.reader import canvas_root
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.autosave import Autosave, Autosaver
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.entity_tools import EntityTools
from mainframe_ecs.editor.game import Game
from mainframe_ecs.editor.locks import remember_locks
from mainframe_ecs.editor.painting import Painter, Tool
from mainframe_ecs.editor.resources import OpenResources
from mainframe_ecs.editor.wording import for_designers
from mainframe_ecs.world.world import store_of

_KEPT_MESSAGES = 500


class Editor:
    def __init__(self) -> None:
        self.messages: list[str] = []
        self.problem: str | None = None  # the last refusal, until the interface has shown it
        self.autosaver = Autosaver()
        self.show_grid = True
        self.highlight = False
        self.tools = EntityTools()
        self.game: Game | None = None
        self.resources = OpenResources()
        self.new()

    def show(self, document: Document) -> None:
        self.document = document
        self.painter = Painter(document.history)
        self.tools.picking = None
        self.selection: list[int] = []
        self.source: TileSource | None = None  # the one that the atlas views show
        self.tiles: list[Cell] = []  # those whose data is being edited; the panels show the last
        if layers := document.world.objects(TileMapLayer):
            self.select([layers[0][0]])
            self.painter.use(Tool.PAINT)

    def report(self, message: str) -> None:
        self.messages = [*self.messages[1 - _KEPT_MESSAGES :], for_designers(message)]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Turn an error in the block into a message. The document stays as it was."""
        try:
            yield
        except (OSError, ValueError, TypeError, LookupError, AdapterError) as error:
            self.problem = for_designers(str(error.args[0] if isinstance(error, KeyError) and error.args else error))
            if self.messages[-1:] != [self.problem]:
                self.report(self.problem)

    def do(self, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
        with self.attempt():
            action(*arguments, **options)

    # Files

    def new(self, content: Any = None) -> None:
        """Start an empty scene, or a document for a new resource."""
        with self.resources.reverting():
            self.show(Document(content, None, self.resources))

    def open(self, path: Path) -> None:
        with self.resources.reverting():
            self.show(Document.open(path, self.report, self.resources))
        self.report(
            f"Opened {self.document.source}" + "; saving it will ask for a new name" * (self.document.path is None)
        )

    def save(self, path: Path) -> None:
        self.painter.release()
        self.document.save(path)
        remember_locks(self.document)
        self.autosaver.clear()
        self.report(f"Saved {self.document.path}")

    def recover(self, leftover: Autosave) -> None:
        with self.resources.reverting():
            self.show(leftover.recover(self.report, self.resources))
        self.autosaver.write(self.document)
        leftover.discard()

    # The selection

    @property
    def entity(self) -> int | None:
        return self.selection[-1] if self.selection else None

    @property
    def layer(self) -> TileMapLayer | None:
        layer: TileMapLayer | None = self.document.component(self.entity, TileMapLayer)
        return layer

    @property
    def tile_set(self) -> TileSet | None:
        resource = self.document.resource
        return resource if isinstance(resource, TileSet) else self.layer.tile_set if self.layer else None

    @property
    def frames(self) -> SpriteFrames | None:
        resource = self.document.resource
        sprite = self.document.component(self.entity, AnimatedSprite)
        return resource if isinstance(resource, SpriteFrames) else None if sprite is None else sprite.frames

    def is_hidden(self, entity: int) -> bool:
        """Return whether the view leaves an entity out.

        A HUD covers the map, so it is hidden while something outside it is selected.
        """
        if self.entity is None or (self.entity == self.document.root and self.painter.tool is Tool.NODES):
            return False
        store = store_of(self.document.world)
        top = canvas_root(store, entity)
        canvas = self.document.component(top, CanvasLayer)
        return bool(canvas is not None and canvas.layer >= 0 and top != canvas_root(store, self.entity))

    def select(self, entities: list[int]) -> None:
        before = self.entity
        tiles = self.tile_set
        self.selection = entities
        if self.entity != before:
            self.painter.use(self.painter.tool if self.layer else Tool.NODES)
        if self.tile_set is not tiles and self.tile_set is not None and self.source not in self.tile_set.sources:
            self.painter.brush.choose([])
        self.prune_selection()

    def pick(self, entity: int) -> None:
        """Give an entity to the field that waits for one."""
        if take := self.tools.picking:
            self.tools.picking = None
            take(entity)

    def prune_selection(self) -> None:
        """Drop from the selection and the brush whatever an edit or an undo has removed."""
        document = self.document
        brush = self.painter.brush
        if self.selection and not all(map(document.is_in_scene, self.selection[-64:])):
            return self.select([each for each in self.selection if document.is_in_scene(each)])
        if (tiles := self.tile_set) is not None:
            self.source = self.source if self.source in tiles.sources else next(iter(tiles.sources), None)
            self.tiles = list(filter(catalog_of(tiles).find, self.tiles))
            brush.tiles = [each for each in brush.tiles if tiles.get_tile_data(each)]
            terrains = tiles.terrain_sets[brush.terrain[0] : brush.terrain[0] + 1] if brush.terrain else ()
            if brush.terrain and not (terrains and brush.terrain[1] < len(terrains[0].terrains)):
                brush.terrain = None

    def switch_layer(self, step: int) -> None:
        """Select the previous or the next sibling that is a layer."""
        world = self.document.world
        if self.entity and (parent := world.parent(self.entity)):
            siblings = world.children(parent)
            layers = [each for each, _ in world.objects(TileMapLayer) if each in siblings]
            layers.sort(key=siblings.tolist().index)
            self.select([layers[(layers.index(self.entity) + step) % len(layers)]])

    def add(self, name: str, *components: object) -> None:
        """Add an entity under the nearest group at or above the selection."""
        parent = nodes.group_for(self.document, self.entity, is_control=False)
        self.select([nodes.add(self.document, parent, name, *components)])

    def add_layer(self) -> None:
        """Add a layer that shares the tile set of the selected layer, or of the first."""
        layers = [layer for each, layer in self.document.world.objects(TileMapLayer) if self.document.is_in_scene(each)]
        self.add("Layer", TileMapLayer(self.tile_set or (layers[0].tile_set if layers else TileSet())))

    def undo(self) -> None:
        if self.painter.stroke:
            return self.painter.cancel()
        self.document.history.undo()
        self.prune_selection()

    def redo(self) -> None:
        self.painter.cancel()
        self.document.history.redo()
        self.prune_selection()
