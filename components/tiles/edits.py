"""Which tile layers of a world were edited. Layers say so themselves, so idle ones cost their systems nothing."""

from collections.abc import Iterable, Iterator

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer


class LayerEdits:
    """One system's view of the layers that came, went, or had their cells, settings or tile set changed."""

    def __init__(self, store: Store) -> None:
        self.objects = store.objects
        self.layers: dict[int, TileMapLayer] = {}
        self.edited: set[int] = set()
        self.seen_layers = -1

    def take(self) -> Iterable[tuple[int, TileMapLayer | None]]:
        """Return each entity whose layer may have changed since the last call, in order, with its layer or None."""
        if self.seen_layers != self.objects.version_of(TileMapLayer):
            self.follow_layers()
        return self.drain() if self.edited else ()

    def follow_layers(self) -> None:
        before = self.layers
        self.layers = dict(self.objects.all(TileMapLayer))
        self.seen_layers = self.objects.version_of(TileMapLayer)
        for entity in before.keys() | self.layers.keys():
            if before.get(entity) is not self.layers.get(entity):
                self.edited.add(entity)
                if entity in before:
                    cells_of(before[entity]).watchers.remove(self.edited, entity)
                if entity in self.layers:
                    cells_of(self.layers[entity]).watchers.add(self.edited, entity)

    def drain(self) -> Iterator[tuple[int, TileMapLayer | None]]:
        for entity in sorted(self.edited):
            if (layer := self.layers.get(entity)) is not None:
                cells = cells_of(layer)
                cells.pool.flush_writes()  # so that the next write notifies the watchers again
                cells.catalog.notify_of_next_edit(cells.watchers)
            self.edited.discard(entity)
            try:
                yield entity, layer
            except GeneratorExit:  # the system failed on this layer, and must meet it again
                self.edited.add(entity)
                raise
