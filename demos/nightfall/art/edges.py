"""The shape of a terrain within a tile. A terrain's sheet has a tile for each way that its neighbours can lie."""

import numpy as np

from mainframe_ecs.demos.nightfall.art.brushes import Field, noise

TOP, TOP_RIGHT, RIGHT, BOTTOM_RIGHT, BOTTOM, BOTTOM_LEFT, LEFT, TOP_LEFT = (1 << bit for bit in range(8))
ALL_ROUND = 255

Y, X = np.indices((16, 16)) + 0.5
TO_SIDE = {TOP: Y, RIGHT: 16 - X, BOTTOM: 16 - Y, LEFT: X}
CORNERS = {TOP_RIGHT: (TOP, RIGHT), BOTTOM_RIGHT: (BOTTOM, RIGHT), BOTTOM_LEFT: (BOTTOM, LEFT), TOP_LEFT: (TOP, LEFT)}


def depth(neighbors: int, *, rounded: bool, raised: int = 0) -> Field:
    """Return how far inside the terrain each pixel is, up to 16. `neighbors` has a bit for each that shares it.

    The top of something that is `raised` ends so many pixels short of the tile's bottom.
    """
    to_side = TO_SIDE | {BOTTOM: TO_SIDE[BOTTOM] - raised}
    distances = [np.full((16, 16), 16.0)]
    distances += [distance for side, distance in to_side.items() if not neighbors & side]
    for corner, sides in CORNERS.items():
        first, second = (to_side[side] for side in sides)
        if not neighbors & corner:
            distances.append(np.hypot(first, second) if rounded else np.maximum(first, second))
        if rounded and not neighbors & sum(sides):
            # This lies between a quarter circle and a diagonal, so that a staircase of cells becomes a slope.
            distances.append(16 - ((16 - first) ** 1.5 + (16 - second) ** 1.5) ** (1 / 1.5))
    return np.asarray(np.min(distances, axis=0))


def ragged_depth(neighbors: int, seed: int, roughness: float) -> Field:
    """Return a depth that wanders, though not at the tile's sides, where it must meet the next tile's."""
    away_from_sides = np.sqrt(np.sin(X * np.pi / 16) * np.sin(Y * np.pi / 16))
    return np.asarray(depth(neighbors, rounded=True) + roughness * away_from_sides * (noise(16, 16, 4, 4, seed) - 0.5))
