"""Godot's nodes and resources behave here as its rules say."""

import numpy as np
import pytest
from godot_kit import ATLAS, ONE_CELL, SHEET_LINK, omissions_of, write_scene
from kit import SHEET, opened, pixel

import mainframe_ecs as mf
from mainframe_ecs.formats.reading import LIMITS

SCRIPT = '[ext_resource type="Script" path="res://moth.gd" id="moth"]\n'
KEYHOLE = "PackedVector2Array(-8, -8, 8, -8, 8, 8, 4, 4, 4, -4, -4, -4, -4, 4, 4, 4, 8, 8, -8, 8)"
SUN = 'type="Sprite2D"]\ntexture = ExtResource("sheet")\ncentered = false\n'


def set_project(files, text):
    (files / "godot/project.godot").write_text(text)


def test_an_instance_overrides_both_godots_properties_and_its_scripts(files):
    moth = '[node name="Moth" type="Sprite2D"]\nscript = ExtResource("moth")\nwings = 2\nregion_enabled = "mine"'
    write_scene(files, moth, SCRIPT, "moth.tscn")
    body = '[node name="Moth" instance=ExtResource(1)]\nflip_h = true\nlight_mask = 2\nskew = 1.0\nwings = 4\nlegs = 6'
    scene, omissions = omissions_of(write_scene(files, body, '[ext_resource path="res://moth.tscn" id=1]'))
    assert scene.get(mf.MapObject).properties == {"wings": 4, "legs": 6, "region_enabled": "mine"}
    assert scene.get(mf.CanvasItem).light_mask == 2
    assert list(omissions) == ["scripts", "'skew' of Sprite2D"]


def test_exported_resources_keep_their_values(files):
    resources = """[sub_resource type="CircleShape2D" id="reach"]
    radius = 3.0
    [sub_resource type="Resource" id="pace"]
    script = ExtResource("moth")
    crawl = 37.0
    reach = [SubResource("reach"), ExtResource("sheet")]
    metadata/_custom_type_script = "uid://a"
    """
    body = '[node name="Slug" type="Node"]\nscript = ExtResource("moth")\npace = SubResource("pace")'
    scene, _ = omissions_of(write_scene(files, body, SCRIPT + SHEET_LINK + resources))
    reach = [{"class": "CircleShape2D", "radius": 3}, "res://art/sheet.png"]
    assert scene.get(mf.MapObject).properties == {"pace": {"class": "moth", "crawl": 37, "reach": reach}}
    path = files / "godot/pace.tres"
    path.write_text(f'[gd_resource type="Resource" format=3]\n{SCRIPT}[resource]\nscript = ExtResource("moth")\nn = 1')
    assert mf.load(path) == {"class": "moth", "n": 1}


def test_resources_that_multiply_are_refused(files, monkeypatch):
    head = '[sub_resource type="Resource" id="0"]\n' + "".join(
        f'[sub_resource type="Resource" id="{n}"]\nparts = [{", ".join([f"SubResource({n - 1})"] * 9)}]\n'
        for n in range(1, 12)
    )
    monkeypatch.setitem(LIMITS, "nodes", 1000)
    with pytest.raises(mf.FormatError, match="can be read"):
        mf.load(write_scene(files, '[node name="A" type="Node"]\nmetadata/all = SubResource(11)', head))


@pytest.mark.parametrize("body", ["StaticBody2D", "AnimatableBody2D"])
@pytest.mark.parametrize(
    ("setting", "stops"),
    [
        ("", 1j),
        ("rotation = -1.5707964", 1),
        ("scale = Vector2(1, -1)", -1j),
        ("scale = Vector2(-1, 1)", 1j),
        ("one_way_collision_direction = Vector2(-1, 0)", -1),
        ("rotation = 1.5707964\none_way_collision_direction = Vector2(1, 0)", 1j),
    ],
)
def test_a_one_way_shape_stops_only_what_moves_in_its_direction(files, body, setting, stops):
    nodes = f"""[node name="Gate" type="{body}"]
    [node name="Shape" type="CollisionShape2D" parent="."]
    shape = SubResource(1)
    one_way_collision = true
    {setting}"""
    world = opened(write_scene(files, nodes, '[sub_resource type="RectangleShape2D" id=1]'))
    ways = (1, -1, 1j, -1j)
    walkers = [
        world.spawn(
            mf.Position((-40 * way.real, -40 * way.imag)),
            mf.CharacterBody(velocity=(80 * way.real, 80 * way.imag), motion_mode=mf.MotionMode.FLOATING),
            mf.Collider(mf.Box((8, 8)), layer=0),
        )
        for way in ways
    ]
    world.step(60)
    gone = [(complex(*world.global_position(each)) / way).real for each, way in zip(walkers, ways, strict=True)]
    assert gone == pytest.approx([-14 if way == stops else 40 for way in ways], abs=0.2)


