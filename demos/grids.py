"""An isometric board and a hexagonal one. The cell under the pointer is lit, and its neighbours a little."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art
from mainframe_ecs.demos.hud import Hud
from mainframe_ecs.demos.paint import Image, around, blank, fill, speckle

CONTROLS = "Point  light a cell       Click  flood its region with the next kind of ground"
BACKGROUND = (0.11, 0.12, 0.19)
TICKS = 60

GROUNDS = ((art.WATER, art.FOAM), (0xEAD7A0, 0xDCC58B), (art.GRASS, art.GRASS_LIGHT), (0x8D93A8, 0xB9BFD0))
UNLIT = (0.72, 0.72, 0.8)
NEAR = (0.88, 0.88, 0.9)
LIT = (1, 1, 1)
DEPTH = 5  # pixels of cliff under each tile


def build() -> mf.World:
    world = mf.World(seed=5)
    world.viewport.content_scale = mf.ContentScale((1280, 720))  # so that both boards show in any window
    isometric = mf.TileSet((32, 16), tile_shape=mf.TileShape.ISOMETRIC, tile_layout=mf.TileLayout.DIAMOND_DOWN)
    hexagonal = mf.TileSet((24, 24), tile_shape=mf.TileShape.HEXAGON, hex_side_length=12)
    for name, tiles, size, x in (("Isometric", isometric, 10, -145), ("Hexagonal", hexagonal, 11, 165)):
        board = mf.TileMapLayer(tiles, bounds=(0, 0, size, size), anchor=mf.Anchor.CENTER)
        kinds = np.array(tiles.add_images([_tile(board, *colors) for colors in GROUNDS], offset=(0, DEPTH / 2)).tiles)
        cells = board.get_rectangle((0, 0, size, size))
        height = 3.9 - np.hypot(*(cells - (size - 1) / 2).T) * 7 / size + world.rng.normal(0, 0.3, len(cells))
        board.set_cells(cells, kinds[np.clip(height, 0, 3).astype(int)])
        world.spawn(board, mf.Position((x, 0)), name=name)
    world.spawn(mf.Camera(zoom=2))
    world.input.bind("flood", "MouseLeft")
    world.system(mf.Stage.UPDATE)(light_the_pointer)
    Hud(world).label(lambda: _pointed_cell(world))
    return world


def _pointed_cell(world: mf.World) -> str:
    for entity, board in world.objects(mf.TileMapLayer):
        x, y = board.local_to_map(world.to_local(entity, world.input.pointer))
        if board.get_cell((x, y)) != mf.EMPTY:
            return f"Cell: {x}, {y}"
    return "Point at a board"


def light_the_pointer(world: mf.World, dt: float) -> None:
    for entity, board in world.objects(mf.TileMapLayer):
        cells = board.get_used_cells()
        x, y = pointed = board.local_to_map(world.to_local(entity, world.input.pointer))
        colors = np.tile(UNLIT, (len(cells), 1))
        if (here := board.get_cell((x, y))) != mf.EMPTY:
            colors[(cells[:, None] == board.get_surrounding_cells(pointed)).all(axis=2).any(axis=1)] = NEAR
            colors[(cells == pointed).all(axis=1)] = LIT
            if world.input.just_pressed("flood"):
                board.flood_fill((x, y), here._replace(atlas_x=(here.atlas_x + 1) % len(GROUNDS)))
        board.set_cell_color(cells, colors)


def autopilot(world: mf.World) -> None:
    """Sweep the pointer from one board to the other."""

    @world.system(mf.Stage.INPUT)
    def sweep(world: mf.World, dt: float) -> None:
        world.input.move_pointer((300 + 12 * min(world.tick, TICKS), 330))


def _tile(board: mf.TileMapLayer, color: int, flecks: int) -> Image:
    """The board itself says which pixels belong to a cell."""
    width, height = board.tile_set.tile_size
    y, x = np.indices((height + DEPTH, width)) + 0.5
    points = np.stack([x - width / 2, y - height / 2], axis=-1) + board.map_to_local((0, 0))
    top = (board.local_to_map(points) == 0).all(axis=-1)
    image = blank(width, height + DEPTH)
    cliff = np.any([np.roll(top, drop, axis=0) for drop in range(DEPTH + 1)], axis=0)
    fill(image, cliff, 0x7A5540)
    fill(image, cliff & (x > width / 2), 0x573B30)
    fill(image, top, color)
    speckle(image, 1, [flecks], 0.06, top)
    image[top & around(~top), :3] = np.multiply(image[top & around(~top), :3], 0.85)
    return image
