"""A picture in GPU memory to draw into and read back."""

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.textures.texture import MAX_TEXTURE
from mainframe_ecs.systems.gpu.device import Device


class Offscreen:
    def __init__(self, device: Device, size: tuple[int, int]) -> None:
        if max(size) > MAX_TEXTURE:
            raise AdapterError(f"size is {size}, past the adapter's {MAX_TEXTURE} pixels; use mf.render, which tiles")
        self._queue = device.queue
        self.size = size
        self.texture = device.texture((*size, 1), "rgba8unorm", f"{device.target_usage} | COPY_SRC")

    def wait(self) -> None:
        self._read(1, 1)

    def pixels(self) -> Array:
        """Return RGBA with straight alpha. Blending left the colours multiplied by alpha."""
        pixels = self._read(*self.size)
        partly = pixels[..., 3] - np.uint8(1) < 254
        if partly.any():
            colors = pixels[partly].astype(np.float32)
            pixels[partly, :3] = np.minimum(colors[:, :3] * 255 / colors[:, 3:] + 0.5, 255)
        return pixels

    def _read(self, width: int, height: int) -> Array:
        data = self._queue.read_texture({"texture": self.texture}, {"bytes_per_row": 4 * width}, (width, height, 1))
        return np.frombuffer(data, np.uint8).reshape(height, width, 4).copy()
