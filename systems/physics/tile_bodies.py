"""Tiles in Box2D: a body for each chunk and physics layer, made when a rigid body comes near.

Its fixtures are the chains of the chunk's exposed outline, with ghost vertices, so that nothing snags where two meet.
"""

import cmath
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.pool import key_of
from mainframe_ecs.components.tiles.solids import INTO_SURFACE, SOLID
from mainframe_ecs.systems.physics import box2d
from mainframe_ecs.systems.physics.box2d import b2, pair
from mainframe_ecs.systems.physics.colliders import Body
from mainframe_ecs.systems.physics.contacts import OneWay
from mainframe_ecs.systems.physics.outlines import trace

_SPARE_CHUNKS = 32


class TileBodies:
    """The bodies of one field. They are kinematic if its layer is on or under a kinematic body, and else static."""

    def __init__(self, world: Any, source: Body, pixels_per_metre: float) -> None:
        self.world = world
        self.source = source
        self.field = field = source.field
        self.scale = pixels_per_metre
        self.is_kinematic = source.follows_kinematic_body
        self.is_gliding = False
        self.bodies: dict[int, tuple[Any, dict[object, list[Any]]]] = {}  # each with its fixtures, by chain
        self.near: set[int] = set()  # the chunks that rigid bodies are or were lately near; only theirs are active
        self.has_everything = False
        self.clock = field.pool.clock
        self.transform = Affine(*source.axes_and_origin)  # where the bodies are
        away = -(-field.ring // field.pool.edge)
        self.around = [key_of(x, y) for x in range(-away, away + 1) for y in range(-away, away + 1)]
        self.definition = b2.b2FixtureDef(friction=field.friction, restitution=field.bounce)
        self.definition.filter.categoryBits = field.bits
        self.definition.filter.maskBits = ALL_LAYERS

    def update(self, boxes: Array, dt: float, *, everything: bool) -> None:
        """Follow edits, have bodies wherever some boxes of the world are, and follow the layer within `dt`."""
        pool = self.field.pool
        transform = Affine(*self.source.axes_and_origin)
        stale = self.edited_chunks()
        if not _same_but_for_turn(self.transform, transform):
            self.move(transform, 0)
            stale = None
        near = self.field.chunks_near(boxes)
        arrived = near - self.near
        left = self.near - near if len(self.near) > 2 * len(near) + _SPARE_CHUNKS else set()
        self.near = self.near - left | arrived
        if everything:
            if stale is None or not self.has_everything:
                stale = self.bodies.keys() | pool.slot_of.keys()
            self.has_everything = True
        else:
            self.drop(left)
            stale = self.near if stale is None else self.near & stale | arrived
        # Most of a fixture's cost is its place in Box2D's broad phase, which those of an inactive body do not have.
        for key in sorted((arrived | left) & self.bodies.keys()):
            self.bodies[key][0].active = key in arrived
        self.build(sorted(stale))
        if transform != self.transform or self.is_gliding:
            self.move(transform, dt)

    def destroy(self) -> None:
        self.drop(set(self.bodies))

    def cell_at(self, point: complex, normal: complex) -> tuple[int, int] | None:
        """Return the cell that a contact in the world lies on."""
        inside = self.transform.inverse()(point - normal * INTO_SURFACE)
        return cells_of(self.field.layer).cell_touched(inside, self.field.index)

    def edited_chunks(self) -> set[int] | None:
        """Return the chunks whose outlines may have changed: those edited, and their neighbours. None means any."""
        pool = self.field.pool
        if pool.clock == self.clock:
            return set()
        changed = pool.changed_since(self.clock)
        self.clock = pool.clock
        return None if changed is None else {key + step for key in changed for step in self.around}

    def build(self, keys: list[int]) -> None:
        # A body can only turn, so the layer's scale and skew go into its vertices.
        unit = _turn_of(self.transform) * self.scale
        to_body = Affine(self.transform.x / unit, self.transform.y / unit, 0j)
        outlines = {key: trace(self.field, key, to_body) for key in keys if key in self.field.pool.slot_of}
        # To destroy a fixture, Box2D searches all that were made since its last step, so the old ones go first.
        for key in keys:
            self.keep_only(key, outlines.get(key))
        for key, chains in outlines.items():
            if chains:
                self.add_missing(key, chains, -to_body.y)

    def keep_only(self, key: int, chains: list[Any] | None) -> None:
        """Chains that are still wanted stay, so that what rests on them sleeps on."""
        if not chains:
            self.remove(key)
        elif key in self.bodies:
            body, fixtures = self.bodies[key]
            wanted = set(chains)
            for chain in [chain for chain in fixtures if chain not in wanted]:
                for fixture in fixtures.pop(chain):
                    body.DestroyFixture(fixture)

    def add_missing(self, key: int, chains: list[Any], up: complex) -> None:
        if key not in self.bodies:
            position, angle = self.pose_of(key)
            kind = b2.b2_kinematicBody if self.is_kinematic else b2.b2_staticBody
            definition = b2.b2BodyDef(type=kind, position=pair(position), angle=angle, userData=self.field.entity)
            definition.active = key in self.near
            self.bodies[key] = self.world.CreateBody(definition), {}
        self.mark(key, has_body=True)
        body, fixtures = self.bodies[key]
        for chain in chains:
            if chain not in fixtures:
                fixtures[chain] = self.add_chain(body, chain, up)

    def add_chain(self, body: Any, chain: Any, up: complex) -> list[Any]:
        before, packed, after, margin, shortest = chain
        points = np.frombuffer(packed, np.complex128)
        if margin == SOLID and shortest > box2d.SHORTEST_LINK:
            shapes = [box2d.chain(before, points, after)]
        else:
            shapes = box2d.edges(before, points, after)
        fixtures = []
        for shape in shapes:
            self.definition.shape = shape
            fixtures.append(body.CreateFixture(self.definition))
            if margin != SOLID:
                fixtures[-1].userData = OneWay.of(shape, margin / self.scale, up)
        return fixtures

    def move(self, transform: Affine, dt: float) -> None:
        """Kinematic bodies glide to where the layer is, so that they push and carry. The rest jump."""
        has_moved = transform != self.transform
        self.transform = transform
        self.is_gliding = False
        for key, (body, _) in self.bodies.items():
            position, angle = self.pose_of(key)
            way = position - box2d.point(body.position)
            turn = cmath.phase(cmath.exp(1j * (angle - body.angle)))
            if has_moved and dt and self.is_kinematic and key in self.near and abs(way) < box2d.MAX_TRAVEL:
                body.linearVelocity = pair(way / dt)
                body.angularVelocity = turn / dt
                self.is_gliding = True
                continue
            if has_moved:
                box2d.teleport(body, pair(position), angle)
            body.linearVelocity = 0, 0
            body.angularVelocity = 0

    def pose_of(self, key: int) -> tuple[complex, float]:
        """Vertices are relative to their chunk, where float32 is fine enough however far out it is."""
        return self.transform(self.field.anchor_of(key)) / self.scale, cmath.phase(self.transform.x)

    def drop(self, keys: set[int]) -> None:
        for key in sorted(keys):
            self.remove(key)

    def remove(self, key: int) -> None:
        if key in self.bodies:
            self.world.DestroyBody(self.bodies.pop(key)[0])
            self.mark(key, has_body=False)

    def mark(self, key: int, *, has_body: bool) -> None:
        pool = self.field.pool
        bit = 1 << min(self.field.index, 30)
        if (slot := pool.slot_of.get(key)) is not None:
            pool.records["body"][slot] = int(pool.records["body"][slot]) & ~bit | bit * has_body


def _turn_of(transform: Affine) -> complex:
    return complex(transform.x / abs(transform.x))


def _same_but_for_turn(old: Affine, new: Affine) -> bool:
    turned = new.x / old.x
    return bool(abs(abs(turned) - 1) < 1e-9 and abs(old.y * turned - new.y) < 1e-9)
