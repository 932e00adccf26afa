"""What all the files of one `load` share: limits, textures, and the list of what was left out."""

import itertools
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FileWarning, FormatError
from mainframe_ecs.components.schema.origins import note_skipped
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import CELL
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import LimitError, Node, WatchedValues, check_depth
from mainframe_ecs.formats.files import file_name, find_file
from mainframe_ecs.formats.textures import read_texture
from mainframe_ecs.state.scene import Scene

LIMITS = {"cells": 1 << 28, "tiles": 1 << 18, "nodes": 1 << 19, "entities": 1 << 24, "pixels": 1 << 29}
_LISTED = 12  # omissions in a warning's message
_EMPTY: tuple[object, ...] = (None, "", [], {})


class Omissions(Counter[str]):
    """Things that could not be carried over, for one warning at the end."""

    def add(self, what: str) -> None:
        self[what] += 1

    def report(self, lead: str, *, stacklevel: int = 3) -> None:
        if not self:
            return
        things = [what if count == 1 else f"{what} ({count})" for what, count in self.most_common(_LISTED)]
        if len(self) > _LISTED:
            things.append(f"and {len(self) - _LISTED} more, which the warning's `omissions` lists")
        warning = FileWarning(f"{lead}: {'; '.join(things)}", omissions=dict(self.most_common()))
        warnings.warn(warning, stacklevel=stacklevel)


class _Watch(NamedTuple):
    values: WatchedValues
    owner: str
    harmless: Container[str]
    defaults: Mapping[str, Any]


class Reading:
    """One call of `load`. Every reader is handed it.

    `shared` is given each linked file and the resource that was read from it, and returns the resource to use.
    """

    def __init__(self, shared: Callable[[Path, Any], Any] = lambda path, resource: resource) -> None:
        self.shared = shared
        self.omissions = Omissions()
        self._spent: Counter[str] = Counter()
        self._textures: dict[tuple[object, ...], Texture] = {}
        self._open: list[Path] = []
        self._watches: list[_Watch] = []

    def watch(
        self, node: Node, owner: str, harmless: Container[str] = (), defaults: Mapping[str, Any] | None = None
    ) -> Node:
        """Return a node to read in this one's place. `report` names each of its keys that nothing has asked for.

        `owner` says what the node is, such as "a layer". A key is not reported if it is `harmless`, if its value
        is empty, or if it has its value in `defaults`.
        """
        values = WatchedValues(node.mapping())
        self._watches.append(_Watch(values, owner, harmless, defaults or {}))
        return node.holding(values)

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """Surround the reading of something that a level can do without, such as "the picture 'sky.png'".

        If it cannot be read, the rest of the block is skipped, and the warning names it and the cause.
        """
        try:
            yield
        except LimitError:
            raise
        except FormatError as error:
            cause = re.sub(r"^in .*?: ", "", str(error)).rsplit("; ", 1)[0]
            self.omissions.add(f"{what} ({cause})")
            note_skipped(what)
        except OSError as error:
            self.omissions.add(f"{what} ({error.strerror or error})")
            note_skipped(what)

    def report(self, path: Path) -> None:
        """Give the one warning of a load, if anything was left out."""
        for values, owner, harmless, defaults in self._watches:
            for key, value in values.unused().items():
                if key not in harmless and value not in _EMPTY and not _is_default(value, defaults.get(key)):
                    self.omissions.add(f"{key!r} of {owner}")
        self._watches.clear()
        self.omissions.report(f"{path} has things that were skipped", stacklevel=4)

    def spend(self, what: str, count: int, place: Node) -> None:
        """Count things against their limit. Call it before making them."""
        self._spent[what] += count
        if self._spent[what] > LIMITS[what]:
            problem = f"it comes to {self._spent[what]} {what}, and {LIMITS[what]} can be read; split it up"
            raise place.error(problem, LimitError)

    @contextmanager
    def inside(self, path: Path, link: Node) -> Iterator[None]:
        """Surround the reading of a file that may lead to others."""
        if (path := path.resolve()) in self._open:
            cycle = " > ".join(each.name for each in (*self._open[self._open.index(path) :], path))
            raise link.error(f"the files include each other ({cycle}); remove one of those links", LimitError)
        check_depth(len(self._open), link)
        self._open.append(path)
        try:
            yield
        finally:
            self._open.pop()

    def file(self, link: Node, folders: Iterable[Path] | None = None, name: str | None = None) -> Path:
        """Find the file that `link` names, or else `name`, from one of `folders` or from the linking file's own.

        Failing that, a file of the same name beside the linking file is taken, with a warning, as it may be another.
        """
        name = link.string() if name is None else name
        beside = [link.path.absolute().parent]
        if found := find_file(name, beside if folders is None else folders):
            return found
        if found := find_file(file_name(name), beside):
            guess = f"the {found.name} beside {link.path.name} is used"
            self.omissions[f"the path {link.value!r}, which is missing, so {guess}"] = 1
            return found
        raise link.error(f"there is no file {link.value!r}; put it there or beside {link.path.name}, or fix the link")

    def image(self, path: Path) -> Texture:
        """Read an image that no other file links to."""
        return read_texture(path, self.omissions, lambda count: self.spend("pixels", count, Node(None, path)))

    def texture(self, link: Node, path: Path | None = None, **options: Any) -> Texture:
        """Read the image at `path`, or else the one that `link` names. Each is read once."""
        path = path or self.file(link)
        if (key := (path.resolve(), *sorted(options.items()))) not in self._textures:
            with link.blamed():
                texture = read_texture(path, self.omissions, lambda count: self.spend("pixels", count, link), **options)
            self._textures[key] = self.shared(path, texture)
        return self._textures[key]

    def paint(self, layer: TileMapLayer, x: Array, y: Array, bits: Array, place: Node) -> None:
        """Set cells. Scattered ones count against the limit as the whole chunks that they take."""
        edge = layer.chunk_size
        x = x.astype(np.int64)
        y = y.astype(np.int64)
        if layer.bounds is None:
            self.spend("cells", len(np.unique(key_of(x // edge, y // edge))) * edge**2, place)
        with place.blamed():
            layer.set_cells(np.column_stack([x, y]), bits.view(CELL))


def _is_default(value: Any, default: Any) -> bool:
    """XML gives numbers and flags as text."""
    if isinstance(value, str) and isinstance(default, int | float):
        return value in (f"{default:g}", str(default).lower())
    return bool(value == default)


def linked_path(link: Node) -> Path:
    """Return where a link leads, whether or not a file is there."""
    if "\0" in link.string():
        raise link.refusal("a path")
    return Path(os.path.normpath(link.path.parent.resolve() / link.string().replace("\\", "/")))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Add a number to each name that is empty or repeated, as editors allow them to be."""
    found: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}".strip() for number in itertools.count(len(found) + 1))
        found[next(each for each in itertools.chain([name], numbered) if each and each not in found)] = None
    return list(found)


def extent_of(maps: list[Scene]) -> tuple[float, float, float, float]:
    """Return the rectangle around maps that each have a position and a `MapObject`."""
    rects = np.reshape([each.get(MapObject).rect for each in maps] or [(0, 0, 0, 0)], (-1, 4))
    corners = rects[:, :2] + ([each.get(Position).xy for each in maps] or 0)
    left, top = corners.min(axis=0).tolist()
    right, bottom = (corners + rects[:, 2:]).max(axis=0).tolist()
    return left, top, right - left, bottom - top
