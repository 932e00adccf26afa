"""Fonts with options and the looks of text, in files, copies and hashes."""

import json
import pickle

import numpy as np
import pytest
from fonts import block_font_data, blocks
from kit import noise

import mainframe_ecs as mf

LOOKS = {
    "weight": 500,
    "outline_size": 1.5,
    "outline_color": (1, 0, 0, 1),
    "shadow_offset": (2, -1),
    "shadow_color": (0, 0, 1, 1),
    "markup": True,
    "right_to_left": False,
    "visible_characters": 5,
}


@pytest.fixture
def font(tmp_path):
    for name, advance in (("main", 500), ("bold", 900), ("hebrew", 700)):
        (tmp_path / f"{name}.ttf").write_bytes(block_font_data("א" if name == "hebrew" else "a", advance=advance))
    fallbacks = [tmp_path / "hebrew.ttf", blocks("猫"), mf.Font()]
    icons = {"gem": (noise(1, 8, 8), (2, 2, 4, 4))}
    return mf.Font(tmp_path / "main.ttf", bold=tmp_path / "bold.ttf", fallbacks=fallbacks, icons=icons)


def picture(world):
    return mf.render(world, rect=(0, -5, 100, 50))


def loaded(path):
    world = mf.World()
    world.instantiate(mf.load(path))
    return world


def test_looks_and_fonts_come_back_from_a_file(world, font, tmp_path):
    source = "אa[b]a[/b][icon=gem]猫z"
    drawing = mf.Drawing()
    drawing.text(source, (0, 20), font=font, **LOOKS)
    world.spawn(mf.Text(source, font=font, **LOOKS), drawing)
    mf.save(world, path := tmp_path / "talk.mscene")
    again = loaded(path)
    [(_, text)] = again.objects(mf.Text)
    assert {name: getattr(text, name) for name in LOOKS} == LOOKS
    assert text.font.measure(source, 9, markup=True) == font.measure(source, 9, markup=True)
    assert np.array_equal(picture(again), picture(world))
    assert path.read_text("utf-8").count(".ttf") == 3
    mf.save(mf.load(path), tmp_path / "again.mscene")
    assert np.array_equal(picture(loaded(tmp_path / "again.mscene")), picture(world))


def test_a_font_can_be_pickled(font):
    source = "אa[b]a[/b][icon=gem]猫z"
    assert pickle.loads(pickle.dumps(font)).measure(source, 9, markup=True) == font.measure(source, 9, markup=True)


def test_a_font_that_falls_back_on_itself_is_refused(world, tmp_path):
    world.spawn(mf.Text("a", font=mf.Font(fallbacks=[mf.Font()])))
    mf.save(world, path := tmp_path / "loop.mscene")
    document = json.loads(path.read_text("utf-8"))
    name, entry = next(each for each in document["resources"].items() if "props" in each[1])
    entry["props"]["Fallbacks"] = [{"res": name}]
    path.write_text(json.dumps(document))
    with pytest.raises(mf.FormatError, match="Fallbacks"):
        mf.load(path)


def test_plain_text_hashes_as_it_did_before_it_had_looks(world):
    world.spawn(mf.Text("Score", size=9, width=40, color=(1, 0, 0)))
    assert world.state_hash() == "e481b30662a35d3fba48e59b4261c30e"


@pytest.mark.parametrize("name", LOOKS)
def test_each_look_is_hashed_and_restored(world, name):
    label = world.spawn(mf.Text("Score"))
    plain = world.state_hash()
    setattr(world.get(label, mf.Text), name, LOOKS[name])
    changed = world.state_hash()
    snapshot = world.snapshot()
    world.despawn(label)
    world.restore(snapshot)
    assert plain != changed == world.state_hash()


def test_an_export_to_tiled_says_that_it_drops_the_looks(world, tmp_path):
    world.spawn(mf.Text("a", outline_size=1), mf.MapObject())
    with pytest.warns(mf.FileWarning, match="a text's font and looks"):
        mf.save(world, tmp_path / "a.tmx")
