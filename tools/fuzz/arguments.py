"""Good values for parameters and fields, by name. A name with its owner's before it counts first."""

import numpy as np

import mainframe_ecs as mf
from fuzz import kinds
from fuzz.dice import Dice

SHEET = mf.Texture.from_array(np.full((64, 64, 4), 255, np.uint8))
TILES = 6  # in the first row of every tile set's atlas 0


def roll(method, *arguments):
    return lambda game: method(game.dice, *arguments)


def one_of(*choices):
    return roll(Dice.choice, choices)


def many(one):
    """An array with a value for each row of this call."""
    return lambda game: np.array([one(game) for _ in range(game.rows)])


def one_or_many(one):
    return lambda game: (one if game.dice.flag() else many(one))(game)


def cell(game):
    tile = mf.Cell(0, game.dice.randrange(TILES + 1), 0)
    return game.dice.choice((tile, tile, tile, tile.rotated(), tile.flipped(h=True), mf.EMPTY, mf.EMPTY))


def block(game, width, height):
    cells = mf.cells((height, width))
    for _ in range(width + height):
        cells[game.dice.randrange(height), game.dice.randrange(width)] = cell(game)
    return cells


def provider(game):
    def provide(rect):
        game.react()
        return block(game, *rect[2:]) if game.dice.flag() else None

    return provide


def collision(game):
    dice = game.dice
    ledge = mf.TilePolygon("full", one_way=True)
    patch = mf.TilePolygon(dice.outline(), physics_layer=dice.randrange(2))
    return dice.choice(("full", "full", None, [(-8, 8), (8, -8), (8, 8)], ledge, patch, [ledge, patch]))


def crowd(game):
    return game.entities(mf.Position) if game.dice.flag() else game.dice.choice((kinds.Enemy, mf.Position, mf.Collider))


def entity(game):
    return game.entity()


def step_by_step(game):
    x, y = game.dice.coords()
    return [(x + step, y) for step in range(game.rows)]


def frames(game):
    durations = [game.dice.uniform(0.1, 2) for _ in range(game.dice.randrange(4))]
    return [mf.SpriteFrame(SHEET, (0, 0, 8, 8), duration) for duration in durations]


def rules(game):
    everywhere = mf.CustomRule(lambda cells: game.react() or True)
    return game.dice.some([mf.ClearOf(), mf.WithinBounds(), mf.NextTo(1), mf.OnTile("wet"), everywhere], 3)


def words(game):
    plain = "a", "Wave", "two\nlines", "", "\t", "é€", "\u05d0", "\U0001f600", "e\u0301", "\u2067\u0644\u0627", "猫。"
    tagged = "[b]a[/b]", "[color=red][i]\u05d0[/i][/color]", "[lb]", "a\xadb"
    return " ".join(game.dice.choices(plain + tagged, k=3))


def ramp(game):
    return mf.Ramp([game.dice.uniform(-2, 2) for _ in range(game.dice.randint(1, 4))])


def emission_points(game):
    points = many(point)(game)
    return mf.EmissionPoints(points, normals=points, colors=many(roll(Dice.color))(game) if game.dice.flag() else None)


