"""The failures that a game may want to catch by type."""

from collections.abc import Mapping


class DeadEntityError(LookupError):
    """An id names an entity that was despawned, or that never existed."""


class MissingComponentError(LookupError):
    """An entity lacks the component that was asked for."""


class FormatError(ValueError):
    """A file cannot be read as what it claims to be."""


class AdapterError(RuntimeError):
    """There is no graphics adapter, or the picture is past its limits."""


class ShaderError(ValueError):
    """A material's WGSL does not compile."""


class DisplayError(RuntimeError):
    """A window cannot be opened."""


class FileWarning(UserWarning):
    """A file was read or written, less the things that this warning lists.

    The message names the commonest. `omissions` has them all, each with the number of times that it was met.
    """

    def __init__(self, *args: object, omissions: Mapping[str, int] | None = None) -> None:
        super().__init__(*args)
        self.omissions = dict(omissions or {})


class MissingTileWarning(UserWarning):
    """A cell names a tile that its tile set lacks. The cell is kept, but not drawn."""


class DivergenceError(AssertionError):
    """Two runs that should be alike first differ after `tick` ticks. `entity` is None for the world's own state."""

    def __init__(self, message: str, tick: int, entity: int | None, component: str, field: str) -> None:
        super().__init__(message, tick, entity, component, field)
        self.tick = tick
        self.entity = entity
        self.component = component
        self.field = field

    def __str__(self) -> str:
        return str(self.args[0])
