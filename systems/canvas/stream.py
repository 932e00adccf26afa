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
    def __init__(self, items: Items, transforms: Transforms, scratch: Scratch) -> None:
        self._items, self._transforms, self._scratch = items, transforms, scratch
        self._candidates = np.zeros(0, INSTANCE)
        self._slots_version = -1
        self._states: Array | None = None
        self._z: Array | None = None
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
        self._count = end
        for (_, drawing), span, look in zip(layers, self.spans, first_looks, strict=True):
            self._candidates[span] = drawing.instances
            if drawing.loose is None:
                self._candidates["look"][span] = look
            else:
                self._candidates["look"][span] += np.uint32(look)
        self._runs = [
            self._by_candidate(f"run {depth}", level.run, layers) if len(level.sorters) > 1 else None
            for depth, level in enumerate(items.levels)
        ]
        self._set_z(layers)
        self._set_states(layers)

    def runs(self, sources: Array) -> tuple[list[int], list[int]]:
        """The edges of the stream's runs of one state, and their states. A layer's own draw is ~ its number."""
        if self._states is None or not len(sources):
            return [0, len(sources)], [0]
        states = gather(self._states, sources, self._scratch("stream states", len(sources), np.int32))
        starts = [0, *((states[1:] != states[:-1]).nonzero()[0] + 1).tolist()]
        return [*starts, len(sources)], states[starts].tolist()

    def _by_candidate(self, name: str, by_slot: Array, layers: Layers) -> Array:
        """Each tile takes its layer's value."""
        values = self._scratch(name, self._count, np.int64)
        values[: len(by_slot)] = by_slot
        for (slot, _), span in zip(layers, self.spans, strict=True):
            values[span] = by_slot[slot]
        return values

    def _set_z(self, layers: Layers) -> None:
        """Each canvas's z is lifted above all of the one before. It is None if all tie."""
        items, self._z = self._items, None
        raised = [(span, each.loose.z) for (_, each), span in zip(layers, self.spans, strict=True) if each.loose]
        if len(items.canvases) == 1 and not items.z.any() and not any(np.any(z) for _, z in raised):
            return
        self._z = z = self._by_candidate("z", items.z, layers)
        for span, own in raised:
            z[span] += own
        np.clip(z, -MAX_Z, MAX_Z, out=z)
        for number, (_, slots) in enumerate(items.canvases[1:], 1):
            tiles = [
                span for (slot, _), span in zip(layers, self.spans, strict=True) if slots.start <= slot < slots.stop
            ]
            for rows in (slots, *tiles):
                z[rows] += number * (2 * MAX_Z + 1)

    def _set_states(self, layers: Layers) -> None:
        items, self._states = self._items, None
        if items.state_numbers is None and all(drawing.loose for _, drawing in layers):
            return
        self._states = self._scratch("states", self._count, np.int32)
        self._states[: len(items)] = 0 if items.state_numbers is None else items.state_numbers
        for number, ((slot, drawing), span) in enumerate(zip(layers, self.spans, strict=True)):
            self._states[span] = items.state_of(slot) if drawing.loose else ~number

    def build(self, shown: Array, layers: Layers, origins: Array) -> tuple[Array, Array]:
        """The instances in order, and the candidate that each is."""
        scratch, levels = self._scratch, self._items.levels
        sources = self._in_tree_order(shown, layers)
        count = len(sources)
        are_all = count == self._count and not layers  # and as they lie, so nothing need be gathered
        for number in range(max(len(levels), 1)):
            keys = []
            if self._z is not None and number >= len(levels) - 1:
                keys.append(gather(self._z, sources, scratch("z keys", count, np.int64)))
            if levels:
                if (runs := self._runs[number]) is not None:
                    keys.append(gather(runs, sources, scratch("run keys", count, np.int64)))
                heights = self._heights(levels[number], len(levels) - number, layers, origins)
                keys.append(y_keys(heights if are_all else gather(heights, sources, scratch("y", count, np.float64))))
            if keys and (order := sort_by(keys, scratch)) is not None:
                if are_all and len(levels) <= 1:
                    sources = order
                else:
                    sources, are_all = gather(sources, order, scratch(f"sorted {number % 2}", count, np.intp)), False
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
        heights = self._scratch("heights", self._count, np.float64)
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
