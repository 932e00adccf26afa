"""A material's WGSL shares a module with the engine's, so its globals are renamed where the two would clash."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|var\s*<[^>]*>|\w+|\S", re.DOTALL)
_DECLARATION = re.compile(r"fn|struct|const|override|alias|var(\s*<.*)?", re.DOTALL)
_LINKED = {"fragment", "Uniforms"}  # the engine's code refers to these two


def without_clashes(own_code: str, engine_code: str) -> str:
    """Return a material's code, line for line, with a new name for each of its globals that the engine's mentions.

    That covers the built-in functions too, which a global of the same name would hide from the engine.
    """
    names = list(_names(own_code))
    engine_words = set(re.findall(r"\w+", engine_code))
    clashing = {token[0] for token, is_global in names if is_global} & engine_words - _LINKED
    suffix = "_own"
    while suffix in own_code or suffix in engine_code:
        suffix += "0"
    for token, _ in reversed(names):
        if token[0] in clashing:
            own_code = own_code[: token.end()] + suffix + own_code[token.end() :]
    return own_code


def _names(code: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Yield the tokens other than members and attributes, each with whether it is a global being declared."""
    tokens = [token for token in _TOKEN.finditer(code) if not token[0].startswith(("//", "/*"))]
    words = ["", *(token[0] for token in tokens), ""]
    depth = 0
    keyword = ""  # of the global declaration that the token is in
    for before, token, after in zip(words, tokens, words[2:], strict=False):
        depth += (token[0] == "{") - (token[0] == "}")
        is_global = not depth and bool(_DECLARATION.fullmatch(before))
        if is_global:
            keyword = before
        if before not in (".", "@") and not (keyword == "struct" and after == ":"):
            yield token, is_global
