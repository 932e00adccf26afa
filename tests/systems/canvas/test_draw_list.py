"""The draw order against a plain model, and a long-lived renderer against a fresh one."""

import numpy as np
import pytest
from canvas_edits import SIZE, Editor
from kit import GREEN, RED, noise, pixel, plain

import mainframe_ecs as mf
from mainframe_ecs.systems import cores
from mainframe_ecs.systems.canvas.drawable import Drawable
from mainframe_ecs.systems.canvas.drawables import register
from mainframe_ecs.systems.canvas.items import Items
from mainframe_ecs.systems.gpu.device import shared_device
from mainframe_ecs.world import store_of

EVERYTHING = (-1e8, -1e8, 2e8, 2e8)


def drawing_order(world, roots):
    """Return entities in the order that docs/drawing.md gives, worked out by recursion."""

    def item(entity):
        return world.get(entity, mf.CanvasItem)

    def branch(entity, z):
        z += item(entity).z_index
        if item(entity).y_sort:
            entries = sorted(sorted_list(entity, z), key=lambda entry: entry[0])
            return [each for _, members in entries for each in members]
        children = world.children(entity).tolist()
        behind = [each for child in children if item(child).show_behind_parent for each in branch(child, z)]
        ahead = [each for child in children if not item(child).show_behind_parent for each in branch(child, z)]
        return [*behind, (z, entity), *ahead]

    def sorted_list(entity, z):
        yield world.global_position(entity)[1], [(z, entity)]
        for child in world.children(entity).tolist():
            if item(child).y_sort:
                yield from sorted_list(child, z + item(child).z_index)
            else:
                yield world.global_position(child)[1], branch(child, z)

    drawn = [each for root in roots for each in branch(root, 0)]
    return [entity for _, entity in sorted(drawn, key=lambda each: each[0])]


def picked_order(world):
    return world.items_in_rect(EVERYTHING, origins=True)[::-1].tolist()


@pytest.mark.parametrize("seed", range(6))
def test_the_order_follows_random_edits_of_the_tree(world, seed):
    rng = np.random.default_rng(seed)
    root = world.spawn(mf.CanvasItem())
    entities = [root]

    def some_item():
        z_index = rng.integers(-1, 2) * (rng.random() < 0.2)
        return mf.CanvasItem(y_sort=rng.random() < 0.3, show_behind_parent=rng.random() < 0.3, z_index=z_index)

    for turn in range(400):
        entity, other = rng.choice(entities, 2).tolist()
        if (chance := rng.random()) < 0.55 or entity == root:
            entities.append(world.spawn(some_item(), mf.Position((0, rng.integers(-2, 3))), parent=entity))
        elif chance < 0.6:
            world.despawn(entity)
            entities = [each for each in entities if world.is_alive(each)]
        elif chance < 0.8:
            world.set(entity, some_item())
        elif other not in drawing_order(world, [entity]):
            world.set_parent(entity, other)
        if turn % 5 == 0:
            assert picked_order(world) == drawing_order(world, [root]), turn


def test_ranks_make_room_when_one_place_is_crowded(world):
    first, second = world.spawn_batch(2, mf.CanvasItem()).tolist()
    items = store_of(world).service(Items)
    parents = [first]
    for turn in range(3000):
        parents.append(world.spawn(mf.CanvasItem(), parent=parents[turn % 50]))
        items.update()
    assert items.visits < 3000 * 20
    assert picked_order(world) == drawing_order(world, [first, second])


@pytest.mark.parametrize("has_helper", [True, False])
@pytest.mark.parametrize("heights", [3, 900, 5_000_000])
def test_a_crowd_sorts_by_z_then_height_then_the_tree(world, monkeypatch, has_helper, heights):
    if not has_helper:
        monkeypatch.setattr(cores, "_helper", lambda process: None)
    count = 70_000
    y = world.rng.integers(-heights, heights, count)
    z = (world.rng.random(count) < 0.1).astype(int)
    yard = world.spawn(mf.CanvasItem(y_sort=True, z_index=-9))
    item = mf.CanvasItem(z_index=z, z_as_relative=False)
    crowd = world.spawn_batch(count, item, mf.Position(np.column_stack([y * 0, y])), parent=yard)
    assert picked_order(world) == [yard, *crowd[np.lexsort([y, z])].tolist()]


