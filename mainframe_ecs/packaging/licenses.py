"""The licences of what a package holds, each in a folder of its own, with a list of them all."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from mainframe_ecs.commands import checkout

_LICENSE = re.compile(r"(licen[sc]e|copying|notice|authors|ofl)(?!.*\.pyc?$)", re.IGNORECASE)
_ALWAYS = ("mainframe-ecs", "pyinstaller")  # a checkout's files are not in its record, and nor is the launcher
_APACHE = b"TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION"


class Embedded(NamedTuple):
    """A library inside a wheel that has only its own licence. Another wheel has the text, which `heading` finds."""

    name: str
    credit: str
    heading: bytes | None  # None if the licence does not ask for its text to go with a program


_EMBEDDED = {
    "freetype-py": Embedded(
        "FreeType",
        "Portions of this software are copyright The FreeType Project (freetype.org).",
        b"The FreeType Project LICENSE",
    ),
    "glfw": Embedded("GLFW", "It is from glfw.org, under the zlib licence.", None),
    "uharfbuzz": Embedded("HarfBuzz", "It is from harfbuzz.github.io.", b"HarfBuzz is licensed under"),
    "wgpu": Embedded("wgpu-native", "It is from github.com/gfx-rs/wgpu-native, under Apache 2.0.", _APACHE),
    "resvg-py": Embedded("resvg", "It is from github.com/linebender/resvg, under Apache 2.0.", _APACHE),
}


class Work(NamedTuple):
    name: str
    version: str
    licenses: dict[str, Path]  # by the names that they are given in the package


def write_licenses(sources: Iterable[Path], game: Path, folder: Path) -> list[str]:
    """Copy the licences of the works that some files are from, and return the names of those that have none."""
    works = _works(sources, game)
    lines = ["This game holds the following works. The folder of each has its licence.", ""]
    unlicensed = [work.name for work in works if not work.licenses]
    folder.mkdir(parents=True)
    for work in works:
        lines.append(f"{work.name} {work.version}".strip())
        if library := _EMBEDDED.get(work.name.lower().replace("_", "-")):
            lines.append(f"    It holds {library.name}. {library.credit}")
            if library.heading and (place := _place_of(library.heading, works)):
                lines.append(f"    The text of that licence is in {place}.")
            elif library.heading:
                unlicensed.append(library.name)
        for name, file in work.licenses.items():
            (folder / work.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / work.name / name)
    (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return unlicensed


def _place_of(heading: bytes, works: list[Work]) -> str | None:
    """Return the shortest of the package's licence files that has a heading."""
    texts = {f"{work.name}/{name}": file.read_bytes() for work in works for name, file in work.licenses.items()}
    return min((place for place in texts if heading in texts[place]), key=lambda place: len(texts[place]), default=None)


def _works(sources: Iterable[Path], game: Path) -> list[Work]:
    left = {os.path.abspath(each) for each in sources}
    works = {"Python": _python()}
    for distribution in metadata.distributions():
        files = {os.path.abspath(str(each.locate())) for each in distribution.files or ()}
        if files & left or distribution.name.replace("_", "-") in _ALWAYS:
            works.setdefault(distribution.name, _distribution(distribution))
            left -= files
    for file in map(Path, sorted(left)):
        is_library = ".so" in file.suffixes or file.suffix.lower() in (".dll", ".dylib")
        if is_library and not (_is_pythons(file) or file.is_relative_to(game) or file.is_relative_to(checkout.ROOT)):
            work = _system_library(file)
            works.setdefault(work.name, work)
    return sorted(works.values(), key=lambda work: work.name.lower())


def _distribution(distribution: metadata.Distribution) -> Work:
    licenses = {}
    for file in distribution.files or ():
        is_listed = file.parts[0].endswith(".dist-info") and file.parts[1] == "licenses"
        if is_listed:
            licenses["/".join(file.parts[2:])] = Path(str(file.locate()))
        elif len(file.parts) <= 2 and _LICENSE.match(file.name):  # a checkout's own record lists it at the top
            licenses[file.name] = Path(str(file.locate()))
    return Work(distribution.name, distribution.version, licenses)


def _python() -> Work:
    places = Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    return Work("Python", platform.python_version(), {each.name: each for each in places if each.is_file()})


def _is_pythons(file: Path) -> bool:
    """On Windows, Python's licence has those of the libraries that come with it."""
    home = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    return file.name.startswith("libpython") or file.is_relative_to(home)


def _system_library(file: Path) -> Work:
    """Only Debian and its kin have one place for a library's licence."""
    if shutil.which("dpkg-query"):
        search = ["dpkg-query", "--search", f"*/{file.parent.name}/{file.name}"]
        owner = subprocess.run(search, capture_output=True, text=True).stdout.partition(":")[0]
        if owner and (notice := Path("/usr/share/doc", owner, "copyright")).is_file():
            return Work(owner, "", {notice.name: notice})
    return Work(file.name, "", {})
