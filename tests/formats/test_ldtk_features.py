import json

import numpy as np
import pytest
from kit import RED, block, opened, pixel

import mainframe_ecs as mf


@pytest.fixture
def project(tmp_path):
    mf.save(mf.Texture(block(RED, 8, 8)), tmp_path / "red.png")

    def write(*, layer=None, layer_definition=None, entity_definition=None, level=None, image="red.png"):
        own = {"__identifier": "Layer", "__type": "Tiles", "__gridSize": 4, "__tilesetDefUid": 2, "layerDefUid": 1}
        definitions = {
            "layers": [{"uid": 1} | (layer_definition or {})],
            "tilesets": [{"uid": 2, "relPath": image, "tileGridSize": 8}],
            "entities": [{"uid": 3, "width": 8, "height": 8} | (entity_definition or {})],
            "levelFields": [{"uid": 4, "type": "F_Text"}, {"uid": 5, "type": "F_String"}],
        }
        one = {"identifier": "Glade", "pxWid": 16, "pxHei": 16, "layerInstances": [own | (layer or {})]}
        (tmp_path / "a.ldtk").write_text(json.dumps({"defs": definitions, "levels": [one | (level or {})]}))
        return tmp_path / "a.ldtk"

    return write


ENTITY = {
    "__identifier": "Ghost",
    "defUid": 3,
    "px": [0, 0],
    "__tile": {"tilesetUid": 2, "x": 0, "y": 0, "w": 8, "h": 8},
}
TILE = {"px": [8, 8], "src": [0, 0]}


@pytest.mark.parametrize(
    ("definition", "alpha"),
    [({"tileOpacity": 0.2}, 51), ({"renderMode": "Tile", "fillOpacity": 0.4}, 102), ({"fillOpacity": 0.4}, 255)],
)
def test_an_entitys_opacity(project, definition, alpha):
    path = project(layer={"entityInstances": [ENTITY]}, entity_definition=definition)
    assert pixel(mf.render(opened(path), rect=(0, 0, 8, 8)), 1, 1)[3] == alpha


@pytest.mark.parametrize(
    ("pivot", "flips", "corner"),
    [((0, 0), 0, (8, 8)), ((0.5, 1), 0, (6, 4)), ((0, 0), 1, (4, 8)), ((0.5, 1), 3, (6, 8))],
)
def test_a_large_tile_stands_on_its_pivot(project, pivot, flips, corner):
    definition = {"tilePivotX": pivot[0], "tilePivotY": pivot[1]}
    world = opened(project(layer={"gridTiles": [TILE | {"f": flips}]}, layer_definition=definition))
    assert tuple(np.argwhere(mf.render(world, rect=(0, 0, 16, 16))[..., 3])[0, ::-1]) == corner


def test_only_multiline_fields_are_unescaped(project):
    fields = [
        {"__identifier": "edited", "__type": "String", "defUid": 4, "__value": "a\\nb"},
        {"__identifier": "reopened", "__type": "Array<Multilines>", "__value": ["a\nb", "c\\nd"]},
        {"__identifier": "line", "__type": "String", "defUid": 5, "__value": "C:\\new"},
    ]
    properties = mf.load(project(level={"fieldInstances": fields})).find("Glade").get(mf.MapObject).properties
    assert properties == {"edited": "a\nb", "reopened": ["a\nb", "c\nd"], "line": "C:\\new"}


def test_lost_pictures_and_unknown_keys_are_warned_of(project):
    placed = {"cropRect": [0, 0, 8, 8], "scale": [1, 1], "topLeftPx": [0, 0]}
    level = {"bgRelPath": "sky.png", "__bgPos": placed, "weather": "rain"}
    with pytest.warns(mf.FileWarning, match=r"gone\.png.*sky\.png.*'weather' of a level"):
        scene = mf.load(project(layer={"entityInstances": [ENTITY]}, level=level, image="gone.png"))
    assert scene.find("Ghost").get(mf.MapObject).rect == (0, 0, 8, 8)
    with pytest.raises(mf.FormatError, match=r"no file 'gone\.png'"):
        mf.load(project(layer={"gridTiles": [TILE]}, image="gone.png"))


def test_a_lost_level_keeps_its_place(project):
    with pytest.warns(mf.FileWarning, match=r"the layers of the level 'a/Glade\.ldtkl'"):
        scene = mf.load(project(level={"layerInstances": None, "externalRelPath": "a/Glade.ldtkl", "worldX": 32}))
    assert scene.get(mf.MapObject).rect == (32, 0, 16, 16)
