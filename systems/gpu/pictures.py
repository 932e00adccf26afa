"""A camera's picture on the GPU, and its way into the texture pages of the canvases that show it."""

from typing import Any

from mainframe_ecs.systems.gpu.device import Device, shader_text

_FORMAT = "rgba8unorm"


class Picture:
    """Draw into `texture`, and then call `paste` for each canvas."""

    def __init__(self, device: Device, size: tuple[int, int]) -> None:
        self._device = device
        self.size = size
        self.texture = device.texture((*size, 1), _FORMAT, f"{device.target_usage} | TEXTURE_BINDING | COPY_SRC")
        module = device.gpu.create_shader_module(code=shader_text("paste.wgsl"))
        fragment = {"module": module, "targets": [{"format": _FORMAT}]}
        self._pipeline = device.gpu.create_render_pipeline(layout="auto", vertex={"module": module}, fragment=fragment)
        self._group = device.bind(self._pipeline.get_bind_group_layout(0), self.texture.create_view())

    def paste(self, pages: Any, x: int, y: int, page: int) -> None:
        with self._device.render_pass(pages, None, layer=page) as commands:
            commands.set_pipeline(self._pipeline)
            commands.set_bind_group(0, self._group)
            commands.set_viewport(x, y, *self.size, 0, 1)
            commands.set_scissor_rect(x, y, *self.size)
            commands.draw(3)
