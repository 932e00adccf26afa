"""A link that cannot be followed costs only what it leads to, and whatever is not carried over is warned of."""

import pytest
from godot_kit import ATLAS, ONE_CELL, SHEET_LINK, omissions_of, write_scene
from kit import opened

import mainframe_ecs as mf

POINTER = "version https://git-lfs.github.com/spec/v1\n"
OLD = '[gd_resource type="Resource" format=2]\n[resource]\n'
# A node, the kind of file that it links to, and the same kind in Godot's binary format.
LINKS = [
    ('type="Sprite2D"]\ntexture = {}', "png", "ctex"),
    ('type="Sprite2D"]\nmaterial = {}', "tres", "res"),
    ('type="PointLight2D"]\ntexture = {}', "svg", "res"),
    ('type="AnimatedSprite2D"]\nsprite_frames = {}', "tres", "res"),
    ('type="StaticBody2D"]\nphysics_material_override = {}', "tres", "res"),
    ('type="Area2D"]\n[node name="S" type="CollisionShape2D" parent="Thing"]\nshape = {}', "tres", "res"),
    ('type="TileMapLayer"]\ntile_set = {}', "tres", "res"),
    ("instance={}]", "tscn", "scn"),
]


@pytest.mark.parametrize(("node", "text", "binary"), LINKS)
@pytest.mark.parametrize("content", [None, POINTER, OLD, "RSRC\0\1"], ids=["missing", "lfs", "old", "binary"])
def test_a_bad_link_is_named_and_the_level_loads(files, node, text, binary, content):
    name = f"bad.{binary if content and content.startswith('RSRC') else text}"
    if content:
        (files / "godot" / name).write_text(content)
    body = f'[node name="Yard" type="Node2D"]\n[node name="Thing" parent="." {node.format("ExtResource(1)")}'
    scene, omissions = omissions_of(write_scene(files, body, f'[ext_resource path="res://{name}" id=1]'))
    (omission,) = omissions
    assert f"'res://{name}'" in omission
    assert ("Git LFS" in omission) == (content == POINTER)
    assert scene.children[0].name == "Thing"


def test_a_stand_in_keeps_its_place_its_variables_and_what_was_added_under_it(files):
    path = write_scene(
        files,
        """[node name="Yard" type="Node2D"]
        [node name="Orc" parent="." instance=ExtResource(1)]
        position = Vector2(10, 0)
        health = 3
        [node name="Hat" type="Marker2D" parent="Orc/Head"]
        position = Vector2(1, 2)""",
        '[ext_resource path="res://orc.tscn" id=1]',
    )
    with pytest.warns(mf.FileWarning, match="orc.tscn"):
        world = opened(path)
    assert world.global_position(world.find("Hat")).tolist() == [11, 2]
    assert world.get(world.find("Orc"), mf.MapObject).properties == {"health": 3}


@pytest.mark.parametrize(
    ("head", "tile_set"),
    [('[ext_resource path="res://gone.tres" id=1]', "ExtResource(1)"), (SHEET_LINK + ATLAS, 'SubResource("tiles")')],
)
def test_a_tile_set_that_cells_use_is_still_required(files, head, tile_set):
    (files / "godot/art/sheet.png").unlink()
    layer = f'[node name="Ground" type="TileMapLayer"]\ntile_set = {tile_set}\n'
    assert len(omissions_of(write_scene(files, layer, head))[1]) == 1
    with pytest.raises(mf.FormatError, match="there is no file 'res://"):
        mf.load(write_scene(files, layer + ONE_CELL, head))


def test_a_uid_wins_over_a_file_of_the_same_name(files):
    (files / "godot/crate.tscn").write_text('[gd_scene format=3]\n[node name="Other" type="Node"]')
    link = '[ext_resource uid="uid://crate" path="res://old/crate.tscn" id=1]'
    assert mf.load(write_scene(files, '[node name="A" instance=ExtResource(1)]', link)).get(mf.RigidBody)


def test_an_empty_project_file_is_no_obstacle(files):
    (files / "godot/project.godot").write_text("")
    assert omissions_of(write_scene(files, '[node name="A" type="Node"]'))[0].name == "A"


def test_properties_that_nothing_reads_are_warned_of(files):
    path = write_scene(
        files,
        """[node name="Belt" type="StaticBody2D"]
        constant_linear_velocity = Vector2(9, 0)
        unique_name_in_owner = true
        skew = 0.0
        physics_material_override = SubResource("ice")
        [node name="Ground" type="TileMapLayer" parent="."]
        tile_set = SubResource("tiles")
        from_a_later_godot = 1
        [node name="Tree" type="Tree" parent="."]
        text = "its type is warned of, so this is not"
        [node name="Lamp" type="PointLight2D" parent="."]
        energy = -1.0""",
        SHEET_LINK
        + ATLAS.replace("0:0/0 = 0", "0:0/0 = 0\n0:0/0/sparkle = true\n0:0/next_alternative_id = 2")
        + 'tile_proxies/source_level = [1, 0]\n[sub_resource type="PhysicsMaterial" id="ice"]\nrough = true',
    )
    *unused, light = sorted(omissions_of(path)[1])
    assert unused == [
        "'constant_linear_velocity' of StaticBody2D",
        "'from_a_later_godot' of TileMapLayer",
        "'rough' of PhysicsMaterial",
        "'sparkle' of a tile",
        "'tile_proxies/source_level' of TileSet",
        "Tree",
    ]
    assert light.startswith("the PointLight2D 'Lamp' (PointLight.energy is -1")
