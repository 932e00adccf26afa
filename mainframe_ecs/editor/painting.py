"""The paint bar's tools: from presses and drags on cells to strokes, each of which is one entry of the history."""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import EMPTY, EMPTY_BITS, Cell
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.coords import Coords
from mainframe_ecs.components.tiles.grid import CellRange, range_around
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.shape_tools import TilePattern
from mainframe_ecs.components.tiles.terrain_set import rules_of
from mainframe_ecs.editor.areas import Area, between, bucket
from mainframe_ecs.editor.brush import Brush, Stamp
from mainframe_ecs.editor.history import History
from mainframe_ecs.editor.mementos import Cells


class Tool(Enum):
    NODES = "Select nodes"
    SELECT = "Select"
    PAINT = "Paint"
    LINE = "Line"
    RECT = "Rect"
    BUCKET = "Bucket"
    PICKER = "Picker"


@dataclass
class Stroke:
    """One use of a tool, from the cell where it began. The modifier keys and the button have been applied."""

    layer: TileMapLayer
    tool: Tool
    brush: Brush
    erases: bool
    contiguous: bool
    seed: int
    start: Coords
    end: Coords
    cells: Cells | None = None  # as they were, once it has written any

    def __post_init__(self) -> None:
        self._stamp = None if self.erases or self.brush.is_empty else Stamp(self.brush, self.layer.tile_set, self.start)

    @property
    def lacks_tiles(self) -> bool:
        return self.brush.is_empty and not self.erases and self.tool not in (Tool.SELECT, Tool.PICKER)

    @property
    def reach(self) -> int:
        """How many cells beyond its own area the stroke may change."""
        return rules_of(self.layer.tile_set.terrain_sets[self.brush.terrain[0]]).reach if self.brush.terrain else 0

    def area(self, since: Coords | None = None) -> Area:
        layer = self.layer
        if self.tool is Tool.BUCKET:
            area = bucket(layer, self.end, contiguous=self.contiguous)
        elif self.tool in (Tool.RECT, Tool.SELECT, Tool.PICKER):
            area = Area.of_range(between(self.start, self.end))
        else:
            line = layer.get_line(
                self.start if self.tool is Tool.LINE else since or self.end,
                self.end,
                connected=bool(self.brush.terrain),
            )
            area = self._stamp.repeats_at(line) if self._stamp else Area.of_cells(line)
        return area.within(cells_of(layer).bounds)

    def paint(self, layer: TileMapLayer, area: Area) -> None:
        """Paint an area, on the stroke's own layer or on a preview's."""
        brush = self.brush
        if area.is_empty or (brush.is_empty and not self.erases):
            return
        if brush.terrain:
            terrains = layer.tile_set.terrain_sets[brush.terrain[0]]
            if not (self.erases or rules_of(terrains).has_tiles_for(brush.terrain[1] + 1)):
                name = terrains.terrains[brush.terrain[1]]
                raise ValueError(f"no tile shows {name} yet; paint it on some in the TileSet tab's Terrain bits")
            layer.set_cells_terrain_connect(area.cells(), brush.terrain[0], None if self.erases else brush.terrain[1])
        elif self._stamp is None:
            area.write(layer, np.array(EMPTY_BITS, np.uint64))
        elif brush.random and brush.pattern is None:
            area.write(layer, *brush.random_bits(layer.tile_set, area, self.seed))
        else:
            area.write(layer, *self._stamp.over(area))

    def apply(self, since: Coords | None = None) -> None:
        if not (area := self.area(since)).is_empty:
            self._keep(area)
            self.paint(self.layer, area)

    def _keep(self, area: Area) -> None:
        """Note the cells in and around an area as they are, before they are written."""
        keys = area.chunks(cells_of(self.layer).pool, self.reach)
        loader = cells_of(self.layer).loader
        if loader and not loader.loaded.issuperset(keys.tolist()):
            raise ValueError("those cells come from the game's provider, and would be lost; paint on another layer")
        self.cells = self.cells or Cells(self.layer)
        self.cells.cover(keys)


