"""The monsters. Each kind has a shape and a tone of its own, so that it can be told apart in a crowd of moths."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import (
    ball,
    flame,
    grid,
    grids,
    grounded,
    layered,
    line,
    outlined,
    paint,
    polygon,
    recolored,
    solid,
    stamp,
)
from mainframe_ecs.demos.paint import Image, blank

MOTH = grids("""
    MMm...mMM  .........  .........  .MM...MM.
    mMMv.vMMm  .mv...vm.  .........  .mMv.vMm.
    vmmuLummv  MMmuLumMM  ..muLum..  .vmuLumv.
    .vvuMuvv.  mMmuMumMm  .MMuMuMM.  ..vuMuv..
    .vMvmvMv.  .vvvmvvv.  MMmvmvmMM  ..mvmvm..
    ..v...v..  ..v...v..  mvv...vvm  ..v...v..
""")
BAT = grids("""
    A...........A  .............  .............  .............
    aA...A.A...Aa  .....A.A.....  .....A.A.....  ..A..A.A..A..
    aaA..aaa..Aaa  ..AA.aaa.AA..  .....WaW.....  .AaA.aaa.AaA.
    .aaAAWaWAAaa.  AAaaAWaWAaaAA  ...AAaaaAA...  .aaaAWaWAaaa.
    .a.aNaaaNa.a.  aaaaNaaaNaaaa  ..AaaNaNaaA..  .a.aNaaaNa.a.
    .....NaN.....  a..a.NaN.a..a  ..Aaa...aaA..  .....NaN.....
    .............  .............  ...A.....A...  .............
""")
SHADE = grid("""
    ...455....
    ..45WW55..
    .345W5555.
    .3455###5.
    .345#D#D#.
    .344#####.
    .3344###4.
    2334455455
    2343445..5
    234334443.
    .23334433.
""")
SHADE_HEMS = grids("""
    .2333343..  22333343..  .2333343..  .23333433.
    22.33.33..  2.233.3...  .23.333...  .2.33.33..
    2..3..3...  ..2..3....  2...3.3...  ..23..3...
""")
HOUND = grid("""
    ...........W..W...
    ..........4W5WW...
    W5.....4.45WWWW...
    5W4...4545WW#PWWW#
    .55445555WW5WWWW5.
    ..45555555W54#W#..
    ..4554444555.445..
    ..4443..3455......
""")
HOUND_LEGS = grids("""
    .443.....3.55.....  ..443....355......  ...443..355.......  ..44.....345......
    44.3......3.55....  .44.3....35.......  ....43.355........  .44.3....3.55.....
    ...3.......3..5...  .4...3...3.5......  .....44.5.........  .4..3.....3.5.....
""")
COCOON = grid("""
    .....LW.....
    ....MLWW....
    ...MLWWWL...
    ..mMLWWmmM..
    ..mMmmmLWL..
    .vmMLWWWWLM.
    .mvvML###LM.
    .mMLv#P#P#M.
    vmMLWm###LLm
    vmMLLWmmWLMm
    vvmMLLWWmmvm
    vmvvmmmmLLMm
    .vmMMLLLLMm.
    .vvmMMmmvvv.
    ..vvvvmMmv..
    ...uvvvvu...
""")
WISP_FACE = grid("""
    #..#
    #..#
    ....
    .##.
""")
HORN = grid("""
    W....
    W....
    5W...
    45W5.
    .4455
""")
SKULL = grid("""
    .5WWWWW5.
    5WWWWWWW5
    5##WWW##5
    5#P#W#P#5
    45WW#WW54
    .45WWW54.
    .#W#W#W#.
    ..#####..
""")


def moth() -> list[Image]:
    return [outlined(frame) for frame in MOTH]


def bat() -> list[Image]:
    return [outlined(frame) for frame in BAT]


def shade() -> list[Image]:
    poses = zip(SHADE_HEMS, (0, 0, 1, 1), strict=True)
    return [outlined(layered(10, 15, (hem, 0, 11 + drop), (SHADE, 0, drop))) for hem, drop in poses]


def hound() -> list[Image]:
    poses = zip(HOUND_LEGS, (0, 1, 1, 0), strict=True)
    return [grounded(layered(18, 11, (legs, 0, 8), (HOUND, 0, drop)), 8) for legs, drop in poses]


def hound_crouch() -> list[Image]:
    """With its head down, it flashes in the colour of the monsters' shots."""
    low = layered(18, 11, (HOUND_LEGS[1], 0, 8), (HOUND[:, :8], 0, 1), (HOUND[:, 8:], 8, 3))
    return [grounded(recolored(low, "345WP", inks), 8) for inks in ("kpPQW", "pPQQp")]


def wisp(phase: float) -> Image:
    return outlined(layered(11, 15, (flame(11, 15, phase, "kppPP"), 0, 0), (WISP_FACE, 4, 8)))


def cocoon(lean: float) -> Image:
    """It rocks on its base, its top moving `lean` pixels to the right."""
    upright = layered(16, 16, (COCOON, 2, 0))
    return grounded(np.stack([np.roll(row, round(lean * (1 - y / 14)), axis=0) for y, row in enumerate(upright)]), 6)


def brute(phase: float) -> Image:
    """A hunched giant with a horned skull, which swings its fists as it plods."""
    image = blank(30, 31)
    stride = np.sin(2 * np.pi * phase)
    drop = round(abs(stride))
    for x, lift in ((11, stride), (19, -stride)):
        ball(image, x + 2 * lift, 27 - 2 * max(lift, 0), 3.5, 4.5, "uuv")
    ball(image, 15, 16 + drop, 11, 10, "uvvmM")
    for x, y in ((5, 10), (8, 7), (22, 8)):
        paint(image, polygon(image, [(x - 1, y + drop + 1), (x - 2, y + drop - 4), (x + 2, y + drop)]), "M")
    for y in (20, 22):
        paint(image, line(image, [(11, y + drop), (16, y + drop + 1), (21, y + drop)]) & solid(image), "u")
    for x, swing in ((5, -stride), (25, stride)):
        arm = blank(10, 18)
        ball(arm, 5, 6, 3.5, 6, "uvmM")
        ball(arm, 5, 13, 4, 4, "345W")
        stamp(image, outlined(arm), x - 6, 8 + drop + round(2 * swing))
    head = layered(17, 11, (HORN, 0, 0), (HORN[:, ::-1], 12, 0), (SKULL, 4, 3))
    stamp(image, outlined(head), 7, 2 + drop)
    return grounded(image, 13)
