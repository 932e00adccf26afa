"""Godot's joints, rays, notifiers and audio players do here what its rules say."""

import math
import wave

import numpy as np
import pytest
from godot_kit import omissions_of, write_scene

import mainframe_ecs as mf

BALL = '[sub_resource type="CircleShape2D" id="ball"]\nradius = 25.0\n'
RIG = """[node name="Rig" type="Node2D"]
position = Vector2(100, 50)
[node name="Post" type="StaticBody2D" parent="."]
position = Vector2(-30, 9)
rotation = 1.0
scale = Vector2(2, 2)
unique_name_in_owner = true
[node name="Bob" type="RigidBody2D" parent="."]
position = Vector2(30, 40)
rotation = -0.5
mass = 2.0
linear_damp_mode = 1
angular_damp_mode = 1
[node name="Shape" type="CollisionShape2D" parent="Bob"]
shape = SubResource("ball")
"""
ENDS = 'node_a = NodePath("%Post")\nnode_b = NodePath("../Bob")\n'
CHIME = '[ext_resource type="AudioStream" path="res://chime.wav" id="chime"]\n'


def rig(files, kind, props):
    return write_scene(files, f'{RIG}[node name="Joint" type="{kind}" parent="."]\n{props}', BALL)


def path_of_bob(world, ticks):
    bob = world.find("Bob")
    return np.array([(world.step(), world.global_position(bob) - (100, 50))[1] for _ in range(ticks)])


def test_a_pin_holds_at_its_own_place_within_its_limits(world, files):
    limits = "angular_limit_enabled = true\nangular_limit_lower = -0.1\nangular_limit_upper = 0.3"
    world.instantiate(mf.load(rig(files, "PinJoint2D", ENDS + limits)))
    path = path_of_bob(world, 60)
    assert np.hypot(*path.T) == pytest.approx(50, abs=0.3)
    assert math.atan2(*path[-1, ::-1]) - math.atan2(40, 30) == pytest.approx(0.3, abs=0.04)


def test_each_instance_has_its_own_bodies_and_a_motor_turns_b_clockwise(world, files):
    rig(files, "PinJoint2D", f"{ENDS}motor_enabled = true\nmotor_target_velocity = 2.0").rename(
        files / "godot/rig.tscn"
    )
    rigs = [f'[node name="R{x}" parent="." instance=ExtResource(1)]\nposition = Vector2({x}, 0)' for x in (0, 500)]
    head = '[ext_resource path="res://rig.tscn" id=1]'
    world.instantiate(mf.load(write_scene(files, "\n".join(['[node name="Two" type="Node2D"]', *rigs]), head)))
    world.step(20)
    for name in ("R0", "R500"):
        assert world.get(world.find(f"{name}/Joint"), mf.PinJoint).base == world.find(f"{name}/Post")
        assert world.get(world.find(f"{name}/Bob"), mf.RigidBody).angular_velocity == pytest.approx(2, rel=0.02)


def test_a_groove_runs_along_its_own_y_axis_to_its_length(world, files):
    groove = f"rotation = {-math.atan2(3, 4)}\nlength = 80.0\ninitial_offset = 50.0"
    world.instantiate(mf.load(rig(files, "GrooveJoint2D", ENDS + groove)))
    path = path_of_bob(world, 60)
    assert path[:, 0] / path[:, 1] == pytest.approx(0.75, abs=0.01)
    assert path[-1] == pytest.approx((48, 64), abs=0.3)


def test_a_spring_follows_hookes_law_with_godots_stiffness_and_damping(files):
    world = mf.World(tick_rate=600)
    spring = "position = Vector2(30, 0)\nlength = 40.0\nrest_length = 30.0\nstiffness = 200.0\ndamping = 8.0"
    world.instantiate(mf.load(rig(files, "DampedSpringJoint2D", ENDS + spring)))
    times = np.arange(1, 401) / 600
    decay = 8 / (2 * 2)
    omega = math.sqrt(200 / 2 - decay**2)
    rest = 30 + 2 * 980 / 200
    world.set(world.find("Bob"), mf.RigidBody, velocity=(0, 100))
    swing = (40 - rest) * np.cos(omega * times) + (100 + decay * (40 - rest)) / omega * np.sin(omega * times)
    assert path_of_bob(world, 400)[:, 1] == pytest.approx(rest + np.exp(-decay * times) * swing, abs=0.2)


