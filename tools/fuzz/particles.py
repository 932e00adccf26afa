"""The actions that reach particles: emitters of every kind, bursts, and wild values in their columns."""

import mainframe_ecs as mf
from fuzz import actions, drawing
from fuzz.game import REFUSED
from mainframe_ecs.systems.particles.emitters import Emitters
from mainframe_ecs.world.world import store_of


@actions.action(2)
def spawn_emitter(game):
    particles = game.call(mf.Particles, None, **actions.field_values(game, mf.Particles, 25))
    if particles is not REFUSED:
        game.spawn(particles, *actions.components(game, [mf.Position]))


@actions.action(3)
def burst(game):
    view = game.call(game.world, "get", actions.one_or_many(game, mf.Particles)[0], mf.Particles)
    if view is not REFUSED:
        game.fill(view, "burst")
        game.attempt("Particles.positions", getattr, view, "positions")


@actions.action(0.5)
def preview(game):
    game.attempt("Emitters.preview", store_of(game.world).service(Emitters).preview, game.dice.seconds())


@actions.action(2)
def poison_emitter(game):
    actions.poison(game, (mf.Particles,), (actions.step, burst, drawing.prepare_frame, drawing.pick, actions.save))
