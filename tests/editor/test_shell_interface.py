"""Tabs, the FileSystem panel, notices, playing and resting, through the real interface."""

import math
import sys
import time

import pytest
from editor_operator import RIGHT, Operator
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.autosave import INTERVAL
from mainframe_ecs.editor.game import import_game
from mainframe_ecs.editor.recent import recent_files
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.ui import widgets


@pytest.fixture
def start():
    operators = []
    yield lambda *path: operators.append(Operator(*path)) or operators[-1]
    for each in operators:
        each.app.close()


@pytest.fixture
def yard(start, content):
    """An empty scene, in the folder of the demo's files."""
    mf.save(mf.Scene("Yard", [mf.Position()]), content / "yard.mscene")
    return start(content / "yard.mscene")


def tab_names(user):
    return [tab.document.name for tab in user.editor.tabs]


def settle(user):
    user.wait(5, seconds=1.5)
    while user.shell.file_system.thumbnails.work(waits=True):
        pass


def test_files_are_dragged_into_the_scene_and_onto_fields(yard, content):
    world = yard.world
    yard.drag("File hero.png", yard.point(0, 0), yard.point(40, 24))
    sprite = yard.editor.entity
    assert world.get(sprite, mf.Sprite).texture.path == content / "hero.png"
    assert world.global_position(sprite).tolist() == pytest.approx([40, 24], abs=1)
    yard.drag("File tiles.png", yard.point(0, 0), "Texture")
    assert world.get(sprite, mf.Sprite).texture.path == content / "tiles.png"
    yard.drag("File hero.mres", yard.point(0, 0), "Texture")
    assert "holds no Texture" in yard.editor.messages[-1]
    assert yard.undo_names == ["Add hero", "Set Sprite.texture"]


def test_an_images_menu_slices_it_and_sets_its_import(yard, content):
    yard.click("File tiles.png", button=RIGHT)
    yard.click("Import settings…", "Mipmaps", "Apply")
    assert mf.load(content / "tiles.png").mipmaps
    yard.click("File tiles.png", button=RIGHT)
    yard.click("New TileSet from sheet…", "Create tiles")
    assert len(yard.editor.tile_set.sources[0].tiles) == 18
    assert yard.editor.document.suggested_path == content / "tiles.mres"
    assert tab_names(yard) == ["yard.mscene", "Untitled"]


def test_each_tab_has_its_own_undo_and_is_asked_about_in_turn(yard, content):
    yard.editor.add("Well", mf.Position())
    yard.double_click("File hero.mres")
    yard.wait(3)
    yard.click("Add animation")
    assert yard.undo_names == ["Add Animation"]
    yard.click("Document yard.mscene")
    assert yard.undo_names == ["Add Well"]
    assert yard.world.name(yard.editor.entity) == "Well"
    before = (content / "hero.mres").read_bytes()
    yard.press("Control", "q")
    yard.click("Discard them", "Cancel")
    assert [tab.document.history.is_dirty for tab in yard.editor.tabs] == [True, True]
    yard.press("Control", "w")
    yard.wait()
    yard.click("Discard them")
    assert tab_names(yard) == ["yard.mscene"]
    assert (content / "hero.mres").read_bytes() == before
    assert recent_files() == [content / "yard.mscene", content / "hero.mres"]
    yard.click("Menu File", "Menu Open recent", "Recent hero.mres")
    assert len(yard.editor.frames.animations) == len(mf.load(content / "hero.mres").animations)


def test_a_save_asks_before_it_loses_a_change_from_elsewhere(yard, content):
    yard.editor.add("Ours")
    mf.save(mf.Scene("Theirs"), content / "yard.mscene")
    yard.press("Control", "s")
    assert mf.load(content / "yard.mscene").name == "Theirs"
    yard.click("Save over it")
    assert mf.load(content / "yard.mscene").name == "Yard"


