"""What Tiled 1.12 and its projects hold, what is left out with a warning, and exports that must read back."""

import json
import math
import re
import warnings

import numpy as np
import pytest
from kit import BLUE, RED, WHITE, block, opened, pixel

import mainframe_ecs as mf

ATLAS = '<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="tiles.png"/>{}</tileset>'
POST = '<tile id="0"><objectgroup><object x="0" y="0" width="2" height="4"/><object x="6" y="6" width="2" height="2"/>'
POST += "</objectgroup></tile>"


@pytest.fixture
def tmx(tmp_path):
    tiles = np.hstack([block(RED, 8, 8), block(BLUE, 8, 8), block(WHITE, 8, 8)])
    tiles[:, 15] = 0
    mf.save(mf.Texture(tiles), tmp_path / "tiles.png")

    def write(body, *, tiles="", options="", name="map.tmx"):
        size = 'width="2" height="2" tilewidth="8" tileheight="8"'
        (tmp_path / name).write_text(f"<map {size} {options}>{ATLAS.format(tiles)}{body}</map>", "utf-8")
        return tmp_path / name

    return write


def objects(*each):
    return f"<objectgroup>{''.join(each)}</objectgroup>"


def cells(numbers, options=""):
    return f'<layer name="Ground" {options}><data encoding="csv">{numbers}</data></layer>'


def about(path, name):
    return mf.load(path).find(name).get(mf.MapObject)


def exported(path):
    mf.save(mf.load(path), again := path.with_name("again.tmx"))
    return again


def omissions_of(path):
    with pytest.warns(mf.FileWarning) as caught:
        scene = mf.load(path)
    return scene, " | ".join(caught[0].message.omissions)


def write_project(path, *classes, folders=(".",)):
    types = [{"type": "class", "name": name, "useAs": uses, "members": members} for name, uses, members in classes]
    path.write_text(json.dumps({"folders": list(folders), "propertyTypes": types}))


def member(name, kind, value, class_name=None):
    return {"name": name, "type": kind, "value": value} | ({"propertyType": class_name} if class_name else {})


def test_lists_keep_their_items_and_types(tmx):
    items = '<item type="object" value="2"/><item value="a"/><item>two\nlines</item><item type="list"/>'
    items += '<item type="list"><item type="bool" value="true"/></item>'
    items += '<item type="class"><properties><property name="n" type="float" value="2"/></properties></item>'
    guard = f'<object id="1" name="Guard"><properties><property name="l" type="list">{items}</property></properties>'
    path = tmx(objects(guard + "</object>", '<object id="2" name="Gate"/>'))
    for each in (path, exported(path)):
        world = opened(each)
        expected = [world.find("Gate"), "a", "two\nlines", [], [True], {"n": 2.0}]
        assert world.get(world.find("Guard"), mf.MapObject).properties == {"l": expected}


def test_lists_in_json_also_inside_classes(tmp_path):
    colors = [{"type": "color", "value": "#ffff0000"}]
    properties = [member("plain", "list", colors), member("inner", "class", {"deep": {"l": colors}})]
    root = {"type": "map", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "properties": properties}
    (tmp_path / "a.tmj").write_text(json.dumps(root))
    red = [(1, 0, 0, 1)]
    assert mf.load(tmp_path / "a.tmj").get(mf.MapObject).properties == {"plain": red, "inner": {"deep": {"l": red}}}


def test_a_tiles_list_is_custom_data_item_by_item(tmx):
    listed = '<property name="drops" type="list"><item value="key"/><item type="int" value="3"/></property>'
    scene = mf.load(tmx(cells("1,0,0,0"), tiles=f'<tile id="0"><properties>{listed}</properties></tile>'))
    assert scene.find("Ground").get(mf.TileMapLayer).get_cell_tile_data((0, 0)).custom == {
        "drops.0": "key",
        "drops.1": 3,
    }


