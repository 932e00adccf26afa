"""The fuzzer itself. `make sanitize` is what runs it at length."""

import warnings

import pytest

import mainframe_ecs as mf
from fuzz import __main__ as runner, actions, arguments, drawing, game, interface, limits, saves


def play(seed, calls):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        played = actions.play(seed, calls)
        actions.finish_loops(played)
    return played


def test_a_seed_repeats():
    first, second = play(3, 400), play(3, 400)
    assert first.calls == second.calls
    assert first.errors == second.errors


def test_most_calls_do_real_work():
    played = play(1, 1000)
    assert played.errors.total() < played.calls.total() / 4


def test_it_reaches_the_canvas():
    played = play(1, 1000)
    failed = sum(count for title, count in played.errors.items() if title.startswith("Renderer.prepare"))
    assert played.calls["Renderer.prepare"] > 2 * failed
    assert drawing.shared_renderer().stats.draw_calls > 0


def test_it_reaches_the_controls():
    played = play(1, 1000)
    assert played.calls["Interface.rect"] > 0
    assert sum(played.calls[kind.__name__] for kind in set(interface.KINDS)) > 5


def test_it_restores_damaged_saves():
    played = play(1, 0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(3):
            saves.load_damaged(played)
    assert played.calls["load"] > played.calls["World.restore"] > 0


def test_box2d_gets_only_so_many_tile_edges():
    tiles = mf.TileSet((1, 1))
    tiles.add_physics_layer()
    tiles.add_atlas(arguments.SHEET).create_tile((0, 0), collision="full")
    layer = mf.TileMapLayer(tiles)
    layer.set_cells([(x, y) for x in range(-40, 40, 2) for y in range(-40, 40, 2)], mf.Cell(0, 0, 0))
    world = mf.World()
    world.spawn(layer)
    world.spawn(mf.RigidBody(), mf.Collider(mf.Box((100, 100))))
    with limits.few_tile_edges() as made:
        world.step()
    assert limits.MOST_EDGES <= sum(made.values()) < limits.MOST_EDGES + 5  # of 6,400


def raised(error, filename):
    try:
        exec(compile("raise error", filename, "exec"), {"error": error})
    except Exception as caught:
        return caught


@pytest.mark.parametrize(
    ("error", "filename", "fails"),
    [
        (IndexError("Out of bounds on buffer access (axis 0)"), "kernel.pyx", True),
        (IndexError("list index out of range"), "kernel.pyx", True),
        (AttributeError("Memoryview is not initialized"), "kernel.pyx", True),
        (SystemError("error return without exception set"), "policy.py", True),
        (AssertionError("IsLocked() == false"), "Box2D.py", True),
        (IndexError("list index out of range"), "policy.py", False),
        (ValueError("Position.xy is nan"), "kernel.pyx", False),
    ],
)
def test_only_what_could_have_crashed_is_a_failure(error, filename, fails):
    assert game.is_failure(raised(error, filename)) == fails


def test_a_failure_is_seen_through_the_error_that_it_caused():
    error = ValueError()
    error.__cause__ = SystemError()
    assert game.is_failure(error)


def test_a_process_that_dies_fails_one_seed_and_the_rest_go_on(tmp_path, monkeypatch, capsys):
    (tmp_path / "fuzz.py").write_text("""if True:
        import json, os, sys
        for seed in sys.argv[2:]:
            if seed == "6":
                os._exit(9)
            print(json.dumps({"calls": {"World.step": 1}, "errors": {}, "failures": []}), flush=True)
    """)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    seeds = range(5, 8)
    assert runner.report(seeds, runner.run_apart(seeds), by_call=False)
    printed = capsys.readouterr().out
    assert "Seed 6 FAILED. It ended with status 9" in printed
    assert "2 calls" in printed
    assert printed.endswith("[6]\n")
