"""The camera, and the viewport that it fills."""

import math
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.affine import IDENTITY, Affine, Bounds
from mainframe_ecs.components.arrays import Array, as_complex, as_pairs
from mainframe_ecs.components.canvas_item import TextureFilter
from mainframe_ecs.components.settings import Setting, Strict
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.fields import Id, Vec2, field
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transform import Position, global_transform

_UNLIMITED = (-1e15, -1e15, 1e15, 1e15)


class Camera(Component):
    """Centres the view on its entity. Of the enabled cameras, the one whose `priority` is highest shows.

    To follow something, make the camera its child, or name it in `follow`: the camera then closes the
    share `smoothing * dt` of the gap each tick, or all of it if `smoothing` is 0.
    `limits` is `(left, top, right, bottom)`; the view stays inside, until `offset` is added.
    """

    requires = (Position,)
    _positional = 0

    zoom: float = field(1.0, low=1e-6, high=1e6)
    offset: Vec2
    follow: Id
    smoothing: float = field(0.0, low=0)
    limits: Annotated[Any, np.float64, 4] = _UNLIMITED
    enabled: bool = True
    priority: int = 0


def _real_filter(value: Any, name: str) -> TextureFilter:
    chosen = checks.choice(value, name, TextureFilter)
    if chosen is TextureFilter.INHERIT:
        raise ValueError(f"{name} is INHERIT, but a viewport has no parent; give NEAREST or LINEAR")
    return chosen


class Viewport(Strict):
    """What a world is shown in. A window keeps `size` up to date; without one, it is what you set."""

    size = Setting(checks.size)
    texture_filter = Setting(_real_filter)

    def __init__(self, store: Store) -> None:
        self._store = store
        self.size = (1280, 720)
        self.texture_filter = TextureFilter.NEAREST

    def to_world(self, screen_points: Any) -> Array:
        """One point of the viewport, or many, in world coordinates."""
        points = as_complex(checks.points(screen_points, "screen_points"))
        return as_pairs(self._view(self.size).inverse()(points))

    def to_screen(self, world_points: Any) -> Array:
        return as_pairs(self._view(self.size)(as_complex(checks.points(world_points, "world_points"))))

    def _edited(self) -> None:
        pass

    def _view(self, size: tuple[float, float], origins: Any = None) -> Affine:
        """From the world to a screen of `size`. `origins` overrides where entities are, by index."""
        cameras = self._cameras()
        return self._view_from(cameras[0], size, origins) if cameras else IDENTITY

    def _regions(self) -> list[Bounds]:
        """What each enabled camera would show of the world, the current one first."""
        views = [self._view_from(camera, self.size, None) for camera in self._cameras()] or [IDENTITY]
        return [view.inverse().bounds(Bounds(0, 0, *self.size)) for view in views]

    def _view_from(self, entity: int, size: tuple[float, float], origins: Any) -> Affine:
        column, row = self._store.locate(entity, Camera)
        zoom, limits = column.arrays["zoom"].item(row), column.arrays["limits"][row].tolist()
        at = global_transform(self._store, entity).origin if origins is None else origins.item(entity & INDEX)
        if not zoom > 0 or not math.isfinite(zoom + at.real + at.imag):
            raise ValueError(
                f"the Camera of {self._store.describe(entity)} has zoom {zoom} at ({at.real}, {at.imag}); "
                "give it a zoom above zero and a finite position"
            )
        corner = complex(
            _near_edge(at.real, size[0] / zoom, limits[0], limits[2]),
            _near_edge(at.imag, size[1] / zoom, limits[1], limits[3]),
        )
        corner += complex(*column.arrays["offset"][row].tolist())
        return Affine(complex(zoom), 1j * zoom, -corner * zoom)

    def _cameras(self) -> list[int]:
        cameras = [
            (-priority, entity)
            for column in self._store.columns(Camera)
            for entity, enabled, priority in zip(
                column.table.entities.tolist(),
                column.read("enabled").tolist(),
                column.read("priority").tolist(),
                strict=True,
            )
            if enabled
        ]
        return [entity for _, entity in sorted(cameras)]


def _near_edge(centre: float, extent: float, low: float, high: float) -> float:
    if high - low < extent:
        return (low + high - extent) / 2
    return min(max(centre - extent / 2, low), high - extent)
