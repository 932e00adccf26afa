"""Gamepad mappings, in the text form that SDL and GLFW share."""

import re

from mainframe_ecs.components.schema import checks

# A GUID, a name, and then pairs such as "a:b0". GLFW skips any other line without a word.
_LINE = re.compile(r"[0-9a-fA-F]{32},[^,]{1,127},[^,:]+:[^,]*(?:,[^,:]+:[^,]*)*,?")
_LONGEST = 1023  # bytes


def mapping_lines(text: str) -> list[str]:
    """Return the mappings in a text such as gamecontrollerdb.txt, less its comments and what only SDL can use."""
    lines = []
    for number, line in enumerate(checks.instance(text, "mappings", str).removeprefix("\ufeff").splitlines(), 1):
        line = line.strip()
        if not line or line.startswith(("#", "xinput,", "default,", "hidapi,")):
            continue
        if len(line.encode()) > _LONGEST or not _LINE.fullmatch(line):
            raise ValueError(
                f"line {number} of the mappings is {checks.show(line)}; give a GUID of 32 digits, a name "
                "and pairs such as a:b0, with commas between, as in SDL's gamecontrollerdb.txt"
            )
        lines.append(line)
    return lines
