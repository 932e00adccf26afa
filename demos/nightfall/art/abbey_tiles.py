"""The abbey: flagstones, moss, carpets, pools, walls and pillars. Each function draws another variant for each seed."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    coordinates,
    grid,
    grids,
    layered,
    mirrored,
    noise,
    outlined,
    paint,
    shade,
    solid,
    stamp,
)
from mainframe_ecs.demos.nightfall.art.edges import BOTTOM, X, Y, depth, ragged_depth
from mainframe_ecs.demos.paint import Image, blank, ellipse

# Cracks, rubble, a weed, a bone and a lost page.
FINDS = grids("""
    6.......  .....6..  ..33....  ........  ........  ........  ..333...
    .66.....  ....6...  .3222...  .32.....  ..g..g..  .3......  .34443..
    ...6..6.  .666....  .2221.3.  .21..3..  g.g.g...  3333..3.  .42243..
    ...666..  6...6...  ..666.21  .66..21.  .ggg..g.  .6.33333  .344223.
    ..6...6.  ....66..  32....66  ...2.66.  ..ggFg..  ....66.6  ..34443.
    ..6....6  ......6.  66......  ...6....  .66666..  ........  ...6666.
""")
WINDOW = grid("""
    ..33..
    .3##3.
    3#aN#2
    3#Aa#2
    3#aN#2
    3#NN#2
    333322
""")
BANNER = grid("""
    tttttt
    .rrrX.
    .rttX.
    .rttX.
    .rrrX.
    .rrrX.
    .r..X.
""")
IVY = grid("""
    .gG......
    gGg..G...
    .g.gGgg..
    ....g.Gg.
    ......gGg
    .....Gg..
    ...gGg...
    .GggG....
    gGg.g....
    Ggg..gG..
    gGGggGgg.
""")
ANGEL = grid("""
    .4......
    454...45
    455..455
    4554.453
    34554.44
    34455345
    33445455
    .3344545
    .3334454
    .2333455
    ..233445
    ..23.445
    ...2.445
    .....345
    ....3445
    ....3434
    ...33434
""")


def flagstones(seed: int) -> Image:
    """Two courses of slabs. Those at the tile's sides run on into the next, which hides where it ends."""
    rng = np.random.default_rng(seed)
    image = blank()
    paint(image, ..., "1")
    for top in (0, 8):
        left, right = rng.integers(1, 5), rng.integers(11, 15)
        joints = [left, right] if rng.random() < 0.3 else [rng.integers(3, 13)]
        if len(joints) == 2:
            paint(image, np.s_[top : top + 8, left:right], rng.choice(["7", "9"]))
        paint(image, (top + 0.5 == Y) & (rng.random(16) < 0.7), "7")
        paint(image, np.s_[top + 1 : top + 8, joints], "6")
        paint(image, (top + 7.5 == Y) & (rng.random(16) < 0.9), "6")
    paint(image, rng.random((16, 16)) < 0.02, "7")
    return image


def rarities() -> list[Image]:
    images = [flagstones(seed) for seed in range(2 * len(FINDS))]
    for index, image in enumerate(images):
        stamp(image, FINDS[index // 2][:, :: (-1) ** index], index * 5 % 9, index * 7 % 11)
    return images


def moss(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = flagstones(seed)
    growth = ragged_depth(neighbors, seed, 12) + 3 * rng.random((16, 16))
    paint(image, (growth > 2) & (Y % 8 > 7), "F")
    paint(image, growth > 7, "f")
    paint(image, (growth > 7) & (rng.random((16, 16)) < 0.12), "F")
    paint(image, (growth > 7) & (rng.random((16, 16)) < 0.02), "g")
    return image


def carpet(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = flagstones(seed)
    inside = depth(neighbors, rounded=False)
    for start, ink in ((0, "6"), (1, "X"), (3, "B"), (4, "x")):
        paint(image, inside > start, ink)
    diamond = np.abs(X - 8) + np.abs(Y - 8)
    paint(image, (inside > 6) & ((diamond == 8) | (diamond == 1)) & (rng.random((16, 16)) < 0.75), "X")
    paint(image, (inside > 3) & (inside < 4) & (rng.random((16, 16)) < 0.2), "X")
    return image


def pool(neighbors: int, seed: int) -> Image:
    image = blank()
    inside = depth(neighbors, rounded=False)
    water = inside - 3 * (np.gradient(inside, axis=0) > 0.6)
    paint(image, ..., "3")
    paint(image, (inside < 1) | (X % 8 < 1) | (Y % 8 < 1), "2")
    paint(image, inside > 3, "6")
    paint(image, water > 3, "a")
    shade(image, water > 4, 1 - water / 16, "nN", dither=0.5)
    paint(image, (water > 6) & (seed % 16 + 0.5 == Y) & (np.abs(X - 3 - seed % 11) < 2.5), "N")
    return image


def wall(neighbors: int, seed: int) -> Image:
    """Its top is paler than the floor, so that it stands up. Where the floor is to the south, its face shows."""
    rng = np.random.default_rng(seed)
    image = blank()
    inside = depth(neighbors, rounded=False)
    top = depth(neighbors, rounded=False, raised=10)
    paint(image, ..., "#")
    paint(image, top > 0, "4")
    rubble = noise(16, 16, 3, 2, seed)
    shade(image, top > 1, 1.05 - top / 22 + 0.45 * (rubble - 0.5), "9233")
    paint(image, (top > 0) & (top < 6) & ((X % 8 < 1) | (Y % 8 < 1)), "2")
    lichen = (top > 0) & (noise(16, 16, 5, 4, seed + 1) * np.sin(X * np.pi / 16) * np.sin(Y * np.pi / 16) > 0.66)
    shade(image, lichen & (top < 12), rubble, "gG")
    if not neighbors & BOTTOM:
        face = (Y > 6) & (inside > 1)
        along = X + Y // 3 % 2 * 4
        bricks = rng.random((6, 3))[(Y // 3).astype(int), (along // 8).astype(int)]
        shade(image, face, bricks * 0.45 + (15 - Y) / 16, "6122")
        paint(image, face & ((Y % 3 < 1) | (along % 8 < 1)), "#")
        ornament = (WINDOW, None, None, BANNER, None, None)[seed % 6]
        if ornament is not None:
            stamp(image, ornament, 5, 7)
    return image


def under_a_pillar() -> Image:
    image = flagstones(1)
    paint(image, ellipse(image, 8, 11, 8, 5), "6")
    return image


def pillar(height: int, *, broken: bool = False, ivy: bool = False) -> Image:
    image = blank(30, 46)
    x, y = coordinates(image)
    top = 44 - height + (np.abs(x - 13) * 0.8 + x % 3 if broken else 0)
    light = 1 - np.abs(x - 12.5) / 9
    shade(image, (np.abs(x - 15) < 5) & (y > top) & (y < 44), light - 0.25 * (x % 3 < 1), "1234")
    paint(image, solid(image) & (y < top + 2) & broken, "5")
    for row in (39,) if broken else (39, 44 - height):
        shade(image, (np.abs(x - 15) < 7) & (y > row) & (y < row + 5), light * 0.8, "123")
        paint(image, np.s_[row : row + 2, 8:22], "4")
    if ivy:
        stamp(image, IVY, 9, 31)
    return outlined(image)


def statue() -> Image:
    return layered(32, 48, (pillar(10), 0, 0), (outlined(mirrored(ANGEL)), 7, 18))