class Move(Stroke):
    """A drag of the selected cells. They take their colours along, and the gaps between them cover nothing."""

    def __init__(self, layer: TileMapLayer, selection: CellRange, start: Coords) -> None:
        super().__init__(layer, Tool.SELECT, Brush(), False, True, 0, start, start)
        pool = cells_of(layer).pool
        self._selection = selection
        self._from = Area.of_cells(_used_cells(layer, selection))
        self._bits = pool.get_many(self._from.x, self._from.y)
        self._extras = {name: pool.get_extra(name, self._from.x, self._from.y) for name in pool.planes}

    @property
    def selection(self) -> CellRange:
        """The selection where the drag has put it. Staggered rows may need it to be a cell larger."""
        left, top, right, bottom = self._selection
        corners = self._moved(Area.of_cells(np.array([(left, top), (right, bottom)])))
        cells = self.area()
        return range_around(np.append(corners.x, cells.x), np.append(corners.y, cells.y))

    def area(self, since: Coords | None = None) -> Area:
        return self._moved(self._from)

    def paint(self, layer: TileMapLayer, area: Area) -> None:
        area.write(layer, self._bits)
        pool = cells_of(layer).pool
        for name, values in self._extras.items():
            pool.set_extra(name, area.x, area.y, values)

    def apply(self, since: Coords | None = None) -> None:
        if (area := self.area()).is_empty:
            return
        if len(area.within(cells_of(self.layer).bounds).x) < len(area.x):
            raise ValueError(f"some of those cells would leave the bounds {self.layer.bounds}; drop them inside")
        self._keep(self._from)
        self._keep(area)
        self._from.write(self.layer, np.array(EMPTY_BITS, np.uint64))
        self.paint(self.layer, area)

    def _moved(self, area: Area) -> Area:
        """Move cells as they lie on the screen, which keeps their shape on staggered rows too."""
        grid = cells_of(self.layer).grid
        start = grid.to_screen_steps(*self.start)
        end = grid.to_screen_steps(*self.end)
        across, down = grid.to_screen_steps(area.x, area.y)
        return Area(*grid.from_screen_steps(across + end[0] - start[0], down + end[1] - start[1]))


