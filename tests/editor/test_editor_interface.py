"""The editor through its real interface, by pointer and key events."""

import json

import imageio.v3 as imageio
import numpy as np
import pytest
from editor_operator import MIDDLE, RIGHT, Operator
from imgui_bundle import imgui
from kit import pixel

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.previews import tiles_playing
from mainframe_ecs.editor.ui import widgets

DIRT = mf.Cell(0, 4, 0)
STONE = mf.Cell(0, 5, 0)


@pytest.fixture
def start():
    operators = []
    yield lambda *path, **options: operators.append(Operator(*path, **options)) or operators[-1]
    for each in operators:
        each.app.close()


@pytest.fixture
def garden(start, content):
    user = start(content / "tiles_2d.mscene")
    user.press("d")
    user.press("f")
    return user


def count(layer, cell):
    return len(layer.get_used_cells_by_id(cell.source, cell.atlas_coords))


def test_the_walk_from_an_empty_scene_to_a_playing_sprite(start, content):
    user = start()
    user.click("Add layer", "Add atlas")
    user.type(content / "tiles.png")
    user.click("Create tiles", "Tab TileMap")
    layer = user.editor.layer
    assert len(layer.tile_set.sources[0].tiles) == 18
    user.click(user.tile(5, 0))
    user.press("r")
    user.drag(user.cell(1, 1), user.cell(8, 6))
    user.drag(user.cell(2, 2), user.cell(7, 5), button=RIGHT)
    user.click(user.tile(4, 0))
    user.press("b")
    user.click(user.cell(4, 4))
    assert count(layer, STONE) == 24
    assert count(layer, DIRT) == 24
    user.press("Control", "z")
    assert count(layer, DIRT) == 0
    assert user.undo_names == ["Add Layer", "Add Atlas", "Paint Tiles", "Erase Tiles"]

    user.press("Control", "s")
    user.type(content / "yard")
    user.press("Control", "n")
    assert user.editor.layer is None
    user.press("Control", "o")
    user.double_click("yard.mscene")
    user.wait(3)
    assert count(user.editor.layer, STONE) == 24
    assert user.shell.title == "yard.mscene - mainframe_ecs"

    user.click("Menu File", "New SpriteFrames from sheet")
    user.type("hero.png")
    sheet = user.shell.dialogs.stack[-1].board
    user.drag(*(sheet.to_screen(complex(x, 8)) for x in (8, 24, 40)))
    user.click(sheet.to_screen(8 + 56j), "Create 2 Animations")
    user.type("blob")
    assert [len(each.frames) for each in mf.load(content / "blob.mres").animations] == [3, 1]
    user.press("Control", "s")
    user.click("Play")
    user.wait(seconds=0.3)
    assert user.shell.frames_tab.preview.sprite.frame == 1
    assert not user.editor.document.history.is_dirty
    assert mf.load(content / "yard.mscene").find("blob").get(mf.AnimatedSprite).autoplay == "row 0"


def test_the_view_shows_the_games_pixels_and_half_of_a_stroke_before_it_ends(garden):
    garden.click("Grid", garden.tile(5, 0))
    garden.press("o")
    garden.press("r")
    garden.drag(garden.cell(20, 20), garden.cell(21, 22), lets_go=False)
    at = garden.cell(20, 21)
    board = garden.shell.view.board
    during = pixel(garden.picture(), int(at.real), int(at.imag))
    before = mf.render(garden.world, rect=(328, 344, 1, 1))[0, 0]
    garden.button("up")
    garden.move("Grid")
    picture = garden.picture()
    assert during == pytest.approx((before + np.array(pixel(picture, int(at.real), int(at.imag)), int)) / 2, abs=1.5)
    corner = board.to_screen(16 + 16j)
    shown = picture[int(corner.imag) :, int(corner.real) :][:300, :500]
    with tiles_playing(garden.world, imgui.get_time()):
        assert np.array_equal(shown, mf.render(garden.world, rect=(16, 16, 500, 300)))
    garden.click("Node Walls", "Highlight")
    assert garden.picture()[int(at.imag), int(at.real), :3].sum() < 0.7 * picture[int(at.imag), int(at.real), :3].sum()
    assert garden.undo_names == ["Paint Tiles"]


