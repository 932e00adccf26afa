from typing import Any, final

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.storage.store import Store

def row_dtype(shape: tuple[int, ...], align: bool) -> np.dtype[Any]: ...
def tween_rows(count: int, shape: tuple[int, ...]) -> Array: ...

@final
class Track: ...

@final
class Tweens:
    def __new__(cls, store: Store) -> Tweens: ...
    @property
    def tracks(self) -> dict[tuple[type, str], Track]: ...
    def add(
        self,
        entities: Any,
        kind: type,
        name: str,
        to: Any,
        seconds: Any,
        ease: Ease,
        delay: Any,
        loops: int | None,
        ping_pong: bool,
        when_paused: bool,
    ) -> None: ...
    def advance(self, dt: float) -> None: ...
    def stop(self, entities: Any, kind: type | None) -> None: ...
    def moving(self, entities: Any, kind: type | None) -> Array: ...
    def saved(self, without: tuple[type, ...] = ()) -> list[tuple[str, str, Array]]: ...
    def restore(self, saved: list[tuple[str, str, Array]]) -> None: ...
