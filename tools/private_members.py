"""Counts the uses of another file's underscored members, and fails if there are too many. `--list` shows them.

A subclass may use what it inherits. For the rest, give the owner's module a function, such as `store_of`.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("mainframe_ecs", "components", "systems", "demos")
MOST = 80
NAMED_TUPLE = {"_asdict", "_field_defaults", "_make", "_replace"}  # these are public
USE = re.compile(r"(\w+|super\(\)|[\])])\.(_[A-Za-z0-9]\w*)")
DEFINITION = re.compile(r"(?m)(?:def |^ +(?:self\.|cls\.)?)(_[A-Za-z0-9]\w*)(?:\(| ?:| =)|cdef [\w ]+ (_\w+)")


def uses(text):
    """Return the line and the name of each use in one file."""
    own = {name for names in DEFINITION.findall(text) for name in names} | NAMED_TUPLE
    return [
        (number, name)
        for number, line in enumerate(text.splitlines(), 1)
        for owner, name in USE.findall(line)
        if owner not in ("self", "cls", "super()") and name not in own
    ]


def main(root):
    paths = [path for folder in FOLDERS for kind in ("*.py", "*.pyx") for path in sorted((root / folder).rglob(kind))]
    found = [
        f"{path.relative_to(root)}:{line}: {name}" for path in paths for line, name in uses(path.read_text("utf-8"))
    ]
    if len(found) > MOST or "--list" in sys.argv:
        print(*found, sep="\n")
    print(f"{len(found)} uses of another file's underscored members; at most {MOST} are allowed")
    return int(len(found) > MOST)


if __name__ == "__main__":
    sys.exit(main(ROOT))
