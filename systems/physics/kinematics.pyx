"""Kinematic bodies, which go where they are told. Each notes its motion, by which it carries and pushes."""

from libc.math cimport M_PI, atan2, fabs, isfinite, round
from libc.stdint cimport uint8_t

from mainframe_ecs.components.math.vectors cimport Transform, Vec2, cross, determinant, dot, length, scale, sub, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.systems.physics.colliders cimport KINEMATIC, Body, Colliders, column_of, require_valid

from mainframe_ecs.components.physics.bodies import KinematicBody
from mainframe_ecs.components.transforms.transform import Rotation

cdef double QUARTER_TURN = M_PI / 2 - 1e-6


cdef inline double angle_between(Vec2 before, Vec2 after) noexcept:
    return atan2(cross(before, after), dot(before, after))


def move_kinematic_bodies(Colliders colliders not None, double dt, double teleport):
    """A body that the game has moved further than `teleport`, or by a quarter turn, has jumped there."""
    cdef list bodies = colliders.members(KINEMATIC)
    cdef Body body
    for column in colliders.store.columns(KinematicBody):
        require_valid(colliders.store, column, ("velocity", "angular_velocity"))
    for body in bodies:
        note_set_motion(colliders, body, teleport)
    for body in bodies:
        slide(colliders, body, dt)
    for body in bodies:  # after every slide, each of which goes by its parent's axes
        turn(colliders, body, dt)
    for body in bodies:
        note_driven_motion(colliders, body, dt)
    colliders.update()
    for body in colliders.followers():
        body.motion = (<Body?>colliders.bodies[body.family]).motion


cdef Column column_beside(Colliders colliders, Body body, kind):
    cdef Column column = column_of(colliders.store, body.entity, kind)
    if column is None:
        raise RuntimeError(f"the KinematicBody of {colliders.store.describe(body.entity)} has no {kind.__name__}")
    return column


cdef int note_set_motion(Colliders colliders, Body body, double teleport) except -1:
    """Start a body's motion with what the game did to it, or to its parents, since the last tick."""
    cdef Column column = column_beside(colliders, body, KinematicBody)
    cdef Py_ssize_t row = colliders.store.ids.row_at[index_of(body.entity)]
    cdef Vec2 travel = sub(body.transform.origin, (<Vec2*>column.pointer("_origin"))[row])
    cdef Vec2 axis = (<Vec2*>column.pointer("_axis"))[row]
    cdef double angle = angle_between(axis, body.transform.x) if axis.x or axis.y else 0
    cdef bint is_placed = (<uint8_t*>column.pointer("_placed"))[row]
    body.motion.has_jumped = is_placed and not (length(travel) <= teleport and fabs(angle) < QUARTER_TURN)
    body.motion.travel = travel if is_placed and not body.motion.has_jumped else vec(0, 0)
    body.motion.turn = angle if is_placed and not body.motion.has_jumped else 0
    return 0


cdef int slide(Colliders colliders, Body body, double dt) except -1:
    cdef Column column = column_beside(colliders, body, KinematicBody)
    cdef Vec2 velocity = (<Vec2*>column.pointer("velocity"))[colliders.store.ids.row_at[index_of(body.entity)]]
    if velocity.x or velocity.y:
        colliders.shift(body.entity, scale(velocity, dt))
    return 0


cdef double spin_of(Colliders colliders, Body body) except? -1:
    cdef Column column = column_beside(colliders, body, KinematicBody)
    return (<double*>column.pointer("angular_velocity"))[colliders.store.ids.row_at[index_of(body.entity)]]


cdef int turn(Colliders colliders, Body body, double dt) except -1:
    cdef double spin = spin_of(colliders, body)
    cdef Column column
    if spin:
        column = column_beside(colliders, body, Rotation)
        (<double*>column.pointer("angle"))[colliders.store.ids.row_at[index_of(body.entity)]] += spin * dt
        column.touch("angle")
    return 0


cdef int note_driven_motion(Colliders colliders, Body body, double dt) except -1:
    """Add what its velocities, and those of its parents, have just done. Its body is still where it was before."""
    cdef Py_ssize_t index = index_of(body.entity)
    cdef Transform now = colliders.reader.global_at(index)
    cdef Transform outer = colliders.reader.parent_at(index)
    cdef double own_turn = spin_of(colliders, body) * dt * (-1 if determinant(&outer) < 0 else 1)
    cdef double angle = angle_between(body.transform.x, now.x)
    body.motion.turn += angle + 2 * M_PI * round((own_turn - angle) / (2 * M_PI))  # the axes lose whole turns
    body.motion.travel.x += now.origin.x - body.transform.origin.x
    body.motion.travel.y += now.origin.y - body.transform.origin.y
    body.motion.pivot = now.origin
    cdef double amount = length(body.motion.travel) + fabs(body.motion.turn)
    body.motion.is_moving = amount > 0 and isfinite(amount)

    cdef Column column = column_beside(colliders, body, KinematicBody)
    cdef Py_ssize_t row = colliders.store.ids.row_at[index]
    (<Vec2*>column.pointer("_travel"))[row] = body.motion.travel
    (<Vec2*>column.pointer("_origin"))[row] = now.origin
    (<Vec2*>column.pointer("_axis"))[row] = now.x
    (<uint8_t*>column.pointer("_placed"))[row] = True
    for name in ("_travel", "_origin", "_axis", "_placed"):
        column.touch(name)
    return 0
