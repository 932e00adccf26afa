"""The lamplighter and the keeper."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import grid, grids, grounded, layered, recolored
from mainframe_ecs.demos.paint import Image

HOOD = grid("""
    ....Rooo...
    ..RRooooo..
    .RRRoooyyy.
    rRrRooybbby
    r..Roybssss
    ...Roys#ss#
    ...RRys#ss#
    ...rRRySss.
""")
# The cloak hangs, and then streams out in two ways.
CLOAKS = grids("""
    ....yYYYYYy..  yy..yYYYYYy..  ....yYYYYYy..
    ...yyRoooooRs  ..yyyRoooooRs  .yyyyRoooooRs
    ...yRRooyooRS  ...rRRooyooRS  y..rRRooyooRS
    ...yRRooyoR..  .rrRRoooyoR..  ..rRRoooyoR..
    ...rRRooyoR..  rrRRRooyooR..  ..rRRooyooR..
    ...rrRRRRRr..  ..rrRRRRRr...  .rrrRRRRRr...
""")
# Standing, and then the four poses of a stride.
LEGS = grids("""
    ...B..B...  ..BB..BB..  ...BBB....  ..bb..BB..  ....BB....
    ...B..B...  tBB....B.t  ..bb.B....  Bbb....B..  ...tBb....
    ...tt.tt..  t......tt.  ..B..tt...  B......tt.  .....BB...
""")
POLE = grid("""
    .ttt.
    t...t
""")
# The lantern swings back, hangs, and swings forward.
LANTERNS = grids("""
    ..t..  ..t..  ..t..
    .ttt.  .ttt.  .ttt.
    yYy..  .yYy.  ..yYy
    YYy..  .YYY.  ..yYY
    ttt..  .ttt.  ..ttt
""")
FALLEN = grid("""
    ........Rooo........
    ....RRoyRoooo.......
    ..RRoooyRRoooy......
    tBRRoooyRRooyb..tRrt
    tBrrRRRyrRRRySs.trrt
""")
KEEPER = grid("""
    .....aaa.......
    ....NaaAa......
    ....NaaaAa..tt.
    ....BttttB.t..t
    ..NNaaaaaAAA..t
    ....5WWsWW...t.
    ....5s#ss#..B..
    ....5WsSSs..B..
    ...N5WWWWWa.B..
    ..NNa5WWWWaas..
    ..NaaN5WWWaaS..
    ..NaaN5WWNa.B..
    ..NasNa5Waa.B..
    ..NNttttytt.B..
    ..NNaayaaaa.B..
    ..NNaataaaA.B..
    ..NNaaaaaaA.B..
    .NNNNaaaaaaAB..
    ....BB..BB..B..
""")


def lamplighter(legs: int, cloak: int, swing: int, drop: int) -> Image:
    """Put a pose together from its parts. The body sinks by `drop` pixels."""
    shaft = grid("B\n" * 14)
    figure = layered(
        21,
        20,
        (LEGS[legs], 5, 17),
        (shaft, 14, 2 + drop),
        (POLE, 14, drop),
        (LANTERNS[swing], 16, 1 + drop),
        (CLOAKS[cloak], 2, 11 + drop),
        (HOOD, 2, 3 + drop),
    )
    return grounded(figure, 6)


def idle() -> list[Image]:
    return [lamplighter(0, 0, swing, drop) for swing, drop in ((1, 0), (1, 0), (1, 1), (2, 1))]


def run() -> list[Image]:
    return [lamplighter(1, 1, 0, 1), lamplighter(2, 2, 1, 0), lamplighter(3, 1, 2, 1), lamplighter(4, 2, 1, 0)]


def dash() -> list[Image]:
    """The lamplighter leans far forward, and burns brighter."""
    frames = [recolored(lamplighter(1, cloak, 0, 1), "rRoy", "RoyY") for cloak in (1, 2)]
    return [np.stack([np.roll(row, 1 - y // 5, axis=0) for y, row in enumerate(frame)]) for frame in frames]


def fallen() -> list[Image]:
    return [grounded(layered(21, 20, (FALLEN, 0, 15)), 9)]


def keeper() -> list[Image]:
    """He nods over his staff."""
    head = KEEPER[:9, :12].copy()
    body = KEEPER.copy()
    body[:8, :12] = 0
    return [grounded(layered(15, 19, (body, 0, 0), (head, 0, drop)), 7) for drop in (0, 0, 1)]
