"""Godot, LDtk and Aseprite, on the small projects in files/."""

import json

import numpy as np
import pytest
from kit import CLEAR, RED, SHEET, block, difference, opened, pixel, xy

import mainframe_ecs as mf


@pytest.fixture
def level(files):
    with pytest.warns(mf.FileWarning) as caught:
        world = opened(files / "godot/level.tscn")
    assert [each.message.omissions for each in caught] == [{"scripts": 1}]
    return world


def scene_of(files, body, head=""):
    (path := files / "godot/own.tscn").write_text(f"[gd_scene format=3]\n{head}\n{body}")
    return path


def test_godot_tiles(level):
    layer, old = (level.get(level.find(name), mf.TileMapLayer) for name in ("Café", "Old/Back"))
    assert layer.get_cell((-1, 2)) == old.get_cell((-1, 2)) == mf.Cell(3, 1, 0).rotated()
    assert old.tile_set == layer.tile_set
    assert level.get(level.find("Back"), mf.CanvasItem).z_index == -1
    tinted = SHEET[7::-1, :8] * np.array([1, 0, 1, 1], np.uint8)
    assert np.array_equal(mf.render(level, rect=(0, 0, 24, 8)), np.hstack([SHEET[:8, :8], tinted, SHEET[:8, 16:24]]))
    assert np.array_equal(mf.render(level, rect=(-8, 16, 8, 8)), np.rot90(SHEET[:8, 8:16], -1))
    assert layer.tile_set.sources[0].get_animation((2, 0)) == mf.TileAnimation(
        [(2, 0), (2, 1)], durations=(1, 3), speed=2
    )
    first = layer.get_cell_tile_data((0, 0))
    assert first.custom["damage"] == 7
    assert first.terrain.peering_bits[mf.CellNeighbor.RIGHT_SIDE] == 0
    assert layer.tile_set.physics_layers[0].friction == 0.25
    assert xy(level, level.find("Café/Crate")) == (44, 44)  # a scene that serves as a tile


def test_godot_bodies_instances_and_cameras(level):
    hero = level.find("Hero")
    crate = level.find("Level/Crate")
    assert level.get(crate, mf.RigidBody).mass == 4
    assert level.get(crate, mf.RigidBody).lock_rotation
    assert np.array_equal(mf.render(level, rect=(16, -34, 8, 8)), SHEET[8:, 23:15:-1])
    assert level.get(hero, mf.MapObject) == mf.MapObject(
        "hero", {"keys": [1, 2], "lives": 3, "groups": ["players"]}, form="node"
    )
    camera = level.get(level.find("Eye"), mf.Camera)
    assert camera.zoom == 2
    assert camera.smoothing == 5
    assert camera.limits[0] == 0
    level.get(hero, mf.CharacterBody).velocity = 0, 100
    level.step(60)
    assert xy(level, hero) == pytest.approx((4, 0), abs=0.2)
    assert xy(level, crate) == pytest.approx((20, -4), abs=0.6)


def test_godot_flipbooks_keep_their_margins(level):
    sprite = level.get(level.find("Look"), mf.AnimatedSprite)
    wave = sprite.frames.get_animation('wave "hi"')
    assert [each.duration for each in wave.frames] == [1, 2.5, 1]
    assert wave.speed == 8
    assert wave.loop == mf.Loop.NONE
    expected = block(CLEAR, 8, 8)
    expected[4:7, 1:5] = SHEET[8:11, 8:12]
    assert np.array_equal(mf.render(level, rect=(0, -24, 8, 8)), expected)


