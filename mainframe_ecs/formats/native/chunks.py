"""A layer's cells as lines of base64: a 16-bit format, and then a record for each cell.

Format 0 is Godot's, and format 1 has the same 12-byte records. Format 2 has 32-bit coordinates, and 16 bits that
say which of the optional planes its records end with. All are little-endian.
"""

import base64
import itertools
import struct

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.tiles.cell import CELL, EMPTY_BITS, array_to_bits
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import PLANE_DEFAULTS
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

NEAR = np.dtype([("x", "<i2"), ("y", "<i2"), ("cell", "<u8")])
_PLANES = ("color", "<u4"), ("hidden", "u1"), ("terrain", "<u4")
_FAR = [
    np.dtype([("x", "<i4"), ("y", "<i4"), ("cell", "<u8"), *(p for bit, p in enumerate(_PLANES) if planes >> bit & 1)])
    for planes in range(1 << len(_PLANES))
]
_HEADERS = {struct.pack("<H", 1): NEAR} | {struct.pack("<HH", 2, planes): each for planes, each in enumerate(_FAR)}


def chunk_lines(layer: TileMapLayer) -> list[str]:
    pool = cells_of(layer).pool
    lines = []
    headers = list(_HEADERS)
    for batch in pool.batches(pool.keys(slice(0, pool.count)).argsort()):
        used = pool.cells[batch] != EMPTY_BITS
        chunk, y, x = used.nonzero()
        corners = pool.records["coords"][batch].astype(np.int64) * pool.edge
        columns = {"x": x + corners[chunk, 0], "y": y + corners[chunk, 1], "cell": pool.cells[batch][used]}
        far = np.zeros(len(batch), bool)
        planes = np.zeros(len(batch), np.intp)
        far[chunk[(columns["x"] + 0x8000 | columns["y"] + 0x8000) >> 16 != 0]] = True
        for bit, (name, _) in enumerate(_PLANES):
            if name in pool.planes:
                columns[name] = pool.planes[name][batch][used]
                planes[chunk[columns[name] != PLANE_DEFAULTS[name]]] |= 1 << bit
        kinds = [headers[at] for at in np.where(far | (planes > 0), planes + 1, 0).tolist()]
        records = {header: _records(columns, _HEADERS[header]) for header in set(kinds)}
        edges = itertools.pairwise(chunk.searchsorted(np.arange(len(batch) + 1)).tolist())
        lines += [
            base64.b64encode(header + records[header][start:stop].tobytes()).decode()
            for header, (start, stop) in zip(kinds, edges, strict=True)
            if stop > start
        ]
    return lines


def read_chunk_lines(lines: Node, layer: TileMapLayer, reading: Reading) -> None:
    blobs = [_split(line, line.base64()) for line in lines.items()]
    for dtype, same in itertools.groupby(blobs, key=lambda blob: blob[0]):
        paint_records(np.frombuffer(b"".join(body for _, body in same), dtype), layer, reading, lines)


def paint_records(records: Array, layer: TileMapLayer, reading: Reading, place: Node) -> None:
    x, y = records["x"].astype(np.int64), records["y"].astype(np.int64)
    with place.blamed():
        reading.paint(layer, x, y, array_to_bits(records["cell"].astype(np.uint64).view(CELL), "the data"), place)
    for name, _ in _PLANES:
        if name in (records.dtype.names or ()):
            cells_of(layer).pool.set_extra(name, x, y, records[name].astype(PLANE_DEFAULTS[name].dtype))


def _records(columns: dict[str, Array], dtype: np.dtype[np.void]) -> Array:
    records = np.empty(len(columns["x"]), dtype)
    for name in dtype.names or ():
        records[name] = columns[name]
    return records


def _split(line: Node, blob: bytes) -> tuple[np.dtype[np.void], bytes]:
    version = int.from_bytes(blob[:2], "little")
    if version > 2:
        raise line.error(f"it is in chunk format {version}, and this version reads up to 2; upgrade mainframe-ecs")
    dtype, body = (_HEADERS.get(blob[:4]), blob[4:]) if version == 2 else (NEAR, blob[2:])
    if dtype is None or len(blob) == 1 or len(body) % dtype.itemsize:
        raise line.error(f"its {len(blob)} bytes are no whole number of cells; restore the line")
    return dtype, body
