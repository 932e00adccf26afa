"""Features that most games lack, and that a world starts only when it first has one of their components."""

from collections.abc import Callable
from typing import Any

from mainframe_ecs.components.storage.store import Store


class Features:
    """A world says in `starters` how to start each feature. A store without a world starts none."""

    def __init__(self, store: Store) -> None:
        self.starters: dict[str, Callable[[], Any]] = {}
        self.started: dict[str, Any] = {}  # what each starter returned

    def use(self, name: str) -> Any:
        if starter := self.starters.pop(name, None):
            self.started[name] = starter()
        return self.started.get(name)
