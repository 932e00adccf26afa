"""The moor: grass, heath, tracks, ponds and forest. Each function draws another variant for each seed."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    ball,
    coordinates,
    grids,
    line,
    outlined,
    paint,
    polygon,
    shade,
    solid,
    stamp,
)
from mainframe_ecs.demos.nightfall.art.edges import ALL_ROUND, ragged_depth
from mainframe_ecs.demos.paint import Image, Mask, around, blank, ellipse

TUFTS = grids("""
    .....  ..g..  g....  .....
    g...g  g.g..  .g.g.  ...F.
    .g.g.  .gg.g  .g.g.  F.F..
    .e.e.  .eee.  ..e..  .e...
""")
# Flowers, toadstools, stones, a fern and a twig.
FINDS = grids("""
    .4......  ........  ........  ........  ...G..G.  ........  ..J.....
    434...4.  .BBB....  ..332...  .32.....  G..g.G..  ......B.  ..J..J..
    .4...434  BBBBb...  .33222..  .221....  .G.gg..G  .bB..b..  ..g..J..
    .g.g..4.  ..3..Bb.  3222221.  .ee..32.  ..ggg.g.  ...bbb..  g.g..g.g
    .gg...g.  ..2..2..  2221111g  .....21.  g..ggg..  .bb.eebb  .ggg.gg.
    .ee..ee.  .eee.ee.  geeeeeg.  .....ee.  ..eeee..  .ee...ee  .eeeeee.
""")
LILY = grids("""
    .GGg.G.  .gGGg..
    GGGg.gg  gGL5Gg.
    gGggggg  gg54g..
    .ggggg.  .gggggg
""")


def grass(seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = blank()
    paint(image, ..., "f")
    _flecks(image, solid(image), "F", 0.02, rng)
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        stamp(image, TUFTS[rng.integers(len(TUFTS))], *rng.integers(12, size=2).tolist())
    return image


def rarities() -> list[Image]:
    images = [grass(seed) for seed in range(2 * len(FINDS))]
    for index, image in enumerate(images):
        stamp(image, FINDS[index // 2][:, :: (-1) ** index], index * 5 % 9, index * 7 % 11)
    return images


def heath(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = grass(seed)
    inside = ragged_depth(neighbors, seed, 7) + 5 * rng.random((16, 16)) > 5
    paint(image, inside, "F")
    blades = inside & (rng.random((16, 16)) < 0.03)
    paint(image, np.roll(blades, 1, axis=0), "f")
    paint(image, blades | np.roll(blades, -1, axis=0), "g")
    return image


def track(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = grass(seed)
    depth = ragged_depth(neighbors, seed, 5) + 1.5 * rng.random((16, 16))
    paint(image, depth > 1.8, "e")
    paint(image, depth > 2.6, "i")
    paint(image, depth > 4.5, "j")
    _flecks(image, depth > 4, "i", 0.015, rng)
    _flecks(image, depth > 4, "J", 0.015, rng)
    return image


def pond(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = grass(seed)
    depth = ragged_depth(neighbors, seed, 3)
    # We look from the south, so it is the north bank that shows its height.
    water = depth - 2 * np.maximum(np.gradient(depth, axis=0), 0)
    paint(image, depth > 0, "g")
    paint(image, depth > 1, "i")
    paint(image, water > 1.8, "a")
    shade(image, water > 2.8, 1 - water / 15, "nN", dither=0.5)
    _flecks(image, water > 5, "N", 0.01, rng, length=4)
    if neighbors == ALL_ROUND and seed % 8 == 0:
        stamp(image, LILY[seed // 8 % 2], *rng.integers(9, size=2).tolist())
    return image


def forest_floor(neighbors: int, seed: int) -> Image:
    rng = np.random.default_rng(seed)
    image = grass(seed)
    depth = ragged_depth(neighbors, seed, 4) + 3 * rng.random((16, 16))
    paint(image, depth > 1.5, "e")
    paint(image, depth > 7, "d")
    _flecks(image, depth > 7, "e", 0.04, rng)
    return image


def under_a_tree() -> Image:
    image = grass(1)
    paint(image, ellipse(image, 8, 11, 8, 5), "e")
    return image


def pine(seed: int, ramp: str = "efgGH") -> Image:
    rng = np.random.default_rng(seed)
    image = blank(30, 46)
    x, y = coordinates(image)
    paint(image, np.s_[36:44, 13:17], "b")
    paint(image, np.s_[40:44, 13], "B")
    step = rng.uniform(6, 7.5)
    for tier, half in enumerate((14, 11.5, 9, 5.5)):
        bottom = 38 - tier * step
        needles = rng.integers(3, size=30)
        down = (y - bottom + 16) / 16
        boughs = (np.abs(x - 15) < half * down + y % 3 / 3) & (y < bottom + needles - np.abs(x - 15) / 5)
        paint(image, np.roll(boughs, 2, axis=0) & solid(image), "d")
        shade(image, boughs, 0.55 * down**2 - (x - 15) / half * 0.36 + needles * 0.06 + tier * 0.04, ramp)
    return outlined(image, "d")


def oak(seed: int, ramp: str = "efgGH") -> Image:
    rng = np.random.default_rng(seed)
    image = blank(30, 46)
    paint(image, polygon(image, [(12, 28), (17, 28), (17, 40), (20, 43), (9, 43), (12, 40)]), "b")
    paint(image, line(image, [(13, 37), (13, 40), (11, 42)]), "B")
    for x, y, radius in ((15, 28, 8), (7, 27, 6), (23, 27, 6), (21, 18, 7), (9, 18, 7), (15, 13, 7), (14, 22, 6)):
        clump = blank(30, 46)
        ball(clump, x + rng.uniform(-1, 1), y + rng.uniform(-2, 2), radius, radius - 1, ramp[: 5 if y < 20 else 4])
        # Each column slips a little, which breaks a smooth ball into leaves.
        slips = rng.integers(-1, 2, size=15).repeat(2)
        stamp(image, clump[(np.arange(46)[:, None] + slips) % 46, np.arange(30)])
    return outlined(image, "d")


def dead_tree() -> Image:
    image = blank(30, 46)
    wood = polygon(image, [(9, 43), (12, 39), (12, 27), (14, 20), (16, 27), (17, 39), (21, 43)])
    for bough in ([(13, 30), (7, 25), (5, 18)], [(16, 27), (22, 22), (23, 15)], [(14, 22), (13, 15), (16, 9)]):
        wood |= line(image, bough, 2)
    for twig in (
        [(7, 25), (1, 23)],
        [(5, 18), (7, 13)],
        [(22, 22), (28, 19)],
        [(23, 15), (21, 11)],
        [(13, 15), (9, 9)],
    ):
        wood |= line(image, twig)
    paint(image, wood, "j")
    paint(image, wood & ~np.roll(wood, 1, axis=1), "3")
    hollow = ellipse(image, 15, 35, 1.2, 2.5)
    paint(image, around(hollow), "J")
    paint(image, hollow, "#")
    return outlined(image, "d")


def _flecks(image: Image, within: Mask, ink: str, share: float, rng: np.random.Generator, length: int = 2) -> None:
    starts = rng.random((16, 16)) < share
    paint(image, within & np.any([np.roll(starts, shift, axis=1) for shift in range(length)], axis=0), ink)
