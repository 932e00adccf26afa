"""The mouse wheel, or a trackpad's scrolling, gathered between ticks."""

import math

_MOST_WAITING = 30  # notches, so that a hard flick does not go on tapping for long
_ROUNDING = 1e-6  # ten tenths must make a notch


class Wheel:
    """It gives each tick the exact amount, and a tap of a wheel key for each whole notch, one tap a tick."""

    def __init__(self) -> None:
        self._amount = 0j  # since the last tick
        self._waiting = 0.0  # upward notches that have not been tapped yet

    def turn(self, amount: complex) -> None:
        self._amount += amount
        if amount.imag * self._waiting < 0:  # turning back takes effect at once
            self._waiting = 0.0
        self._waiting = min(max(self._waiting + amount.imag, -_MOST_WAITING), _MOST_WAITING)

    def forget(self) -> None:
        """Drop the taps that are waiting."""
        self._waiting = 0.0

    def take(self) -> tuple[tuple[float, float], str | None]:
        """Return this tick's amount, and the key to tap, if any."""
        amount = self._amount
        self._amount = 0j
        key = None
        if abs(self._waiting) >= 1 - _ROUNDING:
            key = "WheelUp" if self._waiting > 0 else "WheelDown"
            self._waiting -= math.copysign(1, self._waiting)
        return (amount.real, amount.imag), key
