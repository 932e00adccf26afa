"""Placement names a tile layer by its entity, since the cells' place in the world is that entity's."""

from typing import Any

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.layer import TileMapLayer, home_of


def layer_entity(layer: Any, label: str, store: Store | None = None) -> Any:
    """Return the entity of a spawned `TileMapLayer`, which must be in `store` if that is given.

    An id stays as it is.
    """
    if not isinstance(layer, TileMapLayer):
        return layer
    if (home := home_of(layer)) is None:
        raise ValueError(f"{label} is {layer!r}, which is on no entity; spawn it first, with world.spawn(layer)")
    if store is not None and home[0] is not store:
        raise ValueError(f"{label} is {layer!r}, which is in another world; give one that is spawned in this one")
    return home[1]
