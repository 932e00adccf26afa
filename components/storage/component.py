"""The two kinds of component that the engine knows about."""

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.schema.settings import Configurable

Filter: TypeAlias = type | Iterable[type]  # one class of component, or several
Kinds: TypeAlias = frozenset[type["Component"]]


class Component(Record):
    """Subclass this and annotate fields to make an array component.

    An instance holds values to spawn with. `world.get` and `world.query` give views of the same class, so
    its methods and properties work on them too. `requires` lists the components that it brings along.
    """

    __slots__ = ()

    requires: ClassVar[tuple[type["Component"], ...]] = ()
    _excludes: ClassVar[tuple[type["Component"], ...]] = ()
    _afresh: ClassVar[tuple[str, ...]] = ()  # the fields that a snapshot keeps, and a packed copy has at their defaults
    _kind: ClassVar[type["Component"]]  # in a view's class, the component that it shows

    def __init_subclass__(cls, *, view: bool = False) -> None:
        if not view:
            for base in cls.__bases__:
                if (
                    issubclass(base, Component)
                    and base._fields
                    and base.__module__.startswith("mainframe_ecs.components")
                ):
                    raise TypeError(
                        f"{cls.__name__} subclasses {base.__name__}, so the engine's systems would not see it; "
                        f"subclass Component, and write requires = ({base.__name__},) or spawn the two together"
                    )
            super().__init_subclass__()
            cls._kind = cls

    # The store calls the hooks below, and passes itself. It is typed Any, since the store imports this module.

    @classmethod
    def _validate_change(cls, store: Any, entities: Any, values: dict[str, Any]) -> None:
        """Refuse new values for some fields of stored rows, among which is one that is `_cross_checked`."""

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        """Change copies of stored rows into values that, when spawned, behave as those rows do."""

    @classmethod
    def _pooled(cls, store: Any) -> list[tuple[int, Any]] | None:
        """Return each owning entity with its array, if the records live outside the tables."""
        return None

    if TYPE_CHECKING:

        def __len__(self) -> int: ...
        def __getitem__(self, rows: Any) -> Self: ...


class ObjectComponent(Configurable):
    """An object component of the engine's own, which brings array components and knows its entity."""

    requires: ClassVar[tuple[type[Component], ...]] = ()
    _kind: ClassVar[type]

    def __init_subclass__(cls) -> None:
        if ObjectComponent in cls.__bases__:
            cls._kind = cls  # a game's subclass is filed under the engine's class, where systems look

    def _check_free(self, store: Any, entities: list[int] | None, count: int) -> None:
        """Refuse to join `count` entities (None: new ones), before anything is stored."""

    def _copy(self) -> Self:
        """Return a copy that belongs to no entity, and shares this one's resources."""
        return copy.copy(self)

    def _attached(self, store: Any, entity: int) -> None:
        """Learn which entity this is on."""


def with_required(kinds: Iterable[type[Component]]) -> Kinds:
    """Return some array components with all that they bring along."""
    found: set[type[Component]] = set()
    waiting = list(kinds)
    while waiting:
        if (kind := waiting.pop()) not in found:
            if not (isinstance(kind, type) and issubclass(kind, Component)):
                raise TypeError(f"`requires` holds {checks.show(kind)}; list classes of array components")
            found.add(kind)
            waiting.extend(kind.requires)
    return frozenset(found)


def check_compatible(kinds: Kinds) -> None:
    for kind in kinds:
        for rival in kind._excludes:
            if rival is not kind and rival in kinds:
                first, second = sorted([kind.__name__, rival.__name__])
                raise ValueError(f"an entity cannot have both {first} and {second}; put one on a child entity")
