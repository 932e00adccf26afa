"""Characters: one batched move a tick, with platforms and one-way floors. `sliding` has the rules."""

import numpy as np

from mainframe_ecs.components.arrays import Array, dot
from mainframe_ecs.components.physics.bodies import CharacterBody, KinematicBody, PlatformOnLeave
from mainframe_ecs.components.physics.signals import Hit
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.tiles.solids import SOLID
from mainframe_ecs.components.transform import Position
from mainframe_ecs.systems.physics import convex
from mainframe_ecs.systems.physics.burial import unbury
from mainframe_ecs.systems.physics.colliders import CHARACTER, DYNAMIC, KINEMATIC, Colliders
from mainframe_ecs.systems.physics.obstacles import Group, Obstacles, joined
from mainframe_ecs.systems.physics.queries import hit
from mainframe_ecs.systems.physics.sliding import Move, Settings
from mainframe_ecs.systems.physics.sweeps import Contacts, Sweeper
from mainframe_ecs.systems.physics.tile_fields import TileField
from mainframe_ecs.systems.transforms import shift

_UNDERFOOT = 0.5  # pixels: how near a one-way floor must be to be dropped through
_NUDGE = 8  # pixels: a character that the game moves further than this has left its platform
_LEAN = 1e-7 + 1e-8j
_MEMORY = ("velocity", "on_floor", "floor_normal", "_platform", "_dropping", "_settled")
_ROOM = 2  # pixels searched beyond the motion, for easing out of overlaps


