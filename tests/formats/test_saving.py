"""Our own formats. Their samples in files/formats are never rewritten: a new format version adds its own."""

import base64
import difflib
import errno
import json
import os
import random
import signal
import struct
import subprocess
import sys
import warnings
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import everything
import numpy as np
import pytest
from everything import USING, Breed, Fuse, Hunter, Journal, Mood, Score, Stack
from folders import FILES
from kit import GRASS, SHEET, STONE, flipbook, floor, noise, opened, tile_set, xy

import mainframe_ecs as mf
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.formats.native.records import keyed_fields

SAMPLES = FILES / "formats"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "level.mscene"


def picture(world):
    world.viewport.window_size = 240, 160
    return mf.render(world)


def numbers(world):
    """Every numeric field of every row, with the entities, by table."""
    store = world._store
    return {
        (kind.__name__, name, tuple(table.entities.tolist())): column.read(name).tolist()
        for table in store.tables
        for kind, column in table.columns.items()
        for name, spec in kind._fields.items()
        if table.count and spec.holds is None and name not in ("_clip", "_cel")
    }


def check_the_games_own(world):
    hero = world.find("Hero")
    twin = world.find("Twin")
    pack = world.children(world.find("a/b@1"))[1:]
    hunters = world.get(pack, Hunter)
    journal = world.get(twin, Journal)
    assert hunters.prey.tolist() == [pack[19], pack[0], *[hero] * 18]
    assert hunters.title[:3].tolist() == ["Älfa", "β", ""]
    assert hunters.mood[1] == 1
    assert hunters.trail[1].tolist() == [1, -2, 3]
    assert journal.friends == [hero, pack[7]]
    assert world.get(twin, Hunter).prey == pack[3]
    assert world.get(hero, Fuse).left == 2.5
    assert journal.notes["layer"] is world.get(world.find("Ground"), mf.TileMapLayer)
    assert journal.notes["breed"] == hunters.breed[5] == Breed("wolf", 2.0)
    assert journal.notes["map"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert journal.notes["res"] == Stack("key", 2)
    assert journal.notes[3] == {Mood.CALM, "x"}
    assert journal.notes["tile"] == STONE
    assert repr(journal.notes["list"]) == "[1.0, None, inf, b'\\x00', 2j, deque([1], maxlen=4)]"
    assert [each.properties for _, each in world.objects(mf.MapObject)] == [{"to": hero}]


def test_the_sample_world_has_every_component_of_the_engine():
    world = everything.build()
    kinds = [each for each in map(mf.__getattr__, mf.__all__) if isinstance(each, type) and issubclass(each, Component)]
    assert [each.__name__ for each in kinds if each is not Component and not world.count(each)] == []


def test_no_two_fields_of_an_engine_component_share_a_key_in_files():
    for kind in everything.build()._store.columns_by_kind:
        saved = [spec for spec in kind._fields.values() if not spec.is_derived]
        assert len(keyed_fields(kind)) == len(saved), kind


def test_everything_comes_back_and_saves_the_same_bytes(path):
    world = everything.build()
    world.step(20)
    mf.save(world, path)
    again = mf.World()
    again.despawn(again.spawn_batch(9))  # so that every id differs
    again.instantiate(mf.load(path, using=USING))
    check_the_games_own(again)
    mf.save(again, path.with_stem("again"))
    assert path.read_text() == path.with_stem("again").read_text()
    layers = [each.tile_set for _, each in again.objects(mf.TileMapLayer)]
    assert layers == [layers[0]] * 3


@pytest.mark.parametrize("through_a_file", [False, True])
def test_a_restored_snapshot_goes_on_as_the_world_did(path, through_a_file):
    def wander(world, dt):
        for hunters, positions in world.query(Hunter, mf.Position):
            positions.xy += world.rng.normal(size=(len(hunters), 2))
        if world.tick % 9 == 0:
            world.despawn(world.spawn_batch(3, mf.Position(world.rng.random(2)))[1])
        world.resources[Score].total += len(world.events(mf.AreaEntered))

    world = everything.build()
    other = mf.World(seed=99, tick_rate=30)
    for each in (world, other):
        each.system()(wander)
    world.despawn([entity for entities, _ in world.query(mf.Entity, mf.RigidBody) for entity in entities])
    other.spawn_batch(500, mf.Position())
    other.resources[Score] = Score()
    other.step(3)
    world.step(25)
    snapshot = world.snapshot()
    if through_a_file:
        mf.save(snapshot, path)
        snapshot = mf.load(path, using=USING)
    world.step(40)
    expected = numbers(world), world.time, world.resources[Score].total, picture(world)
    for each in (other, world, world):
        each.restore(snapshot)
        check_the_games_own(each)
        each.step(40)
        assert (numbers(each), each.time, each.resources[Score].total) == expected[:3]
        assert np.array_equal(picture(each), expected[3])


def test_a_rigid_body_goes_on_after_a_restore_in_a_tick(world):
    floor(world)
    ball = world.spawn(mf.Position((40, -90)), mf.RigidBody(), mf.Collider(mf.Circle(4)))
    world.step(10)
    snapshot = world.snapshot()
    height = xy(world, ball)[1]
    world.step(100)
    rewinds = [snapshot]
    world.system()(lambda world, dt: rewinds and world.restore(rewinds.pop()))
    world.step()
    assert world.tick == 11
    assert xy(world, ball)[1] == pytest.approx(height + 980 * 11 / 3600, abs=0.01)
    with pytest.raises(ValueError, match="is no snapshot"):
        world.restore(world.pack())


def test_the_samples_of_format_2_open():
    world = mf.World()
    world.restore(mf.load(SAMPLES / "2" / "everything.mscene", using=USING))
    check_the_games_own(world)
    assert world.tick == 20
    assert world.resources[Score] == Score(7)
    assert world.stats.entities == 35
    ground = world.get(world.find("Ground"), mf.TileMapLayer)
    sprite = world.get(world.find("Hero"), mf.AnimatedSprite)
    assert ground.get_cell((40000, -40000)) == GRASS
    assert ground.get_cell((-6, 3)) == STONE
    assert len(ground.get_used_cells()) == 22
    assert ground.get_cell_color((1, 3)).tolist() == [1, 0, 0, 128 / 255]
    assert not ground.is_cell_visible((2, 3))
    assert sprite.animation == "idle"
    assert sprite.get_playing_speed() == 2
    assert ground.tile_set.path.name == "tiles.mres"
    differences = picture(world).astype(int) - mf.load(SAMPLES / "2" / "everything.png").pixels
    for words in (differences[33:50, 3:40], differences[93:107, 109:137]):  # in another edition of the default font
        assert abs(words.mean()) < 4
        words[:] = 0
    assert not differences.any()


def test_the_samples_of_format_3_open(world):
    world.instantiate(mf.load(SAMPLES / "3" / "camp.mscene"))
    chief = world.find("Chief")
    assert world.get(world.find("Grunt"), Hunter).prey == chief
    assert world.get(chief, mf.Position).xy.tolist() == [40, 0]
    assert [world.name(each) for each in world.children(chief)] == ["Bar", "Flag"]
    assert world.get(world.find("Chief/Bar"), mf.Text).text == "boss"
    assert world.get(world.find("Chief/Bar"), mf.Text).size == 9

    world.restore(mf.load(SAMPLES / "3" / "game.mscene"))
    kept = world.resources[dict]
    assert world.paused
    assert world.tick == 3
    assert kept["share"] == Fraction(1, 3)
    assert kept["dice"].random() == random.Random(5).random()
    assert kept["notes"] == [1]
    assert kept["notes"] is kept["same notes"]
    assert kept["kind"] is mf.Sprite
    assert kept["label"].text == "loose"
    assert kept["prefab"].find("Bar").get(mf.Text).text == "hp"
    assert world.events(mf.Timeout).entity.tolist() == [world.find("Clock")]


def test_a_tile_set_keeps_every_setting(tmp_path):
    mf.save(old := everything.rich_tile_set(), tmp_path / "tiles.mres")
    new = mf.load(tmp_path / "tiles.mres")
    assert new.custom_data_layers == old.custom_data_layers
    assert [vars(each) | {"_on_edit": 0, "_unknown": 0} for each in new.physics_layers] == [
        vars(each) | {"_on_edit": 0, "_unknown": 0} for each in old.physics_layers
    ]
    for was, now in zip(catalog_of(old).table.tiles, catalog_of(new).table.tiles, strict=True):
        public = [
            {k: v for k, v in vars(art.data).items() if k[0] != "_"} | dict(art.data.custom) for art in (was, now)
        ]
        assert public[0] == public[1]
        assert was.data.cell == now.data.cell
        assert was.animation == now.animation


def blob(version, *records):
    return base64.b64encode(struct.pack("<H", version) + b"".join(struct.pack("<2h4H", *r) for r in records)).decode()


def test_chunks_are_lines_in_order_and_a_painted_cell_changes_one(world, path):
    layer = mf.TileMapLayer(tile_set())
    world.spawn(layer)
    layer.set_cells([(16, 0), (1, 1), (0, 1), (5, 0), (3, -1), (-40, 99)], STONE.flipped(v=True))
    layer.erase_cell((-40, 99))
    mf.save(world, path)
    before = path.read_text()
    cell = (0, 1, 0, 8192)
    chunks = [(3, -1)], [(5, 0), (0, 1), (1, 1)], [(16, 0)]
    assert json.loads(before)["nodes"][0]["props"]["TileMapData"] == [blob(1, *(at + cell for at in c)) for c in chunks]
    layer.set_cell((2, 2), GRASS)
    world.step()
    mf.save(world, path)
    assert [
        line[0] for line in difflib.ndiff(before.splitlines(), path.read_text().splitlines()) if line[0] in "+-"
    ] == ["-", "+"]


@pytest.mark.parametrize("seed", range(6))
def test_random_cells_come_back_and_their_order_of_painting_does_not_show(seed, path):
    rng = np.random.default_rng(seed)
    tiles = tile_set()
    places = np.unique(
        rng.integers(-40, 40, (300, 2)) + rng.choice([0, 32767, -(2**31) + 40, 2**31 - 41], (300, 2)), axis=0
    )
    cells = rng.integers(0, 1 << 15, (len(places), 4)).astype("<u2").view(mf.CELL)[:, 0]
    colors = rng.integers(0, 256, (9, 4)) / 255
    texts = set()
    for order in (np.arange(len(places)), rng.permutation(len(places))):
        layer = mf.TileMapLayer(tiles, chunk_size=1 + 9 * seed)
        for at in order:
            layer.set_cell(places[at], cells[at].tolist())
        layer.set_cell_color(places[:9], colors)
        mf.save(layer, path)
        texts.add(path.read_text())
    again = mf.load(path).get(mf.TileMapLayer)
    assert len(texts) == 1
    assert len(again.get_used_cells()) == len(places)
    assert np.array_equal(again.get_cells(places), cells)
    assert np.allclose(again.get_cell_color(places[:10]), [*colors, (1, 1, 1, 1)])


def test_files_that_another_tool_wrote(tmp_path):
    (folder := tmp_path / "Content" / "Levels").mkdir(parents=True)
    mf.save(mf.Texture(SHEET), tmp_path / "Content" / "hero.png")
    run = {"Name": "run", "Speed": 10, "Textures": [{"res": "t"}], "Frames": [[0, 0, 8, 8, 8, 1], [0, 0, 0, 0, 0, 2]]}
    resources = {"t": {"ref": "tex_1", "path": "Content/hero.png"}, "a": {"type": "SpriteAnimation", "props": run}}
    frames = {
        "format": 2,
        "uid": "res_1",
        "type": "SpriteFrames",
        "resources": resources,
        "props": {"Animations": [{"res": "a"}]},
    }
    (tmp_path / "Content" / "hero.mres").write_text(json.dumps(frames))
    nodes = [
        {"name": "Level", "type": "Node2D", "props": {"YSortEnabled": True}},
        {"name": "Ground", "parent": ".", "type": "TileMapLayer", "props": {"TileMapData": ["AAD//wIAAwAEAAUAAVA="]}},
        {
            "name": "Hero",
            "parent": "Ground",
            "type": "AnimatedSprite2D",
            "props": {"SpriteFrames": {"res": "f"}, "Position": [1, 2]},
        },
    ]
    document = {
        "format": 2,
        "uid": "scn_1",
        "resources": {"f": {"ref": "res_1", "path": "Content/hero.mres"}},
        "nodes": nodes,
    }
    (folder / "one.mscene").write_text(json.dumps(document))
    world = opened(folder / "one.mscene")
    assert world.get(world.find("Ground"), mf.TileMapLayer).get_cell((-1, 2)) == (3, 4, 5, 0x5001)
    sprite = world.get(world.find("Ground/Hero"), mf.AnimatedSprite)
    assert [(each.region, each.duration) for each in sprite.frames.get_animation("run").frames] == [
        ((0, 8, 8, 8), 1),
        ((0, 0, 32, 16), 2),
    ]
    mf.save(sprite.frames, tmp_path / "out.mres")
    assert "          [0, 0, 8, 8, 8, 1],\n" in (tmp_path / "out.mres").read_text()
    assert json.loads((tmp_path / "out.mres").read_text())["uid"] == "res_1"


def test_what_is_not_known_survives(path):
    resources = {
        "c": {"type": "Curve", "props": {"Points": [[0, 1]], "Shape": {"res": "b"}}},
        "b": {"type": "BoxShape2D", "props": {"Size": [2, 2], "Bevel": 1}},
        "s": {"ref": "snd_1", "path": "gone/boom.wav"},
    }
    nodes = [
        {"name": "Root", "type": "Node2D", "props": {"Skew": 0.5}, "groups": ["a"]},
        {"name": "Smoke", "parent": ".", "type": "Particles2D", "props": {"Position": [1, 2], "Curve": {"res": "c"}}},
        {"name": "Mesh", "parent": "Smoke", "type": "Mesh3D", "props": {"Position": [1, 2, 3], "Sound": {"res": "s"}}},
        {
            "name": "@1",
            "parent": ".",
            "type": "Node",
            "components": {"Hunter": {"old": 1}, "Novel": {"at": {"node": "Smoke"}}},
        },
    ]
    path.write_text(
        json.dumps({"format": 2, "uid": "scn_x", "resources": resources, "nodes": nodes, "editor": {"zoom": 2}})
    )
    with pytest.warns(mf.FileWarning, match="class Novel.*Particles2D.*Mesh3D"):
        world = opened(path)
    assert xy(world, world.find("Smoke")) == (1, 2)
    world.set_name(world.find("Smoke"), "Steam")
    mf.save(world, path)
    saved = json.loads(
        path.read_text().replace("Steam", "Smoke").replace("Curve_1", "c").replace("Box_1", "b").replace("File_1", "s")
    )
    assert saved["nodes"] == nodes
    assert saved["resources"] == resources
    assert saved["uid"] == "scn_x"
    assert saved["editor"] == {"zoom": 2}


def test_a_program_without_the_games_classes_loses_none_of_them(path):
    mf.save(everything.build(), path)
    code = (
        "import sys, mainframe_ecs as mf; w = mf.World(); w.instantiate(mf.load(sys.argv[1])); mf.save(w, sys.argv[1])"
    )
    result = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, timeout=60)
    assert (result.returncode, "the class Hunter" in result.stderr) == (0, True), result.stderr
    check_the_games_own(opened(path, using=USING))


