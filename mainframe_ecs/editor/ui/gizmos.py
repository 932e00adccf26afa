"""What the view draws over the selection, and the drag that starts from each part of it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.math.arrays import Array, dot
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.editor.drags import Drag, Handle, HandleDrag, MoveDrag, RotateDrag, ScaleDrag, handles_of
from mainframe_ecs.editor.entity_tools import Gizmo
from mainframe_ecs.editor.grips import rect_path
from mainframe_ecs.editor.locks import is_locked
from mainframe_ecs.editor.outlines import outlines_of
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.transforms import to_world
from mainframe_ecs.editor.ui import widgets
from mainframe_ecs.editor.ui.board import Board
from mainframe_ecs.editor.ui.widgets import ACCENT, WARNING, WHITE, packed, vec
from mainframe_ecs.systems.canvas.boxes import Use
from mainframe_ecs.systems.canvas.picking import Picker
from mainframe_ecs.world.world import store_of

_ARM = 64  # pixels of the view
_GRAB = 6
_CLEAR_MIDDLE = 14  # no handle is nearer than this to an entity's origin, so that a small one can still be dragged
_MOST_MARKED = 200  # of the selected entities
_RED = (1, 0.36, 0.36, 1)
_GREEN = (0.5, 0.9, 0.35, 1)
_DARK = (0, 0, 0, 0.8)


class Part(NamedTuple):
    """A part of a gizmo. `distance` is how far a point of the screen is from it."""

    name: str
    at: complex
    distance: Callable[[complex], float]
    start: Callable[[complex], Drag]
    handle: Handle | None = None


class Gizmos:
    def __init__(self, editor: Editor, board: Board) -> None:
        self._editor = editor
        self._board = board
        self._key: object = None
        self._paths: list[tuple[Array, tuple[float, ...], float]] = []  # in the world, with a colour and a thickness
        self._origins: list[complex] = []
        self._handles: list[Handle] = []

    def part_at(self, pointer: complex) -> Part | None:
        near = [
            (distance, at, part)
            for at, part in enumerate(self._parts())
            if (distance := part.distance(pointer)) <= _GRAB
        ]
        return min(near)[2] if near else None

    def draw(self, hovered: str | None) -> None:
        board = self._board
        draw = imgui.get_window_draw_list()
        parts = self._parts()
        for path, color, thickness in self._paths:
            widgets.polyline(board.corner + board.offset + path * board.zoom, color, thickness)
        for origin in self._origins:
            draw.add_circle(vec(board.to_screen(origin)), 3, packed(WARNING), thickness=1.5)
        for part in parts:
            widgets.spots[part.name] = part.at - 1 - 1j, part.at + 1 + 1j
            if part.handle:
                radius = 2.5 if part.handle.grip.adds else 3.5
                draw.add_circle_filled(vec(part.at), radius + 1.5, packed(_DARK))
                draw.add_circle_filled(vec(part.at), radius, packed(ACCENT if part.name == hovered else WHITE))
            else:
                self._draw_part(part, part.name == hovered)

    def _draw_part(self, part: Part, is_hovered: bool) -> None:
        draw = imgui.get_window_draw_list()
        origin = self._board.to_screen(self._origins[-1])
        color = packed(WHITE if is_hovered else {"x": _RED, "y": _GREEN}.get(part.name[-1], ACCENT))
        way = (part.at - origin) / _ARM
        if part.name == "Gizmo ring":
            draw.add_circle(vec(origin), _ARM, packed(_DARK), thickness=4.5)
            draw.add_circle(vec(origin), _ARM, color, thickness=2.5)
            draw.add_line(vec(origin), vec(part.at), color, 1.5)
            return
        if part.name != "Gizmo both":
            draw.add_line(vec(origin), vec(part.at), packed(_DARK), 4.5)
            draw.add_line(vec(origin), vec(part.at), color, 2.5)
        if self._editor.tools.gizmo is Gizmo.MOVE and way:
            tip, left, right = (vec(part.at + way * each) for each in (10, -5 + 6j, -5 - 6j))
            draw.add_triangle_filled(tip, left, right, color)
        else:
            draw.add_rect_filled(vec(part.at - 6 - 6j), vec(part.at + 6 + 6j), packed(_DARK))
            draw.add_rect_filled(vec(part.at - 5 - 5j), vec(part.at + 5 + 5j), color)

    def _parts(self) -> list[Part]:
        editor = self._editor
        document = editor.document
        self._follow()
        entity = editor.entity
        if entity is None or is_locked(document, entity) or not document.world.has(entity, Position):
            return []
        placed = to_world(document, entity)
        origin = self._board.to_screen(placed.origin)
        gizmo = editor.tools.gizmo
        if gizmo is Gizmo.SELECT:
            parts = [self._handle_part(each) for each in self._handles]
            is_large = any(abs(part.at - origin) > _ARM / 2 for part in parts)
            return [part for part in parts if abs(part.at - origin) >= _CLEAR_MIDDLE or _may_cover(part, is_large)]
        across, down = (1, 1j) if gizmo is Gizmo.MOVE else (_unit(placed.x, 1), _unit(placed.y, 1j))
        if gizmo is Gizmo.ROTATE:
            ring = origin + across * _ARM
            return [Part("Gizmo ring", ring, lambda at: abs(abs(at - origin) - _ARM), partial(RotateDrag, editor))]
        kind = MoveDrag if gizmo is Gizmo.MOVE else ScaleDrag
        both = origin + (across + down) * _ARM * 0.6 * (gizmo is Gizmo.SCALE)
        parts = [Part("Gizmo both", both, lambda at: abs(at - both) - 2 * _GRAB / 3, partial(kind, editor))]
        for name, way, axis in (("x", across, 1), ("y", down, 1j)):
            distance = partial(_from_arm, origin, way)
            parts.append(Part(f"Gizmo {name}", origin + way * _ARM, distance, partial(kind, editor, axis=axis)))
        return parts

    def _handle_part(self, handle: Handle) -> Part:
        at = self._board.to_screen(handle.at)
        name = f"Handle {handle.outline.name} {handle.grip.name}"
        return Part(name, at, lambda point: abs(point - at), partial(HandleDrag, self._editor, handle), handle)

    def _follow(self) -> None:
        editor = self._editor
        document = editor.document
        chosen = editor.selection[-_MOST_MARKED:]
        version = document.history.version, editor.resources.imports, document.screen.size
        if self._key == (key := (document, version, chosen, editor.timeline.pose_key)):
            return
        self._key = key
        self._paths = []
        self._origins = []
        self._handles = []
        boxes = store_of(document.world).service(Picker).boxes(Use.POINT).corners if chosen else np.zeros((0, 4))
        for entity in chosen:
            placed = to_world(document, entity)
            self._origins.append(placed.origin)
            left, top, right, bottom = boxes[entity & INDEX].tolist()
            if left <= right:  # it is NaN for what draws nothing
                self._paths.append((placed(rect_path((left, top, right - left, bottom - top))), WARNING, 1))
            outlines = outlines_of(document, entity, is_selected=True)
            for outline in outlines:
                space = to_world(document, outline.space)
                color = *(each / 255 for each in outline.color), 1
                self._paths += [(space(path), color, 2) for path in outline.paths]
            if len(chosen) == 1:
                self._handles = handles_of(document, entity, outlines)


def _may_cover(part: Part, is_large: bool) -> bool:
    """Return whether a handle shows even over its entity's origin: a joint's end, or a corner of a large polygon."""
    if part.handle is None or part.handle.outline.kind is PathFollower:
        return False
    grip = part.handle.grip
    return grip.name in ("anchor", "base_anchor", "target") or (is_large and grip.removed is not None)


def _unit(vector: complex, otherwise: complex) -> complex:
    return vector / abs(vector) if vector else otherwise


def _from_arm(origin: complex, way: complex, point: complex) -> float:
    along = min(max(dot(point - origin, way), _CLEAR_MIDDLE), _ARM + _GRAB)
    return float(abs(origin + way * along - point))
