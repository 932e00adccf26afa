"""An endless archipelago: generated as you fly, auto-tiled, with animated water and free zoom."""

from collections.abc import Callable
from functools import partial

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art
from mainframe_ecs.demos.hud import Hud
from mainframe_ecs.demos.paint import Image, blank, ellipse, fill, sheet, speckle

CONTROLS = """\
Arrows or WASD  fly          Wheel, or - and =  zoom
Left button  raise land      Right button  sink it"""
BACKGROUND = (0.29, 0.61, 0.82)
TICKS = 240

SPEED = 700  # screen pixels a second
ZOOMS = (0.12, 8)
SEA_LEVEL = 0.52
GRASS_LINE = 0.57
TREE_LINE = 0.63
CHUNK = 32
START = (400, 0)  # on a coast, so that even a small window shows land
BLOB = mf.TerrainMode.MATCH_CORNERS_AND_SIDES


def build() -> mf.World:
    world = mf.World()
    tiles = mf.TileSet((16, 16))
    waves = tiles.add_atlas(sheet([[art.water(phase) for phase in range(4)]]))
    sea = waves.create_tile((0, 0), animation=mf.TileAnimation([(x, 0) for x in range(4)], speed=3, random_start=True))
    sand = _terrain(tiles, "sand", [_sand(seed) for seed in range(3)], rim=art.FOAM)
    grass = _terrain(tiles, "grass", [art.grass(1), art.grass(2), art.grass(3, 0xFFFFFF)], rim=0x4C8A45)
    bush = tiles.add_images([_bush()]).tiles[0]
    providers: dict[str, Callable[[tuple[int, int, int, int]], np.ndarray]] = {
        "Sea": lambda rect: np.where(elevation(rect) < GRASS_LINE, sea, mf.EMPTY),
        "Sand": partial(_land, sand, SEA_LEVEL),
        "Grass": partial(_land, grass, GRASS_LINE),
        "Bushes": lambda rect: np.where(elevation(rect) - _noise(rect, 1, 9) * 0.3 > TREE_LINE - 0.04, bush, mf.EMPTY),
    }
    for name, provider in providers.items():
        world.spawn(mf.TileMapLayer(tiles, chunk_size=CHUNK, provider=provider, load_budget=4), name=name)
    camera = world.spawn(mf.Camera(zoom=1.5), mf.Position(START), name="Camera")
    hud = Hud(world)
    hud.label(lambda: "Cell: {:.0f}, {:.0f}".format(*world.get(camera, mf.Position).xy // 16))
    hud.label(lambda: f"Zoom: {world.get(camera, mf.Camera).zoom:.2f}")
    for action, *keys in (
        *(("left", "ArrowLeft", "a"), ("right", "ArrowRight", "d"), ("up", "ArrowUp", "w"), ("down", "ArrowDown", "s")),
        *(("out", "-"), ("in", "="), ("wheel out", "WheelDown"), ("wheel in", "WheelUp")),
        *(("raise", "MouseLeft"), ("sink", "MouseRight")),
    ):
        world.input.bind(action, *keys)
    for system in (fly, shape_land):
        world.system(mf.Stage.UPDATE)(system)
    return world


def elevation(rect: tuple[int, int, int, int]) -> np.ndarray:
    """From 0 to 1 for each cell. It depends only on the cell, so chunks agree along their borders."""
    return np.asarray(0.6 * _noise(rect, 37, 1) + 0.3 * _noise(rect, 13, 2) + 0.1 * _noise(rect, 5, 3))


def fly(world: mf.World, dt: float) -> None:
    entity = world.find("Camera")
    keys = world.input
    camera = world.get(entity, mf.Camera)
    notches = keys.just_pressed("wheel in") - keys.just_pressed("wheel out")
    if change := keys.axis("out", "in") * 2 * dt + notches / 4:
        camera.zoom = np.clip(camera.zoom * 2**change, *ZOOMS)
    if any(heading := keys.vector("left", "right", "up", "down")):
        world.get(entity, mf.Position).xy += np.multiply(heading, SPEED * dt / camera.zoom)


def shape_land(world: mf.World, dt: float) -> None:
    if direction := world.input.axis("sink", "raise"):
        sea, sand, grass, bushes = (
            world.get(world.find(name), mf.TileMapLayer) for name in ("Sea", "Sand", "Grass", "Bushes")
        )
        x, y = sand.local_to_map(world.input.pointer)
        brush = sand.get_rectangle((x, y, 2, 2))
        sea.fill_rect((x - 1, y - 1, 4, 4), sea.tile_set.get_source(0).tiles[0])
        sand.set_cells_terrain_connect(brush, 0, "sand" if direction > 0 else None)
        if direction < 0:
            grass.set_cells_terrain_connect(brush, 1, None)
            bushes.set_cells(brush, mf.EMPTY)


def autopilot(world: mf.World) -> None:
    """Fly east, zooming out for a while."""
    world.input.press("right")
    world.input.press("out")

    @world.system(mf.Stage.INPUT)
    def level_off(world: mf.World, dt: float) -> None:
        if world.tick == 18:
            world.input.release("out")


def _land(terrains: mf.TerrainSet, level: float, rect: tuple[int, int, int, int]) -> np.ndarray:
    x, y, width, height = rect
    high = elevation((x - 2, y - 2, width + 4, height + 4)) > level
    return terrains.autotile(high.astype(int) - 1, (x - 2, y - 2))[2:-2, 2:-2]


def _noise(rect: tuple[int, int, int, int], wavelength: int, seed: int) -> np.ndarray:
    """Random heights on a coarse grid, smoothly joined."""
    (left, across), (top, down) = (np.divmod(np.arange(rect[a], rect[a] + rect[a + 2]), wavelength) for a in (0, 1))
    x, y = np.arange(left[0], left[-1] + 2), np.arange(top[0], top[-1] + 2)[:, None]
    mixed = (x * 374761393 + y * 668265263 + seed * 2147483647).astype(np.uint32)
    mixed = (mixed ^ mixed >> 13) * np.uint32(1274126177)
    heights = (mixed ^ mixed >> 16) / 2**32
    for steps, inside in ((left - left[0], across), (top - top[0], down)):
        share = (1 - np.cos(inside / wavelength * np.pi)) / 2
        heights = (heights[:, steps] * (1 - share) + heights[:, steps + 1] * share).T
    return np.asarray(heights)


def _terrain(tiles: mf.TileSet, name: str, fillings: list[Image], rim: int) -> mf.TerrainSet:
    """The 47 tiles of a terrain with rounded edges, and below them its rarer variants."""
    rows = [[_blob(fillings[0], mask, rim) for mask in row] for row in BLOB.sheet.tolist()]
    atlas = tiles.add_atlas(sheet([*rows, fillings[1:]]))
    terrains = tiles.add_terrain_set(BLOB, [name])
    terrains.assign_sheet(atlas, name)
    for x, probability in enumerate((0.8, 0.1)):
        terrains.assign(atlas.create_tile((x, 4), probability=probability), name)
    return terrains


def _blob(filling: Image, mask: int, rim: int) -> Image:
    """Each quarter of the tile is cut by its two sides and its corner."""
    depth = np.zeros((16, 16))
    y, x = np.indices((8, 8)) + 0.5
    for quarter in range(4):
        before, corner, after = (mask >> (2 * quarter + step + 6) % 8 & 1 for step in range(3))
        shapes = [[8 - np.hypot(8 - x, 8 - y), x], [y, np.hypot(x, y) + 9 * corner]]
        np.rot90(depth, quarter)[:8, :8] = shapes[before][after]
    image = filling.copy()
    fill(image, depth < 3, rim)
    image[(depth < 2) | (mask < 0)] = 0
    return image


def _sand(seed: int) -> Image:
    image = blank(color=0xEAD7A0)
    speckle(image, seed, [0xDCC58B, 0xF4E6B8], 0.04 + 0.03 * seed)
    return image


def _bush() -> Image:
    image = blank()
    for shape, color in (((8, 9, 7, 6), 0x1F4636), ((8, 8, 6, 5.4), 0x2C6B45), ((7, 6.5, 4.4, 3.6), 0x3C8A4E)):
        fill(image, ellipse(image, *shape), color)
    speckle(image, 1, [0x62AE5C], 0.25, ellipse(image, 6.5, 6, 3.4, 2.6))
    return image
