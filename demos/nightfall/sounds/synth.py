"""Oscillators, noise and envelopes. Every tone is a sum of sines that the rate can carry, so nothing aliases."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 22050  # the sounds are mellow, so half the usual rate loses nothing and halves the work
HIGHEST = 7000  # hertz
SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def note_number(name: str) -> int:
    """Return the MIDI number of a name such as `A4`, `Bb3` or `C#5`."""
    return 12 * (int(name[-1]) + 1) + SEMITONES[name[0]] + name.count("#") - name.count("b")


def hertz(number: float) -> float:
    return float(440 * 2 ** ((number - 69) / 12))


def clock(seconds: float) -> Samples:
    return np.arange(round(seconds * RATE), dtype=np.float32) / np.float32(RATE)


def tone(pitch: float, time: Samples, partials: Iterable[tuple[float, float, float]]) -> Samples:
    """Add up partials. Each is a multiple of the pitch, a loudness, and how quickly it dies away."""
    samples = np.zeros_like(time)
    for multiple, loudness, decay in partials:
        if pitch * multiple < HIGHEST:
            wave = loudness * np.sin(2 * np.pi * pitch * multiple * time)
            samples += wave * np.exp(-decay * time) if decay else wave
    return samples


def glide(start: float, end: float, seconds: float, harmonics: int = 1) -> Samples:
    """Return a tone that slides from one pitch to another."""
    count = round(seconds * RATE)
    phase = 2 * np.pi * np.cumsum(np.geomspace(start, end, count)) / RATE
    multiples = np.arange(1, min(harmonics, int(HIGHEST / max(start, end))) + 1)[:, None]
    return np.asarray((np.sin(multiples * phase) / multiples).sum(axis=0), np.float32)


def hiss(pitch: float, seconds: float, octaves: float = 0.7) -> Samples:
    """Return noise that lies within some octaves of a pitch, and is about as loud as a sine."""
    count = round(seconds * RATE)
    spectrum = np.fft.rfft(np.random.default_rng(round(pitch)).standard_normal(count))
    away = np.log2((np.fft.rfftfreq(count, 1 / RATE) + 1) / pitch) / octaves
    samples = np.fft.irfft(spectrum * np.exp(-(away**2)), count)
    return np.asarray(0.5 * samples / samples.std(), np.float32)


def struck(samples: Samples, attack: float = 0.003) -> Samples:
    """Make a sound start within `attack` seconds and die away over its length."""
    return faded(samples * np.exp(np.linspace(0, -5, len(samples), dtype=np.float32)), attack, 0.01)


def swelled(samples: Samples) -> Samples:
    return np.asarray(samples * np.hanning(len(samples)), np.float32)


def trembling(samples: Samples, rate: float, depth: float = 0.4) -> Samples:
    return np.asarray(samples * (1 + depth * np.sin(2 * np.pi * rate * np.arange(len(samples)) / RATE)), np.float32)


def faded(samples: Samples, attack: float = 0.001, release: float = 0.005) -> Samples:
    """Bring both ends to zero, or they would click."""
    rise, fall = (min(round(seconds * RATE), len(samples)) for seconds in (attack, release))
    result = samples.copy()
    result[:rise] *= np.linspace(0, 1, rise, dtype=np.float32)
    result[len(result) - fall :] *= np.linspace(1, 0, fall, dtype=np.float32) ** 2
    return result


def mix(*layers: Samples) -> Samples:
    result = np.zeros(max(len(layer) for layer in layers), np.float32)
    for layer in layers:
        result[: len(layer)] += layer
    return result


def after(seconds: float, samples: Samples) -> Samples:
    return np.pad(samples, (round(seconds * RATE), 0))
