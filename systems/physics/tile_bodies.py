"""Tiles in Box2D: a static body for each chunk and physics layer, made when a rigid body comes near.

Its fixtures are the chunk's exposed edges, with ghost vertices, so that nothing snags where two meet.
"""

import cmath
from collections.abc import Iterator
from typing import Any

import numpy as np

from mainframe_ecs.components.affine import Affine
from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.tiles.pool import coords_of
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.systems.physics.box2d import b2, pair
from mainframe_ecs.systems.physics.tile_fields import TileField
from mainframe_ecs.systems.physics.tile_geometry import AFTER, BEFORE, MARGIN, outlines

_SPARE_CHUNKS = 32


class TileBodies:
    """The bodies of one field."""

    def __init__(self, world: Any, field: TileField, pixels_per_metre: float) -> None:
        self._world, self.field, self._scale = world, field, pixels_per_metre
        self._bodies: dict[int, tuple[Any, dict[bytes, Any]]] = {}  # each with its fixtures, by edge
        self._tracked: set[int] = set()  # the chunks that are kept up to date, with or without a body
        self._has_everything = False
        self._ranges = np.zeros((4, 0), np.int64)
        self._clock, self._transform = field.pool.clock, field.transform
        self.has_one_way = bool((field.solids.edges.margins != SOLID).any())
        self._edge = b2.b2EdgeShape(hasVertex0=True, hasVertex3=True)
        self._vertex_setters = [getattr(self._edge, f"vertex{number}").Set for number in range(4)]
        self._fixture = b2.b2FixtureDef(shape=self._edge, friction=field.friction, restitution=field.bounce)
        self._fixture.filter.categoryBits, self._fixture.filter.maskBits = field.bits, ALL_LAYERS

    def update(self, low: Array, high: Array, *, everything: bool) -> None:
        """Follow edits, and have bodies wherever some boxes of the world are."""
        field, stale = self.field, set[int]()
        if field.transform != self._transform:
            stale = self._teleport()
        if edited := field.pool.clock != self._clock:
            changed = field.stale_since(self._clock)
            stale |= self._tracked if changed is None else changed if everything else changed & self._tracked
            self._clock = field.pool.clock
        if everything:
            if not self._has_everything or (edited and changed is None):
                stale |= field.pool.slot_of.keys()
            self._has_everything = True
        elif not np.array_equal(ranges := field.chunk_ranges(*field.to_local(low, high)), self._ranges) or edited:
            self._ranges = ranges
            needed = set(np.unique(field.chunks_under(ranges)[1]).tolist())
            if len(self._tracked) > 2 * len(needed) + _SPARE_CHUNKS:
                self._drop(self._tracked - needed)
                stale &= needed
            stale |= needed - self._tracked
        if stale:
            self._build(sorted(stale))

    def destroy(self) -> None:
        self._drop(set(self._tracked))

    def _build(self, keys: list[int]) -> None:
        self._tracked.update(keys)
        present = [key for key in keys if key in self.field.pool.slot_of]
        edges = dict(zip(present, self.field.geometry(outlines, present), strict=True))
        for key in keys:
            if len(edges.get(key, ())):
                self._refit(key, edges[key])
            else:
                self._remove(key)

    def _refit(self, key: int, edges: Array) -> None:
        """Swap only the fixtures that differ, so that what rests on the others sleeps on."""
        if key not in self._bodies:
            body = self._world.CreateBody(b2.b2BodyDef(userData=self.field.entity))
            self._bodies[key] = body, {}
            self._place(key, body)
        self._count(key, present=True)
        body, fixtures = self._bodies[key]
        rows = np.empty((len(edges), 5), np.complex64)
        rows[:, :4] = self._to_body.turn(edges[:, BEFORE : AFTER + 1] - self._anchor(key))
        rows[:, 4] = edges[:, MARGIN] / self._scale
        names = rows.view(f"V{rows.strides[0]}")[:, 0].tolist()
        if fixtures:
            wanted = set(names)
            for name in [name for name in fixtures if name not in wanted]:
                body.DestroyFixture(fixtures.pop(name))
            rows = rows[[name not in fixtures for name in names]]
            names = [name for name in names if name not in fixtures]
        fixtures.update(zip(names, self._add_edges(body, rows), strict=True))

    def _add_edges(self, body: Any, rows: Array) -> Iterator[Any]:
        """The hot loop of building a map: it reuses one shape, and makes no Python containers."""
        shape, definition, create = self._edge, self._fixture, body.CreateFixture
        set_before, set_start, set_end, set_after = self._vertex_setters
        plain = (rows[:, 0] != rows[:, 1]) & (rows[:, 3] != rows[:, 2]) & (rows[:, 4].real < 0)
        columns = rows.view(np.float32).T[:9].tolist()
        for is_plain, ax, ay, bx, by, cx, cy, dx, dy, margin in zip(plain.tolist(), *columns, strict=True):
            set_before(ax, ay)
            set_start(bx, by)
            set_end(cx, cy)
            set_after(dx, dy)
            if is_plain:
                yield create(definition)
                continue
            shape.hasVertex0, shape.hasVertex3 = (ax, ay) != (bx, by), (dx, dy) != (cx, cy)
            fixture = create(definition)
            shape.hasVertex0 = shape.hasVertex3 = True
            if margin >= 0:
                fixture.userData = margin, -self._to_body.y
            yield fixture

    def _teleport(self) -> set[int]:
        """Move the bodies with their layer. Returns the chunks to refit, which a new scale makes all."""
        old, self._transform = self._transform, self.field.transform
        for key, (body, _) in self._bodies.items():
            for edge in body.contacts:
                edge.other.awake = True
            self._place(key, body)
        turned = self._transform.x / old.x
        rigid = abs(abs(turned) - 1) < 1e-9 and abs(old.y * turned - self._transform.y) < 1e-9
        return set() if rigid else set(self._tracked)

    def _place(self, key: int, body: Any) -> None:
        body.transform = pair(self._transform(self._anchor(key)) / self._scale), cmath.phase(self._turn)

    @property
    def _turn(self) -> complex:
        return complex(self._transform.x / abs(self._transform.x))

    @property
    def _to_body(self) -> Affine:
        """The layer's scale and skew, in metres. A body can only turn, so they go into its vertices."""
        unit = self._turn * self._scale
        return Affine(self._transform.x / unit, self._transform.y / unit, 0)

    def _anchor(self, key: int) -> complex:
        """Vertices are relative to their chunk, where float32 is fine enough however far out it is."""
        x, y = coords_of(key)
        return complex(self.field.grid.centres(x * self.field.pool.edge, y * self.field.pool.edge))

    def _drop(self, keys: set[int]) -> None:
        self._tracked -= keys
        for key in sorted(keys):
            self._remove(key)

    def _remove(self, key: int) -> None:
        if key in self._bodies:
            self._world.DestroyBody(self._bodies.pop(key)[0])
            self._count(key, present=False)

    def _count(self, key: int, *, present: bool) -> None:
        pool, bit = self.field.pool, 1 << min(self.field.index, 30)
        if (slot := pool.slot_of.get(key)) is not None:
            pool.records["body"][slot] = int(pool.records["body"][slot]) & ~bit | bit * present
