"""Playing the open scene in another process, so that nothing the game does can harm the editor."""

import os
import subprocess
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path

from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.game import Game

_KEPT_LINES = 500  # that the editor has yet to take
_LONGEST_LINE = 2000
_PATIENCE = 2  # seconds that a game has to close


class Playtest:
    """One run of a copy of a scene, which has its unsaved edits."""

    def __init__(self, document: Document, game: Game | None) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="mainframe-ecs-", ignore_cleanup_errors=True)
        level = Path(self._folder.name).resolve() / Path(document.name).with_suffix(".mscene")
        level.write_bytes(document.as_bytes(level))
        command = [sys.executable, "-u", "-m", "mainframe_ecs.editor.play_level", str(level)]
        self._process = subprocess.Popen(
            [*command, game.name] if game else command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            encoding="utf-8",
            errors="replace",
        )
        self.cause = ""  # of its end: the last error that it printed, or else its last line
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        """The game's exit status, once it has ended and all its output has been read."""
        return None if self._reader.is_alive() else self._process.poll()

    @property
    def has_news(self) -> bool:
        return bool(self._lines) or self.status is not None

    def take_lines(self) -> list[str]:
        return [self._lines.popleft() for _ in range(len(self._lines))]

    def close(self) -> None:
        """End the game if it still runs, and delete the copy."""
        self._process.terminate()
        try:
            self._process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._folder.cleanup()

    def _read(self) -> None:
        assert self._process.stdout
        is_in_traceback = has_raised = False
        with self._process.stdout as output:
            for line in filter(None, (each.rstrip()[:_LONGEST_LINE] for each in output)):
                self._lines.append(line)
                if line.startswith("Traceback ("):
                    is_in_traceback = has_raised = True
                elif not line.startswith(" ") and (is_in_traceback or not has_raised):  # notes may follow an error
                    is_in_traceback = False
                    self.cause = line
