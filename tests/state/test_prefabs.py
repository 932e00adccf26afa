"""Instances of scenes: overriding them as they spawn, and keeping them linked to their files."""

import enum
import json
import subprocess
import sys
import warnings
from dataclasses import dataclass, field

import numpy as np
import pytest
from kit import GRASS, STONE, flipbook, noise, opened, tile_set

import mainframe_ecs as mf


class Foe(mf.Component):
    health: int = 10
    speed: float = 1
    target: mf.Entity


class Rare(mf.Component):
    pass


@dataclass
class Hoard:
    gold: int = 0
    items: list = field(default_factory=list)


@pytest.fixture
def folder(tmp_path):
    write_goblin(tmp_path)
    return tmp_path


def write_goblin(folder, *, health=10, speed=1, color=(1, 1, 1), children=("Bar", "Hat")):
    parts = {"Bar": [mf.Text("hp", color=color)], "Hat": [mf.Position((0, -8)), Hoard(speed)], "Cape": []}
    root = [Foe(health, speed), mf.AnimatedSprite(flipbook(), autoplay="a")]
    mf.save(mf.Scene("Goblin", root, [mf.Scene(name, parts[name]) for name in children]), folder / "goblin.mscene")


def camp_with(folder, count=1):
    world = mf.World()
    camp = world.spawn(name="Camp")
    goblin = mf.load(folder / "goblin.mscene")
    return world, camp, [world.instantiate(goblin, parent=camp, name=f"G{each}") for each in range(count)]


def saved(world, root, path):
    mf.save(world.pack(root, keep_links=True), path)
    return json.loads(path.read_text())


def names_under(world, name):
    return [world.name(each) for each in world.children(world.find(name)).tolist()]


def test_instantiate_takes_components_and_a_name(world):
    scene = mf.Scene("Goblin", [Foe(5, 2), Hoard(1)], [mf.Scene("Bar", [Foe(1)])])
    hoard = Hoard(9)
    chief = world.instantiate(scene, Foe(99), hoard, Rare(), name="Chief")
    assert world.get(chief, Foe).health == 99
    assert world.get(chief, Foe).speed == 1
    assert world.get(chief, Hoard) is hoard
    assert world.has(chief, Rare)
    assert world.get(world.find("Chief/Bar"), Foe).health == 1
    assert world.get(world.instantiate(scene), Foe).health == 5


@pytest.mark.parametrize(
    ("components", "name", "message"),
    [([mf.RigidBody()], None, "both RigidBody and StaticBody"), ([Foe], None, "is a class"), ([], "", "name is empty")],
)
def test_a_bad_override_spawns_nothing(world, components, name, message):
    with pytest.raises((TypeError, ValueError), match=message):
        world.instantiate(mf.Scene("a", [mf.StaticBody()], [mf.Scene()]), *components, name=name)
    assert world.stats.entities == 0


def test_a_scene_is_not_stored_in_silence(world):
    for call in (world.spawn, lambda scene: world.add(world.spawn(), scene)):
        with pytest.warns(UserWarning, match=r"<Scene 'a'.* write world.instantiate\(scene\)"):
            call(mf.Scene("a"))


def test_only_what_differs_is_saved(folder):
    world, camp, (_, chief) = camp_with(folder, 2)
    world.get(chief, Foe).health = 99
    world.get(chief, mf.AnimatedSprite).flip_h = True
    world.get(world.find("G1/Bar"), mf.Text).text = "boss"
    document = saved(world, camp, folder / "camp.mscene")
    assert document["format"] == 3
    assert document["resources"] == {}
    assert document["nodes"][1] == {"name": "G0", "parent": ".", "instance": "goblin.mscene"}
    assert document["nodes"][2]["overrides"] == {
        ".": {"changed": {"Foe": {"health": 99}, "mf.AnimatedSprite": {"FlipH": True}}},
        "Bar": {"changed": {"mf.Text": {"Text": "boss"}}},
    }
    mf.save(world.pack(camp), folder / "whole.mscene")
    assert json.loads((folder / "whole.mscene").read_text())["format"] == 2


