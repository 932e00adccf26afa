"""What a seed does. Each action makes a call or a few, and its weight says how often it is chosen."""

import copy
import functools

import esper
import numpy as np

import mainframe_ecs as mf
from fuzz import arguments, kinds
from fuzz.game import MOST_NESTED, MOST_REACTIONS, REFUSED, Game
from fuzz.limits import few_tile_edges

MOST_ENTITIES = 150
ACTIONS = {}
# The methods that an action of their own calls, or that would only end the world's use.
NOT_AT_RANDOM = {
    *("spawn", "spawn_batch", "despawn", "add", "remove", "get", "set", "accumulate", "query", "count", "entities"),
    *("emit", "tween", "step", "after", "every", "instantiate", "pack", "snapshot", "restore", "system", "flow_field"),
    *("add_processor", "remove_system", "esper_context", "switch_to", "set_animation", "assign", "autotile"),
    *("start", "wait", "wait_for", "wait_until", "wait_any", "wait_all"),
}


def action(weight):
    def register(function):
        ACTIONS[function] = weight
        return function

    return register


def act(game):
    game.rows = game.dice.choice((1, 2, 3, 5, 8, 30))
    game.dice.choices(list(ACTIONS), list(ACTIONS.values()))[0](game)


@few_tile_edges()
def play(seed, calls, *, tracing=False):
    """Make at least so many calls. A world that can no longer step is replaced, so that most calls do real work."""
    game = Game(seed, act, tracing=tracing)
    set_up(game)
    while game.calls.total() < calls:
        game.reactions_left = MOST_REACTIONS
        act(game)
        game.reactions_left = 0
        if game.failed_steps:
            repair(game)
        if game.failed_steps > 3:
            set_up(game)
        if game.dice.chance(0.05) and len(ids := game.ids()) > MOST_ENTITIES:
            game.call(game.world, "despawn", game.dice.sample(ids, len(ids) // 2))
    return game


def set_up(game):
    game.restart()
    while not game.tile_sets:
        new_tile_set(game)
    while not game.flipbooks:
        new_flipbook(game)
    while not game.layers:
        new_layer(game)
    for _ in range(6):
        spawn(game)
        spawn_body(game)


@functools.cache
def methods(kind):
    names = [name for name in dir(kind) if not name.startswith("_") and name not in NOT_AT_RANDOM]
    return [name for name in names if callable(getattr(kind, name))]


def any_method(game, target):
    return game.fill(target, game.dice.choice(methods(type(target))))


def any_setting(game, target, names):
    name = game.dice.choice(names.split())
    game.assign(target, name, game.make(arguments.maker(name, [type(target).__name__], True)))


# Entities and their components


def field_values(game, kind, most, *, per_row=False):
    values = {}
    for name in game.dice.some(kinds.public_fields(kind), most) or kinds.public_fields(kind)[:1]:
        rows = game.rows if per_row and name != "shape" and game.dice.flag() else None
        made = [game.make(lambda game, name=name: arguments.field_value(game, kind, name)) for _ in range(rows or 1)]
        if made[0] is not None:
            values[name] = made if rows else made[0]
    return values


def record(game, kind, *, per_row=False):
    values = field_values(game, kind, 4, per_row=per_row)
    for name in ("texture", "frames", "shape", "xy", "velocity", "animation", "playing"):
        if name in kind.dtype.names and name not in values:
            values[name] = arguments.field_value(game, kind, name)
    return game.call(kind, None, **values)


def components(game, chosen=(), *, per_row=False):
    chosen = dict.fromkeys([*chosen, *game.dice.some(kinds.COMPONENTS, 1 if chosen else 3)])
    made = [record(game, kind, per_row=per_row) for kind in chosen]
    return [each for each in made if each is not REFUSED] + [kinds.Purse()] * game.dice.chance(0.1)


def one_or_many(game, kind=None):
    """Some entities, and whether values for them may be given by row."""
    return (game.entity(kind), False) if game.dice.chance(0.6) else (game.entities(kind), True)


@action(8)
def spawn(game, chosen=()):
    dice = game.dice
    options = {"parent": game.entity()} if dice.chance(0.25) else {}
    if dice.chance(0.15):
        ids = game.call(game.world, "spawn_batch", game.rows, *components(game, chosen, per_row=True), **options)
        game.keep(game.known_ids, REFUSED if ids is REFUSED or not len(ids) else int(ids[0]))
    else:
        name = dice.name() if dice.flag() else None
        game.spawn(*components(game, chosen), name=name, **options)


@action(5)
def spawn_body(game):
    spawn(game, (game.dice.choice(kinds.BODIES), mf.Collider, mf.Position))


@action(1)
def spawn_joint(game):
    spawn(game, (game.dice.choice(kinds.JOINTS), mf.RigidBody, mf.Collider, mf.Position))


@action(0.3)
def spawn_placement(game):
    layers = list(game.objects(mf.TileMapLayer)) or [0]
    options = {"layer": game.dice.choice(layers), "rules": arguments.rules(game), "follow_pointer": False}
    placement = game.call(mf.Placement, None, **options)
    game.spawn(placement, *components(game, [mf.Collider, mf.Position]))


@action(4)
def despawn(game):
    game.call(game.world, "despawn", game.entity() if game.dice.chance(0.9) else game.entities()[:3])


@action(4)
def add(game):
    entities, per_row = one_or_many(game)
    game.call(game.world, "add", entities, *components(game, per_row=per_row))


@action(3)
def remove(game):
    kind = game.dice.choice(kinds.COMPONENTS)
    game.call(game.world, "remove", one_or_many(game, kind)[0], kind, *game.dice.some([kinds.Purse, kinds.Tag], 1))


def present_kind(game, among=kinds.COMPONENTS):
    """A component that some entity has, if a few tries find one."""
    for kind in game.dice.choices(among, k=5):
        if game.ids(kind):
            return kind
    return mf.Position


@action(6)
def write(game):
    kind = present_kind(game)
    entities, per_row = one_or_many(game, kind)
    if game.dice.chance(0.3):
        game.call(game.world, "set", entities, record(game, kind, per_row=per_row))
    else:
        game.call(game.world, "set", entities, kind, **field_values(game, kind, 2, per_row=per_row))


@action(2)
def accumulate(game):
    kind = present_kind(game, (kinds.Enemy, kinds.Assorted, mf.Position, mf.Timer, mf.CharacterBody, mf.AnimatedSprite))
    entities, per_row = one_or_many(game, kind)
    game.call(game.world, "accumulate", entities, kind, **field_values(game, kind, 1, per_row=per_row))


@action(2)
def count(game):
    chosen = game.dice.some(kinds.COMPONENTS, 2) or [kinds.Purse]
    game.call(game.world, game.dice.choice(("count", "entities")), *chosen, without=game.dice.some(kinds.COMMON, 1))


@action(8)
def get(game):
    kind = present_kind(game, (*kinds.COMPONENTS, *[mf.AnimatedSprite] * 8))
    view = game.call(game.world, "get", one_or_many(game, kind)[0], kind)
    if view is not REFUSED:
        use(game, game.keep(game.views, (kind, view)))


@action(3)
def use_kept_view(game):
    if game.views:
        use(game, game.dice.choice(game.views))


def use(game, kept):
    kind, view = kept
    dice = game.dice
    if methods(kind) and dice.chance(0.6):
        game.fill(view, dice.choice(methods(kind)))
    elif dice.chance(0.1):
        game.call(dice.choice((np.asarray, repr, len, list, copy.copy, copy.deepcopy)), None, view)
    elif dice.chance(0.1):
        game.call(game.world, "add", game.entity(), view)
    elif dice.flag():
        for name, value in field_values(game, kind, 1).items():
            game.assign(view, name, value)
    elif names := kinds.public_fields(kind):
        value = game.attempt("a field's read", getattr, view, dice.choice(names))
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            game.keep(game.arrays, value)


@action(1)
def use_kept_array(game):
    """Its rows may have moved, or its table grown. That makes the write useless, and must not make it unsafe."""
    if game.arrays:
        array = game.dice.choice(game.arrays)
        game.attempt("a kept array's read", np.sum, array)
        if array.flags.writeable and len(array):
            game.attempt("a kept array's write", array.__setitem__, game.dice.randrange(len(array)), 1)


# Queries and raw columns


@action(5)
def loop(game):
    dice = game.dice
    kind = present_kind(game)
    filters = {name: dice.some(kinds.COMMON, 1) for name in ("optional", "without") if dice.chance(0.3)}
    filters |= {name: kind for name in ("readonly", "changed") if dice.chance(0.15)}
    query = game.call(game.world, "query", kind, mf.Entity, **filters)
    if query is REFUSED:
        return
    game.call(query, "count")
    tables = game.attempt("a loop's start", iter, query)
    for _ in range(dice.choice((1, 2, 99))):
        views = game.attempt("a loop's turn", next, tables, None)
        if views is None or views is REFUSED:
            return
        if views[0] is not None:
            use(game, game.keep(game.views, (kind, views[0])))
        if dice.chance(0.4):
            game.react()
    if dice.chance(0.1):
        game.keep(game.loops, tables)  # left open, so that structural changes go on waiting


@action(3)
def act_in_loop(game):
    """Do several things while structural changes wait, some of which give the others entities with no table."""

    def run():
        for _ in game.world.query(mf.Entity):
            with game.nested():
                act_on_few(game)
            break

    if game.depth < MOST_NESTED:
        game.attempt("a loop of calls", run)


@action(1.5)
def act_in_handler(game):
    """The same, inside `on_add` or `on_remove`."""
    calls = [act_on_few] if game.depth < MOST_NESTED else []
    world = game.world

    def handler(*anything):
        while calls:
            with game.nested():
                calls.pop()(game)

    hook = game.dice.choice((world.on_add, world.on_remove))
    game.attempt("a handler of calls", lambda: (hook(kinds.Tag, handler), world.despawn(world.spawn(kinds.Tag()))))


def act_on_few(game):
    for _ in range(game.dice.randint(2, 6)):
        game.dice.choice((act, act, act, act, spawn_child, spawn_child, despawn, reparent))(game)


def spawn_child(game):
    game.spawn(*components(game), name=game.dice.name(), parent=game.entity())


@action(4)
def finish_loops(game):
    while game.loops:
        tables = game.loops.pop()
        if game.dice.flag():
            game.attempt("a loop's turn", list, tables)


@action(0.5)
def loop_over_chunks(game):
    game.attempt("a loop over chunks", lambda: [chunks.used.sum() for (chunks,) in game.world.query(mf.Chunk)])


def write_raw(game, entity, kind, name, change):
    """Change an entity's value in the table's own memory, where nothing checks it."""
    for ids, view in game.world.query(mf.Entity, kind):
        for row in np.flatnonzero(ids == entity):
            column = getattr(view, name)
            if column.flags.writeable:
                change(column[row : row + 1])


@action(3)
def poison_anything(game):
    among = (*kinds.COMPONENTS, *kinds.BODIES, mf.Position, mf.Position, mf.AnimatedSprite)
    poison(game, among, (step, step, ask_physics, call_world, get, save))


def poison(game, among, readers):
    """Write a wild value into a component of one of some kinds, and then do up to two of some actions."""
    dice = game.dice
    kind = present_kind(game, among)
    if not kind.dtype.names:
        return
    entity = game.entity(kind)
    name = dice.choice(kind.dtype.names)
    dtype = kind.dtype[name].base
    dtype = np.dtype(np.uint8) if dtype.kind == "b" else dtype  # a flag's byte can be any number too
    value = np.array(dice.choice(game.known_ids)).astype(dtype) if dice.chance(0.15) else dice.extreme(dtype)

    def spoil(row):
        game.poisoned.append((entity, kind, name, row.copy()))
        row.view(dtype).flat[dice.randrange(row.size) if dice.flag() else slice(None)] = value

    game.attempt("a raw write", lambda *what: write_raw(game, entity, kind, name, spoil), entity, kind, name, value)
    for _ in range(dice.randrange(3)):
        dice.choice(readers)(game)
    if dice.chance(0.7):
        repair(game)


def repair(game):
    while game.poisoned:
        entity, kind, name, old = game.poisoned.pop()
        game.attempt("a raw repair", write_raw, game, entity, kind, name, functools.partial(np.copyto, src=old))


# The world and its clock


@action(14)
def step(game):
    if game.depth and game.dice.chance(0.9):
        return
    # The count is not spoiled, as a huge one would rightly take for ever.
    ticks = game.dice.choice((1, 1, 1, 3))
    options = {"dt": game.dice.choice((0.25, 1e-6, game.dice.spoil(1.0)))} if game.dice.chance(0.03) else {}
    if game.loops and game.dice.chance(0.8):
        finish_loops(game)
    failed = game.attempt("World.step", game.world.step, ticks, **options) is REFUSED
    if not game.depth and not options:
        game.failed_steps = game.failed_steps + 1 if failed else 0


@action(14)
def call_world(game):
    any_method(game, game.world)


@action(2)
def reparent(game):
    game.call(game.world, "set_parent", one_or_many(game)[0], game.entity() if game.dice.chance(0.7) else None)


@action(1)
def listen(game):
    game.call(game.world, game.dice.choice(("on_add", "on_remove")), game.dice.choice(kinds.COMPONENTS), game.handler)
    game.fill(game.world, "on", handler=game.handler)


@action(2)
def emit(game):
    game.call(game.world, "emit", record(game, kinds.Struck, per_row=True))


@action(1)
def set_alarm(game):
    game.keep(game.alarms, game.fill(game.world, game.dice.choice(("after", "after", "every"))))
    if game.alarms and game.dice.flag():
        game.call(game.dice.choice(game.alarms), "cancel")


@action(3)
def tween(game):
    if game.dice.chance(0.1):
        owners = list(game.objects(kinds.Purse)) or [0]
        game.fill(game.world, "tween", entities=owners, kind=kinds.Purse, field="coins", to=9)
        return
    kind = present_kind(game)
    entities, per_row = one_or_many(game, kind)
    for name, value in field_values(game, kind, 1, per_row=per_row).items():
        if game.dice.chance(0.2):
            name, value = f"{name}.{game.dice.choice('xya27')}", game.dice.choice((0, 1, 0.5))
        game.keep(game.tweens, game.fill(game.world, "tween", entities=entities, kind=kind, field=name, to=value))
    if game.tweens and game.dice.chance(0.2):
        game.call(game.dice.choice(game.tweens), "cancel")


@action(1.5)
def tween_path(game):
    """Tween through a game's getter, which changes the world as it is read, and then ask about the tween."""
    dice = game.dice
    for _ in range(dice.randint(1, 2)):
        game.spawn(kinds.Panel(kinds.Dial()))
    panels = game.objects(kinds.Panel)
    if not panels:
        return
    owners = list(panels)[-3:]

    def start(field, entities=owners):
        return game.keep(
            game.tweens, game.fill(game.world, "tween", entities=entities, kind=kinds.Panel, field=field, to=1)
        )

    started = [each for each in map(start, ("dial.angle", "speed")) if each is not REFUSED]
    if not started:
        return
    dial = panels[owners[0]].dial
    dial.value = dice.choice((0.0, 0.0, None))
    dial.on_read = dice.choice((game.react, started[0].cancel, lambda: start("speed", owners * 9)))
    if dice.flag():
        game.attempt("Tween.done", getattr, started[0], "done")
    elif dice.flag():
        game.call(game.world, "is_tweening", owners)


@action(1.5)
def start_script(game):
    world, dice = game.world, game.dice

    def some_wait():
        waits = [
            game.call(world, "wait", dice.choice((0, 0.05, 1))),
            game.call(world, "wait_for", kinds.Struck),
            game.call(world, "wait_for", mf.TweenFinished, entity=game.entity()),
            game.call(world, "wait_until", dice.flag),
            *game.tweens,
            *game.scripts,
        ]
        return dice.choice([each for each in waits if each is not REFUSED] or [world.wait()])

    async def script(depth):
        try:
            for _ in range(3):
                several = dice.choice((world.wait_any, world.wait_all))
                await (several(some_wait(), script(depth - 1)) if depth and dice.flag() else some_wait())
                game.handler()
        finally:
            if game.world is world:  # and not whenever an old world is collected
                game.react()

    options = {"owner": game.entity()} if dice.flag() else {}
    game.keep(game.scripts, game.attempt("World.start", world.start, script(2), when_paused=dice.flag(), **options))
    if game.scripts and dice.chance(0.3):
        game.call(dice.choice(game.scripts), "cancel")


class Processor(esper.Processor):
    def __init__(self, game):
        self.game = game

    def process(self, dt):
        call_esper(self.game)


@action(0.3)
def schedule(game):
    stage = game.dice.choice(list(mf.Stage))
    if game.dice.flag():
        system = Processor(game)
        game.call(game.world, "add_processor", system, stage)
    else:

        def system(world, dt):
            game.handler()

        game.attempt("World.system", lambda: game.world.system(stage)(system))
    game.call(game.world, "after", 0.1, functools.partial(game.call, game.world, "remove_system", system))


@action(1.5)
def call_esper(game):
    owners = list(game.objects(kinds.Purse))
    entity = game.dice.choice(owners) if owners and game.dice.flag() else game.entity()
    function, *values = game.dice.choice(
        (
            (esper.create_entity, kinds.Purse()),
            (esper.delete_entity, entity),
            (esper.delete_entity, entity, True),
            (esper.add_component, entity, kinds.Purse()),
            (esper.remove_component, entity, kinds.Purse),
            (esper.components_for_entity, entity),
            (esper.get_component, kinds.Purse),
            (esper.entity_exists, entity),
            (esper.clear_dead_entities,),
        )
    )
    try:
        with game.world.esper_context():
            game.call(function, None, *values)
    except Exception as error:  # leaving the context applies what esper did, and runs handlers
        game.note(function.__name__, error)


@action(0.5)
def change_setting(game):
    any_setting(game, *game.dice.choice(((game.world, "paused"), (game.world.physics, "gravity show_shapes"))))


@action(1)
def save(game):
    if game.dice.flag():
        game.keep(game.scenes, game.call(game.world, "pack", game.entity()))
    else:
        game.keep(game.snapshots, game.call(game.world, "snapshot", without=mf.Script), 2)


@action(1)
def load(game):
    if game.snapshots and game.dice.chance(0.3):
        game.call(game.world, "restore", game.dice.choice(game.snapshots))
        game.layers = list(game.objects(mf.TileMapLayer).values()) or game.layers
    elif game.scenes:
        game.fill(game.world, "instantiate", scene=game.dice.choice(game.scenes))


# Flipbooks


@action(0.2)
def new_flipbook(game):
    flipbook = game.keep(game.flipbooks, mf.SpriteFrames())
    for name in "abc":
        game.fill(flipbook, "add_animation", name=name, texture=arguments.SHEET, regions=[(0, 0, 8, 8)] * 3)


@action(2)
def edit_flipbook(game):
    flipbook = game.dice.choice(game.flipbooks)
    if game.dice.chance(0.4):
        any_method(game, flipbook)
    elif (animation := game.fill(flipbook, "get_animation")) is not REFUSED:
        any_setting(game, animation, "frames speed loop")


# Tiles


@action(0.1)
def new_tile_set(game):
    tiles = game.fill(mf.TileSet, tile_shape=arguments.ARGUMENTS["tile_shape"](game))
    if tiles is REFUSED:
        return
    tiles.add_physics_layer()
    tiles.add_physics_layer(layer=2, mask=3)
    tiles.add_custom_data("wet", bool)
    tiles.add_custom_data("cost", float, default=1)
    atlas = tiles.add_atlas(arguments.SHEET, region_size=(8, 8))
    for x in range(arguments.TILES):
        game.call(atlas, "create_tile", (x, 0), collision=arguments.collision(game))
    terrains = tiles.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["grass", "road"])
    game.call(terrains, "assign_sheet", tiles.add_atlas(arguments.SHEET, region_size=(4, 4)), 0, collision="full")
    game.keep(game.tile_sets, tiles, 3)


@action(1.5)
def edit_tile_set(game):
    tiles = game.dice.choice(game.tile_sets)
    if game.dice.chance(0.15):
        any_method(game, tiles)
    elif game.dice.chance(0.15):
        any_setting(game, tiles, "tile_size tile_shape tile_layout tile_offset_axis")
    elif game.dice.chance(0.3):
        if (atlas := game.fill(tiles, "get_source")) is not REFUSED:
            any_method(game, atlas)
    elif (data := game.fill(tiles, "get_tile_data")) not in (None, REFUSED):
        any_setting(game, data, "collision collision custom rotation texture_origin flip_h transpose probability")


@action(0.3)
def new_layer(game):
    endless = {} if game.dice.chance(0.3) else {"bounds": None, "fill": None, "provider": None}
    layer = game.fill(mf.TileMapLayer, **endless)
    if layer is REFUSED:
        return
    game.call(layer, "fill_rect", (-7, 4, 15, 2), mf.Cell(0, 0, 0))
    game.call(layer, "set_block", (-6, -6), arguments.block(game, 12, 12))
    carried = game.dice.some([mf.Position, mf.Rotation, mf.Scale, mf.KinematicBody], 2 * game.dice.flag())
    game.spawn(layer, *(record(game, kind) for kind in carried))
    game.keep(game.layers, layer, 3)


@action(10)
def call_layer(game):
    if game.dice.chance(0.05):
        any_setting(game, game.layer(), "enabled collision_enabled all_solid tile_set chunk_size")
    else:
        any_method(game, game.layer())


# Physics and paths


@action(14)
def ask_physics(game):
    any_method(game, game.world.physics)


@action(1)
def try_odd_shape(game):
    dice = game.dice
    width, height = (10.0 ** dice.choice((-200, -9, -3, -1, 0, 3, 6, 9, 14, 200)) for _ in range(2))
    stretched = np.multiply(dice.outline(), (width, height))
    kind, *values = dice.choice(
        (
            (mf.Box, (width, height)),
            (mf.Circle, width),
            (mf.Capsule, width, 2 * width + height),
            (mf.Segment, (0, 0), (width, height)),
            (mf.Polygon, stretched),
        )
    )
    shape = game.call(kind, None, *values, offset=dice.offset(), rotation=dice.angle())
    if shape is REFUSED:
        return
    game.fill(game.world.physics, dice.choice(("shape_cast", "intersect_shape", "overlaps")), shape=shape)
    game.call(game.world, "set", game.entity(mf.Collider), mf.Collider, shape=shape)


@action(0.3)
def find_footprint(game):
    game.call(mf.footprint, None, game.dice.shape(), position=game.dice.point(), grid=game.layer())


@action(7)
def navigate(game):
    if not game.grids or game.dice.chance(0.1):
        game.keep(game.grids, game.fill(mf.NavGrid), 3)
    elif game.dice.chance(0.1):
        game.keep(game.fields, game.fill(game.dice.choice(game.grids), "flow_field"), 3)
    else:
        any_method(game, game.dice.choice(game.grids + game.fields))
