"""Which notifiers are shown and in view. It needs no drawing and reads only the world's state, so it replays."""

from collections.abc import Iterator

import numpy as np

from mainframe_ecs.components.canvas.content_scale import unscaled
from mainframe_ecs.components.canvas.notifier import ScreenEntered, ScreenExited, VisibilityChanged, VisibilityNotifier
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.frame_view import FrameView, Positions
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.views import FrameViews
from mainframe_ecs.systems.transforms.propagation import current_transforms


class Notifiers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items = store.service(Items)
        self._projection = projection_of(store.service(Viewport))
        self._frame_views = FrameViews(store)
        self._versions = store.versions(VisibilityNotifier)
        self._seen: object = None
        self._shown: Array = np.zeros(0, bool)
        self._canvases: Array = np.zeros(0, np.int64)

    def step(self, dt: float) -> None:
        notifiers = self._store.select_all(VisibilityNotifier)
        if not len(notifiers):
            return
        notifiers.require_valid("rect")
        indices = notifiers.entities & INDEX
        self._follow_tree(indices)
        has_looked = notifiers.get("_has_looked")
        if (toggled := self._shown != notifiers.get("shown")).any() or not has_looked.all():
            notifiers.put("shown", self._shown)
            notifiers.put("_has_looked", True)
            if (toggled := toggled & has_looked).any():
                self._store.events.emit(
                    VisibilityChanged, entity=notifiers.entities[toggled], shown=self._shown[toggled]
                )
        on_screen = self._shown & np.any([self._are_in_view(notifiers, indices, each) for each in self._frames()], 0)
        if (crossed := on_screen != notifiers.get("on_screen")).any():
            notifiers.put("on_screen", on_screen)
            for event, which in ((ScreenExited, crossed & ~on_screen), (ScreenEntered, crossed & on_screen)):
                if which.any():
                    self._store.events.emit(event, entity=notifiers.entities[which])

    def _follow_tree(self, indices: Array) -> None:
        items = self._items
        items.update()
        if self._seen != (seen := (items.version, self._versions.layout)):
            self._seen = seen
            self._shown = np.array([items.of(index)[0] for index in indices.tolist()])
            self._canvases = np.array([items.canvas_of(index) for index in indices.tolist()])

    def _frames(self) -> Iterator[FrameView]:
        """Yield the window's view, and then that of each camera with a target."""
        now = Positions.now(self._store)
        yield self._frame_views.at(self._projection.layout(), now)
        for camera, texture in self._projection.targets().items():
            yield FrameViews(self._store, camera=camera).at(unscaled(texture.size), now)

    def _are_in_view(self, notifiers: Selection, indices: Array, frame: FrameView) -> Array:
        corner, size = notifiers.get("rect").view(np.complex128).T
        own = current_transforms(self._store).of(indices)._replace(origin=frame.origins[indices])  # with parallax
        middle = corner + size / 2
        half = (np.abs(size.real) + 1j * np.abs(size.imag)) / 2
        screen = complex(*frame.size) / 2
        in_view = np.zeros(len(indices), bool)
        for canvas, view in frame.views.items():
            if (here := self._canvases == canvas).any():
                for shift in view.shifts:
                    to_screen = view.to_screen @ own._replace(origin=own.origin + shift)
                    away = to_screen(middle) - screen
                    reach = to_screen.reach(half) + screen
                    in_view |= here & (np.abs(away.real) < reach.real) & (np.abs(away.imag) < reach.imag)
        return in_view
