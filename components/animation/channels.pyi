from typing import Any, final

from mainframe_ecs.components.animation.segments import Segments
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store

BY_POWER: int

@final
class Sampler:
    def __new__(cls, segments: Segments, duration: float) -> Sampler: ...
    def at(self, time: float) -> list[float]: ...

@final
class Channel:
    def __new__(
        cls,
        store: Store,
        outbox: Any,
        track: Any,
        slot: int,
        field: Any = None,
        numbers: Array | None = None,
        sampler: Sampler | None = None,
    ) -> Channel: ...
    @property
    def track(self) -> Any: ...
    @property
    def slot(self) -> int: ...
    @property
    def key(self) -> Any: ...
