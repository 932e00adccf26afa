"""The Box2D world: push what the game changed, step, and pull what moved.

It exists only once there is a rigid body. Every collider but the areas has a body in it: static, dynamic, or
kinematic for characters, kinematic bodies and what is fixed to those. The arrays here follow the rows of
`ColliderArrays`.
"""

import warnings
from typing import Any

import numpy as np

from mainframe_ecs.components.math.affine import Affine
from mainframe_ecs.components.math.arrays import Array, as_pairs
from mainframe_ecs.components.physics.bodies import CharacterBody, RigidBody
from mainframe_ecs.components.physics.collider import ALL_LAYERS
from mainframe_ecs.components.physics.shapes import LARGEST, pieces_of
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.components.transforms.transform import Position, Rotation
from mainframe_ecs.systems.physics import box2d
from mainframe_ecs.systems.physics.box2d import MAX_DISTANCE, MAX_TRAVEL, b2
from mainframe_ecs.systems.physics.collider_arrays import ColliderArrays, current_colliders
from mainframe_ecs.systems.physics.colliders import Body, BodyKind
from mainframe_ecs.systems.physics.contacts import CellFinder, ContactReports, Listener, OneWay
from mainframe_ecs.systems.physics.depenetration import Depenetrator
from mainframe_ecs.systems.physics.joint_ends import Ends
from mainframe_ecs.systems.physics.joints import Joints
from mainframe_ecs.systems.physics.tile_bodies import TileBodies
from mainframe_ecs.systems.transforms.propagation import shift

STATIC, KINEMATIC, DYNAMIC, CHARACTER, AREA = map(int, BodyKind)  # numpy compares plain numbers faster
_SHORTEST_STEP = 1e-9  # seconds; Box2D divides by a step's length, in float32
_LONGEST_STEP = 1e6
_LARGEST_TILE_SCALE = 1e6
_VELOCITY_ITERATIONS = 8
_POSITION_ITERATIONS = 3
_TYPES = {STATIC: b2.b2_staticBody, DYNAMIC: b2.b2_dynamicBody}
_TUNING = {
    "gravity_scale": "gravityScale",
    "linear_damping": "linearDamping",
    "angular_damping": "angularDamping",
    "bullet": "bullet",
    "can_sleep": "sleepingAllowed",
}
_SETTINGS = ("shape", "kind", "pieces", "layer", "mask", "friction", "bounce", "margin", "group", "mass", "locked")
# What Box2D was last told about each body, or last said. A change of settings or stretch makes a new body.
_MIRROR = np.dtype(
    [
        *[("entity", "i8"), ("body", "O"), ("settings", "f8", len(_SETTINGS)), ("stretch", "c16", 2)],
        *[("tuning", "f8", len(_TUNING)), ("origin", "c16"), ("angle", "f8"), ("velocity", "c16")],
        *[("spin", "f8"), ("asleep", "?")],
    ]
)


