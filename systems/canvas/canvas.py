"""One view of one world, from frame to frame: cull, sort and batch, redoing only what has changed."""

from typing import NamedTuple

import numpy as np

from mainframe_ecs.components.affine import Affine, Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation import current_columns
from mainframe_ecs.systems.canvas.frame import LINE_END, Draw, Frame, Style
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.layers import LayerDrawing
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.sprites import Sprites
from mainframe_ecs.systems.canvas.stream import Layers, Stream
from mainframe_ecs.systems.transforms import Transforms

_ANCHOR_RANGE = 2048  # screen pixels: within these of the anchor, float32 is good to a few ten-thousandths


class Shot(NamedTuple):
    """What to draw. `origins` are the entities' places by index, and `version` changes when they do."""

    size: tuple[int, int]
    to_screen: Affine
    origins: Array
    version: int

    def view(self) -> Bounds:
        return self.to_screen.inverse().bounds(Bounds(0, 0, *self.size))


class Canvas:
    """The GPU gets places as float32, measured from an anchor that stays near the camera."""

    def __init__(self, store: Store) -> None:
        self.store, self._transforms = store, store.service(Transforms)
        self._items, self._pictures = Items(store), Pictures(store)
        self._sprites = Sprites(store, self._items, self._pictures)
        self._stream = Stream(self._items, self._transforms)
        self._drawings: dict[int, LayerDrawing] = {}
        self._anchor = 0j
        self._seen: dict[str, object] = {}

    def prepare(self, shot: Shot, lines: tuple[Array, Array] | None) -> Frame:
        frame, items, view = Frame(), self._items, shot.view()
        current_columns(self.store)
        items.update()
        self._aim(shot, view, frame)
        layers, tiles_changed = self._update_layers(shot, view, frame)
        self._pictures.update(list(dict.fromkeys(drawing.table for _, drawing in layers)), frame)
        self._sprites.update_looks(frame)
        if self._differs("colors", items.colors_version):
            colors = items.colors()
            frame.writes.append(("colors", 0, colors))
            self._layer_colors = colors[[slot for slot, _ in layers]]
        changed = self._sprites.update_instances(
            self._stream.item_instances(), shot.origins, shot.version, self._anchor, view
        )
        self._write_layer_looks(layers, frame, tiles_changed=tiles_changed)
        if self._differs("order", items.order_version) or tiles_changed:
            self._stream.set_tiles(layers, self._first_looks)
            changed = True
        heights = self._transforms.axes_version, items.sorts_by_ancestors and shot.version
        if self._differs("heights", items.levels and heights) or changed:
            instances, sources = self._stream.build(self._sprites.shown, layers, shot.origins)
            frame.writes.append(("instances", 0, instances))
            self._count, self._layer_runs = len(instances), self._find_layer_runs(layers, sources)
        self._batch(layers, frame)
        if lines is not None:
            ends = np.zeros(lines[0].shape, LINE_END)
            ends["place"], ends["color"] = shot.to_screen(lines[0]), 255
            ends["color"][..., :3] = lines[1][:, None]
            frame.writes.append(("lines", 0, ends.ravel()))
            frame.line_ends = ends.size
        frame.stats.draw_calls = len(frame.draws) + bool(frame.line_ends)
        return frame

    def _differs(self, what: str, key: object) -> bool:
        differs = self._seen.get(what) != key
        self._seen[what] = key
        return differs

    def _aim(self, shot: Shot, view: Bounds, frame: Frame) -> None:
        if not self._differs("view", shot[:2]):
            return
        (width, height), to_screen = shot.size, shot.to_screen
        centre = complex(view.left + view.right, view.top + view.bottom) / 2
        whole = complex(round(centre.real), round(centre.imag))
        if abs(to_screen.turn(whole - self._anchor)) > _ANCHOR_RANGE:
            self._anchor = whole
        # The whole pixels are taken off first and exactly, so a scene looks the same wherever it stands.
        uniform = [to_screen.x, to_screen.y, whole - self._anchor, centre - whole, complex(width, height), 0]
        frame.writes.append(("view", 0, np.array(uniform, np.complex64)))

    def _update_layers(self, shot: Shot, view: Bounds, frame: Frame) -> tuple[Layers, bool]:
        items, drawings, layers, changed = self._items, {}, [], False
        for entity, layer, slot in items.layers:
            drawing = self._drawings.get(entity)
            if drawing is None or not drawing.is_for(layer):
                drawing, changed = LayerDrawing(self.store, entity, layer), True
            transform = self._transforms.of(entity & INDEX)._replace(origin=shot.origins.item(entity & INDEX))
            changed |= drawing.update(
                transform, view, frame, visible=items.visible.item(slot), y_sorted=items.y_sorted.item(slot)
            )
            drawings[entity] = drawing
            layers.append((slot, drawing))
        self._drawings = drawings
        return layers, changed

    def _write_layer_looks(self, layers: Layers, frame: Frame, *, tiles_changed: bool) -> None:
        """They come after the items' looks."""
        items, pictures = self._items, self._pictures
        transforms = [drawing.transform for _, drawing in layers]
        key = items.colors_version, items.filter_version, pictures.version, self._anchor, transforms
        if not (self._differs("layer looks", key) or tiles_changed):
            return
        self._first_looks, looks, first = [], [], len(items)
        for (slot, drawing), color in zip(layers, self._layer_colors, strict=True):
            self._first_looks.append(first)
            if len(drawing.instances):
                looks.append(
                    drawing.looks(pictures.first_of[drawing.table], items.linear.item(slot), color, self._anchor)
                )
                first += len(looks[-1][0])
        for name, parts in zip(("axes", "colors", "fits"), zip(*looks, strict=True), strict=False):
            rows = np.concatenate(parts)
            if self._differs(f"layer {name}", (items.slots_version, rows.tobytes())):
                frame.writes.append((name, len(items), rows))

    def _find_layer_runs(self, layers: Layers, sources: Array) -> list[tuple[int, int]]:
        """Where each layer with a draw of its own starts in the stream, and which it is. Sorting keeps it whole."""
        return sorted(
            (int((sources == span.start).argmax()), number)
            for number, ((_, drawing), span) in enumerate(zip(layers, self._stream.spans, strict=True))
            if drawing.loose is None and len(drawing.instances)
        )

    def _batch(self, layers: Layers, frame: Frame) -> None:
        """Only a layer with a draw of its own ends a run of pictures."""
        items, stats, done = self._items, frame.stats, 0
        style = Style(linear=items.any_linear, styled=self._pictures.animated)
        for first, number in self._layer_runs:
            slot, drawing = layers[number]
            if first > done:
                frame.draws.append(Draw("picture", 4, done, first - done, style))
            frame.draws.append(drawing.draw(first, items.linear.item(slot), self._layer_colors[number]))
            done = first + len(drawing.instances)
            stats.chunks_drawn += drawing.chunks
        if self._count > done:
            frame.draws.append(Draw("picture", 4, done, self._count - done, style))
        stats.sprites_drawn = len(self._sprites.shown)
        stats.tiles_drawn = sum(len(drawing.instances) for _, drawing in layers if drawing.loose)
