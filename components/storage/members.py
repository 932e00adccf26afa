"""Finding the entities behind the view that one of a component's methods was called on."""

from typing import Any

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import IdList
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.views import EntityView, shown_by


def members_of(view: Component, *, writes: bool = True) -> tuple[Store, IdList]:
    if (shown := shown_by(view, writes)) is None:
        name = type(view).__name__
        raise TypeError(f"this {name} is not in a world; spawn it and use world.get(entity, {name})")
    return shown


def selection_of(view: Component, *, writes: bool = True) -> Selection:
    store, entities = members_of(view, writes=writes)
    return store.select(entities, layout_of(type(view)).kind)


def per_entity(view: object, results: Array) -> Any:
    """Return a method's results as they are for many rows, and as a number or a tuple for one entity."""
    if not isinstance(view, EntityView):
        return results
    return results.item(0) if results.ndim == 1 else tuple(results[0].tolist())
