"""The pictures that the demos share."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.paint import INK, Image, around, blank, ellipse, fill, sheet, speckle

GRASS = 0x6DB356
GRASS_DARK = 0x5EA24D
GRASS_LIGHT = 0x82C463
DIRT = 0xC9A26B
DIRT_DARK = 0xB68E5B
DIRT_LIGHT = 0xD9B67F
WATER = 0x4A9BD1
WATER_DARK = 0x428EC6
FOAM = 0xBFE6F5

# Each frame of the hero: its half width, its half height, how far it is off the ground, and its stride.
_POSES = {
    "idle": [(6, 5.5, 0, 0), (6.3, 5.2, 0, 0), (6.5, 5, 0, 0), (6.3, 5.2, 0, 0)],
    "run": [(6.4, 5, 0, 2), (5.6, 5.8, 1, 0), (6.4, 5, 0, -2), (5.6, 5.8, 1, 0)],
    "jump": [(7, 4.2, 0, 0), (5, 6.2, 1, 1), (5.6, 5.6, 2, 1), (6, 5.2, 1, 0)],
    "cheer": [(7, 4.4, 0, 0), (5.2, 6, 2, 2), (7, 4.4, 0, 0), (5.2, 6, 2, -2)],
}


def grass(seed: int, flowers: int | None = None) -> Image:
    image = blank(color=GRASS)
    rng = np.random.default_rng(seed)
    for x, y in rng.integers(1, 14, (3, 2)):
        fill(image, ([y, y + 1, y], [x - 1, x, x + 1]), GRASS_DARK)
    speckle(image, seed, [GRASS_LIGHT], 0.02)
    if flowers is not None:
        for x, y in ((4, 5), (11, 11)):
            fill(image, ([y, y, y - 1, y + 1], [x - 1, x + 1, x, x]), flowers)
            fill(image, (y, x), 0xFFD34E)
    return image


def dirt(seed: int) -> Image:
    image = blank(color=DIRT)
    speckle(image, seed, [DIRT_DARK, DIRT_LIGHT], 0.06)
    return image


def water(phase: int = 0) -> Image:
    """Four phases make a loop."""
    image = blank(color=WATER)
    for x, y, late in ((2, 3, 0), (9, 11, 2)):
        length = (2, 4, 3, 1)[(phase + late) % 4]
        fill(image, (y + 1, slice(x, x + 5)), WATER_DARK)
        fill(
            image, (y, slice(x + (phase + late) % 4, x + (phase + late) % 4 + length)), FOAM if length > 2 else 0x7CBFE6
        )
    return image


def stone() -> Image:
    image = blank(color=0x8D93A8)
    fill(image, slice(0, 6), 0xB9BFD0)
    speckle(image, 5, [0xA4AABD], 0.08)
    fill(image, 0, 0xD5DAE6)
    for where in (6, 11, (slice(6, 11), 4), (slice(6, 11), 12), (slice(11, 16), 0), (slice(11, 16), 8)):
        fill(image, where, 0x666B85)
    fill(image, 15, 0x4C5068)
    return image


def tree(leaves: tuple[int, int, int] = (0x2C6B45, 0x3C8A4E, 0x62AE5C)) -> Image:
    """16 by 32, standing on its bottom edge."""
    image = blank(16, 32)
    fill(image, ellipse(image, 8, 29, 7, 2.6), INK, 60)
    fill(image, (slice(18, 30), slice(6, 10)), 0x7B5236)
    fill(image, (slice(18, 30), 9), 0x5C3C2B)
    fill(image, (29, slice(5, 11)), 0x5C3C2B)
    crown = ellipse(image, 8, 16, 7, 6) | ellipse(image, 8, 10, 6.2, 6) | ellipse(image, 8, 5.5, 4.4, 4.5)
    fill(image, around(crown), 0x1F4636)
    fill(image, crown, leaves[0])
    lit = crown & np.roll(crown, (-3, -2), (0, 1))
    fill(image, lit, leaves[1])
    speckle(image, 3, [leaves[2]], 0.22, lit & np.roll(lit, (-2, -2), (0, 1)))
    return image


def hero_frames() -> mf.SpriteFrames:
    """A blob on a sheet of four by four, with a row for each of idle, run, jump and cheer."""
    texture = sheet([[_blob(*pose) for pose in poses] for poses in _POSES.values()])
    grid = mf.SpriteSheetGrid.from_counts(texture.size, 4, 4)
    frames = mf.SpriteFrames()
    for row, (name, speed) in enumerate(zip(_POSES, (4, 10, 10, 7), strict=True)):
        loop = mf.Loop.NONE if name == "jump" else mf.Loop.FORWARD
        frames.add_animation(name, texture, grid.regions(texture.size, row=row), speed=speed, loop=loop)
    return frames


def _blob(across: float, down: float, lift: int, stride: int) -> Image:
    image = blank()
    middle = 15 - down - lift
    body = ellipse(image, 8, middle, across, down)
    feet = ellipse(image, 5.5 + stride / 2, 14.5 - lift, 2, 1.2) | ellipse(
        image, 10.5 - stride / 2, 14.5 - lift, 2, 1.2
    )
    fill(image, around(body | feet), INK)
    fill(image, body, 0xE8694A)
    fill(image, body & np.roll(body, (-2, -1), (0, 1)), 0xFA8F5C)
    fill(image, feet, 0xB8473F)
    fill(image, ellipse(image, 5.5, middle - down / 2, 1.4, 1), 0xFFD1A8)
    for x in (7, 11):
        fill(image, (slice(int(middle) - 1, int(middle) + 2), slice(x, x + 2)), 0xFFFFFF)
        fill(image, (slice(int(middle), int(middle) + 2), x + 1), INK)
    return image