point = roll(Dice.point)
coords = roll(Dice.coords)
flag = roll(Dice.flag)
GROUPS = {
    "entity area follow prey parent under exclude": entity,
    "entities": lambda game: game.entities() if game.dice.flag() else game.entity(),
    "kind": one_of(*kinds.COMPONENTS),
    "events.kind on.kind off.kind": one_of(*kinds.EVENTS),
    "objects.kind": one_of(kinds.Purse, mf.TileMapLayer),
    "handler callback": lambda game: game.handler,
    "new_name": one_of("a", "b", "c", "d"),
    "name path title animation autoplay": roll(Dice.name),
    "get_custom_data.name": one_of("wet", "cost"),
    "purse": lambda game: kinds.Purse(),
    "mood": one_of(*kinds.Mood),
    "seconds delay dt time_left": roll(Dice.seconds),
    "loops": one_of(1, 2, None),
    "ease": one_of(*mf.Ease),
    "seed rng": roll(Dice.randrange, 9),
    "xy point position start end velocity heading force impulse at gravity global_position": point,
    "points local_position Physics.starts Physics.ends": one_or_many(point),
    "Scale.xy scale": one_of((1, 1), (2, 2), (-1, 1), (0.5, 3), (0, 1)),
    "offset texture_origin": roll(Dice.offset),
    "normal up_direction": one_of((0, -1), (0, -1), (0, 1), (1, 0), (0.6, -0.8)),
    "angle rotation angular_velocity torque apply_torque_impulse.impulse": roll(Dice.angle),
    "custom_speed speed_scale": one_of(1, 2.5, -1, 0, 100),
    "speed weight probability": one_of(1, 2.5, 60),
    "progress scattering": roll(Dice.random),
    "frame turns physics_layer": roll(Dice.randrange, 2),
    "max_slides": roll(Dice.randint, 1, 8),
    "radius other_radius within max_cost grab_distance": roll(Dice.length),
    "mask layer": roll(Dice.bits),
    "shape": roll(Dice.shape),
    "shapes Collider.shape": lambda game: [game.dice.shape() for _ in range(game.dice.choice((1, 1, 1, 2, 3)))],
    "color modulate tint": roll(Dice.color),
    "texture": lambda game: SHEET,
    "frames": lambda game: game.dice.choice(game.flipbooks),
    "SpriteAnimation.frames": frames,
    "regions": lambda game: [(8 * index, 0, 8, 8) for index in range(game.dice.randint(1, 5))],
    "loop": one_of(*mf.Loop),
    "motion_mode": one_of(*mf.MotionMode),
    "platform_on_leave": one_of(*mf.PlatformOnLeave),
    "Physics.entities others separate.kind": crowd,
    "character": lambda game: game.entity(mf.CharacterBody),
    "entities_in_area.area": lambda game: game.entity(mf.Area),
    "check_placement.entity": lambda game: game.entity(mf.Placement),
    "buildings_at.layer": lambda game: game.layer(),
    "rules": rules,
    "tile_set": lambda game: game.dice.choice(game.tile_sets),
    "tile_size": one_of((16, 16), (32, 16), (8, 8), (15, 17)),
    "tile_shape": one_of(mf.TileShape.SQUARE, mf.TileShape.SQUARE, *mf.TileShape),
    "tile_layout": one_of(*mf.TileLayout),
    "tile_offset_axis": one_of(*mf.TileOffsetAxis),
    "chunk_size": one_of(4, 8, 16, 32),
    "provider": provider,
    "collision": collision,
    "custom": lambda game: {"wet": game.dice.flag(), "cost": game.dice.uniform(1, 9)},
    "type": one_of(bool, int, float, str, mf.Vec2, mf.Color),
    "atlas_coords": lambda game: (game.dice.randrange(TILES + 1), 0),
    "get_source.id terrain terrain_set": one_of(0),
    "remove_source.id": one_of(0, 1, 2, 3),
    "mode": one_of(*mf.TerrainMode),
    "PointLight.mode": one_of(*mf.LightMode),
    "cell old new fill": cell,
    "tiles": lambda game: [mf.Cell(0, 0, 0), mf.Cell(0, 1, 0)],
    "coords origin goal TileMapLayer.start TileMapLayer.end NavGrid.start": coords,
    "cells goals starts ends get_custom_data.coords set_cell_color.coords": one_or_many(coords),
    "set_cells.coords get_cells.coords get_pattern.coords scatter.coords set_cells_terrain_connect.coords": many(
        coords
    ),
    "set_cells_terrain_path.coords path_cost.path": step_by_step,
    "set_cells.cells": lambda game: cell(game) if game.dice.flag() else block(game, game.rows, 1)[0],
    "set_block.cells": lambda game: block(game, *game.dice.rect()[2:]),
    "pattern": lambda game: game.layer().get_pattern(many(coords)(game)),
    "rect bounds TileMapLayer.within": roll(Dice.rect),
    "neighbor": one_of(*mf.CellNeighbor),
    "by": one_of("solidity", "tile"),
    "layers": lambda game: game.layer() if game.dice.chance(0.8) else [game.layer(), game.layer()],
    "NavGrid.solid": one_of("wet"),
    "set_solid.solid": one_of(True, False, None),
    "NavGrid.weight": one_of("cost"),
    "set_weight.weight": one_of(1, 2.5, 60, None),
    "diagonal_mode": one_of(*mf.DiagonalMode),
    "enabled collision_enabled": roll(Dice.chance, 0.9),
    "paused": roll(Dice.chance, 0.1),
    "visible": roll(Dice.chance, 0.8),
    "text": words,
    "center Drawing.position": point,
    "Drawing.points": roll(Dice.outline),
    "Text.size": one_of(8, 16, 23.5),
    "width": one_of(None, 1, 3.5, 40),
    "Text.weight": one_of(None, 100, 700),
    "Text.outline_size": one_of(0, 1, 2.5),
    "shadow_offset": one_of((0, 0), (2, 1)),
    "right_to_left": one_of(None, True, False),
    "visible_characters": one_of(-1, 0, 3),
    "line_spacing": one_of(1, 1.5),
    "align vertical_align": one_of(*mf.Align),
    "margins": one_of(2, (1, 2, 3, 4)),
    "region": one_of((0, 0, 16, 16), (8, 4, 40, 24)),
    "z_index": roll(Dice.randint, -2, 2),
    "material": one_of(None, mf.Material(blend=mf.BlendMode.ADD), mf.Material(unshaded=True)),
    " ".join(name for name in mf.Particles.dtype.names if name.endswith("_curve")): ramp,
    "color_ramp color_initial_ramp": lambda game: mf.Gradient(many(roll(Dice.color))(game)),
    "emission_points": emission_points,
    "amount burst.count": one_of(1, 8, 300),
    "Particles.speed_scale": one_of(1, 1, 0, 100),
    "Particles.scale": one_of(1, (0.5, 8), (-1, 1)),
    "burst.at burst.direction": one_or_many(point),
}
ARGUMENTS = {name: make for names, make in GROUPS.items() for name in names.split()}


def maker(name, owners, default=None):
    """What makes a value for a parameter, or None. One that is not listed is guessed from its default."""
    for key in (*(f"{owner}.{name}" for owner in owners), name):
        if key in ARGUMENTS:
            return ARGUMENTS[key]
    if type(default) is bool:
        return flag
    if type(default) in (int, float):
        return one_of(default, default + 1, 2 * default)
    return None


def field_value(game, kind, name):
    """A good value for one row of a field, or None if it is best left alone."""
    if make := maker(name, [kind.__name__]):
        return make(game)
    column = kind.dtype[name]
    if name == "thresholds":
        return None
    if column.shape:
        return [game.dice.randrange(2) for _ in range(column.shape[0])]
    return {"b": game.dice.flag(), "f": game.dice.uniform(0.1, 1)}.get(column.kind, game.dice.randint(1, 2))
