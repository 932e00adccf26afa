"""Godot's animation players and paths do here what its documentation says."""

import math
import wave

import numpy as np
import pytest
from godot_kit import SHEET_LINK, omissions_of, write_scene

import mainframe_ecs as mf

BOX = '[sub_resource type="RectangleShape2D" id="box"]\n'
CHIME = '[ext_resource type="AudioStream" path="res://chime.wav" id="chime"]\n'
# Right by 30, and then down by 40.
BEND = """[sub_resource type="Curve2D" id="bend"]
_data = {"points": PackedVector2Array(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 30, 0, 0, 0, 0, 0, 30, 40)}
point_count = 3
"""


def node(name, kind, props="", parent="."):
    return f'[node name="{name}" type="{kind}" parent="{parent}"]\n{props}\n'


def track(path, keys, kind="value", **settings):
    return {"type": f'"{kind}"', "imported": "false", "path": f'NodePath("{path}")', "keys": f"{{{keys}}}"} | settings


def values(path, times, values, *, update=0, transitions=None, **settings):
    eases = transitions or ", ".join("1" * len(times.split(",")))
    keys = f'"times": PackedFloat32Array({times}), "transitions": PackedFloat32Array({eases}), "update": {update}'
    return track(path, f'{keys}, "values": [{values}]', **settings)


def resources(tracks, settings="", name="go"):
    lines = [f"tracks/{at}/{key} = {value}" for at, each in enumerate(tracks) for key, value in each.items()]
    return "\n".join(
        [
            f'[sub_resource type="Animation" id="{name}"]\n{settings}',
            *lines,
            f'[sub_resource type="AnimationLibrary" id="{name}s"]\n_data = {{&"{name}": SubResource("{name}")}}\n',
        ]
    )


def animated(files, nodes, *tracks, head="", settings="", player='autoplay = &"go"', name="own.tscn"):
    playing = node("Player", "AnimationPlayer", f'libraries/ = SubResource("gos")\n{player}')
    body = f'[node name="Root" type="Node2D"]\n{nodes}{playing}'
    return write_scene(files, body, head + resources(tracks, settings), name)


def after(world, seconds, name, kind):
    world.step(dt=seconds)
    return world.get(world.find(name), kind)


