"""Loading rooms that share a tile set of 12,000 tiles."""

import statistics

import pytest
import rooms
from release import COMMIT, the_release, this_checkout


def test_rooms_that_share_a_large_tile_set(record, tmp_path):
    if (release := the_release()) is None:
        pytest.skip(f"commit {COMMIT} is not here; fetch the history")
    rooms.write_world(tmp_path)
    runs = {"": [], " release": []}
    for _ in range(3):
        runs[""].append(this_checkout().report("rooms.py", str(tmp_path), "--world"))
        runs[" release"].append(release.report("rooms.py", str(tmp_path)))
    for suffix, reports in runs.items():
        for name in reports[0]:
            record(name + suffix, statistics.median(each[name] for each in reports))
