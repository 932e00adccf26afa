"""Plays a score into a loop of samples.

A line of music has a word for each step. A dash holds the note before it, a dot is a rest, and bar lines are only for
the eye. Any other word is one of these:

- a note, such as `Bb4`;
- digits, which each name a tone of the bar's chord: 0 is its root, 1 its third, 2 its fifth, 3 its octave, and so on;
- in a part with no instrument, the letters of drums.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice

import numpy as np

from mainframe_ecs.demos.nightfall.sounds.instruments import DRUMS, Instrument
from mainframe_ecs.demos.nightfall.sounds.synth import RATE, Samples, hertz, note_number

REFLECTIONS = (0.0113, 0.0197, 0.0371, 0.0719, 0.1373, 0.2591, 0.4937)  # seconds


@dataclass(frozen=True)
class Part:
    instrument: Instrument | None
    line: str  # it repeats until its bars are full
    volume: float
    bars: range | None = None  # all of them, unless this says which
    lowest: str = "F3"  # no chord's root is below this
    pan: float = 0


@dataclass(frozen=True)
class Score:
    steps_a_minute: float
    steps_a_bar: int
    chords: str  # one for each bar, such as `Bb` or `Dm`
    parts: tuple[Part, ...]
    reverb: float = 0.3
    loudness: float = 0.085  # the root mean square of its samples


def perform(score: Score) -> Samples:
    """Return stereo samples. What rings on past the end is heard at the start, so the loop has no seam."""
    step = round(RATE * 60 / score.steps_a_minute)
    length = step * score.steps_a_bar * len(score.chords.split())
    channels = np.zeros((2, 2 * length), np.float32)

    @cache
    def sound(instrument: Instrument | None, note: int | str, steps: int) -> Samples:
        return DRUMS[str(note)]() if instrument is None else instrument(hertz(int(note)), steps * step / RATE)

    for part in score.parts:
        gains = part.volume * np.array([[1 - part.pan], [1 + part.pan]], np.float32)
        for start, note, steps in notes(score, part):
            samples = sound(part.instrument, note, steps)
            accent = 1 if start % 2 == 0 else 0.82
            channels[:, start * step : start * step + len(samples)] += accent * gains * samples

    loop = channels[:, :length] + channels[:, length:]
    loop += score.reverb * _reverberation(loop.mean(axis=0))
    loop *= score.loudness / loop.std()
    return loop.T


def notes(score: Score, part: Part) -> Iterator[tuple[int, int | str, int]]:
    """Yield each note's first step, its MIDI number or its drum, and how many steps it lasts."""
    chords = score.chords.split()
    bars = part.bars or range(len(chords))
    words = list(islice(cycle(part.line.replace("|", " ").split()), len(bars) * score.steps_a_bar))
    starts = [index for index, word in enumerate(words) if word != "-"]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        word = words[start].strip(".")
        step = bars.start * score.steps_a_bar + start
        sounded: list[int | str]
        if part.instrument is None or not word:
            sounded = list(word)
        elif word.isdigit():
            sounded = [_chord_tone(chords[step // score.steps_a_bar], int(digit), part.lowest) for digit in word]
        else:
            sounded = [note_number(word)]
        for note in sounded:
            yield step, note, end - start


def _chord_tone(chord: str, index: int, lowest: str) -> int:
    floor = note_number(lowest)
    root = floor + (note_number(chord.removesuffix("m") + "0") - floor) % 12
    octave, degree = divmod(index, 3)
    return root + 12 * octave + (0, 3 if chord.endswith("m") else 4, 7)[degree]


def _reverberation(mono: Samples) -> Samples:
    """Each pass doubles the number of echoes. One ear gets a sum and the other a difference, which keeps the tone."""
    left = right = np.roll(mono, RATE // 40)
    for seconds in REFLECTIONS:
        echo = np.roll(right, round(seconds * RATE))
        echo *= 0.04**seconds
        left, right = left + echo, left - echo
    return np.stack([left, right]) / np.float32(7)
