"""A tile set compiled to arrays, and the look-up from cells to them.

Row 0 is "no tile", and each tile or alternative has a row. An oriented tile is `8 * row + orientation`.
`codes` turns cells into 32-bit codes: the oriented tile, then the `Trait` bits. Codes are what the GPU holds.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.affine import Affine, Bounds
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.textures.texture import Cutout, alpha_in
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, ORIENTATION_SHIFT, Cell, oriented
from mainframe_ecs.components.tiles.data_layers import CustomDataLayer
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.hash_table import HashTable
from mainframe_ecs.components.tiles.sources import TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData

ORIENTED_TILE_BITS = 22
ORIENTED_TILE = (1 << ORIENTED_TILE_BITS) - 1
MAX_TILES = ORIENTED_TILE // 8
_FEW_KEYS = 1 << 14  # up to here, a hash table so sparse that keys seldom collide is still small
_ORIENTATIONS = np.arange(8)


class Trait:
    """Flags in a cell's code. ORed over a chunk, they tell how the chunk can be drawn."""

    SEE_THROUGH = 1 << 22  # set on empty cells too
    LOOSE = 1 << 23  # does not exactly fill its cell, or has a z of its own
    STYLED = 1 << 24  # tinted, animated or mipmapped
    RANDOM_START = 1 << 25
    MISSING = 1 << 26
    RAISED = 1 << 27  # has a z of its own


class TileArt(NamedTuple):
    data: TileData
    source: TileSource
    frames: tuple[Cutout, ...]
    animation: TileAnimation | None

    @property
    def drawn_size(self) -> tuple[float, float]:
        return tiles_of(self.source).drawn_size(self.frames[0], self.source.display_size)


class _PlainTiles(NamedTuple):
    """The tiles of a filled atlas that have no objects. They differ only in their images."""

    source: TileSource
    id: int
    atlas: AtlasCells
    numbers: Array

    def art(self, number: int, cutout: Cutout) -> TileArt:
        data = TileData(tiles_of(self.source).layers, Cell(self.id, *self.atlas.coords_of(number)), {})
        return TileArt(data, self.source, (cutout,), None)

    def sample(self) -> TileArt:
        return self.art(0, Cutout(self.atlas.texture, (*self.atlas.grid.margins, *self.atlas.grid.cell_size)))

    def bits(self) -> Array:
        y, x = np.divmod(self.numbers, self.atlas.columns)
        return np.asarray(self.id | x << 16 | y << 32).astype(np.uint64)


