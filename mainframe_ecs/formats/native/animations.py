"""Keyframe animations, their libraries and path curves, as resources in a file."""

from typing import Any

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.animation.segments import Interpolation
from mainframe_ecs.components.animation.tracks import EventTrack, SoundTrack, Track, ValueTrack, key_field_of
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT
from mainframe_ecs.formats.native.props import Props, as_json, changed, member, present
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter, unknown_of
from mainframe_ecs.state.foreign import Foreign

_ANIMATION = {"length": None, "loop": Loop.NONE}
_TRACK = {"path": ".", "enabled": True}
_SETTINGS: dict[type, dict[str, Any]] = {
    ValueTrack: _TRACK | {"short_way": False, "wrap": True},
    EventTrack: _TRACK,
    SoundTrack: _TRACK | {"volume": 1, "pitch": 1, "group": "effects", "positional": False},
}
_UNPLAYED = "unplayed tracks"  # among an animation's unknown properties, the tracks whose classes the game lacks


def write_animation(animation: Animation, out: ValueWriter) -> dict[str, Any]:
    out.require_format(LINKED_FORMAT)
    tracks = [_write_track(each, out) for each in animation.tracks]
    return changed(animation, _ANIMATION) | present(Tracks=tracks + out.raw(unknown_of(animation).get(_UNPLAYED, [])))


def read_animation(props: Props, file: ValueReader) -> Animation:
    animation = Animation(**props.settings(_ANIMATION))
    for entry in props["Tracks"].items():
        with entry.blamed():
            if not _read_track(animation, entry, file):
                unknown_of(animation).setdefault(_UNPLAYED, []).append(file.raw(entry))
    return animation


def write_library(library: AnimationLibrary, out: ValueWriter) -> dict[str, Any]:
    out.require_format(LINKED_FORMAT)
    return present(
        Animations=[OneLine(Name=name, Animation=out.value(each)) for name, each in library.animations.items()]
    )


def read_library(props: Props, file: ValueReader) -> AnimationLibrary:
    library = AnimationLibrary()
    for entry in props["Animations"].items():
        with entry.blamed():
            library.add_animation(entry["Name"].string(), file.resource(entry["Animation"], Animation))
    return library


def write_curve(curve: PathCurve, out: ValueWriter) -> dict[str, Any]:
    out.require_format(LINKED_FORMAT)
    handles = {"HandlesIn": curve.handles_in, "HandlesOut": curve.handles_out}
    given = {key: as_json(each) for key, each in handles.items() if each.any()}
    return {"Points": as_json(curve.points)} | given | present(Closed=curve.closed)


def read_curve(props: Props, file: ValueReader) -> PathCurve:
    handles = {"handles_in": props["HandlesIn"].value, "handles_out": props["HandlesOut"].value}
    return PathCurve(props["Points"].sequence(), **handles, closed=props["Closed"].flag())


def _write_track(track: Track, out: ValueWriter) -> dict[str, Any]:
    props = changed(track, _SETTINGS[type(track)])
    if isinstance(track, ValueTrack):
        props["Component"] = out.class_name(track.component)
        props["Field"] = track.field
        props["Interpolation"] = as_json(track.interpolation)
    props["Times"] = as_json(track.times)
    props["Values"] = [_written_key(track, each, out) for each in track.values]
    if any(each is not Ease.LINEAR for each in track.eases):
        props["Eases"] = as_json(track.eases)
    return out.entry(type(track).__name__, props, track)


def _written_key(track: Track, value: Any, out: ValueWriter) -> Any:
    """The numbers of an array component's field are written plainly, since the field says what they are."""
    if isinstance(track, ValueTrack) and key_field_of(track).is_array and not key_field_of(track).spec.holds:
        return as_json(int(value) if key_field_of(track).spec.enum and isinstance(value, int) else value)
    return out.value(value)


def _read_track(animation: Animation, entry: Node, file: ValueReader) -> bool:
    """Return False if it needs a class that the game lacks."""
    name, props = file.part(entry, *(kind.__name__ for kind in _SETTINGS))
    times = props["Times"].numbers(None, ())
    values = [file.value(each) for each in props["Values"].items()]
    eases = [member(each, Ease) if isinstance(each.value, str) else each.number() for each in props["Eases"].items()]
    if any(isinstance(each, Foreign) for each in values):
        return False
    track: Track
    if name == ValueTrack.__name__:
        if (component := file.kind(props["Component"].string(), entry.holding({}), records=True)) is None:
            return False
        track = animation.add_track(".", component, props["Field"].string(), times, values, ease=eases or Ease.LINEAR)
        track.interpolation = member(props["Interpolation"], Interpolation)
    elif name == EventTrack.__name__:
        track = animation.add_event_track(times, values)
    else:
        track = animation.add_sound_track(times, values)
    for setting, value in props.settings(_SETTINGS[type(track)]).items():
        setattr(track, setting, value)
    file.keep(props, name, track)
    return True
