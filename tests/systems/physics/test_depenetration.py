"""The search for a way out of solids is bounded."""

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.systems.physics.colliders import Colliders
from mainframe_ecs.systems.physics.depenetration import Depenetrator
from mainframe_ecs.world.world import store_of


def test_a_body_across_thousands_of_tiles_gives_up_soon():
    tiles = mf.TileSet((1, 1))
    tiles.add_physics_layer()
    tiles.add_atlas(mf.Texture.from_array(np.full((1, 1, 4), 255, np.uint8))).create_tile((0, 0), collision="full")
    layer = mf.TileMapLayer(tiles)
    layer.fill_rect((-200, -200, 400, 400), mf.Cell(0, 0, 0))
    world = mf.World()
    world.spawn(layer)
    giant = world.spawn(mf.CharacterBody(), mf.Collider(mf.Box((120, 120))))
    colliders = store_of(world).service(Colliders)
    colliders.update()
    search = Depenetrator(colliders)
    assert np.isnan(search.free_from_tiles(np.array([giant]))).all()
    assert 1_000_000 < search.pairs_met < 1_200_000
