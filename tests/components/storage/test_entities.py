import enum
import gc
import weakref
from typing import Annotated

import numpy as np
import pytest
from kit import RED, plain, xy

import mainframe_ecs as mf


class Velocity(mf.Component):
    xy: mf.Vec2


class Health(mf.Component):
    points: np.int32 = 100


class Label(mf.Component):
    text: str


class Mood(enum.IntEnum):
    CALM = 1
    ANGRY = 2


class Everything(mf.Component):
    flag: bool
    weight: float = 1.5
    tint: mf.Color
    mood: Mood
    target: mf.Entity
    triple: Annotated[np.float32, 3]
    skin: mf.Texture | None


class Note:
    pass


def test_fields_of_every_kind_round_trip(world):
    skin = plain(RED)
    other = world.spawn()
    default = world.get(world.spawn(Everything()), Everything)
    assert not default.flag
    assert default.weight == 1.5
    assert default.mood == Mood.CALM
    assert default.target == 0
    assert default.skin is None
    given = world.get(world.spawn(Everything(True, 2, (1, 0, 0), Mood.ANGRY, other, (1, 2, 3), skin)), Everything)
    assert given.mood == Mood.ANGRY
    assert given.target == other
    assert given.skin == skin
    assert given.tint.tolist() == [1, 0, 0, 1]
    assert np.asarray(given).dtype == Everything.dtype
    assert np.asarray(given)["triple"].tolist() == [[1, 2, 3]]


def test_a_component_brings_what_it_needs(world):
    entity = world.spawn(mf.Sprite(plain(RED)))
    assert xy(world, entity) == (0, 0)
    with pytest.raises(ValueError, match="needs its Position"):
        world.remove(entity, mf.Position)
    world.remove(entity, mf.Sprite, mf.CanvasItem, mf.Position)
    assert world.count(mf.Position) == 0


def test_one_entitys_view_survives_row_moves(world):
    crowd = world.spawn_batch(5, Health(np.arange(5)), mf.Position((1, 2)))
    health = world.get(crowd[4], Health)
    vector = world.get(crowd[4], mf.Position).xy
    world.despawn(crowd[:2])
    world.add(crowd[4], Velocity())
    health.points += 10
    vector[1] = 7
    assert world.get(crowd[2:], Health).points.tolist() == [2, 3, 14]
    assert world.get(crowd[2:], mf.Position).xy.tolist() == [[1, 2], [1, 2], [1, 7]]


def test_a_vector_that_was_read_keeps_its_value(world):
    position = world.get(world.spawn(mf.Position((1, 2))), mf.Position)
    before = position.xy
    position.xy += (3, 0)
    moved = position.xy - before
    moved[0] += 100
    assert before.tolist() == [1, 2]
    assert position.xy.tolist() == [4, 2]
    assert type(moved) is np.ndarray


def test_many_entities_give_read_only_copies(world):
    crowd = world.spawn_batch(3, Health())
    copies = world.get(crowd, Health)
    with pytest.raises(ValueError, match="read-only"):
        copies.points[0] = 1
    with pytest.raises(ValueError, match=r"world\.set"):
        copies.points = 1
    world.set(crowd, Health, points=[1, 2, 3])
    assert copies.points.tolist() == [100] * 3
    assert world.get(crowd[::-1], Health).points.tolist() == [3, 2, 1]


def test_a_view_can_be_spawned_as_a_value(world):
    twin = world.spawn(world.get(world.spawn(Label("oak")), Label))
    assert world.get(twin, Label).text == "oak"


def test_a_stale_id_is_an_error_even_after_its_slot_is_reused(world):
    old = world.spawn(Health())
    view = world.get(old, Health)
    world.despawn(old)
    new = world.spawn(Health(5))
    assert new != old
    assert world.is_alive([old, new, 0, -1]).tolist() == [False, True, False, False]
    for use in (lambda: view.points, lambda: world.despawn(old), lambda: world.despawn([new, old])):
        with pytest.raises(mf.DeadEntityError, match=f"entity {old} was despawned"):
            use()
    assert world.get(new, Health).points == 5


