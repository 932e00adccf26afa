"""What other programs do to the open files is taken in or asked about, and is never written over unasked."""

import os
import time

import pytest
from editor_operator import Operator
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.editor import nodes, placing, prefabs
from mainframe_ecs.editor.overrides import CELLS, Member
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_sets import TileSetTools


@pytest.fixture
def editor(content):
    editor = Editor()
    editor.open(content / "tiles_2d.mscene")
    return editor


def data_names(tiles):
    return [each.name for each in tiles.custom_data_layers]


def add_data(editor, name):
    TileSetTools(editor.document, editor.tile_set).add_custom_data(name, int)


def add_data_elsewhere(path):
    tiles = mf.load(path)
    tiles.add_custom_data("theirs", int)
    mf.save(tiles, path)


def saved_tiles(editor):
    return mf.load(editor.document.path).find("Ground").get(mf.TileMapLayer).tile_set


@pytest.mark.parametrize("was_edited", [False, True])
def test_a_saved_tile_set_follows_its_file_and_stays_linked(editor, content, was_edited):
    if was_edited:
        add_data(editor, "ours")
        editor.save(editor.document.path)
    add_data_elsewhere(content / "tiles.mres")
    editor.save(editor.document.path)
    assert data_names(editor.tile_set)[-1] == "theirs"
    assert saved_tiles(editor).path == content / "tiles.mres"
    assert data_names(saved_tiles(editor))[-1] == "theirs"
    if was_edited:
        with pytest.raises(ValueError, match=r"later change to tiles\.mres"):
            editor.undo()


@pytest.mark.parametrize(("answer", "kept"), [("Save over it", "ours"), ("Drop my changes to it", "theirs")])
def test_a_tile_set_changed_on_both_sides_is_asked_about(content, answer, kept):
    user = Operator(content / "tiles_2d.mscene")
    add_data(user.editor, "ours")
    add_data_elsewhere(content / "tiles.mres")
    with pytest.raises(ValueError, match="changed from elsewhere"):
        user.editor.document.save_resources()
    user.press("Control", "s")
    assert data_names(mf.load(content / "tiles.mres"))[-1] == "theirs"
    user.click(answer)
    user.app.close()
    assert not user.editor.document.history.is_dirty
    assert saved_tiles(user.editor).path == content / "tiles.mres"
    assert data_names(saved_tiles(user.editor))[-1] == kept


def test_a_redrawn_picture_shows_and_a_bad_or_missing_one_is_told_once(editor, content):
    texture = editor.tile_set.sources[0].texture
    mf.save(redrawn := noise(0, *texture.size), content / "tiles.png")
    editor.follow_files()
    assert (texture.pixels == redrawn.pixels).all()
    editor.messages = []
    for damage in (lambda path: mf.save(noise(1, 4, 4), path), os.unlink):
        damage(content / "tiles.png")
        editor.follow_files()
        editor.report("Later")
        editor.follow_files()
    assert [each[:18] for each in editor.messages] == ["Kept the old tiles", "Later", "tiles.png has gone", "Later"]
    assert (texture.pixels == redrawn.pixels).all()


def test_discarding_a_tab_keeps_its_edits_that_another_tab_has_saved(editor, content):
    scene = editor.tab
    add_data(editor, "saved")
    editor.open(content / "tiles.mres")
    editor.save(editor.document.path)
    editor.close(scene)
    assert data_names(editor.tile_set)[-1] == "saved"


@pytest.mark.parametrize("is_saved_since", [False, True])
def test_a_recovered_copy_knows_whether_its_file_was_saved_since(editor, is_saved_since):
    editor.add("Well")
    editor.autosaver.write(editor.document)
    editor.autosaver.release()
    if is_saved_since:
        os.utime(editor.document.path, (time.time() + 5,) * 2)
    later = Editor()
    later.recover(*later.autosaver.leftovers())
    assert later.tab.is_file_changed == is_saved_since


def save_crate(path, z_index):
    mf.save(mf.Scene("Crate", [mf.CanvasItem(z_index=z_index)]), path)


