"""What a tile set knows about one tile."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mainframe_ecs.components.canvas.item import MAX_Z
from mainframe_ecs.components.math.polygons import simple_polygon
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict
from mainframe_ecs.components.tiles.cell import Cell

if TYPE_CHECKING:
    from mainframe_ecs.components.tiles.terrain_set import TileTerrain
    from mainframe_ecs.components.tiles.tile_set import TileSet

FULL = "full"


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
            corners = tuple((point.real, point.imag) for point in simple_polygon(self.points, "the polygon"))
            object.__setattr__(self, "points", corners)
        elif self.points != FULL:
            raise ValueError(f'the polygon is {self.points!r}; give "full", or a list of points')
        checks.integer(self.physics_layer, "physics_layer", 0)
        checks.flag(self.one_way, "one_way")
        checks.number(self.one_way_margin, "one_way_margin", 0)


class CustomData(MutableMapping[str, Any]):
    """A tile's value on each custom data layer. Deleting one puts the layer's default back."""

    def __init__(self, tile_set: "TileSet") -> None:
        self._tile_set = tile_set
        self._values: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self._values.get(name, self._tile_set._custom_layer(name).default)

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = self._tile_set._custom_layer(name).checked(value)
        self._tile_set._edited()

    def __delitem__(self, name: str) -> None:
        self._values.pop(self._tile_set._custom_layer(name).name, None)
        self._tile_set._edited()

    def __iter__(self) -> Iterator[str]:
        return (layer.name for layer in self._tile_set.custom_data_layers)

    def __len__(self) -> int:
        return len(self._tile_set.custom_data_layers)

    def __repr__(self) -> str:
        return repr(dict(self))


class TileData(Strict):
    """Assign to any setting, and the layers that use the tile follow.

    `flip_h`, `flip_v` and `transpose` turn the picture only, and then `rotation` does, about its own centre.
    A positive `texture_origin` moves it left and up.
    """

    texture_origin = Setting(checks.pair)
    modulate = Setting(checks.color)
    z_index = Setting(checks.integer, -MAX_Z, MAX_Z)
    y_sort_origin = Setting(checks.number)
    probability = Setting(checks.number, 0)
    flip_h = Setting(checks.flag)
    flip_v = Setting(checks.flag)
    transpose = Setting(checks.flag)
    rotation = Setting(checks.number)

    _DEFAULTS: Mapping[str, Any] = {
        "texture_origin": (0.0, 0.0),
        "modulate": (1.0, 1.0, 1.0, 1.0),
        "z_index": 0,
        "y_sort_origin": 0.0,
        "probability": 1.0,
        "flip_h": False,
        "flip_v": False,
        "transpose": False,
        "rotation": 0.0,
        "collision": (),
    }

    def __init__(self, tile_set: "TileSet", cell: Cell, settings: Mapping[str, Any]) -> None:
        self.__dict__.update(self._DEFAULTS, _tile_set=tile_set, _cell=cell, _custom=CustomData(tile_set))
        for name, value in settings.items():
            setattr(self, name, value)

    _tile_set: "TileSet"
    _cell: Cell
    _custom: CustomData
    _gid_flags: int | None = None  # of an alternative that stands for one of Tiled's flipped or turned tiles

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
        return self._custom

    @custom.setter
    def custom(self, values: Mapping[str, Any]) -> None:
        self._custom._values = {name: self._tile_set._custom_layer(name).checked(v) for name, v in values.items()}
        self._edited()

    @property
    def collision(self) -> tuple[TilePolygon, ...]:
        """Takes "full", one list of points, one `TilePolygon`, a list of any of these, or None."""
        polygons: tuple[TilePolygon, ...] = self.__dict__["collision"]
        return polygons

    @collision.setter
    def collision(self, value: Any) -> None:
        items = [] if value is None else [value] if _is_one_polygon(value) else value
        polygons = tuple(item if isinstance(item, TilePolygon) else TilePolygon(item) for item in items)
        for polygon in polygons:
            if polygon.physics_layer >= len(self._tile_set.physics_layers):
                raise ValueError(
                    f"there is no physics layer {polygon.physics_layer}; call tile_set.add_physics_layer() first"
                )
        self.__dict__["collision"] = polygons
        self._edited()

    @property
    def terrain(self) -> "TileTerrain | None":
        """Its place in a terrain set, as given by `TerrainSet.assign`."""
        terrain: TileTerrain | None = self.__dict__.get("terrain")
        return terrain

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            super().__setattr__(name, value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"in {self}, {error}") from None

    def _edited(self) -> None:
        self._tile_set._edited()

    def __repr__(self) -> str:
        alternative = f", alternative {self.alternative_id}" if self.alternative_id else ""
        return f"<tile {self.atlas_coords} of source {self._cell.source}{alternative}>"


def _is_one_polygon(value: Any) -> bool:
    if not isinstance(value, list | tuple | np.ndarray):
        return True
    first = value[0] if len(value) else None
    return isinstance(first, list | tuple | np.ndarray) and len(first) > 0 and np.ndim(first[0]) == 0
