"""The debug overlay: a small world of its own with the figures, and lines for the borders of chunks."""

from time import perf_counter

import numpy as np

from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.systems.canvas.frame import RenderStats
from mainframe_ecs.systems.physics.debug import collision_lines
from mainframe_ecs.systems.tiles.chunks import Chunks
from mainframe_ecs.world import World, store_of

_SIZE = 13
_LINE = 16
_WIDTH = 190
_PADDING = 8
_REFRESH = 0.25  # seconds, so that the numbers can be read
_BORDER = (235, 235, 235)


class Overlay:
    def __init__(self) -> None:
        self.world = World()
        self._panel = Drawing()
        self.world.spawn(self._panel)
        self._since = -_REFRESH
        self._frames = 0
        self._rebuilt = 0

    def update(self, world: World, drawn: RenderStats, size: tuple[int, int], pixel_ratio: float) -> None:
        viewport = self.world.viewport
        now = perf_counter()
        viewport.canvas_scale = pixel_ratio
        viewport.canvas_offset = (size[0] - _WIDTH * pixel_ratio, 0)
        self._frames += 1
        if now - self._since < _REFRESH:
            return
        stats = world.stats
        first = self._since < 0
        rebuilt = store_of(world).service(Chunks).rebuilt
        rows = {
            "frame": "-" if first else f"{(now - self._since) / self._frames * 1e3:.1f} ms",
            "draws": drawn.draw_calls,
            "sprites": drawn.sprites_drawn,
            "entities": stats.entities,
            "chunks rebuilt": stats.chunks_rebuilt if first else rebuilt - self._rebuilt,
            **{name: f"{seconds * 1e3:.2f} ms" for name, seconds in stats.system_seconds.items()},
        }
        self._since = now
        self._frames = 0
        self._rebuilt = rebuilt
        self._panel.clear()
        self._panel.rect((0, 0, _WIDTH, len(rows) * _LINE + 2 * _PADDING), (0.05, 0.05, 0.1, 0.85))
        for row, (name, value) in enumerate(rows.items()):
            self._panel.text(name, (_PADDING, _PADDING + row * _LINE), (0.7, 0.75, 0.85), size=_SIZE)
            self._panel.text(str(value), (_WIDTH - _PADDING, _PADDING + row * _LINE), size=_SIZE, align=Align.END)


def debug_lines(world: World, view: Bounds) -> tuple[Array, Array] | None:
    """Return the collision outlines that the world asks for. The overlay adds the rest, and the chunks' borders."""
    outlines = collision_lines(store_of(world), view, everything=world.viewport.show_debug)
    if outlines is None or not world.viewport.show_debug:
        return outlines
    borders = np.concatenate([outlines[0][:0], *(_borders(world, *each, view) for each in world.objects(TileMapLayer))])
    return np.concatenate([borders, outlines[0]]), np.concatenate([np.tile(_BORDER, (len(borders), 1)), outlines[1]])


def _borders(world: World, entity: int, layer: TileMapLayer, view: Bounds) -> Array:
    transform = global_transform(store_of(world), entity)
    grid = cells_of(layer).grid
    pool = cells_of(layer).pool
    if not transform.determinant:
        return np.zeros((0, 2), np.complex128)
    slots = pool.slots_in(pool.chunk_range(grid.cell_range(transform.bounds_before(view).padded(grid.size))))
    across, down = ((grid.centres(*cell) - grid.centres(0, 0)) / 2 for cell in ((2, 0), (0, 2)))
    corners = grid.centres(*pool.records["coords"][slots].astype(np.int64).T * pool.edge) - (across + down) / 2
    loop = np.array([0, across, across, across + down, across + down, down, down, 0]) * pool.edge
    return np.asarray(transform(corners[:, None] + loop).reshape(-1, 2))
