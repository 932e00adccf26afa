"""Flipbook timing. A frame lasts `duration / (fps * abs(speed))` seconds, and no time is lost.

Most ticks only add to `frame_progress`. The sprites whose frame ran out then step in rounds, a frame at a time, so that
each sprite's events come in order while those of a round make one batch. Two cores share the first round of a crowd.
"""

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.animation_table import Outcome
from mainframe_ecs.components.sprites.signals import AnimationFinished, AnimationLooped, FrameChanged
from mainframe_ecs.systems.cores import run_both

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.math cimport NAN, fabs, fmod, isfinite
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from mainframe_ecs.components.sprites.playback cimport Clips, Flipbooks, FrameChange, Playback, playing_speed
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


cdef enum:
    BLOCK = 512  # rows that are stepped while they are in the cache
    SHARED_FROM = 1 << 15  # rows: fewer are not worth waking a second core for


# A sprite whose frame has run out.
cdef struct Due:
    Py_ssize_t row
    double seconds_left  # NaN if its cel has to be worked out again first


# A growing array. Zeroed memory is an empty one.
cdef struct Buffer:
    char* data
    size_t size, capacity  # in bytes


cdef inline bint make_room(Buffer* buffer, size_t size) noexcept nogil:
    if buffer.size + size <= buffer.capacity:
        return True
    cdef void* data = PyMem_RawRealloc(buffer.data, 2 * buffer.size + size)
    if data == NULL:
        return False
    buffer.data = <char*>data
    buffer.capacity = 2 * buffer.size + size
    return True


cdef inline void put(Buffer* buffer, const void* value, size_t size) noexcept nogil:
    memcpy(buffer.data + buffer.size, value, size)
    buffer.size += size


cdef int extend(Buffer* buffer, const Buffer* more) except -1:
    if not make_room(buffer, more.size):
        raise MemoryError
    if more.size:
        put(buffer, more.data, more.size)
    return 0


def animate(Store store not None, double dt):
    if not (dt and AnimatedSprite in store.columns_by_kind):
        return
    cdef Stepper stepper = Stepper(store, dt)
    store.holds += 1
    try:
        for column in current_columns(store):
            stepper.advance(column)
        stepper.emit()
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