def test_an_edit_of_the_prefab_reaches_every_depth_but_for_overrides(folder):
    world, camp, (_, chief) = camp_with(folder, 2)
    world.get(chief, Foe).health = 99
    saved(world, camp, folder / "camp.mscene")
    for inner, outer in (("camp", "valley"), ("valley", "land")):
        world = mf.World()
        root = world.spawn(name=outer)
        world.instantiate(mf.load(folder / f"{inner}.mscene"), parent=root)
        if outer == "land":
            world.get(world.find("G0/Hat"), Hoard).items.append("key")
        assert len(saved(world, root, folder / f"{outer}.mscene")["nodes"]) == 2
    write_goblin(folder, health=20, speed=3, color=(1, 0, 0), children=("Cape", "Bar", "Hat"))
    world = opened(folder / "land.mscene")
    foes = world.get([world.find("G0"), world.find("G1")], Foe)
    assert foes.health.tolist() == [20, 99]
    assert foes.speed.tolist() == [3, 3]
    assert names_under(world, "G1") == ["Cape", "Bar", "Hat"]
    assert world.get(world.find("G1/Bar"), mf.Text).color == (1, 0, 0, 1)
    assert world.get(world.find("G0/Hat"), Hoard) == Hoard(3, ["key"])


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_of_nested_instances_come_back_as_they_were(folder, seed):
    rng = np.random.default_rng(seed)
    world, camp, _ = camp_with(folder, 2)
    world.spawn_batch(20, Foe(np.arange(20)), parent=camp)
    world.spawn(mf.TileMapLayer(tile_set()), parent=camp)
    saved(world, camp, folder / "camp.mscene")
    world = mf.World()
    root = world.spawn(name="Level")
    for file in ("camp", "goblin", "camp"):
        world.instantiate(mf.load(folder / f"{file}.mscene"), parent=root)
    for _ in range(rng.integers(1, 12)):
        edit(world, root, rng)

    def whole(world):
        mf.save(world, folder / "whole.mscene")
        document = json.loads((folder / "whole.mscene").read_text())
        return world.stats.entities, [without_resources(each) for each in document["nodes"]]

    first = saved(world, root, folder / "level.mscene")
    again = opened(folder / "level.mscene")
    assert whole(again) == whole(world)
    assert saved(again, again.find("Level"), folder / "level.mscene") == first
    mf.save(mf.load(folder / "level.mscene"), folder / "copy.mscene")
    assert json.loads((folder / "copy.mscene").read_text()) == first


def without_resources(data):
    """Each load reads its own copy of a prefab's resources, so their numbers differ."""
    if not isinstance(data, dict):
        return data
    return {key: each.partition("_")[0] if key == "res" else without_resources(each) for key, each in data.items()}


def edit(world, root, rng):
    one, other = rng.choice(np.setdiff1d(world.entities(), [root]), 2).tolist()
    match rng.integers(11):
        case 0:
            world.despawn(one) if world.parent(one) != root else None
        case 1:
            world.set_name(one, ["Bar", "a/b", None][rng.integers(3)])
        case 2:
            world.set_parent(one, world.parent(one))
        case 3:
            world.set_parent(one, root)
        case 4:
            world.spawn(Foe(target=other), parent=one, name=["Hat", None][rng.integers(2)])
        case 5:
            world.add(one, [Rare(), Foe(3, target=other), Hoard(5), mf.Text("new"), mf.Scale(2)][rng.integers(5)])
        case 6:
            world.remove(one, [Foe, Hoard, mf.Text, mf.AnimatedSprite][rng.integers(4)])
        case 7:
            world.set(world.entities(Foe), Foe, speed=rng.integers(3))
        case 8:
            for _, layer in world.objects(mf.TileMapLayer)[:1]:
                layer.set_cell((1, 1), [GRASS, STONE][rng.integers(2)])
        case 9:
            for _, hoard in world.objects(Hoard)[:1]:
                hoard.items.append(mf.Entity(other))
        case 10:
            for each in world.entities(mf.AnimatedSprite)[:1].tolist():
                world.get(each, mf.AnimatedSprite).pause()


