"""What one tick sees: the actions, and the keys and text behind them in the order that they came."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

PRESSED = 0.5  # the strength from which a key or an action counts as pressed
STILL = (0.0, 0.0)


class EventKind(Enum):
    PRESS = "press"
    REPEAT = "repeat"
    RELEASE = "release"
    TEXT = "text"


class Source(NamedTuple):
    """What can be held: a key, or an action that was pressed with no key."""

    key: str = ""
    action: str = ""


class InputEvent(NamedTuple):
    kind: EventKind
    key: str = ""  # empty for text, and for an action that was pressed with no key
    actions: tuple[str, ...] = ()
    text: str = ""
    modifiers: tuple[str, ...] = ()
    pointer: tuple[float, float] = STILL  # in the window's real pixels
    index: int = 0  # type: ignore[assignment]  # among its tick's events

    @property
    def source(self) -> Source:
        return Source(self.key) if self.key else Source("", *self.actions[:1])


class Held(NamedTuple):
    """A key, or an action with no key, that has some strength at the start of a tick."""

    key: str
    strength: float
    actions: tuple[str, ...]
    is_taken: bool

    @property
    def source(self) -> Source:
        return Source(self.key) if self.key else Source("", *self.actions[:1])


class Detail(NamedTuple):
    """The part of a sample that is recorded only for a game that reads it."""

    events: tuple[InputEvent, ...] = ()
    taken: frozenset[int] = frozenset()  # the indices of the events that the game does not see
    held: tuple[Held, ...] = ()
    captured: str = ""  # the key that was pressed while `capture_key` waited
    layout: tuple[tuple[str, str], ...] = ()  # each key that types another character than on a US keyboard
    clipboard: str | None = None  # if it was read in this tick

    def untaken(self, *kinds: EventKind) -> Iterable[InputEvent]:
        return (event for event in self.events if event.kind in kinds and event.index not in self.taken)


NO_DETAIL = Detail()


class Sample(NamedTuple):
    """All that one tick sees."""

    strengths: dict[str, float]
    just_pressed: frozenset[str] = frozenset()
    just_released: frozenset[str] = frozenset()
    pointer: tuple[float, float] = STILL
    motion: tuple[float, float] = STILL
    wheel: tuple[float, float] = STILL
    detail: Detail = NO_DETAIL
