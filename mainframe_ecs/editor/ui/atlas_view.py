"""A tile set's sources as a list, and one of them as a sheet to click on. The palette and the TileSet tab share it."""

import math
from itertools import islice

from imgui_bundle import imgui

from mainframe_ecs.components.sprites.sheet_grid import Pair, SpriteSheetGrid
from mainframe_ecs.components.textures.texture import Cutout
from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.grid import CellRange, TileGrid, as_rect
from mainframe_ecs.components.tiles.source_tiles import cells_in
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.editor.areas import between
from mainframe_ecs.editor.polygons import outline_of, picture_place
from mainframe_ecs.editor.tile_animations import frame_at
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.context import Context
from mainframe_ecs.editor.ui.widgets import ACCENT, Box, packed

_SLOT = 36  # the room for one image, in the sheet's pixels
_MOST_TILES = 4000  # that are outlined at once
_SOLID = (1, 0.25, 0.75, 1)  # art is seldom this colour
_ONE_WAY = (1, 1, 0.2, 1)
_PAPER = (0.3, 0.31, 0.35, 1)


def source_list(context: Context, tiles: TileSet) -> None:
    for source in tiles.sources:
        cutout = (
            Cutout(source.texture, (0, 0, *source.texture.size))
            if isinstance(source, AtlasSource)
            else next((tiles_of(source).cutout(at, (1, 1)) for at in tiles_of(source).by_coords), None)
        )
        if imgui.selectable(f"##source {source.id}", source is context.editor.source, size=(0, 40))[0]:
            context.editor.source = source
        low, _ = widgets.note(f"Source {source.id}")
        if cutout:
            widgets.picture(context.backend, cutout, (low + 4 + 3j, low + 44 + 43j))
        path = cutout and cutout.texture.path
        name = "Images" if not isinstance(source, AtlasSource) else path.name if path else "Atlas"
        for line, (text, alpha) in enumerate(
            ((name, 1), (f"Id {source.id}, {len(tiles_of(source).by_coords)} tiles", 0.6))
        ):
            imgui.get_window_draw_list().add_text(
                widgets.vec(low + 52 + 5j + 18j * line), packed(widgets.WHITE, alpha), text
            )


def tile_picture(source: TileSource, coords: Pair, seconds: float = 0) -> Cutout:
    """Return what a tile shows at some time."""
    tile = tiles_of(source).get(coords)
    return tiles_of(source).cutout(frame_at(tile.animation, seconds) if tile.animation else coords, tile.span)


def draw_polygon(points: list[complex], *, is_one_way: bool) -> None:
    """Draw a collision polygon, from its points on the screen."""
    color = _ONE_WAY if is_one_way else _SOLID
    corners = [widgets.vec(each) for each in points]
    draw = imgui.get_window_draw_list()
    draw.add_concave_poly_filled(corners, packed(color, 0.25))
    draw.add_polyline(corners, packed((0, 0, 0, 0.5)), 3.5, imgui.ImDrawFlags_.closed)
    draw.add_polyline(corners, packed(color), 1.5, imgui.ImDrawFlags_.closed)


def alternatives(context: Context, source: TileSource, coords: Pair, chosen: list[Cell]) -> Cell | None:
    """Draw a strip of a tile's alternatives, and return the one that was clicked."""
    clicked = None
    cutout = tile_picture(source, coords)
    for number, data in tiles_of(source).get(coords).alternatives.items():
        if widgets.thumbnail(context.backend, f"Alternative {number}", None, 40, data.cell in chosen):
            clicked = data.cell
        low, high = widgets.spots[f"Alternative {number}"]
        widgets.tooltip(f"Alternative {number}" if number else "The tile itself")
        x, y, width, height = cutout.region
        region = (
            x + width * data.flip_h,
            y + height * data.flip_v,
            width * (-1) ** data.flip_h,
            height * (-1) ** data.flip_v,
        )
        widgets.picture(
            context.backend, cutout._replace(region=region), (low + 5 + 5j, high - 5 - 5j), tint=packed(data.modulate)
        )
        imgui.same_line()
        if imgui.get_content_region_avail().x < 40:
            imgui.new_line()
    imgui.new_line()
    return clicked


