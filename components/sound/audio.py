"""`world.audio`: what a world wants to be heard. It never waits for a device, so it works the same without one."""

from collections.abc import Callable

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.loose_types import Point
from mainframe_ecs.components.schema.settings import Strict
from mainframe_ecs.components.sound.playlist import Playlist
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sound.voice import LOUDEST, MAX_DISTANCE, PANNING, Voice, VoiceSettings, settings_of
from mainframe_ecs.components.storage.store import Store


class Audio(Strict):
    """A voice's loudness is its own volume, times its group's, times that of "master"."""

    def __init__(self, store: Store, tick: Callable[[], int]) -> None:
        self._store = store
        self._tick = tick
        self._playlist = Playlist()

    @property
    def played(self) -> list[Voice]:
        """What was started, whether or not a device played it: the latest ten thousand, oldest first.

        An older sound that the game no longer holds is listed as silence of the same length and path.
        """
        return self._playlist.history.voices()

    @property
    def music(self) -> Voice | None:
        return self._playlist.playing_music

    def play(
        self,
        sound: Sound,
        *,
        volume: float = 1,
        pitch: float = 1,
        pan: float = 0,
        group: str = "effects",
        loop: bool = False,
        at: Point | None = None,
        max_distance: float = MAX_DISTANCE,
    ) -> Voice:
        """`pitch` is a factor on its speed, and `pan` is from -1, the left, to 1.

        `at` is a point of the world. The sound then has the loudness and pan that a `SoundPlayer` there has now.
        """
        settings = VoiceSettings(self._tick(), self._known_group(group), checks.flag(loop, "loop"))
        voice = Voice(checks.instance(sound, "sound", Sound), settings)
        voice.volume = volume
        voice.pitch = pitch
        voice.pan = pan
        if at is not None:
            self._place(voice, checks.point(at, "at"), checks.positive(max_distance, "max_distance"))
        self._playlist.add(voice)
        return voice

    def play_music(self, sound: Sound, *, volume: float = 1, fade: float = 0) -> Voice:
        """Loop it in place of the last, fading across for `fade` seconds. If it is playing already, it carries on."""
        fade = checks.number(fade, "fade", 0)
        if (music := self.music) is None or music.sound is not sound:
            music = self.play(sound, volume=volume, group="music", loop=True)
            self.stop_music(fade=fade)
            self._playlist.music = music
            settings_of(music).fade = fade
        music.volume = volume
        return music

    def stop_music(self, *, fade: float = 0) -> None:
        if music := self.music:
            music.stop(fade=fade)

    def add_group(self, group: str) -> None:
        self._playlist.volumes.setdefault(checks.instance(group, "group", str), 1.0)

    def get_volume(self, group: str) -> float:
        return self._playlist.volumes[self._known_group(group)]

    def set_volume(self, group: str, volume: float) -> None:
        self._playlist.set_volume(self._known_group(group), checks.number(volume, "volume", 0, LOUDEST))

    def _place(self, voice: Voice, at: complex, max_distance: float) -> None:
        from mainframe_ecs.components.sound.hearing import loudness_and_side  # most games never load the components

        if voice.loop:
            raise ValueError("a loop with `at` would not follow the listener; spawn a SoundPlayer(sound, loop=True)")
        loudness, side = loudness_and_side(self._store, at, max_distance, 1)
        voice.volume *= loudness
        voice.pan = min(max(voice.pan + side * PANNING, -1), 1)

    def _known_group(self, group: str) -> str:
        if group not in self._playlist.volumes:
            cure = checks.nearest(group, self._playlist.volumes)
            raise KeyError(f"no group is named {group!r}, so add it with world.audio.add_group; {cure}")
        return group


def playlist_of(audio: Audio) -> Playlist:
    return audio._playlist
