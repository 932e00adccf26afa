from typing import Any, NamedTuple

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.store import Store

class TableImage(NamedTuple):
    kinds: tuple[type, ...]
    rows: int
    data: bytes
    exposed: list[set[str]]

class Image(NamedTuple):
    live: Array
    free: Array
    links: list[Array]
    child_count: int
    names: dict[int, str]
    titles: list[str]
    tables: list[TableImage]
    held: dict[int, Any]
    objects: list[tuple[int, list[Any]]]

def take_image(store: Store) -> Image: ...
def put_image(store: Store, image: Image) -> None: ...
def column_changes(store: Store) -> list[tuple[int, list[int]]]: ...
def backdate_columns(store: Store, entity: int, versions: list[int]) -> None: ...