@pytest.mark.parametrize(
    "node",
    [
        f'type="TileMapLayer"]\nuse_kinematic_bodies = true\n{ONE_CELL}',
        'type="TileMap"]\ncollision_animatable = true\nlayer_0/tile_data = PackedInt32Array(0, 0, 0)\n',
    ],
)
def test_an_animatable_tile_map_carries_its_riders(files, node):
    world = opened(write_scene(files, f'[node name="Raft" {node}tile_set = SubResource("tiles")', SHEET_LINK + ATLAS))
    rider = world.spawn(mf.Position((8, -5)), mf.CharacterBody(), mf.Collider(mf.Box((8, 8))))
    for tick in range(40):
        world.get(rider, mf.CharacterBody).velocity = 0, 60
        world.get(world.find("Raft"), mf.Position).xy = max(tick - 9, 0), 0
        world.step()
    assert world.global_position(rider)[0] == pytest.approx(38)


def test_a_polygon_that_touches_itself_keeps_its_hole(files):
    nodes = f"""[node name="Ground" type="TileMapLayer"]
    tile_set = SubResource("tiles")
    {ONE_CELL}
    [node name="Ring" type="StaticBody2D" parent="."]
    position = Vector2(40, 8)
    [node name="Shape" type="CollisionPolygon2D" parent="Ring"]
    polygon = {KEYHOLE}
    [node name="Paint" type="Polygon2D" parent="Ring"]
    polygon = {KEYHOLE}"""
    atlas = ATLAS.replace("PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)", KEYHOLE)
    world = opened(write_scene(files, nodes, SHEET_LINK + atlas))
    ring = np.ones((16, 16), bool)
    ring[4:12, 4:12] = False
    for left in (0, 32):
        solid = [[len(world.physics.intersect_point((left + x + 0.4, y + 0.5))) for x in range(16)] for y in range(16)]
        assert np.array_equal(np.array(solid) > 0, ring)
    assert np.array_equal(mf.render(world, rect=(32, 0, 16, 16))[..., 3] > 0, ring)


def drawn_box(files, nodes, camera):
    """The left, top and width of the sheet on a screen of 200 by 100."""
    set_project(files, "window/size/viewport_width=200\nwindow/size/viewport_height=100\n"
                "textures/canvas_textures/default_texture_filter=0")  # fmt: skip
    body = f'[node name="Yard" type="Node2D"]\n{nodes}\n[node name="Eye" type="Camera2D" parent="."]\n{camera}'
    world = opened(write_scene(files, body, SHEET_LINK))
    world.viewport.window_size = 200, 100
    world.step()
    rows, columns = mf.render(world)[..., 3].nonzero()
    return columns.min(), rows.min(), len(set(columns))