@pytest.mark.parametrize("kind", ["alike", "tinted", "textured"])
def test_a_crowd_on_two_cores_shows_the_lowest_sprite_of_each_spot(world, kind):
    count = 40_000
    shades = world.rng.integers(1, 9, count) * 30 if kind != "alike" else np.full(count, 255)
    textures = {shade: plain((shade, 0, 0, 255), 1, 1) for shade in np.unique(shades).tolist()}
    spots = world.rng.integers(-8, 64, (count, 2))
    lowered = world.rng.integers(0, 4, count) / 16
    sprite = mf.Sprite([textures[each] for each in shades] if kind == "textured" else plain(RED, 1, 1))
    tint = np.ones((count, 4))
    tint[:, 0] = shades / 255 if kind == "tinted" else 1
    places = mf.Position(spots + 0.5 + lowered[:, None] * (0, 1))
    world.spawn_batch(
        count, sprite, places, mf.CanvasItem(modulate=tint), parent=world.spawn(mf.CanvasItem(y_sort=True))
    )
    expected = np.zeros((64, 64))
    for at in np.argsort(lowered, kind="stable").tolist():
        if spots[at].min() >= 0:
            expected[spots[at, 1], spots[at, 0]] = shades[at]
    assert np.array_equal(mf.Renderer((64, 64)).render(world)[..., 0], expected)


def test_lists_nested_very_deep_do_not_overflow_the_stack(world):
    chain = [world.spawn(mf.CanvasItem())]
    for depth in range(1500):
        chain.append(world.spawn(mf.CanvasItem(y_sort=depth % 2 == 0), parent=chain[-1]))
    assert picked_order(world) == chain


@pytest.mark.parametrize("seed", range(6))
def test_a_kept_renderer_matches_a_fresh_one(seed):
    editor = Editor(seed)
    renderer = mf.Renderer(SIZE)
    for turn in range(40):
        edits = [editor.edit() for _ in range(3)]
        twin = mf.World()  # it shares nothing that has been worked out
        twin.viewport.window_size = SIZE
        twin.viewport.canvas_offset = editor.world.viewport.canvas_offset
        twin.restore(editor.world.snapshot())
        assert np.array_equal(renderer.render(editor.world), mf.Renderer(SIZE).render(twin)), (turn, edits)
        assert editor.world.items_at((20.3, 20.3)).tolist() == twin.items_at((20.3, 20.3)).tolist(), (turn, edits)


EDITS = {
    "spawn": lambda world, crowd: world.spawn(mf.Sprite(world.get(crowd[0], mf.Sprite).texture), parent=crowd[7]),
    "despawn": lambda world, crowd: world.despawn(crowd[7]),
    "reparent": lambda world, crowd: world.set_parent(crowd[7], crowd[900]),
    "hide": lambda world, crowd: world.set(crowd[7], mf.CanvasItem, visible=False),
    "tint": lambda world, crowd: setattr(world.get(crowd[7], mf.CanvasItem), "modulate", (1, 0, 0)),
    "fade": lambda world, crowd: world.tween(crowd[7], mf.CanvasItem, "modulate", (1, 1, 1, 0), 1),
}


@pytest.mark.parametrize("edit", EDITS)
def test_one_edit_among_many_works_out_about_one_item(world, edit):
    crowd = world.spawn_batch(5000, mf.Sprite(plain(RED)), mf.Position((900, 0))).tolist()
    items = store_of(world).service(Items)
    renderer = mf.Renderer((8, 8))
    renderer.prepare(world)
    before = items.visits
    EDITS[edit](world, crowd)
    world.step()
    renderer.prepare(world)
    assert items.visits - before < 8
    assert renderer.stats.bytes_uploaded < 256


def test_wild_numbers_in_raw_columns_are_drawn_as_something(world):
    world.spawn_batch(4, mf.Sprite(plain(RED)), mf.CanvasItem(y_sort=True))
    for sprite, item in world.query(mf.Sprite, mf.CanvasItem):
        sprite.hframes[:] = [0, -5, 2**31 - 1, 1]
        sprite.vframes[:] = [2**31 - 1, 0, 2**31 - 1, 1]
        sprite.frame[:] = [-1, 2**31 - 1, 2**31 - 1, 0]
        item.z_index[:] = [-(2**31), 2**31 - 1, 0, 0]
    assert pixel(mf.Renderer((8, 8)).render(world), 2, 2) == RED


@pytest.mark.parametrize(("kind", "name"), [(mf.Sprite, "offset"), (mf.Sprite, "region"), (mf.CanvasItem, "modulate")])
def test_nan_in_a_raw_column_is_named_and_the_renderer_recovers(world, kind, name):
    entity = world.spawn(mf.Sprite(plain(GREEN)))
    renderer = mf.Renderer((8, 8))
    renderer.prepare(world)
    before = getattr(world.get(entity, kind), name).copy()
    for (column,) in world.query(kind):
        getattr(column, name)[0, 0] = np.nan
    with pytest.raises(ValueError, match=f"{kind.__name__}.{name} of entity {entity}"):
        renderer.prepare(world)
    world.set(entity, kind, **{name: before})
    assert pixel(renderer.render(world), 2, 2) == GREEN


