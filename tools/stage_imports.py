"""Lays the source out for import-linter, which reads only Python: each kernel becomes a module of its imports alone."""

import re
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = {"mainframe_ecs": "", "components": "components", "systems": "systems", "demos": "demos"}
IMPORT = re.compile(r"(?m)^[ \t]*(from [\w.]+ c?import (?:\([^)]*\)|.*)|c?import [\w.]+)")


def stage(package):
    shutil.rmtree(package, ignore_errors=True)
    for folder, installed in FOLDERS.items():
        for source in sorted((ROOT / folder).rglob("*.p*")):
            if source.suffix not in (".py", ".pyx", ".pxd"):
                continue
            text = source.read_text("utf-8")
            if source.suffix != ".py":
                text = "".join(line.replace("cimport", "import") + "\n" for line in IMPORT.findall(text))
            module = (package / installed / source.relative_to(ROOT / folder)).with_suffix(".py")
            module.parent.mkdir(parents=True, exist_ok=True)
            with module.open("a", encoding="utf-8") as file:  # a kernel and its declarations are one module
                file.write(text)


if __name__ == "__main__":
    stage(Path(sys.argv[1]) / "mainframe_ecs")
