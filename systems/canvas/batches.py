"""From runs of instances to draws. A run ends where the canvas, the clip or the material changes."""

from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.clips import clip_box
from mainframe_ecs.systems.canvas.frame import VIEW, Draw, Frame, Run, Style, Uploads
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.lights import Lights, ambient_colors
from mainframe_ecs.systems.canvas.quad_table import QuadTable

_WHITE = (1.0, 1.0, 1.0, 1.0)


class Batches:
    def __init__(self, store: Store, quad_table: QuadTable, uploads: Uploads) -> None:
        self._store = store
        self._quad_table = quad_table
        self._uploads = uploads
        self._viewport = store.service(Viewport)
        self._views_key: object = None
        self._view_numbers: dict[int, range] = {}
        self._is_lit: dict[int, bool] = {}

    def encode(
        self, runs: list[Run], frame_view: FrameView, anchors: dict[int, complex], lights: Lights | None, frame: Frame
    ) -> None:
        """Materials and clips' rectangles are read afresh in each frame."""
        quad_table = self._quad_table
        materials = {run[4]: self._material(run[4]) for run in runs if run[4]}
        is_timed = bool(materials) and any(each and each.shader for each in materials.values())
        self._write_views(frame_view, anchors, lights, self._store.time if is_timed else 0, frame)
        if lights:
            self._uploads.write(frame, "lights", lights.records(quad_table).tobytes())
        stats = frame.stats
        for first, length, canvas, clip, handle, own_draw, linear, has_figures in runs:
            scissor = self._scissor(frame_view, canvas, clip) if clip else None
            if scissor == ():
                continue
            views = self._view_numbers[canvas]
            if own_draw is None:
                style = Style(linear, quad_table.animated, False, False, quad_table.has_options or has_figures)
                draw = Draw("quad", 4, first, length, style, views=views, scissor=scissor)
            else:
                draw = own_draw(first, linear, frame_view.views[canvas].to_screen)
                if quad_table.has_options and draw.style.styled:
                    draw = draw._replace(style=draw.style._replace(fancy=True))
                if scissor or views != draw.views:
                    draw = draw._replace(views=views, scissor=scissor)
            if handle or self._is_lit[canvas]:
                draw = _shaded(draw, materials.get(handle), self._is_lit[canvas])
            if draw.hides_everything:
                frame.draws.clear()
                stats.chunks_drawn = stats.draw_calls = 0
            frame.draws.append(draw)
            stats.chunks_drawn += draw.chunks
            stats.draw_calls += len(views)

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

    def _write_views(
        self, frame_view: FrameView, anchors: dict[int, complex], lights: Lights | None, time: float, frame: Frame
    ) -> None:
        ambient = ambient_colors(self._store, self._viewport.ambient)
        ranges = {canvas: lights.range_of(canvas) for canvas in frame_view.views} if lights else {}
        if (key := (frame_view.size, frame_view.views, anchors, ranges, ambient, time)) == self._views_key:
            return
        self._views_key = key
        self._view_numbers = {}
        self._is_lit = {}
        rows: list[bytes] = []
        width, height = frame_view.size
        for canvas, (to_screen, _, shifts) in frame_view.views.items():
            x, y, origin = to_screen
            middle = to_screen.inverse().turn(complex(width, height) / 2 - origin)
            own_ambient = ambient.get(canvas, _WHITE)
            first_light, light_end = ranges.get(canvas, (0, 0))
            self._view_numbers[canvas] = range(len(rows), len(rows) + len(shifts))
            self._is_lit[canvas] = own_ambient != _WHITE or first_light < light_end
            for shift in shifts:
                # The whole pixels are taken off first and exactly, so a scene looks the same wherever it stands.
                centre = middle - shift
                whole = complex(round(centre.real), round(centre.imag))
                fraction = centre - whole
                whole -= anchors[canvas]
                place = x.real, x.imag, y.real, y.imag, whole.real, whole.imag, fraction.real, fraction.imag
                rows.append(VIEW.pack(*place, width, height, first_light, light_end, *own_ambient, time))
        self._uploads.write(frame, "view", b"".join(rows))


def _shaded(draw: Draw, material: Material | None, is_lit: bool) -> Draw:
    style = draw.style._replace(lit=is_lit and not (material and material.unshaded))
    if material is None:
        return draw._replace(style=style)
    is_custom = bool(material.shader)
    cuts = is_custom or material.blend != BlendMode.MIX
    style = style._replace(opaque=False, blend=material.blend, custom=is_custom, cuts=cuts)
    return draw._replace(style=style, material=material if is_custom else None)
