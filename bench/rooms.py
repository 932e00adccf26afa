"""A world of rooms that share one large tile set. Run with its folder, it prints how long loading takes."""

import gc
import json
import sys
import time
from pathlib import Path

import numpy as np

import mainframe_ecs as mf

ROOMS = 17
COLUMNS, ROWS = 120, 100  # of the shared tile set
WIDTH, HEIGHT = 40, 30  # of a room


def write_world(folder):
    """One tile in twenty has a shape and a property. Each room has a small tile set of its own too."""
    rng = np.random.default_rng(0)
    colors = rng.integers(256, size=(ROWS * 4, COLUMNS * 4, 3), dtype=np.uint8) & 0xE0
    mf.save(mf.Texture(colors.repeat(4, axis=0).repeat(4, axis=1)), folder / "shared.png")
    mf.save(mf.Texture(colors[:32, :32]), folder / "props.png")
    size = 'tilewidth="16" tileheight="16"'
    tiles = "".join(
        f'<tile id="{number}"><properties><property name="depth" type="int" value="{number % 7}"/></properties>'
        f'<objectgroup><object x="0" y="{number % 3}" width="16" height="{4 + number % 11}"/></objectgroup></tile>'
        for number in range(0, COLUMNS * ROWS, 20)
    )
    (folder / "shared.tsx").write_text(f'<tileset {size}><image source="shared.png"/>{tiles}</tileset>')
    for room in range(ROOMS):
        sets = '<tileset firstgid="1" source="shared.tsx"/>'
        sets += f'<tileset firstgid="20000" name="Props {room}" {size}><image source="props.png"/></tileset>'
        layers = ""
        for name in ("Floor", "Walls", "Trim"):
            numbers = ",".join(map(str, rng.integers(COLUMNS * ROWS, size=WIDTH * HEIGHT) + 1))
            layers += f'<layer name="{name}"><data encoding="csv">{numbers}</data></layer>'
        (folder / f"{room}.tmx").write_text(f'<map width="{WIDTH}" height="{HEIGHT}" {size}>{sets}{layers}</map>')
    maps = [{"fileName": f"{room}.tmx", "x": room * WIDTH * 16} for room in range(ROOMS)]
    (folder / "all.world").write_text(json.dumps({"type": "world", "maps": maps}))


def seconds_for(path, rooms):
    """Return the time to load and instantiate, and that with the first tick."""
    gc.collect()
    world = mf.World()
    start = time.process_time()
    world.instantiate(mf.load(path))
    loaded = time.process_time()
    world.step()
    stepped = time.process_time()
    assert sum(len(layer.get_used_cells()) for _, layer in world.objects(mf.TileMapLayer)) == rooms * 3 * WIDTH * HEIGHT
    return loaded - start, stepped - start


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    seconds_for(folder / "0.tmx", 1)  # so that imports are not timed
    found = dict(zip(("room", "room tick"), seconds_for(folder / "0.tmx", 1), strict=True))
    if "--world" in sys.argv:
        found |= zip(("rooms", "rooms tick"), seconds_for(folder / "all.world", ROOMS), strict=True)
    print(json.dumps(found))
