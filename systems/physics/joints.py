"""Keeping Box2D's joints in step with the components.

All that a joint is lies in its component, so its Box2D joint can be destroyed and made again at any time. Box2D frees a
body's joints with it, so whoever destroys a body calls `release` first.
"""

import cmath
from collections import defaultdict
from typing import Any

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.physics.joints import JOINT_KINDS, JointBroke, MouseJoint, holder_of, space_of
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.physics.box2d import MAX_DISTANCE, pair
from mainframe_ecs.systems.physics.constraints import CONSTRAINTS, Constraint, Mouse, Settings
from mainframe_ecs.systems.physics.joint_ends import Ends

_BUILT_FROM = ("body", "base", "anchor", "collide", "enabled")
_AS_JOINED = ("_is_joined", "_joined_body", "_joined_base", "_joined_anchor", "_rest_point", "_rest_angle")


class Joints:
    def __init__(self, store: Store, world: Any, ends: Ends, pixels_per_metre: float) -> None:
        self._store = store
        self._ends = ends
        self._kinds = [_Kind(store, kind, world, ends, pixels_per_metre) for kind in JOINT_KINDS]
        self._used: list[_Kind] = []
        self._known_kinds = 0

    def release(self, entity: int) -> None:
        """Let go of an entity whose Box2D body is about to be made or destroyed."""
        for kind in self._used:
            kind.release(entity)
        self._ends.remove(entity)

    def push(self, dt: float) -> None:
        """Bring Box2D up to date before a step."""
        if self._known_kinds != len(present := self._store.columns_by_kind):
            self._known_kinds = len(present)
            self._used = [each for each in self._kinds if each.kind in present]
        if not self._used:
            return
        for entity in self._ends.outdated():
            self.release(entity)
        for kind in self._used:
            kind.push(dt)
        for entity in list(self._ends.stand_ins):
            if not any(entity in kind.by_end for kind in self._used):
                self._ends.remove(entity)
        self._ends.move(dt)

    def pull(self, dt: float) -> None:
        """Write the results of a step, and break what bore too much."""
        for kind in self._used:
            kind.pull(dt)


