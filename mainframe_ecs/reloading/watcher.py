"""A thread that sleeps until the system says that a file has changed, so that frames never have to look."""

import logging
import os
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

_QUIET = 100  # milliseconds with no change, after which a save counts as over
_REVIEW = 500  # milliseconds between two looks at which folders there are


class Watcher:
    """It watches the files' folders, since many editors save by putting a new file in the old one's place.

    It sets `is_due` when a file may have changed. While `is_awaiting` is set, any file in those folders counts.
    """

    def __init__(self) -> None:
        self.is_due = False
        self.is_awaiting = False
        self._added: list[Path] = []
        self._files: set[str] = set()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="mainframe_ecs file watcher", daemon=True)
        self._thread.start()

    def add(self, files: Iterable[Path]) -> None:
        self._added.extend(files)

    def close(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        logging.getLogger("watchfiles").setLevel(logging.WARNING)  # it remarks on every change
        while not self._stop.is_set():
            try:
                if folders := self._folders():
                    self._watch(folders)
                else:
                    self._stop.wait(_REVIEW / 1000)
            except FileNotFoundError:  # a folder went just now
                self._stop.wait(_REVIEW / 1000)
            except (OSError, RuntimeError) as error:
                cure = "set WATCHFILES_FORCE_POLLING=1 to watch them another way"
                print(f"Files will not be reloaded, as they cannot be watched ({error}); {cure}", file=sys.stderr)
                return

    def _watch(self, folders: set[str]) -> None:
        """Return when other folders need watching. One that was deleted and made again is another."""
        import watchfiles

        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            step=_QUIET,
            stop_event=self._stop,
            rust_timeout=_REVIEW,
            yield_on_timeout=True,
            recursive=False,
        )
        for number, changes in enumerate(batches):
            paths = {path for _, path in changes}
            is_same = self._folders() == folders and not paths & folders
            # A change from before the watch began shows only in the file's stamp.
            if number == 0 or paths & self._files or (paths and self.is_awaiting):
                self.is_due = True
            if not is_same:
                return

    def _folders(self) -> set[str]:
        while self._added:
            self._files.add(os.path.realpath(self._added.pop()))
        return set(filter(os.path.isdir, set(map(os.path.dirname, self._files))))
