"""The trial, as it runs inside a packaged game: each of the engine's libraries, and the game's first second.

It needs no display. What it finds goes into a file, a line of JSON at a time, so that a crash loses none of it.
"""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, NoReturn

import mainframe_ecs as mf
from mainframe_ecs.display.pacer import Pacer
from mainframe_ecs.formats.settings import USER_DATA

TICKS = 60
_LIBRARIES = {
    "rigid bodies": "Box2D",
    "sound": "miniaudio",
    "windows": "rendercanvas.glfw",
    "drawing": "wgpu.backends.wgpu_native",
    "images": "PIL.PngImagePlugin",
    "SVG": "resvg_py",
    "polygons": "mapbox_earcut",
    "XML maps": "defusedxml.ElementTree",
    "compressed maps": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/sys", "/usr", "/lib", "/System", "/Library", "C:/Windows")


class Trial:
    def __init__(self, report: Path, assets: Path) -> None:
        self._report = report.open("a", encoding="utf-8")
        folders = assets.parent, report.parent, os.environ[USER_DATA], *_SYSTEM_FOLDERS
        self._own_folders = [Path(each).resolve() for each in folders]

    def begin(self) -> None:
        for what, module in _LIBRARIES.items():
            self._check(what, importlib.import_module, module)
        self._check("text", lambda text: mf.Font().measure(text, 16, width=40), "Text \u05d0")
        self._check("the engine", lambda names: [getattr(mf, name) for name in names], vars(mf)["__all__"])
        sys.addaudithook(self._audit)
        sys.excepthook = self._crashed
        vars(mf)["run"] = self._run

    def _check(self, what: str, work: Callable[[Any], object], argument: Any) -> None:
        try:
            work(argument)
        except Exception as error:
            self._say("fault", f"a part for {what} is missing ({error}); run mainframe-ecs doctor")

    def _run(self, world: mf.World, **options: Any) -> NoReturn:
        pacer = Pacer(world, TICKS)
        while not pacer.finished:
            pacer.advance(1 / pacer.world.tick_rate)
        try:
            renderer = mf.Renderer(pacer.world.viewport.window_size)
        except mf.AdapterError as error:
            self._say("warning", f"the game was played but not drawn, because {error}")
        else:
            renderer.draw(pacer.world)
        self._say("played", "")
        os._exit(0)  # the game's code after `run` expects that a player has been playing

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """A file from elsewhere on this machine loads now, and would not for a player."""
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = Path(arguments[0]).resolve()
            if os.path.isfile(path) and not any(map(path.is_relative_to, self._own_folders)):
                cure = "move it into the game's folder, and name it by a relative path"
                self._say("fault", f"the game reads {path}, which a player will not have; {cure}")

    def _crashed(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        self._say("traceback", "".join(traceback.format_exception(error)))
        self._say("fault", diagnosis(error))

    def _say(self, kind: str, text: str) -> None:
        print(json.dumps([kind, text]), file=self._report, flush=True)


def diagnosis(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return f"the module {error.name} is missing; install it, and name it in an import statement in the game"
    if isinstance(error, FileNotFoundError) or "there is no file" in str(error):
        cause = str(error).split("; ")[0]
        return f"a file is missing ({cause}); put it in the game's folder, where it is not hidden or excluded"
    return f"the game stops with {type(error).__name__}: {error}"
