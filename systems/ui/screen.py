"""Where controls show in the viewport, and which lie under a point."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.item import CanvasItem, Clip
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.reader import global_transform
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.systems.canvas.frame_view import Positions
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.views import FrameViews
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.systems.ui.layout import Layout
from mainframe_ecs.systems.ui.node import Node


class Targets(NamedTuple):
    """The controls of one canvas that the pointer can meet."""

    nodes: list[Node]
    indices: Array
    sizes: Array


class PointerHit(NamedTuple):
    """What is under a point: the topmost control that stops the pointer, and the one whose tooltip applies."""

    target: Node | None = None
    tip: Node | None = None


class Screen:
    """Its answers hold once the layout is up to date."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._layout = store.service(Layout)
        self._items = store.service(Items)
        self._viewport = store.service(Viewport)
        self._projection = projection_of(self._viewport)
        self._frame_views = FrameViews(store)
        self._cameras = store.versions(Camera)
        self._layers = store.versions(CanvasLayer)
        self._parallaxes = store.versions(Parallax)
        self._parallax_key: object = None
        self._has_shifted_controls = False
        self._targets: dict[int, Targets] = {}
        self._targets_key: object = None
        self._under = PointerHit()
        self._under_key: object = None

    def is_shown(self, node: Node) -> bool:
        self._items.update()
        return self._items.of(node.entity & INDEX)[0]

    def canvas_of(self, node: Node) -> int:
        """Return the canvas layer that a control is on, or 0."""
        self._items.update()
        return self._items.canvas_of(node.entity & INDEX)

    def view_of(self, canvas: int) -> Affine:
        return self._projection.canvas_transform(canvas or None)

    def to_viewport(self, node: Node) -> Affine:
        return self.view_of(self.canvas_of(node)) @ self._drawn_at(node.entity)

    def box_of(self, node: Node) -> Bounds:
        """Return the upright box around a control, in the viewport."""
        return self.to_viewport(node).bounds(Bounds(0, 0, *node.size))

    def boxes_of(self, nodes: list[Node], areas: list[Bounds]) -> list[Bounds]:
        """Return the upright box in the viewport around a part of each of many controls."""
        self._items.update()
        indices = np.array([node.entity & INDEX for node in nodes], np.int64)
        canvases = np.array([self._items.canvas_of(index) for index in indices.tolist()])
        edges = np.array(areas, float)
        for canvas in set(canvases.tolist()):
            here = canvases == canvas
            to_viewport = self.view_of(canvas) @ self._all_drawn_at(indices[here])
            edges[here] = np.transpose(to_viewport.bounds(Bounds(*edges[here].T)))
        return list(map(Bounds._make, edges.tolist()))

    def clip_of(self, node: Node) -> Bounds:
        """Return the part of the viewport that the clips around a control leave it. That may be inside out."""
        store = self._store
        view = self.view_of(self.canvas_of(node))
        boxes = [Bounds(0, 0, *self._layout.size)]
        for index in self._items.clips_around(node.entity & INDEX):
            entity = store.ids.live.item(index)
            x, y, width, height = store.get(entity, Clip).rect.tolist()
            boxes.append((view @ self._drawn_at(entity)).bounds(Bounds(x, y, x + width, y + height)))
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Bounds(max(lefts), max(tops), min(rights), min(bottoms))

    def from_window(self, pointer: tuple[float, float]) -> complex:
        return complex(self._projection.to_target().inverse()(complex(*pointer)))

    def in_control(self, node: Node, pointer: tuple[float, float]) -> complex:
        """Return a point of the window in a control's own space."""
        transform = self.to_viewport(node)
        return complex(transform.inverse()(self.from_window(pointer))) if transform.determinant else 0j

    def under(self, pointer: tuple[float, float]) -> PointerHit:
        """Return what is at a point of the window."""
        self._items.update()
        key = (
            pointer,
            self._layout.version,
            self._layout.nodes.version,
            self._items.version,
            current_transforms(self._store).version,
            self._projection.version,
            self._cameras.latest,
            self._layers.latest,
            self._parallaxes.latest,
        )
        if key != self._under_key:
            self._under = self._find(self.from_window(pointer))
            self._under_key = key
        return self._under

    def in_tree_order(self, nodes: list[Node]) -> list[Node]:
        if len(nodes) < 2:
            return nodes
        ranks = self._store.tree.ranks()
        return sorted(nodes, key=lambda node: ranks.item(node.entity & INDEX))

    def layer_of(self, canvas: int) -> int:
        return int(self._store.get(canvas, CanvasLayer).layer) if canvas else 0

    def _drawn_at(self, entity: int) -> Affine:
        """Return the transform from an entity to its canvas. Under a `Parallax`, that is not where it really is."""
        transform = global_transform(self._store, entity)
        origins = self._shifted_origins()
        return transform if origins is None else transform._replace(origin=origins.item(entity & INDEX))

    def _all_drawn_at(self, indices: Array) -> Affine:
        transforms = current_transforms(self._store).of(indices)
        origins = self._shifted_origins()
        return transforms if origins is None else transforms._replace(origin=origins[indices])

    def _shifted_origins(self) -> Array | None:
        """Return None unless a control is under a `Parallax`, since many games have one only for their sky."""
        store = self._store
        if not store.columns(Parallax):
            return None
        if self._parallax_key != (key := (store.tree.version, self._parallaxes.layout, self._layout.nodes.version)):
            self._parallax_key = key
            shifted = store.tree.with_descendants(store.select_all(Parallax).entities & INDEX)
            self._has_shifted_controls = bool(store.has(store.ids.live[shifted], Control).any())
        if not self._has_shifted_controls:
            return None
        return self._frame_views.at(self._projection.layout(), Positions.now(store)).origins

    def _find(self, point: complex) -> PointerHit:
        met = [node for node in self._around(point) if self.is_shown(node) and _holds(self.clip_of(node), point)]
        tip = None
        for node in reversed(self._in_drawing_order(met)):
            if node.stops_pointer:
                return PointerHit(node, tip or _with_tooltip(node))
            tip = tip or node
        return PointerHit(None, tip)

    def _around(self, point: complex) -> Iterator[Node]:
        """Yield the controls whose rectangles hold a point of the viewport, be they shown or not."""
        for canvas, (nodes, indices, sizes) in self._current_targets().items():
            view = self.view_of(canvas)
            if not view.determinant:
                continue
            placed = self._all_drawn_at(indices)
            with np.errstate(all="ignore"):  # a control with a scale of zero holds no point
                local = placed.inverse()(view.inverse()(point))
                inside = (local.real >= 0) & (local.real < sizes.real) & (local.imag >= 0) & (local.imag < sizes.imag)
            yield from (nodes[at] for at in inside.nonzero()[0].tolist())

    def _current_targets(self) -> dict[int, Targets]:
        key = self._layout.version, self._layout.nodes.version, self._layers.layout
        if key != self._targets_key:
            by_canvas = defaultdict(list)
            for node in self._layout.nodes.targets.values():
                by_canvas[self._items.canvas_of(node.entity & INDEX)].append(node)
            self._targets = {
                canvas: Targets(
                    nodes,
                    np.array([node.entity & INDEX for node in nodes]),
                    np.array([complex(*node.size) for node in nodes]),
                )
                for canvas, nodes in by_canvas.items()
            }
            self._targets_key = key
        return self._targets

    def _in_drawing_order(self, nodes: list[Node]) -> list[Node]:
        if len(nodes) < 2:
            return nodes
        ranks = self._store.tree.ranks()

        def order(node: Node) -> tuple[Any, ...]:
            canvas = self.canvas_of(node)
            canvas_rank = ranks.item(canvas & INDEX) if canvas else -math.inf
            return self.layer_of(canvas), canvas_rank, self._z_of(node, canvas), ranks.item(node.entity & INDEX)

        return sorted(nodes, key=order)

    def _z_of(self, node: Node, canvas: int) -> int:
        store = self._store
        index = node.entity & INDEX
        z = 0
        while index:
            entity = store.ids.live.item(index)
            table = store.ids.table.item(index)  # negative for one that was spawned in a loop that has not ended
            if table >= 0 and (column := store.tables[table].columns.get(CanvasItem)):
                row = store.ids.row.item(index)
                z += column.arrays["z_index"].item(row)
                if not column.arrays["z_as_relative"].item(row):
                    break
            index = 0 if entity == canvas else store.tree.parent.item(index)
        return z


def _holds(box: Bounds, point: complex) -> bool:
    return box.left <= point.real < box.right and box.top <= point.imag < box.bottom


def _with_tooltip(node: Node) -> Node | None:
    """Return the nearest control at or above one that has a tooltip, but none from outside its popup."""
    for each in node.lineage():
        if each.control.tooltip:
            return each
        if each.popup:
            break
    return None
