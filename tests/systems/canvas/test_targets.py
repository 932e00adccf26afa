"""Cameras that draw into textures, and materials that process the whole picture."""

import numpy as np
import pytest
from kit import BLUE, GRASS, GREEN, RED, difference, level, noise, pixel, plain, tile_set

import mainframe_ecs as mf

SIZE = (96, 64)
INVERT = "fn fragment(pixel: Pixel) -> vec4f { return vec4f(1.0 - pixel.color.rgb, 1.0); }"
MIRROR = "fn fragment(pixel: Pixel) -> vec4f { return sample(vec2f(1.0 - pixel.uv.x, pixel.uv.y)); }"
DARKEN = "fn fragment(pixel: Pixel) -> vec4f { return vec4f(pixel.color.rgb * uniforms.light, pixel.color.a); }"


def town():
    world = mf.World()
    level(world, "g#g#g#", "#g#g#g", "gg##gg")
    world.spawn_batch(20, mf.Sprite(noise(1, 8, 8)), mf.Position(world.rng.integers(0, 96, (20, 2))))
    return world


def picture(world, size=SIZE, background=(0, 0, 0, 1)):
    return mf.Renderer(size, background=background).render(world)


def show(world, texture, at=(0, 0)):
    return world.spawn(mf.Sprite(texture, centered=False), mf.Position(at), parent=world.spawn(mf.CanvasLayer()))


@pytest.mark.parametrize("zoom", [0.5, 1, 3])
def test_a_target_shows_what_a_window_of_its_size_would(zoom):
    def camera(world, *more):
        world.spawn(mf.Camera(zoom=zoom, limits=(0, 0, 400, 400)), mf.Position((7, 30)), *more)

    alone = town()
    camera(alone)
    world = town()
    target = mf.CameraTarget((40, 30))
    camera(world, target)
    show(world, target.texture, (50, 20))

    expected = picture(town())
    expected[20:50, 50:90] = picture(alone, (40, 30))
    assert np.array_equal(picture(world), expected)


def test_a_split_screen_follows_each_player():
    world = mf.World()
    renderer = mf.Renderer((64, 32))
    players = [world.spawn(mf.Sprite(plain(color, 4, 4)), mf.Position((x, 0))) for color, x in ((RED, 0), (BLUE, 900))]
    for side, player in enumerate(players):
        target = mf.CameraTarget((32, 32), background=(0, 1, 0))
        world.spawn(mf.Camera(follow=player), target)
        show(world, target.texture, (32 * side, 0))
    for step in range(3):
        world.set(players[1], mf.Position((900, 500 * step)))
        world.step()
        shot = renderer.render(world)
        assert pixel(shot, 16, 16) == RED
        assert pixel(shot, 48, 16) == BLUE
        assert pixel(shot, 40, 16) == GREEN


def test_a_target_has_backgrounds_and_no_hud():
    world = mf.World()
    world.spawn(mf.Sprite(plain(BLUE), centered=False), parent=world.spawn(mf.CanvasLayer(layer=-1)))
    world.spawn(mf.Sprite(plain(RED, 4, 4), centered=False), parent=world.spawn(mf.CanvasLayer()))
    target = mf.CameraTarget((16, 16))
    world.spawn(mf.Camera(), target)
    show(world, target.texture, (32, 0))
    shot = picture(world)
    assert pixel(shot, 1, 1) == RED
    assert pixel(shot, 33, 1) == BLUE


def test_a_clear_background_blends_like_the_sprites_themselves():
    def scene():
        world = mf.World()
        world.spawn(mf.Sprite(plain((200, 100, 0, 128), 8, 8)), mf.Position((1000, 0)))
        return world

    direct = scene()
    direct.spawn(mf.Camera(), mf.Position((1000, 0)))
    world = scene()
    target = mf.CameraTarget((16, 16), background=(0, 0, 0, 0))
    world.spawn(mf.Camera(), mf.Position((1000, 0)), target)
    show(world, target.texture)
    assert difference(picture(world, (16, 16), (0, 0, 1)), picture(direct, (16, 16), (0, 0, 1))).max() <= 1


