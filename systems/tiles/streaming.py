"""Loading the chunks of streamed layers around cameras and bodies, and unloading them behind.

What a tick loads depends only on the world's state, never on how long loading takes.
"""

from dataclasses import dataclass, field

import numpy as np

from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array, pick
from mainframe_ecs.components.physics.bodies import CharacterBody, KinematicBody, RigidBody
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.chunk_loader import ChunkLoader
from mainframe_ecs.components.tiles.edits import LayerEdits
from mainframe_ecs.components.tiles.grid import CellRange, overlap, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import ChunkPool, coords_of, key_of
from mainframe_ecs.systems.transforms.propagation import current_transforms

MAX_VIEW_CELLS = 4096  # across: a camera that is zoomed out further gets only the middle of its view
_INT32 = (-(2**31), -(2**31), 2**31 - 1, 2**31 - 1)


@dataclass(slots=True)
class _Plan:
    layer: TileMapLayer
    loader: ChunkLoader
    key: object = None
    loads: int = 0  # the loader's count after the last tick
    waiting: list[int] = field(default_factory=list)  # the most urgent last


class Streaming:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._edits = LayerEdits(store)
        self._plans: dict[int, _Plan] = {}
        self.loaded = 0  # ever

    def step(self, dt: float) -> None:
        for entity, layer in self._edits.take():
            loader = cells_of(layer).loader if layer is not None and layer.enabled else None
            if layer is None or loader is None:
                self._plans.pop(entity, None)
            elif entity not in self._plans or self._plans[entity].loader is not loader:
                self._plans[entity] = _Plan(layer, loader)
        if self._plans:
            for entity, plan in sorted(self._plans.items()):
                transform = current_transforms(self._store).of(entity & INDEX)
                if transform.determinant:
                    self._stream(plan.layer, plan, transform.inverse())

    def _stream(self, layer: TileMapLayer, plan: _Plan, to_local: Affine) -> None:
        loader = plan.loader
        pool = cells_of(layer).pool
        views = [
            self._chunks_in(layer, to_local.bounds(view))
            for view in projection_of(self._store.service(Viewport)).camera_regions()
        ]
        bodies = self._chunks_of_bodies(layer, to_local)
        if (key := (views, bodies.tobytes())) != plan.key or loader.loads != plan.loads:
            limits = pool.chunk_range(cells_of(layer).bounds or _INT32)
            wanted = _by_urgency(views, bodies, loader.margin, limits)
            # A chunk stays a little beyond where it is wanted, so that pacing over a border loads nothing.
            loader.unload(pool, loader.loaded.difference(_by_urgency(views, bodies, loader.margin + 1, limits)))
            plan.waiting = [chunk for chunk in reversed(wanted) if chunk not in loader.loaded]
            plan.key = key
            plan.loads = loader.loads
        if batch := plan.waiting[: -loader.budget - 1 : -1]:
            loader.load(pool, batch, cells_of(layer).bounds)
            del plan.waiting[-len(batch) :]
            self.loaded += len(batch)
            plan.loads = loader.loads

    @staticmethod
    def _chunks_in(layer: TileMapLayer, view: Bounds) -> CellRange:
        left, top, right, bottom = cells_of(layer).table.reach
        cells = cells_of(layer).grid.cell_range(view.grown(right, bottom, left, top))
        middle = (cells[0] + cells[2]) // 2, (cells[1] + cells[3]) // 2
        most = min(MAX_VIEW_CELLS, 256 * layer.chunk_size) // 2
        return cells_of(layer).pool.chunk_range(overlap(cells, widened((*middle, *middle), most)))

    def _chunks_of_bodies(self, layer: TileMapLayer, to_local: Affine) -> Array:
        store = self._store
        tables = [column.table for kind in (RigidBody, CharacterBody, KinematicBody) for column in store.columns(kind)]
        if not tables:
            return np.zeros(0, np.int64)
        origins = np.concatenate([current_transforms(store).origins[table.indices] for table in tables])
        x, y = (
            np.clip(cells, *_INT32[1:3]) // layer.chunk_size
            for cells in cells_of(layer).grid.cells_at(to_local(origins))
        )
        return np.unique(key_of(x, y))


def _by_urgency(views: list[CellRange], bodies: Array, margin: int, limits: CellRange) -> list[int]:
    """Return the keys of the chunks to load: first under and around the bodies, then each view from its middle
    outwards.
    """
    steps = ChunkPool.keys_in(widened((0, 0, 0, 0), margin))
    parts = [(bodies + _from_the_middle(steps, 0, 0)[:, None]).ravel()]
    for view in views:
        keys = ChunkPool.keys_in(overlap(widened(view, margin), limits))
        parts.append(_from_the_middle(keys, (view[0] + view[2]) / 2, (view[1] + view[3]) / 2))
    keys = np.concatenate(parts)
    x, y = coords_of(keys)
    return list(dict.fromkeys(keys[(x >= limits[0]) & (y >= limits[1]) & (x <= limits[2]) & (y <= limits[3])].tolist()))


def _from_the_middle(keys: Array, middle_x: float, middle_y: float) -> Array:
    x, y = coords_of(keys)
    return pick(keys, np.hypot(x - middle_x, y - middle_y).argsort(kind="stable"))
