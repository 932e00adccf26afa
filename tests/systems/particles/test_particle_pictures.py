"""Particles are drawn as sprites with the same settings would be."""

import math

import numpy as np
import pytest
from kit import BLUE, CLEAR, GREEN, RED, difference, noise, pixel, plain

import mainframe_ecs as mf
from mainframe_ecs.display.extent import extent_of
from mainframe_ecs.display.renderer import ViewportRenderer
from mainframe_ecs.systems.canvas.frame_view import Positions
from mainframe_ecs.world import store_of

SIZE = 64, 64
SHEET = noise(1, 24, 16)
SMOOTH = {"texture_filter": mf.TextureFilter.LINEAR}


def one_particle(world, texture, *more, at=(32, 32), **settings):
    particles = mf.Particles(texture, **{"emitting": False, "gravity": (0, 0), "spread": 0, **settings})
    entity = world.spawn(mf.Position(at), particles, *more)
    world.get(entity, mf.Particles).burst(1)
    return entity


def picture(world):
    return mf.Renderer(SIZE).render(world)


# A particle half way through its life, and the sprite that it must look like.
LOOKS = {
    "plain": ({}, {}, []),
    "turned": ({"angle": 0.3, "angular_velocity": 2}, {}, [mf.Rotation(1.3)]),
    "turned by curves": (
        {"angle": 1, "angle_curve": mf.Ramp([0, 1]), "angular_velocity": 2, "angular_velocity_curve": mf.Ramp([0.25])},
        {},
        [mf.Rotation(0.75)],
    ),
    "aligned": ({"align_y": True, "angle": 1, "initial_velocity": 1e-4}, {}, [mf.Rotation(-math.pi / 2)]),
    "scaled": (
        {"scale": 2, "scale_curve": mf.Ramp([1, 0]), "scale_x_curve": mf.Ramp([2]), "scale_y_curve": mf.Ramp([0, 3])},
        {},
        [mf.Scale((2, 1.5))],
    ),
    "tinted": (
        {"color": (1, 0.5, 1), "color_ramp": mf.Gradient([(1, 1, 0, 1), (1, 1, 1, 0)], times=[0.25, 0.75])},
        {},
        [mf.CanvasItem(modulate=(1, 0.5, 0.5, 0.5), **SMOOTH)],
    ),
    "a region": ({"region": (4, 2, 10, 8)}, {"region": (4, 2, 10, 8)}, []),
    "a frame": (
        {"hframes": 3, "vframes": 2, "anim_speed": 1, "anim_offset": 0.2},
        {"hframes": 3, "vframes": 2, "frame": 4},
        [],
    ),
    "the last frame": ({"hframes": 3, "anim_speed": 3}, {"hframes": 3, "frame": 2}, []),
    "a looped frame": ({"hframes": 3, "anim_speed": 3, "anim_loop": True}, {"hframes": 3, "frame": 1}, []),
}


@pytest.mark.parametrize("name", LOOKS)
def test_a_particle_looks_like_a_sprite(name):
    settings, sprite, more = LOOKS[name]
    ours, theirs = mf.World(**SMOOTH), mf.World(**SMOOTH)
    one_particle(ours, SHEET, **settings)
    ours.step(dt=0.5)
    theirs.spawn(mf.Position((32, 32)), mf.Sprite(SHEET, **sprite), *more)
    assert picture(theirs).any()
    assert (difference(picture(ours), picture(theirs)) > 3).sum() <= 2


def test_local_particles_take_the_transform_material_and_light_of_their_entity():
    pictures = []
    for is_particle in (True, False):
        world = mf.World(**SMOOTH)
        material = mf.Material("fn fragment(pixel: Pixel) -> vec4f { return pixel.color.bgra; }")
        more = mf.Rotation(0.5), mf.Scale((2, 1)), mf.CanvasItem(material=material, modulate=(1, 0.5, 1, 1))
        world.viewport.ambient = (0.5, 1, 1)
        if is_particle:
            one_particle(world, SHEET, *more, local_coords=True)
        else:
            world.spawn(mf.Position((32, 32)), mf.Sprite(SHEET), *more)
        pictures.append(picture(world))
    assert (difference(*pictures) > 3).sum() <= 2


