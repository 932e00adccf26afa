"""The editor's tools and undo, with no interface."""

import sys

import numpy as np
import pytest
from grids import GRIDS
from kit import GRASS, SLOPE, STONE, tile_set

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.editor.autosave import INTERVAL
from mainframe_ecs.editor.history import History
from mainframe_ecs.editor.painting import Painter, Tool
from mainframe_ecs.editor.previews import StrokePreview
from mainframe_ecs.editor.slicer import Slicer, Slicing
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.terrains import bit_places
from mainframe_ecs.editor.tile_sets import TileSetTools

LETTERS = {mf.EMPTY: ".", GRASS: "g", STONE: "#", SLOPE: "/"}


class Desk:
    def __init__(self, *rows, **shape):
        self.layer = mf.TileMapLayer(tile_set(**shape))
        self.history = History()
        self.painter = Painter(self.history)
        self.painter.brush.choose([STONE])
        cells = {letter: cell for cell, letter in LETTERS.items()}
        if rows:
            self.layer.set_block((0, 0), [[cells[letter] for letter in row] for row in rows])

    def stroke(self, tool, *path, **keys):
        self.painter.tool = tool
        self.painter.press(self.layer, path[0], **keys)
        for cell in path[1:]:
            self.painter.drag(cell)
        self.painter.release()

    def text(self):
        block = self.layer.get_block(self.layer.get_used_rect()).tolist()
        return " ".join("".join(LETTERS[mf.Cell(*cell)] for cell in row) for row in block)


@pytest.mark.parametrize(
    ("tool", "path", "keys", "expected", "name"),
    [
        (Tool.PAINT, [(0, 0), (3, 0), (3, 1)], {}, "#### g/g# gg/g", "Paint"),
        (Tool.PAINT, [(0, 0), (3, 0), (2, 2)], {"shift": True}, "#ggg g#gg gg#g", "Paint"),
        (Tool.PAINT, [(1, 1), (2, 2)], {"shift": True, "ctrl": True}, "gggg g##g g##g", "Paint"),
        (Tool.LINE, [(0, 0), (3, 1)], {}, "##gg g/## gg/g", "Paint"),
        (Tool.RECT, [(2, 1), (1, 0)], {}, "g##g g##g gg/g", "Paint"),
        (Tool.RECT, [(1, 1), (2, 1)], {"right": True}, "gggg g..g gg/g", "Erase"),
        (Tool.PICKER, [(1, 0), (2, 0)], {"right": True}, "g..g g/gg gg/g", "Erase"),
        (Tool.BUCKET, [(1, 1)], {}, "gggg g#gg gg/g", "Fill"),
        (Tool.BUCKET, [(0, 0)], {}, "#### #/## ##/#", "Fill"),
    ],
)
def test_each_stroke_paints_its_cells_as_one_entry(tool, path, keys, expected, name):
    desk = Desk("gggg", "g/gg", "gg/g")
    desk.stroke(tool, *path, **keys)
    assert desk.text() == expected
    assert [entry.name for entry in desk.history.done] == [f"{name} Tiles"]
    desk.history.undo()
    assert desk.text() == "gggg g/gg gg/g"
    assert not desk.history.is_dirty
    desk.history.redo()
    assert desk.text() == expected


def test_the_bucket_may_ignore_joins_and_ends_a_chunk_beyond_the_map():
    desk = Desk("/g/")
    desk.painter.contiguous = False
    desk.stroke(Tool.BUCKET, (0, 0))
    desk.stroke(Tool.BUCKET, (0, 0))
    assert (desk.text(), len(desk.history.done)) == ("#g#", 1)
    desk.painter.contiguous = True
    desk.stroke(Tool.BUCKET, (0, 5))
    assert desk.layer.get_used_rect() == (-16, -16, 35, 33)


def test_patterns_repeat_and_turn_and_the_picker_takes_flags():
    desk = Desk()
    desk.painter.brush.choose([GRASS, STONE])
    desk.stroke(Tool.RECT, (0, 0), (4, 1))
    desk.stroke(Tool.PAINT, (1, 2), (4, 2))
    assert desk.text() == "g#g#g g#g#g .g#g#"
    desk.painter.brush.turn(1)
    desk.stroke(Tool.PAINT, (9, 0))
    assert [desk.layer.get_cell((9, y)) for y in (0, 1)] == [GRASS.rotated(), STONE.rotated()]
    desk.painter.brush.flip(v=True)
    desk.stroke(Tool.LINE, (9, 1), ctrl=True)
    desk.stroke(Tool.PAINT, (20, 20))
    assert desk.layer.get_cell((20, 20)) == STONE.rotated()


def test_random_tiles_follow_their_probabilities_and_scatter():
    desk = Desk()
    desk.layer.tile_set.get_tile_data(STONE).probability = 3
    desk.painter.brush.choose([GRASS, STONE])
    desk.painter.brush.random = True
    desk.painter.brush.scattering = 0.2
    desk.stroke(Tool.RECT, (0, 0), (99, 99))
    assert [desk.text().count(letter) / 1e4 for letter in ".g#"] == pytest.approx([0.2, 0.2, 0.6], abs=0.02)


