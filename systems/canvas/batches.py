"""From runs of instances to draws. A run ends where the canvas, the clip or the material changes."""

from functools import cache

from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.clips import clip_box
from mainframe_ecs.systems.canvas.frame import Draw, Frame, Run, Style, Uploads
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.lights import Lights, ambient_colors
from mainframe_ecs.systems.canvas.quad_table import QuadTable
from mainframe_ecs.systems.canvas.views import view_rows

_WHITE = (1.0, 1.0, 1.0, 1.0)


class Batches:
    def __init__(self, store: Store, quad_table: QuadTable, uploads: Uploads) -> None:
        self._store = store
        self._quad_table = quad_table
        self._uploads = uploads
        self._viewport = store.service(Viewport)

    def encode(
        self, runs: list[Run], frame_view: FrameView, anchors: dict[int, complex], lights: Lights | None, frame: Frame
    ) -> None:
        """Materials and clips' rectangles are read afresh in each frame."""
        quad_table = self._quad_table
        ambient = ambient_colors(self._store, self._viewport.ambient)
        light_ranges = {canvas: lights.range_of(canvas) for canvas in frame_view.views} if lights else {}
        rows = _rows_by_canvas(frame_view)
        is_timed = False
        for first, length, canvas, clip, handle, own_draw, linear, has_figures in runs:
            scissor = self._scissor(frame_view, canvas, clip) if clip else None
            if scissor == ():
                continue
            if own_draw is None:
                style = _quad_style(linear, quad_table.animated, quad_table.has_options or has_figures)
                draw = Draw("quad", 4, first, length, style)
            else:
                draw = own_draw(first, linear, frame_view.views[canvas].to_screen)
                if quad_table.has_options and draw.style.styled:
                    draw.style = draw.style._replace(fancy=True)
            draw.views = rows[canvas]
            draw.scissor = scissor
            first_light, light_end = light_ranges.get(canvas, (0, 0))
            is_lit = first_light < light_end or ambient.get(canvas, _WHITE) != _WHITE
            if draw.kind == "effect":  # it has its own material, and runs once however often its canvas repeats
                draw.views = draw.views[:1]
            elif handle or is_lit:
                _shade(draw, self._material(handle), is_lit)
            is_timed |= draw.material is not None
            _add(draw, frame)
        time = self._store.time if is_timed else 0
        self._uploads.write(frame, "view", view_rows(frame_view, anchors, ambient, light_ranges, time))
        if lights:
            self._uploads.write(frame, "lights", lights.records(quad_table).tobytes())

    def _material(self, handle: int) -> Material | None:
        """Return the material of a handle, or None, since a game may have written any number into the column."""
        objects = self._store.handles.objects
        material = objects[handle] if 0 < handle < len(objects) else None
        return material if isinstance(material, Material) else None

    def _scissor(self, frame_view: FrameView, canvas: int, clip: int) -> tuple[int, ...]:
        """Return an empty tuple if the clip leaves nothing."""
        screen = Bounds(0, 0, *frame_view.size)
        box = clip_box(self._store, clip, frame_view.views[canvas].to_screen, frame_view.origins, screen)
        left, top, right, bottom = map(int, box)
        return (left, top, right - left, bottom - top) if right > left and bottom > top else ()


def _rows_by_canvas(frame_view: FrameView) -> dict[int, range]:
    """Return each canvas's rows of the view buffer."""
    rows = {}
    end = 0
    for canvas, view in frame_view.views.items():
        rows[canvas] = range(end, end := end + len(view.shifts))
    return rows


@cache
def _quad_style(is_linear: bool, is_animated: bool, is_fancy: bool) -> Style:
    return Style(linear=is_linear, styled=is_animated, fancy=is_fancy)


def _shade(draw: Draw, material: Material | None, is_lit: bool) -> None:
    draw.style = draw.style._replace(lit=is_lit and not (material and material.unshaded))
    if material is not None:
        is_custom = bool(material.shader)
        cuts = is_custom or material.blend != BlendMode.MIX
        draw.style = draw.style._replace(opaque=False, blend=material.blend, custom=is_custom, cuts=cuts)
        draw.material = material if is_custom else None


def _add(draw: Draw, frame: Frame) -> None:
    stats = frame.stats
    if draw.fills_view and draw.hides_everything:
        frame.draws.clear()
        stats.chunks_drawn = stats.draw_calls = 0
    frame.draws.append(draw)
    stats.chunks_drawn += draw.chunks
    stats.draw_calls += len(draw.views)
