"""Godot's emitters, curves and gradients."""

import base64
import math

import numpy as np
import pytest
from godot_kit import SHEET_LINK, omissions_of, write_scene

import mainframe_ecs as mf

RESOURCES = """
[sub_resource type="Curve" id="hump"]
_data = [Vector2(0, 0), 0.0, 4.0, 0, 0, Vector2(1, 0), -4.0, 0.0, 0, 0]
point_count = 2
[sub_resource type="Curve" id="fall"]
_limits = [-1.0, 1.0, 0.0, 1.0]
_data = [Vector2(0, 1), 0.0, -2.0, 0, 1, Vector2(1, -1), -2.0, 0.0, 1, 0]
[sub_resource type="CurveTexture" id="hump_texture"]
curve = SubResource("hump")
[sub_resource type="CurveXYZTexture" id="axes"]
curve_y = SubResource("fall")
[sub_resource type="Gradient" id="steps"]
interpolation_mode = 1
offsets = PackedFloat32Array(0.5, 0)
colors = PackedColorArray(0, 0, 1, 1, 1, 0, 0, 1)
[sub_resource type="GradientTexture1D" id="steps_texture"]
gradient = SubResource("steps")
[sub_resource type="CanvasItemMaterial" id="flipbook"]
blend_mode = 1
particles_animation = true
particles_anim_h_frames = 2
particles_anim_v_frames = 1
particles_anim_loop = true
[sub_resource type="AtlasTexture" id="half"]
atlas = ExtResource("sheet")
region = Rect2(16, 0, 16, 16)
"""
RED, BLUE = (1, 0, 0, 1), (0, 0, 1, 1)


def on_cpu(files, props):
    return write_scene(files, f'[node name="Sparks" type="CPUParticles2D"]\n{props}', SHEET_LINK + RESOURCES)


def on_gpu(files, material, props="", more=""):
    head = f'{SHEET_LINK}{RESOURCES}{more}[sub_resource type="ParticleProcessMaterial" id="process"]\n{material}\n'
    node = '[node name="Sparks" type="GPUParticles2D"]\nprocess_material = SubResource("process")\n'
    return write_scene(files, node + props, head)


def particles_in(path):
    return mf.load(path).get(mf.Particles)


def test_godots_defaults_are_ours(files):
    assert repr(particles_in(on_cpu(files, ""))) == repr(mf.Particles())


def test_an_emitter_on_the_cpu_comes_in_our_units(files):
    props = """amount = 30
        lifetime = 2.0
        one_shot = true
        texture = SubResource("half")
        material = SubResource("flipbook")
        emission_shape = 3
        emission_rect_extents = Vector2(4, 5)
        emission_sphere_radius = 9.0
        spread = 90.0
        angle_max = 180.0
        orbit_velocity_min = 0.5
        orbit_velocity_max = 1.0
        scale_amount_min = 3.0
        scale_amount_curve = SubResource("fall")
        damping_curve = SubResource("hump")
        color_ramp = SubResource("steps")
        use_fixed_seed = true
        seed = 5
        fixed_fps = 30"""
    particles = particles_in(on_cpu(files, props))
    assert (particles.amount, particles.lifetime, particles.one_shot, particles.seed) == (30, 2, True, 5)
    assert particles.region.tolist() == [16, 0, 16, 16]
    assert (particles.hframes, particles.anim_loop) == (2, True)
    assert particles.emission_extents.tolist() == [4, 5]
    assert particles.emission_radius == 0
    assert particles.spread == math.pi / 2
    assert particles.angle.tolist() == [-math.pi, 0]
    assert particles.orbit_velocity.tolist() == [-math.tau, -math.pi]
    assert particles.scale.tolist() == [3, 3]
    assert np.interp([0.25, 0.5, 0.75], particles.scale_curve.times, particles.scale_curve.values).tolist() == [
        0.5,
        0,
        0,
    ]
    assert particles.color_ramp == mf.Gradient([RED, RED, BLUE], times=[0, 0.5, 0.5])
    times = np.array(particles.damping_curve.times)
    assert len(times) > 8
    assert particles.damping_curve.values == pytest.approx(4 * times * (1 - times))  # the parabola of those slopes


