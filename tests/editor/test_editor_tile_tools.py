"""The edits of tile sets and layers, with no interface."""

import numpy as np
import pytest
from grids import GRIDS
from kit import GRASS, SLOPE, STONE, noise, tile_set

import mainframe_ecs as mf
from mainframe_ecs.editor.layers import change_layout
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.previews import StrokePreview, has_animated_tiles, tiles_playing
from mainframe_ecs.editor.resource_files import save_resource
from mainframe_ecs.editor.sheet_grids import remember, remembered_slicer
from mainframe_ecs.editor.slicer import Slicer, Slicing
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.terrains import TerrainTools, swatch_tiles
from mainframe_ecs.editor.tile_animations import TileAnimationTools, frame_at
from mainframe_ecs.editor.tile_properties import Collision, CustomValue
from mainframe_ecs.editor.tile_sets import TileSetTools


def editing(tiles):
    """Return an editor on a new layer, and the tools for its tile set."""
    editor = Editor()
    editor.add("Layer", mf.TileMapLayer(tiles))
    return editor, TileSetTools(editor.document, tiles)


def drag(editor, start, end, *, lets_go=True):
    editor.painter.press(editor.layer, start)
    editor.painter.drag(end)
    if lets_go:
        editor.painter.release()


def test_selected_cells_move_with_their_colours_and_their_gaps_cover_nothing():
    editor, _ = editing(tile_set())
    layer = editor.layer
    layer.set_block((0, 0), [[STONE, mf.EMPTY, SLOPE, GRASS, GRASS]])
    layer.set_cell_color((0, 0), (1, 0, 0))
    editor.painter.use(Tool.SELECT)
    drag(editor, (0, 0), (2, 0))
    drag(editor, (1, 0), (3, 0))
    assert layer.get_block((0, 0, 5, 1)).tolist() == [[mf.EMPTY, mf.EMPTY, STONE, GRASS, SLOPE]]
    assert layer.get_cell_color((2, 0)).tolist() == [1, 0, 0, 1]
    assert editor.painter.selection == (2, 0, 4, 0)
    assert editor.document.history.done[-1].name == "Move Tiles"
    editor.undo()
    assert layer.get_block((0, 0, 5, 1)).tolist() == [[STONE, mf.EMPTY, SLOPE, GRASS, GRASS]]


@pytest.mark.parametrize("grid", GRIDS)
def test_moved_cells_keep_their_shape_on_screen_and_match_their_preview(grid):
    editor, _ = editing(tile_set(**GRIDS[grid]))
    layer = editor.layer
    layer.fill_rect((0, 0, 3, 3), STONE)
    wanted = layer.map_to_local(layer.get_used_cells()) + layer.map_to_local((4, 6)) - layer.map_to_local((1, 1))
    editor.painter.use(Tool.SELECT)
    drag(editor, (0, 0), (2, 2))
    drag(editor, (1, 1), (4, 6), lets_go=False)
    preview = StrokePreview()
    preview.show(layer, editor.painter.stroke, editor.painter.selection)
    editor.painter.release()
    assert np.allclose(sorted(layer.map_to_local(layer.get_used_cells()).tolist()), sorted(wanted.tolist()))
    assert np.array_equal(preview.tiles.get_used_cells(), layer.get_used_cells())
    editor.painter.delete(layer)
    assert len(layer.get_used_cells()) == 0


def test_bounds_erase_only_what_is_outside_and_cells_cannot_be_dragged_out():
    editor, _ = editing(tile_set())
    layer = editor.layer
    history = editor.document.history
    layer.fill_rect((0, 0, 4, 2), STONE)
    assert [change_layout(history, layer, bounds=(0, 0, width, 2), merge="drag") for width in (1, 3)] == [6, 2]
    assert len(layer.get_used_cells()) == 6
    editor.painter.use(Tool.SELECT)
    drag(editor, (0, 0), (2, 1))
    editor.do(drag, editor, (0, 0), (1, 0))
    assert "bounds" in editor.problem
    assert len(layer.get_used_cells()) == 6
    editor.undo()
    assert layer.bounds is None
    assert len(layer.get_used_cells()) == 8


def test_a_big_tile_keeps_the_corners_data_and_shrinks_again():
    editor, tools = editing(tile_set())
    atlas = tools.tiles.sources[0]
    data = tools.tiles.get_tile_data(STONE)
    assert tools.make_big_tile(atlas, STONE.atlas_coords, (2, 1)) == 1
    assert tools.tiles.get_tile_data(STONE) is data
    assert tools.tiles.get_tile_data(SLOPE) is None
    editor.do(tools.make_big_tile, atlas, STONE.atlas_coords, (9, 1))
    assert "outside" in editor.problem
    tools.make_big_tile(atlas, STONE.atlas_coords, (1, 1))
    tools.create_tile(atlas, SLOPE.atlas_coords)
    assert atlas.has_tile(SLOPE.atlas_coords)


@pytest.mark.parametrize(("span", "left"), [((1, 2), 0), ((2, 2), 0), ((3, 2), -16), ((4, 3), -16)])
def test_a_big_tile_stands_on_its_cell_and_keeps_to_the_grid(span, left):
    editor, tools = editing(mf.TileSet())
    atlas = tools.add_atlas(noise(0, 64, 48), create_tiles=True)
    tools.make_big_tile(atlas, (0, 0), (2, 1))
    tools.make_big_tile(atlas, (0, 0), span)
    editor.layer.set_cell((0, 0), GRASS)
    width, height = 16 * span[0], 16 * span[1]
    shown = mf.render(editor.document.world, rect=(left, 16 - height, width, height))
    assert np.array_equal(shown, atlas.texture.pixels[:height, :width])


