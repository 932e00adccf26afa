"""A player made of code, for tests and for tuning. It looks at the world, and acts only through input actions."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import areas, game, menus, story
from mainframe_ecs.demos.nightfall.monsters import Monster, Venom
from mainframe_ecs.demos.nightfall.motion import Array, Velocity, around, headings, lengths, unit
from mainframe_ecs.demos.nightfall.paths import TILE, Paths, cells_at
from mainframe_ecs.demos.nightfall.pickups import Dew, Pickup
from mainframe_ecs.demos.nightfall.state import Chapter, Run, hero_position
from mainframe_ecs.demos.nightfall.upgrades import SUPPER, Card
from mainframe_ecs.demos.nightfall.weapons import WEAPONS

REACTION_TICKS = 12  # a fifth of a second, which is about a person's
WAYS = np.vstack([headings(around(12)), (0, 0)])  # the last is to stand still
FORESIGHT = np.array([0.15, 0.45])  # seconds ahead at which each way is judged
PACE = 80


def autopilot(title: mf.World) -> None:
    """Start a new game from the title screen, and play it."""

    @title.system(mf.Stage.TRANSFORM)
    def start(world: mf.World, dt: float) -> None:
        if world.next_world:
            take_over(world.next_world)
        elif world.tick % REACTION_TICKS == 1:
            world.input.tap("ui_accept" if world.ui.focus == world.find("New game") else "ui_down")


def play(seed: int, *, moves: bool = True, seconds: float = 900) -> mf.World:
    """Return the world at the end of a run, or after some seconds of it."""
    world = game.new_game(seed)
    take_over(world, moves=moves)
    while world.resources[Run].chapter not in (Chapter.WON, Chapter.LOST) and world.time < seconds:
        world.step(60)
    return world


def take_over(world: mf.World, *, moves: bool = True) -> None:
    """Play a run. Without `moves`, it works the menus but stands still."""
    world.system(mf.Stage.TRANSFORM, when_paused=True)(game.every(REACTION_TICKS, work_menus))
    if moves:
        world.system(mf.Stage.TRANSFORM)(game.every(REACTION_TICKS, fight))


def work_menus(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    focus = world.ui.focus
    if focus is None or not menus.any_open(world) or world.name(world.parent(focus) or focus) == "Ending":
        return
    cards = world.children(world.parent(focus) or focus).tolist() if world.has(focus, Card) else [focus]
    best = max(cards, key=lambda card: worth(run, world.get(card, Card).upgrade)) if len(cards) > 1 else focus
    world.input.tap("ui_accept" if best == focus else "ui_right")


def worth(run: Run, upgrade: str) -> float:
    if upgrade == SUPPER:
        return 9 if run.health < 0.35 * run.max_health else 0
    if upgrade in WEAPONS:
        return 5 if run.rank(upgrade) else 6
    return {"haste": 4, "might": 4, "vigour": 4.5, "reach": 3, "lodestone": 2}.get(upgrade, 1)


def fight(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    hero = hero_position(world)
    danger = danger_of_ways(world, hero)
    is_blocked = np.asarray(world.physics.points_in_tiles(hero + 14 * WAYS))
    best = int(np.argmax(WAYS @ way_to(world, hero, destination(world, hero)) - danger - 3 * is_blocked))
    x, y = WAYS[best]
    for action, strength in (("right", x), ("left", -x), ("down", y), ("up", -y)):
        if strength > 0.01:
            world.input.press(action, strength)
        else:
            world.input.release(action)
    if danger[best] > 2.5:
        world.input.tap("dash")
    if run.chapter is Chapter.MOOR and not run.met_keeper:
        world.input.tap("talk")


def danger_of_ways(world: mf.World, hero: Array) -> Array:
    """Return how near each way would bring the hero to whatever bites, if all kept going as they are."""
    me = [world.resources[Run].hero]
    monsters = world.physics.pairs_within(me, Monster, 90)[1]
    venom = world.physics.pairs_within(me, Venom, 90)[1]
    threats = np.concatenate([monsters, venom])
    bodies = world.get(monsters, Monster)
    radii = np.concatenate([bodies.radius, np.full(len(venom), 3)])
    bites = np.concatenate([bodies.bite, world.get(venom, Venom).bite])
    times = FORESIGHT[:, None, None]
    theirs = world.global_position(threats) + world.get(threats, Velocity).xy * times
    mine = hero + PACE * WAYS * times
    gaps = lengths(mine[:, :, None] - theirs[:, None]) - radii  # by time, way and threat
    return np.asarray((np.clip(1 - gaps / 26, 0, 1) ** 2 @ bites).sum(axis=0) / 3)


def destination(world: mf.World, hero: Array) -> Array:
    run = world.resources[Run]
    prize, _ = world.physics.nearest([run.hero], Pickup, within=200)
    if prize[0]:
        return world.global_position(prize[0])
    target = story.current_goal(world).target
    if target and run.chapter is Chapter.QUEEN:
        return np.asarray(world.global_position(target) + 55 * unit(hero - world.global_position(target)))
    if target:
        return hero if areas.is_near(world, target, 20) else world.global_position(target)
    dew, _ = world.physics.nearest([run.hero], Dew, within=160)
    return world.global_position(dew[0]) if dew[0] else hero


def way_to(world: mf.World, start: Array, end: Array) -> Array:
    if lengths(end - start) < 2 * TILE:
        return unit(end - start)
    path = world.resources[Paths].grid.find_path(tuple(cells_at(start)), tuple(cells_at(end)))
    if path is None:
        return np.zeros(2)
    return unit((path[min(2, len(path) - 1)] + 0.5) * TILE - start)
