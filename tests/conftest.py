import shutil
from pathlib import Path

import pytest

from mainframe_ecs import checkout

pytest_plugins = ["pytester"]


def pytest_configure():
    """Say once that the build is stale, and not for each file of tests."""
    if barrier := checkout.barrier():
        raise pytest.UsageError(barrier.message)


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
