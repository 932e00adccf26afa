import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from mainframe_ecs.commands import checkout

pytest_plugins = ["pytester"]
collect_ignore_glob = [] if find_spec("imgui_bundle") else ["editor/test_*_interface.py"]  # as on an Intel Mac


def pytest_configure():
    """Say once that the build is stale, and not for each file of tests."""
    if barrier := checkout.barrier():
        raise pytest.UsageError(barrier.message)


def pytest_runtest_protocol(item, nextitem):
    """Real GPUs never draw from baked chunks, so a test that did so and passed runs again without them."""
    from mainframe_ecs.systems.gpu.baking import BakedChunks
    from mainframe_ecs.systems.gpu.device import shared_device

    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    bakes = []
    bake = BakedChunks.bake
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BakedChunks, "bake", lambda *arguments: bakes.append(bake(*arguments)))
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
    if bakes and "bakes" not in item.fixturenames and all(report.passed for report in reports):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(shared_device(), "is_software", False)
            item.add_report_section("call", "adapter", "This was the second run, with baked chunks turned off.")
            reports = runtestprotocol(item, log=False, nextitem=nextitem)
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True


@pytest.fixture(autouse=True)
def autosaves(tmp_path, monkeypatch):
    monkeypatch.setenv("MAINFRAME_ECS_AUTOSAVES", str(tmp_path / "autosaves"))


@pytest.fixture
def content(tmp_path):
    """The saved copy of the tiles_2d demo."""
    return shutil.copytree(Path(__file__).parents[1] / "demos/content", tmp_path / "content")


@pytest.fixture
def files(tmp_path):
    """A folder with a small project of each editor."""
    return shutil.copytree(Path(__file__).parent / "files", tmp_path / "files")


@pytest.fixture
def modules_to_keep():
    modules = {}
    yield modules
    sys.modules.update(modules)


@pytest.fixture
def pytester(modules_to_keep, pytester):
    """pytest's own forgets all that a test imported, and a second import of the engine would make new classes."""
    yield pytester
    for name, module in list(sys.modules.items()):
        if not str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(pytester.path)):
            modules_to_keep[name] = module
