"""Pictures of a world under test, with its collision shapes, since bodies in tests seldom have sprites."""

from collections import deque
from pathlib import Path

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.images import encode_gif, encode_png
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import as_range
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.display.renderer import render
from mainframe_ecs.formats.files import write_atomically
from mainframe_ecs.world import World
from mainframe_ecs.world.schedule import Scheduler
from mainframe_ecs.world.world import store_of

_WIDEST = 640
_MARGIN = 32
_BACKGROUND = (0.1, 0.11, 0.14)
_TICKS_APART = 3
_FRAMES = 100


class Film:
    """Takes pictures of one world. With `rolling`, it keeps the last five seconds or so."""

    def __init__(self, world: World, *, rolling: bool) -> None:
        self.world = world
        self._frames = deque[Array](maxlen=_FRAMES)
        self._rect: tuple[float, ...] | None = None
        if rolling:
            store_of(world).service(Scheduler).observers.append(self._roll)

    def stop(self) -> None:
        store_of(self.world).service(Scheduler).forget(self._roll)

    def save(self, path: Path) -> None:
        frames = [*self._frames, last := self._picture()]
        frames = [frame for frame in frames if frame.shape == last.shape]
        path.parent.mkdir(parents=True, exist_ok=True)
        seconds = _TICKS_APART / self.world.tick_rate
        write_atomically(path, encode_gif(frames, seconds) if path.suffix == ".gif" else encode_png(last))

    def _roll(self) -> None:
        if self.world.tick % _TICKS_APART == 1:
            self._frames.append(self._picture())

    def _picture(self) -> Array:
        """Draw what the camera shows or, without a camera, the area that the world took up at first."""
        world = self.world
        self._rect = None if world.count(Camera) else self._rect or _everything(world)
        zoom = min(_WIDEST / max(self._rect[2:] if self._rect else world.viewport.target_size), 4)
        shown = world.physics.show_shapes
        world.physics.show_shapes = True
        try:
            return render(world, rect=self._rect, zoom=zoom, background=_BACKGROUND)[..., :3]
        finally:
            world.physics.show_shapes = shown


def _everything(world: World) -> tuple[float, ...]:
    points = [world.global_position(store_of(world).select_all(Position).entities), np.zeros((1, 2))]
    for entity, layer in world.objects(TileMapLayer):
        if (used := layer.get_used_rect())[2]:
            box = global_transform(store_of(world), entity).bounds(cells_of(layer).grid.bounds(as_range(used)))
            points.append(np.reshape(box, (2, 2)))
    low, high = np.concatenate(points).min(axis=0) - _MARGIN, np.concatenate(points).max(axis=0) + _MARGIN
    return *low.tolist(), *(high - low).tolist()