@cython.final
@cython.internal
cdef class Stepper:
    """One core's share of a tick, and the events that it has yet to emit."""

    cdef Store store
    cdef Playback playback
    cdef double dt
    cdef Flipbooks sprites
    cdef Py_ssize_t start, stop  # the rows of `run`
    cdef Buffer looped, finished, changed, late
    cdef bint any_plays, lacks_memory

    def __cinit__(self, Store store not None, double dt):
        self.store = store
        self.playback = <Playback>store.service(Playback)
        self.dt = dt

    def __dealloc__(self):
        PyMem_RawFree(self.looped.data)
        PyMem_RawFree(self.finished.data)
        PyMem_RawFree(self.changed.data)
        PyMem_RawFree(self.late.data)

    cdef int advance(self, Column column) except -1:
        self.sprites = self.playback.sprites_in(column)
        self.any_plays = False
        self.start = 0
        self.stop = column.table.count
        cdef size_t looped = self.looped.size, finished = self.finished.size, changed = self.changed.size
        if self.stop < SHARED_FROM:
            self.first_round()
        else:
            self.share_first_round()
        if self.lacks_memory:
            raise MemoryError
        cdef bint is_late = self.late.size > 0
        if self.any_plays:
            column.touch("frame_progress")
        if is_late or self.changed.size > changed or self.finished.size > finished:
            column.touch("frame")
            column.touch("_cel")
            column.touch("_rate")
        if is_late or self.looped.size > looped:
            column.touch("_direction")
        if is_late or self.finished.size > finished:
            column.touch("playing")
        if is_late:
            self.later_rounds()
        return 0

    def run(self):
        with nogil:
            self.first_round()

    cdef int share_first_round(self) except -1:
        cdef Stepper other = Stepper(self.store, self.dt)
        other.sprites = self.sprites
        other.stop = self.stop
        other.start = self.stop = self.stop // 2
        run_both(self.run, other.run)
        self.any_plays |= other.any_plays
        self.lacks_memory |= other.lacks_memory
        extend(&self.looped, &other.looped)
        extend(&self.finished, &other.finished)
        extend(&self.changed, &other.changed)
        return extend(&self.late, &other.late)

    cdef void first_round(self) noexcept nogil:
        cdef Due due[BLOCK]
        cdef const double* rates = self.sprites.rate
        cdef double* progress = self.sprites.progress
        cdef double rate, reached, dt = self.dt, past_end = 1 + ROUNDING, before_start = -ROUNDING
        cdef Py_ssize_t row, place, count, start, end = self.start
        cdef bint any_plays = False
        while end < self.stop:
            start = end
            end = min(start + BLOCK, self.stop)
            count = 0
            for row in range(start, end):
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
            self.step(due, count)
        self.any_plays = any_plays

    cdef int later_rounds(self) except -1:
        cdef Due* due = <Due*>self.late.data
        skip_whole_loops(&self.playback.clips, &self.sprites, due, self.late.size // sizeof(Due))
        cdef Py_ssize_t place, count
        while self.late.size:
            self.emit()
            count = 0
            for place in range(<Py_ssize_t>(self.late.size // sizeof(Due))):
                if isfinite(due[place].seconds_left):
                    due[count] = due[place]
                    count += 1
                else:
                    self.playback.derive(&self.sprites, due[place].row)
            self.late.size = 0  # those that are still late go over the ones that are done with
            self.step(due, count)
            if self.lacks_memory:
                raise MemoryError
        return 0

    cdef void step(self, const Due* due, Py_ssize_t count) noexcept nogil:
        """Take one frame step. The sprites with time left after the new frame too are added to `late`."""
        cdef Flipbooks sprites = self.sprites
        cdef Clips clips = self.playback.clips
        cdef Py_ssize_t place, row, state
        cdef double rate, spent
        cdef int32_t cel
        cdef int outcome
        cdef bint is_as_long
        cdef FrameChange change
        cdef Due sprite
        if not self.has_room_for(count):
            self.lacks_memory = True
            return
        for place in range(count):
            sprite = due[place]
            row = sprite.row
            cel = sprites.cel[row]
            if not 0 < cel < clips.cel_count:  # written through an array that a game kept
                sprite.seconds_left = NAN
                put(&self.late, &sprite, sizeof(Due))
                continue
            rate = sprites.rate[row]
            state = 2 * <Py_ssize_t>cel + (rate < 0)
            outcome = clips.outcome[state]
            if outcome == FINISH:
                sprites.progress[row] = rate > 0
                sprites.playing[row] = False
                sprites.rate[row] = 0
                put(&self.finished, &sprites.entity[row], sizeof(int64_t))
                continue
            if outcome != STEP:
                put(&self.looped, &sprites.entity[row], sizeof(int64_t))
            if outcome == TURN:
                sprites.direction[row] = 1 if sprites.direction[row] < 0 else -1
            sprites.cel[row] = clips.following[state]
            # Most frames are as long as the one before, and a crowd then leaves four columns unread.
            is_as_long = clips.rate[sprites.cel[row]] == clips.rate[cel]
            if outcome == TURN or not is_as_long or not fabs(sprite.seconds_left * rate) <= 1:
                rate = sprites.rate[row] = clips.rate[sprites.cel[row]] * playing_speed(&sprites, row)
            spent = sprite.seconds_left * rate
            sprites.progress[row] = (spent if isfinite(spent) else 0) + (rate < 0)
            change.entity = sprites.entity[row]
            change.frame = sprites.frame[row] = clips.frame[sprites.cel[row]]
            put(&self.changed, &change, sizeof(FrameChange))
            if isfinite(spent) and fabs(spent) > 1 + ROUNDING:
                sprite.seconds_left -= 1 / fabs(rate)
                put(&self.late, &sprite, sizeof(Due))

    cdef inline bint has_room_for(self, Py_ssize_t count) noexcept nogil:
        return (
            make_room(&self.looped, count * sizeof(int64_t))
            and make_room(&self.finished, count * sizeof(int64_t))
            and make_room(&self.changed, count * sizeof(FrameChange))
            and make_room(&self.late, count * sizeof(Due))
        )

    cdef int emit(self) except -1:
        self.store.events.emit_bytes(AnimationLooped, self.looped.data, self.looped.size // sizeof(int64_t))
        self.store.events.emit_bytes(AnimationFinished, self.finished.data, self.finished.size // sizeof(int64_t))
        self.store.events.emit_bytes(FrameChanged, self.changed.data, self.changed.size // sizeof(FrameChange))
        self.looped.size = self.finished.size = self.changed.size = 0
        return 0


cdef void skip_whole_loops(const Clips* clips, Flipbooks* sprites, Due* due, Py_ssize_t count) noexcept:
    """Take whole loops off a huge delta. The sprites end where they would have, with fewer events."""
    cdef Py_ssize_t steps = min(MAX_STEPS_PER_SPRITE, MAX_STEPS_PER_TABLE // count), place, row
    cdef double loop_seconds, kept
    cdef int32_t clip
    for place in range(count):
        if not isfinite(due[place].seconds_left):
            continue
        row = due[place].row
        clip = sprites.clip[row]
        if not 0 < clip < clips.clip_count or not 0 <= sprites.cel[row] - clips.first[clip] < clips.length[clip]:
            due[place].seconds_left = 0  # a clip that is not the cel's own could not bound the steps
            continue
        loop_seconds = clips.cycle_seconds[clip] / fabs(playing_speed(sprites, row))
        kept = max(steps // clips.cycle_steps[clip], 1) * loop_seconds
        if due[place].seconds_left > kept + loop_seconds:
            due[place].seconds_left = fmod(due[place].seconds_left, loop_seconds) + kept
