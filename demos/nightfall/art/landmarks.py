"""What stands in the levels. A thing that can be lit takes the `phase` of its flicker, or None while it is dark."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    coordinates,
    flame,
    grid,
    grids,
    grounded,
    layered,
    line,
    paint,
    polygon,
    recolored,
    shade,
    stamp,
)
from mainframe_ecs.demos.paint import Image, Mask, around, blank, ellipse

BRAZIER = grid("""
    4..bB.bb.Bb..3
    4.bBrbBBbrbb.3
    55555554444433
    34444333333222
    .23t33t22t221.
    ..2333222221..
    ....122211....
    .....4332.....
    .....4332.....
    .....ttBB.....
    .....4332.....
    ....443322....
    ..5554444433..
    ..3333322222..
""")
STANDING_STONE = grid("""
    ...554....
    ..54443...
    ..544433..
    .5444332..
    .54a4a32..
    .443a3322.
    .443a3322.
    .43aaa322.
    .433a3222.
    4433332221
    443a3a2221
    4333a32221
    G333322211
    gG33222g11
    GgG322gGg1
    gggG2ggggg
""")
GRAVE = grid("""
    ...5544...
    .55444433.
    .54442332.
    .44222232.
    .44432332.
    .44332332.
    .43333332.
    .43222322.
    .G3333222.
    gGg3322gG.
    ggjjjjjjgg
""")
CANDLES = grids("""
    ....o.....  ..........  .....o....
    ....y.....  ....o.....  ....y.....
    o...Y.....  .o..Y.....  ....Y.....
    y......o..  y.......o.  o.........
    Y...5..y..  Y...5..y..  Y...5..o..
    ....5..Y..  ....5..Y..  ....5..Y..
    5...4.....  5...4.....  5...4.....
    4..444.54.  4..444.54.  4..444.54.
""")
VINE = grid("""
    gGg.Gg
    GHGgGg
    gGg.g.
    .gG.G.
    .Gg.g.
    .g....
    .G....
    .g....
""")


def brazier(phase: float | None) -> Image:
    if phase is None:
        return grounded(layered(14, 25, (BRAZIER, 0, 11)), 7)
    glowing = recolored(BRAZIER[:3], "5bBr", "yRoY")
    return grounded(layered(14, 25, (BRAZIER, 0, 11), (glowing, 0, 11), (flame(12, 13, phase), 1, 0)), 7)


def gate(phase: float | None) -> Image:
    image = blank(62, 53)
    x, y = coordinates(image)
    aside = np.abs(x - 31)
    # A pointed arch is where two circles overlap.
    from_spring = np.hypot(aside + 8, np.maximum(34 - y, 0))
    _masonry(image, (y > 2 + aside // 4 * 2.5) & (aside < 23), 0.45)
    _masonry(image, (aside > 21) & (aside < 30) & (y > np.where(x < 31, 8, 16) + np.abs(aside - 25)), 0.7)
    paint(image, from_spring < 26, "6")
    shade(image, from_spring < 25, 0.9 - y / 70 - 0.4 * (y % 5 < 1), "2345")
    doorway = from_spring < 21
    if phase is None:
        paint(image, doorway, "#")
        paint(image, doorway & (y % 8 < 1), "2")
        paint(image, doorway & (x % 4 < 1), "3")
    else:
        ripples = np.sin(np.hypot(x - 31, y - 42) * 0.7 + 2 * np.pi * phase)
        shade(image, doorway, 1.05 - np.hypot(x - 31, (y - 44) * 0.55) / 20 + 0.12 * ripples, "NcCD", dither=0.7)
    paint(image, around(doorway), "#" if phase is None else "C")
    paint(image, ellipse(image, 31, 7, 2, 2), "N" if phase is None else "D")
    for left, top in ((2, 20), (10, 14), (50, 24), (54, 42)):
        stamp(image, VINE, left, top)
    return grounded(image, 32)


def beacon(phase: float | None) -> Image:
    image = blank(38, 69)
    x, y = coordinates(image)
    aside = np.abs(x - 19)
    _masonry(image, (y > 30) & (aside < 9 + (y - 30) / 8), 0.55)
    _masonry(image, (y > 63) & (aside < 16), 0.7)
    door = (np.hypot(x - 19, np.maximum(59 - y, 0)) < 4.2) & (y > 54)
    paint(image, around(door), "#")
    shade(image, door, x % 3 / 3, "bBB")
    paint(image, np.s_[40:46, 18:20], "#" if phase is None else "y")

    lamp = (aside < 9) & (y > 11) & (y < 28)
    shade(image, lamp, 1 - np.hypot(x - 19, y - 21) / 13, "#nN" if phase is None else "Roy", dither=0.7)
    if phase is not None:
        stamp(image, flame(11, 16, phase, "yYYY"), 14, 11)
    paint(image, lamp & (np.isin(aside, (4.5, 8.5))), "B")
    shade(image, (y < 12) & (aside < 0.6 + y**2 / 11), 0.65 - (x - 19) / 22 - 0.2 * (y % 3 < 1), "nNaA")
    paint(image, np.s_[:3, 18:20], "t")
    paint(image, np.s_[28:32, 6:32], "2")
    paint(image, np.s_[28:30, 5:33], "4" if phase is None else "S")
    paint(image, (aside < 14) & (y > 24) & (y < 28) & ((y < 25) | (aside % 4 > 1) & (aside % 4 < 2)), "t")
    stamp(image, VINE, 9, 32)
    stamp(image, VINE[::-1], 26, 58)
    return grounded(image, 19)


def tent() -> Image:
    image = blank(38, 27)
    x, y = coordinates(image)
    paint(image, line(image, [(0, 26), (12, 3)]) | line(image, [(37, 25), (29, 4)]), "J")
    shade(image, polygon(image, [(13, 3), (28, 3), (36, 23), (24, 26)]), (x - y * 0.42) % 6 / 6, "rB")
    paint(image, polygon(image, [(13, 3), (24, 26), (2, 26)]), "t")
    paint(image, line(image, [(2, 26), (13, 3), (28, 3)]), "S")
    shade(image, polygon(image, [(13, 10), (18, 26), (8, 26)]), 1 - np.hypot(x - 13.5, y - 25) / 13, "#broy", 0.6)
    paint(image, np.s_[:4, [13, 28]], "B")
    return grounded(image, 20)


def _masonry(image: Image, where: Mask, light: float) -> None:
    """Paint courses of blocks, each a little lighter or darker than the next."""
    x, y = coordinates(image)
    along = x + y // 4 % 2 * 4
    weathering = np.sin(along // 8 * 12.9 + y // 4 * 78.2) * 0.13
    joints = (y % 4 < 1) | (along % 8 < 1)
    paint(image, around(where) & (image[..., 3] > 0), "6")
    shade(image, where, light + weathering - (x / image.shape[1] - 0.5) * 0.7 - 0.25 * joints, "1234")
    paint(image, where & ~np.roll(where, 1, axis=0), "4")
