"""All of packaging but PyInstaller's own run, which `make test-package` has."""

import re
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from folders import ROOT

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main
from mainframe_ecs.commands.package import install, try_out
from mainframe_ecs.packaging.contents import engine_data, engine_modules
from mainframe_ecs.packaging.licenses import write_licenses
from mainframe_ecs.packaging.plan import plan_for

MARK = "_internal/mainframe-ecs.txt"
# What the launcher and the hook do, around a game's script.
LAUNCHER = """
import runpy, sys
sys.path.insert(0, {root!r})
sys.prefix, sys.executable, sys.frozen = sys.argv[1], "Cave Diver.exe", True
from mainframe_ecs.packaging import startup, trial
trial._SYSTEM_FOLDERS += ({root!r}, sys.base_prefix, sys.exec_prefix)  # where this Python's modules are
startup.start()
runpy.run_path("game.py", run_name="__main__")
"""


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")
    return folder


def launch(tmp_path, code):
    assets = make(tmp_path / "out", MARK) / "_internal"
    (assets / "game.py").write_text(code)
    return [sys.executable, "-c", LAUNCHER.format(root=str(Path(mf.__file__).parents[1])), str(assets)]


def test_assets_are_all_but_code_and_clutter(tmp_path):
    kept = ["README.md", "art/build/wall.png", "art/héro 1.png", "levels/one.tmx"]
    clutter = ["game.py", "rules/ai.py", ".git/HEAD", "art/.DS_Store", "__pycache__/a.pyc", "game.spec", "dist/a"]
    folders = ["env/pyvenv.cfg", "env/lib/a.so", f"last/{MARK}", "tests/title.png", "art/hero.psd", "notes/plot.txt"]
    game = make(tmp_path / "Cave Diver", *kept, *clutter, *folders)
    plan = plan_for(game, exclude=["*.psd", "notes/"])
    assert sorted(plan.assets) == kept
    assert plan.name == "Cave Diver"
    assert plan.script == "game.py"


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_links_are_followed_but_not_in_circles(tmp_path):
    game = make(tmp_path / "game", "main.py")
    (game / "art").symlink_to(make(tmp_path / "shared", "hero.png"))
    (tmp_path / "shared/back").symlink_to(game)
    assert plan_for(game).assets == ["art/hero.png"]
    (game / "gone").symlink_to(tmp_path / "nothing")
    with pytest.raises(FileNotFoundError, match="link to nothing"):
        plan_for(game)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("absent -o out", "there is no folder absent"),
        ("game/game.py -o out", "--script game.py"),
        ("full -o out", "has no game.py or main.py"),
        ("game -o out --script play.py", "has no play.py"),
        ("game -o out --script ../full/keep.txt", "lies directly in"),
        ("game -o out --script bad.py", "line 1 of bad.py"),
        ("game -o out --name a:b", "cannot be named 'a:b'"),
        ("game -o out --name licenses", "cannot be named"),
        ("game -o full", "is no earlier package"),
        ("game -o game", "is no earlier package"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(tmp_path, monkeypatch, capsys, arguments, complaint):
    monkeypatch.chdir(make(tmp_path, "game/game.py", "full/keep.txt"))
    (tmp_path / "game/bad.py").write_text("def")
    before = sorted(tmp_path.rglob("*"))
    assert main(["package", *arguments.split()]) == 1
    assert complaint in capsys.readouterr().err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_new_package_replaces_only_the_last_ones_parts(tmp_path):
    output = make(tmp_path / "out", "game", MARK, "_internal/stale.png", "manual.pdf")
    install(make(tmp_path / "new", "game", MARK, "licenses/README.txt"), output, tmp_path)
    files = sorted(each.relative_to(output).as_posix() for each in output.rglob("*") if each.is_file())
    assert files == [MARK, "game", "licenses/README.txt", "manual.pdf"]


def test_the_hook_has_every_kernel_and_shader_and_no_tool():
    modules = engine_modules()
    for source in [*ROOT.glob("mainframe_ecs/**/*.pyx"), *ROOT.glob("components/**/*.pyx")]:
        parts = source.relative_to(ROOT).with_suffix("").parts
        assert ".".join(parts if parts[0] == "mainframe_ecs" else ("mainframe_ecs", *parts)) in modules
    assert "mainframe_ecs.components._cython" in modules
    assert "mainframe_ecs.systems.gpu.device" in modules
    assert [each for each in modules if re.search("editor|commands|demos|pytest", each)] == []
    data = {Path(folder, Path(file).name).as_posix() for file, folder in engine_data()}
    assert data >= {f"mainframe_ecs/systems/gpu/{each.name}" for each in ROOT.glob("systems/gpu/*.wgsl")}
    assert "mainframe_ecs/__init__.pyi" in data


def test_what_kernels_import_is_imported_by_python_source_too():
    """PyInstaller cannot see into a kernel. If this fails, name the module in the hook's `hiddenimports`."""

    def imports(pattern):
        folders = "components", "systems", *(f"mainframe_ecs/{each}" for each in ("world", "state", "formats"))
        text = "\n".join(each.read_text("utf-8") for folder in folders for each in (ROOT / folder).rglob(pattern))
        return {"".join(each) for each in re.findall(r"(?m)^\s*(?:from (\w+)[\w.]* import|import (\w+))", text)}

    hook = (ROOT / "mainframe_ecs/packaging/hooks/hook-mainframe_ecs.py").read_text("utf-8")
    hidden = re.findall(r'"(\w+)"', re.search("hiddenimports = .*", hook)[0])
    assert "numpy" in imports("*.pyx")
    assert imports("*.pyx") - imports("*.py") - {*hidden, *sys.builtin_module_names} == set()


def test_the_entry_point_leads_to_the_hooks():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    module, function = project["entry-points"]["pyinstaller40"]["hook-dirs"].split(":")
    [folder] = getattr(import_module(module), function)()
    assert Path(folder, "hook-mainframe_ecs.py").is_file()


def test_licences_are_those_of_the_files_that_are_bundled(tmp_path):
    library = make(tmp_path, "system/libunheard.so.1", "game/own.so") / "system/libunheard.so.1"
    sources = [Path(np.__file__), library, tmp_path / "game/own.so"]
    assert write_licenses(sources, tmp_path / "game", folder := tmp_path / "licenses") == ["libunheard.so.1"]
    assert "NumPy Developers" in (folder / "numpy/LICENSE.txt").read_text("utf-8")
    assert "PYTHON SOFTWARE FOUNDATION" in (folder / "Python/LICENSE.txt").read_text("utf-8")
    assert f"numpy {np.__version__}" in (folder / "README.txt").read_text("utf-8")
    assert not (folder / "pytest").exists()


def test_a_library_inside_a_wheel_gets_its_licence_from_another_or_is_reported(tmp_path):
    sources = [Path(find_spec(name).origin) for name in ("freetype", "uharfbuzz", "wgpu", "glfw", "PIL")]
    assert write_licenses(sources[:-1], tmp_path, tmp_path / "without") == ["FreeType", "HarfBuzz"]
    folder = tmp_path / "with"
    assert write_licenses(sources, tmp_path, folder) == []
    places = re.findall(r"that licence is in (.+)\.", (folder / "README.txt").read_text("utf-8"))
    for place, words in zip(places, ("David Turner", "Behdad Esfahbod", "Version 2.0, January 2004"), strict=True):
        assert words in (folder / place).read_text("utf-8")


def test_a_trial_plays_a_game_whose_assets_are_beside_it(tmp_path):
    code = "import mainframe_ecs as mf\nopen('mainframe-ecs.txt').close()\nworld = mf.World()\n"
    code += "world.after(0.9, lambda: open('played', 'w').close())\nmf.run(world)"
    try_out(launch(tmp_path, code), tmp_path)
    assert (tmp_path / "out/_internal/played").exists()


def test_a_trial_says_what_a_player_would_lack(tmp_path, capsys):
    code = f"import mainframe_ecs as mf\nopen({str(make(tmp_path, 'story.txt') / 'story.txt')!r}).close()\n"
    with pytest.raises(ValueError, match=r"story\.txt, which a player will not have.*missing \(.*hero\.png"):
        try_out(launch(tmp_path, code + "mf.load('hero.png')"), tmp_path)
    assert "line 3" in capsys.readouterr().err


@pytest.mark.parametrize(("code", "complaint"), [("pass", "never calls mf.run"), ("exit(3)", "ends with status 3")])
def test_a_game_that_does_not_play_fails_its_trial(tmp_path, code, complaint):
    with pytest.raises(ValueError, match=complaint):
        try_out([sys.executable, "-c", code], tmp_path)


def test_crashes_are_added_to_a_log_in_the_users_folder(tmp_path):
    log = mf.user_folder("Cave Diver") / "crash.log"
    subprocess.run(launch(tmp_path, "pass"), check=True)
    assert not log.exists()
    log.write_text("earlier\n")
    code = "import threading\n(worker := threading.Thread(target=lambda: {}['é'])).start()\nworker.join()\n1 / 0"
    done = subprocess.run(launch(tmp_path, ascii(code).join(["exec(", ")"])), capture_output=True, errors="replace")
    assert done.returncode == 1
    assert str(log) in done.stderr
    assert re.search("earlier.*KeyError: 'é'.*Traceback.*ZeroDivisionError", log.read_text("utf-8"), re.DOTALL)


def test_a_packaged_game_has_no_overlay_on_f3(world, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    world.input.press_key("F3")
    assert not world.viewport.show_debug
