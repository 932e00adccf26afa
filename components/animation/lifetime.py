"""Entities that last for a time."""

from mainframe_ecs.components.schema.fields import field
from mainframe_ecs.components.storage.component import Component


class Lifetime(Component):
    """`seconds` counts down. At the end of the tick in which it runs out, the entity is despawned."""

    seconds: float = field(1.0, unit="seconds")