def test_a_scene_that_was_edited_after_loading_keeps_those_edits(folder):
    goblin = mf.load(folder / "goblin.mscene")
    goblin.get(Foe).health = 4
    goblin.find("Hat").get(mf.Position).xy[0] = 6
    goblin.get(mf.AnimatedSprite).frames.get_animation("a").speed = 77
    world = mf.World()
    world.instantiate(goblin, parent=world.spawn(name="Camp"))
    saved(world, world.find("Camp"), folder / "camp.mscene")
    again = opened(folder / "camp.mscene")
    assert again.get(again.find("Goblin"), Foe).health == 4
    assert again.get(again.find("Hat"), mf.Position).xy.tolist() == [6, -8]
    assert again.get(again.find("Goblin"), mf.AnimatedSprite).frames.get_animation("a").speed == 77


def test_a_prefab_that_changes_while_a_level_is_open_is_not_pinned(folder):
    world, camp, _ = camp_with(folder)
    write_goblin(folder, health=30)
    world.restore(world.snapshot())
    assert "overrides" not in saved(world, camp, folder / "camp.mscene")["nodes"][1]


def test_a_root_that_is_an_instance_is_a_variant(folder):
    world = mf.World()
    saved(world, world.instantiate(mf.load(folder / "goblin.mscene"), Rare()), folder / "rare.mscene")
    write_goblin(folder, health=50)
    rare = mf.load(folder / "rare.mscene")
    assert rare.get(Foe).health == 50
    assert rare.get(Rare) is not None


def test_overrides_that_no_longer_fit_are_named_and_the_rest_apply(folder):
    world, camp, (goblin,) = camp_with(folder)
    hat = world.find("Hat")
    world.get(hat, Hoard).gold = 7
    world.spawn(parent=hat, name="Feather")
    world.set(goblin, Foe, health=3, target=hat)
    saved(world, camp, folder / "camp.mscene")
    write_goblin(folder, children=["Bar"])
    with pytest.warns(mf.FileWarning) as caught:
        again = opened(folder / "camp.mscene")
    assert sorted(caught[0].message.omissions) == [
        "a reference to 'G0/Hat', which its prefab no longer has",
        "the overrides of 'Hat', which goblin.mscene no longer has",
        "the parent 'G0/Hat', which its prefab no longer has, so 'G0' is",
    ]
    assert names_under(again, "G0") == ["Bar", "Feather"]
    assert again.get(again.find("G0"), Foe).health == 3


def test_a_missing_prefab_keeps_its_link(folder):
    world, camp, (goblin,) = camp_with(folder)
    world.get(goblin, Foe).health = 3
    saved(world, camp, folder / "camp.mscene")
    (folder / "goblin.mscene").unlink()
    assert "instance" not in saved(world, camp, folder / "whole.mscene")["nodes"][1]
    with pytest.warns(mf.FileWarning, match="the prefab 'goblin.mscene'"):
        again = opened(folder / "camp.mscene")
    mf.save(again, folder / "camp.mscene")
    write_goblin(folder)
    assert mf.load(folder / "camp.mscene").find("G0").get(Foe).health == 3


