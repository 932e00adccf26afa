"""A still picture."""

from operator import attrgetter
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema.fields import REQUIRED, Int32, Vec2, field
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.texture import Texture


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
    region: Annotated[Any, np.float32, 4] = field(convert=_whole_if_none)
    hframes: Int32 = field(1, low=1)
    vframes: Int32 = field(1, low=1)
    frame: Int32 = field(0, low=0)
    centered: bool = True
    offset: Vec2
    flip_h: bool = False
    flip_v: bool = False

    def get_rect(self) -> Any:
        """The drawn rectangle in the entity's own space, as `(x, y, width, height)`."""
        selection = self._selection(writes=False)
        return self._per_entity(drawn_rects(selection, source_regions(selection)[:, 2:]))

    @classmethod
    def _validate(cls, values: dict[str, Any]) -> None:
        texture, region = values["texture"], values["region"]
        sizes = np.array([_room(t) for t in texture] if isinstance(texture, np.ndarray) else _room(texture))
        outside = np.False_
        if sizes.size:
            outside = ((region[..., :2] < 0) & np.isfinite(sizes) | (region[..., :2] + region[..., 2:] > sizes)).any(
                axis=-1
            )
        if outside.any():
            at = int(outside.argmax())
            found = checks.show(region[at] if region.ndim > 1 else region)
            image = texture[at] if isinstance(texture, np.ndarray) else texture
            raise ValueError(f"Sprite.region is {found}, which leaves {image}; keep it inside the image")
        if np.any(values["frame"] >= values["hframes"] * values["vframes"]):
            raise ValueError(f"Sprite.frame is {checks.show(values['frame'])}; keep it below hframes * vframes")

    @classmethod
    def _validate_change(cls, selection: Selection, values: dict[str, Any]) -> None:
        if values.keys() & {"region", "frame"}:  # a new texture or grid may come first, and is clamped meanwhile
            stored = {name: selection.get(name) for name in ("hframes", "vframes")}
            textures = selection.store.handles.decode(selection.get("texture")) if "region" in values else np.zeros(0)
            cls._validate(stored | {"texture": textures, "region": np.zeros(4), "frame": 0} | values)

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        columns["frame"] = np.minimum(columns["frame"], columns["hframes"] * columns["vframes"] - 1)
        _keep_inside(columns["region"], np.array([_room(each) for each in columns["texture"]], np.float32))


def _keep_inside(regions: Array, room: Array) -> None:
    corner, size = regions[:, :2], regions[:, 2:]
    np.clip(corner, np.where(np.isinf(room), -np.inf, 0), room, out=corner)
    np.minimum(size, room - corner, out=size)


def _room(texture: Texture) -> tuple[float, float]:
    """How far a region may reach."""
    return (np.inf, np.inf) if texture.wrap else texture.size


def source_regions(sprites: Selection) -> Array:
    """The pixels that each sprite shows, as `(n, 4)`. Edited values are brought inside the texture."""
    handles, which = np.unique(sprites.get("texture"), return_inverse=True)
    textures = sprites.store.handles.decode(handles)
    whole, room = (
        np.array([of(t) for t in textures], np.float32).reshape(-1, 2).take(which, axis=0)
        for of in (attrgetter("size"), _room)
    )
    regions = sprites.get("region")
    corner, size = regions[:, :2], regions[:, 2:]
    unset = (size[:, 0] <= 0) | (size[:, 1] <= 0)
    corner[unset], size[unset] = 0, whole[unset]
    _keep_inside(regions, room)
    across, down = np.maximum(sprites.get("hframes"), 1), np.maximum(sprites.get("vframes"), 1)
    row, column = np.divmod(np.clip(sprites.get("frame"), 0, across * down - 1), across)
    for axis, count, index in ((0, across, column), (1, down, row)):
        size[:, axis] /= count
        corner[:, axis] += size[:, axis] * index
    return regions


def drawn_rects(sprites: Selection, sizes: Array) -> Array:
    corners = sprites.get("offset") - sizes / 2 * sprites.get("centered")[:, None]
    return np.hstack([corners, sizes])
