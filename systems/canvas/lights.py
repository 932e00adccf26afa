"""The lights that reach the screen, as the shader wants them."""

import numpy as np

from mainframe_ecs.components.canvas.light import AmbientLight, PointLight
from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.systems.canvas.frame import LIGHT, MAX_LIGHTS
from mainframe_ecs.systems.canvas.frame_view import WORLD, FrameView
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.canvas.quad_table import QuadTable
from mainframe_ecs.systems.transforms.propagation import Transforms


def ambient_colors(store: Store, world_ambient: tuple[float, ...]) -> dict[int, tuple[float, ...]]:
    """Return the colour that multiplies the world's canvas, and each other one that has a visible `AmbientLight`."""
    colors = {WORLD: world_ambient}
    for column in store.columns(AmbientLight):
        store.require_valid(column, "color")
        items = store.service(Items)
        for index, color in zip((column.table.entities & INDEX).tolist(), column.read("color"), strict=True):
            if items.of(index)[0]:
                canvas = items.canvas_of(index)
                colors[canvas] = tuple((color * colors.get(canvas, 1)).tolist())
    return colors


class Lights:
    """One frame's lights, grouped by canvas. Of too many, those nearest the middle of the screen are kept."""

    def __init__(self, store: Store, frame_view: FrameView) -> None:
        lights = store.select_all(PointLight)
        lights.require_valid("color", "energy", "radius", "texture_scale", "offset")
        indices = lights.entities & INDEX
        textures = store.handles.decode(lights.get("texture"))
        items = store.service(Items)
        canvases = np.array([items.canvas_of(index) for index in indices.tolist()])
        is_visible = np.array([items.of(index)[0] for index in indices.tolist()])
        radius = lights.get("radius")
        scale = lights.get("texture_scale")
        halves = np.array([complex(*each.size) / 2 if each else 0j for each in textures]) * scale
        halves = np.where(halves, halves, radius * (1 + 1j))
        screens = np.zeros((3, len(lights)), np.complex128)
        for canvas, view in frame_view.views.items():
            screens[:, canvases == canvas] = np.array(view.to_screen)[:, None]
        placed = store.service(Transforms).of(indices)._replace(origin=frame_view.origins[indices])
        unit = Affine(*screens) @ placed @ Affine(halves.real + 0j, 1j * halves.imag, lights.vectors("offset"))
        away = unit.origin - complex(*frame_view.size) / 2
        reach = unit.reach(1 + 1j) + complex(*frame_view.size) / 2
        shines = lights.get("enabled") & is_visible & (np.abs(unit.determinant) > 1e-12)
        kept = (shines & (np.abs(away.real) < reach.real) & (np.abs(away.imag) < reach.imag)).nonzero()[0]
        kept = kept[np.abs(away[kept]).argsort(kind="stable")[:MAX_LIGHTS]]
        kept = kept[np.lexsort((lights.entities[kept], canvases[kept]))]

        self._records = np.zeros(len(kept), LIGHT)
        inverse = Affine(*(part[kept] for part in unit)).inverse()
        self._records["x"] = inverse.x
        self._records["y"] = inverse.y
        self._records["centre"] = unit.origin[kept]
        color = lights.get("color")[kept]
        self._records["color"] = color * color[:, 3:] * lights.get("energy")[kept, None]
        self._records["mask_and_mode"] = lights.get("mask")[kept] | lights.get("mode")[kept] << 16
        self._canvases = canvases[kept]
        self._textures = textures[kept]
        self.textures: list[Texture] = [each for each in self._textures if each]

    def range_of(self, canvas: int) -> tuple[int, int]:
        return int(self._canvases.searchsorted(canvas)), int(self._canvases.searchsorted(canvas, "right"))

    def records(self, quad_table: QuadTable) -> Array:
        cut = quad_table.cut([Cutout(each, (0, 0, *each.size)) for each in self.textures])
        textured = self._textures.astype(bool)
        self._records["region"][textured] = cut["region"]
        self._records["page"][textured] = cut["page"]
        return self._records
