"""100,000 live particles, against Arcade's and against as many of our own sprites. All of them are in view."""

import math
import random

import numpy as np
from scenes import SCREEN, arcade_textures, sheet
from swarm import COUNT, DT, PLACES, VELOCITIES, Velocity, drift

import mainframe_ecs as mf

LIFETIME = 2
MIDDLE = SCREEN[0] / 2, SCREEN[1] / 2
SPEED = 200
SPARK = mf.Texture.from_array(sheet()[:16, :16])


class Frames:
    def __init__(self, world):
        self.world = world
        self.renderer = mf.Renderer(SCREEN)

    def frame(self):
        self.world.step()
        self.renderer.prepare(self.world)


def fountain(**more):
    """They fly out from the middle and fade, and each one that dies is replaced."""
    world = mf.World()
    fade = mf.Gradient([(1, 1, 1, 1), (1, 1, 1, 0)])
    motion = {"spread": math.pi, "initial_velocity": (0, SPEED), "gravity": (0, 0)}
    particles = mf.Particles(SPARK, amount=COUNT, lifetime=LIFETIME, color_ramp=fade, **motion, **more)
    world.spawn(mf.Position(MIDDLE), particles)
    world.step(round(LIFETIME / DT))
    return Frames(world)


def moving_sprites(count=COUNT):
    """They only move: none is spawned, despawned, faded, animated or sorted."""
    world = mf.World()
    world.spawn_batch(count, mf.Sprite(SPARK), mf.Position(PLACES[:count]), Velocity(VELOCITIES[:count]))
    world.system()(drift)
    return Frames(world)


def hits():
    """Ten emitters serve 48 hits a tick, each by a call of its own. Half of them have damping and aligned sparks."""
    world = mf.World()
    fade = mf.Gradient([(1, 1, 1, 1), (1, 1, 1, 0)])
    common = {"emitting": False, "lifetime": 0.5, "spread": math.pi, "initial_velocity": (20, 90), "color_ramp": fade}
    kinds = [{"gravity": (0, 200)}, {"gravity": (0, 0), "damping": (50, 100), "align_y": True}] * 5
    emitters = [world.spawn(mf.Particles(SPARK, **common, **each)) for each in kinds]

    @world.system()
    def burst(world, dt):
        for number, (x, y) in enumerate(world.rng.uniform(100, 600, (48, 2)).tolist()):
            world.get(emitters[number % 10], mf.Particles).burst(15, at=(x, y))

    world.step(30)
    return Frames(world)


class ArcadeFountain:
    def __init__(self):
        from arcade import particles

        texture = arcade_textures()[0]
        waiting = [LIFETIME * (1 - number / COUNT) for number in range(COUNT)][::-1]

        def particle(emitter):
            angle = random.uniform(0, math.tau)
            step = random.uniform(0, SPEED * DT)
            made = particles.FadeParticle(texture, (step * math.cos(angle), step * math.sin(angle)), LIFETIME)
            made.lifetime_elapsed = waiting.pop() if waiting else 0  # so that it starts in its steady state
            return made

        self.emitter = particles.Emitter(MIDDLE, particles.EmitMaintainCount(COUNT), particle)
        self.sprites = self.emitter._particles
        self.frame()

    def frame(self):
        self.emitter.update(DT)
        self.sprites.write_sprite_buffers_to_gpu()


def test_particles(race, arcade_window):
    plain = fountain()
    swirling = fountain(lifetime_randomness=0.001, damping=(5, 20), tangential_accel=(10, 30))
    sprites = moving_sprites()
    theirs = ArcadeFountain()
    sides = {
        "particles": (plain.frame, 60),
        "particles swirling": (swirling.frame, 20),
        "particles sprites": (sprites.frame, 60),
        "particles arcade": (theirs.frame, 1),
    }
    race(sides, rounds=8)
    for ours in (plain, swirling):
        assert np.isclose(ours.renderer.stats.particles_drawn, COUNT, rtol=0.001)
        assert ours.renderer.stats.draw_calls == 1
    assert sprites.renderer.stats.sprites_drawn == COUNT
    assert np.isclose(theirs.emitter.get_count(), COUNT, rtol=0.01)


def test_bursts(race):
    ours = hits()
    sprites = moving_sprites(20_880)
    race({"bursts": (ours.frame, 60), "bursts sprites": (sprites.frame, 60)}, rounds=8)
    assert ours.renderer.stats.particles_drawn == sprites.renderer.stats.sprites_drawn
