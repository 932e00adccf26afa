"""The voices that a world has started, kept without holding on to the samples of every sound."""

import weakref
from collections import deque
from dataclasses import dataclass

from mainframe_ecs.components.sound.sound import Sound, silent_copy
from mainframe_ecs.components.sound.voice import Voice, VoiceSettings, settings_of

MAX_ENTRIES = 10_000
MAX_SAMPLE_BYTES = 8 << 20


@dataclass(slots=True)
class _Entry:
    voice: weakref.ref[Voice]
    settings: VoiceSettings
    sound: weakref.ref[Sound]
    silence: Sound  # stands in once the sound has been freed


class History:
    """The latest sounds are kept alive, up to `MAX_SAMPLE_BYTES`. Older ones last while the game holds them."""

    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque(maxlen=MAX_ENTRIES)
        self._recent: dict[Sound, Sound] = {}  # each with its silent copy, the least recently played first
        self._recent_bytes = 0

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, voice: Voice) -> None:
        sound = voice.sound
        silence = self._recent.pop(sound, None)
        if silence is None:
            silence = silent_copy(sound)
            self._recent_bytes += sound.samples.nbytes
        self._recent[sound] = silence
        while len(self._recent) > 1 and (self._recent_bytes > MAX_SAMPLE_BYTES or len(self._recent) > MAX_ENTRIES):
            oldest = next(iter(self._recent))
            self._recent_bytes -= self._recent.pop(oldest).samples.nbytes  # its size when it was counted
        self._entries.append(_Entry(weakref.ref(voice), settings_of(voice), weakref.ref(sound), silence))

    def voices(self) -> list[Voice]:
        """A voice that the game still holds is listed as that same object."""
        voices = []
        for entry in self._entries:
            if (voice := entry.voice()) is None:
                voice = Voice(entry.sound() or entry.silence, entry.settings)
                entry.voice = weakref.ref(voice)
            voices.append(voice)
        return voices