def test_polygons_go_to_another_physics_layer_and_leave_the_first():
    _, tools = editing(tile_set())
    tools.add_physics_layer()
    stone, slope = map(tools.tiles.get_tile_data, (STONE, SLOPE))
    last = len(tools.tiles.physics_layers) - 1
    tools.set_property([stone], Collision(last), Collision(0).get(slope))
    assert [(each.physics_layer, each.points) for each in stone.collision] == [
        (0, "full"),
        (last, slope.collision[0].points),
    ]


def test_renamed_custom_data_keeps_its_place_default_and_values():
    editor, tools = editing(tiles := mf.TileSet())
    tiles.add_atlas(noise(0, 32, 16)).create_tiles_from_opaque_regions()
    tiles.add_custom_data("cost", int, default=3)
    tiles.add_custom_data("wet", bool)
    tools.set_property([tiles.get_tile_data(STONE)], CustomValue("cost"), 7)
    tools.rename_custom_data("cost", "toll")
    assert list(tiles.get_tile_data(STONE).custom.items()) == [("toll", 7), ("wet", False)]
    assert tiles.get_tile_data(GRASS).custom["toll"] == 3
    editor.do(tools.rename_custom_data, "toll", "wet")
    assert "already exists" in editor.problem


def three_terrains(mode, names):
    tiles = mf.TileSet()
    tiles.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["unused"])
    atlas = tiles.add_atlas(noise(0, 64, 192))
    terrains = tiles.add_terrain_set(mode, names)
    for name in names:
        terrains.assign_sheet(atlas, name, origin=(0, 4 * "abc".index(name)))
    return tiles


@pytest.mark.parametrize("mode", [mf.TerrainMode.MATCH_SIDES, mf.TerrainMode.MATCH_CORNERS])
@pytest.mark.parametrize("is_open", [True, False], ids=["in the scene", "in a closed scene"])
def test_after_removals_a_terrain_paints_as_if_the_others_had_never_been(mode, is_open):
    editor, tools = editing(three_terrains(mode, "abc"))
    layer = editor.layer if is_open else mf.TileMapLayer(tools.tiles)
    expected = mf.TileMapLayer(three_terrains(mode, "bc"))
    for each in (layer, expected):
        each.set_cells_terrain_path([(0, 0), (1, 0), (2, 0)], 1, "c")
    TerrainTools(tools).remove(tools.tiles.terrain_sets[1], 0)
    TerrainTools(tools).remove_set(tools.tiles.terrain_sets[0])
    layer.set_cells_terrain_connect([(3, 0)], 0, "c")
    expected.set_cells_terrain_connect([(3, 0)], 1, "c")
    assert tools.tiles.terrain_sets[0].terrains == ("b", "c")
    assert tools.tiles.sources[0].get_tile_data((1, 1)).terrain is None
    assert swatch_tiles(tools.tiles)[0, 1].atlas_coords == (2, 9)
    assert np.array_equal(layer.get_block((-3, -3, 9, 7)), expected.get_block((-3, -3, 9, 7)))


def test_an_animated_tile_plays_as_the_panel_shows_and_leaves_the_clock_alone():
    editor, tools = editing(tiles := mf.TileSet())
    world = editor.document.world
    atlas = tools.add_atlas(noise(0, 32, 32), create_tiles=True)
    editor.layer.set_cell((0, 0), GRASS)
    assert not has_animated_tiles(world)
    edits = TileAnimationTools(tools, atlas, (0, 0))
    edits.add_next_frame()
    edits.add_next_frame()
    edits.set_duration(1, 2)
    assert has_animated_tiles(world)
    for seconds, (x, y) in ((0.1, (0, 0)), (0.5, (1, 0)), (0.7, (0, 1)), (0.9, (0, 0))):
        assert frame_at(tiles.sources[0].get_animation((0, 0)), seconds) == (x, y)
        with tiles_playing(world, seconds):
            shown = mf.render(world, rect=(0, 0, 16, 16))
        assert np.array_equal(shown, atlas.texture.pixels[16 * y :, 16 * x :][:16, :16])
    assert world.time == 0


def test_saving_a_tile_set_links_the_scene_and_refuses_anothers_file(content):
    editor = Editor()
    editor.open(content / "tiles_2d.mscene")
    editor.do(save_resource, editor.document, editor.tile_set, content / "hero.mres")
    assert "in use" in editor.problem
    save_resource(editor.document, editor.tile_set, content / "mine.mres")
    for name in ("mine.mres", "tiles.mres"):
        editor.save(editor.document.path)
        assert mf.load(editor.document.path).find("Ground").get(mf.TileMapLayer).tile_set.path == content / name
        assert editor.resources.load(content / name) is editor.tile_set
        editor.undo()


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"art/a.png": 3}', b'{"art/a.png": {"mode": "X"}}', b"\xff"])
def test_a_grid_is_remembered_for_each_picture_of_a_project(tmp_path, damage):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "art").mkdir()
    first, second = noise(0, 8, 8), noise(1, 8, 8)
    mf.save(first, tmp_path / "art/a.png")
    mf.save(second, tmp_path / "b.png")
    remember(Slicer(second, counts=(2, 1)))
    assert remembered_slicer(second).counts == (2, 1)
    (tmp_path / ".mainframe/cache/sheet_grids.json").write_bytes(damage)
    assert remembered_slicer(first) is None
    remember(slicer := Slicer(first, Slicing.SIZE, size=(3, 2), offset=(1, 0)))
    assert remembered_slicer(first) == slicer
