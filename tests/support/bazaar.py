"""A seeded random game that acts on everything that it can read, so that any state which a restore loses soon shows."""

import itertools
import random
from dataclasses import dataclass, field
from fractions import Fraction

import esper
import numpy as np
from kit import GRASS, STONE, flipbook

import mainframe_ecs as mf
from mainframe_ecs.testing import ascii_level

LEVEL = """
#            #
#   @    @   #
#     --   / #
# @        ###
##############
"""


class Coin(mf.Component):
    worth: int = 1


class Spark(mf.Component):
    velocity: mf.Vec2
    label: str


class Tag(mf.Component):
    pass


class Mark(mf.Component):
    heat: float


class Shout(mf.Event):
    who: mf.Entity
    words: str


@dataclass
class Pet:
    owner: mf.Entity
    tricks: list = field(default_factory=list)


@dataclass
class Ledger:
    rng: object  # the world's own
    hero: object  # a view
    notes: list
    same_notes: list
    dice: random.Random
    tally: itertools.count = field(default_factory=itertools.count)
    share: Fraction = Fraction(1, 3)
    paused_for: int = 0


EVENTS = (
    *(mf.AreaEntered, mf.AreaExited, mf.Timeout, mf.TweenFinished, mf.TileMapChanged, Shout),
    *(mf.FrameChanged, mf.AnimationLooped, mf.AnimationChanged),
)


def seen_events(world):
    return [repr(each) for kind in EVENTS for each in world.events(kind)]


