"""Small games, written against the public API alone. Their art is drawn in code."""

import importlib
from typing import Protocol, cast

import mainframe_ecs as mf

DEMOS = ("tiles_2d", "platformer", "endless", "grids", "swarm", "builder", "nightfall")


class Demo(Protocol):
    CONTROLS: str
    BACKGROUND: tuple[float, float, float]
    TICKS: int  # the length of its scripted run

    def build(self) -> mf.World: ...

    def autopilot(self, world: mf.World) -> None:
        """Add a system that plays through `world.input`, as a person would."""


def load_demo(name: str) -> Demo:
    return cast(Demo, importlib.import_module(f"{__name__}.{name}"))