def test_godot_values(files):
    path = scene_of(
        files,
        """[node name="N" type="Node"]
        metadata/text = "a\\tb \\u00e9 \\U01F600
second; line"
        metadata/numbers = [-3, 1e-05, inf, inf_neg, PackedFloat32Array(), PackedByteArray(1, 2)]
        "metadata/a b" = Dictionary[StringName, int]({&"k": 1, 2: NodePath("a/b")})
        metadata/event = Object(InputEventKey,"pressed":true)""",
    )
    assert mf.load(path).get(mf.MapObject).properties == {
        "text": "a\tb é 😀\nsecond; line",
        "numbers": [-3, 1e-5, np.inf, -np.inf, [], [1, 2]],
        "a b": {"k": 1, "2": "a/b"},
        "event": ["InputEventKey", True],
    }


def test_godot_inheritance_order_and_transforms(files):
    path = scene_of(
        files,
        """[node name="Heavy" instance=ExtResource(1)]
        position = Vector2(10, 0)
        rotation = 1.0
        [node name="Loose" type="Node" parent="." index="0"]
        [node name="Mark" type="Marker2D" parent="Loose"]
        position = Vector2(1, 2)
        [node name="Ledge" type="CollisionPolygon2D" parent="."]
        polygon = PackedVector2Array(0, 20, 9, 20, 9, 29)
        one_way_collision = true""",
        '[ext_resource type="PackedScene" uid="uid://crate" path="res://was/here.tscn" id=1]',
    )
    world = opened(path)
    assert [world.name(each) for each in world.children(world.find("Heavy"))] == ["Loose", "Picture", "Shape", "Ledge"]
    assert world.global_position(world.find("Mark")) == pytest.approx((1, 2))
    assert world.get(world.find("Heavy"), mf.Collider).shape == mf.Box((8, 8))
    assert world.get(world.find("Ledge"), mf.Collider).one_way


def test_ldtk_draws_stacked_and_off_grid_tiles_in_order(files):
    project = json.loads((path := files / "ldtk/caves.ldtk").read_text())
    decor = project["levels"][0]["layerInstances"][1]
    rng = np.random.default_rng(5)
    decor["gridTiles"] += [
        {
            "px": rng.integers(0, (17, 9)).tolist(),
            "src": (rng.integers(0, (4, 2)) * 8).tolist(),
            "f": at % 4,
            "a": 0.5 + at % 2 / 2,
        }
        for at in range(20)
    ]
    path.write_text(json.dumps(project))
    expected = np.full((16, 24, 4), (16, 32, 48, 255), float)
    world = opened(path)
    for tile in (*project["levels"][0]["layerInstances"][2]["autoLayerTiles"], *decor["gridTiles"]):
        u, v = tile["src"]
        area = expected[tile["px"][1] :, tile["px"][0] :][:8, :8, :3]
        area += (
            SHEET[v : v + 8, u : u + 8, :3][:: -1 if tile["f"] & 2 else 1, :: -1 if tile["f"] & 1 else 1] - area
        ) * tile["a"]
    world.despawn(world.find("Lever"))
    assert difference(mf.render(world, rect=(0, 0, 24, 16)), expected).max() <= 3


def test_ldtk_values_entities_and_external_levels(files):
    world = opened(files / "ldtk/caves.ldtk")
    values, walls = (world.get(world.find(name), mf.TileMapLayer) for name in ("Walls/Values", "Walls"))
    assert values.get_custom_data(values.get_rectangle((0, 0, 3, 2)), "value").tolist() == [0, 0, 1, 2, 0, 1]
    assert values.get_custom_data((0, 1), "name") == "water"
    assert dict(walls.get_cell_tile_data((2, 0)).custom) == {"Wet": True, "data": "slick"}
    fields = {"opens": world.find("Cellar/Things/Gate"), "delay": 2.0, "tint": (1, 0, 128 / 255, 1), "route": [(1, 2)]}
    fields |= {"mood": "Angry", "note": None, "tags": ["switch"]}
    assert world.get(world.find("Lever"), mf.MapObject) == mf.MapObject(
        "Lever", fields, form="rectangle", rect=(-4, -8, 8, 8), id="a"
    )
    assert world.get(world.find("Hall"), mf.MapObject).properties == {"music": "drip"}
    picture = mf.render(world, rect=(0, 0, 48, 16))
    assert np.array_equal(picture[8:, :8], SHEET[8:, 24:])
    assert np.array_equal(picture[:8, 32::2], SHEET[:8, :8])
    assert pixel(picture, 28, 12) == RED
    assert np.array_equal(mf.render(opened(files / "ldtk/caves/Cellar.ldtkl"), rect=(0, 0, 24, 16)), picture[:, 24:])


