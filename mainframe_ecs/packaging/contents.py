"""What a packaged game needs of the engine. PyInstaller cannot see lazy imports, or those that kernels make."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mainframe_ecs.commands import checkout

# These come only with a game that imports them.
_OPTIONAL = re.compile(r"mainframe_ecs\.((__main__|commands|demos|editor|packaging)\b.*|testing\.\w+_plugin)")


def engine_modules() -> list[str]:
    """Return the names of the modules and kernels, without importing any."""
    files = _files((".py", checkout.MODULE_SUFFIX))
    names = {".".join([*folder.parts, file.name.partition(".")[0]]).removesuffix(".__init__") for file, folder in files}
    return sorted(name for name in names if not _OPTIONAL.fullmatch(name))


def engine_data() -> list[tuple[str, str]]:
    """Return the shaders, and the stubs that the public names are read from, each with the folder that it goes in."""
    return [(str(file), str(folder)) for file, folder in _files((".wgsl", "__init__.pyi"))]


def _files(endings: tuple[str, ...]) -> Iterator[tuple[Path, Path]]:
    """Yield each file with the folder that it is installed in, which in a checkout is not where it lies."""
    roots = {Path("mainframe_ecs"): Path(checkout.PACKAGE)}
    if checkout.IS_CHECKOUT:
        roots |= {Path("mainframe_ecs", name): Path(checkout.ROOT, name) for name in ("components", "systems")}
    for installed, root in roots.items():
        for place, _, names in os.walk(root):
            folder = installed / Path(place).relative_to(root)
            yield from ((Path(place, name), folder) for name in sorted(names) if name.endswith(endings))
