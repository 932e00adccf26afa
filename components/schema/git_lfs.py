"""The small text files that a clone without Git LFS has in place of its large ones."""

from mainframe_ecs.components.schema.errors import FormatError

_POINTER = b"version https://git-lfs."
POINTER_PREFIX_BYTES = len(_POINTER)


def refuse_lfs_pointer(data: bytes, name: object) -> None:
    """Raise if `data`, which is a file or its start, is a pointer."""
    if data.startswith(_POINTER):
        raise FormatError(f"{name} is a Git LFS pointer, not the file itself; install Git LFS and run `git lfs pull`")