def test_shortcuts_modifiers_and_the_clipboard(garden):
    painter = garden.editor.painter
    layer = garden.editor.layer
    for key, tool in zip("sdlrbpq", [*list(Tool)[1:], Tool.NODES], strict=True):
        garden.press(key)
        assert painter.tool is tool
    garden.press("d")
    garden.click(garden.cell(20, 13), holding=["Control"])
    for key in "xxzc":
        garden.press(key)
    garden.drag(garden.cell(1, 1), garden.cell(3, 2), holding=["Control", "Shift"])
    turned = DIRT.rotated().flipped(h=True)
    assert (layer.get_block((1, 1, 3, 2)) == turned).all()
    garden.press("s")
    garden.drag(garden.cell(1, 1), garden.cell(2, 1))
    garden.press("Control", "x")
    garden.press("Control", "v")
    garden.click(garden.cell(-3, 0))
    assert layer.get_cells([(1, 1), (-3, 0), (-2, 0)]).tolist() == [mf.EMPTY, turned, turned]
    garden.press("PageDown")
    assert garden.world.name(garden.editor.entity) == "Walls"
    garden.click(garden.tile(0, 0))
    garden.click(garden.tile(1, 0), holding=["Control"])
    assert len(painter.brush.tiles) == 2


def test_panning_zooming_picking_and_the_scene_list(garden):
    world = garden.world
    hero = garden.world.find("Hero")
    board = garden.shell.view.board
    garden.click("Node Hud", "Delete node")
    garden.press("q")
    garden.move(under := garden.point(200, 210))
    garden.send("wheel", x=under.real, y=under.imag, dx=0, dy=-300)
    garden.drag(under, under + 30, button=MIDDLE)
    assert board.zoom == 2
    assert garden.point(200, 210) == pytest.approx(under + 30)
    garden.drag(garden.point(200, 210), garden.point(205, 210), garden.point(210, 213))
    assert garden.editor.selection == [hero]
    assert world.global_position(hero).tolist() == [210, 219]
    garden.enter("Position x", 50)
    garden.press("Control", "z")
    garden.click(garden.point(300, 215))
    assert world.name(garden.editor.entity) == "Ground"
    garden.drag(garden.point(180, 190), garden.point(230, 240))
    assert hero in garden.editor.selection
    garden.double_click("Node Walls")
    garden.type("Stone")
    garden.click("Move up")
    garden.drag("Node Cursor", "Node Ground", "Node Stone")
    garden.click("Node Objects")
    garden.press("Delete")
    saved = world.pack(garden.editor.document.root)
    assert [[each.name, *(child.name for child in each.children)] for each in saved.children] == [
        ["Stone", "Cursor"],
        ["Ground"],
        [""],
    ]
    assert garden.undo_names == ["Delete", "Move", "Rename", "Reorder", "Move Under", "Delete"]


def test_the_tile_set_tab(garden):
    tiles = garden.editor.tile_set
    tab = garden.shell.tile_set_tab
    garden.click("Edit TileSet", "Setup")
    garden.drag(garden.tile(4, 3), garden.tile(5, 3))
    garden.enter("Margins x", 2)
    assert tiles.sources[0].has_tile((4, 3))
    assert not tiles.sources[0].has_tile((5, 3))
    assert tiles.sources[0].grid.margins == (2, 0)
    garden.click("Tile data")
    garden.click(garden.tile(4, 0))
    garden.enter("surface", "mud")
    garden.click("Snap", "Add polygon")
    on_tile = tab.collision.board.to_screen
    garden.click(*map(on_tile, (-7 + 7j, 7 + 7j, 1 - 1j, -7.8 + 7.8j)))
    data = tiles.get_tile_data(DIRT)
    assert set(data.collision[0].points) == {(-8, 8), (8, 8), (0, 0)}
    assert data.custom["surface"] == "mud"
    garden.double_click(on_tile(4 + 4j))
    garden.drag(on_tile(4 + 4j), on_tile(6 + 1j), on_tile(7 - 7j))
    garden.click(on_tile(0j))
    garden.press("Delete")
    assert set(data.collision[0].points) == {(-8, 8), (8, 8), (8, -8)}
    garden.click("Terrain bits", "Add terrain set")
    low, high = tab.atlas.box((4, 0))
    garden.click((low + high) / 2 + (high - low).real / 3)
    assert data.terrain.terrain == 0
    assert data.terrain.peering_bits[mf.CellNeighbor.RIGHT_SIDE] == 0
    garden.click("Tab TileMap", "Terrain Terrain 0")
    garden.click(garden.cell(-2, 3))
    assert garden.editor.layer.get_cell((-2, 3)) == DIRT


def test_the_frames_tab(start, content):
    user = start(content / "hero.mres")
    run = user.editor.frames.get_animation("run")
    first, second, *rest = run.frames
    user.click("Animation run")
    user.drag("Frame 0", "Frame 2", "Frame 1")
    assert run.frames == (second, first, *rest)
    user.enter("Duration 0", 2.5)
    user.click("Frame 0", "Copy frame", "Paste frame", "Duplicate animation", "Rename animation")
    user.type("dash")
    user.click("Add frames from a sheet")
    user.type("tiles.png")
    user.click("By size", "Select all", "Add 18 Frames")
    user.press("Control", "s")
    dash = mf.load(content / "hero.mres").get_animation("dash")
    assert [frame.duration for frame in dash.frames] == [2.5, 2.5] + [1] * 21


