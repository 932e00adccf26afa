from typing import final

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.canvas.items import Items

@final
class Changes:
    def __new__(cls, items: Items) -> Changes: ...
    def add(self, index: int) -> None: ...
    def add_everything(self) -> None: ...

@final
class RowEdits:
    def __new__(cls, store: Store, kind: type) -> RowEdits: ...
