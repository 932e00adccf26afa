"""The components of what is selected, with their fields."""

from functools import partial
from typing import Any

from imgui_bundle import imgui

from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.layer_cells import Anchor
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.control import Control, Rect
from mainframe_ecs.editor import kinds, nodes, transforms
from mainframe_ecs.editor.controls import is_in_container
from mainframe_ecs.editor.keyframes import is_keyable
from mainframe_ecs.editor.kinds import editable_fields_of
from mainframe_ecs.editor.mementos import TRANSFORM
from mainframe_ecs.editor.overrides import CELLS, Override
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.form import Form
from mainframe_ecs.editor.ui.layer_layout import layout_rows
from mainframe_ecs.editor.ui.prefab_panel import PrefabPanel
from mainframe_ecs.editor.ui.scene_picture import reported
from mainframe_ecs.editor.ui.widgets import field, hint, words
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.world.world import store_of

_FILL = "Fill"
_ANCHORS = {words(each.name): each for each in Anchor} | {_FILL: None}
_FORMS = {  # of a map object, each with the field that has its outline
    "point": "",
    **dict.fromkeys(("rectangle", "ellipse", "capsule"), "rect"),
    **dict.fromkeys(("polygon", "polyline"), "points"),
}
_BY_CONTAINER = ("fit_x", "fit_y", "expand_x", "expand_y", "stretch")
_BY_ANCHORS = ("anchors", "offsets", "grow")


