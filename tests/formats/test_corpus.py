"""Other people's files, against the manifest that comes with them. These skip where the corpus is absent."""

import json

import imageio.v3 as imageio
import numpy as np
import pytest
from folders import ROOT
from kit import difference

import mainframe_ecs as mf
from mainframe_ecs.commands.cli import main

CORPUS = ROOT.parent / "shared" / "corpus"
MANIFEST = json.loads((CORPUS / "manifest.json").read_text()) if CORPUS.is_dir() else []
pytestmark = pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")


def entries(*formats):
    chosen = [each for each in MANIFEST if not formats or each["format"] in formats]
    return pytest.mark.parametrize("entry", chosen, ids=[each["path"].split("/", 1)[1] for each in chosen])


def rendered(path, folder, *flags):
    assert main(["render", str(path), "-o", str(folder / "out.png"), *map(str, flags)]) == 0
    return imageio.imread(folder / "out.png")


def nodes(scene):
    return [scene, *(each for child in scene.children for each in nodes(child))]


def having(scene, kind):
    return [node for node in nodes(scene) if any(isinstance(each, kind) for each in node.components)]


@entries()
def test_info_lists_what_the_manifest_does(entry, capsys):
    assert main(["info", str(CORPUS / entry["path"]), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [(e["name"], e["cells"]) for e in facts["layers"]] == [(e["name"], e["cells"]) for e in entry["layers"]]
    if entry["format"] != "tiled":
        expected = [(each["name"], each["frames"]) for each in entry.get("animations", ())]
        assert [(each["name"], each["frames"]) for each in facts["animations"]] == expected


@entries()
def test_it_looks_the_same_in_our_own_format_and_saves_the_same_again(entry, tmp_path):
    saved = tmp_path / ("sheet.mres" if entry["format"] == "aseprite" else "level.mscene")
    assert main(["convert", str(CORPUS / entry["path"]), str(saved)]) == 0
    mf.save(mf.load(saved), again := saved.with_stem("again"))
    assert saved.read_text() == again.read_text()
    ours, theirs = (rendered(path, tmp_path, "--zoom", 0.25) for path in (saved, CORPUS / entry["path"]))
    assert ours.any()
    assert np.array_equal(ours, theirs)


@entries("tiled")
@pytest.mark.parametrize("exported", [False, True])
def test_tiled_maps_look_as_tiled_draws_them(entry, exported, tmp_path):
    path = CORPUS / entry["path"]
    if exported:
        mf.save(mf.load(path), path := tmp_path / "exported.tmx")
    ours = rendered(path, tmp_path, "--tiles-only", "--rect", *entry["origin_px"], *entry["size_px"])
    theirs = imageio.imread(CORPUS / entry["expected_png"], mode="RGBA")
    allowed = 0.02 * np.count_nonzero(theirs[..., 3]) * bool({"hex-rotate-60", "layer-tint"} & set(entry["covers"]))
    assert np.count_nonzero(difference(ours, theirs) > 4) <= allowed


@entries("tiled")
def test_tiled_maps_hold_their_cells_and_objects(entry):
    scene = mf.load(CORPUS / entry["path"])
    for node, listed in zip(scene.children, entry.get("maps", ()), strict="maps" in entry):
        cells = sum(len(each.get(mf.TileMapLayer).get_used_cells()) for each in having(node, mf.TileMapLayer))
        assert (f"{node.name}.json", *node.get(mf.Position).xy, cells) == tuple(listed.values())
    for node, listed in zip(having(scene, mf.TileMapLayer), entry["layers"], strict="maps" not in entry):
        layer = node.get(mf.TileMapLayer)
        tiles = node.get(mf.TileMapLayer).tile_set
        assert scene.find(f"{listed['parent']}/{listed['name']}".strip("/")).name == node.name
        assert node.get(mf.CanvasItem).visible == listed["visible"]
        assert list(layer.get_used_rect()) == (listed["used_rect"] or [0, 0, 0, 0])
        assert len(tiles.sources) == entry["tilesets"]
        for sample in listed["samples"]:
            cell = layer.get_cell((sample["x"], sample["y"]))
            gid = sample["gid"]
            assert bool(cell.alternative & mf.FLIP_H) == gid >> 31
            assert bool(cell.alternative & mf.FLIP_V) == gid >> 30 & 1
            if cell.source == 0:
                source = tiles.get_source(0)
                columns = source.grid.grid_size(source.texture.size)[0] if isinstance(source, mf.AtlasSource) else 0
                assert cell.atlas_y * columns + cell.atlas_x + 1 == gid & 0xFFFFFFF
    for listed in entry.get("object_layers", ()):
        assert len(scene.find(listed["name"]).children) == listed["objects"]
    assert all(scene.find(name).get(mf.MapObject).form == "layer" for name in entry.get("image_layers", ()))


@entries("godot")
def test_godot_scenes_hold_their_cells_and_frames(entry, world):
    scene = mf.load(CORPUS / entry["path"])
    for listed in entry["layers"]:
        layer = scene.find(f"{scene.name}/{listed['node']}").get(mf.TileMapLayer)
        tiles = layer.tile_set
        cells = layer.get_used_cells()
        assert list(layer.get_used_rect()) == listed["used_rect"]
        assert list(tiles.tile_size) == listed["tile_size"]
        shape = tiles.tile_shape.name.lower(), tiles.tile_layout, tiles.tile_offset_axis
        assert shape == (listed["tile_shape"], listed["tile_layout"], listed["tile_offset_axis"])
        assert sum(layer.get_cell_tile_data(at) is None for at in cells) == listed["cells_without_tile"]
        for at in listed["samples"]:
            assert layer.get_cell((at["x"], at["y"])) == (at["source"], *at["atlas"], at["alternative"])
    for listed in entry["animations"]:
        animation = scene.find(listed["node"]).get(mf.AnimatedSprite).frames.get_animation(listed["name"])
        first = animation.frames[0]
        project = (CORPUS / entry["project"]).parent
        assert animation.speed == listed["fps"]
        assert bool(animation.loop) == listed["loop"]
        assert [each.duration for each in animation.frames] == listed["durations"]
        assert first.texture.path.samefile(project / listed["first_texture"].removeprefix("res://"))
        assert list(first.region) == (listed["first_region"] or [0, 0, *first.texture.size])
    world.instantiate(scene)
    world.step(10)
    assert world.stats.entities == len(nodes(scene))


@entries("ldtk")
def test_ldtk_projects_hold_their_levels(entry):
    scene = mf.load(CORPUS / entry["path"])
    for level, listed in zip(scene.children, entry["levels"], strict=True):
        assert level.name == listed["name"]
        assert list(level.get(mf.MapObject).rect[2:]) == listed["size_px"]
        assert listed["world_px"] in ([-1, -1], level.get(mf.Position).xy.tolist())
    for listed in entry["layers"]:
        node = scene.find(f"{listed['level']}/{listed['name']}")
        counts = {n: len(n.get(mf.TileMapLayer).get_used_cells()) for n in having(node, mf.TileMapLayer)}
        values = counts.pop(node.find("Values")) if listed["type"] == "IntGrid" else 0
        assert sum(counts.values()) == listed["tiles"]
        assert values == listed["intgrid_cells"]
        assert len(having(node, mf.MapObject)) - 1 == listed["entities"]
        for sample in listed["samples"]:
            at = np.floor_divide(sample["px"], listed["grid"])
            cells = [each.get(mf.TileMapLayer).get_cell(at) for each in counts]
            grid = node.get(mf.TileMapLayer).tile_set.sources[0].grid
            assert (grid.cell_at(sample["src"]), sample["f"]) in [(e.atlas_coords, e.alternative >> 12) for e in cells]
        if listed["expected_png"]:
            theirs = imageio.imread(CORPUS / listed["expected_png"], mode="RGBA")
            world = mf.World()
            world.instantiate(node)
            assert difference(mf.render(world, rect=(0, 0, *theirs.shape[1::-1])), theirs).max() <= 4


@entries("aseprite")
def test_aseprite_sheets_play_their_cycles(entry, world):
    frames = mf.load(CORPUS / entry["path"])
    raw = json.loads((CORPUS / entry["path"]).read_text())["frames"]
    rects = [tuple(each["frame"].values()) for each in (raw.values() if isinstance(raw, dict) else raw)]
    samples = {tuple(each["rect"]): each for each in entry["samples"]}
    for listed in entry["animations"]:
        animation = frames.get_animation(listed["name"])
        cycle = list(animation.frames) + list(animation.frames[-2:0:-1]) * (animation.loop is mf.Loop.PING_PONG)
        assert [each.region for each in cycle] == [rects[index] for index in listed["cycle"]]
        assert sum(each.duration for each in cycle) / animation.speed * 1000 == pytest.approx(listed["cycle_ms"])
        assert (animation.loop is mf.Loop.NONE) == bool(listed["repeat"])
        assert cycle[0].texture.path.samefile(CORPUS / entry["image"])
        for frame in (each for each in cycle if each.region in samples):
            sample = samples[frame.region]
            assert list(frame.margins[:2]) == sample["offset"]
            assert list(frame.size) == sample["source_size"]
            assert frame.duration / animation.speed * 1000 == pytest.approx(sample["ms"])
