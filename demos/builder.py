"""A valley to build in. Thousands of workers carry goods between two stores, round whatever you place."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.demos import art, builder_art
from mainframe_ecs.demos.hud import Hud

CONTROLS = """\
Z, X, C, V, B  choose a building       R  turn it       Left click  place it       Right click  demolish
F3  debug overlay"""
BACKGROUND = (0.12, 0.2, 0.16)
TICKS = 420

WIDTH = 64  # cells
HEIGHT = 36
WORKERS = 3000
PACE = 60  # pixels a second
STORES = ((3, 17), (60, 19))
BUILT = 2  # collision layers
ROCK = 1

_ON_LAND = mf.OnTile("surface", ["grass", "road"], name="It needs dry land")
_RULES = [mf.WithinBounds(name="It is off the map"), _ON_LAND, mf.ClearOf(name="Something is in the way")]
_BY_WATER = mf.NextTo(mf.OnTile("surface", "water"), count=2, name="It needs water beside it")
PLANS: dict[str, tuple[mf.Box | mf.Circle | mf.Polygon, list[mf.Rule]]] = {
    "Smithy": (mf.Box((112, 80)), _RULES),
    "Wall": (mf.Box((16, 112)), _RULES),
    "Tower": (mf.Circle(34), _RULES),
    "Manor": (mf.Polygon([(-40, -40), (40, -40), (40, 8), (8, 8), (8, 40), (-40, 40)]), _RULES),
    "Mill": (mf.Box((48, 48)), [*_RULES, _BY_WATER]),
}


class Worker(mf.Component):
    requires = (mf.Position,)

    store: np.int8  # the one that it is heading for
    pace: float
    lane: mf.Vec2  # it steers as if it were this far from where it is, which spreads the crowd
    velocity: mf.Vec2


@dataclass
class Town:
    ground: int
    yard: int
    plan: int
    kind: str = "Smithy"
    trips: int = 0
    flows: list[mf.FlowField] = field(default_factory=list)


def build(workers: int = WORKERS) -> mf.World:
    world = mf.World(seed=6)
    world.viewport.content_scale = mf.ContentScale((16 * WIDTH, 16 * HEIGHT))
    land = _valley(world.rng)
    ground = world.spawn(land, name="Ground")
    yard = world.spawn(name="Buildings")
    grid = mf.NavGrid(land, solid="deep", weight="effort")
    for store in STORES:
        marker = mf.Sprite(builder_art.store()), mf.Collider(mf.Box((46, 46)), layer=4)
        world.spawn(mf.Position(land.map_to_local(store)), *marker, name="Store")

    places = land.map_to_local(world.rng.choice(grid.reachable_cells(STORES[0]), workers))
    bound_for = world.rng.integers(2, size=workers)
    lanes = world.rng.uniform(-5, 5, (workers, 2))
    sprite = mf.AnimatedSprite(
        builder_art.worker_frames(), autoplay=_GAITS[bound_for], frame_progress=world.rng.random(workers)
    )
    crowd = Worker(bound_for, world.rng.uniform(0.7, 1.3, workers) * PACE, lanes)
    world.spawn_batch(
        workers, mf.Position(places + lanes), sprite, crowd, parent=world.spawn(mf.CanvasItem(y_sort=True))
    )

    town = world.resources[Town] = Town(ground, yard, world.spawn(mf.Rotation(), name="Plan"))
    town.flows = [grid.flow_field(land.get_rectangle((x - 1, y - 1, 3, 3))) for x, y in STORES]
    choose(world, town.kind)
    world.resources[Hud] = _panel(world, town)
    keys = dict(zip(PLANS, "zxcvb", strict=True))
    for action, key in (keys | {"turn": "r", "place": "MouseLeft", "demolish": "MouseRight"}).items():
        world.input.bind(action, key)
    for system in (plan_buildings, work):
        world.system(mf.Stage.UPDATE)(system)
    return world


def choose(world: mf.World, kind: str) -> None:
    town: Town = world.resources[Town]
    town.kind = kind
    shape, rules = PLANS[kind]
    look = mf.Sprite(builder_art.roof(kind, shape)), mf.CanvasItem(modulate=(1, 1, 1, 0.85))
    world.add(town.plan, mf.Placement(town.ground, rules), mf.Collider(shape, layer=BUILT), *look)


def plan_buildings(world: mf.World, dt: float) -> None:
    town = world.resources[Town]
    pressed = world.resources[Hud].just_pressed
    for kind in filter(pressed, PLANS):
        choose(world, kind)
    if pressed("turn"):
        world.get(town.plan, mf.Rotation).angle += np.pi / 4
    if pressed("place") and world.check_placement(town.plan):
        copies = [world.get(town.plan, kind) for kind in (mf.Position, mf.Rotation, mf.Sprite, mf.Collider)]
        world.spawn(mf.Building(), *copies, parent=town.yard, name=town.kind)
    if pressed("demolish"):
        cell = world.get(town.ground, mf.TileMapLayer).local_to_map(world.input.pointer)
        if building := world.buildings_at(town.ground, cell):
            world.despawn(building)


def work(world: mf.World, dt: float) -> None:
    town: Town = world.resources[Town]
    for entities, position, worker in world.query(mf.Entity, mf.Position, Worker):
        steering = position.xy - worker.lane
        arrived = np.zeros(len(entities), bool)
        for store, flow in enumerate(town.flows):
            own = (worker.store == store).nonzero()[0]
            worker.velocity[own] += (
                flow.directions(steering[own]) * worker.pace[own, None] - worker.velocity[own]
            ) * 0.3
            arrived[own] = flow.costs(steering[own]) == 0
        position.xy += worker.velocity * dt
        if arrived.any():
            town.trips += int(worker.store[arrived].sum())
            worker.store[arrived] ^= 1
            world.get(entities[arrived], mf.AnimatedSprite).play(_GAITS[worker.store[arrived]])


def autopilot(world: mf.World) -> None:
    """Build across the road, and end with a smithy that would stand in the river."""
    land = world.get(world.resources[Town].ground, mf.TileMapLayer)
    keys = world.input
    script = [
        ("Smithy", (15, 17)),
        ("Wall", (23, 12)),
        ("Tower", (45, 19)),
        ("Manor", (52, 12)),
        ("turn", (12, 28)),
        ("Mill", (34, 27)),
        ("Smithy", (27, 32)),
    ]

    def act(action: str, cell: tuple[int, int]) -> None:
        keys.tap(action)
        keys.point_at(land.map_to_local(cell))
        world.after(0.1, lambda: keys.tap("place"))

    for number, step in enumerate(script):
        world.after(0.25 * number, partial(act, *step))


_GAITS = np.array(["empty", "laden"], object)


def _panel(world: mf.World, town: Town) -> Hud:
    def is_chosen(kind: str) -> bool:
        return town.kind == kind

    hud = Hud(world)
    hud.label(lambda: f"Loads: {town.trips}")
    for kind in PLANS:
        hud.check_box(kind, kind, partial(is_chosen, kind), group="building")
    hud.label(lambda: next((rule.name for rule in world.check_placement(town.plan).failed_rules), "Click to build"))
    return hud


def _valley(rng: np.random.Generator) -> mf.TileMapLayer:
    """Grass, with a river, two fords, a road and some rocks."""
    tiles = mf.TileSet((16, 16))
    tiles.add_physics_layer(layer=ROCK)
    for name, kind, default in (("surface", str, "grass"), ("deep", bool, False), ("effort", float, 1.0)):
        tiles.add_custom_data(name, kind, default=default)
    images = tiles.add_images()
    meadow = np.array(
        [images.create_tile(art.grass(seed, flowers)) for seed, flowers in ((1, None), (2, None), (3, 0xFFFFFF))]
    )
    road = images.create_tile(art.dirt(1), custom={"surface": "road", "effort": 0.8})
    water = images.create_tile(art.water(), custom={"surface": "water", "deep": True})
    rock = images.create_tile(art.stone(), collision="full")
    y, x = np.indices((HEIGHT, WIDTH))
    cells = rng.choice(meadow, (HEIGHT, WIDTH), p=(0.5, 0.45, 0.05))
    cells[(rng.random(cells.shape) < 0.012) & (np.abs(y - 18) > 11)] = rock
    river = np.abs(x - 32 - 3 * np.sin(y / 5)) < 2
    cells[river] = water
    cells[(np.abs(y - 18 - 2 * np.sin(x / 9 - 3.5)) < 1.6) | river & (np.abs(y - 6) < 2)] = road
    land = mf.TileMapLayer(tiles, bounds=(0, 0, WIDTH, HEIGHT))
    land.set_block((0, 0), cells)
    return land
