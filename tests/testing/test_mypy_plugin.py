"""What a type checker says of a game: an error on each marked line, and on no other."""

import subprocess
import sys

from folders import ROOT

GAME = """
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import assert_type

import numpy as np

import mainframe_ecs as mf


class Foe(mf.Component):
    health: int = mf.field(10, low=0)
    heading: mf.Vec2
    title: str

    def heal(self) -> None:
        self.health += 1


class Hurt(mf.Event):
    points: int


@dataclass
class Score:
    total: int = 0


class Rules(ABC):
    @abstractmethod
    def won(self) -> bool: ...


world = mf.World()
one = world.spawn(Foe(), Score())
many = world.spawn_batch(3, Foe(np.arange(3), heading=np.ones((3, 2)), title=["a", "b", "c"]))
world.spawn(Foe(helth=1))  # plugin

assert_type(world.resources[Score], Score)
assert_type(world.resources[Rules].won(), bool)
assert_type(world.resources.get(Score), Score | None)
world.resources[Score] = Score()
world.resources[Score].totl = 1  # any

assert_type(world.get(one, Foe).health, int)
world.get(one, Foe).helth -= 1  # any
world.get(many, Foe).health.tolist()
world.get([one], Foe).heal()
world.get(many, Foe).helth.tolist()  # plugin
[each.total for each in world.get([one], Score)]

for entities, foe, position in world.query(mf.Entity, Foe, mf.Position):
    foe.health[foe.health > 3] -= 1
    foe.health = np.zeros(len(foe))
    position.xy += foe.heading * 2
    foe[foe.health < 1].heal()
    world.despawn(entities[foe.health == 0])
    Foe.heal(foe)
    foe.helth[0] = 1  # plugin
    position.yx = 1  # plugin
for both in world.query(Foe, optional=mf.Position):
    both[1].xy += 1

world.set(many, Foe, health=np.arange(3))
world.set(many, Foe(), mf.Position())
world.set(many, Foe, helth=1)  # plugin
world.accumulate(many, Foe, helth=-1)  # plugin
world.tween(one, Foe, "helth", 0, 1)  # plugin
world.tween(one, Score, "total", 0, 1)

world.emit(Hurt(points=np.arange(2)))
world.emit(Hurt(pionts=1))  # plugin
hurts = world.events(Hurt)
world.accumulate(many, Foe, health=-hurts.points.sum() * len(hurts[hurts.points > 0]))
hurts.pionts.sum()  # plugin
assert_type(hurts[0], Hurt)
for hurt in hurts:
    assert_type(hurt.points, int)
    hurt.pionts + 1  # any
world.on(Hurt, lambda hurt: hurt.pionts)  # any
"""


def test_misspelt_names_are_caught_and_array_code_is_not(tmp_path):
    (package := tmp_path / "mainframe_ecs").mkdir()
    for source in (*(ROOT / "mainframe_ecs").iterdir(), ROOT / "components", ROOT / "systems"):
        (package / source.name).symlink_to(source)
    (tmp_path / "game.py").write_text(GAME)
    settings = "[mypy]\nstrict = True\nfollow_imports = silent\nignore_missing_imports = True\n"
    skipped = "[mypy-wgpu.*,imgui_bundle.*,distributed.*,mainframe_ecs.formats.*,mainframe_ecs.display.*]\n"
    for plugins, marks in (("", ["any"]), ("plugins = mainframe_ecs.testing.mypy_plugin\n", ["any", "plugin"])):
        (tmp_path / "mypy.ini").write_text(f"{settings}{plugins}{skipped}follow_imports = skip\n")
        result = subprocess.run([sys.executable, "-m", "mypy", "game.py"], cwd=tmp_path, capture_output=True, text=True)
        found = {int(line.split(":")[1]) for line in result.stdout.splitlines() if ": error:" in line}
        expected = {at for at, line in enumerate(GAME.splitlines(), 1) if line.rpartition("# ")[2] in marks}
        assert found == expected, result.stdout + result.stderr
