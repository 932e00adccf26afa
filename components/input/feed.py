"""What a window or a test has fed since the last tick, and the sample that the next tick makes of it."""

from collections.abc import Mapping

from mainframe_ecs.components.input.bindings import Bindings
from mainframe_ecs.components.input.events import PRESSED, STILL, Detail, EventKind, Held, InputEvent, Sample, Source
from mainframe_ecs.components.input.keys import MODIFIERS
from mainframe_ecs.components.input.wheel import Wheel

REPEAT_DELAY = 0.4  # seconds
REPEAT_INTERVAL = 0.06
_NEVER_REPEATED = (*MODIFIERS, "Mouse", "Wheel", "CapsLock", "NumLock")  # as the start of a key's name
_ROUNDING = 1e-9


class Feed:
    """A key whose press was taken holds no action until it is let go. So a key has one owner from press to release."""

    def __init__(self) -> None:
        self.bindings = Bindings()
        self.wheel = Wheel()
        self.pointer = STILL
        self.frozen_pointer: tuple[float, float] | None = None  # where it stays for the game while it is captured
        self.layout: tuple[tuple[str, str], ...] = ()
        self.is_settled = True  # the next sample would be the last one again
        self.is_detailed = False  # something has asked for keys or text, so they repeat and are recorded
        self.is_capturing = False  # until the next tick
        self._held: dict[Source, float] = {}
        self._taken: set[Source] = set()
        self._strengths: dict[str, float] = {}  # of actions, as of the last change
        self._sampled_pointer = STILL
        self._repeating: Source | None = None
        self._until_repeat = 0.0
        # These are since the last tick.
        self._presses: dict[str, float] = {}
        self._releases: set[str] = set()
        self._events: list[InputEvent] = []
        self._taken_events: set[int] = set()
        self._captured = ""

    def hold(self, strengths: Mapping[Source, float]) -> None:
        """Change how hard some keys or actions are held, all at one moment."""
        for source, strength in strengths.items():
            before = self._held.pop(source, 0.0)
            if strength >= PRESSED > before:
                self._press(source)
            elif before >= PRESSED > strength:
                self._add(EventKind.RELEASE, source)
                if source == self._repeating:
                    self._repeating = None
            if strength:
                self._held[source] = strength
            else:
                self._taken.discard(source)
        self._note_changes()

    def release_keys(self) -> None:
        self.hold({source: 0.0 for source in self._held if source.key})

    def type(self, text: str) -> None:
        if not self.is_capturing:
            self._add(EventKind.TEXT, Source(), text)
            self.is_settled = False

    def set_layout(self, layout: tuple[tuple[str, str], ...]) -> None:
        if layout != self.layout:
            self.layout = layout
            self.is_settled = False

    def take(self, source: Source) -> None:
        """Keep a key that is down from the actions until it is let go, with no release for the game to see."""
        if source in self._held:
            self._taken.add(source)
            self._strengths = self._action_strengths()
            self.is_settled = False

    def note_rebinding(self) -> None:
        presses = dict(self._presses)
        self._note_changes()
        self._presses = presses  # or the key that a player chose for an action would set it off

    def resume_from(self, strengths: dict[str, float]) -> None:
        """Go on from the last tick of a replay, with a press or a release for each action that differs."""
        self._presses = {}
        self._releases = set()
        self._note_edges(strengths, self._strengths)

    def take_over(self, other: "Feed") -> None:
        """Keys that are down stay down, but are not pressed anew: the key that left a menu must not open it again."""
        self._held = {source: strength for source, strength in self._held.items() if not source.key}
        self._held |= {source: strength for source, strength in other._held.items() if source.key}
        self._taken = {each for each in self._taken if not each.key} | {each for each in other._taken if each.key}
        self.pointer = other.pointer
        self.layout = other.layout
        self._sampled_pointer = other.pointer
        self._note_changes()
        self._presses = {}
        self._events = []
        self._taken_events = set()
        self._repeating = None

    def sample(self, dt: float) -> Sample:
        wheel, wheel_key = self.wheel.take()
        if wheel_key:
            self.hold({Source(wheel_key): 1.0})
            self.hold({Source(wheel_key): 0.0})
        is_repeating = self._repeat(dt)
        motion = (self.pointer[0] - self._sampled_pointer[0], self.pointer[1] - self._sampled_pointer[1])
        taps = {action: peak for action, peak in self._presses.items() if self._strengths.get(action, 0) < PRESSED}
        held = [Held(each.key, level, self._actions(each), each in self._taken) for each, level in self._held.items()]
        sample = Sample(
            self._strengths | taps,
            frozenset(self._presses),
            frozenset(self._releases),
            self.frozen_pointer or self.pointer,
            motion,
            wheel,
            Detail(tuple(self._events), frozenset(self._taken_events), tuple(held), self._captured, self.layout),
        )
        is_moving = any(motion) or sample.pointer != self.pointer or any(wheel) or wheel_key
        has_news = self._presses or self._releases or self._events or self._captured
        self.is_settled = not (has_news or is_moving or is_repeating)
        self.is_capturing = False
        self._sampled_pointer = self.pointer
        self._presses = {}
        self._releases = set()
        self._events = []
        self._taken_events = set()
        self._captured = ""
        return sample

    def _press(self, source: Source) -> None:
        if self.is_capturing and source.key:
            self._taken.add(source)
            self._captured = self._captured or source.key
            self._repeating = None
            return
        self._taken.discard(source)
        self._add(EventKind.PRESS, source)
        if not source.key.startswith(_NEVER_REPEATED):
            self._repeating = source
            self._until_repeat = REPEAT_DELAY

    def _repeat(self, dt: float) -> bool:
        """Repeat the latest key that is still down, by the ticks' clock, and return whether there is one."""
        if not (self._repeating and self.is_detailed):
            return False
        if self._until_repeat < _ROUNDING:
            self._add(EventKind.REPEAT, self._repeating)
            self._until_repeat = max(self._until_repeat + REPEAT_INTERVAL, 0)
        self._until_repeat -= dt
        return True

    def _add(self, kind: EventKind, source: Source, text: str = "") -> None:
        index = len(self._events)
        modifiers = tuple([key for key in MODIFIERS if (key, "") in self._held])
        pointer = self.frozen_pointer or self.pointer
        self._events.append(InputEvent(kind, source.key, self._actions(source), text, modifiers, pointer, index))
        if source in self._taken:
            self._taken_events.add(index)

    def _actions(self, source: Source) -> tuple[str, ...]:
        return (source.action,) if source.action else self.bindings.actions_of(source.key)

    def _action_strengths(self) -> dict[str, float]:
        strengths: dict[str, float] = {}
        for source, strength in self._held.items():
            if source not in self._taken:
                for action in self._actions(source):
                    strengths[action] = max(strength, strengths.get(action, 0))
        return strengths

    def _note_changes(self) -> None:
        now = self._action_strengths()
        self._note_edges(self._strengths, now)
        self._strengths = now

    def _note_edges(self, before: dict[str, float], now: dict[str, float]) -> None:
        self._presses |= {name: each for name, each in now.items() if each >= PRESSED > before.get(name, 0)}
        self._releases |= {name for name, each in before.items() if each >= PRESSED > now.get(name, 0)}
        self.is_settled = False
