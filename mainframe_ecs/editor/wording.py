"""The engine's messages speak to a programmer. These are the same, for somebody who is in the editor."""

import re

_WITH_GAME = "start the editor with --game MODULE"
_REWORDINGS = [
    (r", as it is not in using=", ", as only the game knows it"),
    (r"(?:give|pass) [^;()]*?using=(?:\[\w+\])?(?: of both save and load)?", _WITH_GAME),
    (r",? (?:which was not given to load )?in using=", ""),
    (r"(?:array|np\.\w+)\((\[[^()]*\]|[^(),]*)(?:, dtype=\w+)?\)", r"\1"),
    (r"Cell\(source=(\d+), atlas_x=(\d+), atlas_y=(\d+), alternative=\d+\)", r"the tile at \2, \3 of source \1"),
    (r"the layer of entity \d+ \('([^']*)'\)", r"\1"),
    (r"; restart the game", ""),
    (r"call fix_invalid_tiles\(\)", "erase those cells"),
    (r"take Scene '([^']*)' with \d+ children out, or pack without keep_links", r"unlink \1, or give another name"),
    (r"(?:Posix|Windows)Path\('([^']*)'\)", r"\1"),
    (r"<\w+\.(\w+): \d+>", lambda found: found[1].replace("_", " ").capitalize()),
    (r"<([A-Z][^<>]*)>", r"\1"),
]


def for_designers(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)  # type: ignore[call-overload]
    return message
