"""An atlas that is filled in bulk, against one whose tiles are created one by one."""

import numpy as np
import pytest

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.components.tiles.tile_table import ORIENTED_TILE


def tile_set(seed, *, in_bulk):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(256, size=(30, 37, 4), dtype=np.uint8)
    pixels[..., 3] = 255 * (rng.random((30, 37)) > 0.02)
    tiles = mf.TileSet((4, 5))
    tiles.add_physics_layer()
    tiles.add_custom_data("depth", int, default=7)
    for region_size in ((4, 5), (6, 5)):
        atlas = tiles.add_atlas(mf.Texture(pixels), region_size=region_size, margins=(1, 2), separation=(2, 1))
        columns, rows = atlas.grid.grid_size((37, 30))
        if in_bulk:
            tiles_of(atlas).fill(AtlasCells(atlas.texture, atlas.grid))
        else:
            for y, x in np.ndindex(rows, columns):
                atlas.create_tile((x, y))
        for x, y in rng.integers(4, size=(4, 2)).tolist():
            atlas.get_tile_data((x, y)).custom["depth"] = x
            atlas.get_tile_data((y, x)).collision = "full"
            atlas.create_alternative((x, x), flip_h=True, z_index=y)
    return tiles


@pytest.mark.parametrize("seed", range(3))
def test_it_compiles_and_lists_the_same(seed):
    plain, bulk = (tile_set(seed, in_bulk=each) for each in (False, True))
    wanted, got = (catalog_of(each).table for each in (plain, bulk))
    assert len(got.described) < len(wanted.described)
    assert np.array_equal(got.known_bits, wanted.known_bits)
    assert np.array_equal(got.known_codes & ~np.uint32(ORIENTED_TILE), wanted.known_codes & ~np.uint32(ORIENTED_TILE))
    ours, theirs = got.known_codes & ORIENTED_TILE, wanted.known_codes & ORIENTED_TILE
    for name in ("centre", "across", "down", "z"):
        assert np.array_equal(getattr(got, name)[ours], getattr(wanted, name)[theirs]), name
    assert {art.data.cell: art.frames[0].region for art in got.tiles} == {
        art.data.cell: art.frames[0].region for art in wanted.tiles
    }
    layers = [mf.TileMapLayer(each) for each in (plain, bulk)]
    for layer in layers:
        layer.set_block((0, 0), [plain.sources[0].tiles])
    assert np.array_equal(*(each.get_custom_data(each.get_used_cells(), "depth") for each in layers))
    assert np.array_equal(*(each.merged_rects() for each in layers))
    assert [each.tiles for each in bulk.sources] == [each.tiles for each in plain.sources]


def test_its_tiles_can_be_edited_and_removed():
    atlas = tile_set(0, in_bulk=True).sources[0]
    data = atlas.get_tile_data((5, 3))
    assert not atlas.has_tile((6, 3))
    with pytest.raises(ValueError, match=r"belongs to tile \(5, 0\)"):
        atlas.create_tile((5, 0))
    atlas.remove_tile((5, 1))
    assert not atlas.has_tile((5, 1))
    assert atlas.get_tile_data((5, 3)) is data


def test_a_custom_data_layer_is_found_by_its_name():
    tiles = mf.TileSet()
    tiles.add_custom_data("wet", bool)
    tiles.add_custom_data("depth", int)
    assert tiles.get_custom_data_layer_by_name("depth") == 1
    assert tiles.get_custom_data_layer_by_name("dry") == -1
