"""Levels from ASCII art."""

import inspect
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.cell import EMPTY, Cell, cells
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_data import TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.state.copying import Copier
from mainframe_ecs.world import World

_SIZE = 16
_GREY = (120, 128, 150, 255)


@dataclass(frozen=True)
class AsciiLevel:
    """A spawned level. `entity` holds `layer`, and `level["@"]` is the one entity that a letter made."""

    entity: int
    layer: TileMapLayer
    _letters: Array
    _spawned: dict[str, list[int]]

    def cells(self, letter: str) -> Array:
        """Where a letter is, row by row, as `(n, 2)`."""
        if letter not in self._letters:
            known = np.unique(self._letters).tolist()
            raise KeyError(f"the level has no {letter!r}; its letters are {', '.join(map(repr, known))}")
        return np.argwhere(self._letters == letter)[:, ::-1]

    def positions(self, letter: str) -> Array:
        """The centres of those cells."""
        return self.layer.map_to_local(self.cells(letter))

    def entities(self, letter: str) -> Array:
        self.cells(letter)
        return np.array(self._spawned.get(letter, ()), np.int64)

    def __getitem__(self, letter: str) -> int:
        if len(found := self.entities(letter)) != 1:
            raise KeyError(f"{letter!r} made {len(found)} entities, not one; use level.entities or level.positions")
        return int(found[0])


def ascii_level(
    world: World, art: str, legend: Mapping[str, Any] | None = None, *, tile_set: TileSet | None = None
) -> AsciiLevel:
    """Spawn a layer whose top-left letter is cell (0, 0). A space or a dot is empty.

    In `legend`, a letter stands for a `Cell`; for a component or a list of them, which may have a cell too; for a
    `function(world, position)` that spawns an entity; or for None, which only marks places. Without a `tile_set`,
    16-pixel tiles are ready: `#` is solid, `/` and `\\` are slopes, and `-` is a one-way platform.
    """
    checks.instance(world, "world", World)
    tiles, ready = _plain_tiles() if tile_set is None else (tile_set, {})
    meanings = {" ": EMPTY, ".": EMPTY, **ready, **(legend or {})}
    letters = _letters(checks.instance(art, "art", str), meanings)
    layer = TileMapLayer(tiles)
    block = cells(letters.shape)
    recipes = {}
    for letter, meaning in meanings.items():
        parts = meaning if type(meaning) in (list, tuple) else [] if meaning is None else [meaning]
        for cell in filter(lambda part: isinstance(part, Cell), parts):
            block[letters == letter] = cell
        if rest := [part for part in parts if not isinstance(part, Cell)]:
            recipes[letter] = rest
    layer.set_block((0, 0), block)
    level = AsciiLevel(world.spawn(layer, name="Level"), layer, letters, {})
    for y, x in np.argwhere(np.isin(letters, list(recipes))).tolist():
        entity = _spawn(world, recipes[letter := letters.item(y, x)], layer.map_to_local((x, y)))
        level._spawned.setdefault(letter, []).extend([] if entity is None else [entity])
    return level


def _letters(art: str, meanings: Mapping[str, Any]) -> Array:
    if long := [key for key in meanings if not isinstance(key, str) or len(key) != 1]:
        raise ValueError(f"the legend has the key {long[0]!r}; give single letters")
    rows = [row.rstrip() for row in textwrap.dedent(art.replace("\r\n", "\n")).strip("\n").split("\n")]
    if not any(rows):
        raise ValueError("art has no letters; draw a row such as '###'")
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            if letter not in meanings:
                raise ValueError(f"the level has {letter!r} at cell ({x}, {y}); add it to the legend")
    return np.array([list(row.ljust(max(map(len, rows)))) for row in rows])


def _spawn(world: World, recipe: list[Any], position: Array) -> int | None:
    makers = [part for part in recipe if inspect.isroutine(part) or type(part).__module__ == "functools"]
    parts = [part for part in recipe if not any(part is maker for maker in makers)]
    own = [part if isinstance(part, Component) else Copier(members=())(part) for part in parts]
    if not makers:
        return world.spawn(Position(position), *own)
    entity: int | None = makers[0](world, tuple(position.tolist()))
    if own:
        world.add(entity, *own)
    return entity


def _plain_tiles() -> tuple[TileSet, dict[str, Cell]]:
    down, across = np.indices((_SIZE, _SIZE))
    shapes = np.hstack([down >= 0, across + down >= _SIZE - 1, down < 3])
    tiles = TileSet((_SIZE, _SIZE))
    half = _SIZE / 2
    tiles.add_physics_layer()
    atlas = tiles.add_atlas(Texture(shapes[..., None] * np.array(_GREY, np.uint8)))
    slope = atlas.create_tile((1, 0), collision=[(-half, half), (half, -half), (half, half)])
    ledge = atlas.create_tile((2, 0), collision=TilePolygon("full", one_way=True))
    return tiles, {
        "#": atlas.create_tile((0, 0), collision="full"),
        "/": slope,
        "\\": slope.flipped(h=True),
        "-": ledge,
    }
