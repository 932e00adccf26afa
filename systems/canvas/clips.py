"""Clips, as boxes of whole screen pixels."""

import math

from mainframe_ecs.components.canvas.item import Clip
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.transforms.propagation import Transforms


def clip_box(store: Store, index: int, to_screen: Affine, origins: Array, screen: Bounds) -> Bounds:
    """Return the part of `screen` inside every clip on or above an entity. The box may be inside out."""
    for clip in store.service(Items).clips_around(index):
        column, row = store.locate(store.ids.live.item(clip), Clip)
        store.require_valid(column, "rect")
        x, y, width, height = column.read("rect")[row].tolist()
        box = (to_screen @ store.service(Transforms).placed_at(clip, origins)).bounds(
            Bounds(x, y, x + width, y + height)
        )
        left, top, width, height = (
            math.floor(v + 0.5) for v in (box.left, box.top, box.right - box.left, box.bottom - box.top)
        )
        screen = Bounds(
            max(screen.left, left),
            max(screen.top, top),
            min(screen.right, left + width),
            min(screen.bottom, top + height),
        )
    return screen
