"""Loading maps, and saving games."""

import base64
import os
import pickle
import tracemalloc
import zlib
from dataclasses import dataclass

import numpy as np
import pytest
from kit import flipbook, noise

import mainframe_ecs as mf

SIDES = {1: 1024, 10: 3238}


@pytest.fixture(scope="module", params=["zlib", "csv"])
def maps(request, tmp_path_factory):
    """For each size, a map of three layers of 256 random tiles, and its last layer's numbers."""
    folder, found = tmp_path_factory.mktemp("maps"), {}
    mf.save(noise(0, 256, 256), folder / "art.png")
    for scale, side in SIDES.items():
        size, layers = f'width="{side}" height="{side}"', ""
        for seed in range(3):
            gids = np.random.default_rng(seed).integers(1, 257, (side, side)).astype("<u4")
            if request.param == "csv":
                data = 'encoding="csv">\n' + ",\n".join(",".join(map(str, row)) for row in gids.tolist())
            else:
                data = 'encoding="base64" compression="zlib">' + base64.b64encode(zlib.compress(gids, 1)).decode()
            layers += f'<layer name="{seed}" {size}><data {data}</data></layer>'
        tile = 'tilewidth="16" tileheight="16"'
        tiles = f'<tileset firstgid="1" name="a" {tile}><image source="art.png" width="256" height="256"/></tileset>'
        found[scale] = folder / f"{scale}.tmx", gids
        found[scale][0].write_text(f'<map version="1.8" orientation="orthogonal" {size} {tile}>{tiles}{layers}</map>')
    return request.param, found


def opened(path):
    world = mf.World()
    world.instantiate(mf.load(path))
    return world


@pytest.mark.parametrize("scale", SIDES)
def test_load(measure, record, maps, scale):
    path, gids = maps[1][scale]
    measure(f"load {maps[0]} {scale}", lambda: opened(path), rounds=7 if scale == 1 else 5, warmup=1)
    started = os.times().user
    for _ in range(repeats := 20 // scale):
        world = opened(path)
    record(f"load {maps[0]} {scale} own", (os.times().user - started) / repeats)
    cells = world.get(world.find("2"), mf.TileMapLayer).get_block((0, 0, *gids.shape))
    assert np.array_equal(cells["atlas_y"] * 16 + cells["atlas_x"] + 1, gids)


def test_load_in_pytmx(measure, maps):
    import pytmx

    (path, gids), loaded = maps[1][1], []
    measure(f"load {maps[0]} pytmx", lambda: loaded.append(pytmx.TiledMap(str(path))), rounds=2, warmup=0)
    assert [loaded[0].tiledgidmap[each] for each in loaded[0].layers[2].data[-1]] == gids[-1].tolist()


def test_memory_while_loading(record, maps):
    peaks = []
    for path, _ in maps[1].values():
        tracemalloc.start()
        assert opened(path).stats.chunks
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    record(f"load {maps[0]} growth", peaks[1] / peaks[0])


@dataclass
class Bird:
    x: float
    y: float
    frame: int
    progress: float


def test_save_and_load_a_game(measure, tmp_path):
    world, rng = mf.World(), np.random.default_rng(0)
    sprites = mf.AnimatedSprite(
        flipbook(), autoplay="a", frame=rng.integers(3, size=100_000), frame_progress=rng.random(100_000)
    )
    birds = world.spawn_batch(100_000, sprites, mf.Position(places := rng.random((100_000, 2))))

    def save_and_load():
        mf.save(world.snapshot(), tmp_path / "game.mscene")
        world.restore(mf.load(tmp_path / "game.mscene"))

    measure("save game", save_and_load, rounds=3, warmup=1)
    assert np.array_equal(world.get(birds, mf.Position).xy, places)


def test_pickle_a_game(measure):
    birds = [Bird(x, y, 1, progress) for x, y, progress in np.random.default_rng(0).random((100_000, 3)).tolist()]
    measure("pickle", lambda: pickle.loads(pickle.dumps(birds)), rounds=3, warmup=1)
    assert pickle.loads(pickle.dumps(birds)) == birds