def test_classes_may_gain_and_lose_fields(world, path):
    @dataclass
    class Bag:
        coins: int
        torn: bool = False

    world.spawn(Bag(3))
    mf.save(world, path)

    @dataclass
    class Sack:
        coins: int
        keys: list = field(default_factory=list)

    with pytest.warns(mf.FileWarning, match="the field Sack.torn, which the class does not have"):
        assert mf.load(path, using={"Bag": Sack}).get(Sack) == Sack(3, [])


def test_loading_imports_nothing_and_makes_only_plain_data(path, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)

    class Wick:  # a plain class is made only when `using` lists it
        pass

    components = {"Popen": {"args": "x"}, "Trap": {}, "Wick": {"left": 1}}
    homes = {"Popen": "subprocess.Popen", "Trap": "planted.Trap"}
    path.write_text(json.dumps({"format": 2, "classes": homes, "nodes": [{"name": "a", "components": components}]}))
    with pytest.warns(mf.FileWarning, match="Popen.*Trap.*Wick"):
        assert [type(each).__name__ for each in mf.load(path).components] == ["Foreign"]
    assert "planted" not in sys.modules


def test_a_resource_is_referred_to_by_its_file_until_it_changes(world, path, tmp_path):
    frames = flipbook()
    mf.save(frames, tmp_path / "walk.mres")
    world.spawn(mf.AnimatedSprite(frames))
    mf.save(world, path)
    assert [each.get("path") for each in json.loads(path.read_text())["resources"].values()] == ["walk.mres"]
    frames.get_animation("a").speed = 9
    mf.save(world, path)
    assert mf.load(path).get(mf.AnimatedSprite).frames.get_animation("a").speed == 9


