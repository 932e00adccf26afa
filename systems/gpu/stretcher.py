"""Content that is drawn at one size and shown at another, or between bars, or that screen effects must read."""

from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.content_scale import Layout
from mainframe_ecs.systems.gpu.device import Device, shader_text


class Stretcher:
    """Draw into `texture`, and then call `show`."""

    def __init__(self, device: Device, layout: Layout, target_format: str) -> None:
        self._device = device
        self.key = (layout, target_format)
        self.texture = device.texture(
            (*layout.render, 1), target_format, f"{device.target_usage} | TEXTURE_BINDING | COPY_SRC"
        )
        module = device.gpu.create_shader_module(code=shader_text("stretch.wgsl"))
        fragment = {"module": module, "targets": [{"format": target_format}]}
        self._pipeline = device.gpu.create_render_pipeline(layout="auto", vertex={"module": module}, fragment=fragment)
        onto = device.gpu.create_buffer_with_data(
            data=np.array([*layout.margin, *layout.screen], np.float32), usage="UNIFORM"
        )
        self._group = device.bind(self._pipeline.get_bind_group_layout(0), self.texture.create_view(), {"buffer": onto})

    def show(self, target: Any) -> None:
        with self._device.render_pass(target, (0, 0, 0, 1)) as commands:
            commands.set_pipeline(self._pipeline)
            commands.set_bind_group(0, self._group)
            commands.draw(3)
