"""From an entity to the window's pixels: transforms, cameras, canvas layers and content scale."""

import numpy as np
import pytest
from kit import BLUE, CLEAR, RED, noise, pixel, plain

import mainframe_ecs as mf

Mode = mf.ScaleMode
Aspect = mf.ScaleAspect
DISABLED = {"mode": Mode.DISABLED}
SMALL = {"mode": Mode.VIEWPORT}


def centre(world):
    return world.viewport.target_to_canvas(np.divide(world.viewport.target_size, 2)).tolist()


@pytest.mark.parametrize(
    ("window", "options", "content", "screen", "margin"),
    [
        ((1000, 800), DISABLED | {"factor": 2}, (500, 400), (1000, 800), (0, 0)),
        ((1000, 800), {"aspect": Aspect.IGNORE}, (320, 160), (1000, 800), (0, 0)),
        ((1000, 800), {}, (320, 160), (1000, 500), (0, 150)),
        ((1000, 800), {"aspect": Aspect.KEEP_HEIGHT}, (320, 160), (1000, 500), (0, 150)),
        ((1000, 800), {"aspect": Aspect.KEEP_WIDTH}, (320, 256), (1000, 800), (0, 0)),
        ((1000, 800), SMALL | {"integer": True}, (320, 160), (960, 480), (20, 160)),
        ((1000, 800), SMALL | {"integer": True, "aspect": Aspect.EXPAND}, (320, 256), (960, 768), (20, 16)),
        ((1600, 640), {"aspect": Aspect.EXPAND, "factor": 2}, (200, 80), (1600, 640), (0, 0)),
        ((1600, 640), SMALL | {"factor": 2}, (160, 80), (1280, 640), (160, 0)),
        ((300, 150), SMALL | {"integer": True}, (320, 160), (320, 160), (0, 0)),
    ],
)
def test_content_scale_agrees_with_godot(world, window, options, content, screen, margin):
    viewport = world.viewport
    viewport.window_size = window
    viewport.content_scale = mf.ContentScale((320, 160), **options)
    assert viewport.size == content
    corners = np.array([margin, np.add(margin, screen)])
    assert viewport.viewport_to_target([(0, 0), content]) == pytest.approx(corners)
    assert viewport.target_to_viewport(corners[1]) == pytest.approx(content)
    world.spawn(drawing := mf.Drawing())
    drawing.rect((-99, -99, 9999, 9999), (1, 0, 0))
    expected = np.zeros(window[::-1])
    expected[margin[1] : corners[1, 1], margin[0] : corners[1, 0]] = 255
    assert np.array_equal(mf.render(world)[..., 0], expected)


def test_high_dpi_and_both_zooms_compose(world):
    viewport = world.viewport
    viewport.window_size = (100, 100)
    viewport.pixel_ratio = 2
    viewport.canvas_scale = 3
    viewport.canvas_offset = (5, 0)
    viewport.global_canvas_scale = 2
    viewport.global_canvas_offset = (0, 7)
    world.spawn(mf.Sprite(plain(RED, 2, 2)), mf.Position((10, 10)))
    assert viewport.canvas_to_target((10, 10)).tolist() == [140, 134]
    assert np.argwhere(mf.render(world)[..., 3])[[0, -1]].tolist() == [[122, 128], [145, 151]]


def test_a_layer_follows_by_its_scale_and_a_hud_stays_put(world):
    world.viewport.window_size = (640, 360)
    world.viewport.canvas_offset = (-100, 0)
    far = world.spawn(mf.CanvasLayer(follow_viewport=True, follow_scale=0.5))
    assert world.viewport.canvas_to_target([(0, 0), (420, 180)], far).tolist() == [[110, 90], [320, 180]]
    hud = world.spawn(mf.CanvasLayer(offset=(20, 20)))
    badge = world.spawn(mf.Sprite(plain(RED)), mf.Position((1, 2)), parent=hud)
    assert world.global_transform_with_canvas(badge).tolist() == [[1, 0, 21], [0, 1, 22]]
    assert world.canvas_transform(badge).tolist() == [[1, 0, 20], [0, 1, 20]]
    world.spawn(mf.Sprite(plain(BLUE)), mf.Position((120, 20)), mf.CanvasItem(z_index=4000))
    assert pixel(mf.render(world), 20, 20) == RED
    for change in ({"layer": -1}, {"visible": False}):
        world.set(hud, mf.CanvasLayer(offset=(20, 20), **change))
        assert pixel(mf.render(world), 20, 20) == BLUE


def test_a_parallax_background_repeats(world):
    world.viewport.window_size = (40, 8)
    world.viewport.canvas_offset = (-1006, 0)
    sky = world.spawn(mf.CanvasLayer(follow_viewport=True, scroll_scale=0.5, repeat_size=(8, 0)))
    world.spawn(mf.Sprite(texture := noise(1, 8, 8), centered=False), parent=sky)
    assert np.array_equal(mf.render(world), texture.pixels[:, (np.arange(40) + 503) % 8])