def test_a_texture_is_clear_in_its_own_picture_in_every_frame():
    world = mf.World()
    renderer = mf.Renderer((32, 32))
    target = mf.CameraTarget((16, 16), background=(0, 1, 0))
    world.spawn(mf.Sprite(plain(RED, 2, 2)), mf.Position((2, 2)))
    world.spawn(mf.Sprite(target.texture, centered=False), mf.Position((8, 8)))
    world.spawn(mf.Camera(centered=False), target)
    first = renderer.render(world)
    assert pixel(first, 10, 10) == RED
    assert pixel(first, 18, 18) == GREEN
    assert np.array_equal(renderer.render(world), first)


def test_a_camera_sees_the_pictures_of_those_with_a_higher_priority():
    world = mf.World()
    renderer = mf.Renderer((8, 8))
    inner = mf.CameraTarget((8, 8), background=(1, 0, 0))
    outer = mf.CameraTarget((8, 8), background=(0, 0, 1))
    world.spawn(mf.Camera(), mf.Position((500, 0)), outer)
    first = world.spawn(mf.Camera(priority=1), mf.Position((-500, 0)), inner)
    world.spawn(mf.Sprite(inner.texture), mf.Position((500, 0)))
    show(world, outer.texture)
    assert pixel(renderer.render(world), 4, 4) == RED
    world.set(first, mf.Camera, priority=-1)
    assert pixel(renderer.render(world), 4, 4) == BLUE


def test_a_texture_has_its_own_pixels_while_its_camera_is_off():
    world = mf.World()
    renderer = mf.Renderer((16, 16))
    static = plain(RED)
    camera = world.spawn(mf.Camera(), mf.CameraTarget(static, background=(0, 1, 0)))
    show(world, static)
    for is_on, color in ((True, GREEN), (False, RED), (True, GREEN)):
        world.set(camera, mf.Camera, enabled=is_on)
        assert pixel(renderer.render(world), 8, 8) == color
    world.remove(camera, mf.CameraTarget)
    assert pixel(renderer.render(world), 8, 8) == RED


def test_tiles_can_show_a_target():
    world = mf.World()
    renderer = mf.Renderer((256, 256))
    target = mf.CameraTarget((16, 16))
    tiles = mf.TileSet((16, 16))
    layer = mf.TileMapLayer(tiles)
    layer.fill_rect((0, 0, 16, 16), tiles.add_atlas(target.texture).create_tile((0, 0)))
    world.spawn(layer)
    camera = world.spawn(mf.Camera(), mf.Position((-900, 0)), target)
    for color in (RED, RED, RED, BLUE):
        world.set(camera, mf.CameraTarget, background=np.divide(color, 255))
        assert pixel(renderer.render(world), 100, 100) == color


def test_a_streamed_layer_loads_what_a_target_shows():

    world = mf.World()
    layer = mf.TileMapLayer(tile_set(), provider=lambda rect: mf.cells(rect[:1:-1], GRASS))
    world.spawn(layer)
    target = mf.CameraTarget((16, 16))
    world.spawn(mf.Camera(), mf.Position((90_000, 0)), target)
    show(world, target.texture)
    world.step(30)
    shot = picture(world)
    assert pixel(shot, 8, 8) == GREEN
    assert pixel(shot, 60, 60) == GREEN  # the window has no camera, and still gets its chunks


def test_what_a_target_shows_is_on_screen():
    world = mf.World()
    near, far = world.spawn_batch(2, mf.VisibilityNotifier((0, 0, 2, 2)), mf.Position([(9005, 0), (9050, 0)]))
    world.spawn(mf.Camera(), mf.Position((9000, 0)), mf.CameraTarget((16, 16)))
    world.step()
    assert world.get([near, far], mf.VisibilityNotifier).on_screen.tolist() == [True, False]


def test_drag_margins_are_shares_of_the_target():
    world = mf.World()
    hero = world.spawn(mf.Sprite(plain(RED, 2, 2)))
    target = mf.CameraTarget((40, 40))
    world.spawn(mf.Camera(follow=hero, drag_margins=(0.5,) * 4), target)
    show(world, target.texture)
    world.step()
    world.set(hero, mf.Position((25, 0)))
    world.step()
    assert pixel(picture(world), 30, 20) == RED


