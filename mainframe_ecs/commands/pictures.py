"""Writing a command's pictures."""

import os
from pathlib import Path

from mainframe_ecs.formats.files import check_folder, write_atomically


def check_output(path: Path | None, suffix: str) -> None:
    if path is not None:
        if path.suffix.lower() != suffix:
            raise ValueError(f"the output is {path}; give a name that ends in {suffix}")
        check_folder(path)


def save_picture(path: Path, data: bytes) -> None:
    write_atomically(path, data)
    print(f"Saved {os.path.abspath(path)}")
