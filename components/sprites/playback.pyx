"""What a game's calls do to animated sprites. Each call takes some entities, and a value for all or one for each."""

import numpy as np

from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.signals import AnimationChanged, FrameChanged, SpriteFramesChanged

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from mainframe_ecs.components.storage.ids cimport IdList, index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column, Table

cnp.import_array()

DEFAULT = "default"


@cython.final
cdef class Playback:
    """Links each sprite to its clip in the world's `AnimationTable`."""

    def __cinit__(self, Store store not None):
        self.store = store
        self.table = store.service(AnimationTable)
        self.table.on_cleared = self.relink_all
        self.known = {}
        self.last_key = -1
        self.follow_table()

    cdef int follow_table(self) except -1:
        table = self.table
        self.arrays = (
            table.first, table.length, table.cycle_seconds, table.cycle_steps,
            table.frame, table.rate, table.following, table.outcome,
        )
        self.clips.clip_count = len(table.first)
        self.clips.cel_count = len(table.frame)
        self.clips.first = <int32_t*>cnp.PyArray_DATA(table.first)
        self.clips.length = <int32_t*>cnp.PyArray_DATA(table.length)
        self.clips.cycle_seconds = <double*>cnp.PyArray_DATA(table.cycle_seconds)
        self.clips.cycle_steps = <int32_t*>cnp.PyArray_DATA(table.cycle_steps)
        self.clips.frame = <int32_t*>cnp.PyArray_DATA(table.frame)
        self.clips.rate = <double*>cnp.PyArray_DATA(table.rate)
        self.clips.following = <int32_t*>cnp.PyArray_DATA(table.following)
        self.clips.outcome = <int8_t*>cnp.PyArray_DATA(table.outcome)
        return 0

    cdef int follow_sweeps(self) except -1:
        """After a sweep, handles may mean other things, and resources that have gone must not be kept alive."""
        if self.sweeps != self.store.handles.sweeps:
            self.sweeps = self.store.handles.sweeps
            self.table.clear()
        return 0

    def relink_all(self, kind=None):
        """Find each sprite's clip by name again. `kind` is `AnimatedSprite`, for sprites that came without a spawn."""
        self.kind = kind or self.kind
        self.known = {}
        self.last_key = -1
        self.follow_table()
        for column in self.store.columns(self.kind) if self.kind is not None else ():
            self.relink_column(column)

    cdef int relink_column(self, Column column) except -1:
        cdef Flipbooks sprites = self.sprites_in(column)
        cdef Py_ssize_t row
        for name in ("playing", "frame", "_clip", "_cel", "_rate"):
            column.touch(name)
        self.store.holds += 1
        try:
            for row in range(column.table.count):
                self.relink(&sprites, row)
        finally:
            self.store.holds -= 1
        return 0

    cdef Flipbooks sprites_in(self, Column column) except *:
        cdef Flipbooks* sprites = &self.last_sprites
        if column.arrays is not self.last_arrays:
            sprites.frames = <int32_t*>column.pointer("frames")
            sprites.animation = <int32_t*>column.pointer("animation")
            sprites.autoplay = <int32_t*>column.pointer("autoplay")
            sprites.playing = <uint8_t*>column.pointer("playing")
            sprites.frame = <int32_t*>column.pointer("frame")
            sprites.progress = <double*>column.pointer("frame_progress")
            sprites.speed_scale = <double*>column.pointer("speed_scale")
            sprites.custom_speed = <double*>column.pointer("_custom_speed")
            sprites.direction = <int8_t*>column.pointer("_direction")
            sprites.past_autoplay = <uint8_t*>column.pointer("_past_autoplay")
            sprites.clip = <int32_t*>column.pointer("_clip")
            sprites.cel = <int32_t*>column.pointer("_cel")
            sprites.rate = <double*>column.pointer("_rate")
            self.last_arrays = column.arrays
            self.kind = column.kind
        sprites.entity = column.table.ids
        return sprites[0]

    cdef int32_t clip_for(self, int32_t frames, int32_t name) except -1:
        """Return the clip for the handles of a resource and a name, or 0 if the resource has no such animation."""
        cdef int64_t key = <int64_t>frames << 32 | name
        if key != self.last_key:
            clip = self.known.get(key)
            if clip is None:
                clips = self.table.clips_of(self.store.handles.object_at(frames))
                clip = self.known[key] = clips.get(self.store.handles.object_at(name), 0)
                self.follow_table()
            self.last_clip = clip
            self.last_key = key
        return self.last_clip

    cdef void derive(self, Flipbooks* sprites, Py_ssize_t row) noexcept:
        """Bring the cel and the rate in line with the fields that a game sets."""
        cdef int32_t length = self.length_of(sprites.clip[row]), cel = 0
        if length:
            cel = self.clips.first[sprites.clip[row]] + clamped(sprites.frame[row], length)
        sprites.cel[row] = cel
        sprites.rate[row] = self.clips.rate[cel] * playing_speed(sprites, row)

    cdef int relink(self, Flipbooks* sprites, Py_ssize_t row) except -1:
        """Find a sprite's clip by its name. If the clip is gone or empty, the sprite stops."""
        sprites.clip[row] = self.clip_for(sprites.frames[row], sprites.animation[row])
        cdef int32_t length = self.length_of(sprites.clip[row])
        sprites.frame[row] = clamped(sprites.frame[row], length)
        sprites.playing[row] = sprites.playing[row] and length
        self.derive(sprites, row)
        return 0


