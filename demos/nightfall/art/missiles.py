"""What flies and burns."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import coordinates, flame, grids, outlined, paint, shade, solid, stamp
from mainframe_ecs.demos.paint import Image, blank, ellipse

DART = grids("""
    ......RRoy...  ....R..Roy...  .......Roy...
    ..R.RooyyYYy.  .R..RRoyyYYy.  ...RRooyyYYy.
    RRooyyyYYYYYY  .RRooyyYYYYYY  R.RoyyyYYYYYY
    ...RRooyyYYy.  ...RRooyyYYy.  ..R.RRoyyYYy.
    .......Roy...  ......RRoy...  .....R.Roy...
""")
SPARK = grids("""
    .o.  .y.  .R.
    oYo  yYy  RyR
    .o.  .y.  .R.
""")
FIREFLY = grids("""
    .......  .......
    ..yyy..  ..yYy..
    WyYYYyW  .yYYYy.
    5yYYYy5  .YYYYY.
    .yYYYy.  WyYYYyW
    ..yyy..  5.yYy.5
    .......  .......
""")
VENOM = grids("""
    ..PPP..  ..QQQ..
    .PQQQP.  .QPPPQ.
    PQWWWQP  QPQWQPQ
    PQWWWQP  QPWWWPQ
    PQWWWQP  QPQWQPQ
    .PQQQP.  .QPPPQ.
    ..PPP..  ..QQQ..
""")


def firefly() -> list[Image]:
    frames = [blank(13, 13) for _ in FIREFLY]
    for image, fly, radius in zip(frames, FIREFLY, (6.5, 5.5), strict=True):
        paint(image, ellipse(image, 6.5, 6.5, radius, radius), "o", 70)
        paint(image, ellipse(image, 6.5, 6.5, radius - 2, radius - 2), "y", 130)
        stamp(image, fly, 3, 3)
    return frames


def sickle(size: int = 18) -> Image:
    """A golden crescent on a short handle."""
    image = blank(size, size)
    x, y = coordinates(image)
    half = size / 2
    blade = ellipse(image, half, half, half, half) & ~ellipse(image, half * 0.72, half * 1.15, half * 0.8, half * 0.8)
    shade(image, blade, np.hypot(x - half, y - half) / half * 1.8 - 0.8, "oyY")
    paint(image, (y > size - 3) & (y < size - 1) & (x > half * 0.4) & (x < half * 1.2), "t")
    return outlined(image, "r")


def fire(phase: float) -> Image:
    image = blank(56, 56)
    x, y = coordinates(image)
    angle = np.arctan2(y - 28, x - 28)
    reach = np.hypot(x - 28, y - 28) + np.sin(5 * angle + 2 * np.pi * phase) * 0.8 + np.sin(3 * angle)
    # It is a deep red, so that the lamplighter still shows when standing in it.
    shade(image, reach < 26, 1 - reach / 27, "Xrr", dither=0.6)
    inside = solid(image)
    image[inside, 3] = np.where(reach < 23, 110, 60)[inside]
    # The golden angle spreads the flames evenly, as it does a sunflower's seeds.
    spots = [np.sqrt(index / 13) * 20 * np.exp(2.4j * index) for index in range(14)]
    for index, spot in enumerate(sorted(spots, key=np.imag)):
        width, height = (5, 10) if abs(spot) < 15 else (5, 7)
        tongue = flame(width, height, phase + index * 0.38, "rRRoy")
        stamp(image, tongue, round(28 + spot.real - width / 2), round(31 + spot.imag - height))
    return image
