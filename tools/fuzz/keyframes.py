"""The actions that reach keyframes: animations that are edited while they play, their players, and followers."""

import mainframe_ecs as mf
from fuzz import actions, arguments, kinds
from fuzz.game import REFUSED

PATHS = (".", ".", ".", "..", "a", "b/c", "../a", "../../..")
ELEMENTS = ((mf.Position, "xy.y"), (mf.CanvasItem, "modulate.a"), (kinds.Assorted, "trail.2"), (kinds.Purse, "weight"))
ELEMENTS += ((kinds.Panel, "dial.angle"), (mf.Particles, "amount"))
OWN_FIELDS = ((mf.AnimationPlayer, "time"), (mf.AnimationPlayer, "speed_scale"), (mf.PathFollower, "progress"))
CLICK = mf.Sound([0.0] * 64)


def times(game):
    return [game.dice.choice((0, 0.05, game.dice.seconds())) for _ in range(game.dice.randrange(5))]


def library(game):
    if not game.libraries:
        animations = {name: mf.Animation(loop=game.dice.choice(list(mf.Loop))) for name in "abc"}
        game.libraries.append(mf.AnimationLibrary(animations))
        for animation in [*animations.values()] * 3:
            add_track(game, animation)
    return game.dice.choice(game.libraries)


def add_track(game, animation):
    dice = game.dice
    when = times(game)
    path = dice.choice(PATHS)
    if dice.chance(0.2):
        game.call(animation, "add_event_track", when, dice.choices(("a", ("b", 1), kinds.Struck()), k=len(when)))
        game.call(animation, "add_sound_track", when, CLICK, at=dice.choice((None, path)))
        return
    if dice.chance(0.4):
        kind, name = dice.choice((*ELEMENTS, *OWN_FIELDS))
        values = [dice.random() for _ in when]
    else:
        kind = dice.choice(kinds.COMMON)
        name = dice.choice(kinds.public_fields(kind) or ["none"])
        values = [game.make(lambda game: arguments.field_value(game, kind, name)) for _ in when]
    options = {"interpolation": dice.choice((None, None, *mf.Interpolation)), "short_way": dice.flag()}
    game.call(
        animation, "add_track", path, kind, name, when, values, ease=dice.choice((1, -2, 0.5, *mf.Ease)), **options
    )


@actions.action(1.5)
def spawn_player(game):
    dice = game.dice
    options = {"autoplay": dice.name(), "fade": dice.choice((0, 0.1)), "root": dice.choice(PATHS)}
    player = game.call(mf.AnimationPlayer, None, library(game), **options)
    others = actions.components(game, [mf.Position, mf.Rotation, kinds.Assorted])
    if dice.flag():
        game.call(game.world, "spawn_batch", game.rows, player, *others)
    else:
        game.call(game.world, "add", game.entity(), player, *others)


@actions.action(4)
def call_player(game):
    dice = game.dice
    players = game.call(game.world, "get", actions.one_or_many(game, mf.AnimationPlayer)[0], mf.AnimationPlayer)
    if players is REFUSED:
        return
    method, *values = dice.choice(
        (
            ("play", dice.name(), dice.choice((1, -1, 0, 50))),
            ("play", dice.name()),
            ("play_backwards",),
            ("queue", dice.name()),
            ("get_queue",),
            ("seek", dice.seconds()),
            (dice.choice(("pause", "stop")),),
        )
    )
    game.call(players, method, *values)
    if dice.chance(0.2):
        game.assign(players, *dice.choice((("animation", dice.name()), ("time", 0.1), ("library", library(game)))))


@actions.action(2)
def edit_animation(game):
    dice = game.dice
    shelf = library(game)
    if (animation := game.call(shelf, "get_animation", dice.name())) is REFUSED:
        game.call(shelf, "add_animation", dice.name(), mf.Animation())
    elif dice.chance(0.05):
        game.call(shelf, "remove_animation", dice.name())
    elif dice.chance(0.2):
        game.assign(animation, *dice.choice((("length", dice.seconds()), ("loop", dice.choice(list(mf.Loop))))))
    elif len(animation.tracks) < dice.randrange(8) or not animation.tracks:
        add_track(game, animation)
    elif (track := dice.choice(animation.tracks)).values and dice.chance(0.8):
        game.call(track, "insert_key", dice.seconds(), dice.choice(track.values))
        game.call(track, "move_key", 0, dice.seconds())
        game.call(track, "remove_key", 0)
        if isinstance(track, mf.ValueTrack):
            game.call(track, "sample", dice.seconds())
    else:
        game.call(animation, "remove_track", track)


@actions.action(0.7)
def follow_curve(game):
    dice = game.dice
    points = [dice.point() for _ in range(dice.randint(1, 4))]
    curve = game.call(mf.PathCurve, None, points, smooth=dice.flag(), closed=dice.flag())
    options = {"speed": dice.choice((0, 90, -4000)), "loop": dice.choice(list(mf.Loop)), "offset": dice.offset()}
    game.call(game.world, "add", game.entity(), game.call(mf.PathFollower, None, curve, **options))
    if (follower := game.call(game.world, "get", game.entity(mf.PathFollower), mf.PathFollower)) is not REFUSED:
        game.assign(follower, dice.choice(("progress", "progress_ratio")), dice.random())


@actions.action(1)
def poison_player(game):
    readers = (actions.step, actions.step, call_player, follow_curve, actions.save)
    actions.poison(game, (mf.AnimationPlayer, mf.AnimationPlayer, mf.PathFollower), readers)
