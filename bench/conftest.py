"""Each benchmark records its median under a name, and the run ends with the ratios of `targets.py`."""

import os
import sys

import pytest
from targets import TARGETS

import mainframe_ecs as mf

if sys.platform == "linux":
    os.environ.setdefault("ARCADE_HEADLESS", "1")
RESULTS = {}


@pytest.fixture
def measure(benchmark):
    def measure(name, work, *, rounds, per=1, setup=None, warmup=2):
        """`per` is how many units of work one call does."""
        benchmark.pedantic(work, setup=setup, rounds=rounds, warmup_rounds=warmup)
        RESULTS[name] = benchmark.stats["median"] / per

    return measure


@pytest.fixture
def record():
    return RESULTS.__setitem__


@pytest.fixture(scope="session")
def arcade_window():
    import arcade

    mf.Renderer()  # first, because wgpu's search for an adapter takes the OpenGL context away
    window = arcade.Window(1920, 1080, antialiasing=False, visible=False)
    yield window
    window.close()


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("ratios in this run")
    for label, target in TARGETS.items():
        if line := target.report(RESULTS):
            terminalreporter.write_line(f"{label:<58}{line}")