def test_nothing_is_lost(garden, content, start):
    garden.click(garden.cell(3, 3), button=RIGHT)
    document = garden.editor.document
    (content / "bad.tmx").write_text("<map")
    garden.press("Control", "o")
    garden.type("bad.tmx")
    assert "bad.tmx" in garden.shell.dialogs.stack[-1].problem
    assert garden.editor.document == document
    garden.press("Escape")
    document.path = content / "gone/x.mscene"
    garden.shell.files.quit()
    garden.wait(2)
    garden.click("Save them")
    assert "no folder" in garden.shell.dialogs.stack[-1].text
    assert not garden.shell.files.has_quit
    garden.click("Save as")
    before = (content / "tiles_2d.mscene").read_bytes()
    garden.type(content / "tiles_2d.mscene")
    assert (content / "tiles_2d.mscene").read_bytes() == before
    garden.click("Cancel")
    garden.editor.autosaver.write(document)
    garden.editor.autosaver.release()
    after_a_crash = start()
    after_a_crash.click("Recover it")
    assert after_a_crash.editor.layer.get_cell((3, 3)) == mf.EMPTY
    after_a_crash.press("Control", "q")
    after_a_crash.click("Discard them")
    assert after_a_crash.shell.files.has_quit
    assert after_a_crash.editor.autosaver.leftovers() == []


@pytest.mark.parametrize(
    "name",
    [
        "tiled/town.world",
        "godot/level.tscn",
        "godot/tiles.tres",
        "ldtk/caves.ldtk",
        "aseprite/hero.json",
        "formats/2/everything.mscene",
    ],
)
def test_any_file_opens_and_each_entity_can_be_inspected(start, files, name):
    user = start(files / name)
    store = user.world._store
    for entity in store.ids.live[store.ids.live > 0].tolist():
        user.editor.select([entity])
        user.wait()
    assert user.undo_names == []
    assert user.editor.problem is None
    assert user.shell._problem[0] == ""


def test_the_screenshot_command(content, tmp_path):
    assert main(["edit", str(content / "tiles_2d.mscene"), "--screenshot", str(tmp_path / "out.png")]) == 0
    picture = imageio.imread(tmp_path / "out.png")
    assert (picture[:500] == (0x6D, 0xB3, 0x56)).all(axis=2).sum() > 50_000


def slice_the_hero(user):
    user.click("Menu File", "New SpriteFrames from sheet")
    user.type("hero.png")
    user.click(user.shell.dialogs.stack[-1].board.to_screen(8 + 8j))
    user.click(next(name for name in widgets.spots if name.startswith("Create ")))
    user.click("Save here")


def test_new_frames_ask_before_they_replace_the_open_file(start, content):
    user = start(content / "hero.mres")
    before = (content / "hero.mres").read_bytes()
    slice_the_hero(user)
    assert (content / "hero.mres").read_bytes() == before
    user.click("Replace")
    assert len(mf.load(content / "hero.mres").animations) == len(user.editor.frames.animations) == 1


@pytest.mark.parametrize(("name", "edits"), [("tiles_2d.mscene", 0), ("tiles_2d.mscene", 1), ("hero.mres", 1)])
def test_new_frames_refuse_a_file_that_is_in_use(start, content, name, edits):
    user = start(content / name)
    before = (content / "hero.mres").read_bytes()
    user.click(*["Node Hero"] * (name != "hero.mres"), *["Add animation"] * edits)
    slice_the_hero(user)
    assert "in use" in user.shell.dialogs.stack[-1].problem
    assert "Replace" not in widgets.spots
    assert (content / "hero.mres").read_bytes() == before


def test_saving_and_closing_take_what_is_being_typed(garden, content):
    garden.click("Name")
    garden.send("char", data="Lawn")
    garden.press("Control", "s")
    assert mf.load(content / "tiles_2d.mscene").children[0].name == "Lawn"
    garden.double_click("Node Walls")
    garden.wait(2)
    garden.send("char", data="Fence")
    garden.shell.files.quit()
    garden.wait(3)
    assert not garden.shell.files.has_quit
    garden.click("Save them")
    assert mf.load(content / "tiles_2d.mscene").children[1].name == "Fence"
    assert garden.shell.files.has_quit


