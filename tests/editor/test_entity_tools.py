"""The editor's tools for entities, with no interface."""

import json
import math
import random
import sys

import numpy as np
import pytest
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.components.math.affine import Bounds
from mainframe_ecs.editor import branches, kinds, nodes, placing, prefabs, transforms
from mainframe_ecs.editor.drags import HandleDrag, handles_of
from mainframe_ecs.editor.frames import FramesTools
from mainframe_ecs.editor.game import import_game
from mainframe_ecs.editor.locks import locks_of, toggle_locks
from mainframe_ecs.editor.outline_index import OutlineIndex
from mainframe_ecs.editor.outlines import outlines_of
from mainframe_ecs.editor.overrides import Member, Override
from mainframe_ecs.editor.presets import PRESETS
from mainframe_ecs.editor.state import Editor
from mainframe_ecs.editor.wording import for_designers

READY_MADE = {each.name: each for group in PRESETS.values() for each in group}


@pytest.fixture
def editor(tmp_path):
    editor = Editor()
    editor.save(tmp_path / "level.mscene")
    return editor


def add(editor, name, *components, parent=None):
    return nodes.add(editor.document, parent or editor.document.root, name, *components)


def ready_made(editor, name, at=0j):
    return placing.place_scene(editor, READY_MADE[name].scene(), at)


def played(editor):
    editor.save(editor.document.path)
    world = mf.World()
    world.instantiate(mf.load(editor.document.path))
    return world


def drag(editor, entity, grip, travel, **keys):
    handles = handles_of(editor.document, entity, outlines_of(editor.document, entity, is_selected=True))
    (handle,) = (each for each in handles if f"{each.outline.name} {each.grip.name}" == grip)
    HandleDrag(editor, handle, 0j).to(travel, **keys)


@pytest.mark.parametrize("seed", range(8))
def test_reparenting_keeps_an_entity_where_it_is(editor, seed):
    rng = random.Random(seed)
    world = editor.document.world

    def anywhere():
        factor = rng.uniform(0.5, 3)
        place = mf.Position((rng.uniform(-99, 99), rng.uniform(-99, 99)))
        return place, mf.Rotation(rng.uniform(-3, 3)), mf.Scale((factor * rng.choice([-1, 1]), factor))

    child = add(editor, "Child", *anywhere(), parent=add(editor, "Old", *anywhere()))
    before = world.global_transform(child)
    nodes.reparent(editor.document, [child], add(editor, "New", *anywhere()))
    assert world.name(world.parent(child)) == "New"
    assert world.global_transform(child) == pytest.approx(before, abs=1e-6)


def test_reparenting_keeps_a_flip_a_path_and_a_control_and_adds_no_rotation(editor):
    world = editor.document.world
    group = add(editor, "Group", mf.Position((100, 50)))
    flipped = add(editor, "Flipped", mf.Position((1, 2)), mf.Scale((-1, 1)))
    lift = ready_made(editor, "Lift", 30 + 40j)
    ready_made(editor, "HUD")
    health = world.find("Health")
    nodes.reparent(editor.document, [flipped, lift, health], group)
    editor.document.pack()
    assert world.get(flipped, mf.Position).xy.tolist() == [-99, -48]
    assert world.get(flipped, mf.Scale).xy.tolist() == [-1, 1]
    assert not world.has(flipped, mf.Rotation)
    assert world.get(lift, mf.PathFollower).curve.points.tolist() == [[-70, -10], [-70, -74]]
    assert world.global_position(health).tolist() == [1280 - 176, 20]


def test_a_chosen_animation_is_the_one_that_the_game_plays(editor, content):
    hero = placing.place_file(editor, content / "hero.mres", 0j)
    nodes.set_field(editor.document, hero, mf.AnimatedSprite, "animation", "run")
    world = played(editor)
    sprite = world.get(world.find("hero"), mf.AnimatedSprite)
    assert sprite.animation == "run"
    assert sprite.playing
    nodes.set_field(editor.document, hero, mf.AnimatedSprite, "playing", False)
    world = played(editor)
    assert not world.get(world.find("hero"), mf.AnimatedSprite).playing


def test_every_component_can_be_added_saved_played_and_removed(editor):
    document = editor.document
    editor.add_layer()
    entities = {kind: add(editor, kind.__name__) for kind in kinds.engine_kinds()}
    for kind, entity in entities.items():
        kinds.add_component(document, [entity], kind)
    world = played(editor)
    assert [kind for kind in entities if not world.has(world.find(kind.__name__), kind)] == []
    for kind, entity in entities.items():
        kinds.remove_component(document, [entity], kind)
    assert [kind for kind, entity in entities.items() if document.world.has(entity, kind)] == []


