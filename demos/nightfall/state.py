"""What a run has come to. All of a game's state is in resources and components, so a snapshot is a whole save game."""

from dataclasses import dataclass, field
from enum import Enum, auto

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.motion import Array

TITLE = "Nightfall"
VIEW = (640, 360)
NOBODY = mf.Entity(0)

# What draws over what. Creatures and scenery are at 0, where they are sorted by y.
Z_GROUND = -3
Z_LIGHT = -2
Z_PICKUPS = -1
Z_SHOTS = 1
Z_NUMBERS = 2
Z_VENOM = 3


class Chapter(Enum):
    MOOR = auto()
    ABBEY = auto()
    QUEEN = auto()
    WON = auto()
    LOST = auto()


@dataclass
class Run:
    chapter: Chapter = Chapter.MOOR
    clock: float = 0  # seconds of fighting in this chapter
    in_cutscene: bool = False
    met_keeper: bool = False

    health: float = 100
    level: int = 1
    dew: int = 0  # towards the next level
    kills: int = 0
    choices_owed: int = 0
    ranks: dict[str, int] = field(default_factory=lambda: {"darts": 1})  # of each upgrade
    ready_at: dict[str, float] = field(default_factory=dict)  # when each weapon next fires

    area: mf.Entity = NOBODY  # the parent of all that a change of area leaves behind
    hero: mf.Entity = NOBODY
    camera: mf.Entity = NOBODY

    def rank(self, upgrade: str) -> int:
        return self.ranks.get(upgrade, 0)

    def begin(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self.clock = 0

    @property
    def max_health(self) -> float:
        return 100 + 25 * self.rank("vigour")

    @property
    def dew_needed(self) -> int:
        return round(2 + 4 * self.level + 0.11 * self.level**3)


def hero_position(world: mf.World) -> Array:
    return world.global_position(world.resources[Run].hero)
