"""What an entity collides with, and as what."""

from typing import Annotated, Any, TypeAlias

import numpy as np

from mainframe_ecs.components.physics.shapes import Shape, as_shapes
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position

Layers: TypeAlias = Annotated[Any, np.uint16]

ALL_LAYERS = 0xFFFF  # Box2D has 16 collision layers


def layer_bits(value: Any, name: str) -> int:
    if not 0 <= checks.integer(value, name) <= ALL_LAYERS:
        raise ValueError(f"{name} is {value} ({value:#x}), but there are 16 collision layers; give bits to 0xffff")
    return int(value)


def layers(default: int) -> Any:
    return field(default).hooked(convert=lambda value, label: value if np.ndim(value) else layer_bits(value, label))


def _shapes(value: Any, label: str) -> Any:
    if isinstance(value, np.ndarray):
        return np.fromiter((as_shapes(item, label) for item in value), object, len(value))
    return as_shapes(value, label)


class Collider(Component):
    """One shape, or a list of them. With no body component beside it, the entity is a static body.

    `layer` is the bits that it is on, and `mask` the bits that it meets. A `one_way` collider stops only what
    comes from its own top, and lets go of what is more than `one_way_margin` inside.
    """

    requires = (Position,)
    _positional = 1

    shape: Shape | tuple[Shape, ...] = field(()).hooked(convert=_shapes)
    layer: Layers = layers(1)
    mask: Layers = layers(1)
    friction: float = field(1.0, low=0, high=1e6)
    bounce: float = field(0.0, low=0, high=1)
    one_way: bool = False
    one_way_margin: float = field(1.0, low=0, unit="pixels")
    enabled: bool = True
