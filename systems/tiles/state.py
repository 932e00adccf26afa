"""The state of the chunk rebuild."""

from dataclasses import dataclass, field
from typing import Self

from mainframe_ecs.components.storage.state_part import StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.tiles.chunks import Chunks


@dataclass
class ChunksState(StatePart):
    reported_layers: list[int] = field(default_factory=list)  # those with no `TileMapChanged` to come

    @classmethod
    def capture(cls, store: Store) -> Self:
        return cls(store.service(Chunks).reported())

    def restore(self, store: Store) -> None:
        store.service(Chunks).take_as_reported(self.reported_layers)
