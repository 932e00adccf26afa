"""Each reload is held against a fresh load of the same files."""

import copy
import gc
import io
import itertools
import os
import shutil
import sys
import time
import wave
import weakref
from pathlib import Path

import numpy as np
import pytest
from kit import BLUE, CLEAR, GREEN, RED, STONE, block, pixel, plain, tile_set
from PIL import Image

import mainframe_ecs as mf
from mainframe_ecs.components.schema.origins import ORIGINS, Origins, Reloadable
from mainframe_ecs.components.textures.images import encode_png
from mainframe_ecs.formats.native.descriptions import content_of
from mainframe_ecs.reloading import replacing
from mainframe_ecs.reloading.reloader import Batch, Reloader

SECONDS = itertools.count(1_000_000_000)
SHADER = "fn fragment(pixel: Pixel) -> vec4f {{\n    return vec4f({}, uniforms.alpha);\n}}"


@pytest.fixture(autouse=True)
def _own_origins(monkeypatch):
    for name, fresh in vars(Origins()).items():
        monkeypatch.setattr(ORIGINS, name, fresh)
    gc.freeze()  # each reload collects garbage, which need not go through all that earlier tests have made
    yield
    gc.unfreeze()


def write(path, content):
    """Save as another program would. Two saves within a tick of the file system's clock still differ."""
    content = encode_png(content) if isinstance(content, np.ndarray) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(path, (next(SECONDS),) * 2)
    return path


def save(thing, path):
    mf.save(thing, aside := path.with_stem("aside"))
    return write(path, aside.read_bytes())


def edit(path, old, new):
    assert old in path.read_text()
    write(path, path.read_text().replace(old, new))


def reload():
    batch = Batch()
    batch.run()
    return [path.name for path in batch.paths]


def picture(world):
    return mf.render(world, rect=(-32, -32, 160, 128))


def staged(scene):
    world = mf.World()
    world.instantiate(scene)
    world.step()
    return world


def test_every_reloadable_class_has_a_way_to_be_replaced():
    assert set(Reloadable.__subclasses__()) == set(replacing._REPLACERS)


@pytest.mark.parametrize("load", [mf.load, lambda path: mf.Texture.load(path, mipmaps=True)])
def test_a_texture_changes_in_place_and_may_grow(world, tmp_path, load):
    path = write(tmp_path / "hero.png", block(RED))
    world.spawn(mf.Sprite(load(path)))
    assert pixel(picture(world), 32, 32) == RED
    assert reload() == []
    before = world.state_hash()
    write(path, block(BLUE, 32, 32))
    assert reload() == ["hero.png"]
    assert reload() == []
    assert world.state_hash() != before
    fresh = mf.World()
    fresh.spawn(mf.Sprite(load(path)))
    assert np.array_equal(picture(world), picture(fresh))
    assert world.state_hash() == fresh.state_hash()


def test_a_scene_still_links_to_a_reloaded_texture(world, tmp_path):
    path = write(tmp_path / "hero.png", block(RED))
    world.spawn(mf.Sprite(mf.load(path)))
    write(path, block(BLUE))
    reload()
    mf.save(world.pack(), tmp_path / "level.mscene")
    assert '"hero.png"' in (tmp_path / "level.mscene").read_text()


