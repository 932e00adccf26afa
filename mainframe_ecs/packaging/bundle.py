"""The build, as it runs inside PyInstaller. Entries are PyInstaller's: a name in the package, a source and a kind."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis

from mainframe_ecs.packaging import hook_folders
from mainframe_ecs.packaging.licenses import write_licenses
from mainframe_ecs.packaging.plan import INTERNAL, LICENSES, Plan
from mainframe_ecs.packaging.startup import MARK

# Every Linux desktop has these, and a player's graphics driver may need newer ones than this machine's.
_PLAYERS_OWN = re.compile(r"lib(stdc\+\+|gcc_s|mvec|z|X\w+|xkbcommon|bsd|md|freetype|png16|brotli\w+)\.so.*")
# Libraries mention these, and a game has no use for them. readline would also put it under the GPL.
_UNUSED = ["readline", "setuptools", "pip", "PIL.AvifImagePlugin", "PIL._avif", "PIL.ImageTk", "PIL.ImageQt"]


def build(plan_file: Path) -> None:
    """Make the package, and write what its maker should know in `warnings.txt` beside the plan."""
    plan = Plan.read(plan_file)
    game = Path(plan.folder)
    found = Analysis([str(game / plan.script)], pathex=[plan.folder], hookspath=hook_folders(), excludes=_UNUSED)
    binaries = [each for each in found.binaries if not _PLAYERS_OWN.fullmatch(each[0])]
    program = EXE(
        PYZ(found.pure),
        found.scripts,
        name=plan.name,
        exclude_binaries=True,
        contents_directory=INTERNAL,
        console=sys.platform != "win32",
    )
    package = Path(COLLECT(program, binaries, found.datas, name="package").name)
    if sys.platform == "linux":
        _strip(package / INTERNAL, binaries)
    _copy_assets(plan, package / INTERNAL)
    sources = [Path(source) for _, source, kind in (*found.pure, *binaries, *found.datas) if kind != "SYMLINK"]
    unlicensed = write_licenses([each for each in sources if each.is_file()], game, package / LICENSES)
    warnings = [f"no licence was found for {each}; add it to the folder {LICENSES}" for each in unlicensed]
    warnings += [f"the game imports {each}, which is not installed" for each in _missing_imports(found.graph, plan)]
    plan_file.with_name("warnings.txt").write_text("".join(f"{each}\n" for each in warnings), "utf-8")


def _strip(folder: Path, binaries: list[tuple[str, str, str]]) -> None:
    """Python's own libraries and Box2D are mostly symbols. Stripping those that auditwheel has patched breaks them."""
    standard = sysconfig.get_path("stdlib")
    names = [
        name
        for name, source, kind in binaries
        if kind != "SYMLINK" and (name.startswith(("libpython", "Box2D")) or Path(source).parents[1] == Path(standard))
    ]
    subprocess.run(["strip", "--strip-debug", *names], cwd=folder, check=bool(names))


def _copy_assets(plan: Plan, folder: Path) -> None:
    for name in plan.assets:
        if (folder / name).exists():
            raise SystemExit(f"the game's {name} has the name of one of the package's own files; rename it")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(plan.folder, name), folder / name)
    (folder / MARK).write_text("This game was packaged by mainframe-ecs.\n", "utf-8")


def _missing_imports(graph: Any, plan: Plan) -> list[str]:
    """The trial cannot find those that the game makes only later, inside a function."""

    def is_games(module: Any) -> bool:
        file = Path(getattr(module, "filename", None) or "/")
        return file.is_relative_to(plan.folder) and "site-packages" not in file.parts

    missing = [each for each in graph.iter_graph() if type(each).__name__ == "MissingModule"]
    return sorted(
        each.identifier for each in missing if "." not in each.identifier and any(map(is_games, graph.incoming(each)))
    )
