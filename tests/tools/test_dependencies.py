import re
import tomllib

from folders import ROOT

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
