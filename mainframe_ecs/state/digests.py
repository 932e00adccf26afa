"""Digests of values that are the same in every process: none depends on an address, a handle or the hash seed."""

import hashlib
import itertools
import random
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any
from uuid import UUID

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.settings import Setting
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.components.storage.views import EntityView
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import EMPTY, PLANE_DEFAULTS, ChunkPool
from mainframe_ecs.state.copying import attributes_of, is_data_class, is_engine_class

_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_DERIVED = ("_unknown", "_outline", "_pieces")
_SPELLED = (Fraction, Decimal, date, time, timedelta, UUID)  # immutable, and told apart by their text
# Objects of these modules hold what differs from one process to the next.
_OF_THE_PROCESS = {
    "asyncio",
    "concurrent",
    "logging",
    "multiprocessing",
    "socket",
    "subprocess",
    "tempfile",
    "threading",
}
_HALF = np.uint64(32)
_known: "weakref.WeakKeyDictionary[Any, tuple[int, bytes]]" = weakref.WeakKeyDictionary()  # after their versions


def row_digests(values: Array) -> Array:
    """A uint64 for each row of numbers."""
    columns = _plain(values).reshape(len(values), -1).T
    digests = np.full(len(values), _ODD[1])
    for column in columns:
        digests ^= (column.astype(np.float64 if values.dtype.kind == "f" else np.int64)).view(np.uint64)
        for odd in _ODD:
            digests *= odd
            digests ^= digests >> _HALF
    return digests


def digest(value: Any) -> int:
    """Of a value and all that it holds. What cannot be looked into, such as a file or a function, counts by name."""
    state = hashlib.blake2b(digest_size=8)
    waiting = [value]
    seen: dict[int, tuple[int, Any]] = {}  # each beside the object, so that no id is reused
    while waiting:
        each = waiting.pop()
        if (leaf := _leaf(each)) is not None:
            state.update(b"%d:%b" % (len(leaf), leaf))
        elif id(each) in seen:
            state.update(b"@%d" % seen[id(each)][0])
        else:
            if not isinstance(each, tuple | frozenset) and not _is_value(each):  # which equal ones may or may not share
                seen[id(each)] = len(seen), each
            waiting += (parts := _parts(each))
            state.update(b"%b[%d" % (type(each).__name__.encode(), len(parts)))
    return int.from_bytes(state.digest(), "little")


def fields_of(value: Any) -> dict[str, Any]:
    """The state of an object component or a resource, by name."""
    kind: type = type(value)
    if isinstance(value, SpriteFrame) and not value.slices:  # as in replays from before frames had slices
        return {name: each for name, each in attributes_of(value).items() if name != "slices"}
    if is_data_class(kind) or isinstance(value, SimpleNamespace) or _is_value(value):
        return {name: each for name, each in attributes_of(value).items() if name not in _DERIVED}
    if not any(map(is_engine_class, kind.__mro__)):
        return {"": value}
    if hasattr(kind, "_hashed_state"):
        return dict(value._hashed_state())
    settings = {name: getattr(value, name) for name in dir(kind) if isinstance(getattr(kind, name), Setting)}
    return settings | ({"cells": _cells(value._pool)} if isinstance(value, TileMapLayer) else {})


def _is_value(value: Any) -> bool:
    """A shape, or another of the engine's frozen records."""
    options = getattr(value, "__dataclass_params__", None)
    return bool(options and options.frozen and is_engine_class(type(value)))


def _plain(array: Array) -> Array:
    """With one zero and one NaN."""
    return np.where(np.isnan(array), np.nan, array + 0.0) if array.dtype.kind in "fc" else array


