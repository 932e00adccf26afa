"""From runs of instances to draws. A run ends where the canvas, the clip or the material changes."""

import numpy as np

from mainframe_ecs.components.affine import Bounds
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.material import BlendMode
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.clips import clip_box
from mainframe_ecs.systems.canvas.frame import LINEAR, VIEW, Draw, Frame, Style
from mainframe_ecs.systems.canvas.items import Items, Seen
from mainframe_ecs.systems.canvas.lights import Lights
from mainframe_ecs.systems.canvas.pictures import Pictures
from mainframe_ecs.systems.canvas.shot import WORLD, Shot
from mainframe_ecs.systems.canvas.stream import Layers

Run = tuple[int, int, int]  # its first instance, its length, and its state or else ~ the number of its layer
_WHITE = (1.0, 1.0, 1.0, 1.0)


class Batches:
    def __init__(self, store: Store, items: Items, pictures: Pictures) -> None:
        self._store, self._items, self._pictures = store, items, pictures
        self._viewport = store.service(Viewport)
        self._seen = Seen()

    def encode(
        self,
        runs: list[Run],
        layers: Layers,
        colors: Array,
        shot: Shot,
        anchors: dict[int, complex],
        lights: Lights | None,
        frame: Frame,
    ) -> None:
        items, pictures = self._items, self._pictures
        self._write_views(shot, anchors, lights, frame)
        if lights and self._seen.differs("lights", (records := lights.records(pictures)).tobytes()):
            frame.writes.append(("lights", 0, records))
        for first, length, number in runs:
            slot, drawing = layers[~number] if number < 0 else (0, None)
            canvas, clip, material, has_figures = items.states[items.state_of(slot) if drawing else number]
            if canvas not in shot.views or (scissor := self._scissor(shot, canvas, clip) if clip else None) == ():
                continue
            if drawing:
                linear = bool(items.flags.item(slot) & LINEAR)
                draw = drawing.draw(first, linear, colors[~number].tolist(), shot.views[canvas].to_screen)
                fancy = pictures.has_options and draw.style.styled
            else:
                draw = Draw("picture", 4, first, length, Style(linear=items.any_linear, styled=pictures.animated))
                fancy = pictures.has_options or has_figures
            style, views = draw.style, self._view_numbers[canvas]
            if fancy or material or self._is_lit[canvas]:
                style = style._replace(fancy=fancy, lit=self._is_lit[canvas] and not (material and material.unshaded))
            if material:
                style = style._replace(
                    opaque=False,
                    blend=material.blend,
                    custom=bool(material.shader),
                    cuts=bool(material.shader or material.blend != BlendMode.MIX),
                )
            if style is not draw.style or scissor or views != draw.views:
                draw = draw._replace(
                    style=style, views=views, scissor=scissor, material=material if style.custom else None
                )
            if draw.hides_everything:
                frame.draws, frame.stats.chunks_drawn = [], 0
            frame.draws.append(draw)
            frame.stats.chunks_drawn += drawing.chunks if drawing else 0

    def _scissor(self, shot: Shot, canvas: int, clip: int) -> tuple[int, ...]:
        """An empty tuple if the clip leaves nothing."""
        screen = Bounds(0, 0, *shot.size)
        left, top, right, bottom = map(
            int, clip_box(self._store, self._items, clip, shot.views[canvas].to_screen, shot.origins, screen)
        )
        return (left, top, right - left, bottom - top) if right > left and bottom > top else ()

    def _write_views(self, shot: Shot, anchors: dict[int, complex], lights: Lights | None, frame: Frame) -> None:
        ambient, time = self._viewport.ambient, self._store.time if self._items.any_shader else 0
        ranges = [lights.range_of(canvas) if lights else (0, 0) for canvas in shot.views]
        if not self._seen.differs("views", (shot.size, shot.views, anchors, ranges, ambient, time)):
            return
        rows, size = list[tuple[object, ...]](), complex(*shot.size)
        self._view_numbers: dict[int, range] = {}
        self._is_lit: dict[int, bool] = {}
        for (canvas, (to_screen, _, shifts)), shining in zip(shot.views.items(), ranges, strict=True):
            own_ambient, middle = ambient if canvas == WORLD else _WHITE, to_screen.inverse()(size / 2)
            self._view_numbers[canvas] = range(len(rows), len(rows) + len(shifts))
            self._is_lit[canvas] = own_ambient != _WHITE or shining[0] < shining[1]
            for centre in (middle - shift for shift in shifts):
                # The whole pixels are taken off first and exactly, so a scene looks the same wherever it stands.
                whole = complex(round(centre.real), round(centre.imag))
                rows.append(
                    (
                        to_screen.x,
                        to_screen.y,
                        whole - anchors[canvas],
                        centre - whole,
                        size,
                        *shining,
                        own_ambient,
                        time,
                    )
                )
        frame.writes.append(("view", 0, np.array(rows, VIEW)))
