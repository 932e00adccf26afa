"""Crowds, and the same work for a few, where fixed costs count."""

import tracemalloc
from dataclasses import dataclass

import esper
import numpy as np
import pytest
from scenes import TILES, arcade_textures, sheet
from swarm import COUNT, DT, FPS, PHASES, PLACES, VELOCITIES, Swarm, Velocity, crowd, drift, places_after

import mainframe_ecs as mf


class Health(mf.Component):
    points: int


@dataclass(slots=True)
class Flipbook:
    frame: int
    progress: float
    rate: float = FPS
    length: int = TILES


@dataclass(slots=True)
class Place:
    x: float
    y: float


@dataclass(slots=True)
class Drift:
    x: float
    y: float


@pytest.fixture
def esper_world():
    esper.switch_world("bench")
    yield
    esper.switch_world("default")
    esper.delete_world("bench")


def frames_after(ticks):
    return (PHASES[:COUNT] + ticks * DT * FPS).astype(int) % TILES


class ArcadeSwarm:
    def __init__(self, count):
        import arcade

        self.textures = arcade_textures()
        self.sprites = arcade.SpriteList(capacity=count)
        self.ticks = 0
        self.walk = arcade.TextureAnimation([arcade.TextureKeyframe(each, 1000 // FPS) for each in self.textures])
        rows = PHASES[:count].tolist(), PLACES[:count].tolist(), (VELOCITIES[:count] * DT).tolist()
        for phase, place, velocity in zip(*rows, strict=True):
            sprite = arcade.TextureAnimationSprite(*place, animation=self.walk)
            sprite.time = phase / FPS
            sprite.velocity = tuple(velocity)
            self.sprites.append(sprite)
        self.in_order = list(self.sprites)

    def frame(self):
        self.sprites.update(DT)
        self.sprites.update_animation(DT)
        self.sprites.sort(key=lambda sprite: sprite.center_y)
        self.sprites.write_sprite_buffers_to_gpu()
        self.ticks += 1

    def check(self):
        assert np.allclose([each.position for each in self.in_order], places_after(self.ticks, len(self.in_order)))


def test_animate(race, arcade_window, esper_world):
    class Animate(esper.Processor):
        def process(self, dt):
            for _, book in esper.get_component(Flipbook):
                book.progress += book.rate * dt
                while book.progress > 1:
                    book.progress -= 1
                    book.frame = (book.frame + 1) % book.length

    world = mf.World()
    theirs = ArcadeSwarm(COUNT)
    sprites = crowd(world, COUNT)
    books = [Flipbook(int(phase), phase % 1) for phase in PHASES[:COUNT].tolist()]
    for book in books:
        esper.create_entity(book)
    esper.add_processor(Animate())
    sides = {
        "animate": (world.step, 30),
        "animate arcade": (lambda: theirs.sprites.update_animation(DT), 1),
        "animate esper": (lambda: esper.process(DT), 5),
    }
    race(sides, rounds=12)
    assert np.array_equal(world.get(sprites, mf.AnimatedSprite).frame, frames_after(360))
    assert np.array_equal([theirs.textures.index(sprite.texture) for sprite in theirs.sprites], frames_after(12))
    assert np.array_equal([book.frame for book in books], frames_after(60))


def test_swarm(race, arcade_window):
    sides = {"swarm": (Swarm(COUNT), 25), "swarm arcade": (ArcadeSwarm(COUNT), 1)}
    race({name: (swarm.frame, calls) for name, (swarm, calls) in sides.items()}, rounds=6)
    for swarm, _ in sides.values():
        swarm.check()


def test_memory_of_a_million(record):
    """What the world and the renderer keep between frames."""
    mf.Renderer()
    tracemalloc.start()
    swarm = Swarm(10 * COUNT)
    for _ in range(3):
        swarm.frame()
    record("bytes an entity", (tracemalloc.get_traced_memory()[0] - swarm.sprites.nbytes) / len(swarm.sprites))
    tracemalloc.stop()
    swarm.check()


def test_movement(race, esper_world):
    world = mf.World()
    places = PLACES[:COUNT].copy()
    velocities = VELOCITIES[:COUNT].copy()
    movers = world.spawn_batch(COUNT, mf.Position(places), Velocity(velocities))
    objects = [Place(*place) for place in places.tolist()]
    for place, velocity in zip(objects, velocities.tolist(), strict=True):
        esper.create_entity(place, Drift(*velocity))

    def with_numpy():
        np.add(places, velocities * DT, out=places)

    def with_esper():
        for _, (place, velocity) in esper.get_components(Place, Drift):
            place.x += velocity.x * DT
            place.y += velocity.y * DT

    race(
        {"move": (lambda: drift(world, DT), 50), "move numpy": (with_numpy, 50), "move esper": (with_esper, 2)},
        rounds=20,
    )
    assert np.array_equal(world.get(movers, mf.Position).xy, places)
    assert np.allclose([(each.x, each.y) for each in objects], places_after(40))


@pytest.mark.parametrize("count", [10, 100, 1000])
def test_swarm_with_bullets(race, arcade_window, count):
    """Each frame has a new sprite in place of the last one."""
    import arcade

    ours = Swarm(count)
    theirs = ArcadeSwarm(count)
    their_bullets = []

    def their_frame():
        for bullet in their_bullets:
            bullet.remove_from_sprite_lists()
        their_bullets[:] = [arcade.TextureAnimationSprite(50, 50, animation=theirs.walk)]
        theirs.sprites.append(their_bullets[0])
        theirs.frame()

    race({f"churn {count}": (ours.frame_with_a_new_bullet, 20), f"churn {count} arcade": (their_frame, 20)}, rounds=20)
    assert ours.renderer.stats.sprites_drawn == len(theirs.sprites) == count + 1


def test_large_swarm_with_bullets(race):
    calm = Swarm(COUNT)
    churning = Swarm(COUNT)
    race({"swarm calm": (calm.frame, 5), "swarm churn": (churning.frame_with_a_new_bullet, 5)}, rounds=30)
    assert churning.renderer.stats.sprites_drawn == calm.renderer.stats.sprites_drawn + 1


def test_many_tables(race):
    """Each sprite of one side has some of seven tags, which spreads them over a hundred tables."""
    tags = [type(f"Tag{bit}", (mf.Component,), {}) for bit in range(7)]
    one = Swarm(1000)
    many = Swarm(1000)
    for bit, tag in enumerate(tags):
        many.world.add(many.sprites[np.arange(1000) % 100 >> bit & 1 == 1], tag())
    for swarm in (one, many):
        # A system's loop runs once for each table, and this row is about the engine's own work.
        swarm.world.remove_system(drift)
    race({"tables 1": (one.frame_with_a_new_bullet, 20), "tables 100": (many.frame_with_a_new_bullet, 20)}, rounds=20)
    assert len(list(many.world.query(mf.AnimatedSprite))) == 100
    assert many.renderer.stats.sprites_drawn == 1001


def test_one_entity(race, esper_world):
    world = mf.World()
    ours = world.spawn(Health())
    theirs = esper.create_entity(Flipbook(0, 0))

    def through_a_view():
        for _ in range(1000):
            world.get(ours, Health).points += 1

    def through_an_object():
        for _ in range(1000):
            esper.component_for_entity(theirs, Flipbook).frame += 1

    race({"get": (through_a_view, 3), "get esper": (through_an_object, 3)}, rounds=20, per=1000)
    assert world.get(ours, Health).points == esper.component_for_entity(theirs, Flipbook).frame == 60_000


def test_one_spawn(race, arcade_window):
    import arcade

    world = mf.World()
    texture = mf.Texture.from_array(sheet())
    sprites = arcade.SpriteList()
    their_texture = arcade_textures()[0]

    def ours():
        world.despawn(world.spawn(mf.Sprite(texture), mf.Position((50, 50))))

    def theirs():
        sprites.append(sprite := arcade.Sprite(their_texture, 1, 50, 50))
        sprite.remove_from_sprite_lists()

    race({"spawn": (ours, 100), "spawn arcade": (theirs, 100)}, rounds=20)
    assert world.stats.entities == len(sprites) == 0
