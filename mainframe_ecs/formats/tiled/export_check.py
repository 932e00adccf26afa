"""Reading an export before it is written, so that a map which cannot load never replaces one that can."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.tiled.documents import parse_document
from mainframe_ecs.formats.tiled.maps import read_map


class _TrialReading(Reading):
    """Takes images from memory, since their files may not exist yet."""

    def __init__(self, textures: Mapping[str, Texture]) -> None:
        super().__init__()
        self._by_link = textures

    def texture(self, link: Node, path: Path | None = None, **options: Any) -> Texture:
        return self._by_link[link.string()]


def check_reads_back(data: bytes, path: Path, textures: Mapping[str, Texture]) -> None:
    try:
        with np.errstate(all="ignore"):
            read_map(parse_document(data, path), _TrialReading(textures))
    except FormatError as error:
        cause = str(error).rsplit("; ", 1)[0]
        raise ValueError(f"the map would not load again, so it was not saved ({cause}); save as .mscene") from None
