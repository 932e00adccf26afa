"""The editor without its interface: the open documents, what is selected, and the tools for that."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.schema.errors import AdapterError, FileWarning
from mainframe_ecs.components.schema.resource import Resource, matches_file
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.sources import TileSource
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.transforms.reader import canvas_root
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.autosave import Autosave, Autosaver
from mainframe_ecs.editor.controls import lay_out
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.entity_tools import EntityTools
from mainframe_ecs.editor.game import Game
from mainframe_ecs.editor.locks import remember_locks
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.playtest import Playtest
from mainframe_ecs.editor.resources import OpenResources
from mainframe_ecs.editor.screen_sizes import remember_screen_size, screen_size_for, within_range
from mainframe_ecs.editor.tabs import Tab
from mainframe_ecs.editor.wording import for_designers
from mainframe_ecs.systems.canvas.picking import Picker
from mainframe_ecs.world.world import store_of

_KEPT_MESSAGES = 500


class Trouble(str):
    """A message about something that went wrong."""


class Editor:
    """`document`, `painter`, the selection and the like are those of the tab that is shown."""

    def __init__(self) -> None:
        self.messages: list[str] = []
        self.problem: str | None = None  # the last refusal, until the interface has shown it
        self.show_grid = True
        self.highlight = False
        self.tools = EntityTools()
        self.game: Game | None = None
        self.resources = OpenResources()
        self.playtest: Playtest | None = None
        self.tabs = [Tab(Document(None, None, self.resources))]
        self._enter(self.tabs[0])

    def report(self, message: str) -> None:
        self._output(for_designers(message))

    def complain(self, message: str) -> None:
        """Show a message in the status line, and keep it in Output."""
        self.problem = for_designers(message)
        if self.messages[-1:] != [self.problem]:
            self._output(Trouble(self.problem))

    def _output(self, *messages: str) -> None:
        self.messages = [*self.messages, *messages][-_KEPT_MESSAGES:]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Turn an error in the block into a message. The document stays as it was."""
        try:
            yield
        except (OSError, ValueError, TypeError, LookupError, AdapterError) as error:
            self.complain(str(error.args[0] if isinstance(error, KeyError) and error.args else error))

    @contextmanager
    def noting_losses(self) -> Iterator[None]:
        """Keep what the block's files had and the editor could not take, for the tab that is shown after it."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", FileWarning)
            yield
        for each in caught:
            heading = str(each.message)
            things = []
            if omissions := getattr(each.message, "omissions", None):
                heading = heading.partition(f": {next(iter(omissions))}")[0] + ":"
                things = [for_designers(what) + f" ({count})" * (count > 1) for what, count in omissions.items()]
            self.tab.losses[heading := for_designers(heading)] = things
            self._output(Trouble(heading), *(Trouble(f"  {thing}") for thing in things))

    def do(self, action: Callable[..., object], *arguments: Any, **options: Any) -> None:
        with self.attempt(), self.noting_losses():
            action(*arguments, **options)

    # Tabs

    @property
    def autosaver(self) -> Autosaver:
        return self.tab.autosaver

    def show(self, document: Document, *, replacing: Tab | None = None) -> None:
        """Give a document a tab. It takes the place of an untouched new scene."""
        tab = Tab(document)
        if old := replacing or (self.tab if self.tab.is_blank else None):
            old.autosaver.clear()
            self.tabs[self.tabs.index(old)] = tab
        else:
            self.tabs.append(tab)
        self.switch_to(tab)
        if layers := document.world.objects(TileMapLayer):
            self.select([layers[0][0]])  # so that its tiles show. The pointer paints only once one is chosen
            self.painter.use(Tool.NODES)

    def switch_to(self, tab: Tab) -> None:
        self.painter.release()
        self.document.history.seal()
        self.tab.selection = self.selection
        self.tab.source = self.source
        self.tab.tiles = self.tiles
        self._enter(tab)
        self.prune_selection()

    def _enter(self, tab: Tab) -> None:
        self.tab = tab
        self.document = tab.document
        self.painter = tab.painter
        self.timeline = tab.timeline
        self.tools.picking = None
        self.selection: list[int] = tab.selection
        self.source: TileSource | None = tab.source  # the one that the atlas views show
        self.tiles: list[Cell] = tab.tiles  # those whose data is being edited; the panels show the last
        self.follow_screen_size()

    def close(self, tab: Tab) -> None:
        """Close a tab and drop what it has not saved, in the resources that it shares too."""
        if len(self.tabs) == 1:
            self.tabs.append(Tab(Document(None, None, self.resources)))
        with self._discarding(tab):
            tab.autosaver.clear()
            place = self.tabs.index(tab)
            self.tabs.remove(tab)
        if tab is self.tab:
            self.switch_to(self.tabs[min(place, len(self.tabs) - 1)])

    def tab_of(self, path: Path) -> Tab | None:
        return next((tab for tab in self.tabs if tab.holds(path.absolute())), None)

    @contextmanager
    def _discarding(self, tab: Tab) -> Iterator[None]:
        """Inside the block and after it, files are read as they are, and not as a tab has edited them."""
        others = [each.document for each in self.tabs if each is not tab]
        kept: set[Resource] = {each for document in others for each in document.used_resources()}
        kept.update(each.resource for each in others if each.resource)
        tab.painter.cancel()
        if shared := kept.intersection(tab.document.edited_resources):
            saved = list(filter(matches_file, shared))  # by another tab, perhaps with this one's edits
            tab.document.history.go_to_saved()
            for each in saved:
                if each.path and not matches_file(each):
                    self.resources.read_again(each, each.path)
        with self.resources.reverting(but=kept):
            yield

    # Files

    def new(self, content: Any = None) -> None:
        """Start an empty scene, or a document for a new resource."""
        self.show(Document(content, None, self.resources))

    def open(self, path: Path) -> None:
        """Show a file's tab. One that is open is read again only if it has changed, and that loses no edit."""
        if (tab := self.tab_of(path)) and (tab.document.history.is_dirty or not (path.exists() and tab.is_stale)):
            return self.switch_to(tab)
        return self._read(path, tab)

    def revert(self) -> None:
        """Read the shown tab's file again."""
        if self.tab.file:
            self._read(self.tab.file, self.tab)

    def _read(self, path: Path, replacing: Tab | None) -> None:
        with self.noting_losses(), self._discarding(replacing) if replacing else nullcontext():
            self.show(Document.open(path, self.resources), replacing=replacing)
            self.report(f"Opened {self.tab.file}" + "; saving it will ask for a new name" * (not self.document.path))

    def check_not_open(self, path: Path) -> None:
        """Refuse to write a file that another tab would then write over."""
        if any(tab.document.path and tab.holds(path.absolute()) for tab in self.tabs if tab is not self.tab):
            raise ValueError(f"{path.name} is open in another tab; close that, or give another name")

    def follow_files(self) -> None:
        """Take in what other programs have done to the files of the open resources."""
        imports = self.resources.imports
        self.resources.follow_files(self.report, self.complain)
        if self.resources.imports != imports:
            for tab in self.tabs:
                store_of(tab.document.world).service(Picker).forget_boxes()
            self.prune_selection()

    def save(self, path: Path) -> None:
        self.painter.release()
        self.follow_files()
        self.check_not_open(self.document.checked_path(path))
        self.document.save(path)
        self.tab.note_file()
        remember_locks(self.document)
        self.autosaver.clear()
        self.report(f"Saved {self.document.path}")
        for tab in self.tabs:  # a scene saves its resources, which may have tabs of their own
            if (resource := tab.document.resource) and tab.document.path and matches_file(resource):
                tab.document.history.mark_saved()

    def recover(self, leftover: Autosave) -> None:
        """Open an autosave. It takes the place of its file's tab, unless that has edits too."""
        file = leftover.path or leftover.source
        tab = self.tab_of(file) if file else None
        if tab and tab.document.history.is_dirty:
            raise ValueError(f"{tab.document.name} has unsaved changes; it will be offered again at the next start")
        with self.noting_losses():
            self.show(leftover.recover(self.report, self.resources), replacing=tab)
        if leftover.is_overtaken:
            self.tab.distrust_file()
        self.autosaver.write(self.document)
        leftover.discard()

    def set_screen_size(self, width: int, height: int) -> None:
        """Set the size of the game's screen, for the scenes in the shown one's folder and below it."""
        self.document.screen.size = within_range(width, height)
        remember_screen_size(self.document.suggested_path.parent, self.document.screen.size)
        lay_out(store_of(self.document.world))

    def follow_screen_size(self) -> None:
        self.document.screen.size = screen_size_for(self.document.suggested_path.parent)
        lay_out(store_of(self.document.world))

    # Playing

    def play(self) -> None:
        """Play the shown scene, in place of any that is playing."""
        if self.document.resource is not None:
            raise ValueError(f"{self.document.name} is no scene, so it cannot be played; go to a scene's tab")
        self.stop_playing()
        self.painter.release()
        self.follow_files()
        self.timeline.is_playing = False  # so that the game has the processor to itself
        self.playtest = Playtest(self.document, self.game)
        self.report(f"Playing {self.document.name}" + (f" with {self.game.name}" if self.game else ""))
        for document in (tab.document for tab in self.tabs if tab is not self.tab):
            if document.history.is_dirty and document.path and document.resource is None:
                self.report(f"{document.name} is not saved, so any instances of it play as its file is")

    def stop_playing(self) -> None:
        if self.playtest:
            self.playtest.close()
            self._output(*self.playtest.take_lines())
            self.playtest = None

    def follow_playtest(self) -> bool:
        """Take the game's output, and return whether it has just ended with an error."""
        if (playtest := self.playtest) is None:
            return False
        status = playtest.status
        self._output(*playtest.take_lines())
        if status is not None:
            self.stop_playing()
        if status:
            self.complain(f"The game stopped: {playtest.cause or f'its exit status was {status}'}")
        return bool(status)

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
