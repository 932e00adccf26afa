"""Kinematic bodies, which go where they are told."""

import numpy as np

from mainframe_ecs.components.physics.bodies import KinematicBody
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.transform import Position, Rotation
from mainframe_ecs.systems.transforms import current_transforms, shift


def move_kinematic_bodies(store: Store, dt: float) -> None:
    bodies = store.select_all(KinematicBody)
    if not len(bodies):
        return
    bodies.require_valid("velocity", "angular_velocity")
    velocity, spin = bodies.vectors("velocity"), bodies.get("angular_velocity")
    if velocity.any():
        current_transforms(store)
        shift(store, bodies.beside(Position), velocity * dt)
    if spin.any():
        rotations = bodies.beside(Rotation)
        rotations.put("angle", rotations.get("angle") + spin * dt)
    origins = current_transforms(store).origins.take(bodies.entities & INDEX)
    bodies.put_vectors("_travel", np.where(bodies.get("_placed"), origins - bodies.vectors("_origin"), velocity * dt))
    bodies.put_vectors("_origin", origins)
    bodies.put("_placed", True)
