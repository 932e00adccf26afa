"""The names of the curves from 0 to 1 that tweens follow. `curves.pxd` works them out."""

from enum import IntEnum


class Ease(IntEnum):
    """IN starts gently, OUT ends gently, and IN_OUT does both. BACK and ELASTIC overshoot."""

    LINEAR = 0
    IN_SINE, OUT_SINE, IN_OUT_SINE = 3, 4, 5
    IN_QUAD, OUT_QUAD, IN_OUT_QUAD = 6, 7, 8
    IN_CUBIC, OUT_CUBIC, IN_OUT_CUBIC = 9, 10, 11
    IN_EXPO, OUT_EXPO, IN_OUT_EXPO = 12, 13, 14
    IN_BACK, OUT_BACK, IN_OUT_BACK = 15, 16, 17
    IN_ELASTIC, OUT_ELASTIC, IN_OUT_ELASTIC = 18, 19, 20
    IN_BOUNCE, OUT_BOUNCE, IN_OUT_BOUNCE = 21, 22, 23
