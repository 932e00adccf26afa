"""How an item's pixels are coloured and blended."""

import re
from collections.abc import Iterator, Mapping, MutableMapping
from enum import IntEnum
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.settings import Setting, Strict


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


class Material(Strict):
    """`shader` is WGSL that defines `fn fragment(pixel: Pixel) -> vec4f`. An `unshaded` item ignores light."""

    blend = Setting(checks.choice, BlendMode)
    unshaded = Setting(checks.flag)

    def __init__(
        self,
        shader: str | None = None,
        *,
        uniforms: Mapping[str, Any] | None = None,
        blend: BlendMode = BlendMode.MIX,
        unshaded: bool = False,
    ) -> None:
        if shader is not None and not re.search(r"\bfn\s+fragment\b", checks.instance(shader, "shader", str)):
            raise ValueError(
                f"the shader {shader[:40]!r} has no fragment function; define fn fragment(pixel: Pixel) -> vec4f"
            )
        self._shader = shader
        self._uniforms = Uniforms(uniforms or {})
        self.blend = blend
        self.unshaded = unshaded

    @property
    def shader(self) -> str | None:
        return self._shader

    @property
    def uniforms(self) -> Uniforms:
        return self._uniforms

    def _edited(self) -> None:
        pass  # the canvas reads a material afresh in each frame


def shader_source(material: Material) -> str:
    """Return a material's own WGSL. The last line declares its uniforms."""
    return f"{material.shader}\n{_declaration(material.uniforms)}"


def uniform_block(material: Material) -> Array:
    """Return a material's uniforms as the GPU holds them, with four floats for each."""
    return material.uniforms._rows


def _declaration(uniforms: Uniforms) -> str:
    members = [f"@align(16) {name}: {'f32' if n == 1 else f'vec{n}f'}" for name, n in uniforms._sizes.items()]
    return f"struct Uniforms {{ {', '.join(members) or 'unused: f32'} }}"
