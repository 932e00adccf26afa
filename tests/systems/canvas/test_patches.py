"""A few changes among many still things patch the draw list, and the picture is that of a new list."""

import numpy as np
import pytest
from canvas_edits import SIZE, Editor
from kit import GREEN, RED, noise, pixel, plain

import mainframe_ecs as mf
from mainframe_ecs.systems.canvas.draw_list import DrawList

CROWD = 3000


@pytest.fixture
def lists(monkeypatch):
    """The draw lists of the renderers that a test makes, in order."""
    made = []

    def recorded(store):
        made.append(DrawList(store))
        return made[-1]

    monkeypatch.setattr("mainframe_ecs.systems.canvas.canvas.DrawList", recorded)
    return made


@pytest.mark.parametrize("seed", range(6))
def test_a_patched_list_matches_a_fresh_one(lists, seed):
    editor = Editor(seed)
    world = editor.world
    yard = world.spawn(mf.CanvasItem(y_sort=seed % 2 == 0))
    specks = mf.Sprite(plain((0, 0, 255, 90), 1, 1)), mf.Position(world.rng.integers(-20, 90, (CROWD, 2)) + 0.5)
    world.spawn_batch(CROWD, *specks, parent=yard)
    renderer = mf.Renderer(SIZE)
    renderer.prepare(world)
    patched = 0
    for turn in range(60):
        edits = [editor.edit() for _ in range(1 + turn % 2)]
        before = lists[0].rows_read
        fresh = mf.Renderer(SIZE)
        assert np.array_equal(renderer.render(world), fresh.render(world)), (turn, edits)
        assert renderer.stats.sprites_drawn == fresh.stats.sprites_drawn, (turn, edits)
        assert renderer.stats.draw_calls == fresh.stats.draw_calls, (turn, edits)
        patched += 0 < lists[0].rows_read - before < CROWD
    assert patched >= 10


def still_crowd(world, *, y_sort):
    yard = world.spawn(mf.CanvasItem(y_sort=y_sort))
    places = mf.Position(world.rng.uniform(0, 64, (CROWD, 2)))
    return world.spawn_batch(CROWD, mf.Sprite(noise(1, 4, 4)), places, parent=yard).tolist()


def another(world, crowd, *place):
    sprite = mf.Sprite(world.get(crowd[0], mf.Sprite).texture)
    return world.spawn(sprite, mf.Position(place), parent=world.parent(crowd[0]))


EDITS = {
    "spawn": lambda world, crowd: another(world, crowd, 9, 9),
    "despawn": lambda world, crowd: world.despawn(crowd[7]),
    "reparent": lambda world, crowd: world.set_parent(crowd[7], crowd[900]),
    "hide": lambda world, crowd: world.set(crowd[7], mf.CanvasItem, visible=False),
    "move": lambda world, crowd: world.set(crowd[7], mf.Position((30, 30))),
    "flip": lambda world, crowd: world.set(crowd[7], mf.Sprite, flip_h=True),
    "remove the sprite": lambda world, crowd: world.remove(crowd[7], mf.Sprite),
    "retext": lambda world, crowd: setattr(world.get(crowd[1], mf.Text), "text", "ba"),
}


@pytest.mark.parametrize("y_sort", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_one_edit_in_view_extracts_about_one_sprite(world, lists, edit, y_sort):
    crowd = still_crowd(world, y_sort=y_sort)
    world.add(crowd[1], mf.Text("ab"))
    renderer = mf.Renderer((64, 64))
    renderer.prepare(world)
    before = lists[0].rows_read
    EDITS[edit](world, crowd)
    world.step()
    assert np.array_equal(renderer.render(world), mf.Renderer((64, 64)).render(world))
    assert lists[0].rows_read - before <= 1


@pytest.mark.parametrize("y_sort", [False, True])
def test_what_is_not_drawn_comes_and_goes_with_no_upload(world, y_sort):
    crowd = still_crowd(world, y_sort=y_sort)
    renderer = mf.Renderer((64, 64))
    renderer.prepare(world)
    unseen = [world.spawn(), another(world, crowd, 900, 9)]
    renderer.prepare(world)
    assert renderer.stats.bytes_uploaded == 0
    world.despawn(unseen)
    renderer.prepare(world)
    assert renderer.stats.bytes_uploaded == 0


def test_a_sprite_that_keeps_its_place_in_the_order_uploads_only_itself(world):
    crowd = still_crowd(world, y_sort=False)
    renderer = mf.Renderer((64, 64))
    renderer.prepare(world)
    world.set(crowd[7], mf.Position((30, 30)))
    renderer.prepare(world)
    assert 16 <= renderer.stats.bytes_uploaded < 256


def test_many_patches_clear_out_what_they_leave_behind(world, lists):
    crowd = still_crowd(world, y_sort=True)
    renderer = mf.Renderer((64, 64))
    for turn in range(150):
        world.set(crowd[1:41], mf.Sprite, offset=np.arange(80).reshape(40, 2) / 8 + turn % 3)
        renderer.prepare(world)
    assert lists[0].rows_read == 2 * CROWD + 148 * 40
    assert np.array_equal(renderer.render(world), mf.Renderer((64, 64)).render(world))


def test_a_child_that_stays_put_sorts_anew_when_its_parent_moves(world):
    world.spawn_batch(CROWD)
    yard = world.spawn(mf.CanvasItem(y_sort=True))
    world.spawn(mf.Sprite(plain(RED)), mf.Position((4, 4)), parent=yard)
    carrier = world.spawn(mf.Position((4, 0)), parent=yard)
    child = world.spawn(mf.Sprite(plain(GREEN)), mf.Position((0, 4)), parent=carrier)
    renderer = mf.Renderer((8, 8))
    assert pixel(renderer.render(world), 4, 4) == RED
    world.set(carrier, mf.Position((4, 8)))
    world.set(child, mf.Position((0, -4)))
    assert pixel(renderer.render(world), 4, 4) == GREEN


def test_a_restore_that_changes_only_a_sprite_is_drawn(world):
    crowd = world.spawn_batch(CROWD, mf.Sprite(plain(RED)))
    snapshot = world.snapshot()
    world.set(crowd[-1], mf.Sprite, texture=plain(GREEN))
    renderer = mf.Renderer((8, 8))
    assert pixel(renderer.render(world), 2, 2) == GREEN
    world.restore(snapshot)
    assert pixel(renderer.render(world), 2, 2) == RED
