import re
import tomllib

import pytest
from folders import ROOT
from packaging.requirements import Requirement

FOLDERS = "mainframe_ecs", "components", "systems", "demos"


def test_no_source_file_imports_scipy():
    """It is a third of a packaged game, and only the tests and the benchmarks have it."""
    sources = [path for name in FOLDERS for path in (ROOT / name).rglob("*") if path.suffix in (".py", ".pyx", ".pxd")]
    statement = re.compile(r"^\s*(from|import|cimport)\s+scipy\b", re.MULTILINE)
    assert sources
    assert [path for path in sources if statement.search(path.read_text("utf-8"))] == []


def test_an_install_does_not_bring_scipy():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert [each for each in project["dependencies"] if each.startswith("scipy")] == []


@pytest.mark.parametrize(("machine", "has_editor"), [("x86_64", False), ("arm64", True)])
def test_the_tests_need_the_editors_toolkit_only_on_macs_that_have_a_wheel_of_it(machine, has_editor):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"])
    needed = [each for each in listed if each.marker is None or each.marker.evaluate(mac)]
    assert any(each.name == "imgui-bundle" or "editor" in each.extras for each in needed) == has_editor
