"""What a world has asked to hear. `Audio` writes it, and the mixer reads it."""

from collections import deque

from mainframe_ecs.components.sound.history import History
from mainframe_ecs.components.sound.voice import Voice
from mainframe_ecs.components.storage.table import stamp

MASTER = "master"
MAX_VOICES = 64


class Playlist:
    def __init__(self) -> None:
        self.volumes = dict.fromkeys((MASTER, "effects", "music"), 1.0)  # by group
        self.history = History()
        self.new_effects: deque[Voice] = deque(maxlen=MAX_VOICES)  # those that the mixer has not taken yet
        self.loops: list[Voice] = []
        self.music: Voice | None = None
        self._volume_stamps: dict[str, int] = {}  # when each was last set

    @property
    def playing_music(self) -> Voice | None:
        return None if self.music is None or self.music.stopped else self.music

    def add(self, voice: Voice) -> None:
        self.history.add(voice)
        if voice.loop:
            self.loops = [*(each for each in self.loops if not each.stopped), voice]
        else:
            self.new_effects.append(voice)

    def set_volume(self, group: str, volume: float) -> None:
        self.volumes[group] = volume
        self._volume_stamps[group] = stamp()

    def inherit_volumes(self, previous: "Playlist") -> None:
        """Take the groups of the world before. Where both worlds set a volume, the later setting holds."""
        for group, volume in previous.volumes.items():
            set_at = previous._volume_stamps.get(group, 0)
            if set_at >= self._volume_stamps.get(group, 0):
                self.volumes[group] = volume
                self._volume_stamps[group] = set_at
