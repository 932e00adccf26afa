"""Tile sets, maps and sheets through the real interface."""

import math

import pytest
from editor_operator import RIGHT, Operator
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.sources import tiles_of

STONE = mf.Cell(0, 5, 0)


@pytest.fixture
def start():
    operators = []
    yield lambda *path: operators.append(Operator(*path)) or operators[-1]
    for each in operators:
        each.app.close()


def flick(user, start, end):
    """Drag so fast that the pointer is seen only at the press and at the release."""
    user.move(start)
    user.button("down")
    user.app.backend.handle({"event_type": "pointer_up", "x": end.real, "y": end.imag, "button": 1})
    user.wait(2)


def test_only_the_right_button_removes_a_tile_and_fast_drags_skip_nothing(start, content):
    user = start(content / "tiles.mres")
    tiles = user.editor.tile_set
    atlas = tiles.sources[0]
    user.click(user.tile(5, 0))
    user.enter("Rotation", 90)
    assert tiles.get_tile_data(STONE).rotation == pytest.approx(math.pi / 2)
    user.click("Layer 2", "Setup", user.tile(5, 0))
    assert tiles.physics_layers[0].layer == 0b11
    assert tiles.get_tile_data(STONE).collision
    user.drag(user.tile(0, 0), user.tile(4, 0), button=RIGHT)
    assert not any(atlas.has_tile((x, 0)) for x in range(5))
    flick(user, user.tile(0, 0), user.tile(4, 0))
    assert all(atlas.has_tile((x, 0)) for x in range(5))
    user.click("Terrain bits", "Add terrain set")
    flick(user, user.tile(0, 0), user.tile(4, 0))
    for x in (1, 2, 3):
        bits = atlas.get_tile_data((x, 0)).terrain.peering_bits
        assert {bit.name for bit, terrain in bits.items() if terrain == 0} == {"LEFT_SIDE", "RIGHT_SIDE"}
    assert len(user.undo_names) == 6


def test_a_fast_drag_in_the_slicer_takes_every_cell_in_order(start, content):
    user = start(content / "hero.mres")
    user.click("Add frames from a sheet")
    user.type(content / "hero.png")
    dialog = user.shell.dialogs.stack[-1]
    flick(user, dialog.board.to_screen(56 + 8j), dialog.board.to_screen(8 + 8j))
    assert [rect[0] for rect in dialog.slicer.selected] == [48, 32, 16, 0]
    for kind, at in (("move", 8 + 24j), ("down", 8 + 24j), ("move", 56 + 24j), ("up", 56 + 24j), ("move", 56 + 56j)):
        at = dialog.board.to_screen(at)  # a whole drag comes between two frames
        user.app.backend.handle({"event_type": f"pointer_{kind}", "x": at.real, "y": at.imag, "button": 1})
    user.wait(5)
    assert dialog.slicer.selected[4:] == [(x, 16, 16, 16) for x in (0, 16, 32, 48)]
    user.enter("Columns, rows x", 2)
    user.click("Select all", "Add 8 Frames", "Add frames from a sheet")
    user.type("hero.png")
    assert user.shell.dialogs.stack[-1].slicer.counts == (2, 4)


