"""JSON sheets, from Aseprite's kinds of export and from texture packers."""

import json

import numpy as np
import pytest
from kit import CLEAR, SHEET, block
from PIL import Image

import mainframe_ecs as mf

BOX = {"x": 0, "y": 0, "w": 1, "h": 1}


@pytest.mark.parametrize("layout", ["array", "hash"])
@pytest.mark.parametrize(
    ("tag", "shown"),
    [
        ("walk", "0011112" * 3),
        ("back", "2111100" * 3),
        ("sway", "00111121111" + "0011112111"),
        ("sway back", "21111001111" + "2111100111"),
        ("nod", "0011112" + "111100" + "11112" + "222"),
    ],
)
def test_aseprite_tags_play_for_their_milliseconds(files, world, layout, tag, shown):
    sheet = json.loads((path := files / "aseprite/hero.json").read_text())
    if layout == "hash":
        path.write_text(json.dumps(sheet | {"frames": {each.pop("filename"): each for each in sheet["frames"]}}))
    frames = mf.load(path)
    sprite = world.get(world.spawn(mf.AnimatedSprite(frames, autoplay=tag)), mf.AnimatedSprite)
    seen = ""
    for tick in range(21):
        world.step(dt=0.05 if tick else 0.025)
        seen += str(int(frames.get_animation(tag).frames[sprite.frame].region[0] // 8))
    assert seen == shown


@pytest.mark.parametrize("centered", [True, False])
@pytest.mark.parametrize("flips", [(False, False), (True, False), (True, True)])
def test_a_trimmed_frame_is_drawn_where_the_whole_one_was(files, world, centered, flips):
    look = {"centered": centered, "flip_h": flips[0], "flip_v": flips[1]}
    entity = world.spawn(mf.AnimatedSprite(mf.load(files / "aseprite/hero.json"), animation="duck", **look))
    whole = block(CLEAR, 8, 8)
    rect = (-4 * centered, -4 * centered, 8, 8)
    whole[4:7, 1:5] = SHEET[8:11, :4]
    assert world.get(entity, mf.AnimatedSprite).get_rect() == rect
    assert np.array_equal(mf.render(world, rect=rect), whole[:: 1 - 2 * flips[1], :: 1 - 2 * flips[0]])


@pytest.fixture
def load(tmp_path):
    """Entry `n` of a sheet is one pixel, whose red is `n`."""
    Image.fromarray(np.array([[(n, 0, 0, 255) for n in range(16)]], np.uint8)).save(tmp_path / "s.png")

    def load(document):
        (tmp_path / "s.json").write_text(json.dumps(document))
        return mf.load(tmp_path / "s.json")

    return load


def entries(names, **more):
    return [{"filename": name, "frame": BOX | {"x": at}, **more} for at, name in enumerate(names)]


def export(names, *tags, **meta):
    listed = [{"name": name, "from": first, "to": last, "direction": "forward"} for name, first, last in tags]
    frames = entries([f"{name}.aseprite" for name in names], duration=100)
    return {"frames": frames, "meta": {"image": "s.png", "frameTags": listed, **meta}}


def shown(sheet):
    """The entries that each animation shows, with None for an empty frame."""

    def entry(frame):
        red, *_, alpha = frame.texture.pixels[int(frame.region[1]), int(frame.region[0])]
        return int(red) if alpha else None

    return {each.name: list(map(entry, each.frames)) for each in sheet.animations}


def test_an_export_without_its_empty_frames(load):
    document = export(["imp 0", "imp 2", "imp 3"], ("blink", 0, 1), ("walk", 2, 4), ("gone", 5, 5))
    with pytest.warns(mf.FileWarning, match="'blink' that are not in the sheet.*'walk'.*'gone'"):
        assert shown(load(document)) == {"blink": [0], "walk": [1, 2]}


@pytest.mark.parametrize("numbers", [(0, 1), (4, 5)])
def test_an_export_of_one_tag(load, numbers):
    assert shown(load(export([f"imp #walk {n}" for n in numbers], ("idle", 0, 3), ("walk", 4, 5)))) == {"walk": [0, 1]}


def test_an_export_split_by_tags_that_overlap(load):
    names = ["imp #all 0", "imp #all 1", "imp #end"]
    assert shown(load(export(names, ("all", 0, 1), ("end", 1, 1)))) == {"all": [0, 1], "end": [2]}
    assert shown(load(export(names))) == {"default": [0, 1, 2], "all": [0, 1], "end": [2]}


def test_an_export_of_several_sprites(load):
    names = ["imp 0", "imp 1", "imp 2", "orc 0", "orc 1"]
    sheet = load(export(names, ("idle", 0, 0), ("walk", 1, 2), ("walk", 0, 1)))
    assert shown(sheet) == {"idle": [0], "imp/idle": [0], "walk": [1, 2], "imp/walk": [1, 2], "orc/walk": [3, 4]}


def test_tags_that_could_be_any_sprites_are_warned_of(load):
    with pytest.warns(mf.FileWarning, match="it is a guess"):
        sheet = load(export(["coin", "orc 0", "orc 1"], ("walk", 0, 1)))
    assert shown(sheet) == {"coin": [0], "walk": [1, 2], "orc/walk": [1, 2]}


def test_an_export_by_layer(load):
    sheet = load(export(["imp (Body) 0", "imp (Body) 1", "imp (Hat) 1"], ("walk", 0, 1)))
    assert shown(sheet) == {"walk": [0, 2], "walk/Body": [0, 1], "walk/Hat": [None, 2]}


@pytest.mark.parametrize("names", ["imp 1,imp 2,imp 3,imp 4", "imp_0,imp_1,imp_2,imp_3", "a 0,b 0,b 1,c 0", "a,a,a,a"])
def test_names_of_another_form_are_read_by_position(load, names):
    assert shown(load(export(names.split(","), ("idle", 0, 0), ("walk", 1, 2)))) == {"idle": [0], "walk": [1, 2]}


def test_slices_hold_from_their_keys_on(load):
    keys = [{"frame": 1, "bounds": BOX | {"w": 3}, "pivot": {"x": 1, "y": 2}}]
    with pytest.warns(mf.FileWarning, match="'data' of a slice"):
        sheet = load(export(["a 0", "a 1", "a 2"], slices=[{"name": "fist", "data": "x", "keys": keys}]))
    fist = mf.Slice("fist", (0, 0, 3, 1), pivot=(1, 2))
    assert [each.slices for each in sheet.animations[0].frames] == [(), (fist,), (fist,)]


def test_a_packed_atlas_keeps_its_names(load):
    frames = entries(["hop-10.png", "props/kettle.png", "hop-9.png"], pivot={"x": 0.5, "y": 1})
    sheet = load({"frames": frames, "animations": {"boil": ["props/kettle.png"] * 2}, "meta": {"image": "s.png"}})
    singles = {"hop-10": [0], "props/kettle": [1], "hop-9": [2]}
    assert shown(sheet) == {"default": [0, 1, 2], "hop": [2, 0], "boil": [1, 1]} | singles
    assert sheet.get_animation("hop").frames[0].get_slice("frame").pivot == (0.5, 1)


def test_phasers_layout_has_a_list_of_textures(load):
    pages = [{"image": "s.png", "scale": scale, "frames": entries([name])} for name, scale in (("a", 1), ("b", 0.5))]
    with pytest.warns(mf.FileWarning, match=r"skipped: 'scale' of the atlas$"):
        assert shown(load({"textures": pages})) == {"default": [0, 0], "a": [0], "b": [0]}


def test_an_atlas_goes_on_in_its_related_files(files):
    def write(name, frame, others, **more):
        meta = {"image": "aseprite/sheet.png", "related_multi_packs": others}
        frames = {frame: {"frame": {"x": 0, "y": 0, "w": len(frame), "h": 1}}}
        (files / name).write_text(json.dumps({"frames": frames, "meta": meta, **more}))

    write("0.json", "a", ["1.json", "2.json"], animations={"hop": ["bb", "ccc", "a"]}, glow=1)
    write("1.json", "bb", ["0.json", "2.json"])
    with pytest.warns(mf.FileWarning) as caught:
        sheet = mf.load(files / "0.json")
    assert [frame.size[0] for frame in sheet.get_animation("hop").frames] == [2, 1]
    assert set(caught[0].message.omissions) == {
        "the frames in '2.json' (there is no file '2.json')",
        "frames of the animation 'hop' that are not in the atlas",
        "'glow' of the sheet",
    }
