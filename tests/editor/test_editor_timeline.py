"""Keys, the preview and its edits, with no interface."""

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.editor import kinds, nodes, placing, prefabs, transforms
from mainframe_ecs.editor.keyframes import Key
from mainframe_ecs.editor.previews import advance_particles
from mainframe_ecs.editor.resource_files import save_resource
from mainframe_ecs.editor.state import Editor


@pytest.fixture
def editor(tmp_path):
    """A player on the root, with an empty animation, and a door under it."""
    editor = Editor()
    editor.add("Door", mf.Position((5, 7)), mf.CanvasItem())
    kinds.add_component(editor.document, [editor.document.root], mf.AnimationPlayer)
    editor.timeline.follow(editor.entity)
    editor.timeline.open(editor.timeline.library_tools.add())
    editor.save(tmp_path / "level.mscene")
    return editor


def saved_bytes(editor):
    return editor.document.as_bytes(editor.document.path)


def add_track(editor, *arguments, **options):
    return editor.timeline.tools.animation.add_track(*arguments, **options)


def test_the_preview_shows_what_the_game_does_and_leaves_nothing(editor, content):
    editor.select([])
    editor.add("Hero", mf.AnimatedSprite(frames := mf.load(content / "hero.mres"), frame=1), mf.Text("a"))
    add_track(editor, "Door", mf.Position, "xy", [0, 0.5, 1], [(0, 0), (9, 40), (3, 3)], ease=mf.Ease.OUT_BACK)
    add_track(editor, "Door", mf.CanvasItem, "modulate.a", [0, 1], [1, 0], interpolation=mf.Interpolation.CUBIC)
    add_track(editor, "Door", mf.CanvasItem, "visible", [0, 0.3], [True, False])
    add_track(editor, "Hero", mf.AnimatedSprite, "animation", [0], [frames.animations[-1].name])
    add_track(editor, "Hero", mf.Text, "text", [0, 0.3], ["b", "c"])
    add_track(editor, "Nobody", mf.Position, "xy", [0], [(1, 1)]).enabled = False
    before = saved_bytes(editor)
    game = mf.World()
    player = game.get(game.instantiate(editor.document.pack()), mf.AnimationPlayer)
    player.play("animation")

    def pose_of(world):
        door, hero = world.find("Door"), world.find("Hero")
        item = world.get(door, mf.CanvasItem)
        sprite = world.get(hero, mf.AnimatedSprite)
        place = world.get(door, mf.Position).xy.tolist()
        return (
            place,
            item.modulate.tolist(),
            item.visible,
            sprite.animation,
            sprite.frame,
            world.get(hero, mf.Text).text,
        )

    for time in (0, 0.2, 0.45, 0.9):
        player.seek(time)
        editor.timeline.seek(time)
        with editor.timeline.posed():
            assert pose_of(editor.document.world) == pose_of(game)
        assert saved_bytes(editor) == before


def test_an_edit_in_the_preview_keys_what_has_a_track_and_changes_the_rest(editor):
    track = add_track(editor, "Door", mf.Position, "xy.y", [0, 1], [0, 100])
    position = editor.document.world.get(editor.entity, mf.Position)
    before = saved_bytes(editor)
    editor.timeline.seek(0.5)
    with editor.timeline.posed():
        transforms.move(editor.document, [editor.entity], 2 + 3j)
    assert track.values == (0, 53, 100)
    assert position.xy.tolist() == [7, 7]
    after = saved_bytes(editor)
    editor.undo()
    assert saved_bytes(editor) == before
    editor.redo()
    assert saved_bytes(editor) == after


def test_a_key_past_the_end_lengthens_and_a_lacking_rotation_is_added(editor):
    before = saved_bytes(editor)
    editor.timeline.seek(2.5)
    editor.timeline.key(editor.entity, mf.Rotation, "angle")
    assert editor.timeline.tools.animation.length == 2.5
    assert editor.document.world.has(editor.entity, mf.Rotation)
    editor.undo()
    assert saved_bytes(editor) == before


@pytest.mark.parametrize(
    ("chosen", "by", "copies", "times", "values", "moved"),
    [
        ([0], 1.5, False, [1, 1.5, 2], [20, 10, 30], [1]),
        ([0, 1], 1, False, [1, 2], [10, 20], [0, 1]),
        ([1, 2], -9, False, [0, 1], [20, 30], [0, 1]),
        ([0], 3, True, [0, 1, 2, 3], [10, 20, 30, 10], [3]),
    ],
)
def test_moving_keys(editor, chosen, by, copies, times, values, moved):
    track = add_track(editor, "Door", mf.Position, "xy.x", [0, 1, 2], [10, 20, 30])
    keys = editor.timeline.tools.move_keys([Key(track, at) for at in chosen], by, copies=copies)
    assert track.times.tolist() == times
    assert list(track.values) == values
    assert [each.at for each in keys] == moved


