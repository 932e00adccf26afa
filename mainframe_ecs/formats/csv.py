"""Tile numbers as comma-separated text, plain or run-length encoded: "3x0,7" is 0, 0, 0, 7."""

import re
from typing import Any

import numpy as np

from mainframe_ecs.components import checks
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.errors import FormatError
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, array_to_bits, from_bits
from mainframe_ecs.components.tiles.sources import AtlasSource
from mainframe_ecs.formats.gids import GID, atlas_bits, with_cell_flags, with_gid_flags
from mainframe_ecs.formats.reading import LIMITS

_DIGITS, _BLANKS = b"0123456789", b" \t\r\n"
_ALL_ZEROS = bytes.maketrans(_DIGITS, b"0" * 10)
_FAULT = re.compile(r"[^0-9,\s]|[0-9]{11}|(?:^|,)\s*,|[0-9]\s+[0-9]")


def parse_numbers(text: str) -> Array:
    """Unsigned 32-bit numbers. A comma may follow the last."""
    # numpy's parser wraps long numbers and stops at stray text, so both are looked for first.
    raw = text.encode(errors="replace")
    shape = np.frombuffer(raw.translate(_ALL_ZEROS), np.uint8) == ord("0")
    count, bare = int(np.count_nonzero(shape[1:] > shape[:-1]) + shape[:1].sum()), raw.translate(_ALL_ZEROS, _BLANKS)
    commas = bare.translate(None, b"0")
    if commas.strip(b",") or b"0" * 11 in bare or count != len(commas) + bare.endswith(b"0") or b",," in b"," + bare:
        fault = _FAULT.search(text)
        around = text[max(fault.start() - 8, 0) : fault.end() + 8].strip()[:40] if fault else text[:40]
        raise FormatError(f"the data has {around!r}; give whole numbers with a comma between each two")
    numbers = np.fromstring(raw, np.int64, count, sep=",") if count else np.zeros(0, np.int64)
    if numbers.max(initial=0) >> 32:
        raise FormatError(f"the data has the number {numbers.max()}; they must fit 32 bits")
    return numbers.astype(np.uint32)


def to_rle_csv(numbers: Any, *, atlas: AtlasSource | None = None) -> str:
    """Run-length CSV of whole numbers, row by row. With `atlas`, give its cells in place of numbers.

    Cells are numbered as in Tiled: 0 is empty, the atlas counts from 1 in reading order, and flips are the top bits.
    """
    flat = (checks.numbers(numbers, "numbers", "iu") if atlas is None else _numbers_of(numbers, atlas)).ravel()
    if flat.size and not 0 <= flat.min() <= flat.max() < 2**32:
        raise ValueError(f"numbers reaches from {flat.min()} to {flat.max()}; keep them from 0 to {2**32 - 1}")
    starts = np.append(flat.size > 0, flat[1:] != flat[:-1]).nonzero()[0]
    runs = zip(np.diff(starts, append=len(flat)).tolist(), flat[starts].tolist(), strict=True)
    return ",".join(f"{count}x{number}" if count > 1 else str(number) for count, number in runs)


def from_rle_csv(text: str, *, width: int | None = None, atlas: AtlasSource | None = None) -> Array:
    """The numbers of run-length CSV, in rows of `width` if that is given. With `atlas`, they become its cells."""
    text = checks.instance(text, "text", str).removeprefix("\ufeff").replace("X", "x")
    if fault := re.search(r"x[0-9\s]*x|x\s*(,|$)|(^|,)\s*x", text):
        around = text[max(fault.start() - 8, 0) : fault.end() + 8]
        raise FormatError(f"the data has {around[:40]!r}; write a run as its length, an x, and its number")
    parts = parse_numbers(text.replace("x", ","))
    marks = np.frombuffer(text.encode().translate(None, _DIGITS + _BLANKS) + b",", np.uint8)
    is_length = marks[: len(parts)] == ord("x")
    lengths = np.where(np.roll(is_length, 1), np.roll(parts, 1), 1)[~is_length].astype(np.int64)
    if lengths.sum() > LIMITS["cells"]:
        raise FormatError(f"the data comes to {lengths.sum()} cells, and {LIMITS['cells']} can be read; split it up")
    numbers = parts[~is_length].repeat(lengths)
    if width is not None:
        if len(numbers) % checks.integer(width, "width", 1):
            raise FormatError(f"the data holds {len(numbers)} cells, which is no whole number of rows of {width}")
        numbers = numbers.reshape(-1, width)
    return numbers if atlas is None else _cells_of(numbers, atlas)


def _cells_of(numbers: Array, atlas: AtlasSource) -> Array:
    columns, rows = checks.instance(atlas, "atlas", AtlasSource).grid.grid_size(atlas.texture.size)
    if (highest := (numbers & GID).max(initial=0)) > columns * rows:
        raise FormatError(f"the data has the tile number {highest}, and the atlas has {columns * rows}; give its own")
    bits = np.append(np.uint64(EMPTY_BITS), atlas_bits(atlas.id, columns, np.arange(columns * rows)))
    return with_cell_flags(bits[numbers & GID], numbers).view(CELL)


def _numbers_of(cells: Any, atlas: AtlasSource) -> Array:
    bits = np.atleast_1d(array_to_bits(cells, "numbers"))
    columns, _ = checks.instance(atlas, "atlas", AtlasSource).grid.grid_size(atlas.texture.size)
    fields = bits.view(CELL)
    numbers = (fields["atlas_y"].astype(np.int64) * columns + fields["atlas_x"] + 1) * (bits != EMPTY_BITS)
    gids = with_gid_flags(numbers, bits)
    if (lost := _cells_of(gids, atlas).view(np.uint64) != bits).any():
        raise ValueError(f"{from_bits(int(bits[lost][0]))} has no number; give the atlas's own tiles, not alternatives")
    return gids