class Game:
    """`log` has what its systems saw. Only `populate` puts anything in the world."""

    def __init__(self, seed):
        self.world = world = mf.World(seed=seed)
        self.log = []
        self.in_mid_tick = lambda: None
        world.system(mf.Stage.INPUT, when_paused=True)(self.toggle_pause)
        world.system(mf.Stage.UPDATE)(self.act)
        world.system(mf.Stage.UPDATE, when_paused=True)(self.autosave)
        world.system(mf.Stage.LATE_UPDATE)(self.react)
        world.system(mf.Stage.TRANSFORM, when_paused=True)(self.watch)
        world.on(Shout, lambda shout: self.log.append(("heard", shout.who, shout.words)))

    def populate(self):
        world = self.world
        walker = [mf.CharacterBody(), mf.Collider(mf.Box((10, 14))), mf.AnimatedSprite(flipbook(), autoplay="a")]
        level = ascii_level(world, LEVEL.strip("\n"), {"@": walker})
        hero = int(world.entities(mf.CharacterBody)[0])
        world.spawn(mf.Camera(follow=hero, smoothing=5))
        world.spawn(mf.KinematicBody(velocity=(5, 0)), mf.Collider(mf.Box((20, 4))), mf.Position((60, 50)))
        notes = []
        world.resources[Ledger] = Ledger(world.rng, world.get(hero, mf.CharacterBody), notes, notes, random.Random(1))
        world.resources[mf.NavGrid] = mf.NavGrid(level.layer)
        return self

    def toggle_pause(self, world, dt):
        ledger = world.resources[Ledger]
        ledger.paused_for = ledger.paused_for - 1 if ledger.paused_for else 3 * (world.rng.random() < 0.04)
        world.paused = ledger.paused_for > 0

    def autosave(self, world, dt):
        self.in_mid_tick()

    def act(self, world, dt):
        rng = world.rng
        self.log.append(seen_events(world))
        for entered in world.events(mf.AreaEntered):
            if world.is_alive(entered.area) and rng.random() < 0.5:
                world.despawn(entered.area)
        for entities, body in world.query(mf.Entity, mf.CharacterBody):
            body.velocity[:, 0] = np.where(body.on_wall, -1, 1) * np.sign(body.velocity[:, 0] + 1e-3) * 80
            body.velocity[:, 1] += 16 - 300 * (body.on_floor & (rng.random(len(body)) < 0.1))
            self.log.append([world.physics.slide_collisions(each) for each in entities.tolist()])
        for position, spark in world.query(mf.Position, Spark, readonly=Spark):
            position.xy += spark.velocity * rng.random((len(spark), 1))
        for _ in range(2):
            self.meddle(world, rng)

    def meddle(self, world, rng):
        loose = world.entities(mf.Position, without=(mf.CharacterBody, mf.TileMapLayer, mf.Camera, mf.KinematicBody))
        one = int(rng.choice(loose)) if len(loose) else None
        place = mf.Position(rng.uniform((20, 20), (200, 60)))
        ledger = world.resources[Ledger]
        match rng.integers(16) if one else 0:
            case 0:
                world.spawn(Coin(), mf.Area(), mf.Collider(mf.Circle(9)), place, name="Coin")
            case 1:
                world.spawn_batch(int(rng.integers(1, 20)), Spark(rng.normal(size=2), "s"), place, parent=one)
            case 2:
                world.despawn(one)
            case 3:
                world.add(one, [Tag(), Mark(rng.random()), mf.Timer(0.05, repeat=True), Pet(one)][rng.integers(4)])
            case 4:
                world.remove(one, [Tag, Mark, mf.Timer, Pet][rng.integers(4)])
            case 5:
                world.tween(one, mf.Position, "xy", place.xy, 0.1, delay=rng.random() / 10, ease=mf.Ease(3))
            case 6:
                world.stop_tweens(one)
            case 7:
                world.emit(Shout(one, f"no. {next(ledger.tally)}"))
            case 8:
                world.set_name(one, ["Coin", "Twin", None][rng.integers(3)])
            case 9:
                world.set_parent(one, None)
            case 10:
                ((_, layer),) = world.objects(mf.TileMapLayer)
                layer.set_cell((int(rng.integers(1, 13)), 0), [mf.EMPTY, GRASS, STONE][rng.integers(3)])
            case 11:
                ledger.notes.append(ledger.dice.random() + ledger.rng.random())
                ledger.share *= Fraction(int(rng.integers(1, 4)), 2)
            case 12:
                world.resources[mf.NavGrid].set_solid((int(rng.integers(1, 13)), 1), bool(rng.integers(2)))
            case 13:
                world.time_scale = 1 + rng.random()
                self.log.append(rng.spawn(1)[0].random())
            case 14:
                world.set(world.entities(Mark), Mark, heat=rng.random())
            case 15:
                world.add(one, mf.Text("hi"))
                world.tween(one, mf.Text, "size", 30, 0.05)

    def react(self, world, dt):
        self.log.append(seen_events(world))
        for kind in (Mark, Spark, Coin, mf.Position, mf.AnimatedSprite):
            self.log.append([each.tolist() for each, _ in world.query(mf.Entity, kind, readonly=kind, changed=kind)])
        self.log.append([entity for entity, _ in esper.get_component(Pet)])

    def watch(self, world, dt):
        self.log.append(seen_events(world))

    def observed(self):
        """Return and forget all that the systems have seen, with what can be read between ticks."""
        world = self.world
        ledger = world.resources[Ledger]
        names = [name for name in ("Coin", "Twin") if name in map(world.name, world.entities().tolist())]
        outside = {
            "hash": world.state_hash(),
            "clock": (world.tick, world.time, world.paused, world.time_scale),
            "events": seen_events(world),
            "rows": [each.tolist() for (each,) in world.query(mf.Entity)],
            "found": list(map(world.find, names)),
            "areas": [world.physics.entities_in_area(each).tolist() for each in world.entities(mf.Area).tolist()],
            "hits": [world.physics.slide_collisions(each) for each in world.entities(mf.CharacterBody).tolist()],
            "view": world.canvas_transform(int(world.entities()[0])).tolist(),
            "ledger": (list(ledger.same_notes), ledger.hero.velocity.tolist(), ledger.rng is world.rng),
            "path": np.asarray(world.resources[mf.NavGrid].find_path((1, 1), (12, 1))).tolist(),
        }
        log = self.log
        self.log = []
        return repr(log), repr(outside)

    def play(self, ticks):
        """Return what was observed after each tick."""
        return [(self.world.step(), self.observed())[1] for _ in range(ticks)]
