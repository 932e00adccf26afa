import itertools
import tracemalloc

import numpy as np
import pytest
from scenes import SCREEN, add_layer, arcade_layer, arcade_textures, as_cells, layered_world, numbers, scroll_path

import mainframe_ecs as mf
from mainframe_ecs.systems.gpu.device import shared_device

# Every cell differs from the map before, so neither side can skip any.
MAPS = [(numbers(256) + shift) % 8 for shift in (1, 2)]


def whole_map_in_view(size=256):
    world = mf.World()
    renderer = mf.Renderer(SCREEN)
    world.spawn(mf.Camera(zoom=64 / size), mf.Position((8 * size, 8 * size)))
    return world, add_layer(world, size), renderer


def numbers_in(sprites, textures):
    return np.reshape([textures.index(sprite.texture) for sprite in sprites], (256, 256))


class Replacement:
    """Two ways to replace a whole map: through the engine, and by a bare copy and upload."""

    def __init__(self, size):
        self.world, self.layer, self.renderer = whole_map_in_view(size)
        self.kept = mf.cells((size, size))
        self.device = shared_device()
        self.buffer = self.device.gpu.create_buffer(size=self.kept.nbytes, usage="STORAGE | COPY_DST")
        blocks = [as_cells((numbers(size) + shift) % 8) for shift in (1, 2)]
        self.blocks = itertools.cycle(blocks)
        self.bare_blocks = itertools.cycle(blocks)

    def ours(self):
        self.layer.set_block((0, 0), next(self.blocks))
        self.world.step()
        self.renderer.prepare(self.world)

    def bare(self):
        np.copyto(self.kept.view(np.uint64), next(self.bare_blocks).view(np.uint64))
        self.device.queue.write_buffer(self.buffer, 0, self.kept.view(np.uint8))
        self.device.queue.submit([])

    def check(self):
        assert self.world.stats.chunks_rebuilt == self.kept.size // 256
        assert self.renderer.stats.chunks_uploaded == self.kept.size // 256
        assert np.array_equal(self.layer.get_block((0, 0, *self.kept.shape)), self.kept)


def test_replace(race, arcade_window):
    maps = Replacement(256)
    textures = arcade_textures()
    sprites = arcade_layer(256, textures)
    their_blocks = itertools.cycle([[textures[number] for number in each.ravel()] for each in MAPS])

    def arcade():
        for sprite, texture in zip(sprites, next(their_blocks), strict=True):
            sprite.texture = texture
        sprites.write_sprite_buffers_to_gpu()

    race({"replace": (maps.ours, 30), "replace bare": (maps.bare, 30), "replace arcade": (arcade, 1)}, rounds=12)
    maps.check()
    assert np.array_equal(maps.kept["atlas_x"], numbers_in(sprites, textures))


def test_replace_a_large_map(race):
    maps = Replacement(2048)
    race({"replace large": (maps.ours, 4), "replace large bare": (maps.bare, 4)}, rounds=8)
    maps.check()


def test_scattered_edits(race, arcade_window):
    """Each side has the edits in the form that suits it, and each edit changes its cell."""
    places = np.random.default_rng(0).choice(256 * 256, 1000, replace=False)
    coords = np.column_stack([places % 256, places // 256])
    edits = [each.ravel()[places] for each in MAPS]
    world, layer, renderer = whole_map_in_view()
    world_2, layer_2, renderer_2 = whole_map_in_view()
    sprites = arcade_layer(256, textures := arcade_textures())
    arrays = itertools.cycle([as_cells(each) for each in edits])
    pairs = itertools.cycle(
        [
            [(tuple(at), mf.Cell(0, n, 0)) for at, n in zip(coords.tolist(), each.tolist(), strict=True)]
            for each in edits
        ]
    )
    their_pairs = itertools.cycle(
        [[(at, textures[n]) for at, n in zip(places.tolist(), each, strict=True)] for each in edits]
    )

    def together():
        layer.set_cells(coords, next(arrays))
        world.step()
        renderer.prepare(world)

    def singly():
        for at, cell in next(pairs):
            layer_2.set_cell(at, cell)
        world_2.step()
        renderer_2.prepare(world_2)

    def arcade():
        for at, texture in next(their_pairs):
            sprites[at].texture = texture
        sprites.write_sprite_buffers_to_gpu()

    race({"scatter": (together, 20), "scatter singly": (singly, 10), "scatter arcade": (arcade, 10)}, rounds=20)
    touched = len(np.unique(coords // 16, axis=0))
    for each, drawn in ((layer, renderer), (layer_2, renderer_2)):
        assert np.array_equal(each.get_block((0, 0, 256, 256))["atlas_x"], numbers_in(sprites, textures))
        assert drawn.stats.chunks_uploaded >= touched


@pytest.mark.parametrize("size", [64, 4096])
def test_edit_one_cell(measure, size):
    world = mf.World()
    renderer = mf.Renderer((1024, 1024))
    layer = add_layer(world, size)
    cells = itertools.cycle([mf.Cell(0, 1, 0), mf.Cell(0, 2, 0)])

    def work():
        layer.set_cell((20, 20), next(cells))
        world.step()
        renderer.prepare(world)

    measure(f"edit {size}", work, rounds=2000)
    assert world.stats.chunks_rebuilt == renderer.stats.chunks_uploaded == 1


@pytest.mark.parametrize("size", [256, 4096])
def test_scroll(measure, size):
    world, camera = layered_world(size, 3)
    renderer = mf.Renderer(SCREEN)
    path = scroll_path()
    uploads = []

    def work():
        for camera.xy in path:
            world.step()
            renderer.prepare(world)
            uploads.append(renderer.stats.chunks_uploaded)

    measure(f"scroll {size}", work, rounds=15, per=len(path))
    chunks_seen = {
        (x, y)
        for px, py in path
        for x in range((px - 960) // 256, (px + 960) // 256 + 1)
        for y in range((py - 540) // 256, (py + 540) // 256 + 1)
    }
    assert sum(uploads) == 3 * len(chunks_seen)


def test_memory(record):
    world = mf.World()
    tracemalloc.start()
    layer = add_layer(world, 4096)
    world.step()
    record("bytes a cell", tracemalloc.get_traced_memory()[0] / 4096**2)
    tracemalloc.stop()
    assert layer.get_used_rect() == (0, 0, 4096, 4096)