@pytest.mark.parametrize(("width", "height", "rotation"), [(4, 12, 0), (12, 4, math.pi / 2)])
def test_capsules(tmx, width, height, rotation):
    capsule = f'<object name="Log" width="{width}" height="{height}" opacity="0.5"><capsule/></object>'
    path = tmx(objects(capsule) + cells("1,0,0,0"), tiles=f'<tile id="0">{objects(capsule)}</tile>')
    for each in (path, exported(path)):
        scene = mf.load(each)
        shape = mf.Capsule(2, 12, offset=(width / 2, height / 2), rotation=rotation)
        assert scene.find("Log").get(mf.MapObject).shapes == [shape]
        assert scene.find("Log").get(mf.CanvasItem).modulate[3] == 0.5
        x, y = np.array(scene.find("Ground").get(mf.TileMapLayer).get_cell_tile_data((0, 0)).collision[0].points).T
        assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(8 * 4 + math.pi * 4, rel=0.01)


@pytest.mark.parametrize("flags", range(8))
def test_a_tile_object_is_solid_where_the_same_cell_is(tmx, flags):
    gid = flags << 29 | 1
    path = tmx(
        cells(f"{gid},0,0,0") + objects(f'<object name="Post" type="Post" gid="{gid}" x="8" y="8"/>'), tiles=POST
    )
    mf.save(mf.load(path), native := path.with_suffix(".mscene"))
    for each in (path, exported(path), native):
        world = opened(each)
        world.add(post := world.find("Post"), mf.Collider(world.get(post, mf.MapObject).shapes))
        solid = [[len(world.physics.intersect_point((x, y))) for x in range(1, 16, 2)] for y in range(1, 8, 2)]
        assert np.array_equal(*np.hsplit(np.array(solid), 2))
        assert np.sum(solid) == 6


@pytest.mark.parametrize(("mode", "under", "expected"), [("add", 1, (255, 0, 255, 255)), ("multiply", 3, BLUE)])
def test_blend_modes(tmx, mode, under, expected):
    path = tmx(cells(f"{under},0,0,0") + cells("2,0,0,0", f'mode="{mode}"'))
    for each in (path, exported(path)):
        picture = mf.render(opened(each), rect=(0, 0, 8, 8))
        assert pixel(picture, 0, 0) == expected
        assert pixel(picture, 7, 0) == (RED if under == 1 else WHITE)  # the upper tile is clear there


@pytest.mark.parametrize(
    ("skew", "red", "blue", "point"),
    [('skewx="3"', (3, 0), (14, 8), [14, 16]), ('skewy="-2"', (0, 0), (8, 6), [8, 14])],
)
def test_an_oblique_map_moves_whole_tiles(tmx, skew, red, blue, point):
    body = cells("1,0,0,2") + objects('<object name="Spot" x="8" y="16"><point/></object>')
    world = opened(tmx(body, options=f'orientation="oblique" {skew}'))
    picture = mf.render(world, rect=(0, 0, 32, 32))
    for color, corner in ((RED, red), (BLUE, blue)):
        assert tuple(np.argwhere((picture == color).all(axis=2))[0, ::-1]) == corner
    assert world.global_position(world.find("Spot")).tolist() == point


def test_classes_get_their_defaults_from_the_project(tmx, tmp_path):
    stats = "Stats", ["property"], [member("speed", "float", 1), member("tint", "color", "#ff0000ff")]
    orc = "Orc", ["object", "tile"], [member("hp", "int", 5), member("stats", "class", {"speed": 2}, "Stats")]
    write_project(tmp_path / "game.tiled-project", stats, orc, ("Floor", ["layer"], [member("wet", "bool", True)]))
    tint = '<properties><property name="tint" type="color" value="#ffff0000"/></properties>'
    own = f'<properties><property name="hp" type="int" value="9"/><property name="stats" type="class">{tint}</property>'
    things = objects(f'<object name="Boss" type="Orc">{own}</properties></object>', '<object name="Grunt" gid="1"/>')
    scene = mf.load(tmx(cells("1,0,0,0", 'class="Floor"') + things, tiles='<tile id="0" type="Orc"/>'))
    assert scene.find("Boss").get(mf.MapObject).properties == {"hp": 9, "stats": {"speed": 2, "tint": (1, 0, 0, 1)}}
    assert scene.find("Grunt").get(mf.MapObject).properties == {"hp": 5, "stats": {"speed": 2, "tint": (0, 0, 1, 1)}}
    assert scene.find("Ground").get(mf.MapObject).properties == {"wet": True}
    assert scene.find("Ground").get(mf.TileMapLayer).get_custom_data((0, 0), "stats.speed") == 2


