"""A few edits among many entities redo only those, and give what working out everything gives."""

import numpy as np
import pytest
from canvas_edits import Editor

import mainframe_ecs as mf
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.systems.transforms.propagation import current_transforms
from mainframe_ecs.world import store_of


@pytest.mark.parametrize("seed", range(8))
def test_transforms_follow_random_edits(seed):
    editor = Editor(seed)
    world = editor.world
    world.spawn_batch(600, mf.Position((1, 2)))
    for turn in range(150):
        edits = [editor.edit() for _ in range(1 + turn % 3)]
        editor.move()
        twin = mf.World()
        twin.restore(world.snapshot())
        indices = np.concatenate([table.entities for table in store_of(world).tables]) & INDEX
        ours, fresh = (current_transforms(store_of(each)).of(indices) for each in (world, twin))
        assert all(map(np.array_equal, ours, fresh)), (turn, edits)


EDITS = {
    "spawn": lambda world, crowd: world.spawn(mf.Position((3, 4)), parent=crowd[7]),
    "despawn": lambda world, crowd: world.despawn(crowd[7]),
    "reparent": lambda world, crowd: world.set_parent(crowd[7], crowd[9]),
    "move": lambda world, crowd: world.set(crowd[7], mf.Position((3, 4))),
}


@pytest.mark.parametrize("edit", EDITS)
def test_one_edit_passes_over_no_table(world, edit):
    crowd = world.spawn_batch(1000, mf.Position((1, 2))).tolist()
    before = current_transforms(store_of(world)).rows_refreshed
    EDITS[edit](world, crowd)
    assert current_transforms(store_of(world)).rows_refreshed == before
