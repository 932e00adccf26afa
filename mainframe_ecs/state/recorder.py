"""Writing a recording as a world runs, and reading one back into a world."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.components.input.events import Sample
from mainframe_ecs.components.schema.schema import is_engine_class
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.divergence import CURE, require_same
from mainframe_ecs.state.fingerprints import NO_ENTITY, Digests, Fingerprint
from mainframe_ecs.state.recording import EDITION, Frame, Recording, applied, difference, labels_of, log_of, shortened

Kinds = tuple[type, ...]
_LEFT_OUT = "without="  # in place of a component in a label, whose field then names a class that was left out
_OTHER_VERSION = (
    "Another version of mainframe-ecs recorded it, whose rounding and choice among equal paths may differ; "
    "record it again, or remove the checks from its file"
)


def _class_name(kind: type) -> str:
    """The same in every process, and not the same for a game's class and the engine's of one name."""
    return "mf." * is_engine_class(kind) + kind.__name__


class Recorder:
    def __init__(
        self, tick_rate: float, seed: int, fingerprint: Callable[[Kinds], Fingerprint], without: Kinds
    ) -> None:
        self.recording = Recording(tick_rate, seed)
        self._fingerprint = fingerprint
        self._without = without
        mark = Digests(NO_ENTITY, np.ones(1, np.uint64))
        self._marks = {(_LEFT_OUT, _class_name(kind)): mark for kind in without}
        self._frame: Frame | None = None
        self._state: Fingerprint = {}

    @property
    def is_open(self) -> bool:
        return log_of(self.recording).is_open

    def add(self, sample: Sample, window_size: tuple[int, int], pixel_ratio: float) -> None:
        if (frame := Frame(sample, window_size, pixel_ratio)) != self._frame:
            log_of(self.recording).frames[log_of(self.recording).ticks] = self._frame = frame
        log_of(self.recording).ticks += 1

    def amend(self, sample: Sample) -> None:
        """Replace the sample of the latest tick."""
        if self.is_open and self._frame is not None and sample != self._frame.sample:
            self._frame = self._frame._replace(sample=sample)
            log_of(self.recording).frames[log_of(self.recording).ticks - 1] = self._frame

    def check(self) -> None:
        """Note how the state changed in the tick that has just run."""
        if self._frame is not None:  # it may have been started during this one
            state = shortened(self._fingerprint(self._without)) | self._marks
            log_of(self.recording).checks[log_of(self.recording).ticks - 1] = difference(self._state, state)
            self._state = state


class Player:
    def __init__(self, recording: Recording, store: Store, now: Callable[[Kinds], tuple[int, Fingerprint]]) -> None:
        self._recording = recording
        self._store = store
        self._now = now
        self._played = 0
        self._length = recording.ticks
        self._expected: Fingerprint = {}
        labels = labels_of(recording)
        self._left_out = {name for component, name in labels if component == _LEFT_OUT}
        # Only the fields that it has are compared, so that those added since make no difference.
        self._labels = [label for label in labels if label[0] != _LEFT_OUT]

    @property
    def finished(self) -> bool:
        return self._played >= self._length

    def next_actions(self) -> set[str]:
        """Those of the next frame, if it is not the last one again."""
        frame = log_of(self._recording).frames.get(self._played)
        return {*frame.sample.strengths, *frame.sample.just_pressed, *frame.sample.just_released} if frame else set()

    def next_frame(self) -> Frame:
        if frame := log_of(self._recording).frames.get(self._played):
            self._frame = frame
        for label, change in log_of(self._recording).checks.get(self._played, {}).items():
            if label[0] != _LEFT_OUT:
                self._expected[label] = applied(self._expected.get(label), change)
        self._played += 1
        return self._frame

    def check(self) -> None:
        """Compare the state with the recording's, after a tick. Once the runs have parted, the rest plays unchecked."""
        if self._labels and self._played - 1 in log_of(self._recording).checks:
            kinds = (*self._store.columns_by_kind, *self._store.objects.kinds()) if self._left_out else ()
            without = tuple(kind for kind in kinds if _class_name(kind) in self._left_out)
            tick, state = self._now(without)
            labels = self._labels
            self._labels = []
            self._compare(tick, shortened({label: state[label] for label in labels if label in state}))
            self._labels = labels

    def _compare(self, tick: int, state: Fingerprint) -> None:
        edition = log_of(self._recording).edition
        expected = self._expected
        if edition == 1:
            from mainframe_ecs.state.first_edition import incomparable

            skipped = incomparable(expected, state)
            expected = {label: each for label, each in expected.items() if label not in skipped}
            state = {label: each for label, each in state.items() if label not in skipped}
        require_same(self._store, tick, expected, state, cure=CURE if edition == EDITION else _OTHER_VERSION)
