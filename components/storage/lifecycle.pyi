from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import final

from mainframe_ecs.components.math.arrays import Array

@final
class Lifecycle:
    @property
    def on_add(self) -> dict[type, list[Callable[[Array], object]]]: ...
    @property
    def on_remove(self) -> dict[type, list[Callable[[Array], object]]]: ...
    def muted(self) -> AbstractContextManager[None]: ...
