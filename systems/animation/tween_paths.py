"""Tweens of what a path leads to, such as "modulate.a" or "material.uniforms.glow"."""

from typing import Any

import numpy as np

from mainframe_ecs.components.animation.targets import element_of, like, read_member, write_member
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.storage.store import Store


def steps_of(path: str) -> tuple[int | str, ...]:
    """Return a path's steps in one spelling, so that "xy.x" and "xy.0" have the same."""
    name, *rest = path.split(".")
    if any(not step or step.startswith("_") for step in rest):
        raise ValueError(f"the field is {path!r}; give a public one, such as 'xy' or 'modulate.a'")
    return (name, *[step if (element := element_of(step)) is None else element for step in rest])


def element_field(whole: Field, path: str) -> tuple[Field, int]:
    """Describe one number of an array component's field, and return its place in the field too."""
    _, *rest = steps_of(path)
    label = whole.label + path.removeprefix(whole.name)
    if len(rest) > 1 or isinstance(rest[0], str) or not whole.shape or rest[0] >= np.prod(whole.shape):
        raise ValueError(f"{label} is no number of {whole.name}; write it as 'xy.x', 'color.a' or 'region.2'")
    return whole.with_changes(name=path, label=label, shape=(), default=None, is_color=False, convert=None), rest[0]


class Member:
    """Reads and writes the end of a path. That starts at each entity's component, or else at one `subject`."""

    def __init__(self, store: Store, kind: type, spec: Field, subject: object) -> None:
        self._store = store
        self._kind = kind
        self._spec = spec
        self._subject = subject

    def reaches(self, entity: int) -> bool:
        """Whether the path still leads to as many numbers. A material on the way may have been replaced."""
        try:
            value = np.asarray(self.read(entity))
        except (TypeError, ValueError):
            return False
        return value.dtype.kind in "biuf" and value.shape == self._spec.shape

    def read(self, entity: int) -> Any:
        return read_member(self._root(entity), self._spec.name)

    def write(self, entities: Array, values: Array) -> None:
        for entity, value in zip(entities.tolist(), values.tolist(), strict=True):
            write_member(self._root(entity), self._spec.name, like(self.read(entity), value))

    def _root(self, entity: int) -> Any:
        return self._store.get(entity, self._kind) if self._subject is None else self._subject