@pytest.mark.parametrize("is_changed", [False, True])
def test_recovery_links_resources_to_their_files_unless_those_changed(garden, start, content, is_changed):
    tiles = content / "tiles.mres"
    uid = "res_of_its_own"
    tiles.write_text(json.dumps(json.loads(tiles.read_text()) | {"uid": uid}))
    garden.editor.open(content / "tiles_2d.mscene")
    garden.wait(2)
    garden.click("Edit TileSet", "Setup")
    garden.click(garden.tile(4, 3), "Node Hero", "Add animation")
    animations = len(garden.editor.frames.animations)
    garden.editor.autosaver.write(garden.editor.document)
    garden.editor.autosaver.release()
    if is_changed:
        tiles.write_text(tiles.read_text() + "\n")
    user = start()
    assert ("tiles.mres" in user.shell.dialogs.stack[-1].text) == is_changed
    user.click("Recover it")
    assert any("tiles.mres" in each for each in user.editor.messages) == is_changed
    user.press("Control", "s")
    saved = mf.load(content / "tiles_2d.mscene").find("Ground").get(mf.TileMapLayer).tile_set
    assert saved.sources[0].has_tile((4, 3))
    assert saved.path == (None if is_changed else tiles)
    assert len(mf.load(content / "hero.mres").animations) == animations
    assert json.loads(tiles.read_text())["uid"] == uid


@pytest.mark.parametrize("place", ["Position x", "Autoplay", "Menu File", "Tab Output"])
def test_delete_leaves_the_node_alone_from_elsewhere(garden, place):
    garden.click("Node Hero", place)
    garden.press("Delete")
    garden.press("Backspace")
    assert "Delete" not in garden.undo_names


def test_delete_takes_a_layer_from_the_list_but_cells_from_the_view(garden):
    garden.press("s")
    garden.drag(garden.cell(1, 1), garden.cell(2, 2))
    garden.press("Delete")
    garden.click("Node Walls")
    garden.press("Delete")
    assert garden.undo_names == ["Erase Tiles", "Delete"]


def test_undoing_and_saving_during_a_stroke(garden, content):
    layer = garden.editor.layer
    garden.click(garden.tile(5, 0))
    for y in (2, 3):  # with nothing to undo, and then with an earlier stroke
        garden.drag(garden.cell(2, y), garden.cell(4, y), lets_go=False)
        garden.press("Control", "z")
        garden.button("up")
        assert layer.get_cell((3, y)) != STONE
        assert len(garden.undo_names) == y - 2
        garden.drag(garden.cell(2, y), garden.cell(4, y), lets_go=False)
        garden.press("Control", "s")
        garden.button("up")
        assert mf.load(content / "tiles_2d.mscene").find("Ground").get(mf.TileMapLayer).get_cell((3, y)) == STONE


def test_bars_wrap_in_a_small_window(start, content):
    user = start(content / "tiles_2d.mscene", size=(1024, 700))
    spots = widgets.spots
    user.click("Random tile", "Bucket", "Edit TileSet")
    assert spots["Next layer"][1].real <= spots["View"][1].real
    assert spots["Next layer"][1].imag <= spots["View"][0].imag
    assert spots["Terrain bits"][1].real <= spots["Atlas"][1].real
    user.click("Tab TileMap")
    user.press("q")
    user.click(user.point(200, 210))  # the bar loses height under the pointer, which must not be a drag
    assert user.editor.layer is None
    assert user.undo_names == []
    user.click("Node Hero")
    assert spots["Zoom in"][1].real <= spots["Preview"][0].real


def test_painting_with_no_tile_says_so(garden):
    garden.click(garden.cell(3, 3))
    assert "choose a tile" in garden.shell._problem[0]


def test_escape_takes_back_a_drag(garden):
    garden.click("Node Hero")
    garden.drag(garden.point(200, 210), garden.point(220, 210), lets_go=False)
    garden.press("Escape")
    garden.move(garden.point(240, 210))
    garden.button("up")
    assert garden.world.global_position(garden.editor.entity).tolist() == [200, 216]
    assert garden.undo_names == []


def test_the_list_scrolls_to_the_selection_and_shortens_names(start, tmp_path):
    name = "A layer with a name that is much too long for the list"
    others = [mf.Scene(f"Thing {at}", [mf.Position()]) for at in range(80)]
    mf.save(mf.Scene("Root", [], [*others, mf.Scene(name, [mf.TileMapLayer(mf.TileSet())])]), tmp_path / "a.mscene")
    start(tmp_path / "a.mscene").wait(2)
    assert widgets.spots[f"Label {name}"][1].real <= widgets.spots[f"Show {name}"][0].real


def test_a_hud_is_neither_shown_nor_picked_while_something_else_is_selected(garden):
    for name, shows in (("Hud", True), ("Hero", False)):
        garden.click(f"Node {name}")
        under = garden.point(150, 25)
        assert (sum(map(int, pixel(garden.picture(), int(under.real), int(under.imag))[:3])) < 200) == shows
    garden.click(under)
    assert garden.editor.layer is not None
