"""A ray that rides on an entity."""

from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.physics.collider import ALL_LAYERS, Layers, layers
from mainframe_ecs.components.schema.fields import Id, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position


class RayCast(Component):
    """At the end of each tick, casts a ray from the entity to `target`, which is in its own space.

    It passes through its own entity and, with `exclude_parent`, its parent. The fields from `hit` on are results, as
    in `Hit`. A miss has `hit` 0, `fraction` 1, a zero `normal` and the ray's end as its `point`.
    """

    requires = (Position,)
    _positional = 1

    target: Vec2 = field((0, 50), unit="pixels")
    mask: Layers = layers(ALL_LAYERS)
    areas: bool = False
    hit_from_inside: bool = False
    exclude_parent: bool = True
    enabled: bool = True

    hit: Id
    point: Vec2
    normal: Vec2
    fraction: float = 1.0
    on_tile: bool
    cell: Annotated[Any, np.int32, 2]
