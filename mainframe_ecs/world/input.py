"""`world.input`: the controls, with recording and replay."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mainframe_ecs.components.input.bindings import INTERFACE_DEFAULTS
from mainframe_ecs.components.input.controls import Controls
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.component import Filter
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.views import as_kinds
from mainframe_ecs.world.schedule import Scheduler

if TYPE_CHECKING:
    from mainframe_ecs.state.recording import Recording


class Input(Controls):
    def __init__(self, store: Store, seed: int, fingerprint: Callable[[tuple[type, ...]], Any]) -> None:
        super().__init__(store)
        self._store = store
        self._scheduler = store.service(Scheduler)
        self._seed = seed
        self._fingerprint = fingerprint
        self._player: Any = None
        self._recorders: list[Any] = []
        self._current.on_amended = self._amend_recordings

    @property
    def replaying(self) -> bool:
        """Whether the next tick's input comes from a recording."""
        return self._player is not None and not self._player.finished

    def record(self, *, check: bool = False, without: Filter = ()) -> "Recording":
        """Record what each tick sees, from the next on.

        With `check`, it also keeps digests of the state but `without`, and a replay that parts from them says where.
        """
        from mainframe_ecs.state.recorder import Recorder

        left_out = as_kinds(without)
        recorder = Recorder(self._scheduler.tick_rate, self._seed, self._fingerprint, left_out)
        self._recorders = [*self._recorders, recorder]
        if checks.flag(check, "check"):
            self._scheduler.observers.append(recorder.check)
        return recorder.recording

    def replay(self, recording: "Recording") -> None:
        """Take input from a recording in place of what is fed, from the next tick until it ends.

        An action must be bound by the tick that first uses it, or that tick raises `KeyError` and the replay ends.
        """
        from mainframe_ecs.state.recorder import Player
        from mainframe_ecs.state.recording import Recording

        own_rate = self._scheduler.tick_rate
        if checks.instance(recording, "recording", Recording).tick_rate != own_rate:
            raise ValueError(
                f"the recording is for {recording.tick_rate:g} ticks a second, and the world runs {own_rate:g}; "
                f"replay it in World(tick_rate={recording.tick_rate:g})"
            )
        self._end_replay()
        self._player = Player(
            recording, self._store, lambda without: (self._scheduler.ticks, self._fingerprint(without))
        )
        self._scheduler.observers.append(self._player.check)

    def _sample(self, dt: float) -> None:
        if not self._feed.is_settled or self._player or self._recorders:
            self._sample_and_record(dt)

    def _sample_and_record(self, dt: float) -> None:
        if self._player and self._player.finished:
            self._end_replay()
        bound = self._feed.bindings.keys
        if self._player and (unbound := self._player.next_actions() - bound.keys() - INTERFACE_DEFAULTS.keys()):
            self._end_replay()
            action = min(unbound)
            raise KeyError(
                f"no action is named {action!r}, which the recording uses at tick {self._scheduler.ticks}; "
                f"bind it with world.input.bind before then; {checks.nearest(action, bound)}"
            )
        super()._sample(dt)
        viewport = self._viewport
        if self._player:
            sample, viewport.window_size, viewport.pixel_ratio = self._player.next_frame()
            self._current.begin(sample, is_replayed=True)
        for recorder in self._recorders:
            if recorder.is_open:
                recorder.add(self._current.recorded, viewport.window_size, viewport.pixel_ratio)
            else:
                self._recorders = [each for each in self._recorders if each is not recorder]
                self._scheduler.forget(recorder.check)

    def _amend_recordings(self) -> None:
        for recorder in self._recorders:
            recorder.amend(self._current.recorded)

    def _end_replay(self) -> None:
        if self._player:
            self._scheduler.forget(self._player.check)
            self._feed.resume_from(self._current.seen.strengths)
        self._player = None
