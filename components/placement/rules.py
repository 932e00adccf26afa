"""What a footprint's cells must satisfy. Rules are data; `systems/placement/verdicts.py` checks them."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.collider import ALL_LAYERS, layer_bits
from mainframe_ecs.components.placement.layers import layer_entity
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.schema.resource import PlainData


@dataclass(frozen=True, kw_only=True)
class Thresholds(PlainData):
    """The least share of a cell that must be covered: by a box, a round shape, the same at a corner, and a polygon."""

    box: float = 0.035
    round: float = 0.025
    round_corner: float = 0.2
    polygon: float = 0.12

    def __post_init__(self) -> None:
        for each in fields(self):
            checks.number(getattr(self, each.name), f"Thresholds.{each.name}", 0, 1)


@dataclass(frozen=True)
class Rule(PlainData):
    """A test of the cells that an object covers, which are found with `thresholds`.

    With a `mask`, only the colliders on those collision layers count.
    """

    _: KW_ONLY
    mask: int = ALL_LAYERS
    thresholds: Thresholds | None = None
    name: str = ""

    def __post_init__(self) -> None:
        if type(self) is Rule:
            raise TypeError("Rule is only the base class; make a WithinBounds, OnTile, ClearOf, NextTo or CustomRule")
        layer_bits(self.mask, "mask")
        if self.thresholds is not None:
            checks.instance(self.thresholds, "thresholds", Thresholds)
        if not checks.instance(self.name, "name", str):
            object.__setattr__(self, "name", type(self).__name__)


@dataclass(frozen=True)
class WithinBounds(Rule):
    """Inside a rectangle of cells. By default that is the layer's bounds or, if it has none, its used cells."""

    rect: tuple[int, int, int, int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rect is not None:
            object.__setattr__(self, "rect", checks.rect(self.rect, "rect", checks.integer))


@dataclass(frozen=True)
class OnTile(Rule):
    """On a tile whose custom `data` is `value`, or is in a list of them. `layer` is by default the placement's."""

    data: str
    value: Any = True
    _: KW_ONLY
    layer: Entity | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.instance(self.data, "data", str)
        object.__setattr__(self, "layer", layer_entity(self.layer, "layer"))
        if isinstance(self.value, list | set):
            object.__setattr__(self, "value", frozenset(self.value))


@dataclass(frozen=True)
class ClearOf(Rule):
    """Free of the bodies, solid tiles and buildings on some collision layers and, with `areas`, of the areas."""

    layers: int = ALL_LAYERS
    _: KW_ONLY
    areas: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        layer_bits(self.layers, "layers")


@dataclass(frozen=True)
class NextTo(Rule):
    """At least `count` of the cells around the footprint pass a rule, or hold something on some collision layers.

    Those are the cells that share a side with it and, with `corners`, those that share a corner.
    """

    what: Rule | int
    _: KW_ONLY
    count: int = 1
    corners: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer(self.count, "count", 1)
        if not isinstance(self.what, Rule):
            layer_bits(self.what, "what, unless it is a rule,")


@dataclass(frozen=True)
class CustomRule(Rule):
    """`function(cells)` takes coordinates of shape `(n, 2)`, and says for each, or for all, whether it passes."""

    function: Callable[[Array], Any]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"function is {checks.show(self.function)}; give a function from cells to booleans")
        checks.function(self.function)
        if not self.name and getattr(self.function, "__name__", "<")[0] != "<":
            object.__setattr__(self, "name", self.function.__name__)
        super().__post_init__()


def as_rules(value: Any, label: str) -> Any:
    rules = value if isinstance(value, list | tuple) else [value]
    return tuple(checks.instance(rule, f"an item of {label}", Rule) for rule in rules)
