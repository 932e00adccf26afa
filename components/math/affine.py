"""Affine transforms and boxes over complex points."""

import cmath
from typing import Any, NamedTuple


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def grown(self, left: float, top: float, right: float, bottom: float) -> "Bounds":
        return Bounds(self.left - left, self.top - top, self.right + right, self.bottom + bottom)

    def padded(self, by: complex) -> "Bounds":
        return self.grown(by.real, by.imag, by.real, by.imag)

    def serves(self, view: "Bounds", margin: complex) -> bool:
        """Whether a window that was made with a margin still holds a view, and is not far too large for it."""
        return self.contains(view) and view.padded(3 * margin).contains(self)

    def contains(self, other: "Bounds") -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and other.right <= self.right
            and other.bottom <= self.bottom
        )


class Affine(NamedTuple):
    """The images of the two unit vectors and of the origin. Each may be an array, for many transforms."""

    x: Any
    y: Any
    origin: Any

    @classmethod
    def of(cls, position: complex, angle: float, scale: complex) -> "Affine":
        turn = cmath.exp(1j * angle)
        return cls(turn * scale.real, turn * 1j * scale.imag, position)

    def angle_and_scale(self) -> tuple[float, complex]:
        """Of one transform, less any skew. A mirror is in the scale's y."""
        return cmath.phase(self.x), complex(abs(self.x), self.determinant / (abs(self.x) or 1))

    def __call__(self, point: Any) -> Any:
        return self.x * point.real + self.y * point.imag + self.origin

    def turn(self, vector: Any) -> Any:
        return self.x * vector.real + self.y * vector.imag

    def __matmul__(self, inner: "Affine") -> "Affine":
        x, y, origin = self
        a, b, c = inner
        return Affine(x * a.real + y * a.imag, x * b.real + y * b.imag, x * c.real + y * c.imag + origin)

    @property
    def determinant(self) -> Any:
        return self.x.real * self.y.imag - self.x.imag * self.y.real

    def inverse(self) -> "Affine":
        determinant = self.determinant
        x = (self.y.imag - 1j * self.x.imag) / determinant
        y = (1j * self.x.real - self.y.real) / determinant
        return Affine(x, y, -(x * self.origin.real + y * self.origin.imag))

    def reach(self, half: Any) -> Any:
        """Half the size of the upright box around a box of half-size `half`."""
        across = abs(self.x.real) * half.real + abs(self.y.real) * half.imag
        return across + 1j * (abs(self.x.imag) * half.real + abs(self.y.imag) * half.imag)

    def bounds(self, box: Bounds) -> Bounds:
        """The upright box around a transformed box."""
        half = (box.right - box.left + 1j * (box.bottom - box.top)) / 2
        centre = self(box.left + 1j * box.top + half)
        reach = self.reach(half)
        low, high = centre - reach, centre + reach
        return Bounds(low.real, low.imag, high.real, high.imag)

    def bounds_before(self, box: Bounds) -> Bounds:
        """The upright box around what lands in `box`. Most transforms are upright, and need no inverse."""
        x, y, origin = self
        if x.imag or y.real or x.real < 0 or y.imag < 0:
            return self.inverse().bounds(box)
        left, right = (box.left - origin.real) / x.real, (box.right - origin.real) / x.real
        return Bounds(left, (box.top - origin.imag) / y.imag, right, (box.bottom - origin.imag) / y.imag)


IDENTITY = Affine(1 + 0j, 1j, 0j)
