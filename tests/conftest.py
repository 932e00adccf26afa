from pathlib import Path

import pytest

import mainframe_ecs as mf


@pytest.fixture
def world():
    return mf.World(seed=1)


@pytest.fixture
def corpus():
    """Real maps with Tiled's own pictures of them. Their licences keep them out of this repository."""
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of third-party maps is not beside this checkout")
    return folder
