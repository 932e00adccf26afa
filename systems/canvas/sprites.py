"""Sprites on the canvas: their looks, their instances, and which of them the view can see."""

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, Scratch, as_complex, compact, pick
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.frame import CORNERED, FIT, FLIP_H, FLIP_V, Frame
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.shot import Shot
from mainframe_ecs.systems.transforms import Transforms

_BOTH_AXES = 0x0101  # two true bools, read as one uint16
_NOWHERE = complex(-np.inf, -np.inf)
_CULLED_AT_ONCE = 1 << 15  # their temporaries stay in the CPU's cache


def _same(before: Array, now: Array) -> bool:
    return before[:16].tobytes() == now[:16].tobytes() and (
        len(before) == len(now) < 16 or np.array_equal(before.view(np.int64), now.view(np.int64))
    )


class Sprites:
    """Arrays go by slot, and include the layers' slots, which are never shown here."""

    def __init__(self, store: Store, items: Items, pictures: Pictures, scratch: Scratch) -> None:
        self._store, self._items, self._pictures, self._scratch = store, items, pictures, scratch
        self._transforms, self._animations = store.service(Transforms), store.service(AnimationTable)
        self._flipbooks, self._stills = store.versions(AnimatedSprite), store.versions(Sprite)
        self._fit_key = self._axes_key = self._place_key = object()
        self._cull_key: object = None
        self._pictures_seen = -1
        self._places = np.zeros(0, np.complex64)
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
            self._places, origins = self._scratch("places", len(items), np.complex64), pick(shot.origins, items.rows)
            for canvas, part in items.canvases:
                np.subtract(origins[part], anchors.get(canvas, 0), out=self._places[part], casting="same_kind")
            # Often only the camera has moved.
            changed = self._pictures_seen < items.slots_version or not _same(instances["place"], self._places)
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
        seen = self._scratch("seen", len(self._items), bool)
        for canvas, slots in self._items.canvases:
            if canvas not in shot.views:
                seen[slots] = False
                continue
            left, top, right, bottom = shot.views[canvas].bounds
            middle = np.complex64(complex(left + right, top + bottom) / 2 - anchors[canvas])
            for start in range(slots.start, slots.stop, _CULLED_AT_ONCE):
                part = slice(start, min(start + _CULLED_AT_ONCE, slots.stop))
                away = self._scratch("away", part.stop - start, np.complex64)
                np.add(self._places[part], self._centres[part], out=away)
                away -= middle
                np.abs(away.view(np.float32), out=away.view(np.float32))
                away -= np.complex64(complex(right - left, bottom - top) / 2)
                away -= self._halves[part]
                np.equal((away.view(np.float32) < 0).view(np.uint16), _BOTH_AXES, out=seen[part])
        return self._scratch.ramp(len(seen)) if seen.all() else seen.nonzero()[0]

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
                sizes[slots] = self._animations.largest.take(column.read("_clip"))
            else:
                rows = np.arange(stills, stills := stills + column.table.count)
                fits["first_picture"][slots], sizes[slots] = (pictures.first_sprite + rows, pictures.sprite_sizes[rows])
        self._drawn = items.visible & (sizes != 0)
        self._own_centres = fits["offset"] + sizes / 2 * (fits["flags"] == CORNERED)
        self._own_halves = sizes / 2
        self._halves = np.where(self._drawn, self._own_halves, np.complex64(_NOWHERE))
        if not items.figures and self._transforms.axes is None:  # nothing will write to the boxes
            self._halves, self._own_centres = compact(self._halves), compact(self._own_centres)
            self._own_halves = self._halves
        self._centres = self._own_centres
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
        if len(slots):
            self._place_boxes(slots, Affine(axes[slots - first, 0], axes[slots - first, 1], 0))

    def _place_boxes(self, slots: Array, turn: Affine) -> None:
        self._centres[slots] = turn.turn(self._own_centres[slots])
        self._halves[slots] = np.where(self._drawn[slots], turn.reach(self._own_halves[slots]), _NOWHERE)
