"""Digests of values that are the same in every process: none depends on an address, a handle or the hash seed.

Recorded replays hold them, so a value's digest must stay what it is, or else `recording.EDITION` must rise.
"""

import hashlib
import itertools
import random
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.shapes import Shape
from mainframe_ecs.components.schema.recipes import own_recipe, pickled_recipe
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.schema.schema import ATOMS, Nature, is_standard, per_class, schema_of
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.components.storage.views import EntityView, viewed
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import EMPTY, PLANE_DEFAULTS, ChunkPool
from mainframe_ecs.components.tiles.tile_set import TileSet

_TOLD_BY_TEXT = (Fraction, Decimal, date, time, timedelta, UUID)
_LONGEST_REMEMBERED = 256  # characters or bytes
# The digests of large things, each after the version that it is of. They depend on nothing but the thing itself.
_large: "weakref.WeakKeyDictionary[Any, tuple[int, bytes]]" = weakref.WeakKeyDictionary()


def digest(value: Any) -> int:
    """Return the digest of a value and all that it holds. What is outside the game, such as a file, counts by name."""
    kind = type(value)
    if kind in ATOMS:
        is_long = kind in (str, bytes) and len(value) > _LONGEST_REMEMBERED
        return _walked(value) if is_long else _remembered(value)
    if isinstance(value, Enum | Shape) or (kind is tuple and set(map(type, value)) == {float}):
        return _remembered(value)
    if kind is SpriteFrames or kind is TileSet:  # their parts are a few plain settings
        return _remembered_parts(kind.__name__, tuple(_parts(value)))
    return _walked(value)


@lru_cache(256)
def _remembered_parts(name: str, parts: tuple[Any, ...]) -> int:
    return _finished([b"%b[%d" % (name.encode(), len(parts))], list(parts))


def _walked(value: Any) -> int:
    return _finished([], [value])


def _finished(written: list[bytes], waiting: list[Any]) -> int:
    """Return the digest of some text and then of some values, which are taken from the last."""
    seen: dict[int, tuple[int, Any]] = {}  # each beside the object, so that no identity is reused
    while waiting:
        each = waiting.pop()
        if (leaf := _leaf(each)) is not None:
            written.append(b"%d:%b" % (len(leaf), leaf))
        elif id(each) in seen:
            written.append(b"@%d" % seen[id(each)][0])
        else:
            if not _is_only_a_value(each):
                seen[id(each)] = len(seen), each
            waiting += (parts := _parts(each))
            written.append(b"%b[%d" % (type(each).__name__.encode(), len(parts)))
    return int.from_bytes(hashlib.blake2b(b"".join(written), digest_size=8).digest(), "little")


_remembered = lru_cache(1024, typed=True)(_walked)


def holds_any(value: Any, kinds: tuple[type, ...]) -> bool:
    """Return whether a value, or anything that its digest covers, is of one of some classes."""
    waiting = [value]
    seen: dict[int, Any] = {}
    while waiting:
        each = waiting.pop()
        if isinstance(each, kinds):
            return True
        if id(each) not in seen and _leaf(each) is None:
            seen[id(each)] = each
            waiting += _parts(each)
    return False


def named_parts(value: Any) -> dict[str, Any]:
    """Return the state of an object component or a resource by name, or under "" if its parts have no names."""
    schema = schema_of(type(value))
    if hasattr(schema.kind, "__hashed_state__"):
        return dict(value.__hashed_state__())
    if isinstance(value, TileMapLayer):
        return schema.state_of(value) | {"cells": _cells(cells_of(value).pool)}
    if isinstance(value, SpriteFrame) and not value.slices:  # as in replays from before frames had slices
        return {name: each for name, each in schema.state_of(value).items() if name != "slices"}
    has_names = schema.nature is Nature.OBJECT or (schema.is_engines and not isinstance(value, Record))
    return schema.state_of(value) if has_names else {"": value}


def _is_only_a_value(value: Any) -> bool:
    """Whether two equal ones count alike, be they one object or two."""
    schema = schema_of(type(value))
    return isinstance(value, tuple | frozenset) or (schema.is_frozen and schema.is_engines)


def _number(value: float) -> bytes:
    return b"%x" % int(value) if value.is_integer() else value.hex().encode()


def _array(value: Array) -> bytes | None:
    if value.dtype.hasobject:
        return None
    plain = np.where(np.isnan(value), np.nan, value + 0.0) if value.dtype.kind in "fc" else value  # one zero, one NaN
    return repr(value.shape).encode() + plain.tobytes()


