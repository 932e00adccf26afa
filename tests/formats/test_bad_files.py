"""Files as people save them, broken files, and files that are out to do harm."""

import base64
import copy
import json
import re
import shutil
import unicodedata
import zlib

import imageio.v3 as imageio
import numpy as np
import pytest
from everything import USING
from PIL import Image

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning", "ignore::mainframe_ecs.MissingTileWarning")
ENTRIES = [
    "tiled/town.world",
    "godot/level.tscn",
    "ldtk/caves.ldtk",
    "aseprite/hero.json",
    "formats/2/everything.mscene",
]


def texts(folder):
    return [path for path in sorted(folder.rglob("*.*")) if path.suffix != ".png"]


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def drawn(path):
    assert main(["render", str(path), "-o", str(path.with_name("out.png")), "--rect", "-50", "-50", "120", "120"]) == 0
    return imageio.imread(path.with_name("out.png"))


def with_a_mark_and_crlf(folder):
    for path in texts(folder):
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))


def as_utf_16(folder):
    for path in texts(folder):
        path.write_bytes(path.read_text("utf-8").encode("utf-16"))


def relinked(folder, link):
    for path in texts(folder):
        escaped = link if path.suffix in (".tsx", ".tmx") else link.replace("\\", "\\\\")
        path.write_text(re.sub(r'"[^"]*sheet\.png"', lambda _, e=escaped: f'"{e}"', path.read_text("utf-8")), "utf-8")


def in_another_case(folder):
    for path in list(folder.rglob("sheet.png")):
        path.rename(path.with_name("Sheet.PNG"))
    if (folder / "art").exists():
        (folder / "art").rename(folder / "ART")


def with_accents_and_backslashes(folder):
    for parent in {path.parent for path in texts(folder)}:
        (parent / "mes décors").mkdir()
        shutil.copy(next(folder.rglob("sheet.png")), parent / "mes décors" / unicodedata.normalize("NFD", "été 1.png"))
    relinked(folder, "mes décors\\été 1.png")


def from_another_machine(folder):
    for parent in {path.parent for path in texts(folder)} - {path.parent for path in folder.rglob("sheet.png")}:
        shutil.copy(next(folder.rglob("sheet.png")), parent)
    relinked(folder, "C:\\Users\\me\\sheet.png")


@pytest.mark.parametrize("entry", ENTRIES)
@pytest.mark.parametrize(
    "habit", [with_a_mark_and_crlf, as_utf_16, in_another_case, with_accents_and_backslashes, from_another_machine]
)
def test_the_same_picture_however_it_was_saved(files, entry, habit):
    expected = drawn(files / entry)
    habit((files / entry).parent)
    assert expected.any()
    assert np.array_equal(drawn(files / entry), expected)


def test_xml_in_the_encoding_that_it_declares(files):
    (path := files / "tiled/hall.tmx").write_bytes(
        path.read_text("utf-8").replace("UTF-8", "ISO-8859-1").encode("latin-1")
    )
    assert mf.load(path).children[0].name == "Café"


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (Image.fromarray(np.array([[0, 85, 255]], np.uint8)), {"transparency": 0}),
        (Image.fromarray(np.array([[0, 85, 255]], np.uint8)).convert("P"), {"transparency": 0}),
        (Image.fromarray(np.array([[0, 85 * 257, 65535]], np.uint16)), {"transparency": 0}),
        (Image.fromarray(np.array([[(0, 0), (85, 255), (255, 255)]], np.uint8)), {}),
    ],
)
def test_grey_palette_and_deep_images(tmp_path, image, options):
    image.save(tmp_path / "a.png", **options)
    assert mf.load(tmp_path / "a.png").pixels.tolist() == [[[0, 0, 0, 0], [85, 85, 85, 255], [255] * 4]]


BOMB = base64.b64encode(zlib.compress(bytes(1 << 24))).decode()
HALL, LEVEL, CAVES, SHEET, SAVE = "tiled/hall.tmx", *ENTRIES[1:]


