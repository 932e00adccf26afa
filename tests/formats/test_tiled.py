import base64
import gzip
import json
import shutil
import sys
import zlib
from dataclasses import dataclass

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import BLUE, CLEAR, RED, SHEET, block, opened, pixel, xy

import mainframe_ecs as mf

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GIDS = np.array([1, 2, 0, 0x80000001, 0x60000002, 0x10000001], "<u4")
CSV = f'<data encoding="csv">{",".join(map(str, GIDS))}</data>'
ATLAS = '<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="art/sheet.png"/>{}</tileset>'
FIRST, SECOND = SHEET[:8, :8], SHEET[:8, 8:16]


def packed(compression, compress):
    return f'<data encoding="base64" {compression}>\n {base64.b64encode(compress(GIDS.tobytes())).decode()}\n</data>'


@pytest.fixture
def tmx(files):
    def write(data=CSV, *, tile_set=None, after="", options=""):
        layer = f'<layer name="Ground" width="3" height="2">{data}</layer>'
        body = f"{tile_set or ATLAS.format('')}{layer}{after}"
        path = files / "tiled/map.tmx"
        path.write_text(f'<map width="3" height="2" tilewidth="8" tileheight="8" {options}>{body}</map>')
        return path

    return write


def ground(path):
    return mf.load(path).find("Ground").get(mf.TileMapLayer)


@pytest.mark.parametrize(
    "data",
    [
        CSV,
        packed("", bytes),
        packed('compression="zlib"', zlib.compress),
        packed('compression="gzip"', gzip.compress),
        packed('compression="zstd"', zstd.compress),
        "<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS) + "</data>",
    ],
)
def test_every_encoding_gives_the_same_picture(tmx, data):
    rows = [FIRST, SECOND, block(CLEAR, 8, 8)], [FIRST[:, ::-1], np.rot90(SECOND), FIRST]
    assert np.array_equal(mf.render(opened(tmx(data)), rect=(0, 0, 24, 16)), np.vstack(list(map(np.hstack, rows))))


@pytest.mark.parametrize("compress", [None, bytes, zlib.compress, zstd.compress])
def test_a_layer_long_enough_to_be_read_in_pieces(tmx, compress):
    rng = np.random.default_rng(3)
    gids = (rng.integers(0, 9, (500, 400)) | rng.integers(0, 4, (500, 400)) << 30).astype("<u4")
    data = 'encoding="csv">\n' + ",\r\n".join(",".join(map(str, row)) for row in gids.tolist())
    if compress:
        name = {bytes: "", zlib.compress: "zlib", zstd.compress: "zstd"}[compress]
        data = f'encoding="base64" compression="{name}">\n{base64.encodebytes(compress(gids.tobytes())).decode()}'
    (path := tmx(f"<data {data}</data>")).write_text(path.read_text().replace('"3" height="2"', '"400" height="500"'))
    cells = ground(path).get_block((0, 0, 400, 500))
    used = gids & 15 > 0
    assert np.array_equal(cells["source"] == 0, used)
    assert np.array_equal((cells["atlas_y"] * 4 + cells["atlas_x"] + 1)[used], gids[used] & 15)
    assert np.array_equal(cells["alternative"][used] >> 12, (gids >> 31 | gids >> 29 & 2)[used])


def test_an_infinite_map_with_its_tile_set_in_another_folder(tmx):
    chunks = "".join(f'<chunk x="{x}" y="{y}" width="2" height="1">1,2</chunk>' for x, y in ((-16, -16), (16, 0)))
    link = '<tileset firstgid="1" source="art/tiles.tsx"/>'
    layer = ground(tmx(f'<data encoding="csv">{chunks}</data>', tile_set=link, options='infinite="1"'))
    assert layer.get_used_cells().tolist() == [[-16, -16], [-15, -16], [16, 0], [17, 0]]


def test_a_map_is_simulated_with_its_collision_properties_and_animation(files):
    world = opened(files / "tiled/hall.tmx")
    layer = world.get(world.find("Café"), mf.TileMapLayer)
    ball = world.spawn(mf.Position((4, -20)), mf.RigidBody(), mf.Collider(mf.Circle(2)))
    world.step(60)
    assert xy(world, ball) == pytest.approx((4, 0), abs=0.3)
    lava = layer.get_cell_tile_data((0, 0))
    assert dict(lava.custom) == {"heat": 3, "glow": (1, 0, 0, 128 / 255), "class": "Lava", "locked": False}
    assert lava.probability == 0.5
    assert np.array_equal(mf.render(world, rect=(0, 0, 8, 8)), SECOND)


