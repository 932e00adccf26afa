import base64
import gzip
import json
import zlib

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import BLUE, CLEAR, RED, block, noise, pixel

import mainframe_ecs as mf
from mainframe_ecs.cli import main

GIDS = np.array([1, 2, 0, 0x80000001, 0x60000002, 0x10000001], "<u4")
CSV = f'<data encoding="csv">{",".join(map(str, GIDS))}</data>'
SHEET = noise(0, 16, 8).pixels
TILE_SET = '<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="art/sheet.png"/>{}</tileset>'


def packed(compression, compress):
    return f'<data encoding="base64" {compression}>\n {base64.b64encode(compress(GIDS.tobytes())).decode()}\n</data>'


@pytest.fixture
def tmx(tmp_path):
    (tmp_path / "art").mkdir()
    imageio.imwrite(tmp_path / "art" / "sheet.png", SHEET)

    def write(data=CSV, *, tile_set=None, after="", options=""):
        layer = f'<layer name="Ground" width="3" height="2">{data}</layer>'
        body = f"{tile_set or TILE_SET.format('')}{layer}{after}"
        path = tmp_path / "map.tmx"
        path.write_text(f'<map width="3" height="2" tilewidth="8" tileheight="8" {options}>{body}</map>')
        return path

    return write


def loaded(path):
    world = mf.World()
    world.instantiate(mf.load(path))
    return world, world.get(world.find("Ground"), mf.TileMapLayer)


@pytest.mark.parametrize(
    "data",
    [
        CSV,
        packed("", bytes),
        packed('compression="zlib"', zlib.compress),
        packed('compression="gzip"', gzip.compress),
        "<data>" + "".join(f'<tile gid="{gid}"/>' for gid in GIDS) + "</data>",
    ],
)
def test_every_encoding_gives_the_same_picture(tmx, data):
    first, second = SHEET[:, :8], SHEET[:, 8:]
    expected = np.vstack(
        [np.hstack([first, second, block(CLEAR, 8, 8)]), np.hstack([first[:, ::-1], np.rot90(second), first])]
    )
    assert np.array_equal(mf.render(loaded(tmx(data))[0], rect=(0, 0, 24, 16)), expected)


def test_an_infinite_map_with_its_tile_set_in_another_folder(tmx, tmp_path):
    (tmp_path / "art" / "set.tsx").write_text(TILE_SET.format("").replace("art/", ""))
    chunks = "".join(f'<chunk x="{x}" y="{y}" width="2" height="1">1,2</chunk>' for x, y in ((-16, -16), (16, 0)))
    path = tmx(
        f'<data encoding="csv">{chunks}</data>',
        tile_set='<tileset firstgid="1" source="art\\set.tsx"/>',
        options='infinite="1"',
    )
    assert loaded(path)[1].get_used_cells().tolist() == [[-16, -16], [-15, -16], [16, 0], [17, 0]]


def test_a_loaded_map_is_simulated_with_its_collision_properties_and_animation(tmx):
    tile = """<tile id="0"><properties><property name="heat" type="int" value="3"/></properties>
        <objectgroup><object x="0" y="2" width="8" height="6"/></objectgroup>
        <animation><frame tileid="0" duration="100"/><frame tileid="1" duration="5000"/></animation></tile>"""
    world, layer = loaded(tmx(tile_set=TILE_SET.format(tile)))
    ball = world.spawn(mf.Position((4, -20)), mf.RigidBody(), mf.Collider(mf.Circle(2)))
    world.step(60)
    assert world.get(ball, mf.Position).xy == pytest.approx((4, 0), abs=0.3)
    assert layer.get_custom_data([(0, 0), (1, 0)], "heat").tolist() == [3, 0]
    assert np.array_equal(mf.render(world, rect=(0, 0, 8, 8)), SHEET[:, 8:])


def test_a_scene_makes_independent_copies(tmx, world):
    scene = mf.load(tmx())
    first, second = (world.get(world.find("Ground", under=world.instantiate(scene)), mf.TileMapLayer) for _ in range(2))
    first.clear()
    assert (len(second.get_used_cells()), first.tile_set) == (5, second.tile_set)


