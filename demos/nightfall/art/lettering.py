"""The game's name, written as a scribe would, with a broad nib held at a slant."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import Points, coordinates, flame, line, outlined, paint, shade, stamp
from mainframe_ecs.demos.paint import Image, blank

NIB = [(step // 2, -((step + 1) // 2)) for step in range(-6, 6)]

# Each letter's width, and the paths of its strokes. Letters stand on y = 52.
LETTERS: dict[str, tuple[int, list[Points]]] = {
    "N": (50, [[(0, 12), (5, 7), (10, 12), (10, 46), (5, 52), (0, 49)], [(10, 11), (34, 52), (34, 12), (39, 7)]]),
    "i": (15, [[(-3, 25), (0, 28), (0, 48), (4, 52), (8, 48)]]),
    "g": (
        27,
        [[(17, 25), (14, 28), (14, 59), (8, 66), (1, 61)], [(14, 29), (7, 24), (0, 30), (0, 46), (5, 51), (14, 44)]],
    ),
    "h": (27, [[(6, 6), (0, 12), (0, 49), (3, 52)], [(0, 32), (9, 24), (14, 29), (14, 48), (18, 52), (22, 48)]]),
    "t": (20, [[(2, 14), (2, 47), (7, 52), (12, 47)], [(-3, 26), (9, 26)]]),
    "f": (19, [[(13, 10), (8, 6), (2, 12), (2, 59), (-3, 66)], [(-3, 26), (9, 26)]]),
    "a": (
        29,
        [[(1, 30), (8, 24), (14, 29), (14, 48), (18, 52), (22, 48)], [(14, 33), (0, 42), (0, 47), (5, 52), (14, 44)]],
    ),
    "l": (15, [[(6, 6), (0, 12), (0, 47), (5, 52), (9, 48)]]),
}


def logo() -> Image:
    image = blank(222, 74)
    _, y = coordinates(image)
    ink = np.zeros(y.shape, bool)
    left = 4
    for letter in "Nightfall":
        width, strokes = LETTERS[letter]
        for stroke in strokes:
            for across, down in NIB:
                ink |= line(image, [(left + x + across, top + down) for x, top in stroke])
        left += width
    for depth in (3, 2, 1):
        paint(image, np.roll(ink, depth, axis=0), "r" if depth < 3 else "x")
    shade(image, ink, 1 - (y - 8) / 60, "RooyyY", dither=0.6)
    paint(image, ink & ~np.roll(ink, 1, axis=0), "Y")
    stamp(image, flame(9, 15, 0.2), 49, 4)  # the dot of the i
    return outlined(image)
