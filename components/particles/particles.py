"""An emitter. Its fields are only what was authored: its clock and its live particles are in a pool beside it."""

import math
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.particles.points import EmissionPoints
from mainframe_ecs.components.particles.pool import MOST_PARTICLES, SHORTEST_LIFE, Pools
from mainframe_ecs.components.particles.ramps import LARGEST, Gradient, Ramp
from mainframe_ecs.components.schema.fields import Color, Int32, Vec2, field
from mainframe_ecs.components.schema.loose_types import Numbers, Points
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.members import members_of, per_entity
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column
from mainframe_ecs.components.storage.views import EntityView
from mainframe_ecs.components.textures.texture import Texture

_ACCELERATION = "pixels a second squared"


def _both_ends(value: Any, label: str) -> Any:
    return (value, value) if isinstance(value, int | float | np.number) else value


def _range(default: float, description: str, unit: str = "", *, low: float = -LARGEST) -> Any:
    """A field of two numbers, between which each particle draws its own. One number stands for both."""
    options = field((default, default), low=low, high=LARGEST, unit=unit, description=description)
    return options.hooked(convert=_both_ends)


def _share(description: str) -> Any:
    return field(0.0, low=0, high=1, description=description)


def _start_afresh(store: Store, column: Column, start: int, stop: int) -> None:
    store.service(Features).use("particles")
    store.service(Pools).forget(column.table.entities[start:stop].tolist())


class Particles(Component):
    """Emits `amount` particles in each `lifetime`. They are drawn as `texture`, or as squares of one pixel.

    A field such as `initial_velocity` is a range, (least, most), or one number. Its `_curve` multiplies it over life.
    """

    # `Emitter` in pool.pxd lists these fields, in the same order.

    requires = (CanvasItem,)
    _positional = 1
    _stored = staticmethod(_start_afresh)

    texture: Texture | None = None
    emitting: bool = True
    amount: Int32 = field(8, low=1, high=MOST_PARTICLES)
    lifetime: float = field(1.0, low=SHORTEST_LIFE, high=LARGEST, unit="seconds")
    lifetime_randomness: float = _share("The most of its lifetime that a particle may lack")
    one_shot: bool = field(False, description="Whether emitting turns off after one lifetime")
    explosiveness: float = _share("At 1, all the particles of a lifetime leave together")
    randomness: float = _share("How unevenly particles leave")
    preprocess: float = field(0.0, low=0, high=LARGEST, unit="seconds", description="A head start")
    speed_scale: float = field(1.0, low=0, high=LARGEST)
    local_coords: bool = field(False, description="Whether particles move, turn and scale with the emitter")
    seed: Annotated[Any, np.uint32] = field(0, description="At 0, each emitter has random numbers of its own")

    emission_offset: Vec2 = field(low=-LARGEST, high=LARGEST, unit="pixels")
    emission_extents: Vec2 = field(low=0, high=LARGEST, unit="pixels", description="Half the size of a rectangle")
    emission_radius: float = field(0.0, low=0, high=LARGEST, unit="pixels")
    emission_inner_radius: float = field(0.0, low=0, high=LARGEST, unit="pixels")
    emission_points: EmissionPoints | None = None

    direction: Vec2 = (1, 0)
    spread: float = field(math.pi / 4, low=0, high=math.tau, unit="radians", description="To each side of direction")
    initial_velocity: Vec2 = _range(0, "Speed at birth", "pixels a second")
    gravity: Vec2 = field((0, 980), low=-LARGEST, high=LARGEST, unit=_ACCELERATION)
    linear_accel: Vec2 = _range(0, "Along its motion", _ACCELERATION)
    linear_accel_curve: Ramp | None = None
    radial_accel: Vec2 = _range(0, "Away from where it was emitted", _ACCELERATION)
    radial_accel_curve: Ramp | None = None
    tangential_accel: Vec2 = _range(0, "Clockwise around where it was emitted", _ACCELERATION)
    tangential_accel_curve: Ramp | None = None
    damping: Vec2 = _range(0, "Slows it, as far as a stop", _ACCELERATION, low=0)
    damping_curve: Ramp | None = None
    orbit_velocity: Vec2 = _range(0, "Clockwise around where it was emitted", "radians a second")
    orbit_velocity_curve: Ramp | None = None

    angle: Vec2 = _range(0, "Clockwise", "radians")
    angle_curve: Ramp | None = None
    angular_velocity: Vec2 = _range(0, "Clockwise", "radians a second")
    angular_velocity_curve: Ramp | None = None
    align_y: bool = field(False, description="Whether a particle's +Y points along its motion, whatever its angle")
    scale: Vec2 = _range(1, "A range, for both axes alike")
    scale_curve: Ramp | None = None
    scale_x_curve: Ramp | None = None
    scale_y_curve: Ramp | None = None
    color: Color = (1, 1, 1, 1)
    color_ramp: Gradient | None = field(None, description="Multiplies color over life")
    color_initial_ramp: Gradient | None = field(None, description="Each particle is tinted by a random place in it")
    hue_variation: Vec2 = _range(0, "Around the colour wheel", "turns")
    hue_variation_curve: Ramp | None = None
    oldest_on_top: bool = False

    region: Annotated[Any, np.float32, 4] = field(low=0, unit="pixels", description="A zero size means all of it")
    hframes: Int32 = field(1, low=1, high=4096)
    vframes: Int32 = field(1, low=1, high=4096)
    anim_speed: Vec2 = _range(0, "How many times it goes through the frames in its life")
    anim_speed_curve: Ramp | None = None
    anim_offset: Vec2 = _range(0, "How far through the frames it starts, from 0 to 1")
    anim_offset_curve: Ramp | None = None
    anim_loop: bool = False

    @property
    def alive(self) -> Numbers:
        """How many particles it has now."""
        store, entities = members_of(self, writes=False)
        pools = store.service(Pools)
        return per_entity(self, np.array([pools.count_of(each) for each in entities.array().tolist()], np.int64))

    @property
    def positions(self) -> Array:
        """Where its particles are on the canvas, from the oldest on, as a new array of shape (n, 2)."""
        store, entities = members_of(self, writes=False)
        places = [store.service(Pools).places_of(each) for each in entities.array().tolist()]
        return np.concatenate([np.zeros((0, 2)), *places])

    def burst(self, count: int | None = None, at: Points = None, *, direction: Points = None) -> None:
        """Emit `count` particles now, by default `amount`, from the emitter or from each of the places `at`.

        Places are on the canvas, and so is `direction`, which may be one for each place. Of several emitters, each
        takes one of the places.
        """
        store, entities = members_of(self, writes=False)
        store.service(Pools).burst(entities, isinstance(self, EntityView), Particles, count, at, direction)

    def restart(self) -> None:
        """Remove its particles, and start emitting from the beginning."""
        store, entities = members_of(self)
        store.service(Pools).clear(entities.array().tolist())
        store.select(entities, Particles).put("emitting", True)
