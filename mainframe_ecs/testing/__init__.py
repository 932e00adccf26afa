"""Helpers for headless tests of a game. They need no test framework; with pytest, the plugin adds a `world` fixture."""

from mainframe_ecs.testing.levels import AsciiLevel, ascii_level
from mainframe_ecs.testing.pictures import assert_picture
from mainframe_ecs.testing.runs import CapturedEvents, assert_deterministic, capture_events, run_until
from mainframe_ecs.testing.seeds import SeedResults, run_seeds

__all__ = [
    "AsciiLevel",
    "CapturedEvents",
    "SeedResults",
    "ascii_level",
    "assert_deterministic",
    "assert_picture",
    "capture_events",
    "run_seeds",
    "run_until",
]
