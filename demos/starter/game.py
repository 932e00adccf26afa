"""Run and jump to collect every coin. Play it with `python game.py`, and test it with `python -m pytest`."""

from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf

TITLE = "Starter"
RUN = 110  # pixels a second
JUMP = 290
GRAVITY = 900  # pixels a second, each second
WALLS = 1  # collision layers, as bits
PLAYER = 2

# '#' is a wall, 'o' a coin and '@' the hero.
LEVEL = """\
####################
#..................#
#..................#
#...............o..#
#..............###.#
#..........o.......#
#.........###......#
#......o...........#
#.....###..........#
#.@.o............o.#
####################"""


class Hero(mf.Component):
    pass


class Coin(mf.Component):
    pass


@dataclass
class Score:
    coins: int = 0


def build(level: str = LEVEL, seed: int = 0) -> mf.World:
    world = mf.World(seed=seed)
    letters = np.array([list(row) for row in level.split()])
    world.viewport.title = TITLE
    world.viewport.content_scale = mf.ContentScale((16 * letters.shape[1], 16 * letters.shape[0]))
    world.resources[Score] = Score()

    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer(layer=WALLS)
    wall = tiles.add_atlas(square(16, (86, 98, 130))).create_tile((0, 0), collision="full")
    layer = mf.TileMapLayer(tiles)
    layer.set_block((0, 0), np.where(letters == "#", wall, mf.EMPTY))
    world.spawn(layer, name="Level")

    def places(letter: str) -> np.ndarray:
        return layer.map_to_local(np.argwhere(letters == letter)[:, ::-1])

    spawn_coins(world, places("o"))
    spawn_hero(world, places("@")[0])
    world.spawn(mf.Text(size=9), mf.Position((20, 3)), parent=world.spawn(mf.CanvasLayer()), name="Label")

    world.input.bind("left", "ArrowLeft", "a", "GamepadLeft", "GamepadLeftStickLeft")
    world.input.bind("right", "ArrowRight", "d", "GamepadRight", "GamepadLeftStickRight")
    world.input.bind("jump", "Space", "ArrowUp", "GamepadA")
    world.input.bind("pause", "p", "GamepadStart")
    world.input.bind("quit", "Escape")
    world.system(mf.Stage.UPDATE)(run_and_jump)
    world.system(mf.Stage.LATE_UPDATE)(collect_coins)
    world.system(mf.Stage.LATE_UPDATE, when_paused=True)(show_status)
    return world


def square(size: int, color: tuple[int, int, int]) -> mf.Texture:
    """A stand-in for art. `mf.load("hero.png")` gives a texture too."""
    pixels = np.full((size, size, 3), np.multiply(color, 0.7), np.uint8)
    pixels[1:-1, 1:-1] = color
    return mf.Texture.from_array(pixels)


def beep(hertz: float, seconds: float) -> mf.Sound:
    """A stand-in for a recording. `mf.load("coin.wav")` gives a sound too."""
    time = np.arange(0, seconds, 1 / 44100)
    return mf.Sound.from_array(0.3 * np.sin(2 * np.pi * hertz * time) * (1 - time / seconds))


CHIME = beep(1320, 0.15)


def spawn_hero(world: mf.World, place: np.ndarray) -> int:
    body = mf.CharacterBody(), mf.Collider(mf.Box((12, 12)), layer=PLAYER, mask=WALLS)
    return world.spawn(Hero(), mf.Position(place), mf.Sprite(square(12, (250, 140, 90))), *body, name="Hero")


def spawn_coins(world: mf.World, places: np.ndarray) -> None:
    sensor = mf.Area(), mf.Collider(mf.Circle(4), mask=PLAYER)
    coins = world.spawn_batch(len(places), Coin(), mf.Position(places), mf.Sprite(square(6, (255, 214, 80))), *sensor)
    world.tween(coins, mf.Sprite, "offset", (0, -3), 0.6, ease=mf.Ease.IN_OUT_SINE, loops=None, ping_pong=True)


def run_and_jump(world: mf.World, dt: float) -> None:
    for body, _ in world.query(mf.CharacterBody, Hero):
        body.velocity[:, 0] = RUN * world.input.axis("left", "right")
        body.velocity[:, 1] += GRAVITY * dt
        if world.input.just_pressed("jump"):
            body.velocity[body.on_floor, 1] = -JUMP


def collect_coins(world: mf.World, dt: float) -> None:
    for event in world.events(mf.AreaEntered):
        if world.has(event.area, Coin):
            world.despawn(event.area)
            world.resources[Score].coins += 1
            world.audio.play(CHIME)


def show_status(world: mf.World, dt: float) -> None:
    if world.input.just_pressed("pause"):
        world.paused = not world.paused
    if world.input.just_pressed("quit"):
        world.quit()
    status = f"Coins: {world.resources[Score].coins}" if world.count(Coin) else "You have them all!"
    world.get(world.find("Label"), mf.Text).text = "Paused" if world.paused else status


if __name__ == "__main__":
    mf.run(build(), background=(0.1, 0.12, 0.18))
