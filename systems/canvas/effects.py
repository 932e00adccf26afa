"""Screen effects as drawables. Each is one instance, which stands for a draw over the whole picture."""

from functools import partial

import numpy as np

from mainframe_ecs.components.canvas.effect import ScreenEffect
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.canvas.viewport import Viewport, projection_of
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.draw_list import DrawList
from mainframe_ecs.systems.canvas.drawable import Drawable
from mainframe_ecs.systems.canvas.frame import INSTANCE, Draw, Frame, Style
from mainframe_ecs.systems.canvas.frame_view import FrameView
from mainframe_ecs.systems.canvas.quad_table import QuadTable

_MARKER = np.zeros(1, INSTANCE)


class ScreenEffects(Drawable):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._projection = projection_of(store.service(Viewport))
        self._versions = store.versions(ScreenEffect)
        self._seen: object = None

    def prepare(self, draw_list: DrawList, quad_table: QuadTable, frame_view: FrameView, frame: Frame) -> bool:
        seen = self._seen
        self._seen = self._versions.latest, self._projection.is_editing
        return seen != self._seen

    def extract(self, draw_list: DrawList, quad_table: QuadTable) -> None:
        if self._projection.is_editing:  # a fade would hide what is being edited
            return
        for column in self._store.columns(ScreenEffect):
            materials = self._store.handles.decode(column.read("material"))
            for entity, material in zip(column.table.entities.tolist(), materials, strict=True):
                if isinstance(material, Material) and material.shader:
                    draw_list.add_tiles(entity & INDEX, _MARKER, IDENTITY, (1, 1), 0, 0, None, partial(_draw, material))


def _draw(material: Material, first: int, linear: bool, to_screen: Affine) -> Draw:
    return Draw("effect", 4, first, 1, Style(linear=linear, opaque=True, custom=True), material=material)
