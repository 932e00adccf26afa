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
from mainframe_ecs.components.tiles.cell import EMPTY_BITS, ORIENTATION_SHIFT, oriented, to_bits
from mainframe_ecs.components.tiles.data_layers import CustomDataLayer
from mainframe_ecs.components.tiles.grid import TileGrid
from mainframe_ecs.components.tiles.hash_table import HashTable
from mainframe_ecs.components.tiles.sources import TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData

ORIENTED_TILE_BITS = 22
ORIENTED_TILE = (1 << ORIENTED_TILE_BITS) - 1
PICTURE_BITS = ORIENTED_TILE_BITS  # SHIM: use ORIENTED_TILE_BITS
PICTURE = ORIENTED_TILE  # SHIM: use ORIENTED_TILE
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


class TileTable:
    """Arrays by oriented tile. A tile's image spans `centre ± across / 2 ± down / 2` from its cell's centre."""

    def __init__(self, grid: TileGrid, sources: Sequence[TileSource]) -> None:
        self.grid = grid
        self.tiles = [
            TileArt(data, source, tuple(tiles_of(source).cutout(f, tile.span) for f in tile.frames(at)), tile.animation)
            for source in sources
            for at, tile in tiles_of(source).by_coords.items()
            for data in tile.alternatives.values()
        ]
        if len(self.tiles) > MAX_TILES:
            raise ValueError(f"the tile set has {len(self.tiles)} tiles; split it into sets of {MAX_TILES}")
        self.z = self._by_oriented_tile([art.data.z_index for art in self.tiles], np.int64)
        self.y_sort_origin = self._by_oriented_tile([art.data.y_sort_origin for art in self.tiles], np.float64)
        self.derived: dict[Any, Any] = {}  # what systems work out from this table, and drop with it
        self._place()
        self._index(np.arange(len(self.z), dtype=np.uint32) | self._traits())

    def codes(self, bits: Array) -> Array:
        """Return the code of each cell, in the same shape."""
        return self.lookup.get(bits.reshape(-1)).view(np.uint32).reshape(bits.shape)

    def rows(self, bits: Array) -> Array:
        rows: Array = (self.codes(bits) & ORIENTED_TILE) >> 3
        return rows

    def custom(self, layer: CustomDataLayer) -> Array:
        """Return one custom data layer's value for each row."""
        if layer not in self.derived:
            values = [layer.default, *(art.data.custom[layer.name] for art in self.tiles)]
            self.derived[layer] = np.array(values, layer.dtype)
        column: Array = self.derived[layer]
        return column

    @cached_property
    def reach(self) -> Bounds:
        """How far any tile's image goes from its cell's centre, to the left, top, right and bottom."""
        half = Affine(self.across, self.down, 0).reach(0.5 + 0.5j)
        low, high = half - self.centre, half + self.centre
        return Bounds(*(float(edge.max()) for edge in (low.real, low.imag, high.real, high.imag)))

    def _by_oriented_tile(self, values: Sequence[Any], dtype: Any) -> Array:
        return np.repeat(np.array([0, *values], dtype), 8)

    def _place(self) -> None:
        tiles = self.tiles
        orientation = np.tile(_ORIENTATIONS, len(self.tiles) + 1)
        size = self._by_oriented_tile([complex(*t.drawn_size) for t in tiles], np.complex128)
        own = self._by_oriented_tile(
            [t.data.flip_h | t.data.flip_v << 1 | t.data.transpose << 2 for t in tiles], np.int64
        )
        self._spin = np.exp(1j * self._by_oriented_tile([t.data.rotation for t in tiles], np.float64))
        self.across = oriented(oriented(size.real, own) * self._spin, orientation)
        self.down = oriented(oriented(1j * size.imag, own) * self._spin, orientation)
        self.centre = oriented(
            -self._by_oriented_tile([complex(*t.data.texture_origin) for t in tiles], complex), orientation
        )
        self.centre += self._by_oriented_tile([complex(*t.source.offset) for t in tiles], np.complex128)
        diagonal = oriented(oriented(size, own), orientation)
        self._covers = np.abs(diagonal.real) + 1j * np.abs(diagonal.imag)
        cornered = self._by_oriented_tile([t.source.align == "bottom_left" for t in tiles], bool)
        self.centre += cornered * np.conjugate(self._covers - self.grid.size) / 2

    def _traits(self) -> Array:
        # One size of art, the commonest, can be looked up per pixel.
        sizes = [{frame.region[2:] for frame in art.frames} for art in self.tiles]
        fills = (self.centre == 0) & (self._covers == self.grid.size) & (self.z == 0) & self.grid.is_square
        fills &= self._spin == 1
        counts = Counter(size for row, each in enumerate(sizes, 1) if fills[8 * row] for size in each)
        self.art_size = counts.most_common(1)[0][0] if counts else self.grid.tile_size
        flat = fills & self._by_oriented_tile([each == {self.art_size} for each in sizes], bool)
        traits = self._by_oriented_tile([_traits_of(art) for art in self.tiles], np.uint32)
        self.all_loose = not flat.any()
        self.has_random_starts = bool((traits & Trait.RANDOM_START).any())
        traits[~flat] |= Trait.LOOSE
        traits[self.z != 0] |= Trait.RAISED
        traits[:8] = Trait.SEE_THROUGH
        return traits

    def _index(self, codes: Array) -> None:
        tiles = np.array([to_bits(art.data.cell) for art in self.tiles], np.uint64)
        turned = tiles[:, None] | _ORIENTATIONS.astype(np.uint64) << np.uint64(ORIENTATION_SHIFT)
        keys = np.append(turned.T[::-1], np.uint64(EMPTY_BITS))
        codes = np.append(codes[8:].reshape(-1, 8).T[::-1], codes[0])
        order = keys.argsort()
        self.known_bits = keys[order]  # every cell that the table knows, ascending
        self.known_codes = codes[order]
        self._keys = self.known_bits  # SHIM: use known_bits
        self._codes = self.known_codes  # SHIM: use known_codes
        # Empty and unturned cells go in first, as they are the commonest.
        self.lookup = HashTable(Trait.MISSING | Trait.SEE_THROUGH, 16 if len(keys) < _FEW_KEYS else 4)
        self.lookup.set(keys[::-1], codes[::-1].astype(np.int32))


def _traits_of(art: TileArt) -> int:
    opaque = art.data.modulate[3] >= 1 and all((alpha_in(f.texture, f.region) == 255).all() for f in art.frames)
    styled = art.animation is not None or art.data.modulate != (1, 1, 1, 1) or art.frames[0].texture.mipmaps
    random_start = art.animation is not None and art.animation.random_start
    return Trait.SEE_THROUGH * (not opaque) | Trait.STYLED * styled | Trait.RANDOM_START * random_start
