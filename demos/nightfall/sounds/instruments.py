"""The band. An instrument takes a pitch in hertz and how long it is held, and returns the note with its release."""

from collections.abc import Callable

import numpy as np

from mainframe_ecs.demos.nightfall.sounds.synth import Samples, clock, faded, glide, hiss, mix, struck, tone

Instrument = Callable[[float, float], Samples]


def flute(pitch: float, seconds: float) -> Samples:
    partials = [(1, 1, 0.5), (2, 0.28, 1), (3, 0.14, 2), (4, 0.04, 6)]
    return faded(tone(pitch, _with_vibrato(clock(seconds + 0.08)), partials), 0.03, 0.12)


def reed(pitch: float, seconds: float) -> Samples:
    """A hollow lead, like a square wave with its edge taken off."""
    partials = [(1, 0.9, 0.8), (2, 0.2, 1), (3, 0.4, 1.5), (5, 0.18, 3), (7, 0.07, 5)]
    return faded(tone(pitch, _with_vibrato(clock(seconds + 0.04)), partials), 0.012, 0.08)


def organ(pitch: float, seconds: float) -> Samples:
    partials = [(0.5, 0.35, 0), (1, 0.8, 0), (2, 0.35, 0), (3, 0.14, 1), (4, 0.1, 1)]
    return faded(tone(pitch, clock(seconds + 0.08), partials), 0.025, 0.14)


def strings(pitch: float, seconds: float) -> Samples:
    """Some partials are a little out of tune with their twins, and so beat gently as many players do."""
    partials = [(1, 0.7, 0), (1.003, 0.25, 0), (2, 0.3, 0), (1.994, 0.15, 0), (3, 0.14, 0)]
    return faded(tone(pitch, clock(seconds + 0.3), partials), 0.3, 0.5)


def music_box(pitch: float, seconds: float) -> Samples:
    return faded(tone(pitch, clock(1.5), [(1, 1, 2.4), (2, 0.2, 4), (4, 0.16, 9), (6.3, 0.05, 25)]), 0.002, 0.4)


def harp(pitch: float, seconds: float) -> Samples:
    return faded(tone(pitch, clock(0.8), [(1, 1, 4.5), (2, 0.5, 7), (3, 0.25, 11), (4, 0.12, 16)]), 0.004, 0.2)


def bass(pitch: float, seconds: float) -> Samples:
    """Its overtones carry the line on speakers that are too small for its pitch."""
    partials = [(1, 1, 1), (2, 0.65, 2), (3, 0.35, 4), (4, 0.2, 7), (5, 0.1, 10)]
    return faded(tone(pitch, clock(seconds), partials), 0.006, 0.06)


def kick() -> Samples:
    return mix(struck(glide(130, 42, 0.2), 0.002), 0.3 * struck(glide(320, 120, 0.03)))


def snare() -> Samples:
    return mix(0.5 * struck(hiss(1900, 0.16, 1.1)), 0.45 * struck(glide(220, 160, 0.1)))


def shaker() -> Samples:
    return 0.2 * struck(hiss(5200, 0.07, 0.4), 0.008)


def tom() -> Samples:
    return 0.7 * struck(glide(165, 95, 0.28, harmonics=2))


DRUMS = {"K": kick, "S": snare, "x": shaker, "T": tom}


def _with_vibrato(time: Samples) -> Samples:
    """Bend time back and forth, and more as the note goes on. The pitch wavers by up to a tenth of a semitone."""
    return np.asarray(time + 0.00018 * np.minimum(3 * time, 1) * np.sin(2 * np.pi * 5.3 * time), np.float32)