def test_what_an_import_lost_stays_in_view_until_it_is_dismissed(start, tmp_path):
    path = tmp_path / "odd.tscn"
    path.write_text(
        '[gd_scene format=3]\n[node name="A" type="Node2D"]\n[node name="B" type="Skeleton2D" parent="."]\n'
    )
    user = start(path)
    assert "Losses" in widgets.spots
    ((heading, things),) = user.editor.tab.losses.items()
    assert "odd.tscn" in heading
    assert "Skeleton2D" in things[0]
    user.click("Dismiss")
    assert "Losses" not in widgets.spots
    assert any("Skeleton2D" in each for each in user.editor.messages)


def test_a_drawing_that_fails_is_told_over_the_view_until_it_is_mended(yard):
    yard.editor.add("Odd", mf.Sprite(noise(0, 4, 4)))
    nodes.set_field(yard.editor.document, yard.editor.entity, mf.CanvasItem, "material", mf.Material("fn fragment("))
    yard.wait(3)
    assert "Drawing failure" in widgets.spots
    assert sum("could not be drawn" in each for each in yard.editor.messages) == 1
    yard.editor.undo()
    yard.wait()
    assert "Drawing failure" not in widgets.spots


def test_an_idle_editor_wants_a_frame_only_when_there_is_a_reason(yard, content):
    app = yard.app
    settle(yard)
    assert app.idle(0) == math.inf
    app.backend.handle({"event_type": "pointer_move", "x": 500, "y": 300})
    assert app.idle(0) == 0
    mf.save(noise(0, 300, 150), content / "new.png")
    yard.wait(5, seconds=1.5)
    while app.idle(0):  # until the new file's thumbnail is made
        time.sleep(0.002)
    assert yard.shell.file_system.thumbnails.get(content / "new.png").texture.size == (128, 64)
    yard.editor.add("Sparks", mf.Particles())
    app.backend.handle({"event_type": "pointer_move", "x": 500, "y": 310})
    yard.wait(5, seconds=0.5)
    assert 0 < app.idle(0) < 0.1
    settle(yard)
    assert app.idle(0) == pytest.approx(INTERVAL, abs=10)


GAME = """
import mainframe_ecs as mf

class Bridge(mf.Component):
    planks: int = 3

def fall(world, dt):
    print(world.get(world.find("Bridge"), Bridge).planks, "planks, é")
    raise RuntimeError("the bridge fell")

def build_level(path):
    world = mf.World()
    world.instantiate(mf.load(path))
    world.system(mf.Stage.UPDATE)(fall)
    world.step()  # so that it ends before it opens a window
"""


def test_f5_plays_unsaved_edits_with_the_games_systems_and_brings_back_its_error(yard, content, monkeypatch):
    (content / "failing.py").write_text(GAME, "utf-8")
    monkeypatch.setattr("sys.path", list(sys.path))
    yard.editor.game = game = import_game(str(content / "failing.py"))
    yard.editor.add("Bridge", game.module.Bridge(planks=7))
    yard.editor.add_layer()
    yard.press("F5")
    deadline = time.monotonic() + 60
    while yard.editor.playtest.status is None and time.monotonic() < deadline:
        time.sleep(0.02)
    yard.wait(3)
    assert "7 planks, é" in yard.editor.messages
    assert yard.editor.messages[-1] == "The game stopped: RuntimeError: the bridge fell"
    assert yard.shell.context.tab == "Output"
    assert yard.editor.playtest is None
    assert not mf.load(content / "yard.mscene").children


def test_a_designer_makes_a_lift(yard, content):
    yard.editor.add("Lift", mf.KinematicBody(), mf.Collider(mf.Box((48, 8))), mf.Sprite(noise(0, 48, 8)))
    lift = yard.editor.entity
    lanes = yard.shell.timeline_tab.lanes
    yard.wait()
    yard.click("Tab Animation", "Add an AnimationPlayer", "Key Position", "Autoplay animation")
    yard.click(complex(lanes.x_of(2), yard.place("Ruler").imag))
    yard.drag(yard.point(-16, 0), yard.point(-16, 20), yard.point(-16, 40))
    (track,) = yard.editor.timeline.tools.animation.tracks
    assert track.values == ((0, 0), (0, 40))
    yard.drag(*(complex(lanes.x_of(time), yard.place("Lane 1").imag) for time in (2, 0, 1)))
    assert track.times.tolist() == [0, 1]
    assert yard.undo_names[-2:] == ["Move", "Move Keys"]
    yard.click(complex(lanes.x_of(0.5), yard.place("Ruler").imag))
    assert yard.shell.view._pointer._gizmos._origins == [20j]
    yard.press("Control", "s")
    yard.press(" ")
    assert yard.editor.timeline.is_playing
    assert yard.app.idle(0) == 0
    assert not yard.editor.document.history.is_dirty
    assert yard.world.get(lift, mf.Position).xy.tolist() == [0, 0]

    game = mf.World()
    game.instantiate(mf.load(content / "yard.mscene"))
    assert game.global_position(game.find("Lift")).tolist() == [0, 0]
    game.step(30)
    assert game.global_position(game.find("Lift")).tolist() == pytest.approx([0, 20])


