"""What every reader shares: unused keys, optional links, the one warning, and finding files."""

import json
import pickle
from pathlib import Path

import pytest

import mainframe_ecs as mf
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

PATH = Path("level.json")
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 99\n"


def reported(reading):
    with pytest.warns(mf.FileWarning) as caught:
        reading.report(PATH)
    (warning,) = caught
    return warning.message


def test_keys_that_nothing_asked_for_are_reported():
    reading = Reading()
    values = {"name": "Sky", "locked": True, "mode": "add", "x": "0", "y": "3", "tags": [], "depth": 0}
    for _ in range(2):
        layer = reading.watch(Node(values, PATH), "a layer", {"locked"}, {"x": 0, "y": 0})
        assert layer["name"].string() == "Sky"
    reading.watch(Node(values, PATH), "a table").entries()
    assert reported(reading).omissions == {"'mode' of a layer": 2, "'y' of a layer": 2, "'depth' of a layer": 2}


def test_the_whole_list_is_on_the_warning():
    reading = Reading()
    reading.omissions.update(f"thing {number}" for number in range(500))
    warning = pickle.loads(pickle.dumps(reported(reading)))
    assert str(warning).endswith("thing 11; and 488 more, which the warning's `omissions` lists")
    assert len(warning.omissions) == 500


def test_an_optional_thing_is_named_with_its_cause_but_a_limit_still_refuses(tmp_path):
    reading = Reading()
    link = Node("art/sky.png", tmp_path / "level.json", "image")
    with reading.optional("the sky"):
        reading.texture(link)
    assert reported(reading).omissions == {"the sky (there is no file 'art/sky.png')": 1}
    with pytest.raises(mf.FormatError, match="can be read"), reading.optional("the sea"):
        reading.spend("pixels", 1 << 40, link)


def test_a_file_found_by_its_name_alone_is_warned_of(files):
    path = files / "aseprite/hero.json"
    path.write_text(path.read_text().replace('"sheet.png"', json.dumps("C:\\art\\sheet.png")))
    with pytest.warns(mf.FileWarning, match=r"which is missing, so the sheet\.png beside hero\.json is used"):
        mf.load(path)


@pytest.mark.parametrize("suffix", ["png", "ogg", "tmx", "json", "ldtk", "tscn", "mscene", "mreplay", "ttf"])
def test_a_git_lfs_pointer_is_named(tmp_path, suffix):
    path = tmp_path / f"big.{suffix}"
    path.write_text(POINTER)
    with pytest.raises(mf.FormatError, match=f"big.{suffix} is a Git LFS pointer.*git lfs pull"):
        (mf.Font if suffix == "ttf" else mf.load)(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_json_in_each_of_its_encodings(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{"name": "Café"}'.encode(encoding))
    assert Node.of_json(tmp_path / "a.json")["name"].string() == "Café"
