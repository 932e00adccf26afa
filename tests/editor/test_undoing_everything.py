"""A seeded random run of every edit, fully undone, saves the bytes that it started from."""

import random

import everything
import pytest
from animation_edits import animation_edits
from entity_edits import entity_edits
from tile_edits import tile_edits

import mainframe_ecs as mf
from mainframe_ecs.editor.state import Editor

# Each takes the editor and the random numbers, and returns the edits that can be made now. An edit may refuse.
EDITS = [entity_edits, tile_edits, animation_edits]


def saved_files(editor, path):
    """Save, and return the bytes of the scene and of the resources that have been given files of their own."""
    editor.save(path)
    return {each: each.read_bytes() for each in (path, *path.parent.glob("*.mres"))}


@pytest.mark.filterwarnings("ignore::mainframe_ecs.components.schema.errors.MissingTileWarning")
@pytest.mark.parametrize("seed", range(6))
def test_random_edits_fully_undone_save_the_original_bytes(tmp_path, seed):
    world = everything.build()
    path = tmp_path / "scene.mscene"
    editor = Editor()
    rng = random.Random(seed)
    world.get(world.find("Ground"), mf.TileMapLayer).erase_cell((40000, -40000))
    mf.save(world, path)
    editor.open(path)
    editor.save(path)
    original = path.read_bytes()
    history = editor.document.history
    for _ in range(160):
        edits = [editor.undo, editor.redo] if rng.random() < 0.1 else rng.choice(EDITS)(editor, rng)
        editor.do(rng.choice(edits))
        editor.document.world.update_internals()
    edited = saved_files(editor, path)
    count = len(history.done)
    for _ in range(count):
        editor.undo()
    editor.save(path)
    assert count > 50
    assert edited[path] != original
    assert path.read_bytes() == original
    for _ in range(count):
        editor.redo()
    assert saved_files(editor, path) == edited
