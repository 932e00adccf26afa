"""`world.audio`: what a world wants to be heard. It never waits for a device, so it works the same without one."""

from collections import deque
from collections.abc import Callable

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.storage.table import stamp

MASTER = "master"
MAX_VOICES = 64
_KEPT = 10_000
_LOUDEST = 16


class Voice(Strict):
    """One playing of a sound. Assign to `volume`, `pitch` or `pan` to change it as it plays."""

    volume = Setting(checks.number, 0, _LOUDEST)
    pitch = Setting(checks.number, 0.01, 16)
    pan = Setting(checks.number, -1, 1)

    def __init__(
        self, sound: Sound, tick: int, group: str, loop: bool, volume: float, pitch: float, pan: float
    ) -> None:
        self._sound = checks.instance(sound, "sound", Sound)
        self._tick = tick
        self._group = group
        self._loop = checks.flag(loop, "loop")
        self.volume = volume
        self.pitch = pitch
        self.pan = pan
        self._fade = 0.0
        self._stopped = False

    @property
    def sound(self) -> Sound:
        return self._sound

    @property
    def tick(self) -> int:
        """When it was started."""
        return self._tick

    @property
    def group(self) -> str:
        return self._group

    @property
    def loop(self) -> bool:
        return self._loop

    @property
    def stopped(self) -> bool:
        """Whether `stop` was called. Reaching the end depends on the device, so a game cannot see that."""
        return self._stopped

    def stop(self, *, fade: float = 0) -> None:
        self._fade = checks.number(fade, "fade", 0)
        self._stopped = True

    def _edited(self) -> None:
        pass

    def __repr__(self) -> str:
        return f"<Voice of {self._sound} in {self._group!r}, from tick {self._tick}>"


class Audio(Strict):
    """A voice's loudness is its own volume, times its group's, times that of "master"."""

    def __init__(self, tick: Callable[[], int]) -> None:
        self._tick = tick
        self._volumes = dict.fromkeys((MASTER, "effects", "music"), (0, 1.0))  # each after when it was set
        self._played: deque[Voice] = deque(maxlen=_KEPT)
        self._unheard: deque[Voice] = deque(maxlen=MAX_VOICES)
        self._loops: list[Voice] = []
        self._music: Voice | None = None

    @property
    def played(self) -> list[Voice]:
        """What was started, whether or not a device played it: the latest ten thousand, oldest first."""
        return list(self._played)

    @property
    def music(self) -> Voice | None:
        return None if self._music is None or self._music.stopped else self._music

    def play(
        self,
        sound: Sound,
        *,
        volume: float = 1,
        pitch: float = 1,
        pan: float = 0,
        group: str = "effects",
        loop: bool = False,
    ) -> Voice:
        """`pitch` is a factor on its speed, and `pan` is from -1, the left, to 1."""
        voice = Voice(sound, self._tick(), self._group(group), loop, volume, pitch, pan)
        self._played.append(voice)
        if loop:
            self._loops = [*(each for each in self._loops if not each.stopped), voice]
        else:
            self._unheard.append(voice)
        return voice

    def play_music(self, sound: Sound, *, volume: float = 1, fade: float = 0) -> Voice:
        """Loop it in place of the last, fading across for `fade` seconds. If it is playing already, it carries on."""
        fade = checks.number(fade, "fade", 0)
        if (music := self.music) is None or music.sound is not sound:
            music = self.play(sound, volume=volume, group="music", loop=True)
            self.stop_music(fade=fade)
            self._music = music
            music._fade = fade
        music.volume = volume
        return music

    def stop_music(self, *, fade: float = 0) -> None:
        if music := self.music:
            music.stop(fade=fade)

    def add_group(self, group: str) -> None:
        self._volumes.setdefault(checks.instance(group, "group", str), (0, 1.0))

    def get_volume(self, group: str) -> float:
        return self._volumes[self._group(group)][1]

    def set_volume(self, group: str, volume: float) -> None:
        self._volumes[self._group(group)] = stamp(), checks.number(volume, "volume", 0, _LOUDEST)

    def _take_over(self, other: "Audio") -> None:
        """Of two settings of a group's volume, the later holds."""
        self._volumes |= {name: max(each, self._volumes.get(name, each)) for name, each in other._volumes.items()}

    def _group(self, group: str) -> str:
        if group not in self._volumes:
            cure = checks.nearest(group, self._volumes)
            raise KeyError(f"no group is named {group!r}, so add it with world.audio.add_group; {cure}")
        return group
