import shutil
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture
def files(tmp_path):
    """A folder with a small project of each editor."""
    return shutil.copytree(Path(__file__).parent / "files", tmp_path / "files")
