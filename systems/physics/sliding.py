"""The rules of move-and-slide, for all characters at once. Vectors are complex."""

import numpy as np

from mainframe_ecs.components.arrays import Array, cross, dot
from mainframe_ecs.components.physics.bodies import MotionMode
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.systems.physics.convex import slide
from mainframe_ecs.systems.physics.sweeps import Contacts, Sweeper

_ANGLE_SLACK = 0.01  # radians, so that a slope of exactly the limit is floor
_STEEPEST = 10  # the most that snapping follows a slope down, in pixels for each pixel along


class Settings:
    """The characters' settings, which seldom change."""

    FIELDS = (
        *("motion_mode", "up_direction", "floor_max_angle", "floor_snap_length", "floor_stop_on_slope"),
        *("floor_constant_speed", "floor_block_on_wall", "slide_on_ceiling", "wall_min_slide_angle"),
        *("max_slides", "safe_margin", "platform_floor_layers", "platform_wall_layers", "platform_on_leave"),
    )

    def __init__(self, bodies: Selection) -> None:
        bodies.require_valid(*self.FIELDS)
        get, up = bodies.get, bodies.vectors("up_direction")
        self.up = np.divide(up, np.abs(up), out=np.full(len(up), -1j), where=up != 0)
        self.floating = get("motion_mode") == MotionMode.FLOATING.value
        limit = np.minimum(get("floor_max_angle") + _ANGLE_SLACK, np.pi)
        self.floor_cosine = np.where(self.floating, 2, np.cos(limit))
        self.head_on_cosine = np.cos(get("wall_min_slide_angle") + _ANGLE_SLACK)
        self.safe_margin = get("safe_margin")
        self.snap = np.maximum(get("floor_snap_length"), self.safe_margin)
        self.steepest = (
            np.tan(np.minimum(limit, np.arctan(_STEEPEST))) * (get("floor_snap_length") > 0) * ~self.floating
        )
        self.stop_on_slope, self.block_on_wall = get("floor_stop_on_slope"), get("floor_block_on_wall")
        self.constant_speed, self.slide_on_ceiling = get("floor_constant_speed"), get("slide_on_ceiling")
        self.max_slides, self.on_leave = get("max_slides"), get("platform_on_leave")
        self.floor_layers, self.wall_layers = get("platform_floor_layers"), get("platform_wall_layers")
        self.any_floating, self.any_constant_speed = (bool(self.floating.any()), bool(self.constant_speed.any()))
        self.most_slides, self.fewest_slides = int(self.max_slides.max()), int(self.max_slides.min())


