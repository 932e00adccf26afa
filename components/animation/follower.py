"""The component that keeps an entity on a curve."""

from typing import Any

import numpy as np

from mainframe_ecs.components.animation.following import place
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.fields import REQUIRED, Vec2, field
from mainframe_ecs.components.schema.loose_types import Numbers
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import IdList
from mainframe_ecs.components.storage.members import members_of, per_entity, selection_of
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.transform import Position, Rotation


def _set_progress(store: Store, entities: IdList, progress: Any) -> None:
    store.select(entities, PathFollower).put("progress", progress)
    place(store, PathFollower, entities)


class PathFollower(Component):
    """Keeps the entity `progress` along a curve that lies in its parent's space, and moves it on by `speed`.

    If it `rotates`, it faces along the curve, and `offset` turns with it. Setting `progress` moves it at once.
    """

    requires = (Position, Rotation)
    _positional = 1

    curve: PathCurve = REQUIRED
    progress: float = field(0.0, unit="pixels").hooked(on_set=_set_progress)
    speed: float = field(0.0, unit="pixels a second")
    loop: Loop = Loop.FORWARD
    rotates: bool = True
    offset: Vec2 = field(unit="pixels")

    @property
    def progress_ratio(self) -> Numbers:
        """`progress` as a share of the curve's length."""
        followers = selection_of(self, writes=False)
        lengths = _lengths(followers)
        return per_entity(self, followers.get("progress") / np.where(lengths > 0, lengths, np.inf))

    @progress_ratio.setter
    def progress_ratio(self, ratio: Numbers) -> None:
        store, entities = members_of(self)
        ratio = _RATIO.checked_rows(ratio, len(entities))
        _set_progress(store, entities, ratio * _lengths(store.select(entities, PathFollower)))


def _lengths(followers: Selection) -> Array:
    return np.array([each.length for each in followers.store.handles.decode(followers.get("curve"))])


_RATIO = fields_of(PathFollower)["progress"].with_changes(label="PathFollower.progress_ratio")