def test_a_registered_kind_is_picked_with_the_others(world):
    entity = world.spawn(mf.Position((10, 10)))

    class Squares(Drawable):
        def measure(self, boxes):
            boxes.add(entity, (0, 0, 5, 5))

    assert world.items_at((12, 12)).tolist() == []
    register(store_of(world), lambda store: Squares())
    assert world.items_at((12, 12)).tolist() == [entity]


def test_filtering_is_the_same_wherever_a_texture_lies_in_the_pages(world):
    smooth = mf.CanvasItem(texture_filter=mf.TextureFilter.LINEAR)
    world.spawn(mf.Sprite(noise(1, 20, 20)), smooth, mf.Position((30.3, 30.7)), mf.Scale(2.7))
    alone = mf.Renderer((64, 64)).render(world)
    world.spawn(mf.Sprite(noise(2, 2000, 30)), mf.Position((-5000, 0)))  # the taller texture is placed first
    assert np.array_equal(mf.Renderer((64, 64)).render(world), alone)


def test_prepare_submits_its_uploads_seldom_but_surely(world, monkeypatch):
    mover = world.spawn(mf.Sprite(plain(RED)))
    renderer = mf.Renderer((8, 8))
    renderer.prepare(world)
    queue = shared_device().queue
    submit = queue.submit
    submits = []
    monkeypatch.setattr(queue, "submit", lambda commands: submits.append(submit(commands)))
    for frame in range(100):
        world.set(mover, mf.Position((frame / 100, 0)))
        renderer.prepare(world)
    assert 2 <= len(submits) <= 5


ODD_ONES = {
    "offset": lambda world, entity, kind: world.set(entity, kind, offset=(2, 1)),
    "centered": lambda world, entity, kind: world.set(entity, kind, centered=False),
    "flip_h": lambda world, entity, kind: world.set(entity, kind, flip_h=True),
    "flip_v": lambda world, entity, kind: world.set(entity, kind, flip_v=True),
    "frame": lambda world, entity, kind: world.set(entity, kind, frame=1),
    "tint": lambda world, entity, kind: world.set(entity, mf.CanvasItem, modulate=(1, 0, 0)),
}


@pytest.mark.parametrize("change", ODD_ONES)
@pytest.mark.parametrize("kind", [mf.Sprite, mf.AnimatedSprite])
def test_one_sprite_that_differs_from_its_crowd_is_drawn_as_it_is_alone(kind, change):
    sheet = noise(4, 16, 8)
    frames = mf.SpriteFrames()
    frames.add_animation("default", sheet, [(0, 0, 8, 8), (8, 0, 8, 8)])
    pictures = []
    for count in (1, 700):
        world = mf.World()
        sprite = mf.Sprite(sheet, hframes=2) if kind is mf.Sprite else mf.AnimatedSprite(frames)
        odd_one = world.spawn_batch(count, sprite, mf.Position((-50, 0)))[count // 2]
        world.set(odd_one, mf.Position((8, 8)))
        renderer = mf.Renderer((16, 16))
        before = renderer.render(world)
        ODD_ONES[change](world, odd_one, kind)
        pictures.append(renderer.render(world))
        assert not np.array_equal(pictures[-1], before)
    assert np.array_equal(*pictures)


@pytest.mark.parametrize("lifted", [3, 19_999, 20_000, 39_990])
def test_a_crowd_that_is_in_order_but_for_one_is_sorted(world, lifted):
    crowd = world.spawn_batch(40_000, mf.Sprite(plain(RED)))
    world.set(crowd[lifted], mf.CanvasItem, z_index=1, modulate=(0.2, 1, 1))
    assert pixel(mf.Renderer((8, 8)).render(world), 0, 0) == (51, 0, 0, 255)


def test_a_kept_order_gives_way_when_other_sprites_come_into_view(world):
    parents = world.spawn_batch(20_000, mf.Sprite(plain(RED, 1, 1)), mf.Position((1.5, 1.5)))
    children = world.spawn_batch(20_000, mf.Sprite(plain(GREEN, 1, 1)), parent=parents)
    renderer = mf.Renderer((2, 2))
    for hidden in (children[:1], children[:1], children[:1], children[-1:], children[-1:], children[:1]):
        world.set(children, mf.Position((0, 0)))
        world.set(hidden, mf.Position((-99, 0)))
        assert pixel(renderer.render(world), 1, 1) == (RED if hidden[0] == children[-1] else GREEN)
