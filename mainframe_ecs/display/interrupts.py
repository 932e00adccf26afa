"""Ctrl-C and `kill`, held back until the window has closed.

rendercanvas's own handlers close it at once, and wgpu aborts the process if that is in the middle of a frame.
"""

import signal
import threading
from collections.abc import Callable
from types import FrameType


class Interrupts:
    """Make it before the loop runs. The loop puts the program's handlers back as it ends."""

    def __init__(self, close_soon: Callable[[], object]) -> None:
        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        self._handlers = {int(each): handler for each in numbers if callable(handler := signal.getsignal(each))}
        self._close_soon = close_soon
        self._held: int | None = None

    def take_over(self) -> None:
        for number in self._handlers:
            signal.signal(number, self._hold)

    def deliver(self) -> None:
        if self._held is not None:
            self._handlers[self._held](self._held, None)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        """A second one is not held, as the frame may never end."""
        if self._held is not None:
            self._handlers[number](number, frame)
        self._held = number
        self._close_soon()