def test_a_file_cut_anywhere_keeps_the_old_picture_and_says_why(tmp_path, capsys):
    path = write(tmp_path / "hero.png", block(RED))
    texture = mf.load(path)
    whole = encode_png(np.random.default_rng(0).integers(256, size=(16, 16, 4), dtype=np.uint8))
    for length in (0, 7, 40, len(whole) // 2):
        write(path, whole[:length])
        assert reload() == []
        assert np.array_equal(texture.pixels, block(RED))
    assert "Kept the old hero.png: " in capsys.readouterr().err
    path.unlink()
    assert reload() == []
    assert "there is no longer a file" in capsys.readouterr().err
    assert reload() == []
    assert capsys.readouterr().err == ""
    write(path, whole)
    assert reload() == ["hero.png"]
    assert np.array_equal(texture.pixels, Image.open(path))


def test_a_tile_that_stops_being_opaque_shows_what_is_under_it(world, tmp_path):
    path = write(tmp_path / "tiles.png", block(RED))
    tiles = mf.TileSet()
    cell = tiles.add_atlas(mf.load(path)).create_tile((0, 0))
    world.spawn(mf.Sprite(plain(GREEN)))
    world.spawn(layer := mf.TileMapLayer(tiles))
    layer.fill_rect((-10, -10, 30, 30), cell)
    assert pixel(picture(world), 32, 32) == RED
    write(path, block(CLEAR))
    reload()
    assert pixel(picture(world), 32, 32) == GREEN


def test_an_image_that_is_too_small_for_its_tiles_is_refused(tmp_path, capsys):
    path = write(tmp_path / "tiles.png", block(RED, 32))
    tiles = mf.TileSet()
    atlas = tiles.add_atlas(mf.load(path))
    atlas.create_tile((1, 0))
    write(path, block(BLUE, 16))
    assert reload() == []
    assert "it is now 16 by 16, and its tiles and frames need 32 by 16" in capsys.readouterr().err
    assert np.array_equal(atlas.texture.pixels, block(RED, 32))


def test_a_frame_that_is_a_whole_image_follows_its_size(tmp_path):
    path = write(tmp_path / "idle.png", block(RED))
    idle = mf.SpriteFrames().add_animation("idle", [mf.load(path)])
    write(path, block(BLUE, 8, 10))
    reload()
    assert idle.frames[0].size == (8, 10)


def test_a_tile_sets_new_shapes_collide_and_later_edits_still_count(world, tmp_path):
    path = save(tile_set(), tmp_path / "tiles.mres")
    tiles = mf.load(path)
    world.spawn(layer := mf.TileMapLayer(tiles))
    layer.set_cell((0, 0), STONE)
    world.step()
    assert world.physics.raycast((8, -20), (8, 40)).point[1] == pytest.approx(0)
    changed = tile_set()
    changed.get_tile_data(STONE).collision = [(-8, 0), (8, 0), (8, 8), (-8, 8)]
    changed.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["rock"])
    save(changed, path)
    assert reload() == ["tiles.mres"]
    world.step()
    assert content_of(tiles) == content_of(changed)
    assert world.physics.raycast((8, -20), (8, 40)).point[1] == pytest.approx(8)
    tiles.physics_layers[0].layer = 2
    world.step()
    assert not world.physics.raycast((8, -20), (8, 40), mask=1)
    tiles.get_tile_data(STONE).modulate = 0, 0, 0, 1
    assert pixel(picture(world), 40, 40) == (0, 0, 0, 255)


def test_a_new_picture_leaves_the_games_own_edits_of_a_sheet(files):
    frames = mf.load(files / "aseprite/hero.json")
    frames.animations[0].speed = 77
    size = frames.animations[0].frames[0].texture.size
    write(files / "aseprite/sheet.png", block(BLUE, *size))
    reload()
    assert frames.animations[0].speed == 77
    assert np.array_equal(frames.animations[0].frames[0].texture.pixels, block(BLUE, *size))


def test_a_playing_sprite_goes_on_in_a_shorter_animation(world, tmp_path):
    def sheet(*colors):
        frames = mf.SpriteFrames()
        frames.add_animation("run", [plain(each) for each in colors], speed=60)
        frames.add_animation(f"only with {len(colors)}", plain(RED))
        return frames

    frames = mf.load(path := save(sheet(RED, RED, RED, RED), tmp_path / "hero.mres"))
    hero = world.spawn(mf.AnimatedSprite(frames, autoplay="run"))
    world.step(3)
    save(sheet(BLUE, BLUE), path)
    reload()
    world.step()
    assert [each.name for each in frames.animations] == ["run", "only with 2"]
    assert world.get(hero, mf.AnimatedSprite).playing
    assert pixel(picture(world), 32, 32) == BLUE