def test_an_emitter_on_the_gpu_reads_its_material(files):
    material = """particle_flag_disable_z = true
        emission_shape = 6
        emission_shape_offset = Vector3(1, 2, 0)
        emission_shape_scale = Vector3(2, 2, 1)
        emission_ring_axis = Vector3(0, 0, 1)
        emission_ring_height = 1.0
        emission_ring_radius = 10.0
        emission_ring_inner_radius = 4.0
        direction = Vector3(0, -1, 0)
        gravity = Vector3(0, 50, 0)
        angular_velocity_min = -90.0
        scale_curve = SubResource("axes")
        color_ramp = SubResource("steps_texture")
        alpha_curve = SubResource("hump_texture")
        turbulence_noise_strength = 3.0"""
    particles = particles_in(on_gpu(files, material, "amount = 100\namount_ratio = 0.25\ndraw_order = 2"))
    assert particles.amount == 25
    assert particles.oldest_on_top
    assert (particles.emission_radius, particles.emission_inner_radius) == (20, 8)
    assert particles.emission_offset.tolist() == [1, 2]
    assert particles.direction.tolist() == [0, -1]
    assert particles.gravity.tolist() == [0, 50]
    assert particles.angular_velocity.tolist() == [0, math.pi / 2]
    assert particles.scale_y_curve == mf.Ramp([1, -1], times=[0, 1])
    colors = dict(zip(particles.color_ramp.times, particles.color_ramp.colors, strict=True))
    assert colors[0.25] == (1, 0, 0, 0.75)
    assert colors[0.75] == (0, 0, 1, 0.75)


def test_a_new_material_falls_as_it_does_in_2d(files):
    assert particles_in(on_gpu(files, "")).gravity.tolist() == [0, 98]


@pytest.mark.parametrize("as_text", [False, True])
def test_emission_points_come_from_arrays_and_from_images(files, as_text):
    content = np.array([1, 2, 3, 4, 0, 0], "<f4").tobytes()
    data = f'"{base64.b64encode(content).decode()}"' if as_text else ", ".join(map(str, content))
    image = f"""[sub_resource type="Image" id="image"]
        data = {{"data": PackedByteArray({data}), "format": "RGFloat", "height": 1, "width": 3}}
        [sub_resource type="ImageTexture" id="points"]
        image = SubResource("image")\n"""
    material = 'emission_shape = 4\nemission_point_count = 2\nemission_point_texture = SubResource("points")'
    assert particles_in(on_gpu(files, material, more=image)).emission_points.points == ((1, 2), (3, 4))
    arrays = """emission_shape = 5
        emission_points = PackedVector2Array(1, 2)
        emission_normals = PackedVector2Array(0, 1)
        emission_colors = PackedColorArray(1, 0, 0, 1)"""
    points = particles_in(on_cpu(files, arrays)).emission_points
    assert (points.points, points.normals, points.colors) == (((1, 2),), ((0, 1),), (RED,))


def test_what_has_no_counterpart_is_named(files):
    material = "turbulence_enabled = true\ncollision_mode = 1\nsub_emitter_mode = 2\nradial_velocity_max = 5.0"
    scene, omissions = omissions_of(on_gpu(files, material, "trail_enabled = true\ninterp_to_end = 0.5"))
    assert scene.get(mf.Particles).emitting
    assert set(omissions) == {
        *("particles' turbulence", "particles' collisions", "particles' trails", "sub-emitters"),
        *("'radial_velocity_max' of ParticleProcessMaterial", "'interp_to_end' of GPUParticles2D"),
    }


def test_an_emitter_that_a_shader_moves_is_named_and_silent(files):
    node = '[node name="Rain" type="GPUParticles2D"]\nprocess_material = SubResource("own")'
    scene, omissions = omissions_of(write_scene(files, node, '[sub_resource type="ShaderMaterial" id="own"]'))
    assert not scene.get(mf.Particles).emitting
    assert list(omissions) == ["the motion of the particles 'Rain', which is in a ShaderMaterial"]
