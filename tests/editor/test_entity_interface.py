"""Entities through the editor's real interface, by pointer and key events."""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import pytest
from editor_operator import RIGHT, Operator
from kit import noise, pixel
from wgpu.utils.imgui import ImguiWgpuBackend

import mainframe_ecs as mf
from mainframe_ecs.editor import kinds, nodes
from mainframe_ecs.editor.game import Game
from mainframe_ecs.editor.ui import widgets


class Temper(IntEnum):
    CALM = 0
    ANGRY = 1


class Sentry(mf.Component):
    pace: float = mf.field(40.0, low=0, high=200, unit="pixels a second", description="How fast it walks")
    gaze: float = mf.field(0.0, unit="radians")
    temper: Temper = Temper.CALM
    ward: mf.Entity


@dataclass
class Satchel:
    wares: list[str] = field(default_factory=list)


@pytest.fixture
def start(tmp_path, monkeypatch):
    operators = []
    render = ImguiWgpuBackend.render

    def render_if_seen(backend, picture, commands):
        if picture.framebuffer_scale.x == 1:
            render(backend, picture, commands)

    monkeypatch.setattr(ImguiWgpuBackend, "render", render_if_seen)

    def start(*children, size=(1400, 860)):
        mf.save(mf.Scene("Root", [mf.Position()], list(children)), tmp_path / "level.mscene")
        user = Operator(tmp_path / "level.mscene", size)
        user.shell.view.board.zoom = 2
        user.shell.view.board.offset = 40 + 40j
        user.wait()
        operators.append(user)
        return user

    yield start
    for each in operators:
        each.app.close()


def body(name, x, y):
    pictures = [
        mf.Scene("Art", [mf.Sprite(noise(0, 20, 20))]),
        mf.Scene("Unseen", [mf.Sprite(noise(1, 20, 20)), mf.CanvasItem(visible=False)]),
    ]
    return mf.Scene(name, [mf.CharacterBody(), mf.Collider(mf.Box((24, 24))), mf.Position((x, y))], pictures)


def selected(user):
    return list(map(user.world.name, user.editor.selection))


def place(user, name):
    return user.world.global_position(user.world.find(name)).tolist()


def burst(user, *events):
    """Send events that all come between two frames."""
    for kind, details in events:
        user.app.backend.handle({"event_type": kind, **details})
    while user.app.backend.has_events:
        user.wait()
    user.wait()


def test_a_body_is_picked_dragged_and_resized_as_one_thing(start):
    user = start(
        body("Hero", 50, 50), mf.Scene("Zone", [mf.Area(), mf.Collider(mf.Circle(20)), mf.Position((150, 50))])
    )
    user.drag(user.point(50, 50), user.point(60, 55))
    user.drag(user.point(62, 55), user.point(72, 55))
    assert selected(user) == ["Hero"]
    assert place(user, "Hero") == place(user, "Art") == place(user, "Unseen") == [70, 55]
    user.drag("Handle shape right", user.point(90, 55))
    assert user.world.get(user.editor.entity, mf.Collider).shape == mf.Box((32, 24), offset=(4, 0))
    user.double_click(user.point(70, 55))
    assert selected(user) == ["Art"]
    edge = user.point(170, 50)
    around = user.picture()[int(edge.imag) - 2 : int(edge.imag) + 3, int(edge.real) - 2 : int(edge.real) + 3]
    assert around[..., 1].max() > 180  # an area's green
    user.click(user.point(155, 58))
    assert selected(user) == ["Zone"]
    user.press("Control", "l")
    user.drag(user.point(155, 58), user.point(165, 68))
    assert place(user, "Zone") == [150, 50]
    assert user.undo_names == ["Move", "Move", "Set Collider.shape"]