def test_queries_yield_each_tables_own_memory(world):
    slow = world.spawn_batch(2, mf.Position(), Velocity((1, 0)))
    fast = world.spawn_batch(3, mf.Position(), Velocity((5, 0)), Health())
    world.spawn(mf.Position(), Velocity((9, 0)), Label())
    seen = []
    for position, velocity, health in world.query(mf.Position, Velocity, optional=Health, without=Label):
        assert position.xy.flags.c_contiguous
        position.xy[:] += velocity.xy
        seen.append((len(position), health is None))
    assert seen == [(2, True), (3, False)]
    assert world.get([*slow, *fast], mf.Position).xy[:, 0].tolist() == [1, 1, 5, 5, 5]


def test_readonly_columns_cannot_be_written(world):
    world.spawn(Health())
    for (health,) in world.query(Health, readonly=Health):
        with pytest.raises(ValueError, match="read-only"):
            health.points[0] = 1
        with pytest.raises(ValueError, match="readonly="):
            health.points = 1


def test_structural_changes_wait_for_the_loop(world):
    first, second = world.spawn_batch(2, Health())
    for entities, _ in world.query(mf.Entity, Health):
        child = world.spawn(Health(1), parent=second)
        world.set(child, Health(2))
        world.despawn(first)
        world.despawn(first)
        world.add(entities, Label(["gone", "kept"]))
        assert world.count(Health) == 2
        with pytest.raises(mf.MissingComponentError, match="after that loop"):
            world.get(child, Health)
    assert not world.is_alive(first)
    assert world.get(second, Label).text == "kept"
    assert world.get(child, Health).points == 2


def test_a_child_spawned_in_a_loop_goes_with_a_parent_despawned_in_it(world):
    world.spawn_batch(3, mf.Position())
    for ids, _ in world.query(mf.Entity, mf.Position):
        world.despawn(ids)
        child = world.spawn(mf.Rotation(), parent=ids[0])  # it has no table yet when the despawn finds it
    assert not world.is_alive(child)
    assert world.count(mf.Position) == 0


def test_leaving_a_loop_early_applies_its_changes(world):
    entity = world.spawn(Health())
    for _ in world.query(Health):
        world.despawn(entity)
        break
    assert not world.is_alive(entity)


def test_a_system_can_ask_for_changed_tables_only(world):
    world.spawn(Health())
    hurt = world.spawn_batch(2, Health(), Label())
    seen = []
    world.system()(lambda world, dt: seen.append([len(h) for (h,) in world.query(Health, changed=Health)]))
    world.step(2)
    for (health,) in world.query(Health, readonly=Health):
        assert health.points.sum() > 0
    world.step()
    world.get(hurt[0], Health).points = 1
    world.step()
    assert seen == [[1, 2], [], [], [2]]


def test_the_tree(world):
    root = world.spawn(mf.Position((10, 0)), mf.Rotation(np.pi / 2), mf.Scale(2), name="Objects")
    hero = world.spawn(mf.Position((5, 0)), parent=root, name="Hero")
    hat = world.spawn(mf.Position((0, -1)), parent=hero)
    other = world.spawn(parent=root, name="Hero")
    assert world.global_position([hero, hat]) == pytest.approx(np.array([(10, 10), (12, 10)]))
    assert world.to_local(hat, world.to_global(hat, (3, 4))) == pytest.approx((3, 4))
    assert world.find("Hero") == hero
    assert world.find("Objects/Hero") == hero
    assert world.parent(hat) == hero
    assert world.parent(root) is None
    world.set_parent(hero, root)
    assert world.children(root).tolist() == [other, hero]
    with pytest.raises(ValueError, match="cycle"):
        world.set_parent(root, hat)
    assert world.parent(root) is None
    with pytest.raises(KeyError, match="did you mean 'Hero'"):
        world.find("Herro")
    world.despawn(hero)
    assert world.is_alive([root, hat]).tolist() == [True, False]
    assert world.find("Hero") == other


