"""Each benchmark records its median under a name, and the run ends with the ratios of `targets.py`."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import pytest
from chart import draw_chart
from report import markdown, measured, printed
from targets import SECTIONS

import mainframe_ecs as mf
from mainframe_ecs.systems.gpu.device import shared_device

if sys.platform == "linux":
    os.environ.setdefault("ARCADE_HEADLESS", "1")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
ROOT = Path(__file__).parent.parent
BASELINE = ROOT / "bench/baseline.json"
CHART = ROOT / "build/speed.png"
MANUAL = ROOT / "docs/speed.md"
RESULTS = {}


def pytest_addoption(parser):
    parser.addoption("--save-baseline", action="store_true", help="keep this run, and put it in docs/speed.md")


@pytest.fixture
def measure(benchmark):
    def measure(name, work, *, rounds, per=1, setup=None, warmup=2):
        """`per` is how many units of work one call does."""
        benchmark.pedantic(work, setup=setup, rounds=rounds, warmup_rounds=warmup)
        RESULTS[name] = benchmark.stats["median"] / per

    return measure


@pytest.fixture
def race():
    def race(sides, *, rounds, per=1):
        """Sides are `name: (work, calls in a turn)`. They take turns, so that a slow spell falls on them all.

        A turn is timed whole, so that what a side does only now and then is counted too.
        """
        seconds = {name: [] for name in sides}
        for _ in range(rounds):
            for name, (work, calls) in sides.items():
                start = time.perf_counter()
                for _ in range(calls):
                    work()
                seconds[name].append((time.perf_counter() - start) / calls)
        RESULTS.update({name: statistics.median(times) / per for name, times in seconds.items()})

    return race


@pytest.fixture
def record():
    return RESULTS.__setitem__


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Draw without the baked chunks and the copies that only a software adapter gets."""
    monkeypatch.setattr(shared_device(), "is_software", False)


@pytest.fixture(scope="session")
def arcade_window():
    import arcade

    mf.Renderer()  # first, because wgpu's search for an adapter takes the OpenGL context away
    window = arcade.Window(1920, 1080, antialiasing=False, visible=False)
    yield window
    window.close()


def pytest_terminal_summary(terminalreporter, exitstatus, config):
    sections = measured(SECTIONS, RESULTS)
    baseline = json.loads(BASELINE.read_text("utf-8")) if BASELINE.exists() else {}
    terminalreporter.section("ratios in this run")
    for line in printed(sections, baseline):
        terminalreporter.write_line(line)
    charted = [row for name in ("Headlines", "Small worlds") for row in sections.get(name, ()) if is_against_peer(row)]
    if charted:
        draw_chart(charted, baseline, CHART)
        terminalreporter.write_line(f"\nDrawn on {mf.Renderer().adapter}. The chart is {CHART}")
    if config.getoption("--save-baseline"):
        if exitstatus or sum(map(len, sections.values())) < sum(map(len, SECTIONS.values())):
            terminalreporter.write_line("The baseline is unchanged: it needs a whole run that passes")
        else:
            save_baseline(sections, charted)


def is_against_peer(row):
    return row.is_speedup and any(peer in row.label for peer in ("Arcade", "esper"))


def save_baseline(sections, charted):
    figures = {row.label: float(f"{row.figure:.3g}") for rows in sections.values() for row in rows}
    BASELINE.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
    draw_chart(charted, {}, MANUAL.parent / "images/speed.png")
    text = MANUAL.read_text("utf-8")
    start, end = text.index("| Headlines |"), text.index("\n## ", text.index("| Headlines |"))
    MANUAL.write_text(text[:start] + "\n".join(markdown(sections)) + text[end:], "utf-8")
