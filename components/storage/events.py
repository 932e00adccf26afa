"""Events, and the record arrays in which a game reads them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, overload

import numpy as np

from mainframe_ecs.components.math.arrays import Array, frozen
from mainframe_ecs.components.schema.record import Record, layout_of

Kind = TypeVar("Kind", bound=Record)


class Records(np.ndarray[Any, Any], Generic[Kind]):
    """A read-only structured array whose fields are also attributes. Iterating gives single records."""

    _kind: ClassVar[type[Record]]

    @staticmethod
    def of(kind: type[Record], array: Array) -> Any:
        if "_as_records" not in kind.__dict__:
            members: dict[str, Any] = {name: property(_field_reader(name)) for name in kind._public}
            setattr(kind, "_as_records", type(f"{kind.__name__}s", (Records,), members | {"_kind": kind}))  # noqa: B010
        return frozen(array).view(kind.__dict__["_as_records"])

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Array: ...

    @overload  # type: ignore[override]
    def __getitem__(self, key: int | np.integer[Any]) -> Kind: ...
    @overload
    def __getitem__(self, key: str | slice | Array | list[Any]) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            return next(iter(super().__getitem__(np.array([key]))))
        return np.asarray(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __iter__(self) -> Iterator[Kind]:  # type: ignore[override]
        return map(layout_of(self._kind).record, np.asarray(self).tolist())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({np.asarray(self)})"

    __str__ = __repr__


def _field_reader(name: str) -> Callable[[Any], Any]:
    return lambda records: np.asarray(records)[name]


class Event(Record):
    """Subclass this and annotate fields to make an event. Give arrays to emit many at once."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Events are short-lived, so they hold their objects directly and need no handles.
        cls.dtype = np.dtype([(n, object if s.holds else s.dtype, s.shape) for n, s in cls._fields.items()])
