"""A layer's cells: square chunks in one array.

`cells[slot, y, x]` holds a cell's bits, and `records[slot]` describes that chunk. Slots `0 : count` are live.
A chunk's key is `(y << 32) + x` of its coordinates. Each write gives the chunk a version of its own.
A plane is an extra value for each cell, in an array like `cells` that exists only once it is used.
"""

import weakref
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_slice, grown, pick
from mainframe_ecs.components.tiles import cell_writes
from mainframe_ecs.components.tiles.blocks import parts_of
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.changes import DirtySlots, Journal, Watchers
from mainframe_ecs.components.tiles.grid import CellRange, range_around
from mainframe_ecs.components.tiles.hash_table import HashTable

_CACHED_CELLS = 1 << 16  # about what fits the CPU's cache
_MOST_LISTED = 1 << 14
EMPTY = np.uint64(EMPTY_BITS)
PLANE_DEFAULTS: dict[str, Any] = {"color": np.uint32(0xFFFF_FFFF), "hidden": np.False_, "terrain": np.uint32(0)}
# A chunk's record. The `Chunk` component shows these fields to games.
RECORD = np.dtype([("coords", np.int32, 2), ("used", np.int32), ("body", np.int32), ("version", np.int64)])


def key_of(x: Any, y: Any) -> Any:
    return (y << 32) + x


def coords_of(key: Any) -> tuple[Any, Any]:
    y = key + (1 << 31) >> 32
    return key - (y << 32), y


