"""The game's effects and music, synthesised when they are first played."""

from functools import cache
from typing import Literal

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.sounds import cues, synth, tunes
from mainframe_ecs.demos.nightfall.sounds.sequencer import perform

Effect = Literal[
    "dart",  # these four come several times a second, so they are short and soft
    "hit",
    "kill",
    "dew",  # its pitch rises toward the next level
    "bell",
    "oil",
    "sickle",
    "dash",
    "hurt",
    "heal",
    "chest",
    "level_up",
    "kindle",  # a brazier catches
    "growl",  # a hound is about to pounce
    "spit",  # a monster shoots
    "warning",  # a swarm or a brute is coming
    "gate",
    "roar",  # the queen
    "blast",  # her death
    "letter",  # the typewriter
    "move",  # in a menu
    "accept",
]
Tune = Literal["title", "moor", "abbey", "queen", "dawn", "defeat"]  # each loops

TUNED = ("dew", "bell", "heal", "chest", "level_up", "kindle", "warning", "gate", "blast")  # to the music's key
PENTATONIC = (0, 3, 5, 7, 10, 12)  # semitones


@cache
def effect(name: Effect) -> mf.Sound:
    make, peak = cues.CUES[name]
    samples = synth.faded(make())
    return mf.Sound.from_array(samples * (peak / abs(samples).max()), rate=synth.RATE)


@cache
def tune(name: Tune) -> mf.Sound:
    return mf.Sound.from_array(perform(tunes.SCORES[name]), rate=synth.RATE)


def rising_pitch(share: float) -> float:
    """Return a pitch that climbs an octave, by the notes of the music's scale, as `share` goes from 0 to 1."""
    return float(2 ** (PENTATONIC[round(min(share, 1) * (len(PENTATONIC) - 1))] / 12))