def test_ldtk_worlds_and_linear_layouts(files):
    project = json.loads((path := files / "ldtk/caves.ldtk").read_text())
    worlds = [{"identifier": name, "worldLayout": "LinearVertical", "levels": project["levels"]} for name in "AB"]
    path.write_text(json.dumps(project | {"levels": [], "worlds": worlds}))
    scene = mf.load(path)
    assert scene.find("A/Cellar").get(mf.Position).xy.tolist() == [0, 48]
    assert [each.get(mf.CanvasItem).visible for each in scene.children] == [True, False]


def test_run_length_csv_of_the_worked_example():
    numbers = [0] * 10 + [23] + [24] * 8 + [25] + [0] * 11
    assert mf.to_rle_csv(numbers) == "10x0,23,8x24,25,11x0"
    assert mf.from_rle_csv("\ufeff10x0, 23,\r\n8x24, 25, 11x0,").tolist() == numbers
    assert mf.to_rle_csv([]) == ""
    assert len(mf.from_rle_csv("")) == 0


@pytest.mark.parametrize("seed", range(5))
def test_run_length_csv_of_cells(files, seed):
    atlas = mf.load(files / "tiled/art/tiles.tsx").sources[0]
    rng = np.random.default_rng(seed)
    choices = np.array([mf.EMPTY, *(cell.rotated(at) for at, cell in enumerate(atlas.tiles))], mf.CELL)
    cells = choices[rng.integers(9, size=12).repeat(5)].reshape(6, 10)
    assert np.array_equal(mf.from_rle_csv(mf.to_rle_csv(cells, atlas=atlas), width=10, atlas=atlas), cells)
    assert mf.to_rle_csv([mf.Cell(0, 1, 1).flipped(h=True), mf.EMPTY], atlas=atlas) == f"{0x80000006},0"


@pytest.mark.parametrize(
    "text", ["1,,2", "x3", "3x", "2x2x2", "1 2", "-1", "1.5", "4294967296", "4000000000x1", "1,2,3"]
)
def test_bad_run_length_csv(text):
    with pytest.raises(mf.FormatError, match="the data"):
        mf.from_rle_csv(text, width=2)


def test_godot_nodes_that_we_lack_still_hide_and_move_their_children(files):
    (path := files / "godot/odd.tscn").write_text("""[gd_scene format=3]
[ext_resource type="Texture2D" path="res://art/sheet.png" id="1"]
[ext_resource type="SpriteFrames" path="res://hero.res" id="2"]
[node name="Root" type="Node2D"]
texture_repeat = 2
[node name="Panel" type="Control" parent="."]
visible = false
offset_left = 100.0
[node name="Icon" type="Sprite2D" parent="Panel"]
texture = ExtResource("1")
region_enabled = true
region_rect = Rect2(0, 0, 640, 16)
[node name="Hero" type="AnimatedSprite2D" parent="."]
sprite_frames = ExtResource("2")
[node name="Trap" type="Area2D" parent="."]
monitoring = false
""")
    with pytest.warns(mf.FileWarning, match="hero.res"):
        world = opened(path)
    icon = world.find("Icon")
    trap = world.get(world.find("Trap"), mf.Collider)
    assert world.global_position(icon)[0] == 100
    assert world.get(icon, mf.Sprite).get_rect()[2] == 640
    assert not mf.render(world, rect=(0, -8, 200, 16)).any()
    assert trap.layer == 1
    assert trap.mask == 0
