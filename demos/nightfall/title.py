"""The title screen. It is a world of its own, which waits while a run is played."""

import mainframe_ecs as mf
from mainframe_ecs import ui
from mainframe_ecs.demos.nightfall import assets, game, menus, options, saves, sounds
from mainframe_ecs.demos.nightfall.art.palette import EMBER, FLAME, color
from mainframe_ecs.demos.nightfall.state import VIEW


class TitleMenu(mf.Component):
    pass


def build(seed: int = 0) -> mf.World:
    world = mf.World(seed=seed)
    options.set_up(world)
    menus.set_up(world)
    world.spawn(mf.Sprite(mf.load(assets.CONTENT / "title.png"), centered=False))
    width, height = VIEW
    embers = mf.Particles(
        amount=70,
        lifetime=7,
        preprocess=7,
        emission_extents=(width / 2, 20),
        direction=(0, -1),
        initial_velocity=(8, 26),
        gravity=(1, 0),
        scale=(1, 2),
        color_ramp=mf.Gradient([color(FLAME, 0), color(FLAME), color(EMBER), color(EMBER, 0)]),
    )
    world.spawn(embers, mf.Position((width / 2, height)))

    def start() -> None:
        menus.close(world, "TitleMenu")
        # No two players press in the same tick, so each gets a night of their own.
        world.switch_to(game.new_game(seed + world.tick, title=world))

    def resume() -> None:
        menus.close(world, "TitleMenu")
        game.load_game(world, title=world)

    menus.on_press(world, {"New game": start, "Continue": resume, "Quit": world.quit})
    world.system(mf.Stage.UPDATE)(greet)
    return world


def greet(world: mf.World, dt: float) -> None:
    """Put up the menu: at first, and again after each run, which may have left a save game and other options."""
    if world.count(TitleMenu) or world.next_world or menus.any_open(world):
        return
    options.load(world)
    world.audio.play_music(sounds.tune("title"), fade=1)
    layer = world.spawn(TitleMenu(), mf.CanvasLayer(), name="TitleMenu")
    column = world.spawn(ui.Column(gap=18), ui.Control(anchor=mf.Anchor.CENTER, offsets=(0, -34)), parent=layer)
    world.spawn(ui.TextureRect(mf.load(assets.CONTENT / "logo.png")), parent=column)
    buttons = world.spawn(ui.Column(gap=5), ui.Control(min_size=(120, 0), fit_x=ui.Fit.CENTER), parent=column)
    menus.add_buttons(world, buttons, [*(["Continue"] if saves.exists() else []), "New game", "Options", "Quit"])
