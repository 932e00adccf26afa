"""Names are a plain dict in the tree, so whatever keeps the result of a search by name looks here."""

from mainframe_ecs.components.storage.store import Store


class Renames:
    """`version` is when an entity that exists last got another name."""

    def __init__(self, store: Store) -> None:
        self.version = 0
