"""A whole game's frame, without the draw."""

import statistics
import time

import pytest
from siege import ArcadeSiege, Siege

TURNS = 30
TICKS_A_TURN = 20
WARM_UP = 3  # turns


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def test_siege(record, arcade_window):
    ours = Siege()
    theirs = ArcadeSiege()
    seconds = {"siege step": [], "siege frame": [], "siege arcade": []}
    for _ in range(TURNS):
        parts = [(seconds_of(ours.world.step), seconds_of(ours.prepare)) for _ in range(TICKS_A_TURN)]
        seconds["siege step"].append(statistics.mean(step for step, _ in parts))
        seconds["siege frame"].append(statistics.mean(map(sum, parts)))
        seconds["siege arcade"].append(statistics.mean(seconds_of(theirs.frame) for _ in range(TICKS_A_TURN)))
    for name, turns in seconds.items():
        record(name, statistics.median(turns[WARM_UP:]))

    # The two kinds of physics jostle the monsters differently, so the games are alike but not the same.
    assert ours.tally["hits"] > 100
    assert ours.tally["hits"] == pytest.approx(theirs.tally["hits"], rel=0.25)
    assert ours.tally["sightings"] == pytest.approx(theirs.tally["sightings"], rel=0.25)
    assert ours.tally["gems"] > 0
    assert theirs.tally["gems"] > 0
