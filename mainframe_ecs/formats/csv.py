"""Tile numbers as comma-separated text, plain or run-length encoded: "3x0,7" is 0, 0, 0, 7."""

import csv
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FileWarning, FormatError
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, array_to_bits, from_bits
from mainframe_ecs.components.tiles.sources import AtlasSource
from mainframe_ecs.formats.gids import GID, atlas_bits, with_cell_flags, with_gid_flags
from mainframe_ecs.formats.reading import LIMITS

_DIGITS = b"0123456789"
_BLANKS = b" \t\r\n"
_FAULT = re.compile(rb"[^0-9, \t\r\n]|[0-9]{11}|(?:^|,)\s*,|[0-9]\s+[0-9]")
_PIECE_END = re.compile(rb",|\Z")
_ROW_BREAK = re.compile(r"[0-9][ \t]*[\r\n]\s*[-0-9]|,[ \t]*[\r\n]\s*,")  # which one list never has
_TAB_BETWEEN = re.compile(r"[0-9]\t+[-0-9]")
_TILE_NUMBER = re.compile(r"(?<![-0-9])-?[0-9]{1,10}(?![0-9]|\s*x)")  # but not a run's length
# As pandas and numpy write whole numbers. "1.000" is left out, since it may be a thousand.
_AS_FLOAT = re.compile(r"(?<![^,])-?[0-9]{1,10}(?:\.0{1,2}|\.0{4,20}|(?:\.[0-9]{1,20})?[eE]\+0?[0-9])(?![^,])")
_MINUS_ONE = re.compile(r"-1(?![0-9])")
_MOST_DIGITS = 10
PIECE = 1 << 17  # bytes at a time, so that the work stays in the CPU's cache and needs no fresh memory


def parse_numbers(text: bytes | memoryview) -> Iterator[Array]:
    """Yield unsigned 32-bit numbers, some at a time. A comma may follow the last."""
    start = 0
    while start < len(text):
        end = found.end() if (found := _PIECE_END.search(text, start + PIECE)) else len(text)
        yield _parsed(bytes(text[start:end]))
        start = end


def _parsed(text: bytes) -> Array:
    """Read each number from its last digit backwards. `np.fromstring` takes three times as long, and checks nothing."""
    raw = np.frombuffer(b" " * _MOST_DIGITS + text + b" ", np.uint8)
    digits = raw - np.uint8(ord("0"))
    is_digit = digits[_MOST_DIGITS:] < 10
    ends = (is_digit[:-1] > is_digit[1:]).nonzero()[0]
    commas = (raw[_MOST_DIGITS:] == ord(",")).nonzero()[0]
    alternate = 0 <= len(ends) - len(commas) <= 1 and (ends[: len(commas)] < commas).all()
    if not (alternate and (commas[: len(ends[1:])] < ends[1:]).all()) or text.translate(None, _DIGITS + _BLANKS + b","):
        raise _fault_in(text)
    numbers = np.zeros(len(ends), np.uint32)
    goes_on = np.ones(len(ends), bool)
    for place in range(_MOST_DIGITS + 1):
        digit = digits[_MOST_DIGITS - place :].take(ends)
        if not (goes_on := goes_on & (digit < 10)).any():
            break
        if place == _MOST_DIGITS:
            raise _fault_in(text)
        numbers = numbers + digit * goes_on * (np.uint32 if place < 9 else np.uint64)(10**place)
    if numbers.max(initial=0) > 0xFFFF_FFFF:
        raise FormatError(f"the data has the number {numbers.max()}; they must fit 32 bits")
    return numbers.astype(np.uint32, copy=False)


def _fault_in(text: bytes) -> FormatError:
    at = fault.start() if (fault := _FAULT.search(text)) else 0
    around = text[max(at - 8, 0) : at + 16].decode(errors="replace").strip()
    return FormatError(f"the data has {around!r}; give whole numbers with a comma between each two")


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


