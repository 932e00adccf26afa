import itertools
from collections import deque

import numpy as np
import pytest
from scenes import SCREEN, arcade_textures, sheet

import mainframe_ecs as mf

COUNT = 100_000
POINT = (700.3, 400.3)
PLACES = np.random.default_rng(0).uniform((100, 100), (1820, 980), (COUNT, 2))
UNDER_THE_POINT = (abs(PLACES - POINT) < 8).all(axis=1).sum()
NUMBER_FRAMES = 30
NEW_NUMBERS = 10  # in each frame


def sprite():
    return mf.Sprite(mf.Texture.from_array(sheet()), region=(0, 0, 16, 16))


@pytest.mark.parametrize("depth", [1, 4])
def test_hierarchy(measure, depth):
    """Every entity moves, and a frame is prepared."""
    world = mf.World()
    renderer = mf.Renderer(SCREEN)
    look = sprite()
    parents = None
    for places in np.split(PLACES, depth):
        parents = world.spawn_batch(len(places), look, mf.Position(places / depth), parent=parents)

    @world.system()
    def drift(world, dt):
        for (position,) in world.query(mf.Position):
            position.xy += 0.01

    def frame():
        world.step()
        renderer.prepare(world)

    measure(f"depth {depth}", frame, rounds=60)
    assert renderer.stats.sprites_drawn == COUNT


def test_pick(race, arcade_window):
    import arcade

    world = mf.World()
    world.spawn_batch(COUNT, sprite(), mf.Position(PLACES))
    texture = arcade_textures()[0]
    sprites = arcade.SpriteList(capacity=COUNT, use_spatial_hash=True, spatial_hash_cell_size=16)
    sprites.extend([arcade.Sprite(texture, 1, x, y) for x, y in PLACES.tolist()])

    def ours():
        return world.items_at(POINT)

    def theirs():
        return arcade.get_sprites_at_point(POINT, sprites)

    race({"pick": (ours, 10), "pick arcade": (theirs, 10)}, rounds=20)
    assert len(ours()) == UNDER_THE_POINT
    assert len(theirs()) == UNDER_THE_POINT


def new_numbers(frame):
    """Return the text and the place of each damage number that a frame raises."""
    first = frame * NEW_NUMBERS
    return [(str(7 * each % 990 + 10), PLACES[each].tolist()) for each in range(first, first + NEW_NUMBERS)]


class DamageNumbers:
    def __init__(self, outline_size):
        self.world = mf.World()
        self.renderer = mf.Renderer(SCREEN)
        self.waves = deque()
        self.outline_size = outline_size

    def frame(self):
        world = self.world
        if len(self.waves) == NUMBER_FRAMES:
            world.despawn(self.waves.popleft())
        self.waves.append([])
        for text, (x, y) in new_numbers(world.tick):
            number = world.spawn(mf.Text(text, size=16, outline_size=self.outline_size), mf.Position((x, y)))
            world.tween(number, mf.Position, "xy", (x, y - NUMBER_FRAMES), NUMBER_FRAMES / 60)
            world.tween(number, mf.CanvasItem, "modulate", (1, 1, 1, 0), NUMBER_FRAMES / 60)
            self.waves[-1].append(number)
        world.step()
        self.renderer.prepare(world)


def test_damage_numbers(race, arcade_window):
    """Ours are spawned, tweened and despawned. Arcade's labels are used again, which is quicker than making them."""
    import arcade
    from pyglet.graphics import Batch

    plain = DamageNumbers(0)
    outlined = DamageNumbers(1)
    batch = Batch()
    their_frames = itertools.count()
    labels = [arcade.Text("", 0, 0, font_size=12, batch=batch) for _ in range(NUMBER_FRAMES * NEW_NUMBERS)]

    def theirs():
        frame = next(their_frames)
        first = frame % NUMBER_FRAMES * NEW_NUMBERS
        for label, (text, place) in zip(labels[first:], new_numbers(frame), strict=False):
            label.text = text
            label.position = place
        for number, label in enumerate(labels):
            age = (frame - number // NEW_NUMBERS) % NUMBER_FRAMES + 1
            label.y += 1
            label.color = 255, 255, 255, 255 - 255 * age // NUMBER_FRAMES

    for _ in range(NUMBER_FRAMES):
        plain.frame()
        outlined.frame()
        theirs()
    sides = {"numbers": plain.frame, "numbers outlined": outlined.frame, "numbers arcade": theirs}
    race({name: (work, 10) for name, work in sides.items()}, rounds=12)
    texts = [plain.world.get(number, mf.Text).text for wave in plain.waves for number in wave]
    assert sorted(texts) == sorted(label.text for label in labels)
