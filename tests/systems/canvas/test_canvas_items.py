"""Order, colour, clips, materials, lights and picking."""

import numpy as np
import pytest
from kit import BLUE, CLEAR, GREEN, RED, WHITE, level, pixel, plain

import mainframe_ecs as mf


@pytest.fixture
def world(world):
    world.viewport.window_size = (64, 64)
    return world


def square(world, color, *more, at=(32, 32), size=16, parent=None, **item):
    sprite = mf.Sprite(plain(color, size, size))
    return world.spawn(sprite, mf.Position(at), mf.CanvasItem(**item), *more, parent=parent)


def middle(world):
    return pixel(mf.render(world), 32, 32)


@pytest.mark.parametrize(
    ("child", "top"),
    [({}, GREEN), ({"show_behind_parent": True}, RED), ({"z_index": 1}, GREEN), ({"z_as_relative": False}, RED)],
)
def test_a_child_against_its_parent(world, child, top):
    square(world, GREEN, at=(0, 0), parent=square(world, RED, z_index=5), **child)
    assert middle(world) == top


def test_self_modulate_spares_children(world):
    square(world, WHITE, at=(16, 0), parent=square(world, WHITE, modulate=(1, 1, 0), self_modulate=(1, 0, 1)))
    assert middle(world) == RED
    assert pixel(mf.render(world), 48, 32) == (255, 255, 0, 255)


@pytest.mark.parametrize("mode", mf.BlendMode)
def test_blend_modes(world, mode):
    under = np.array([200, 100, 50])
    over = np.array([60, 120, 240])
    alpha = 0.4
    color, opacity = {
        "MIX": (over * alpha + under * (1 - alpha), 1),
        "ADD": (under + over * alpha, 1),
        "SUBTRACT": (under - over * alpha, 1 - alpha**2),
        "MULTIPLY": (under * over / 255, alpha),
        "PREMULTIPLIED": (over + under * (1 - alpha), 1),
    }[mode.name]
    square(world, (*under, 255))
    square(world, (*over, 255 * alpha), material=mf.Material(blend=mode))
    assert middle(world) == pytest.approx([*(color / opacity).clip(0, 255), 255 * opacity], abs=2)


def test_nested_clips_cut_drawing_and_picking(world):
    outer = world.spawn(mf.Clip((10, 10, 30, 30)))
    item = square(world, RED, size=200, parent=world.spawn(mf.Clip((0, 0, 40, 9)), mf.Position((20, 5)), parent=outer))
    expected = np.zeros((64, 64))
    expected[10:14, 20:40] = 255
    assert np.array_equal(mf.render(world)[..., 3], expected)
    assert world.items_at((30, 12)).tolist() == [item]
    assert world.items_at((30, 20)).tolist() == []


def test_a_shader_reads_its_uniforms_on_sprites_and_tiles(world):
    shader = "fn fragment(pixel: Pixel) -> vec4f { return vec4f(pixel.color.bg, uniforms.blue, 1.0); }"
    material = mf.Material(shader, uniforms={"blue": 0})
    square(world, BLUE, material=material)
    world.set(level(world, "#")[0], mf.CanvasItem(material=material))
    assert middle(world) == pixel(mf.render(world), 4, 4) == RED
    material.uniforms["blue"] = 0.2
    assert middle(world) == (255, 0, 51, 255)


def test_bad_wgsl_names_the_line(world):
    item = square(world, RED, material=mf.Material("fn fragment(pixel: Pixel) -> vec4f {\n\n  return oops;\n}"))
    with pytest.raises(mf.ShaderError, match=r"(?s)line 3.*return oops"):
        mf.render(world)
    world.get(item, mf.CanvasItem).material = None
    assert middle(world) == RED


@pytest.mark.parametrize(("mask", "unshaded", "share"), [(1, False, 0.75), (2, False, 0.25), (1, True, 1)])
def test_a_light_adds_to_the_ambient_colour(world, mask, unshaded, share):
    world.viewport.ambient = (0.25, 0.25, 0.25)
    square(world, (200, 200, 200, 255), size=64, light_mask=mask, material=mf.Material(unshaded=unshaded))
    world.spawn(mf.PointLight(texture=plain(WHITE), energy=0.5), mf.Position((32, 32)))
    assert middle(world)[0] == pytest.approx(200 * share, abs=1)
    assert pixel(mf.render(world), 2, 2)[0] == (200 if unshaded else 50)