def test_cut_paste_delete_and_escape():
    desk = Desk("g#/", "g.g")
    desk.stroke(Tool.SELECT, (1, 0), (2, 1))
    desk.painter.cut(desk.layer)
    desk.painter.paste()
    desk.stroke(Tool.SELECT, (7, 7), (3, 0))
    assert desk.text() == "g..#/ g...g"
    desk.painter.tool = Tool.PAINT
    desk.painter.press(desk.layer, (1, 1))
    desk.painter.escape()
    assert (desk.text(), [entry.name for entry in desk.history.done]) == ("g..#/ g...g", ["Erase Tiles", "Paste Tiles"])


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("kind", ["pattern", "random", "terrain"])
def test_the_ghost_is_what_will_be_painted_on_every_shape(grid, kind):
    desk = Desk(**GRIDS[grid])
    preview = StrokePreview()
    brush = desk.painter.brush
    terrains = desk.layer.tile_set.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["a"])
    terrains.assign(GRASS, "a")
    brush.choose([GRASS, STONE])
    brush.random = kind == "random"
    brush.terrain = (0, 0) if kind == "terrain" else None
    for tool in (Tool.LINE, Tool.RECT, Tool.BUCKET):
        desk.painter.use(tool)
        desk.painter.press(desk.layer, (-3, 1))
        desk.painter.drag((4, 6))
        preview.show(desk.layer, desk.painter.stroke, None)
        desk.painter.release()
        assert len(desk.layer.get_used_cells()) >= 8
        assert np.array_equal(preview.tiles.get_block((-30, -30, 60, 60)), desk.layer.get_block((-30, -30, 60, 60)))
        desk.history.undo()


def test_an_edited_tile_set_is_saved_to_its_own_file_and_stays_linked(content):
    before = {each.name: each.read_bytes() for each in content.iterdir()}
    (editor := Editor()).open(content / "tiles_2d.mscene")
    TileSetTools(editor.document, editor.tile_set).add_custom_data("height", int)
    for changed in (["tiles.mres"], []):
        editor.save(editor.document.path)
        assert [each.name for each in content.iterdir() if each.read_bytes() != before[each.name]] == changed
        editor.undo()


def test_a_drag_of_the_grid_brings_back_tiles_that_fit_again():
    tools = TileSetTools(Editor().document, tiles := tile_set())
    assert [tools.set_grid(tiles.sources[0], cell_size=(side, 16), merge="drag") for side in (32, 96, 16)] == [3, 5, 0]
    assert len(tiles.sources[0].tiles) == 6
    assert len(tools._document.history.done) == 1


@pytest.mark.parametrize("grid", GRIDS)
def test_terrain_bits_lie_towards_their_neighbours(grid):
    tiles = tile_set(**GRIDS[grid])
    places = bit_places(tiles, tiles.add_terrain_set(mf.TerrainMode.MATCH_CORNERS_AND_SIDES, ["a"]))
    assert len(set(places.values())) == 1 + 2 * len(catalog_of(tiles).grid.sides)
    for side in catalog_of(tiles).grid.sides:
        way = catalog_of(tiles).grid.centres(*catalog_of(tiles).grid.step(0, 0, side)) - catalog_of(tiles).grid.centres(
            0, 0
        )
        assert np.sign(way.real) == np.sign(places[side].real)
        assert np.sign(way.imag) == np.sign(places[side].imag)


def test_a_sheet_is_sliced_by_count_size_and_opaque_bounds():
    pixels = np.zeros((21, 34, 4), np.uint8)
    pixels[2:6, 3:8] = pixels[7, 4] = pixels[1:9, 20:30] = pixels[14:20, 5:9] = 255
    slicer = Slicer(mf.Texture(pixels), counts=(2, 2), separation=(2, 1))
    assert slicer.rows() == [[(0, 0, 16, 10), (18, 0, 16, 10)], [(0, 11, 16, 10), (18, 11, 16, 10)]]
    slicer.select_all()
    assert len(slicer.selected) == 3
    slicer.mode = Slicing.SIZE
    slicer.size = (15, 20)
    slicer.offset = (1, 1)
    assert slicer.rows() == [[(1, 1, 15, 20), (18, 1, 15, 20)]]
    assert slicer.selected == []
    slicer.mode = Slicing.OPAQUE
    slicer.select_all()
    assert [[frame.region for frame in each.frames] for each in slicer.by_rows().animations] == [
        [(3, 2, 5, 6), (20, 1, 10, 8)],
        [(5, 14, 4, 6)],
    ]


def test_an_autosave_is_offered_only_once_its_editor_has_gone(content):
    (first := Editor()).open(content / "tiles_2d.mscene")
    first.add_layer()
    for now, copies in ((1, 0), (1 + INTERVAL, 1)):
        first.autosaver.poll(first.document, now)
        assert len(list(first.autosaver._folder.glob("*.mscene"))) == copies
    second = Editor()
    assert second.autosaver.leftovers() == []
    first.autosaver.release()
    second.recover(*second.autosaver.leftovers())
    assert second.document.path == content / "tiles_2d.mscene"
    assert second.document.history.is_dirty
    second.save(second.document.path)
    assert mf.load(second.document.path).find("Layer").name == "Layer"
    assert list(second.autosaver._folder.iterdir()) == []


def test_another_editors_file_and_a_save_game_are_never_saved_over(files, world):
    mf.save(world.snapshot(), files / "slot.mscene")
    for path in (files / "tiled/hall.tmx", files / "godot/level.tscn", files / "slot.mscene"):
        before = path.read_bytes()
        editor = Editor()
        editor.open(path)
        editor.do(editor.save, path)
        assert editor.document.path is None
        assert path.read_bytes() == before
        assert path.name in editor.problem


def test_without_the_extra_the_command_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "imgui_bundle", None)
    assert main(["edit"]) == 1
    assert 'pip install "mainframe-ecs[editor]"' in capsys.readouterr().err
