"""Cython in a process that serves many kernels. To start Cython takes longer than to translate most of them."""

import contextlib
import gc
import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).resolve()


class Translator:
    """Its process starts with the first kernel, so a build with nothing to do pays nothing."""

    def __init__(self, folder):
        self.folder = folder
        self.process = None

    def translate(self, arguments):
        """Run Cython with some command-line arguments, and return whether it succeeded."""
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen([sys.executable, "-P", SCRIPT], cwd=self.folder, text=True, **pipes)
        print(json.dumps([str(each) for each in arguments]), file=self.process.stdin, flush=True)
        if self.process.stdout.readline():
            return True
        self.close()  # Cython has printed its errors and exited
        return False

    def close(self):
        if self.process is not None:
            self.process.communicate()
            self.process = None


def serve():
    """Read a list of arguments from each line, and answer with a line once that kernel is translated."""
    gc.set_threshold(100_000)  # Cython keeps most of what it allocates, so frequent collections find little
    from Cython.Compiler.Main import main

    for line in sys.stdin:
        sys.argv = ["cython", *json.loads(line)]
        with contextlib.redirect_stdout(sys.stderr):
            main(command_line=True)
        print("done", flush=True)


if __name__ == "__main__":
    serve()
