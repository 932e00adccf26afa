"""The timeline without its interface: which animation is open, where its playhead is, and the preview."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mainframe_ecs.components.animation.outbox import Outbox
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.targets import read_member
from mainframe_ecs.components.animation.tracks import LONGEST, Track, ValueTrack
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.keyframes import AnimationTools, Key, LibraryTools
from mainframe_ecs.editor.posing import Pose, value_in
from mainframe_ecs.world.world import store_of


class Timeline:
    """The scene has the preview's pose only inside `posed`, so no save, copy or undo ever sees it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._store = store_of(document.world)
        self._outbox = Outbox(self._store)
        self._followed: object = None
        self._way = 1  # -1 while a ping-pong is on its way back
        self._is_posed = False
        self.player: int | None = None
        self.name = ""
        self.time = 0.0
        self.step = 0.1  # seconds that times snap to
        self.is_previewing = False
        self.is_playing = False
        self.track: Track | None = None  # the selected one
        self.keys: list[Key] = []

    @property
    def library_tools(self) -> LibraryTools | None:
        return LibraryTools(self._document, self.player) if self.player and self._is_player(self.player) else None

    @property
    def tools(self) -> AnimationTools | None:
        library_tools = self.library_tools
        if self.player and library_tools and library_tools.library.has_animation(self.name):
            return AnimationTools(self._document, self.player, self.name)
        return None

    @property
    def pose_key(self) -> object:
        """What is worked out from the scene in `posed` stays right while this and the history's version do."""
        return self.is_previewing and (self.player, self.name, self.time)

    def follow(self, selected: int | None) -> None:
        """Turn to the nearest player at or above a newly selected entity, and drop what an edit or an undo removed.

        With no such player it keeps to the last, whose tracks may reach any entity.
        """
        if self._followed == (key := (selected, self._document.history.version)):
            return
        self._followed = key
        nearest = next(filter(self._is_player, self._document.lineage(selected)), None) if selected else None
        player = nearest or (self.player if self.library_tools else None)
        if player != self.player:
            self.player = player
            self.open("")
        if player and not self.tools:
            own = self._document.world.get(player, AnimationPlayer)
            self.open(next((each for each in (own.autoplay, *own.library.animations) if each), ""))
        tracks = tools.animation.tracks if (tools := self.tools) else ()
        self.track = self.track if self.track in tracks else None
        self.keys = [each for each in self.keys if each.track in tracks and each.at < len(each.track.times)]

    def open(self, name: str) -> None:
        self.name = name
        self.track = None
        self.keys = []
        self.stop()

    def select(self, keys: list[Key]) -> None:
        self.keys = keys
        self.track = keys[-1].track if keys else self.track

    def _is_player(self, entity: int) -> bool:
        return bool(self._document.world.has(entity, AnimationPlayer)) and self._document.is_in_scene(entity)

    # The playhead

    def snapped(self, seconds: float) -> float:
        return round(round(seconds / self.step) * self.step, 9) if self.step else round(seconds, 3)

    def seek(self, time: float) -> None:
        self.time = min(max(time, 0.0), LONGEST)
        self.is_previewing = True
        self.is_playing = False

    def play(self) -> None:
        if tools := self.tools:
            self.seek(self.time if self.time < tools.animation.duration else 0)
            self.is_playing = True
            self._way = 1

    def pause(self) -> None:
        self.seek(self.snapped(self.time))

    def stop(self) -> None:
        self.time = 0.0
        self.is_previewing = self.is_playing = False

    def advance(self, seconds: float) -> None:
        if not (self.is_playing and (tools := self.tools)):
            return
        duration = tools.animation.duration
        if tools.animation.loop is Loop.PING_PONG:
            round_trip = (self._way * self.time + seconds) % (2 * duration)
            self._way = 1 if round_trip <= duration else -1
            self.time = min(round_trip, 2 * duration - round_trip)
        elif tools.animation.loop is Loop.NONE:
            self.time = min(self.time + seconds, duration)
            self.is_playing = self.time < duration
        else:
            self.time = (self.time + seconds) % duration

    # Keys from the scene

    def key(self, entity: int, kind: type, field: str) -> None:
        """Key a field at the playhead, with the value that the editor shows. If it has no track, it gets one."""
        if (tools := self.tools) is None:
            raise ValueError("there is no animation to put a key in; add one in the Animation tab")
        if self.is_playing:
            self.pause()
        tracks = tools.tracks_for(entity, kind, field)
        with self.posed():
            values: dict[Track, Any] = {each: value_in(self._store, entity, kind, each.field) for each in tracks}
            has_it = self._document.world.has(entity, kind)
            value = value_in(self._store, entity, kind, field) if has_it else read_member(kind(), field)
        if tracks:
            self.select(tools.set_keys(self.time, values))
        else:
            self.select([Key(tools.add_track(entity, kind, field, self.time, value), 0)])

    @contextmanager
    def posed(self) -> Iterator[None]:
        """Show the preview inside the block. An edit there of a field that it has a track for sets a key instead."""
        tools = self.tools if self.is_previewing and not self._is_posed else None
        if tools is None or self.player is None:
            yield
            return
        history = self._document.history
        tracks = [each for each in tools.animation.tracks if isinstance(each, ValueTrack) and each.enabled]
        targets = {track: target for track in tracks if (target := tools.target_of(track))}
        pose = Pose(self._store, self._outbox, self.player, targets, self.time)
        shown = self._values(targets)
        mark = history.mark()
        self._is_posed = True
        try:
            yield
        finally:
            self._is_posed = False
            if not history.has_grown(mark):
                pose.swap()
            else:
                # The edit's own mementos hold posed values, so undoing it puts the pose on first and off after.
                edited = self._values(targets)
                before = pose.twin()
                pose.swap()
                history.surround(mark, before, pose)
                self._amend(tools, {track: value for track, value in edited.items() if _differs(value, shown[track])})

    def _values(self, targets: dict[ValueTrack, int]) -> dict[ValueTrack, Any]:
        return {track: value_in(self._store, each, track.component, track.field) for track, each in targets.items()}

    def _amend(self, tools: AnimationTools, values: dict[ValueTrack, Any]) -> None:
        """Have the last edit set some keys too."""
        if not values:
            return
        if self.is_playing:
            self.pause()
        with self._document.history.amending() as mementos:
            mementos.append(tools.memento(*values))
            self.select([tools.put_key(track, self.time, value) for track, value in values.items()])


def _differs(new: Any, old: Any) -> bool:
    return new is not None and new is not old and not np.array_equal(new, old)
