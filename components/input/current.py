"""The input of the tick that is under way: as it came, and as the game sees it."""

from collections.abc import Callable
from typing import Protocol

from mainframe_ecs.components.input.events import NO_DETAIL, Detail, Sample
from mainframe_ecs.components.input.feed import Feed


class Clipboard(Protocol):
    text: str


class OwnClipboard:
    """That of a world with no window."""

    text = ""


class CurrentInput:
    """`sample` is what a recording holds. `seen` is that less what the interface has taken in this tick."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.sample = Sample({})
        self.seen = self.sample
        self.is_replayed = False
        self.clipboard: Clipboard = OwnClipboard()
        self.on_amended: Callable[[], None] = lambda: None  # `recorded` has changed since the tick began
        self._copied: str | None = None  # in this tick

    @property
    def recorded(self) -> Sample:
        """A game that never asks for keys or text has none in its recordings."""
        return self.sample if self.feed.is_detailed else self.sample._replace(detail=NO_DETAIL)

    def begin(self, sample: Sample, *, is_replayed: bool = False) -> None:
        self.sample = sample
        self.seen = sample
        self.is_replayed = is_replayed
        self._copied = None

    def take_over(self, other: "CurrentInput") -> None:
        self.feed.take_over(other.feed)
        self.clipboard = other.clipboard
        other.clipboard = OwnClipboard()

    def detail(self) -> Detail:
        """Return the keys and text that the game sees, which are recorded from now on."""
        if not self.feed.is_detailed:
            self.feed.is_detailed = True
            self.feed.is_settled = False
            self.on_amended()
        return self.seen.detail

    def amend(self, detail: Detail) -> None:
        """Add to this tick's input what could not be known at its start."""
        self.sample = self.sample._replace(detail=detail)
        self.seen = self.seen._replace(detail=detail._replace(taken=self.seen.detail.taken))
        self.feed.is_settled = False
        self.on_amended()

    def paste(self) -> str:
        """Return the clipboard's text. It is read once in a tick, and only that goes into a recording."""
        if self._copied is not None:
            return self._copied
        if (text := self.detail().clipboard) is None:
            text = "" if self.is_replayed else self.clipboard.text
            self.amend(self.sample.detail._replace(clipboard=text))
        return text

    def copy(self, text: str) -> None:
        """A replay leaves the player's clipboard alone."""
        self._copied = text
        self.feed.is_settled = False
        if not self.is_replayed:
            self.clipboard.text = text