def test_hue_turns_from_red_to_green_and_leaves_grey():
    world = mf.World()
    one_particle(world, None, at=(8, 8), scale=4, color=(1, 0, 0), hue_variation=1 / 3)
    one_particle(world, None, at=(24, 8), scale=4, color=(0.4, 0.4, 0.4), hue_variation=1 / 3)
    assert np.argmax(pixel(picture(world), 8, 8)[:3]) == 1
    assert pixel(picture(world), 24, 8) == (102, 102, 102, 255)


def test_the_gpu_agrees_on_each_particles_point_and_lifetime():
    world = mf.World()
    points = mf.EmissionPoints([(8, 8), (24, 8), (40, 8)], colors=[(1, 0, 0), (0, 1, 0), (0, 0, 1)])
    world.get(one_particle(world, None, at=(0, 0), scale=4, emission_points=points), mf.Particles).burst(50)
    assert [pixel(picture(world), x, 8) for x in (8, 24, 40)] == [RED, GREEN, BLUE]

    renderer = mf.Renderer(SIZE)
    for seed in (1, 2, 3):
        world = mf.World()
        fade = mf.Gradient([(0, 0, 0), (1, 1, 1)])
        entity = one_particle(world, None, scale=4, lifetime_randomness=0.8, color_ramp=fade, seed=seed)
        world.step(10)
        life = pixel(renderer.render(world), 32, 32)[0] / 255
        while world.get(entity, mf.Particles).alive:
            world.step()
        assert 10 / life == pytest.approx(world.tick - 0.5, abs=1.2)


@pytest.mark.parametrize(("oldest_on_top", "expected"), [(False, RED), (True, BLUE)])
def test_particles_are_drawn_in_order_of_age(oldest_on_top, expected):
    world = mf.World()
    step = mf.Gradient([(1, 0, 0), (0, 0, 1)], times=[0.2, 0.2])
    entity = one_particle(world, None, scale=4, color_ramp=step, oldest_on_top=oldest_on_top)
    world.step(30)
    world.get(entity, mf.Particles).burst(1)
    assert pixel(picture(world), 32, 32) == expected


@pytest.mark.parametrize("crowd", [0, 2000])  # among many entities, the draw list is patched
def test_a_renderer_follows_emitters_as_they_come_change_and_go(crowd):
    world = mf.World()
    renderer = mf.Renderer(SIZE)
    world.spawn_batch(crowd, mf.Sprite(SHEET), mf.Position((500, 500)))
    world.spawn(mf.Position((32, 32)), mf.Sprite(plain(BLUE, 4, 4)), mf.CanvasItem(z_index=1))

    def seen():
        for _ in range(3):
            shown = renderer.render(world)
        return [pixel(shown, x, 32) for x in (8, 27, 32)]

    assert seen() == [CLEAR, CLEAR, BLUE]
    first = one_particle(world, plain(GREEN), at=(8, 32), lifetime=0.1)
    second = one_particle(world, plain(RED))
    assert seen() == [GREEN, RED, BLUE]
    world.step(10)
    assert seen() == [CLEAR, RED, BLUE]
    world.set(second, mf.Particles, texture=plain(GREEN))
    world.set(second, mf.CanvasItem, z_index=2)
    world.get(first, mf.Particles).burst(1)
    assert seen() == [GREEN, GREEN, GREEN]
    world.set(first, mf.CanvasItem, visible=False)
    assert seen() == [CLEAR, GREEN, GREEN]
    world.despawn(second)
    assert seen() == [CLEAR, CLEAR, BLUE]


def test_an_emitter_is_one_draw_of_what_is_in_view_and_a_still_one_uploads_nothing():
    world = mf.World()
    renderer = mf.Renderer(SIZE)
    entity = one_particle(world, plain(RED), at=(-500, 0), scale_curve=mf.Ramp([4, 1]))
    renderer.render(world)
    assert renderer.stats.draw_calls == 0
    world.get(entity, mf.Particles).burst(100, at=[(-30, 32), (900, 0), (60, 32)])
    assert pixel(renderer.render(world), 1, 32) == RED
    assert renderer.stats.particles_drawn == 200
    assert renderer.stats.draw_calls == 1
    renderer.render(world)
    assert renderer.stats.bytes_uploaded == 0


