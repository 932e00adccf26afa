"""A walled garden seen from above: three layers, y-sorted trees, a hero who slides along walls, and a camera."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art
from mainframe_ecs.demos.hud import Hud
from mainframe_ecs.demos.paint import blank, ellipse, fill, sheet

CONTROLS = """\
Arrows or WASD  walk         Space  jump       Click  add or remove a wall
C  show collision            Y  y-sort         - and =  play speed
H  hide the walls            N  night          F3  debug overlay"""
BACKGROUND = (0.12, 0.2, 0.16)
TICKS = 330

SPEED = 90
START = (12, 13)
DAY = (1, 1, 1)
NIGHT = (0.16, 0.2, 0.38)

# '#' is a wall, '~' water, ':' a path and 'T' a tree.
LEVEL = """\
########################################
#.......T....T.........T...T...T....T..#
#..T.T.....T.....T.......T....T...T....#
#.....T.......T.....::.........~~~~..T.#
#.T.....######......::..T....~~~~~~~...#
#...T...#::::#..T...::......~~~~~~~~~..#
#.......#::::#......::.......~~~~~~~...#
#..T....#::::#....T.::..T.T....~~~~..T.#
#.....T.##::##......::.................#
#.........::....T...::...T....T...T....#
#..T......::........::.T....T.......T..#
#......T..::..T.T...::.....~~~.........#
#.........::........::....~~~~~..T.....#
#:::::::::::::::::::::::...~~~~........#
#:::::::::::::::::::::::::.......::::::#
#.............T.....::::::::::::::::::.#
#..T...~~~..T....T..::...::::::::......#
#.....~~~~~....T....::.T............T..#
#.T..~~~~~~~.T......::....###..###.....#
#.....~~~~~.....T...::.T..#......#..T..#
#...T..~~~..T.......::....#..TT..#.....#
#.........T....T..T.::..T.#......#...T.#
#.T...T.............::....########.....#
#....T...T...T...T..::..T...........T..#
#..T.......T........::.....T...T.......#
########################################"""


@dataclass
class Garden:
    hero: int
    ground: mf.TileMapLayer
    walls: mf.TileMapLayer
    objects: int
    wall: mf.Cell
    cursor: int
    masonry: int
    lantern: int


def build() -> mf.World:
    world = mf.World(seed=2)
    level = np.array([list(row) for row in LEVEL.splitlines()])
    tiles, cell = _tile_set()
    ground, walls, trees = (mf.TileMapLayer(tiles) for _ in range(3))

    meadow = np.array([cell[name] for name in ("grass", "tufts", "daisies", "poppies")])
    floor = world.rng.choice(meadow, level.shape, p=(0.5, 0.4, 0.06, 0.04))
    floor[level == ":"] = cell["dirt"]
    floor[level == "~"] = cell["water"]
    floor[(level == "~") & (np.roll(level, 1, axis=0) != "~")] = cell["shore"]
    ground.set_block((0, 0), floor)
    walls.set_block((0, 0), np.where(level == "#", cell["stone"], mf.EMPTY))
    kinds = np.where(world.rng.random(level.shape) < 0.25, cell["maple"], cell["tree"])
    trees.set_block((0, 0), np.where(level == "T", kinds, mf.EMPTY))

    world.spawn(ground, name="Ground")
    masonry = world.spawn(walls, name="Walls")
    objects = world.spawn(trees, mf.CanvasItem(y_sort=True), name="Objects")
    hero = world.spawn(
        mf.Position(ground.map_to_local(START)),
        mf.AnimatedSprite(art.hero_frames(), autoplay="idle", offset=(0, -6)),
        mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING),
        mf.Collider(mf.Box((10, 5))),
        parent=objects,
        name="Hero",
    )
    limits = (0, 0, 16 * level.shape[1], 16 * level.shape[0])
    world.spawn(mf.Camera(zoom=4, follow=hero, smoothing=6, limits=limits), mf.Position(ground.map_to_local(START)))
    cursor = world.spawn(mf.Sprite(_cursor()), mf.CanvasItem(visible=False), name="Cursor")
    lantern = world.spawn(mf.PointLight(color=(1, 0.8, 0.45), radius=80, enabled=False), parent=hero)
    world.resources[Garden] = Garden(hero, ground, walls, objects, cell["stone"], cursor, masonry, lantern)
    world.resources[Hud] = _panel(world, world.resources[Garden])

    for action, *keys in (
        *(("left", "ArrowLeft", "a"), ("right", "ArrowRight", "d"), ("up", "ArrowUp", "w"), ("down", "ArrowDown", "s")),
        *(
            ("jump", "Space"),
            ("build", "MouseLeft"),
            ("collision", "c"),
            ("y_sort", "y"),
            ("slower", "-"),
            ("faster", "="),
            ("walls", "h"),
            ("night", "n"),
        ),
    ):
        world.input.bind(action, *keys)
    for system in (walk, build_walls, switch_options):
        world.system(mf.Stage.UPDATE)(system)
    return world


def walk(world: mf.World, dt: float) -> None:
    hero = world.resources[Garden].hero
    x, y = world.input.vector("left", "right", "up", "down")
    world.get(hero, mf.CharacterBody).velocity = x * SPEED, y * SPEED
    sprite = world.get(hero, mf.AnimatedSprite)
    if x:
        sprite.flip_h = x < 0
    if world.input.just_pressed("jump"):
        sprite.play("jump")
    elif sprite.animation != "jump" or not sprite.is_playing():
        sprite.play("run" if x or y else "idle")


