"""A platformer: slopes, one-way and moving platforms, coins as areas, crates to push and ground to dig."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art, platformer_art
from mainframe_ecs.demos.hud import Hud

CONTROLS = """\
Arrows or A and D  run       Space  jump       Down  drop through a plank
X  dig sand, ahead or (with Down) below        C  show collision"""
BACKGROUND = (0.55, 0.8, 0.94)
TICKS = 1500

RUN = 105
JUMP = 300
GRAVITY = 900  # pixels a second, each second
MAX_FALL = 420
SHOVE = 45
GRACE = 0.1  # seconds after leaving a ledge in which a jump still works
SOLID = 1  # collision layers
HERO = 2

# '#' is earth, '/' and '\' slopes, '=' stone, '-' a one-way plank and '%' sand.
# '@' is the hero, 'o' a coin, 'B' a crate, 'L' the middle of a lift's run and 'F' the goal.
LEVEL = r"""
=                                                                       =
=                                                                       =
=                                                      =                =
=                                                      =                =
=                                                      =                =
=                                  o                   =                =
=                               o     o                =                =
=                           o                          =                =
=                          ###    L    ###---###       =                =
=            o o         --###         ###   ###########                =
=           /###\          ###         ### o ###########         o      =
=          /#####\       --###         ###   %%%%%%%%%%%        ---     =
=  @   o  /#######\  B     ###         ###   %%%%%%%%%%%  B o         F =
=#############################         #################################=
=#############################         #################################=
=#############################         #################################=
""".strip("\n")


class Coin(mf.Component):
    pass


class Lift(mf.Component):
    middle: float


@dataclass
class Game:
    hero: int
    goal: int
    level: mf.TileMapLayer
    start: tuple[float, float]
    coins: int = 0
    falls: int = 0
    won: bool = False
    airborne: float = 0


def build() -> mf.World:
    world = mf.World(gravity=(0, GRAVITY))
    letters = np.array([list(row) for row in LEVEL.splitlines()])
    height, width = 16 * letters.shape[0], 16 * letters.shape[1]
    level = _level(letters)

    def places(letter: str) -> np.ndarray:
        return level.map_to_local(np.argwhere(letters == letter)[:, ::-1])

    world.spawn(mf.Sprite(platformer_art.scenery(width, height), centered=False))
    world.spawn(level, name="Level")
    coins = places("o")
    crates = places("B")
    lifts = places("L")
    (start,) = places("@")
    pickup = mf.Area(), mf.Collider(mf.Circle(5), mask=HERO)
    spinning = mf.AnimatedSprite(platformer_art.coin_frames(), autoplay="spin", frame=np.arange(len(coins)) % 3)
    world.spawn_batch(len(coins), Coin(), mf.Position(coins), spinning, *pickup)
    crate = mf.RigidBody(), mf.Collider(mf.Box((14, 14)), mask=SOLID | HERO, friction=0.5)
    world.spawn_batch(len(crates), mf.Position(crates), mf.Sprite(platformer_art.crate()), *crate)
    deck = mf.KinematicBody(), mf.Collider(mf.Box((40, 6)), one_way=True), mf.Sprite(platformer_art.lift())
    world.spawn_batch(len(lifts), Lift(lifts[:, 0]), mf.Position(lifts - (0, 5)), *deck)
    goal = world.spawn(
        mf.Position(places("F")[0] - (0, 8)),
        mf.Sprite(platformer_art.flag()),
        mf.Area(),
        mf.Collider(mf.Box((12, 32)), mask=HERO),
    )
    hero = world.spawn(
        mf.Position(start),
        mf.AnimatedSprite(art.hero_frames(), autoplay="idle", offset=(0, -2)),
        mf.CharacterBody(floor_constant_speed=True),
        mf.Collider(mf.Capsule(5, 12), layer=HERO, mask=SOLID),
        name="Hero",
    )
    world.spawn(mf.Camera(zoom=4, follow=hero, smoothing=8, limits=(0, 0, width, height)), mf.Position(start))
    game = world.resources[Game] = Game(hero, goal, level, tuple(start))
    hud = Hud(world)
    hud.label(lambda: f"Coins: {game.coins} of {len(coins)}")
    hud.label(lambda: "You made it!" if game.won else f"Falls: {game.falls}")

    @world.on(mf.AreaEntered)
    def touch(event: mf.AreaEntered) -> None:
        if event.area == goal:
            game.won = True
        else:
            game.coins += 1
            world.despawn(event.area)

    for action, *keys in (
        *(("left", "ArrowLeft", "a"), ("right", "ArrowRight", "d"), ("down", "ArrowDown", "s")),
        *(("jump", "Space", "ArrowUp", "w"), ("dig", "x"), ("collision", "c")),
    ):
        world.input.bind(action, *keys)
    for system in (move_lifts, run_and_jump, dig):
        world.system(mf.Stage.UPDATE)(system)
    for system in (shove_crates, animate):
        world.system(mf.Stage.LATE_UPDATE)(system)
    return world


def move_lifts(world: mf.World, dt: float) -> None:
    for position, lift in world.query(mf.Position, Lift, readonly=Lift):
        position.xy[:, 0] = lift.middle + 50 * math.sin(world.time * 1.2)


def run_and_jump(world: mf.World, dt: float) -> None:
    game: Game = world.resources[Game]
    body = world.get(game.hero, mf.CharacterBody)
    position = world.get(game.hero, mf.Position)
    pressed = world.input.pressed
    game.airborne = 0 if body.on_floor else game.airborne + dt
    fall = min(body.velocity[1] + GRAVITY * dt * (1 if pressed("jump") or body.velocity[1] > 0 else 2), MAX_FALL)
    if world.input.just_pressed("jump") and game.airborne < GRACE:
        fall = -JUMP
        game.airborne = GRACE
    if world.input.just_pressed("down"):
        body.drop_through()
    body.velocity = RUN * world.input.axis("left", "right"), fall
    if position.xy[1] > 16 * (LEVEL.count("\n") + 4):
        position.xy = game.start
        body.velocity = (0, 0)
        game.falls += 1
    if world.input.just_pressed("collision"):
        world.physics.show_shapes = not world.physics.show_shapes


def dig(world: mf.World, dt: float) -> None:
    game: Game = world.resources[Game]
    if world.input.just_pressed("dig"):
        here = world.global_position(game.hero)
        facing_left = world.get(game.hero, mf.AnimatedSprite).flip_h
        reach = (0, 14) if world.input.pressed("down") else (-14 if facing_left else 14, 0)
        hit = world.physics.raycast(here, here + reach, mask=SOLID)
        if hit and hit.cell and game.level.get_custom_data(hit.cell, "diggable"):
            game.level.erase_cell(hit.cell)


def shove_crates(world: mf.World, dt: float) -> None:
    hero = world.resources[Game].hero
    if world.get(hero, mf.CharacterBody).on_wall:
        for hit in world.physics.slide_collisions(hero):
            if abs(hit.normal[0]) > 0.9 and world.has(hit.entity, mf.RigidBody):
                world.get(hit.entity, mf.RigidBody).velocity[0] = -hit.normal[0] * SHOVE


def animate(world: mf.World, dt: float) -> None:
    game: Game = world.resources[Game]
    sprite = world.get(game.hero, mf.AnimatedSprite)
    heading = world.input.axis("left", "right")
    if heading:
        sprite.flip_h = heading < 0
    if not game.airborne:
        sprite.play("run" if heading else "cheer" if game.won else "idle")
    elif sprite.animation != "jump":
        sprite.play("jump")


def autopilot(world: mf.World) -> None:
    script = _play_through(world)
    world.system(mf.Stage.INPUT)(lambda world, dt: next(script, None))


def _play_through(world: mf.World) -> Iterator[None]:
    """Yields once a tick. It only looks at the world and presses keys."""
    game: Game = world.resources[Game]
    keys = world.input
    body = world.get(game.hero, mf.CharacterBody)
    position = world.get(game.hero, mf.Position)

    def tap(action: str, ticks: int = 1) -> Iterator[None]:
        keys.press(action)
        yield from [None] * ticks
        keys.release(action)
        yield

    def land() -> Iterator[None]:
        yield from [None] * 3
        while not body.on_floor:
            yield

    def run_to(column: float, *, when_blocked: str = "jump") -> Iterator[None]:
        keys.press("right")
        while position.xy[0] < 16 * column:
            yield from (
                tap(when_blocked, 12 if when_blocked == "jump" else 1) if body.on_wall and body.on_floor else [None]
            )
        keys.release("right")
        yield from land()

    def wait_for_lift(side: int) -> Iterator[None]:
        while not any(
            ((at.xy[:, 0] - lift.middle) * side > 46).any()
            for at, lift in world.query(mf.Position, Lift, readonly=(mf.Position, Lift))
        ):
            yield

    yield from run_to(25.6)
    while position.xy[1] > 16 * 9:  # up through the planks
        yield from tap("jump", 20)
        yield from land()
    yield from run_to(29.4)
    yield from wait_for_lift(-1)
    yield from run_to(31.3)
    yield from wait_for_lift(1)
    yield from run_to(43.3)
    yield from tap("down")
    yield from land()
    yield from run_to(56, when_blocked="dig")
    yield from run_to(70.2)


def _level(letters: np.ndarray) -> mf.TileMapLayer:
    tiles, cell = platformer_art.tile_set()
    block = mf.cells(letters.shape)
    above = np.roll(letters, 1, axis=0)
    for letter in "#/\\%-=":
        block[letters == letter] = cell[letter]
    earth = letters == "#"
    block[earth & ~np.isin(above, list("#=%"))] = cell["top"]
    block[earth & (above == "/")] = cell["under slope"]
    block[earth & (above == "\\")] = cell["under slope"].flipped(h=True)
    level = mf.TileMapLayer(tiles)
    level.set_block((0, 0), block)
    return level
