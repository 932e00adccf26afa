"""How an item's pixels are coloured and blended."""

import json
import os
import re
from collections.abc import Iterator, Mapping, MutableMapping
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.git_lfs import refuse_lfs_pointer
from mainframe_ecs.components.schema.origins import Reloadable, tracing
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.schema.settings import Setting, Strict

SHADER_SUFFIX = ".wgsl"


class BlendMode(IntEnum):
    MIX = 0
    ADD = 1
    SUBTRACT = 2
    MULTIPLY = 3
    PREMULTIPLIED = 4


class Uniforms(MutableMapping[str, Any]):
    """Numbers, and vectors of two to four. Their names and sizes are fixed when the material is made."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._sizes: dict[str, int] = {}
        self._rows: Array = np.zeros((max(len(values), 1), 4), np.float32)
        for name, value in values.items():
            if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or np.shape(value) not in ((), (2,), (3,), (4,)):
                raise ValueError(f"the uniform {name!r} is {checks.show(value)}; give a WGSL name, and 1 to 4 numbers")
            self._sizes[name] = np.size(value)
            self[name] = value

    def __getitem__(self, name: str) -> Any:
        values = self._row(name).tolist()
        return values[0] if len(values) == 1 else tuple(values)

    def __setitem__(self, name: str, value: Any) -> None:
        row = self._row(name)
        numbers = checks.numbers(value, f"the uniform {name!r}")
        if numbers.size != len(row):
            raise ValueError(f"the uniform {name!r} is {checks.show(value)}; give {len(row)} numbers, as at first")
        row[:] = numbers

    def __delitem__(self, name: str) -> None:
        raise TypeError(f"the uniform {name!r} cannot be removed; make a new Material")

    def __iter__(self) -> Iterator[str]:
        return iter(self._sizes)

    def __len__(self) -> int:
        return len(self._sizes)

    def _row(self, name: str) -> Array:
        if name not in self._sizes:
            raise KeyError(f"no uniform is named {name!r}; {checks.nearest(name, self._sizes)}")
        return self._rows[list(self._sizes).index(name), : self._sizes[name]]


class Material(Strict, Resource, Reloadable):
    """`shader` is WGSL that defines `fn fragment(pixel: Pixel) -> vec4f`, or the `Path` of a `.wgsl` file that does.

    An `unshaded` item ignores light.
    """

    blend = Setting(checks.choice, BlendMode)
    unshaded = Setting(checks.flag)
    _stamped: tuple[object, object] = None, None  # a stamp, and the content that it is of

    def __init__(
        self,
        shader: str | os.PathLike[str] | None = None,
        *,
        uniforms: Mapping[str, Any] | None = None,
        blend: BlendMode = BlendMode.MIX,
        unshaded: bool = False,
    ) -> None:
        self._uniforms = Uniforms(uniforms or {})
        self.blend = blend
        self.unshaded = unshaded
        self._shader: str | None = None
        if isinstance(shader, os.PathLike):
            with tracing(Path(shader)) as trace:
                self._shader = _checked_code(_read_code(Path(shader)), str(shader))
            trace.gave(self)
        elif shader is not None:
            self._shader = _checked_code(shader, repr(checks.instance(shader, "shader", str)[:40]))

    @property
    def shader(self) -> str | None:
        return self._shader

    @property
    def uniforms(self) -> Uniforms:
        return self._uniforms

    def _edited(self) -> None:
        pass  # the canvas reads a material afresh in each frame

    @property
    def _file_stamp(self) -> object:
        """Games set uniforms in every tick, so an edit is found by comparing, and only when something asks."""
        stamp, content = self._stamped
        return stamp if content == self._content() else None

    @_file_stamp.setter
    def _file_stamp(self, stamp: object) -> None:
        self._stamped = stamp, self._content()

    def _content(self) -> object:
        return self._shader, self.blend, self.unshaded, dict(self._uniforms)


def _checked_code(code: str, name: str) -> str:
    if not re.search(r"\bfn\s+fragment\b", code):
        is_path = code.lower().endswith(SHADER_SUFFIX)
        cure = "give a file as a pathlib.Path" if is_path else "define fn fragment(pixel: Pixel) -> vec4f"
        raise ValueError(f"the shader {name} has no fragment function; {cure}")
    return code


def _read_code(path: Path) -> str:
    if path.suffix.lower() != SHADER_SUFFIX:
        raise ValueError(f"shader is the file {path}; give one whose name ends in {SHADER_SUFFIX}")
    if not path.is_file():
        raise FileNotFoundError(f"there is no shader at {path}; check the path, which starts from {Path.cwd()}")
    data = path.read_bytes()
    refuse_lfs_pointer(data, path)
    try:
        return "\n".join(data.decode(json.detect_encoding(data)).splitlines())
    except UnicodeDecodeError:
        raise FormatError(f"{path} is not text in UTF-8; save it as that") from None


def take_shader(material: Material, other: Material) -> None:
    """Give a material all that another has. Its `uniforms` stay the same object, which a game may hold."""
    material._shader = other._shader
    vars(material._uniforms).update(vars(other._uniforms))
    material.blend = other.blend
    material.unshaded = other.unshaded


def shader_source(material: Material) -> str:
    """Return a material's own WGSL. The last line declares its uniforms."""
    return f"{material.shader}\n{_declaration(material.uniforms)}"


def uniform_block(material: Material) -> Array:
    """Return a material's uniforms as the GPU holds them, with four floats for each."""
    return material.uniforms._rows


def _declaration(uniforms: Uniforms) -> str:
    members = [f"@align(16) {name}: {'f32' if n == 1 else f'vec{n}f'}" for name, n in uniforms._sizes.items()]
    return f"struct Uniforms {{ {', '.join(members) or 'unused: f32'} }}"
