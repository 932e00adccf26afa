import numpy as np
import pytest
from scenes import SCREEN, arcade_textures, sheet

import mainframe_ecs as mf

COUNT, POINT = 100_000, (700.3, 400.3)
PLACES = np.random.default_rng(0).uniform((100, 100), (1820, 980), (COUNT, 2))
UNDER_THE_POINT = (abs(PLACES - POINT) < 8).all(axis=1).sum()


def sprite():
    return mf.Sprite(mf.Texture.from_array(sheet()), region=(0, 0, 16, 16))


@pytest.mark.parametrize("depth", [1, 4])
def test_hierarchy(measure, depth):
    """Every entity moves, and a frame is prepared."""
    world, renderer, look = mf.World(), mf.Renderer(SCREEN), sprite()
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


def test_pick(measure):
    world = mf.World()
    world.spawn_batch(COUNT, sprite(), mf.Position(PLACES))
    measure("pick", lambda: world.items_at(POINT), rounds=200)
    assert len(world.items_at(POINT)) == UNDER_THE_POINT


def test_pick_arcade(measure, arcade_window):
    import arcade

    texture, sprites = arcade_textures()[0], arcade.SpriteList(capacity=COUNT)
    sprites.extend([arcade.Sprite(texture, 1, x, y) for x, y in PLACES.tolist()])
    measure("pick arcade", lambda: arcade.get_sprites_at_point(POINT, sprites), rounds=8)
    assert len(arcade.get_sprites_at_point(POINT, sprites)) == UNDER_THE_POINT
