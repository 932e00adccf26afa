"""The title's backdrop, painted from the sky forward. Its middle is left quiet for the name and the menu."""

import numpy as np

from mainframe_ecs.demos.nightfall.art import horde, landmarks, moor_tiles, moth_queen, people
from mainframe_ecs.demos.nightfall.art.brushes import Field, coordinates, noise, paint, polygon, recolored, shade, stamp
from mainframe_ecs.demos.paint import Image, blank, ellipse

WIDTH = 640
HEIGHT = 360
MOON = (528, 92)
LANTERN = (139, 268)


def vista() -> Image:
    image = blank(WIDTH, HEIGHT)
    _sky(image)
    _far_hills(image)
    _abbey(image)
    _lake(image)
    _near_hill(image)
    _swarm(image)
    return image


def _sky(image: Image) -> None:
    rng = np.random.default_rng(1)
    x, y = coordinates(image)
    from_moon = np.hypot(x - MOON[0], y - MOON[1])
    light = 0.12 + 0.8 * (y / 240) ** 2.4 + 0.85 * np.exp(-from_moon / 75)
    shade(image, y > 0, light, "#61uv", dither=0.9)
    for ink, share in (("3", 0.002), ("5", 0.0006), ("W", 0.0002)):
        paint(image, (rng.random(x.shape) < share) & (light < 0.5), ink)
    seas = 0.7 * noise(WIDTH, HEIGHT, 16, 14, 5) + 0.3 * noise(WIDTH, HEIGHT, 5, 5, 6)
    shade(image, from_moon < 56, 0.22 + 0.8 * seas - (from_moon / 56) ** 6 * 0.25, "MLWW", dither=0.5)

    vapour = 0.75 * noise(WIDTH, HEIGHT, 90, 11, 8) + 0.25 * noise(WIDTH, HEIGHT, 16, 4, 9)
    clouds = vapour > 0.52 + ((y - 175) / 110) ** 2
    shade(image, clouds, light - 0.2, "#61uv", dither=0.6)
    shade(image, clouds & ~np.roll(clouds, 2, axis=0), light + 0.22, "#61uvm")

    # The queen is a shadow on the moon, but for her eyes and the dawn that she has swallowed.
    queen = moth_queen.queen(0.9, "##666", "k#pP")
    stamp(image, recolored(queen, "uvmMLW", "##6611"), MOON[0] - 48, MOON[1] - 38)


def _far_hills(image: Image) -> None:
    _, y = coordinates(image)
    ridge = 205 + _skyline(70, 36, 3) + _skyline(14, 7, 4)
    shade(image, y > ridge, (y - 205) / 75, "1u", dither=0.8)
    paint(image, (y > ridge) & (y < ridge + 1), "v")


def _abbey(image: Image) -> None:
    x, y = coordinates(image)
    crag = y > 268 - 42 * np.exp(-(((x - 545) / 105) ** 2)) + _skyline(9, 5, 2) - _skyline(2, 7, 7) * (x < 450)
    ruin = (x > 492) & (x < 606) & (y > 196 + _skyline(5, 12, 3) * (x > 560))
    ruin |= polygon(image, [(518, 200), (541, 170), (564, 200)])
    for middle, half, top, spire in ((505, 9, 176, 30), (577, 8, 168, 0), (521, 2, 184, 12), (561, 2, 184, 12)):
        roof = top - spire * (1 - np.abs(x - middle) / half) + (0 if spire else _skyline(3, 12, 1))
        ruin |= (np.abs(x - middle) < half) & (y > roof)
    land = (crag | ruin) & (y < 280)
    paint(image, land, "6")
    paint(image, land & ~np.roll(land, 1, axis=0), "2")
    for left, top in ((503, 184), (503, 204), (523, 210), (531, 210), (548, 210), (556, 210), (575, 186), (592, 212)):
        paint(image, np.s_[top + 1 : top + 9, left : left + 3], "p")
        paint(image, np.s_[top : top + 8, left + 1], "P")
    paint(image, ellipse(image, 541.5, 194.5, 6, 6), "p")
    paint(image, ellipse(image, 541.5, 194.5, 4, 4), "P")
    paint(image, ellipse(image, 541.5, 194.5, 6, 6) & ((x == 541.5) | (y == 194.5)), "6")


def _lake(image: Image) -> None:
    x, y = coordinates(image)
    ripples = noise(WIDTH, HEIGHT, 12, 1, 4)
    moonlight = np.exp(-(((x - MOON[0]) / (y / 2 - 110).clip(1)) ** 2))
    shade(image, y > 274, 0.1 + ripples * (0.26 + 0.7 * moonlight) - (y - 274) / 600, "#nNaAW")


def _near_hill(image: Image) -> None:
    x, y = coordinates(image)
    crest = 348 - 66 * np.exp(-(((x - 95) / 150) ** 2)) - 22 * np.exp(-(((x - 650) / 70) ** 2)) + _skyline(1, 3, 5)
    for seed, left in enumerate((-12, 6, 24, 186, 214, 588, 606, 622)):
        stamp(image, moor_tiles.pine(seed, "ddefg"), left, int(crest[0, min(max(left + 16, 0), WIDTH - 1)]) - 40)
    hill = y > crest
    tufts = noise(WIDTH, HEIGHT, 2, 3, 6) * 0.2
    shade(image, hill, 0.5 - (y - crest) / 75 + tufts, "defg", dither=0.6)
    lit = 0.95 - np.hypot(x - LANTERN[0], (y - LANTERN[1] - 18) * 2.6) / 62 + tufts
    shade(image, hill & (lit > 0.25), lit, "fgJBt", dither=0.7)
    for radius in (34, 24, 15, 8):
        halo = blank(WIDTH, HEIGHT)
        paint(halo, ellipse(halo, *LANTERN, radius, radius), "o", 26)
        stamp(image, halo)
    stamp(image, landmarks.beacon(None), 52, 220)
    stamp(image, people.keeper()[0], 95, 269)
    stamp(image, people.run()[0], LANTERN[0] - 19, LANTERN[1] + 2)


def _swarm(image: Image) -> None:
    """Moths pour from the abbey toward the lantern, and grow as they come nearer."""
    rng = np.random.default_rng(3)
    moths = horde.moth()
    for along in np.sort(rng.random(230) ** 1.8):
        x = int(500 - 330 * along + rng.normal(0, 8))
        y = int(200 + 62 * along + 22 * np.sin(along * 6) + rng.normal(0, 5 + 11 * along))
        if along > 0.82:
            stamp(image, moths[rng.integers(4)], x, y - 8)
        else:
            paint(image, ([y - 1, y, y - 1], [x - 1, x, x + 1]), "m" if along > 0.4 else "v")


def _skyline(across: int, height: float, seed: int) -> Field:
    return height * noise(WIDTH, 1, across, 2, seed)
