"""Random values: those that a game would use, and those that it should not."""

import math
import random

import numpy as np

import mainframe_ecs as mf

EXTREME_FLOATS = (math.nan, math.inf, -math.inf, 1e308, -1e308, 1e150, 3e38, 1e19, -1e19, 2.0**31, 1e15, -3e9, 1e7)
EXTREME_FLOATS += (5e-324, 1e-200, 1e-12, -0.0, 0.0, -1.0)
EXTREME_INTEGERS = (0, -1, -2, 255, 2**31 - 1, -(2**31), 2**31, 2**32, 2**32 + 1, 2**53, 2**63 - 1, -(2**63))
WRONG_TYPES = (None, "", "text", b"\0", (), [], {}, [None], [[]], ((1, 2), (3,)), 1j, True, ..., int, len, 10**400)


class Dice(random.Random):
    def chance(self, share):
        return self.random() < share

    def flag(self):
        return self.chance(0.5)

    def some(self, items, most):
        return self.sample(items, self.randint(0, min(most, len(items))))

    def length(self):
        """Often a round number, so that edges meet exactly."""
        return self.choice((4, 8, 16, 32)) if self.flag() else self.uniform(0.5, 40)

    def size(self):
        return self.length(), self.length()

    def point(self):
        if self.flag():
            return self.randint(-12, 12) * 8, self.randint(-12, 12) * 8
        return self.uniform(-100, 100), self.uniform(-100, 100)

    def offset(self):
        return self.randint(-8, 8), self.randint(-8, 8)

    def angle(self):
        return self.randint(-2, 2) * math.pi / 2 if self.flag() else self.uniform(-4, 4)

    def seconds(self):
        return self.choice((1 / 60, 0.05, 0.001, self.uniform(0.01, 0.3)))

    def coords(self):
        return self.randint(-7, 7), self.randint(-7, 7)

    def rect(self):
        return *self.coords(), self.randint(1, 12), self.randint(1, 12)

    def color(self):
        return self.random(), self.random(), self.random(), self.random()

    def bits(self):
        return self.choice((1, 1, 1, 2, 3, 3, 0xFFFF))

    def name(self):
        return self.choice(("a", "b", "c"))

    def outline(self):
        """A star, which may be concave and never crosses itself."""
        count = self.randint(3, 9)
        turns = [2 * math.pi * corner / count for corner in range(count)]
        return [(radius * math.cos(turn), radius * math.sin(turn)) for turn in turns for radius in [self.length() / 2]]

    def shape(self):
        pose = {"offset": self.offset(), "rotation": self.angle()} if self.chance(0.3) else {}
        radius = self.length() / 2
        kind, *arguments = self.choice(
            (
                (mf.Box, self.size()),
                (mf.Circle, radius),
                (mf.Capsule, radius, 2 * radius + self.choice((0, 8, 20))),
                (mf.Segment, (0, 0), self.size()),
                (mf.Polygon, self.outline()),
            )
        )
        return kind(*arguments, **pose)

    def extreme(self, dtype):
        """A number that fits a numpy type and little else."""
        if dtype.kind == "f":
            return self.choice(EXTREME_FLOATS)
        number = self.choice((*EXTREME_INTEGERS, self.getrandbits(63), self.getrandbits(20), self.getrandbits(6)))
        return np.array(number, np.int64).astype(dtype)

    def spoil(self, value):
        """A bad value in place of a good one. Most often it is nearly right, and so gets past the first check."""
        if self.chance(0.25):
            return self.choice(WRONG_TYPES)
        if isinstance(value, float):
            return self.choice(EXTREME_FLOATS)
        if isinstance(value, int):
            return self.choice(EXTREME_INTEGERS if self.chance(0.7) else EXTREME_FLOATS)
        if isinstance(value, tuple | list) and value and self.flag():
            items = list(value)
            index = self.randrange(len(items))
            items[index] = self.spoil(items[index])
            return items if isinstance(value, list) else tuple(items)
        try:
            return self.spoil_array(np.array(value))
        except (TypeError, ValueError, LookupError):
            return self.choice(WRONG_TYPES)

    def spoil_array(self, array):
        if array.dtype.kind in "if" and array.size and self.flag():
            array.flat[self.randrange(array.size)] = self.extreme(array.dtype)
            return array
        return self.choice(
            (
                lambda: array[:0],
                lambda: array[1:],
                lambda: array[..., :1],
                lambda: array[None],
                lambda: array[::-1],
                lambda: array.T,
                lambda: np.repeat(array, 2, axis=-1)[..., ::2],
                lambda: np.broadcast_to(array[:1], array.shape),
                lambda: array.astype(array.dtype.newbyteorder()),
                lambda: array.astype(self.choice((np.float32, np.uint8, np.int32, np.uint64, bool, object))),
            )
        )()
