"""Features that most games lack, and that a world starts only when it first has one of their components."""

from collections.abc import Callable
from typing import Any

from mainframe_ecs.components.storage.store import Store


class Features:
    """A world says in `starters` how to start each feature. A store without a world starts none.

    `follow` finds those that are due, at the end of each tick. One that cannot wait calls `use` as its rows are stored.
    """

    def __init__(self, store: Store) -> None:
        self.starters: dict[str, Callable[[], Any]] = {}
        self.started: dict[str, Any] = {}  # what each starter returned
        self.names_by_module: dict[str, str] = {}  # of their components, since importing those would cost every game
        self.kinds_followed = 0
        self._kinds = store.columns_by_kind  # it only grows

    def use(self, name: str) -> Any:
        if starter := self.starters.pop(name, None):  # first, so that a starter may use its own feature
            try:
                self.started[name] = starter()
            except BaseException:
                self.starters[name] = starter
                raise
        return self.started.get(name)

    def follow(self) -> None:
        """Start each feature whose component some table has had."""
        count = len(self._kinds)
        modules = {kind.__module__ for kind in self._kinds}
        for module, name in self.names_by_module.items():
            if module in modules:
                self.use(name)
        self.kinds_followed = count
