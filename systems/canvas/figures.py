"""Drawings and text on the canvas. Each is one item, which becomes an instance for each patch after the sort."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.arrays import Array, spread
from mainframe_ecs.components.canvas.figures import Figure, Patch, Words, bounds_of, white
from mainframe_ecs.components.texture import Cutout, Texture
from mainframe_ecs.systems.canvas.frame import FORM_SHIFT, HOLE_SHIFT, PICTURE, Frame
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.shot import Shot
from mainframe_ecs.systems.transforms import Transforms


@dataclass(slots=True)
class _Drawn:
    version: int
    zoom: float | None  # None if it has no text, and so looks right at any
    patches: list[Patch]
    bounds: Bounds
    pictures: Array | None = None  # as bytes


class Figures:
    def __init__(self, items: Items, pictures: Pictures, transforms: Transforms) -> None:
        self._items, self._pictures, self._transforms = items, pictures, transforms
        self._drawn: dict[Figure, _Drawn] = {}
        self._key: object = None
        self._written: object = None
        self._zooms = np.zeros(0)
        self.new_textures: list[Texture] = []
        self.redrawn = self.version = 0

    def update(self, shot: Shot) -> None:
        """Lay out the figures that changed, and the text whose size on screen did."""
        items, self.redrawn, self.new_textures = self._items, 0, []
        if not items.figures and not self._drawn:
            return
        zooms = np.ones(len(items.figures))
        for canvas, slots in items.canvases:
            here = (items.figure_slots >= slots.start) & (items.figure_slots < slots.stop)
            zooms[here] = abs(shot.views[canvas].to_screen.determinant) if canvas in shot.views else 1
        zooms = (
            np.sqrt(zooms * np.abs(self._transforms.of(items.indices[items.figure_slots]).determinant))
            .round(9)
            .clip(1e-6)
        )
        if self._key == (items.slots_version, Figure._latest) and np.array_equal(zooms, self._zooms):
            return
        drawn = {
            figure: self._current(figure, zoom) for figure, zoom in zip(items.figures, zooms.tolist(), strict=True)
        }
        self._drawn, self._zooms, self._key = drawn, zooms, (items.slots_version, Figure._latest)
        self.version += bool(self.redrawn)

    def textures(self) -> Iterator[Texture]:
        return (patch.texture or white() for drawn in self._drawn.values() for patch in drawn.patches)

    def write(self, frame: Frame) -> bool:
        """Upload their pictures if anything about them differs. Returns whether it did."""
        items, pictures = self._items, self._pictures
        if not items.figures or self._written == (key := (items.slots_version, self.version, pictures.layout)):
            return False
        moved = not isinstance(self._written, tuple) or self._written[2] != pictures.layout
        everything = [self._drawn[figure] for figure in items.figures]
        for drawn in everything:
            if moved or drawn.pictures is None:
                drawn.pictures = self._as_pictures(drawn.patches).view(np.uint8)
        table = np.concatenate([drawn.pictures for drawn in everything if drawn.pictures is not None]).view(PICTURE)
        frame.writes.append(("pictures", pictures.first_figure, table))
        self._counts = np.array([len(drawn.patches) for drawn in everything])
        self._firsts = np.cumsum(self._counts) - self._counts
        self.bounds, self._written = np.array([drawn.bounds for drawn in everything]), key
        return True

    def expand(self, instances: Array, sources: Array, edges: list[int]) -> tuple[Array, list[int], int]:
        """Repeat each figure's instance for its patches. Also returns the runs' new edges, and how many showed."""
        slots = self._items.figure_slots
        at = self._items.is_figure.take(sources, mode="clip").nonzero()[0]
        number = slots.searchsorted(sources[at])
        counts, grown_by = self._counts[number], np.append(0, np.cumsum(self._counts[number] - 1))
        starts, parts = at + grown_by[:-1], np.ones(len(sources), np.intp)
        parts[at] = counts
        instances = instances.view(np.complex128).repeat(parts).view(instances.dtype)
        instances["picture"][spread(starts, counts)[1]] = spread(self._firsts[number], counts)[1]
        return instances, (edges + grown_by[at.searchsorted(edges)]).tolist(), len(at)

    def _current(self, figure: Figure, zoom: float) -> _Drawn:
        parts, drawn = figure._parts(), self._drawn.get(figure)
        if drawn and drawn.version == figure._version and drawn.zoom in (None, zoom):
            return drawn
        patches = [patch for part in parts for patch in (part.patches(zoom) if isinstance(part, Words) else [part])]
        self.redrawn += 1
        self.new_textures += [patch.texture or white() for patch in patches]
        has_text = any(isinstance(part, Words) for part in parts)
        return _Drawn(
            figure._version, zoom if has_text else None, patches, bounds_of(list(patches)) or Bounds(0, 0, 0, 0)
        )

    def _as_pictures(self, patches: list[Patch]) -> Array:
        pictures = self._pictures.cut([Cutout(patch.texture or white(), patch.region) for patch in patches])
        if patches:
            corner, across, down = np.array([patch[:3] for patch in patches]).T
            pictures["centre"], pictures["across"], pictures["down"] = corner + (across + down) / 2, across, down
            pictures["color"] = [patch.color for patch in patches]
            pictures["page"] |= np.array(
                [p.form << FORM_SHIFT | round(p.hole * 0xFFFF) << HOLE_SHIFT for p in patches], np.uint32
            )
        return pictures
