"""One canvas's memory on the GPU: apply a frame's uploads, and draw its batches."""

import weakref
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from mainframe_ecs.components.canvas.material import Material, uniform_block
from mainframe_ecs.components.math.arrays import Array, grown
from mainframe_ecs.components.textures.texture import MAX_TEXTURE
from mainframe_ecs.systems.canvas.frame import VIEW_SIZE, CellSheet, CellUpload, Draw, Frame, Style
from mainframe_ecs.systems.gpu.baking import BakedChunks
from mainframe_ecs.systems.gpu.buffers import Buffer
from mainframe_ecs.systems.gpu.device import STORAGE, Device

_CORNERS_WIDTH = 1024
_MOST_STAGED = 1 << 18  # bytes
_LEAST_STAGED = 1 << 13  # what a frame's uploads count as, since each holds a buffer of the adapter's


class Painter:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._each_frame = Buffer(device, "UNIFORM | STORAGE | VERTEX", "view", "lights", "appearances", "instances")
        self._buffers = {name: Buffer(device, "STORAGE", name) for name in STORAGE if name != "appearances"}
        self._buffers["lines"] = Buffer(device, "VERTEX", "lines")
        self._buffers |= dict.fromkeys(self._each_frame.regions, self._each_frame)
        self._sheets: weakref.WeakKeyDictionary[CellSheet, _Sheet] = weakref.WeakKeyDictionary()
        self.pages = self._new_pages((1, 1, 1))
        self._corners = device.texture((1, 1, 1), "r32uint")
        self._shared_group: Any = None
        self._backdrop: Any = None  # what screen effects read
        self._staged = 0  # bytes that wait for a submit
        self._materials: weakref.WeakKeyDictionary[Material, tuple[Any, Any]] = weakref.WeakKeyDictionary()
        self._no_sheet = _Sheet(device, CellSheet(1, 1, colored=False))
        self._no_material = device.bind(device.material_layout, {"buffer": self._uniform_buffer(16)})

    def upload(self, frame: Frame) -> None:
        self._bytes = 0
        for name, offset, data in frame.writes:
            size = len(data) if isinstance(data, bytes) else data.nbytes
            if size and self._buffers[name].write(name, offset, data, size):
                self._shared_group = None
            self._bytes += size
        self._each_frame.flush()
        if frame.page_shape is not None:
            self.pages = self._new_pages(frame.page_shape)
            self._shared_group = None
        for place, pixels in frame.images:
            self._write_texture(self.pages, place, pixels)
        if frame.corners is not None and len(frame.corners):
            height = -(-len(frame.corners) // _CORNERS_WIDTH)
            self._corners = self._device.texture((_CORNERS_WIDTH, height, 1), "r32uint")
            self._shared_group = None
            self._write_texture(
                self._corners, (0, 0, 0), grown(frame.corners, height * _CORNERS_WIDTH).reshape(height, -1)
            )
        if frame.corners is not None:  # the art has changed or moved
            self.forget_baked()
        for upload in frame.cells:
            self._write_cells(upload)
        for sheet, lattice in frame.lattices:
            self._sheet(sheet).write_lattice(lattice)
            self._bytes += lattice.nbytes
        frame.stats.bytes_uploaded = self._bytes
        self._staged += self._bytes and max(self._bytes, _LEAST_STAGED)

    def limit_staging(self) -> None:
        """Submit the uploads if many are waiting. A draw would take them along, but a caller may never draw."""
        if self._staged >= _MOST_STAGED:
            self._device.queue.submit([])
            self._staged = 0

    def draw(self, frame: Frame, target: Any, background: tuple[float, ...] | None) -> None:
        """Draw a frame. With no background, it goes over what the target holds."""
        device = self._device
        draws = frame.draws
        clear = background and (*(channel * background[3] for channel in background[:3]), background[3])
        if device.is_software:
            draws = [self._baked(draw, target.format) for draw in draws]
            if draws and (first := draws[0]).hides_everything:
                clear = None  # which is free on a GPU, and a tenth of a frame in software
                if first.cells and first.kind == "baked" and self._sheets[first.cells].baked.copy(first, target):
                    draws = draws[1:]
        if not (draws or clear or frame.line_ends):
            self.limit_staging()
            return
        self._staged = 0
        materials = {each: self._material_group(each) for each in {draw.material for draw in draws if draw.material}}
        # An effect reads what has been drawn before it, so it starts a pass.
        starts = [number for number, draw in enumerate(draws) if draw.kind == "effect"]
        for start, stop in pairwise([0, *starts]):
            self._draw_pass(draws[start:stop], materials, target, clear, 0)
            clear = None
        self._draw_pass(draws[max(starts, default=0) :], materials, target, clear, frame.line_ends)

    def _draw_pass(
        self,
        draws: list[Draw],
        materials: dict[Material, Any],
        target: Any,
        clear: tuple[float, ...] | None,
        line_ends: int,
    ) -> None:
        device = self._device
        whole = (0, 0, target.width, target.height)
        pipelines = [device.pipeline(draw.kind, draw.style, target.format, draw.material) for draw in draws]
        shared = self._bound()
        backdrop = self._backdrop_group(target) if draws and draws[0].kind == "effect" else None
        scissor = None
        with device.render_pass(target, clear) as commands:
            self._begin(self._no_sheet, commands)
            for draw, pipeline in zip(draws, pipelines, strict=True):
                commands.set_pipeline(pipeline)
                if draw.cells:
                    sheet = self._sheets[draw.cells]
                    commands.set_bind_group(1, sheet.baked.group if draw.kind == "baked" else sheet.group)
                if draw.material:
                    commands.set_bind_group(2, materials[draw.material])
                if draw.scissor != scissor:
                    commands.set_scissor_rect(*(scissor := draw.scissor) or whole)
                for view in draw.views:
                    commands.set_bind_group(0, backdrop if draw.kind == "effect" else shared, [view * VIEW_SIZE])
                    commands.draw(draw.vertices, draw.length, 0, draw.first)
            if line_ends:
                commands.set_pipeline(device.pipeline("line", Style(), target.format))
                commands.set_scissor_rect(*whole)
                commands.set_bind_group(0, shared, [0])
                commands.set_vertex_buffer(0, **self._binding("lines"))
                commands.draw(line_ends)

    def _backdrop_group(self, target: Any) -> Any:
        """Copy the picture so far, and return a group that has the copy in place of the pages."""
        size = target.width, target.height, 1
        if self._backdrop is None or (self._backdrop.size[:2], self._backdrop.format) != (size[:2], target.format):
            self._backdrop = self._new_pages(size, target.format)
        encoder = self._device.gpu.create_command_encoder()
        encoder.copy_texture_to_texture({"texture": target}, {"texture": self._backdrop}, size)
        self._device.queue.submit([encoder.finish()])
        return self._group_with(self._backdrop)

    def _begin(self, sheet: "_Sheet", commands: Any) -> None:
        commands.set_bind_group(0, self._bound(), [0])
        commands.set_bind_group(1, sheet.group)
        commands.set_bind_group(2, self._no_material)
        commands.set_vertex_buffer(0, **self._binding("instances"))

    def _baked(self, draw: Draw, target_format: str) -> Draw:
        """Return the same draw from baked chunks, if that pays."""
        if draw.cells is None or not (sheet := self._sheets[draw.cells]).baked.can_show(draw):
            return draw
        sheet.baked.bake(draw, target_format, partial(self._begin, sheet))
        return replace(draw, kind="baked")

    def _binding(self, name: str) -> dict[str, Any]:
        return self._buffers[name].binding(name)

    def _bound(self) -> Any:
        if self._shared_group is None:
            self._shared_group = self._group_with(self.pages)
        return self._shared_group

    def _group_with(self, pages: Any) -> Any:
        view = self._binding("view") | {"size": VIEW_SIZE}
        lights = self._binding("lights")
        storage = map(self._binding, STORAGE)
        textures = pages.create_view(dimension="2d-array"), self._corners.create_view()
        return self._device.bind(self._device.shared_layout, view, *storage, *textures, lights, self._device.nearest)

    def forget_baked(self) -> None:
        for each in self._sheets.values():
            each.baked.forget(slice(None))

    def _material_group(self, material: Material) -> Any:
        device = self._device
        rows = uniform_block(material)
        if material not in self._materials:
            buffer = self._uniform_buffer(rows.nbytes)
            self._materials[material] = buffer, device.bind(device.material_layout, {"buffer": buffer})
        device.queue.write_buffer(self._materials[material][0], 0, rows)
        return self._materials[material][1]

    def _uniform_buffer(self, size: int) -> Any:
        return self._device.gpu.create_buffer(size=size, usage="UNIFORM | COPY_DST")

    def _new_pages(self, shape: tuple[int, int, int], format: str = "rgba8unorm") -> Any:
        width, height, count = shape
        if self._device.adapter.info["backend_type"] == "OpenGL" and count in (1, 6):
            count += 1  # OpenGL would take one layer for a plain texture, and six for a cube
        return self._device.texture((width, height, count), format, "TEXTURE_BINDING | COPY_DST | RENDER_ATTACHMENT")

    def _write_texture(self, texture: Any, origin: tuple[int, int, int], rows: Array) -> None:
        layout = {"bytes_per_row": rows.nbytes // len(rows)}
        self._device.queue.write_texture(
            {"texture": texture, "origin": origin}, rows, layout, (rows.shape[1], len(rows), 1)
        )
        self._bytes += rows.nbytes

    def _write_cells(self, upload: CellUpload) -> None:
        sheet = self._sheet(upload.sheet)
        column, row = divmod(upload.first_row, MAX_TEXTURE)
        sheet.baked.forget(slice(upload.first_row, upload.first_row + len(upload.codes)))
        for texture, rows in ((sheet.codes, upload.codes), (sheet.colors, upload.colors)):
            if rows is not None:
                self._write_texture(texture, (column * upload.sheet.edge**2, row, 0), rows)

    def _sheet(self, name: CellSheet) -> "_Sheet":
        if name not in self._sheets:
            self._sheets[name] = _Sheet(self._device, name)
        return self._sheets[name]


class _Sheet:
    """One layer's resident chunks, a chunk to a row. Past the texture's height they go on in a new column."""

    def __init__(self, device: Device, name: CellSheet) -> None:
        size = -(-name.capacity // MAX_TEXTURE) * name.edge**2, min(name.capacity, MAX_TEXTURE), 1
        self._device = device
        self.codes = device.texture(size, "r32uint")
        self.colors = device.texture(size if name.colored else (1, 1, 1), "rgba8unorm")
        self.baked = BakedChunks(device, name, self.codes)
        self._bind(1024)

    def write_lattice(self, data: Array) -> None:
        if data.nbytes > self._lattice.size:
            self._bind(2 * data.nbytes)
        self._device.queue.write_buffer(self._lattice, 0, data)

    def _bind(self, lattice_bytes: int) -> None:
        self._lattice = self._device.gpu.create_buffer(size=lattice_bytes, usage="STORAGE | COPY_DST")
        views = self.codes.create_view(), self.colors.create_view()
        self.group = self._device.bind(self._device.cells_layout, *views, {"buffer": self._lattice})