class Characters:
    _settings: Settings

    def __init__(self, store: Store) -> None:
        self._store = store
        self._versions = store.versions(CharacterBody)
        self._layout = self._settings_version = self._platforms_cleared = -1
        self._ground: object = None
        self._obstacles = Obstacles()
        self._rest: tuple[object, tuple[Move, Array, Array]] | None = None
        self._last: tuple[Array, Array, list[Group], list[tuple[Contacts, Array]]] | None = None

    def move(self, colliders: Colliders, fields: list[TileField], dt: float, teleport: float) -> None:
        """`teleport` is the distance beyond which a platform has jumped, and carries nobody."""
        if not len(colliders.of_kind[CHARACTER]):
            self._last = self._rest = None
            return
        self._follow(colliders)
        situation = self._situation(colliders, fields, dt) if self._rest else None
        if self._rest and situation is not None and self._rest[0] == situation:
            return self._write(*self._rest[1], dt)
        self._last = self._rest = None
        drops = np.count_nonzero(self._bodies.get("_dropping")) if situation else 0
        bodies, settings = self._bodies, self._settings
        bodies.require_valid("velocity")
        velocity, stuck = bodies.vectors("velocity"), self._free_buried(colliders, fields)
        if stuck is not None:
            velocity[stuck] = 0
        origins = colliders.placement(self._rows).origin
        platforms = bodies.get("_platform")
        carry = None
        if np.count_nonzero(platforms):
            platforms *= np.abs(origins - bodies.vectors("_settled")) < _NUDGE
            carry = self._carry(colliders, platforms, teleport)
        travel = self._travel(colliders, teleport) if len(colliders.of_kind[KINEMATIC]) else None
        reach = np.abs(velocity) * dt * (1 + settings.steepest) + settings.snap + settings.safe_margin + _ROOM
        groups = self._obstacles.find(
            colliders, self._rows, fields, reach if carry is None else reach + np.abs(carry), travel
        )
        move = Move(settings, velocity, bodies.get("on_floor"), bodies.vectors("floor_normal"))
        sweeper = Sweeper(joined(groups), origins, settings.safe_margin) if groups else None
        if sweeper is None:
            moved: Array = velocity * dt if carry is None else velocity * dt + carry
            bodies.put("_dropping", False)
        else:
            self._start(colliders, sweeper, move, platforms, carry, travel, dt)
            move.run(sweeper, dt)
            moved = sweeper.moved
            self._last = bodies.entities, origins, groups, move.collisions
        if carry is not None or (groups and groups[-1].field is None):
            self._board(colliders, sweeper, move, origins + moved, carry, dt)
        elif self._versions.field("platform_velocity") > self._platforms_cleared:
            bodies.put("platform_velocity", 0)
            self._platforms_cleared = self._versions.latest
        self._write(move, origins, moved, dt)
        if carry is None and travel is None and stuck is None and not drops and not np.count_nonzero(moved):
            self._rest = situation, (move, origins, moved)

    def _situation(self, colliders: Colliders, fields: list[TileField], dt: float) -> object:
        """All that a move depends on. Characters that stood still in the same situation need not be moved again."""
        own = [column.read(name).tobytes() for column, _, _ in self._bodies.parts for name in _MEMORY]
        places = colliders.transforms.origins.take(colliders.indices).tobytes(), colliders.transforms.axes_version
        return own, places, dt, colliders.version, self._settings_version, [field.version for field in fields]

    def collisions(self, entity: int) -> list[Hit]:
        """What one character ran into in the last move, in order."""
        if self._last is None or entity not in self._last[0]:
            return []
        entities, origins, groups, collisions = self._last
        number, hits = int((entities == entity).argmax()), []
        for contacts, moved in collisions:
            for at in (contacts.who == number).nonzero()[0].tolist():
                pair, normal = contacts.pair[at : at + 1], contacts.normal[at : at + 1]
                for group in groups:
                    if pair[0] < len(group.pairs.owner):
                        break
                    pair = pair - len(group.pairs.owner)
                own = group.own.take(pair).moved(origins[number] + moved[at])
                point = complex(convex.contact_points(own, group.other.take(pair), normal)[0])
                cell = group.field.cell_at(point, complex(normal[0])) if group.field else None
                hits.append(hit(group.pairs.entity[pair[0]], point, normal[0], cell, contacts.share[at]))
        return hits

    def _follow(self, colliders: Colliders) -> None:
        if self._layout != colliders.version:
            self._bodies = self._store.select_all(CharacterBody)
            self._positions = self._bodies.beside(Position)
            self._rows = colliders.rows_of(self._bodies.entities)
            self._filters = colliders.mask[self._rows].tobytes(), colliders.piece_count[self._rows].tobytes()
            self._layout, self._platforms_cleared = colliders.version, -1
        if self._settings_version != (version := self._versions.of(*Settings.FIELDS)):
            self._settings, self._settings_version = Settings(self._bodies), version

    def _free_buried(self, colliders: Colliders, fields: list[TileField]) -> Array | None:
        """Only a teleport or a change of tiles or collider can bury a character. Returns those that stay buried."""
        suspects = np.abs(colliders.placement(self._rows).origin - self._bodies.vectors("_settled")) > 1e-6
        if self._ground != (ground := (self._filters, [field.version for field in fields])):
            self._ground, suspects = ground, np.ones(len(suspects), bool)
        self._stuck = None
        if fields and np.count_nonzero(suspects):
            pushes = np.zeros(len(suspects), np.complex128)
            pushes[suspects] = unbury(colliders, self._rows[suspects], fields)
            self._stuck = np.isnan(pushes)
            if pushes[~self._stuck].any():
                shift(self._store, self._positions, np.nan_to_num(pushes))
                colliders.update()
        return self._stuck

    def _carry(self, colliders: Colliders, platforms: Array, teleport: float) -> Array:
        rows = colliders.rows_of(platforms)
        carry = colliders.placement(rows)(self._bodies.vectors("_anchor")) - self._bodies.vectors("_settled")
        return np.where((rows >= 0) & (np.abs(carry) <= teleport), carry, 0)

    def _start(
        self,
        colliders: Colliders,
        sweeper: Sweeper,
        move: Move,
        platforms: Array,
        carry: Array | None,
        travels: Array | None,
        dt: float,
    ) -> None:
        """Everything before the characters' own motion: ride, pick the one-way floors, and ease out."""
        pairs = sweeper.pairs
        if carry is not None and carry.any():
            if contacts := sweeper.cast(carry, ignoring=pairs.entity == platforms[pairs.owner]):
                carry = carry.copy()
                carry[contacts.who] *= contacts.share
                move.touch(contacts, sweeper)
            sweeper.moved += carry
        travel, pushes = np.zeros(len(pairs.body), np.complex128), []
        if travels is not None:
            travel = travels.take(pairs.body)
            if pushed := sweeper.run_over(travel * (pairs.entity != platforms[pairs.owner])):
                pushes.append(pushed)
        self._pass_one_way(sweeper, move.velocity * dt, travel)
        shares = self._share_gaps(colliders, sweeper, move.velocity * dt) if pairs.body[-1] >= 0 else None
        for contacts in pushes + sweeper.recover(shares):
            _, ceiling = move.touch(contacts, sweeper)
            if ceiling.any():  # a ceiling on its way down takes the character with it
                who, up = contacts.who[ceiling], self._settings.up[contacts.who[ceiling]]
                faster = dot(travel[contacts.pair[ceiling]] / dt - move.velocity[who], up)
                move.velocity[who] += up * np.minimum(faster, 0) * (travel[contacts.pair[ceiling]] != 0)

    def _travel(self, colliders: Colliders, teleport: float) -> Array:
        """By collider row, how far it has come in this tick. The zero at the end serves for tiles."""
        kinematic = self._store.select_all(KinematicBody)
        travel = np.zeros(len(colliders.entities) + 1, np.complex128)
        travel[colliders.rows_of(kinematic.entities)] = kinematic.vectors("_travel")
        travel[:-1] = travel.take(colliders.family)
        return np.where(np.abs(travel) <= teleport, travel, 0)

    def _pass_one_way(self, sweeper: Sweeper, motion: Array, travel: Array) -> None:
        """Switch off the one-way floors that a character is part of the way through, or is dropping through."""
        pairs, dropping = sweeper.pairs, self._bodies.get("_dropping")
        if not np.count_nonzero(dropping) and not np.count_nonzero(pairs.margin != SOLID):
            return
        near = sweeper.overlapping(_UNDERFOOT)
        near = near[pairs.margin[near] != SOLID]
        who, (plane, depth) = pairs.owner[near], sweeper.depths(near)
        normal = pairs.normals[plane, near]
        margin = pairs.margin[near] + self._settings.safe_margin[who] + np.maximum(dot(travel[near], normal), 0)
        leaving = (depth > 1e-5) & (dot(motion[who] - travel[near], self._settings.up[who]) > 0)
        sweeper.switch_off(near[(depth > margin) | leaving | dropping[who]])
        still_there = np.zeros(len(dropping), bool)
        still_there[who[depth <= margin]] = True
        self._bodies.put("_dropping", dropping & still_there)

    def _share_gaps(self, colliders: Colliders, sweeper: Sweeper, motion: Array) -> Array | None:
        """Characters move at the same time, so two that approach each get a share of the room between them.

        Returns, by pair, the share of an overlap that is the character's own to undo.
        """
        pairs = sweeper.pairs
        pair = ((pairs.body >= 0) & (colliders.kind[pairs.body] == CHARACTER)).nonzero()[0]
        own_rows = self._rows[pairs.owner[pair]]
        pair = pair[colliders.mask[pairs.body[pair]] & colliders.layer[own_rows] != 0]
        if not len(pair):
            return None
        motions = np.zeros(len(colliders.entities), np.complex128)
        motions[self._rows] = motion
        # Two on the very same spot would both leave by the same side, so each leans its own way.
        lean = np.sign(self._rows[pairs.owner[pair]] - pairs.body[pair]) * _LEAN
        sweeper.gaps[:, pair] += dot(pairs.normals[:, pair], lean)
        plane, depth = sweeper.depths(pair)
        normal = pairs.normals[plane, pair]
        own = np.maximum(-dot(motion[pairs.owner[pair]], normal), 0)
        theirs = np.maximum(dot(motions[pairs.body[pair]], normal), 0)
        room = np.maximum(-depth, 0)
        taken = np.where(own + theirs > room, room * theirs / np.maximum(own + theirs, 1e-12), 0)
        sweeper.gaps[:, pair] -= np.maximum(dot(pairs.normals[:, pair], normal), 0) * taken
        shares = np.ones(len(pairs.owner))
        shares[pair] = 0.5
        return shares

    def _board(
        self, colliders: Colliders, sweeper: Sweeper | None, move: Move, ends: Array, carry: Array | None, dt: float
    ) -> None:
        """Note the moving body that each character now rides, and hand over the speed of one that it left."""
        bodies, settings = self._bodies, self._settings
        speed = np.zeros(len(ends), np.complex128) if carry is None else carry / dt
        riding, rows = np.zeros(len(ends), bool), np.zeros(len(ends), np.intp)
        if sweeper is not None:
            rows = sweeper.pairs.body[np.where(move.on_floor, move.floor_pair, move.wall_pair)]
            kind = colliders.kind[colliders.family[rows]]
            layers = np.where(move.on_floor, settings.floor_layers, settings.wall_layers * move.on_wall)
            riding = (rows >= 0) & (layers & colliders.layer[rows] != 0)
            riding &= (kind == KINEMATIC) | (kind == DYNAMIC) | (kind == CHARACTER) & move.on_floor
        bodies.put("_platform", colliders.entities[rows] * riding)
        if riding.any():
            with np.errstate(all="ignore"):
                bodies.put_vectors("_anchor", np.nan_to_num(colliders.placement(rows).inverse()(ends)))
        bodies.put_vectors("platform_velocity", speed * riding)
        if carry is not None:
            downward = settings.up * np.minimum(dot(speed, settings.up), 0)
            speed -= downward * (settings.on_leave == PlatformOnLeave.ADD_UPWARD_VELOCITY.value)
            left = ~(move.on_floor | move.on_wall) & (settings.on_leave != PlatformOnLeave.DO_NOTHING.value)
            move.velocity += speed * left

    def _write(self, move: Move, origins: Array, moved: Array, dt: float) -> None:
        bodies = self._bodies
        if np.count_nonzero(moved):
            shift(self._store, self._positions, moved)
        settled = origins + moved
        if self._stuck is not None:
            settled[self._stuck] = 1e300  # so that it is looked at again
        for name in ("on_floor", "on_wall", "on_ceiling"):
            bodies.put(name, getattr(move, name))
        for name in ("velocity", "floor_normal", "wall_normal"):
            bodies.put_vectors(name, getattr(move, name))
        bodies.put_vectors("real_velocity", moved / dt)
        bodies.put_vectors("_settled", settled)