def from_rle_csv(
    text: str, *, width: int | None = None, atlas: AtlasSource | None = None, zero_based: bool = False
) -> Array:
    """The numbers of plain or run-length CSV. With `atlas`, they become its cells.

    A spreadsheet's table comes as its rows, and a blank is 0. One list of numbers comes in rows of `width`, if that
    is given. `zero_based` is for Tiled's CSV export, where tiles count from 0 and -1 is empty: 1 is added to each.
    """
    text = checks.instance(text, "text", str).removeprefix("\ufeff").replace("X", "x")
    width = None if width is None else checks.integer(width, "width", 1)
    rows = _rows_of(text, width)
    if rows is not None:
        blank = "-1" if zero_based else "0"
        text = _AS_FLOAT.sub(_as_whole, ",".join(field.strip() or blank for row in rows for field in row))
    if checks.flag(zero_based, "zero_based"):
        text = _TILE_NUMBER.sub(_counted_from_one, text)
    elif _MINUS_ONE.search(text):
        raise FormatError("the data has -1; if that is an empty cell and tiles count from 0, give zero_based=True")
    lengths, numbers = _runs(text)
    if rows is not None:
        width = _table_width(rows, lengths, width)
    numbers = numbers.repeat(lengths)
    if width is not None:
        if len(numbers) % width:
            raise FormatError(f"the data holds {len(numbers)} cells, which is no whole number of rows of {width}")
        numbers = numbers.reshape(-1, width)
    return numbers if atlas is None else _cells_of(numbers, atlas)


def _rows_of(text: str, width: int | None) -> list[list[str]] | None:
    """Return the fields of each line of a table, or None if the text is one list that only wraps over its lines."""
    lines = [line for line in text.splitlines() if line.strip(" ")]
    if lines and (hint := re.fullmatch(r"sep=(.)", lines[0])):
        delimiter = hint[1]
        del lines[0]
    elif ";" in text or ("," not in text and _TAB_BETWEEN.search(text)):
        delimiter = ";" if ";" in text else "\t"
    elif '"' in text or _ROW_BREAK.search(text) or (len(lines) > 1 and _fits_width(lines, width)):
        delimiter = ","
    else:
        return None
    try:
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)) or None
    except csv.Error as error:
        raise FormatError(f"the data is no table that can be read ({error}); save it again as CSV") from None


def _fits_width(lines: list[str], width: int | None) -> bool:
    """Return whether every line has `width` fields. A comma that ends a line is then a blank cell."""
    if width is None or any(line.count(",") + 1 != width for line in lines):
        return False
    if not all(line.rstrip().endswith(",") for line in lines):
        return True
    if any("x" in line for line in lines):
        return False
    if len(lines) % width:  # as one list, it would not come to whole rows
        return True
    cure = "if it is a table whose last column is blank, put a 0 in that column"
    warnings.warn(FileWarning(f"every line ends in a comma, so the data is read as one list; {cure}"), stacklevel=4)
    return False


def _table_width(rows: list[list[str]], lengths: Array, width: int | None) -> int:
    """Return how many cells each row has. `lengths` has the length of each field's run."""
    counts = [len(row) for row in rows]
    if len(lengths) != sum(counts):
        raise FormatError("the data has a comma inside a field; give one whole number in each")
    widths = np.add.reduceat(lengths, np.cumsum(counts) - counts)
    if len(rows) == 1 and width:
        return width
    wanted = width or max(widths.item(0), 1)
    if len(odd := np.flatnonzero(widths != wanted)):
        raise FormatError(f"row {odd[0] + 1} of the data has {widths[odd[0]]} cells; give {wanted} in every row")
    return wanted


def _as_whole(found: re.Match[str]) -> str:
    number = float(found[0])
    return str(int(number)) if number.is_integer() else found[0]


def _counted_from_one(found: re.Match[str]) -> str:
    """Tiled writes a flipped tile's 32 bits as a signed number."""
    number = int(found[0])
    return "0" if number == -1 else str(number % 2**32 + 1) if -(2**31) <= number < 2**32 else found[0]


def _runs(text: str) -> tuple[Array, Array]:
    """Return the length and the number of each run in one list."""
    if fault := re.search(r"x[0-9\s]*x|x\s*(,|$)|(^|,)\s*x", text):
        around = text[max(fault.start() - 8, 0) : fault.end() + 8]
        raise FormatError(f"the data has {around[:40]!r}; write a run as its length, an x, and its number")
    raw = text.encode(errors="replace")
    parts = np.concatenate([np.zeros(0, np.uint32), *parse_numbers(raw.replace(b"x", b","))])
    marks = np.frombuffer(raw.translate(None, _DIGITS + _BLANKS) + b",", np.uint8)
    is_length = marks[: len(parts)] == ord("x")
    lengths = np.where(np.roll(is_length, 1), np.roll(parts, 1), 1)[~is_length].astype(np.int64)
    if lengths.sum() > LIMITS["cells"]:
        raise FormatError(f"the data comes to {lengths.sum()} cells, and {LIMITS['cells']} can be read; split it up")
    return lengths, parts[~is_length]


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
