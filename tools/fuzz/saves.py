"""The action that damages a saved game, and then plays on from whatever of it loads."""

import json
import tempfile
from pathlib import Path

import mainframe_ecs as mf
from fuzz import actions, arguments, kinds
from fuzz.dice import EXTREME_FLOATS, EXTREME_INTEGERS
from fuzz.game import REFUSED

WRONG_VALUES = (None, "", "a", True, [], [[]], {}, {"tuple": []}, {"tuple": [{"tuple": []}]}, {"rows": []})
USING = {"Purse": kinds.Purse}


def busy_world(game):
    """Return a small world that is in the middle of a fade, a queue, some tweens and an emitter's cycle."""
    walk, jump = mf.Animation(0.1, loop=mf.Loop.PING_PONG), mf.Animation(0.2)
    for animation in (walk, jump):
        animation.add_track(".", mf.Position, "xy", [0, 0.1], [game.dice.point(), game.dice.point()])
        animation.add_event_track([0.05], ["step"])
    world = mf.World()
    actor = world.spawn(
        mf.AnimationPlayer(mf.AnimationLibrary({"walk": walk, "jump": jump}), autoplay="walk"),
        mf.Particles(damping=5, damping_curve=mf.Ramp([0, 1]), emission_points=arguments.emission_points(game)),
        mf.PathFollower(mf.PathCurve([(0, 0), (9, 0), (9, 9)], smooth=True), speed=50),
        kinds.Purse(),
    )
    world.spawn(mf.Camera(follow=actor, smoothing=5), mf.CameraShake(trauma=1), mf.Lifetime(0.2), mf.RayCast((0, 9)))
    world.tween(actor, mf.Position, "xy.x", 9, 0.1, loops=None)
    world.tween(actor, kinds.Purse, "weight", 9, 0.1, delay=0.1)
    world.step(2)
    world.get(actor, mf.AnimationPlayer).play("jump", fade=0.2)
    world.get(actor, mf.AnimationPlayer).queue("walk")
    world.step()
    return world


def places_in(holder):
    """Yield each list or dict inside one, with each of its keys."""
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places_in(holder[key])


def damage(dice, text):
    saved = json.loads(text)
    holder, key = dice.choice(list(places_in(saved[dice.choice(("resources", "nodes", "nodes", "world"))])))
    if dice.chance(0.15):
        del holder[key]
    elif isinstance(holder[key], int | float) and dice.chance(0.9):
        holder[key] = dice.choice((*EXTREME_FLOATS, *EXTREME_INTEGERS))
    else:
        holder[key] = dice.choice(WRONG_VALUES)
    return json.dumps(saved)


@actions.action(2)
def load_damaged(game):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.mscene")
        mf.save(busy_world(game).snapshot(), path, using=USING)
        text = path.read_text()
        for _ in range(4):
            path.write_text(damage(game.dice, text))
            if (snapshot := game.attempt("load", mf.load, path, using=USING)) is not REFUSED:
                play_on(game, snapshot)


def play_on(game, snapshot):
    world = mf.World()
    game.attempt("World.restore", world.restore, snapshot)
    game.attempt("a damaged game's steps", world.step, 8)
    game.attempt("World.items_in_rect", world.items_in_rect, (-99, -99, 200, 200))
    game.attempt("World.state_hash", world.state_hash)
