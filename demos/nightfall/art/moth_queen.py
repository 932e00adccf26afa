"""The moth queen. Only her left half is drawn, and then mirrored."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    Points,
    ball,
    coordinates,
    grid,
    line,
    mirrored,
    outlined,
    paint,
    polygon,
    shade,
    shrunk,
    stamp,
)
from mainframe_ecs.demos.paint import Image, around, blank, ellipse

HALF_WIDTH = 47
HEIGHT = 72
SHOULDER = complex(44, 31)

# The wings' outlines, from the shoulder. The hind wing ends in a long tail.
FORE_WING = [(0, -3), (-9, -13), (-22, -20), (-35, -22), (-41, -19), (-41, -12), (-37, -8), (-36, -2), (-31, 1),
             (-28, 6), (-14, 6), (0, 3)]  # fmt: skip
HIND_WING = [(0, 1), (-22, 2), (-29, 9), (-29, 16), (-23, 22), (-22, 28), (-26, 35), (-21, 35), (-16, 29), (-14, 23),
             (-7, 18), (0, 8)]  # fmt: skip
FACE = grid("""
    ......y
    ...y..y
    y..y.yY
    yy.yyyY
    .oyyyyP
    .Rooooo
    .MLWWWW
    ML#WWWW
    M#P##WW
    M#PQP#W
    mM#PP#W
    .mM##LW
    ..mMLLW
    ...m#M#
    ....m..
""")


def queen(beat: float, wings: str, eyes: str) -> Image:
    """Draw her with her wings from raised, at a `beat` of 1, to lowered, at -1. The rest are ramps of five and four."""
    image = blank(HALF_WIDTH, HEIGHT)
    stamp(image, _wing(HIND_WING, (-18, 13), 4, beat * 0.5, wings, eyes), -1, -1)
    stamp(image, _wing(FORE_WING, (-26, -9), 6.5, beat, wings, eyes), -1, -1)
    stamp(image, _body(), -1, round(beat) - 1)
    return outlined(mirrored(image))


def _wing(edge: Points, spot: tuple[float, float], radius: float, beat: float, ramp: str, eyes: str) -> Image:
    def placed(x: float, y: float) -> tuple[float, float]:
        # A wing turns about the shoulder, and looks narrower as it comes down toward us.
        point = SHOULDER + complex(x * (0.9 + 0.1 * beat), y) * np.exp(0.2j * beat)
        return point.real, point.imag

    image = blank(HALF_WIDTH, HEIGHT)
    x, y = coordinates(image)
    wing = polygon(image, [placed(*point) for point in edge])
    paint(image, wing, ramp[4])
    paint(image, shrunk(wing), ramp[3])
    paint(image, shrunk(wing, 2), ramp[0])
    shade(image, shrunk(wing, 3), np.hypot(x - SHOULDER.real, y - SHOULDER.imag) / 34, ramp[:4], dither=0.7)
    for point in edge[2:-1:2]:
        paint(image, line(image, [placed(0, 0), placed(*point)]) & shrunk(wing, 2), ramp[0])
    for ink, size in zip("#" + eyes, (1, 0.85, 0.62, 0.42, 0.2), strict=True):
        paint(image, ellipse(image, *placed(*spot), radius * size, radius * size), ink)
    return outlined(image)


def _body() -> Image:
    image = blank(HALF_WIDTH, HEIGHT)
    x, y = coordinates(image)
    belly = ellipse(image, 47, 48, 8.5, 14)
    paint(image, around(belly), "r")
    shade(image, belly, 1.2 - np.hypot((x - 47) / 8.5, (y - 48) / 14), "RoyY", dither=0.6)
    paint(image, belly & ((y + (x - 47) ** 2 / 24) % 5 < 1) & (x < 44), "r")
    for leg in ([(41, 34), (35, 39), (38, 45)], [(43, 36), (40, 40), (43, 43)]):
        paint(image, around(line(image, leg)), "#")
        paint(image, line(image, leg), "L")
    for tuft_x, tuft_y in ((46, 35), (42, 33), (39, 29), (40, 25), (45, 29)):
        ball(image, tuft_x, tuft_y, 4, 4.5, "mMLW")
    antenna = [(41, 16), (38, 10), (35, 6), (31, 3)]
    for barb_x, barb_y in ((39, 12), (38, 10), (36, 8), (35, 6), (33, 4)):
        paint(image, line(image, [(barb_x - 3, barb_y + 1), (barb_x, barb_y), (barb_x + 1, barb_y - 3)]), "M")
    paint(image, line(image, antenna), "W")
    stamp(image, outlined(FACE, "u"), 39, 12)
    return outlined(image)