@pytest.mark.parametrize("is_library", [False, True])
def test_a_player_follows_new_keys(world, tmp_path, is_library):
    def slide(distance):
        animation = mf.Animation(1)
        animation.add_track(".", mf.Position, "xy", [0, 1], [(0, 0), (distance, 0)])
        return mf.AnimationLibrary({"slide": animation}) if is_library else animation

    loaded = mf.load(path := save(slide(60), tmp_path / "slide.mres"))
    library = loaded if is_library else mf.AnimationLibrary({"slide": loaded})
    door = world.spawn(mf.Position(), mf.AnimationPlayer(library, autoplay="slide"))
    world.step(10)
    assert world.get(door, mf.Position).xy[0] == pytest.approx(10)
    save(slide(600), path)
    reload()
    world.step()
    assert world.get(door, mf.Position).xy[0] == pytest.approx(110)
    library.get_animation("slide").tracks[0].set_keys([0, 1], [(0, 0), (120, 0)])
    world.step()
    assert world.get(door, mf.Position).xy[0] == pytest.approx(24)


def test_a_shader_changes_and_one_that_does_not_compile_is_kept_out(world, tmp_path, capsys):
    path = write(tmp_path / "paint.wgsl", SHADER.format("1.0, 0.0, 0.0"))
    material = mf.Material(path, uniforms={"alpha": 0})
    material.uniforms["alpha"] = 1
    world.spawn(mf.Sprite(plain(GREEN)), mf.CanvasItem(material=material))
    assert pixel(picture(world), 32, 32) == RED
    write(path, SHADER.format("oops"))
    assert reload() == []
    assert "Kept the old paint.wgsl: line 2 of" in capsys.readouterr().err
    assert pixel(picture(world), 32, 32) == RED
    write(path, SHADER.format("0.0, 0.0, 1.0"))
    assert reload() == ["paint.wgsl"]
    assert pixel(picture(world), 32, 32) == BLUE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_shaders_file_may_be_as_windows_saves_it(tmp_path, encoding):
    code = SHADER.format("1.0") + " // é"
    assert mf.Material(write(tmp_path / "a.WGSL", code.replace("\n", "\r\n").encode(encoding))).shader == code


def test_a_bad_shader_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no shader at"):
        mf.Material(tmp_path / "absent.wgsl")
    with pytest.raises(ValueError, match=r"pathlib\.Path"):
        mf.Material("flash.wgsl")
    with pytest.raises(mf.FormatError, match="UTF-8"):
        mf.Material(write(tmp_path / "old.wgsl", "// café".encode("cp1252")))


def test_a_sound_changes_in_place(tmp_path):
    def silence(frames):
        with wave.open(data := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, 44100, frames, "NONE", ""))
            file.writeframes(bytes(2 * frames))
        return data.getvalue()

    sound = mf.load(path := write(tmp_path / "hit.wav", silence(4410)))
    write(path, silence(8820))
    reload()
    assert sound.seconds == pytest.approx(0.2)


@pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")
@pytest.mark.parametrize(
    ("level", "image"),
    [
        ("tiled/hall.tmx", "tiled/art/sheet.png"),
        ("tiled/town.world", "tiled/art/sheet.png"),
        ("godot/level.tscn", "godot/art/sheet.png"),
        ("ldtk/caves.ldtk", "ldtk/sheet.png"),
    ],
)
def test_a_levels_image_changes_with_no_word_of_the_level(files, level, image):
    world = staged(mf.load(files / level))
    before = picture(world)
    write(files / image, 255 - np.array(Image.open(files / image).convert("RGBA")) | np.uint8([0, 0, 0, 255]))
    assert set(reload()) <= {"sheet.png"}
    assert not np.array_equal(picture(world), before)
    assert np.array_equal(picture(world), picture(staged(mf.load(files / level))))


@pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")
def test_a_tiled_tile_set_changes_under_each_copy_of_its_map(files, capsys):
    def layers_of_the_hall():
        world = mf.World()
        for _, layer in staged(mf.load(files / "tiled/hall.tmx")).objects(mf.TileMapLayer):
            world.spawn(copy.copy(layer))
        return world

    worlds = [layers_of_the_hall() for _ in range(2)]
    before = picture(worlds[0])
    tiles = files / "tiled/art/tiles.tsx"
    text = tiles.read_text()
    write(tiles, text.replace("sheet.png", "absent.png"))
    assert reload() == []
    assert "absent.png" in capsys.readouterr().err
    assert np.array_equal(picture(worlds[0]), before)
    write(tiles, text.replace("<image", '<tileoffset x="3" y="2"/><image', 1))
    assert reload() == ["hall.tmx"]
    expected = picture(layers_of_the_hall())
    assert not np.array_equal(expected, before)
    for world in worlds:
        world.step()
        assert np.array_equal(picture(world), expected)


@pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")
def test_a_level_is_announced_once_it_and_its_prefabs_can_be_read(files, capsys):
    mf.load(files / "godot/level.tscn")
    crate = files / "godot/props/crate.tscn"
    text = crate.read_text()
    write(crate, text[:20])
    assert reload() == []
    assert "Kept the old level.tscn" in capsys.readouterr().err
    write(crate, text + "\n")
    assert reload() == ["level.tscn"]
    assert reload() == []


def test_a_native_levels_linked_resources_change_in_place(content):
    world = staged(mf.load(content / "tiles_2d.mscene"))
    [frames] = {each for (sprites,) in world.query(mf.AnimatedSprite) for each in sprites.frames}
    changed = mf.load(content / "hero.mres")
    changed.animations[0].speed = 77
    save(changed, content / "hero.mres")
    assert set(reload()) == {"hero.mres", "tiles_2d.mscene"}
    assert frames.animations[0].speed == 77


def test_what_the_game_itself_saves_is_no_news(world, tmp_path):
    world.spawn(mf.Position())
    mf.load(save(world.pack(), tmp_path / "level.mscene"))
    mf.load(save(world.snapshot(), tmp_path / "slot.mscene"))
    world.spawn(mf.Position())
    mf.save(world.pack(), tmp_path / "level.mscene")
    save(world.snapshot(), tmp_path / "slot.mscene")
    assert reload() == []


def test_following_keeps_no_resource_alive(files):
    resources = [weakref.ref(mf.load(files / name)) for name in ("aseprite/hero.json", "aseprite/sheet.png")]
    gc.collect()
    assert [each() for each in resources] == [None, None]
    assert ORIGINS.all() == []