@pytest.fixture
def crate(editor, content):
    """An instance of crate.mscene."""
    save_crate(content / "crate.mscene", 1)
    entity = placing.place_file(editor, content / "crate.mscene", 0j)
    prefabs.update_instances(editor.document)
    return entity


@pytest.mark.parametrize("damage", [lambda path: path.write_text("{\n<<<<<<< HEAD"), os.unlink])
def test_instances_outlast_a_damaged_prefab_and_follow_it_once_it_is_mended(editor, content, crate, damage):
    world = editor.document.world
    damage(content / "crate.mscene")
    with pytest.raises(ValueError, match=r"crate\.mscene"):
        prefabs.update_instances(editor.document)
    assert prefabs.update_instances(editor.document) == []
    assert world.get(crate, mf.CanvasItem).z_index == 1
    save_crate(content / "crate.mscene", 20)
    prefabs.update_instances(editor.document)
    assert world.get(crate, mf.CanvasItem).z_index == 20


def test_instances_that_an_undo_took_back_follow_their_prefab_after_the_next_edit(editor, content, crate):
    world = editor.document.world
    save_crate(content / "crate.mscene", 20)
    prefabs.update_instances(editor.document)
    editor.undo()
    prefabs.update_instances(editor.document)
    assert world.get(crate, mf.CanvasItem).z_index == 1
    editor.add("Well")
    prefabs.update_instances(editor.document)
    assert world.get(crate, mf.CanvasItem).z_index == 20


def test_painted_cells_of_an_instance_are_an_override(editor, content):
    room = mf.TileMapLayer(mf.load(content / "tiles.mres"))
    room.set_cell((0, 0), mf.Cell(0, 0, 0))
    mf.save(room, content / "room.mscene")
    entity = placing.place_file(editor, content / "room.mscene", 0j)
    member = Member.of(editor.document, entity)
    assert member.overrides() == []
    editor.layer.set_cell((1, 0), mf.Cell(0, 0, 0))
    editor.layer.y_sort_origin = 3
    assert CELLS in member.overrides()
    member.revert(CELLS)
    assert [each.name for each in member.overrides()] == ["y_sort_origin"]
    assert editor.layer.get_cell((1, 0)) == mf.EMPTY
    editor.undo()
    assert editor.layer.get_cell((1, 0)) == mf.Cell(0, 0, 0)


def test_a_material_and_a_theme_stay_linked_to_their_files(editor, content):
    document = editor.document
    mf.save(mf.Material(uniforms={"glow": 1.0}), content / "glow.mres")
    mf.save(mf.ui.Theme(radius=2), content / "wood.mres")
    material = editor.resources.load(content / "glow.mres")
    theme = editor.resources.load(content / "wood.mres")
    editor.add("Sign", mf.CanvasItem(material=material), mf.ui.Control(theme=theme))
    nodes.set_uniform(document, material, "glow", 3.0)
    mf.save(mf.ui.Theme(radius=11), content / "wood.mres")
    editor.save(document.path)
    sign = mf.load(document.path).find("Sign")
    assert editor.resources.load(content / "glow.mres") is material
    assert sign.get(mf.CanvasItem).material.path == content / "glow.mres"
    assert sign.get(mf.CanvasItem).material.uniforms["glow"] == 3
    assert sign.get(mf.ui.Control).theme.radius == 11


def test_a_game_that_changes_a_loaded_material_saves_it_whole(tmp_path):
    mf.save(mf.Material(uniforms={"glow": 1.0}), tmp_path / "glow.mres")
    material = mf.load(tmp_path / "glow.mres")
    material.uniforms["glow"] = 2
    mf.save(mf.Scene("Sign", [mf.CanvasItem(material=material)]), tmp_path / "sign.mscene")
    assert mf.load(tmp_path / "sign.mscene").get(mf.CanvasItem).material.uniforms["glow"] == 2


def test_tiles_that_were_removed_elsewhere_are_told_in_a_designers_words(content):
    user = Operator(content / "tiles_2d.mscene")
    mf.save(mf.TileSet(), content / "tiles.mres")
    user.wait(2, seconds=1)
    user.app.close()
    told = next(each for each in user.editor.messages if each.startswith("Ground uses the tile at"))
    assert told.endswith("or erase those cells")
