"""What a running game is told of its files."""

from mainframe_ecs.components.storage.events import Event


class FileChanged(Event):
    """A file that the game has loaded was saved again, or one that it links to was, and it can be read.

    `path` is the loaded file's, in full, and `name` is the last part of that. Only `run` emits this, in development.
    """

    path: str
    name: str