def test_a_body_replaces_another_and_its_collider_fits_the_picture_and_stays(editor):
    document = editor.document
    entity = add(editor, "Box", mf.Sprite(noise(0, 10, 10), centered=False))
    kinds.add_component(document, [entity], mf.Area)
    kinds.add_component(document, [entity], mf.RigidBody)
    assert not document.world.has(entity, mf.Area)
    assert document.world.get(entity, mf.Collider).shape == mf.Box((10, 10), offset=(5, 5))
    with pytest.raises(ValueError, match="RigidBody needs Collider"):
        kinds.remove_component(document, [entity], mf.Collider)


@pytest.mark.parametrize(
    ("shape", "grip", "travel", "alt", "expected"),
    [
        (mf.Box((10, 20)), "right", 4, False, mf.Box((12, 20), offset=(1, 0))),
        (mf.Box((10, 20)), "top left", -4 - 2j, True, mf.Box((14, 22))),
        (mf.Box((10, 20)), "left", 99, False, mf.Box((1, 20), offset=(4.5, 0))),
        (
            mf.Box((10, 20), rotation=math.pi / 2),
            "right",
            4j,
            False,
            mf.Box((12, 20), offset=(0, 1), rotation=math.pi / 2),
        ),
        (mf.Circle(5), "bottom", 6j, False, mf.Circle(8)),
        (mf.Capsule(4, 20), "top", -8j, False, mf.Capsule(4, 24, offset=(0, -2))),
        (mf.Segment((0, 0), (5, 0)), "end", 2j, False, mf.Segment((0, 0), (5, 1))),
        (mf.Polygon([(0, 0), (8, 0), (0, 8)]), "after 1", 8 + 8j, False, mf.Polygon([(0, 0), (8, 0), (8, 8), (0, 8)])),
        ((mf.Circle(5), mf.Circle(7)), "1 left", -2, False, (mf.Circle(5), mf.Circle(8))),
    ],
)
def test_a_handle_resizes_a_shape_in_its_own_space(editor, shape, grip, travel, alt, expected):
    entity = add(editor, "Wall", mf.Collider(shape), mf.Position((50, 60)), mf.Scale(2))
    drag(editor, entity, f"shape {grip}", travel, alt=alt)
    assert editor.document.world.get(entity, mf.Collider).shape == expected


def test_handles_of_lights_cameras_map_objects_paths_and_controls(editor):
    world = editor.document.world
    camera = add(editor, "Camera", mf.Camera(limits=(0, 0, 100, 1e15)), mf.Position((7, 7)))
    zone = add(editor, "Zone", mf.MapObject(form="ellipse", rect=(0, 0, 30, 20)), mf.Position())
    light, lift, _ = (ready_made(editor, name, 10j) for name in ("Light", "Lift", "HUD"))
    drag(editor, light, "radius right", 16)
    drag(editor, camera, "limits bottom right", 20 + 20j)
    drag(editor, zone, "rect top", -5j)
    drag(editor, lift, "curve point 1", 30)
    drag(editor, world.find("Health"), "offsets left", -24)
    assert world.get(light, mf.PointLight).radius == 80
    assert world.get(camera, mf.Camera).limits.tolist() == [0, 0, 120, 1e15]
    assert world.get(zone, mf.MapObject).rect == (0, -5, 30, 25)
    assert world.get(lift, mf.PathFollower).curve.points.tolist() == [[0, 10], [30, -54]]
    assert world.get(world.find("Health"), mf.ui.Control).offsets.tolist() == [-200, 20, -16, 36]


def test_outlines_follow_edits_and_undoing_and_only_those_in_view_are_drawn(editor):
    document = editor.document
    near, far = (add(editor, "Wall", mf.Collider(mf.Box((20, 20))), mf.Position((x, 0))) for x in (0, 900))
    index = OutlineIndex(document)

    def reach():
        lines = index.lines(Bounds(-50, -50, 50, 50))
        return lines and (len(lines[0]), lines[0].real.max())

    assert reach() == (4, 10)
    assert index.at_point(9 + 0j, 2) == ([near], [])
    assert index.at_point(902 + 0j, 2) == ([], [far])
    drag(editor, near, "shape right", 5)
    transforms.move(document, [far], -880)
    assert reach() == (8, 30)
    nodes.delete(document, [far])
    assert reach() == (4, 15)
    for _ in range(3):
        editor.undo()
    assert reach() == (4, 10)


