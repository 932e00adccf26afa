import shutil
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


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
