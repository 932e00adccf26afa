"""Saving and loading a level of named entities, on the public API. It is a program, which prints the seconds."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scenes import sheet

import mainframe_ecs as mf


class Villager(mf.Component):
    health: int = 10
    home: mf.Vec2


def village(count):
    world = mf.World()
    texture = mf.Texture.from_array(sheet())
    root = world.spawn(name="Village")
    for number, place in enumerate(np.random.default_rng(0).integers(0, 4000, (count, 2))):
        body = [mf.Position(place), mf.Sprite(texture), mf.Collider(mf.Circle(6)), mf.StaticBody()]
        world.spawn(*body, Villager(number, place), name=f"Villager {number}", parent=root)
    return world


def measure(count, path):
    """A save goes from a world to the disk, and a load from the disk to a world."""
    world = village(count)
    start = time.perf_counter()
    mf.save(world, path)
    saved = time.perf_counter()
    again = mf.World()
    again.instantiate(mf.load(path))
    loaded = time.perf_counter()
    assert again.get(again.find(f"Villager {count - 1}"), Villager).health == count - 1
    return {"save": saved - start, "load": loaded - saved}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(20, Path(folder, "first.mscene"))  # so that imports are not timed
        print(json.dumps(measure(int(sys.argv[1]), Path(folder, "village.mscene"))))
