"""The lamplighter: walking, dashing and getting hurt."""

import math

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import effects
from mainframe_ecs.demos.nightfall.art.palette import BLOOD
from mainframe_ecs.demos.nightfall.monsters import LARGEST_RADIUS, Monster, Venom
from mainframe_ecs.demos.nightfall.motion import lengths
from mainframe_ecs.demos.nightfall.state import Run, hero_position

SPEED = 78
RADIUS = 4  # smaller than the picture, so that a near miss is a miss
DASH_SPEED = 280
DASH_SECONDS = 0.2
DASH_COOLDOWN = 1.8
MERCY_SECONDS = 0.55  # of safety after a wound


class Hero(mf.Component):
    """The times are by `world.time`, so nothing has to count them down."""

    facing: mf.Vec2 = (1, 0)
    dashed_at: float = -DASH_COOLDOWN
    safe_until: float = 0


def walk(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    hero = world.get(run.hero, Hero)
    body = world.get(run.hero, mf.CharacterBody)
    sprite = world.get(run.hero, mf.AnimatedSprite)
    if run.in_cutscene:
        body.velocity = 0, 0
        sprite.play("idle" if run.health > 0 else "fallen")
        return
    if world.time < hero.dashed_at + DASH_SECONDS:
        effects.embers(world, hero_position(world), 3)
        return

    x, y = world.input.vector("left", "right", "up", "down")
    tilt = math.hypot(x, y)
    if tilt:
        hero.facing = x / tilt, y / tilt
    if x:
        sprite.flip_h = x < 0
    if world.input.just_pressed("dash") and world.time >= hero.dashed_at + DASH_COOLDOWN:
        hero.dashed_at = world.time
        hero.safe_until = max(hero.safe_until, world.time + DASH_SECONDS + 0.15)
        body.velocity = DASH_SPEED * hero.facing
        sprite.play("dash")
        effects.play(world, "dash")
    else:
        speed = SPEED * (1 + 0.1 * run.rank("boots"))
        body.velocity = speed * x, speed * y
        if sprite.animation != (gait := "run" if tilt else "idle"):
            sprite.play(gait)


def show_dash(world: mf.World, dt: float) -> None:
    """A bar under the hero fills until the next dash is ready."""
    run = world.resources[Run]
    readiness = (world.time - world.get(run.hero, Hero).dashed_at) / DASH_COOLDOWN
    bar = world.find("Dash", under=run.hero)
    if readiness < 1 or world.get(bar, mf.CanvasItem).visible:
        world.get(bar, mf.ui.ProgressBar).value = min(readiness, 1)
        world.get(bar, mf.CanvasItem).visible = readiness < 1


def suffer(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    hero = world.get(run.hero, Hero)
    if run.in_cutscene or run.health <= 0:
        return
    run.health = min(run.health + 0.15 * run.rank("vigour") * dt, run.max_health)
    if world.time < hero.safe_until:
        return
    _, near = world.physics.pairs_within([run.hero], Monster, RADIUS + LARGEST_RADIUS)
    _, venom = world.physics.pairs_within([run.hero], Venom, RADIUS + 3)
    if not len(near) and not len(venom):
        return
    bodies = world.get(near, Monster)
    touches = lengths(world.global_position(near) - hero_position(world)) < RADIUS + bodies.radius
    bites = np.concatenate([bodies.bite[touches], world.get(venom, Venom).bite])
    if not len(bites):
        return

    # The worst bite counts whole and the rest a little, so a crowd is worse than one, but not sudden death.
    damage = bites.max() + min(len(bites) - 1, 6)
    run.health = max(run.health - float(damage), 0)
    hero.safe_until = world.time + MERCY_SECONDS
    world.despawn(venom)
    effects.flash(world, run.hero, (6, 0.4, 0.4, 1))
    effects.numbers(world, hero_position(world)[None], np.array([damage]), BLOOD, size=10)
    effects.shake(world, 0.45)
    effects.play(world, "hurt")
