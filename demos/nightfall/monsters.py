"""The breeds of monster. Each behaviour is a component, with a system that steers all who have it."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import assets, effects
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, lengths, sideways, unit
from mainframe_ecs.demos.nightfall.paths import ways_to_hero
from mainframe_ecs.demos.nightfall.state import Z_VENOM, Run, hero_position

AGILITY = 3.5  # how soon a monster has the velocity that it wants, so also how soon it recovers from a push
LARGEST_RADIUS = 22
POUNCE_RANGE = 95
POUNCE_SPEED = 230
WISP_RANGE = 145


class Monster(mf.Component):
    requires = (Velocity, mf.CanvasItem)
    health: float
    speed: float
    radius: float
    bite: float
    dew: int
    weight: float = 1


class Moth(mf.Component):
    """It flies over everything, and spirals in on the lantern."""

    swirl: float = mf.field(0.5, description="How far it flies round for each pixel that it closes in.")


class Grounded(mf.Component):
    """Walls and other grounded monsters stop it."""


class Gait(IntEnum):
    STALK = 0
    CROUCH = 1
    LEAP = 2


class Hound(mf.Component):
    gait: Gait
    wait: float
    aim: mf.Vec2


class Wisp(mf.Component):
    wait: float = 2


class Cocoon(mf.Component):
    """It bursts into moths."""


class Brute(mf.Component):
    """It leaves a chest."""


class Venom(mf.Component):
    """A monster's shot."""

    bite: float


@dataclass(frozen=True)
class Breed:
    name: str
    health: float
    speed: float
    radius: float
    bite: float
    dew: int
    weight: float
    behaviours: tuple[type[mf.Component], ...]


MOTH = Breed("moth", health=5, speed=48, radius=4, bite=4, dew=1, weight=1, behaviours=(Moth,))
BAT = Breed("bat", health=9, speed=125, radius=5, bite=7, dew=1, weight=4, behaviours=())
SHADE = Breed("shade", health=20, speed=38, radius=6, bite=9, dew=2, weight=1.5, behaviours=(Grounded,))
HOUND = Breed("hound", health=44, speed=52, radius=7, bite=13, dew=5, weight=2, behaviours=(Grounded, Hound))
WISP = Breed("wisp", health=26, speed=42, radius=6, bite=9, dew=5, weight=1, behaviours=(Wisp,))
COCOON = Breed("cocoon", health=70, speed=24, radius=7, bite=10, dew=6, weight=4, behaviours=(Grounded, Cocoon))
BRUTE = Breed("brute", health=520, speed=40, radius=12, bite=24, dew=40, weight=20, behaviours=(Grounded, Brute))


def spawn(world: mf.World, breed: Breed, places: Array, toughness: float = 1) -> Array:
    count = len(places)
    speeds = breed.speed * world.rng.uniform(0.85, 1.15, count)
    return world.spawn_batch(
        count,
        Monster(breed.health * toughness, speeds, breed.radius, breed.bite, breed.dew, breed.weight),
        mf.Position(places),
        assets.flipbook("monsters", breed.name, speed_scale=world.rng.uniform(0.8, 1.2, count)),
        *(behaviour() for behaviour in breed.behaviours),
        parent=world.resources[Run].area,
    )


def spit(world: mf.World, places: Array, velocities: Array, bite: float) -> None:
    look = assets.flipbook("shots", "venom"), mf.CanvasItem(z_index=Z_VENOM)
    flight = mf.Position(places), Velocity(velocities), mf.Lifetime(5)
    world.spawn_batch(len(velocities), Venom(bite), *look, *flight, parent=world.resources[Run].area)
    effects.play(world, "spit")


def steer(velocity: Velocity, directions: Array, speeds: Array, dt: float) -> None:
    velocity.xy += (directions * speeds[:, None] - velocity.xy) * min(AGILITY * dt, 1)


def steer_moths(world: mf.World, dt: float) -> None:
    hero = hero_position(world)
    for velocity, position, monster, moth in world.query(
        Velocity, mf.Position, Monster, Moth, readonly=(mf.Position, Monster, Moth)
    ):
        offsets = hero - position.xy
        swirl = moth.swirl * np.clip((lengths(offsets) - 30) / 100, 0, 1)  # the last stretch is a dive
        steer(velocity, unit(offsets + sideways(offsets) * swirl[:, None]), monster.speed, dt)


def steer_walkers(world: mf.World, dt: float) -> None:
    for velocity, position, monster, _ in world.query(
        Velocity, mf.Position, Monster, Grounded, without=Hound, readonly=(mf.Position, Monster)
    ):
        steer(velocity, ways_to_hero(world, position.xy), monster.speed, dt)


def steer_hounds(world: mf.World, dt: float) -> None:
    """A hound takes aim as it crouches, so a player who sees that can step aside."""
    hero = hero_position(world)
    for velocity, position, monster, hound, sprite in world.query(
        Velocity, mf.Position, Monster, Hound, mf.AnimatedSprite, readonly=(mf.Position, Monster)
    ):
        offsets = hero - position.xy
        hound.wait -= dt
        is_due = hound.wait <= 0
        crouches = is_due & (hound.gait == Gait.STALK) & (lengths(offsets) < POUNCE_RANGE)
        leaps = is_due & (hound.gait == Gait.CROUCH)
        lands = is_due & (hound.gait == Gait.LEAP)
        for starts, gait, seconds in ((crouches, Gait.CROUCH, 0.65), (leaps, Gait.LEAP, 0.5), (lands, Gait.STALK, 2)):
            hound.gait[starts] = gait
            hound.wait[starts] = seconds
        if crouches.any():
            hound.aim[crouches] = unit(offsets[crouches])
            sprite[crouches].play("hound_crouch")
            effects.play(world, "growl", at=position.xy[crouches][0])
        if leaps.any():
            sprite[leaps].play("hound")

        steer(velocity, ways_to_hero(world, position.xy), monster.speed * (hound.gait == Gait.STALK), dt)
        is_leaping = hound.gait == Gait.LEAP
        velocity.xy[is_leaping] = hound.aim[is_leaping] * POUNCE_SPEED


def steer_wisps(world: mf.World, dt: float) -> None:
    """A wisp circles at a distance, and shoots."""
    hero = hero_position(world)
    for velocity, position, monster, wisp in world.query(
        Velocity, mf.Position, Monster, Wisp, readonly=(mf.Position, Monster)
    ):
        offsets = hero - position.xy
        distances = lengths(offsets)
        towards = unit(offsets)
        closing = np.clip((distances - WISP_RANGE) / 30, -1, 1)
        steer(velocity, towards * closing[:, None] - 0.5 * sideways(towards), monster.speed, dt)

        wisp.wait -= dt * (distances < 1.4 * WISP_RANGE)
        shoots = wisp.wait <= 0
        if shoots.any():
            wisp.wait[shoots] = 3
            spit(world, position.xy[shoots], 95 * towards[shoots], bite=10)


def jostle(world: mf.World, dt: float) -> None:
    world.physics.separate(Grounded, radius=6)


def face_ahead(world: mf.World, dt: float) -> None:
    """A moth looks the same both ways."""
    for sprite, velocity, _ in world.query(mf.AnimatedSprite, Velocity, Monster, without=Moth, readonly=Velocity):
        sprite.flip_h = velocity.xy[:, 0] < 0