class Inspector:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._form = Form(context)
        self._prefab = PrefabPanel(context)
        self._document = context.editor.document
        self._selection: list[int] = []
        self._search = ""
        self._added: type | None = None  # the section to scroll to

    def draw(self) -> None:
        editor = self._editor
        document = editor.document
        if isinstance(document.resource, Material):
            return self._form.material(document.resource, None)
        self._follow_selection()
        if not self._selection:
            return hint("Select something, in the list or in the view, or use the Add menu." * (not document.resource))
        entity = self._selection[-1]
        if len(self._selection) > 1:
            hint(f"{len(self._selection)} are selected. This is the last, and a component's fields are set on all.")
        widgets.label("Name")
        if (name := widgets.text_once("Name", document.world.name(entity) or "")) is not None:
            editor.do(nodes.rename, document, entity, name)
        self._prefab.draw(entity)
        with reported(editor), editor.timeline.posed():
            self._components(entity)

    def _components(self, entity: int) -> None:
        document = self._editor.document
        if document.world.has(entity, Position):
            self._transform(entity)
        self._add_button(entity)
        present = kinds.kinds_on(document, entity)
        for kind in present:
            if kind is Foreign:
                self._foreign(document.world.get(entity, Foreign))
            elif kind not in (*TRANSFORM, Rect) and document.world.has(entity, kind):
                with widgets.scope(kind.__qualname__):
                    self._component(entity, kind, present)

    def _follow_selection(self) -> None:
        """A click in the view selects at once, but what was being typed belongs to the entity that was shown."""
        editor = self._editor
        was_typing = imgui.get_io().want_text_input and imgui.is_mouse_clicked(0)
        if not (was_typing and self._document is editor.document):
            self._selection = editor.selection
            self._document = editor.document

    def _transform(self, entity: int) -> None:
        document = self._editor.document
        for kind in (Rotation, Scale) if document.world.has(entity, Control) else TRANSFORM:
            ((name, spec),) = editable_fields_of(kind).items()
            component = document.component(entity, kind)
            self._key_button(entity, kind, spec, kind.__name__)
            self._prefab.mark(Override(kind, name), kind.__name__)
            assign = partial(nodes.set_field, document, entity, kind, name, merge=(entity, kind))
            if kind is Position:
                assign = partial(transforms.set_position, document, entity, merge=(entity, kind))
            self._form.row(kind.__name__, spec, spec.default if component is None else getattr(component, name), assign)

    def _key_button(self, entity: int, kind: type, spec: Field, title: str) -> None:
        """While an animation is open, start a row with a button that keys it."""
        timeline = self._editor.timeline
        if self._context.tab == "Animation" and is_keyable(kind, spec) and (tools := timeline.tools):
            color = widgets.ACCENT if tools.tracks_for(entity, kind, spec.name) else ()
            if widgets.before("key", f"Key {title}", f"set a key of this value at {timeline.time:.2f} s", color=color):
                self._editor.do(timeline.key, entity, kind, spec.name)

    def _add_button(self, entity: int) -> None:
        editor = self._editor
        if widgets.button("Add component", wide=True):
            self._search = ""
            imgui.open_popup("components")
        with widgets.popup("components") as is_open:
            if not is_open:
                return
            is_entered, self._search = widgets.search_box("Search components", "Search", self._search)
            wanted = self._search.replace(" ", "").casefold()
            chosen = None
            found = []
            with widgets.panel("kinds", (250, 340), padded=False):
                for group, own in kinds.grouped(editor.game.kinds if editor.game else ()).items():
                    own = [each for each in own if wanted in each.__name__.casefold()]
                    if own := [each for each in own if not editor.document.world.has(entity, each)]:
                        imgui.separator_text(group)
                    for kind in own:
                        if imgui.selectable(f"{kind.__name__}##{kind.__module__}", False)[0]:
                            chosen = kind
                        widgets.note(f"Component {kind.__name__}")
                        widgets.tooltip(kinds.summary_of(kind))
                    found += own
            if is_entered and found:
                chosen = min(found, key=lambda each: len(each.__name__))
            if chosen:
                editor.do(kinds.add_component, editor.document, editor.selection, chosen)
                self._added = chosen
                imgui.close_current_popup()

    def _component(self, entity: int, kind: type, present: list[type]) -> None:
        editor = self._editor
        document = editor.document
        if kind is self._added:
            self._added = None
            imgui.set_scroll_here_y(0.3)
            imgui.set_next_item_open(True)
        self._prefab.mark(Override(kind), kind.__name__)
        is_open = widgets.section(kind.__name__, has_tool=True)
        widgets.tooltip(kinds.summary_of(kind))
        others = kinds.needing(present, kind)
        does = f"{others[0].__name__} needs it" if others else "take it off the entity"
        if widgets.at_right("xmark", f"Remove {kind.__name__}", does, enabled=not others):
            return editor.do(kinds.remove_component, document, editor.selection, kind)
        if not is_open:
            return None
        skipped = self._anchor(entity) if kind is Control else self._object_form(entity) if kind is MapObject else ()
        for name, spec in editable_fields_of(kind).items():
            component: object = document.world.get(entity, kind)  # an edit may have replaced it
            if name not in skipped and hasattr(component, name):
                self._key_button(entity, kind, spec, words(name))
                self._prefab.mark(Override(kind, name), words(name))
                self._field(entity, kind, component, spec)
        if kind in (CanvasLayer, Camera):
            self._screen_size()
        if kind is TileMapLayer:
            if self._prefab.mark(CELLS, "Cells"):
                imgui.align_text_to_frame_padding()
                hint("Its cells differ from the prefab's.")
            layout_rows(editor, document.world.get(entity, TileMapLayer))
        return None

    def _screen_size(self) -> None:
        if (size := field("Preview screen", self._editor.document.screen.size)) is not None:
            self._editor.do(self._editor.set_screen_size, *size)
        widgets.tooltip("The size of the game's viewport. It is for the editor alone, and no part of the scene")

    def _field(self, entity: int, kind: type, component: Any, spec: Field) -> None:
        editor = self._editor
        document = editor.document
        name = spec.name
        selection = self._selection

        def assign(value: Any) -> None:
            having = [each for each in selection if document.world.has(each, kind)]
            if issubclass(kind, Component):
                return nodes.set_field(document, having, kind, name, value, merge=(entity, kind, name))
            is_shared = name != "properties"  # each map object has its own
            for each in having if is_shared else [entity]:
                owner: object = document.world.get(each, kind)
                nodes.set_setting(document, owner, name, value, merge=(entity, kind, name), entity=each)
            return None

        if isinstance(component, AnimatedSprite | AnimationPlayer) and name in ("animation", "autoplay"):
            names = _animation_names(component)
            options = [""] * (name == "autoplay" or not names) + names
            if (new := field(words(name), getattr(component, name), options=options)) is not None:
                editor.do(assign, new)
        else:
            self._form.row(words(name), spec, getattr(component, name), assign)

    def _anchor(self, entity: int) -> tuple[str, ...]:
        """Offer the usual anchors, and return the fields of a control that do nothing where it is."""
        document = self._editor.document
        if is_in_container(store_of(document.world), entity):
            hint("Its container places it.")
            return _BY_ANCHORS
        anchors = document.world.get(entity, Control).anchors.tolist()
        current = next((name for name, each in _ANCHORS.items() if transforms.anchors_for(each) == anchors), "")
        if (name := field("Anchor", current, options=list(_ANCHORS))) is not None:
            self._editor.do(transforms.anchor, document, entity, _ANCHORS[name])
        return _BY_CONTAINER

    def _object_form(self, entity: int) -> tuple[str, ...]:
        """Offer the forms of a map object, and return the fields that its own does not use."""
        document = self._editor.document
        form = document.world.get(entity, MapObject).form
        if form in _FORMS and (new := field("Form", words(form), options=list(map(words, _FORMS)))) is not None:
            self._editor.do(kinds.set_form, document, entity, new.lower())
        return "form", *(name for name in ("rect", "points") if name != _FORMS.get(form))

    def _foreign(self, foreign: Foreign) -> None:
        if names := kinds.unknown_names(foreign):
            imgui.separator()
            hint(f"Saved as they are: {', '.join(names)}. To edit a game's own components, start with --game MODULE.")
            widgets.note("Unknown components")


def _animation_names(player: AnimatedSprite | AnimationPlayer) -> list[str]:
    if isinstance(player, AnimationPlayer):
        return list(player.library.animations)
    return [each.name for each in player.frames.animations]
