"""One playing of a sound."""

from dataclasses import dataclass

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.sound.sound import Sound

LOUDEST = 16
MAX_DISTANCE = 2000.0  # pixels from which a placed sound is heard, by default
PANNING = 0.5  # its pan at the side of the view


@dataclass(slots=True)
class VoiceSettings:
    """All of a voice but its sound, so that a world's history can keep this and let the samples go."""

    tick: int
    group: str
    loop: bool
    volume: float = 1.0
    pitch: float = 1.0
    pan: float = 0.0
    fade: float = 0.0  # seconds: in at the start or, once stopped, out
    stopped: bool = False


class Voice(Strict):
    """One playing of a sound. Assign to `volume`, `pitch` or `pan` to change it as it plays."""

    _start = 0.0  # seconds into the sound

    def __init__(self, sound: Sound, settings: VoiceSettings) -> None:
        self._sound = sound
        self._settings = settings

    @property
    def volume(self) -> float:
        return self._settings.volume

    @volume.setter
    def volume(self, value: float) -> None:
        self._settings.volume = checks.number(value, "volume", 0, LOUDEST)

    @property
    def pitch(self) -> float:
        return self._settings.pitch

    @pitch.setter
    def pitch(self, value: float) -> None:
        self._settings.pitch = checks.number(value, "pitch", 0.01, 16)

    @property
    def pan(self) -> float:
        return self._settings.pan

    @pan.setter
    def pan(self, value: float) -> None:
        self._settings.pan = checks.number(value, "pan", -1, 1)

    @property
    def sound(self) -> Sound:
        return self._sound

    @property
    def tick(self) -> int:
        """When it was started."""
        return self._settings.tick

    @property
    def group(self) -> str:
        return self._settings.group

    @property
    def loop(self) -> bool:
        return self._settings.loop

    @property
    def stopped(self) -> bool:
        """Whether `stop` was called. Reaching the end depends on the device, so a game cannot see that."""
        return self._settings.stopped

    def stop(self, *, fade: float = 0) -> None:
        self._settings.fade = checks.number(fade, "fade", 0)
        self._settings.stopped = True

    def __repr__(self) -> str:
        return f"<Voice of {self._sound} in {self.group!r}, from tick {self.tick}>"


def settings_of(voice: Voice) -> VoiceSettings:
    return voice._settings


def start_at(voice: Voice, seconds: float) -> None:
    """Have a voice that the mixer has not taken yet skip the beginning of its sound."""
    voice._start = seconds


def start_of(voice: Voice) -> float:
    return voice._start
