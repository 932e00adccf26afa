"""One view of a world on the GPU, with the pictures that cameras draw into textures for it."""

from dataclasses import fields
from typing import Any

from mainframe_ecs.components.canvas.content_scale import unscaled
from mainframe_ecs.components.canvas.targets import CameraTarget
from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.texture import Texture, repeating
from mainframe_ecs.display.overlay import debug_lines
from mainframe_ecs.systems.canvas.canvas import Canvas
from mainframe_ecs.systems.canvas.frame import Frame, RenderStats
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView, Positions
from mainframe_ecs.systems.canvas.views import FrameViews
from mainframe_ecs.world import World, store_of

Lines = tuple[Array, Array]


class _Surface:
    """A canvas and its memory on the GPU. `shown` has the cameras' pictures that stand in for textures there."""

    def __init__(self, device: Any, world: World) -> None:
        from mainframe_ecs.systems.gpu.painter import Painter

        self.canvas = Canvas(store_of(world))
        self.painter = Painter(device)
        self._shown: dict[Texture, Any] = {}

    def prepare(self, frame_view: FrameView, lines: Lines | None, shown: dict[Texture, Any]) -> Frame:
        frame = self.canvas.prepare(frame_view, lines)
        for texture in self._shown:
            if texture not in shown and (place := self.canvas.place_of(texture)):
                frame.images.append((place, texture.pixels))
                self.painter.forget_baked()
        self._shown = shown
        self.painter.upload(frame)
        return frame

    def paint(self, frame: Frame, target: Any, background: tuple[float, ...] | None) -> None:
        for texture, picture in self._shown.items():
            if place := self.canvas.place_of(texture):
                picture.paste(self.painter.pages, *place)
                if self.canvas.is_in_tiles(texture):
                    self.painter.forget_baked()
        self.painter.draw(frame, target, background)


class _CameraView:
    """What one camera draws into its target."""

    frame: Frame
    background: tuple[float, ...]

    def __init__(self, device: Any, world: World, camera: int, size: tuple[int, int]) -> None:
        from mainframe_ecs.systems.gpu.pictures import Picture

        self.surface = _Surface(device, world)
        self.picture = Picture(device, size)
        self._frame_views = FrameViews(store_of(world), shakes=True, camera=camera)
        self._layout = unscaled(size)

    def prepare(self, positions: Positions, background: Array, shown: dict[Texture, Any]) -> None:
        self.frame = self.surface.prepare(self._frame_views.at(self._layout, positions), None, shown)
        self.background = tuple(background.tolist())


class CanvasRenderer:
    """It draws whichever world it was last given."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._store: object = None
        self._cameras: dict[int, _CameraView] = {}

    def prepare(
        self, world: World, frame_view: FrameView, lines: Lines | None = None, positions: Positions | None = None
    ) -> Frame:
        """`lines` are drawn over the frame, in place of any that the world asks for."""
        store = store_of(world)
        if store is not self._store:
            self._surface = _Surface(self._device, world)
            self._cameras = {}
        self._store = None  # so that it starts afresh after an error
        shown = self._prepare_cameras(world, positions) if store.versions(CameraTarget).latest else {}
        frame = self._surface.prepare(frame_view, lines or debug_lines(world, frame_view.views[WORLD].bounds), shown)
        for view in self._cameras.values():
            _add_stats(frame.stats, view.frame.stats)
        self._store = store
        return frame

    def paint(self, frame: Frame, texture: Any, background: tuple[float, ...] | None) -> None:
        """Draw the frame that was prepared last. With no background, it goes over what the texture holds."""
        for view in self._cameras.values():
            view.surface.paint(view.frame, view.picture.texture, view.background)
        self._surface.paint(frame, texture, background)

    def draw(
        self,
        world: World,
        frame_view: FrameView,
        texture: Any,
        background: tuple[float, ...] | None,
        lines: Lines | None = None,
    ) -> RenderStats:
        frame = self.prepare(world, frame_view, lines)
        self.paint(frame, texture, background)
        return frame.stats

    def limit_staging(self) -> None:
        """Call it after a `prepare` that no `paint` follows."""
        self._surface.painter.limit_staging()
        for view in self._cameras.values():
            view.surface.painter.limit_staging()

    def _prepare_cameras(self, world: World, positions: Positions | None) -> dict[Texture, Any]:
        """Return the pictures by their textures. A camera sees only those of the cameras before it, never its own."""
        store = store_of(world)
        for column in store.columns(CameraTarget):
            store.require_valid(column, "background")
        before = self._cameras
        self._cameras = {}
        shown: dict[Texture, Any] = {}
        for camera, texture in projection_of(world.viewport).targets().items():
            view = before.get(camera)
            if view is None or view.picture.size != texture.size:
                view = _CameraView(self._device, world, camera, texture.size)
            view.prepare(positions or Positions.now(store), world.get(camera, CameraTarget).background, shown)
            shown = {**shown, texture: view.picture, repeating(texture): view.picture}
            self._cameras[camera] = view
        return shown


def _add_stats(total: RenderStats, more: RenderStats) -> None:
    for each in fields(RenderStats):
        setattr(total, each.name, getattr(total, each.name) + getattr(more, each.name))
