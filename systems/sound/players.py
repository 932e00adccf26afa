"""`SoundPlayer` components: their clocks, which are part of the game, and their voices, which only follow them."""

from dataclasses import dataclass

import numpy as np

from mainframe_ecs.components.animation.timer import ROUNDING
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sound.audio import Audio
from mainframe_ecs.components.sound.hearing import loudness_and_side
from mainframe_ecs.components.sound.player import SoundFinished, SoundPlayer
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sound.voice import Voice, settings_of, start_at
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.transforms.propagation import current_transforms

_NUMBERS = ("volume", "pitch", "max_distance", "attenuation", "panning", "elapsed")
_DRIFT = 0.15  # seconds: a voice plays on through a shorter jump of `elapsed`, such as a rollback makes


@dataclass(slots=True)
class _Heard:
    voice: Voice
    source: tuple[Sound, str, bool, int]  # its player's sound, group, loop and count of plays
    elapsed: float  # its player's, after the last tick


class SoundPlayers:
    """Only a player within earshot has a voice, so a level can have hundreds."""

    def __init__(self, store: Store, audio: Audio) -> None:
        self._store = store
        self._audio = audio
        self._heard: dict[int, _Heard] = {}

    def step(self, dt: float) -> None:
        before = self._heard
        players = self._playing()
        if players is None:
            self._heard = {}
        else:
            self._heard = self._advance(players, before, dt)
        for heard in before.values():
            heard.voice.stop()

    def _playing(self) -> Selection | None:
        found = []
        for column in self._store.columns(SoundPlayer):
            if (playing := column.read("playing")).any():
                playing = (
                    playing & (column.read("sound") != 0) & (column.read("when_paused") | (not self._store.paused))
                )
                found.append(column.table.entities[playing])
        return self._store.select(np.concatenate(found), SoundPlayer) if any(map(len, found)) else None

    def _advance(self, players: Selection, before: dict[int, _Heard], dt: float) -> dict[int, _Heard]:
        """Return the voices that are heard now, having taken out of `before` those that must not be stopped."""
        players.require_valid(*_NUMBERS)
        sounds = self._store.handles.decode(players.get("sound"))
        lengths = np.array([each.seconds if isinstance(each, Sound) else 1e-9 for each in sounds.tolist()])
        loops = players.get("loop")
        start = players.get("elapsed")
        end = start + dt * players.get("pitch")
        has_ended = ~loops & (end >= lengths - ROUNDING)
        end = np.where(has_ended, 0, end % lengths)
        voices = self._voices(players, sounds, start, end, before)
        players.put("elapsed", end)
        if has_ended.any():
            players.put("playing", ~has_ended)
            for entity in players.entities[has_ended].tolist():
                voices.pop(entity, None)  # the device's clock is not the tick's, so its last samples play out
            self._store.events.emit(SoundFinished, entity=players.entities[has_ended])
        return voices

    def _voices(
        self, players: Selection, sounds: Array, start: Array, end: Array, before: dict[int, _Heard]
    ) -> dict[int, _Heard]:
        loudness, pan = self._placed(players)
        columns = (
            *(players.entities, sounds, self._store.handles.decode(players.get("group"))),
            *(players.get("loop"), players.get("_plays"), start, end),
            *(players.get("volume") * loudness, players.get("pitch"), pan),
        )
        audible = loudness.nonzero()[0]
        voices = {}
        for entity, sound, group, loop, plays, was_at, now_at, volume, pitch, side in zip(
            *(each[audible].tolist() for each in columns), strict=True
        ):
            source = sound, group, loop, plays
            heard = before.get(entity)
            if heard and heard.source == source and abs(heard.elapsed - was_at) < _DRIFT:
                del before[entity]
            else:
                self._audio.add_group(group)  # a scene from a file must play in any world
                heard = _Heard(self._audio.play(sound, group=group, loop=loop), source, was_at)
                start_at(heard.voice, was_at)
            heard.elapsed = now_at
            settings = settings_of(heard.voice)
            settings.volume = volume
            settings.pitch = pitch
            settings.pan = side
            voices[entity] = heard
        return voices

    def _placed(self, players: Selection) -> tuple[Array, Array]:
        """Return each player's loudness and pan."""
        positional = players.get("positional")
        if not positional.any():
            return np.ones(len(players)), np.zeros(len(players))
        points = current_transforms(self._store).origins[players.entities & INDEX]
        loudness, side = loudness_and_side(self._store, points, players.get("max_distance"), players.get("attenuation"))
        return np.where(positional, loudness, 1), side * players.get("panning") * positional
