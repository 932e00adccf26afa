"""Voices to samples. The game's thread calls `follow`, and the device's calls `mix`."""

import threading
from dataclasses import dataclass

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sound.audio import Audio, playlist_of
from mainframe_ecs.components.sound.playlist import MASTER, MAX_VOICES
from mainframe_ecs.components.sound.sound import FULL_SCALE, RATE
from mainframe_ecs.components.sound.voice import Voice, settings_of, start_of

_SHORTEST_FADE = 0.005  # seconds: a cut would click


@dataclass(eq=False)
class _Playing:
    voice: Voice
    level: float  # of its fade, from 0 to 1
    position: float = 0.0  # in the sound's frames
    is_leaving: bool = False
    gains: Array | None = None  # left and right, at the end of the last block

    @classmethod
    def begun(cls, voice: Voice) -> "_Playing":
        fades_in = settings_of(voice).fade or start_of(voice)  # a start in the middle of a wave would click
        return cls(voice, 0.0 if fades_in else 1.0, start_of(voice) * voice.sound.rate)


class Mixer:
    def __init__(self) -> None:
        self._playing: list[_Playing] = []
        self._volumes: dict[str, float] = {}
        self._lock = threading.Lock()

    def follow(self, audio: Audio, since_tick: int) -> None:
        """Take up what a world has asked for. Effects from before `since_tick` are too old to play."""
        playlist = playlist_of(audio)
        wanted = [voice for voice in playlist.loops if not voice.stopped]
        with self._lock:
            self._volumes = dict(playlist.volumes)
            for each in self._playing:
                if each.voice.loop and not each.is_leaving:
                    self._keep_loop(each, audio, wanted)
            fresh = [voice for voice in playlist.new_effects if voice.tick >= since_tick and not voice.stopped]
            self._playing += map(_Playing.begun, wanted + fresh)
            effects = [each for each in self._playing if not each.voice.loop]
            for oldest in effects[:-MAX_VOICES]:
                oldest.is_leaving = True
        playlist.new_effects.clear()

    @staticmethod
    def _keep_loop(playing: _Playing, audio: Audio, wanted: list[Voice]) -> None:
        voice = playing.voice
        music = audio.music
        if music in wanted and music and not voice.stopped and (voice.sound, voice.group) == (music.sound, "music"):
            playing.voice = voice = music  # the next world plays the same music
        playing.is_leaving = voice not in wanted
        if not playing.is_leaving:
            wanted.remove(voice)

    def mix(self, frames: int) -> Array:
        """Return the next frames, as float32 of shape `(frames, 2)`."""
        total = np.zeros((frames, 2), np.float32)
        with self._lock:
            self._playing = [each for each in self._playing if not frames or self._add(each, total)]
        return np.clip(total, -1, 1, out=total)

    def _add(self, playing: _Playing, total: Array) -> bool:
        """Add a voice's next frames to `total`, and return whether it has more."""
        voice = playing.voice
        steps = np.arange(len(total))
        samples = voice.sound.samples
        pace = voice.pitch * voice.sound.rate / RATE
        at = playing.position + steps * pace
        before = at.astype(np.int64)
        between = (at % 1).astype(np.float32)[:, None]
        mode = "wrap" if voice.loop else "clip"
        block = samples.take(before, 0, mode=mode) * (1 - between) + samples.take(before + 1, 0, mode=mode) * between  # type: ignore[call-overload]

        is_leaving = voice.stopped or playing.is_leaving
        fade = max(settings_of(voice).fade * (voice.stopped or not is_leaving), _SHORTEST_FADE) * RATE
        levels = np.clip(playing.level + (steps + 1) / fade * (-1 if is_leaving else 1), 0, 1)
        loudness = voice.volume * self._volumes[MASTER] * (voice.group == MASTER or self._volumes.get(voice.group, 1))
        gains = np.minimum([1 - voice.pan, 1 + voice.pan], 1) * loudness / FULL_SCALE
        last = gains if playing.gains is None else playing.gains
        envelope = (levels * (voice.loop | (at < len(samples))))[:, None]
        total += block * envelope * (last + (gains - last) * (steps[:, None] + 1) / len(total))

        playing.position = playing.position + len(total) * pace
        playing.level = levels[-1]
        playing.gains = gains
        if voice.loop:
            playing.position %= len(samples)
        return playing.position < len(samples) and not (is_leaving and playing.level == 0)
