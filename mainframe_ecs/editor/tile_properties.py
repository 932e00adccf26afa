"""The values of a tile that can be set on many tiles at once, or painted across them."""

from dataclasses import dataclass, replace
from typing import Any

from mainframe_ecs.components.tiles.tile_data import TILE_DEFAULTS, TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet


@dataclass(frozen=True)
class TileSetting:
    name: str

    def get(self, data: TileData) -> Any:
        return getattr(data, self.name)

    def set(self, data: TileData, value: Any) -> None:
        setattr(data, self.name, value)


@dataclass(frozen=True)
class CustomValue:
    name: str

    def get(self, data: TileData) -> Any:
        return data.custom[self.name]

    def set(self, data: TileData, value: Any) -> None:
        data.custom[self.name] = value


@dataclass(frozen=True)
class Collision:
    """A tile's polygons on one physics layer. They are read as if on the first, so that they can go to any other."""

    physics_layer: int
    name = "collision"

    def get(self, data: TileData) -> tuple[TilePolygon, ...]:
        own = (each for each in data.collision if each.physics_layer == self.physics_layer)
        return tuple(replace(each, physics_layer=0) if self.physics_layer else each for each in own)

    def set(self, data: TileData, value: Any) -> None:
        others = [each for each in data.collision if each.physics_layer != self.physics_layer]
        data.collision = [*others, *(replace(each, physics_layer=self.physics_layer) for each in value)]


TileProperty = TileSetting | CustomValue | Collision


def values_of(tiles: TileSet) -> list[TileSetting | CustomValue]:
    """Return the properties that are one value each: a tile set's custom data, and then the settings."""
    return [*(CustomValue(each.name) for each in tiles.custom_data_layers), *map(TileSetting, TILE_DEFAULTS)]
