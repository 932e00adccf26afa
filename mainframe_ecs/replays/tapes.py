"""Writing a recording as a world runs, and reading one back into a world."""

from collections.abc import Callable

from mainframe_ecs.components.input.controls import Sample
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.replays.divergence import require_same
from mainframe_ecs.replays.fingerprints import Fingerprint
from mainframe_ecs.replays.recording import Frame, Recording, applied, difference, labels_of, shortened


class Recorder:
    def __init__(self, tick_rate: float, seed: int, fingerprint: Callable[[], Fingerprint]) -> None:
        self.recording, self._fingerprint = Recording(tick_rate, seed), fingerprint
        self._frame: Frame | None = None
        self._state: Fingerprint = {}

    def add(self, sample: Sample, window_size: tuple[int, int], pixel_ratio: float) -> None:
        if (frame := Frame(sample, window_size, pixel_ratio)) != self._frame:
            self.recording._frames[self.recording._ticks] = self._frame = frame
        self.recording._ticks += 1

    def check(self) -> None:
        """After each tick."""
        if self._frame is not None:  # it may have been started during this one
            state = shortened(self._fingerprint())
            self.recording._checks[self.recording._ticks - 1], self._state = difference(self._state, state), state


class Player:
    def __init__(self, recording: Recording, store: Store, now: Callable[[], tuple[int, Fingerprint]]) -> None:
        self._recording, self._store, self._now = recording, store, now
        self._played, self._length = 0, recording.ticks
        self._expected: Fingerprint = {}
        # Only the fields that it has are compared, so that those left out, or added since, make no difference.
        self._labels = labels_of(recording)

    @property
    def finished(self) -> bool:
        return self._played >= self._length

    def next_frame(self) -> Frame:
        if frame := self._recording._frames.get(self._played):
            self._frame = frame
        for label, change in self._recording._checks.get(self._played, {}).items():
            self._expected[label] = applied(self._expected.get(label), change)
        self._played += 1
        return self._frame

    def check(self) -> None:
        """After each tick. Once the runs have parted, the rest plays unchecked."""
        if self._labels and self._played - 1 in self._recording._checks:
            (tick, state), labels, self._labels = self._now(), self._labels, []
            require_same(self._store, tick, self._expected, shortened({k: state[k] for k in labels if k in state}))
            self._labels = labels
