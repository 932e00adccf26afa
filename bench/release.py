"""The first release, in an environment of its own, as the other side of a comparison."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

COMMIT = "7ca0c12"
VARIABLE = "MAINFRAME_ECS_RELEASE_PYTHON"  # names the Python of an install that exists already
ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build" / "release"


class Install(NamedTuple):
    python: str
    environment: dict[str, str]

    def start(self, *arguments):
        # In this folder, the checkout's own package is not on the path by accident.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [self.python, *arguments]
        return subprocess.Popen(command, cwd=ROOT / "bench", env=self.environment, text=True, **pipes)

    def report(self, *arguments):
        """Run a program to its end, and return the JSON that it prints."""
        with self.start(*arguments) as process:
            output = process.stdout.read()
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return json.loads(output)


def this_checkout():
    return Install(sys.executable, dict(os.environ))


def the_release():
    """Return its install, which is made the first time, or None if this copy of the source lacks its commit."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    if VARIABLE in os.environ:
        return Install(os.path.abspath(os.environ[VARIABLE]), environment)
    python = HOME / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (HOME / "installed").exists():
        archive = shutil.which("git") and subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
        if not archive or archive.returncode:
            return None
        shutil.rmtree(HOME, ignore_errors=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(HOME / "source")
        subprocess.run([sys.executable, "-m", "venv", HOME / "venv"], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "."]
        subprocess.run(install, cwd=HOME / "source", env=environment, check=True)
        (HOME / "installed").touch()
    return Install(str(python), environment)
