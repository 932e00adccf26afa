import json
from itertools import islice

import numpy as np
import pytest
from kit import GRASS, STONE, level

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.commands.edit_patterns import edits

pytestmark = pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")


@pytest.fixture
def bench(capsys):
    def bench(*arguments):
        assert main(["bench", *map(str, arguments), "--rounds", "2", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return bench


@pytest.mark.parametrize(("pattern", "size"), [("cell", 1), ("scatter", 9), ("block", 9), ("all", 21 * 12)])
@pytest.mark.parametrize("kinds", [[GRASS], [GRASS, STONE], [GRASS, mf.EMPTY]])
def test_an_edit_changes_as_many_cells_as_it_says_and_the_next_undoes_it(world, pattern, size, kinds):
    _, layer = level(world)
    layer.set_block((-5, 3), world.rng.choice(np.array([np.asarray(each) for each in kinds]), (12, 21)))
    before = layer.get_block(rect := (-20, -20, 60, 60))
    for number, (count, write) in enumerate(islice(edits(layer, pattern, 9), 20)):
        write()
        assert count == size
        assert (layer.get_block(rect) != before).sum() == (0 if number % 2 else size)


def test_each_chunk_size_and_pattern_has_a_row(bench):
    rows = bench("--size", 32, "--chunk-size", 8, 16, "--pattern", "cell", "all")["rows"]
    counts = [(row["chunk_size"], row["pattern"], row["cells"], row["chunks"]) for row in rows]
    assert counts == [(8, "cell", 1, 1), (8, "all", 1024, 16), (16, "cell", 1, 1), (16, "all", 1024, 4)]
    assert all(row[f"{phase}_ms"] > 0 for row in rows for phase in ("write", "rebuild", "draw", "physics"))


def test_a_file_gives_its_largest_layer_or_the_one_named(bench, files):
    assert bench(files / "tiled/hall.tmx")["layer"] == "Café"
    assert bench(files / "tiled/hall.tmx", "--layer", "Trim")["size"] == [1, 1]


@pytest.mark.filterwarnings("default:the pattern")
def test_a_sparse_layer_is_timed_by_the_patterns_that_fit(world, tmp_path, capsys):
    level(world)[1].set_cells([(-(2**31), 5), (2**31 - 1, 9)], GRASS)
    mf.save(world, path := str(tmp_path / "far.mscene"))
    assert main(["bench", path, "--rounds", "1", "--json"]) == 0
    printed = capsys.readouterr()
    assert [row["pattern"] for row in json.loads(printed.out)["rows"]] == ["cell", "scatter", "block"]
    assert "'all' would write more than" in printed.err
    assert main(["bench", path, "--pattern", "cell", "all"]) == 1
    assert capsys.readouterr() == (
        "",
        printed.err.replace("warning: ", "").replace(", so it is left out", "; leave it out of --pattern"),
    )


@pytest.mark.parametrize("flag", ["--pattern cell", "--chunk-size 8"])
def test_a_file_after_a_list_of_values_is_sent_to_the_front(files, capsys, flag):
    with pytest.raises(SystemExit):
        main(["bench", *flag.split(), str(files / "tiled/hall.tmx")])
    assert "hall.tmx is a file; put it before this flag" in capsys.readouterr().err


def test_what_cannot_be_timed_is_left_blank(world, tmp_path, monkeypatch, capsys):
    def no_adapter(size):
        raise mf.AdapterError("there is none")

    monkeypatch.setattr(mf, "Renderer", no_adapter)
    level(world)[1].fill_rect((0, 0, 4, 4), GRASS)
    world.objects(mf.TileMapLayer)[0][1].collision_enabled = False
    mf.save(world, tmp_path / "lawn.mscene")
    assert main(["bench", str(tmp_path / "lawn.mscene"), "--pattern", "all"]) == 0
    printed = capsys.readouterr()
    assert printed.out.split()[-8:-4] + printed.out.split()[-2:] == ["16", "all", "16", "1", "-", "-"]
    assert "drawing is not timed: there is none" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--chunk-size 65", "--chunk-size is 65"),
        ("--rounds 0", "--rounds is 0"),
        ("--size 0", "--size is 0"),
        ("--layer Trim", "no FILE"),
        ("tiled/hall.tmx --size 9", "a size of its own"),
        ("tiled/hall.tmx --layer Trin", "did you mean 'Trim'"),
        ("aseprite/hero.json", "no tile layer"),
    ],
)
def test_bad_input(files, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(files)
    assert main(["bench", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
