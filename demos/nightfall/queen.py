"""The moth queen. Each phase is a list of moves, and her place in it is a component, so a save game keeps it."""

from collections.abc import Callable

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import effects, hud, monsters, pickups
from mainframe_ecs.demos.nightfall.art.palette import VENOM
from mainframe_ecs.demos.nightfall.monsters import LARGEST_RADIUS, MOTH, Monster, Venom
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, angles_of, around, headings, lengths, sideways, unit
from mainframe_ecs.demos.nightfall.state import hero_position

HEALTH = 64_000
HOVER_RANGE = 85
DIVE_SPEED = 250
BITE = 16  # of her venom


class Queen(mf.Component):
    phase: int = 0
    move: int = 0
    wait: float = 1
    is_hovering: bool = True
    aim: mf.Vec2 = (1, 0)


def wake(world: mf.World, queen: int) -> None:
    world.add(queen, Queen(), Monster(HEALTH, speed=70, radius=LARGEST_RADIUS, bite=26, dew=0, weight=1000))


def to_hero(world: mf.World, queen: int) -> Array:
    return np.asarray(hero_position(world) - world.global_position(queen))


def hover(world: mf.World, queen: int) -> None:
    state = world.get(queen, Queen)
    state.is_hovering = True
    world.get(queen, mf.AnimatedSprite).play("rage" if state.phase == len(PHASES) - 1 else "fly")


def wind_up(world: mf.World, queen: int) -> None:
    """She stops and takes aim before each attack, which is the player's warning."""
    world.set(queen, Queen, is_hovering=False, aim=unit(to_hero(world, queen)))
    world.set(queen, Velocity((0, 0)))
    world.get(queen, mf.AnimatedSprite).play("cast")
    effects.shock_wave(world, world.global_position(queen), 46, VENOM, seconds=0.5)


def ring(world: mf.World, queen: int) -> None:
    angles = around(22, world.rng.uniform(0, np.pi))
    monsters.spit(world, world.global_position(queen), 72 * headings(angles), BITE)


def fan(world: mf.World, queen: int) -> None:
    angles = angles_of(to_hero(world, queen)) + np.linspace(-0.6, 0.6, 5)
    monsters.spit(world, world.global_position(queen), 105 * headings(angles), BITE)


def spiral(world: mf.World, queen: int) -> None:
    monsters.spit(world, world.global_position(queen), 66 * headings(around(6, 1.1 * world.time)), BITE)


def dive(world: mf.World, queen: int) -> None:
    world.set(queen, Velocity(DIVE_SPEED * world.get(queen, Queen).aim))
    effects.play(world, "dash", pitch=0.5)


def brood(world: mf.World, queen: int) -> None:
    directions = headings(around(160))
    moths = monsters.spawn(world, MOTH, world.global_position(queen) + 30 * directions)
    world.set(moths, Velocity(directions * world.rng.uniform(200, 700, (160, 1))))


Move = tuple[Callable[[mf.World, int], None], float]  # what she does, and the seconds until the next
RINGS: list[Move] = [(wind_up, 0.7), (ring, 0.7), (ring, 0.4)]
FANS: list[Move] = [(wind_up, 0.6), (fan, 0.5), (fan, 0.5), (fan, 0.3)]
DIVE: list[Move] = [(wind_up, 0.8), (dive, 0.8)]
BROOD: list[Move] = [(wind_up, 0.6), (brood, 0.4)]
SPIRAL: list[Move] = [(wind_up, 0.6), *[(spiral, 0.2)] * 16]
PHASES: list[list[Move]] = [
    [*RINGS, (hover, 2.5), *FANS, (hover, 2.5)],
    [*BROOD, (hover, 1.5), *DIVE, *RINGS, (hover, 2), *DIVE, *FANS, (hover, 2)],
    [*SPIRAL, (hover, 1.5), *DIVE, *DIVE, *RINGS, (hover, 1.5), *BROOD, *FANS, (hover, 1.5)],
]
CRIES = ("", "The queen calls her brood", "The queen is enraged")


def rule(world: mf.World, dt: float) -> None:
    for queen in world.entities(Queen).tolist():
        state = world.get(queen, Queen)
        body = world.get(queen, Monster)
        phase = int((1 - body.health / HEALTH) * len(PHASES))
        if phase > state.phase:
            enter_phase(world, queen, phase)

        state.wait -= dt
        if state.wait <= 0:
            moves = PHASES[state.phase]
            act, state.wait = moves[state.move]
            state.move = (state.move + 1) % len(moves)
            act(world, queen)
        if state.is_hovering:
            offset = to_hero(world, queen)
            closing = np.clip((lengths(offset) - HOVER_RANGE) / 40, -0.5, 2)
            world.set(queen, Velocity(body.speed * (closing * unit(offset) + 0.4 * sideways(unit(offset)))))


def enter_phase(world: mf.World, queen: int, phase: int) -> None:
    """The air clears and a heart falls, so that each phase starts fairly."""
    world.set(queen, Queen, phase=phase, move=0, wait=1.5)
    hover(world, queen)
    world.despawn(world.entities(Venom))
    pickups.drop(world, pickups.Prize.HEART, world.global_position(queen))
    hud.announce(world, CRIES[phase])
    effects.shock_wave(world, world.global_position(queen), 300, VENOM, seconds=0.8)
    effects.shake(world, 0.8)
    effects.play(world, "roar")