def test_a_member_that_is_set_leaves_its_owners_other_defaults(tmx, tmp_path):
    stats = "Stats", ["property"], [member("speed", "float", 1), member("reach", "int", 1)]
    orc = "Orc", ["object"], [member("stats", "class", {"speed": 2}, "Stats")]
    write_project(tmp_path / "game.tiled-project", stats, orc)
    reach = '<properties><property name="reach" type="int" value="7"/></properties>'
    own = f'<properties><property name="stats" type="class" propertytype="Stats">{reach}</property></properties>'
    path = tmx(objects(f'<object name="Boss" type="Orc">{own}</object>'))
    assert about(path, "Boss").properties == {"stats": {"speed": 2, "reach": 7}}


@pytest.mark.parametrize(("folders", "expected"), [(["maps"], {"hp": 5}), (["other"], {})])
def test_a_project_above_a_map_counts_if_it_lists_the_maps_folder(tmx, tmp_path, folders, expected):
    write_project(tmp_path / "game.tiled-project", ("Orc", ["object"], [member("hp", "int", 5)]), folders=folders)
    (tmp_path / "maps").mkdir()
    (tmp_path / "tiles.png").rename(tmp_path / "maps/tiles.png")
    assert about(tmx(objects('<object name="A" type="Orc"/>'), name="maps/a.tmx"), "A").properties == expected


def test_object_types_from_before_projects_had_classes(tmx, tmp_path):
    (tmp_path / "game.tiled-project").write_text('{"objectTypesFile": "types.xml"}')
    orc = '<objecttype name="Orc"><property name="hp" type="int" default="5"/></objecttype>'
    (tmp_path / "types.xml").write_text(f"<objecttypes>{orc}</objecttypes>")
    assert about(tmx(objects('<object name="A" type="Orc"/>')), "A").properties == {"hp": 5}


def test_a_class_that_holds_itself_is_refused(tmx, tmp_path):
    write_project(tmp_path / "a.tiled-project", ("Orc", ["object", "property"], [member("twin", "class", {}, "Orc")]))
    with pytest.raises(mf.FormatError, match="nested over 64 deep"):
        mf.load(tmx(objects('<object type="Orc"/>')))


def test_what_is_not_carried_over_is_named(tmx):
    text = '<object><text bold="1" kerning="1" fontfamily="Serif" halign="justify">Hi</text></object>'
    body = cells("0,0,0,0", 'mode="overlay" wobble="2" locked="1"') + objects(text)
    tiles = '<properties><property name="a" value="b"/></properties>'
    with pytest.warns(mf.FileWarning) as caught:
        mf.load(tmx(body, tiles=tiles, options='orientation="oblique" skewx="1" skewy="1"'))
    assert set(caught[0].message.omissions) == {
        "the skew of an oblique map that is skewed both ways",
        "the blend mode 'overlay' of a layer",
        "'wobble' of a layer",
        "the justifying of a text",
        "'bold' of a text",
        "'fontfamily' of a text",
        "'properties' of a tile set",
    }