class Move:
    """One tick's move. `velocity` is changed in place, and the rest are its results."""

    def __init__(self, settings: Settings, velocity: Array, was_on_floor: Array, last_floor: Array) -> None:
        count = len(velocity)
        self.settings, self.velocity, self._last_floor = settings, velocity, last_floor
        self._rising = dot(velocity, settings.up) > 0
        self._grounded = was_on_floor & ~self._rising
        self.on_floor, self.on_wall, self.on_ceiling = np.zeros((3, count), bool)
        self.floor_normal, self.wall_normal = np.zeros((2, count), np.complex128)
        self.floor_pair, self.wall_pair = np.zeros((2, count), np.intp)
        self.collisions: list[tuple[Contacts, Array]] = []  # each with how far those characters had moved

    def run(self, sweeper: Sweeper, dt: float) -> None:
        settings, start = self.settings, sweeper.moved.copy()
        motion = self.velocity * dt
        if settings.any_constant_speed:
            level = settings.constant_speed & self._grounded
            motion[level] = (1j * self._last_floor * cross(settings.up, motion))[level]
        for attempt in range(settings.most_slides):
            if attempt >= settings.fewest_slides:
                motion[settings.max_slides <= attempt] = 0
            contacts = sweeper.cast(motion)
            if contacts is None:
                sweeper.moved += motion
                break
            left = motion.take(contacts.who) * (1 - contacts.share)
            motion[contacts.who] -= left
            sweeper.moved += motion
            motion[:] = 0
            motion[contacts.who] = self._deflect(contacts, left, self.touch(contacts, sweeper), first=not attempt)
            if not np.count_nonzero(motion):
                break
        self._snap(sweeper, sweeper.moved - start)
        self._settle_velocity()

    def touch(self, contacts: Contacts, sweeper: Sweeper, *, collision: bool = True) -> tuple[Array, Array]:
        """Record contacts, and say which are floors and which are ceilings."""
        who, pair, normal, _ = contacts
        upness, limit = dot(normal, self.settings.up.take(who)), self.settings.floor_cosine.take(who)
        floor = upness >= limit
        ceiling = -upness > np.maximum(limit, 0)
        floored = who[floor]
        self.on_floor[floored], self.floor_normal[floored], self.floor_pair[floored] = (
            True,
            normal[floor],
            pair[floor],
        )
        if len(floored) < len(who):
            ceiling &= ~floor
            wall = ~(floor | ceiling)
            self.on_ceiling[who[ceiling]] = self.on_wall[who[wall]] = True
            self._stand_between_walls(who[wall], pair[wall], normal[wall])
            self.wall_normal[who[wall]], self.wall_pair[who[wall]] = normal[wall], pair[wall]
        if collision:
            self.collisions.append((contacts, sweeper.moved.take(who)))
        return floor, ceiling

    def _stand_between_walls(self, who: Array, pair: Array, normal: Array) -> None:
        """Two steep slopes that meet in a V hold a character up, as a floor does."""
        earlier, up = self.wall_normal[who], self.settings.up[who]
        held = (cross(up, normal) * cross(up, earlier) < 0) & (dot(normal + earlier, up) > _ANGLE_SLACK)
        held &= ~self.settings.floating[who] & ~self.on_floor[who]
        self.on_floor[who[held]], self.floor_normal[who[held]], self.floor_pair[who[held]] = True, up[held], pair[held]

    def _deflect(self, contacts: Contacts, left: Array, surfaces: tuple[Array, Array], *, first: bool) -> Array:
        """The motion that goes on after each contact."""
        settings, who, normal = self.settings, contacts.who, contacts.normal
        (floor, ceiling), up, velocity = surfaces, settings.up.take(who), self.velocity.take(who)
        onward = slide(left, normal)
        straight_down = np.abs(velocity + up * np.abs(velocity)) < _ANGLE_SLACK * np.abs(velocity)
        stopped = floor & straight_down & settings.stop_on_slope.take(who)
        if settings.any_constant_speed:
            level = floor & settings.constant_speed[who] & self._grounded[who]
            onward = np.where(level, _with_length(onward, left), onward)
        if not floor.all():
            floating = settings.floating[who]
            # A wall that blocks takes the sideways motion, so that a steep slope cannot be walked up.
            blocked = ~(floor | ceiling | floating) & settings.block_on_wall[who] & (dot(slide(left, up), normal) < 0)
            upright = up * dot(left, up)
            upright = np.where(dot(upright, normal) < 0, slide(upright, normal), upright)
            onward = np.where(blocked, upright * ~self._grounded[who], onward)
            if (bumped := ceiling & (dot(velocity, up) > 0)).any():
                surface = np.where(settings.slide_on_ceiling[who], normal, up)
                self.velocity[who[bumped]] = slide(velocity, surface)[bumped]
                onward = np.where(bumped, slide(left, surface), onward)
            if settings.any_floating:
                stopped |= (
                    floating
                    & (-dot(velocity, normal) > settings.head_on_cosine[who] * np.abs(velocity))
                    & (settings.head_on_cosine[who] < np.cos(_ANGLE_SLACK))
                )
                if first:
                    onward = np.where(floating, _with_length(onward, left), onward)
        return np.asarray(onward * (~stopped & (dot(onward, velocity) > 0)))

    def _snap(self, sweeper: Sweeper, travel: Array) -> None:
        """Keep on the floor those that were on it: down by the snap length, and further to follow a slope."""
        settings = self.settings
        # One that met the floor may have left it again, over the edge of a slope.
        probing = self._grounded & (~self.on_floor | (travel != 0))
        if not np.count_nonzero(probing):
            return
        along = np.abs(cross(settings.up, travel))
        probe = (settings.snap + along * settings.steepest) * probing
        if (contacts := sweeper.cast(-settings.up * probe)) is None:
            return
        who, up = contacts.who, settings.up.take(contacts.who)
        drop = probe.take(who) * contacts.share
        slopes = np.array([contacts.normal, self._last_floor.take(who), self.floor_normal.take(who)])
        slope = (np.abs(cross(up, slopes)) / np.maximum(dot(slopes, up), 1 / _STEEPEST)).max(axis=0)
        held = dot(contacts.normal, up) >= settings.floor_cosine.take(who)
        held &= drop <= settings.snap.take(who) + along.take(who) * slope
        sweeper.moved[who] -= up * drop * held
        self.touch(Contacts(*(array[held] for array in contacts)), sweeper, collision=False)

    def _settle_velocity(self) -> None:
        settings, velocity, up = self.settings, self.velocity, self.settings.up
        if np.count_nonzero(self.on_wall):
            pushing = self.on_wall & ~settings.floating & (dot(velocity, self.wall_normal) < 0)
            slid = slide(velocity, self.wall_normal)
            held = settings.block_on_wall & (self._grounded | (dot(slid, up) > 0))
            velocity[pushing] = (up * dot(velocity, up) + slide(slid, up) * ~held)[pushing]
        velocity -= up * (dot(velocity, up) * (self.on_floor & ~self._rising))


def _with_length(vectors: Array, like: Array) -> Array:
    lengths = np.abs(vectors)
    return np.asarray(vectors * np.divide(np.abs(like), lengths, out=np.zeros(len(lengths)), where=lengths > 1e-12))