@pytest.mark.parametrize("other", ["", "../Bob", "../Nobody", "../../..", "/root/Main/Post", "../Bob/Shape"])
def test_a_joint_without_two_bodies_is_disabled_and_named(world, files, other):
    props = f'node_a = NodePath("{other}")\nnode_b = NodePath("../Bob")\nsoftness = 2.0'
    scene, omissions = omissions_of(rig(files, "PinJoint2D", props))
    assert list(omissions) == [
        "'softness' of PinJoint2D",
        "joints that do not name two bodies in the scene, which are disabled",
    ]
    world.instantiate(scene)
    assert path_of_bob(world, 30)[-1, 1] > 150


def test_a_joint_past_our_limits_is_named(files):
    _, omissions = omissions_of(rig(files, "DampedSpringJoint2D", f"{ENDS}stiffness = 1e12"))
    assert "the DampedSpringJoint2D 'Joint' (SpringJoint.frequency is" in next(iter(omissions))


def test_rays_and_notifiers(world, files):
    nodes = """[node name="Ray" type="RayCast2D" parent="."]
position = Vector2(30, 0)
[node name="Deaf" type="RayCast2D" parent="."]
target_position = Vector2(60, 80)
collision_mask = 2
[node name="Near" type="VisibleOnScreenNotifier2D" parent="."]
[node name="Far" type="VisibleOnScreenEnabler2D" parent="."]
rect = Rect2(-300, 0, 150, 10)
enable_mode = 1
"""
    scene, omissions = omissions_of(write_scene(files, RIG + nodes, BALL))
    assert list(omissions) == ["the enabling by a VisibleOnScreenEnabler2D, which only notifies here"]
    world.instantiate(scene)
    world.step()
    assert [world.get(world.find(name), mf.RayCast).hit for name in ("Ray", "Deaf")] == [world.find("Bob"), 0]
    assert world.events(mf.ScreenEntered).entity.tolist() == [world.find("Near")]


def write_chime(files, settings=""):
    with wave.open(str(files / "godot/chime.wav"), "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes(np.full(4410, 9000, np.int16).tobytes())
    (files / "godot/chime.wav.import").write_text(f"[params]\n{settings}")


def test_players_start_with_autoplay_and_keep_their_settings(world, files):
    write_chime(files, "edit/loop_mode=2")
    nodes = """[node name="Hall" type="Node2D"]
[node name="Ear" type="AudioListener2D" parent="."]
current = true
[node name="Music" type="AudioStreamPlayer" parent="."]
stream = ExtResource("chime")
volume_db = -20.0
autoplay = true
bus = &"Music"
[node name="Bell" type="AudioStreamPlayer2D" parent="."]
position = Vector2(320, 0)
stream = ExtResource("chime")
pitch_scale = 1.5
autoplay = true
max_distance = 640.0
attenuation = 2.0
parameters/looping = false
[node name="Later" type="AudioStreamPlayer2D" parent="."]
stream = ExtResource("chime")
"""
    world.instantiate(mf.load(write_scene(files, nodes, CHIME)))
    world.step()
    bell, music = sorted(world.audio.played, key=lambda voice: voice.group)
    assert (music.group, music.loop, music.volume, music.pan) == ("music", True, pytest.approx(0.1), 0)
    assert (bell.group, bell.loop, bell.volume, bell.pitch) == ("master", False, 0.25, 1.5)
    assert bell.pan == 320 / 1280 * 0.5
    assert bell.sound is music.sound


@pytest.mark.parametrize(
    ("stream", "warning", "has_sound"),
    [
        ('ExtResource("gone")', "the sound 'res://gone.ogg' (there is no file", False),
        ('ExtResource("noise")', "cannot be read as a sound", False),
        ('SubResource("synth")', "AudioStreamGenerator", False),
        ('SubResource("any")', "the randomness of an AudioStreamRandomizer", True),
        ('ExtResource("chime")\nmax_polyphony = 4', "'max_polyphony' of AudioStreamPlayer", True),
    ],
)
def test_what_a_player_cannot_do_is_named(files, stream, warning, has_sound):
    write_chime(files)
    (files / "godot/noise.mp3").write_text("not a sound")
    head = f"""{CHIME}[ext_resource path="res://gone.ogg" id="gone"]
[ext_resource path="res://noise.mp3" id="noise"]
[sub_resource type="AudioStreamGenerator" id="synth"]
[sub_resource type="AudioStreamRandomizer" id="any"]
stream_0/stream = ExtResource("chime")
"""
    body = f'[node name="Voice" type="AudioStreamPlayer"]\nstream = {stream}'
    scene, omissions = omissions_of(write_scene(files, body, head))
    (message,) = omissions
    assert warning in message
    assert (scene.get(mf.SoundPlayer).sound is not None) == has_sound
