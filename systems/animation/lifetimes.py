"""Counting `Lifetime` components down."""

import numpy as np

from mainframe_ecs.components.animation.lifetime import Lifetime
from mainframe_ecs.components.animation.timer import ROUNDING
from mainframe_ecs.components.storage.store import Store


def end_lifetimes(store: Store, dt: float) -> None:
    if store.paused:
        return
    ended = []
    for column in store.columns(Lifetime):
        if column.exposed:
            store.require_valid(column, "seconds")
            column.exposed.clear()
        seconds = column.write("seconds")
        seconds -= dt
        if seconds.item(seconds.argmin()) <= ROUNDING:
            ended.append(column.table.entities[seconds <= ROUNDING])
    if ended:
        store.despawn(np.concatenate(ended))
