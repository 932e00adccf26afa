"""A software adapter shows still chunks from pictures of them. A new renderer does not, so it is the reference."""

import numpy as np
import pytest
from kit import GRASS, level, noise

import mainframe_ecs as mf
from mainframe_ecs.systems.gpu.baking import BakedChunks
from mainframe_ecs.systems.gpu.device import shared_device

SIZE = (300, 200)


@pytest.fixture
def bakes(monkeypatch):
    """The number of chunks in each draw that was made from pictures."""
    counts = []
    bake = BakedChunks.bake
    monkeypatch.setattr(shared_device(), "is_software", True)
    monkeypatch.setattr(shared_device(), "target_usage", "RENDER_ATTACHMENT | COPY_DST")
    monkeypatch.setattr(
        BakedChunks, "bake", lambda self, draw, *rest: (counts.append(draw.length), bake(self, draw, *rest))
    )
    return counts


@pytest.fixture
def copies(bakes, monkeypatch):
    """For each draw that might have been a copy, whether it was."""
    answers = []
    copy = BakedChunks.copy
    monkeypatch.setattr(BakedChunks, "copy", lambda *arguments: answers.append(copy(*arguments)) or answers[-1])
    return answers


def patchwork(world, art=16, *, opaque=False):
    pixels = noise(1, 4 * art, art).pixels.copy()
    pixels[:, : 2 * art, 3] = 255 if opaque else pixels[:, : 2 * art, 0]
    tiles = mf.TileSet((16, 16))
    atlas = tiles.add_atlas(mf.Texture.from_array(pixels), region_size=(art, art), display_size=(16, 16))
    cells = [
        cell.rotated(turns)
        for x in range(4)
        for cell in [atlas.create_tile((x, 0)).flipped(h=x % 2)]
        for turns in range(4)
    ]
    layer = mf.TileMapLayer(tiles, chunk_size=8)
    palette = np.array([np.asarray(each) for each in (*cells, mf.EMPTY)])
    layer.set_block((-100, -100), world.rng.choice(palette[:-1] if opaque else palette, (200, 200)))
    return world.spawn(layer), layer, palette


@pytest.mark.parametrize(("art", "zoom"), [(16, 1), (16, 0.73), (8, 3), (12, 1)])
def test_a_flight_with_edits_looks_as_it_does_unbaked(world, bakes, art, zoom):
    entity, layer, palette = patchwork(world, art)
    renderer = mf.Renderer(SIZE)
    camera = world.get(world.spawn(mf.Camera(zoom=zoom)), mf.Position)
    rng = world.rng
    for frame in range(24):
        camera.xy += rng.integers(-20, 60, 2) * (1 if frame < 16 else -2) / zoom
        layer.set_cell(layer.local_to_map(camera.xy), mf.Cell(*rng.choice(palette).item()))
        if frame == 8:
            world.get(entity, mf.CanvasItem).modulate = (1, 0.5, 0.8, 0.7)
        if frame == 12:  # the pages are packed anew
            world.spawn(mf.Sprite(noise(2, 600, 600)), mf.Position((9000, 0)))
        world.step()
        differing = (renderer.render(world) != mf.Renderer(SIZE).render(world)).any(axis=2)
        assert differing.sum() <= (0 if zoom % 1 == 0 else 4)
    assert len(bakes) >= 5


@pytest.mark.parametrize(("art", "zoom", "size"), [(16, 1, SIZE), (16, 1, (301, 199)), (8, 0.5, SIZE), (32, 2, SIZE)])
def test_an_opaque_layer_at_its_own_size_is_copied_and_looks_the_same(world, copies, art, zoom, size):
    entity, layer, palette = patchwork(world, art, opaque=True)
    renderer = mf.Renderer(size)
    camera = world.get(world.spawn(mf.Camera(zoom=zoom)), mf.Position)
    rng = world.rng
    world.set(entity, mf.Position((3.25, -40)))
    world.spawn(mf.Sprite(noise(3, 50, 50)))
    for fraction in np.array([0, 125, 127, 128, 129, 131, *rng.integers(128, size=14) * 2 + 1]) / 256:  # 126 is a tie
        camera.xy = (rng.integers(-150, 150, 2) + np.array([fraction + 0.25 * zoom, fraction])) / zoom
        layer.set_cell(layer.local_to_map(camera.xy), mf.Cell(*rng.choice(palette[:-1]).item()))
        assert np.array_equal(renderer.render(world), mf.Renderer(size).render(world))
    assert sum(copies) >= 12


@pytest.mark.parametrize(
    "change",
    [mf.CanvasItem(modulate=(1, 0.5, 1)), mf.Scale((-1, 1)), mf.Scale((1, 2)), mf.Rotation(np.pi)],
    ids=lambda each: type(each).__name__,
)
def test_a_tinted_or_transformed_layer_is_not_copied(world, copies, change):
    entity, *_ = patchwork(world, opaque=True)
    renderer = mf.Renderer(SIZE)
    world.add(entity, change)
    renderer.draw(world)
    assert np.array_equal(renderer.render(world), mf.Renderer(SIZE).render(world))
    assert copies == [False]


def test_what_an_opaque_layer_covers_is_not_drawn(world):
    patchwork(world)
    world.spawn(mf.Sprite(noise(3, 50, 50)), mf.Position((60, 60)))
    _, cover, _ = patchwork(world, opaque=True)
    renderer = mf.Renderer(SIZE)
    covered = renderer.render(world)
    calls = renderer.stats.draw_calls
    chunks = renderer.stats.chunks_drawn
    cover.erase_cell((3, 3))
    changed = (renderer.render(world) != covered).any(axis=2)
    assert calls == 1
    assert renderer.stats.draw_calls == 3
    assert renderer.stats.chunks_drawn == 2 * chunks
    assert changed[48:64, 48:64].sum() == changed.sum() == 256


def test_only_what_stays_still_is_baked(world, bakes):
    _, layer, palette = patchwork(world)
    renderer = mf.Renderer(SIZE)
    for _ in range(3):
        layer.set_block((0, 0), world.rng.choice(palette, (20, 20)))
        renderer.draw(world)
    assert not bakes
    renderer.draw(world)
    assert bakes == [renderer.stats.chunks_drawn]


def test_the_last_frame_never_shows_past_the_edge_of_an_opaque_layer(world, bakes):
    """A frame that an opaque layer fills is not cleared first."""
    entity, layer = level(world)
    layer.fill_rect((0, 0, 32, 32), GRASS)
    camera = world.get(world.spawn(mf.Camera()), mf.Position)
    renderer = mf.Renderer(SIZE)
    for camera.xy, clear in (((256, 256), 0), ((149, 256), 200), ((256, 256), 0), ((256, 413), 300)):
        assert (renderer.render(world)[..., 3] == 0).sum() == clear
    camera.xy = 256, 256
    renderer.draw(world)
    world.add(entity, mf.Clip((0, 0, 256, 512)))
    assert (renderer.render(world)[..., 3] == 0).sum() == 150 * 200
