"""Portraits of those who speak. The left half of each is drawn, and then mirrored."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    ball,
    coordinates,
    grid,
    line,
    mirrored,
    outlined,
    paint,
    polygon,
    shade,
    stamp,
)
from mainframe_ecs.demos.paint import Image, around, blank, ellipse

HERO_EYE = grid("""
    .###.
    #Y###
    .YbY#
    .YbBb
    ..BB.
""")
KEEPER_EYE = grid("""
    ...WWWW
    .WWWWW5
    W55SSS.
    ..S##Y.
    ...##S.
""")
QUEEN_EYE = grid("""
    ##.......
    #p###....
    #pPQP##..
    #pPWQPp#.
    .#pPPPp##
    .#kppppk#
    ..##kkk##
    ....###..
""")
CROWN = grid("""
    ........Y
    ....Y...y
    Y...y..yY
    y..yyy.yY
    yy.yYyyyP
    .yyyyyyPQ
    .ooooooop
""")


def hero() -> Image:
    image = blank(20, 40)
    x, y = coordinates(image)
    ball(image, 20, 41, 17, 11, "rrRRo")
    paint(image, polygon(image, [(19, 1), (10, 9), (19, 12)]), "o")
    ball(image, 20, 20, 14, 15, "rrRoo")
    paint(image, ellipse(image, 20, 21, 11.5, 11.5), "y")
    paint(image, ellipse(image, 20, 21.5, 10.5, 10.5), "b")
    face = ellipse(image, 20, 22.5, 9, 8.5)
    fringe = 15.5 + np.abs(x % 4 - 1.5) + np.maximum(14 - x, 0)
    paint(image, face, "S")
    paint(image, face & (y > fringe + 1) & (x > 12), "s")
    paint(image, ellipse(image, 20, 21, 9.5, 9) & (y < fringe), "B")
    paint(image, np.s_[26, 13:15], "o")
    paint(image, np.s_[25, 19], "S")
    paint(image, line(image, [(18, 27), (19, 28)]), "R")
    stamp(image, HERO_EYE, 12, 20)
    scarf = (np.abs(y - 34 + (20 - x) ** 2 / 36) < 2.6) & (x > 8)
    paint(image, around(scarf) & (y > 30), "r")
    shade(image, scarf, (37 - y - (20 - x) ** 2 / 36) / 5.5, "oyyY")
    return _framed(image, "#bx")


def keeper() -> Image:
    image = blank(20, 40)
    x, y = coordinates(image)
    ball(image, 20, 41, 18, 12, "nNa")
    ball(image, 11, 22, 3.5, 8, "45W")
    beard = polygon(image, [(11, 22), (11, 30), (15, 37), (19, 39), (19, 22)])
    shade(image, beard, (x - 8) / 12 - 0.35 * ((x + y // 5) % 3 < 1), "45WW")
    ball(image, 20, 20, 8.5, 7, "Sss")
    paint(image, np.s_[29, 18:], "b")
    moustache = polygon(image, [(19, 25), (15, 25), (12, 30), (16, 28), (19, 27)])
    paint(image, np.roll(moustache, 1, axis=0), "4")
    paint(image, moustache, "W")
    ball(image, 20, 23.5, 2.6, 2.6, "tSs")
    shade(image, polygon(image, [(19, 1), (15, 2), (11, 12), (19, 12)]), (x - 10) / 10, "Naa")
    paint(image, np.s_[9:12, 11:], "t")
    paint(image, np.s_[9:12, 18:], "y")
    shade(image, ellipse(image, 20, 14, 17, 2.8), (17 - y) / 6, "NaA")
    stamp(image, KEEPER_EYE, 11, 17)
    return _framed(image, "#ef")


def queen() -> Image:
    image = blank(20, 40)
    paint(image, ellipse(image, 0, 24, 11, 13), "v")
    for radius, ink in ((5, "L"), (3.8, "p"), (2, "#")):
        paint(image, ellipse(image, 2, 22, radius, radius), ink)
    for x, y in ((6, 37), (9, 31), (13, 37), (20, 38)):
        ball(image, x, y, 6, 6, "vmML")
    for x, y in ((11, 11), (9, 8), (7, 6), (5, 4)):
        paint(image, line(image, [(x - 3, y + 1), (x, y), (x + 1, y - 3)]), "M")
    paint(image, line(image, [(13, 14), (9, 8), (3, 2)]), "W")
    head = polygon(image, [(19, 11), (12, 12), (9, 17), (9, 24), (14, 31), (19, 34)])
    paint(image, around(head), "u")
    shade(image, head, (coordinates(image)[0] - 8) / 9, "MLW")
    paint(image, line(image, [(16, 28), (18, 30), (19, 30)]), "k")
    stamp(image, QUEEN_EYE, 10, 17)
    stamp(image, outlined(CROWN, "u"), 10, 5)
    return _framed(image, "#xk")


def _framed(half: Image, backdrop: str) -> Image:
    image = blank(40, 40)
    x, y = coordinates(image)
    shade(image, x > 0, 1.3 - np.hypot(x - 20, y - 22) / 24, backdrop, dither=0.8)
    stamp(image, outlined(mirrored(half)), -1, -1)
    paint(image, np.maximum(np.abs(x - 20), np.abs(y - 20)) > 19, "t")
    return image
