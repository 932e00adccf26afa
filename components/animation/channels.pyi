from typing import Any, final

from mainframe_ecs.components.animation.segments import Segments
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store

@final
class Sampler:
    def __init__(self, segments: Segments, duration: float) -> None: ...
    def at(self, time: float) -> list[float]: ...

@final
class Channel:
    def __init__(
        self,
        store: Store,
        outbox: Any,
        track: Any,
        slot: int,
        field: Any = None,
        numbers: Array | None = None,
        sampler: Sampler | None = None,
    ) -> None: ...
    @property
    def track(self) -> Any: ...
    @property
    def slot(self) -> int: ...
    @property
    def key(self) -> Any: ...
