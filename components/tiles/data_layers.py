"""The layers that a tile set defines for its tiles: physics, and typed custom data."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mainframe_ecs.components.physics.collider import layer_bits
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Color, Vec2
from mainframe_ecs.components.schema.settings import Setting, Strict


class TilePhysicsLayer(Strict):
    """The collision layer and material of some of the tiles' polygons."""

    layer = Setting(layer_bits)
    mask = Setting(layer_bits)
    friction = Setting(checks.number, 0, 1e6)
    bounce = Setting(checks.number, 0, 1)

    def __init__(self, on_edit: Callable[[], None], layer: int, mask: int, friction: float, bounce: float) -> None:
        self._on_edit = on_edit
        self.layer = layer
        self.mask = mask
        self.friction = friction
        self.bounce = bounce

    def _edited(self) -> None:
        self._on_edit()


_TYPES: dict[Any, tuple[Callable[[Any, str], Any], Any, Any]] = {
    bool: (checks.flag, False, np.bool_),
    int: (lambda value, name: checks.integer(value, name, -(2**63), 2**63 - 1), 0, np.int64),
    float: (checks.number, 0.0, np.float64),
    str: (lambda value, name: checks.instance(value, name, str), "", object),
    Vec2: (checks.pair, (0.0, 0.0), np.float64),
    Color: (checks.color, (1.0, 1.0, 1.0, 1.0), np.float32),
}


@dataclass(frozen=True)
class CustomDataLayer:
    name: str
    type: Any
    default: Any = None

    def __post_init__(self) -> None:
        checks.instance(self.name, "name", str)
        if self.type not in _TYPES:
            raise TypeError(f"{self.name!r} has type {self.type!r}; give bool, int, float, str, Vec2 or Color")
        default = _TYPES[self.type][1] if self.default is None else self.checked(self.default)
        object.__setattr__(self, "default", default)

    @property
    def dtype(self) -> Any:
        return _TYPES[self.type][2]

    def checked(self, value: Any) -> Any:
        return _TYPES[self.type][0](value, f"custom data {self.name!r}")


class DataLayers:
    """The physics and custom data layers of one tile set. Its sources and tiles report their edits through `edited`."""

    def __init__(self, edited: Callable[[], None]) -> None:
        self.physics: list[TilePhysicsLayer] = []
        self.custom: dict[str, CustomDataLayer] = {}
        self.edited = edited

    def rename_custom(self, old: str, new: str) -> None:
        """Rename a layer, which keeps its place. The caller moves the tiles' values."""
        if new in self.custom:
            raise ValueError(f"custom data {new!r} already exists; choose another name")
        renamed = copy.copy(self.custom_layer(old))  # with whatever else its file said of it
        object.__setattr__(renamed, "name", new)
        layers = (renamed if each.name == old else each for each in self.custom.values())
        self.custom = {each.name: each for each in layers}
        self.edited()

    def report_to(self, edited: Callable[[], None]) -> None:
        self.edited = edited
        for layer in self.physics:
            layer._on_edit = edited

    def custom_layer(self, name: str) -> CustomDataLayer:
        if name not in self.custom:
            raise KeyError(
                f"no custom data is named {name!r}, so add it with tile_set.add_custom_data; "
                + checks.nearest(name, self.custom)
            )
        return self.custom[name]
