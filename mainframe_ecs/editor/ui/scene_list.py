"""The tree of entities, in drawing order."""

from imgui_bundle import imgui

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import icon, tool
from mainframe_ecs.world.world import store_of

_ICONS = {
    TileMapLayer: "table-cells",
    AnimatedSprite: "film",
    Sprite: "image",
    Camera: "video",
    Text: "font",
    Collider: "shapes",
    Drawing: "pen-nib",
    PointLight: "lightbulb",
}
_INDENT = 14  # pixels
_MANY = 30  # an entity with more children than this starts folded


class SceneList:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._toggled: set[int] = set()
        self._key: object = None
        self._rows: list[tuple[int, int, bool | None]] = []  # an entity, its depth, and whether it is folded
        self._renaming: int | None = None
        self._is_typing = False
        self._revealed: object = None

    def draw(self) -> None:
        self._toolbar()
        imgui.separator()
        with widgets.panel("rows", padded=False):
            clipper = imgui.ListClipper()
            rows = self._flattened()
            chosen = set(self._editor.selection)
            self._reveal(rows)
            clipper.begin(len(rows))
            while clipper.step():
                for entity, depth, folded in rows[clipper.display_start : clipper.display_end]:
                    with widgets.scope(entity):
                        self._row(entity, depth, folded, entity in chosen)

    def rename(self) -> None:
        self._renaming = self._editor.entity
        self._is_typing = False

    def _reveal(self, rows: list[tuple[int, int, bool | None]]) -> None:
        """Scroll to a row when it is newly selected. A panel has no size to scroll in on its first frame."""
        editor = self._editor
        if self._revealed == (key := (editor.document, editor.entity)) or imgui.is_window_appearing():
            return
        self._revealed = key
        step = imgui.get_text_line_height_with_spacing()
        at = next((at for at, row in enumerate(rows) if row[0] == editor.entity), None)
        if at is not None and not -step < (top := at * step - imgui.get_scroll_y()) < imgui.get_window_height() - 4:
            imgui.set_scroll_from_pos_y(top + step / 2)

    def _toolbar(self) -> None:
        editor = self._editor
        document = self._editor.document
        if tool("table-cells", "Add layer", "add a layer of tiles"):
            editor.do(editor.add_layer)
        if tool("image", "Add sprite", "add a picture from a file"):
            self._context.pick_texture("Add a sprite", self._add_sprite)
        if tool("film", "Add animated sprite", "add a sprite with new, empty frames"):
            (frames := SpriteFrames()).add_animation("default")
            editor.do(editor.add, "Animated sprite", AnimatedSprite(frames), self._middle())
        if tool("folder", "Add group", "add an entity that only holds others"):
            editor.do(editor.add, "Group", Position())
        entity = editor.entity if editor.entity != document.root else None
        for glyph, title, steps in (("arrow-up", "Move up", -1), ("arrow-down", "Move down", 1)):
            if tool(glyph, title, "draw it earlier" if steps < 0 else "draw it later", enabled=bool(entity)):
                editor.do(nodes.reorder, document, entity, steps)
        if tool("trash", "Delete node", "delete what is selected", key="Del", enabled=bool(entity), inline=False):
            editor.do(nodes.delete, document, editor.selection)

    def _add_sprite(self, texture: Texture) -> None:
        self._editor.add(texture.path.stem if texture.path else "Sprite", Sprite(texture), self._middle())

    def _middle(self) -> Position:
        return Position((round(self._context.view_middle.real), round(self._context.view_middle.imag)))

    def _row(self, entity: int, depth: int, folded: bool | None, is_chosen: bool) -> None:
        editor = self._editor
        document = self._editor.document
        world = document.world
        start = imgui.get_cursor_pos_x() + depth * _INDENT
        kind = next((each for each in _ICONS if world.has(entity, each)), None)
        name = world.name(entity) or f"({kind.__name__ if kind else 'entity'} {entity & INDEX})"
        if self._renaming == entity:
            return self._type_name(entity, start)
        flags = imgui.SelectableFlags_.allow_overlap | imgui.SelectableFlags_.allow_double_click
        if imgui.selectable("##row", is_chosen, flags)[0]:
            others = [each for each in editor.selection if each != entity] if imgui.get_io().key_ctrl else []
            editor.select(others + [entity] * (not (is_chosen and imgui.get_io().key_ctrl)))
            if imgui.is_mouse_double_clicked(0):
                self.rename()
        widgets.note(f"Node {name}")
        self._drag_and_drop(entity, name)
        imgui.same_line(start + 1)
        imgui.text_disabled(" " if folded is None else icon("caret-right" if folded else "caret-down"))
        if folded is not None and imgui.is_item_clicked():
            self._toggled ^= {entity}
        imgui.same_line(start + 17)
        text = f"{icon(_ICONS[kind] if kind else 'folder')}  {name}"
        eye = imgui.get_window_width() - 34
        imgui.text_unformatted(shown := widgets.shortened(text, eye - start - 21))
        widgets.note(f"Label {name}")
        if shown != text:
            widgets.tooltip(name)
        if world.has(entity, CanvasItem):
            item = world.get(entity, CanvasItem)
            imgui.same_line(eye)
            imgui.text_disabled(icon("eye" if item.visible else "eye-slash"))
            widgets.note(f"Show {name}")
            widgets.tooltip("Visible: show or hide it, in the game too")
            if imgui.is_item_clicked():
                editor.do(nodes.set_field, document, entity, CanvasItem, "visible", not item.visible)

    def _type_name(self, entity: int, start: float) -> None:
        imgui.set_cursor_pos_x(start + 14)
        imgui.set_next_item_width(-1)
        if not self._is_typing:
            imgui.set_keyboard_focus_here()
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (4, 0))
        name = widgets.text_once("New name", self._editor.document.world.name(entity) or "")
        self._is_typing = True
        imgui.pop_style_var()
        if name is not None:
            self._editor.do(nodes.rename, self._editor.document, entity, name)
        if imgui.is_item_deactivated():
            self._renaming = None

    def _drag_and_drop(self, entity: int, name: str) -> None:
        if entity != self._editor.document.root and imgui.begin_drag_drop_source():
            imgui.set_drag_drop_payload_py_id("node", entity)
            imgui.text_unformatted(f"Put {name} under…")
            imgui.end_drag_drop_source()
        if imgui.begin_drag_drop_target():
            if payload := imgui.accept_drag_drop_payload_py_id("node"):
                self._editor.do(nodes.reparent, self._editor.document, payload.data_id, entity)
            imgui.end_drag_drop_target()

    def _flattened(self) -> list[tuple[int, int, bool | None]]:
        document = self._editor.document
        store = store_of(self._editor.document.world)
        if self._key != (key := (document, store.tree.version, frozenset(self._toggled))):
            self._key = key
            self._rows = []
            waiting = [(document.root, 0)]
            while waiting:
                entity, depth = waiting.pop()
                children = store.tree.children(entity & INDEX).tolist()
                folded = (len(children) > _MANY and depth > 0) != (entity in self._toggled)
                self._rows.append((entity, depth, folded if children else None))
                waiting += [] if folded else [(child, depth + 1) for child in reversed(children)]
        return self._rows
