"""Pictures of a flat layer's chunks, drawn once and shown many times.

A pixel then takes one fetch in place of three or, at the art's own size, no shader at all. Only a software adapter
gains enough to be worth the memory.
"""

import math
from typing import Any

import numpy as np
import wgpu

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.texture import MAX_TEXTURE
from mainframe_ecs.systems.canvas.frame import LATTICE, CellSheet, Draw, Style
from mainframe_ecs.systems.gpu.device import Device

_MOST_TEXELS = 6 << 20  # in view, for one layer; half as many again are kept
_PLAIN = Style(), Style(opaque=True)
_FIRST_PIXEL = 0.5 + 1 / 128  # a quad that starts further into a pixel misses it: see `to_clip` in the shader


class BakedChunks:
    """Arrays go by the chunk's row in the layer's sheet, or by its slot in the baked texture."""

    def __init__(self, device: Device, sheet: CellSheet, codes: Any) -> None:
        self._device = device
        self._codes = codes
        width, height = sheet.art_size
        self._side = int(sheet.edge * width) if width == height and width % 1 == 0 else 0
        self._slot = np.full(sheet.capacity, -1, np.int32)
        self._just_written = np.ones(sheet.capacity, bool)
        self._row_in = np.zeros(0, np.intp)
        self._texture: Any = None
        self.group: Any = None

    def forget(self, rows: slice) -> None:
        self._slot[rows] = -1
        self._just_written[rows] = True

    def can_show(self, draw: Draw) -> bool:
        """Return whether a draw can use baked chunks. While most keep changing, baking costs more than it saves."""
        if draw.kind != "chunk" or draw.style not in _PLAIN or draw.length * self._side**2 > _MOST_TEXELS:
            return False
        changing = int(np.count_nonzero(self._just_written[draw.instances["quad"]]))
        self._just_written[:] = False
        return 64 <= self._side <= 1024 and 2 * changing < draw.length

    def bake(self, draw: Draw, target_format: str, begin: Any) -> None:
        """Bake those of a draw's chunks that have no picture. `begin` binds what a "chunk" draw reads."""
        rows = draw.instances["quad"]
        if len(rows) > len(self._row_in) or self._texture.format != target_format:
            self._start(len(rows) * 3 // 2, target_format)
        new = (self._slot[rows] < 0).nonzero()[0]
        if not len(new):
            return
        self._find_slots(rows, rows[new])
        x, y = self._corner_of(self._slot)
        self._device.queue.write_buffer(self._corners, LATTICE.itemsize, (x | y << 16).astype(np.int32))
        with self._device.render_pass(self._texture, None) as commands:
            begin(commands)
            commands.set_pipeline(self._device.pipeline("bake", Style(opaque=True), target_format))
            for number, row in zip(new.tolist(), rows[new].tolist(), strict=True):
                commands.set_viewport(x.item(row), y.item(row), self._side, self._side, 0, 1)
                commands.draw(4, 1, 0, draw.first + number)

    def copy(self, draw: Draw, target: Any) -> bool:
        """Copy in place of drawing, if a texel is a pixel. Returns whether it did."""
        side = self._side
        to_screen = draw.to_screen
        if not (to_screen and to_screen[:2] == (side, 1j * side) and target.usage & wgpu.TextureUsage.COPY_DST):
            return False
        origin = [math.ceil(each - _FIRST_PIXEL) for each in (to_screen.origin.real, to_screen.origin.imag)]
        encoder = self._device.gpu.create_command_encoder()
        for place, row, _ in draw.instances.tolist():
            x, y = origin[0] + side * int(place.real), origin[1] + side * int(place.imag)
            left, top = max(x, 0), max(y, 0)
            size = min(x + side, target.width) - left, min(y + side, target.height) - top, 1
            if min(size) > 0:
                baked_x, baked_y = self._corner_of(self._slot.item(row))
                source = baked_x + left - x, baked_y + top - y, 0
                encoder.copy_texture_to_texture(
                    {"texture": self._texture, "origin": source}, {"texture": target, "origin": (left, top, 0)}, size
                )
        self._device.queue.submit([encoder.finish()])
        return True

    def _corner_of(self, slot: Any) -> tuple[Any, Any]:
        """Return the corner in the baked texture of one slot, or of an array of them."""
        return slot % self._across * self._side, slot // self._across * self._side

    def _find_slots(self, in_view: Array, rows: Array) -> None:
        """Give slots to some rows: vacant ones first, and then those whose chunk is out of view."""
        is_held = self._slot[self._row_in] == np.arange(len(self._row_in))
        slots = (is_held * (1 + np.isin(self._row_in, in_view))).argsort(kind="stable")[: len(rows)]
        self._slot[self._row_in[slots[is_held[slots]]]] = -1
        self._slot[rows] = slots
        self._row_in[slots] = rows

    def _start(self, count: int, target_format: str) -> None:
        device = self._device
        self._across = -(-count // (MAX_TEXTURE // self._side))
        down = -(-count // self._across)
        size = self._across * self._side, down * self._side, 1
        self._texture = device.texture(size, target_format, "TEXTURE_BINDING | RENDER_ATTACHMENT | COPY_SRC")
        self._corners = device.gpu.create_buffer(
            size=LATTICE.itemsize + self._slot.nbytes + 8, usage="STORAGE | COPY_DST"
        )
        views = self._codes.create_view(), self._texture.create_view()
        self.group = device.bind(device.cells_layout, *views, {"buffer": self._corners})
        self._row_in = np.zeros(self._across * down, np.intp)
        self._slot[:] = -1
