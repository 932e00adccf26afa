"""Puts a run together: its entities, its systems in their order, and the menus that lead out of it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import (
    areas,
    assets,
    combat,
    cutscenes,
    dialogue,
    effects,
    hero,
    hud,
    menus,
    monsters,
    motion,
    options,
    paths,
    pickups,
    queen,
    saves,
    story,
    upgrades,
    waves,
    weapons,
)
from mainframe_ecs.demos.nightfall.state import Run

System = Callable[[mf.World, float], None]

# Each system, and the ticks from one of its turns to the next. Only motion has to be smooth: nobody can see that a
# monster changes its mind just five times a second, and that is most of what makes a tick cheap.
SYSTEMS: list[tuple[System, int]] = [
    (hero.walk, 1),
    (hero.show_dash, 6),
    (areas.talk, 1),
    (waves.send_waves, 12),
    (waves.recall_strays, 60),
    (paths.find_paths, 24),
    (monsters.steer_moths, 12),
    (monsters.steer_walkers, 12),
    (monsters.steer_hounds, 6),
    (monsters.steer_wisps, 12),
    (monsters.face_ahead, 24),
    (queen.rule, 6),
    (motion.move, 1),
    (monsters.jostle, 3),
    (weapons.circle_hero, 1),
    (weapons.fire_weapons, 2),
    (combat.land_shots, 4),
    (hero.suffer, 4),
    (pickups.gather_dew, 6),
    (pickups.take_pickups, 12),
    (areas.kindle, 12),
    (areas.prompt_to_talk, 24),
    (story.sputter, 12),
    (story.advance, 12),
    (upgrades.offer_upgrades, 6),
    (story.show_goal, 12),
    (hud.show_status, 12),
    (effects.show_dust, 60),
]


def every(ticks: int, system: System, *, turn: int = 0) -> System:
    """Return a system that runs another once in some ticks. Different turns spread the work over them."""

    @wraps(system)
    def sometimes(world: mf.World, dt: float) -> None:
        if (world.tick - turn) % ticks == 0:
            system(world, ticks * dt)

    return sometimes if ticks > 1 else system


def new_game(seed: int = 0, *, title: mf.World | None = None) -> mf.World:
    """Return a run at its start. Leaving it goes back to `title` or, with none, quits."""
    world = mf.World(seed=seed)
    world.resources[Run] = Run()
    options.set_up(world)
    menus.set_up(world)
    effects.spawn_emitters(world)
    cutscenes.spawn_stage(world)
    hud.spawn_hud(world)
    areas.enter(world, assets.level("moor"))
    hud.hint(world, f"Your lamp fights by itself. Keep moving, and dash with {options.key_names(world, 'dash')}.")

    for turn, (system, ticks) in enumerate(SYSTEMS):
        world.system(mf.Stage.UPDATE)(every(ticks, system, turn=turn))
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(every(4, dialogue.murmur))
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(every(30, story.play_music))
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(pause)
    world.on(mf.AnimationEvent, lambda cue: story.take_cue(world, cue))
    connect_buttons(world, title)
    return world


def build_level(path: Path) -> mf.World:
    """The editor calls this to play the level that it has open."""
    world = new_game()
    areas.enter(world, assets.load_level(path))
    return world


def load_game(current: mf.World, *, title: mf.World | None) -> None:
    """Switch to the saved game, or stay and say why it cannot be read."""
    world = new_game(title=title)
    try:
        saves.load(world)
    except (OSError, ValueError) as error:
        current.ui.dialog(str(error), title="The saved game cannot be read")
    else:
        current.switch_to(world)


def pause(world: mf.World, dt: float) -> None:
    """The world stands still while any menu or dialogue is open."""
    if world.input.just_pressed("pause") and not menus.any_open(world) and world.resources[Run].health > 0:
        menu = menus.open_menu(world, "Pause", "Paused")
        menus.add_buttons(world, menu, ["Resume", "Options", "Save and quit", "Quit to title"])
    world.paused = menus.any_open(world)


def connect_buttons(world: mf.World, title: mf.World | None) -> None:
    def leave() -> None:
        if title is None:
            world.quit()
        else:
            world.switch_to(title)

    def save_and_leave() -> None:
        # The pause menu is saved too, so the game waits for the player when it is continued.
        world.ui.focus = world.find("Resume")
        if saves.save(world):
            leave()

    actions = {
        "Next": lambda: dialogue.go_on(world),
        "Resume": lambda: menus.close(world, "Pause"),
        "Save and quit": save_and_leave,
        "Load the last save": lambda: load_game(world, title=title),
        "Play again": lambda: world.switch_to(new_game(world.tick, title=title)),
        "Quit to title": leave,
    }
    menus.on_press(world, actions)

    @world.on(ui.Pressed)
    def choose(event: ui.Pressed) -> None:
        if world.is_alive(event.entity) and world.has(event.entity, upgrades.Card):
            upgrades.take_card(world, event.entity)