def test_a_tile_set_is_built_saved_as_mres_and_shared(start, content):
    mf.save(noise(0, 100, 50), content / "big.png")
    user = start()
    user.click("Add layer", "Add an atlas")
    user.type(content / "big.png")
    user.enter("Region size x", 24)
    user.click("Create tiles")
    flick(user, user.tile(0, 0), user.tile(1, 1))
    user.click("Full tile", user.tile(2, 0), "Add polygon")
    on_tile = user.shell.tile_set_tab.collision.board.to_screen
    user.click(*map(on_tile, (-12 + 8j, 12 + 8j, 12 - 8j, -12 + 8j)), "Copy polygons")
    flick(user, user.tile(2, 1), user.tile(3, 1))
    user.press("Control", "v")
    user.enter("Z index", 3)
    user.click("2 tiles###tile", "New data's name")
    user.type("hurts")
    user.click("Add custom data", "Paint data", "Property")
    user.click(user.place("Property") + 42j)
    flick(user, user.tile(0, 2), user.tile(2, 2))
    user.click("Save TileSet as")
    user.type("cave")

    saved = mf.load(content / "cave.mres")
    data = {cell.atlas_coords: saved.get_tile_data(cell) for cell in saved.sources[0].tiles}
    shapes = {coords: each.collision[0].points for coords, each in data.items() if each.collision}
    assert saved.tile_size == (24, 16)
    assert {coords for coords, each in shapes.items() if each == "full"} == {(0, 0), (1, 0), (0, 1), (1, 1)}
    assert set(shapes[2, 0]) == set(shapes[2, 1]) == set(shapes[3, 1]) == {(-12, 8), (12, 8), (12, -8)}
    assert [coords for coords, each in data.items() if each.z_index == 3] == [(2, 1), (3, 1)]
    assert [coords for coords, each in data.items() if each.custom["hurts"]] == [(0, 2), (1, 2), (2, 2)]

    user.editor.new()
    user.editor.add_layer()
    user.wait(3)
    user.click("Load TileSet")
    user.type("cave.mres")
    user.editor.save(content / "level.mscene")
    assert mf.load(content / "level.mscene").find("Layer").get(mf.TileMapLayer).tile_set.path == content / "cave.mres"


def test_big_tiles_animations_images_and_a_new_picture(start, content):
    mf.save(noise(0, 96, 32), content / "short.png")
    user = start(content / "tiles.mres")
    tiles = user.editor.tile_set
    atlas = tiles.sources[0]
    user.click("Setup")
    user.drag(user.tile(0, 0), user.tile(1, 1), holding=["Shift"])
    assert tiles_of(atlas).get((0, 0)).span == (2, 2)
    user.click("Animation")
    user.drag(user.tile(0, 0), user.tile(4, 0), holding=["Shift"])
    assert atlas.get_animation((0, 0)).frames == ((0, 0), (2, 0), (4, 0))
    user.click("Remove frame 1", "Setup", "Picture")
    assert atlas.get_animation((0, 0)).frames == ((0, 0), (4, 0))
    user.type(content / "short.png")
    user.click("Replace anyway", "Add image collection")
    assert atlas.texture.size == (96, 32)
    assert tiles.get_tile_data(STONE).collision
    user.click("hero.png")
    user.click("short.png", holding=["Control"])
    user.click("Choose")
    assert len(tiles.sources[1].tiles) == 2
    assert user.undo_names == ["Make Big Tile", "Add Tile Frame", "Remove Tile Frame", "Replace Picture", "Add Images"]


def test_a_terrain_sheet_is_assigned_and_data_is_renamed_and_removed(start, tmp_path):
    tiles = mf.TileSet()
    tiles.add_atlas(noise(0, 64, 64))
    tiles.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["mud", "road"])
    tiles.add_custom_data("cost", int)
    mf.save(tiles, tmp_path / "roads.mres")
    user = start(tmp_path / "roads.mres")
    tiles = user.editor.tile_set
    user.click("Terrain bits", "Swatch 0.1", "Assign a whole sheet", user.tile(0, 0), "Remove mud", "Name of cost")
    user.type("toll")
    assert tiles.terrain_sets[0].terrains == ("road",)
    assert tiles.terrain_sets[0].missing_tiles() == []
    assert tiles.custom_data_layers[0].name == "toll"
    assert user.undo_names == ["Assign Terrain Sheet", "Remove Terrain", "Rename Custom Data"]


def test_a_layers_bounds_and_chunk_size_and_a_drag_of_its_cells(start, content):
    user = start(content / "tiles_2d.mscene")
    layer = user.editor.layer
    before = layer.get_cell((20, 13))
    user.click("Bounded")
    user.enter("Chunk size", 8)
    assert layer.bounds == layer.get_used_rect()
    assert layer.chunk_size == 8
    user.press("s")
    flick(user, user.cell(20, 13), user.cell(21, 14))
    flick(user, user.cell(20, 13), user.cell(3, 3))
    assert layer.get_cell((20, 13)) == mf.EMPTY
    assert layer.get_cell((3, 3)) == before