def test_cycles_are_refused_by_name(folder):
    world, camp, _ = camp_with(folder)
    saved(world, camp, folder / "camp.mscene")
    world = mf.World()
    world.instantiate(mf.load(folder / "camp.mscene"), parent=(root := world.spawn()))
    before = (folder / "goblin.mscene").read_bytes()
    with pytest.raises(ValueError, match=r"\(goblin.mscene > camp.mscene > goblin.mscene\)"):
        saved(world, root, folder / "goblin.mscene")
    assert (folder / "goblin.mscene").read_bytes() == before
    saved(world, root, folder / "other.mscene")
    (folder / "other.mscene").replace(folder / "goblin.mscene")
    with pytest.raises(mf.FormatError, match=r"\(camp.mscene > goblin.mscene > camp.mscene\)"):
        mf.load(folder / "camp.mscene")


def test_a_program_without_the_classes_keeps_links_and_overrides(folder):
    world, camp, (goblin,) = camp_with(folder)
    world.set(goblin, Foe, health=3, target=world.find("Hat"))
    world.add(goblin, Hoard(2))
    world.remove(world.find("Hat"), Hoard)
    first = saved(world, camp, folder / "camp.mscene")
    code = "import sys, mainframe_ecs as mf; w = mf.World(); w.instantiate(mf.load(sys.argv[1]))"
    code += "; mf.save(w.pack(keep_links=True), sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, folder / "camp.mscene"], check=True, capture_output=True, timeout=60)
    assert json.loads((folder / "camp.mscene").read_text())["nodes"] == first["nodes"]


def load_map(folder, objects, classes):
    head = '<map version="1.10" orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">'
    (folder / "a.tmx").write_text(f'{head}<objectgroup id="1" name="Things">{objects}</objectgroup></map>')
    return opened(folder / "a.tmx", classes=classes)


def thing(id, kind, **properties):
    listed = "".join(f'<property name="{name}" type="int" value="{value}"/>' for name, value in properties.items())
    return f'<object id="{id}" name="T{id}" type="{kind}" x="{id}" y="2"><properties>{listed}</properties></object>'


def test_a_maps_class_can_be_a_scene_whose_fields_its_properties_override(folder):
    world = mf.World()
    root = world.spawn(Foe(50, 7), Hoard(1), mf.Sprite(noise(1, 4, 4)), mf.Position((9, 9)))
    world.spawn(Foe(target=root), parent=root, name="Pet")
    objects = thing(1, "Goblin", Health=3, gold=8, z_index=2) + thing(2, "Goblin")
    world = load_map(folder, objects, {"Goblin": [world.pack(root), Rare]})
    entities = [world.find("T1"), world.find("T2")]
    assert world.get(entities, Foe).health.tolist() == [3, 50]
    assert world.get(entities, Foe).speed.tolist() == [7, 7]
    assert world.get(entities, mf.CanvasItem).z_index.tolist() == [2, 0]
    assert world.get(entities, mf.Position).xy.tolist() == [[1, 2], [2, 2]]
    assert [each.gold for each in world.get(entities, Hoard)] == [8, 1]
    assert [world.get(world.find("Pet", under=each), Foe).target for each in entities] == entities
    assert world.has(entities, Rare).all()


@pytest.mark.parametrize("recipe", [Foe, mf.Scene("Goblin", [Foe()])])
def test_a_class_or_a_property_that_nearly_matches_is_warned_of(folder, recipe):
    objects = thing(1, "goblin") + thing(2, "Goblin", helth=3, colour=1) + thing(3, "Tree")
    with pytest.warns(mf.FileWarning) as caught:
        load_map(folder, objects, {"Goblin": recipe})
    assert sorted(caught[0].message.omissions) == [
        "the class 'goblin', which classes= does not have (is it 'Goblin'?)",
        "the property 'helth' of a Goblin, which no field takes (is it Foe.health?)",
    ]