def _leaf(value: Any) -> bytes | None:
    if isinstance(value, np.generic) and not isinstance(value, np.void):
        value = value.item()
    if isinstance(value, bool | Enum) or value is None:
        return repr(value).encode()
    if isinstance(value, int):
        return b"%x" % value
    if isinstance(value, float):
        return b"%x" % int(value) if value.is_integer() else value.hex().encode()
    if isinstance(value, complex | range | PurePath):
        return repr(value).encode(errors="replace")
    if isinstance(value, _SPELLED):
        return f"{type(value).__name__}({value})".encode()
    if isinstance(value, ChunkPool):
        return _cells(value)
    if isinstance(value, str):
        return b"'" + value.encode(errors="surrogatepass")
    if isinstance(value, bytes | bytearray):
        return b"b" + value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return repr(value.shape).encode() + _plain(value).tobytes()
    if isinstance(value, Texture | Sound):
        if value not in _known:
            _known[value] = 0, _hashed(value.pixels if isinstance(value, Texture) else value.samples)
        return _known[value][1]
    return None


def _parts(value: Any) -> list[Any]:
    if isinstance(value, set | frozenset):
        return [*sorted(value, key=_order), *_extras(value)]
    if isinstance(value, Mapping):  # in its own order, which a loop over it sees
        return [*itertools.chain.from_iterable(value.items()), *_extras(value)]
    if isinstance(value, list | tuple | deque):
        return [*value, *_extras(value)]
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    if isinstance(value, np.random.Generator):
        return [value.bit_generator.state]
    if isinstance(value, np.random.RandomState):
        return [value.get_state(legacy=False)]
    if isinstance(value, itertools.count):  # which cannot be pickled from Python 3.14
        return [repr(value)]
    if isinstance(value, random.Random):
        return [value.getstate()]
    if isinstance(value, EntityView):
        return [value._entity]
    if isinstance(value, SpriteFrames):
        return [(each.name, len(each.frames), each.speed, each.loop) for each in value.animations]
    if isinstance(value, type) or (callable(value) and hasattr(value, "__qualname__")):
        return [value.__qualname__]
    fields = fields_of(value)
    return _reduced(value) if "" in fields else [part for pair in sorted(fields.items()) for part in pair]


def _extras(container: Any) -> list[Any]:
    """What a container holds besides its items."""
    kind: type = type(container)
    extras = [container.maxlen] if isinstance(container, deque) else []
    module = kind.__module__.partition(".")[0]
    if (module in sys.stdlib_module_names and module != "__main__") or is_engine_class(kind):
        return extras
    return [*extras, *sorted(attributes_of(container).items())]


def _reduced(value: Any) -> list[Any]:
    """What pickle would keep of a library's object. One that pickle refuses has no parts."""
    if any(base.__module__.partition(".")[0] in _OF_THE_PROCESS for base in type(value).__mro__):
        return []
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            recipe = value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return [recipe]
        return [*recipe[1], *recipe[2:3], *(list(items) for items in recipe[3:5] if items is not None)]
    except Exception:  # each library refuses with an error of its own choice
        return []


def _order(key: Any) -> Any:
    """An object sorts by its plain attributes alone, since it may lead back to the set that holds it."""
    if isinstance(key, tuple | frozenset):
        orders = [_order(each) for each in key]
        return b"(" + b",".join(orders if isinstance(key, tuple) else sorted(orders))
    if (leaf := _leaf(key)) is not None:
        return leaf
    fields = fields_of(key)
    parts = _reduced(key) if "" in fields else [field for _, field in sorted(fields.items())]
    plain = [_leaf(each) for part in parts for each in (part if isinstance(part, tuple) else [part])]
    return b",".join([getattr(key, "__qualname__", "").encode(), *filter(None, plain)])


def _cells(pool: ChunkPool) -> bytes:
    if pool not in _known or _known[pool][0] != pool.clock:
        slots = (pool.cells[: pool.count] != EMPTY).any(axis=(1, 2)).nonzero()[0]
        slots = slots[pool.keys(slots).argsort()]
        planes = [
            pool.planes[n][slots] for n in sorted(pool.planes) if (pool.planes[n][slots] != PLANE_DEFAULTS[n]).any()
        ]
        _known[pool] = pool.clock, _hashed(pool.keys(slots), pool.cells[slots], *planes)
    return _known[pool][1]


def _hashed(*arrays: Array) -> bytes:
    state = hashlib.blake2b(digest_size=16)
    for array in arrays:
        state.update(repr(array.shape).encode() + array.tobytes())
    return state.digest()
