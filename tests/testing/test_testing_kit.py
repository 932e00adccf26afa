import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import imageio.v3 as imageio
import numpy as np
import pytest
from kit import BLUE, GRASS, RED, block, tile_set, xy

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.testing import ascii_level, assert_picture, capture_events, run_seeds, run_until

FAILING = """
import mainframe_ecs as mf
from mainframe_ecs.testing import ascii_level, run_until

def test_falls(world):
    level = ascii_level(world, "o\\n.\\n.\\n#", {"o": [mf.RigidBody(), mf.Collider(mf.Circle(5))]})
    run_until(world, lambda: False, limit=30)

def test_passes(world):
    assert world.tick == 0
"""


@dataclass
class Pouch:
    coins: int = 0


def landing_tick(seed):
    if seed == 3:
        raise ValueError("three is unlucky")
    world = mf.World(seed=seed)
    ascii_level(world, "#")
    faller = world.spawn(
        mf.CharacterBody(velocity=(0, 60)), mf.Collider(mf.Box((2, 2))), mf.Position((8, -world.rng.integers(5, 50)))
    )
    return run_until(world, lambda: world.get(faller, mf.CharacterBody).on_floor)


def test_a_level_has_tiles_entities_and_marks(world):
    art = """
        @  x
        /-\\ $$
        ###
    """
    legend = {"@": lambda world, at: world.spawn(mf.Position(at), name="Hero"), "$": [Pouch(), mf.Area()], "x": None}
    level = ascii_level(world, art, legend)
    assert level["@"] == world.find("Hero")
    assert xy(world, level["@"]) == (8, 8)
    assert level.positions("x").tolist() == [[56, 8]]
    first, second = world.get(level.entities("$"), Pouch)
    assert first == second
    assert first is not second
    solid = [len(world.physics.intersect_point(point)) for point in [(2, 18), (14, 30), (46, 18), (34, 30), (24, 40)]]
    assert solid == [0, 1, 0, 1, 1]
    with pytest.raises(KeyError, match="made 2 entities"):
        level["$"]


def test_a_level_takes_a_games_tiles_and_refuses_unknown_letters(world):
    with pytest.raises(ValueError, match=r"'#' at cell \(1, 0\)"):
        ascii_level(world, "g#", {"g": GRASS}, tile_set=tile_set())
    assert world.stats.entities == 0
    level = ascii_level(world, "g@", {"g": GRASS, "@": [GRASS, Pouch()]}, tile_set=tile_set())
    assert level.layer.get_cell((1, 0)) == GRASS
    assert world.has(level["@"], Pouch)


def test_run_until_counts_ticks_and_explains_a_failure(world):
    hero = world.spawn(mf.KinematicBody(velocity=(60, 0)), mf.Collider(mf.Circle(1)))
    assert run_until(world, lambda: world.get(hero, mf.Position).xy[0] > 9.5) == 10
    with pytest.raises(AssertionError) as caught:
        run_until(world, lambda: world.get(hero, mf.Position).xy[1] > 100, limit=5)
    for part in (
        "after 5 ticks (now tick 15",
        "xy[1] > 100",
        "hero = 1, which as an entity has Position(xy=[15.0, 0.0]",
    ):
        assert part in str(caught.value)


def test_capturing_spans_steps_and_stops(world):
    world.spawn(mf.Timer(0.05, repeat=True))
    with capture_events(world, mf.Timeout, mf.TweenFinished) as events:
        for _ in range(7):
            world.step()
    world.step(10)
    assert [event.entity for event in events] == [1, 1]
    assert events.ticks == [2, 5]


def test_pictures_are_compared_and_updated(tmp_path, monkeypatch):
    monkeypatch.delenv("MAINFRAME_ECS_UPDATE_PICTURES", raising=False)
    picture = block(RED)
    path = tmp_path / "shots/red.png"
    with pytest.raises(AssertionError, match=r"no picture.*--update-pictures"):
        assert_picture(picture, path)
    assert_picture(picture, path, update=True)
    picture[0, 0, 0] = 253
    picture[3, 5] = BLUE
    with pytest.raises(AssertionError, match=r"1 pixels differ.*by up to 255, the first at \(5, 3\)"):
        assert_picture(picture, path)
    assert np.argwhere((imageio.imread(path.with_suffix(".diff.png")) == (255, 0, 0)).all(axis=2)).tolist() == [[3, 5]]
    assert np.array_equal(imageio.imread(path.with_suffix(".actual.png")), picture)
    assert_picture(picture, path, max_pixels=1)
    assert os.listdir(path.parent) == ["red.png"]
    with pytest.raises(AssertionError, match=r"is 16x4, and .* is 16x16"):
        assert_picture(picture[:4], path)