def test_a_packaged_game_follows_nothing(files, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    texture = mf.load(files / "aseprite/sheet.png")
    assert texture not in ORIGINS.of_resource


@pytest.fixture
def reloader():
    reloader = Reloader()
    yield reloader
    reloader.close()


def wait_for(condition):
    end = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def test_saves_by_rename_and_into_a_new_folder_of_the_same_name_are_seen(world, tmp_path, reloader):
    (folder := tmp_path / "art").mkdir()
    texture = mf.load(path := write(folder / "hero.png", block(RED)))
    behind = mf.World()
    reloader.poll(behind)
    for color in (GREEN, BLUE, RED, GREEN):
        if color == RED:
            shutil.rmtree(folder)
            folder.mkdir()
        write(tmp_path / "draft", block(color)).replace(path)
        wait_for(lambda: reloader.poll(world))
        assert np.array_equal(texture.pixels, block(color))
    for each in (world, behind):
        events = each.events(mf.FileChanged)
        assert [Path(event.path) for event in events] == [path] * 4
        assert events[0].name == "hero.png"


def test_a_sprite_that_has_grown_is_picked_by_its_new_size(world, tmp_path, reloader):
    hero = world.spawn(mf.Sprite(mf.load(path := write(tmp_path / "hero.png", block(RED)))))
    assert hero not in world.items_at((12, 12))
    write(path, block(RED, 32, 32))
    wait_for(lambda: reloader.poll(world))
    assert hero in world.items_at((12, 12))


def test_a_replay_holds_reloads_back_and_an_idle_frame_looks_at_no_file(world, tmp_path, reloader, monkeypatch):
    recording = world.input.record()
    world.step(2)
    replay = mf.World()
    replay.input.replay(recording)
    texture = mf.load(path := write(tmp_path / "hero.png", block(RED)))
    write(path, block(BLUE))
    wait_for(lambda: reloader._watcher.is_due)
    assert not reloader.poll(replay)
    assert np.array_equal(texture.pixels, block(RED))
    replay.step(2)
    assert reloader.poll(replay)
    reloader._watcher.close()
    reloader._watcher.is_due = False
    monkeypatch.delattr(Batch, "run")
    assert not reloader.poll(replay)


def _drawn(shapes, **options):
    drawing = mf.Drawing(**options)
    shapes(drawing)
    return drawing


def _patterned(size):
    return np.random.default_rng(size).integers(0, 256, (size, size, 4), np.uint8) | np.uint8([0, 0, 0, 255])


BOX = mf.ui.Control(offsets=(0, 0, 60, 40))
USERS_OF_AN_IMAGE = {
    "drawing": lambda image: [_drawn(lambda pen: pen.texture(image, (0, 0, 48, 48)))],
    "nine slices": lambda image: [_drawn(lambda pen: pen.nine_slice(image, (0, 0, 60, 40), (0, 2, 3, 4)))],
    "smooth slices": lambda image: [_drawn(lambda pen: pen.nine_slice(image, (0, 0, 60, 40), 2), antialiased=True)],
    "callback": lambda image: [mf.Drawing(lambda pen: pen.texture(image, (0, 0, *image.size)))],
    "picture": lambda image: [mf.ui.TextureRect(image)],
    "tiled picture": lambda image: [mf.ui.TextureRect(image, stretch=mf.ui.Stretch.TILE), BOX],
    "button": lambda image: [mf.ui.Button("Go", icon=image)],
    "panel": lambda image: [mf.ui.Panel(mf.ui.Style(texture=image, margins=2)), BOX],
    "bar": lambda image: [
        mf.ui.ProgressBar(0.5),
        mf.ui.Control(min_size=40, theme=mf.ui.Theme(styles={"progress_fill": mf.ui.Style(texture=image)})),
    ],
    "icon": lambda image: [mf.Text("[icon=it]", font=mf.Font(icons={"it": image}), markup=True)],
    "particles": lambda image: [mf.Particles(image, seed=1, explosiveness=1)],
}


@pytest.mark.parametrize("size", [8, 24])
def test_whatever_shows_an_image_follows_a_new_size(tmp_path, size):
    def shown(image):
        users = [mf.Scene(name, make(image)) for name, make in USERS_OF_AN_IMAGE.items()]
        cells = [mf.Scene("Cell", [mf.Position((100 * at + 20, 20))], [user]) for at, user in enumerate(users)]
        return staged(mf.Scene("Root", [], cells))

    def pictures(world):
        count = len(USERS_OF_AN_IMAGE)
        return np.hsplit(mf.render(world, rect=(0, 0, 100 * count, 100)), count)

    path = write(tmp_path / "art.png", _patterned(16))
    world = shown(mf.load(path))
    old = pictures(world)
    write(path, _patterned(size))
    reload()
    fresh = pictures(shown(mf.Texture(_patterned(size))))
    for name, before, after, expected in zip(USERS_OF_AN_IMAGE, old, pictures(world), fresh, strict=True):
        assert not np.array_equal(after, before), name
        assert np.array_equal(after, expected), name


def test_a_style_whose_region_is_cut_off_shows_what_is_left(world, tmp_path):
    path = write(tmp_path / "skin.png", block(RED))
    world.spawn(mf.ui.Panel(mf.ui.Style(texture=mf.load(path), region=(4, 4, 12, 12))), BOX)
    write(path, block(BLUE, 8, 8))
    reload()
    assert pixel(picture(world), 40, 40) == BLUE
