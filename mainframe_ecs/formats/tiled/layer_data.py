"""The tile numbers of a layer, in each of Tiled's encodings."""

import binascii
import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.formats.csv import PIECE, parse_numbers
from mainframe_ecs.formats.document import Node


def read_gids(layer: Node, holder: Node, width: int, height: int) -> Array:
    """`holder` is the layer itself, or one chunk of it. The result is `[y, x]`, with the flip bits."""
    data = holder["data"]
    gids = np.empty(width * height, "<u4")
    filled = 0
    with data.blamed():
        for piece in _pieces(layer, data, gids.nbytes):
            if (filled := filled + piece.nbytes) > gids.nbytes:
                break
            gids.view(np.uint8)[filled - piece.nbytes : filled] = piece.view(np.uint8)
    if filled != gids.nbytes:
        found = f"more than {gids.size}" if filled > gids.nbytes else filled // 4
        raise holder.error(f"it holds {found} cells, but its size is {width} by {height}; save it again from Tiled")
    return gids.reshape(height, width)


def _pieces(layer: Node, data: Node, size: int) -> Iterable[Array]:
    if isinstance(data.value, list):
        return [data.unsigned()]
    text = data.value if isinstance(data.value, memoryview) else data.string().encode(errors="replace")
    if not layer["encoding"].choice({"base64": True, "csv": False, "": False}, ""):
        return parse_numbers(text)
    open_stream = layer["compression"].choice({"": None, "zlib": _zlib, "gzip": _zlib, "zstd": _zstd}, "")
    packed = _from_base64(text)
    pieces = _unpacked(packed, *open_stream(), size, layer["compression"].value) if open_stream else packed
    return (np.frombuffer(each, np.uint8) for each in pieces)


def _from_base64(text: bytes | memoryview) -> Iterator[bytes]:
    rest = b""
    for start in range(0, len(text), PIECE):
        letters = rest + bytes(text[start : start + PIECE]).translate(None, b" \t\r\n")
        whole = len(letters) // 4 * 4 if start + PIECE < len(text) else len(letters)
        try:
            yield binascii.a2b_base64(letters[:whole], strict_mode=True)
        except binascii.Error as error:
            raise FormatError(f"it is damaged base64 ({error}); save the map again from Tiled") from None
        rest = letters[whole:]


def _unpacked(pieces: Iterable[bytes], stream: Any, failure: type[Exception], size: int, name: str) -> Iterator[bytes]:
    try:
        for piece in pieces:
            yield (raw := stream.decompress(piece, size + 1))  # never more than it should hold, whatever it says
            size -= len(raw)
            if stream.eof:
                return
        raise failure("the stream is cut short")
    except failure as error:
        raise FormatError(f"it is damaged {name} ({error}); save the map again from Tiled") from None


def _zlib() -> tuple[Any, type[Exception]]:
    return zlib.decompressobj(wbits=32 + zlib.MAX_WBITS), zlib.error


def _zstd() -> tuple[Any, type[Exception]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdDecompressor(), zstd.ZstdError
