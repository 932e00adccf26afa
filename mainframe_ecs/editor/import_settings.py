"""An image's import settings, which are in the `.meta` file beside it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mainframe_ecs.components.textures.texture import Wrap
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.resources import OpenResources
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import write_atomically
from mainframe_ecs.formats.textures import is_unitys, meta_file, meta_options


@dataclass
class ImportSettings:
    mipmaps: bool = False
    wrap: Wrap = Wrap.CLAMP
    fix_alpha_border: bool = False
    svg_scale: float = 1.0

    @classmethod
    def of(cls, image: Path) -> "ImportSettings":
        return cls(**meta_options(image))


def set_import_settings(document: Document, image: Path, settings: ImportSettings) -> None:
    """Write the settings at once, and keep all else in the file. The document can undo it, and has nothing to save."""
    content = _content_of(meta_file(image))
    own = {"mipmaps": settings.mipmaps, "wrap": settings.wrap.name.lower(), "fixAlphaBorder": settings.fix_alpha_border}
    if image.suffix.lower() == ".svg":
        own["svgScale"] = settings.svg_scale
    content["settings"] = content.get("settings", {}) | own
    file = _MetaFile(document.resources, image, f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode())
    was_saved = not document.history.is_dirty
    with document.history.edit("Set Import Settings", file):
        file.swap()
    if was_saved:
        document.history.mark_saved()


def _content_of(file: Path) -> dict[str, Any]:
    if not file.exists():
        return {"importer": "texture"}
    if is_unitys(data := file.read_bytes()):
        raise ValueError(f"{file.name} is Unity's, and would be lost; move it away, or use a copy of the image")
    root = Node.of_json(file, data)
    root["settings"].entries()  # which refuses anything but a mapping
    return dict(root.mapping())


class _MetaFile:
    """A memento of a `.meta` file, where None is no file. The open textures of its image follow it."""

    def __init__(self, resources: OpenResources, image: Path, data: bytes | None) -> None:
        self._resources = resources
        self._image = image
        self._data = data

    def swap(self) -> None:
        file = meta_file(self._image)
        present = file.read_bytes() if file.exists() else None
        before = meta_options(self._image)
        if self._data is None:
            file.unlink(missing_ok=True)
        else:
            write_atomically(file, self._data)
        self._data = present
        self._resources.import_again(self._image, before)
