"""A canvas's buffers on the GPU, which grow as they are written.

Each write has a fixed cost, however small it is. So the arrays that change in nearly every frame lie side by side in
one buffer, and their small writes go up as one.
"""

import math
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.systems.canvas.frame import LIGHT, MAX_LIGHTS
from mainframe_ecs.systems.gpu.device import Device

_ALIGNMENT = 256  # bytes, of a binding's offset
_FIRST_SIZE = LIGHT.itemsize * MAX_LIGHTS  # a uniform's binding must be whole
_GROWTH = 1.5
_MIRRORED = 1 << 16  # bytes at a buffer's start; between two writes there, a copy supplies what has not changed


class Buffer:
    """One buffer of the GPU's, with a region for each of some named arrays. Call `flush` after the writes."""

    def __init__(self, device: Device, usage: str, *names: str) -> None:
        self._device = device
        self._usage = f"{usage} | COPY_DST | COPY_SRC"
        self.regions = {name: (number * _FIRST_SIZE, _FIRST_SIZE) for number, name in enumerate(names)}  # start, size
        self.gpu = device.gpu.create_buffer(size=len(names) * _FIRST_SIZE, usage=self._usage)
        self._mirror = memoryview(bytearray(_MIRRORED if len(names) > 1 else 0))
        self._dirty_start = self._dirty_end = 0  # the part of the mirror that the GPU lacks

    def binding(self, name: str) -> dict[str, Any]:
        """It is good until `write` says that the buffer has grown."""
        start, size = self.regions[name]
        return {"buffer": self.gpu, "offset": start, "size": size}

    def write(self, name: str, offset: int, data: Array | bytes, size: int) -> bool:
        """Write `size` bytes at an offset in a region, and return whether that took a new buffer."""
        has_grown = offset + size > self.regions[name][1]
        if has_grown:
            self._grow(name, offset + size)
        start = self.regions[name][0] + offset
        end = start + size
        mirror = self._mirror
        if end <= len(mirror):
            mirror[start:end] = data if isinstance(data, bytes) else data.tobytes()
            self._dirty_start = min(self._dirty_start, start) if self._dirty_end else start
            self._dirty_end = max(self._dirty_end, end)
            return has_grown
        if start < len(mirror):
            mirror[start:] = np.frombuffer(data, np.uint8, len(mirror) - start).data
        self._device.queue.write_buffer(self.gpu, start, data)
        return has_grown

    def flush(self) -> None:
        if self._dirty_end:
            dirty = self._mirror[self._dirty_start : self._dirty_end]
            self._device.queue.write_buffer(self.gpu, self._dirty_start, dirty)
            self._dirty_end = 0

    def _grow(self, grown: str, needed: int) -> None:
        gpu = self._device.gpu
        others = self.gpu.size - self.regions[grown][1]
        limit = min(gpu.limits["max-storage-buffer-binding-size"], gpu.limits["max-buffer-size"] - others)
        limit -= limit % _ALIGNMENT
        if needed > limit:
            raise AdapterError(f"the frame needs {needed} bytes of {grown}, and the adapter holds {limit}; draw less")
        self.flush()
        new_size = min(math.ceil(_GROWTH * needed / _ALIGNMENT) * _ALIGNMENT, limit)
        buffer = gpu.create_buffer(size=others + new_size, usage=self._usage)
        mirror = memoryview(bytearray(len(self._mirror)))
        encoder = gpu.create_command_encoder()
        start = 0
        for name, (old_start, size) in self.regions.items():
            encoder.copy_buffer_to_buffer(self.gpu, old_start, buffer, start, size)
            kept = mirror[start : start + size]  # regions only move on, so the old mirror has all of this
            kept[:] = self._mirror[old_start : old_start + len(kept)]
            self.regions[name] = start, new_size if name == grown else size
            start += self.regions[name][1]
        self._device.queue.submit([encoder.finish()])
        self.gpu = buffer
        self._mirror = mirror