@pytest.fixture
def chime(files):
    with wave.open(str(files / "godot/chime.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(32_000))


def test_a_transform_and_a_colour_play_by_themselves(world, files):
    path = animated(
        files,
        node("Arm", "Node2D", "position = Vector2(1, 7)"),
        values("Arm:position:x", "0, 2", "0.0, 80.0", transitions="2, 1"),
        values("Arm:rotation_degrees", "0, 2", "0.0, 720.0"),
        values("Arm:scale", "0, 1", "Vector2(1, 1), Vector2(3, 5)", interp=0),
        values("Arm:modulate:a", "0, 1", "1.0, 0.0"),
        values("Arm:visible", "0, 1", "true, false", update=1),
        values("Arm:z_index", "0", "5", enabled="false"),
        settings="length = 2.0\nstep = 0.1",
    )
    world.instantiate(mf.load(path))
    assert after(world, 0.5, "Arm", mf.Position).xy.tolist() == [80 / 16, 7]
    assert after(world, 0, "Arm", mf.Rotation).angle == pytest.approx(math.pi)
    assert after(world, 0, "Arm", mf.Scale).xy.tolist() == [1, 1]
    item = after(world, 0, "Arm", mf.CanvasItem)
    assert item.modulate.tolist() == [1, 1, 1, 0.5]
    assert item.visible
    assert item.z_index == 0
    assert after(world, 0.5, "Arm", mf.Scale).xy.tolist() == [3, 5]
    assert not item.visible


@pytest.mark.parametrize(
    ("settings", "options", "seconds", "angle"),
    [
        ("", {}, 0.25, 3),
        ("", {"interp": 3}, 0.25, (6 - math.tau) / 2),
        ("loop_mode = 1", {}, 0.875, 1.5),
        ("loop_mode = 1", {"loop_wrap": "false"}, 0.875, 6),
        ("loop_mode = 2", {}, 1.875, 1.5),
        ("", {"interp": 2}, 0.125, 6 * (3 / 16 - 2 / 64)),  # with level ends, the cubic is a smoothstep
    ],
)
def test_interpolations_and_loops(world, files, settings, options, seconds, angle):
    world.instantiate(
        mf.load(animated(files, "", values(".:rotation", "0, 0.5", "0, 6", **options), settings=settings))
    )
    assert after(world, seconds, "Root", mf.Rotation).angle == pytest.approx(angle)


def test_a_key_that_float32_puts_past_the_end_is_played(world, files):
    world.instantiate(mf.load(animated(files, "", values(".:rotation", "0, 0.3000001", "0, 2"), settings="length=0.3")))
    assert after(world, 1, "Root", mf.Rotation).angle == 2


def test_a_bezier_track_follows_its_handles(world, files):
    keys = '"points": PackedFloat32Array(0, 0, 0, 0.25, 100, 40, -0.5, 0, 0, 0), "times": PackedFloat32Array(0, 1)'
    world.instantiate(mf.load(animated(files, "", track(".:position:y", keys, "bezier"))))
    player = world.get(world.find("Player"), mf.AnimationPlayer)
    for t in (0.1, 0.37, 0.8, 1):
        weights = np.array([(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3])
        player.seek(weights @ (0, 0.25, 0.5, 1))
        assert world.global_position(world.find("Root"))[1] == pytest.approx(weights @ (0, 100, 40, 40), abs=0.1)


def test_a_sprite_that_has_no_texture_or_a_part_of_one_shows_each_key_whole(world, files):
    part = '[sub_resource type="AtlasTexture" id="part"]\natlas = ExtResource("sheet")\nregion = Rect2(2, 2, 8, 4)\n'
    nodes = node("Bare", "Sprite2D", "hframes = 2") + node("Cut", "Sprite2D", 'texture = SubResource("part")')
    path = animated(
        files,
        nodes,
        values("Bare:frame_coords", "0", "Vector2i(1, 0)", update=1),
        values("Bare:texture", "0", 'SubResource("part")', update=1),
        values("Cut:texture", "0.5", 'ExtResource("sheet")', update=1),
        head=SHEET_LINK + part,
    )
    world.instantiate(mf.load(path))
    bare = after(world, 0.1, "Bare", mf.Sprite)
    assert bare.frame == 1
    assert tuple(bare.get_rect()[2:]) == (4, 4)
    assert tuple(after(world, 0, "Cut", mf.Sprite).get_rect()[2:]) == (8, 4)
    assert tuple(after(world, 0.5, "Cut", mf.Sprite).get_rect()[2:]) == mf.load(files / "godot/art/sheet.png").size


def test_a_hit_box_is_switched_by_its_shape_or_its_monitoring(world, files):
    shape = node("Shape", "CollisionShape2D", 'shape = SubResource("box")\ndisabled = true', "Sword")
    path = animated(
        files,
        node("Sword", "Area2D", "collision_mask = 6") + shape,
        values("Sword/Shape:disabled", "0.25", "false", update=1),
        values("Sword:monitoring", "0, 0.5", "false, true", update=1),
        head=BOX,
    )
    world.instantiate(mf.load(path))
    collider = after(world, 0.1, "Sword", mf.Collider)
    assert not collider.enabled
    assert collider.mask == 0
    world.step(dt=0.5)
    assert collider.enabled
    assert collider.mask == 6


def test_a_control_slides_and_its_text_is_revealed(world, files):
    label = node("Title", "Label", 'offset_right = 200.0\noffset_bottom = 50.0\ntext = "Game over!"')
    tracks = (
        values("Title:position", "0, 1", "Vector2(0, -60), Vector2(20, 40)"),
        values("Title:visible_ratio", "0, 1", "0, 1"),
    )
    world.instantiate(mf.load(animated(files, node("Hud", "CanvasLayer") + label, *tracks)))
    rect = after(world, 0.5, "Title", mf.ui.Rect)
    assert rect.position.tolist() == [10, -10]
    assert rect.size.tolist() == [200, 50]
    assert after(world, 0, "Title", mf.ui.Label).visible_characters == 5


def test_calls_come_as_events_and_the_warning_says_so(world, files):
    keys = '"times": PackedFloat32Array(0.5), "values": [{"args": [3, "bat"], "method": &"spawn"}]'
    nodes = node("Deep", "Node2D") + node("Nest", "Node2D", "unique_name_in_owner = true", "Deep")
    scene, omissions = omissions_of(animated(files, nodes, track("%Nest", keys, "method")))
    assert omissions == {"an animation's call of spawn(), which is an AnimationEvent here": 1}
    world.instantiate(scene)
    world.step(60)
    assert world.events(mf.AnimationEvent).tolist() == [(world.find("Player"), "spawn", world.find("Nest"), (3, "bat"))]


@pytest.mark.usefixtures("chime")
def test_an_audio_track_plays_as_its_node_would_and_volume_fades_in_decibels(world, files):
    keys = '"clips": [{"end_offset": 0.0, "stream": ExtResource("chime")}], "times": PackedFloat32Array(0.25)'
    nodes = node("Bell", "AudioStreamPlayer2D", 'bus = &"Bells"\npitch_scale = 2.0\nposition = Vector2(1000, 0)')
    nodes += node("Ear", "AudioListener2D", "current = true") + node("Tune", "AudioStreamPlayer")
    tracks = track("Bell", keys, "audio", use_blend="true"), values("Tune:volume_db", "0, 1", "0.0, -40.0")
    world.instantiate(mf.load(animated(files, nodes, *tracks, head=CHIME)))
    assert after(world, 0.5, "Tune", mf.SoundPlayer).volume == pytest.approx(0.1)
    (voice,) = world.audio.played
    assert voice.group == "bells"
    assert voice.pitch == 2
    assert voice.volume == pytest.approx(0.5)  # half of the way to where it cannot be heard


@pytest.mark.usefixtures("chime")
def test_a_playing_key_starts_a_sound_afresh(world, files):
    nodes = node("Step", "AudioStreamPlayer", 'stream = ExtResource("chime")')
    world.instantiate(mf.load(animated(files, nodes, values("Step:playing", "0, 0.5", "true, true"), head=CHIME)))
    world.step(45)
    assert len(world.audio.played) == 2


def test_one_player_starts_and_stops_another_whose_library_has_a_name(world, files):
    other = node("Other", "AnimationPlayer", 'libraries = {"moves": SubResource("turns")}\nspeed_scale = 2.0')
    keys = '"clips": PackedStringArray("moves/turn", "[stop]"), "times": PackedFloat32Array(0.25, 0.5)'
    head = resources([values(".:rotation", "0, 1", "0, 1")], name="turn")
    world.instantiate(mf.load(animated(files, other, track("Other", keys, "animation"), head=head)))
    world.step(60)
    assert after(world, 0, "Root", mf.Rotation).angle == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("setting", ["active = false", "callback_mode_process = 2"])
def test_a_player_that_godot_would_not_advance_does_not_start(world, files, setting):
    world.instantiate(mf.load(animated(files, "", player=f'autoplay = "go"\n{setting}')))
    assert not after(world, 0.1, "Player", mf.AnimationPlayer).playing


def test_a_follower_is_placed_along_its_parents_curve(world, files):
    nodes = node("Track", "Path2D", 'curve = SubResource("bend")\nposition = Vector2(100, 0)')
    nodes += node("Cart", "PathFollow2D", "progress = 120.0\nv_offset = 2.0", "Track")
    nodes += node("Stopped", "PathFollow2D", "progress = 120.0\nloop = false\nrotates = false", "Track")
    world.instantiate(mf.load(animated(files, nodes, head=BEND)))
    assert after(world, 0, "Cart", mf.Rotation).angle == pytest.approx(math.pi / 2)
    assert world.global_position(world.find("Cart")) == pytest.approx((128, 20))
    assert world.global_position(world.find("Stopped")) == pytest.approx((130, 40))
    assert after(world, 0, "Track", mf.MapObject).properties["curve"].length == 70


def test_instances_share_a_library_unless_their_curves_differ_and_survive_saving(world, files):
    nodes = node("Track", "Path2D", 'curve = SubResource("bend")') + node("Cart", "PathFollow2D", "", "Track")
    animated(files, nodes, values("Track/Cart:progress_ratio", "0, 1", "0.0, 1.0"), head=BEND, name="lift.tscn")
    lifts = [f'[node name="{name}" parent="." instance=ExtResource(1)]\n' for name in "ABC"]
    override = '[node name="Track" parent="C"]\ncurve = SubResource("bend")'
    body = f'[node name="Level" type="Node2D"]\n{"".join(lifts)}{override}'
    head = '[ext_resource path="res://lift.tscn" id=1]\n' + BEND.replace("30, 40", "30, 170")
    mf.save(mf.load(write_scene(files, body, head)), files / "level.mscene")
    world.instantiate(mf.load(files / "level.mscene"))
    a, b, c = (after(world, 0, f"{name}/Player", mf.AnimationPlayer).library for name in "ABC")
    assert a is b
    assert a is not c
    assert after(world, 0.5, "B/Track/Cart", mf.Position).xy == pytest.approx((30, 5))
    assert after(world, 0, "C/Track/Cart", mf.Position).xy == pytest.approx((30, 70))


def test_a_curve_loads_from_its_own_file(files):
    path = files / "godot/bend.tres"
    path.write_text(f'[gd_resource type="Curve2D" format=3]\n[resource]\n{BEND.partition("]")[2]}')
    assert mf.load(path).point_at(50).tolist() == [30, 20]


def test_what_has_no_counterpart_is_named_and_the_rest_plays(world, files):
    shapes = [node(name, "CollisionShape2D", 'shape = SubResource("box")', "Wall") for name in "AB"]
    path = animated(
        files,
        node("Wall", "StaticBody2D") + "".join(shapes),
        values("Gone:position:x", "0", "1"),
        values(".:skew", "0", "1"),
        values("Wall/A:disabled", "0", "true"),
        values("Wall/A:position:x", "0", "1"),
        values("Wall:rotation", "0", "nan"),
        values("Wall:visible", "0, 1", "true, false"),
        values("Wall:scale:x", "1", "2", update=2),
        track("Wall", "", "position_3d"),
        values(".:position:x", "1, 0", "8, 0"),  # in no order
        head=BOX,
        player='autoplay = "go"\nnext/go = &"go"',
    )
    scene, omissions = omissions_of(path)
    assert {each.partition(" (")[0] for each in omissions} == {
        "the animation of 'Gone', which is not in the scene",
        "the animation of 'skew' of Node2D",
        "the animation of 'disabled' of CollisionShape2D",
        "the animation of 'position:x' of CollisionShape2D",
        "the track 'Wall:rotation'",
        "the blending of 'visible' between keys",
        "the capture mode of tracks, for which a player's fade stands here",
        "position_3d tracks",
        "'next/go' of AnimationPlayer",
    }
    world.instantiate(scene)
    assert after(world, 0.5, "Root", mf.Position).xy[0] == 4


@pytest.mark.parametrize(
    "damaged",
    [
        values(".:rotation", "nan", "1"),
        values(".:rotation", "0, 1", "1, 2", transitions="1"),
        values(".:rotation", "0", "1", interp=9),
        track(".:rotation", '"points": PackedFloat32Array(1), "times": PackedFloat32Array(0)', "bezier"),
        track("Player", '"clips": [], "times": PackedFloat32Array(0)', "animation"),
    ],
)
def test_a_damaged_track_is_refused_with_its_place(files, damaged):
    with pytest.raises(mf.FormatError, match="tracks/0/"):
        mf.load(animated(files, "", damaged))
