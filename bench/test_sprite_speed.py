from dataclasses import dataclass

import esper
import numpy as np
from scenes import SCREEN, TILES, arcade_textures, sheet

import mainframe_ecs as mf

COUNT, FPS, DT = 100_000, 10, 1 / 60
ROUNDS = 12  # for the slow peers
RNG = np.random.default_rng(0)
PHASES = RNG.random(COUNT) * TILES  # in frames, so that a sixth of the sprites step in each tick
PLACES, VELOCITIES = RNG.uniform((100, 100), (1820, 980), (COUNT, 2)), RNG.uniform(-9, 9, (COUNT, 2))


class Velocity(mf.Component):
    xy: mf.Vec2


def frames_after(ticks):
    return (PHASES + ticks * DT * FPS).astype(int) % TILES


def crowd(world, *more, parent=None):
    texture, frames = mf.Texture.from_array(sheet()), mf.SpriteFrames()
    frames.add_animation("walk", texture, mf.SpriteSheetGrid((16, 16)).regions(texture.size), speed=FPS)
    sprite = mf.AnimatedSprite(frames, autoplay="walk", frame=PHASES.astype(int), frame_progress=PHASES % 1)
    return world.spawn_batch(COUNT, sprite, mf.Position(PLACES), *more, parent=parent)


def arcade_crowd():
    import arcade

    textures, sprites = arcade_textures(), arcade.SpriteList(capacity=COUNT)
    animation = arcade.TextureAnimation([arcade.TextureKeyframe(texture, 1000 // FPS) for texture in textures])
    for phase, place, velocity in zip(PHASES.tolist(), PLACES.tolist(), (VELOCITIES * DT).tolist(), strict=True):
        sprite = arcade.TextureAnimationSprite(*place, animation=animation)
        sprite.time, sprite.velocity = phase / FPS, tuple(velocity)
        sprites.append(sprite)
    return sprites, textures


def test_animate(measure):
    world = mf.World()
    sprites = crowd(world)
    measure("animate", world.step, rounds=300)
    assert np.array_equal(world.get(sprites, mf.AnimatedSprite).frame, frames_after(world.tick))


def test_animate_arcade(measure, arcade_window):
    sprites, textures = arcade_crowd()
    measure("animate arcade", lambda: sprites.update_animation(DT), rounds=ROUNDS, warmup=0)
    assert np.array_equal([textures.index(sprite.texture) for sprite in sprites], frames_after(ROUNDS))


def test_animate_esper(measure):
    @dataclass(slots=True)
    class Flipbook:
        frame: int
        progress: float
        rate: float = FPS
        length: int = TILES

    class Animate(esper.Processor):
        def process(self, dt):
            for _, book in esper.get_component(Flipbook):
                book.progress += book.rate * dt
                while book.progress > 1:
                    book.progress -= 1
                    book.frame = (book.frame + 1) % book.length

    esper.switch_world("bench")
    books = [Flipbook(int(phase), phase % 1) for phase in PHASES.tolist()]
    for book in books:
        esper.create_entity(book)
    esper.add_processor(Animate())
    measure("animate esper", lambda: esper.process(DT), rounds=60, warmup=0)
    esper.switch_world("default")
    esper.delete_world("bench")
    assert np.array_equal([book.frame for book in books], frames_after(60))


def test_swarm(measure):
    world, renderer = mf.World(), mf.Renderer(SCREEN)
    crowd(world, Velocity(VELOCITIES), parent=world.spawn(mf.CanvasItem(y_sort=True)))

    @world.system()
    def drift(world, dt):
        for position, velocity in world.query(mf.Position, Velocity, readonly=Velocity):
            position.xy += velocity.xy * dt

    def work():
        world.step()
        renderer.prepare(world)

    measure("swarm", work, rounds=200)
    assert (renderer.stats.sprites_drawn, renderer.stats.draw_calls) == (COUNT, 1)


def test_swarm_arcade(measure, arcade_window):
    sprites, _ = arcade_crowd()
    first = sprites[0]

    def work():
        sprites.update(DT)
        sprites.update_animation(DT)
        sprites.sort(key=lambda sprite: sprite.center_y)
        sprites.write_sprite_buffers_to_gpu()

    measure("swarm arcade", work, rounds=ROUNDS, warmup=0)
    assert np.allclose(first.position, PLACES[0] + VELOCITIES[0] * DT * ROUNDS)
