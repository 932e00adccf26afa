""".aseprite files, written here chunk by chunk from the format's description."""

import struct
import warnings
import zlib

import numpy as np
import pytest
from PIL import Image

import mainframe_ecs as mf

RED = (255, 0, 0, 255)
GREEN = (0, 255, 0, 255)
BLUE = (0, 0, 255, 255)
CLEAR = (0, 0, 0, 0)


def chunk(kind, layout, *values, tail=b""):
    body = struct.pack("<" + layout, *values) + tail
    return struct.pack("<IH", len(body) + 6, kind) + body


def string(text):
    return struct.pack("<H", len(text.encode())) + text.encode()


def layer(flags=1, kind=0, level=0, mode=0, opacity=255):
    return chunk(0x2004, "3H4xHB3x", flags, kind, level, mode, opacity, tail=string("Layer") + bytes(4) * (kind == 2))


def cel(number, pixels, at=(0, 0), opacity=255, z=0, raw=False):
    pixels = np.array(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    return chunk(0x2005, "HhhBHh5x2H", number, *at, opacity, 0 if raw else 2, z, *pixels.shape[1::-1], tail=data)


def linked_cel(number, frame, at):
    return chunk(0x2005, "HhhBHh5xH", number, *at, 255, 1, 0, frame)


def tile_cel(number, tiles):
    tiles = np.array(tiles, "<u4")
    masks = 0x1FFFFFFF, 1 << 31, 1 << 30, 1 << 29
    values = number, 0, 0, 255, 3, 0, *tiles.shape[::-1], 32, *masks
    return chunk(0x2005, "HhhBHh5x3H4I10x", *values, tail=zlib.compress(tiles.tobytes()))


def tile_set(tiles):
    tiles = np.array(tiles, np.uint8)
    data = zlib.compress(tiles.tobytes())
    tail = string("Tiles") + struct.pack("<I", len(data)) + data
    return chunk(0x2023, "3I2H16x", 0, 6, len(tiles), tiles.shape[2], tiles.shape[1], tail=tail)


def palette(*colors):
    return chunk(0x2019, "3I8x", len(colors), 0, len(colors) - 1, tail=b"".join(b"\0\0" + bytes(c) for c in colors))


def tags(*listed):
    entries = b"".join(struct.pack("<2HBH10x", *numbers) + string(name) for name, *numbers in listed)
    return chunk(0x2018, "H8x", len(listed), tail=entries)


def hitbox(*keys):
    entries = b"".join(struct.pack("<11i", *key) for key in keys)
    return chunk(0x2022, "2I4x", len(keys), 3, tail=string("fist") + entries)


def sprite(size, *frames, depth=32, flags=1, milliseconds=(100,) * 9):
    body = b""
    for chunks, duration in zip(frames, milliseconds, strict=False):
        data = b"".join(chunks)
        body += struct.pack("<I3H2xI", len(data) + 16, 0xF1FA, len(chunks), duration, len(chunks)) + data
    return struct.pack("<I5HI", 128 + len(body), 0xA5E0, len(frames), *size, depth, flags).ljust(128, b"\0") + body


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "hero.aseprite").write_bytes(data)
        return mf.load(tmp_path / "hero.aseprite")

    return load


def pixels_of(sheet, name="default", at=0):
    frame = sheet.get_animation(name).frames[at]
    x, y, width, height = map(int, frame.region)
    return frame.texture.pixels[y : y + height, x : x + width]


def rows_of(sheet, name="default", at=0):
    return [list(map(tuple, row)) for row in pixels_of(sheet, name, at).tolist()]


def test_layers_are_blended_as_pillow_blends_them(load):
    rng = np.random.default_rng(1)
    under, over = rng.integers(0, 256, (2, 8, 8, 4), np.uint8)
    sheet = load(sprite((8, 8), [layer(), layer(), cel(0, under), cel(1, over, raw=True)]))
    expected = np.asarray(Image.alpha_composite(Image.fromarray(under), Image.fromarray(over)))
    assert np.abs(pixels_of(sheet).astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (1, (41, 61, 41)),  # multiply
        (2, (214, 194, 214)),  # screen
        (3, (173, 122, 82)),  # overlay
        (4, (51, 102, 51)),  # darken
        (6, (255, 255, 255)),  # colour dodge
        (10, (153, 51, 153)),  # difference
        (15, (205, 103, 52)),  # luminosity: 128.0 in place of 127.0
        (16, (255, 255, 255)),  # addition
        (17, (153, 0, 0)),  # subtract
        (18, (255, 170, 64)),  # divide
    ],
)
def test_blend_modes_give_their_worked_values(load, mode, expected):
    chunks = [layer(), layer(mode=mode), cel(0, [[(204, 102, 51, 255)]]), cel(1, [[(51, 153, 204, 255)]])]
    assert rows_of(load(sprite((1, 1), chunks))) == [[(*expected, 255)]]


def test_hidden_groups_and_reference_layers_are_not_drawn(load):
    layers = [layer(), layer(0, kind=1), layer(level=1), layer(65), layer(opacity=51)]
    cels = [cel(0, [[RED]]), cel(2, [[BLUE, BLUE]]), cel(3, [[BLUE, BLUE]]), cel(4, [[GREEN]], at=(1, 0))]
    assert rows_of(load(sprite((2, 1), layers + cels))) == [[RED, (0, 255, 0, 51)]]