def test_a_sprite_that_has_outlived_its_frames_is_saved_as_it_is_drawn(world, path):
    frames = flipbook(name="b", frames=flipbook())
    world.spawn(mf.AnimatedSprite(frames, autoplay="b"))
    still = world.get(world.spawn(mf.Sprite(noise(0, 8, 8), region=(2, 2, 6, 6), hframes=3, frame=2)), mf.Sprite)
    still.texture = noise(1, 4, 4)
    still.hframes = 1
    frames.remove_animation("b")
    mf.save(world, path)
    assert mf.load(path).children[1].get(mf.Sprite).region.tolist() == [2, 2, 2, 2]


def test_a_packed_branch_is_a_prefab(world):
    outsider = world.spawn()
    root = world.spawn(name="Tower")
    world.spawn(Hunter(root), Journal([outsider]), parent=root, name="Guard")
    scene = world.pack(root)
    guards = [world.find("Guard", under=(tower := world.instantiate(scene))) for _ in range(2)]
    assert world.get(guards[1], Hunter).prey == tower
    assert world.get(guards[1], Journal).friends == [0]
    assert world.get(guards[0], Journal).friends is not world.get(guards[1], Journal).friends


def test_a_bad_scene_spawns_nothing_and_a_deep_one_is_fine(world, path):
    with pytest.raises(ValueError, match="both RigidBody and StaticBody"):
        world.instantiate(mf.Scene("a", [], [mf.Scene("b", [mf.StaticBody(), mf.RigidBody()])]))
    assert world.stats.entities == 0
    parent = None
    for _ in range(1500):
        parent = world.spawn(mf.Position((1, 0)), parent=parent, name="n")
    mf.save(world, path)
    assert opened(path).global_position([1500]).tolist() == [[1500, 0]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda world: world.spawn(Fuse(print), name="Bomb"), "the Fuse of 'Bomb' cannot be saved: it holds <built-in"),
        (lambda world: [p.xy.fill(np.nan) for (p,) in world.query(mf.Position)], r"Position.xy of entity 1 is \[nan"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_file_is_kept(world, path, spoil, message):
    floor(world)
    mf.save(world, path)
    before = path.read_bytes()
    spoil(world)
    with pytest.raises((TypeError, ValueError), match=message):
        mf.save(world, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"format": 2', '"format": 4'), "format 4, and this version reads formats 2 to 3"),
        (lambda text: text.replace(blob(1, (0, 0, 0, 1, 0, 0)), blob(3)), r"TileMapData\[0\]: it is in chunk format 3"),
    ],
)
def test_a_newer_format_is_refused_by_name(world, path, change, message):
    floor(world, 1)
    mf.save(world, path)
    path.write_text(change(path.read_text()))
    with pytest.raises(mf.FormatError, match=message):
        mf.load(path)


