from collections.abc import Callable, Generator
from typing import Any, final

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.tween_tracks import Call, Track

@final
class Tween(Call):
    @property
    def done(self) -> bool: ...
    def cancel(self) -> None: ...
    def __await__(self) -> Generator[Any, Any, bool]: ...

def follow_tween(
    tween: Tween, store: Store, follower: Callable[[bool], object], when_paused: bool
) -> bool | Callable[[], object]: ...

@final
class Tweens:
    def __new__(cls, store: Store) -> Tweens: ...
    @property
    def tracks(self) -> dict[tuple[type, str, int], Track]: ...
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
        subject: object,
    ) -> Tween: ...
    def advance(self, dt: float) -> None: ...
    def stop(self, entities: Any, kind: type | None, subject: object) -> None: ...
    def moving(self, entities: Any, kind: type | None, subject: object) -> Array: ...
    def saved(self, without: tuple[type, ...] = ()) -> list[tuple[str, str, object, Array]]: ...
    def restore(self, saved: list[tuple[str, str, object, Array]]) -> None: ...