@pytest.mark.parametrize(
    ("settings", "zoom", "expected"),
    [
        ("", 1, (40, 15, 32)),  # the view's corner is (20, 10), so it is at the offset less half of that
        ("", 2, (30, 5, 64)),  # the corner is (70, 35)
        ("scroll_ignore_camera_zoom = true", 2, (40, 15, 32)),
        ("scroll_base_scale = Vector2(2, 2)", 1, (30, 10, 32)),
        ("scale = Vector2(2, 2)\noffset = Vector2(1, 0)", 1, (81, 30, 64)),
    ],
)
def test_a_parallax_background(files, settings, zoom, expected):
    nodes = f"""[node name="Sky" type="ParallaxBackground" parent="."]
    {settings}
    [node name="Far" type="ParallaxLayer" parent="Sky"]
    motion_scale = Vector2(0.5, 0.5)
    motion_offset = Vector2(50, 20)
    [node name="Sun" parent="Sky/Far" {SUN}"""
    assert drawn_box(files, nodes, f"position = Vector2(120, 60)\nzoom = Vector2({zoom}, {zoom})") == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", (44, 15, 32)),
        ("position = Vector2(9, 9)\nscale = Vector2(2, 2)", (44, 15, 64)),
        ("follow_viewport = false", (24, 5, 32)),
        ("ignore_camera_scroll = true\nscreen_offset = Vector2(8, 0)", (38, 10, 32)),
        ("repeat_size = Vector2(50, 0)\nscale = Vector2(2, 2)", (0, 15, 128)),
        ("repeat_size = Vector2(0, 500)", (44, 15, 32)),
    ],
)
def test_a_parallax_2d(files, settings, expected):
    nodes = f"""[node name="Hill" type="Node2D" parent="."]
    position = Vector2(4, 0)
    [node name="Far" type="Parallax2D" parent="Hill"]
    scroll_scale = Vector2(0.5, 0.5)
    scroll_offset = Vector2(50, 20)
    {settings}
    [node name="Sun" parent="Hill/Far" {SUN}"""
    assert drawn_box(files, nodes, "position = Vector2(120, 60)") == expected


@pytest.mark.parametrize(
    ("setting", "name", "mipmaps"),
    [(0, "NEAREST", False), (1, "LINEAR", False), (2, "LINEAR", True), (3, "NEAREST", True)],
)
def test_the_projects_default_filter(files, setting, name, mipmaps):
    set_project(files, f"[rendering]\ntextures/canvas_textures/default_texture_filter={setting}")
    (files / "godot/art/sheet.png.import").write_text("[params]\nmipmaps/generate=true\n")
    scene = mf.load(write_scene(files, f'[node name="Sun" {SUN}', SHEET_LINK))
    assert scene.get(mf.CanvasItem).texture_filter.name == name
    assert scene.get(mf.Sprite).texture.mipmaps == mipmaps


def test_an_svg_texture_takes_its_import_scale(files):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="2"><path d="M0 0h2v2H0z" fill="#00f"/></svg>'
    (files / "godot/art/sheet.svg").write_text(svg)
    (files / "godot/art/sheet.svg.import").write_text("[params]\nsvg/scale=2.5\n")
    texture = (
        mf.load(write_scene(files, f'[node name="Sun" {SUN}', SHEET_LINK.replace("png", "svg"))).get(mf.Sprite).texture
    )
    assert texture.size == (10, 5)
    assert pixel(texture.pixels, 4, 2) == (0, 0, 255, 255)


def test_timers_and_canvas_modulate(files):
    nodes = f"""[node name="Sun" {SUN}
    [node name="Dusk" type="CanvasModulate" parent="."]
    color = Color(1, 0, 1, 1)
    [node name="Pulse" type="Timer" parent="."]
    wait_time = 0.25
    autostart = true
    [node name="Fuse" type="Timer" parent="."]
    one_shot = true
    autostart = true
    [node name="Idle" type="Timer" parent="."]"""
    world = opened(write_scene(files, nodes, SHEET_LINK))
    heard = []
    world.on(mf.Timeout, lambda event: heard.append(world.name(event.entity)))
    world.step(125)
    assert sorted(heard) == ["Fuse"] + ["Pulse"] * 8
    assert np.array_equal(mf.render(world, rect=(0, 0, 32, 16)), SHEET * np.array([1, 0, 1, 1], np.uint8))


def test_a_gradient_of_steps_that_repeats(files):
    head = """[sub_resource type="Gradient" id=1]
    interpolation_mode = 1
    offsets = PackedFloat32Array(0, 0.5)
    [sub_resource type="GradientTexture2D" id=2]
    gradient = SubResource(1)
    width = 9
    height = 1
    fill_to = Vector2(0.5, 0)
    repeat = 1"""
    scene = mf.load(write_scene(files, '[node name="A" type="Sprite2D"]\ntexture = SubResource(2)', head))
    assert scene.get(mf.Sprite).texture.pixels[0, :, 0].tolist() == [0, 0, 255, 255] * 2 + [0]
