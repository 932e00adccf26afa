"""Godot scenes written in a test, inside the sample project."""

import pytest

import mainframe_ecs as mf

SHEET_LINK = '[ext_resource type="Texture2D" path="res://art/sheet.png" id="sheet"]\n'
ATLAS = """[sub_resource type="TileSetAtlasSource" id="atlas"]
texture = ExtResource("sheet")
0:0/0 = 0
0:0/0/physics_layer_0/polygon_0/points = PackedVector2Array(-8, -8, 8, -8, 8, 8, -8, 8)
[sub_resource type="TileSet" id="tiles"]
physics_layer_0/collision_layer = 1
sources/0 = SubResource("atlas")
"""
ONE_CELL = f"tile_map_data = PackedByteArray({', '.join('0' * 14)})\n"


def write_scene(files, body, head="", name="own.tscn"):
    path = files / "godot" / name
    path.write_text(f"[gd_scene format=3]\n{head}\n{body}")
    return path


def omissions_of(path):
    """What was loaded, and what its one warning lists."""
    with pytest.warns(mf.FileWarning) as caught:
        loaded = mf.load(path)
    (warning,) = caught
    return loaded, warning.message.omissions
