"""A game's data may hold its world, the world's `rng`, or a view. In a scene, these stand for that of any world."""

import weakref
from dataclasses import dataclass
from typing import Any

from mainframe_ecs.components.schema.fields import Entity
from mainframe_ecs.components.storage.store import Store

_PARTS = ("rng", "resources", "input", "viewport", "physics", "audio", "schedule", "ui")


@dataclass(frozen=True)
class WorldPart:
    name: str  # of a world's attribute; empty for the world itself

    def __post_init__(self) -> None:
        if self.name and self.name not in _PARTS:
            raise ValueError(f"a world has no {self.name!r}; give one of {', '.join(_PARTS)}")


@dataclass(frozen=True)
class ViewOf:
    entity: Entity
    kind: type


_STAND_INS = {name: WorldPart(name) for name in ("", *_PARTS)}


class Owner:
    """Knows the world that a store belongs to, if it belongs to one."""

    def __init__(self, store: Store) -> None:
        self._world: weakref.ref[Any] | None = None

    @property
    def world(self) -> Any:
        return self._world and self._world()

    @world.setter
    def world(self, world: Any) -> None:
        self._world = weakref.ref(world)

    def stand_ins(self) -> list[tuple[Any, WorldPart]]:
        """Return the world and those of its parts that it has made, each with its stand-in."""
        if (world := self.world) is None:
            return []
        made = vars(world)
        return [(world, _STAND_INS[""]), *[(made[name], _STAND_INS[name]) for name in _PARTS if name in made]]

    def resolve(self, stand_in: WorldPart) -> Any:
        if (world := self.world) is None:
            return stand_in
        return getattr(world, stand_in.name) if stand_in.name else world