def test_wang_sets_paint_as_terrains(files):
    layer = mf.TileMapLayer(mf.load(files / "tiled/art/tiles.tsx"))
    layer.set_cells_terrain_connect([(0, 0), (1, 0), (2, 0)], 0, "Road")
    assert layer.get_block((0, 0, 3, 1))["atlas_x"].tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    "terrains",
    [
        '<terraintypes><terrain name="Sand"/><terrain name="Rock"/></terraintypes><tile id="0" terrain="0,1,,0"/>',
        '<wangsets><wangset><wangcornercolor name="Sand"/><wangcornercolor name="Rock"/>'
        '<wangtile tileid="0" wangid="0x10001020"/></wangset></wangsets>',
        '<wangsets><wangset type="corner"><wangcolor name="Sand"/><wangcolor name="Rock"/>'
        '<wangtile tileid="0" wangid="0,2,0,1,0,0,0,1"/></wangset></wangsets>',
    ],
)
def test_each_generation_of_terrains(tmx, terrains):
    layer = ground(tmx(tile_set=ATLAS.format(terrains)))
    bits = {bit.name: terrain for bit, terrain in layer.get_cell_tile_data((0, 0)).terrain.peering_bits.items()}
    assert bits == {"TOP_LEFT_CORNER": 0, "TOP_RIGHT_CORNER": 1, "BOTTOM_LEFT_CORNER": -1, "BOTTOM_RIGHT_CORNER": 0}
    assert layer.tile_set.terrain_sets[0].terrains == ("Sand", "Rock")


def test_objects_have_their_outlines_and_typed_properties(files):
    world = opened(files / "tiled/hall.tmx")
    lever, chest, pond, fence = (world.find(name) for name in ("Lever", "Chest", "Pond", "Fence"))
    properties = {"opens": chest, "delay": 0.5, "story": "two\nlines", "spring": {"force": 9}}
    assert world.get(lever, mf.MapObject) == mf.MapObject("Switch", properties, form="point", id=1)
    inherited = {"locked": True, "Gold Coins": 50, "note": "plain"}
    assert world.get(chest, mf.MapObject) == mf.MapObject("Chest", inherited, form="tile", rect=(0, -8, 8, 8), id=2)
    assert np.array_equal(mf.render(world, rect=(16, 9, 8, 7)), SHEET[9:, 24:])
    assert world.get(pond, mf.MapObject).shapes == [mf.Circle(3, offset=(3, 3))]
    assert world.to_global(fence, world.get(fence, mf.MapObject).shapes[1].end) == pytest.approx((4, 4))
    (words,) = world.children(world.find("Sign"))
    assert world.get(words, mf.Text).text == "Hi"
    assert xy(world, words) == (12, 0)
    assert world.get(world.find("hall"), mf.MapObject).properties == {"music": files / "tiled/art/theme.ogg"}


def test_classes_become_a_games_components(files):
    class Loot(mf.Component):
        gold_coins: int
        locked: bool

    @dataclass
    class Wiring:
        opens: mf.Entity
        delay: float = 0

    def solid(thing):
        return [mf.Collider(thing.shapes), mf.CanvasItem(z_index=3)]

    scene = mf.load(files / "tiled/hall.tmx", classes={"Chest": [Loot, solid], "Switch": Wiring})
    world = mf.World()
    for root in (world.instantiate(scene), world.instantiate(scene)):
        chest = world.find("Chest", under=root)
        assert world.get(world.find("Lever", under=root), Wiring) == Wiring(chest, 0.5)
        assert world.get(chest, Loot).gold_coins == 50
        assert world.get(chest, mf.CanvasItem).z_index == 3
        assert chest in world.physics.intersect_point((20, 12))
    with pytest.raises(mf.FormatError, match=r"hall\.tmx, at the Chest 'Chest': it has no property 'key'"):
        mf.load(files / "tiled/hall.tmx", classes={"Chest": lambda thing: thing.properties["key"]})


def test_a_world_places_listed_and_matching_maps_with_one_tile_set(files):
    shutil.copy(files / "tiled/annex_0_1.tmj", files / "tiled/annex_-2_0.tmj")
    scene = mf.load(files / "tiled/town.world")
    places = {each.name: each.get(mf.Position).xy.tolist() for each in scene.children}
    assert places == {"hall": [-24, 0], "annex_-2_0": [-48, 0], "annex_0_1": [0, 16]}
    assert scene.get(mf.MapObject).rect == (-48, 0, 72, 32)
    assert scene.find("Floor").get(mf.TileMapLayer).tile_set is scene.find("Café").get(mf.TileMapLayer).tile_set
    assert scene.find("annex_0_1").get(mf.MapObject).properties == {"wind": {"speed": 2.5}}
    assert scene.find("Ramp").get(mf.MapObject).points == ((0, 0), (8, 0), (8, -8))


def test_json_from_before_properties_were_a_list(files):
    tiles = {
        "firstgid": 1,
        "tilewidth": 8,
        "tileheight": 8,
        "image": "art/sheet.png",
        "tileproperties": {"0": {"a": 2}},
    }
    layer = {"type": "tilelayer", "name": "Ground", "data": [1], "properties": {"deep": "yes"}}
    size = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    (path := files / "tiled/old.json").write_text(json.dumps(size | {"tilesets": [tiles], "layers": [layer]}))
    assert ground(path).get_custom_data((0, 0), "a") == 2
    assert mf.load(path).find("Ground").get(mf.MapObject).properties == {"deep": "yes"}


