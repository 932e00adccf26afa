"""Flipbook timing. A frame lasts `duration / (fps * abs(speed))` seconds, and no time is lost.

Most ticks only add to `frame_progress`. The sprites whose frame ran out then step in rounds, a frame at a time, so that
each sprite's events come in order while those of a round make one batch.
"""

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.animation_table import Outcome
from mainframe_ecs.components.sprites.signals import AnimationFinished, AnimationLooped

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport fabs, fmod, isfinite
from libc.stdint cimport int32_t

from mainframe_ecs.components.sprites.playback cimport (
    Clips,
    Flipbooks,
    Playback,
    emit_frames,
    emit_ids,
    playing_speed,
    report,
    report_for,
)
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column

# Ten ticks of 0.1 must land on 1, not a rounding error past it, or the step would come a tick early.
cdef double ROUNDING = 1e-9
# Whole loops beyond these many steps in one tick are skipped without events.
cdef Py_ssize_t MAX_STEPS_PER_SPRITE = 256
cdef Py_ssize_t MAX_STEPS_PER_TABLE = 1_000_000

cdef int STEP = Outcome.STEP, TURN = Outcome.TURN, FINISH = Outcome.FINISH
cdef frozenset SPEEDS = frozenset(("speed_scale", "_custom_speed"))
cdef frozenset LINKED = SPEEDS | {"frame", "playing", "_direction", "_cel", "_rate"}


# A sprite whose frame has run out.
cdef struct Due:
    Py_ssize_t row
    double seconds_left


def animate(Store store not None, double dt):
    if dt and AnimatedSprite in store.columns_by_kind:
        store.holds += 1
        try:
            for column in current_columns(store):
                advance(store, column, dt)
        finally:
            store.holds -= 1


cpdef list current_columns(Store store):
    """Return the flipbook columns, brought up to date with what a game wrote into their raw arrays."""
    cdef list columns = store.columns(AnimatedSprite)
    cdef Column column
    for column in columns:
        if column.exposed:
            follow_raw_writes(store, column)
    return columns


cdef int follow_raw_writes(Store store, Column column) except -1:
    cdef Playback playback = <Playback>store.service(Playback)
    cdef Flipbooks sprites
    cdef Py_ssize_t row
    for name in sorted(column.exposed & (SPEEDS | {"frame_progress"})):
        if not isfinite(column.read(name).sum()):
            store.require_valid(column, name)
    if "_clip" in column.exposed:
        playback.follow_sweeps()
        playback.relink_column(column)
    elif not column.exposed.isdisjoint(LINKED):
        column.touch("_cel")
        column.touch("_rate")
        sprites = playback.sprites_in(column)
        for row in range(column.table.count):
            playback.derive(&sprites, row)
    column.exposed.clear()
    return 0


cdef int advance(Store store, Column column, double dt) except -1:
    cdef Playback playback = <Playback>store.service(Playback)
    cdef Flipbooks sprites = playback.sprites_in(column)
    cdef Py_ssize_t row, place, count = 0, rounds = 0
    cdef double rate, reached
    cdef bint any_plays = False
    cdef Due* due = <Due*>PyMem_Malloc(column.table.count * sizeof(Due))
    if due == NULL:
        raise MemoryError
    cdef const double* rates = sprites.rate
    cdef double* progress = sprites.progress
    cdef double past_end = 1 + ROUNDING, before_start = -ROUNDING
    for row in range(column.table.count):
        rate = rates[row]
        reached = progress[row] = progress[row] + rate * dt
        any_plays |= rate != 0
        # Only a progress that a game set out of range can be past the end that the sprite is not heading for.
        # Sprites run out at random, so counting them costs far less than a branch would.
        due[count].row = row
        count += ((reached > past_end) & (rate > 0)) | ((reached < before_start) & (rate < 0))
    for place in range(count):
        row = due[place].row
        due[place].seconds_left = min(dt, (progress[row] - (rates[row] > 0)) / rates[row])
    try:
        if any_plays:
            column.touch("frame_progress")
        while count:
            if rounds == 1:
                skip_whole_loops(&playback.clips, &sprites, due, count)
            count = step(store, column, playback, &sprites, due, count)
            rounds += 1
    finally:
        PyMem_Free(due)
    return 0


cdef Py_ssize_t step(
    Store store, Column column, Playback playback, Flipbooks* sprites, Due* due, Py_ssize_t count
) except -1:
    """Take one frame step. The sprites with time left after the new frame too stay in `due`, and are counted."""
    cdef IdList looped = report_for(count), finished = report_for(count), changed = report_for(count)
    cdef const Clips* clips = &playback.clips
    cdef Py_ssize_t place, row, state, left = 0
    cdef double rate, spent
    cdef int outcome
    for place in range(count):
        row = due[place].row
        if not 0 < sprites.cel[row] < clips.cel_count:  # written through an array that a game kept
            playback.derive(sprites, row)
            continue
        state = 2 * <Py_ssize_t>sprites.cel[row] + (sprites.rate[row] < 0)
        outcome = clips.outcome[state]
        if outcome == FINISH:
            sprites.progress[row] = sprites.rate[row] > 0
            sprites.playing[row] = False
            sprites.rate[row] = 0
            report(finished, sprites.entity[row], 0)
            continue
        if outcome != STEP:
            report(looped, sprites.entity[row], 0)
        if outcome == TURN:
            sprites.direction[row] = 1 if sprites.direction[row] < 0 else -1
        sprites.cel[row] = clips.following[state]
        sprites.frame[row] = clips.frame[sprites.cel[row]]
        rate = sprites.rate[row] = clips.rate[sprites.cel[row]] * playing_speed(sprites, row)
        spent = due[place].seconds_left * rate
        sprites.progress[row] = (spent if isfinite(spent) else 0) + (rate < 0)
        report(changed, sprites.entity[row], sprites.frame[row])
        if isfinite(spent) and fabs(spent) > 1 + ROUNDING:
            due[left] = Due(row, due[place].seconds_left - 1 / fabs(rate))
            left += 1
    for name in ("frame", "_cel", "_rate"):
        column.touch(name)
    if looped.count:
        column.touch("_direction")
    if finished.count:
        column.touch("playing")
    emit_ids(store, AnimationLooped, looped)
    emit_ids(store, AnimationFinished, finished)
    emit_frames(store, changed)
    return left


cdef void skip_whole_loops(const Clips* clips, Flipbooks* sprites, Due* due, Py_ssize_t count) noexcept:
    """Take whole loops off a huge delta. The sprites end where they would have, with fewer events."""
    cdef Py_ssize_t steps = min(MAX_STEPS_PER_SPRITE, MAX_STEPS_PER_TABLE // count), place, row
    cdef double loop_seconds, kept
    cdef int32_t clip
    for place in range(count):
        row = due[place].row
        clip = sprites.clip[row]
        if not 0 < clip < clips.clip_count or not 0 <= sprites.cel[row] - clips.first[clip] < clips.length[clip]:
            due[place].seconds_left = 0  # a clip that is not the cel's own could not bound the steps
            continue
        loop_seconds = clips.cycle_seconds[clip] / fabs(playing_speed(sprites, row))
        kept = max(steps // clips.cycle_steps[clip], 1) * loop_seconds
        if due[place].seconds_left > kept + loop_seconds:
            due[place].seconds_left = fmod(due[place].seconds_left, loop_seconds) + kept
