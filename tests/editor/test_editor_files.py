"""Tabs that share resources, import settings, thumbnails and playtests, with no interface."""

import json

import numpy as np
import pytest
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.editor import folders, placing
from mainframe_ecs.editor.import_settings import ImportSettings, set_import_settings
from mainframe_ecs.editor.play_level import world_for
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.thumbnails import Thumbnails
from mainframe_ecs.editor.tile_sets import TileSetTools


@pytest.fixture
def editor(content):
    """The demo's scene and its tile set, in two tabs."""
    editor = Editor()
    editor.open(content / "tiles_2d.mscene")
    editor.open(content / "tiles.mres")
    return editor


def add_data(editor, name):
    TileSetTools(editor.document, editor.tile_set).add_custom_data(name, int)


def data_names(tiles):
    return [each.name for each in tiles.custom_data_layers]


def test_an_undo_never_takes_away_another_tabs_edit(editor):
    scene, resource = editor.tabs
    before = data_names(editor.tile_set)
    add_data(editor, "first")
    editor.switch_to(scene)
    add_data(editor, "second")
    editor.switch_to(resource)
    with pytest.raises(ValueError, match=r"another tab has done to tiles\.mres"):
        editor.undo()
    assert data_names(editor.tile_set) == [*before, "first", "second"]
    scene.document.history.undo()
    editor.undo()
    assert data_names(editor.tile_set) == before
    with pytest.raises(ValueError, match="another tab"):
        scene.document.history.redo()
    editor.redo()
    scene.document.history.redo()
    assert data_names(editor.tile_set) == [*before, "first", "second"]


def test_closing_a_tab_takes_its_edits_out_of_a_shared_resource(editor, content):
    add_data(editor, "kept")
    editor.save(editor.document.path)
    add_data(editor, "dropped")
    editor.close(editor.tab)
    assert data_names(editor.tile_set)[-1] == "kept"
    assert editor.resources.load(content / "tiles.mres") is editor.tile_set


def test_saving_a_scene_saves_its_resources_tab(editor):
    scene, resource = editor.tabs
    add_data(editor, "height")
    editor.switch_to(scene)
    editor.save(editor.document.path)
    assert not resource.document.history.is_dirty
    assert not resource.is_file_changed


def test_a_file_has_one_tab_which_follows_it_only_while_nothing_is_unsaved(editor, content):
    path = content / "tiles_2d.mscene"
    document = editor.tabs[0].document
    editor.open(content / "../content/tiles_2d.mscene")
    assert editor.document is document
    mf.save(mf.Scene("Theirs"), path)
    editor.open(path)
    assert editor.document.world.name(editor.document.root) == "Theirs"
    editor.add("Ours")
    mf.save(mf.Scene("Again"), path)
    editor.open(path)
    assert editor.document.world.find("Ours")
    assert len(editor.tabs) == 2
    editor.new()
    with pytest.raises(ValueError, match="open in another tab"):
        editor.save(path)


def test_each_tab_has_an_autosave(editor):
    add_data(editor, "height")
    editor.switch_to(editor.tabs[0])
    editor.add("Well")
    for tab in editor.tabs:
        tab.autosaver.write(tab.document)
        tab.autosaver.release()
    assert {each.path.name for each in Editor().autosaver.leftovers()} == {"tiles.mres", "tiles_2d.mscene"}


def test_import_settings_reach_open_textures_and_saved_scenes_and_can_be_undone(tmp_path):
    image, meta, level = (tmp_path / name for name in ("wall.png", "wall.png.meta", "level.mscene"))
    mf.save(noise(0, 8, 8), image)
    meta.write_text(original := '{"uid": "theirs", "settings": {"filter": "nearest"}}')
    editor = Editor()
    texture = editor.document.world.get(placing.place_file(editor, image, 0j), mf.Sprite).texture
    set_import_settings(editor.document, image, ImportSettings(mipmaps=True, wrap=mf.Wrap.REPEAT))
    assert texture.wrap is mf.Wrap.REPEAT
    assert editor.resources.load(image) is texture
    assert json.loads(meta.read_text())["uid"] == "theirs"
    assert json.loads(meta.read_text())["settings"]["filter"] == "nearest"
    editor.save(level)
    assert mf.load(level).find("wall").get(mf.Sprite).texture.mipmaps
    editor.undo()
    assert meta.read_text() == original
    assert not texture.mipmaps
    assert not mf.load(level).find("wall").get(mf.Sprite).texture.mipmaps


@pytest.mark.parametrize("text", ["fileFormatVersion: 2\nguid: 1", "{", "[1]", '{"settings": 3}'])
def test_a_meta_file_that_is_not_ours_is_left_alone(content, text):
    (content / "hero.png.meta").write_text(text)
    with pytest.raises(ValueError, match=r"hero\.png\.meta"):
        set_import_settings(Editor().document, content / "hero.png", ImportSettings(mipmaps=True))
    assert (content / "hero.png.meta").read_text() == text


def test_thumbnails_of_each_kind(content):
    (content / "bad.png").write_bytes(b"no picture")
    thumbnails = Thumbnails()
    paths = [each.path for each in folders.entries_in(content)]
    assert not any(map(thumbnails.get, paths))
    while thumbnails.work(waits=True):
        pass
    thumbnails.close()
    made = {path.name: thumbnails.get(path) for path in paths}
    assert (made["tiles.png"].texture.pixels == mf.load(content / "tiles.png").pixels).all()
    assert made["tiles.mres"].texture.size == made["tiles.png"].texture.size
    assert made["hero.mres"].texture.size == (16, 16)
    assert max(made["tiles_2d.mscene"].texture.size) == 128
    assert made["bad.png"].texture is None
    assert "bad.png" in made["bad.png"].caption


def test_a_search_goes_into_folders_but_not_hidden_ones(tmp_path):
    for name in ("art/Hero.png", ".git/hero.png", "hero.py", "zero.wav", "art/wall.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [each.path for each in folders.search(tmp_path, "ERO")] == [tmp_path / "art/Hero.png", tmp_path / "zero.wav"]


def test_a_level_with_no_game_and_no_camera_plays_in_view(tmp_path):
    scene = mf.Scene("Far", [mf.Position((5000, 300)), mf.Sprite(noise(0, 8, 8))])
    mf.save(scene, tmp_path / "far.mscene")
    world = world_for(tmp_path / "far.mscene", None)
    ((_, position),) = world.query(mf.Camera, mf.Position)
    assert position.xy.tolist() == [[5000, 300]]


def test_a_prefabs_thumbnail_is_cropped_to_what_shows(tmp_path):
    glow = mf.Scene("Glow", [mf.Sprite(mf.Texture(np.zeros((300, 300, 4), np.uint8)))])
    lamp = mf.Sprite(mf.Texture(np.full((20, 10, 4), 255, np.uint8)))
    mf.save(mf.Scene("Lamp", [lamp], [glow]), path := tmp_path / "lamp.mscene")
    thumbnails = Thumbnails()
    thumbnails.get(path)
    thumbnails.work(waits=True)
    thumbnails.close()
    assert thumbnails.get(path).texture.size == (10, 20)
