"""The process's one GPU device, and the pipelines that all its renderers share."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import wgpu

from mainframe_ecs.components.canvas.material import BlendMode, Material, shader_source
from mainframe_ecs.components.schema.errors import AdapterError, ShaderError
from mainframe_ecs.systems.canvas.frame import INSTANCE, LINE_END, Style
from mainframe_ecs.systems.gpu.material_names import without_clashes

STORAGE = ("appearances", "quads", "steps", "phases", "particles")  # in the shader's order

_BOTH_STAGES = wgpu.ShaderStage.VERTEX | wgpu.ShaderStage.FRAGMENT
# The source factor, the destination factor and the operation: for colour, and then for alpha.
_BLENDS = {
    BlendMode.MIX: ("src-alpha one-minus-src-alpha add", "one one-minus-src-alpha add"),
    BlendMode.ADD: ("src-alpha one add",) * 2,
    BlendMode.SUBTRACT: ("src-alpha one reverse-subtract",) * 2,
    BlendMode.MULTIPLY: ("dst zero add", "dst-alpha zero add"),
    BlendMode.PREMULTIPLIED: ("one one-minus-src-alpha add",) * 2,
}
_NO_MATERIAL = "fn fragment(pixel: Pixel) -> vec4f { return pixel.color; }\nstruct Uniforms { unused: f32 }"
# These make one module.
_CANVAS = "records.wgsl", "shading.wgsl", "quads.wgsl", "outlines.wgsl", "chunks.wgsl", "lines.wgsl", "effects.wgsl"
_KEPT_PIPELINES = 256
_FRAGMENTS = {"row": "quad", "particle": "quad", "bake": "chunk"}  # kinds of draw that share another's fragment shader
_TOPOLOGIES = {"line": "line-list", "row": "triangle-list", "particle": "triangle-list"}
_INSTANCES = INSTANCE.itemsize, "instance", (("float32x2", 0), ("uint32", 8), ("uint32", 12))
_LINE_ENDS = LINE_END.itemsize, "vertex", (("float32x2", 0), ("unorm8x4", 8))


class Device:
    def __init__(self, adapter: Any) -> None:
        self.adapter = adapter
        self.is_software = adapter.info["adapter_type"] == "CPU"
        # Baked chunks are copied onto a target. Not every GPU allows that of a window.
        self.target_usage = "RENDER_ATTACHMENT | COPY_DST" if self.is_software else "RENDER_ATTACHMENT"
        self.gpu = adapter.request_device_sync()
        self.queue = self.gpu.queue
        self.shared_layout = self._layout(
            {"buffer": {"type": "uniform", "has_dynamic_offset": True}},
            *[{"buffer": {"type": "read-only-storage"}}] * len(STORAGE),
            {"texture": {"view_dimension": "2d-array"}},
            {"texture": {"sample_type": "uint"}},
            {"buffer": {"type": "uniform"}},
            {"sampler": {}},
        )
        self.nearest = self.gpu.create_sampler()
        self.cells_layout = self._layout(
            {"texture": {"sample_type": "uint"}}, {"texture": {}}, {"buffer": {"type": "read-only-storage"}}
        )
        self.material_layout = self._layout({"buffer": {"type": "uniform"}})
        self._pipeline = lru_cache(_KEPT_PIPELINES)(self._build)

    def is_lost(self) -> bool:
        """Return whether the driver has given the device up. wgpu tells only by refusing to make things on it."""
        try:
            self.gpu.create_buffer(size=0, usage=wgpu.BufferUsage.COPY_DST)
        except wgpu.GPUError:
            return True
        return False

    def pipeline(self, kind: str, style: Style, target_format: str, material: Material | None = None) -> Any:
        """`kind` is "quad", "chunk", "overview", "bake", "baked", "row", "particle", "effect" or "line"."""
        own_code = shader_source(material) if material else _NO_MATERIAL
        return self._pipeline(kind, style, target_format, own_code)

    @contextmanager
    def render_pass(self, target: Any, clear: tuple[float, ...] | None, layer: int = 0) -> Iterator[Any]:
        """Yield a pass whose commands are submitted at the end. With no `clear` colour, it draws over the target."""
        encoder = self.gpu.create_command_encoder()
        start = {"load_op": "load"} if clear is None else {"load_op": "clear", "clear_value": clear}
        view = target.create_view(dimension="2d", base_array_layer=layer, array_layer_count=1)
        commands = encoder.begin_render_pass(color_attachments=[{"view": view, "store_op": "store", **start}])
        yield commands
        commands.end()
        self.queue.submit([encoder.finish()])

    @staticmethod
    def can_read(texture: Any) -> bool:
        return bool(texture.usage & wgpu.TextureUsage.COPY_SRC)

    def texture(self, size: tuple[int, int, int], format: str, usage: str = "TEXTURE_BINDING | COPY_DST") -> Any:
        return self.gpu.create_texture(size=size, format=format, usage=usage)

    def bind(self, layout: Any, *resources: Any) -> Any:
        entries = [{"binding": number, "resource": each} for number, each in enumerate(resources)]
        return self.gpu.create_bind_group(layout=layout, entries=entries)

    def _layout(self, *kinds: dict[str, Any]) -> Any:
        entries = [{"binding": number, "visibility": _BOTH_STAGES, **kind} for number, kind in enumerate(kinds)]
        return self.gpu.create_bind_group_layout(entries=entries)

    def _compile(self, kind: str, style: Style, own_code: str) -> Any:
        """A material's code comes first, so that the compiler's line numbers are its own."""
        switches = [
            f"const {name.upper()} = {str(on).lower()};" for name, on in style._asdict().items() if name != "blend"
        ]
        files = (*_CANVAS, "particles.wgsl") if kind == "particle" else _CANVAS
        engine_code = "\n".join([*switches, *map(shader_text, files)])
        try:
            return self.gpu.create_shader_module(code=f"{without_clashes(own_code, engine_code)}\n{engine_code}")
        except wgpu.GPUValidationError as error:
            raise ShaderError(_explain(str(error), own_code.splitlines()[:-1])) from None

    def _build(self, kind: str, style: Style, target_format: str, own_code: str) -> Any:
        module = self._compile(kind, style, own_code)
        names = ("src_factor", "dst_factor", "operation")
        blend = {
            part: dict(zip(names, terms.split(), strict=True))
            for part, terms in zip(("color", "alpha"), _BLENDS[style.blend], strict=True)
        }
        stride, step, formats = _LINE_ENDS if kind == "line" else _INSTANCES
        attributes = [{"format": name, "offset": at, "shader_location": n} for n, (name, at) in enumerate(formats)]
        groups = [self.shared_layout, self.cells_layout, self.material_layout]
        return self.gpu.create_render_pipeline(
            layout=self.gpu.create_pipeline_layout(bind_group_layouts=groups),
            vertex={
                "module": module,
                "entry_point": f"{kind}_vertex",
                "buffers": [{"array_stride": stride, "step_mode": step, "attributes": attributes}],
            },
            primitive={"topology": _TOPOLOGIES.get(kind, "triangle-strip")},
            fragment={
                "module": module,
                "entry_point": f"{_FRAGMENTS.get(kind, kind)}_fragment",
                "targets": [{"format": target_format, "blend": None if style.opaque else blend}],
            },
        )


@cache
def shader_text(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")


def _explain(report: str, lines: list[str]) -> str:
    problem = re.search(r"(?:parsing|validation) error: (.*)", report)
    cause = f": {problem[1].strip()}" if problem and problem[1].strip() else ""
    places = [int(number) for number in re.findall(r"(?m)^\s*(\d+) │", report) if int(number) <= len(lines)]
    failure = f"the material's shader does not compile{cause}"
    if not places:
        return f"{failure}. Check its braces, its uniforms' names, and that it has fn fragment(pixel: Pixel) -> vec4f"
    return f"line {places[-1]} of {failure}. Correct it:\n    {lines[places[-1] - 1].strip()}"


def adapter_names() -> list[str]:
    return [each.summary for each in wgpu.gpu.enumerate_adapters_sync()]


def shared_device() -> Device:
    """Return the process's device. One that was lost is replaced."""
    if _latest_device().is_lost():
        _latest_device.cache_clear()
    return _latest_device()


@cache
def _latest_device() -> Device:
    if sys.platform == "linux":
        os.environ.setdefault("XDG_RUNTIME_DIR", "/tmp")  # or Mesa complains on stderr, three times
    logger = logging.getLogger("wgpu")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it warns of each backend that this machine lacks
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except Exception as error:
        raise AdapterError(
            f"no graphics adapter was found ({_one_line(error)}). Update the graphics driver or, on Linux with no GPU, "
            "install Mesa's software one (Debian and Ubuntu: sudo apt-get install mesa-vulkan-drivers). "
            "Simulation needs none"
        ) from error
    finally:
        logger.setLevel(level)
    try:
        return Device(adapter)
    except Exception as error:
        problem = f"{adapter.summary} could not be started ({_one_line(error)})"
        raise AdapterError(f"{problem}; update the graphics driver") from error


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__
