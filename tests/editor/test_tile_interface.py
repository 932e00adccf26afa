"""Tile sets, maps and sheets through the real interface."""

import math

import pytest
from editor_operator import RIGHT, Operator

import mainframe_ecs as mf

STONE = mf.Cell(0, 5, 0)


@pytest.fixture
def start():
    operators = []
    yield lambda *path: operators.append(Operator(*path)) or operators[-1]
    for each in operators:
        each.app.close()


def flick(user, start, end):
    """Drag so fast that the pointer is seen only at the press and at the release."""
    user.move(start)
    user.button("down")
    user.app.backend.handle({"event_type": "pointer_up", "x": end.real, "y": end.imag, "button": 1})
    user.wait()


def test_only_the_right_button_removes_a_tile_and_fast_drags_skip_nothing(start, content):
    user = start(content / "tiles.mres")
    tiles = user.editor.tile_set
    atlas = tiles.sources[0]
    user.click(user.tile(5, 0))
    user.enter("Rotation °", 90)
    assert tiles.get_tile_data(STONE).rotation == pytest.approx(math.pi / 2)
    user.click("Setup", user.tile(5, 0))
    assert tiles.get_tile_data(STONE).collision
    user.drag(user.tile(0, 0), user.tile(4, 0), button=RIGHT)
    assert not any(atlas.has_tile((x, 0)) for x in range(5))
    flick(user, user.tile(0, 0), user.tile(4, 0))
    assert all(atlas.has_tile((x, 0)) for x in range(5))
    user.click("Terrain bits", "Add terrain set")
    flick(user, user.tile(0, 0), user.tile(4, 0))
    for x in (1, 2, 3):
        bits = atlas.get_tile_data((x, 0)).terrain.peering_bits
        assert {bit.name for bit, terrain in bits.items() if terrain == 0} == {"LEFT_SIDE", "RIGHT_SIDE"}
    assert len(user.undo_names) == 5


def test_a_fast_drag_in_the_slicer_takes_every_cell_in_order(start, content):
    user = start(content / "hero.mres")
    user.click("Add frames from a sheet")
    user.type(content / "hero.png")
    dialog = user.shell.dialogs.stack[-1]
    flick(user, dialog.board.to_screen(56 + 8j), dialog.board.to_screen(8 + 8j))
    assert [rect[0] for rect in dialog.slicer.selected] == [48, 32, 16, 0]