def test_copies_refer_to_each_other_and_only_at_home_to_what_was_not_copied(editor):
    document = editor.document
    post, first, second = (add(editor, name, mf.RigidBody()) for name in ("Post", "Link", "Link"))
    document.world.add(first, mf.PinJoint(base=post))
    document.world.add(second, mf.PinJoint(base=first))
    copies = branches.duplicate(document, [second, first])
    assert document.world.get(copies, mf.PinJoint).base.tolist() == [post, copies[0]]
    names = list(map(document.world.name, document.world.children(document.root).tolist()))
    assert names == ["Post", "Link", "Link 3", "Link 2", "Link 4"]
    editor.tools.clipboard = branches.Clipping(document, [first, second])
    editor.new()
    placing.paste(editor, 5 + 6j)
    assert editor.document.world.get(editor.selection, mf.PinJoint).base.tolist() == [0, editor.selection[0]]
    assert editor.document.world.global_position(editor.entity).tolist() == [5, 6]


def test_a_prefab_is_saved_placed_overridden_and_reverted(editor, tmp_path):
    document = editor.document
    world = document.world
    first = ready_made(editor, "Player", 40 + 50j)
    prefabs.save_branch(document, first, tmp_path / "player.mscene")
    second = placing.place_file(editor, tmp_path / "player.mscene", 90 + 50j)
    camera = world.children(second).item()
    assert "Position" not in (tmp_path / "player.mscene").read_text()
    assert world.get(first, mf.Sprite).texture is world.get(second, mf.Sprite).texture
    assert [Member.of(document, each).overrides() for each in (first, second, camera)] == [[], [], []]

    nodes.set_field(document, camera, mf.Camera, "zoom", 3)
    nodes.set_field(document, camera, mf.Camera, "follow", first)
    kinds.add_component(document, [second], mf.Timer)
    kinds.remove_component(document, [second], mf.Sprite)
    assert Member.of(document, camera).overrides() == [Override(mf.Camera, "zoom"), Override(mf.Camera, "follow")]
    assert Member.of(document, second).overrides() == [Override(mf.Sprite), Override(mf.Timer)]
    Member.of(document, camera).revert(Override(mf.Camera, "zoom"))
    Member.of(document, second).revert(Override(mf.Sprite))
    assert world.get(camera, mf.Camera).zoom == 2
    assert Member.of(document, second).overrides() == [Override(mf.Timer)]

    nodes.delete(document, [camera])
    add(editor, "Hat", mf.Position(), parent=second)
    prefabs.revert_instance(document, second)
    assert world.children(second).tolist() == [camera]
    entries = json.loads(document.as_bytes(document.path))["nodes"][1:]
    assert [each["instance"] for each in entries] == ["player.mscene"] * 2
    assert [each["overrides"] for each in entries] == [
        {".": {"changed": {"mf.Position": {"Position": [x, 50]}}}} for x in (40, 90)
    ]


def test_instances_follow_their_file_and_keep_their_ids_and_overrides(editor, tmp_path):
    document = editor.document
    world = document.world
    path = tmp_path / "coin.mscene"
    first = ready_made(editor, "Coin")
    prefabs.save_branch(document, first, path)
    second = placing.place_prefab(editor, path, 30j)
    post = add(editor, "Post", mf.Position())
    world.add(second, mf.PinJoint(base=post), mf.MapObject(properties={"opens": mf.Entity(post)}))
    nodes.set_field(document, second, mf.Collider, "layer", 8)
    nodes.set_field(document, first, mf.Collider, "layer", 2)
    nodes.set_field(document, first, mf.Collider, "mask", 4)
    add(editor, "Glow", mf.PointLight(), parent=first)
    prefabs.save_branch(document, first, path)
    assert prefabs.update_instances(document) == [path]
    assert prefabs.update_instances(document) == []
    assert world.get([first, second], mf.Collider).layer.tolist() == [2, 8]
    assert world.get([first, second], mf.Collider).mask.tolist() == [4, 4]
    assert world.get(second, mf.PinJoint).base == post
    assert world.get(second, mf.MapObject).properties == {"opens": post}
    assert world.global_position(world.find("Coin 2/Glow")).tolist() == [0, 30]
    editor.undo()
    assert world.children(second).tolist() == []


@pytest.mark.parametrize("has_file", [False, True])
def test_a_prefabs_frames_are_no_override_once_their_edit_is_undone_or_saved_to_their_file(editor, content, has_file):
    document = editor.document
    hero = placing.place_file(editor, content / "hero.mres", 0j) if has_file else ready_made(editor, "Animated sprite")
    prefabs.save_branch(document, hero, document.path.with_stem("hero"))
    editor.save(document.path)
    before = document.path.read_bytes()
    FramesTools(document, document.world.get(hero, mf.AnimatedSprite).frames).add()
    if not has_file:
        assert document.as_bytes(document.path) != before
        editor.undo()
    editor.save(document.path)
    assert document.path.read_bytes() == before