def _content(value: Texture | Sound) -> bytes:
    if value not in _large:
        _large[value] = 0, _hashed(value.pixels if isinstance(value, Texture) else value.samples)
    return _large[value][1]


def forget_digest(value: Texture | Sound) -> None:
    _large.pop(value, None)


def _cells(pool: ChunkPool) -> bytes:
    if pool not in _large or _large[pool][0] != pool.clock:
        slots = (pool.cells[: pool.count] != EMPTY).any(axis=(1, 2)).nonzero()[0]
        slots = slots[pool.keys(slots).argsort()]
        planes = [
            pool.planes[n][slots] for n in sorted(pool.planes) if (pool.planes[n][slots] != PLANE_DEFAULTS[n]).any()
        ]
        _large[pool] = pool.clock, _hashed(pool.keys(slots), pool.cells[slots], *planes)
    return _large[pool][1]


def _hashed(*arrays: Array) -> bytes:
    state = hashlib.blake2b(digest_size=16)
    for array in arrays:
        state.update(repr(array.shape).encode() + array.tobytes())
    return state.digest()


# The values that have no parts, each with how it becomes bytes. The first that fits is taken.
_LEAVES: list[tuple[Any, Callable[[Any], bytes | None]]] = [
    (np.void, lambda value: None),
    (np.generic, lambda value: None if isinstance(item := value.item(), np.generic) else _leaf(item)),
    ((bool, Enum, type(None)), lambda value: repr(value).encode()),
    (int, lambda value: b"%x" % value),
    (float, _number),
    ((complex, range, PurePath), lambda value: repr(value).encode(errors="replace")),
    (_TOLD_BY_TEXT, lambda value: f"{type(value).__name__}({value})".encode()),
    (str, lambda value: b"'" + value.encode(errors="surrogatepass")),
    ((bytes, bytearray), lambda value: b"b" + value),
    (np.ndarray, _array),
    ((Texture, Sound), _content),
    (ChunkPool, _cells),
]


@per_class
def _leaf_writer(kind: type) -> Callable[[Any], bytes | None] | None:
    return next((write for kinds, write in _LEAVES if issubclass(kind, kinds)), None)


def _leaf(value: Any) -> bytes | None:
    write = _leaf_writer(type(value))
    return write(value) if write else None


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | deque):
        return [*value, *_besides_items(value)]
    if isinstance(value, Mapping):  # in its own order, which a loop over it sees
        return [*itertools.chain.from_iterable(value.items()), *_besides_items(value)]
    if isinstance(value, set | frozenset):
        return [*sorted(value, key=_order), *_besides_items(value)]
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
        return [viewed(value)[0]]
    if isinstance(value, SpriteFrames):
        return [(each.name, len(each.frames), each.speed, each.loop) for each in value.animations]
    if isinstance(value, type) or (callable(value) and hasattr(value, "__qualname__")):
        return [value.__qualname__]
    parts = named_parts(value)
    return _ingredients(value) if "" in parts else [part for pair in sorted(parts.items()) for part in pair]


def _besides_items(collection: Any) -> list[Any]:
    schema = schema_of(type(collection))
    parts = [collection.maxlen] if isinstance(collection, deque) else []
    if is_standard(schema.kind) or schema.is_engines:
        return parts
    return [*parts, *sorted(schema.attributes_of(collection).items())]


def _ingredients(value: Any) -> list[Any]:
    """Return what a value's recipe holds. One that has no recipe has no parts."""
    recipe = None if schema_of(type(value)).nature is Nature.SHARED else own_recipe(value) or pickled_recipe(value)
    return [] if recipe is None else recipe.ingredients()


def _order(key: Any) -> Any:
    """An object sorts by its plain attributes alone, since it may lead back to the set that holds it."""
    if isinstance(key, tuple | frozenset):
        orders = [_order(each) for each in key]
        return b"(" + b",".join(orders if isinstance(key, tuple) else sorted(orders))
    if (leaf := _leaf(key)) is not None:
        return leaf
    named = named_parts(key)
    parts = _ingredients(key) if "" in named else [each for _, each in sorted(named.items())]
    plain = [_leaf(each) for part in parts for each in (part if isinstance(part, tuple) else [part])]
    return b",".join([getattr(key, "__qualname__", "").encode(), *filter(None, plain)])
