"""The Animation tab: a player's animations, and the tracks and keys of one of them."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.animation.tracks import Track
from mainframe_ecs.editor import kinds, nodes
from mainframe_ecs.editor.keyframes import AnimationTools, Key, LibraryTools, keyable_fields
from mainframe_ecs.editor.kinds import label_of
from mainframe_ecs.editor.timeline import Timeline
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.key_lanes import KeyLanes
from mainframe_ecs.editor.ui.key_panel import KeyPanel
from mainframe_ecs.editor.ui.resource_bar import resource_bar
from mainframe_ecs.editor.ui.widgets import button, hint, panel, pressed, tool

_SIDE = 240
_STILL = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse


class TimelineTab:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._panel = KeyPanel(context)
        self.lanes = KeyLanes(context, self._panel.add_key)
        self._shared: tuple[object, bool] = None, False
        self._search = ""

    def draw(self, *, has_focus: bool) -> None:
        timeline = self._editor.timeline
        with panel("timeline", flags=_STILL):
            if not (timeline.player and (library := timeline.library_tools)):
                return self._offer_player()
            with panel("animation", (-_SIDE, 0), flags=_STILL, padded=False):
                self._library_bar(timeline, timeline.player, library)
                if (tools := timeline.tools) is None:
                    return hint("Add an animation with the + button, or load a library of them.")
                self._play_bar(timeline, tools)
                self.lanes.draw(timeline, tools, self._add_track_button)
            imgui.same_line()
            with panel("key", padded=False):
                self._panel.draw(timeline, tools)
            if has_focus and not imgui.is_any_item_active():
                self._take_keys(timeline, tools)
        return None

    def _offer_player(self) -> None:
        editor = self._editor
        hint("An AnimationPlayer moves its entity, and those under it, by keys on a timeline.")
        if editor.entity is None:
            hint("Select the entity that is to have one.")
        elif button("Add an AnimationPlayer"):
            editor.do(self._add_player, editor.entity)

    def _add_player(self, entity: int) -> None:
        document = self._editor.document
        kinds.add_component(document, [entity], AnimationPlayer)
        LibraryTools(document, entity).add()

    def _library_bar(self, timeline: Timeline, player: int, library: LibraryTools) -> None:
        editor = self._editor
        document = editor.document
        name = timeline.name
        names = [*library.library.animations]
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(widgets.shortened(label_of(document, player), 80))
        imgui.same_line()
        if name in names:
            imgui.set_next_item_width(110)
            with widgets.scope((player, name)):
                if (typed := widgets.text_once("Animation name", name)) is not None:
                    editor.do(self._rename, library, typed)
            widgets.tooltip("The animation's name")
            imgui.same_line(0, 3)
            if tool("caret-down", "Animations", "choose another of this player's"):
                imgui.open_popup("animations")
            with widgets.popup("animations") as is_open:
                for each in names if is_open else ():
                    if widgets.menu_item(each, spot=f"Animation {each}"):
                        timeline.open(each)
        if tool("plus", "New animation", "add an empty one"):
            editor.do(lambda: timeline.open(library.add()))
        if tool("clone", "Duplicate animation", "add a copy of this one", enabled=name in names):
            editor.do(lambda: timeline.open(library.add(name)))
        if tool("trash", "Delete animation", "take it out of the library", enabled=name in names):
            editor.do(library.remove, name)
        if name in names:
            is_auto = document.world.get(player, AnimationPlayer).autoplay == name
            if imgui.checkbox("Autoplay", is_auto)[0]:
                editor.do(nodes.set_field, document, player, AnimationPlayer, "autoplay", "" if is_auto else name)
            widgets.note("Autoplay animation")
            widgets.tooltip("Play this animation when the level starts")
            imgui.same_line()
        widgets.gap()
        if self._shared[0] != (key := (document, player, document.history.version)):
            self._shared = key, library.is_shared
        if self._shared[1] and tool("link-slash", "Unshare", "give this player its own copy of the animations"):
            editor.do(library.unshare)
        use = partial(nodes.set_field, document, player, AnimationPlayer, "library")
        resource_bar(self._context, library.library, use)

    def _rename(self, library: LibraryTools, name: str) -> None:
        library.rename(self._editor.timeline.name, name)
        self._editor.timeline.name = name

    def _play_bar(self, timeline: Timeline, tools: AnimationTools) -> None:
        editor = self._editor
        animation = tools.animation
        glyph, title = ("pause", "Pause preview") if timeline.is_playing else ("play", "Play preview")
        if tool(glyph, title, "show it in the view, without changing the scene", key="Space"):
            self._play_or_pause(timeline)
        if tool("stop", "End preview", "show the scene as it is saved", key="Esc", enabled=timeline.is_previewing):
            timeline.stop()
        if (time := _seconds("Playhead", round(timeline.time, 2), "Where keys are set")) is not None:
            timeline.seek(time)
        if (length := _seconds("Length", float(animation.duration), "Keys after it are not played")) is not None:
            editor.do(tools.set, animation, "length", max(length, SHORTEST), merge=(animation, "length"))
        if (step := _seconds("Snap", timeline.step, "What dragged times are rounded to. 0 is none")) is not None:
            timeline.step = round(max(step, 0.0), 4)
        _label("Loop", 98)
        if (loop := widgets.control("Loop", animation.loop)) is not None:
            editor.do(tools.set, animation, "loop", loop)

    def _play_or_pause(self, timeline: Timeline) -> None:
        if timeline.is_playing:
            timeline.pause()
        else:
            timeline.play()

    def _take_keys(self, timeline: Timeline, tools: AnimationTools) -> None:
        editor = self._editor
        keys = timeline.keys
        if pressed("space"):
            self._play_or_pause(timeline)
        elif pressed("escape"):
            timeline.stop()
        elif pressed("a", ctrl=True):
            timeline.select([Key(track, at) for track in tools.animation.tracks for at in range(len(track.times))])
        elif keys and (pressed("delete") or pressed("backspace")):
            editor.do(tools.remove_keys, keys)
            timeline.keys = []
        elif keys and pressed("d", ctrl=True) and (by := timeline.time - min(each.time for each in keys)):
            editor.do(lambda: timeline.select(tools.move_keys(keys, by, copies=True)))

    def _add_track_button(self, tools: AnimationTools) -> None:
        if button("Add track"):
            self._search = ""
            imgui.open_popup("new track")
        with widgets.popup("new track") as is_open:
            if is_open:
                self._picker(tools)

    def _picker(self, tools: AnimationTools) -> None:
        """Offer events, sounds, and the fields of the selected entity."""
        editor = self._editor
        timeline = editor.timeline
        entity = editor.entity or timeline.player or 0
        choices: dict[str, Callable[[], object]] = {
            "Events": partial(self._add_empty, tools.add_event_track),
            "Sounds": partial(self._add_empty, tools.add_sound_track),
        }
        for kind, field in keyable_fields(editor.document, entity):
            choices[f"{kind.__name__}.{field}"] = partial(timeline.key, entity, kind, field)
        prompt = f"A field of {label_of(editor.document, entity)}"
        is_entered, self._search = widgets.search_box("Search fields", prompt, self._search)
        found = [each for each in choices if self._search.replace(" ", "_").casefold() in each.casefold()]
        chosen = found[0] if is_entered and found else None
        with panel("fields", (250, 260), padded=False):
            for name in found:
                if imgui.selectable(name, False)[0]:
                    chosen = name
                widgets.note(f"New track {name}")
        if chosen:
            editor.do(choices[chosen])
            imgui.close_current_popup()

    def _add_empty(self, add: Callable[[], Track]) -> None:
        self._editor.timeline.track = add()
        self._editor.timeline.keys = []


def _label(text: str, width: float) -> None:
    widgets.wrap(imgui.calc_text_size(text).x + width + 16)
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + 6)
    imgui.align_text_to_frame_padding()
    imgui.text_unformatted(text)
    imgui.same_line()
    imgui.set_next_item_width(width)


def _seconds(title: str, value: float, about: str) -> float | None:
    _label(title, 58)
    new: float | None = widgets.control(title, value, step=0.01, sign=" s")
    widgets.tooltip(about)
    imgui.same_line(0, 3)
    return new