cdef inline int32_t clamped(int32_t frame, int32_t length) noexcept:
    return max(min(frame, length - 1), 0)


cdef IdList report_for(Py_ssize_t count):
    """Return an empty list with room for `count` entities."""
    cdef IdList entities = IdList.empty(count)
    entities.count = 0
    return entities


cdef inline void report(IdList entities, int64_t entity, int32_t frame) noexcept:
    """Add an entity to a list that has room for it. Its `rows` hold the frames."""
    entities.ids[entities.count] = entity
    entities.rows[entities.count] = frame
    entities.count += 1


cdef int emit_ids(Store store, kind, IdList entities) except -1:
    return store.events.emit_bytes(kind, entities.ids, entities.count)


cdef int emit_frames(Store store, IdList entities) except -1:
    if not entities.count:
        return 0
    cdef FrameChange* changes = <FrameChange*>PyMem_Malloc(entities.count * sizeof(FrameChange))
    cdef Py_ssize_t place
    if changes == NULL:
        raise MemoryError
    for place in range(entities.count):
        changes[place].entity = entities.ids[place]
        changes[place].frame = entities.rows[place]
    try:
        return store.events.emit_bytes(FrameChanged, changes, entities.count)
    finally:
        PyMem_Free(changes)


def start(Store store not None, Column column not None, Py_ssize_t first, Py_ssize_t stop):
    """Make new rows ready. They keep the frame they were given, so a crowd can start out of step."""
    cdef Playback playback = <Playback>store.service(Playback)
    cdef Flipbooks sprites = playback.sprites_in(column)
    cdef Py_ssize_t row, no_name = store.handles.handle_of("")
    for row in range(max(first, 0), min(stop, column.table.count)):
        if sprites.autoplay[row] != no_name and not sprites.past_autoplay[row]:
            sprites.animation[row] = sprites.autoplay[row]
            sprites.playing[row] = True
        sprites.past_autoplay[row] = False
    playback.follow_sweeps()
    for row in range(max(first, 0), min(stop, column.table.count)):
        fall_back_to_first_animation(playback, &sprites, row)


cdef int fall_back_to_first_animation(Playback playback, Flipbooks* sprites, Py_ssize_t row) except -1:
    if not playback.clip_for(sprites.frames[row], sprites.animation[row]):
        names = playback.table.clips_of(playback.store.handles.object_at(sprites.frames[row]))
        sprites.animation[row] = playback.store.handles.handle_of(next(iter(names), DEFAULT))
    return playback.relink(sprites, row)


def validate(sprite):
    check_names(sprite.frames, sprite.animation, DEFAULT)
    check_names(sprite.frames, sprite.autoplay, "")


cpdef int check_names(frames, names, unless) except -1:
    """Refuse names that the frames lack. Either may be an array."""
    if cnp.PyArray_Check(frames) or cnp.PyArray_Check(names):
        frames, names = np.broadcast_arrays(np.asarray(frames, object), np.asarray(names, object))
        for resource, name in dict.fromkeys(zip(frames.tolist(), names.tolist())):
            check_names(resource, name, unless)
    elif names != unless:
        frames.get_animation(names)
    return 0


@cython.final
cdef class Argument:
    """A checked number or handle for all the sprites of a call, or one for each."""

    cdef double only
    cdef const double[::1] each

    def __cinit__(self, value):
        self.each = np.ascontiguousarray(value, np.float64) if cnp.PyArray_Check(value) else None
        self.only = value if self.each is None else 0

    cdef inline double at(self, Py_ssize_t place) noexcept:
        return self.only if self.each is None else self.each[place]