def test_every_kind_of_track_can_be_added_and_its_key_edited(yard):
    yard.editor.add("Lamp", mf.PointLight(), mf.AnimationPlayer(mf.AnimationLibrary({"glow": mf.Animation(1)})))
    yard.wait(3)
    yard.click("Add track")
    yard.type("visible")
    yard.click("Value", "Add track", "New track Events", "Key track 2")
    yard.enter("Event", "flash")
    visible, events = yard.editor.timeline.tools.animation.tracks
    assert visible.values == (False,)
    assert events.values == ("flash",)
    yard.press("Delete")
    assert events.values == ()
    assert yard.editor.document.is_in_scene(yard.editor.entity)


def drain(user):
    """Draw until every waiting event has been taken, and return how many frames that took."""
    frames = 0
    while user.app.backend.has_events:
        user.wait()
        frames += 1
    return frames


def test_a_drag_from_the_file_system_within_one_frame_lands(yard):
    start, end = yard.place("File hero.png"), yard.point(40, 24)
    for kind, at in (("down", start), ("move", end), ("up", end)):
        yard.app.backend.handle({"event_type": f"pointer_{kind}", "x": at.real, "y": at.imag, "button": 1})
    drain(yard)
    assert yard.undo_names == ["Add hero"]


def test_typed_text_takes_one_frame_and_a_save_right_after_it_has_it_all(yard, content):
    yard.click("Node Yard", "Name")
    handle = yard.app.backend.handle
    for letter in "Cour d'été":
        handle({"event_type": "key_down", "key": letter})
        handle({"event_type": "char", "data": letter})
        handle({"event_type": "key_up", "key": letter})
    for kind, key in (("down", "Control"), ("down", "s"), ("up", "s"), ("up", "Control")):
        handle({"event_type": f"key_{kind}", "key": key})
    assert drain(yard) <= 4
    assert mf.load(content / "yard.mscene").name == "Cour d'été"


def test_a_first_right_click_on_a_map_opens_the_menu_and_erases_nothing(start, content):
    user = start(content / "tiles_2d.mscene")
    user.click(user.cell(3, 3), button=RIGHT)
    assert user.undo_names == []
    assert "Menu Add here" in widgets.spots


def test_the_list_is_searched_by_name_and_by_component(start, content):
    user = start(content / "tiles_2d.mscene")
    root = user.world.name(user.editor.document.root)

    def found(text):
        user.enter("Search entities", text)
        return {each.removeprefix("Node ") for each in widgets.spots if each.startswith("Node ")}

    assert found("WALL") == {root, "Walls"}
    assert found("tilemap gro") == {root, "Ground"}
    assert found("nothing") == set()


def test_a_hud_is_previewed_at_the_games_size_which_changes_no_file(start, tmp_path):
    corner = mf.Scene("Corner", [mf.ui.Control(anchors=(1, 1, 1, 1), offsets=(-20, -10, 0, 0))])
    mf.save(mf.Scene("HUD", [mf.CanvasLayer()], [corner]), path := tmp_path / "hud.mscene")
    user = start(path)
    before = user.editor.document.as_bytes(path)
    user.click("Node HUD")
    user.enter("Preview screen x", 320)
    assert user.world.global_position(user.world.find("Corner")).tolist() == [300, 710]
    assert user.editor.document.as_bytes(path) == before
    later = Editor()
    later.open(path)
    assert later.document.screen.size == (320, 720)