@pytest.mark.parametrize(
    ("entry", "old", "new", "message"),
    [
        (HALL, "</map>", "", "not XML that can be read (no element found: line"),
        (HALL, "1,2,0,", "1,2,", "layers[0] 'Café': it holds 5 cells, but its size is 3 by 2"),
        (HALL, "1,2,0,", "1,x,0,", "'Café' > data: the data has '1,x,0"),
        (HALL, "1,2,0,", "1,2,4294967297,", "4294967297; they must fit 32 bits"),
        (HALL, 'firstgid="1"', 'firstgid="3"', "tile 1, which no tile set has"),
        (HALL, "art/tiles.tsx", "gone.tsx", "tilesets[0] > source: there is no file 'gone.tsx'"),
        (HALL, "art/tiles.tsx", "hall.tmx", "it holds a map; give a Tiled file that holds a tileset"),
        (HALL, 'width="3" height="2" tile', 'width="wide" height="2" tile', "at width: it is 'wide'; give a number"),
        (
            HALL,
            '"zlib">',
            f'"zlib">{BOMB}</data><data encoding="base64" compression="lz4">',
            "compression: it is 'lz4'",
        ),
        (HALL, '"zlib">e', '"zlib">f', "'Trim' > data: it is damaged zlib"),
        (HALL, "</data>\n  </layer>", f"</data><data>{BOMB}</data></layer>", "it holds more than 6 cells"),
        (HALL, 'width="3" height="2">', 'width="99999" height="99999">', "and 268435456 can be read"),
        (HALL, "<map ", '<!DOCTYPE map [<!ENTITY a "b">]><map ', "declares XML entities, which are never expanded"),
        (HALL, "<objectgroup", "<group>" * 99 + "</group>" * 99 + "<objectgroup", "nested over 64 deep"),
        ("tiled/town.world", "annex_(", "(a*)*(", "no repeated group"),
        ("tiled/art/tiles.tsx", "sheet.png", "tiles.tsx", "image: "),
        (LEVEL, "format=4", "format=2", "open it in Godot 4"),
        (LEVEL, "Vector2(4, -20)", "Vector2(4 -20)", "at line 53: '-20)' where a comma or ) should be"),
        (LEVEL, "Vector2(4, -20)", '"left"', "line 52, node 'Hero' > position: it is 'left'; give 2 numbers"),
        (LEVEL, "Vector2(4, -20)", "[" * 99, "nested over 64 deep"),
        (LEVEL, 'SubResource("body")', 'SubResource("soul")', "SubResource('soul') is not declared"),
        (LEVEL, 'uid="uid://crate" path="res://props/crate.tscn"', 'path="level.tscn"', "level.tscn > level.tscn"),
        (LEVEL, 'parent="Hero"', 'parent="Villain"', "there is no node 'Villain'"),
        (CAVES, '"levels": [', '"levels": [,', "at line 74, column 13"),
        (
            CAVES,
            '"layerDefUid": 3',
            '"layerDefUid": 33',
            "'Walls' > layerDefUid: none of the project's layers has the uid 33",
        ),
        (SHEET, '"x": 16', '"x": 30', "frames[2]: the frame is (30, 0, 8, 8), which leaves <Texture sheet.png 32x16>"),
        (SHEET, '"to": 3', '"to": 2', "'duck' > to: it is 2; give a whole number from 3 to 65535"),
        (SHEET, '"3"', '"999999999"', "can be read"),
        (SHEET, '"frames": [', '"frames": ' + "[" * 200_000, "nested too deep"),
        (SAVE, '"count": 20', '"count": 2000000000', "entities, and 16777216 can be read"),
        (SAVE, '"Mass": 2', '"Mass": -2', "props > Mass: RigidBody.mass is -2"),
    ],
)
def test_a_broken_file_gives_one_line_with_its_name_the_place_and_the_cause(files, capsys, entry, old, new, message):
    edit(files / entry, old, new)
    assert main(["convert", str(files / entry), str(files / "out.mscene")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert (files / entry).name in line
    assert not (files / "out.mscene").exists()


def test_resources_that_include_each_other(tmp_path):
    for name, other in ("ab", "ba"):
        animation = {"type": "SpriteAnimation", "props": {"Textures": [{"path": f"{other}.mres"}]}}
        (tmp_path / f"{name}.mres").write_text(
            json.dumps({"format": 2, "type": "SpriteFrames", "props": {"Animations": [animation]}})
        )
    with pytest.raises(mf.FormatError, match=r"a\.mres > b\.mres > a\.mres"):
        mf.load(tmp_path / "a.mres")


def test_scenes_that_multiply_are_refused(tmp_path):
    for level in range(9):
        link = f'[ext_resource type="PackedScene" path="{level - 1}.tscn" id="1"]' * bool(level)
        copies = "".join(f'[node name="{n}" parent="." instance=ExtResource("1")]' for n in range(100)) * bool(level)
        (tmp_path / f"{level}.tscn").write_text(f'[gd_scene format=3]{link}[node name="a" type="Node"]{copies}')
    with pytest.raises(mf.FormatError, match="nodes, and 524288 can be read"):
        mf.load(tmp_path / "8.tscn")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tmx", b"", "is empty"),
        ("a.json", b"{}", "no map"),
        ("a.ldtk", b"\xff", "not utf-8"),
        ("a.ase", b"PNG", "cannot be read as an Aseprite file"),
    ],
)
def test_files_of_the_wrong_kind(tmp_path, name, content, message):
    with pytest.raises(FileNotFoundError, match=f"no file at .*{name}"):
        mf.load(tmp_path / name)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(mf.FormatError, match=message):
        mf.load(tmp_path / name)


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2.5,
    70000,
    2**40,
    1e300,
    "",
    "x",
    "1",
    [],
    [1],
    [[]],
    {},
    {"res": "x"},
    {"rows": [1]},
]
ODD_WORDS = ["", "-1", "0", "1", "2.5", "70000", "99999999999", "1e300", "nan", "x", "null", "[]", '""', "{}", "true"]


