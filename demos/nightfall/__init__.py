"""Nightfall: a lamplighter holds out against the creatures of the dark, and wins back the dawn.

`game.py` puts it together, and is the place to start reading.
"""

from mainframe_ecs.demos.nightfall.game import build_level
from mainframe_ecs.demos.nightfall.pilot import autopilot
from mainframe_ecs.demos.nightfall.title import build

__all__ = ["BACKGROUND", "CONTROLS", "TICKS", "autopilot", "build", "build_level"]

CONTROLS = "WASD or arrows  walk   Space  dash   E  talk   Escape  pause"
BACKGROUND = (0.055, 0.063, 0.141)
TICKS = 5400
