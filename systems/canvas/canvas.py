"""One view of one world, from frame to frame. The draw list is patched or made anew when anything has changed."""

from weakref import ref

import numpy as np

from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.systems.canvas.batches import Batches
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.drawable import Drawable
from mainframe_ecs.systems.canvas.drawables import Drawables
from mainframe_ecs.systems.canvas.frame import LINE_END, Frame, Run, Uploads
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, View
from mainframe_ecs.systems.canvas.lights import Lights
from mainframe_ecs.systems.canvas.pages import MAX_PAGES
from mainframe_ecs.systems.canvas.quad_table import QuadTable
from mainframe_ecs.systems.canvas.views import moved_anchors


class Canvas:
    """The GPU gets places as float32, measured from an anchor that stays near the view of each canvas."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._drawables = Drawables(store)
        self._draw_list = DrawList(store)
        self._quad_table = QuadTable(store)
        self._lights = store.versions(PointLight)
        self._uploads = Uploads()
        self._batches = Batches(store, self._quad_table, self._uploads)
        self._anchors: dict[int, complex] = {}
        self._views: dict[int, View] = {}  # that the anchors were chosen for
        self._runs: list[Run] = []

    def prepare(self, frame_view: FrameView, lines: tuple[Array, Array] | None) -> Frame:
        frame = Frame()
        drawables = self._drawables
        draw_list = self._draw_list
        quad_table = self._quad_table
        drawables.refresh()
        frame_view = frame_view.for_all_entities(self.store)
        if frame_view.views is not self._views:
            self._anchors = moved_anchors(frame_view.views, self._anchors)
            self._views = frame_view.views
        draw_list.begin_frame(frame_view, self._anchors)
        edited = [each for each in drawables if each.prepare(draw_list, quad_table, frame_view, frame)]
        lights = Lights(self.store, frame_view) if self._lights.latest and self.store.columns(PointLight) else None
        if self._place_textures(lights, frame) or draw_list.has_moved or edited:
            self._extract(edited, frame)

        self._batches.encode(self._runs, frame_view, self._anchors, lights, frame)
        if lines is not None:
            _write_lines(frame_view.views[WORLD].to_screen, *lines, frame)
        frame.stats.draw_calls += bool(frame.line_ends)
        frame.stats.sprites_drawn = draw_list.sprite_count
        for drawable in drawables:
            drawable.count(frame.stats)
        return frame

    def place_of(self, texture: Texture) -> tuple[int, int, int] | None:
        """Return a texture's x, y and page, if the pages hold it."""
        place = self._quad_table.places.get(ref(texture))
        return place and (place[0], place[1], place[4] % MAX_PAGES)

    def is_in_tiles(self, texture: Texture) -> bool:
        return texture in self._quad_table.shared_textures

    def _place_textures(self, lights: Lights | None, frame: Frame) -> bool:
        """Return whether quads have moved, in the pages or in their table."""
        quad_table = self._quad_table
        shining = lights.textures if lights else []
        if shining:
            quad_table.hold(shining)
        has_moved = quad_table.settle(
            lambda: [*shining, *(t for each in self._drawables for t in each.textures())], frame
        )
        if has_moved:
            self._draw_list.forget_quads(quad_table.shared_count)
            self._uploads.forget("quads")
        return has_moved

    def _extract(self, edited: list[Drawable], frame: Frame) -> None:
        self._draw_list.start(edited)
        for drawable in self._drawables:
            drawable.extract(self._draw_list, self._quad_table)
        update = self._draw_list.finish()
        self._runs = update.runs
        self._uploads.write(frame, "instances", update.instances, update.instances_offset)
        self._uploads.write(frame, "appearances", update.appearances, update.appearances_offset)
        self._uploads.write(frame, "quads", update.quads, update.quads_offset)


def _write_lines(to_screen: Affine, ends: Array, colors: Array, frame: Frame) -> None:
    vertices = np.zeros(ends.shape, LINE_END)
    vertices["place"] = to_screen(ends)
    vertices["color"] = 255
    vertices["color"][..., : colors.shape[1]] = colors[:, None]
    frame.writes.append(("lines", 0, vertices.tobytes()))
    frame.line_ends = vertices.size
