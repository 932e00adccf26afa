"""A still picture."""

from operator import attrgetter
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import REQUIRED, Int32, Vec2, field
from mainframe_ecs.components.schema.loose_types import RectLike
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import IdList
from mainframe_ecs.components.storage.members import per_entity, selection_of
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.textures.texture import Texture

_ROUNDING = 1 + 1e-6  # regions are float32


def _whole_if_none(region: Any, label: str) -> Any:
    return (0, 0, 0, 0) if region is None else region


class Sprite(Component):
    """A texture, or its `region` (a zero size means all of it), cut into `hframes` by `vframes` frames.

    Flips mirror the picture inside its rectangle; `offset` is not mirrored.
    """

    requires = (CanvasItem,)
    _positional = 1
    _cross_checked = ("region", "frame")

    texture: Texture = REQUIRED
    region: Annotated[Any, np.float32, 4] = field().hooked(convert=_whole_if_none)
    hframes: Int32 = field(1, low=1)
    vframes: Int32 = field(1, low=1)
    frame: Int32 = field(0, low=0)
    centered: bool = True
    offset: Vec2 = field(unit="pixels")
    flip_h: bool = False
    flip_v: bool = False

    def get_rect(self) -> RectLike:
        """The drawn rectangle in the entity's own space, as `(x, y, width, height)`."""
        selection = selection_of(self, writes=False)
        return per_entity(self, drawn_rects(selection, source_regions(selection)[:, 2:]))

    def _validate(self) -> None:
        _check_region(self.texture, self.region)
        _check_frame(self.frame, self.hframes, self.vframes)

    @classmethod
    def _validate_change(cls, store: Store, entities: IdList, values: dict[str, Any]) -> None:
        """A new texture or grid may come before the region or frame that fits it, which is clamped meanwhile."""

        def value(name: str) -> Any:
            return values[name] if name in values else store.field_of(entities, cls, name)

        if "region" in values:
            _check_region(value("texture"), values["region"])
        if "frame" in values:
            _check_frame(values["frame"], value("hframes"), value("vframes"))

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        columns["frame"] = np.minimum(columns["frame"], columns["hframes"] * columns["vframes"] - 1)
        limits = {each: _region_limits(each) for each in set(columns["texture"])}
        _keep_inside(columns["region"], np.array(list(map(limits.get, columns["texture"])), np.float32))


def _check_region(texture: Any, region: Array) -> None:
    """Check one region, or a row for each sprite. One is checked in plain numbers, which are far quicker."""
    x, y, width, height = region.tolist() if region.ndim == 1 else region.T
    if isinstance(texture, np.ndarray):
        across, down = np.reshape([_region_limits(each) for each in texture], (-1, 2)).T
    else:
        across, down = _region_limits(texture)
    outside = (x < 0) & (across < np.inf) | (y < 0) & (down < np.inf)
    outside |= (x + width > across * _ROUNDING) | (y + height > down * _ROUNDING)
    if outside is not False and np.any(outside):
        at = int(np.argmax(outside))
        found = checks.show(region[at] if region.ndim > 1 else region)
        image = texture[at] if isinstance(texture, np.ndarray) else texture
        raise ValueError(f"Sprite.region is {found}, which leaves {image}; keep it inside the image")


def _check_frame(frame: Any, across: Any, down: Any) -> None:
    beyond = frame >= across * down
    if beyond is not False and np.any(beyond):
        raise ValueError(f"Sprite.frame is {checks.show(frame)}; keep it below hframes * vframes")


def _keep_inside(regions: Array, limits: Array) -> None:
    corner = regions[:, :2]
    size = regions[:, 2:]
    np.clip(corner, np.where(np.isinf(limits), -np.inf, 0), limits, out=corner)
    np.minimum(size, limits - corner, out=size)


def _region_limits(texture: Texture) -> tuple[float, float]:
    """Return how far across and down a region of a texture may reach."""
    return (np.inf, np.inf) if texture.wrap else texture.size


def source_regions(sprites: Selection) -> Array:
    """Return the pixels that each sprite shows, as `(n, 4)`. Edited values are brought inside the texture."""
    handles, which = np.unique(sprites.get("texture"), return_inverse=True)
    textures = sprites.store.handles.decode(handles)
    whole, limits = (
        np.array([of(t) for t in textures], np.float32).reshape(-1, 2).take(which, axis=0)
        for of in (attrgetter("size"), _region_limits)
    )
    regions = sprites.get("region")
    corner = regions[:, :2]
    size = regions[:, 2:]
    unset = (size[:, 0] <= 0) | (size[:, 1] <= 0)
    corner[unset] = 0
    size[unset] = whole[unset]
    _keep_inside(regions, limits)
    across, down = np.maximum(sprites.get("hframes"), 1), np.maximum(sprites.get("vframes"), 1)
    row, column = np.divmod(np.clip(sprites.get("frame"), 0, across * down - 1), across)
    for axis, count, index in ((0, across, column), (1, down, row)):
        size[:, axis] /= count
        corner[:, axis] += size[:, axis] * index
    return regions


def drawn_rects(sprites: Selection, sizes: Array) -> Array:
    corners = sprites.get("offset") - sizes / 2 * sprites.get("centered")[:, None]
    return np.hstack([corners, sizes])
