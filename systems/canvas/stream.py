"""The frame's instances in draw order: by canvas and z, then by tree order, with y-sorted lists sorted inside it.

All the candidates lie in one array: the items' slots, and after them each layer's tiles. A frame picks its
sources from it in tree order, sorts those once for each depth of y-sorting, and gathers the instances.
"""

import numpy as np

from mainframe_ecs.components.arrays import Array, Scratch, dot, grown
from mainframe_ecs.components.canvas.item import MAX_Z
from mainframe_ecs.systems.canvas.frame import INSTANCE
from mainframe_ecs.systems.canvas.items import Items, SortLevel
from mainframe_ecs.systems.canvas.layers import LayerDrawing
from mainframe_ecs.systems.canvas.ordering import gather, sort_by, y_keys
from mainframe_ecs.systems.transforms import Transforms

Layers = list[tuple[int, LayerDrawing]]  # each with its slot, in order


class Stream:
    def __init__(self, items: Items, transforms: Transforms) -> None:
        self._items, self._transforms = items, transforms
        self._scratch = Scratch()
        self._candidates = np.zeros(0, INSTANCE)
        self._slots_version = -1
        self._states: Array | None = None
        self.spans: list[slice] = []  # where each layer's tiles are among the candidates

    def item_instances(self) -> Array:
        items = self._items
        if self._slots_version != items.slots_version:
            self._reserve(len(items))
            self._candidates["look"][: len(items)] = self._scratch.ramp(len(items))
            self._slots_version = items.slots_version
        return self._candidates[: len(items)]

    def set_tiles(self, layers: Layers, first_looks: list[int]) -> None:
        """Call this when any layer's instances changed, or the items' order did."""
        items, end = self._items, len(self._items)
        self.spans = [slice(end, end := end + len(drawing.instances)) for _, drawing in layers]
        self._reserve(end)
        self._z = self._scratch("z", end, np.int64)
        self._runs = [self._scratch(f"run {depth}", end, np.int64) for depth in range(len(items.levels))]
        self._z[: len(items)] = items.z
        for runs, level in zip(self._runs, items.levels, strict=True):
            runs[: len(items)] = level.run
        for (slot, drawing), span, look in zip(layers, self.spans, first_looks, strict=True):
            self._candidates[span], self._z[span] = drawing.instances, items.z[slot]
            if drawing.loose is None:
                self._candidates["look"][span] = look
            else:
                self._candidates["look"][span] += np.uint32(look)
                self._z[span] += drawing.loose.z
            for runs in self._runs:
                runs[span] = runs[slot]
        np.clip(self._z, -MAX_Z, MAX_Z, out=self._z)
        self._set_states(layers, end)
        self._uneven_z = bool(end and self._z.min() != self._z.max())
        self._uneven_runs = [bool(end and runs[0] != runs[len(items) - 1]) for runs in self._runs]

    def runs(self, sources: Array) -> tuple[list[int], list[int]]:
        """The edges of the stream's runs of one state, and their states. A layer's own draw is ~ its number."""
        if self._states is None or not len(sources):
            return [0, len(sources)], [0]
        states = gather(self._states, sources, self._scratch("stream states", len(sources), np.int32))
        starts = [0, *((states[1:] != states[:-1]).nonzero()[0] + 1).tolist()]
        return [*starts, len(sources)], states[starts].tolist()

    def _set_states(self, layers: Layers, end: int) -> None:
        """Also lifts each canvas's z above all of the one before."""
        items, self._states = self._items, None
        if items.state_numbers is None and all(drawing.loose for _, drawing in layers):
            return
        self._states = self._scratch("states", end, np.int32)
        self._states[: len(items)] = 0 if items.state_numbers is None else items.state_numbers
        for number, ((slot, drawing), span) in enumerate(zip(layers, self.spans, strict=True)):
            self._states[span] = items.state_of(slot) if drawing.loose else ~number
        for number, (_, slots) in enumerate(items.canvases[1:], 1):
            tiles = [
                span for (slot, _), span in zip(layers, self.spans, strict=True) if slots.start <= slot < slots.stop
            ]
            for rows in (slots, *tiles):
                self._z[rows] += number * (2 * MAX_Z + 1)

    def build(self, shown: Array, layers: Layers, origins: Array) -> tuple[Array, Array]:
        """The instances in order, and the candidate that each is."""
        scratch, levels = self._scratch, self._items.levels
        sources = self._in_tree_order(shown, layers)
        count = len(sources)
        for number in range(max(len(levels), 1)):
            keys = []
            if self._uneven_z and number >= len(levels) - 1:
                keys.append(gather(self._z, sources, scratch("z keys", count, np.int64)))
            if levels:
                if self._uneven_runs[number]:
                    keys.append(gather(self._runs[number], sources, scratch("run keys", count, np.int64)))
                heights = self._heights(levels[number], len(levels) - number, layers, origins)
                keys.append(y_keys(gather(heights, sources, scratch("y", count, np.float64)), scratch))
            if keys and (order := sort_by(keys, scratch)) is not None:
                sources = gather(sources, order, scratch(f"sorted {number % 2}", count, np.intp))
        return gather(self._candidates, sources, scratch("stream", count, INSTANCE)), sources

    def _in_tree_order(self, shown: Array, layers: Layers) -> Array:
        if not layers:
            return shown
        ramp = self._scratch.ramp(self.spans[-1].stop)
        cuts = [0, *shown.searchsorted([slot for slot, _ in layers]).tolist(), len(shown)]
        parts = [shown[: cuts[1]]]
        for number, span in enumerate(self.spans, 1):
            parts += [ramp[span], shown[cuts[number] : cuts[number + 1]]]
        return np.concatenate(parts, out=self._scratch("sources", sum(map(len, parts)), np.intp))

    def _heights(self, level: SortLevel, depth: int, layers: Layers, origins: Array) -> Array:
        """Each candidate's y-sort key: its entry's height in the space of the entity that sorts it."""
        items, count = self._items, len(self._items)
        heights = self._scratch("heights", len(self._z), np.float64)
        if items.sorts_by_ancestors or not isinstance(items.rows, slice) or not level.sorters.all():
            entries = gather(origins, level.entry, self._scratch("entries", count, np.complex128))
        else:
            entries = origins[items.rows]
        down = level.downs(self._transforms)
        heights[:count] = entries.imag if down is None else dot(entries, down)
        for (slot, drawing), span in zip(layers, self.spans, strict=True):
            if drawing.loose is not None and items.y_sorted[slot] and items.depth[slot] == depth:
                steepness = dot(drawing.transform.y, 1j if down is None else down[slot])
                np.multiply(drawing.loose.y, steepness, out=heights[span])
                heights[span] += heights[slot]
            else:
                heights[span] = heights[slot]
        return heights

    def _reserve(self, count: int) -> None:
        if count > len(self._candidates):
            self._candidates = grown(self._candidates, Scratch.roomy(count))
