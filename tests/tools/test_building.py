"""The build and its check, on a small checkout that has the real build files and two made-up kernels."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import build_backend
import pytest
import toolchain
from folders import ROOT
from translator import Translator

from mainframe_ecs.commands import checkout

COPIED = (
    "setup.py",
    "tools/toolchain.py",
    "tools/translator.py",
    "mainframe_ecs/__init__.py",
    "mainframe_ecs/__init__.pyi",
    "mainframe_ecs/__main__.py",
    "mainframe_ecs/commands/checkout.py",
    "mainframe_ecs/commands/__init__.py",
    "mainframe_ecs/commands/doctor.py",
    "mainframe_ecs/testing/__init__.py",
    "mainframe_ecs/testing/__init__.pyi",
    "mainframe_ecs/testing/pytest_plugin.py",
)
WRITTEN = {
    "pyproject.toml": """
        [project]
        name = "small"
        version = "1"
        [tool.setuptools]
        packages = ["mainframe_ecs", "mainframe_ecs.components", "mainframe_ecs.systems"]
        package-dir = {"mainframe_ecs.components" = "components", "mainframe_ecs.systems" = "systems"}
    """,
    "components/__init__.py": "",
    "components/factor.pxd": "cdef inline int factor(): return 2\n",
    "systems/__init__.py": "",
    "systems/scaled.pyx": "from mainframe_ecs.components.factor cimport factor\nVALUE = 10 * factor()\n",
    "systems/alone.pyx": "VALUE = 1\n",
}
MODULE = f"systems/alone{checkout.MODULE_SUFFIX}"


@pytest.fixture
def root(tmp_path):
    texts = {path: (ROOT / path).read_text("utf-8") for path in COPIED} | WRITTEN
    for path, text in texts.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, "utf-8")
    return tmp_path


@pytest.fixture
def recorded(root):
    """As if it had been built."""
    (root / MODULE).touch()
    checkout.write_record(str(root), checkout.state(str(root)))
    return root


def python(root, *arguments):
    environment = os.environ | {"PYTHONPATH": str(root)}
    return subprocess.run([sys.executable, *arguments], cwd=root, env=environment, capture_output=True, text=True)


def replace(path, old, new):
    """Edit a file and leave it looking old, as unpacking an archive may."""
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    os.utime(path, (1e9, 1e9))


def build(root):
    """The last names of the modules that had to be compiled."""
    done = python(root, "setup.py", "--quiet", "build_ext", "--inplace")
    assert done.returncode == 0, done.stderr
    lines = [line.split() for line in done.stdout.splitlines() if line.startswith("Compiling")]
    return {words[1].rpartition(".")[2] for words in lines}


def value(root, module):
    done = python(root, "-c", f"from mainframe_ecs.systems.{module} import VALUE; print(VALUE)")
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def test_a_build_compiles_what_has_changed_and_no_more(root):
    if not (toolchain.has_zig() or toolchain.has_compiler()):
        pytest.skip("there is no compiler here: pip brought one for the install only")
    replace(root / "setup.py", "O2", "O0" if sys.platform != "win32" else "O1")
    assert build(root) == {"_cython", "scaled", "alone"}
    assert value(root, "scaled") == 20

    replace(root / "components/factor.pxd", "2", "3")
    (root / "systems/alone.pyx").touch()
    assert build(root) == {"scaled"}
    assert value(root, "scaled") == 30

    (root / "systems/alone.pyx").unlink()
    (root / "systems/alone.py").write_text("VALUE = 5\n")
    (root / f"systems/scaled{checkout.MODULE_SUFFIX}").unlink()
    assert build(root) == set()
    assert value(root, "alone") == 5
    assert value(root, "scaled") == 30

    replace(root / "setup.py", "DEFINES = [", 'DEFINES = ["-DCHANGED", ')
    assert build(root) == {"_cython", "scaled"}


def test_a_file_that_is_only_newer_is_not_stale(recorded):
    os.utime(recorded / "systems/alone.pyx", (2e9, 2e9))
    assert checkout.problem(str(recorded)) is None


@pytest.mark.parametrize("path", ["systems/alone.pyx", "components/factor.pxd", "setup.py"])
def test_a_changed_source_is_named(recorded, path):
    replace(recorded / path, "\n", "\n\n")
    assert checkout.problem(str(recorded)) == f"out of date, as {path} has changed"


@pytest.mark.parametrize("path", ["systems/alone.pyx", "components/factor.pxd", MODULE])
def test_a_deleted_file_is_named(recorded, path):
    (recorded / path).unlink()
    assert checkout.problem(str(recorded)) == f"out of date, as {path} is gone"


def test_a_kernel_in_a_new_folder_is_named(recorded):
    (recorded / "systems/weather").mkdir()
    (recorded / "systems/weather/rain.pyx").touch()
    assert checkout.problem(str(recorded)) == "out of date, as systems/weather/rain.pyx is new"


def test_an_edit_during_a_build_is_not_missed(root):
    before = checkout.state(str(root))
    replace(root / "systems/alone.pyx", "1", "2")
    checkout.write_record(str(root), before)
    assert checkout.problem(str(root)) == "out of date, as systems/alone.pyx has changed"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-c", "import mainframe_ecs.components"], 1),
        (["-m", "mainframe_ecs", "demo"], 1),
        (["-m", "mainframe_ecs", "doctor"], 0),
    ],
)
def test_a_missing_build_is_reported_with_its_cure(root, arguments, status):
    done = python(root, *arguments)
    assert done.returncode == status
    assert "not built for Python" in done.stdout + done.stderr
    assert checkout.cure(str(root)) in done.stdout + done.stderr


def test_a_missing_build_does_not_keep_pytest_from_starting(root):
    assert python(root, "-c", "import mainframe_ecs.testing.pytest_plugin").returncode == 0


def test_the_makefiles_environment_is_cured_by_make(root, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(root / ".venv"))
    assert checkout.cure(str(root)).endswith("pip install -e ." if sys.platform == "win32" else "make kernels")


@pytest.mark.skipif(sys.platform == "win32", reason="CC does not choose the compiler there")
@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
@pytest.mark.parametrize("kind", ["wheel", "editable"])
def test_with_no_working_compiler_the_backend_asks_for_zig(monkeypatch, compiler, kind):
    monkeypatch.setenv("CC", compiler)
    monkeypatch.setattr(build_backend.build_meta, f"get_requires_for_build_{kind}", lambda settings: [])
    assert getattr(build_backend, f"get_requires_for_build_{kind}")() == [toolchain.ZIG]


def test_missing_headers_give_the_command_that_installs_them(monkeypatch, tmp_path):
    monkeypatch.setattr(toolchain, "header_folders", lambda: [str(tmp_path)])
    monkeypatch.setattr(shutil, "which", lambda name: name == "dnf")
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    with pytest.raises(SystemExit, match=r"sudo sh -c 'dnf install -y python3\.\d+-devel'"):
        toolchain.ensure_headers()


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = checkout.files(str(ROOT), ("__init__.py",), (*checkout.FOLDERS, "demos"))
    folders = [Path("mainframe_ecs", path.removeprefix("mainframe_ecs/")).parent for path in found]
    assert sorted(listed) == sorted(".".join(folder.parts) for folder in folders)


def test_every_kernel_has_a_stub():
    kernels = checkout.files(str(ROOT), (".pyx",))
    assert [path for path in kernels if not (ROOT / path).with_suffix(".pyi").exists()] == []


def test_a_translator_shows_cythons_error_and_goes_on_to_the_next_kernel(tmp_path, capfd):
    (tmp_path / "bad.pyx").write_text("cdef int value = missing\n")
    (tmp_path / "good.pyx").write_text("cdef int value = 1\n")
    translator = Translator(tmp_path)
    outcomes = [translator.translate(["-3", name]) for name in ("bad.pyx", "good.pyx")]
    translator.close()
    assert outcomes == [False, True]
    assert "bad.pyx:1" in capfd.readouterr().err
    assert "PyInit_good" in (tmp_path / "good.c").read_text("utf-8")
