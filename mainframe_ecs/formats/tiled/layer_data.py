"""The tile numbers of a layer, in each of Tiled's encodings."""

import sys
import zlib
from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.formats.csv import parse_numbers
from mainframe_ecs.formats.document import Node


def read_gids(layer: Node, holder: Node, width: int, height: int) -> Array:
    """`holder` is the layer itself, or one chunk of it. The result is `[y, x]`, with the flip bits."""
    data, count = holder["data"], width * height
    if isinstance(data.value, list):
        gids = data.unsigned()
    elif layer["encoding"].choice({"base64": True, "csv": False, "": False}, ""):
        raw = _unpacked(data, layer["compression"], 4 * count)
        gids = np.frombuffer(raw, "<u4", len(raw) // 4)
    else:
        with data.blamed():
            gids = parse_numbers(data.string())
    if len(gids) != count:
        found = f"more than {count}" if len(gids) > count else len(gids)
        raise holder.error(f"it holds {found} cells, but its size is {width} by {height}; save it again from Tiled")
    return gids.reshape(height, width)


def _unpacked(data: Node, compression: Node, size: int) -> bytes:
    open_stream, packed = compression.choice({"": None, "zlib": _zlib, "gzip": _zlib, "zstd": _zstd}, ""), data.base64()
    if open_stream is None:
        return packed
    stream, failure = open_stream()
    try:
        raw: bytes = stream.decompress(packed, size + 4)  # never more than it should hold, whatever the stream says
        if len(raw) <= size and not stream.eof:
            raise failure("the stream is cut short")
    except failure as error:
        raise data.error(f"it is damaged {compression.value} ({error}); save the map again from Tiled") from None
    return raw


def _zlib() -> tuple[Any, type[Exception]]:
    return zlib.decompressobj(wbits=32 + zlib.MAX_WBITS), zlib.error


def _zstd() -> tuple[Any, type[Exception]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdDecompressor(), zstd.ZstdError
