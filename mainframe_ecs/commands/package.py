"""`package`: a game as a folder that players can run. It is built aside and tried, and only then put in its place."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from mainframe_ecs.formats.settings import USER_DATA
from mainframe_ecs.packaging.plan import INTERNAL, Plan, is_package, plan_for
from mainframe_ecs.packaging.startup import TRIAL

_PATIENCE = 120  # seconds, for the trial
_LAST_LINES = 20  # of what a failed step has printed


def package_game(options: argparse.Namespace) -> None:
    plan = plan_for(options.folder, script=options.script, name=options.name, exclude=options.exclude)
    output = options.output.resolve()
    if output.exists() and not (output.is_dir() and (is_package(output) or not any(output.iterdir()))):
        raise FileExistsError(f"{options.output} is there already, and is no earlier package; give a new folder")
    if find_spec("PyInstaller") is None:
        raise ValueError("packaging needs PyInstaller; pip install 'mainframe-ecs[package]'")
    print(f"Packaging {plan.script} and its files ({len(plan.assets)}). This takes about a minute.", flush=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".mainframe-package-", dir=output.parent) as scratch:
        package = build(plan, Path(scratch))
        program = next(each for each in package.iterdir() if each.is_file())
        try_out([str(program)], Path(scratch))
        megabytes = sum(each.lstat().st_size for each in package.rglob("*")) / 1e6
        install(package, output, Path(scratch))
    print(f"Made {output / program.name}, and it plays. Give players its whole folder, of {megabytes:.0f} MB.")


def build(plan: Plan, scratch: Path) -> Path:
    plan.write(scratch / "plan.json")
    spec = resources.files("mainframe_ecs.packaging") / "game.spec"
    options = ["--log-level=ERROR", f"--distpath={scratch}", f"--workpath={scratch / 'work'}"]
    done = _run([sys.executable, "-m", "PyInstaller", *options, str(spec), "--", str(scratch / "plan.json")], scratch)
    if done.returncode:
        raise ValueError(f"PyInstaller failed, and said:\n{_last_lines(done.stdout)}")
    for line in (scratch / "warnings.txt").read_text("utf-8").splitlines():
        warnings.warn(line, stacklevel=1)
    return scratch / "package"


def try_out(command: list[str], scratch: Path) -> None:
    """Run the game from another folder, with no Python to find and a user's folder of its own."""
    report = scratch / "trial" / "report"
    report.parent.mkdir()
    report.touch()
    environment = {name: each for name, each in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
    environment |= {"PATH": "", TRIAL: str(report), USER_DATA: str(report.parent)}
    try:
        done = _run(command, report.parent, env=environment, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        raise ValueError(f"the game did not reach mf.run and play for a second within {_PATIENCE} seconds") from None
    said: dict[str, dict[str, None]] = {"fault": {}, "warning": {}, "traceback": {}, "played": {}}
    for kind, text in map(json.loads, report.read_text("utf-8").splitlines()):
        said[kind][text] = None
    for text in said["warning"]:
        warnings.warn(text, stacklevel=1)
    print(*said["traceback"], end="", file=sys.stderr)
    if said["fault"]:
        raise ValueError("no package was made, because " + "; and ".join(said["fault"]))
    if not said["played"]:
        how = f"ends with status {done.returncode}" if done.returncode else "never calls mf.run; see --script"
        logs = "".join(each.read_text("utf-8") for each in report.parent.glob("*/crash.log"))
        raise ValueError(f"no package was made, because the game {how}\n{_last_lines(done.stdout + logs)}".strip())


def install(package: Path, output: Path, scratch: Path) -> None:
    """Replace what an earlier package had of the same names. Whatever else is in the folder stays."""
    output.mkdir(exist_ok=True)
    (earlier := scratch / "earlier").mkdir()
    # The libraries go first: on Windows that fails while the game is running, and then nothing has changed.
    for part in sorted(package.iterdir(), key=lambda each: each.name != INTERNAL):
        if (output / part.name).exists():
            shutil.move(output / part.name, earlier)
        shutil.move(part, output)


def _run(
    command: list[str], folder: Path, *, env: dict[str, str] | None = None, timeout: float | None = None
) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        command,
        cwd=folder,
        env=env,
        timeout=timeout,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )


def _last_lines(text: str) -> str:
    return "\n".join(text.splitlines()[-_LAST_LINES:])
