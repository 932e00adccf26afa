"""Damage to monsters: the hero's shots meet them, and they flinch or die."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import effects, monsters, pickups
from mainframe_ecs.demos.nightfall.monsters import MOTH, Brute, Cocoon, Monster, Venom
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, around, headings, unit
from mainframe_ecs.demos.nightfall.pickups import Prize
from mainframe_ecs.demos.nightfall.state import Run, hero_position

# The chance of a prize grows with a monster's dew. It falls with the level, since kills then come by the hundred.
PRIZE_CHANCE = 0.02
REST_SECONDS = 0.19
LARGE = 10  # pixels of radius
ENDLESS = 1000  # hits


class Shot(mf.Component):
    """It hurts all that it touches, rests for a moment, and so on until it has no hits left."""

    damage: float
    radius: float
    push: float = mf.field(0, unit="pixels a second")
    hits_left: int = ENDLESS
    ready_at: float = 0


def land_shots(world: mf.World, dt: float) -> None:
    shots = world.entities(Shot)
    state = world.get(shots, Shot)
    is_ready = state.ready_at <= world.time
    if not is_ready.any():
        return
    horde = world.entities(Monster)
    hitters, victims = world.physics.pairs_within(
        shots[is_ready], horde, state.radius[is_ready], other_radius=world.get(horde, Monster).radius
    )
    if not len(hitters):
        return
    rows = shots.searchsorted(hitters)  # `entities` ascend
    hits_left = state.hits_left[rows] - 1
    hurt(world, victims, state.damage[rows], state.push[rows])
    world.set(hitters, Shot, hits_left=hits_left, ready_at=world.time + REST_SECONDS)
    world.despawn(hitters[hits_left <= 0])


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
        survivors = victims[lives]
        world.set(survivors, Velocity, xy=world.get(survivors, Velocity).xy + pushes[lives])
        # What is large is hit all the time, and would never be anything but white.
        is_large = wounded.radius[lives, None] > LARGE
        effects.flash(world, survivors, np.where(is_large, (1.7, 1.7, 1.7, 1), (6, 6, 6, 1)))
        effects.play(world, "hit")
    if not lives.all():
        kill(world, np.unique(victims[~lives]))


def kill(world: mf.World, dead: Array) -> None:
    run = world.resources[Run]
    places = world.global_position(dead)
    bodies = world.get(dead, Monster)
    run.kills += len(dead)
    pickups.drop_dew(world, places, bodies.dew)
    if world.rng.random() < PRIZE_CHANCE * bodies.dew.sum() / run.dew_needed**0.75:
        pickups.drop(world, Prize.HEART if world.rng.random() < 0.7 else Prize.MAGNET, places[0])
    for place in places[bodies.radius > LARGE]:
        effects.shock_wave(world, place, 90)
        effects.embers(world, place, 120)
        effects.shake(world, 0.6)
    for place in places[world.has(dead, Brute)]:
        pickups.drop(world, Prize.CHEST, place)
    for place in places[world.has(dead, Cocoon)]:
        moths = monsters.spawn(world, MOTH, place + 6 * headings(around(10)))
        world.set(moths, Velocity(150 * headings(around(10))))
    effects.dust(world, places, 26)
    effects.play(world, "kill")
    world.despawn(dead)


def monsters_near(world: mf.World, entity: int, radius: float) -> Array:
    return world.physics.pairs_within([entity], Monster, radius)[1]


def clear_the_field(world: mf.World) -> None:
    """Burn away every monster and all their venom, for a cutscene."""
    for kind in (Monster, Venom):
        entities = world.entities(kind)
        effects.embers(world, world.global_position(entities), 4)
        world.despawn(entities)
    effects.shock_wave(world, hero_position(world), 400, seconds=0.8)
    effects.shake(world, 0.6)
