import pytest
from kit import RED, plain

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.viewport import projection_of
from mainframe_ecs.display.pacer import Pacer


def half_way_through(world, edit, ticks_before=0):
    """Return the moment half way through a tick that makes an edit."""
    for _ in range(ticks_before):
        world.step()
    world.system()(lambda world, dt: edit())
    pacer = Pacer(world)
    pacer.advance(1.5 / 60)
    return pacer.positions()


def view_middle(world, moment):
    return projection_of(world.viewport).world_view(0j, moment.origins, moment.blend).inverse().origin


@pytest.mark.parametrize(("metre", "way", "drawn"), [(32, 64, 32), (32, 65, 65), (100, 200, 100), (4, 10, 10)])
def test_a_move_of_over_two_metres_is_a_jump(metre, way, drawn):
    world = mf.World(pixels_per_metre=metre)
    mover = world.spawn(mf.Sprite(plain(RED)))
    child = world.spawn(mf.Sprite(plain(RED)), parent=mover)
    moment = half_way_through(world, lambda: world.set(mover, mf.Position((way, 0))))
    assert moment.origins[[mover, child]] == pytest.approx([drawn, drawn])


@pytest.mark.parametrize("hider", [mf.CanvasItem, mf.CanvasLayer])
def test_what_is_newly_shown_is_not_drawn_on_its_way(world, hider):
    parent = world.spawn(hider(visible=False))
    pooled = world.spawn(mf.Sprite(plain(RED)), parent=parent)

    def show():
        world.set(parent, hider, visible=True)
        world.set(pooled, mf.Position((20, 0)))

    assert half_way_through(world, show).origins[pooled] == 20


def test_an_entity_that_gets_its_first_sprite_is_newly_shown(world):
    entity = world.spawn(mf.Position())
    moment = half_way_through(world, lambda: world.add(entity, mf.Sprite(plain(RED)), mf.Position((20, 0))))
    assert moment.origins[entity] == 20


def test_a_new_entity_does_not_come_from_where_its_index_was(world):
    old = world.spawn(mf.Sprite(plain(RED)))

    def replace():
        world.despawn(old)
        world.spawn(mf.Sprite(plain(RED)), mf.Position((20, 0)))

    assert half_way_through(world, replace).origins[old] == 20


def test_a_reset_covers_a_branch_and_nothing_else(world):
    parent, other = world.spawn_batch(2, mf.Position()).tolist()
    child = world.spawn(mf.Position(), parent=parent)

    def hop():
        world.reset_interpolation(parent)
        world.set([parent, other], mf.Position((20, 0)))

    assert half_way_through(world, hop).origins[[parent, child, other]] == pytest.approx([20, 20, 10])


@pytest.mark.parametrize("is_child", [True, False])
@pytest.mark.parametrize("way", [20, 2000])
def test_a_reset_snaps_a_smoothed_camera(world, is_child, way):
    hero = world.spawn(mf.Position())
    world.spawn(mf.Camera(smoothing=2, follow=0 if is_child else hero), parent=hero if is_child else None)

    def hop():
        world.set(hero, mf.Position((way, 0)))
        world.reset_interpolation(hero)

    assert view_middle(world, half_way_through(world, hop, ticks_before=3)) == pytest.approx(way)


def test_a_smoothed_camera_eases_after_a_jump_that_is_not_reset(world):
    hero = world.spawn(mf.Position())
    world.spawn(mf.Camera(smoothing=6, follow=hero))
    moment = half_way_through(world, lambda: world.set(hero, mf.Position((1000, 0))), ticks_before=3)
    assert 0 < view_middle(world, moment).real <= 100.001


def test_resetting_a_dead_entity_is_refused(world):
    world.despawn(entity := world.spawn())
    with pytest.raises(mf.DeadEntityError):
        world.reset_interpolation(entity)
