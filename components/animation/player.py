"""The component that plays keyframe animations."""

from numbers import Real
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.animation.animation import AnimationLibrary
from mainframe_ecs.components.animation.playheads import Playheads
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import REQUIRED, field
from mainframe_ecs.components.schema.loose_types import Flags, Numbers
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.sprites.playback import check_names
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import IdList
from mainframe_ecs.components.storage.members import members_of, per_entity, selection_of
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column


def _set_animation(store: Store, entities: IdList, name: Any) -> None:
    store.service(Playheads).set_animation(AnimationPlayer, entities, name)


def _set_time(store: Store, entities: IdList, time: Any) -> None:
    store.service(Playheads).set_time(AnimationPlayer, entities, time)


def _checked_fades(value: Any, label: str) -> Any:
    """Refuse those of a damaged save, with which no tick could run."""
    for fades in value if isinstance(value, np.ndarray) else [value]:
        for fade in fades or ():
            if not (isinstance(fade, tuple) and len(fade) == 5 and all(isinstance(each, Real) for each in fade[1:])):
                raise ValueError(f"{label} holds {checks.show(fade)}; give a name and four numbers, or remove it")
    return value


def _start_autoplay(store: Store, column: Column, first: int, stop: int) -> None:
    """New rows keep the time that they were given, so a crowd can start out of step."""
    names = column.read("autoplay")[first:stop]
    is_past = column.read("_past_autoplay")[first:stop]
    starts = (names != store.handles.encode("")) & ~is_past
    column.read("animation")[first:stop][starts] = names[starts]
    column.read("playing")[first:stop][starts] = True
    is_past[:] = False


class AnimationPlayer(Component):
    """Plays the animations of a library on the entities that their tracks' paths lead to from `root`.

    `fade` is the seconds of cross-fade from one animation to the next. The methods work on every view: for many
    players, each argument is one value or an array with a value for each.
    """

    _positional = 1
    _cross_checked = ("animation", "autoplay")
    _stored = staticmethod(_start_autoplay)

    library: AnimationLibrary = REQUIRED
    animation: str = field("").hooked(on_set=_set_animation)
    autoplay: str = ""
    playing: bool = False
    time: float = field(0.0, low=0, unit="seconds").hooked(on_set=_set_time)
    speed_scale: float = 1.0
    fade: float = field(0.0, low=0, unit="seconds")
    root: str = "."
    when_paused: bool = False

    _speed: float = 1.0
    _direction: Annotated[Any, np.int8] = 1  # -1 while a ping-pong is on its way back
    _has_set_out: bool  # whether the keys at the time from which it started have been played
    _queue: tuple[str, ...] | None = None
    _fades: tuple[Any, ...] | None = field(None).hooked(convert=_checked_fades)
    _fade_clock: float
    _past_autoplay: bool  # in a scene: it has gone on to something else, and must not start afresh

    def play(self, name: Any = None, speed: Numbers = 1.0, *, from_end: Flags = False, fade: Numbers = None) -> None:
        """Start an animation in place of the queue, or resume the current one, whose speed alone then changes."""
        store, players = members_of(self)
        store.service(Playheads).play(
            AnimationPlayer,
            players,
            None if name is None else _FIELDS["animation"].checked_rows(name, len(players)),
            _SPEED.checked_rows(speed, len(players)),
            _FROM_END.checked_rows(from_end, len(players)),
            None if fade is None else _FIELDS["fade"].checked_rows(fade, len(players)),
        )

    def play_backwards(self, name: Any = None, *, fade: Numbers = None) -> None:
        self.play(name, -1.0, from_end=True, fade=fade)

    def queue(self, name: Any) -> None:
        """Play an animation once those before it have finished, or at once if none is playing. A loop ends for it."""
        store, players = members_of(self)
        store.service(Playheads).queue(AnimationPlayer, players, _FIELDS["animation"].checked_rows(name, len(players)))

    def get_queue(self) -> Any:
        """The names that wait, as a tuple, or an array of tuples for many players."""
        players = selection_of(self, writes=False)
        queues = players.store.handles.decode(players.get("_queue"))
        return per_entity(self, np.fromiter((each or () for each in queues), object, len(queues)))

    def pause(self) -> None:
        store, players = members_of(self)
        store.assign_checked(players, AnimationPlayer, {"playing": False})

    def stop(self, *, keep_pose: bool = False) -> None:
        """Pause, empty the queue and go back to the start, whose pose is shown unless `keep_pose`."""
        store, players = members_of(self)
        store.service(Playheads).stop(AnimationPlayer, players, checks.flag(keep_pose, "keep_pose"))

    def seek(self, time: Numbers) -> None:
        """Go to a time and show its pose at once, playing or not. The events and sounds on the way are skipped."""
        store, players = members_of(self)
        store.service(Playheads).seek(AnimationPlayer, players, _FIELDS["time"].checked_rows(time, len(players)))

    def _validate(self) -> None:
        check_names(self.library, self.animation, "")
        check_names(self.library, self.autoplay, "")

    @classmethod
    def _validate_change(cls, store: Store, entities: IdList, values: dict[str, Any]) -> None:
        library = values["library"] if "library" in values else store.field_of(entities, cls, "library")
        check_names(library, values.get("animation", ""), "")
        check_names(library, values.get("autoplay", ""), "")

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        for name in ("animation", "autoplay"):
            is_gone = [
                not library.has_animation(each) for library, each in zip(columns["library"], columns[name], strict=True)
            ]
            columns[name][is_gone] = ""
        strayed = (columns["animation"] != columns["autoplay"]) | ~columns["playing"]
        columns["_past_autoplay"] = strayed & (columns["autoplay"] != "")


_FIELDS = fields_of(AnimationPlayer)
# The arguments of `play` are checked as these fields are.
_SPEED = _FIELDS["_speed"].with_changes(label="speed")
_FROM_END = _FIELDS["playing"].with_changes(label="from_end")