class _Kind:
    """The joints of one kind."""

    def __init__(self, store: Store, kind: Any, world: Any, ends: Ends, pixels_per_metre: float) -> None:
        self.kind = kind
        self.by_end: defaultdict[int, dict[int, None]] = defaultdict(dict)  # the joints that hold each entity, in order
        self._store = store
        self._world = world
        self._ends = ends
        self._scale = pixels_per_metre
        self._make = CONSTRAINTS[kind]
        self._built_from = (*_BUILT_FROM, *self._make.built_from, *_AS_JOINED)
        self._settings = (*self._built_from, *self._make.tuned_by)
        self._constraints: dict[int, Constraint] = {}  # by the joint's entity
        self._seen: object = None
        self._strengths_seen: object = None

    def release(self, end: int) -> None:
        for entity in list(self.by_end.get(end, ())):
            self._destroy(entity)
            self._seen = None

    def push(self, dt: float) -> None:
        if self._seen != self._version():
            self._follow()
        if self._strengths_seen != (strengths := self._store.versions(self.kind).of("break_force", "break_torque")):
            self._strengths_seen = strengths
            self._wake_overloaded()
        if self.kind is MouseJoint:
            for each in self._constraints.values():
                assert isinstance(each, Mouse)
                each.aim(dt)

    def pull(self, dt: float) -> None:
        awake = {entity: each for entity, each in self._constraints.items() if each.moving.awake}
        if not awake:
            return
        joints = self._store.select(np.fromiter(awake, np.int64, len(awake)), self.kind)
        force, torque = np.array([each.load(dt) for each in awake.values()]).T
        joints.put("force", force)
        joints.put("torque", torque)
        if self._make.result:
            joints.put(self._make.result, np.array([each.measure() for each in awake.values()]))
        joints.require_valid("break_force", "break_torque")
        if (broken := _exceeds(force, joints, "break_force") | _exceeds(torque, joints, "break_torque")).any():
            self._break(joints.entities[broken], force[broken], torque[broken])

    def _wake_overloaded(self) -> None:
        """Only an awake joint is checked, and one that sleeps may have been made too weak for its load."""
        if not self._constraints:
            return
        joints = self._store.select_all(self.kind)
        is_overloaded = _exceeds(joints.get("force"), joints, "break_force")
        is_overloaded |= _exceeds(joints.get("torque"), joints, "break_torque")
        for entity in joints.entities[is_overloaded].tolist():
            if constraint := self._constraints.get(entity):
                constraint.wake()

    def _break(self, entities: Array, force: Array, torque: Array) -> None:
        entities, order = np.unique(entities, return_index=True)  # so that a restore does not change the events' order
        constraints = [self._constraints[entity] for entity in entities.tolist()]
        self._store.events.emit(
            JointBroke,
            entity=entities,
            body=np.array([each.body.entity for each in constraints]),
            base=np.array([each.settings["base"] for each in constraints]),
            point=np.array([pair(each.anchor()) for each in constraints]),
            force=force[order],
            torque=torque[order],
        )
        for entity in entities.tolist():
            self._write(entity, {}, enabled=False, _is_joined=False)
            self._destroy(entity)

    def _version(self) -> object:
        return self._store.versions(self.kind).of(*self._settings), self._store.tree.reparented

    def _follow(self) -> None:
        joints = self._store.select_all(self.kind)
        names = (*self._settings, *filter(None, [self._make.result]))
        joints.require_valid(*names)
        entities = joints.entities.tolist()
        for gone in sorted(self._constraints.keys() - set(entities)):
            self._destroy(gone)
        fields = fields_of(self.kind)
        columns = [(joints.vectors(name) if fields[name].shape else joints.get(name)).tolist() for name in names]
        is_waiting = False
        for entity, *values in zip(entities, *columns, strict=True):
            settings = dict(zip(names, values, strict=True))
            self._follow_one(entity, settings)
            is_waiting |= settings["enabled"] and entity not in self._constraints
        self._seen = None if is_waiting else self._version()

    def _follow_one(self, entity: int, settings: Settings) -> None:
        body = settings["body"] or entity
        if settings["enabled"] and self._has_lost_an_end(body, settings):
            self._write(entity, settings, enabled=False)
        if not settings["enabled"]:
            self._destroy(entity)
            if settings["_is_joined"]:
                self._write(entity, settings, _is_joined=False, force=0, torque=0)
            return
        self._check(entity, body, settings)
        holder = holder_of(self._store, self.kind, body, settings["base"])
        old = self._constraints.get(entity)
        if old and old.base.entity == holder and _agree(old.settings, settings, self._built_from):
            if not _agree(old.settings, settings, self._make.tuned_by):
                old.settings = settings
                old.tune()
                old.wake()
            return
        self._destroy(entity)
        if self._ends.is_rigid(body) or (self.kind is not MouseJoint and self._ends.is_rigid(holder)):
            self._create(entity, body, holder, settings)

    def _has_lost_an_end(self, body: int, settings: Settings) -> bool:
        """Return whether either was despawned or, when it was joined already, left out of a scene."""
        is_alive = self._store.ids.is_alive
        if not is_alive(body) or (settings["base"] and not is_alive(settings["base"])):
            return True
        return bool(settings["_is_joined"]) and any(
            not settings[name] and not settings[f"_joined_{name}"] for name in ("body", "base")
        )

    def _check(self, entity: int, body: int, settings: Settings) -> None:
        if body == settings["base"]:
            raise ValueError(
                f"the {self.kind.__name__} of {self._store.describe(entity)} joins {self._store.describe(body)} to "
                "itself; give another base, or none to join it to the world"
            )
        if (limits := settings.get("limits", 0j)).real > limits.imag:
            raise ValueError(
                f"{self.kind.__name__}.limits of {self._store.describe(entity)} is {pair(limits)}; "
                "give the lower limit first"
            )

    def _create(self, entity: int, body: int, holder: int, settings: Settings) -> None:
        joined = {
            "_is_joined": True,
            "_joined_body": body,
            "_joined_base": settings["base"] or body,
            "_joined_anchor": settings["anchor"],
        }
        if is_new := not _agree(joined, settings, tuple(joined)):
            self._write(entity, settings, **joined, **self._pose(entity, body, holder, settings))
        ends = self._ends.of(body), self._ends.of(holder)
        on_base = settings.get("base_anchor", settings.get("target", settings["_rest_point"]))
        if not abs(ends[0].stretch(settings["anchor"])) + abs(ends[1].stretch(on_base)) <= MAX_DISTANCE:
            raise ValueError(
                f"the {self.kind.__name__} of {self._store.describe(entity)} is anchored over {MAX_DISTANCE:g} m from "
                "its body or its base; bring the anchor nearer, or scale them down"
            )
        constraint = self._constraints[entity] = self._make(self._world, *ends, settings, self._scale)
        self.by_end[body][entity] = self.by_end[holder][entity] = None
        if is_new:
            constraint.wake()

    def _pose(self, entity: int, body: int, holder: int, settings: Settings) -> Settings:
        """Return the fields that say how the two lie now."""
        own = space_of(self._store, body)
        base = space_of(self._store, holder)
        if not base.determinant:
            raise ValueError(
                f"the {self.kind.__name__} of {self._store.describe(entity)} is held to "
                f"{self._store.describe(holder)}, which has a scale of zero; give that a size"
            )
        anchor = own(settings["anchor"])
        pose = {"_rest_point": base.inverse()(anchor), "_rest_angle": cmath.phase(own.x) - cmath.phase(base.x)}
        if self._make.result:
            pose[self._make.result] = 0.0
        if settings.get("length") == 0:
            pose["length"] = min(abs(anchor - base(settings["base_anchor"])), fields_of(self.kind)["length"].high)
        return pose

    def _write(self, entity: int, settings: Settings, **values: Any) -> None:
        column, row = self._store.locate(entity, self.kind)
        for name, value in values.items():
            column.write(name)[row] = pair(value) if isinstance(value, complex) else value
        settings.update(values)

    def _destroy(self, entity: int) -> None:
        if (constraint := self._constraints.pop(entity, None)) is None:
            return
        constraint.destroy()
        for end in (constraint.body.entity, constraint.base.entity):
            del self.by_end[end][entity]
            if not self.by_end[end]:
                del self.by_end[end]


def _agree(old: Settings, new: Settings, names: tuple[str, ...]) -> bool:
    return all(old[name] == new[name] for name in names)


def _exceeds(load: Array, joints: Selection, name: str) -> Array:
    """A strength at its greatest, which is the default, never breaks."""
    strength = joints.get(name)
    return np.asarray((load > strength) & (strength < fields_of(joints.kind)[name].high))
