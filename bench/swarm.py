"""Moving, playing, y-sorted sprites, on the public API, so that any version of the engine can run them.

As a program, it prints the seconds that a frame of a million takes.
"""

import json
import statistics
import timeit

import numpy as np
from scenes import SCREEN, TILES, sheet

import mainframe_ecs as mf

COUNT = 100_000
FPS = 10
DT = 1 / 60
RNG = np.random.default_rng(0)
PHASES = RNG.random(10 * COUNT) * TILES  # in frames, so that a sixth of the sprites step in each tick
PLACES = RNG.uniform((100, 100), (1820, 980), (10 * COUNT, 2))
VELOCITIES = RNG.uniform(-9, 9, (10 * COUNT, 2))


class Velocity(mf.Component):
    xy: mf.Vec2


def places_after(ticks, count=COUNT):
    return PLACES[:count] + VELOCITIES[:count] * DT * ticks


def walk():
    texture = mf.Texture.from_array(sheet())
    frames = mf.SpriteFrames()
    frames.add_animation("walk", texture, mf.SpriteSheetGrid((16, 16)).regions(texture.size), speed=FPS)
    return frames


def crowd(world, count, *more, parent=None):
    phases = PHASES[:count]
    sprite = mf.AnimatedSprite(walk(), autoplay="walk", frame=phases.astype(int), frame_progress=phases % 1)
    return world.spawn_batch(count, sprite, mf.Position(PLACES[:count]), *more, parent=parent)


def drift(world, dt):
    for position, velocity in world.query(mf.Position, Velocity, readonly=Velocity):
        position.xy += velocity.xy * dt


class Swarm:
    def __init__(self, count):
        self.world = mf.World()
        self.renderer = mf.Renderer(SCREEN)
        self.parent = self.world.spawn(mf.CanvasItem(y_sort=True))
        self.sprites = crowd(self.world, count, Velocity(VELOCITIES[:count]), parent=self.parent)
        self.world.system()(drift)
        self._walk = walk()
        self._bullets = []

    def frame(self):
        self.world.step()
        self.renderer.prepare(self.world)

    def frame_with_a_new_bullet(self):
        self.world.despawn(self._bullets)
        bullet = mf.AnimatedSprite(self._walk, autoplay="walk"), mf.Position((50, 50)), Velocity((9, 0))
        self._bullets = [self.world.spawn(*bullet, parent=self.parent)]
        self.frame()

    def check(self):
        count = len(self.sprites)
        stats = self.renderer.stats
        assert stats.sprites_drawn == count
        assert stats.draw_calls == 1
        assert np.allclose(self.world.global_position(self.sprites), places_after(self.world.tick, count))


def main():
    swarm = Swarm(10 * COUNT)
    seconds = timeit.repeat(swarm.frame, number=1, repeat=25)
    swarm.check()
    print(json.dumps(statistics.median(seconds[5:])))


if __name__ == "__main__":
    main()
