"""Pictures, against numpy's own flips and a plain painter."""

import numpy as np
import pytest
from kit import BLUE, CLEAR, GRASS, GREEN, RED, STONE, WHITE, block, level, noise, pixel, plain

import mainframe_ecs as mf

MAGENTA = (255, 0, 255, 255)
ORIENTATIONS = [flags * mf.FLIP_H for flags in range(8)]


def turned(pixels, flags):
    pixels = pixels.swapaxes(0, 1) if flags & mf.TRANSPOSE else pixels
    return pixels[:: -1 if flags & mf.FLIP_V else 1, :: -1 if flags & mf.FLIP_H else 1]


def paste(canvas, pixels, x, y):
    canvas[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels


def noisy_layer(world, *, loose, seed=0, at=(0, 0), size=20, **options):
    """Random tiles in random orientations, and the picture that they should make."""
    texture = noise(seed, 32, 8)
    tiles = mf.TileSet((8, 8))
    rng = np.random.default_rng(seed)
    tiles.add_atlas(texture).create_tiles_from_opaque_regions()
    layer = mf.TileMapLayer(tiles, **options)
    expected = np.zeros((8 * size, 8 * size, 4), np.uint8)
    for y, x in np.argwhere(rng.random((size, size)) < 0.9).tolist():
        index = int(rng.integers(4))
        flags = int(rng.choice(ORIENTATIONS))
        layer.set_cell((at[0] + x, at[1] + y), mf.Cell(0, index, 0, flags))
        paste(expected, turned(texture.pixels[:, 8 * index : 8 * index + 8], flags), 8 * x, 8 * y)
    return world.spawn(layer, mf.CanvasItem(y_sort=loose)), expected


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize("chunk_size", [1, 7, 16])
def test_tiles_in_all_eight_orientations(world, loose, chunk_size):
    _, expected = noisy_layer(world, loose=loose, at=(-9, -9), chunk_size=chunk_size)
    assert np.array_equal(mf.render(world, rect=(-72, -72, 160, 160)), expected)
    assert np.array_equal(mf.render(world, rect=(-72, -72, 160, 160), zoom=3), expected.repeat(3, 0).repeat(3, 1))


@pytest.mark.parametrize("loose", [False, True])
def test_a_layer_follows_its_transform(world, loose):
    entity, expected = noisy_layer(world, loose=loose)
    world.add(entity, mf.Position((1000, 0)), mf.Rotation(np.pi / 2), mf.Scale(2))
    assert np.array_equal(mf.render(world, rect=(680, 0, 320, 320)), np.rot90(expected, -1).repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize("texture_filter", [mf.TextureFilter.NEAREST, mf.TextureFilter.LINEAR])
@pytest.mark.parametrize("zoom", [0.07, 0.3, 1.37])
def test_no_seams_and_no_bleeding(loose, texture_filter, zoom):
    world = mf.World(texture_filter=texture_filter)
    pixels = block(MAGENTA, 48, 48)
    tiles = mf.TileSet()
    pixels[16:32, 16:32] = GREEN
    layer = mf.TileMapLayer(tiles)
    layer.fill_rect((-100, -100, 200, 200), tiles.add_atlas(mf.Texture.from_array(pixels)).create_tile((1, 1)))
    world.spawn(layer, mf.CanvasItem(y_sort=loose))
    world.spawn(mf.Camera(zoom=zoom), mf.Position((3.3, -7.7)))
    assert (mf.Renderer((160, 120)).render(world) == GREEN).all()


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize("texture_filter", [mf.TextureFilter.NEAREST, mf.TextureFilter.LINEAR])
def test_a_scene_far_out_looks_the_same(loose, texture_filter):
    pictures = []
    for cell in (0, 20000, 2_000_000_000):
        world = mf.World(texture_filter=texture_filter)
        noisy_layer(world, loose=loose, at=(cell, cell))
        world.spawn(mf.Sprite(noise(1, 9, 9)), mf.Position((8 * cell + 50, 8 * cell + 50)))
        world.spawn(mf.Camera(zoom=2), mf.Position((8 * cell + 64.3, 8 * cell + 64.3)))
        pictures.append(mf.Renderer((128, 128)).render(world).astype(int))
    assert pictures[0].any()
    assert max(np.abs(picture - pictures[0]).max() for picture in pictures) <= (
        texture_filter is mf.TextureFilter.LINEAR
    )


def test_linear_filtering_blends_and_is_inherited(world):
    parent = world.spawn(mf.CanvasItem(texture_filter=mf.TextureFilter.LINEAR))
    ramp = mf.Texture.from_array(np.array([[0, 200]], np.uint8))
    world.spawn(mf.Sprite(ramp, centered=False), parent=parent)
    world.spawn(mf.Sprite(ramp, centered=False), mf.Position((0, 1)))
    picture = mf.render(world, rect=(0, 0, 2, 2), zoom=2)
    assert picture[0, :, 0].tolist() == [0, 50, 150, 200]
    assert picture[3, :, 0].tolist() == [0, 0, 200, 200]


@pytest.mark.parametrize(
    ("flags", "rect"),
    [(0, (32, 32, 16, 32)), (mf.FLIP_V, (32, 48, 16, 32)), (mf.TRANSPOSE | mf.FLIP_H, (32, 48, 32, 16))],
)
def test_a_tall_tiles_origin_turns_with_its_cell(world, flags, rect):
    texture = noise(2, 16, 32)
    tiles = mf.TileSet()
    expected = np.zeros((96, 96, 4), np.uint8)
    tiles.add_atlas(texture).create_tile((0, 0), span=(1, 2), texture_origin=(0, 8))
    layer = mf.TileMapLayer(tiles)
    layer.set_cell((2, 3), mf.Cell(0, 0, 0, flags))
    world.spawn(layer)
    paste(expected, turned(texture.pixels, flags), *rect[:2])
    assert np.array_equal(mf.render(world, rect=(0, 0, 96, 96)), expected)
    assert np.array_equal(mf.render(world, rect=(*rect[:2], 2, 2)), turned(texture.pixels, flags)[:2, :2])


def test_an_alternatives_own_flips_and_colour(world):
    texture = noise(3, 16, 16)
    tiles = mf.TileSet()
    atlas = tiles.add_atlas(texture)
    atlas.create_tile((0, 0))
    layer = mf.TileMapLayer(tiles)
    layer.set_cell((0, 0), atlas.create_alternative((0, 0), flip_h=True, modulate=(1, 0, 1)).transposed())
    world.spawn(layer)
    expected = turned(turned(texture.pixels, mf.FLIP_H), mf.TRANSPOSE) * (1, 0, 1, 1)
    assert np.array_equal(mf.render(world, rect=(0, 0, 16, 16)), expected)


@pytest.mark.parametrize("x_reversed", [False, True])
@pytest.mark.parametrize("y_reversed", [False, True])
def test_overlapping_tiles_draw_in_rows_across_chunks(world, x_reversed, y_reversed):
    texture = noise(4, 12, 12)
    tiles = mf.TileSet((8, 8))
    expected = np.zeros((52, 52, 4), np.uint8)
    layer = mf.TileMapLayer(tiles, chunk_size=2, x_draw_order_reversed=x_reversed, y_draw_order_reversed=y_reversed)
    layer.fill_rect((0, 0, 6, 6), tiles.add_atlas(texture, region_size=(12, 12)).create_tile((0, 0)))
    world.spawn(layer)
    for y in range(6)[:: -1 if y_reversed else 1]:
        for x in range(6)[:: -1 if x_reversed else 1]:
            paste(expected, texture.pixels, 8 * x, 8 * y)
    assert np.array_equal(mf.render(world, rect=(-2, -2, 52, 52)), expected)


def test_sprite_regions_frames_flips_and_offsets(world):
    texture = noise(5, 40, 20)
    expected = np.zeros((30, 60, 4), np.uint8)
    world.spawn(
        mf.Sprite(texture, region=(4, 2, 30, 16), hframes=3, vframes=2, frame=4, flip_h=True), mf.Position((10, 10))
    )
    world.spawn(
        mf.Sprite(texture, region=(0, 0, 7, 5), centered=False, offset=(3, 1), flip_v=True), mf.Position((20, 0))
    )
    world.spawn(mf.Sprite(texture, region=(0, 0, 7, 5)), mf.Position((40, 20)))  # half a pixel off the grid
    paste(expected, texture.pixels[10:18, 14:24][:, ::-1], 5, 6)
    paste(expected, texture.pixels[:5, :7][::-1], 23, 1)
    paste(expected, texture.pixels[:5, :7], 36, 17)
    assert np.array_equal(mf.render(world, rect=(0, 0, 60, 30)), expected)


def test_an_animated_sprite_shows_its_frame(world):
    texture = noise(6, 16, 4)
    frames = mf.SpriteFrames()
    renderer = mf.Renderer((4, 4))
    frames.add_animation("a", texture, mf.SpriteSheetGrid((4, 4)).regions(texture.size), speed=12)
    world.spawn(mf.AnimatedSprite(frames, autoplay="a", centered=False))
    for ticks, frame in ((1, 0), (11, 2)):
        world.step(ticks)
        assert np.array_equal(renderer.render(world), texture.pixels[:, 4 * frame : 4 * frame + 4])


def test_modulate_and_visibility_pass_down_and_alpha_is_straight(world):
    parent = world.spawn(mf.CanvasItem(modulate=(1, 0.5, 1, 0.5)))
    world.spawn(mf.Sprite(plain(WHITE)), mf.CanvasItem(modulate=(0.2, 1, 1, 1)), parent=world.spawn(parent=parent))
    assert pixel(mf.render(world, rect=(0, 0, 1, 1)), 0, 0) == pytest.approx((51, 128, 255, 128), abs=2)
    assert pixel(mf.render(world, rect=(0, 0, 1, 1), background=(1, 0, 0)), 0, 0) == pytest.approx(
        (153, 64, 128, 255), abs=1
    )
    world.get(parent, mf.CanvasItem).visible = False
    assert pixel(mf.render(world, rect=(0, 0, 1, 1)), 0, 0) == CLEAR


def tree_order(node, z=0):
    """Godot's traversal, written plainly: (z, entity) in drawing order, before the stable sort by z."""
    z += node["z"]
    if not node["y_sort"]:
        return [(z, node["id"]), *(item for child in node["children"] for item in tree_order(child, z))]

    def entries(member, y, z):
        yield y, [(z, member["id"])]
        for child in member["children"]:
            if child["y_sort"]:
                yield from entries(child, y + child["y"], z + child["z"])
            else:
                yield y + child["y"], tree_order(child, z)

    return [item for _, items in sorted(entries(node, 0, z), key=lambda entry: entry[0]) for item in items]


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_random_trees(world, seed):
    """Each pair of sprites shares one pixel, so the picture shows which of every two is on top."""
    rng = np.random.default_rng(seed)
    count = 24
    nodes = [{"id": None, "y": 0, "z": 0, "y_sort": False, "children": []}]
    for number in range(count):
        pixels = block(CLEAR, count, count)
        pixels[number] = pixels[:, number] = (number, 0, 0, 255)
        parent = nodes[rng.integers(len(nodes))]
        y = int(rng.integers(-3, 4))
        node = {
            "y": y,
            "z": int(rng.choice([0, 0, 0, 1, -1])) * (seed % 2),
            "y_sort": rng.random() < 0.5,
            "children": [],
        }
        above = world.global_position(parent["id"])[1] if parent["id"] else 0
        sprite = mf.Sprite(mf.Texture.from_array(pixels), centered=False, offset=(0, -above - y))
        item = mf.CanvasItem(y_sort=node["y_sort"], z_index=node["z"])
        node["id"] = world.spawn(sprite, item, mf.Position((0, y)), parent=parent["id"])
        parent["children"].append(node)
        nodes.append(node)
    entities = [node["id"] for node in nodes[1:]]
    world.add(rng.permutation(entities)[:10], mf.Rotation())  # moves rows
    order = [entity for _, entity in sorted(tree_order(nodes[0]), key=lambda item: item[0])]
    rank = np.array([order.index(entity) for entity in entities])
    numbers = np.arange(count)
    expected = np.where(rank[:, None] > rank, numbers[:, None], numbers)
    assert np.array_equal(mf.render(world, rect=(0, 0, count, count))[..., 0], expected)


def test_y_sort_is_in_the_sorters_own_space(world):
    yard = world.spawn(mf.CanvasItem(y_sort=True), mf.Rotation(np.pi))
    world.spawn(mf.Sprite(plain(RED)), mf.Position((0, 2)), parent=yard)
    world.spawn(mf.Sprite(plain(BLUE)), parent=yard)
    assert pixel(mf.render(world, rect=(0, 0, 1, 1)), 0, 0) == RED


def forest(world, size):
    tiles = mf.TileSet()
    tree = tiles.add_atlas(plain(GREEN, 16, 48), region_size=(16, 48)).create_tile((0, 0), y_sort_origin=3)
    layer = mf.TileMapLayer(tiles, y_sort_origin=1)
    layer.fill_rect((0, 0, size, size), tree)
    return world.spawn(layer, mf.CanvasItem(y_sort=True)), layer, tree


@pytest.mark.parametrize("row", [3, 15])
@pytest.mark.parametrize("as_child", [True, False])
def test_a_character_walks_between_tile_rows(world, row, as_child):
    yard = world.spawn(mf.CanvasItem(y_sort=True))
    entity, layer, tree = forest(world, 0)
    world.set_parent(entity, yard)
    layer.set_cells([(0, row), (1, row + 1)], tree)
    hero = world.spawn(mf.Sprite(plain(RED, 32, 64)), parent=entity if as_child else yard)
    for y, expected in ((11.9, [GREEN, GREEN]), (12, [RED, GREEN]), (27.9, [RED, GREEN]), (28, [RED, RED])):
        world.set(hero, mf.Position((16, 16 * row + y)))
        picture = mf.render(world, rect=(0, 16 * row + 16, 32, 1))
        assert [pixel(picture, 8, 0), pixel(picture, 24, 0)] == expected


def test_a_tiles_z_outranks_later_siblings(world):
    _, layer = level(world, "g#")
    layer.tile_set.get_tile_data(STONE).z_index = 1
    world.spawn(mf.Sprite(plain(RED, 64, 64)))
    picture = mf.render(world, rect=(0, 0, 32, 1))
    assert pixel(picture, 8, 0) == RED
    assert pixel(picture, 24, 0) == BLUE


def test_a_crowd_among_trees_is_one_draw_whatever_the_map():
    stats = []
    for size in (40, 400):
        world = mf.World()
        renderer = mf.Renderer((320, 240))
        entity, _, _ = forest(world, size)
        for seed in range(5):
            world.spawn_batch(
                40, mf.Sprite(noise(seed, 8, 8)), mf.Position(world.rng.uniform(0, 240, (40, 2))), parent=entity
            )
        renderer.render(world)
        stats.append(renderer.stats)
    assert stats[0] == stats[1]
    assert stats[0].draw_calls == 1
    assert stats[0].sprites_drawn == 200


def test_culling_goes_by_what_is_drawn(world):
    renderer = mf.Renderer((32, 32))
    bar = plain(RED, 200, 2)
    world.spawn(mf.Sprite(bar), mf.Position((16, -50)))
    world.spawn(mf.Sprite(bar, offset=(0, 500)), mf.Position((16, 16)))
    world.spawn(mf.Sprite(bar, offset=(0, 500)), mf.Position((16, -490)))
    turning = world.spawn(mf.Sprite(bar), mf.Position((4, -50)), mf.Rotation())
    assert pixel(renderer.render(world), 20, 10) == RED
    assert renderer.stats.sprites_drawn == 1
    world.get(turning, mf.Rotation).angle = np.pi / 2
    assert pixel(renderer.render(world), 4, 30) == RED
    assert renderer.stats.sprites_drawn == 2


def test_only_changed_chunks_in_view_are_uploaded(world):
    _, layer = level(world)
    layer.fill_rect((0, 0, 512, 64), GRASS)
    renderer = mf.Renderer((512, 256))
    camera = world.spawn(mf.Camera(), mf.Position((260, 130)))
    renderer.render(world)
    assert renderer.stats.draw_calls == 1
    assert renderer.stats.chunks_uploaded == 6
    renderer.prepare(world)
    assert renderer.stats.bytes_uploaded == 0
    layer.set_cells([(1, 1), (2, 1), (400, 1)], STONE)
    assert pixel(renderer.render(world), 20, 20) == BLUE
    assert renderer.stats.chunks_uploaded == 1
    uploaded = 6
    for x in [*range(260, 7900, 50), *range(7900, 260, -50)]:
        world.set(camera, mf.Position((x, 130)))
        renderer.prepare(world)
        uploaded += renderer.stats.chunks_uploaded
    assert uploaded == 32 * 2


def test_chunks_come_back_right_after_eviction(world):
    _, layer = level(world, chunk_size=64)
    stripes = np.random.default_rng(0).random(200) < 0.5
    layer.set_block((0, 0), np.where(stripes.repeat(64), GRASS, STONE)[None])
    renderer = mf.Renderer((8, 8))
    camera = world.spawn(mf.Camera())
    for chunk in [*range(200), *range(0, 200, 7)]:
        world.set(camera, mf.Position((1024 * chunk + 500, 8)))
        assert pixel(renderer.render(world), 4, 4) == (GREEN if stripes[chunk] else BLUE)


@pytest.mark.parametrize("seed", range(4))
def test_a_kept_renderer_always_matches_a_new_one(world, seed):
    rng = np.random.default_rng(seed)
    renderer = mf.Renderer((96, 96))
    frames = mf.SpriteFrames()
    frames.add_animation("a", noise(1, 24, 8), [(0, 0, 8, 8), (8, 0, 16, 8)], speed=30)
    ground, layer = level(world, *["g#g/"] * 4, chunk_size=2)
    camera = world.spawn(mf.Camera(), mf.Position((40, 40)))
    things = [ground]

    def spawn(sprite):
        things.append(world.spawn(sprite, mf.Position(rng.integers(0, 64, 2)), parent=rng.choice([None, ground])))

    def some(kind=mf.Position):
        return [thing for thing in things if world.has(thing, kind) and rng.random() < 0.5]

    edits = [
        lambda: spawn(mf.Sprite(noise(rng.integers(99), *rng.integers(4, 200, 2)), hframes=2)),
        lambda: spawn(mf.AnimatedSprite(frames, autoplay="a")),
        lambda: len(things) > 1 and world.despawn(things.pop()),
        lambda: world.set(some(), mf.Position, xy=rng.integers(-20, 60, 2)),
        lambda: world.add(some(), mf.Rotation(np.pi / 2 * rng.integers(4))),
        lambda: world.set(some(mf.Rotation), mf.Rotation(np.pi / 2 * rng.integers(4))),
        lambda: world.set(some(), mf.CanvasItem, y_sort=rng.random() < 0.5),
        lambda: world.set(some(), mf.CanvasItem, z_index=rng.integers(-1, 2)),
        lambda: world.set(some(), mf.CanvasItem, visible=rng.random() < 0.8),
        lambda: world.set(some(), mf.CanvasItem, modulate=rng.random(4)),
        lambda: world.set(some(mf.Sprite), mf.Sprite, frame=rng.integers(2), flip_v=rng.random() < 0.5),
        lambda: world.set(some(mf.AnimatedSprite), mf.AnimatedSprite, offset=rng.integers(-9, 9, 2)),
        lambda: world.set(camera, mf.Position(rng.integers(0, 80, 2) + 5000 * (rng.random() < 0.2))),
        lambda: layer.fill_rect((*rng.integers(-1, 4, 2), 2, 2), [mf.EMPTY, GRASS, STONE][rng.integers(3)]),
        lambda: setattr(layer.tile_set.get_tile_data(STONE), "texture_origin", (0, 4 * rng.integers(2))),
        lambda: setattr(layer, "enabled", rng.random() < 0.8),
        lambda: frames.add_animation(str(rng.random()), noise(3, 5, 5)),
        world.step,
    ]
    for turn in range(150):
        edits[rng.integers(len(edits))]()
        if rng.random() < 0.7:
            assert np.array_equal(renderer.render(world), mf.Renderer((96, 96)).render(world)), turn


def test_two_renderers_share_a_world_and_drawing_changes_nothing(world):
    _, layer = level(world, "g")
    renderers = mf.Renderer((4, 4)), mf.Renderer((8, 8))
    for cell, color in ((GRASS, GREEN), (STONE, BLUE)):
        layer.set_cell((0, 0), cell)
        assert [pixel(renderer.render(world), 0, 0) for renderer in renderers] == [color, color]
    world.step()
    assert world.stats.chunks_rebuilt == 1


def test_a_picture_larger_than_the_adapters_limit_is_tiled(world):
    level(world, "g#" * 300)
    assert np.array_equal(mf.render(world, rect=(0, 0, 9600, 2))[0, ::16, 1], [255, 0] * 300)


def test_a_texture_past_the_limit_is_refused_and_the_renderer_recovers(world):
    renderer = mf.Renderer((4, 4))
    wide = world.spawn(mf.Sprite(plain(RED, 9000, 1)))
    with pytest.raises(mf.AdapterError, match="<Texture 9000x1> is past the adapter's 8192"):
        renderer.render(world)
    world.set(wide, mf.Sprite(plain(RED)))
    assert pixel(renderer.render(world), 0, 0) == RED


def test_textures_that_overflow_a_page_still_share_a_draw(world, monkeypatch):
    monkeypatch.setattr("mainframe_ecs.systems.canvas.pages.MAX_TEXTURE", 256)
    textures = [noise(seed, 200, 200) for seed in range(3)]
    renderer = mf.Renderer((600, 200))
    world.spawn_batch(3, mf.Sprite(textures, centered=False), mf.Position([(0, 0), (200, 0), (400, 0)]))
    assert np.array_equal(renderer.render(world), np.hstack([texture.pixels for texture in textures]))
    assert renderer.stats.draw_calls == 1


def test_no_adapter_is_explained(monkeypatch):
    from mainframe_ecs.systems.gpu import device

    def refuse(**options):
        raise RuntimeError("none")

    monkeypatch.setattr(device.wgpu.gpu, "request_adapter_sync", refuse)
    with pytest.raises(mf.AdapterError, match="mesa-vulkan-drivers"):
        device._latest_device.__wrapped__()