@pytest.mark.parametrize(
    "content", [None, b"\x00\x01\x02", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n"]
)
def test_one_bad_link_does_not_refuse_a_map(tmx, tmp_path, content):
    for name in ("sky.png", "door.tx", "props.tsx", "game.tiled-project") if content else ():
        (tmp_path / name).write_bytes(content)
    body = '<tileset firstgid="9" source="props.tsx"/><imagelayer name="Sky"><image source="sky.png"/></imagelayer>'
    body += objects('<object name="Door" template="door.tx" x="3"/>', '<object name="Pot" type="Pot" gid="9"/>')
    scene, said = omissions_of(tmx(body + cells("1,0,0,0")))
    for name in ("sky.png", "door.tx", "props.tsx"):
        assert name in said
    assert scene.find("Door").get(mf.Position).xy.tolist() == [3, 0]
    assert scene.find("Pot").get(mf.MapObject).class_name == "Pot"
    with pytest.raises(mf.FormatError, match=r"props\.tsx"):
        mf.load(tmx(body + cells("9,0,0,0")))


def test_a_worlds_lost_map_leaves_a_stand_in(tmx, tmp_path):
    tmx(cells("1,0,0,0"))
    listed = [
        {"fileName": name, "x": 16 * at, "width": 16, "height": 4} for at, name in enumerate(["map.tmx", "b.tmx"])
    ]
    (tmp_path / "a.world").write_text(json.dumps({"maps": listed}))
    scene, said = omissions_of(tmp_path / "a.world")
    assert "the map 'b.tmx'" in said
    assert [each.name for each in scene.children] == ["map", "b"]
    assert scene.get(mf.MapObject).rect == (0, 0, 32, 16)


def test_maps_that_share_a_file_have_the_cells_that_they_have_alone_and_their_own_tiles(tmx, tmp_path):
    (tmp_path / "common.tsx").write_text(ATLAS.format(POST))
    common = '<tileset firstgid="9" source="common.tsx"/>'
    paths = [tmx(common + cells("2,9,0,0"), name=f"{name}.tmx") for name in "ab"]
    (tmp_path / "a.world").write_text(json.dumps({"maps": [{"fileName": each.name} for each in paths]}))
    first, second = (each.find("Ground").get(mf.TileMapLayer) for each in mf.load(tmp_path / "a.world").children)
    alone = mf.load(paths[1]).find("Ground").get(mf.TileMapLayer)
    assert np.array_equal(second.get_block((0, 0, 2, 1)), alone.get_block((0, 0, 2, 1)))
    assert first.get_cell_tile_data((1, 0)).collision[0] is second.get_cell_tile_data((1, 0)).collision[0]
    first.get_cell_tile_data((1, 0)).collision = None
    assert len(second.get_cell_tile_data((1, 0)).collision) == 2


@pytest.mark.parametrize(
    ("encoding", "declared"), [("shift_jis", "Shift_JIS"), ("utf-8", "utf8"), ("utf-16", "UTF-8"), ("utf-32", "UTF-8")]
)
def test_xml_in_encodings_that_the_parser_lacks(tmx, encoding, declared):
    path = tmx(objects('<object name="宝箱"/>'))
    path.write_bytes(f'\n<?xml version="1.0" encoding="{declared}"?>{path.read_text("utf-8")}'.encode(encoding))
    assert about(path, "宝箱").form == "rectangle"


def saved_with(path, properties, *components):
    thing = mf.Scene("Thing", [mf.Position(), mf.MapObject("", properties), *components])
    mf.save(mf.Scene("", [mf.TileMapLayer(mf.TileSet())], [thing]), path)


def test_exported_values_read_back(tmp_path):
    values = {"a": None, "b": "x\r\ny\t<&>", "c": [1, [2.5, math.inf]], "d": np.int32(4), "e": (1.0, 0.0, 0.0, 1.0)}
    saved_with(tmp_path / "a.tmx", values | {"point": (30, 40)}, mf.Text("one\r\ntwo"))
    scene = mf.load(tmp_path / "a.tmx")
    assert scene.find("Thing").get(mf.MapObject).properties == values | {"point": [30, 40]}
    assert scene.find("Thing").children[0].get(mf.Text).text == "one\r\ntwo"


@pytest.mark.parametrize(
    ("properties", "components", "message"),
    [
        ({"a": "x\x0by"}, [], "which XML cannot hold"),
        ({"a\0": 1}, [], "which XML cannot hold"),
        ({"a": ["\ud800"]}, [], "which XML cannot hold"),
        ({}, [mf.Text("\x1b")], "which XML cannot hold"),
        ({"a": 2**70}, [], "a property is"),
        ({}, [mf.Text("tiny", size=0.1)], "would not load again"),
    ],
)
def test_an_export_that_would_not_read_back_is_refused_first(tmp_path, properties, components, message):
    (path := tmp_path / "a.tmx").write_text("the good map")
    with pytest.raises(ValueError, match=message):
        saved_with(path, properties, *components)
    assert path.read_text() == "the good map"


def test_spoiled_classes_lists_and_shapes_load_or_are_refused(tmx, tmp_path):
    stats = "Stats", ["property"], [member("speed", "float", 1), member("l", "list", [member("", "int", 2)])]
    orc = "Orc", ["object", "tile"], [member("stats", "class", {"speed": 2, "l": []}, "Stats")]
    write_project(project := tmp_path / "a.tiled-project", stats, orc)
    own = '<properties><property name="l" type="list"><item type="class" propertytype="Stats"/></property></properties>'
    things = f'<object type="Orc" gid="1" opacity="1">{own}</object><object width="2" height="4"><capsule/></object>'
    wang = '<wangsets><wangset type="corner"><wangcolor name="a"/><wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/>'
    body = objects(things) + cells("1,2,0,3", 'mode="add"')
    path = tmx(body, tiles=f"{POST}{wang}</wangset></wangsets>", options='orientation="oblique" skewx="2"')
    odd = ['""', '"Orc"', '"class"', '"list"', '"-1"', '"0"', '"1e300"', '"9"', "[]", "{}", "null", "7", '{"value": 1}']
    rng = np.random.default_rng(0)
    refused = 0
    for file in (path, project):
        text = file.read_text()
        values = list(re.finditer(r'(?<==)"[^"]*"|(?<=: )("[^"]*"|\d+|\[\])', text))
        for _ in range(60):
            value = values[rng.integers(len(values))]
            file.write_text(text[: value.start()] + rng.choice(odd[:8] if file is path else odd) + text[value.end() :])
            try:
                with warnings.catch_warnings(action="ignore", category=mf.FileWarning):
                    opened(path)
            except mf.FormatError:
                refused += 1
        file.write_text(text)
    assert 10 < refused < 110


def write_world_of(folder, *bodies):
    for number, body in enumerate(bodies):
        (folder / f"{number}.tmx").write_text(f'<map width="1" height="1" tilewidth="8" tileheight="8">{body}</map>')
    maps = [{"fileName": f"{number}.tmx"} for number in range(len(bodies))]
    (folder / "a.world").write_text(json.dumps({"type": "world", "maps": maps}))
    return folder / "a.world"


def test_a_map_whose_cells_are_damaged_does_not_refuse_its_world(tmp_path):
    damaged = '<layer><data encoding="base64" compression="zlib">AAAA</data></layer>'
    with pytest.warns(mf.FileWarning, match=r"the map '0\.tmx' \(it is damaged zlib"):
        scene = mf.load(write_world_of(tmp_path, damaged, "<objectgroup/>"))
    assert [len(each.children) for each in scene.children] == [0, 1]


@pytest.mark.parametrize(
    "tile_set", ['<tileset source="gone"/>', '<tileset><tile id="0"><image source="gone"/></tile></tileset>']
)
def test_a_missing_tile_set_that_cells_use_refuses_a_world(tmp_path, tile_set):
    body = tile_set.replace("<tileset", '<tileset firstgid="1"') + '<layer><data encoding="csv">1</data></layer>'
    with pytest.raises(mf.FormatError, match="there is no file 'gone'"):
        mf.load(write_world_of(tmp_path, body))


def test_properties_on_the_group_of_a_tiles_shapes_are_warned_of(tmx):
    group = (
        '<objectgroup id="2" draworder="index"><properties><property name="a" value="b"/></properties></objectgroup>'
    )
    with pytest.warns(mf.FileWarning, match="skipped: 'properties' of a tile's collision shapes$"):
        mf.load(tmx(cells("0,0,0,0"), tiles=f'<tile id="0">{group}</tile>'))
