import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.testing import capture_events

WHITE = np.full((10, 20, 4), 255, np.uint8)


@pytest.mark.parametrize(
    "above",
    [
        mf.Scale((2, -1)),
        mf.Parallax(0.5),
        mf.CanvasLayer(offset=(9, 4)),
        mf.CanvasLayer(follow_viewport=True, scroll_scale=(0.3, 1), repeat_size=(300, 0)),
    ],
)
def test_on_screen_is_whether_a_sprite_of_that_size_shows(world, above):
    rng = np.random.default_rng(2)
    world.viewport.window_size = (64, 48)
    camera = world.spawn(mf.Camera(zoom=2))
    sprite = mf.Sprite(mf.Texture.from_array(WHITE)), mf.VisibilityNotifier((-10, -5, 20, 10))
    thing = world.spawn(*sprite, parent=world.spawn(above))
    entered, exited = (capture_events(world, kind) for kind in (mf.ScreenEntered, mf.ScreenExited))
    renderer = mf.Renderer((64, 48))
    shows = [False]
    for _ in range(30):
        world.set(thing, mf.Position(rng.integers(-25, 25, 2)))
        world.set(camera, mf.Position(rng.integers(-2, 3, 2) * 10))
        world.step()
        shows.append(renderer.render(world)[..., 0].any())
        assert world.get(thing, mf.VisibilityNotifier).on_screen == shows[-1]
    crossings = np.diff(np.array(shows, int))
    assert len(entered) == (crossings == 1).sum() > 1
    assert len(exited) == (crossings == -1).sum() > 1


def test_hiding_anything_above_is_reported_once_and_leaves_the_screen(world):
    layer = world.spawn(mf.CanvasLayer())
    panel = world.spawn(mf.CanvasItem(), parent=layer)
    label = world.spawn(mf.VisibilityNotifier(), parent=panel)
    closet = world.spawn(mf.CanvasItem(visible=False))
    world.spawn(mf.VisibilityNotifier(), parent=closet)
    world.paused = True
    for change, shown in (
        (lambda: None, []),
        (lambda: world.set(panel, mf.CanvasItem, visible=False), [False]),
        (lambda: world.set(layer, mf.CanvasLayer, visible=False), []),
        (lambda: world.set(panel, mf.CanvasItem, visible=True), []),
        (lambda: world.set(layer, mf.CanvasLayer, visible=True), [True]),
        (lambda: world.set_parent(panel, closet), [False]),
    ):
        change()
        world.step(2)
        assert [(each.entity, each.shown) for each in world.events(mf.VisibilityChanged)] == [(label, s) for s in shown]
        assert len(world.events(mf.ScreenExited)) == shown.count(False)


def flight():
    world = mf.World()
    world.spawn_batch(9, mf.KinematicBody(velocity=np.arange(18).reshape(9, 2) * 99), mf.VisibilityNotifier())
    world.on(mf.ScreenExited, lambda event: world.despawn(event.entity))
    return world


def test_a_game_that_depends_on_the_window_replays_and_restores_exactly():
    world = flight()
    recording = world.input.record(check=True)
    world.step(5)
    world.viewport.window_size = (200, 100)
    world.step(5)
    snapshot = world.snapshot()
    world.step(10)
    assert 0 < world.count(mf.VisibilityNotifier) < 5
    again = flight()
    again.input.replay(recording)
    again.step(20)
    assert again.state_hash() == world.state_hash()
    again.restore(snapshot)
    again.step(10)
    assert again.state_hash() == world.state_hash()
    assert not len(again.events(mf.ScreenEntered))


def test_a_copy_of_something_in_view_starts_afresh():
    world = mf.World()
    original = world.spawn(mf.Position((20, 20)), mf.VisibilityNotifier())
    world.step()
    prefab = world.pack(original)
    near = world.instantiate(prefab)
    world.instantiate(prefab, mf.Position((9999, 0)))
    world.instantiate(prefab, mf.CanvasItem(visible=False))
    world.step()
    assert world.events(mf.ScreenEntered).entity.tolist() == [near]
    assert len(world.events(mf.ScreenExited)) == 0
    assert len(world.events(mf.VisibilityChanged)) == 0
