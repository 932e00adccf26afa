"""Runs before the game, in its namespace, so it leaves no name behind."""

from mainframe_ecs.packaging.startup import start as _start_mainframe_ecs

_start_mainframe_ecs()
del _start_mainframe_ecs
