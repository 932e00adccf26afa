"""A platformer: slopes, planks, lifts, a rope bridge, coins as areas, crates to push and ground to dig."""

from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art, platformer_art, platformer_props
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
MASS = 3  # of the hero, for the bridge
FEET = (0, 6)
GRACE = 0.1  # seconds after leaving a ledge in which a jump still works
SOLID = 1  # collision layers
HERO = 2

# '#' is earth, '/' and '\' slopes, '=' stone, '-' a one-way plank, '%' sand and '~' the bridge.
# '@' is the hero, 'o' a coin, 'B' a crate, 'L' the middle of a lift's run, 'U' the foot of another's, and 'F' the goal.
LEVEL = r"""
=                                                                                 =
=                                                                                 =
=                                                      =                          =
=                                                      =                          =
=                                                      =                          =
=                                  o                   =                          =
=                               o     o                =                        F =
=                           o                          =                       ###=
=                          ###    L    ###---###       =                       ###=
=            o o         --###         ###   ###########                       ###=
=           /###\          ###         ### o ###########        o  o           ###=
=          /#####\       --###         ###   %%%%%%%%%%%                       ###=
=  @   o  /#######\  B     ###         ###   %%%%%%%%%%%  B o            o   U ###=
=#############################         #######################~~~~~~~~############=
=#############################         #######################        ############=
=#############################         #######################        ############=
""".strip("\n")


class Coin(mf.Component):
    pass


class Crate(mf.Component):
    pass


@dataclass
class Game:
    hero: int
    goal: int
    dust: int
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
    bridge = places("~")
    (start,) = places("@")
    pickup = mf.Area(), mf.Collider(mf.Circle(5), mask=HERO)
    spinning = mf.AnimatedSprite(platformer_art.coin_frames(), autoplay="spin", frame=np.arange(len(coins)) % 3)
    world.spawn_batch(len(coins), Coin(), mf.Position(coins), spinning, *pickup)
    crate = mf.RigidBody(), mf.Collider(mf.Box((14, 14)), mask=SOLID | HERO, friction=0.5)
    world.spawn_batch(len(crates), Crate(), mf.Position(crates), mf.Sprite(platformer_art.crate()), *crate)
    platformer_props.spawn_lift(world, "Ferry", places("L")[0] - (50, 5), (100, 0), 2.2)
    platformer_props.spawn_lift(world, "Elevator", places("U")[0] + (0, 12), (0, -97), 1.6)
    platformer_props.spawn_bridge(world, bridge[0, 0] - 8, bridge[-1, 0] + 8, bridge[0, 1] - 8, SOLID)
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
    game = world.resources[Game] = Game(hero, goal, platformer_props.spawn_dust(world), level, tuple(start))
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
    for system in (raise_dust, run_and_jump, dig):
        world.system(mf.Stage.UPDATE)(system)
    for system in (shove_crates, weigh_down, animate):
        world.system(mf.Stage.LATE_UPDATE)(system)
    return world


def raise_dust(world: mf.World, dt: float) -> None:
    game: Game = world.resources[Game]
    body = world.get(game.hero, mf.CharacterBody)
    has_landed = body.on_floor and game.airborne > GRACE
    is_running = body.on_floor and world.input.axis("left", "right") != 0
    if has_landed or (is_running and world.tick % 5 == 0):
        feet = world.global_position(game.hero) + FEET
        world.get(game.dust, mf.Particles).burst(14 if has_landed else 2, at=feet)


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
            world.get(game.dust, mf.Particles).burst(20, at=game.level.map_to_local(hit.cell))


def shove_crates(world: mf.World, dt: float) -> None:
    hero = world.resources[Game].hero
    if world.get(hero, mf.CharacterBody).on_wall:
        for hit in world.physics.slide_collisions(hero):
            if abs(hit.normal[0]) > 0.9 and world.has(hit.entity, Crate):
                world.get(hit.entity, mf.RigidBody).velocity[0] = -hit.normal[0] * SHOVE


def weigh_down(world: mf.World, dt: float) -> None:
    """A character has no weight of its own, so the hero presses on the plank under its feet."""
    hero = world.resources[Game].hero
    if world.get(hero, mf.CharacterBody).on_floor:
        here = world.global_position(hero)
        hit = world.physics.raycast(here, (here[0], here[1] + 10), mask=SOLID)
        if hit and world.has(hit.entity, platformer_props.Plank):
            world.get(hit.entity, mf.RigidBody).apply_force((0, MASS * GRAVITY))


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
    world.start(_play_through(world))


async def _play_through(world: mf.World) -> None:
    """A script that only looks at the world and presses keys."""
    game: Game = world.resources[Game]
    keys = world.input
    body = world.get(game.hero, mf.CharacterBody)
    position = world.get(game.hero, mf.Position)
    ferry = world.get(world.find("Ferry"), mf.Position)
    elevator = world.get(world.find("Elevator"), mf.Position)

    async def tap(action: str, seconds: float = 0) -> None:
        keys.press(action)
        await world.wait(seconds)
        keys.release(action)
        await world.wait()

    async def land() -> None:
        await world.wait(0.05)
        await world.wait_until(lambda: body.on_floor)

    async def run_to(column: float, *, when_blocked: str = "jump") -> None:
        keys.press("right")
        while position.xy[0] < 16 * column:
            if body.on_wall and body.on_floor:
                await tap(when_blocked, 0.2 if when_blocked == "jump" else 0)
            else:
                await world.wait()
        keys.release("right")
        await land()

    await run_to(25.6)
    while position.xy[1] > 16 * 9:  # up through the planks
        await tap("jump", 0.33)
        await land()
    await run_to(29.4)
    await world.wait_until(lambda: ferry.xy[0] < 16 * 31.5)
    await run_to(31.3)
    await world.wait_until(lambda: ferry.xy[0] > 16 * 37.5)
    await run_to(43.3)
    await tap("down")
    await land()
    await run_to(56, when_blocked="dig")
    await run_to(77.3)
    await world.wait_until(lambda: body.on_floor and position.xy[1] < elevator.xy[1] < 16 * 7.3)
    await run_to(80.2)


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
