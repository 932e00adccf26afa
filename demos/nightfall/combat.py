"""Damage to monsters: the hero's shots meet them, and they flinch or die."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import effects, monsters, pickups
from mainframe_ecs.demos.nightfall.monsters import MOTH, Brute, Cocoon, Monster, Venom
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, around, headings, unit
from mainframe_ecs.demos.nightfall.pickups import Prize
from mainframe_ecs.demos.nightfall.state import Run, hero_position

# The chance of a prize grows with a monster's dew. It falls with the level, since kills then come by the hundred.
PRIZE_CHANCE = 0.03


class Shot(mf.Component):
    damage: float
    radius: float
    push: float = mf.field(0, unit="pixels a second")


class Bullet(mf.Component):
    """A shot that is used up by its hits."""

    hits_left: int = 1


class Lingering(mf.Component):
    """A shot that hurts whatever it touches, again and again."""


def touching_monsters(world: mf.World, entities: Array, radius: float | Array) -> tuple[Array, Array]:
    """Return pairs of an entity and a monster that it touches."""
    horde = world.entities(Monster)
    return world.physics.pairs_within(entities, horde, radius, other_radius=world.get(horde, Monster).radius)


def land_bullets(world: mf.World, dt: float) -> None:
    bullets = world.entities(Bullet)
    if not len(bullets):
        return
    hitters, victims = touching_monsters(world, bullets, world.get(bullets, Shot).radius)
    if not len(hitters):
        return
    hitters, firsts = np.unique(hitters, return_index=True)  # a bullet hits one monster at a time
    shots = world.get(hitters, Shot)
    hurt(world, victims[firsts], shots.damage, shots.push)
    world.accumulate(hitters, Bullet, hits_left=-1)
    world.despawn(hitters[world.get(hitters, Bullet).hits_left <= 0])


def land_lingering(world: mf.World, dt: float) -> None:
    lingering = world.entities(Lingering)
    if not len(lingering):
        return
    hitters, victims = touching_monsters(world, lingering, world.get(lingering, Shot).radius)
    shots = world.get(hitters, Shot)
    hurt(world, victims, shots.damage, shots.push)


def hurt(world: mf.World, victims: Array, damage: float | Array, push: float | Array) -> None:
    """Wound some monsters, and push them away from the hero. One that is named twice is hurt twice."""
    if not len(victims):
        return
    places = world.global_position(victims)
    amounts = np.full(len(victims), damage)
    world.accumulate(victims, Monster, health=-amounts)
    effects.numbers(world, places, amounts)
    effects.embers(world, places, 2)

    wounded = world.get(victims, Monster)
    lives = wounded.health > 0
    if lives.any():
        pushes = unit(places - hero_position(world)) * (push / wounded.weight)[:, None]
        survivors, firsts = np.unique(victims[lives], return_index=True)
        world.accumulate(survivors, Velocity, xy=pushes[lives][firsts])
        effects.flash(world, survivors)
        effects.play(world, "hit")
    if not lives.all():
        kill(world, np.unique(victims[~lives]))


def kill(world: mf.World, dead: Array) -> None:
    run = world.resources[Run]
    places = world.global_position(dead)
    dew = world.get(dead, Monster).dew
    run.kills += len(dead)
    pickups.drop_dew(world, places, dew)
    if world.rng.random() < PRIZE_CHANCE * dew.sum() / run.dew_needed**0.75:
        pickups.drop(world, Prize.HEART if world.rng.random() < 0.7 else Prize.MAGNET, places[0])
    for place in places[world.has(dead, Brute)]:
        pickups.drop(world, Prize.CHEST, place)
        effects.shake(world, 0.6)
    for place in places[world.has(dead, Cocoon)]:
        moths = monsters.spawn(world, MOTH, place + 6 * headings(around(10)))
        world.set(moths, Velocity(150 * headings(around(10))))
    effects.dust(world, places, 36)
    effects.play(world, "kill")
    world.despawn(dead)


def blaze(world: mf.World, place: Array, radius: float) -> None:
    """Burn away every monster and every drop of venom in a circle, as a fire does when it catches."""
    for kind in (Monster, Venom):
        entities = world.entities(kind)
        caught = entities[np.linalg.norm(world.global_position(entities) - place, axis=1) < radius]
        effects.embers(world, world.global_position(caught), 4)
        world.despawn(caught)
    effects.shock_wave(world, place, min(radius, 400), seconds=0.8)
    effects.shake(world, 0.6)
