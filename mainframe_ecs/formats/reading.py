"""What all the files of one `load` share: limits, pictures, and the list of what was left out."""

import itertools
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FileWarning
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.files import find_file
from mainframe_ecs.state.scene import Scene

LIMITS = {"cells": 1 << 28, "tiles": 1 << 18, "nodes": 1 << 19, "entities": 1 << 24, "pixels": 1 << 29}
_LISTED = 12


class Omissions(Counter[str]):
    """Things that could not be carried over, for one warning at the end."""

    def add(self, what: str) -> None:
        self[what] += 1

    def report(self, lead: str) -> None:
        if self:
            things = [what + f" ({count})" * (count > 1) for what, count in self.most_common(_LISTED)]
            more = f"; and {len(self) - _LISTED} more" * (len(self) > _LISTED)
            warnings.warn(f"{lead}: {'; '.join(things)}{more}", FileWarning, stacklevel=3)


class Reading:
    def __init__(self) -> None:
        self.omissions = Omissions()
        self._spent: Counter[str] = Counter()
        self._textures: dict[tuple[object, ...], Texture] = {}
        self._open: list[Path] = []

    def spend(self, what: str, count: int, place: Node) -> None:
        """Call it before making the things."""
        self._spent[what] += count
        if self._spent[what] > LIMITS[what]:
            raise place.error(f"it comes to {self._spent[what]} {what}, and {LIMITS[what]} can be read; split it up")

    @contextmanager
    def inside(self, path: Path, link: Node) -> Iterator[None]:
        """Around the reading of a file that may lead to others."""
        if (path := path.resolve()) in self._open:
            cycle = " > ".join(each.name for each in (*self._open[self._open.index(path) :], path))
            raise link.error(f"the files include each other ({cycle}); remove one of those links")
        check_depth(len(self._open), link)
        self._open.append(path)
        try:
            yield
        finally:
            self._open.pop()

    def texture(self, link: Node, path: Path | None = None, **options: object) -> Texture:
        path = path or linked_file(link)
        if (key := (path.resolve(), *sorted(options.items()))) not in self._textures:
            with link.blamed():
                texture = self._textures[key] = Texture.load(path, **options)
            self.spend("pixels", texture.size[0] * texture.size[1], link)
        return self._textures[key]

    def paint(self, layer: TileMapLayer, x: Array, y: Array, bits: Array, place: Node) -> None:
        """Scattered cells cost their whole chunks."""
        edge = layer.chunk_size
        x = x.astype(np.int64)
        y = y.astype(np.int64)
        if layer.bounds is None:
            self.spend("cells", len(np.unique(key_of(x // edge, y // edge))) * edge**2, place)
        with place.blamed():
            layer.set_cells(np.column_stack([x, y]), bits.view(CELL))


def linked_file(link: Node, folders: Iterable[Path] | None = None, name: str | None = None) -> Path:
    beside = link.path.absolute().parent
    found = find_file(link.string() if name is None else name, [beside] if folders is None else folders, beside)
    if found is None:
        raise link.error(f"there is no file {link.value!r}; put it there or beside {link.path.name}, or fix the link")
    return found


def linked_path(link: Node) -> Path:
    """Where a link leads, whether or not a file is there."""
    if "\0" in link.string():
        raise link.refusal("a path")
    return Path(os.path.normpath(link.path.parent.resolve() / link.string().replace("\\", "/")))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Editors allow names that are empty or repeated. Those get a number."""
    found: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}".strip() for number in itertools.count(len(found) + 1))
        found[next(each for each in itertools.chain([name], numbered) if each and each not in found)] = None
    return list(found)


def extent_of(maps: list[Scene]) -> tuple[float, float, float, float]:
    """The rectangle around maps that each have a position and a `MapObject`."""
    rects = np.reshape([each.get(MapObject).rect for each in maps] or [(0, 0, 0, 0)], (-1, 4))
    corners = rects[:, :2] + ([each.get(Position).xy for each in maps] or 0)
    left, top = corners.min(axis=0).tolist()
    right, bottom = (corners + rects[:, 2:]).max(axis=0).tolist()
    return left, top, right - left, bottom - top