class TileTable:
    """Arrays by oriented tile. A tile's image spans `centre ± across / 2 ± down / 2` from its cell's centre.

    The tiles in `described` have the rows from 1. All later rows are plain tiles, which have no data of their own.
    """

    def __init__(self, grid: TileGrid, sources: Sequence[TileSource]) -> None:
        self.grid = grid
        self.described: list[TileArt] = []
        self._plain: list[_PlainTiles] = []
        self._is_opaque = [False]  # for row 0 and the described tiles
        for source in sources:
            self._add_source(source)
        # One sample stands for all the plain tiles of an atlas, and the arrays repeat what is worked out for it.
        self._samples = [*self.described, *(each.sample() for each in self._plain)]
        self._repeats = np.array([1] * (1 + len(self.described)) + [len(each.numbers) for each in self._plain])
        self.row_count = int(self._repeats.sum())
        if self.row_count - 1 > MAX_TILES:
            raise ValueError(f"the tile set has {self.row_count - 1} tiles; split it into sets of {MAX_TILES}")
        self.derived: dict[Any, Any] = {}  # what systems work out from this table, and drop with it
        z = _by_orientation([art.data.z_index for art in self._samples], np.int64)
        self.z = self._repeated(z)
        self._y_sort_origin = _by_orientation([art.data.y_sort_origin for art in self._samples], float)
        fills = self._place() & (z == 0)
        self._index(np.arange(len(self.z), dtype=np.uint32) | self._traits(fills))

    @cached_property
    def tiles(self) -> list[TileArt]:
        """Every tile, from row 1."""
        plain = [each.art(n, each.atlas.cutouts[n]) for each in self._plain for n in each.numbers.tolist()]
        return self.described + plain

    # Only drawing needs these four, and for a large tile set they are megabytes.
    @cached_property
    def across(self) -> Array:
        return self._repeated(self._across)

    @cached_property
    def down(self) -> Array:
        return self._repeated(self._down)

    @cached_property
    def centre(self) -> Array:
        return self._repeated(self._centre)

    @cached_property
    def y_sort_origin(self) -> Array:
        return self._repeated(self._y_sort_origin)

    def codes(self, bits: Array) -> Array:
        """Return the code of each cell, in the same shape."""
        return self.lookup.get(bits.reshape(-1)).view(np.uint32).reshape(bits.shape)

    def rows(self, bits: Array) -> Array:
        rows: Array = (self.codes(bits) & ORIENTED_TILE) >> 3
        return rows

    def custom(self, layer: CustomDataLayer) -> Array:
        """Return one custom data layer's value for each row."""
        if layer not in self.derived:
            values = [layer.default, *(art.data.custom[layer.name] for art in self.described)]
            values += [layer.default] * (self.row_count - len(values))
            self.derived[layer] = np.array(values, layer.dtype)
        column: Array = self.derived[layer]
        return column

    @cached_property
    def reach(self) -> Bounds:
        """How far any tile's image goes from its cell's centre, to the left, top, right and bottom."""
        half = Affine(self._across, self._down, 0).reach(0.5 + 0.5j)
        low, high = half - self._centre, half + self._centre
        return Bounds(*(float(edge.max()) for edge in (low.real, low.imag, high.real, high.imag)))

    @cached_property
    def known_bits(self) -> Array:
        """Every cell that names a tile, and the empty cell, ascending."""
        return np.sort(self._all_bits())

    @property
    def known_codes(self) -> Array:
        return self.codes(self.known_bits)

    def _add_source(self, source: TileSource) -> None:
        own = tiles_of(source)
        made, atlas = own.split()
        for coords, tile in made.items():
            frames = tuple(own.cutout(frame, tile.span) for frame in tile.frames(coords))
            if atlas is None:
                is_opaque = all(alpha_in(*frame).min(initial=255) == 255 for frame in frames)
            else:
                is_opaque = all(atlas.is_opaque[atlas.number_at(frame)] for frame in tile.frames(coords))
            for data in tile.alternatives.values():
                self.described.append(TileArt(data, source, frames, tile.animation))
                self._is_opaque.append(is_opaque and data.modulate[3] >= 1)
        if atlas is not None and len(made) < atlas.count:
            is_plain = np.ones(atlas.count, bool)
            is_plain[[atlas.number_at(coords) for coords in made]] = False
            self._plain.append(_PlainTiles(source, source.id, atlas, is_plain.nonzero()[0]))

    def _repeated(self, values: Array) -> Array:
        """Turn values for the orientations of each sample into values for every oriented tile."""
        return values.reshape(-1, 8).repeat(self._repeats, axis=0).reshape(-1)

    def _place(self) -> Array:
        """Work out where each image lies. Return, for the samples, whether it exactly fills a square cell."""
        samples = self._samples
        data = [art.data for art in samples]
        orientation = np.tile(_ORIENTATIONS, len(samples) + 1)
        size = _by_orientation([complex(*art.drawn_size) for art in samples], complex)
        own = _by_orientation([each.flip_h | each.flip_v << 1 | each.transpose << 2 for each in data], np.int64)
        spin = np.exp(1j * _by_orientation([each.rotation for each in data], float))
        centre = oriented(-_by_orientation([complex(*each.texture_origin) for each in data], complex), orientation)
        centre += _by_orientation([complex(*art.source.offset) for art in samples], complex)
        diagonal = oriented(oriented(size, own), orientation)
        covers = np.abs(diagonal.real) + 1j * np.abs(diagonal.imag)
        cornered = _by_orientation([art.source.align == "bottom_left" for art in samples], bool)
        centre += cornered * np.conjugate(covers - self.grid.size) / 2
        self._across = oriented(oriented(size.real, own) * spin, orientation)
        self._down = oriented(oriented(1j * size.imag, own) * spin, orientation)
        self._centre = centre
        return np.asarray((centre == 0) & (covers == self.grid.size) & (spin == 1) & self.grid.is_square)

    def _traits(self, fills: Array) -> Array:
        # One size of art, the commonest, can be looked up per pixel.
        sizes = [{frame.region[2:] for frame in art.frames} for art in self._samples]
        counts = Counter[tuple[float, float]]()
        for row in fills[::8].nonzero()[0].tolist():
            counts.update(dict.fromkeys(sizes[row - 1], self._repeats.item(row)))
        self.art_size = counts.most_common(1)[0][0] if counts else self.grid.tile_size
        flat = fills & _by_orientation([each == {self.art_size} for each in sizes], bool)
        traits = _by_orientation([_traits_of(art) for art in self._samples], np.uint32)
        self.all_loose = not flat.any()
        self.has_random_starts = bool((traits & Trait.RANDOM_START).any())
        traits[~flat] |= Trait.LOOSE
        traits = self._repeated(traits)
        traits[self.z != 0] |= Trait.RAISED
        is_opaque = [np.array(self._is_opaque)]
        is_opaque += [each.atlas.is_opaque[each.numbers] for each in self._plain]
        traits.reshape(-1, 8)[~np.concatenate(is_opaque)] |= Trait.SEE_THROUGH
        traits[:8] = Trait.SEE_THROUGH
        return traits

    def _all_bits(self) -> Array:
        """Return the empty cell, and then every tile in each orientation in turn."""
        described = np.array([field for art in self.described for field in art.data.cell], np.uint16).view(np.uint64)
        tiles = np.concatenate([described, *(each.bits() for each in self._plain)])
        flags = _ORIENTATIONS.astype(np.uint64) << np.uint64(ORIENTATION_SHIFT)
        return np.append(np.uint64(EMPTY_BITS), flags[:, None] | tiles)

    def _index(self, codes: Array) -> None:
        # Empty and unturned cells go in first, as they are the commonest.
        keys = self._all_bits()
        self.lookup = HashTable(Trait.MISSING | Trait.SEE_THROUGH, 16 if len(keys) < _FEW_KEYS else 4)
        self.lookup.set(keys, np.append(codes[0], codes[8:].reshape(-1, 8).T).astype(np.int32))


def _by_orientation(values: Sequence[Any], dtype: Any) -> Array:
    """Repeat each sample's value for its eight orientations, after zeros for "no tile"."""
    return np.repeat(np.array([0, *values], dtype), 8)


def _traits_of(art: TileArt) -> int:
    styled = art.animation is not None or art.data.modulate != (1, 1, 1, 1) or art.frames[0].texture.mipmaps
    random_start = art.animation is not None and art.animation.random_start
    return Trait.STYLED * styled | Trait.RANDOM_START * random_start
