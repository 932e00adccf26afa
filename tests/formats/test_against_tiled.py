"""Tiled's own rasterizer draws random maps for us to read, and the maps that we write."""

import itertools
import os
import shutil
import subprocess
from xml.etree import ElementTree

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import difference, noise, opened, tile_set

import mainframe_ecs as mf

needs_tiled = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")


def compared(world, path):
    """Its picture covers the map, and as much more as layers are offset."""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = ["tmxrasterizer", "--no-smoothing", path, path.with_suffix(".png")]
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=60)
    theirs = imageio.imread(path.with_suffix(".png"), mode="RGBA")
    root = ElementTree.parse(path).getroot()
    corner = [
        np.floor(min(0, *(float(each.get(f"offset{axis}", 0)) for each in root)))
        + int(root.get(f"tile{side}")) * min((int(each.get(axis)) for each in root.iter("chunk")), default=0)
        for axis, side in (("x", "width"), ("y", "height"))
    ]
    wrong = difference(mf.render(world, rect=(*corner, *theirs.shape[1::-1])), theirs) > 4
    assert np.count_nonzero(theirs[..., 3]) > 500
    assert not np.count_nonzero(wrong)


@needs_tiled
@pytest.mark.parametrize("seed", range(32))
def test_random_maps(seed, tmp_path):
    rng = np.random.default_rng(seed)
    orientation = ("orthogonal", "isometric", "staggered", "hexagonal")[seed % 4]
    width, height = rng.integers(8, 17, 2)
    across, down = rng.integers(8, 25, 2)
    margin, spacing = rng.integers(3, size=2)
    if orientation == "isometric":  # with odd sizes, or an odd side, Tiled's own rounding drifts
        width, height = width & ~1, height & ~1
    imageio.imwrite(tmp_path / "art.png", noise(seed, 60, 60).pixels)
    gids = rng.integers(0, 5, 42) | rng.integers(0, 4 if orientation == "hexagonal" else 8, 42) << (
        30 if orientation == "hexagonal" else 29
    )
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    x, y = rng.integers(-9, 9, 2)
    (path := tmp_path / "map.tmx").write_text(
        f"""
        <map orientation="{orientation}" width="7" height="6" tilewidth="{width}" tileheight="{height}"
          renderorder="{rng.choice(["right", "left"])}-{rng.choice(["down", "up"])}"
          hexsidelength="{rng.integers(4) * 2}"
          staggeraxis="{rng.choice(["x", "y"])}" staggerindex="{rng.choice(["odd", "even"])}">
         <tileset firstgid="1" tilewidth="{across}" tileheight="{down}" margin="{margin}" spacing="{spacing}">
          <tileoffset x="{rng.integers(-3, 4)}" y="{rng.integers(-3, 4)}"/><image source="art.png"/></tileset>
         <layer width="7" height="6">{data}</layer>
         <layer width="7" height="6" offsetx="{x}" offsety="{y}" opacity="0.5" tintcolor="#ff8040">{data}</layer>
        </map>""".strip()
    )
    compared(opened(path), path)


@needs_tiled
@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
@pytest.mark.parametrize("alignment", ["unspecified", "topleft", "center", "right"])
def test_tile_objects(orientation, alignment, tmp_path):
    imageio.imwrite(tmp_path / "art.png", noise(1, 12, 8).pixels)
    looks = itertools.product((1, 0x80000001, 0x40000001), ((12, 8, 0), (24, 24, 0), (12, 8, 90)))
    objects = "".join(
        f'<object gid="{gid}" x="{40 + at % 3 * 44}" y="{40 + at // 3 * 44}" '
        f'width="{w}" height="{h}" rotation="{turn}"/>'
        for at, (gid, (w, h, turn)) in enumerate(looks)
    )
    (path := tmp_path / "map.tmx").write_text(
        f'<map orientation="{orientation}" width="10" height="10" tilewidth="32" tileheight="16">'
        f'<tileset firstgid="1" tilewidth="12" tileheight="8" objectalignment="{alignment}"><image source="art.png"/>'
        f"</tileset><objectgroup>{objects}</objectgroup></map>"
    )
    compared(world := opened(path), path)
    mf.save(world, tmp_path / "again.tmx")
    assert np.array_equal(*(mf.render(each, rect=(0, 0, 320, 160)) for each in (world, opened(tmp_path / "again.tmx"))))


