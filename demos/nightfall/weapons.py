"""The hero's weapons. Each fires by itself, so the player's skill is in where to stand."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import assets, effects
from mainframe_ecs.demos.nightfall.combat import Shot, hurt, monsters_near
from mainframe_ecs.demos.nightfall.hero import Hero
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, angles_of, around, headings, lengths
from mainframe_ecs.demos.nightfall.state import Z_LIGHT, Z_PICKUPS, Z_SHOTS, Run, hero_position

ORBIT_SPEED = 3.4  # radians a second
SICKLE_SPEED = 270
SICKLE_SECONDS = 1.9
POOL_RADIUS = 28  # of its picture


class Orbit(mf.Component):
    angle: float
    radius: float


@dataclass(frozen=True)
class Power:
    """A weapon's rank, and the factors that charms give it."""

    rank: int
    might: float
    reach: float


def launch(world: mf.World, count: int, animation: str, seconds: float, *parts: object, z: int = Z_SHOTS) -> Array:
    look = assets.flipbook("shots", animation), mf.CanvasItem(z_index=z)
    return world.spawn_batch(count, *look, mf.Lifetime(seconds), *parts, parent=world.resources[Run].area)


def darts(world: mf.World, power: Power) -> None:
    """They fly at the nearest monsters, and gang up if those are few."""
    hero = hero_position(world)
    offsets = world.global_position(monsters_near(world, world.resources[Run].hero, 170)) - hero
    if not len(offsets):
        return
    count = 1 + power.rank
    nearest = np.resize(np.argsort(lengths(offsets), kind="stable")[:count], count)
    angles = angles_of(offsets[nearest]) + world.rng.normal(0, 0.04, count)
    flight = (
        mf.Position(hero),
        mf.Rotation(angles),
        Velocity(headings(angles) * world.rng.uniform(210, 260, (count, 1))),
    )
    shot = Shot((8 + 2 * power.rank) * power.might, radius=6, push=60, hits_left=1 + power.rank // 3)
    launch(world, count, "dart", 0.9 * power.reach, shot, *flight)
    effects.play(world, "dart")


def fireflies(world: mf.World, power: Power) -> None:
    """They circle the hero for a while, as a shield."""
    count = 2 + power.rank
    orbit = Orbit(around(count, world.rng.uniform(0, np.pi)), (36 + 2 * power.rank) * power.reach)
    shot = Shot((8 + 3 * power.rank) * power.might, radius=11, push=30)
    launch(world, count, "firefly", 3, shot, orbit, mf.Position(hero_position(world)))


def bell(world: mf.World, power: Power) -> None:
    """It strikes all around, and throws back what it does not kill."""
    radius = (56 + 8 * power.rank) * power.reach
    hurt(world, monsters_near(world, world.resources[Run].hero, radius), (6 + 5 * power.rank) * power.might, push=230)
    effects.shock_wave(world, hero_position(world), radius)
    effects.play(world, "bell")


def oil(world: mf.World, power: Power) -> None:
    """It leaves burning pools under monsters, to lead the rest through."""
    targets = monsters_near(world, world.resources[Run].hero, 120)
    if not len(targets):
        return
    places = world.global_position(world.rng.choice(targets, 1 + power.rank // 2))
    radius = (24 + 2 * power.rank) * power.reach
    shot = Shot((3 + power.rank) * power.might, radius)
    pools = launch(world, len(places), "fire", 3.2, shot, mf.Position(places), mf.Scale(0.2), z=Z_LIGHT)
    world.tween(pools, mf.Scale, "xy", radius / POOL_RADIUS, 0.25, ease=mf.Ease.OUT_BACK)
    world.tween(pools, mf.CanvasItem, "modulate.a", 0, 0.4, delay=2.8)
    effects.embers(world, places, 24)
    effects.play(world, "oil")


def sickle(world: mf.World, power: Power) -> None:
    """It is thrown the way that the hero faces, cuts through everything, and comes back."""
    count = 1 + power.rank // 2
    facing = angles_of(np.asarray(world.get(world.resources[Run].hero, Hero).facing))
    velocities = SICKLE_SPEED * headings(facing + 0.45 * (np.arange(count) - (count - 1) / 2))
    shot = Shot((14 + 5 * power.rank) * power.might, radius=15 * power.reach, push=40)
    flight = mf.Position(hero_position(world)), Velocity(velocities), mf.Rotation(), mf.Scale(power.reach)
    sickles = launch(world, count, "sickle", SICKLE_SECONDS, shot, *flight)
    world.tween(sickles, Velocity, "xy", -velocities, SICKLE_SECONDS)
    world.tween(sickles, mf.Rotation, "angle", 30, SICKLE_SECONDS)
    effects.play(world, "sickle")


def sparkler(world: mf.World, power: Power) -> None:
    """It sprays a wheel of slow sparks. They are few at first, and a storm in the end."""
    count = (2, 4, 6, 9, 14, 20)[power.rank - 1]
    spray(world, hero_position(world), count, damage=7 * power.might, seconds=2.2 * power.reach)


def spray(world: mf.World, place: Array, count: int, *, damage: float, seconds: float) -> None:
    """The sparks start in five spiral arms, and fly under the creatures, which they would otherwise hide."""
    directions = headings(around(count, 1.7 * world.time))
    starts = place + directions * (14 + 12 * (np.arange(count) * 5 / count % 1))[:, None]
    shot = Shot(damage, radius=3, push=20, hits_left=1)
    launch(world, count, "spark", seconds, shot, mf.Position(starts), Velocity(62 * directions), z=Z_PICKUPS)


@dataclass(frozen=True)
class Weapon:
    fire: Callable[[mf.World, Power], None]
    cooldown: float


WEAPONS = {
    "darts": Weapon(darts, 0.9),
    "fireflies": Weapon(fireflies, 4.6),
    "bell": Weapon(bell, 2.6),
    "oil": Weapon(oil, 3.2),
    "sickle": Weapon(sickle, 2),
    "sparkler": Weapon(sparkler, 0.2),
}


def fire_weapons(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    if run.in_cutscene:
        return
    for name, rank in run.ranks.items():
        if name in WEAPONS and world.time >= run.ready_at.get(name, 0):
            weapon = WEAPONS[name]
            run.ready_at[name] = world.time + weapon.cooldown * 0.9 ** run.rank("haste")
            weapon.fire(world, Power(rank, might=1 + 0.18 * run.rank("might"), reach=1 + 0.12 * run.rank("reach")))


def circle_hero(world: mf.World, dt: float) -> None:
    for position, orbit in world.query(mf.Position, Orbit, readonly=Orbit):
        x, y = hero_position(world)
        angles = orbit.angle + ORBIT_SPEED * world.time
        position.xy[:, 0] = x + orbit.radius * np.cos(angles)
        position.xy[:, 1] = y + orbit.radius * np.sin(angles)
