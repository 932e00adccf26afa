"""The names of the curves from 0 to 1 that tweens follow. `curves.pxd` works them out."""

from enum import IntEnum


class Ease(IntEnum):
    """IN starts gently, OUT ends gently, and IN_OUT does both. BACK and ELASTIC overshoot."""

    LINEAR = 0
    IN_SINE = 3
    OUT_SINE = 4
    IN_OUT_SINE = 5
    IN_QUAD = 6
    OUT_QUAD = 7
    IN_OUT_QUAD = 8
    IN_CUBIC = 9
    OUT_CUBIC = 10
    IN_OUT_CUBIC = 11
    IN_EXPO = 12
    OUT_EXPO = 13
    IN_OUT_EXPO = 14
    IN_BACK = 15
    OUT_BACK = 16
    IN_OUT_BACK = 17
    IN_ELASTIC = 18
    OUT_ELASTIC = 19
    IN_OUT_ELASTIC = 20
    IN_BOUNCE = 21
    OUT_BOUNCE = 22
    IN_OUT_BOUNCE = 23
