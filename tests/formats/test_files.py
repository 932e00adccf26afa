"""Replacing a file, while other saves are killed or under way."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from mainframe_ecs.formats import files

STALLED_SAVE = """if True:
    import os, pathlib, sys
    from mainframe_ecs.formats.files import write_atomically
    os.fsync = lambda file: input("written\\n")
    write_atomically(pathlib.Path(sys.argv[1]), b"theirs")"""


@contextmanager
def stalled_save(path):
    """Another process, which has written its draft and waits for a line."""
    command = [sys.executable, "-c", STALLED_SAVE, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "written\n"
        yield process


def test_a_later_save_clears_the_draft_of_a_killed_one(tmp_path):
    (tmp_path / ".download.part").write_text("another program's")
    with stalled_save(tmp_path / "monday.mscene") as process:
        process.kill()
    (draft,) = tmp_path.glob(".mainframe-*.part")
    if sys.platform == "win32":
        os.utime(draft, (0, 0))
    files.write_atomically(tmp_path / "tuesday.mscene", b"ours")
    assert sorted(os.listdir(tmp_path)) == [".download.part", "tuesday.mscene"]


def test_a_save_under_way_in_another_process_is_left_alone(tmp_path):
    path = tmp_path / "slot.mscene"
    with stalled_save(path) as process:
        files.write_atomically(path, b"ours")
        process.communicate("\n", timeout=30)
    assert process.returncode == 0
    assert path.read_bytes() == b"theirs"


def test_saves_that_race_all_succeed(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: files.write_atomically(tmp_path / f"{number}", b"%d" % number), range(200)))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {str(n): str(n) for n in range(200)}


@pytest.mark.parametrize(("refusals", "content"), [(2, b"new"), (3, b"old")])
def test_a_save_retries_briefly_while_a_reader_holds_the_file(tmp_path, monkeypatch, refusals, content):
    replace = os.replace
    attempts = []

    def held(draft, target):
        attempts.append(draft)
        if len(attempts) <= refusals:
            raise PermissionError(13, "Access is denied")
        replace(draft, target)

    path = tmp_path / "slot.mscene"
    path.write_bytes(b"old")
    monkeypatch.setattr(files, "_RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(os, "replace", held)
    if content == b"old":
        with pytest.raises(PermissionError, match="was not saved"):
            files.write_atomically(path, b"new")
    else:
        files.write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]
