"""The GPU's table of pictures: each tile set's, then the flipbooks' cels, then one for each still sprite and patch."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.sprite import Sprite, source_regions
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.texture import Cutout, Texture
from mainframe_ecs.components.tiles.tile_table import TileTable
from mainframe_ecs.systems.canvas.frame import MIPMAPS, PICTURE, STEP, WRAP_SHIFT, Frame
from mainframe_ecs.systems.canvas.pages import Pages

CUT_FIELDS = ("texture", "region", "hframes", "vframes", "frame")
_ON_THE_BORDER = 1e-6  # of a cycle: a clock a rounding error short of a frame's start shows that frame


class Pictures:
    def __init__(self, store: Store) -> None:
        self._store, self._animations = store, store.service(AnimationTable)
        self._pages = Pages()
        self._sprite_versions = store.versions(Sprite)
        self._shared_key: object = None
        self._shared_textures: dict[Texture, None] = {}
        self._sprites_seen = -1
        self._periods, self._time = np.zeros(0), -1.0
        self.first_of: dict[TileTable, int] = {}
        self.first_cel = self.first_sprite = self.first_figure = 0
        self.layout = 0  # counts the times that textures or `first_figure` may have moved
        self.has_options = False  # whether any texture wraps or has mipmaps
        self.sprite_sizes = np.zeros(0, np.complex64)  # in the order of `select_all(Sprite)`
        self.version = 0  # of the three above

    @property
    def animated(self) -> bool:
        return len(self._periods) > 0

    def update(
        self, tables: list[TileTable], new: list[Texture], others: Callable[[], Iterable[Texture]], frame: Frame
    ) -> None:
        """`others` are all the textures of figures and lights, and `new` those that may not be here yet."""
        shared_changed = (key := (tables, self._animations.version)) != self._shared_key
        sprites_changed = self._sprites_seen != self._sprite_versions.of(*CUT_FIELDS)
        if shared_changed or sprites_changed or any(each not in self._pages.places for each in new):
            if shared_changed:
                cutouts = [cutout for table in tables for art in table.tiles for cutout in art.frames]
                self._shared_textures = dict.fromkeys(each.texture for each in (*cutouts, *self._cels()))
            sprites = self._store.select_all(Sprite)
            textures = self._store.handles.decode(np.bincount(sprites.get("texture")).nonzero()[0])
            needed = self._shared_textures | dict.fromkeys((*textures, *others()))
            self.has_options = any(each.mipmaps or each.wrap for each in needed)
            if self._pages.hold(needed, frame) or shared_changed:
                self._write_shared(tables, frame)
                self._shared_key, self._sprites_seen = key, -1
            self._write_sprites(sprites, frame)
        if self.animated and self._time != self._store.time:
            self._time = self._store.time
            frame.writes.append(("phases", 0, ((self._time / self._periods + _ON_THE_BORDER) % 1).astype(np.float32)))

    def _cels(self) -> list[Cutout]:
        return [Cutout(cel.texture, cel.region) for cel in self._animations.cels if cel and cel.region]

    def _write_shared(self, tables: list[TileTable], frame: Frame) -> None:
        steps, periods = [np.zeros(1, STEP)], list[float]()
        parts = [self._tile_pictures(table, steps, periods) for table in tables]
        firsts = np.cumsum([0, *map(len, parts)]).tolist()
        self.first_of, self.first_cel = dict(zip(tables, firsts, strict=False)), firsts[-1]
        cels = self.cut(self._cels())
        cels["across"], cels["down"] = cels["region"][:, 2], 1j * cels["region"][:, 3]
        before, after = np.reshape([cel.margins for cel in self._animations.cels if cel], (-1, 4)).view(np.complex128).T
        cels["centre"], cels["trimmed"] = (before - after) / 2, before + after
        pictures = np.concatenate([*parts, np.zeros(1, PICTURE), cels])
        self.first_sprite, self._periods, self._time = len(pictures), np.array(periods), -1
        frame.writes += [("pictures", 0, pictures), ("steps", 0, np.concatenate(steps))]
        frame.corners = _packed_corners(pictures[: self.first_cel])

    def _tile_pictures(self, table: TileTable, steps: list[Array], periods: list[float]) -> Array:
        rows = self.cut([art.frames[0] for art in table.tiles])
        rows["color"] = np.reshape([art.data.modulate for art in table.tiles], (-1, 4))
        next_step = sum(map(len, steps))
        for row, art in enumerate(table.tiles):
            if art.animation is not None:
                frames, own = self.cut(art.frames), np.zeros(len(art.frames), STEP)
                own["region"], own["image"], own["page"] = frames["region"], frames["image"], frames["page"]
                own["end"] = np.cumsum(art.animation.durations) / sum(art.animation.durations)
                own["end"][-1], own["cycle"], own["scatter"] = 2, len(periods), art.animation.random_start
                rows["animation"][row] = next_step
                next_step += len(own)
                steps.append(own)
                periods.append(art.animation.period)
        pictures = np.repeat(np.concatenate([np.zeros(1, PICTURE), rows]), 8)
        pictures["centre"], pictures["across"], pictures["down"] = table.centre, table.across, table.down
        return pictures

    def _write_sprites(self, sprites: Selection, frame: Frame) -> None:
        moved = self._sprites_seen < self._sprite_versions.layout
        sizes = np.zeros(len(sprites), np.complex64) if moved else self.sprite_sizes.copy()
        for column, rows, places in sprites.parts:
            if moved or column.versions.of(*CUT_FIELDS) > self._sprites_seen:
                self._store.require_valid(column, "region")
                some = Selection.of_rows(self._store, column, rows)
                handles, which = np.unique(some.get("texture"), return_inverse=True)
                pictures = self.cut([Cutout(t, (0, 0, 0, 0)) for t in self._store.handles.decode(handles)]).take(which)
                pictures["region"] += source_regions(some)
                pictures["across"], pictures["down"] = pictures["region"][:, 2], 1j * pictures["region"][:, 3]
                sizes[places] = pictures["across"] + pictures["down"]
                assert isinstance(places, slice)
                frame.writes.append(("pictures", self.first_sprite + places.start, pictures))
        self.first_figure, self.layout = self.first_sprite + len(sprites), self.layout + moved
        if moved or not np.array_equal(sizes, self.sprite_sizes):
            self.sprite_sizes, self.version = sizes, self.version + 1
        self._sprites_seen = self._sprite_versions.of(*CUT_FIELDS)

    def cut(self, cutouts: Sequence[Cutout]) -> Array:
        """White pictures that have only their place in the pages."""
        places = np.reshape([self._pages.places[each.texture] for each in cutouts], (-1, 3))
        pictures = np.zeros(len(cutouts), PICTURE)
        pictures["region"] = np.reshape([each.region for each in cutouts], (-1, 4))
        pictures["region"][:, :2] += places[:, :2]
        pictures["image"] = np.hstack([places[:, :2], np.reshape([each.texture.size for each in cutouts], (-1, 2))])
        options = np.array([each.texture.wrap << WRAP_SHIFT | each.texture.mipmaps * MIPMAPS for each in cutouts], int)
        pictures["page"], pictures["color"] = places[:, 2].astype(int) | options, 1
        return pictures


def _packed_corners(pictures: Array) -> Array:
    """13 bits each of x and y, 3 of page, and the flips and transpose. A flat layer then needs one fetch."""
    diagonal = pictures["across"] + pictures["down"]
    orientation = (diagonal.real < 0) | (diagonal.imag < 0) << 1 | (pictures["across"].real == 0) << 2
    x, y = pictures["region"][:, :2].astype(np.uint32).T
    return np.asarray(x | y << 13 | (pictures["page"] & 7) << 26 | orientation.astype(np.uint32) << 29)
