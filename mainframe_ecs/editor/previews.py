"""What the view shows and the scene does not hold: a stroke, the selected cells, moving tiles and particles."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.arrays import cross
from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, Cell, to_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.grid import TileGrid, as_rect, widened
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.areas import Area
from mainframe_ecs.editor.painting import Move, Stroke, Tool
from mainframe_ecs.systems.particles.emitters import Emitters
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of

LONGEST_STEP = 0.1  # seconds: after a rest, a preview goes on from where it was
_ERASING = Cell(0, 0, 0)
_MARKED = Cell(0, 1, 0)
_TINTS = (255, 70, 70), (110, 180, 255)


class StrokePreview:
    """`tiles` has what would be painted, and `marks` tints the cells that would be erased or are selected."""

    def __init__(self) -> None:
        self.world = World()
        self.tiles = TileMapLayer(TileSet())
        self.marks = TileMapLayer(TileSet())
        self._entities = [
            self.world.spawn(each, CanvasItem(modulate=(1, 1, 1, 0.5))) for each in (self.marks, self.tiles)
        ]
        self._key: object = None
        self._area: Area | None = None
        self._grid: TileGrid | None = None

    def show(self, layer: TileMapLayer, stroke: Stroke | None, selection: tuple[int, int, int, int] | None) -> None:
        setup = cells_of(layer).pool, cells_of(layer).pool.clock, cells_of(layer).table, selection
        how = stroke and (type(stroke), stroke.tool, stroke.brush, stroke.erases, stroke.contiguous, stroke.seed)
        # A bucket fills the same from anywhere in its area, which may be vast.
        is_same_fill = (
            stroke
            and stroke.tool is Tool.BUCKET
            and len(stroke.brush.tiles) < 2
            and self._area
            and self._area.holds(stroke.end)
        )
        key = setup, how, stroke and (stroke.start, stroke.end)
        if key == self._key or (is_same_fill and isinstance(self._key, tuple) and key[:2] == self._key[:2]):
            return
        self._key = key
        self._area = None
        self._start(layer)
        if isinstance(stroke, Move):
            selection = stroke.selection
        if selection:
            Area.of_range(selection).write(self.marks, np.array(to_bits(_MARKED), np.uint64))
        if stroke and not (area := stroke.area()).is_empty:
            self._area = area
            if isinstance(stroke, Move):
                stroke.paint(self.tiles, area)
            elif stroke.brush.is_empty or stroke.erases:
                is_erasing = stroke.erases and stroke.tool not in (Tool.SELECT, Tool.PICKER)
                area.write(self.marks, np.array(to_bits(_ERASING if is_erasing else _MARKED), np.uint64))
            elif stroke.brush.terrain:
                self._paint_terrain(stroke, area)
            else:
                stroke.paint(self.tiles, area)

    def _start(self, layer: TileMapLayer) -> None:
        if self._grid != (grid := catalog_of(layer.tile_set).grid):
            self._grid = grid
            self.marks.tile_set = _tints(grid)
        for each in (self.tiles, self.marks):
            each.clear()
        self.tiles.tile_set = layer.tile_set
        self.world.set(self._entities, Position((cells_of(layer).grid.origin.real, cells_of(layer).grid.origin.imag)))

    def _paint_terrain(self, stroke: Stroke, area: Area) -> None:
        """Paint a terrain among copies of the cells around it, and then erase the copies that did not change."""
        around = as_rect(widened(area.extent, 2 * stroke.reach))
        before = cells_of(stroke.layer).pool.get_block(*around)
        cells_of(self.tiles).write_block(around, before)
        stroke.paint(self.tiles, area)
        after = cells_of(self.tiles).pool.get_block(*around)
        cells_of(self.tiles).write_block(around, np.where(after == before, np.uint64(EMPTY_BITS), after))


@contextmanager
def tiles_playing(world: World, seconds: float) -> Iterator[None]:
    """Put a world's clock forward inside the block only, so that its animated tiles play and nothing is changed."""
    store = store_of(world)
    before = store.time
    store.time = seconds
    try:
        yield
    finally:
        store.time = before


def has_animated_tiles(world: World) -> bool:
    """Return whether a world's picture changes with the clock, so that an idle editor must go on drawing it."""
    tables = {cells_of(layer).table for _, layer in world.objects(TileMapLayer)}
    return any(art.animation for table in tables for art in table.described)


def advance_particles(world: World, seconds: float) -> bool:
    """Move a world's particles, which no file holds, and return whether it has any emitter."""
    if not world.count(Particles):
        return False
    store_of(world).service(Emitters).preview(seconds)
    return True


def _tints(grid: TileGrid) -> TileSet:
    """Return two tiles of one colour each, in the shape of a cell."""
    tiles = TileSet(
        grid.tile_size,
        tile_shape=grid.shape,
        tile_layout=grid.layout,
        tile_offset_axis=grid.axis,
        hex_side_length=grid.side_length,
    )
    y, x = np.indices((min(grid.tile_size[1], 256), min(grid.tile_size[0], 256)))
    points = (x + 0.5) / x.shape[1] * grid.size.real + 1j * (y + 0.5) / x.shape[0] * grid.size.imag - grid.size / 2
    corners = np.array(grid.outline)
    inside = (cross(np.roll(corners, -1) - corners, points[..., None] - corners) >= 0).all(axis=2)
    tiles.add_images(
        [inside[..., None] * np.array([*tint, 255], np.uint8) for tint in _TINTS], display_size=grid.tile_size
    )
    return tiles
