"""One file is one resource, by any spelling of its path and any route into the editor."""

import os

import pytest
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.components.canvas.font import default_font_file
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.tile_sets import TileSetTools


@pytest.fixture
def editor(content):
    editor = Editor()
    editor.open(content / "tiles_2d.mscene")
    return editor


def data_names(tiles):
    return [each.name for each in tiles.custom_data_layers]


def add_data(editor, name, tiles=None):
    TileSetTools(editor.document, tiles or editor.tile_set).add_custom_data(name, int)


@pytest.mark.parametrize("name", ["tiles.mres", "hero.mres", "tiles.png"])
def test_every_spelling_gives_the_scenes_own_resource(editor, content, monkeypatch, name):
    frames = editor.document.world.get(editor.document.world.find("Hero"), mf.AnimatedSprite).frames
    own = {"tiles.mres": editor.tile_set, "hero.mres": frames, "tiles.png": editor.tile_set.sources[0].texture}[name]
    monkeypatch.chdir(content.parent)
    (content.parent / "shortcut").symlink_to(content)
    os.link(content / name, content / f"linked {name}")
    for spelling in (f"content/{name}", f"content/../content/{name}", f"shortcut/{name}", f"content/linked {name}"):
        assert editor.resources.load(type(content)(spelling)) is own


def test_edits_through_two_layers_both_reach_the_file(editor, content):
    add_data(editor, "first")
    editor.save(editor.document.path)
    walls = editor.document.world.get(editor.document.world.find("Walls"), mf.TileMapLayer)
    nodes.set_setting(editor.document, walls, "tile_set", editor.resources.load(content / "tiles.mres"))
    add_data(editor, "second", walls.tile_set)
    add_data(editor, "third")
    editor.save(editor.document.path)
    assert data_names(mf.load(content / "tiles.mres"))[-3:] == ["first", "second", "third"]


def test_a_scene_saves_what_another_document_edited_and_stays_linked(editor, content):
    other = Document.open(content / "tiles.mres", editor.resources)
    assert other.resource is editor.tile_set
    TileSetTools(other, other.resource).add_custom_data("height", int)
    editor.save(editor.document.path)
    saved = mf.load(editor.document.path).find("Ground").get(mf.TileMapLayer).tile_set
    assert saved.path == content / "tiles.mres"
    assert "height" in data_names(saved)


def test_discarded_edits_are_gone_but_a_failed_open_keeps_them(editor, content):
    edited = editor.tile_set
    add_data(editor, "height")
    editor.do(editor.open, content / "missing.mscene")
    assert editor.resources.load(content / "tiles.mres") is edited
    editor.resources.load(content / "tiles.png")
    with editor.resources.reverting():
        assert "height" not in data_names(editor.resources.load(content / "tiles.mres"))


def test_a_file_that_changed_is_read_again_and_the_old_resource_never_overwrites_it(editor, content):
    theirs = mf.load(content / "tiles.mres")
    theirs.add_custom_data("theirs", int)
    mf.save(theirs, content / "tiles.mres")
    fresh = editor.resources.load(content / "tiles.mres")
    assert "theirs" in data_names(fresh)
    add_data(editor, "ours")
    editor.save(editor.document.path)
    assert data_names(mf.load(content / "tiles.mres"))[-1] == "theirs"
    assert data_names(mf.load(editor.document.path).find("Ground").get(mf.TileMapLayer).tile_set)[-1] == "ours"


def test_a_picture_that_is_redrawn_meanwhile_stays_linked_and_can_be_read_again(editor, content):
    mf.save(redrawn := noise(0, 96, 80), content / "tiles.png")
    assert (editor.resources.load(content / "tiles.png").pixels == redrawn.pixels).all()
    add_data(editor, "height")
    editor.save(editor.document.path)
    assert mf.load(content / "tiles.mres").sources[0].texture.path == content / "tiles.png"


def test_a_resource_saved_under_a_new_name_leaves_its_old_file(editor, content):
    editor.open(content / "tiles.mres")
    editor.save(content / "copy.mres")
    assert editor.resources.load(content / "copy.mres") is editor.tile_set
    assert editor.resources.load(content / "tiles.mres") is not editor.tile_set


def test_a_font_is_read_once(editor):
    assert editor.resources.load(default_font_file()) is editor.resources.load(default_font_file())


def test_another_editors_tile_set_is_imported_once(editor, files):
    first = editor.resources.load(files / "godot/tiles.tres")
    assert editor.resources.load(files / "godot/../godot/tiles.tres") is first
