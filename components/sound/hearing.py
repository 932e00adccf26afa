"""How loud a sound is, and on which side, by where it is in the world."""

from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.sound.player import SoundListener
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform


def loudness_and_side(store: Store, points: Any, max_distance: Any, attenuation: Any) -> tuple[Any, Any]:
    """For complex points, return a factor on the volume, and a side that is -1 and 1 at the edges of the view."""
    viewport = store.service(Viewport)
    size = complex(*viewport.size)
    view = projection_of(viewport).world_view(size)
    listeners = [
        entity
        for column in store.columns(SoundListener)
        for entity in column.table.entities[column.read("enabled")].tolist()
    ]
    away = points - (global_transform(store, min(listeners)).origin if listeners else view.inverse()(size / 2))
    nearness = np.fmax(1 - np.abs(away) / max_distance, 0)
    side = view.turn(away).real / (size.real / 2)
    return (nearness > 0) * nearness**attenuation, np.fmax(np.fmin(side, 1), -1)