def test_the_render_command(tmx, tmp_path):
    imageio.imwrite(tmp_path / "sky.png", np.hstack([block(RED, 2, 2), block(BLUE, 2, 2)]))
    after = """<group offsetx="16" opacity="0.5">
        <imagelayer><image source="sky.png" trans="0000ff"/></imagelayer></group>
        <objectgroup><object name="Chest" gid="2147483650" x="0" y="16"/></objectgroup>"""
    path, out = tmx(after=after), tmp_path / "out.png"

    def picture(*flags):
        assert main(["render", str(path), "-o", str(out), *flags]) == 0
        return imageio.imread(out)

    assert (picture().shape, pixel(picture(), 16, 0), pixel(picture(), 18, 0)) == ((16, 24, 4), (255, 0, 0, 128), CLEAR)
    assert np.array_equal(picture()[8:, :8], SHEET[:, :7:-1])
    assert np.array_equal(picture("--tiles-only")[8:, :8], SHEET[:, 7::-1])
    assert np.array_equal(picture("--rect", "-8", "0", "16", "8", "--zoom", "2")[::2, 16::2], SHEET[:, :8])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-9], "not XML that can be read"),
        (lambda text: text.replace("1,2,0", "1,2"), "<layer 'Ground'>: it holds 5 cells, but its size is 3 by 2"),
        (lambda text: text.replace("1,2,0", "1,x,0"), "its data has '1,x,0"),
        (lambda text: text.replace("1,2,0", "1,2,4294967297"), "4294967297; they must fit 32 bits"),
        (lambda text: text.replace("1,2,0", "1,2,9"), "tile 9, which no tile set has"),
        (lambda text: text.replace("sheet.png", "gone.png"), "gone.png, which does not exist"),
        (lambda text: text.replace("art/sheet.png", "map.tmx"), "cannot be read as an image"),
        (lambda text: text.replace('<map width="3"', '<map width="wide"'), "width is 'wide'"),
        (
            lambda text: text.replace(CSV, packed('compression="zlib"', lambda raw: zlib.compress(raw * 99999))),
            "more than 6",
        ),
        (lambda text: text.replace(CSV, packed('compression="zlib"', bytes)), "its data is damaged"),
        (lambda text: '<!DOCTYPE map [<!ENTITY a "b">]>' + text, "EntitiesForbidden"),
    ],
)
def test_a_broken_file_gives_one_line_that_names_it(tmx, tmp_path, capsys, change, message):
    path = tmx()
    path.write_text(change(path.read_text()))
    assert main(["render", str(path), "-o", str(tmp_path / "out.png")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert "map.tmx" in line
    assert not (tmp_path / "out.png").exists()


def test_a_missing_file_is_named():
    with pytest.raises(FileNotFoundError, match=r"no file at gone\.tmx"):
        mf.load("gone.tmx")


@pytest.mark.parametrize(
    "name",
    [
        *("desert", "sewers", "perspective_walls", "perspective_walls_left-up", "orthogonal-outside", "hexagonal-mini"),
        *(
            "isometric_grass_and_water",
            "isometric_staggered_grass_and_water",
            "isometric_staggered_grass_and_water_x-even",
        ),
        *(
            "tiled_xml",
            "tiled_base64_gzip",
            "tiled_base64_zlib_infinite",
            "infinite_flat_top_even",
            "finite_pointy_top_even",
        ),
    ],
)
def test_real_maps_look_as_tiled_draws_them(corpus, tmp_path, name):
    (entry,) = (
        each for each in json.loads((corpus / "manifest.json").read_text()) if each["path"].endswith(f"/{name}.tmx")
    )
    rect = (
        []
        if name in ("desert", "sewers", "perspective_walls")
        else ["--rect", *map(str, entry["origin_px"] + entry["size_px"])]
    )
    assert main(["render", str(corpus / entry["path"]), "-o", str(tmp_path / "out.png"), "--tiles-only", *rect]) == 0
    ours, theirs = (
        imageio.imread(path, mode="RGBA") / 1.0 for path in (tmp_path / "out.png", corpus / entry["expected_png"])
    )
    for picture in (ours, theirs):
        picture[..., :3] *= picture[..., 3:] / 255
    assert np.abs(ours - theirs).max() <= 4
