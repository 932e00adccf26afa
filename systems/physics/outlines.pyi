from typing import TypeAlias, final

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.systems.physics.tile_fields import TileField

_Point: TypeAlias = tuple[float, float]

@final
class Tracer: ...

def trace(
    field: TileField, key: int, transform: Affine
) -> list[tuple[_Point | None, bytes, _Point | None, float, float]]: ...