def test_sub_rectangles_and_tiles_that_are_fitted_to_the_grid(tmx):
    tiles = '<tile id="0" x="8" y="0" width="8" height="8">{0}</tile>'
    tiles += '<tile id="1" x="0" y="0" width="4" height="2">{0}</tile>'
    body = tiles.format('<image source="art/sheet.png"/>')

    def picture(options):
        return mf.render(opened(tmx(tile_set=f'<tileset firstgid="1" {options}>{body}</tileset>')), rect=(0, 0, 16, 8))

    assert np.array_equal(picture("")[:, :8], SECOND)
    assert np.array_equal(picture("")[6:, 8:12], SHEET[:2, :4])
    assert np.array_equal(picture('tilerendersize="grid"')[::4, 8::2], SHEET[:2, :4])
    fitted = picture('tilerendersize="grid" fillmode="preserve-aspect-fit"')[:, 8:]
    assert np.array_equal(fitted[2:6:2, ::2], SHEET[:2, :4])
    assert not fitted[[0, 1, 6, 7]].any()


@pytest.mark.parametrize("orientation", ["orthogonal", 'hexagonal" hexsidelength="4'])
@pytest.mark.parametrize("flags", range(16))
def test_a_large_tiles_shape_faces_the_way_its_picture_does(tmx, files, orientation, flags):
    art = block(CLEAR, 24, 16)
    art[2:8, 2:12] = RED
    imageio.imwrite(files / "tiled/big.png", art)
    shape = '<tile id="0"><objectgroup><object x="2" y="2" width="10" height="6"/></objectgroup></tile>'
    tile_set = f'<tileset firstgid="1" tilewidth="24" tileheight="16"><image source="big.png"/>{shape}</tileset>'
    data = f'<data encoding="csv">{flags << 28 | 1},0,0,0,0,0</data>'
    world = opened(tmx(data, tile_set=tile_set, options=f'orientation="{orientation}"'))
    drawn = np.argwhere(mf.render(world, rect=(-20, -30, 60, 60))[..., 3])[:, ::-1] + (-19.5, -29.5)
    assert np.mean([len(world.physics.intersect_point(point)) for point in drawn[::3]]) > 0.9


def test_parallax_keeps_a_layers_place_in_the_order(tmx, files):
    imageio.imwrite(files / "tiled/sky.png", np.hstack([block(RED, 2, 2), block(BLUE, 2, 2)]))
    sky = (
        '<group parallaxx="0.5"><imagelayer parallaxx="0.5" repeatx="1"><image source="sky.png"/></imagelayer></group>'
    )
    world = opened(tmx(after=sky, options='parallaxoriginx="4"'))
    world.spawn(mf.Camera(), mf.Position((12, 4)))
    shown = mf.Renderer((16, 8)).render(world)
    still = mf.render(world, rect=(4, 0, 16, 8))
    # The camera is 8 past the origin, so a layer at a quarter of the pace is drawn 6 to the right.
    assert [pixel(shown, x, 0) for x in range(0, 16, 2)] == [BLUE, RED] * 4
    assert [pixel(still, x, 0) for x in range(0, 16, 2)] == [RED, BLUE] * 4
    assert np.array_equal(shown[2:], still[2:])


def test_a_tile_that_its_set_has_lost_is_kept_and_reported(tmx):
    world = opened(tmx(CSV.replace("1,2,0", "1,2,99")))
    with pytest.warns(mf.MissingTileWarning):
        world.step()
    assert len(world.get(world.find("Ground"), mf.TileMapLayer).get_used_cells()) == 6


def test_a_collections_missing_image_matters_only_if_it_is_used(tmx):
    images = '<tile id="0"><image source="art/sheet.png"/></tile><tile id="1"><image source="gone.png"/></tile>'
    tile_set = f'<tileset firstgid="1">{images}</tileset>'
    with pytest.warns(mf.FileWarning, match="unused tile 'gone.png'"):
        assert len(ground(tmx('<data encoding="csv">1,1,1,1,1,1</data>', tile_set=tile_set)).get_used_cells()) == 6
    with pytest.raises(mf.FormatError, match=r"no file 'gone\.png'"):
        mf.load(tmx(tile_set=tile_set))


def test_art_that_a_map_does_not_show_may_be_missing_and_objects_keep_their_ids(files):
    text = """<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">
    <tileset firstgid="1" source="art/tiles.tsx"/><tileset firstgid="900" source=":/automap-tiles.tsx"/>
    <imagelayer name="Sketch" visible="0"><image source="gone.png"/></imagelayer>
    <layer name="Ground" width="1" height="1"><data encoding="csv">%d</data></layer>
    <objectgroup><object id="77" name="Exit" x="1" y="1"/></objectgroup></map>"""
    (path := files / "tiled/spare.tmx").write_text(text % 1)
    with pytest.warns(mf.FileWarning, match="automap-tiles.*gone.png"):
        mf.save(mf.load(path), files / "tiled/again.tmx")
    assert mf.load(files / "tiled/again.tmx").find("Exit").get(mf.MapObject).id == 77
    path.write_text(text % 900)
    with pytest.raises(mf.FormatError, match=r"no file .:/automap-tiles"):
        mf.load(path)
