"""The calls that a small game makes all the time, on the public API, so that any version of the engine can run them.

It is a program. For each line that it reads, it times one turn of one call and prints the name and the seconds.
"""

import json
import os
import sys
import time

import numpy as np
from scenes import add_solid_layer, sheet, walk_cycle

import mainframe_ecs as mf

TURNS = 7
TURN_SECONDS = 0.02
WARM_UP = 40  # calls, among which a new score meets each digit and its buffers grow
CROWD = 200


class Heading(mf.Component):
    xy: mf.Vec2


class Armour(mf.Component):
    points: np.int32


class Frozen(mf.Component):
    pass


class Looted(mf.Event):
    gold: int


class Hall:
    """A crowd of flipbooks inside four walls."""

    def __init__(self):
        self.world = mf.World()
        self.layer, _ = add_solid_layer(self.world, np.pad(np.zeros((30, 58), bool), 1, constant_values=True))
        self.texture = mf.Texture.from_array(sheet())
        self.frames = walk_cycle(self.texture)
        places = np.random.default_rng(0).uniform(40, 400, (CROWD, 2))
        flipbook = mf.AnimatedSprite(self.frames, autoplay="walk")
        self.crowd = self.world.spawn_batch(CROWD, mf.Position(places), Heading((1, 0)), Armour(), flipbook)
        self.guard = int(self.crowd[0])

    def march(self):
        for position, heading in self.world.query(mf.Position, Heading, readonly=Heading):
            position.xy += heading.xy * 1e-5


def store_calls(hall):
    world = hall.world
    guard = hall.guard

    def mend():
        world.get(guard, Armour).points += 1

    def shuffle():
        world.get(guard, mf.Position).xy[0] += 1e-5

    def sprite():
        world.despawn(world.spawn(mf.Position((3, 4)), Heading((0, 1)), mf.Sprite(hall.texture)))

    def flipbook():
        world.despawn(
            world.spawn(mf.Position((3, 4)), Heading((0, 1)), mf.AnimatedSprite(hall.frames, autoplay="walk"))
        )

    def tag():
        world.add(guard, Frozen())
        world.remove(guard, Frozen)

    yield "field", mend
    yield "element", shuffle
    yield "sprite", sprite
    yield "flipbook", flipbook
    yield "tag", tag
    yield "query", hall.march
    yield "emit", lambda: world.emit(Looted(gold=5))
    world.step()
    yield "global_position", lambda: world.global_position(guard)
    yield "tween", lambda: world.tween(guard, mf.Position, "xy", (80, 60), 0.2)
    world.step(20)


def physics_calls(hall):
    world = hall.world
    grid = mf.NavGrid(hall.layer)
    ball = mf.Circle(4)
    yield "raycast", lambda: world.physics.raycast((120, 90), (320, 690))
    yield "intersect_point", lambda: world.physics.intersect_point((120, 90))
    yield "shape_cast", lambda: world.physics.shape_cast(ball, (120, 90), (320, 690))
    yield "pairs_within", lambda: world.physics.pairs_within(hall.crowd[:10], hall.crowd[10:], 8)
    yield "find_path", lambda: grid.find_path((3, 4), (21, 14))

    walker = world.spawn(mf.Position((300, 485)), mf.Collider(mf.Box((10, 14))), mf.CharacterBody())

    def pace():
        body = world.get(walker, mf.CharacterBody)
        body.velocity = (60 if world.tick % 80 < 40 else -60), body.velocity[1] + 16
        world.step()

    for _ in range(20):
        pace()
    yield "character", pace
    assert world.get(walker, mf.CharacterBody).on_floor
    scene = world.pack(walker)
    yield "instantiate", lambda: world.despawn(world.instantiate(scene))


def state_calls(hall):
    world = hall.world
    snapshot = world.snapshot()

    def changed_hash():
        hall.march()
        return world.state_hash()

    yield "state_hash", changed_hash
    yield "snapshot", world.snapshot
    yield "restore", lambda: world.restore(snapshot)


def frames(hall):
    """A frame is a movement query, `step` and `prepare`, with a line of text on a HUD."""
    world = hall.world
    renderer = mf.Renderer((1280, 720))
    score = mf.Text("0")
    world.spawn(score, parent=world.spawn(mf.CanvasLayer()))

    def frame():
        hall.march()
        world.step()
        renderer.prepare(world)

    def with_a_spawn():
        arrow = world.spawn(mf.Position((3, 4)), Heading((0, 1)), mf.Sprite(hall.texture))
        frame()
        world.despawn(arrow)

    def with_a_score():
        score.text = f"Score {world.tick}"
        frame()

    yield "frame", frame
    yield "frame spawn", with_a_spawn
    yield "frame score", with_a_score
    assert renderer.stats.sprites_drawn == CROWD


def seconds_each(work, calls):
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def main():
    if hasattr(os, "sched_setaffinity"):  # shared cores differ in speed, so both sides take the same one
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    hall = Hall()
    for group in (store_calls, frames, physics_calls, state_calls):
        for name, work in group(hall):
            seconds_each(work, WARM_UP)
            calls = min(int(TURN_SECONDS / seconds_each(work, 3)) + 1, 2000)
            for _ in range(TURNS):
                print(flush=True)  # It is ready, and takes no time from the other side until its turn.
                if not sys.stdin.readline():
                    return
                print(json.dumps([name, seconds_each(work, calls)]), flush=True)


if __name__ == "__main__":
    main()
