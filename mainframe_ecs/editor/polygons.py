"""Drawing a tile's collision polygons. Points are complex, in pixels from the cell's centre."""

from dataclasses import replace

from mainframe_ecs.components.math.arrays import dot
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.sources import TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_data import FULL, TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.tile_properties import Collision
from mainframe_ecs.editor.tile_sets import TileSetTools

SOLID = (TilePolygon(FULL),)
SNAPS = {"Pixel": 0, "1/2 tile": 2, "1/4 tile": 4}


class PolygonTool:
    """Edits one tile's polygons. `outlines` also keeps points that lie on a straight edge, which the tile drops."""

    def __init__(self, tools: TileSetTools, data: TileData, physics_layer: int) -> None:
        self._tools = tools
        self.data = data
        self.physics_layer = physics_layer
        self._collision = Collision(physics_layer)
        self.divisions = 0  # of a tile, to snap to; 0 is whole pixels
        self.draft: list[complex] | None = None  # of a new polygon
        self.point: tuple[int, int] | None = None  # the selected polygon, and point of it
        self._seen: object = None
        self._outlines: list[list[complex]] = []

    @property
    def polygons(self) -> list[TilePolygon]:
        return list(self._collision.get(self.data))

    @property
    def outlines(self) -> list[list[complex]]:
        if self._seen != (polygons := self.polygons):
            self._outlines = [outline_of(each, catalog_of(self._tools.tiles).grid) for each in polygons]
            self._seen = polygons
            self.point = None
        return self._outlines

    def snapped(self, point: complex) -> complex:
        size = catalog_of(self._tools.tiles).grid.size
        across, down = (side / self.divisions if self.divisions else 1 for side in (size.real, size.imag))
        point += size / 2
        return complex(round(point.real / across) * across, round(point.imag / down) * down) - size / 2

    def add_point(self, point: complex, reach: float) -> None:
        """Add a point to the new polygon. A point within `reach` of the first closes it."""
        draft = self.draft = self.draft or []
        if len(draft) > 2 and abs(point - draft[0]) <= reach:
            self.finish()
        elif (point := self.snapped(point)) not in draft:
            draft.append(point)

    def finish(self) -> None:
        draft = self.draft
        self.draft = None
        if draft:
            self._store([*self.polygons, TilePolygon(_pairs(draft))])

    def grab(self, point: complex, reach: float) -> bool:
        near = [
            (abs(each - point), which, at)
            for which, outline in enumerate(self.outlines)
            for at, each in enumerate(outline)
        ]
        self.point = min(near)[1:] if near and min(near)[0] <= reach else None
        return self.point is not None

    def insert(self, point: complex, reach: float) -> None:
        """Insert a point into the nearest edge, if one is within `reach`."""
        near = []
        for which, outline in enumerate(self.outlines):
            for at, (start, end) in enumerate(zip(outline, outline[1:] + outline[:1], strict=True)):
                foot = start + (end - start) * min(max(dot(point - start, end - start) / abs(end - start) ** 2, 0), 1)
                near.append((abs(foot - point), which, at + 1, foot))
        if near and (best := min(near, key=lambda each: each[0]))[0] <= reach:
            self._outlines[best[1]].insert(best[2], best[3])
            self.point = best[1:3]

    def drag(self, point: complex, *, merge: object = None) -> None:
        """Move the selected point, unless the polygon would then cross itself."""
        outlines = self.outlines
        if self.point and (point := self.snapped(point)) not in outlines[self.point[0]]:
            moved = list(outlines[self.point[0]])
            moved[self.point[1]] = point
            try:
                polygon = replace(self.polygons[self.point[0]], points=_pairs(moved))
            except ValueError:
                return
            self._replace(self.point[0], polygon, moved, merge)

    def delete_point(self) -> None:
        """Delete the selected point, or the whole polygon if it is a triangle."""
        outlines = self.outlines
        if self.point is None:
            return
        which, at = self.point
        if len(rest := outlines[which][:at] + outlines[which][at + 1 :]) < 3:
            return self._store([each for number, each in enumerate(self.polygons) if number != which])
        self._replace(which, replace(self.polygons[which], points=_pairs(rest)), rest, None)
        self.point = None

    def _replace(self, which: int, polygon: TilePolygon, outline: list[complex], merge: object) -> None:
        self._store([polygon if at == which else each for at, each in enumerate(self.polygons)], merge)
        self._outlines[which] = outline
        self._seen = self.polygons

    def _store(self, polygons: list[TilePolygon], merge: object = None) -> None:
        self._tools.set_property([self.data], self._collision, tuple(polygons), merge=merge)


def set_one_way(tools: TileSetTools, tiles: list[TileData], collision: Collision, one_way: bool) -> None:
    turned = {data: tuple(replace(each, one_way=one_way) for each in collision.get(data)) for data in tiles}
    tools.set_values(turned, collision)


def outline_of(polygon: TilePolygon, grid: TileGrid) -> list[complex]:
    return list(grid.outline) if polygon.points == FULL else [complex(*point) for point in polygon.points]


def picture_place(source: TileSource, data: TileData, grid: TileGrid) -> tuple[complex, complex]:
    """Return the top-left corner and the size of a tile's picture."""
    own = tiles_of(source)
    cutout = own.cutout(data.atlas_coords, own.get(data.atlas_coords).span)
    size = complex(*own.drawn_size(cutout, source.display_size))
    corner = complex(*source.offset) - complex(*data.texture_origin) - size / 2
    return corner + (size - grid.size).conjugate() / 2 * (source.align == "bottom_left"), size


def _pairs(points: list[complex]) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]
