"""Textures in their pages, and the start of the GPU's table of quads: each tile set's, then the flipbooks' cels."""

from collections.abc import Callable, Iterable, Sequence
from weakref import ref

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.textures.texture import Cutout, Texture
from mainframe_ecs.components.tiles.tile_table import TileTable
from mainframe_ecs.systems.canvas.frame import QUAD, STEP, Frame
from mainframe_ecs.systems.canvas.pages import Pages

_ON_THE_BORDER = 1e-6  # of a cycle: a clock a rounding error short of a frame's start shows that frame


class QuadTable:
    """In each frame, drawables say what they need with `hold` and `tables`. Places are known once `settle` has run."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._animations = store.service(AnimationTable)
        self._pages = Pages()
        self._wanted: dict[Texture, None] = {}
        self._shared_key: object = None
        self._periods = np.zeros(0)
        self._time = -1.0
        self.places = self._pages.places
        self.tables: list[TileTable] = []
        self.shared_textures: list[Texture] = []  # of the tiles and the cels
        self.first_of: dict[TileTable, int] = {}
        self.first_cel = self.shared_count = 0
        self.layout = 0  # counts the times that the pages were packed anew
        self.has_options = False  # whether any texture wraps or has mipmaps
        self.animated = False  # whether any tile is

    def hold(self, textures: Iterable[Texture]) -> None:
        self._wanted.update((texture, None) for texture in textures if ref(texture) not in self.places)

    def place_of(self, texture: Texture) -> tuple[int, int, int, int, int]:
        return self.places[ref(texture)]

    def settle(self, in_use: Callable[[], Iterable[Texture]], frame: Frame) -> bool:
        """Place the new textures, and return whether any others, or `shared_count`, may have moved."""
        key = self.tables, self._animations.version
        has_moved = key != self._shared_key
        if has_moved:
            self.shared_textures = self._shared_textures()
            self.hold(self.shared_textures)
        should_shrink = self._pages.should_shrink()
        if self._wanted or should_shrink:
            if should_shrink or not self._pages.add(list(self._wanted), frame):
                self._pages.repack(list(dict.fromkeys([*self.shared_textures, *in_use()])), frame)
                self.layout += 1
                has_moved = True
            self._wanted = {}
            self.has_options = self._pages.has_options
        if has_moved:
            self._write_shared(self.tables, frame)
            self._shared_key = key
        if self.animated and self._time != self._store.time:
            self._time = self._store.time
            frame.writes.append(("phases", 0, ((self._time / self._periods + _ON_THE_BORDER) % 1).astype(np.float32)))
        return has_moved

    def _shared_textures(self) -> list[Texture]:
        tiles = [cutout for table in self.tables for art in table.tiles for cutout in art.frames]
        return list(dict.fromkeys(each.texture for each in (*tiles, *self._cels())))

    def _cels(self) -> list[Cutout]:
        return [Cutout(cel.texture, cel.region) for cel in self._animations.cels if cel and cel.region]

    def _write_shared(self, tables: list[TileTable], frame: Frame) -> None:
        steps = [np.zeros(1, STEP)]
        periods = list[float]()
        parts = [self._tile_quads(table, steps, periods) for table in tables]
        firsts = np.cumsum([0, *map(len, parts)]).tolist()
        self.first_of = dict(zip(tables, firsts, strict=False))
        self.first_cel = firsts[-1]
        cels = self.cut(self._cels())
        cels["across"] = cels["region"][:, 2]
        cels["down"] = 1j * cels["region"][:, 3]
        before, after = np.reshape([cel.margins for cel in self._animations.cels if cel], (-1, 4)).view(np.complex128).T
        cels["centre"] = (before - after) / 2
        cels["trimmed"] = before + after
        quads = np.concatenate([*parts, np.zeros(1, QUAD), cels])
        self.shared_count = len(quads)
        self._periods = np.array(periods)
        self.animated = bool(periods)
        self._time = -1
        frame.writes += [("quads", 0, quads.tobytes()), ("steps", 0, np.concatenate(steps).tobytes())]
        frame.corners = _packed_corners(quads[: self.first_cel])

    def _tile_quads(self, table: TileTable, steps: list[Array], periods: list[float]) -> Array:
        rows = self.cut([art.frames[0] for art in table.tiles])
        rows["color"] = np.reshape([art.data.modulate for art in table.tiles], (-1, 4))
        next_step = sum(map(len, steps))
        for row, art in enumerate(table.tiles):
            if art.animation is not None:
                frames = self.cut(art.frames)
                own = np.zeros(len(art.frames), STEP)
                own["region"] = frames["region"]
                own["image"] = frames["image"]
                own["page"] = frames["page"]
                own["end"] = np.cumsum(art.animation.durations) / sum(art.animation.durations)
                own["end"][-1] = 2
                own["cycle"] = len(periods)
                own["scatter"] = art.animation.random_start
                rows["animation"][row] = next_step
                next_step += len(own)
                steps.append(own)
                periods.append(art.animation.period)
        quads = np.repeat(np.concatenate([np.zeros(1, QUAD), rows]), 8)
        quads["centre"] = table.centre
        quads["across"] = table.across
        quads["down"] = table.down
        return quads

    def cut(self, cutouts: Sequence[Cutout]) -> Array:
        """Return white quads that have only their place in the pages."""
        places = np.reshape([self.place_of(each.texture) for each in cutouts], (-1, 5))
        quads = np.zeros(len(cutouts), QUAD)
        quads["region"] = np.reshape([each.region for each in cutouts], (-1, 4))
        quads["region"][:, :2] += places[:, :2]
        quads["image"] = places[:, :4]
        quads["page"] = places[:, 4]
        quads["color"] = 1
        return quads


def _packed_corners(quads: Array) -> Array:
    """Pack each quad into one word, so that a flat layer needs one fetch.

    The word has 13 bits each of x and y, 3 of page, and then the flips and the transpose.
    """
    diagonal = quads["across"] + quads["down"]
    orientation = (diagonal.real < 0) | (diagonal.imag < 0) << 1 | (quads["across"].real == 0) << 2
    x, y = quads["region"][:, :2].astype(np.uint32).T
    return np.asarray(x | y << 13 | (quads["page"] & 7) << 26 | orientation.astype(np.uint32) << 29)
