import shutil
from pathlib import Path

import pytest

import mainframe_ecs as mf


@pytest.fixture
def world():
    return mf.World(seed=1)


@pytest.fixture
def files(tmp_path):
    """A folder with a small project of each editor."""
    return shutil.copytree(Path(__file__).parent / "files", tmp_path / "files")
