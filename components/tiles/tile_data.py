"""What a tile set knows about one tile."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.item import MAX_Z
from mainframe_ecs.components.math.polygons import Outline, simple_polygon
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.data_layers import DataLayers
from mainframe_ecs.components.tiles.grid import CellNeighbor

FULL = "full"
_CLEARLY = 1e-6  # a side in pixels, or the sine of a corner, that is well clear of zero
TILE_DEFAULTS: Mapping[str, Any] = {
    "texture_origin": (0.0, 0.0),
    "modulate": (1.0, 1.0, 1.0, 1.0),
    "z_index": 0,
    "y_sort_origin": 0.0,
    "probability": 1.0,
    "flip_h": False,
    "flip_v": False,
    "transpose": False,
    "rotation": 0.0,
}


class TileTerrain(NamedTuple):
    """What a tile shows in its middle and at its edges. Terrains are indices, and -1 is none."""

    terrain_set: int
    terrain: int
    peering_bits: Mapping[CellNeighbor, int]


@dataclass(frozen=True)
class TilePolygon:
    """A solid part of a tile: points in pixels from the cell's centre, or "full" for the whole cell.

    A `one_way` polygon stops only what comes from above, and lets go of what is more than its margin inside.
    """

    points: Any
    _: KW_ONLY
    physics_layer: int = 0
    one_way: bool = False
    one_way_margin: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.points, str):
            outline = _plainly_convex(self.points) or simple_polygon(self.points, "the polygon")
            corners = tuple((point.real, point.imag) for point in outline)
            object.__setattr__(self, "points", corners)
        elif self.points != FULL:
            raise ValueError(f'the polygon is {self.points!r}; give "full", or a list of points')
        checks.integer(self.physics_layer, "physics_layer", 0)
        checks.flag(self.one_way, "one_way")
        checks.number(self.one_way_margin, "one_way_margin", 0)


class CustomData(MutableMapping[str, Any]):
    """A tile's value on each custom data layer. Deleting one puts the layer's default back."""

    def __init__(self, data: "TileData") -> None:
        self._data = data
        self._layers = data._layers

    def __getitem__(self, name: str) -> Any:
        return self._data._custom.get(name, self._layers.custom_layer(name).default)

    def __setitem__(self, name: str, value: Any) -> None:
        self._data._custom[name] = self._layers.custom_layer(name).checked(value)
        self._layers.edited()

    def __delitem__(self, name: str) -> None:
        self._data._custom.pop(self._layers.custom_layer(name).name, None)
        self._layers.edited()

    def __iter__(self) -> Iterator[str]:
        return iter(tuple(self._layers.custom))

    def __len__(self) -> int:
        return len(self._layers.custom)

    def __repr__(self) -> str:
        return repr(dict(self))


class TileData(Strict):
    """The settings of one tile or alternative. Assign to any, and the layers that use the tile follow.

    `flip_h`, `flip_v` and `transpose` turn the picture only, and then `rotation` does, about its own centre. A positive
    `texture_origin` moves it left and up.
    """

    texture_origin = Setting(checks.pair, unit="pixels")
    modulate = Setting(checks.color)
    z_index = Setting(checks.integer, -MAX_Z, MAX_Z)
    y_sort_origin = Setting(checks.number, unit="pixels")
    probability = Setting(checks.number, 0)
    flip_h = Setting(checks.flag)
    flip_v = Setting(checks.flag)
    transpose = Setting(checks.flag)
    rotation = Setting(checks.number, unit="radians")

    _layers: DataLayers
    _cell: Cell
    _custom: dict[str, Any]  # only the values that were set
    _collision: tuple[TilePolygon, ...] = ()
    _terrain: TileTerrain | None = None

    def __init__(self, layers: DataLayers, cell: Cell, settings: Mapping[str, Any]) -> None:
        self.__dict__.update(TILE_DEFAULTS, _layers=layers, _cell=cell, _custom={})
        for name, value in settings.items():
            setattr(self, name, value)

    @property
    def cell(self) -> Cell:
        return self._cell

    @property
    def atlas_coords(self) -> tuple[int, int]:
        return self._cell.atlas_coords

    @property
    def alternative_id(self) -> int:
        return self._cell.alternative

    @property
    def custom(self) -> CustomData:
        return CustomData(self)

    @custom.setter
    def custom(self, values: Mapping[str, Any]) -> None:
        self._custom = {name: self._layers.custom_layer(name).checked(value) for name, value in values.items()}
        self._edited()

    @property
    def collision(self) -> tuple[TilePolygon, ...]:
        """Takes "full", one list of points, one `TilePolygon`, a list of any of these, or None."""
        return self._collision

    @collision.setter
    def collision(self, value: Any) -> None:
        items = [] if value is None else [value] if _is_one_polygon(value) else value
        polygons = tuple(item if isinstance(item, TilePolygon) else TilePolygon(item) for item in items)
        for polygon in polygons:
            if polygon.physics_layer >= len(self._layers.physics):
                raise ValueError(
                    f"there is no physics layer {polygon.physics_layer}; call tile_set.add_physics_layer() first"
                )
        self._collision = polygons
        self._edited()

    @property
    def terrain(self) -> TileTerrain | None:
        """The tile's place in a terrain set, as given by `TerrainSet.assign`."""
        return self._terrain

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            super().__setattr__(name, value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"in {self}, {error}") from None

    def _edited(self) -> None:
        self._layers.edited()

    def __repr__(self) -> str:
        alternative = f", alternative {self.alternative_id}" if self.alternative_id else ""
        return f"<tile {self.atlas_coords} of source {self._cell.source}{alternative}>"


def set_terrain(data: TileData, terrain: TileTerrain | None) -> None:
    """Record a terrain that `TerrainSet.assign` has checked, or take the tile out of its terrain set."""
    data._terrain = terrain
    data._edited()


def set_checked(data: TileData, probability: float, custom: dict[str, Any], collision: tuple[TilePolygon, ...]) -> None:
    """Give a tile values that an importer has checked already. The caller reports the edit, once for all."""
    data.__dict__.update(probability=probability, _custom=dict(custom), _collision=collision)


def rename_custom_value(data: TileData, old: str, new: str) -> None:
    if old in data._custom:
        data._custom[new] = data._custom.pop(old)


def set_source_id(data: TileData, id: int) -> None:
    data._cell = data._cell._replace(source=id)


def _plainly_convex(value: Any) -> Outline | None:
    """Return three or four corners that all clearly turn one way, clockwise. That is most of a tile set's shapes.

    They cannot cross, and `simple_polygon` takes twenty times as long to find that out.
    """
    array = checks.points(value, "the polygon")
    if array.shape not in ((3, 2), (4, 2)):
        return None
    corners = tuple(complex(x, y) for x, y in array.tolist())
    sides = [corner - corners[at - 1] for at, corner in enumerate(corners)]
    if not all(_CLEARLY < abs(side.real) + abs(side.imag) < 1 / _CLEARLY for side in sides):
        return None
    sines = [(turn := side / sides[at - 1]).imag / abs(turn) for at, side in enumerate(sides)]
    return corners if min(sines) > _CLEARLY else corners[::-1] if max(sines) < -_CLEARLY else None


def _is_one_polygon(value: Any) -> bool:
    if not isinstance(value, list | tuple | np.ndarray):
        return True
    first = value[0] if len(value) else None
    return isinstance(first, list | tuple | np.ndarray) and len(first) > 0 and np.ndim(first[0]) == 0
