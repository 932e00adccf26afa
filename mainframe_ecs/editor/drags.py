"""A drag in the view, of entities or of one handle. It is one entry to undo. Points are complex, in the world."""

import cmath
import math
from contextlib import suppress
from typing import NamedTuple, Protocol

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import dot
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.editor import nodes, transforms
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.grips import Grip
from mainframe_ecs.editor.locks import is_locked
from mainframe_ecs.editor.outlines import Outline
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.transforms import to_world

_ANGLE_STEP = math.radians(15)
_SCALE_STEP = 0.25


class Drag(Protocol):
    def to(self, point: complex, *, shift: bool = False, alt: bool = False) -> None: ...

    def take_back(self) -> None:
        """Undo what it has done so far. Its next step does all of it again."""


class Handle(NamedTuple):
    entity: int
    outline: Outline
    grip: Grip
    space: Affine  # from the grip's to the world

    @property
    def at(self) -> complex:
        return complex(self.space(self.grip.at))

    def store(self, document: Document, value: object, merge: object = None) -> None:
        kind, name = self.outline[:2]
        if issubclass(kind, Component):
            nodes.set_field(document, self.entity, kind, name, value, merge=merge)
        else:
            owner = document.component(self.entity, kind)
            nodes.set_setting(document, owner, name, value, merge=merge, entity=self.entity)


def handles_of(document: Document, entity: int, outlines: list[Outline]) -> list[Handle]:
    spaces = [(each, to_world(document, each.space)) for each in outlines]
    return [Handle(entity, each, grip, space) for each, space in spaces if space.determinant for grip in each.grips()]


def unlocked(editor: Editor) -> list[int]:
    return [each for each in editor.selection if not is_locked(editor.document, each)]


class HandleDrag:
    def __init__(self, editor: Editor, handle: Handle, start: complex) -> None:
        self._editor = editor
        self._handle = handle
        self._start = start

    def to(self, point: complex, *, shift: bool = False, alt: bool = False) -> None:
        handle = self._handle
        tools = self._editor.tools
        travel = point - self._start
        target = tools.snapped(handle.at + travel) if tools.snaps else handle.at + tools.snapped(travel)
        with suppress(ValueError):  # a polygon that would cross itself stays as it last was
            handle.store(self._editor.document, handle.grip.dragged(handle.space.inverse()(target), alt), self)

    def take_back(self) -> None:
        self._editor.document.history.retract(self)


class _EntitiesDrag:
    """Each step starts again from where the drag did, so that no error adds up."""

    def __init__(self, editor: Editor, start: complex, axis: complex = 0j) -> None:
        self._document = editor.document
        self._tools = editor.tools
        self._entities = unlocked(editor)
        self._pivot = complex(to_world(editor.document, editor.entity).origin)
        self._start = start
        self._axis = axis
        self._amount: object = None

    def take_back(self) -> None:
        self._amount = None
        self._document.history.retract(self)

    def _restarts(self, amount: object, neutral: object) -> bool:
        """Return whether an amount has to be applied, now that the last one is taken back."""
        if amount == self._amount:
            return False
        self._amount = amount
        self._document.history.retract(self)
        return amount != neutral and bool(self._entities)


class MoveDrag(_EntitiesDrag):
    """With an axis or with Shift, it keeps to one of the world's."""

    def to(self, point: complex, *, shift: bool = False, alt: bool = False) -> None:
        tools = self._tools
        travel = point - self._start
        axis = self._axis or shift * (1 if abs(travel.real) > abs(travel.imag) else 1j)
        travel = tools.snapped(self._pivot + travel) - self._pivot if tools.snaps else tools.snapped(travel)
        if axis:
            travel = axis * dot(travel, axis)
        if self._restarts(travel, 0):
            transforms.move(self._document, self._entities, travel, merge=self)


class RotateDrag(_EntitiesDrag):
    def to(self, point: complex, *, shift: bool = False, alt: bool = False) -> None:
        step = _ANGLE_STEP if self._tools.snaps or shift else math.radians(1)
        angle = round(cmath.phase((point - self._pivot) * (self._start - self._pivot).conjugate()) / step) * step
        if self._restarts(angle, 0):
            transforms.rotate(self._document, self._entities, angle, self._pivot, merge=self)


class ScaleDrag(_EntitiesDrag):
    """`axis` is 1 for the entities' own x, 1j for their y, and 0 for both."""

    def to(self, point: complex, *, shift: bool = False, alt: bool = False) -> None:
        step = _SCALE_STEP if self._tools.snaps or shift else 0.01
        arm = self._start - self._pivot
        factor = round(dot(point - self._pivot, arm) / (abs(arm) ** 2 or 1) / step) * step or step
        factors = complex(factor if self._axis != 1j else 1, factor if self._axis != 1 else 1)
        if self._restarts(factors, 1 + 1j):
            transforms.scale(self._document, self._entities, factors, self._pivot, merge=self)