def test_a_cycle_is_judged_by_the_files_as_they_are_now(folder):
    def save_holding(prefab, name):
        world = mf.World()
        world.instantiate(prefab, parent=(root := world.spawn()))
        saved(world, root, folder / name)

    mf.save(mf.Scene("Camp"), folder / "camp.mscene")
    empty_camp = mf.load(folder / "camp.mscene")
    save_holding(mf.load(folder / "goblin.mscene"), "camp.mscene")
    with pytest.raises(ValueError, match=r"\(goblin.mscene > camp.mscene > goblin.mscene\)"):
        save_holding(empty_camp, "goblin.mscene")
    assert mf.load(folder / "camp.mscene").find("Goblin").get(Foe).health == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([Rare()],), "give a str, and then"), (("A", Rare()), "components is"), (("A", [], mf.Scene()), "children is")],
)
def test_a_scene_says_which_argument_is_wrong(arguments, message):
    with pytest.raises(TypeError, match=message):
        mf.Scene(*arguments)


def test_names_that_differ_in_a_number_are_no_slips(folder):
    with warnings.catch_warnings(action="error"):
        world = load_map(folder, thing(1, "Goblin1") + thing(2, "Goblin2", health2=1), {"Goblin2": Foe})
    assert world.count(Foe) == 1


def test_a_path_is_no_class(folder):
    for path in (folder / "goblin.mscene", "goblin.mscene"):
        with pytest.raises(mf.FormatError, match=r"its class is a path; give the scene, mf.load\("):
            load_map(folder, thing(1, "Goblin"), {"Goblin": path})


def test_a_property_names_a_member_of_an_enum_in_a_prefabs_object(folder):
    class Stance(enum.Enum):
        ASLEEP = 1
        ON_GUARD = 2

    @dataclass
    class Sentry:
        stance: Stance = Stance.ASLEEP

    def sentry(stance):
        objects = thing(1, "Sentry", stance=stance).replace('type="int"', 'type="string"')
        return load_map(folder, objects, {"Sentry": mf.Scene("Sentry", [Sentry()])}).objects(Sentry)[0][1]

    assert sentry("on guard").stance is Stance.ON_GUARD
    with pytest.raises(mf.FormatError, match=r"Sentry.stance is 'aslep'.*ASLEEP"):
        sentry("aslep")


def test_an_animation_renamed_in_a_shared_file_refuses_no_save_and_no_load(tmp_path):
    frames = mf.SpriteFrames()
    frames.add_animation("idle", mf.Texture.from_array(np.full((4, 4, 4), 255, np.uint8)), [(0, 0, 4, 4)])
    mf.save(frames, tmp_path / "frames.mres")
    mf.save(mf.AnimationLibrary({"idle": mf.Animation(1)}), tmp_path / "moves.mres")
    sprite = mf.AnimatedSprite(mf.load(tmp_path / "frames.mres"), autoplay="idle")
    player = mf.AnimationPlayer(mf.load(tmp_path / "moves.mres"), autoplay="idle")
    mf.save(mf.Scene("Goblin", [sprite, player]), tmp_path / "goblin.mscene")

    world = mf.World()
    camp = world.spawn(name="Camp")
    goblin = world.instantiate(mf.load(tmp_path / "goblin.mscene"), parent=camp)
    sources = world.get(goblin, mf.AnimatedSprite).frames, world.get(goblin, mf.AnimationPlayer).library
    for source, kind in zip(sources, (mf.AnimatedSprite, mf.AnimationPlayer), strict=True):
        source.rename_animation("idle", "rest")
        world.set(goblin, kind, animation="rest", autoplay="rest")
        mf.save(source, source.path)
    mf.save(world.pack(camp, keep_links=True), tmp_path / "camp.mscene")

    for file, expected in (("goblin.mscene", ""), ("camp.mscene", "rest")):
        again = mf.World()
        with pytest.warns(mf.FileWarning, match="the animation 'idle', which .* no longer has"):
            again.instantiate(mf.load(tmp_path / file))
        assert again.get(again.find("Goblin"), mf.AnimatedSprite).autoplay == expected
        assert again.get(again.find("Goblin"), mf.AnimationPlayer).autoplay == expected