def test_a_saved_minimap_and_effect_draw_the_same(tmp_path):
    world = town()
    target = mf.CameraTarget((24, 16))
    world.spawn(mf.Camera(zoom=0.25), target)
    show(world, target.texture, (70, 2))
    before = picture(world)
    world.spawn(mf.ScreenEffect(mf.Material(MIRROR)))
    mf.save(world.pack(), tmp_path / "town.mscene")
    again = mf.World()
    again.instantiate(mf.load(tmp_path / "town.mscene"))
    assert np.array_equal(picture(again), picture(world))
    assert np.array_equal(picture(again)[20:], before[20:, ::-1])


def test_effects_apply_in_order_to_what_is_under_them():
    world = town()
    expected = picture(world)[:, ::-1].copy()
    expected[..., :3] = 255 - expected[..., :3]
    expected[:4, :4] = RED
    under = world.spawn(mf.CanvasLayer(layer=1))
    world.spawn(mf.Sprite(plain(RED, 4, 4), centered=False), parent=world.spawn(mf.CanvasLayer(layer=2)))
    world.spawn(mf.ScreenEffect(mf.Material(MIRROR)), parent=under)
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)), parent=under)
    assert np.array_equal(picture(world), expected)


def test_an_effect_follows_its_uniforms_its_alpha_and_its_visibility():
    world = mf.World()
    renderer = mf.Renderer((8, 8), background=(0.8, 0.8, 0.8))
    material = mf.Material(DARKEN, uniforms={"light": 0.5})
    effect = world.spawn(mf.ScreenEffect(material))
    assert pixel(renderer.render(world), 4, 4) == (102, 102, 102, 255)
    material.uniforms["light"] = 0
    assert pixel(renderer.render(world), 4, 4) == (0, 0, 0, 255)
    world.set(effect, mf.CanvasItem, modulate=(1, 1, 1, 0.25))
    assert pixel(renderer.render(world), 4, 4) == (153, 153, 153, 255)
    world.set(effect, mf.CanvasItem, visible=False)
    assert pixel(renderer.render(world), 4, 4) == (204, 204, 204, 255)


def test_a_clip_limits_an_effect():
    world = town()
    expected = picture(world)
    expected[10:30, 20:50, :3] = 255 - expected[10:30, 20:50, :3]
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)), mf.Clip((20, 10, 30, 20)))
    assert np.array_equal(picture(world), expected)


def test_an_effect_runs_once_on_a_canvas_that_repeats():
    world = mf.World()
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)), parent=world.spawn(mf.CanvasLayer(repeat_size=(40, 40))))
    renderer = mf.Renderer(SIZE)
    assert pixel(renderer.render(world), 0, 0) == (255, 255, 255, 255)
    assert renderer.stats.draw_calls == 1


def test_an_effect_stays_out_of_the_bars():
    world = mf.World()
    world.viewport.content_scale = mf.ContentScale((32, 32), mode=mf.ScaleMode.VIEWPORT, aspect=mf.ScaleAspect.KEEP)
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)))
    shot = picture(world)
    assert pixel(shot, 2, 30) == (0, 0, 0, 255)
    assert pixel(shot, 48, 30) == (255, 255, 255, 255)


def test_an_effect_draws_in_a_world_that_it_was_restored_into():
    world = mf.World()
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)))
    again = mf.World()
    again.restore(world.snapshot())
    assert pixel(picture(again), 0, 0) == (255, 255, 255, 255)


def test_an_effect_is_never_picked():
    world = mf.World()
    world.spawn(mf.ScreenEffect(mf.Material(INVERT)))
    assert not len(world.items_at((5, 5)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: mf.CameraTarget((0, 10)), r"CameraTarget.texture is \(0, 10\); give two whole numbers from 1 to 8192"),
        (lambda: mf.CameraTarget((9000, 10)), "from 1 to 8192"),
        (lambda: mf.CameraTarget("map.png"), "give a Texture"),
        (lambda: mf.CameraTarget(mf.Texture(np.zeros((4, 4), np.uint8), mipmaps=True)), "has mipmaps"),
        (lambda: mf.ScreenEffect(mf.Material()), "has no shader"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
