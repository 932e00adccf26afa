"""Loading maps, and saving games."""

import base64
import pickle
import tracemalloc
import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from kit import flipbook, noise

import mainframe_ecs as mf

SIDES = {1: 1024, 10: 3238}


@pytest.fixture(scope="module", params=["zlib", "csv"])
def maps(request, tmp_path_factory):
    """For each size (for CSV, the smaller), a map of three layers of 256 random tiles, and its last layer's numbers."""
    folder = tmp_path_factory.mktemp("maps")
    found = {}
    mf.save(noise(0, 256, 256), folder / "art.png")
    for scale, side in SIDES.items():
        if scale > 1 and request.param == "csv":
            continue
        size = f'width="{side}" height="{side}"'
        layers = ""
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


def test_load(race, maps):
    encoding, sizes = maps
    race({f"load {encoding} {scale}": (partial(opened, path), 1) for scale, (path, _) in sizes.items()}, rounds=5)
    for path, gids in sizes.values():
        world = opened(path)
        cells = world.get(world.find("2"), mf.TileMapLayer).get_block((0, 0, *gids.shape))
        assert np.array_equal(cells["atlas_y"] * 16 + cells["atlas_x"] + 1, gids)


def test_load_in_pytmx(measure, maps):
    import pytmx

    path, gids = maps[1][1]
    loaded = []
    measure(f"load {maps[0]} pytmx", lambda: loaded.append(pytmx.TiledMap(str(path))), rounds=1, warmup=0)
    assert [loaded[0].tiledgidmap[each] for each in loaded[0].layers[2].data[-1]] == gids[-1].tolist()


@pytest.mark.parametrize("maps", ["zlib"], indirect=True)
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
    name: str | None = None


@pytest.mark.parametrize(("name", "count"), [("save batch", 100_000), ("save named", 2000)])
def test_save_and_load_a_game(race, tmp_path, name, count):
    """Like sprites are saved as one node of arrays. One that has a name is a node of its own."""
    world = mf.World()
    rng = np.random.default_rng(0)
    places = rng.random((count, 2))
    frames = rng.integers(3, size=count)
    progress = rng.random(count)
    sprites = mf.AnimatedSprite(flipbook(), autoplay="a", frame=frames, frame_progress=progress)
    birds = world.spawn_batch(count, sprites, mf.Position(places))
    objects = [Bird(*row) for row in zip(*places.T.tolist(), frames.tolist(), progress.tolist(), strict=True)]
    if name == "save named":
        for number, bird in enumerate(birds.tolist()):
            objects[number].name = f"Bird {number}"
            world.set_name(bird, objects[number].name)

    def ours():
        mf.save(world.snapshot(), tmp_path / "game.mscene")
        world.restore(mf.load(tmp_path / "game.mscene"))

    def theirs():
        (tmp_path / "game.pickle").write_bytes(pickle.dumps(objects))
        return pickle.loads((tmp_path / "game.pickle").read_bytes())

    race({name: (ours, 1), f"{name} pickle": (theirs, 1)}, rounds=3)
    assert np.array_equal(world.get(birds, mf.Position).xy, places)
    assert theirs() == objects
