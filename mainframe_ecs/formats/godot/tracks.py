"""The keys of Godot's tracks, added to one of our animations."""

from collections.abc import Sequence

import numpy as np

from mainframe_ecs.components.animation.animation import Animation
from mainframe_ecs.components.animation.key_fields import KeyField
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.segments import Interpolation
from mainframe_ecs.components.animation.tracks import sampler_of
from mainframe_ecs.components.transforms.transform import Rotation
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.keyed_properties import Output
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.sounds import Sounds
from mainframe_ecs.formats.godot.variables import plain_value

NEAREST, LINEAR, CUBIC, DISCRETE = Interpolation
_INTERPOLATIONS = {0: NEAREST, 1: LINEAR, 2: CUBIC, 3: LINEAR, 4: CUBIC}
_FIRST_FOR_ANGLES = 3
_CONTINUOUS, _AT_KEYS = range(2)  # update modes; a later one starts from the value that it finds
_SAME_TIME = 1e-5  # as a share of an animation's length: Godot's times are float32
_PIECES = 32  # straight ones, that stand for a curve between two keys
_NUMBERS_A_BEZIER_KEY = 5  # its value, its handle in, and its handle out
_STOP = "[stop]"


class SourceTrack:
    """One `tracks/N` of an Animation."""

    def __init__(self, props: Node, number: int) -> None:
        self.type, self.path, self.enabled, self.interp, self.loop_wrap, self.keys = (
            props[f"tracks/{number}/{name}"] for name in ("type", "path", "enabled", "interp", "loop_wrap", "keys")
        )
        self.node_path, _, self.property = self.path.string("").partition(":")

    def times(self, animation: Animation) -> list[float]:
        """A key that is within rounding of an end is at that end."""
        margin = _SAME_TIME * max(animation.duration, 1)
        ends = (animation.duration, 0)
        times = self.keys["times"].numbers(None, ())
        return [next((end for end in ends if abs(each - end) <= margin), each) for each in times]