class Painter:
    def __init__(self, history: History) -> None:
        self._history = history
        self.tool = Tool.NODES
        self.brush = Brush()
        self.erasing = False
        self.contiguous = True
        self.seed = 0  # of the next random stroke
        self.stroke: Stroke | None = None
        self.selection: CellRange | None = None
        self.clipboard: TilePattern | None = None
        self.is_pasting = False

    def use(self, tool: Tool) -> None:
        self.cancel()
        self.tool = tool
        self.selection = None
        self.is_pasting = False

    def plan(
        self, layer: TileMapLayer, cell: Coords, *, right: bool = False, shift: bool = False, ctrl: bool = False
    ) -> Stroke:
        """Return the stroke that a press would begin."""
        tool = self.tool
        brush = replace(self.brush)
        if self.is_pasting and not right:
            tool = Tool.PAINT
            brush = Brush(pattern=self.clipboard, facing=brush.facing)
        elif ctrl and not shift and not right:
            tool = Tool.PICKER
        elif tool is Tool.PAINT and shift:
            tool = Tool.RECT if ctrl else Tool.LINE
        elif right and tool in (Tool.SELECT, Tool.PICKER):
            tool = Tool.PAINT
        erases = right or (self.erasing and not self.is_pasting)
        return Stroke(
            layer,
            tool,
            Brush() if tool in (Tool.SELECT, Tool.PICKER) else brush,
            erases,
            self.contiguous,
            self.seed,
            cell,
            cell,
        )

    def press(self, layer: TileMapLayer, cell: Coords, **keys: bool) -> None:
        self.cancel()
        stroke = self.plan(layer, cell, **keys)
        if stroke.tool is Tool.SELECT and self.selection and Area.of_range(self.selection).holds(cell):
            stroke = Move(layer, self.selection, cell)
        self.stroke = stroke
        if stroke.tool is Tool.PAINT and not self.is_pasting:
            self._apply(stroke)

    def drag(self, cell: Coords) -> None:
        if (stroke := self.stroke) and cell != stroke.end:
            since = stroke.end
            stroke.end = cell
            if self.is_pasting:
                self.stroke = replace(stroke, start=cell)
            elif stroke.tool is Tool.PAINT:
                self._apply(stroke, since)

    def release(self) -> None:
        if (stroke := self.stroke) is None:
            return
        if isinstance(stroke, Move) and stroke.end != stroke.start:
            self._apply(stroke)
            self.selection = stroke.selection
        elif stroke.tool is Tool.SELECT:
            self.selection = between(stroke.start, stroke.end)
        elif stroke.tool is Tool.PICKER:
            self._pick(stroke)
        elif stroke.tool is not Tool.PAINT or self.is_pasting:
            self._apply(stroke)
        verb = self._verb(stroke)
        self.stroke = None
        self.is_pasting = False
        self._commit(stroke, verb)

    def cancel(self) -> None:
        if self.stroke and self.stroke.cells:
            self.stroke.cells.swap()
        self.stroke = None

    def escape(self) -> None:
        if not (self.stroke or self.is_pasting):
            self.selection = None
        self.cancel()
        self.is_pasting = False

    def copy(self, layer: TileMapLayer) -> None:
        if self.selection:
            self.clipboard = _pattern_of(layer, self.selection) or self.clipboard

    def delete(self, layer: TileMapLayer) -> None:
        if cells := self.selection:
            (stroke := Stroke(layer, Tool.RECT, Brush(), True, True, 0, cells[:2], cells[2:])).apply()
            self._commit(stroke, "Erase")

    def cut(self, layer: TileMapLayer) -> None:
        self.copy(layer)
        self.delete(layer)

    def paste(self) -> None:
        """Pick up the clipboard's pattern. The next click puts it down."""
        if self.clipboard:
            self.tool = Tool.SELECT if self.tool is Tool.NODES else self.tool
            self.is_pasting = True
            self.brush.facing = Cell(0, 0, 0)

    def _apply(self, stroke: Stroke, since: Coords | None = None) -> None:
        try:
            stroke.apply(since)
        except BaseException:
            self.cancel()
            raise

    def _verb(self, stroke: Stroke) -> str:
        """Return what the history calls a stroke."""
        if isinstance(stroke, Move):
            return "Move"
        if stroke.erases:
            return "Erase"
        if self.is_pasting:
            return "Paste"
        return "Fill" if stroke.tool is Tool.BUCKET else "Paint"

    def _commit(self, stroke: Stroke, verb: str) -> None:
        if stroke.cells and stroke.cells.differs:
            with self._history.edit(f"{verb} Tiles", stroke.cells):
                self.seed += 1
        elif stroke.cells:
            stroke.cells.swap()  # a streamed layer has noted its chunks as edited

    def _pick(self, stroke: Stroke) -> None:
        """Take the brush from the map: a click takes a tile, and a drag a pattern."""
        if stroke.start != stroke.end and (pattern := _pattern_of(stroke.layer, between(stroke.start, stroke.end))):
            self.brush = Brush(pattern=pattern, random=self.brush.random, scattering=self.brush.scattering)
        elif (cell := stroke.layer.get_cell(stroke.start)) != EMPTY:
            self.brush.pick(cell)
        else:
            return
        self.tool = Tool.PAINT if self.tool in (Tool.PICKER, Tool.SELECT) else self.tool
        self.erasing = False


def _pattern_of(layer: TileMapLayer, cells: CellRange) -> TilePattern | None:
    used = _used_cells(layer, cells)
    return layer.get_pattern(used) if len(used) else None


def _used_cells(layer: TileMapLayer, cells: CellRange) -> Array:
    places = Area.of_range(cells).cells()
    return np.asarray(places[cells_of(layer).pool.get_many(*places.T) != EMPTY_BITS])