class RigidWorld:
    def __init__(self, store: Store, pixels_per_metre: float) -> None:
        self._store = store
        self._scale = pixels_per_metre
        self.reports = ContactReports(store, pixels_per_metre)
        self.keeps_all_tiles = False
        self._lacks_contacts = False
        self._depenetrator = Depenetrator(current_colliders(store).bodies)
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Begin with an empty Box2D world, which the next step fills from the components."""
        self.world = b2.b2World(gravity=(0, 0))
        ends = Ends(self._store, self.world, self._scale, self._body_of, self._metres)
        self._joints = Joints(self._store, self.world, ends, self._scale)
        self._tiles: dict[Body, TileBodies] = {}
        self._has_one_way_tiles = False
        self._mirror = np.zeros(0, _MIRROR)
        self._seen: object = None
        self._seen_axes = -1
        self._seen_transforms = -1
        self._seen_motion = -1
        self._seen_colliders = -1
        self._seen_tiles = -1
        self._seen_nesting: object = None
        self._nested: list[Array] = []
        self._new: list[int] = []  # the rigid bodies made since the last step
        self._stuck = np.zeros(0, np.int64)
        self._riders: dict[int, int] = {}  # the characters on rigid bodies in the last step, with those bodies' rows
        self._gravity = 0j
        self._listener = Listener(self.reports)
        self._is_listening = False
        self._shapes: Array | None = None

    def step(self, gravity: complex, dt: float) -> None:
        if dt > _LONGEST_STEP:
            raise ValueError(f"a tick of {dt:g} seconds is too long for rigid bodies; keep it to {_LONGEST_STEP:g}")
        if dt < _SHORTEST_STEP:
            return
        colliders = current_colliders(self._store)
        self._follow_components(colliders)
        if gravity != self._gravity:
            self._gravity = gravity
            self.world.gravity = box2d.pair(gravity / self._scale)
            for body in self._mirror["body"][self._rows]:
                body.awake = True
        self._free_buried(colliders)
        self._push_transforms(colliders, dt)
        self._exempt_riders(colliders)
        if len(self._rows):  # a restored world with no rigid body has no Box2D, and this one must do as it does
            self._joints.push(dt)
        if self._seen_motion != self._store.versions(RigidBody).latest:
            self._push_motion()
        if colliders.bodies.changed != self._seen_colliders or any(tiles.is_gliding for tiles in self._tiles.values()):
            self.follow_tiles(dt)
        reporting = self._rows[self._bodies.get("report_contacts")]
        self.reports.entities = set(colliders.entities[reporting].tolist())
        self._listener.has_one_way = self._has_one_way or self._has_one_way_tiles
        if (listens := self._listener.has_one_way or len(reporting) > 0) != self._is_listening:
            self.world.contactListener = self._listener if listens else None
            self._is_listening = listens
        self._solve(dt)
        self._pull(colliders)
        self._joints.pull(dt)
        self._seen_motion = self._store.versions(RigidBody).latest
        if len(reporting) or self.reports.touching:
            layers: dict[int, list[CellFinder]] = {}
            for source, tiles in self._tiles.items():
                layers.setdefault(source.entity, []).append(tiles.cell_at)
            self.reports.update(colliders.entities[reporting], self._mirror["body"][reporting], layers)

    def resume(self, touching: dict[int, list[tuple[int, int]]]) -> None:
        """Take what the reporting bodies of a restored world were touching."""
        self.reports.touching = touching
        self._lacks_contacts = bool(touching)

    def _find_contacts(self) -> None:
        """Box2D looks for no contacts of a sleeping body, so wake those for a step that takes no time."""
        self._lacks_contacts = False
        sleepers = [body for body in self._mirror["body"][self._rows] if not body.awake]
        for body in sleepers:
            body.awake = True
        self.world.autoClearForces = False
        self.world.Step(0, 0, 0)
        self.world.autoClearForces = True
        for body in sleepers:
            body.awake = False

    def _solve(self, dt: float) -> None:
        try:
            if self._lacks_contacts:
                self._find_contacts()
            self._listener.begin_step()
            self.world.Step(dt, _VELOCITY_ITERATIONS, _POSITION_ITERATIONS)
        except BaseException:  # such as Ctrl-C in the listener
            box2d.abandon(self.world)
            self._start_afresh()
            raise

    def follow_tiles(self, dt: float) -> None:
        """Give bodies to the chunks near rigid bodies. Moving layers glide to their places over `dt`, if any."""
        colliders = current_colliders(self._store).bodies
        sources = dict.fromkeys(colliders.tile_bodies())
        for source, tiles in list(self._tiles.items()):
            if source not in sources or tiles.is_kinematic != source.follows_kinematic_body:
                self._tiles.pop(source).destroy()
        reach = MAX_TRAVEL * self._scale * 1.1
        boxes = colliders.boxes(DYNAMIC) + np.array([-reach, -reach, reach, reach])
        for source in sources:
            if not all(abs(axis) <= _LARGEST_TILE_SCALE for axis in source.axes_and_origin[:2]):
                raise ValueError(
                    f"the TileMapLayer of {self._store.describe(source.entity)} is scaled by over "
                    f"{_LARGEST_TILE_SCALE:g}, too much for Box2D; scale it down"
                )
            if source not in self._tiles:
                self._tiles[source] = TileBodies(self.world, source, self._scale)
            self._tiles[source].update(boxes, dt, everything=self.keeps_all_tiles)
        self._has_one_way_tiles = any(source.field.shapes.has_one_way for source in sources)
        self._seen_colliders = colliders.changed

    def _free_buried(self, colliders: ColliderArrays) -> None:
        """Move new, teleported and built-over bodies out of tiles. One that is too deep sleeps until it is freed."""
        tiles = colliders.bodies.tiles_version
        rigid = self._bodies
        if tiles == self._seen_tiles and self._seen_transforms == colliders.transforms.version and not self._new:
            return
        to_check = np.abs(colliders.placement(self._rows).origin - self._mirror["origin"][self._rows]) > 1e-6
        to_check |= (tiles != self._seen_tiles) | np.isin(rigid.entities, self._new)
        self._seen_tiles = tiles
        self._new = []
        if not to_check.any():
            return
        pushes = np.zeros(len(rigid), np.complex128)
        pushes[to_check] = self._depenetrator.free_from_tiles(rigid.entities[to_check])
        stuck = np.isnan(pushes)
        was_stuck = np.isin(rigid.entities, self._stuck)
        if stuck.any() or was_stuck.any():
            rigid.put("sleeping", stuck | rigid.get("sleeping") & ~(was_stuck & to_check))
            rigid.put_vectors("velocity", rigid.vectors("velocity") * ~stuck)
            self._stuck = rigid.entities[stuck | was_stuck & ~to_check]
        if pushes[~stuck].any():
            shift(self._store, rigid.beside(Position), np.nan_to_num(pushes))
            colliders.update()

    def _follow_components(self, colliders: ColliderArrays) -> None:
        seen = colliders.version, self._store.versions(RigidBody).of("mass", "lock_rotation", *_TUNING)
        if seen == self._seen and self._seen_axes == colliders.transforms.axes_version:
            return
        placement = colliders.transforms.of(colliders.indices)
        axes = np.column_stack(np.broadcast_arrays(placement.x, placement.y, placement.origin)[:2])
        angles = np.angle(axes[:, 0])
        stretch = axes * np.exp(-1j * angles)[:, None]
        if seen != self._seen:
            self._bodies = self._store.select_all(RigidBody)
            self._bodies.require_valid("mass", *_TUNING)
            self._rows = colliders.rows_of(self._bodies.entities)
            self._realign(colliders)
            self._settings = self._settings_of(colliders)
            self._has_one_way = bool((colliders.margin != SOLID).any())
        mirror = self._mirror
        differs = (np.abs(mirror["stretch"] - stretch) > 1e-6).any(axis=1)
        if seen != self._seen:
            differs |= (mirror["settings"] != self._settings).any(axis=1)
        for row in (differs & (colliders.kind != AREA)).nonzero()[0].tolist():
            self._create(
                colliders,
                row,
                Affine(stretch.item(row, 0), stretch.item(row, 1), 0),
                placement.origin.item(row),
                angles.item(row),
            )
        if seen != self._seen or differs.any():
            self._push_tuning()
        # The settings name shapes by identity, which is sound only while the shapes are alive.
        self._seen = seen
        self._seen_axes = colliders.transforms.axes_version
        self._shapes = colliders.shapes

    def _realign(self, colliders: ColliderArrays) -> None:
        rows = colliders.rows_of(self._mirror["entity"])
        gone = rows < 0
        gone[~gone] = colliders.kind[rows[~gone]] == AREA
        for entity, body in self._mirror[["entity", "body"]][gone].tolist():
            if body is not None:
                self._joints.release(entity)
                self.world.DestroyBody(body)
        mirror = np.zeros(len(colliders.entities), _MIRROR)
        mirror["entity"] = colliders.entities
        mirror["body"] = None
        mirror[rows[~gone]] = self._mirror[~gone]
        self._mirror = mirror
        self._seen_transforms = -1

    def _settings_of(self, colliders: ColliderArrays) -> Array:
        count = len(colliders.entities)
        rigid = self._bodies
        mass = np.zeros(count)
        locked = np.zeros(count)
        mass[self._rows] = rigid.get("mass")
        locked[self._rows] = rigid.get("lock_rotation")
        # A shared group keeps a body clear of its children's colliders.
        has_family = np.bincount(colliders.family, minlength=count)[colliders.family] > 1
        for row in self._rows[has_family[self._rows] & (colliders.piece_count[self._rows] == 0)][:1].tolist():
            warnings.warn(
                f"the RigidBody of {self._store.describe(colliders.entities.item(row))} has no shapes, and its "
                "children's colliders are no part of it; give its own Collider a list of shapes",
                stacklevel=2,
            )
        group = has_family * _group_of(colliders.indices[colliders.family])
        shape = np.array([id(each) for each in colliders.shapes])[colliders.shape_number]
        mask = np.where(colliders.kind == DYNAMIC, colliders.mask, ALL_LAYERS)
        kind = np.where(colliders.family_kind == KINEMATIC, KINEMATIC, colliders.kind)
        material = colliders.selection.get("friction"), colliders.selection.get("bounce"), colliders.margin
        return np.column_stack(
            [shape, kind, colliders.piece_count, colliders.layer, mask, *material, group, mass, locked]
        )

    def _create(self, colliders: ColliderArrays, row: int, stretch: Affine, origin: complex, angle: float) -> None:
        settings = dict(zip(_SETTINGS, self._settings[row].tolist(), strict=True))
        entity = colliders.entities.item(row)
        kind = int(settings["kind"])
        shapes = []
        for core, radius in pieces_of(colliders.shapes[colliders.shape_number[row]]) if settings["pieces"] else ():
            core = tuple(stretch(corner) / self._scale for corner in core)
            radius *= abs(stretch.determinant) ** 0.5 / self._scale
            if not all(abs(corner) + radius <= LARGEST for corner in core):  # an overflow leaves NaN
                raise ValueError(f"the Collider of {self._store.describe(entity)} is over {LARGEST:g} m; scale it down")
            if kind == CHARACTER:  # so that standing against a crate does not shove it
                core, radius = box2d.inset(core, radius, box2d.SKIN)
            shapes += box2d.shapes_of(core, radius, moving=kind == DYNAMIC) if stretch.determinant else []
        definition = b2.b2BodyDef(
            type=_TYPES.get(kind, b2.b2_kinematicBody), position=self._metres(entity, origin), angle=angle
        )
        definition.fixedRotation = bool(settings["locked"])
        definition.userData = entity
        self._joints.release(entity)
        if (old := self._mirror["body"][row]) is not None:
            self.world.DestroyBody(old)
        body = self.world.CreateBody(definition)
        self._mirror[row] = entity, body, self._settings[row], stretch[:2], np.nan, origin, angle, 0, 0, False
        fixture = b2.b2FixtureDef(friction=settings["friction"], restitution=settings["bounce"])
        bits = fixture.filter
        bits.categoryBits = int(settings["layer"])
        bits.maskBits = int(settings["mask"])
        bits.groupIndex = int(settings["group"])
        for shape in shapes:
            fixture.shape = shape
            made = body.CreateFixture(fixture)
            if settings["margin"] != SOLID:
                made.userData = OneWay.of(shape, settings["margin"] / self._scale, -stretch.y)
        if kind == DYNAMIC:
            self._new.append(entity)
            self._seen_motion = -1  # the new body must be given its velocity
            body.massData = box2d.mass_data(shapes, settings["mass"])

    def _push_tuning(self) -> None:
        tuning = np.column_stack([self._bodies.get(name) for name in _TUNING])
        for at in (tuning != self._mirror["tuning"][self._rows]).any(axis=1).nonzero()[0].tolist():
            body = self._mirror["body"][self._rows[at]]
            for (name, attribute), value in zip(_TUNING.items(), tuning[at].tolist(), strict=True):
                setattr(body, attribute, bool(value) if fields_of(RigidBody)[name].dtype == bool else value)
            body.awake = True
        self._mirror["tuning"][self._rows] = tuning

    def _push_transforms(self, colliders: ColliderArrays, dt: float) -> None:
        """Give kinematic bodies the velocity that takes them to their new positions, and teleport the others."""
        mirror = self._mirror
        kind = colliders.kind
        glides = (colliders.family_kind == KINEMATIC) | (kind == CHARACTER)
        gliding = glides & ((mirror["velocity"] != 0) | (mirror["spin"] != 0))
        if self._seen_transforms == colliders.transforms.version and not gliding.any():
            return
        placement = colliders.transforms.of(colliders.indices)
        turns = np.angle(placement.x * np.exp(-1j * mirror["angle"]))
        moved = (np.abs(placement.origin - mirror["origin"]) > 1e-6) | (np.abs(turns) > 1e-6)
        if colliders.bodies.members(CHARACTER):  # one that the game put somewhere else jumps there
            characters = self._store.select_all(CharacterBody)
            rows = colliders.rows_of(characters.entities)
            glides[rows] = np.abs(placement.origin[rows] - characters.vectors("_settled")) < 1e-6
        for row in ((moved | gliding) & (kind != AREA)).nonzero()[0].tolist():
            body = mirror["body"][row]
            origin = placement.origin.item(row)
            target = self._metres(colliders.entities.item(row), origin)
            angle = float(mirror["angle"][row] + turns[row])
            way = complex(*target) - box2d.point(body.position)
            if glides[row] and abs(way) < MAX_TRAVEL:
                velocity = way / dt if moved[row] else 0j
                spin = (angle - body.angle) / dt if moved[row] else 0.0
                body.linearVelocity = box2d.pair(velocity)
                body.angularVelocity = spin
                mirror["velocity"][row] = velocity
                mirror["spin"][row] = spin
            else:
                box2d.teleport(body, target, angle)
                if kind[row] != DYNAMIC:
                    body.linearVelocity = (0, 0)
                    body.angularVelocity = 0
            mirror["origin"][row] = origin
            mirror["angle"][row] = angle
        self._seen_transforms = colliders.transforms.version

    def _exempt_riders(self, colliders: ColliderArrays) -> None:
        """Keep a character from colliding with the rigid body that it rides, and follows only after the step.

        To Box2D it is immovable, so it would hold the body down on a rising lift.
        """
        riders = {}
        if colliders.bodies.members(CHARACTER):
            characters = self._store.select_all(CharacterBody)
            platforms = colliders.rows_of(characters.get("_platform"))
            rides = (platforms >= 0) & (colliders.family_kind[platforms] == DYNAMIC)
            for entity, row in zip(characters.entities[rides], colliders.family[platforms[rides]], strict=True):
                riders[int(entity)] = int(row)
        for entity in sorted(self._riders.keys() | riders.keys()):
            if (row := colliders.rows_of(np.array([entity])).item()) >= 0 and colliders.kind[row] == CHARACTER:
                group = int(_group_of(colliders.indices[riders[entity]])) if entity in riders else 0
                box2d.set_group(self._mirror["body"][row], group)
                if group:
                    box2d.set_group(self._mirror["body"][riders[entity]], group)
        self._riders = riders

    def _push_motion(self) -> None:
        rigid = self._bodies
        mirror = self._mirror
        rows = self._rows
        scale = self._scale
        rigid.require_valid("velocity", "angular_velocity")
        velocity = rigid.vectors("velocity")
        spin = rigid.get("angular_velocity")
        asleep = rigid.get("sleeping")
        force = rigid.vectors("_force")
        torque = rigid.get("_torque")
        angular_impulse = rigid.get("_torque_impulse")
        was_set = (velocity != mirror["velocity"][rows]) | (spin != mirror["spin"][rows])
        pushed = (force != 0) | (torque != 0) | (angular_impulse != 0)
        for at in (was_set | pushed | (asleep != mirror["asleep"][rows])).nonzero()[0].tolist():
            body = mirror["body"][rows[at]]
            body.awake = bool(
                (was_set[at] and velocity[at]) or (was_set[at] and spin[at]) or pushed[at] or not asleep[at]
            )
            if was_set[at]:
                body.linearVelocity = box2d.pair(velocity.item(at) / scale)
                body.angularVelocity = 0.0 if body.fixedRotation else spin.item(at)
            if pushed[at]:
                body.ApplyForceToCenter(box2d.pair(force.item(at) / scale), True)
                body.ApplyTorque(torque.item(at) / scale**2, True)
                body.ApplyAngularImpulse(angular_impulse.item(at) / scale**2, True)
            mirror["asleep"][rows[at]] = False  # so that it is pulled
        if pushed.any():
            for name in ("_force", "_torque", "_torque_impulse"):
                rigid.put(name, 0)

    def _pull(self, colliders: ColliderArrays) -> None:
        mirror = self._mirror
        rows = self._rows
        rigid = self._bodies
        bodies = mirror["body"][rows]
        awake = np.fromiter(map(b2.b2Body.awake.fget, bodies), bool, len(bodies))
        active = (awake | ~mirror["asleep"][rows]).nonzero()[0]
        if not len(active):
            return
        state = np.array([_state_of(body) for body in bodies[active]])
        rows = rows[active]
        origins = (state[:, 0] + 1j * state[:, 1]) * self._scale
        velocities = (state[:, 2] + 1j * state[:, 3]) * self._scale
        if len(active) < len(rigid):
            rigid = self._store.select(rigid.entities[active], RigidBody)
        shift(self._store, rigid.beside(Position), origins - colliders.placement(rows).origin)
        if (turns := state[:, 4] - mirror["angle"][rows]).any():
            self._turn(colliders, rigid.beside(Rotation), turns)
        rigid.put("velocity", as_pairs(velocities))
        rigid.put("angular_velocity", state[:, 5])
        rigid.put("sleeping", ~awake[active])
        mirror["origin"][rows] = origins
        mirror["velocity"][rows] = velocities
        mirror["angle"][rows] = state[:, 4]
        mirror["spin"][rows] = state[:, 5]
        mirror["asleep"][rows] = ~awake[active]
        for nested in self._nested_levels(colliders):
            self._stay_put(colliders, nested)

    def _nested_levels(self, colliders: ColliderArrays) -> list[Array]:
        """Return the rows of the rigid bodies that are under one other, then under two, and so on."""
        tree = self._store.tree
        if self._seen_nesting != (seen := (colliders.version, tree.reparented)):
            self._seen_nesting = seen
            above = indices = colliders.indices[self._rows]
            depths = np.zeros(len(indices), np.intp)
            while (above := tree.parent[above]).any():
                depths += np.isin(above, indices)
            self._nested = [self._rows[depths == depth] for depth in range(1, depths.max() + 1)]
        return self._nested

    def _stay_put(self, colliders: ColliderArrays, rows: Array) -> None:
        """Put bodies back where Box2D has them, since the rigid bodies above them have taken them along."""
        colliders.update()
        placement = colliders.placement(rows)
        positions = self._store.select(colliders.entities[rows], Position)
        turns = np.angle(np.exp(1j * self._mirror["angle"][rows]) * np.conj(placement.x))
        shift(self._store, positions, self._mirror["origin"][rows] - placement.origin)
        self._turn(colliders, positions.beside(Rotation), turns)

    def _turn(self, colliders: ColliderArrays, rotations: Selection, turns: Array) -> None:
        parents = colliders.transforms.of(self._store.tree.parent[rotations.entities & INDEX])
        rotations.put("angle", rotations.get("angle") + turns * np.sign(parents.determinant))

    def _body_of(self, entity: int) -> Any:
        row = self._store.service(ColliderArrays).rows_of(np.array([entity])).item()
        return self._mirror["body"][row] if row >= 0 else None

    def _metres(self, entity: int, origin: complex) -> tuple[float, float]:
        if not abs(origin) <= MAX_DISTANCE * self._scale:
            raise ValueError(
                f"{self._store.describe(entity)} is at {box2d.pair(origin)}, too far out for Box2D; "
                f"keep colliders within {MAX_DISTANCE * self._scale:g} pixels of the origin"
            )
        return box2d.pair(origin / self._scale)


def _group_of(indices: Any) -> Any:
    """Return the groups that go with some entities. Fixtures in one negative group never collide."""
    return -(indices % 0x7FFF + 1)


def _state_of(body: Any) -> tuple[float, ...]:
    position = body.position
    velocity = body.linearVelocity
    return position.x, position.y, velocity.x, velocity.y, body.angle, body.angularVelocity