class TrackReader:
    """Each method adds what stands for one track. `path` leads from the player's root to the track's node."""

    def __init__(self, project: Project, sounds: Sounds) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._sounds = sounds

    def add_values(self, animation: Animation, track: SourceTrack, path: str, output: Output) -> None:
        times = track.times(animation)
        keys = track.keys["values"].items()
        eases = track.keys["transitions"].numbers(len(times), (1,) * len(times))
        values = [output.convert(key, *output.arguments) for key in keys]
        interpolation = DISCRETE if output.is_discrete else self._interpolation(track, output, values)
        wrap = track.loop_wrap.flag(True)
        if interpolation in (LINEAR, CUBIC) and not output.is_linear:
            # Godot blends its own numbers, so they are played on any field of one number, and each step is converted.
            numbers = [key.number() for key in keys]
            original = Animation(animation.length, loop=animation.loop).add_track(
                ".", Rotation, "angle", times, numbers, interpolation=interpolation, ease=eases, wrap=wrap
            )
            if sampler := sampler_of(original):
                steps = _subdivided(sorted({0, *times, animation.duration}))
                self._add_steps(animation, track, path, output, steps, [sampler.at(each)[0] for each in steps])
            return
        added = animation.add_track(
            path, output.kind, output.field, times, values, interpolation=interpolation, ease=eases, wrap=wrap
        )
        added.short_way = track.interp.integer(1) >= _FIRST_FOR_ANGLES

    def add_bezier(self, animation: Animation, track: SourceTrack, path: str, output: Output) -> None:
        times = np.array(track.times(animation))
        points = track.keys["points"].numbers(_NUMBERS_A_BEZIER_KEY * len(times), ())
        values, in_x, in_y, out_x, out_y = np.reshape(points, (-1, _NUMBERS_A_BEZIER_KEY)).T
        keys = times + 1j * values  # as points of a graph
        controls = (keys[:-1], (keys + out_x + 1j * out_y)[:-1], (keys + in_x + 1j * in_y)[1:], keys[1:])
        a, b, c, d = (each[:, None] for each in controls)
        t = np.arange(_PIECES) / _PIECES
        curves = (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
        # Long handles make a curve double back, which time cannot.
        steps = np.append(np.maximum.accumulate(curves.real.clip(a.real, d.real), axis=1), times[-1:])
        self._add_steps(animation, track, path, output, steps.tolist(), np.append(curves.imag, values[-1:]).tolist())

    def add_calls(self, animation: Animation, track: SourceTrack, path: str) -> None:
        events = []
        for key in track.keys["values"].items():
            name = key["method"].string()
            events.append((name, *(plain_value(each, each.value, self._project) for each in key["args"].items())))
            self._omissions.add(f"an animation's call of {name}(), which is an AnimationEvent here")
        animation.add_event_track(track.times(animation), events, path=path)

    def add_sounds(
        self, animation: Animation, track: SourceTrack, path: str, settings: tuple[float, float, str, bool]
    ) -> None:
        times = []
        sounds = []
        for time, clip in _paired(track, animation, "clips"):
            if clip["start_offset"].number(0) or clip["end_offset"].number(0):
                self._omissions.add("the trimming of an animation's sounds, which play whole")
            if (sound := self._sounds.stream(clip["stream"]).sound) is not None:
                times.append(time)
                sounds.append(sound)
        volume, pitch, group, is_positional = settings
        at = path if is_positional else None
        animation.add_sound_track(times, sounds, volume=volume, pitch=pitch, group=group, at=at)

    def add_playbacks(self, animation: Animation, track: SourceTrack, path: str) -> None:
        """Start and stop the animations of another player."""
        names = {time: clip.string() for time, clip in _paired(track, animation, "clips")}
        starts = {time: name for time, name in names.items() if name != _STOP}
        for field, keys in (
            ("animation", starts),
            ("time", dict.fromkeys(starts, 0)),
            ("playing", {time: time in starts for time in names}),
        ):
            animation.add_track(path, AnimationPlayer, field, keys, keys.values(), interpolation=DISCRETE)

    def _interpolation(self, track: SourceTrack, output: Output, values: list[object]) -> Interpolation:
        update = track.keys["update"].integer(_CONTINUOUS)
        if update == _AT_KEYS:
            return DISCRETE
        if update != _CONTINUOUS:
            self._omissions.add("the capture mode of tracks, for which a player's fade stands here")
        interpolation = track.interp.choice(_INTERPOLATIONS, 1)
        field = KeyField(output.kind, output.field)
        if field.is_gradual(values):
            return interpolation
        blended = {each for each in values if isinstance(each, str | bool)}  # Godot blends these, but not resources
        if interpolation is not NEAREST and len(blended) > 1:
            self._omissions.add(f"the blending of {track.property!r} between keys")
        return NEAREST if field.is_numeric(values) else DISCRETE

    def _add_steps(
        self,
        animation: Animation,
        track: SourceTrack,
        path: str,
        output: Output,
        times: Sequence[float],
        numbers: Sequence[float],
    ) -> None:
        self._project.reading.spend("entities", len(times), track.keys)
        values = [output.convert(track.keys.holding(each), *output.arguments) for each in numbers]
        field = KeyField(output.kind, output.field)
        if field.is_array:  # a curve may overshoot
            values = np.clip(np.rint(values) if field.is_whole else values, field.spec.low, field.spec.high).tolist()
        animation.add_track(path, output.kind, output.field, times, values, interpolation=LINEAR, wrap=False)


def _subdivided(times: list[float]) -> list[float]:
    places = np.arange((len(times) - 1) * _PIECES + 1) / _PIECES
    return list(np.interp(places, np.arange(len(times)), times).tolist())


def _paired(track: SourceTrack, animation: Animation, name: str) -> list[tuple[float, Node]]:
    times = track.times(animation)
    items = track.keys[name].items()
    if len(items) != len(times):
        raise track.keys[name].refusal(f"one for each of the {len(times)} times")
    return list(zip(times, items, strict=True))