def test_tracks_follow_a_rename_and_a_new_parent(editor):
    door = editor.entity
    editor.timeline.key(door, mf.Position, "xy")
    (track,) = editor.timeline.tools.animation.tracks
    nodes.rename(editor.document, door, "Gate")
    wall = nodes.add(editor.document, editor.document.root, "Wall", mf.Position())
    nodes.reparent(editor.document, [door], wall)
    assert track.path == "Wall/Gate"
    editor.undo()
    assert track.path == "Gate"


def test_an_entity_that_no_path_reaches_is_refused(editor):
    nodes.rename(editor.document, editor.entity, "")
    with pytest.raises(ValueError, match="a name of its own"):
        editor.timeline.key(editor.entity, mf.Position, "xy")


def test_autoplay_follows_a_rename_and_a_deletion(editor):
    library = editor.timeline.library_tools
    player = editor.document.world.get(editor.document.root, mf.AnimationPlayer)
    nodes.set_field(editor.document, editor.document.root, mf.AnimationPlayer, "autoplay", "animation")
    library.rename("animation", "open")
    assert player.autoplay == "open"
    library.remove("open")
    assert not player.playing
    editor.undo()
    assert player.autoplay == "open"
    assert player.playing


@pytest.mark.parametrize(
    ("loop", "times"),
    [(mf.Loop.NONE, [0.75, 1, 1]), (mf.Loop.FORWARD, [0.75, 0.5, 0.25]), (mf.Loop.PING_PONG, [0.75, 0.5, 0.25])],
)
def test_the_playhead_loops(editor, loop, times):
    editor.timeline.tools.animation.loop = loop
    editor.timeline.play()
    for time in times:
        editor.timeline.advance(0.75)
        assert editor.timeline.time == time
    editor.timeline.advance(0.25)
    assert editor.timeline.time == (1 if loop is mf.Loop.NONE else 0.5)


def test_an_instance_gets_its_own_animations_before_they_are_edited(editor, tmp_path):
    editor.timeline.key(editor.entity, mf.Position, "xy")
    editor.save(editor.document.path)
    editor.new()
    instance = placing.place_prefab(editor, tmp_path / "level.mscene", 0j)
    editor.save(tmp_path / "outer.mscene")
    before = saved_bytes(editor)
    editor.timeline.follow(instance)
    editor.timeline.seek(1)
    door = editor.document.world.find("Door")
    with pytest.raises(ValueError, match=r"those of level\.mscene"), editor.timeline.posed():
        transforms.move(editor.document, [door], 3j)
    assert not editor.document.history.is_dirty
    editor.timeline.library_tools.unshare()
    editor.timeline.key(door, mf.Position, "xy")
    editor.save(editor.document.path)
    library = mf.load(editor.document.path).children[0].get(mf.AnimationPlayer).library
    assert library.get_animation("animation").tracks[0].times.tolist() == [0, 1]
    editor.undo()
    editor.undo()
    assert saved_bytes(editor) == before


def test_a_new_prefab_keeps_its_animations_through_undo_and_redo(editor, tmp_path):
    kinds.add_component(editor.document, [editor.entity], mf.AnimationPlayer)
    editor.timeline.follow(editor.entity)
    editor.timeline.open(editor.timeline.library_tools.add())
    editor.timeline.key(editor.entity, mf.Position, "xy")
    prefabs.save_branch(editor.document, editor.entity, tmp_path / "door.mscene")
    before = saved_bytes(editor)
    for step in (editor.undo, editor.undo, editor.redo, editor.redo):
        step()
    assert saved_bytes(editor) == before


def test_a_library_in_its_own_file_is_saved_and_recovered_with_the_scene(editor, tmp_path):
    save_resource(editor.document, editor.timeline.library_tools.library, tmp_path / "doors.mres")
    editor.timeline.key(editor.entity, mf.Position, "xy")
    editor.autosaver.write(editor.document)
    editor.autosaver.release()
    later = Editor()
    later.recover(*later.autosaver.leftovers())
    later.save(later.document.path)
    assert mf.load(tmp_path / "doors.mres").get_animation("animation").tracks[0].values == ((5, 7),)


def test_particles_play_and_the_scene_stays_as_it_was(editor):
    editor.add("Sparks", mf.Particles(amount=20, initial_velocity=(20, 30)))
    before = saved_bytes(editor)
    assert advance_particles(editor.document.world, 0.5)
    assert np.any(mf.render(editor.document.world, rect=(-40, -40, 80, 200))[..., 3])
    assert saved_bytes(editor) == before