def test_a_full_disk_leaves_the_old_file_and_no_litter(world, path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"level\.mscene was not saved, and is as it was \(No space"):
        mf.save(world, path)
    assert [(each.name, each.read_text()) for each in path.parent.iterdir()] == [("level.mscene", "old")]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a file size limit")
def test_being_killed_part_way_leaves_the_old_file(path):
    path.write_text("old")
    code = f"""if True:
        import resource, signal, sys, mainframe_ecs as mf
        sys.dont_write_bytecode = True
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
        mf.save(mf.World(), {str(path)!r})"""
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == -signal.SIGXFSZ
    assert path.read_text() == "old"


def test_the_committed_demo_scene_is_what_its_builder_saves(tmp_path):
    from mainframe_ecs.demos import tiles_2d

    tiles_2d.save_content(tmp_path)
    committed = Path(tiles_2d.__file__).with_name("content")
    assert sorted(os.listdir(committed)) == sorted(os.listdir(tmp_path))
    for made in tmp_path.iterdir():
        if made.suffix == ".png":
            assert np.array_equal(mf.load(made).pixels, mf.load(committed / made.name).pixels)
        else:
            assert made.read_text() == (committed / made.name).read_text(), "run: make content"
    with warnings.catch_warnings(action="error"):
        assert np.array_equal(picture(opened(committed / "tiles_2d.mscene"))[..., 3], picture(tiles_2d.build())[..., 3])
