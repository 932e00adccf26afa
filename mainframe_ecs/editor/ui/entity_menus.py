"""The Add and Entity menus, the context menu that has both, and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from imgui_bundle import imgui

from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor import branches, nodes, placing, prefabs, transforms
from mainframe_ecs.editor.drags import unlocked
from mainframe_ecs.editor.kinds import label_of
from mainframe_ecs.editor.locks import locks_of, toggle_locks
from mainframe_ecs.editor.overrides import Member
from mainframe_ecs.editor.presets import PRESETS
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import menu_item, pressed
from mainframe_ecs.formats.loading import EDITABLE
from mainframe_ecs.state.scene import Scene

_NUDGES = {"left_arrow": -1, "right_arrow": 1, "up_arrow": -1j, "down_arrow": 1j}
_LONG_NUDGE = 8  # steps, with Shift


class Command(NamedTuple):
    label: str
    key: str  # with Ctrl
    action: Callable[[], object]
    is_enabled: bool


class EntityMenus:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor

    def draw_in_bar(self) -> None:
        for name, draw in (("Add", self.add_items), ("Entity", self._entity_items)):
            with widgets.menu(name, enabled=self._editor.document.resource is None) as is_open:
                if is_open:
                    draw(None)

    def context_menu(self, name: str, at: complex | None = None) -> None:
        """Draw a popup that has been opened. What it adds or pastes goes at a point of the world."""
        with widgets.popup(name) as is_open:
            if is_open:
                with widgets.menu("Add here" if at is not None else "Add under or beside") as adds:
                    if adds:
                        self.add_items(at)
                imgui.separator()
                self._entity_items(at)

    def add_items(self, at: complex | None) -> None:
        editor = self._editor
        place = self._context.view_middle if at is None else at
        if menu_item("Group", glyph="folder", does="An entity that only holds others, or takes any component"):
            editor.do(placing.place_scene, editor, Scene("Group", [Position()]), 0j if at is None else at)
        if menu_item("Tile layer", glyph="table-cells"):
            editor.do(editor.add_layer)
        if menu_item("Sprite…", glyph="image"):
            self.add_sprite(place)
        if menu_item("Prefab…", glyph="cube", does="An instance of a saved scene"):
            self._context.dialogs.pick_file(
                "Place a prefab", EDITABLE, lambda path: placing.place_file(editor, path, place)
            )
        imgui.separator()
        for group, presets in PRESETS.items():
            with widgets.menu(group) as is_open:
                for preset in presets if is_open else ():
                    if menu_item(preset.name, glyph=preset.glyph, does=preset.does, spot=f"New {preset.name}"):
                        editor.do(placing.place_scene, editor, preset.scene(), place if preset.is_placed else None)

    def add_sprite(self, at: complex) -> None:
        self._context.pick_texture("Add a sprite", lambda texture: placing.place_texture(self._editor, texture, at))

    def take_keys(self, *, in_list: bool, in_view: bool) -> None:
        editor = self._editor
        if pressed("escape"):
            editor.tools.picking = None
        if imgui.is_any_item_active():
            return
        for command in self._commands(None) if imgui.get_io().key_ctrl else ():
            if command.key and command.is_enabled and pressed(command.key, ctrl=True):
                editor.do(command.action)
        if not (in_list or in_view):
            return
        if pressed("delete") or pressed("backspace"):
            editor.do(nodes.delete, editor.document, editor.selection)
        for key, way in _NUDGES.items():
            steps = _LONG_NUDGE if imgui.get_io().key_shift else 1
            if pressed(key, shift=steps > 1, repeats=True) and (entities := unlocked(editor)):
                with editor.attempt(), editor.timeline.posed():
                    transforms.move(editor.document, entities, way * steps * editor.tools.step)

    def _entity_items(self, at: complex | None) -> None:
        for command in self._commands(at):
            if command.label in ("Lock", "Unlock", "Save as prefab…"):
                imgui.separator()
            shortcut = f"Ctrl+{command.key.upper()}" if command.key else "Del" * (command.label == "Delete")
            if menu_item(command.label, shortcut=shortcut, enabled=command.is_enabled):
                self._editor.do(command.action)

    def _commands(self, at: complex | None) -> list[Command]:
        editor = self._editor
        document = editor.document
        selection = editor.selection
        is_branch = bool(selection) and document.root not in selection
        member = Member.of(document, editor.entity) if editor.entity else None
        root = member.root if member else 0
        source = member.instance.prefab.path if member else Path()
        lock = "Unlock" if selection and locks_of(document).issuperset(selection) else "Lock"
        return [
            Command("Cut", "x", self._cut, is_branch),
            Command("Copy", "c", self._copy, is_branch),
            Command("Paste", "v", partial(self._paste, at), editor.tools.clipboard is not None),
            Command("Duplicate", "d", lambda: editor.select(branches.duplicate(document, selection)), is_branch),
            Command("Delete", "", partial(nodes.delete, document, selection), is_branch),
            Command(lock, "l", partial(toggle_locks, document, selection), bool(selection)),
            Command("Save as prefab…", "", self._save_prefab, is_branch and len(selection) == 1),
            Command("Open its prefab", "", partial(self._context.open_file, source), bool(member)),
            Command("Apply to its prefab…", "", partial(self._apply, root, source), bool(member)),
            Command("Revert to its prefab", "", partial(prefabs.revert_instance, document, root), bool(member)),
            Command("Unlink from its prefab", "", partial(prefabs.unlink, document, root), bool(member)),
        ]

    def _copy(self) -> None:
        self._editor.tools.clipboard = branches.Clipping(self._editor.document, self._editor.selection)

    def _cut(self) -> None:
        self._copy()
        nodes.delete(self._editor.document, self._editor.selection)

    def _paste(self, at: complex | None) -> None:
        placing.paste(self._editor, at)

    def _apply(self, root: int, path: Path) -> None:
        text = f"Save this instance over {path.name}? All its instances will follow. Undo does not restore the file."
        save = partial(prefabs.save_branch, self._editor.document, root, path)
        self._context.dialogs.ask("Apply to the prefab", text, {"Apply": save, "Cancel": None})

    def _save_prefab(self) -> None:
        editor = self._editor
        document = editor.document
        entity = editor.selection[-1]

        def saved(path: Path) -> None:
            prefabs.save_branch(document, entity, path)
            editor.report(f"Saved {path}")

        stem = "".join(each if each.isalnum() else "_" for each in label_of(document, entity).lower())
        folder = document.path.parent if document.path else self._context.dialogs.folder
        self._context.dialogs.pick_file(
            "Save as a prefab",
            (prefabs.SUFFIX,),
            saved,
            saving=folder / f"{stem}{prefabs.SUFFIX}",
            check=partial(prefabs.check_target, document, entity),
        )
