"""The tree of entities, in drawing order."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.editor import nodes, placing
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.examples import empty_frames
from mainframe_ecs.editor.kinds import kinds_on, label_of
from mainframe_ecs.editor.locks import locks_of, toggle_locks
from mainframe_ecs.editor.prefabs import instance_at
from mainframe_ecs.editor.searching import found_with_ancestors
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.entity_menus import EntityMenus
from mainframe_ecs.editor.ui.widgets import ACCENT, WHITE, icon, packed, tool, vec
from mainframe_ecs.world.world import store_of

_ICONS = {  # by the name of a kind; the first that an entity has counts
    "TileMapLayer": "table-cells",
    "CharacterBody": "person",
    "RigidBody": "box",
    "KinematicBody": "elevator",
    "Area": "expand",
    "AnimatedSprite": "film",
    "Sprite": "image",
    "Camera": "video",
    "Text": "font",
    "Label": "font",
    "Control": "window-maximize",
    "Collider": "shapes",
    "Drawing": "pen-nib",
    "PointLight": "lightbulb",
    "AmbientLight": "moon",
    "Particles": "fire",
    "SoundPlayer": "volume-high",
    "AnimationPlayer": "clapperboard",
    "CanvasLayer": "display",
    "MapObject": "location-dot",
}
_INDENT = 14  # pixels
_MANY = 30  # an entity with more children than this starts folded
_EDGE = 0.25  # of a row: what is dropped there goes beside its entity, and not under it


class Row(NamedTuple):
    entity: int
    depth: int
    is_folded: bool | None  # None if it has no children


class SceneList:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._menus = EntityMenus(context)
        self._folds = WeakKeyDictionary[Document, set[int]]()  # the rows that are not as they start
        self._document = context.editor.document
        self._toggled = self._folds.setdefault(self._document, set())
        self._key: object = None
        self._rows: list[Row] = []
        self._places: dict[int, int] = {}  # of each entity's row
        self._renaming: int | None = None
        self._is_typing = False
        self._revealed: object = None
        self._wants_menu = False
        self._search = ""

    def draw(self) -> None:
        if self._document is not self._editor.document:
            self._document = self._editor.document
            self._toggled = self._folds.setdefault(self._document, set())
            self._key = self._revealed = self._renaming = None
            self._search = ""
        self._toolbar()
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.escape_clears_all
        is_changed, self._search = imgui.input_text_with_hint("##search", "Search the scene", self._search, flags)
        widgets.note("Search entities")
        widgets.tooltip("Lists the entities with these words in their name or in the name of a component")
        if is_changed:
            self._revealed = None
        with widgets.panel("rows", padded=False):
            self._flatten()
            if not self._rows:
                widgets.hint("No entity has that in its name or its components.")
            self._reveal()
            rows = self._rows
            chosen = set(self._editor.selection)
            clipper = imgui.ListClipper()
            clipper.begin(len(rows))
            while clipper.step():
                for row in rows[clipper.display_start : clipper.display_end]:
                    with widgets.scope(row.entity):
                        self._row(row, row.entity in chosen)
            if self._wants_menu:
                self._wants_menu = False
                imgui.open_popup("list menu")
            self._menus.context_menu("list menu")

    def rename(self) -> None:
        self._renaming = self._editor.entity
        self._is_typing = False

    def _reveal(self) -> None:
        """Unfold and scroll to a row when it is newly selected. A panel has no size to scroll in on its first frame."""
        entity = self._editor.entity
        if self._revealed == entity or imgui.is_window_appearing():
            return
        self._revealed = entity
        if entity is None:
            return
        if entity not in self._places and not self._search:
            self._toggled ^= {each for each in self._document.lineage(entity)[1:] if self._is_folded(each)}
            self._key = None
            self._flatten()
        step = imgui.get_text_line_height_with_spacing()
        top = self._places.get(entity, 0) * step - imgui.get_scroll_y()
        if not -step < top < imgui.get_window_height() - 4:
            imgui.set_scroll_from_pos_y(top + step / 2)

    def _toolbar(self) -> None:
        editor = self._editor
        document = self._document
        middle = self._context.view_middle
        if tool("circle-plus", "Add entity", "add a player, a coin, a light, a HUD or any other kind"):
            imgui.open_popup("add")
        if tool("table-cells", "Add layer", "add a layer of tiles"):
            editor.do(editor.add_layer)
        if tool("image", "Add sprite", "add a picture from a file"):
            self._menus.add_sprite(middle)
        if tool("film", "Add animated sprite", "add a sprite with new, empty frames"):
            editor.do(placing.place_frames, editor, empty_frames(), middle)
        entity = editor.entity if editor.entity != document.root else None
        for glyph, title, steps in (("arrow-up", "Move up", -1), ("arrow-down", "Move down", 1)):
            if tool(glyph, title, "draw it earlier" if steps < 0 else "draw it later", enabled=bool(entity)):
                editor.do(nodes.reorder, document, entity, steps)
        if tool("trash", "Delete node", "delete what is selected", key="Del", enabled=bool(entity), inline=False):
            editor.do(nodes.delete, document, editor.selection)
        with widgets.popup("add") as is_open:
            if is_open:
                self._menus.add_items(None)

    def _row(self, row: Row, is_chosen: bool) -> None:
        editor = self._editor
        document = self._document
        entity, depth, is_folded = row
        start = imgui.get_cursor_pos_x() + depth * _INDENT
        name = label_of(document, entity)
        if self._renaming == entity:
            return self._type_name(entity, start)
        flags = imgui.SelectableFlags_.allow_overlap | imgui.SelectableFlags_.allow_double_click
        if imgui.selectable("##row", is_chosen, flags)[0]:
            self._click(entity, is_chosen)
        widgets.note(f"Node {name}")
        if imgui.is_item_clicked(1):
            editor.select(editor.selection if is_chosen else [entity])
            self._wants_menu = True
        self._drag_and_drop(row, name, start)
        imgui.same_line(start + 1)
        imgui.text_disabled(" " if is_folded is None else icon("caret-right" if is_folded else "caret-down"))
        if is_folded is not None and _is_pressed(f"Fold {name}"):
            self._toggled ^= {entity}
            self._key = None
        imgui.same_line(start + 17)
        eye = imgui.get_window_width() - 34
        is_locked = entity in locks_of(document)
        text = f"{icon(self._glyph_of(entity))}  {name}"
        imgui.push_style_color(imgui.Col_.text, imgui.ImVec4(*(ACCENT if instance_at(document, entity) else WHITE)))
        imgui.text_unformatted(shown := widgets.shortened(text, eye - start - 21 - 20 * is_locked))
        imgui.pop_style_color()
        widgets.note(f"Label {name}")
        if shown != text:
            widgets.tooltip(name)
        if is_locked:
            imgui.same_line(eye - 20)
            imgui.text_disabled(icon("lock"))
            widgets.tooltip("Locked: the view does not pick or move it. Click to unlock it")
            if _is_pressed(f"Unlock {name}"):
                toggle_locks(document, [entity])
        if (item := document.component(entity, CanvasItem)) is not None:
            imgui.same_line(eye)
            imgui.text_disabled(icon("eye" if item.visible else "eye-slash"))
            widgets.tooltip("Visible: show or hide it, in the game too")
            if _is_pressed(f"Show {name}"):
                editor.do(nodes.set_field, document, entity, CanvasItem, "visible", not item.visible)
        return None

    def _glyph_of(self, entity: int) -> str:
        if instance_at(self._document, entity):
            return "cube"
        names = {each.__name__ for each in kinds_on(self._document, entity)}
        return next((glyph for name, glyph in _ICONS.items() if name in names), "folder")

    def _click(self, entity: int, is_chosen: bool) -> None:
        editor = self._editor
        io = imgui.get_io()
        if editor.tools.picking:
            editor.pick(entity)
        elif io.key_shift and editor.entity in self._places:
            first, last = self._places[editor.entity], self._places[entity]
            step = 1 if last >= first else -1
            editor.select([self._rows[at].entity for at in range(first, last + step, step)])
        elif io.key_ctrl:
            editor.select([each for each in editor.selection if each != entity] + [entity] * (not is_chosen))
        else:
            editor.select([entity])
            if imgui.is_mouse_double_clicked(0):
                self.rename()

    def _type_name(self, entity: int, start: float) -> None:
        imgui.set_cursor_pos_x(start + 14)
        imgui.set_next_item_width(-1)
        if not self._is_typing:
            imgui.set_keyboard_focus_here()
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (4, 0))
        name = widgets.text_once("New name", self._document.world.name(entity) or "")
        self._is_typing = True
        imgui.pop_style_var()
        if name is not None:
            self._editor.do(nodes.rename, self._document, entity, name)
        if imgui.is_item_deactivated():
            self._renaming = None

    def _drag_and_drop(self, row: Row, name: str, start: float) -> None:
        editor = self._editor
        document = self._document
        entity = row.entity
        if entity != document.root and imgui.begin_drag_drop_source():
            imgui.set_drag_drop_payload_py_id("node", entity)
            imgui.text_unformatted(name)
            imgui.end_drag_drop_source()
        if not imgui.begin_drag_drop_target():
            return
        low, high = widgets.point(imgui.get_item_rect_min()), widgets.point(imgui.get_item_rect_max())
        height = (imgui.get_mouse_pos().y - low.imag) / (high - low).imag
        is_before = height < _EDGE and entity != document.root
        is_after = height > 1 - _EDGE and entity != document.root and row.is_folded is not False
        flags = imgui.DragDropFlags_.accept_no_draw_default_rect if is_before or is_after else 0
        if is_before or is_after:
            y = low.imag if is_before else high.imag
            imgui.get_window_draw_list().add_line((low.real + start, y), vec(complex(high.real, y)), packed(ACCENT), 2)
        if payload := imgui.accept_drag_drop_payload_py_id("node", flags):
            moved = editor.selection if payload.data_id in editor.selection else [payload.data_id]
            if not (is_before or is_after):
                editor.do(nodes.reparent, document, moved, entity)
            else:
                siblings = document.world.children(parent := document.world.parent(entity)).tolist()
                later = (each for each in siblings[siblings.index(entity) + is_after :] if each not in moved)
                editor.do(nodes.reparent, document, moved, parent, before=next(later, 0))
        imgui.end_drag_drop_target()

    def _is_folded(self, entity: int) -> bool:
        document = self._document
        is_long = len(document.world.children(entity)) > _MANY or instance_at(document, entity) is not None
        return (is_long and entity != document.root) != (entity in self._toggled)

    def _flatten(self) -> None:
        """Only a change of the tree, or a fold, walks the scene. A search unfolds all that it finds."""
        tree = store_of(self._document.world).tree
        words = self._search.casefold().split()
        if self._key == (key := (tree.version, words, words and self._document.history.version)):
            return
        self._key = key
        self._rows = []
        shown = found_with_ancestors(self._document, words) if words else None
        parents = set(np.unique(tree.parent).tolist())
        waiting = [(self._document.root, 0)]
        while waiting:
            entity, depth = waiting.pop()
            if shown is not None and entity not in shown:
                continue
            is_folded = self._is_folded(entity) if shown is None and entity & INDEX in parents else None
            self._rows.append(Row(entity, depth, is_folded))
            if is_folded is False or shown:
                waiting += [(child, depth + 1) for child in tree.children(entity & INDEX)[::-1].tolist()]
        self._places = {row.entity: at for at, row in enumerate(self._rows)}


def _is_pressed(name: str) -> bool:
    """Make the icon that was just drawn a button, so that a click on it does not also go to its row."""
    low, high = widgets.note(name)
    imgui.same_line()
    imgui.set_cursor_screen_pos(vec(low - 2))
    return bool(imgui.invisible_button(name, vec(high - low + 4)))
