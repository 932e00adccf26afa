"""Entering an area, and the things in it that the hero can use: braziers and the keeper."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import combat, dialogue, effects, hud, options, pickups
from mainframe_ecs.demos.nightfall.motion import lengths
from mainframe_ecs.demos.nightfall.paths import Paths
from mainframe_ecs.demos.nightfall.state import Chapter, Run, hero_position

KINDLE_RANGE = 40
BLAZE_RANGE = 170
TALK_RANGE = 36


class Brazier(mf.Component):
    """It catches once the hero has stood in its circle for long enough, which need not be all at once."""

    wakes_at: float = mf.field(0, low=0, unit="seconds", description="When in the chapter it can first be lit.")
    seconds: float = mf.field(12, low=0.1, unit="seconds", description="How long it takes to light.")
    is_awake: bool = False
    progress: float = mf.field(0, low=0, high=1)


class Keeper(mf.Component):
    pass


def enter(world: mf.World, level: mf.Scene) -> None:
    """Put a level in place of the last. Each has a hero and a camera of its own, and `Run` has what carries over."""
    run = world.resources[Run]
    run.begin(Chapter[level.name.upper()])
    hud.announce(world, f"The {level.name.lower()}")
    if run.area:
        world.despawn(run.area)
    run.area = mf.Entity(world.instantiate(level, parent=world.find("Stage"), name="Area"))
    run.hero = mf.Entity(world.find("Hero", under=run.area))
    run.camera = mf.Entity(world.find("Camera", under=run.area))
    world.resources[Paths] = Paths(mf.NavGrid(world.get(world.find("Ground", under=run.area), mf.TileMapLayer)))


def unlit_braziers(world: mf.World) -> list[int]:
    """Return them in the order in which they wake."""
    return sorted(world.entities(Brazier).tolist(), key=lambda each: world.get(each, Brazier).wakes_at)


def is_near(world: mf.World, entity: int, radius: float) -> bool:
    return bool(lengths(world.global_position(entity) - hero_position(world)) < radius)


def kindle(world: mf.World, dt: float) -> None:
    for entity in world.entities(Brazier).tolist():
        brazier = world.get(entity, Brazier)
        if not brazier.is_awake and world.resources[Run].clock >= brazier.wakes_at:
            brazier.is_awake = True
            world.get(world.find("Circle", under=entity), mf.CanvasItem).visible = True
            hud.announce(world, "A brazier wakes")
        if brazier.is_awake and is_near(world, entity, KINDLE_RANGE):
            brazier.progress = min(brazier.progress + dt / brazier.seconds, 1)
            world.get(world.find("Circle/Progress", under=entity), mf.ui.ProgressBar).value = brazier.progress
            effects.embers(world, world.global_position(entity) - (0, 22), 3)
            if brazier.progress == 1:
                light(world, entity)


def light(world: mf.World, brazier: int) -> None:
    place = world.global_position(brazier)
    world.remove(brazier, Brazier)
    world.get(brazier, mf.AnimatedSprite).play("brazier_lit")
    world.get(world.find("Circle", under=brazier), mf.CanvasItem).visible = False
    world.get(world.find("Glow", under=brazier), mf.CanvasItem).visible = True
    combat.hurt(world, combat.monsters_near(world, brazier, BLAZE_RANGE), damage=250, push=300)
    effects.shock_wave(world, place, BLAZE_RANGE, seconds=0.8)
    effects.shake(world, 0.6)
    pickups.drop(world, pickups.Prize.CHEST, np.add(place, (-14, 22)))
    pickups.drop(world, pickups.Prize.HEART, np.add(place, (14, 22)))
    pickups.draw_all_dew(world)
    effects.play(world, "kindle")


def prompt_to_talk(world: mf.World, dt: float) -> None:
    for keeper in world.entities(Keeper).tolist():
        prompt = world.get(world.find("Prompt", under=keeper), mf.Text)
        prompt.text = f"{options.key_names(world, 'talk')}: talk" if is_near(world, keeper, TALK_RANGE) else ""


def talk(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    if not world.input.just_pressed("talk") or run.in_cutscene:
        return
    if not any(is_near(world, keeper, TALK_RANGE) for keeper in world.entities(Keeper).tolist()):
        return
    if not world.count(Brazier):
        dialogue.say(world, "farewell")
    elif run.met_keeper:
        dialogue.say(world, "advice")
    else:
        dialogue.say(world, "welcome")
        run.met_keeper = True
        run.choices_owed += 1
