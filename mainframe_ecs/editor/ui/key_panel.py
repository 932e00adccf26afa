"""The settings of the selected key and of its track."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.animation.tracks import SoundTrack, Track, ValueTrack, key_field_of
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS, Sound
from mainframe_ecs.editor.keyframes import AnimationTools, Key
from mainframe_ecs.editor.kinds import editable_fields_of
from mainframe_ecs.editor.timeline import Timeline
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.form import Form
from mainframe_ecs.editor.ui.widgets import button, field, hint, words

_EASES = {words(each.name): each for each in Ease}


class KeyPanel:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._editor = context.editor
        self._form = Form(context)

    def add_key(self, tools: AnimationTools, track: Track) -> None:
        """Set a key at the playhead: the field's value as it is shown, an event to name, or a sound to choose."""
        timeline = self._editor.timeline
        time = timeline.time

        def sound_chosen(path: Path) -> None:
            timeline.select(tools.set_keys(time, {track: self._editor.resources.load_kind(path, Sound)}))

        if isinstance(track, SoundTrack):
            self._context.dialogs.pick_file("Choose a Sound", tuple(SOUNDS), sound_chosen)
        elif not isinstance(track, ValueTrack):
            timeline.select(tools.set_keys(time, {track: "event"}))
        elif target := tools.target_of(track):
            timeline.key(target, track.component, track.field)
        else:
            raise ValueError(f"no entity at {track.path!r} has a {track.component.__name__}; choose the track's Entity")

    def draw(self, timeline: Timeline, tools: AnimationTools) -> None:
        if timeline.keys:
            imgui.separator_text("Key" if len(timeline.keys) == 1 else f"{len(timeline.keys)} keys")
            self._keys(timeline, tools)
        if timeline.track:
            imgui.separator_text("Track")
            with widgets.scope(id(timeline.track)):
                self._track(tools, timeline.track)
        else:
            hint("Click a key or a track to see its settings. Double-click a lane to add a key.")

    def _keys(self, timeline: Timeline, tools: AnimationTools) -> None:
        editor = self._editor
        keys = timeline.keys
        key = keys[-1]
        track = key.track
        widgets.label("Time")
        if (typed := widgets.text_once("Key time", f"{key.time:g}")) is not None:
            return editor.do(self._set_time, timeline, tools, typed)
        if len(keys) == 1:
            with widgets.scope((id(track), key.at)):
                self._value(tools, key)
        if isinstance(track, ValueTrack):
            ease = track.eases[key.at]
            shown = words(ease.name) if isinstance(ease, Ease) else f"Power {ease:g}"
            if (name := field("Ease", shown, options=list(dict.fromkeys([*_EASES, shown])))) in _EASES:
                editor.do(tools.set_ease, keys, _EASES[name])
            widgets.tooltip("How it leads to the next key")
        if button("Delete key" + "s" * (len(keys) > 1), wide=True):
            editor.do(tools.remove_keys, keys)
            timeline.keys = []
        return None

    def _set_time(self, timeline: Timeline, tools: AnimationTools, typed: str) -> None:
        try:
            time = float(typed.replace(",", ".").removesuffix("s"))
        except ValueError:
            raise ValueError(f"{typed!r} is no time; give seconds, such as 1.5") from None
        timeline.select(tools.move_keys(timeline.keys, time - timeline.keys[-1].time))

    def _value(self, tools: AnimationTools, key: Key) -> None:
        track = key.track
        value = track.values[key.at]
        assign = partial(tools.set_value, key, merge=key)
        if isinstance(track, ValueTrack):
            spec = _spec_of(track)
            self._form.row("Value", spec, _as_the_field_has_it(track, value), assign)
        elif isinstance(track, SoundTrack):
            self._form.row("Sound", Field("sound", hint=Sound), value, assign)
        elif isinstance(value, str | tuple):
            name, *arguments = (value,) if isinstance(value, str) else value
            widgets.label("Event")
            if typed := widgets.text_once("Event", name):
                self._editor.do(assign, (typed, *arguments) if arguments else typed)
            widgets.tooltip("The name of the AnimationEvent that the game gets")
        else:
            hint(f"It emits the game's {type(value).__name__}.")

    def _track(self, tools: AnimationTools, track: Track) -> None:
        settings = {"enabled": "A track that is off does nothing"}
        if isinstance(track, ValueTrack):
            settings["interpolation"] = "Cubic rounds the corners. Nearest and Discrete jump from key to key"
            settings["wrap"] = "In a loop, the last key leads on to the first"
            if key_field_of(track).spec.unit == "radians":
                settings["short_way"] = "Turn by half a turn at most"
        elif isinstance(track, SoundTrack):
            settings |= {"volume": "", "pitch": "", "positional": "It is heard from its entity's place"}
        for name, about in settings.items():
            value = getattr(track, name)
            if (new := field(words(name), float(value) if type(value) is int else value, step=0.01)) is not None:
                self._editor.do(tools.set, track, name, new, merge=(track, name))
            widgets.tooltip(about)
        spec = Field("entity", is_entity=True, description="The entity that the track is about")
        self._form.row("Entity", spec, tools.target_of(track), lambda new: tools.retarget(track, new) if new else None)
        if button("Delete track", wide=True):
            self._editor.do(tools.remove_track, track)


def _spec_of(track: ValueTrack) -> Field:
    key_field = key_field_of(track)
    spec = editable_fields_of(track.component).get(key_field.name, key_field.spec)
    return spec if key_field.element is None else Field(spec.name, low=spec.low, high=spec.high, unit=spec.unit)


def _as_the_field_has_it(track: ValueTrack, value: Any) -> Any:
    """A track keeps a flag, a choice or a whole number of an array component as a plain number."""
    key_field = key_field_of(track)
    spec = key_field.spec
    if not key_field.is_array or key_field.element is not None or spec.holds or spec.dtype.kind == "f":
        return value
    if spec.enum:
        return spec.enum(int(value))
    whole = np.array(value).astype(spec.dtype).tolist()
    return tuple(whole) if isinstance(whole, list) else whole
