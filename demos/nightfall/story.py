"""The course of a run: the goal of each chapter, what ends it, and what the cutscenes' cues do."""

from typing import NamedTuple

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import (
    areas,
    assets,
    combat,
    cutscenes,
    dialogue,
    effects,
    hud,
    menus,
    pickups,
    queen,
    saves,
    sounds,
    weapons,
)
from mainframe_ecs.demos.nightfall.areas import Brazier
from mainframe_ecs.demos.nightfall.monsters import Monster
from mainframe_ecs.demos.nightfall.motion import angles_of, lengths, unit
from mainframe_ecs.demos.nightfall.queen import Queen
from mainframe_ecs.demos.nightfall.state import Chapter, Run, hero_position
from mainframe_ecs.demos.nightfall.waves import SWARM_START

VIGIL_SECONDS = 235  # in the abbey, until the beacon catches
TUNES: dict[Chapter, sounds.Tune] = {
    Chapter.MOOR: "moor",
    Chapter.ABBEY: "abbey",
    Chapter.QUEEN: "queen",
    Chapter.WON: "dawn",
    Chapter.LOST: "defeat",
}


class Goal(NamedTuple):
    text: str
    target: int | None = None  # what the hero's arrow points at


def current_goal(world: mf.World) -> Goal:
    run = world.resources[Run]
    braziers = areas.unlit_braziers(world)
    awake = next((each for each in braziers if world.get(each, Brazier).is_awake), None)
    vigil_left = hud.minutes(VIGIL_SECONDS - run.clock + 1)
    match run.chapter:
        case Chapter.MOOR if not braziers:
            return Goal("Go through the gate", world.find("Gate"))
        case Chapter.MOOR if awake:
            return Goal(f"Stand by the brazier to light it ({len(braziers)} left)", awake)
        case Chapter.MOOR if not run.met_keeper and run.clock < 30:
            return Goal("Talk to the keeper", world.find("Keeper"))
        case Chapter.MOOR:
            wait = world.get(braziers[0], Brazier).wakes_at - run.clock
            return Goal(f"A brazier wakes in {hud.minutes(wait + 1)}")
        case Chapter.ABBEY if run.clock >= SWARM_START:
            return Goal(f"Shelter in the beacon's sparks for {vigil_left}", world.find("Beacon"))
        case Chapter.ABBEY:
            return Goal(f"The beacon catches in {vigil_left}", awake)
        case Chapter.QUEEN if world.count(Queen):
            return Goal("The moth queen", world.find("Queen"))
    return Goal("")


def show_goal(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    goal = Goal("") if run.in_cutscene else current_goal(world)
    queens = world.get(world.entities(Queen), Monster)
    hud.show_goal(world, goal.text, boss_health=float(np.sum(queens.health)) / queen.HEALTH)

    arrow = world.find("Arrow", under=run.hero)
    offset = world.global_position(goal.target or run.hero) - hero_position(world)
    world.get(arrow, mf.CanvasItem).visible = bool(lengths(offset) > 90)
    world.set(arrow, mf.Position(30 * unit(offset)), mf.Rotation(angles_of(offset)))


def play_music(world: mf.World, dt: float) -> None:
    """A tune that is playing already carries on, so this also brings back the right one after a load."""
    world.audio.play_music(sounds.tune(TUNES[world.resources[Run].chapter]), fade=1.5)


def advance(world: mf.World, dt: float) -> None:
    run = world.resources[Run]
    if run.in_cutscene:
        return
    if run.health <= 0:
        run.begin(Chapter.LOST)
        cutscenes.play(world, "defeat")
    elif run.chapter is Chapter.MOOR and not world.count(Brazier):
        gate = world.find("Gate")
        if world.get(gate, mf.AnimatedSprite).animation != "gate_open":
            cutscenes.play(world, "gate")
        elif areas.is_near(world, gate, 28):
            cutscenes.play(world, "travel")
    elif run.chapter is Chapter.ABBEY and run.clock >= VIGIL_SECONDS:
        run.begin(Chapter.QUEEN)
        cutscenes.play(world, "queen")
    elif run.chapter is Chapter.QUEEN and not world.count(Queen):
        run.begin(Chapter.WON)
        cutscenes.play(world, "dawn")


def sputter(world: mf.World, dt: float) -> None:
    """As the beacon comes near to catching, it throws off sparks, which help against the great swarm."""
    run = world.resources[Run]
    if run.chapter is Chapter.ABBEY and run.clock >= SWARM_START:
        beacon = world.find("Beacon")
        world.get(beacon, mf.AnimatedSprite).play("beacon_lit")
        weapons.spray(world, world.global_position(beacon), 40, damage=8, seconds=3)


def take_cue(world: mf.World, cue: mf.AnimationEvent) -> None:
    run = world.resources[Run]
    match cue.name, cue.arguments:
        case "look", [name]:
            world.get(run.camera, mf.Camera).follow = mf.Entity(world.find(name, under=run.area))
        case "say", [talk]:
            dialogue.say(world, talk)
        case "boom", [sound]:
            effects.play(world, sound)
            effects.shake(world, 0.8)
        case "clear", []:
            combat.clear_the_field(world)
            pickups.draw_all_dew(world)
        case "enter_abbey", []:
            run.health = run.max_health
            areas.enter(world, assets.level("abbey"))
        case "wake_queen", []:
            run.health = max(run.health, 0.7 * run.max_health)
            queen.wake(world, world.find("Queen"))
        case "resume", []:
            run.in_cutscene = False
        case "save", []:
            saves.save(world)
        case "end", []:
            open_ending(world)


def open_ending(world: mf.World) -> None:
    run = world.resources[Run]
    has_won = run.chapter is Chapter.WON
    menu = menus.open_menu(world, "Ending", "Morning has come" if has_won else "The lamp goes out", cancellable=False)
    tally = f"Time {hud.minutes(world.time)}     Level {run.level}     {run.kills:,} foes"
    world.spawn(mf.ui.Label(tally, align=mf.Align.CENTER), parent=menu)
    can_retry = not has_won and saves.exists()
    menus.add_buttons(world, menu, [*(["Load the last save"] if can_retry else []), "Play again", "Quit to title"])
