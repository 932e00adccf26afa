import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from mainframe_ecs.demos import nightfall
from mainframe_ecs.demos.nightfall import assets, dialogue, monsters, upgrades
from mainframe_ecs.demos.nightfall.art import edges, tiles


def names_in(sheet):
    return {animation.name for animation in assets.frames(sheet).animations}


def pictures_of(sheet, name):
    frames = assets.frames(sheet).get_animation(name).frames
    regions = [map(int, frame.region) for frame in frames]
    return [frames[0].texture.pixels[y : y + height, x : x + width] for x, y, width, height in regions]


def brightness(picture):
    return (picture[picture[..., 3] == 255, :3] @ (0.3, 0.59, 0.11)).mean()


def test_every_animation_that_the_game_names_is_drawn():
    source = "".join(path.read_text() for path in Path(nightfall.__file__).parent.rglob("*.py"))
    named = re.findall(r'\b(?:flipbook|picture|sprite)\("(\w+)", "(\w+)"', source)
    assert len(named) > 8
    assert [(sheet, name) for sheet, name in named if name not in names_in(sheet)] == []
    assert names_in("icons") == set(upgrades.UPGRADES)
    assert names_in("portraits") == set(dialogue.NAMES)
    assert {each.name for each in vars(monsters).values() if isinstance(each, monsters.Breed)} - {"queen"} <= names_in(
        "monsters"
    )


@pytest.mark.parametrize("sheet", ["monsters", "queen", "shots", "pickups"])
def test_whatever_matters_in_a_fight_moves_and_is_brighter_than_the_ground(sheet):
    ground = max(brightness(assets.resources()[area].sources[0].texture.pixels[:16]) for area in ("moor", "abbey"))
    for name in names_in(sheet):
        pictures = pictures_of(sheet, name)
        assert len({picture.tobytes() for picture in pictures}) > 1, name
        assert brightness(pictures[0]) > 1.1 * ground, name


@pytest.mark.parametrize("rounded", [False, True])
def test_a_terrains_edge_runs_on_from_one_tile_to_the_next(rounded):
    def depth_at(cells, x):
        clockwise = [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0), (2, -1), (1, -1), (0, -1)]
        neighbors = sum(int(cells[y, x + across]) << bit for bit, (y, across) in enumerate(clockwise))
        return edges.depth(neighbors, rounded=rounded)

    for others in product((0, 1), repeat=10):
        cells = np.array([*others[:5], 1, 1, *others[5:]]).reshape(3, 4)
        left, right = depth_at(cells, 1)[:, -1], depth_at(cells, 2)[:, 0]
        assert abs(np.minimum(left, 8) - np.minimum(right, 8)).max() <= 1, cells


@pytest.mark.parametrize("paint", [tiles.moor, tiles.abbey])
def test_exactly_the_solid_cells_of_a_plan_collide(paint):
    plan = np.random.default_rng(0).integers(len(tiles.Terrain), size=(8, 8)).repeat(2, axis=0).repeat(2, axis=1)
    ground = paint(plan).ground
    collides = [[bool(ground.get_cell_tile_data((x, y)).collision) for x in range(16)] for y in range(16)]
    assert np.array_equal(collides, plan >= tiles.Terrain.WATER)
