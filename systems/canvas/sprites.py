"""Sprites on the canvas: their looks, their instances, and which of them the view can see."""

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, Scratch, as_complex, pick
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.reel import Reel
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.frame import CORNERED, FIT, FLIP_H, FLIP_V, Frame
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.shot import Shot
from mainframe_ecs.systems.transforms import Transforms

_BOTH_AXES = 0x0101  # two true bools, read as one uint16
_NOWHERE = complex(-np.inf, -np.inf)


def _same(before: Array, now: Array) -> bool:
    return before[:16].tobytes() == now[:16].tobytes() and (
        len(before) == len(now) < 16 or np.array_equal(before.view(np.int64), now.view(np.int64))
    )


class Sprites:
    """Arrays go by slot, and include the layers' slots, which are never shown here."""

    def __init__(self, store: Store, items: Items, pictures: Pictures) -> None:
        self._store, self._items, self._pictures = store, items, pictures
        self._transforms, self._reel = store.service(Transforms), store.service(Reel)
        self._flipbooks, self._stills = store.versions(AnimatedSprite), store.versions(Sprite)
        self._scratch = Scratch()
        self._fit_key = self._axes_key = self._place_key = object()
        self._cull_key: object = None
        self._pictures_seen = -1
        self._places, self._spare = np.zeros(0, np.complex64), "a"
        self.shown = np.zeros(0, np.intp)  # the slots in view, ascending

    def update_looks(self, frame: Frame, figures: Array | None, *, refigured: bool) -> None:
        """`figures` are the boxes of the figures, which are culled and placed just as sprites are."""
        items, transforms = self._items, self._transforms
        shapes = self._flipbooks.of("frames", "centered", "offset"), self._stills.of("centered", "offset")
        key = items.flags_version, items.visible_version, self._pictures.version, shapes
        refitted = key != self._fit_key
        if refitted:
            self._fit(frame)
            self._fit_key = key
        if refitted or self._axes_key != transforms.axes_version:
            self._turn(frame, everything=refitted)
            self._axes_key = transforms.axes_version
        if figures is not None and (refitted or refigured):
            slots, (low, high) = items.figure_slots, figures.view(np.complex128).T
            self._own_centres[slots], self._own_halves[slots] = (low + high) / 2, (high - low) / 2
            self._drawn[slots] = items.visible[slots] & (high != low)
            self._place_boxes(slots, transforms.of(items.indices[slots]))
            self._cull_key = None

    def update_instances(self, instances: Array, shot: Shot, anchors: dict[int, complex]) -> bool:
        """Fill the slots' instances and cull them. Returns whether what is shown differs from last time."""
        items, changed = self._items, False
        if (key := (shot.version, anchors, items.slots_version)) != self._place_key:
            # Often only the camera has moved, so the new places go beside the old to be compared with them.
            before, self._spare = self._places, "b" if self._spare == "a" else "a"
            self._places, origins = (
                self._scratch(f"places {self._spare}", len(items), np.complex64),
                pick(shot.origins, items.rows),
            )
            for canvas, part in items.canvases:
                np.subtract(origins[part], anchors.get(canvas, 0), out=self._places[part], casting="same_kind")
            changed = self._pictures_seen < items.slots_version or not _same(before, self._places)
            if changed:
                instances["place"] = self._places
            self._place_key = key
        for column, slots in items.columns:
            cel = ("_cel",) if column.kind is AnimatedSprite else ()
            if max(column.versions.of("flip_h", "flip_v", *cel), items.slots_version) > self._pictures_seen:
                codes = column.read("_cel").view(np.uint32) if cel else np.uint32(0)
                for name, bit in (("flip_h", FLIP_H), ("flip_v", FLIP_V)):
                    if column.read(name).any():
                        codes = codes | column.read(name) * np.uint32(bit)
                instances["picture"][slots], changed = codes, True
        self._pictures_seen = max(self._flipbooks.latest, self._stills.latest, items.slots_version)
        if not (items.columns or items.figures):
            changed, self.shown, self._cull_key = changed or len(self.shown) > 0, self.shown[:0], None
        elif (cull_key := (key, self._fit_key, self._axes_key, shot.views)) != self._cull_key:
            shown = self._cull(shot, anchors)
            changed = changed or not np.array_equal(shown, self.shown)
            self.shown, self._cull_key = shown, cull_key
        return changed

    def _cull(self, shot: Shot, anchors: dict[int, complex]) -> Array:
        count = len(self._items)
        away = np.add(self._places, self._centres, out=self._scratch("away", count, np.complex64))
        for canvas, slots in self._items.canvases:
            if canvas not in shot.views:
                away[slots] = -_NOWHERE
                continue
            (left, top, right, bottom), part = shot.views[canvas].bounds, away[slots]
            part -= np.complex64(complex(left + right, top + bottom) / 2 - anchors[canvas])
            np.abs(part.view(np.float32), out=part.view(np.float32))
            part -= np.complex64(complex(right - left, bottom - top) / 2)
        inside = np.less(away.view(np.float32), self._halves.view(np.float32), out=self._scratch("in", 2 * count, bool))
        seen = inside.view(np.uint16) == _BOTH_AXES
        return self._scratch.ramp(count) if seen.all() else seen.nonzero()[0]

    def _fit(self, frame: Frame) -> None:
        items, pictures = self._items, self._pictures
        fits, sizes = np.zeros(len(items), FIT), np.zeros(len(items), np.complex64)
        stills = 0
        for column, slots in items.columns:
            self._store.require_valid(column, "offset")
            fits["offset"][slots] = as_complex(column.read("offset"))
            fits["flags"][slots] = ~column.read("centered") * CORNERED
            if column.kind is AnimatedSprite:
                fits["first_picture"][slots] = pictures.first_cel
                sizes[slots] = self._reel.largest.take(column.read("_clip"))
            else:
                rows = np.arange(stills, stills := stills + column.table.count)
                fits["first_picture"][slots], sizes[slots] = (pictures.first_sprite + rows, pictures.sprite_sizes[rows])
        self._drawn = items.visible & (sizes != 0)
        self._own_centres = fits["offset"] + sizes / 2 * (fits["flags"] == CORNERED)
        self._own_halves = sizes / 2
        self._centres, self._halves = (
            self._own_centres,
            np.where(self._drawn, self._own_halves, np.complex64(_NOWHERE)),
        )
        fits["flags"] |= items.flags
        fits["first_picture"][items.figure_slots] = pictures.first_figure
        frame.writes.append(("fits", 0, fits))

    def _turn(self, frame: Frame, *, everything: bool) -> None:
        items, transforms = self._items, self._transforms
        if everything:
            self._turned = np.isin(items.indices, transforms.turned).nonzero()[0]
            if len(self._turned):
                self._centres = self._own_centres.copy()
        slots = self._turned
        if not everything and not len(slots):
            return
        first, stop = (0, len(items)) if everything else (int(slots[0]), int(slots[-1]) + 1)
        axes = np.empty((stop - first, 2), np.complex64)
        axes[:, 0], axes[:, 1], _ = transforms.of(items.indices[first:stop])
        frame.writes.append(("axes", first, axes))
        self._place_boxes(slots, Affine(axes[slots - first, 0], axes[slots - first, 1], 0))

    def _place_boxes(self, slots: Array, turn: Affine) -> None:
        self._centres[slots] = turn.turn(self._own_centres[slots])
        self._halves[slots] = np.where(self._drawn[slots], turn.reach(self._own_halves[slots]), _NOWHERE)
