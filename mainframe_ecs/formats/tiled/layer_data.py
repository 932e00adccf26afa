"""The tile numbers of a layer, in each of Tiled's encodings."""

import base64
import binascii
import re
import zlib

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.formats.tiled.document import Node

MAX_CELLS = 1 << 27


def read_gids(layer: Node, data: Node, holder: Node, width: int, height: int) -> Array:
    """`holder` is the <data> itself, or one <chunk> of it. The result is `[y, x]`, with the flip bits."""
    count, encoding = width * height, data.string("encoding", "")
    if count > MAX_CELLS:
        raise layer.error(f"it has {width} by {height} cells, and {MAX_CELLS} can be read; split the map")
    if encoding == "base64":
        raw = _unpacked(layer, holder.text, data.string("compression", ""), 4 * count)
        gids = np.frombuffer(raw[: len(raw) // 4 * 4], "<u4")
    elif encoding == "csv":
        gids = _from_csv(layer, holder.text)
    elif not encoding:
        gids = np.array([tile.integer("gid", 0) for tile in holder.children("tile")], np.uint32)
    else:
        raise layer.error(f"its encoding is {encoding!r}; save it as CSV or Base64")
    if len(gids) != count:
        found = f"more than {count}" if len(gids) > count else len(gids)
        raise layer.error(f"it holds {found} cells, but its size is {width} by {height}; save it again from Tiled")
    return gids.reshape(height, width)


def _unpacked(layer: Node, text: str, compression: str, size: int) -> bytes:
    if compression not in ("", "zlib", "gzip"):
        raise layer.error(f"its compression is {compression!r}; in Tiled's map properties, choose zlib or gzip")
    try:
        raw = base64.b64decode("".join(text.split()), validate=True)
        if not compression:
            return raw
        unpacker = zlib.decompressobj(wbits=32 + zlib.MAX_WBITS)
        raw = unpacker.decompress(raw, size + 4)  # never more than it should hold, whatever the stream says
        if len(raw) == size and not unpacker.eof:
            raise zlib.error("the stream is cut short")
    except (binascii.Error, ValueError, zlib.error) as error:
        raise layer.error(f"its data is damaged ({error}); save it again from Tiled") from None
    return raw


def _from_csv(layer: Node, text: str) -> Array:
    # numpy's parser wraps long numbers and stops at stray text, so both are looked for first.
    if stray := re.search(r"[^0-9,\s]|[0-9]{11}|,\s*,", text):
        around = text[max(stray.start() - 8, 0) : stray.end() + 8].strip()
        raise layer.error(f"its data has {around!r}; give whole numbers with commas between them")
    try:
        gids = np.fromstring(text.strip(), np.int64, sep=",") if text.strip() else np.zeros(0, np.int64)
    except ValueError:
        raise layer.error("its data lacks a comma between two numbers; save it again from Tiled") from None
    if gids.max(initial=0) >> 32:
        raise layer.error(f"its data has the tile number {gids.max()}; they must fit 32 bits")
    return gids.astype(np.uint32)
