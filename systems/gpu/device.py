"""The process's one GPU device, and the pipelines that all its renderers share."""

import logging
import os
import sys
from functools import cache
from importlib import resources
from typing import Any

import wgpu

from mainframe_ecs.components.errors import AdapterError
from mainframe_ecs.systems.canvas.frame import INSTANCE, LINE_END, Style

STORAGE = ("axes", "colors", "fits", "pictures", "steps", "phases")  # in the shader's order

_BOTH_STAGES = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
_MIX = {
    "color": {"src_factor": "src-alpha", "dst_factor": "one-minus-src-alpha"},
    "alpha": {"src_factor": "one", "dst_factor": "one-minus-src-alpha"},
}
_INSTANCES = INSTANCE.itemsize, "instance", (("float32x2", 0), ("uint32", 8), ("uint32", 12))
_LINE_ENDS = LINE_END.itemsize, "vertex", (("float32x2", 0), ("unorm8x4", 8))


class Device:
    def __init__(self, adapter: Any) -> None:
        self.adapter = adapter
        self.gpu = adapter.request_device_sync()
        self.queue = self.gpu.queue
        self.shared_layout = self._layout(
            {"buffer": {"type": "uniform"}},
            *[{"buffer": {"type": "read-only-storage"}}] * len(STORAGE),
            {"texture": {"view_dimension": "2d-array"}},
            {"texture": {"sample_type": "uint"}},
        )
        self.cells_layout = self._layout(
            {"texture": {"sample_type": "uint"}}, {"texture": {}}, {"buffer": {"type": "read-only-storage"}}
        )
        self._pipelines: dict[tuple[str, Style, str], Any] = {}

    def pipeline(self, kind: str, style: Style, target_format: str) -> Any:
        """`kind` is "picture", "chunk", "row" or "line"."""
        if (key := (kind, style, target_format)) not in self._pipelines:
            self._pipelines[key] = self._build(*key)
        return self._pipelines[key]

    def texture(self, size: tuple[int, int, int], format: str, usage: str = "TEXTURE_BINDING | COPY_DST") -> Any:
        return self.gpu.create_texture(size=size, format=format, usage=usage)

    def bind(self, layout: Any, *resources: Any) -> Any:
        entries = [{"binding": number, "resource": each} for number, each in enumerate(resources)]
        return self.gpu.create_bind_group(layout=layout, entries=entries)

    def _layout(self, *kinds: dict[str, Any]) -> Any:
        entries = [{"binding": number, "visibility": _BOTH_STAGES, **kind} for number, kind in enumerate(kinds)]
        return self.gpu.create_bind_group_layout(entries=entries)

    def _build(self, kind: str, style: Style, target_format: str) -> Any:
        constants = "".join(f"const {name.upper()} = {str(on).lower()};" for name, on in style._asdict().items())
        module = self.gpu.create_shader_module(
            code=constants + (resources.files(__package__) / "canvas.wgsl").read_text("utf-8")
        )
        stride, step, formats = _LINE_ENDS if kind == "line" else _INSTANCES
        attributes = [{"format": name, "offset": at, "shader_location": n} for n, (name, at) in enumerate(formats)]
        groups = [self.shared_layout, self.cells_layout] if kind in ("chunk", "row") else [self.shared_layout]
        return self.gpu.create_render_pipeline(
            layout=self.gpu.create_pipeline_layout(bind_group_layouts=groups),
            vertex={
                "module": module,
                "entry_point": f"{kind}_vertex",
                "buffers": [{"array_stride": stride, "step_mode": step, "attributes": attributes}],
            },
            primitive={"topology": {"line": "line-list", "row": "triangle-list"}.get(kind, "triangle-strip")},
            fragment={
                "module": module,
                "entry_point": "picture_fragment" if kind == "row" else f"{kind}_fragment",
                "targets": [{"format": target_format, "blend": None if style.opaque else _MIX}],
            },
        )


@cache
def shared_device() -> Device:
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", "/tmp")  # or Mesa complains on stderr, three times
    logger = logging.getLogger("wgpu")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it warns of each backend that this machine lacks
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except Exception as error:
        raise AdapterError(
            "no graphics adapter was found. Update the graphics driver or, on Linux with no GPU, install Mesa's "
            "software one (Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers). Simulation needs none"
        ) from error
    finally:
        logger.setLevel(level)
    return Device(adapter)