def test_picking_agrees_with_the_picture(world):
    rng = np.random.default_rng(5)
    owners = {}
    for red in range(1, 25):
        turned = mf.Rotation(rng.uniform(0, 6))
        owners[red] = square(world, (red, 0, 0, 255), turned, at=rng.uniform(0, 64, 2), z_index=rng.integers(3))
    picture = mf.render(world)[..., 0]
    spots = rng.integers(0, 64, (200, 2))
    picked = [next(iter(world.items_at(spot + 0.5)), None) for spot in spots]
    assert picked == [owners.get(picture[y, x]) for x, y in spots]


def test_picking_cells_origins_and_rectangles(world):
    layer, marker, item = level(world, "#.#")[0], world.spawn(mf.Position((50, 50))), square(world, RED)
    assert [world.items_at((x, 4)).tolist() for x in (4, 20)] == [[layer], []]
    assert [world.items_at((53, 54), grab_distance=reach).tolist() for reach in (4.9, 5.1)] == [[], [marker]]
    assert world.items_in_rect((20, 20, 40, 40)).tolist() == [item]
    assert world.items_in_rect((30, 30, 30, 30), origins=True).tolist() == [marker]
    world.set(item, mf.Position((100, 100)))
    assert middle(world) == CLEAR
    assert len(world.items_at((32, 32))) == 0


def test_still_sprites_upload_nothing(world):
    world.spawn_batch(100_000, mf.Sprite(plain(RED, 1, 1)), mf.Position(world.rng.uniform(0, 64, (100_000, 2))))
    renderer = mf.Renderer((64, 64))
    renderer.prepare(world)
    world.step()
    renderer.prepare(world)
    assert renderer.stats.sprites_drawn == 100_000
    assert renderer.stats.bytes_uploaded == 0


@pytest.mark.parametrize(("mode", "red"), [("ADD", 250), ("SUBTRACT", 150), ("MIX", 50)])
def test_light_modes(world, mode, red):
    square(world, (200, 200, 200, 255))
    world.spawn(mf.PointLight(texture=plain(WHITE), energy=0.25, mode=mf.LightMode[mode]), mf.Position((32, 32)))
    assert middle(world)[0] == red


def test_a_child_may_use_its_parents_material(world):
    swap = mf.Material("fn fragment(pixel: Pixel) -> vec4f { return sample(pixel.uv).bgra; }")
    child = square(world, RED, parent=world.spawn(mf.CanvasItem(material=swap)))
    assert middle(world) == RED
    world.get(child, mf.CanvasItem).use_parent_material = True
    assert middle(world) == BLUE


def test_a_kept_renderer_agrees_with_a_fresh_one_as_the_canvas_changes(world):
    rng = np.random.default_rng(0)
    renderer = mf.Renderer((64, 64))
    entities = [None]
    kinds = [
        lambda: [mf.Text("ab", size=int(rng.integers(8, 17)))],
        lambda: [mf.Drawing(lambda pen: pen.circle((0, 0), 6, (0, 1, 0)))],
        lambda: [mf.Sprite(plain(RED)), mf.CanvasItem(y_sort=True, show_behind_parent=True)],
        lambda: [mf.CanvasLayer(layer=rng.integers(-1, 2))],
        lambda: [mf.Clip((0, 0, 30, 30))],
        lambda: [mf.PointLight(radius=20)],
    ]
    for _ in range(60):
        components = kinds[rng.integers(len(kinds))]()
        parent = entities[rng.integers(len(entities))]
        entities.append(world.spawn(*components, mf.Position(rng.uniform(0, 16, 2)), parent=parent))
        if rng.random() < 0.2:
            world.despawn(entities.pop())
            world.viewport.canvas_scale = 3 - world.viewport.canvas_scale
        assert np.array_equal(renderer.render(world), mf.render(world))
