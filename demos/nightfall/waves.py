"""The pacing: which monsters come, when, and from where."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import effects, hud, monsters
from mainframe_ecs.demos.nightfall.monsters import (
    BAT,
    BRUTE,
    COCOON,
    HOUND,
    MOTH,
    SHADE,
    WISP,
    Breed,
    Grounded,
    Monster,
    Moth,
)
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, around, headings, lengths, sideways, unit
from mainframe_ecs.demos.nightfall.paths import Paths, cells_at
from mainframe_ecs.demos.nightfall.state import VIEW, Chapter, Run, hero_position

MAX_MONSTERS = 5120
HALF_VIEW = np.array(VIEW) / 2
SWARM_START = 145  # seconds into the abbey
STRAY = 640  # pixels from the hero, beyond which a monster is brought back


@dataclass(frozen=True)
class Wave:
    """It lasts until the next one starts."""

    start: float  # seconds into its chapter
    rates: Mapping[Breed, float]  # monsters a second
    toughness: float = 1  # a factor on the health of each
    swirl: float = 0.6  # moths that swirl more take longer to arrive, so more of them are in the air


# Each peak is followed by a lull, in which to gather the dew and breathe.
WAVES = {
    Chapter.MOOR: (
        Wave(3, {MOTH: 1.3}),
        Wave(22, {MOTH: 2.2, SHADE: 0.5}),
        Wave(55, {MOTH: 6, SHADE: 1.4, HOUND: 0.15}, toughness=1.1),
        Wave(95, {MOTH: 3.5, SHADE: 1.2, HOUND: 0.5}, toughness=1.4),
        Wave(140, {MOTH: 16, SHADE: 2.6, HOUND: 0.4, WISP: 0.25}, toughness=1.6, swirl=1),
        Wave(185, {MOTH: 8, SHADE: 2, WISP: 0.7, COCOON: 0.4}, toughness=2.1),
        Wave(225, {MOTH: 36, SHADE: 4, HOUND: 0.9, WISP: 0.6}, toughness=2.4, swirl=1.5),
        Wave(320, {MOTH: 60, SHADE: 8, HOUND: 1.5, WISP: 1}, toughness=4),  # for those who linger
        Wave(380, {MOTH: 80, SHADE: 10, HOUND: 3, WISP: 2}, toughness=9),
    ),
    Chapter.ABBEY: (
        Wave(2, {MOTH: 12, SHADE: 6, COCOON: 0.7}, toughness=2.8),
        Wave(38, {MOTH: 24, SHADE: 5, HOUND: 1.6, WISP: 0.9}, toughness=3.3, swirl=1.2),
        Wave(80, {MOTH: 45, SHADE: 9, COCOON: 1.2, WISP: 1.1}, toughness=3.8, swirl=1.5),
        Wave(122, {MOTH: 12, SHADE: 3, HOUND: 1.2}, toughness=4),
        Wave(SWARM_START, {MOTH: 380, SHADE: 8, HOUND: 1, WISP: 1.2, COCOON: 0.5}, toughness=3.6, swirl=4),
    ),
    Chapter.QUEEN: (Wave(0, {MOTH: 8, SHADE: 1}, toughness=2.5, swirl=1.5),),
}


def current_wave(run: Run) -> Wave:
    begun = [wave for wave in WAVES.get(run.chapter, ()) if wave.start <= run.clock]
    return begun[-1] if begun else Wave(0, {})


def out_of_view(world: mf.World, count: int) -> Array:
    """Return random places just beyond the edges of the view."""
    limits = world.get(world.resources[Run].camera, mf.Camera).limits
    middle = np.clip(hero_position(world), limits[:2] + HALF_VIEW, limits[2:] - HALF_VIEW)
    directions = headings(world.rng.uniform(0, 2 * np.pi, count))
    to_edge = 1 / (np.abs(directions) / (HALF_VIEW + 20)).max(axis=1)
    return np.asarray(middle + directions * (to_edge + world.rng.uniform(0, 60, count))[:, None])


def on_ground(world: mf.World, places: Array) -> Array:
    return np.asarray(places[~np.asarray(world.resources[Paths].grid.is_solid(cells_at(places)))])


def send(world: mf.World, breed: Breed, count: int) -> None:
    wave = current_wave(world.resources[Run])
    if breed is MOTH:
        moths = monsters.spawn(world, MOTH, out_of_view(world, count), wave.toughness)
        world.set(moths, Moth, swirl=wave.swirl * world.rng.uniform(0.5, 1.5, count))
    else:
        # Some of the places are in walls, so there are plenty to spare.
        monsters.spawn(world, breed, on_ground(world, out_of_view(world, 8 + 4 * count))[:count], wave.toughness)


def flock(world: mf.World) -> None:
    """Bats cross the view in a wedge, and do not turn."""
    hero = hero_position(world)
    heading = unit(hero - out_of_view(world, 1)[0])
    across = world.rng.uniform(-70, 70, (45, 1))
    behind = 400 + np.abs(across) + world.rng.uniform(0, 50, (45, 1))
    places = hero - heading * behind + sideways(heading) * across
    bats = monsters.spawn(world, BAT, places, current_wave(world.resources[Run]).toughness)
    world.set(bats, Velocity(heading * BAT.speed))
    world.add(bats, mf.Lifetime(8))


def circle(world: mf.World) -> None:
    """Shades rise on all sides, so the player has to cut or dash a way out."""
    places = on_ground(world, hero_position(world) + 170 * headings(around(56)))
    monsters.spawn(world, SHADE, places, current_wave(world.resources[Run]).toughness)
    effects.dust(world, places, 12)


def pack(world: mf.World) -> None:
    """These hounds are tough enough to come through any storm of fire, so they have to be dodged."""
    places = on_ground(world, out_of_view(world, 40))[:7]
    monsters.spawn(world, HOUND, places, 4 * current_wave(world.resources[Run]).toughness)


def brute(world: mf.World) -> None:
    send(world, BRUTE, 1)


@dataclass(frozen=True)
class Raid:
    start: float
    begin: Callable[[mf.World], None] | None
    warning: str = ""


RAIDS = {
    Chapter.MOOR: (
        Raid(48, flock, "Wings in the dark"),
        Raid(105, brute, "Something heavy is coming"),
        Raid(132, flock),
        Raid(178, circle, "The dead are rising"),
        Raid(205, brute, "Something heavy is coming"),
        Raid(232, flock),
        Raid(240, flock),
    ),
    Chapter.ABBEY: (
        Raid(25, circle, "The dead are rising"),
        Raid(50, brute, "Something heavy is coming"),
        Raid(68, flock),
        Raid(72, flock),
        Raid(95, pack, "Howling in the cloister"),
        Raid(118, brute, "Something heavy is coming"),
        Raid(SWARM_START, None, "The great swarm"),
        Raid(170, pack, "Howling in the swarm"),
        Raid(185, brute),
        Raid(195, circle),
        Raid(205, pack, "Howling in the swarm"),
        Raid(215, flock),
    ),
}


def send_waves(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    if run.in_cutscene:
        return
    before = run.clock
    run.clock += dt
    for breed, rate in current_wave(run).rates.items():
        count = min(world.rng.poisson(rate * dt), MAX_MONSTERS - world.count(Monster))
        if count > 0:
            send(world, breed, count)
    for raid in RAIDS.get(run.chapter, ()):
        if before < raid.start <= run.clock:
            if raid.begin:
                raid.begin(world)
            if raid.warning:
                hud.announce(world, raid.warning)
                effects.play(world, "warning")


def recall_strays(world: mf.World, dt: float) -> None:
    """Running away is no escape: a walker that is left far behind comes again from another side."""
    walkers = world.entities(Grounded)
    strays = walkers[lengths(world.global_position(walkers) - hero_position(world)) > STRAY]
    if len(strays):
        places = on_ground(world, out_of_view(world, len(strays)))
        world.set(strays[: len(places)], mf.Position(places))
