"""What monsters leave behind, and the levels that dew buys."""

from enum import IntEnum

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import assets, effects, sounds
from mainframe_ecs.demos.nightfall.art.palette import DEW
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, lengths, unit
from mainframe_ecs.demos.nightfall.state import Z_PICKUPS, Run, hero_position

GRASP = 15  # pixels from the hero, within which a thing is taken
PULL_SPEED = 220
DEW_SECONDS = 35  # it dries up, so the player has to go and get it
KILLS_A_DROP = 4  # when many die at once, their dew is pooled
MANY_DROPS = 300  # with so many on the ground, all of a blow's dew is pooled


class Dew(mf.Component):
    requires = (Velocity,)
    amount: int = 1
    is_drawn: bool = False


class Prize(IntEnum):
    HEART = 0
    MAGNET = 1
    CHEST = 2


class Pickup(mf.Component):
    prize: Prize


def drop_dew(world: mf.World, places: Array, amounts: Array) -> None:
    firsts = np.arange(0, len(places), KILLS_A_DROP if world.count(Dew) < MANY_DROPS else len(places))
    pooled = np.add.reduceat(amounts, firsts)
    for (x, y), amount in zip(places[firsts].tolist(), pooled.tolist(), strict=True):
        look = assets.flipbook("pickups", "big_dew" if amount > 5 else "dew"), mf.CanvasItem(z_index=Z_PICKUPS)
        world.spawn(Dew(amount), mf.Position((x, y)), mf.Lifetime(DEW_SECONDS), *look, parent=world.resources[Run].area)


def drop(world: mf.World, prize: Prize, place: Array) -> None:
    if world.physics.points_in_tiles(place):  # what flies may die where nobody can walk
        place = hero_position(world)
    look = assets.flipbook("pickups", prize.name.lower())
    world.spawn(Pickup(prize), mf.Position(place), look, parent=world.resources[Run].area)


def draw_all_dew(world: mf.World) -> None:
    world.set(world.entities(Dew), Dew, is_drawn=True)


def heal(world: mf.World, amount: float) -> None:
    run = world.resources[Run]
    run.health = min(run.health + amount, run.max_health)
    effects.flash(world, run.hero, (1, 3, 1.5, 1))
    effects.play(world, "heal")


def gather_dew(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    hero = hero_position(world)
    pull_range = 44 + 22 * run.rank("lodestone")
    for entities, dew, velocity, position in world.query(mf.Entity, Dew, Velocity, mf.Position, readonly=mf.Position):
        offsets = hero - position.xy
        distances = lengths(offsets)
        dew.is_drawn |= distances < pull_range
        if not dew.is_drawn.any():
            continue
        velocity.xy[dew.is_drawn] = PULL_SPEED * unit(offsets[dew.is_drawn])
        is_taken = distances < GRASP
        if is_taken.any():
            run.dew += int(dew.amount[is_taken].sum())
            world.despawn(entities[is_taken])
            effects.play(world, "dew", pitch=sounds.rising_pitch(run.dew / run.dew_needed))

    if run.dew >= run.dew_needed:
        run.dew -= run.dew_needed
        run.level += 1
        run.choices_owed += 1
        effects.shock_wave(world, hero, 50, DEW)


def take_pickups(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    _, taken = world.physics.pairs_within([run.hero], Pickup, GRASP + 4)
    for entity in taken.tolist():
        match world.get(entity, Pickup).prize:
            case Prize.HEART:
                heal(world, 25)
            case Prize.MAGNET:
                draw_all_dew(world)
                effects.shock_wave(world, hero_position(world), 200, DEW)
            case Prize.CHEST:
                run.choices_owed += 1
                effects.play(world, "chest")
        world.despawn(entity)
