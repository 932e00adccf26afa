"""One view of one world, from frame to frame: cull, sort and batch, redoing only what has changed."""

from collections.abc import Iterator

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array, Scratch
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.texture import Texture
from mainframe_ecs.systems.animation import current_columns
from mainframe_ecs.systems.canvas.batches import Batches
from mainframe_ecs.systems.canvas.figures import Figures
from mainframe_ecs.systems.canvas.frame import LINE_END, Frame
from mainframe_ecs.systems.canvas.items import Items, Seen
from mainframe_ecs.systems.canvas.layers import LayerDrawing
from mainframe_ecs.systems.canvas.lights import Lights
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.shot import WORLD, Shot
from mainframe_ecs.systems.canvas.sprites import Sprites
from mainframe_ecs.systems.canvas.stream import Layers, Stream
from mainframe_ecs.systems.transforms import Transforms

_ANCHOR_RANGE = 2048  # screen pixels: within these of the anchor, float32 is good to a few ten-thousandths


class Canvas:
    """The GPU gets places as float32, measured from an anchor that stays near the view of each canvas."""

    def __init__(self, store: Store) -> None:
        self.store, self._transforms = store, store.service(Transforms)
        self._items, self._pictures = items, pictures = Items(store), Pictures(store)
        scratch = Scratch()
        self._sprites = Sprites(store, items, pictures, scratch)
        self._figures = Figures(items, pictures, self._transforms)
        self._stream, self._batches = Stream(items, self._transforms, scratch), Batches(store, items, pictures)
        self._drawings: dict[int, LayerDrawing] = {}
        self._anchors: dict[int, complex] = {}
        self._seen = Seen()

    def prepare(self, shot: Shot, lines: tuple[Array, Array] | None) -> Frame:
        frame, items, sprites, figures = Frame(), self._items, self._sprites, self._figures
        current_columns(self.store)
        items.update()
        self._move_anchors(shot)
        layers, tiles_changed = self._update_layers(shot, frame)
        figures.update(shot)
        lights = Lights(self.store, items, shot) if self.store.columns(PointLight) else None
        self._update_pictures(layers, lights, frame)
        refigured = figures.write(frame)
        sprites.update_looks(frame, figures.bounds if items.figures else None, refigured=refigured)
        if self._seen.differs("colors", items.colors_version):
            frame.writes.append(("colors", 0, colors := items.colors()))
            self._layer_colors = colors[[slot for slot, _ in layers]]
        changed = sprites.update_instances(self._stream.item_instances(), shot, self._anchors) or refigured
        self._write_layer_looks(layers, frame, tiles_changed=tiles_changed)
        if self._seen.differs("order", (items.order_version, items.states_version)) or tiles_changed:
            self._stream.set_tiles(layers, self._first_looks)
            changed = True
        heights = self._transforms.axes_version, items.sorts_by_ancestors and shot.version
        if self._seen.differs("heights", items.levels and heights) or changed:
            self._restream(layers, shot, frame)
        self._batches.encode(self._runs, layers, self._layer_colors, shot, self._anchors, lights, frame)
        if lines is not None:
            _write_lines(shot.views[WORLD].to_screen, *lines, frame)
        stats = frame.stats
        stats.draw_calls = sum(len(draw.views) for draw in frame.draws) + bool(frame.line_ends)
        stats.sprites_drawn, stats.figures_redrawn = len(sprites.shown) - self._figures_shown, figures.redrawn
        stats.tiles_drawn = sum(len(drawing.instances) for _, drawing in layers if drawing.loose)
        return frame

    def _move_anchors(self, shot: Shot) -> None:
        anchors = {}
        for canvas, (to_screen, (left, top, right, bottom), _) in shot.views.items():
            middle, anchor = (
                complex(round((left + right) / 2), round((top + bottom) / 2)),
                self._anchors.get(canvas, 0j),
            )
            anchors[canvas] = middle if abs(to_screen.turn(middle - anchor)) > _ANCHOR_RANGE else anchor
        self._anchors = anchors

    def _update_layers(self, shot: Shot, frame: Frame) -> tuple[Layers, bool]:
        items, drawings, layers, changed = self._items, {}, [], False
        for entity, layer, slot in items.layers:
            drawing, index = self._drawings.get(entity), entity & INDEX
            if drawing is None or not drawing.is_for(layer):
                drawing, changed = LayerDrawing(self.store, entity, layer), True
            view = shot.views.get(items.canvas_by_index.item(index)) if items.visible.item(slot) else None
            transform = self._transforms.placed_at(index, shot.origins)
            changed |= drawing.update(
                transform, view.bounds if view else None, frame, y_sorted=items.y_sorted.item(slot)
            )
            drawings[entity] = drawing
            layers.append((slot, drawing))
        self._drawings = drawings
        return layers, changed

    def _update_pictures(self, layers: Layers, lights: Lights | None, frame: Frame) -> None:
        shining = lights.textures if lights else []

        def others() -> Iterator[Texture]:
            yield from (*shining, *self._figures.textures())

        tables = list(dict.fromkeys(drawing.table for _, drawing in layers))
        self._pictures.update(tables, shining + self._figures.new_textures, others, frame)

    def _write_layer_looks(self, layers: Layers, frame: Frame, *, tiles_changed: bool) -> None:
        """They come after the items' looks."""
        items, pictures = self._items, self._pictures
        transforms = [drawing.transform for _, drawing in layers]
        key = items.colors_version, items.flags_version, pictures.version, self._anchors, transforms
        if not (self._seen.differs("layer looks", key) or tiles_changed):
            return
        self._first_looks, looks, first = [], [], len(items)
        for (slot, drawing), color in zip(layers, self._layer_colors, strict=True):
            self._first_looks.append(first)
            if len(drawing.instances):
                anchor = self._anchors[items.canvas_by_index.item(items.indices.item(slot))]
                looks.append(drawing.looks(pictures.first_of[drawing.table], items.flags.item(slot), color, anchor))
                first += len(looks[-1][0])
        for name, parts in zip(("axes", "colors", "fits"), zip(*looks, strict=True), strict=False):
            rows = np.concatenate(parts)
            if self._seen.differs(f"layer {name}", (items.slots_version, rows.tobytes())):
                frame.writes.append((name, len(items), rows))

    def _restream(self, layers: Layers, shot: Shot, frame: Frame) -> None:
        items, shown = self._items, self._sprites.shown
        instances, sources = self._stream.build(shown, layers, shot.origins)
        edges, states = self._stream.runs(sources)
        self._figures_shown = 0
        if items.figures:
            instances, edges, self._figures_shown = self._figures.expand(instances, sources, edges)
        frame.writes.append(("instances", 0, instances))
        self._runs = [
            (start, stop - start, state)
            for start, stop, state in zip(edges, edges[1:], states, strict=False)
            if stop > start
        ]


def _write_lines(to_screen: Affine, ends: Array, colors: Array, frame: Frame) -> None:
    vertices = np.zeros(ends.shape, LINE_END)
    vertices["place"], vertices["color"] = to_screen(ends), 255
    vertices["color"][..., : colors.shape[1]] = colors[:, None]
    frame.writes.append(("lines", 0, vertices.ravel()))
    frame.line_ends = vertices.size