def test_the_update_flag_writes_pictures(pytester):
    pytester.makepyfile("from mainframe_ecs.testing import *\ndef test_it(world): assert_picture(world, 'it.png')")
    assert [pytester.runpytest_subprocess(*flags).ret for flags in (["--update-pictures"], [])] == [0, 0]
    assert imageio.imread(pytester.path / "it.png").shape == (720, 1280, 4)


@pytest.mark.parametrize("kind", ["png", "gif"])
def test_a_failing_test_leaves_a_picture(pytester, kind):
    pytester.makepyfile(test_game=FAILING)
    result = pytester.runpytest_subprocess(f"--failure-pictures={kind}")
    result.assert_outcomes(passed=1, failed=1)
    (path,) = (pytester.path / "failures").iterdir()
    assert path.name == f"test_game.py-test_falls.{kind}"
    assert str(path) in result.stdout.str()
    frames = imageio.imread(path)
    assert len(frames) > 5 if kind == "gif" else len(np.unique(frames.reshape(-1, 3), axis=0)) > 2


def test_the_plugin_and_a_step_load_nothing_heavy():
    code = "import sys, mainframe_ecs.testing.pytest_plugin; print('numpy' in sys.modules)"
    code += "; import mainframe_ecs as mf; mf.World().step()"
    code += "; print(*{'wgpu', 'scipy', 'PIL', 'Box2D', 'miniaudio', 'tqdm', 'loky', 'imageio'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n\n"
    )


def check_sweep(sweep):
    assert sweep.results == {seed: landing_tick(seed) for seed in (0, 1, 2, 4, 5)}
    assert list(sweep.results) == [0, 1, 2, 4, 5]
    with pytest.raises(AssertionError, match=r"(?s)1 of 6 seeds failed: 3.*landing_tick.*three is unlucky"):
        sweep.raise_failures()


def test_seeds_run_on_processes_and_one_failure_stops_none(capsys):
    check_sweep(run_seeds(landing_tick, 6))
    assert "6/6" in capsys.readouterr().err


def test_a_seed_that_kills_its_process_is_the_only_one_lost():
    sweep = run_seeds(lambda seed: os._exit(1) if seed == 2 else os.getpid(), 7, progress=False)
    assert list(sweep.failures) == [2]
    assert list(sweep.results) == [0, 1, 3, 4, 5, 6]
    assert os.getpid() not in sweep.results.values()


def test_seeds_run_on_any_executor():
    with ThreadPoolExecutor(3) as threads:
        check_sweep(run_seeds(landing_tick, range(6), executor=threads, progress=False))


def test_seeds_run_on_a_dask_cluster():
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        check_sweep(run_seeds(landing_tick, 6, executor=client.get_executor(), progress=False))


def test_new_writes_a_game_whose_tests_pass_and_never_overwrites(pytester, capsys):
    folder = pytester.path / 'Zoë\'s "game"'
    assert main(["new", str(folder)]) == 0
    pytester.runpytest_subprocess(folder).assert_outcomes(passed=5)
    (folder / "game.py").write_text("mine")
    assert main(["new", str(folder)]) == 1
    assert (folder / "game.py").read_text() == "mine"
    assert "give another name" in capsys.readouterr().err


def test_the_doctor_reports_what_is_there_and_cures_what_is_not(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert main(["doctor"]) == 0
    report = capsys.readouterr().out
    assert all(part in report for part in (np.__version__, mf.Renderer().adapter, "sound"))
    assert "set DISPLAY" in report or sys.platform != "linux"


def test_captured_events_keep_their_ticks_in_step(world):
    rings = capture_events(world, mf.Timeout)
    world.spawn(mf.Timer(1 / 60, repeat=True))
    world.step(2)
    rings.clear()
    world.step(3)
    rings.pop()
    del rings[0]
    assert len(rings) == 1
    assert rings.ticks == [3]
