"""Shapes with shapely's idea of each, random tiles, and a character that walks."""

import numpy as np
import shapely
from kit import ELL, HALF, SLOPE, STONE, level, xy
from shapely import affinity

import mainframe_ecs as mf

BOX = mf.Box((10, 14))
CAPSULE = mf.Capsule(5, 14)
REST = -7.08  # half the height and the safe margin
STAR = [(r * np.cos(a), r * np.sin(a)) for r, a in zip([9, 4] * 5, np.arange(10) * np.pi / 5, strict=True)]
SHAPES = [
    (mf.Box((10, 6), offset=(2, 1)), shapely.box(-3, -2, 7, 4)),
    (mf.Circle(5), shapely.Point(0, 0).buffer(5, 256)),
    (mf.Capsule(3, 14, rotation=np.pi / 2), shapely.LineString([(-4, 0), (4, 0)]).buffer(3, 256)),
    (mf.Polygon(STAR), shapely.Polygon(STAR)),
    (mf.Segment((-6, 1), (5, 3)), shapely.LineString([(-6, 1), (5, 3)])),
]


def placed(geometry, at, angle=0):
    return affinity.translate(affinity.rotate(geometry, angle, (0, 0), use_radians=True), *at)


def cell_geometry(layer, at):
    cell = layer.get_cell(at)
    parts = []
    for polygon in layer.get_cell_tile_data(at).collision:
        points = np.array([(-8, -8), (8, -8), (8, 8), (-8, 8)] if polygon.points == "full" else polygon.points)
        points = points[:, ::-1] if cell.alternative & mf.TRANSPOSE else points
        points = points * (-1 if cell.alternative & mf.FLIP_H else 1, -1 if cell.alternative & mf.FLIP_V else 1)
        parts.append(shapely.Polygon(points + layer.map_to_local(at)))
    return shapely.union_all(parts)


def rubble(world, seed, **options):
    """Random tiles of every shape and orientation, and shapely's idea of each."""
    rng = np.random.default_rng(seed)
    entity, layer = level(world, **{"chunk_size": 4} | options)
    for y, x in np.argwhere(rng.random((12, 12)) < 0.55).tolist():
        tile = [STONE, STONE, STONE, SLOPE, HALF, ELL][rng.integers(6)]
        layer.set_cell((x - 6, y - 6), tile._replace(alternative=int(rng.integers(8)) * mf.FLIP_H))
    return entity, layer, {tuple(at): cell_geometry(layer, at) for at in layer.get_used_cells().tolist()}


class Walker:
    def __init__(self, world, at, shape=BOX, **options):
        self.world = world
        self.entity = world.spawn(mf.Position(at), mf.CharacterBody(**options), mf.Collider(shape))
        self.body = world.get(self.entity, mf.CharacterBody)

    def walk(self, speed, ticks, gravity=980):
        """Returns x, y and whether it was on the floor, for each tick."""
        path = []
        for _ in range(ticks):
            self.body.velocity = speed, self.body.velocity[1] + gravity / 60
            self.world.step()
            path.append((*self.xy, self.body.on_floor))
        return np.array(path).T

    @property
    def xy(self):
        return xy(self.world, self.entity)