@pytest.mark.parametrize(("flags", "alpha"), [(1, 255), (3, 51)])
def test_a_group_has_an_opacity_only_where_the_file_says_so(load, flags, alpha):
    chunks = [layer(kind=1, opacity=51), layer(level=1), layer(level=1), cel(1, [[RED]]), cel(2, [[BLUE]])]
    assert rows_of(load(sprite((1, 1), chunks, flags=flags))) == [[(0, 0, 255, alpha)]]


def test_cels_are_clipped_linked_and_ordered_by_z(load):
    first = [layer(), layer(), cel(0, [[RED, GREEN]], at=(-1, 0), z=1), cel(1, [[BLUE] * 3])]
    sheet = load(sprite((2, 1), first, [linked_cel(0, 0, at=(1, 0))], [cel(0, [[RED]], at=(-5, 7))]))
    assert rows_of(sheet) == [[GREEN, BLUE]]
    assert rows_of(sheet, at=1) == [[CLEAR, RED]]
    assert rows_of(sheet, at=2) == [[CLEAR, CLEAR]]


def test_indexed_and_grey_pixels(load):
    colors = palette(BLUE, RED)
    assert rows_of(load(sprite((2, 1), [colors, layer(), cel(0, [[0, 1]])], depth=8))) == [[CLEAR, RED]]
    assert rows_of(load(sprite((2, 1), [colors, layer(9), cel(0, [[0, 1]])], depth=8))) == [[BLUE, RED]]
    old = chunk(0x0004, "H2B3B", 1, 1, 1, 0, 255, 0)
    assert rows_of(load(sprite((1, 1), [old, layer(), cel(0, [[1]])], depth=8))) == [[GREEN]]
    assert rows_of(load(sprite((1, 1), [layer(), cel(0, [[(9, 255)]])], depth=16))) == [[(9, 9, 9, 255)]]


def test_tile_maps_with_flipped_tiles(load):
    tile = np.array([[RED, GREEN], [BLUE, BLUE]], np.uint8)
    numbers = [[1, 0, 1 | 1 << 31, 1 | 1 << 30, 1 | 1 << 29 | 1 << 31]]
    sheet = load(sprite((10, 2), [tile_set([tile * 0, tile]), layer(kind=2), tile_cel(0, numbers)]))
    assert np.array_equal(pixels_of(sheet), np.hstack([tile, tile * 0, tile[:, ::-1], tile[::-1], np.rot90(tile, -1)]))


def fighter():
    keys = hitbox((1, 0, 0, 2, 1, 1, 0, 1, 1, 1, 0), (2, *[0] * 10))
    first = [layer(), layer(kind=2), tags(("punch", 0, 2, 2, 2), ("é", 1, 1, 0, 0)), keys, cel(0, [[RED]])]
    tiles = [tile_set([[[CLEAR]], [[BLUE]]]), tile_cel(1, [[0, 1]]), palette(RED)]
    return sprite((2, 1), first + tiles, [cel(0, [[GREEN]])], [linked_cel(0, 0, (0, 0))], milliseconds=(50, 200, 100))


def test_tags_and_slices_survive_a_save(load, tmp_path):
    mf.save(load(fighter()), tmp_path / "hero.mres")
    sheet = mf.load(tmp_path / "hero.mres")
    punch = sheet.get_animation("punch")
    fist = mf.Slice("fist", (0, 0, 2, 1), pivot=(1, 0), center=(1, 0, 1, 1))
    assert [each.name for each in sheet.animations] == ["punch", "é"]
    assert [each.duration / punch.speed for each in punch.frames] == [0.05, 0.2, 0.1, 0.2, 0.05]
    assert punch.loop is mf.Loop.NONE
    assert [each.get_slice("fist") for each in punch.frames] == [None, fist, None, fist, None]


def test_wide_frames_are_stacked_and_equal_ones_share_a_region(load):
    frames = [[layer(), cel(0, [[RED]])], [cel(0, [[GREEN]])], [cel(0, [[BLUE]])], [cel(0, [[RED]])]]
    sheet = load(sprite((5000, 1), *frames))
    assert [tuple(pixels_of(sheet, at=at)[0, 0]) for at in range(4)] == [RED, GREEN, BLUE, RED]
    assert sheet.animations[0].frames[0].texture.size == (5000, 3)


def test_a_file_that_claims_to_be_huge_is_refused(load):
    with pytest.raises(mf.FormatError, match="pixels, and 536870912 can be read"):
        load(sprite((65535, 65535), [layer()]))


def test_fuzzed_files_load_or_are_refused(load):
    original = fighter()
    refused = 0
    for seed in range(600):
        rng = np.random.default_rng(seed)
        data = bytearray(original)
        for at in rng.integers(len(data), size=rng.integers(1, 4)):
            data[at] = rng.choice([0, 1, 2, 3, 127, 128, 255])
        try:
            with warnings.catch_warnings(action="ignore", category=mf.FileWarning):
                load(data[: rng.integers(len(data))] if seed % 10 == 0 else data)
        except mf.FormatError as error:
            assert "hero.aseprite" in str(error), seed  # noqa: PT017
            refused += 1
    assert 100 < refused < 500
