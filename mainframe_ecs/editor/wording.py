"""The engine's messages speak to a programmer. These are the same, for somebody who is in the editor."""

import re

_WITH_GAME = "start the editor with --game MODULE"
_REWORDINGS = [
    (r", as it is not in using=", ", as only the game knows it"),
    (r"(?:give|pass) [^;()]*?using=(?:\[\w+\])?(?: of both save and load)?", _WITH_GAME),
    (r",? (?:which was not given to load )?in using=", ""),
    (r"(?:array|np\.\w+)\((\[[^()]*\]|[^(),]*)(?:, dtype=\w+)?\)", r"\1"),
    (r"(?:Posix|Windows)Path\('([^']*)'\)", r"\1"),
    (r"<\w+\.(\w+): \d+>", lambda found: found[1].replace("_", " ").capitalize()),
    (r"<([A-Z][^<>]*)>", r"\1"),
]


def for_designers(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)  # type: ignore[call-overload]
    return message
