"""A tree of entities to be made, as a file describes it."""

import copy
from dataclasses import dataclass, field

from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.tiles.layer import TileMapLayer


@dataclass(eq=False)
class Scene:
    """One entity's name and components, and the scenes under it. `world.instantiate` makes any number of it."""

    name: str
    components: list[object] = field(default_factory=list)
    children: list["Scene"] = field(default_factory=list)
    _holds_objects: bool = field(default=False, repr=False, kw_only=True)  # as opposed to tiles and images
    _rect: tuple[float, float, float, float] | None = field(default=None, repr=False, kw_only=True)

    def _fresh_components(self) -> list[object]:
        return [
            each
            if isinstance(each, Component)
            else each.copy()
            if isinstance(each, TileMapLayer)
            else copy.deepcopy(each)
            for each in self.components
        ]
