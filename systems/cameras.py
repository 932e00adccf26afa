"""Cameras that follow an entity."""

from mainframe_ecs.components.camera import Camera
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transform import Position, global_transform


def follow_targets(store: Store, dt: float) -> None:
    """A camera whose target is gone stays where it is."""
    for column in store.columns(Camera):
        for row, target in enumerate(column.read("follow").tolist()):
            if not store.ids.is_alive(target):
                continue
            goal = global_transform(store, target).origin
            if parent := store.tree.parent.item(column.table.entities.item(row) & INDEX):
                if not (outer := global_transform(store, store.ids.live.item(parent))).determinant:
                    continue
                goal = outer.inverse()(goal)
            positions, smoothing = column.table.columns[Position], column.read("smoothing").item(row)
            here = complex(*positions.read("xy")[row].tolist())
            share = smoothing * dt if smoothing else 1
            there = goal if share >= 1 or abs(goal - here) < 1e-3 else here + (goal - here) * share
            if there != here:
                positions.write("xy")[row] = there.real, there.imag
