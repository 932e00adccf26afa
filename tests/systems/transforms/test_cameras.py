"""A turned camera keeps the promises of an upright one."""

import numpy as np
import pytest
from kit import GRASS, level, noise

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.camera_view import view_from

SIZE = np.array([640, 180])
CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * SIZE
ANGLES = [0, 0.4, np.pi / 2, -2.2, np.pi]


def turned_camera(world, angle, at=(0, 0), **settings):
    world.viewport.window_size = tuple(SIZE.tolist())
    camera = world.spawn(mf.Position(at), mf.Rotation(angle), mf.Camera(ignore_rotation=False, **settings))
    world.step()
    return camera


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize(("way", "held_at"), [((1, 1), (560, 126)), ((-1, -1), (160, 72)), ((1, 0), (560, 90))])
def test_drag_margins_are_shares_of_the_screen(world, angle, way, held_at):
    camera = turned_camera(world, angle, zoom=2, drag_margins=(0.5, 0.2, 0.75, 0.4))
    goal = world.viewport.target_to_canvas(SIZE / 2 + np.multiply(way, 1000))
    world.set(camera, mf.Position(goal))
    world.step()
    assert world.viewport.canvas_to_target(goal) == pytest.approx(held_at)


def test_the_target_stays_within_the_margins_while_the_view_eases_round(world):
    camera = turned_camera(world, 0, drag_margins=(0.9, 0.2, 0.9, 0.2), rotation_smoothing=3)
    world.set(camera, mf.Position((250, 0)), mf.Rotation(2))
    for _ in range(60):
        world.step()
        assert abs(world.viewport.canvas_to_target((250, 0))[1] - 90) <= 18 + 1e-9


@pytest.mark.parametrize("angle", ANGLES)
@pytest.mark.parametrize("settings", [{}, {"centered": False}, {"smoothing": 60, "limit_smoothed": True}])
def test_the_corners_of_the_view_stop_at_the_limits(world, angle, settings):
    camera = turned_camera(world, angle, (-5000, -5000), limits=(0, 100, 2000, 1500), zoom=2, **settings)
    assert world.viewport.target_to_canvas(CORNERS).min(axis=0) == pytest.approx([0, 100], abs=1e-6)
    world.set(camera, mf.Position((5000, 5000)))
    world.step()
    assert world.viewport.target_to_canvas(CORNERS).max(axis=0) == pytest.approx([2000, 1500])


@pytest.mark.parametrize("centered", [True, False])
def test_the_offset_is_in_the_world_and_lands_on_the_anchor(world, centered):
    turned_camera(world, 1, (30, 40), offset=(5, -7), centered=centered)
    assert world.viewport.canvas_to_target((35, 33)) == pytest.approx(SIZE / 2 * centered, abs=1e-9)


def test_a_smoothed_turn_goes_one_way_between_ticks(world):
    camera = turned_camera(world, 0, rotation_smoothing=5)
    angles = []
    for tick in range(1, 5):
        world.set(camera, mf.Rotation(0.3 * tick))
        world.step()
        angles += [-np.angle(view_from(world._store, camera, 1j, blend=blend).x) for blend in (0.01, 0.5, 1)]
    assert (np.diff(angles) > 0).all()


@pytest.mark.parametrize(
    "depth", [mf.CanvasLayer(follow_viewport=True, scroll_scale=(0.25, 0.5)), mf.Parallax(scroll_scale=(0.25, 0.5))]
)
def test_turning_on_the_spot_turns_a_parallax_background_with_the_world(world, depth):
    camera = turned_camera(world, 0, (400, 100), zoom=2)
    world.spawn(mf.Sprite(noise(1, 400, 200)), mf.Position((100, 40)), parent=world.spawn(depth))
    upright = mf.Renderer((640, 180)).render(world)
    world.set(camera, mf.Rotation(np.pi))
    assert upright.any()
    assert np.array_equal(mf.Renderer((640, 180)).render(world), upright[::-1, ::-1])


@pytest.mark.parametrize("angle", ANGLES)
def test_a_streamed_layer_is_loaded_to_the_corners_of_the_view(world, angle):
    tiles = level(world)[1].tile_set
    layer = mf.TileMapLayer(tiles, chunk_size=2, provider=lambda rect: mf.cells((2, 2), GRASS), load_budget=999)
    world.spawn(layer)
    turned_camera(world, angle, (700, -300))
    cells = layer.local_to_map(world.viewport.target_to_canvas(CORNERS))
    assert (layer.get_cells(cells) == GRASS).all()


def shaken_world(**settings):
    world = mf.World(seed=3)
    world.viewport.window_size = (64, 64)
    world.spawn(mf.Sprite(mf.Texture.from_array(np.full((2, 2, 4), 255, np.uint8))), name="Dot")
    return world, world.spawn(mf.Camera(smoothing=5), mf.CameraShake(**settings))


def test_a_shake_moves_the_picture_by_the_square_of_its_trauma():
    places = {}
    for trauma in (1, 0.5):
        world, _ = shaken_world(trauma=trauma, decay=0, max_offset=(20, 8))
        renderer = mf.Renderer((64, 64))
        dots = [(world.step(), np.argwhere(renderer.render(world)[..., 0]).mean(axis=0) - 31.5)[1] for _ in range(30)]
        places[trauma] = np.array(dots)
    assert (np.abs(places[1]).max(axis=0) <= (8, 20)).all()
    assert (np.ptp(places[1], axis=0) > (6, 15)).all()
    assert places[0.5] == pytest.approx(places[1] / 4, abs=0.7)


def test_a_shake_is_smooth_between_ticks_and_dies_away():
    world, camera = shaken_world(decay=2, max_angle=0.2, frequency=10)
    for _ in range(2):
        world.get(camera, mf.CameraShake).add(0.7)
    assert world.get(camera, mf.CameraShake).trauma == 1
    views = []
    for _ in range(31):
        world.step()
        views += [view_from(world._store, camera, 0j, blend=step / 8, shakes=True) for step in range(1, 9)]
    assert 0 < np.abs(np.diff([view.origin for view in views])).max() < 2.5
    assert 0 < np.abs(np.angle([view.x for view in views])).max() <= 0.2
    assert views[-1] == view_from(world._store, camera, 0j)


def test_a_shake_changes_nothing_that_a_game_can_ask():
    answers = []
    for trauma in (0, 1):
        world, _ = shaken_world(trauma=trauma, max_offset=(300, 300), max_angle=1)
        world.add(dot := world.find("Dot"), mf.VisibilityNotifier())
        world.input.move_pointer((5, 9))
        world.step(4)
        assert world.items_at((32, 32)).tolist() == [dot]
        answers.append((tuple(world.input.pointer), world.state_hash(without=mf.CameraShake), world.rng.random()))
    assert answers[0] == answers[1]
