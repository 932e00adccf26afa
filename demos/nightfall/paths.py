"""The way to the hero, round walls and water. One flow field serves every monster that walks."""

from dataclasses import dataclass

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.motion import Array, lengths, unit
from mainframe_ecs.demos.nightfall.state import hero_position

TILE = 16
REACH = (24, 16)  # cells each way from the hero, which is a little more than the view


@dataclass
class Paths:
    grid: mf.NavGrid
    field: mf.FlowField | None = None


def cells_at(points: Array) -> Array:
    return (points // TILE).astype(int)


def find_paths(world: mf.World, dt: float) -> None:
    paths = world.resources[Paths]
    x, y = cells_at(hero_position(world)).tolist()
    across, down = REACH
    paths.field = paths.grid.flow_field((x, y), rect=(x - across, y - down, 2 * across, 2 * down))


def ways_to_hero(world: mf.World, places: Array) -> Array:
    """Return a direction for each place. It is straight from close by, and from beyond the field."""
    offsets = hero_position(world) - places
    field = world.resources[Paths].field
    if field is None:
        return unit(offsets)
    # A little of the straight way is mixed in, or the crowd would march in the grid's eight directions.
    is_far = lengths(offsets) > 2 * TILE
    return unit(np.where(is_far[:, None], field.directions(places), 0) + 0.4 * unit(offsets))