@pytest.mark.parametrize("seed", range(5))
def test_global_positions_match_matrix_products(world, seed):
    rng = np.random.default_rng(seed)
    matrices = {None: np.eye(3)}
    for _ in range(40):
        parent = list(matrices)[rng.integers(len(matrices))]
        x, y, angle, sx, sy = rng.uniform(-2, 2, 5)
        turned = rng.random() < 0.4
        entity = world.spawn(mf.Position((x, y)), *[mf.Rotation(angle), mf.Scale((sx, sy))] * turned, parent=parent)
        c = np.cos(angle)
        s = np.sin(angle)
        own = [[c * sx, -s * sy, x], [s * sx, c * sy, y], [0, 0, 1]] if turned else [[1, 0, x], [0, 1, y], [0, 0, 1]]
        matrices[entity] = matrices[parent] @ own
        world.step()
    del matrices[None]
    expected = np.array([matrix[:2, 2] for matrix in matrices.values()])
    assert world.global_position(list(matrices)) == pytest.approx(expected)
    assert np.array([world.global_position(entity) for entity in matrices]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_match_a_dictionary(world, seed):
    rng = np.random.default_rng(seed)
    model = {}
    for turn in range(250):
        some = rng.permutation(list(model))[: rng.integers(0, 6)].astype(int).tolist()
        match rng.integers(5):
            case 0:
                points = rng.integers(0, 99, rng.integers(0, 9))
                made = world.spawn_batch(len(points), Health(points))
                model |= {entity: {Health: value} for entity, value in zip(made.tolist(), points, strict=True)}
            case 1:
                world.despawn(some)
                model = {entity: parts for entity, parts in model.items() if entity not in some}
            case 2:
                world.add(some, Label([f"{turn} {entity}" for entity in some]), Note())
                model |= {entity: model[entity] | {Label: f"{turn} {entity}"} for entity in some}
            case 3:
                world.remove(some, Label, Note)
                model |= {entity: {Health: model[entity][Health]} for entity in some}
            case 4:
                world.set(some, Health(turn))
                model |= {entity: model[entity] | {Health: turn} for entity in some}
        found = {}
        for entities, health, label in world.query(mf.Entity, Health, optional=Label):
            for row, entity in enumerate(entities.tolist()):
                found[entity] = {Health: health.points[row]} | ({} if label is None else {Label: label.text[row]})
        assert found == model
        assert world.count(Health, Note) == world.count(Label) == len(world.objects(Note))


def test_resources_that_nothing_uses_are_let_go(world):
    texture = plain(RED)
    alive = weakref.ref(texture)
    kept = world.spawn(Label("kept"))
    world.despawn(world.spawn(mf.Sprite(texture)))
    del texture
    for number in range(600):
        world.despawn(world.spawn(Label(str(number))))
    gc.collect()
    assert alive() is None
    assert world.get(kept, Label).text == "kept"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, e: w.spawn(mf.Position((1, 2, 3))), r"Position.xy is \(1, 2, 3\); give shape \(2,\)"),
        (lambda w, e: w.spawn(mf.Position(1, 2)), "give a vector as one tuple"),
        (lambda w, e: w.spawn(mf.Position((np.nan, 0))), r"\(nan, 0\); give finite"),
        (lambda w, e: w.spawn(mf.Rotation(float("inf"))), "inf; give finite"),
        (lambda w, e: w.spawn_batch(3, Health([1, 2])), "2 rows for 3 entities"),
        (lambda w, e: w.spawn(Health(1.5)), "1.5; give whole"),
        (lambda w, e: w.spawn(Health(2**40)), "1099511627776; give a value from"),
        (lambda w, e: w.spawn(Health(pionts=1)), "did you mean 'points'"),
        (lambda w, e: w.spawn(Health), r"give an instance, Health\(...\)"),
        (lambda w, e: w.spawn(Health(), Health()), "given twice"),
        (lambda w, e: w.spawn([Health()]), "each as its own argument"),
        (lambda w, e: w.spawn(Label(5)), "Label.text is 5; give a str"),
        (lambda w, e: w.spawn(Everything(mood=7)), "7; give one of Mood.CALM"),
        (lambda w, e: w.spawn(Health(), parent=999), "entity 999 was despawned"),
        (lambda w, e: w.spawn(Health(), name=5), "name is 5"),
        (lambda w, e: w.spawn(mf.RigidBody(), mf.Area()), "both Area and RigidBody"),
        (lambda w, e: w.set(e, Health(1), Label("x")), "has no Label; add one"),
        (lambda w, e: w.add([e, e], Label()), "an id twice"),
        (lambda w, e: w.get(1.5, Health), "give whole numbers"),
        (lambda w, e: setattr(w.get(e, Health), "point", 1), "did you mean 'points'"),
        (lambda w, e: w.query(Note), r"use world.objects"),
        (lambda w, e: w.set_parent(e, e), "cycle"),
        (lambda w, e: w.step(dt=np.nan), "dt is nan"),
        (lambda w, e: w.resources[Note], r"world.resources\[Note\] = Note\(\)"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(world, call, message):
    entity = world.spawn(Health())
    with pytest.raises((ValueError, TypeError, LookupError, AttributeError), match=message):
        call(world, entity)
    assert world.stats.entities == 1
    assert world.get(entity, Health).points == 100
    assert world.tick == 0


def test_nan_written_through_a_view_is_reported_with_its_entity(world):
    entity = world.spawn(mf.Position(), name="Ghost")
    for (position,) in world.query(mf.Position):
        position.xy[0, 1] = np.nan
    with pytest.raises(ValueError, match=r"(?s)Position.xy of entity 1 \('Ghost'\) is \[0.0, nan\].*'transforms'"):
        world.step()
    world.set(entity, mf.Position((1, 1)))
    world.step()
    assert world.tick == 1


def test_waiting_changes_are_checked_against_each_other(world):
    entity = world.spawn(mf.CharacterBody(), Health())
    layer = mf.TileMapLayer(mf.TileSet())
    for _ in world.query(Health):
        world.remove(entity, mf.CharacterBody)
        world.add(entity, mf.RigidBody(), Health(1), mf.Sprite(plain(RED)))
        world.set(entity, Health(2))
        world.spawn(layer)
        for refused in (
            lambda: world.add(entity, mf.Area()),
            lambda: world.remove(entity, mf.CanvasItem),
            lambda: world.spawn(layer),
        ):
            with pytest.raises(ValueError, match=r"cannot have both|needs its|one entity only"):
                refused()
    assert world.has(entity, mf.RigidBody)
    assert world.get(entity, Health).points == 2
    assert world.count(mf.TileMapLayer) == 1


def test_ids_from_a_query_can_be_kept(world):
    crowd = world.spawn_batch(4, Health())
    ((kept, _),) = world.query(mf.Entity, Health)
    world.despawn(crowd[0])
    assert kept.tolist() == crowd.tolist()


def test_a_kept_vector_edits_the_current_value(world):
    position = world.get(world.spawn(mf.Position()), mf.Position)
    vector = position.xy
    position.xy = (100, 100)
    vector += (1, 0)
    assert position.xy.tolist() == [101, 100]


def test_objects_that_were_assigned_over_are_let_go(world):
    sprite = world.get(world.spawn(mf.Sprite(plain(RED))), mf.Sprite)
    textures = weakref.WeakSet()
    for _ in range(100):
        sprite.texture = plain(RED, 512, 512)
        textures.add(sprite.texture)
        world.step()
    assert len(textures) <= 17


def test_declarations_that_would_mislead_are_refused():
    with pytest.raises(TypeError, match="every entity would share"):
        type("Bag", (mf.Component,), {"__annotations__": {"items": list}, "items": []})
    with pytest.raises(TypeError, match="subclasses Sprite"):
        type("Hero", (mf.Sprite,), {})
    with pytest.raises(AttributeError, match="did you mean 'enabled'"):
        mf.TileMapLayer(mf.TileSet()).enabeld = False
