"""The pytest plugin. pytest imports it at every start, so it loads the engine only when a test asks."""

import os
import re
import tempfile
import uuid
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from mainframe_ecs.testing.film import Film
    from mainframe_ecs.world import World

_FILMS = pytest.StashKey[list["Film"]]()
_USER_DATA = "MAINFRAME_ECS_USER_DATA"
_MOST_WORLDS = 4  # filmed in one test


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("mainframe_ecs")
    group.addoption("--update-pictures", action="store_true", help="let assert_picture write the pictures that differ")
    group.addoption("--failure-pictures", choices=("png", "gif"), help="save a picture of a failing test's worlds")
    group.addoption("--failure-pictures-dir", default="failures", metavar="DIR", help="where; by default, failures")


def pytest_configure(config: pytest.Config) -> None:
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)
    patch.setenv(_USER_DATA, scratch.name)  # already while a game is imported
    if config.getoption("--update-pictures"):
        from mainframe_ecs.testing.pictures import UPDATE

        patch.setenv(UPDATE, "1")


@pytest.fixture(autouse=True)
def _own_user_folder() -> Iterator[None]:
    """Each test gets an empty `user_folder`, so it neither reads nor changes the player's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(_USER_DATA, os.path.join(os.environ.get(_USER_DATA) or tempfile.gettempdir(), uuid.uuid4().hex))
        yield


@pytest.fixture
def world() -> "World":
    """An empty world, with seed 0."""
    from mainframe_ecs.world import World

    return World()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    """With --failure-pictures, film the first worlds that a test or its fixtures make."""
    if not (kind := item.config.getoption("--failure-pictures")):
        return (yield)
    from mainframe_ecs.testing.film import Film
    from mainframe_ecs.world.world import World, watch_new_worlds

    films = item.stash[_FILMS] = []

    def watch(world: World) -> None:
        if len(films) < _MOST_WORLDS:
            films.append(Film(world, rolling=kind == "gif"))

    try:
        with watch_new_worlds(watch):
            return (yield)
    finally:
        while films:
            films.pop().stop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, Any]:
    report = yield
    if report.failed and (films := item.stash.get(_FILMS, [])):
        config = item.config
        stem = re.sub(r"[^\w.]+", "-", item.nodeid).strip("-")[-150:]
        folder = config.invocation_params.dir / config.getoption("--failure-pictures-dir")
        kind = config.getoption("--failure-pictures")
        paths = [folder / f"{stem}{f'-{at + 1}' * (len(films) > 1)}.{kind}" for at in range(len(films))]
        report.sections.append(("Pictures of its worlds", "\n".join(map(_saved, list(films), paths))))
    return report


def _saved(film: "Film", path: Path) -> str:
    try:
        film.save(path)
    except Exception as error:  # the test's own failure is the one to report
        return f"{path.name} could not be made: {error}"
    return str(path)