@cython.final
cdef class Call:
    """One call on some sprites: its arguments, and the events that it is gathering."""

    cdef Store store
    cdef Playback playback
    cdef IdList entities
    cdef Argument first, second, third
    cdef IdList frame_changed, animation_changed, frames_changed

    def __cinit__(self, Store store not None, IdList entities not None, *arguments):
        for argument in arguments:
            if cnp.PyArray_Check(argument) and argument.shape != (entities.count,):
                raise ValueError(f"an argument has shape {argument.shape} for {entities.count} sprites")
        self.store = store
        self.playback = <Playback>store.service(Playback)
        self.entities = entities
        self.first = Argument(arguments[0]) if len(arguments) > 0 else None
        self.second = Argument(arguments[1]) if len(arguments) > 1 else None
        self.third = Argument(arguments[2]) if len(arguments) > 2 else None
        self.frame_changed = report_for(entities.count)
        self.animation_changed = report_for(entities.count)
        self.frames_changed = report_for(entities.count)


# What a call does to one sprite. `place` is the sprite's among the call's entities.
ctypedef int (*Operation)(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1

cdef tuple POSITION = ("frame", "frame_progress", "_cel", "_rate")
cdef tuple STATE = (*POSITION, "animation", "playing", "_clip", "_direction", "_custom_speed")


cdef int each_sprite(Call call, Operation operation, tuple written) except -1:
    cdef Store store = call.store
    cdef Table table = None
    cdef Column column
    cdef Flipbooks sprites
    cdef Py_ssize_t place, row = 0
    cdef int64_t entity
    store.holds += 1
    try:
        call.playback.follow_sweeps()
        for place in range(call.entities.count):
            entity = call.entities.ids[place]
            if table is None or not store.ids.alive(entity) or store.table_of(entity) is not table:
                column = store.column_of(entity, call.playback.kind, &row)
                table = column.table
                sprites = call.playback.sprites_in(column)
                for name in written:
                    column.touch(name)
            operation(call, &sprites, store.ids.row_at[index_of(entity)], place)
    finally:
        store.holds -= 1
    return 0


cdef int finish(Call call) except -1:
    emit_frames(call.store, call.frame_changed)
    emit_ids(call.store, AnimationChanged, call.animation_changed)
    emit_ids(call.store, SpriteFramesChanged, call.frames_changed)
    return call.store.settle()


cdef void go_to(Call call, Flipbooks* sprites, Py_ssize_t row, int32_t frame, double progress) noexcept:
    cdef bint has_moved = sprites.frame[row] != frame  # to the frame that was asked for, even if clamping undoes it
    sprites.frame[row] = clamped(frame, call.playback.length_of(sprites.clip[row]))
    sprites.progress[row] = progress
    call.playback.derive(sprites, row)
    if has_moved:
        report(call.frame_changed, sprites.entity[row], sprites.frame[row])


cdef inline int32_t name_for(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) noexcept:
    """The first argument is the handle of a name. None, whose handle is 0, means the sprite's own."""
    return <int32_t>call.first.at(place) or sprites.animation[row]


cdef int require_animation(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    cdef int32_t name = name_for(call, sprites, row, place)
    if not call.playback.clip_for(sprites.frames[row], name):
        call.store.handles.object_at(sprites.frames[row]).get_animation(call.store.handles.object_at(name))
    return 0


def play(Store store not None, entities, name, custom_speed, from_end):
    cdef Call call = Call(store, entities, store.handles.encode(name), custom_speed, from_end)
    each_sprite(call, require_animation, ())
    each_sprite(call, play_one, STATE)
    finish(call)


cdef int play_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    cdef int32_t name = name_for(call, sprites, row, place)
    cdef int32_t clip = call.playback.clip_for(sprites.frames[row], name)
    cdef int32_t last = call.playback.length_of(clip) - 1, frame = sprites.frame[row]
    cdef double speed = call.second.at(place), progress = sprites.progress[row]
    if last < 0:
        return 0
    cdef bint has_switched = clip != sprites.clip[row]
    cdef bint is_backwards = sprites.speed_scale[row] * speed < 0
    # A ping-pong on its way back keeps going, so that calling `play` every tick is harmless.
    if has_switched or not sprites.playing[row] or sprites.custom_speed[row] != speed:
        sprites.direction[row] = 1
    if sprites.direction[row] > 0:
        if call.third.at(place):
            if has_switched or (is_backwards and frame == 0 and progress <= 0):
                frame = last
                progress = 1
        elif has_switched or (not is_backwards and frame == last and progress >= 1):
            frame = 0
            progress = 0
    sprites.animation[row] = name
    sprites.clip[row] = clip
    sprites.custom_speed[row] = speed
    sprites.playing[row] = True
    go_to(call, sprites, row, frame, progress)
    if has_switched:
        report(call.animation_changed, sprites.entity[row], 0)
    return 0


def stop(store, entities):
    cdef Call call = Call(store, entities)
    each_sprite(call, stop_one, STATE)
    finish(call)


cdef int stop_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    sprites.playing[row] = False
    sprites.custom_speed[row] = 1
    sprites.direction[row] = 1
    go_to(call, sprites, row, 0, 0)
    return 0


def set_frame_and_progress(store, entities, frame, progress):
    cdef Call call = Call(store, entities, frame, progress)
    each_sprite(call, seek_one, POSITION)
    finish(call)


def set_frame(store, entities, frame):
    cdef Call call = Call(store, entities, frame)
    each_sprite(call, seek_one, POSITION)
    finish(call)


cdef int seek_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    """With no progress given, the sprite goes to the end of the frame from which it will cross it."""
    cdef double progress = playing_speed(sprites, row) < 0 if call.second is None else call.second.at(place)
    go_to(call, sprites, row, <int32_t>call.first.at(place), progress)
    return 0


def set_playing(store, entities, playing):
    each_sprite(Call(store, entities, playing), set_playing_of_one, ("playing", "_cel", "_rate"))


cdef int set_playing_of_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    sprites.playing[row] = call.first.at(place) != 0
    call.playback.derive(sprites, row)
    return 0


def set_speed_scale(store, entities, scale):
    each_sprite(Call(store, entities, scale), set_speed_of_one, ("speed_scale", "_cel", "_rate"))


cdef int set_speed_of_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    sprites.speed_scale[row] = call.first.at(place)
    call.playback.derive(sprites, row)
    return 0


def set_animation(Store store not None, entities, name):
    cdef Call call = Call(store, entities, store.handles.encode(name))
    each_sprite(call, require_animation, ())
    each_sprite(call, set_animation_of_one, STATE)
    emit_ids(store, AnimationChanged, call.animation_changed)  # here it comes before the change of frame
    call.animation_changed.count = 0
    finish(call)


cdef int set_animation_of_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    sprites.animation[row] = name_for(call, sprites, row, place)
    cdef int32_t clip = call.playback.clip_for(sprites.frames[row], sprites.animation[row])
    cdef int32_t length = call.playback.length_of(clip)
    sprites.playing[row] = sprites.playing[row] and length
    if clip == sprites.clip[row]:
        go_to(call, sprites, row, sprites.frame[row], sprites.progress[row])
        return 0
    sprites.clip[row] = clip
    sprites.direction[row] = 1
    report(call.animation_changed, sprites.entity[row], 0)
    if playing_speed(sprites, row) < 0:
        go_to(call, sprites, row, length - 1, 1)
    else:
        go_to(call, sprites, row, 0, 0)
    return 0


def set_frames(Store store not None, entities, frames):
    cdef Call call = Call(store, entities, store.handles.encode(frames))
    each_sprite(call, set_frames_of_one, STATE)
    finish(call)


cdef int set_frames_of_one(Call call, Flipbooks* sprites, Py_ssize_t row, Py_ssize_t place) except -1:
    cdef int32_t frames = <int32_t>call.first.at(place), old_name = sprites.animation[row]
    cdef Py_ssize_t own_row = 0
    if frames == sprites.frames[row]:
        return 0
    # These two are marked only when they change, because the canvas then measures every sprite again.
    cdef Column column = call.store.column_of(sprites.entity[row], call.playback.kind, &own_row)
    column.touch("frames")
    column.touch("autoplay")
    sprites.frames[row] = frames
    if not call.playback.clip_for(frames, sprites.autoplay[row]):
        sprites.autoplay[row] = call.store.handles.handle_of("")
    stop_one(call, sprites, row, place)
    fall_back_to_first_animation(call.playback, sprites, row)
    if sprites.animation[row] != old_name:
        report(call.animation_changed, sprites.entity[row], 0)
    report(call.frames_changed, sprites.entity[row], 0)
    return 0