def awkward_world(shape, layout, axis, corner):
    """Tiles that Tiled has no words for, among plain ones."""
    tiles = mf.TileSet((16, 12), tile_shape=shape, tile_layout=layout, tile_offset_axis=axis, hex_side_length=4)
    rng = np.random.default_rng(1)
    atlas = tiles.add_atlas(noise(2, 64, 48))
    images = tiles.add_images([noise(3, 10, 20)], align="bottom_left")
    odd = tiles.add_atlas(noise(4, 40, 40), margins=(1, 2), region_size=(8, 6), display_size=(16, 12))
    cells = [atlas.create_tile((0, 0)), atlas.create_tile((1, 0), texture_origin=(2, 3)), *images.tiles]
    cells += [atlas.create_alternative((0, 0), flip_v=True, modulate=(1, 0.5, 0)), odd.create_tile((0, 0), span=(1, 2))]
    layer = mf.TileMapLayer(tiles)
    world = mf.World()
    layer.scatter(
        layer.get_rectangle((*corner, 5, 5)),
        [e for cell in cells for e in (cell, cell.rotated(), cell.flipped(h=True))],
        rng=rng,
    )
    layer.set_cell_color(np.add(corner, 2), (0, 1, 1))
    layer.set_cell_visible(np.add(corner, 3), False)
    world.spawn(layer, mf.Position((6, 4)), name="Ground")
    return world


@needs_tiled
@pytest.mark.parametrize(
    ("shape", "layout", "axis", "corner"),
    [
        (0, 0, 0, (2, 2)),
        (0, 0, 0, (-20, -3)),
        (1, 5, 0, (1, 1)),
        (1, 2, 1, (1, 1)),
        (2, 0, 0, (1, 1)),
        (3, 1, 1, (1, 1)),
        (3, 2, 0, (1, 1)),
    ],
)
def test_tiled_draws_an_export_as_we_do(shape, layout, axis, corner, tmp_path):
    mf.save(world := awkward_world(shape, layout, axis, corner), tmp_path / "map.tmx")
    compared(world, tmp_path / "map.tmx")
    pictures = (mf.render(each, rect=(-400, -100, 800, 400)) for each in (world, opened(tmp_path / "map.tmx")))
    assert difference(*pictures).max() <= 1


def test_an_export_keeps_what_a_game_reads(files):
    before = opened(files / "tiled/hall.tmx")
    mf.save(before, files / "out.tmx")
    after = opened(files / "out.tmx")
    for name in ("Lever", "Chest", "Pond", "Fence", "Sign"):
        old, new = (world.get(world.find(name), mf.MapObject) for world in (before, after))
        assert new.class_name == old.class_name
        assert new.properties == old.properties
        assert new.form == old.form
        assert new.rect == old.rect
        assert np.allclose(*(world.global_transform(world.find(name)) for world in (before, after)))
    old, new = (world.get(world.find("Café"), mf.TileMapLayer) for world in (before, after))
    for cell in old.tile_set.sources[0].tiles:
        was = old.tile_set.get_tile_data(cell)
        now = new.tile_set.get_tile_data(cell)
        assert now.collision == was.collision
        assert now.terrain == was.terrain
        assert now.probability == was.probability
        assert dict(now.custom) == dict(was.custom)
    assert new.tile_set.sources[0].get_animation((0, 0)) == old.tile_set.sources[0].get_animation((0, 0))
    assert np.array_equal(*(mf.render(world, rect=(0, 0, 26, 18)) for world in (before, after)))


def test_an_export_says_what_it_leaves_out(world, tmp_path):
    world.spawn(mf.TileMapLayer(tile_set()))
    world.spawn(mf.TileMapLayer(mf.TileSet((8, 8))), name="Fine")
    world.spawn(mf.RigidBody())
    with pytest.warns(mf.FileWarning, match="the layer 'Fine', since a Tiled map has one grid.*RigidBody components"):
        mf.save(world, tmp_path / "map.tmx")
