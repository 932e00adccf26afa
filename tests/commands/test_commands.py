import json

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import CLEAR, SHEET, pixel

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.commands.viewer import viewing

pytestmark = pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")


@pytest.fixture
def render(files):
    def render(name, *flags):
        assert main(["render", str(files / name), "-o", str(files / "out.png"), *map(str, flags)]) == 0
        return imageio.imread(files / "out.png")

    return render


def test_render(render):
    whole = render("tiled/hall.tmx")
    bare = render("tiled/hall.tmx", "--tiles-only")
    assert whole.shape == (16, 24, 4)
    assert pixel(bare, 20, 12) == CLEAR
    assert pixel(bare, 18, 1)[3] == 128
    assert np.array_equal(whole[9:, 16:], SHEET[9:, 24:])
    assert np.array_equal(render("tiled/hall.tmx", "--rect", -8, 0, 16, 8, "--zoom", 2)[::2, 16::2], SHEET[:8, :8])


def test_render_lays_out_a_resource(render):
    assert np.array_equal(render("aseprite/hero.json")[12:20, :8], SHEET[:8, 16:24])  # the second row starts backwards
    assert np.array_equal(render("tiled/art/tiles.tsx")[:8], SHEET[:8, :24])
    assert render("godot/tiles.tres").any()


@pytest.mark.parametrize(
    ("name", "layers", "animations"),
    [
        ("tiled/hall.tmx", {"Café": 4, "Trim": 1}, {}),
        ("godot/level.tscn", {"Café": 4, "Back": 1}, {'wave "hi"': 3}),
        ("ldtk/caves/Cellar.ldtkl", {"Things": 0, "Heat": 0}, {}),
        ("aseprite/hero.json", {}, {"walk": 3, "back": 3, "sway": 3, "sway back": 3, "nod": 7, "duck": 1}),
    ],
)
def test_info(files, capsys, name, layers, animations):
    assert main(["info", str(files / name), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert {each["name"]: each["cells"] for each in facts["layers"]} == layers
    assert {each["name"]: each["frames"] for each in facts["animations"]} == animations


def test_info_lists_a_worlds_maps_with_their_layers(files, capsys):
    assert main(["info", str(files / "tiled/town.world")]) == 0
    assert capsys.readouterr().out.splitlines()[1:3] == ["instance hall of hall.tmx", "  layer Café: 4 cells"]


@pytest.mark.parametrize("name", ["tiled/town.world", "godot/level.tscn", "ldtk/caves.ldtk"])
@pytest.mark.parametrize("suffix", [".mscene", ".tmx"])
def test_convert_keeps_the_picture(files, render, name, suffix):
    assert main(["convert", str(files / name), str(files / f"new{suffix}")]) == 0
    flags = "--rect", -40, -40, 100, 100, *["--tiles-only"] * (suffix == ".tmx")
    before, after = render(name, *flags), render(f"new{suffix}", *flags)
    assert before.any()
    assert np.abs(before.astype(int) - after).max() <= 1


@pytest.mark.parametrize(
    ("output", "message"),
    [("tiled/hall.tmx", "original is kept"), ("a.mres", "ends in .mscene or .tmx"), ("no/a.tmx", "no folder")],
)
def test_convert_refuses_a_bad_output(files, capsys, output, message):
    assert main(["convert", str(files / "tiled/hall.tmx"), str(files / output)]) == 1
    assert message in capsys.readouterr().err


def test_the_viewer_pans_and_zooms_about_the_pointer_and_nothing_falls(files):
    world = viewing(files / "godot/level.tscn")
    keys = world.input
    crate = world.find("Level/Crate")
    keys.move_pointer((300, 200))
    world.step()
    under = keys.pointer
    zoom = world.viewport.canvas_zoom()
    for key in ("WheelUp", "MouseLeft"):
        keys.press_key(key)
        world.step()
    keys.move_pointer((500, 300))
    world.step(30)
    assert keys.pointer == pytest.approx(under)
    assert world.viewport.canvas_zoom() == pytest.approx(1.25 * zoom)
    assert world.get(crate, mf.Position).xy.tolist() == [20, -30]
