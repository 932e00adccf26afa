"""The chunks of a streamed layer: which are loaded from its provider, and which were edited and must stay."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import array_to_bits
from mainframe_ecs.components.tiles.grid import CellRange, as_range, as_rect, overlap
from mainframe_ecs.components.tiles.pool import EMPTY, ChunkPool, coords_of

Provider = Callable[[tuple[int, int, int, int]], Any]


@dataclass(eq=False)
class ChunkLoader:
    provider: Provider
    budget: int
    margin: int
    loaded: set[int] = field(default_factory=set)  # keys, of empty chunks too
    edited: set[int] = field(default_factory=set)
    loads: int = 0  # ever

    def restarted(self) -> "ChunkLoader":
        return ChunkLoader(self.provider, self.budget, self.margin)

    def copy(self) -> "ChunkLoader":
        return replace(self, loaded=set(self.loaded), edited=set(self.edited))

    def load(self, pool: ChunkPool, keys: Iterable[int], bounds: CellRange | None) -> None:
        """Load the given chunks that are not loaded yet. If the provider fails, none is loaded."""
        blocks = {key: self._fetch(key, pool.edge, bounds) for key in keys if key not in self.loaded}
        for (left, top), bits in blocks.values():
            pool.set_block(left, top, bits)
        self.loaded.update(blocks)
        self.loads += len(blocks)

    def unload(self, pool: ChunkPool, keys: set[int]) -> None:
        """Empty the given chunks, except those that were edited. The next rebuild frees them."""
        keys = keys - self.edited
        slots = pool.slots(np.array(sorted(keys), np.int64))
        pool.empty(slots[slots >= 0])
        self.loaded -= keys

    def _fetch(self, key: int, edge: int, bounds: CellRange | None) -> tuple[tuple[int, int], Array]:
        x, y = coords_of(key)
        left, top, width, height = rect = as_rect(overlap(as_range((x * edge, y * edge, edge, edge)), bounds))
        try:
            cells = self.provider(rect) if width and height else None
            bits = np.full((height, width), EMPTY) if cells is None else array_to_bits(cells, "the provider's result")
            if bits.shape != (height, width):
                raise ValueError(
                    f"the provider returned shape {bits.shape}; return cells of shape {(height, width)}, or None"
                )
        except Exception as error:
            name = getattr(self.provider, "__name__", self.provider)
            error.add_note(f"Raised while loading the cells {rect} from the provider {name!r}. Nothing was loaded.")
            raise
        return (left, top), bits.copy()  # a provider may reuse its array