def test_a_scene_cannot_be_placed_in_itself_nor_a_branch_saved_over_it(editor):
    with pytest.raises(ValueError, match="inside itself"):
        placing.place_prefab(editor, editor.document.path, 0j)
    with pytest.raises(ValueError, match="own file"):
        prefabs.save_branch(editor.document, ready_made(editor, "Coin"), editor.document.path)


def test_a_level_of_ready_made_entities_plays(editor):
    for name in READY_MADE:
        editor.select([])
        ready_made(editor, name, {"Lift": 0j, "Player": -15j, "Coin": -60j}.get(name, 500))
    world = played(editor)
    touched = []

    def fall(world, dt):
        world.get(world.find("Player"), mf.CharacterBody).velocity += (0, 900 * dt)

    world.system(mf.Stage.UPDATE)(fall)
    world.on(mf.AreaEntered, lambda event: touched.append((world.name(event.area), world.name(event.entity))))
    for _ in range(90):
        world.step()
    assert world.global_position(world.find("Player")).tolist() == pytest.approx([0, -15 - 48], abs=1)
    assert ("Coin", "Player") in touched


def test_a_hud_is_saved_the_same_whatever_the_window_and_takes_only_controls(editor):
    document = editor.document
    hud = ready_made(editor, "HUD")
    before = document.as_bytes(document.path)
    document.world.viewport.window_size = (300, 200)
    assert document.as_bytes(document.path) == before
    assert [document.world.parent(ready_made(editor, name)) for name in ("Label", "Coin")] == [hud, document.root]
    transforms.anchor(document, document.world.find("Health"), mf.Anchor.BOTTOM_RIGHT)
    world = played(editor)
    world.viewport.window_size = (400, 300)
    world.step()
    assert world.global_position(world.find("Health")).tolist() == [240, 284]


def test_locks_last_from_one_start_to_the_next_and_are_no_part_of_the_file(editor):
    coin = [ready_made(editor, "Coin") for _ in range(2)][1]
    before = editor.document.as_bytes(path := editor.document.path)
    toggle_locks(editor.document, [coin])
    editor.save(path)
    editor = Editor()
    editor.open(path)
    assert path.read_bytes() == before
    assert list(map(editor.document.world.name, locks_of(editor.document))) == ["Coin 2"]


def test_a_file_never_imports_its_game_and_keeps_what_it_does_not_know(tmp_path, monkeypatch, capsys):
    (tmp_path / "vault_game.py").write_text(
        "import mainframe_ecs as mf\nclass VaultLock(mf.Component):\n    code: int = 0\n    key: mf.Entity\n"
    )
    path = tmp_path / "vault.mscene"
    mf.save(mf.Scene("Root", [mf.Position()], [mf.Scene("Door", [mf.Position()]), mf.Scene("Key")]), path)
    content = json.loads(path.read_text())
    content["nodes"][1]["components"] = {"VaultLock": {"code": 42, "key": {"node": "Key"}}}
    path.write_text(json.dumps(content | {"classes": {"VaultLock": "vault_game.VaultLock"}}))
    monkeypatch.syspath_prepend(tmp_path)
    editor = Editor()
    editor.open(path)
    branches.duplicate(editor.document, [editor.document.world.find("Door")])
    editor.save(path)
    assert "vault_game" not in sys.modules
    assert "VaultLock" in " ".join(editor.messages)
    assert "using=" not in " ".join(editor.messages)

    (kind,) = import_game(str(tmp_path / "vault_game.py")).kinds
    del sys.modules["vault_game"]
    editor = Editor()
    editor.open(path)
    world = editor.document.world
    assert world.get(world.entities(kind), kind).code.tolist() == [42, 42]
    assert world.get(world.entities(kind), kind).key.tolist() == [world.find("Key")] * 2
    assert main(["edit", "--game", "no_such_game"]) == 1
    assert "no module 'no_such_game'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Mood is no enum; give the enum of that name in using=",
            "Mood is no enum; start the editor with --game MODULE",
        ),
        ("not given to load; pass using=[draw]", "not given to load; start the editor with --game MODULE"),
        (f"it is {np.array([1.5, 2], np.float32)!r}; give less", "it is [1.5, 2. ]; give less"),
        (f"loop is {mf.Loop.PING_PONG!r} in <Scene 'a'>", "loop is Ping pong in Scene 'a'"),
    ],
)
def test_messages_have_no_python_in_them(message, expected):
    assert for_designers(message) == expected
