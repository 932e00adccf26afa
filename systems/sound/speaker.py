"""The sound device."""

import os
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

from mainframe_ecs.components.sound.sound import RATE
from mainframe_ecs.systems.sound.mixer import Mixer

_BUFFER_MS = 30  # the mixer is Python, and must get its turn between the game's systems


class Speaker:
    """Plays a mixer until it is closed. With no device, `backend` is None and nothing is mixed."""

    def __init__(self, mixer: Mixer) -> None:
        import miniaudio

        self._device: Any = None
        try:
            with _quiet():
                self._device = miniaudio.PlaybackDevice(
                    miniaudio.SampleFormat.FLOAT32, 2, RATE, _BUFFER_MS, backends=backends()
                )
                next(blocks := _blocks(mixer))
                self._device.start(blocks)
        except miniaudio.MiniaudioError:
            self.close()

    @property
    def backend(self) -> str | None:
        return None if self._device is None else str(self._device.backend)

    def close(self) -> None:
        if self._device is not None:
            self._device.close()
        self._device = None


def backends() -> list[Any]:
    """All that make a sound, in miniaudio's order."""
    import miniaudio

    silent = miniaudio.Backend.NULL, miniaudio.Backend.CUSTOM
    return sorted(miniaudio.get_enabled_backends().difference(silent), key=lambda backend: backend.value)


def _blocks(mixer: Mixer) -> Generator[bytes, int, None]:
    frames = yield b""
    while True:
        frames = yield mixer.mix(frames).tobytes()


@contextmanager
def _quiet() -> Iterator[None]:
    """ALSA prints dozens of lines about each card that a machine lacks."""
    if sys.platform != "linux":
        yield
        return
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