def spoiled(text, rng):
    """A value, a word or a stretch of the text is changed."""
    if text.startswith("{") and rng.random() < 0.8:
        holders = []
        document = json.loads(text)
        waiting = [document]
        for each in waiting:
            keys = list(each) if isinstance(each, dict) else range(min(len(each), 6))
            holders += [(each, key) for key in keys]
            waiting += [each[key] for key in keys if isinstance(each[key], dict | list)]
        (holder, key), (other, its_key) = (holders[at] for at in rng.integers(len(holders), size=2))
        holder[key] = copy.deepcopy(other[its_key] if rng.random() < 0.3 else ODD_VALUES[rng.integers(len(ODD_VALUES))])
        return json.dumps(document)
    if rng.random() < 0.8:
        words = list(re.finditer(r'(?<==")[^"]*|(?<== ).*|[\w.]+', text))
        word, other = (words[at] for at in rng.integers(len(words), size=2))
        return text[: word.start()] + (other[0] if rng.random() < 0.3 else rng.choice(ODD_WORDS)) + text[word.end() :]
    start = rng.integers(len(text))
    return text[:start] + text[max(start + rng.integers(-60, 60), 0) :]


@pytest.mark.parametrize("entry", [*ENTRIES, "formats/3/camp.mscene", "formats/3/game.mscene"])
def test_fuzzed_files_load_whole_or_are_refused(files, entry):
    sources = texts((files / entry).parent)
    refused = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        source = sources[rng.integers(len(sources))]
        original = source.read_text("utf-8")
        source.write_text(spoiled(original, rng), "utf-8")
        try:
            if isinstance(loaded := mf.load(files / entry, using=USING), mf.Scene):
                mf.World().instantiate(loaded)
        except mf.FormatError as error:
            assert str(files) in str(error), seed  # noqa: PT017
            refused += 1
        source.write_text(original, "utf-8")
    assert 15 < refused < 135
