"""Resources are freed soon after their last user goes."""

import gc
import weakref

import numpy as np
import pytest
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.systems.canvas.frame import Frame
from mainframe_ecs.systems.canvas.pages import Pages


def flipbook_of(sheet):
    frames = mf.SpriteFrames()
    frames.add_animation("default", [sheet, sheet], speed=1)
    return frames


def layer_of(sheet):
    tiles = mf.TileSet((8, 8))
    cell = tiles.add_atlas(sheet).create_tiles_from_opaque_regions()[0]
    return mf.TileMapLayer(tiles, bounds=(0, 0, 4, 4), fill=cell, all_solid=True)


USERS = {
    "sprite": mf.Sprite,
    "flipbook": lambda sheet: mf.AnimatedSprite(flipbook_of(sheet), autoplay="default"),
    "layer": layer_of,
    "light": lambda sheet: mf.PointLight(texture=sheet),
    "drawing": lambda sheet: mf.Drawing(lambda pen: pen.texture(sheet, (0, 0, 9, 9))),
}


def is_freed(reference, world, renderer):
    world.step(30)
    if renderer:
        renderer.render(world)
    gc.collect()
    return reference() is None


@pytest.mark.parametrize("is_drawn", [False, True])
@pytest.mark.parametrize("user", USERS)
def test_a_sheet_goes_with_its_last_user(world, user, is_drawn):
    renderer = mf.Renderer((32, 32)) if is_drawn else None
    sheet = mf.Texture.from_array(np.full((16, 16, 3), 200, np.uint8))
    reference = weakref.ref(sheet)
    first, second = (world.spawn(USERS[user](sheet)) for _ in range(2))
    del sheet
    world.despawn(first)
    assert not is_freed(reference, world, renderer)
    world.despawn(second)
    assert is_freed(reference, world, renderer)


def test_a_material_that_is_replaced_is_freed(world):
    renderer = mf.Renderer((32, 32))
    material = mf.Material(blend=mf.BlendMode.ADD)
    reference = weakref.ref(material)
    entity = world.spawn(mf.Sprite(noise(1, 8, 8)), mf.CanvasItem(material=material))
    del material
    assert not is_freed(reference, world, renderer)
    world.get(entity, mf.CanvasItem).material = None
    assert is_freed(reference, world, renderer)


def test_other_flipbooks_play_on_when_one_is_freed(world):
    staying, going = (world.spawn(USERS["flipbook"](noise(seed, 8, 8))) for seed in (1, 2))
    world.despawn(going)
    world.step(90)
    sprite = world.get(staying, mf.AnimatedSprite)
    assert sprite.frame == 1
    assert sprite.frame_progress == pytest.approx(0.5)


def test_large_sheets_do_not_pile_up_in_a_world_that_never_ticks(world):
    sheets = weakref.WeakSet()
    for _ in range(20):
        sheets.add(sheet := mf.Texture.from_array(np.zeros((1024, 1024, 3), np.uint8)))
        world.despawn(world.spawn(USERS["flipbook"](sheet)))
    gc.collect()
    assert len(sheets) <= 6


def test_pages_shrink_after_a_large_sheet_has_gone():
    pages = Pages()
    small = noise(1, 8, 8)
    pages.repack([small, mf.Texture.from_array(np.zeros((8, 4096, 3), np.uint8)), noise(2, 8, 2048)], Frame())
    gc.collect()
    assert pages.should_shrink()
    frame = Frame()
    pages.repack([small], frame)
    assert frame.page_shape == (256, 256, 1)
    assert not pages.should_shrink()
