"""This checkout against the first release. Each side is a process, and they take turns."""

import json
import statistics
from collections import defaultdict

import open_grid
import pytest
from release import COMMIT, VARIABLE, the_release, this_checkout


@pytest.fixture(scope="module")
def sides():
    """The two installs, each by what it adds to the name of a measurement."""
    release = the_release()
    if release is None:
        pytest.skip(f"commit {COMMIT} is not here; fetch the history, or set {VARIABLE} to a Python that has it")
    installs = {"": this_checkout(), " release": release}
    where = "import json, mainframe_ecs; print(json.dumps(mainframe_ecs.__file__))"
    assert len({each.report("-c", where) for each in installs.values()}) == 2
    return installs


@pytest.fixture
def samples(record):
    """Lists of measurements by name, whose medians are recorded at the end."""
    lists = defaultdict(list)
    yield lists
    for name, values in lists.items():
        record(name, statistics.median(values))


def test_everyday_calls(sides, samples):
    with sides[""].start("everyday.py") as ours, sides[" release"].start("everyday.py") as theirs:
        while ours.stdout.readline() and theirs.stdout.readline():
            for suffix, process in zip(sides, (ours, theirs), strict=True):
                print(file=process.stdin, flush=True)
                name, seconds = json.loads(process.stdout.readline())
                samples[f"call {name}{suffix}"].append(seconds)
    assert ours.returncode == 0
    assert theirs.returncode == 0


def test_a_level_of_named_entities(sides, samples):
    for _ in range(3):
        runs = {suffix: install.report("village.py", "5000") for suffix, install in sides.items()}
        for suffix, run in runs.items():
            samples[f"village save{suffix}"].append(run["save"])
            samples[f"village load{suffix}"].append(run["load"])
        larger = sides[""].report("village.py", "50000")
        samples["village growth"].append(sum(larger.values()) / sum(runs[""].values()))


def test_a_million_sprites(sides, samples):
    for _ in range(2):
        for suffix, install in sides.items():
            samples[f"swarm million{suffix}"].append(install.report("swarm.py"))


def test_path_over_open_ground(sides, samples):
    for _ in range(2):
        runs = {suffix: install.report("open_grid.py") for suffix, install in sides.items()}
        for suffix, run in runs.items():
            assert run["cells"] == open_grid.SIZE
            samples[f"open cold{suffix}"].append(run["cold"])
            samples[f"open warm{suffix}"].append(run["warm"])
        samples["open memory"].append(runs[""]["memory"] / runs[" release"]["memory"])


def test_physics_of_replacing_a_cave(sides, samples):
    chunks = set()
    for _ in range(3):
        for suffix, install in sides.items():
            (row,) = install.report("-m", "mainframe_ecs", "bench", "--pattern", "all", "--rounds=7", "--json")["rows"]
            samples[f"outlines{suffix}"].append(row["physics_ms"] / 1e3)
            chunks.add(row["chunks"])
    assert len(chunks) == 1
