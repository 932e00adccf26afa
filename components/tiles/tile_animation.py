"""A tile whose picture cycles with the world's clock."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from mainframe_ecs.components.schema import checks


@dataclass(frozen=True, slots=True)
class TileAnimation:
    """A cycle of images for a tile. `frames` are atlas coordinates in the tile's own source, and frame i lasts
    `durations[i] / speed` seconds.

    With `random_start`, each cell is at its own fixed point of the cycle.
    """

    frames: Any
    _: KW_ONLY
    durations: Any = None
    speed: float = 1.0
    random_start: bool = False

    def __post_init__(self) -> None:
        frames = tuple(checks.int_pair(frame, "a frame", 0, 0xFFFF) for frame in self.frames)
        lengths = [1.0] * len(frames) if self.durations is None else self.durations
        durations = tuple(checks.positive(length, "a duration") for length in lengths)
        if not frames or len(durations) != len(frames):
            raise ValueError(
                f"the animation has {len(frames)} frames and {len(durations)} durations; "
                "give at least one frame, and a duration for each"
            )
        object.__setattr__(self, "frames", frames)
        object.__setattr__(self, "durations", durations)
        checks.positive(self.speed, "speed")
        checks.flag(self.random_start, "random_start")

    @property
    def period(self) -> float:
        return float(sum(self.durations) / self.speed)
