"""The outlines of a whole scene. An edit remakes only those of what it touched, and a view takes only those in it."""

import numpy as np

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array, cross, dot, grown
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.outlines import Outline, outlines_of
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.world.world import store_of

_SLOT = np.dtype([("entity", np.int64), ("space", np.intp), ("centre", complex), ("reach", float)])
_MOST_SHOWN = 600  # more outlines than this would hide the scene, so they wait for a closer view
_OPACITY = 170


class OutlineIndex:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._store = store_of(document.world)
        self._slots = np.zeros(0, _SLOT)  # a free one has a reach of NaN
        self._outlines: list[tuple[Outline, Array, Array]] = []  # by slot, with its lines' ends and their colours
        self._free: list[int] = []
        self._slots_of: dict[int, list[int]] = {}
        self._known = 0  # the editor despawns nothing, so each index from this one on is a new entity
        self._drawn: tuple[object, tuple[Array, Array] | None] = None, None

    def lines(self, view: Bounds, pose: object = None) -> tuple[Array, Array] | None:
        """Return the ends of the lines in a part of the world, and their colours. `pose` is that of a preview."""
        if self._drawn[0] != (key := (view, pose, self.document.history.version, self._store.ids.end)):
            slots, placed = self._near(view)
            self._drawn = key, self._lines_of(slots, placed) if len(slots) <= _MOST_SHOWN else None
        return self._drawn[1]

    def at_point(self, point: complex, grab: float) -> tuple[list[int], list[int]]:
        """Return the entities with a line within `grab` of a point, and those around it, the smallest first."""
        slots, placed = self._near(Bounds(point.real, point.imag, point.real, point.imag).padded(grab * (1 + 1j)))
        on_line = []
        around = []
        for at in np.argsort(self._slots["reach"][slots], kind="stable").tolist():
            outline, ends, _ = self._outlines[slots[at]]
            if not self._shows(entity := int(self._slots["entity"][slots[at]])):
                continue
            starts, stops = (Affine(*(each[at] for each in placed))(ends) - point).T
            along = stops - starts
            nearest = starts + along * (dot(-starts, along) / np.maximum(abs(along) ** 2, 1e-12)).clip(0, 1)
            if abs(nearest).min() <= grab:
                on_line.append(entity)
            elif outline.is_solid and abs(np.arctan2(cross(starts, stops), dot(starts, stops)).sum()) > 1.5 * np.pi:
                around.append(entity)
        return on_line, around

    def _lines_of(self, slots: Array, placed: Affine) -> tuple[Array, Array] | None:
        shown = np.array(list(map(self._shows, self._slots["entity"][slots].tolist())), bool)
        if not (own := [self._outlines[slot] for slot in slots[shown].tolist()]):
            return None
        counts = [len(ends) for _, ends, _ in own]
        spread = Affine(*(each[shown].repeat(counts)[:, None] for each in placed))
        return spread(np.concatenate([ends for _, ends, _ in own])), np.concatenate([colors for _, _, colors in own])

    def _shows(self, entity: int) -> bool:
        """What is deleted is hidden too. What is on a canvas layer has its outlines only while it is selected."""
        items = self._store.service(Items)
        return items.of(entity & INDEX)[0] and not items.canvas_of(entity & INDEX)

    def _near(self, view: Bounds) -> tuple[Array, Affine]:
        """Return the slots of the outlines that may reach into a box, and their transforms to the world."""
        self._follow()
        self._store.service(Items).update()
        slots = self._slots[: len(self._outlines)]
        transforms = current_transforms(self._store)
        centres = slots["centre"]
        reaches = slots["reach"]
        if (axes := transforms.axes) is not None:
            x, y = (each.take(slots["space"]) for each in axes)
            centres = x * centres.real + y * centres.imag
            reaches = reaches * (abs(x.real) + abs(x.imag) + abs(y.real) + abs(y.imag))
        middle = complex(view.left + view.right, view.top + view.bottom) / 2
        away = centres + transforms.origins.take(slots["space"]) - middle
        is_near = abs(away.real) - reaches <= view.right - middle.real
        is_near &= abs(away.imag) - reaches <= view.bottom - middle.imag
        near = is_near.nonzero()[0]
        return near, Affine(*np.broadcast_arrays(*transforms.of(slots["space"][near])))

    def _follow(self) -> None:
        ids = self._store.ids
        touched = self.document.history.touched
        for entity in [*touched, *ids.live[self._known : ids.end].tolist()]:
            if entity > 0:
                self._remake(entity)
        touched.clear()
        self._known = ids.end

    def _remake(self, entity: int) -> None:
        for slot in self._slots_of.pop(entity, ()):
            self._slots["reach"][slot] = np.nan
            self._free.append(slot)
        for outline in outlines_of(self.document, entity, is_selected=False):
            if not (pieces := [np.array([path[:-1], path[1:]], complex).T for path in outline.paths if len(path) > 1]):
                continue
            ends = np.concatenate(pieces)
            entry = outline, ends, np.full((len(ends), 4), (*outline.color, _OPACITY), np.uint8)
            slot = self._free.pop() if self._free else len(self._outlines)
            self._outlines[slot : slot + 1] = [entry]
            if slot >= len(self._slots):
                self._slots = grown(self._slots, 2 * slot + 16)
            centre = ends.mean()
            self._slots[slot] = entity, outline.space & INDEX, centre, abs(ends - centre).max()
            self._slots_of.setdefault(entity, []).append(slot)