def test_particles_far_out_are_drawn_where_they_are():
    world = mf.World()
    world.spawn(mf.Position((1e9, 1e9)), mf.Camera())
    one_particle(world, plain(RED, 2, 2), at=(1e9 + 5, 1e9))
    assert np.argwhere(picture(world)[..., 3]).tolist() == [[31, 36], [31, 37], [32, 36], [32, 37]]


def test_between_two_ticks_a_particle_is_drawn_between_its_places():
    world = mf.World()
    one_particle(world, plain(RED, 2, 2), at=(0, 32), initial_velocity=1200)
    world.step(2)
    renderer = ViewportRenderer()
    target = renderer.device.texture((*SIZE, 1), "rgba8unorm", "RENDER_ATTACHMENT | COPY_SRC")
    renderer.draw(world, target, (0, 0, 0, 0), Positions.now(store_of(world))._replace(blend=0.25))
    data = renderer.device.queue.read_texture({"texture": target}, {"bytes_per_row": 4 * SIZE[0]}, (*SIZE, 1))
    assert np.frombuffer(data, np.uint8).reshape(*SIZE, 4)[32, :, 3].nonzero()[0].tolist() == [24, 25]


def test_aligned_particles_point_along_their_motion_all_the_way_round():
    ours, theirs = mf.World(**SMOOTH), mf.World(**SMOOTH)
    needle = noise(2, 4, 12)
    for number in range(16):
        at = 8 + number % 4 * 16, 8 + number // 4 * 16
        angle = number * math.tau / 16
        one_particle(
            ours, needle, at=at, align_y=True, initial_velocity=9, direction=(-math.sin(angle), math.cos(angle))
        )
        theirs.spawn(mf.Position(at), mf.Sprite(needle), mf.Rotation(angle))
    assert (difference(picture(ours), picture(theirs)) > 8).sum() <= 8


def test_a_standing_draw_list_draws_as_many_particles_as_there_are_now():
    world = mf.World()
    renderer = mf.Renderer(SIZE)
    entity = one_particle(world, plain(RED, 2, 2))
    for count in range(1, 5):
        assert renderer.render(world)[..., 3].astype(bool).sum() == 4 * count
        world.get(entity, mf.Particles).burst(1, at=(4 * count, 4))


@pytest.mark.parametrize(("local_coords", "align_y"), [(False, False), (True, False), (False, True)])
def test_picking_and_extents_agree_with_the_picture(local_coords, align_y):
    world = mf.World()
    looks = {"angle": (0, 3), "angular_velocity": (-2, 2), "scale": (0.5, 2), "scale_y_curve": mf.Ramp([1, 0.2])}
    motion = {"spread": math.pi, "initial_velocity": (10, 30), "local_coords": local_coords, "align_y": align_y}
    entity = one_particle(world, plain(RED, 4, 10), mf.Rotation(math.pi / 2), **looks, **motion)
    assert world.items_at((32, 32)).tolist() == [entity]
    world.get(entity, mf.Particles).burst(7)
    world.step(30)
    extent_of(world)
    world.set(entity, mf.Position, xy=(30, 35))
    drawn = picture(world)[..., 3] > 0
    picked = np.array([[len(world.items_at((x + 0.5, y + 0.5))) for x in range(64)] for y in range(64)], bool)
    assert drawn.sum() > 100
    assert (drawn != picked).sum() <= 3
    rows, columns = drawn.nonzero()
    left, top, width, height = extent_of(world)
    assert (left, top) == pytest.approx((columns.min(), rows.min()), abs=2)
    assert (left + width, top + height) == pytest.approx((columns.max() + 1, rows.max() + 1), abs=2)
    assert world.items_in_rect((left, top, width, height)).tolist() == [entity]
    assert world.items_in_rect((left + 2, top, width, height)).tolist() == []


def test_hidden_and_despawned_emitters_are_not_picked():
    world = mf.World()
    hidden, gone, shown = (one_particle(world, plain(RED)) for _ in range(3))
    world.set(hidden, mf.CanvasItem, visible=False)
    world.despawn(gone)
    assert world.items_at((33, 33)).tolist() == [shown]