class ChunkPool:
    def __init__(self, edge: int, watchers: Watchers | None = None) -> None:
        self.edge = edge
        self.watchers = watchers or Watchers()
        self.count = 0
        self.is_dense = False  # whether empty chunks stay
        self.layout = 0  # the version at which chunks last came, went or moved
        self.slot_of: dict[int, int] = {}
        self.written_cells = array("q")  # addresses of lately written cells; any other change starts a new list
        self.drawn_codes: weakref.ref[Any] | None = None  # the `ChunkCodes` of the latest renderer
        self._clock = self._rebuilt_at = 0
        self._pending: list[int] = []  # cells that `set_one` wrote; their chunks get versions when someone asks
        self._dirty = DirtySlots()
        self._journal = Journal()
        self.slot_table = HashTable(-1, 2)  # what `slot_of` holds, for kernels
        self.cells = np.zeros((1, edge, edge), np.uint64)
        self.records = np.zeros(1, RECORD)
        self._keys = np.zeros(1, np.int64)
        self.planes: dict[str, Array] = {}
        self._is_shared = False
        self._flat = self.cells.reshape(-1).data
        self._extent: tuple[int, CellRange] | None = None
        self.watchers.notify()

    def copy(self) -> "ChunkPool":
        """Return a pool that shares its cells with this one until either is written."""
        twin = ChunkPool(self.edge)
        twin._clock = twin.layout = self.clock
        twin.count = self.count
        twin.is_dense = self.is_dense
        twin.cells = self.cells
        twin._flat = self._flat
        twin.records = self.records.copy()
        twin.records["body"] = 0
        twin._keys = self._keys.copy()
        twin.slot_of = self.slot_of.copy()
        twin.slot_table = self.slot_table.copy()
        for name, plane in self.planes.items():
            twin.planes[name] = plane.copy()
        twin._dirty.add(np.arange(self.count), self.count)
        self._is_shared = twin._is_shared = True
        return twin

    def empty(self, slots: Array) -> None:
        self.reserve(0)
        self.cells[slots] = EMPTY
        self.touch(slots)

    @property
    def clock(self) -> int:
        """The latest version."""
        self.flush_writes()
        return self._clock

    @property
    def versions(self) -> Array:
        self.flush_writes()
        return self.records["version"]

    @property
    def live_records(self) -> Array:
        self.flush_writes()
        return self.records[: self.count]

    def keys(self, slots: Any) -> Array:
        keys: Array = self._keys[slots]
        return keys

    def slots(self, keys: Array) -> Array:
        """Return the slot of each key, or -1."""
        found = self.slot_table.get(keys.astype(np.int64, copy=False).reshape(-1).view(np.uint64))
        return found.astype(np.intp).reshape(keys.shape)

    def chunk_range(self, cells: CellRange) -> CellRange:
        edge = self.edge
        return cells[0] // edge, cells[1] // edge, cells[2] // edge, cells[3] // edge

    @staticmethod
    def keys_in(chunks: CellRange) -> Array:
        """Return the keys of a range of chunks, row by row, whether the chunks exist or not."""
        return np.ravel(key_of(np.arange(chunks[0], chunks[2] + 1), np.arange(chunks[1], chunks[3] + 1)[:, None]))

    def extent(self) -> CellRange:
        """Return the cells of the smallest range of chunks that holds every chunk. The pool must not be empty."""
        if self._extent is None or self._extent[0] != self.layout:
            left, top, right, bottom = range_around(*self.live_records["coords"].T)
            edge = self.edge
            self._extent = self.layout, (left * edge, top * edge, (right + 1) * edge - 1, (bottom + 1) * edge - 1)
        return self._extent[1]

    def slots_in(self, chunks: CellRange) -> Array:
        """Return the live slots in a range of chunks, ascending. The cost follows the smaller of range and map."""
        left, top, right, bottom = chunks
        if right < left or bottom < top:
            return np.zeros(0, np.intp)
        if (right - left + 1) * (bottom - top + 1) * 8 > self.count or max(map(abs, chunks)) >> 31:
            x, y = self.live_records["coords"].T
            return np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
        slots = self.slots(self.keys_in(chunks))
        return np.sort(slots[slots >= 0])

    def chunks(self, slots: Array) -> Array:
        """Return the cells of some chunks. It is a view when the slots are consecutive."""
        return pick(self.cells, as_slice(slots))

    def batches(self, slots: Array, cells: int = _CACHED_CELLS) -> Iterator[Array]:
        """Split slots into groups small enough that work on them stays in the CPU's cache."""
        step = max(1, cells // self.edge**2)
        return (slots[start : start + step] for start in range(0, len(slots), step))

    # One cell

    def get_one(self, x: int, y: int) -> int:
        edge = self.edge
        slot = self.slot_of.get((y // edge << 32) + x // edge)
        return EMPTY_BITS if slot is None else self._flat[(slot * edge + y % edge) * edge + x % edge]

    def set_one(self, x: int, y: int, bits: int) -> None:
        edge = self.edge
        slot = self.slot_of.get(key := (y // edge << 32) + x // edge)
        if slot is None:
            if bits == EMPTY_BITS:
                return
            slot = int(self.create(np.array([key]))[0])
        at = (slot * edge + y % edge) * edge + x % edge
        if self._flat[at] != bits:
            if self._is_shared:
                self.reserve(0)
            self._flat[at] = bits
            if self.planes:
                for name, plane in self.planes.items():
                    if bits == EMPTY_BITS or name == "terrain":
                        plane.flat[at] = PLANE_DEFAULTS[name]
            if not self._pending:
                self.watchers.notify()
            self._pending.append(at)
            if len(self._pending) > _MOST_LISTED:
                self.flush_writes()

    def flush_writes(self) -> None:
        """Give versions to the chunks that `set_one` wrote."""
        if self._pending:
            addresses = np.fromiter(self._pending, np.int64, len(self._pending))
            self._pending = []
            self._touch_cells(addresses)

    # Scattered cells

    def addresses(self, x: Array, y: Array) -> Array:
        """Return each cell's index in the flattened pool, or a negative number where there is no chunk."""
        return cell_writes.addresses_of(self.slot_table, self.edge, np.asarray(x, np.int64), np.asarray(y, np.int64))

    def get_many(self, x: Array, y: Array) -> Array:
        addresses = self.addresses(x, y)
        return np.where(addresses >= 0, self.cells.take(addresses, mode="clip"), EMPTY)

    def set_many(self, x: Array, y: Array, bits: Array) -> None:
        """Write scattered cells. Where a cell is given twice, the later value wins."""
        self.reserve(0)
        addresses = self.addresses(x, y)
        if addresses.min(initial=0) < 0 and (wanted := (addresses < 0) & (bits != EMPTY)).any():
            self.create(np.unique(key_of(x[wanted] // self.edge, y[wanted] // self.edge)))
            addresses = self.addresses(x, y)
        changed = cell_writes.write_cells(self.cells.reshape(-1), addresses, bits.reshape(-1))
        if "terrain" in self.planes:
            self.planes["terrain"].flat[changed] = 0
        self._touch_cells(changed)

    def get_extra(self, name: str, x: Array, y: Array) -> Array:
        if name not in self.planes:
            return np.full(x.shape, PLANE_DEFAULTS[name])
        addresses = self.addresses(x, y)
        return np.where(addresses >= 0, self.planes[name].take(addresses, mode="clip"), PLANE_DEFAULTS[name])

    def set_extra(self, name: str, x: Array, y: Array, values: Array) -> None:
        """Write scattered values of one plane. Empty cells keep the plane's default."""
        if name not in self.planes and (values == PLANE_DEFAULTS[name]).all():
            return
        addresses = self.addresses(x, y)
        values = np.broadcast_to(values, x.shape)[addresses >= 0]
        addresses = addresses[addresses >= 0]
        changed = addresses[self.plane(name).take(addresses) != values]
        self.plane(name).flat[addresses] = values
        self._touch_cells(changed)

    def _touch_cells(self, addresses: Array) -> None:
        self._renew_versions(addresses, self.edge**2)
        if len(self.written_cells) + len(addresses) <= _MOST_LISTED:
            self.written_cells.frombytes(addresses.tobytes())
        else:
            self.written_cells = array("q")

    def plane(self, name: str) -> Array:
        if name not in self.planes:
            self.planes[name] = np.full(self.cells.shape, PLANE_DEFAULTS[name])
        return self.planes[name]

    # Blocks

    def get_block(self, left: int, top: int, width: int, height: int, plane: str | None = None) -> Array:
        source, default = (self.cells, EMPTY) if plane is None else (self.planes[plane], PLANE_DEFAULTS[plane])
        if not self.count:
            return np.full((height, width), default)
        block = np.empty((height, width), source.dtype)
        for at, inside, part in parts_of(block, left, top, self.edge):
            slots = self.slots(key_of(*at))
            if slots.max() < 0:
                part[...] = default
                continue
            band = max(_CACHED_CELLS // part[0].size, 1)
            for row in range(0, len(slots), band):
                part[row : row + band] = source[np.maximum(slots[row : row + band], 0), *inside]
            part[slots < 0] = default
        return block

    def set_block(self, left: int, top: int, block: Array) -> None:
        if not block.size:
            return
        self.reserve(0)
        if keys := cell_writes.chunks_needed(self.slot_table, self.edge, left, top, block):
            self.create(np.array(keys, np.int64))
        self.touch(cell_writes.write_block(self.slot_table, self.cells, self.planes.get("terrain"), left, top, block))

    # The life of chunks

    def create(self, keys: Array) -> Array:
        """Create empty chunks, and return their slots."""
        self.reserve(len(keys))
        new = slice(self.count, self.count + len(keys))
        self.cells[new] = EMPTY
        self.records[new] = 0
        self._keys[new] = keys
        self.records["coords"][new] = np.column_stack(coords_of(keys))
        self.count = new.stop
        slots = np.arange(new.start, new.stop)
        self._index_slots(slots)
        self.touch(slots)
        self._rearranged()
        return slots

    def touch(self, slots: Array) -> None:
        """Note that any of the cells of some chunks may have been written."""
        self._renew_versions(slots.astype(np.int64, copy=False), 1)
        self.written_cells = array("q")

    def _renew_versions(self, places: Array, places_in_a_chunk: int) -> None:
        slots = cell_writes.renew_versions(self.records["version"], self._clock, places, places_in_a_chunk)
        slots.sort()
        self._clock += len(slots)
        for name, plane in self.planes.items():
            plane[slots] = np.where(self.cells[slots] == EMPTY, PLANE_DEFAULTS[name], plane[slots])
        self._dirty.add(slots, self.count)
        self.watchers.notify()

    @property
    def is_dirty(self) -> bool:
        return self.clock != self._rebuilt_at

    def dirty_slots(self) -> Array:
        """Return the slots written since the last rebuild, ascending."""
        self.flush_writes()
        return self._dirty.merged(self.count)

    def take_dirty(self) -> Array:
        slots = self.dirty_slots()
        self._dirty = DirtySlots()
        self._rebuilt_at = self.clock
        self._journal.record(self.clock, self.keys(slots))
        return slots

    def free(self, slots: Array) -> None:
        """Drop chunks, and move the last ones into their slots. No chunk may be dirty."""
        self.reserve(0)
        keys = self.keys(slots)
        end = self.count - len(slots)
        for key in keys.tolist():
            del self.slot_of[key]
        self.slot_table.set(keys.view(np.uint64), np.full(len(keys), -1, np.int32))
        holes = slots[slots < end]
        movers = np.setdiff1d(np.arange(end, self.count), slots)
        for each in (self.cells, self.records, self._keys, *self.planes.values()):
            each[holes] = each[movers]
        self._index_slots(holes)
        self.count = end
        self._rebuilt_at = self._clock = self._clock + 1
        self._rearranged()
        self._journal.record(self.clock, keys)
        if 4 * self.count < len(self.cells) > 64:
            self._resize(2 * self.count + 1)

    def changed_since(self, clock: int) -> set[int] | None:
        """Return the keys of the chunks that may have changed since a value of `clock`, or None if any may have."""
        changed = self._journal.since(clock)
        slots = self.dirty_slots()
        return None if changed is None else changed.union(self.keys(slots[self.versions[slots] > clock]).tolist())

    def reserve(self, extra: int) -> None:
        """Make the cells this pool's own, with room for more chunks."""
        if self.count + extra > len(self.cells):
            # A large pool grows by an eighth, which keeps it under 10 bytes a cell.
            self._resize(max(self.count + extra, self.count + max(self.count // 8, min(self.count, 256))))
        elif self._is_shared:
            self._resize(len(self.cells))

    def _resize(self, capacity: int) -> None:
        self.cells = grown(self.cells[: self.count], capacity)
        self._is_shared = False
        self.records = grown(self.records[: self.count], capacity)
        self._keys = grown(self._keys[: self.count], capacity)
        self.planes = {name: grown(plane[: self.count], capacity) for name, plane in self.planes.items()}
        self._flat = self.cells.reshape(-1).data  # a memoryview reads one item several times faster than numpy
        self.watchers.notify()

    def _index_slots(self, slots: Array) -> None:
        """Enter some chunks in the two tables that map keys to slots."""
        keys = self.keys(slots)
        self.slot_of.update(zip(keys.tolist(), slots.tolist(), strict=True))
        self.slot_table.set(keys.view(np.uint64), slots.astype(np.int32))

    def _rearranged(self) -> None:
        self.layout = self._clock
        self.written_cells = array("q")
        self.watchers.notify()
