"""What a packaged game does before its own first line."""

import atexit
import faulthandler
import os
import platform
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import TracebackType

from mainframe_ecs.formats.settings import user_folder

MARK = "mainframe-ecs.txt"  # among the assets of what `mainframe-ecs package` has made
TRIAL = "MAINFRAME_ECS_TRIAL"  # the variable that names the file for a trial's report
_LONGEST_LOG = 1 << 20  # bytes


@cache
def start() -> None:
    assets = Path(sys.prefix)
    log_crashes(user_folder(Path(sys.executable).name.removesuffix(".exe")) / "crash.log")
    if (assets / MARK).exists():
        os.chdir(assets)
    if report := os.environ.pop(TRIAL, None):
        from mainframe_ecs.packaging.trial import Trial

        Trial(Path(report), assets).begin()


def log_crashes(path: Path) -> None:
    """Add the traceback of each uncaught error to a file, and that of a crash in a driver too."""
    try:
        is_long = path.exists() and path.stat().st_size > _LONGEST_LOG
        log = path.open("w" if is_long else "a", encoding="utf-8", errors="backslashreplace")
    except OSError:  # the game can be played without
        return

    def report(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt | SystemExit):
            return
        text = "".join(traceback.format_exception(kind, error, trace))
        with suppress(OSError):
            print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} on {platform.platform()}\n{text}", file=log, flush=True)
            text += f"This is saved in {path}\n"
        if sys.stderr:  # a program on Windows has none
            sys.stderr.write(text)

    def close() -> None:
        faulthandler.disable()
        with suppress(OSError):
            log.close()
            if not path.stat().st_size:
                path.unlink()

    faulthandler.enable(log)
    sys.excepthook = report
    threading.excepthook = lambda crash: report(crash.exc_type, crash.exc_value, crash.exc_traceback)
    atexit.register(close)
