"""The actions that reach the canvas: text, drawings, picking, and frames as far as their upload."""

import functools

import mainframe_ecs as mf
from fuzz import actions, arguments, kinds
from fuzz.game import REFUSED
from mainframe_ecs.systems.canvas.interpolation import Interpolation
from mainframe_ecs.world.world import store_of

VIEW_SIZE = (192, 128)
DRAWN = (mf.Sprite, mf.Sprite, mf.AnimatedSprite, mf.CanvasItem, mf.CanvasItem, mf.Clip, mf.PointLight)
FRAMING = (mf.Camera, mf.CanvasLayer, mf.Parallax, mf.Position, mf.Rotation, mf.Scale)


@functools.cache
def shared_renderer():
    """A renderer starts afresh with each new world, so one seed leaves nothing in it for the next."""
    return mf.Renderer(VIEW_SIZE)


@actions.action(5)
def prepare_frame(game):
    if not game.depth or game.dice.chance(0.3):
        game.call(shared_renderer(), "prepare", game.world)


@actions.action(1)
def interpolate(game):
    """Do what a window does around a tick."""
    interpolation = store_of(game.world).service(Interpolation)
    game.attempt("Interpolation.remember", interpolation.remember)
    actions.act(game)
    game.attempt("Interpolation.origins", interpolation.origins, game.dice.random(), 100)
    game.attempt("Interpolation.has_jumped", interpolation.has_jumped, game.entity(), 100)


@actions.action(2)
def pick(game):
    game.fill(game.world, game.dice.choice(("items_at", "items_in_rect")))


@actions.action(3)
def spawn_item(game):
    actions.spawn(game, (game.dice.choice(DRAWN), mf.Position))


@actions.action(1.5)
def spawn_figure(game):
    if game.dice.flag():
        figure = game.fill(mf.Text, text=arguments.words(game))
    else:
        figure = game.call(mf.Drawing, None, functools.partial(draw, game) if game.dice.flag() else None)
    if figure is not REFUSED:
        options = {"parent": game.entity()} if game.dice.chance(0.3) else {}
        game.spawn(figure, *actions.components(game, [mf.Position]), **options)


def draw(game, drawing):
    """It runs in the middle of a frame, and changes the world too."""
    game.fill(drawing, game.dice.choice(("circle", "rect", "polygon", "text")))
    game.react()


@actions.action(3)
def edit_figure(game):
    kind = game.dice.choice((mf.Text, mf.Drawing))
    if figures := list(game.objects(kind).values()):
        figure = game.dice.choice(figures)
        if kind is mf.Text:
            looks = "weight outline_size shadow_offset markup right_to_left visible_characters"
            actions.any_setting(game, figure, f"text text text size width color align line_spacing {looks}")
        else:
            actions.any_method(game, figure)


@actions.action(2)
def poison_item(game):
    actions.poison(game, (*DRAWN, *FRAMING, *kinds.RARE), (prepare_frame, prepare_frame, pick, interpolate))
