"""What one frame shows: the way from each canvas to the screen, and where the entities are."""

from typing import NamedTuple

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.transforms.propagation import current_transforms

WORLD = 0  # in place of a canvas layer's entity


class Positions(NamedTuple):
    """Where entities are drawn, by index. `blend` is how far through a tick that is."""

    origins: Array
    version: int
    blend: float = 1

    @classmethod
    def now(cls, store: Store) -> "Positions":
        transforms = current_transforms(store)
        return cls(transforms.origins, transforms.version)


class View(NamedTuple):
    """`bounds` is what can be seen of a canvas. A repeating one is drawn once for each of `shifts`."""

    to_screen: Affine
    bounds: Bounds
    shifts: tuple[complex, ...] = (0j,)

    @classmethod
    def through(cls, to_screen: Affine, size: tuple[int, int]) -> "View":
        return cls(to_screen, to_screen.bounds_before(Bounds(0, 0, *size)))


class FrameView(NamedTuple):
    """`views` has each canvas that shows. `version` and `blend` are those of `origins`."""

    size: tuple[int, int]
    views: dict[int, View]
    origins: Array
    version: object
    blend: float = 1

    def for_all_entities(self, store: Store) -> "FrameView":
        """Return this view or, if entities have been spawned since it was made, one that has them too."""
        if len(self.origins) == store.ids.end:
            return self
        origins, version, _ = Positions.now(store)
        return FrameView(self.size, self.views, origins, version)