def test_limits_and_drag_margins(world):
    world.viewport.window_size = (640, 360)
    camera = world.spawn(mf.Camera(zoom=2, drag_margins=(0.2,) * 4), mf.Position((100, 50)))
    world.step()
    assert world.viewport.target_to_canvas((0, 0)).tolist() == [-60, -40]
    world.set(camera, mf.Position((140, 50)))
    world.step()
    assert centre(world) == [108, 50]
    world.get(camera, mf.Camera).limits = (0, 0, 9999, 9999)
    assert world.viewport.canvas_to_target((100, 50)).tolist() == [200, 100]


def test_smoothing_closes_a_share_of_the_gap():
    world = mf.World(tick_rate=16)
    hero = world.spawn(mf.Position())
    world.spawn(mf.Camera(follow=hero, smoothing=5))
    world.step()
    world.set(hero, mf.Position((100, 0)))
    world.step()
    assert centre(world) == pytest.approx([31.25, 0])


def test_a_turned_camera_turns_the_view(world):
    world.spawn(mf.Camera(ignore_rotation=False), mf.Rotation(np.pi / 2))
    assert world.viewport.canvas_to_target((0, 10)) == pytest.approx([650, 360])


@pytest.mark.parametrize("x", [0.1, 0.5, 7.49, -3.5, 1e6 + 0.51])
def test_what_a_snapped_camera_follows_does_not_jitter(world, x):
    world.viewport.window_size = (24, 24)
    hero = world.spawn(mf.Sprite(texture := noise(2, 8, 8)), mf.Position((x, x)))
    world.spawn(mf.Camera(zoom=3, pixel_snap=True), parent=hero)
    assert np.array_equal(mf.render(world), texture.pixels.repeat(3, 0).repeat(3, 1))


def test_a_hundredth_of_a_pixel_shows_a_million_pixels_out(world):
    world.viewport.window_size = (300, 10)
    world.spawn(mf.Sprite(plain(RED, 1, 1)), mf.Position((1e6 + 0.01, 1e6)))
    world.spawn(mf.Camera(zoom=100), mf.Position((1e6, 1e6)))
    assert [pixel(mf.render(world), x, 5) for x in (100, 101, 200, 201)] == [CLEAR, RED, RED, CLEAR]


@pytest.mark.parametrize(("name", "value"), [("canvas_scale", 0), ("window_size", (0, 9)), ("pixel_ratio", 0)])
def test_a_bad_setting_is_named_and_changes_nothing(world, name, value):
    before = getattr(world.viewport, name)
    with pytest.raises(ValueError, match=name):
        setattr(world.viewport, name, value)
    assert getattr(world.viewport, name) == before


def test_f3_shows_the_overlay(world):
    assert not mf.render(world).any()
    world.input.press_key("F3")
    world.step()
    assert mf.render(world)[:100, -200:].any()


@pytest.mark.parametrize(("limit_smoothed", "x"), [(False, 160), (True, 50)])
def test_a_smoothed_camera_stops_at_a_limit_or_eases_up_to_it(limit_smoothed, x):
    world = mf.World(tick_rate=16)
    camera = world.spawn(mf.Camera(smoothing=5, limits=(-9999, -9999, 800, 9999), limit_smoothed=limit_smoothed))
    world.step()
    world.set(camera, mf.Position((1000, 0)))
    world.step()
    assert centre(world) == pytest.approx([x, 0])


def test_rotation_smoothing_closes_a_share_of_the_angle():
    world = mf.World(tick_rate=16)
    camera = world.spawn(mf.Camera(ignore_rotation=False, rotation_smoothing=4), mf.Rotation(0))
    world.step()
    world.set(camera, mf.Rotation(1))
    world.step()
    assert world.viewport.target_to_canvas((641, 360)) == pytest.approx([np.cos(0.25), np.sin(0.25)])


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.set(world.find("eye"), mf.Camera, zoom=2),
        lambda world: world.set(world.find("eye"), mf.Camera, enabled=False),
        lambda world: world.set(world.find("eye"), mf.Position((9, 0))),
        lambda world: world.despawn(world.find("eye")),
        lambda world: world.set(world.find("hud"), mf.CanvasLayer, offset=(5, 5)),
        lambda world: world.set(world.find("far"), mf.Parallax, scroll_scale=(0.1, 0.1)),
        lambda world: setattr(world.viewport, "global_canvas_offset", (4, 4)),
        lambda world: setattr(world.viewport, "content_scale", mf.ContentScale((40, 40))),
    ],
)
def test_a_renderer_follows_each_change_of_the_view_in_a_still_world(world, change):
    world.spawn(mf.Camera(), mf.Position((20, 20)), name="eye")
    world.spawn(mf.Sprite(noise(1, 20, 20)), mf.Parallax(scroll_scale=(0.5, 0.5)), name="far")
    world.spawn(mf.Sprite(noise(2, 20, 20)), parent=world.spawn(mf.CanvasLayer(), name="hud"))
    renderer = mf.Renderer((80, 80))
    before = renderer.render(world)
    change(world)
    assert np.array_equal(after := renderer.render(world), mf.Renderer((80, 80)).render(world))
    assert not np.array_equal(before, after)
