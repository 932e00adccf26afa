"""The layout system. Its results depend only on the controls as they are now, so it may run at any time.

It settles widths and then heights, since wrapped text is as high as its width makes it. Along each axis, minimum sizes
go up the tree and places come down, each only as far as they differ from before.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.textures.texture import RESIZES
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.containers import Margin, Scroll, Tabs
from mainframe_ecs.components.ui.control import Rect
from mainframe_ecs.components.ui.theme import Theme, inherited
from mainframe_ecs.components.ui.widgets import Label
from mainframe_ecs.systems.ui import metrics
from mainframe_ecs.systems.ui.arranging import anchored, arranged
from mainframe_ecs.systems.ui.minimums import minimum_of
from mainframe_ecs.systems.ui.node import Node
from mainframe_ecs.systems.ui.nodes import Nodes
from mainframe_ecs.systems.ui.repaints import Repaints
from mainframe_ecs.systems.ui.skin import default_theme

Pair = list[float]
Placing = tuple[Pair, Pair]  # a position, and how much of it the layout has added


class ByDepth:
    """Controls that wait for their turn. More may join on the way, further along."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self._levels: defaultdict[int, set[Node]] = defaultdict(set)
        for node in nodes:
            self.add(node)

    def add(self, node: Node) -> None:
        self._levels[node.depth].add(node)

    def drain(self, *, deepest_first: bool) -> Iterator[Node]:
        while self._levels:
            yield from self._levels.pop(max(self._levels) if deepest_first else min(self._levels))


