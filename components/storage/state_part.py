"""State that lives outside the tables, such as the clock, tweens and unread events."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store

Label = tuple[str, str]  # a component, or what stands in its place, and a field


class ByEntity(NamedTuple):
    """Numbers to hash, a row for each item. An entity may have several items."""

    entities: Array
    numbers: Array


class StatePart:
    """The base of a dataclass whose fields are one system's state. `world/parts.py` lists them all.

    Snapshots, hashes and files need nothing else. A file has each field under its name, written as its annotation says,
    and one that an older file lacks gets its default.
    """

    hashed_fields: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def capture(cls, store: Store) -> Self:
        """Return the state as it is now. Its arrays are its own."""
        raise NotImplementedError

    def restore(self, store: Store) -> None:
        """Put the state back, once the entities are. It may be restored again."""
        raise NotImplementedError

    def copied(self, copy: Callable[[Any], Any]) -> Self:
        """Return the state with `copy` applied to whatever it holds of a game's own."""
        return self

    def check(self) -> None:
        """Refuse what a file gave, if `restore` could not take it."""

    def require_usable(self) -> None:
        """Refuse a restore, before anything has changed, that this program could not carry out."""

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterable[tuple[Label, Any]]:
        """Return the values that the hash covers."""
        if not cls.hashed_fields:
            return ()
        state = cls.capture(store)
        return [(("World", name), getattr(state, name)) for name in cls.hashed_fields]


def no_rows() -> Array:
    return np.zeros(0, np.int64)


def require_columns(record: Any, **shapes: tuple[int, ...]) -> None:
    """Refuse a record's arrays unless they have as many rows as each other, and rows of the given shapes."""
    count = len(getattr(record, next(iter(shapes))))
    for name, shape in shapes.items():
        if (found := getattr(record, name).shape) != (count, *shape) and not found[0] == count == 0:
            raise ValueError(f"its {name} has shape {found}; give one of {(count, *shape)}")