def build_walls(world: mf.World, dt: float) -> None:
    if world.input.target_pointer == (0, 0):
        return
    garden: Garden = world.resources[Garden]
    x, y = garden.walls.local_to_map(world.input.pointer)
    centre = garden.walls.map_to_local((x, y))
    world.get(garden.cursor, mf.Position).xy = centre
    world.get(garden.cursor, mf.CanvasItem).visible = world.ui.hovered is None
    if not world.input.just_pressed("build"):
        return
    if garden.walls.get_cell((x, y)) != mf.EMPTY:
        garden.walls.erase_cell((x, y))
    elif not len(world.physics.intersect_shape(mf.Box((16, 16)), centre)):
        garden.walls.set_cell((x, y), garden.wall)


def switch_options(world: mf.World, dt: float) -> None:
    garden: Garden = world.resources[Garden]
    pressed = world.resources[Hud].just_pressed
    if pressed("collision"):
        world.physics.show_shapes = not world.physics.show_shapes
    if pressed("y_sort"):
        world.get(garden.objects, mf.CanvasItem).y_sort ^= True
    if pressed("walls"):
        world.get(garden.masonry, mf.CanvasItem).visible ^= True
    if pressed("night"):
        lantern = world.get(garden.lantern, mf.PointLight)
        lantern.enabled ^= True
        world.viewport.ambient = NIGHT if lantern.enabled else DAY
    if change := pressed("faster") - pressed("slower"):
        sprite = world.get(garden.hero, mf.AnimatedSprite)
        sprite.speed_scale = min(max(sprite.speed_scale * 2.0**change, 0.25), 8)


def autopilot(world: mf.World) -> None:
    """Along the path, up among the trees, and behind one of them."""
    script = {10: ("right", 95), 105: ("jump", 1), 130: ("up", 48), 180: ("right", 37), 225: ("down", 4)}

    @world.system(mf.Stage.INPUT)
    def play(world: mf.World, dt: float) -> None:
        for start, (action, length) in script.items():
            if world.tick == start:
                world.input.press(action)
            elif world.tick == start + length:
                world.input.release(action)


def save_content(folder: Path) -> None:
    """Write the scene and its resources, as they are kept in `content`."""
    world = build()
    garden: Garden = world.resources[Garden]
    tiles = garden.ground.tile_set
    frames = world.get(garden.hero, mf.AnimatedSprite).frames
    atlas = cast(mf.AtlasSource, tiles.sources[0])
    mf.save(atlas.texture, folder / "tiles.png")
    mf.save(frames.animations[0].frames[0].texture, folder / "hero.png")
    mf.save(world.get(garden.cursor, mf.Sprite).texture, folder / "cursor.png")
    mf.save(tiles, folder / "tiles.mres")
    mf.save(frames, folder / "hero.mres")
    mf.save(world, folder / "tiles_2d.mscene")


def _panel(world: mf.World, garden: Garden) -> Hud:
    hud = Hud(world)
    hud.check_box("Collision", "collision", lambda: world.physics.show_shapes)
    hud.check_box("Y-sort", "y_sort", lambda: world.get(garden.objects, mf.CanvasItem).y_sort)
    hud.check_box("Walls", "walls", lambda: world.get(garden.masonry, mf.CanvasItem).visible)
    hud.check_box("Night", "night", lambda: world.get(garden.lantern, mf.PointLight).enabled)
    hud.label(lambda: f"Play speed: {world.get(garden.hero, mf.AnimatedSprite).speed_scale:g}x")
    hud.buttons(slower="Slower", faster="Faster")
    return hud


def _tile_set() -> tuple[mf.TileSet, dict[str, mf.Cell]]:
    shores = [art.water(phase) for phase in range(4)]
    for shore in shores:
        for rows, color in ((slice(0, 2), art.GRASS_DARK), (slice(2, 5), 0x8A6844), (5, art.FOAM)):
            fill(shore, rows, color)
    ground = [art.grass(1), art.grass(2), art.grass(3, 0xFFFFFF), art.grass(4, 0xE8586A), art.dirt(1), art.stone()]
    trees = [art.tree(), art.tree((0xB5552F, 0xDB8434, 0xF2B84B))]
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer()
    tiles.add_custom_data("surface", str, default="grass")
    atlas = tiles.add_atlas(sheet([ground, [art.water(phase) for phase in range(4)], shores, trees]))
    cell = {name: atlas.create_tile((x, 0)) for x, name in enumerate(("grass", "tufts", "daisies", "poppies"))}
    cell["dirt"] = atlas.create_tile((4, 0), custom={"surface": "dirt"})
    cell["stone"] = atlas.create_tile((5, 0), collision="full", custom={"surface": "stone"})
    for row, name in ((1, "water"), (2, "shore")):
        ripple = mf.TileAnimation([(x, row) for x in range(4)], speed=3, random_start=True)
        cell[name] = atlas.create_tile((0, row), animation=ripple, collision="full", custom={"surface": "water"})
    for x, name in enumerate(("tree", "maple")):
        trunk = [(-3, 2), (3, 2), (3, 6), (-3, 6)]
        cell[name] = atlas.create_tile((x, 3), span=(1, 2), texture_origin=(0, 8), y_sort_origin=4, collision=trunk)
    return tiles, cell


def _cursor() -> mf.Texture:
    image = blank(color=0xFFFFFF)
    image[1:-1, 1:-1] = image[ellipse(image, 8, 8, 9.2, 9.2)] = 0
    return mf.Texture.from_array(image)
