"""Edits of an animated tile."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from typing import Any

from mainframe_ecs.components.sprites.sheet_grid import Pair
from mainframe_ecs.components.tiles.sources import AtlasSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.editor.tile_sets import TileSetTools, check_fits

_FIRST_SPEED = 5.0  # frames a second, as for a sprite


class TileAnimationTools:
    """A tile that is still counts as one frame, which is its own picture."""

    def __init__(self, tools: TileSetTools, source: TileSource, coords: Pair) -> None:
        self._tools = tools
        self._source = source
        self._coords = coords
        self._tile = tiles_of(source).get(coords)

    @property
    def animation(self) -> TileAnimation:
        return self._tile.animation or TileAnimation([self._coords], speed=_FIRST_SPEED)

    def add_frame(self, coords: Pair, *, merge: object = None) -> None:
        if isinstance(self._source, AtlasSource):
            check_fits(self._source, [coords], self._tile.span)
        old = self.animation
        self._store("Add Tile Frame", merge, frames=[*old.frames, coords], durations=[*old.durations, 1])

    def add_next_frame(self) -> None:
        """Add the picture that follows the last frame in reading order."""
        x, y = self.animation.frames[-1]
        if isinstance(self._source, AtlasSource):
            across, down = self._tile.span
            columns, rows = self._source.grid.grid_size(self._source.texture.size)
            after = [(x + across, y), (self._coords[0], y + down)]
            later = [each for each in after if each[0] + across <= columns and each[1] + down <= rows]
        else:
            later = [each for each in tiles_of(self._source).by_coords if each[0] > x]
        if not later:
            raise ValueError("no picture follows the last frame; Shift+click the one to add")
        self.add_frame(later[0])

    def remove_frame(self, at: int) -> None:
        old = self.animation
        frames = old.frames[:at] + old.frames[at + 1 :]
        if frames in ((), (self._coords,)):
            return self.clear()
        self._store("Remove Tile Frame", None, frames=frames, durations=old.durations[:at] + old.durations[at + 1 :])

    def set_duration(self, at: int, duration: float, *, merge: object = None) -> None:
        old = self.animation.durations
        self._store("Set Duration", merge, durations=[*old[:at], duration, *old[at + 1 :]])

    def set(self, name: str, value: Any, *, merge: object = None) -> None:
        self._store(f"Set {name}", merge, **{name: value})

    def clear(self) -> None:
        if self._tile.animation:
            with self._tools.edit("Remove Tile Animation", self._tile):
                self._source.set_animation(self._coords, None)

    def _store(self, name: str, merge: object, **changes: Any) -> None:
        with self._tools.edit(name, self._tile, merge=merge):
            self._source.set_animation(self._coords, replace(self.animation, **changes))


def frame_at(animation: TileAnimation, seconds: float) -> Pair:
    """Return the atlas coordinates of the frame that shows at some time."""
    ends = list(accumulate(animation.durations))
    frame: Pair = animation.frames[bisect_right(ends, seconds * animation.speed % ends[-1])]
    return frame
