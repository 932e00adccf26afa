import numpy as np
import pytest
from physics_kit import rubble

import mainframe_ecs as mf


@pytest.mark.parametrize("seed", range(2))
def test_rays_under_a_turning_parent_find_what_the_query_does(world, seed):
    rng = np.random.default_rng(seed)
    rubble(world, seed)
    world.spawn_batch(20, mf.Position(rng.uniform(-130, 130, (20, 2))), mf.Collider(mf.Circle(9), layer=[1, 2] * 10))
    hub = world.spawn(mf.KinematicBody(angular_velocity=9), mf.Collider(mf.Circle(30)), mf.Scale((1.5, -1)))
    casts = mf.RayCast(rng.uniform(-60, 60, (60, 2)), mask=rng.integers(1, 4, 60))
    rays = world.spawn_batch(60, mf.Position(rng.uniform(-99, 99, (60, 2))), casts, parent=hub)
    world.step(3)
    for entity in rays:
        ray = world.get(entity, mf.RayCast)
        end = world.to_global(entity, ray.target)
        hit = world.physics.raycast(world.global_position(entity), end, mask=ray.mask, exclude=hub)
        hit = hit or mf.Hit(0, end, (0, 0), None, 1)
        assert ray.hit == hit.entity
        assert (*ray.point, *ray.normal, ray.fraction) == pytest.approx((*hit.point, *hit.normal, hit.fraction))
        assert (tuple(ray.cell) if ray.on_tile else None) == hit.cell
    assert len(set(world.get(rays, mf.RayCast).hit)) > 2


@pytest.mark.parametrize(
    ("settings", "name", "x"),
    [
        ({}, "Wall", 45),
        ({"areas": True}, "Pond", 25),
        ({"exclude_parent": False}, "Parent", 10),
        ({"hit_from_inside": True}, "Bush", 0),
        ({"enabled": False}, None, 99),
    ],
)
def test_what_a_ray_passes_through(world, settings, name, x):
    def block(name, x, *more, **options):
        return world.spawn(mf.Position((x, 0)), mf.Collider(mf.Box((10, 10))), *more, name=name, **options)

    block("Wall", 50)
    block("Pond", 30, mf.Area())
    block("Bush", 0)
    entity = block("Own", -15, mf.RayCast((99, 0)), parent=block("Parent", 15))
    world.step()
    world.set(entity, mf.RayCast, target=(99, 0), **settings)
    world.step()
    ray = world.get(entity, mf.RayCast)
    assert (world.name(ray.hit) if ray.hit else None) == name
    assert ray.point == pytest.approx((x, 0))


def test_a_ray_is_drawn_as_far_as_it_got(world):
    world.spawn(mf.Position((45, 10)), mf.Collider(mf.Box((10, 10))))
    world.spawn(mf.Position((0, 10.5)), mf.RayCast((64, 0)))
    world.physics.show_shapes = True
    world.step()
    row = mf.Renderer((64, 64)).render(world)[10, :, :3]
    assert (row[1:37] == 255).all()
    assert not row[52:].any()


def test_a_ray_that_ends_nowhere_is_named(world):
    world.spawn(mf.RayCast((1e200, 0)), mf.Scale(1e200), name="Laser")
    with pytest.raises(ValueError, match=r"RayCast of .*Laser.* finite"):
        world.step()
