"""The two areas: a plan of the terrain, and where each prefab stands. Places are in cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from mainframe_ecs.demos.nightfall.areas import Brazier
from mainframe_ecs.demos.nightfall.art.tiles import Plan, Terrain
from mainframe_ecs.demos.nightfall.motion import Array, around, headings

Spot = tuple[float, float]


@dataclass
class Layout:
    plan: Plan
    props: list[tuple[str, Spot, tuple[object, ...]]] = field(default_factory=list)

    def put(self, prefab: str, spot: Spot, *overrides: object) -> None:
        self.props.append((prefab, spot, overrides))

    def distances(self, spot: Spot, stretch: float = 1) -> Array:
        """Return how far each cell is from a spot. With `stretch`, a circle of them is that much wider than high."""
        rows, columns = np.indices(self.plan.shape) + 0.5
        return np.asarray(np.hypot((columns - spot[0]) / stretch, rows - spot[1]))

    def lay_track(self, spots: Sequence[Spot]) -> None:
        for start, end in pairwise(spots):
            for x, y in np.linspace(start, end, 40):
                self.plan[self.distances((x + np.sin(y / 3), y + np.sin(x / 4))) < 1.3] = Terrain.PATH

    def scatter(self, prefab: str, spot: Spot, radius: float, count: int, rng: np.random.Generator) -> None:
        cells = np.argwhere((self.distances(spot) < radius) & (self.plan == Terrain.OPEN))
        for y, x in rng.choice(cells, count, replace=False).tolist():
            self.put(prefab, (x + 0.5, y + 0.8))


def moor() -> Layout:
    """Open ground to learn on. The braziers lead the player round it, and back past the camp to the gate."""
    rng = np.random.default_rng(7)
    layout = Layout(np.full((84, 112), Terrain.OPEN, np.int64))
    camp = (56, 42)
    gate = (56, 13)
    braziers = {(27, 33): 55, (56, 67): 145, (85, 31): 232}  # and the second at which each wakes

    # Each lone tree keeps to a corner of its own three by three cells, so that trees never close a way.
    blocks = np.argwhere(rng.random((27, 36)) < 0.13)
    rows, columns = (3 * blocks + rng.integers(0, 2, blocks.shape)).T
    layout.plan[rows, columns] = Terrain.POST
    for pond, radius in (((38, 54), 3.6), ((78, 52), 4.2), ((42, 22), 2.8), ((92, 64), 2.6), ((71, 21), 2.2)):
        layout.plan[layout.distances(pond, 1.5) < radius + 2] = Terrain.OPEN
        layout.plan[layout.distances(pond, 1.5) < radius] = Terrain.WATER
    for clearing in (camp, gate, *braziers):
        layout.plan[layout.distances(clearing) < 8] = Terrain.OPEN
    for end in (gate, *braziers):
        layout.lay_track([camp, end])
    rows, columns = np.indices(layout.plan.shape)
    from_edge = np.minimum.reduce([rows, columns, 83 - rows, 111 - columns])
    layout.plan[(from_edge < 10) & (layout.plan == Terrain.POST)] = Terrain.OPEN
    layout.plan[from_edge < 5 + 1.3 * np.sin(columns / 5) + 1.3 * np.sin(rows / 4)] = Terrain.WALL

    layout.put("hero", (55, 44))
    layout.put("keeper", (59, 40.5))
    layout.put("tent", (61.5, 39.5))
    layout.put("candles", (57.5, 39.6))
    layout.put("gate", gate)
    for spot, wakes_at in braziers.items():
        layout.put("brazier", spot, Brazier(wakes_at=wakes_at))
        for x, y in (spot + 4.2 * headings(around(7, 0.3))).tolist():
            layout.put("standing_stone", (x, y))
    for graveyard in ((22, 62), (92, 45), (26, 15)):
        layout.scatter("grave", graveyard, 5, 9, rng)
        layout.scatter("candles", graveyard, 4, 2, rng)
    return layout


def abbey() -> Layout:
    """A nave between broken walls, which funnel whatever walks. A brazier in each side chapel rewards a detour."""
    rng = np.random.default_rng(11)
    layout = Layout(np.full((72, 96), Terrain.WALL, np.int64))
    plan = layout.plan
    plan[4:-4, 4:-4] = Terrain.OPEN
    plan[8:68, 46:50] = plan[34:38, 12:84] = Terrain.PATH
    plan[layout.distances((48, 36)) < 6] = Terrain.PATH
    for x in (28, 66):
        for top, bottom in ((10, 18), (23, 31), (41, 49), (54, 62)):
            plan[top:bottom, x : x + 2] = Terrain.WALL
    for y in (23, 47):
        plan[y : y + 2, 10:19] = plan[y : y + 2, 77:86] = Terrain.WALL
    for x in (38, 57):
        plan[11:30:6, x] = plan[43:62:6, x] = Terrain.POST
    for left in (13, 76):
        plan[11:15, left : left + 7] = plan[57:61, left : left + 7] = Terrain.WATER

    layout.put("hero", (48, 44))
    layout.put("beacon", (48, 36))
    layout.put("queen", (48, 30))
    layout.put("brazier", (17, 36), Brazier(wakes_at=20))
    layout.put("brazier", (79, 36), Brazier(wakes_at=80))
    for y in (12, 20, 28, 45, 53, 61):
        layout.put("candles", (45, y))
        layout.put("candles", (51, y))
    for chapel in ((17, 29), (79, 43), (22, 54), (73, 18)):
        layout.scatter("grave", chapel, 4, 6, rng)
    return layout
