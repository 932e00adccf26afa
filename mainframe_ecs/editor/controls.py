"""Controls in a document. They lie on a screen of the game's size, and no file depends on that."""

from collections.abc import Iterator
from contextlib import contextmanager

from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.control import Rect
from mainframe_ecs.editor.screen_sizes import USUAL_SIZE
from mainframe_ecs.systems.ui.layout import Layout


class Screen:
    """The size of the game's window, in which a document's controls are laid out."""

    def __init__(self, store: Store) -> None:
        self.size = USUAL_SIZE


def lay_out(store: Store) -> Layout:
    layout = store.service(Layout)
    layout.forced_size = store.service(Screen).size
    layout.update()
    return layout


@contextmanager
def layout_taken_out(store: Store) -> Iterator[None]:
    """Inside the block, each control's position is without what the layout has added to it."""
    lay_out(store)
    if len(rects := store.select_all(Rect)):
        positions = rects.beside(Position)
        positions.put("xy", positions.get("xy") - rects.get("_shift"))
        rects.put("_shift", 0)
    try:
        yield
    finally:
        lay_out(store)


def is_in_container(store: Store, entity: int) -> bool:
    """Return whether an entity is a control whose parent decides where it lies."""
    node = lay_out(store).nodes.by_entity.get(entity)
    return node is not None and node.container is not None


def is_container(store: Store, entity: int) -> bool:
    node = lay_out(store).nodes.by_entity.get(entity)
    return node is not None and node.is_container