def test_gizmos_snapping_nudging_and_the_clipboard(start):
    user = start(body("Hero", 50, 50))
    hero = user.world.find("Hero")
    user.editor.select([hero])
    user.press("w")
    user.drag("Gizmo x", user.place("Gizmo x") + 20 + 14j)
    assert place(user, "Hero") == [60, 50]
    user.press("g")
    user.drag("Gizmo both", user.point(77, 45))
    user.press("ArrowDown")
    assert place(user, "Hero") == [80, 64]
    user.press("e")
    user.drag("Gizmo ring", user.point(80, 64) + 3 + 64j)
    assert user.world.get(hero, mf.Rotation).angle == pytest.approx(math.pi / 2)
    user.press("r")
    user.drag("Gizmo x", user.point(80, 64) + 128j)
    assert user.world.get(hero, mf.Scale).xy.tolist() == [2, 1]
    user.press("Control", "d")
    user.press("Control", "x")
    user.click(user.point(200, 100), button=RIGHT)
    user.click("Paste")
    assert user.world.global_position(user.editor.entity).tolist() == [192, 96]
    assert user.undo_names == ["Move", "Move", "Move", "Rotate", "Scale", "Duplicate", "Delete", "Paste"]


def test_quick_keys_and_clicks_within_one_frame_all_count(start, tmp_path):
    user = start(body("Hero", 50, 50))
    row = user.place("Node Hero")
    click = {"x": row.real, "y": row.imag, "button": 1}
    burst(user, ("pointer_down", click), ("pointer_up", click))
    assert selected(user) == ["Hero"]
    user.send("key_down", key="Control")
    keys = [(f"key_{way}", {"key": key}) for key in "dd" for way in ("down", "up")]
    burst(user, *keys, ("key_down", {"key": "s"}), ("key_up", {"key": "Control"}), ("key_up", {"key": "s"}))
    assert [each.name for each in mf.load(tmp_path / "level.mscene").children] == ["Hero", "Hero 2", "Hero 3"]


def test_a_double_click_is_timed_by_its_events_and_not_by_slow_frames(start):
    user = start(body("Hero", 50, 50))
    at = user.point(50, 50)
    for times, expected in (((10, 11), "Hero"), ((12, 12.1), "Art")):
        for time in times:
            for kind in ("pointer_down", "pointer_up"):
                user.app.backend.handle(
                    {"event_type": kind, "x": at.real, "y": at.imag, "button": 1, "time_stamp": time}
                )
        while user.app.backend.has_events:
            user.wait(seconds=0.4)
        assert selected(user) == [expected]


def test_a_games_components_are_added_and_edited(start):
    user = start(body("Hero", 50, 50), mf.Scene("Guard", [mf.Position((90, 90))]))
    user.editor.game = Game("game", None, [Satchel, Sentry])
    guard = user.world.find("Guard")
    user.click("Node Guard", "Add component", "Component Sentry")
    user.enter("Pace", 900)
    user.enter("Gaze", 90)
    user.click("Ward", user.point(50, 50))
    sentry = user.world.get(guard, Sentry)
    assert sentry.pace == 200
    assert sentry.gaze == pytest.approx(math.pi / 2)
    assert sentry.ward == user.world.find("Hero")
    user.click("Remove Sentry", "Add component")
    user.type("satch")
    user.click("Add to wares", "Ware 1")
    user.send("char", data="rope")
    user.click(user.point(50, 50))  # which selects another, and must still give the guard what was typed
    assert not user.world.has(guard, Sentry)
    assert user.world.get(guard, Satchel).wares == ["rope"]


