"""What makes a blow felt: particles, numbers, flashes, shock waves, shaking and sound. None of it changes the fight."""

import math
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import assets, sounds
from mainframe_ecs.demos.nightfall.art.palette import EMBER, FLAME, MIST, MOON, NIGHT, color
from mainframe_ecs.demos.nightfall.motion import Array, Velocity
from mainframe_ecs.demos.nightfall.options import Options
from mainframe_ecs.demos.nightfall.state import Z_LIGHT, Z_NUMBERS, Z_SHOTS, Run

MAX_NUMBERS = 108  # more could not be read
NUMBERS_A_BLOW = 12
SOUND_GAP = 0.07  # seconds before an effect may sound again
RING_RADIUS = 64  # of its picture


class Number(mf.Component):
    pass


@dataclass
class Effects:
    """Each emitter serves every burst of its kind, so that it is one draw."""

    dust: mf.Entity
    embers: mf.Entity
    quiet_until: dict[str, float] = field(default_factory=dict)


def spawn_emitters(world: mf.World) -> None:
    dust = mf.Particles(
        emitting=False,
        lifetime=2.4,
        spread=math.pi,
        initial_velocity=(6, 42),
        damping=30,
        gravity=(0, 0),
        scale_curve=mf.Ramp([1.6, 1, 1], times=[0, 0.15, 1]),
        color_ramp=mf.Gradient([color(MOON), color(MIST, 0.4), color(MIST, 0)], times=[0, 0.15, 1]),
    )
    embers = mf.Particles(
        emitting=False,
        lifetime=0.6,
        lifetime_randomness=0.5,
        spread=math.pi,
        initial_velocity=(20, 90),
        damping=120,
        gravity=(0, -50),
        scale=(1, 2),
        color_ramp=mf.Gradient([color(FLAME), color(EMBER), color(EMBER, 0)]),
    )
    world.resources[Effects] = Effects(
        dust=mf.Entity(world.spawn(dust, mf.CanvasItem(z_index=Z_LIGHT))),
        embers=mf.Entity(world.spawn(embers, mf.CanvasItem(z_index=Z_SHOTS))),
    )


def dust(world: mf.World, places: Array, count: int) -> None:
    world.get(world.resources[Effects].dust, mf.Particles).burst(count, at=places)


def show_dust(world: mf.World, dt: float) -> None:
    world.get(world.resources[Effects].dust, mf.CanvasItem).visible = not world.resources[Options].fast


def embers(world: mf.World, places: Array, count: int) -> None:
    world.get(world.resources[Effects].embers, mf.Particles).burst(count, at=places)


def flash(world: mf.World, entities: int | Array, tints: ArrayLike) -> None:
    """A tint above 1 brightens, so a flash needs no shader and does not break the batch."""
    world.set(entities, mf.CanvasItem, self_modulate=tints)
    world.tween(entities, mf.CanvasItem, "self_modulate", (1, 1, 1, 1), 0.18, ease=mf.Ease.IN_QUAD)


def numbers(world: mf.World, places: Array, amounts: Array, rgb: int = FLAME, size: float = 7) -> None:
    room = max(0, min(NUMBERS_A_BLOW, MAX_NUMBERS - world.count(Number)))
    for (x, y), amount in zip(places[:room].tolist(), amounts[:room].tolist(), strict=True):
        text = mf.Text(
            f"{amount:.0f}",
            size=size,
            color=color(rgb),
            weight=700,
            align=mf.Align.CENTER,
            outline_size=1,
            outline_color=color(NIGHT),
        )
        rising = mf.Position((x, y - 14)), Velocity((0, -22)), mf.Lifetime(0.6)
        world.spawn(Number(), text, mf.CanvasItem(z_index=Z_NUMBERS), *rising)


def shock_wave(world: mf.World, place: Array, radius: float, rgb: int = FLAME, seconds: float = 0.35) -> None:
    look = assets.flipbook("effects", "ring"), mf.CanvasItem(modulate=color(rgb), z_index=Z_SHOTS), mf.Scale(0.1)
    wave = world.spawn(*look, mf.Position(place), mf.Lifetime(seconds))
    world.tween(wave, mf.Scale, "xy", radius / RING_RADIUS, seconds, ease=mf.Ease.OUT_CUBIC)
    world.tween(wave, mf.CanvasItem, "modulate.a", 0, seconds, ease=mf.Ease.IN_QUAD)


def shake(world: mf.World, trauma: float) -> None:
    if world.resources[Options].shake:
        world.get(world.resources[Run].camera, mf.CameraShake).add(trauma)


def play(world: mf.World, name: sounds.Effect, *, pitch: float = 1, at: Array | None = None) -> None:
    """Play an effect unless it has only just sounded. A noise varies in pitch, so that it does not grate."""
    quiet_until = world.resources[Effects].quiet_until
    if world.time >= quiet_until.get(name, 0):
        quiet_until[name] = world.time + SOUND_GAP
        pitch *= 1 if name in sounds.TUNED else world.rng.uniform(0.96, 1.04)
        world.audio.play(sounds.effect(name), pitch=pitch, at=at, max_distance=700)