class Layout:
    """`version` changes with any control's settings or rectangle. `visits` counts the work done, for tests."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._viewport = store.service(Viewport)
        self._projection = projection_of(self._viewport)
        self._repaints = store.service(Repaints)
        self.nodes = Nodes(store)
        self.resources: Mapping[type, Any] = {}  # the world's, among which may be a theme
        self.forced_size: tuple[float, float] | None = None  # while a renderer of another size draws the world
        self.size = (0.0, 0.0)
        self.version = stamp()
        self.visits = 0
        self._settings: object = None
        self._resizes = RESIZES.count
        self._theme = Theme()
        self._moves: dict[int, tuple[Placing, Placing]] = {}  # the first and the latest since a tick ended

    def update(self) -> None:
        nodes = self.nodes
        settings = self._projection.version, self.forced_size, self.resources.get(Theme), RESIZES.count
        if settings != self._settings:
            self._read_settings()
            nodes.follow(self._theme)
            self._settings = settings
        elif nodes.is_stale():
            nodes.follow(self._theme)
        while nodes.edited or nodes.unwritten or nodes.removed:
            self._lay_out()
            nodes.follow(self._theme)  # it reads its own writes back, so that it notices when something undoes them

    def end_tick(self) -> None:
        self.update()
        self._moves.clear()

    def _read_settings(self) -> None:
        self._theme = default_theme(self._viewport.content_scale.size[1])
        if Theme in self.resources:
            self._theme = inherited(self._theme, checks.instance(self.resources[Theme], "world.ui.theme", Theme))
        if self._resizes != RESIZES.count:
            self._resizes = RESIZES.count
            self.nodes.edited.update(self.nodes.by_entity.values())
        if (size := self.forced_size or self._viewport.size) != self.size:
            self.size = size
            self.nodes.edited.update(node for node in self.nodes.roots.values() if not node.is_in_world)
            self.nodes.edited.update(node for node in self.nodes.by_entity.values() if node.has_own_canvas)

    def _lay_out(self) -> None:
        nodes = self.nodes
        edited = {node for node in nodes.edited if nodes.by_entity.get(node.entity) is node}
        for node in edited:
            node.inset = _inset_of(node)
            self._rule_children(node)
        self._repaints.add(nodes.removed)
        self._repaints.add(node.entity for node in edited)
        nodes.unwritten |= edited
        resized = self._place(self._measure(edited, 0), 0)
        rewrapped = {node for node in resized if node.kind is Label and node.widget.wrap}
        resized |= self._place(self._measure(edited | rewrapped, 1), 1)
        self._repaints.add(node.entity for node in resized)
        self._write([node for node in nodes.unwritten if nodes.by_entity.get(node.entity) is node])
        if edited or nodes.removed:
            self.version = stamp()
        nodes.edited = set()
        nodes.unwritten = set()
        nodes.removed = []

    def _rule_children(self, node: Node) -> None:
        if node.kind is Tabs:
            current = metrics.current_tab(node)
            for at, page in enumerate(node.members()):
                if page.visible != (at == current):
                    self._store.get(page.entity, CanvasItem).visible = page.visible = at == current
        elif node.kind is Scroll and node.widget.horizontal and node.widget.vertical:
            for child in node.members():  # it slides under each bar
                if not child.rows[CanvasItem].show_behind_parent:
                    self._store.get(child.entity, CanvasItem).show_behind_parent = True

    def _measure(self, edited: set[Node], axis: int) -> list[Node]:
        """Return the controls that were measured: those that were edited, and the containers that depend on them."""
        waiting = ByDepth(edited)
        measured = []
        for node in waiting.drain(deepest_first=True):
            measured.append(node)
            minimum = minimum_of(node, axis)
            if minimum != node.minimum[axis] and node.container:
                waiting.add(node.container)
            node.minimum[axis] = minimum
        self._repaints.add(node.entity for node in measured if node.kind is Scroll)  # its bars follow its content
        self.visits += len(measured)
        return measured

    def _place(self, measured: list[Node], axis: int) -> set[Node]:
        """Return the controls whose lengths have changed."""
        waiting = ByDepth(measured)
        resized: set[Node] = set()

        def put(node: Node, start: float, length: float) -> bool:
            is_resized = length != node.size[axis]
            if is_resized or start != node.position[axis]:
                node.position[axis] = start
                node.size[axis] = length
                self.nodes.unwritten.add(node)
            if is_resized:
                resized.add(node)
            self.visits += 1
            return is_resized

        for node in waiting.drain(deepest_first=False):
            if not node.container:
                put(node, *anchored(node, axis, self._parent_length(node, axis)))
            if node.is_container:
                for child, start, length in arranged(node, axis):
                    if put(child, start, length) and child.children:
                        waiting.add(child)
            elif node in resized:
                for child in node.members():
                    waiting.add(child)
        return resized

    def _parent_length(self, node: Node, axis: int) -> float:
        if node.popup:
            return self.size[axis] / scale if (scale := node.rows[CanvasLayer].scale[axis]) > 1e-6 else 0
        if node.has_own_canvas:
            return self.size[axis]
        return node.parent.size[axis] if node.parent else 0 if node.is_in_world else self.size[axis]

    def _write(self, nodes: list[Node]) -> None:
        """Store the rectangles that differ from those in the tables."""
        moved = []
        rects = []
        for node in nodes:
            rect = node.position, node.size, _shift_of(node)
            if rect != node.rows[Rect]:
                moved.append(node.entity)
                rects.append(rect)
            if Clip in node.rows and node.rows[Clip].rect != [0, 0, *node.size]:
                self._store.get(node.entity, Clip).rect = (0, 0, *node.size)
        if not moved:
            return
        places, sizes, shifts = np.array(rects).transpose(1, 0, 2)
        stored = self._store.select(np.array(moved), Rect)
        if not np.array_equal(old_shifts := stored.get("_shift"), shifts):
            positions = stored.beside(Position)
            changes = zip(moved, positions.get("xy").tolist(), old_shifts.tolist(), shifts.tolist(), strict=True)
            positions.put("xy", np.array([self._shifted(*change) for change in changes]))
            stored.put("_shift", shifts)
        stored.put("position", places)
        stored.put("size", sizes)

    def _shifted(self, entity: int, xy: Pair, old_shift: Pair, shift: Pair) -> Pair:
        """Return a control's new position. It is worked out from the one that it had as the last tick ended.

        A frame may lay controls out at sizes that no tick sees, and a sum over those would round another way.
        """
        first, latest = self._moves.get(entity, (None, None))
        if first is None or latest != (xy, old_shift):  # the game has moved it since
            first = xy, old_shift
        xy = [at if now == then else at - then + now for at, then, now in zip(*first, shift, strict=True)]
        self._moves[entity] = first, (xy, shift)
        return xy


def _inset_of(node: Node) -> tuple[float, ...]:
    margin = node.rows[Margin].sides if Margin in node.rows else (0, 0, 0, 0)
    if node.panel is None or not (node.kind or node.is_container):
        return tuple(margin)
    padding = node.skin.style(node.panel_part, (), node.panel.style).padding
    return tuple([outer + inner for outer, inner in zip(margin, padding, strict=True)])


def _shift_of(node: Node) -> list[float]:
    """Return where a control's origin goes: to a whole pixel, and then so that its pivot stays put as it turns."""
    x = math.floor(node.position[0] + 0.5)
    y = math.floor(node.position[1] + 0.5)
    if not any(node.control.pivot):
        return [x, y]
    pivot = complex(node.control.pivot[0] * node.size[0], node.control.pivot[1] * node.size[1])
    angle = node.rows[Rotation].angle if Rotation in node.rows else 0
    across, down = node.rows[Scale].xy if Scale in node.rows else (1, 1)
    if not math.isfinite(angle + across + down):  # the transforms report it
        return [x, y]
    drift = pivot - cmath.exp(1j * angle) * complex(pivot.real * across, pivot.imag * down)
    return [x + drift.real, y + drift.imag]
