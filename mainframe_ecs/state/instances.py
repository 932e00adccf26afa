"""Which entities of a world came from prefabs, so that `pack` can keep their links."""

from typing import TYPE_CHECKING

from mainframe_ecs.components.storage.store import Store

if TYPE_CHECKING:  # a world that has no scenes need not load them
    from mainframe_ecs.state.scene import Instance

_LEAST_ROOM = 64


class Instances:
    """Despawning does not come here, so some of the roots may have gone."""

    def __init__(self, store: Store) -> None:
        self._ids = store.ids
        self.by_root: dict[int, tuple[Instance, ...]] = {}
        self._room = _LEAST_ROOM

    def add(self, root: int, instances: tuple["Instance", ...]) -> None:
        self.by_root[root] = instances
        if len(self.by_root) > self._room:
            self.forget_despawned()

    def forget_despawned(self) -> None:
        is_alive = self._ids.is_alive
        self.by_root = {root: own for root, own in self.by_root.items() if is_alive(root)}
        self._room = max(2 * len(self.by_root), _LEAST_ROOM)