def test_masks_shapes_ramps_and_an_imported_objects_properties(start):
    parts = [mf.MapObject("Door", {"locked": False}), mf.Collider(mf.Box((30, 10)))]
    user = start(mf.Scene("Door", parts), mf.Scene("Fire", [mf.Particles()]), size=(1400, 1900))
    door = user.world.find("Door")
    user.click("Node Door", "Mask 3", "Layer 1", "locked", "Add to properties")
    user.send("char", data="cost")
    user.click("Number")
    collider = user.world.get(door, mf.Collider)
    assert collider.layer == 0
    assert collider.mask == 0b101
    assert user.world.get(door, mf.MapObject).properties == {"locked": True, "cost": 0.0}
    user.click("Form")
    user.click(user.place("Form") + 105j)  # the fifth in its list
    user.drag("Handle points point 0", user.point(-12, -10))
    assert user.world.get(door, mf.MapObject).points == ((-12, -10), (8, -8), (8, 8), (-8, 8))
    user.click("Handle points point 2", button=RIGHT)
    assert user.world.get(door, mf.MapObject).points == ((-12, -10), (8, -8), (-8, 8))
    user.click("Add shape")
    assert collider.shape == (mf.Box((30, 10)), mf.Box((16, 16)))
    user.click("Node Fire", "Scale curve", "Add to scale curve")
    assert user.world.get(user.editor.entity, mf.Particles).scale_curve == mf.Ramp([1, 0.5, 0], times=[0, 0.5, 1])


def test_the_inspector_has_a_control_for_every_field_of_every_component(start, monkeypatch):
    user = start(size=(800, 500))
    user.editor.add_layer()
    document = user.editor.document
    hints = []
    monkeypatch.setattr(widgets, "hint", lambda text, *color: hints.append(text))
    for kind in kinds.engine_kinds():
        user.editor.select([nodes.add(document, document.root, "It")])
        kinds.add_component(document, user.editor.selection, kind)
        count = len(document.history.done)
        user.wait()
        assert len(document.history.done) == count
        nodes.delete(document, user.editor.selection)
    assert "Set by the game's code" not in hints
    assert user.editor.messages[1:] == []


def test_a_prefab_is_made_placed_reverted_and_opened(start, tmp_path):
    user = start()
    user.click(user.point(40, 40), button=RIGHT)
    user.click("Menu Add here", "Menu Gameplay", "New Coin", "Menu Entity", "Save as prefab…", "Save here")
    user.click("Add entity", "Prefab…")
    user.type("coin.mscene")
    user.click("Detects areas")
    assert place(user, "Coin") == [40, 40]
    assert user.world.get(user.world.find("Coin 2"), mf.Area).detects_areas
    user.click("Revert Detects areas")
    assert not user.world.get(user.world.find("Coin 2"), mf.Area).detects_areas
    assert "Revert Detects areas" not in widgets.spots
    user.press("Control", "s")
    user.click("Open prefab")
    assert user.editor.document.path == tmp_path / "coin.mscene"


def test_a_row_dropped_between_two_goes_between_them_and_one_dropped_on_another_stays_put(start):
    user = start(*(mf.Scene(name, [mf.Position((10 * at, 5))]) for at, name in enumerate("ABC")))
    top = complex(user.place("Node B").real, widgets.spots["Node B"][0].imag + 2)
    user.drag("Node C", "Node B", top)
    assert list(map(user.world.name, user.world.children(user.editor.document.root).tolist())) == ["A", "C", "B"]
    user.drag("Node B", "Node A", "Node C")
    assert user.world.parent(user.world.find("B")) == user.world.find("C")
    assert place(user, "B") == [10, 5]


def test_the_selected_layer_shows_its_collision(start, content):
    tiles = mf.load(content / "tiles.mres")
    layers = [mf.TileMapLayer(tiles) for _ in range(2)]
    layers[0].set_cell((2, 2), mf.Cell(0, 5, 0))
    user = start(mf.Scene("Walls", [layers[0]]), mf.Scene("Empty", [layers[1]]))
    user.editor.show_grid = False
    for name, shows in (("Walls", True), ("Empty", False)):
        user.editor.select([user.world.find(name)])
        picture = user.picture()
        at = user.point(40, 32)
        colors = [pixel(picture, int(at.real), int(at.imag) + dy)[:3] for dy in (-1, 0)]
        assert ((0, 230, 255) in map(tuple, colors)) == shows
