"""Flipbook timing. A frame lasts `duration / (fps * abs(speed))` seconds, and no time is lost.

Most ticks only add to `frame_progress`. The sprites whose frame ran out then step together, a frame at a time.
"""

import math

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.reel import Outcome, Reel
from mainframe_ecs.components.sprites.signals import AnimationFinished, AnimationLooped, FrameChanged
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import Column

# Ten ticks of 0.1 must land on 1, not a rounding error past it, or the step would come a tick early.
_ROUNDING = 1e-9
_FEW = 16  # rows, up to which plain Python beats a numpy call
# Whole loops beyond these many steps in one tick are skipped without events.
MAX_STEPS_PER_SPRITE = 256
MAX_STEPS_PER_TABLE = 1_000_000


def animate(store: Store, dt: float) -> None:
    if dt and AnimatedSprite in store._columns:
        for column in current_columns(store):
            _advance(store, column, dt)


def current_columns(store: Store) -> list[Column]:
    """The flipbook columns, brought up to date with what a game wrote into their raw arrays."""
    columns = store.columns(AnimatedSprite)
    for column in columns:
        if column.lent:
            if not column.lent.isdisjoint(("frame", "playing", "speed_scale")):
                _require_finite(store, column, "speed_scale")
                store.service(Reel).derive(Selection.of_rows(store, column, slice(0, column.table.count)))
            if "frame_progress" in column.lent:
                _require_finite(store, column, "frame_progress")
            column.lent.clear()
    return columns


def _require_finite(store: Store, column: Column, name: str) -> None:
    if not math.isfinite(column.read(name).sum()):
        store.require_valid(column, name)


def _advance(store: Store, column: Column, dt: float) -> None:
    rate = column.read("_rate")
    if not (rate.item(0) or rate.any()):
        return
    progress = column.write("frame_progress")
    progress += rate * dt
    if len(progress) <= _FEW and min(shares := progress.tolist()) >= 0 and max(shares) <= 1:
        return
    rows = ((progress > 1 + _ROUNDING) | (progress < -_ROUNDING)).nonzero()[0]
    if not len(rows):
        return
    rates, reached = rate.take(rows), progress.take(rows)
    # Only a progress that a game set out of range can be past the end that the sprite is not heading for.
    due = rates * (reached - 0.5) > 0
    if not due.all():
        rows, rates, reached = rows[due], rates[due], reached[due]
    seconds_left = np.minimum((reached - (rates > 0)) / rates, dt)
    rounds = 0
    while len(rows):
        if rounds == 1:
            seconds_left = _skip_whole_loops(store, column, rows, seconds_left)
        rows, seconds_left = _step(store, column, rows, seconds_left)
        rounds += 1


def _step(store: Store, column: Column, rows: Array, seconds_left: Array) -> tuple[Array, Array]:
    """Take one frame step, and return the rows with time left after the new frame too."""
    reel, emit = store.service(Reel), store.events.emit
    entities, cels = column.table.entities.take(rows), column.read("_cel").take(rows)
    rates = column.read("_rate").take(rows)
    states = 2 * cels + (rates < 0)
    outcomes = reel.outcome.take(states)
    at_end = outcomes.nonzero()[0]
    if len(at_end):
        ends = outcomes.take(at_end)
        emit(AnimationLooped, entity=entities.take(at_end[ends != Outcome.FINISH.value]))
        if len(turning := at_end[ends == Outcome.TURN.value]):
            rates[turning] *= -1
            column.write("_direction")[rows[turning]] *= -1
        if len(finished := at_end[ends == Outcome.FINISH.value]):
            column.write("frame_progress")[rows[finished]] = rates[finished] > 0
            column.write("playing")[rows[finished]] = column.write("_rate")[rows[finished]] = 0
            emit(AnimationFinished, entity=entities[finished])
            going = outcomes != Outcome.FINISH.value
            rows, seconds_left, entities = rows[going], seconds_left[going], entities[going]
            cels, rates, states = cels[going], rates[going], states[going]
    following = reel.following.take(states)
    frames = reel.frame.take(following)
    rates *= reel.rate.take(following) / reel.rate.take(cels)
    spent = seconds_left * rates
    column.write("_cel")[rows] = following
    column.write("frame")[rows] = frames
    column.write("_rate")[rows] = rates
    column.write("frame_progress")[rows] = spent + (rates < 0)
    emit(FrameChanged, entity=entities, frame=frames)
    over = (np.abs(spent) > 1 + _ROUNDING).nonzero()[0]
    return rows[over], seconds_left[over] - 1 / np.abs(rates[over])


def _skip_whole_loops(store: Store, column: Column, rows: Array, seconds_left: Array) -> Array:
    """Take whole loops off a huge delta. The sprites end where they would have, with fewer events."""
    reel = store.service(Reel)
    clips = column.read("_clip")[rows]
    speeds = np.abs(column.read("_rate")[rows]) / reel.rate[column.read("_cel")[rows]]
    loop_seconds = reel.cycle_seconds[clips] / speeds
    steps = min(MAX_STEPS_PER_SPRITE, MAX_STEPS_PER_TABLE // len(rows))
    kept = np.maximum(steps // reel.cycle_steps[clips], 1) * loop_seconds
    long = seconds_left > kept + loop_seconds
    seconds_left[long] = np.fmod(seconds_left[long], loop_seconds[long]) + kept[long]
    return seconds_left
