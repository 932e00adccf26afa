"""The platformer's things that move by themselves: lifts on keyframes, a bridge of joints, and dust."""

import math
from itertools import pairwise

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import platformer_art

PLANK = 16  # pixels along the bridge; a chain of many shorter links would stretch and bounce
SAG = 10  # pixels in its middle, as it is built


class Plank(mf.Component):
    pass


def spawn_lift(world: mf.World, name: str, start: np.ndarray, travel: tuple[float, float], seconds: float) -> int:
    """Return a deck that goes there and back, and rests at each end."""
    trip = mf.Animation(length=seconds + 0.8, loop=mf.Loop.PING_PONG)
    trip.add_track(
        ".", mf.Position, "xy", times=[0.4, 0.4 + seconds], values=[start, start + travel], ease=mf.Ease.IN_OUT_SINE
    )
    return world.spawn(
        mf.Position(start),
        mf.AnimationPlayer(mf.AnimationLibrary({"trip": trip}), autoplay="trip"),
        mf.KinematicBody(),
        mf.Collider(mf.Box((40, 6)), one_way=True),
        mf.Sprite(platformer_art.lift()),
        name=name,
    )


def spawn_bridge(world: mf.World, left: float, right: float, ground: float, layer: int) -> None:
    """Hang planks between two edges of the ground. Each is pinned to the one before, and the ends to the world."""
    along = np.linspace(0, 1, round((right - left) / PLANK) + 1)
    pins = left + along * (right - left) + 1j * (ground + 2 + 4 * SAG * along * (1 - along))
    look = mf.Sprite(platformer_art.bridge_plank(), offset=(0, -4)), mf.CanvasItem(z_index=1)
    plank = 0
    for start, end in pairwise(pins):
        middle = (start + end) / 2
        length = abs(end - start)
        plank = world.spawn(
            Plank(),
            mf.Position((middle.real, middle.imag)),
            mf.Rotation(np.angle(end - start)),
            mf.RigidBody(linear_damping=6, angular_damping=8),
            mf.Collider(mf.Box((length, 4)), layer=layer, mask=layer),
            mf.PinJoint(base=plank, anchor=(-length / 2, 0)),
            *look,
        )
    world.spawn(mf.PinJoint(plank, anchor=(length / 2, 0)))
    posts = mf.Position([(left - 1, ground - 6), (right + 1, ground - 6)])
    world.spawn_batch(2, posts, mf.Sprite(platformer_art.post()), mf.CanvasItem(z_index=1))


def spawn_dust(world: mf.World) -> int:
    """Return the one emitter that makes every puff, in bursts."""
    dust = mf.Particles(
        emitting=False,
        lifetime=0.45,
        lifetime_randomness=0.4,
        emission_extents=(3, 0),
        direction=(0, -1),
        spread=math.radians(80),
        initial_velocity=(12, 45),
        damping=60,
        gravity=(0, -10),
        scale=(2, 3.5),
        scale_curve=mf.Ramp([1, 0.4]),
        color_ramp=mf.Gradient([(1, 0.97, 0.88, 0.95), (0.9, 0.8, 0.65, 0.2)]),
    )
    return world.spawn(dust, mf.CanvasItem(z_index=2), name="Dust")