class AtlasView:
    """One source as a sheet: an atlas as it lies in its texture, or images in rows.

    A place is a column and a row of the sheet.
    """

    def __init__(self, context: Context, name: str, *, least: int) -> None:
        """A sheet opens whole, unless a cell would then be under `least` pixels on the screen."""
        self._context = context
        self.board = Board(name)
        self._least = least
        self._start: Pair | None = None  # of a drag

    def begin(self, source: TileSource, *, shows_grid: bool = False) -> None:
        """Draw the sheet, with the tiles bright and the rest dimmed. Draw over it, and then call `end`."""
        board = self.board
        self._source = source
        board.begin()
        if isinstance(source, AtlasSource):
            self._size = source.texture.size
            self._tile_at = tiles_of(source).covered
        else:
            columns = max(math.ceil(math.sqrt(3 * len(tiles_of(source).by_coords))), 1)
            self._tile_at = {divmod(at, columns)[::-1]: coords for at, coords in enumerate(tiles_of(source).by_coords)}
            self._size = _SLOT * columns, _SLOT * max(-(-len(tiles_of(source).by_coords) // columns), 1)
            self._place_of = {coords: place for place, coords in self._tile_at.items()}
        least = math.ceil(2 * self._least / min(self._steps()[0])) / 2
        board.fit(
            (0, 0, *self._size), least=least if least > 0.5 else 0, most=self._most_zoom, unless=(source, self._size)
        )
        if board.clicked():
            is_on_sheet = 0 <= board.pointer.real < self._size[0] and 0 <= board.pointer.imag < self._size[1]
            self._start = self._nearest_place() if is_on_sheet else None
        self._in_view = self._find_tiles_in_view()
        board.clip()
        widgets.outline((board.corner, board.corner + board.size), (0.1, 0.105, 0.12, 1), 0, fill=1)
        widgets.outline(board.box((0, 0, *self._size)), _PAPER, 0, fill=1)
        self._draw_atlas(source, shows_grid) if isinstance(source, AtlasSource) else self._draw_images(source)

    def end(self) -> None:
        for coords in self._in_view:
            if (tile := tiles_of(self._source).find(coords)) and tile.animation:
                self.caption(self.box(coords), widgets.icon("film"))
        if self.board.is_hovered and (place := self.place) is not None:
            under = self.tile_at(place)
            widgets.outline(self.box(under) if under else self._place_box(place), (1, 1, 1, 0.8))
        self.board.unclip()

    def fit(self) -> None:
        self.board.fit((0, 0, *self._size), most=self._most_zoom)

    @property
    def place(self) -> Pair | None:
        """The place under the pointer."""
        return self.place_at(self.board.pointer)

    def places_dragged(self, button: int = 0) -> list[Pair]:
        """Return the places that a drag has crossed since the last frame."""
        return [place for place in dict.fromkeys(map(self.place_at, self.board.trail(button))) if place]

    def block_dragged(self) -> CellRange | None:
        """Return the places between where the left button was pressed and the pointer, while it is dragged."""
        end = self._nearest_place()
        return between(self._start, end) if self._start and self.board.dragged() else None

    def tiles_in(self, block: CellRange) -> list[Cell]:
        found = map(self._tile_at.get, cells_in(block[:2], as_rect(block)[2:]))
        return [Cell(self._source.id, *coords) for coords in dict.fromkeys(found) if coords]

    def place_at(self, at: complex) -> Pair | None:
        source = self._source
        if not (0 <= at.real < self._size[0] and 0 <= at.imag < self._size[1]):
            return None
        if not isinstance(source, AtlasSource):
            return int(at.real // _SLOT), int(at.imag // _SLOT)
        x, y = source.grid.cell_at((at.real, at.imag))
        columns, rows = source.grid.grid_size(self._size)
        return (x, y) if 0 <= x < columns and y < rows else None

    def tile_at(self, place: Pair | None) -> Pair | None:
        return None if place is None else self._tile_at.get(place)

    def box(self, coords: Pair) -> Box:
        """Return a tile's box on the screen."""
        if isinstance(self._source, AtlasSource):
            return self.board.box(self._source.grid.cell_rect(coords, span=tiles_of(self._source).get(coords).span))
        return self._place_box(self._place_of[coords])

    def frame_box(self, coords: Pair, span: Pair) -> Box | None:
        """Return the box of an animation's frame, which need not be a tile."""
        if isinstance(self._source, AtlasSource):
            return self.board.box(self._source.grid.cell_rect(coords, span=span))
        return self.box(coords) if coords in self._place_of else None

    def draw_shapes(self, grid: TileGrid) -> None:
        """Draw each tile's collision over its picture."""
        for coords in self.tiles_in_view():
            data = tiles_of(self._source).by_coords[coords].alternatives[0]
            if data.collision:
                low, high = self._picture_box(coords)
                corner, size = picture_place(self._source, data, grid)
                scale = complex((high - low).real / size.real, (high - low).imag / size.imag)
                for polygon in data.collision:
                    points = [each - corner for each in outline_of(polygon, grid)]
                    on_screen = [low + complex(each.real * scale.real, each.imag * scale.imag) for each in points]
                    draw_polygon(on_screen, is_one_way=polygon.one_way)

    def caption(self, box: Box, text: str) -> None:
        """Write on a tile, cut to its box."""
        low, high = box
        draw = imgui.get_window_draw_list()
        draw.push_clip_rect(widgets.vec(low), widgets.vec(high), True)
        widgets.outline((low, low + widgets.point(imgui.calc_text_size(text)) + 5), (0, 0, 0, 1), 0, fill=0.65)
        draw.add_text(widgets.vec(low + 2), packed(widgets.WHITE), text)
        draw.pop_clip_rect()

    def mark(self, tiles: list[Cell], color: tuple[float, ...] = ACCENT) -> None:
        source = self._source.id
        chosen = {each[1:3] for each in tiles if each.source == source}
        for coords in islice(chosen.intersection(self.tiles_in_view() or self._tile_at.values()), _MOST_TILES):
            widgets.outline(self.box(coords), color, 2, fill=0.15)

    def tiles_in_view(self) -> list[Pair]:
        """Return the tiles in view, or none at all if they are too many to draw."""
        return [coords for coords in self._in_view if tiles_of(self._source).find(coords)]  # an edit may remove some

    def _find_tiles_in_view(self) -> list[Pair]:
        board = self.board
        step, start = self._steps()
        low, high = ((corner - board.offset) / board.zoom - complex(*start) for corner in (0j, board.size))
        xs = range(max(int(low.real // step[0]), 0), int(min(high.real, self._size[0]) // step[0]) + 1)
        ys = range(max(int(low.imag // step[1]), 0), int(min(high.imag, self._size[1]) // step[1]) + 1)
        places = [(x, y) for y in ys for x in xs] if len(xs) * len(ys) <= _MOST_TILES else []
        self._places = places
        return list(dict.fromkeys(self._tile_at[place] for place in places if place in self._tile_at))

    @property
    def _most_zoom(self) -> float:
        return 8 if isinstance(self._source, AtlasSource) else 2.5

    def _steps(self) -> tuple[Pair, Pair]:
        """Return how far apart the places are, and where the first one starts, in the sheet's pixels."""
        if not isinstance(self._source, AtlasSource):
            return (_SLOT, _SLOT), (0, 0)
        grid = self._source.grid
        return (grid.cell_size[0] + grid.separation[0], grid.cell_size[1] + grid.separation[1]), grid.margins

    def _nearest_place(self) -> Pair:
        """Return the place nearest to the pointer, so that a drag may end in a gap or off the sheet."""
        step, start = self._steps()
        at = self.board.pointer - complex(*start)
        grid = self._source.grid if isinstance(self._source, AtlasSource) else SpriteSheetGrid(step)
        columns, rows = grid.grid_size(self._size)
        return max(min(int(at.real // step[0]), columns - 1), 0), max(min(int(at.imag // step[1]), rows - 1), 0)

    def _picture_box(self, coords: Pair) -> Box:
        """Return where a tile's picture is drawn. An image keeps its proportions, in the middle of its slot."""
        low, high = self.box(coords)
        if isinstance(self._source, AtlasSource):
            return low, high
        size = complex(*tile_picture(self._source, coords).region[2:])
        size *= (high - low).real * 8 / 9 / max(size.real, size.imag)
        return (low + high - size) / 2, (low + high + size) / 2

    def _place_box(self, place: Pair) -> Box:
        if isinstance(self._source, AtlasSource):
            return self.board.box(self._source.grid.cell_rect(place))
        return self.board.box((place[0] * _SLOT, place[1] * _SLOT, _SLOT, _SLOT))

    def _draw_atlas(self, atlas: AtlasSource, shows_grid: bool) -> None:
        board = self.board
        whole = (0, 0, *self._size)
        backend = self._context.backend
        tiles = self.tiles_in_view()
        widgets.picture(
            backend,
            Cutout(atlas.texture, whole),
            board.box(whole),
            tint=0x50FF_FFFF if self._places else 0xFFFF_FFFF,
            fit=False,
        )
        for coords in tiles:
            widgets.picture(
                backend,
                tiles_of(atlas).cutout(coords, tiles_of(atlas).by_coords[coords].span),
                self.box(coords),
                fit=False,
            )
        columns, rows = atlas.grid.grid_size(self._size)
        for x, y in self._places if shows_grid else ():
            if x < columns and y < rows and (x, y) not in self._tile_at:
                widgets.outline(self._place_box((x, y)), (1, 1, 1, 0.2))
        for coords in tiles:
            widgets.outline(self.box(coords), widgets.WARNING if shows_grid else (0, 0, 0, 0.35))

    def _draw_images(self, source: TileSource) -> None:
        for coords in self.tiles_in_view():
            widgets.picture(self._context.backend, tile_picture(source, coords), self._picture_box(coords))
