"""The component through which a game's queries see the chunks of tile layers."""

from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.schema.fields import Int32
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer


class Chunk(Component):
    """The records of a layer's chunks. `world.query(Chunk)` yields them read-only, a layer at a time.

    `used` counts the cells that were not empty at the last rebuild. `body` has a bit for each physics layer
    on which the chunk has a Box2D body now. `version` grows with each write, as the next query will show.
    """

    coords: Annotated[Any, np.int32, 2]
    used: Int32
    body: Int32
    version: int

    @classmethod
    def _validate(cls, values: dict[str, Any]) -> None:
        raise TypeError("a Chunk cannot be spawned; layers make their own as you set cells")

    @classmethod
    def _pooled(cls, store: Store) -> list[tuple[int, Any]]:
        pools = [(entity, cells_of(layer).pool) for entity, layer in store.objects.all(TileMapLayer)]
        return [(entity, pool.live_records) for entity, pool in pools if pool.count]
