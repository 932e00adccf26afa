from typing import get_args

import numpy as np
import pytest

from mainframe_ecs.demos.nightfall import sounds
from mainframe_ecs.demos.nightfall.sounds import instruments, sequencer, synth, tunes

TUNES = get_args(sounds.Tune)
PITCH_CLASSES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]
D_MINOR = "D E F G A Bb C C#"
KEYS = {
    "title": D_MINOR,
    "moor": D_MINOR,
    "abbey": "G A Bb C D Eb F F#",
    "queen": D_MINOR + " Eb",
    "dawn": "D E F# G A B C#",
    "defeat": D_MINOR,
}


def samples_of(sound):
    return sound.samples / 32768


@pytest.mark.parametrize("name", get_args(sounds.Effect))
def test_an_effect_is_heard_and_neither_clips_nor_clicks(name):
    samples = samples_of(sounds.effect(name))
    assert 0.05 < abs(samples).max() < 0.7
    assert not samples[[0, -1]].any()
    assert abs(samples[-20:]).max() < 0.002


@pytest.mark.parametrize("name", TUNES)
def test_a_tune_has_no_seam_and_leaves_room_for_the_effects(name):
    samples = samples_of(sounds.tune(name))
    assert abs(samples).max() < 0.55
    bends = abs(np.diff(np.vstack([samples[-200:], samples[:1]]), n=2, axis=0))
    assert bends[-1].max() < 2 * bends[:-1].max() + 0.001


@pytest.mark.parametrize("name", TUNES)
def test_a_tune_keeps_to_its_bars_and_its_key(name):
    score = tunes.SCORES[name]
    played = set()
    for part in score.parts:
        bars = [bar.split() for bar in part.line.strip().replace("\n", "|").split("|")]
        assert {len(bar) for bar in bars} == {score.steps_a_bar}
        assert len(part.bars or score.chords.split()) % len(bars) == 0
        if part.instrument:
            played |= {PITCH_CLASSES[note % 12] for _, note, _ in sequencer.notes(score, part)}
    assert played == set(KEYS[name].split())


@pytest.mark.parametrize("name", ["flute", "reed", "organ", "strings", "music_box", "harp", "bass"])
def test_an_instrument_is_in_tune(name):
    note = getattr(instruments, name)(synth.hertz(synth.note_number("A5")), 1)
    loudest = abs(np.fft.rfft(note, 4 * synth.RATE)).argmax() / 4
    assert loudest == pytest.approx(880, abs=1)


def test_partials_that_would_alias_are_left_out():
    power = abs(np.fft.rfft(instruments.reed(4000, 1), 2 * synth.RATE)) ** 2
    assert power[2 * 3900 : 2 * 4100].sum() > 0.999 * power.sum()
