"""The game's effects and music, synthesised when they are first played."""

from functools import cache
from typing import Literal

import numpy as np

import mainframe_ecs as mf

Effect = Literal[
    "dart",  # these four come several times a second, so they are short and soft
    "hit",
    "kill",
    "dew",  # its pitch rises through a streak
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


@cache
def effect(name: Effect) -> mf.Sound:
    time = np.arange(0, 0.08, 1 / 44100)
    return mf.Sound.from_array(0.1 * np.sin(2 * np.pi * 110 * len(name) * time) * (1 - time / 0.08))


@cache
def tune(name: Tune) -> mf.Sound:
    time = np.arange(0, 1, 1 / 44100)
    return mf.Sound.from_array(0.02 * np.sin(2 * np.pi * 55 * len(name) * time))
