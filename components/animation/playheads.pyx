"""Where each player is in its animation: what a tick does to that, and what a game's calls do.

Most ticks only add to a player's time, and put it among its clip's poses, which are then written a track at a time.
A player that meets a cue or an end, or is fading, takes the long way.

A cross-fade is a tuple for each animation that is fading out, oldest first: its name, time and speed, and the seconds
gone and in all of the fade from it. They are as of when `_fade_clock` was 0, so they need no writing in a tick.
"""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.outbox import Outbox
from mainframe_ecs.components.animation.signals import AnimationPlayerFinished, AnimationPlayerLooped
from mainframe_ecs.components.sprites.sprite_frames import Loop

cimport cython
from libc.math cimport fabs, fmod, isfinite
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

from mainframe_ecs.components.animation.channels cimport Channel, Posed
from mainframe_ecs.components.animation.clips cimport Binding, Clip, Clips
from mainframe_ecs.components.storage.handles cimport Handles
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column

MAX_LOOPS = 1000  # of one player in one tick. Whole loops beyond these are skipped without their events.

cdef double ROUNDING = timing.ROUNDING
cdef int ONCE = Loop.NONE, FORWARD = Loop.FORWARD, PING_PONG = Loop.PING_PONG
cdef tuple WRITTEN = (
    "animation", "playing", "time", "_speed", "_direction", "_has_set_out", "_queue", "_fades", "_fade_clock"
)


# One table's players.
cdef struct Players:
    const int64_t* entity
    const int32_t* library
    int32_t* animation
    const int32_t* root
    uint8_t* playing
    double* time
    const double* speed_scale
    const double* fade
    const uint8_t* when_paused
    double* speed
    int8_t* direction
    uint8_t* has_set_out
    int32_t* queue
    int32_t* fades
    double* fade_clock


cdef class Playheads

ctypedef int (*Command)(Playheads, Players*, Py_ssize_t, list) except -1


cdef Players players_in(Column column) except *:
    cdef Players players
    players.entity = column.table.ids
    players.library = <int32_t*>column.pointer("library")
    players.animation = <int32_t*>column.pointer("animation")
    players.root = <int32_t*>column.pointer("root")
    players.playing = <uint8_t*>column.pointer("playing")
    players.time = <double*>column.pointer("time")
    players.speed_scale = <double*>column.pointer("speed_scale")
    players.fade = <double*>column.pointer("fade")
    players.when_paused = <uint8_t*>column.pointer("when_paused")
    players.speed = <double*>column.pointer("_speed")
    players.direction = <int8_t*>column.pointer("_direction")
    players.has_set_out = <uint8_t*>column.pointer("_has_set_out")
    players.queue = <int32_t*>column.pointer("_queue")
    players.fades = <int32_t*>column.pointer("_fades")
    players.fade_clock = <double*>column.pointer("_fade_clock")
    return players


cdef inline double speed_of(const Players* players, Py_ssize_t row) noexcept nogil:
    return players.speed_scale[row] * players.speed[row] * players.direction[row]


@cython.final
cdef class Playheads:
    """`_queue` and `_fades` are None while they are empty, which is handle 0."""

    cdef Store store
    cdef Handles handles
    cdef Clips clips
    cdef object outbox
    cdef list posing  # the clips that have poses to write
    cdef list looped_players  # a crowd has many in each tick, so they are sent as columns
    cdef list looped_names

    def __cinit__(self, Store store not None):
        self.store = store
        self.handles = store.handles
        self.clips = store.service(Clips)
        self.outbox = store.service(Outbox)
        self.posing = []
        self.looped_players = []
        self.looped_names = []

    # The tick

    def advance(self, kind, double dt):
        cdef Column column
        cdef Clip clip
        self.clips.follow()
        self.store.holds += 1
        try:
            for column in self.store.columns(kind):
                for name in sorted(column.exposed & {"time", "speed_scale", "fade"}):
                    self.store.require_valid(column, name)
                column.exposed.clear()
            for column in self.store.columns(kind):
                self.advance_table(column, dt)
            for clip in self.posing:
                clip.write_poses()
            self.forget_poses()
            self.report_loops()
            self.outbox.deliver()
        finally:
            self.forget_poses()
            self.store.release()

    cdef int report_loops(self) except -1:
        if self.looped_players:
            records = np.empty(len(self.looped_players), AnimationPlayerLooped.dtype)
            records["entity"] = self.looped_players
            records["animation"] = np.array(self.looped_names, object)
            self.looped_players.clear()
            self.looped_names.clear()
            self.store.events.emit_records(AnimationPlayerLooped, records)
        return 0

    cdef int forget_poses(self) except -1:
        for clip in self.posing:
            (<Clip>clip).posed_count = 0
        self.posing.clear()
        return 0

    cdef int advance_table(self, Column column, double dt) except -1:
        cdef Players players = players_in(column)
        cdef bint is_paused = self.store.paused, has_moved = False, has_changed = False
        cdef Py_ssize_t row
        cdef Binding* binding
        cdef Clips clips = self.clips
        cdef double time
        for row in range(column.table.count):
            if not players.playing[row] or (is_paused and not players.when_paused[row]):
                continue
            has_moved = True
            binding = clips.binding_of(
                players.entity[row], players.library[row], players.animation[row], players.root[row]
            )
            time = players.time[row] + speed_of(&players, row) * dt
            if (
                binding.clip != NULL
                and players.has_set_out[row]
                and not players.fades[row]
                and (<Clip>binding.clip).is_quiet(players.time[row], time, ROUNDING)
            ):
                players.time[row] = time
                self.pose_later(binding, time)
            else:
                self.travel(&players, row, dt)
                has_changed = True
        for name in WRITTEN if has_changed else ("time",) if has_moved else ():
            column.touch(name)
        return 0

    cdef inline Binding* binding_of(self, const Players* players, Py_ssize_t row) except NULL:
        return self.clips.binding_of(
            players.entity[row], players.library[row], players.animation[row], players.root[row]
        )

    cdef inline int pose_later(self, const Binding* binding, double time) except -1:
        cdef Py_ssize_t count = (<Clip>binding.clip).posed_count
        if not count:
            self.posing.append(<Clip>binding.clip)
        if count == (<Clip>binding.clip).capacity:
            (<Clip>binding.clip).grow()
        (<Clip>binding.clip).posed[count] = Posed(time, binding.targets)
        (<Clip>binding.clip).posed_count = count + 1
        return 0

    cdef int travel(self, Players* players, Py_ssize_t row, double dt) except -1:
        """Take a player through a tick, from end to end and on through its queue. No time is lost."""
        cdef Binding* binding = self.binding_of(players, row)
        cdef double left = dt, spent
        cdef Clip clip
        while binding.clip != NULL:
            clip = <Clip>binding.clip
            spent = left
            left = self.play_clip(players, row, clip, binding.targets, left)
            if left < 0:
                if players.fades[row] and self.fade_on(players, row, spent):
                    return self.write_fade(players, row, clip, binding.targets, spent)
                return self.pose_later(binding, players.time[row])
            clip.write_pose(binding.targets, players.time[row])
            self.outbox.emit(AnimationPlayerFinished, (players.entity[row], clip.name))
            self.drop_fades(players, row)
            players.playing[row] = False
            if not self.start_next(players, row):
                return 0
            binding = self.binding_of(players, row)
        players.playing[row] = False
        return 0

    cdef double play_clip(
        self, Players* players, Py_ssize_t row, Clip clip, const int64_t* targets, double seconds
    ) except? -2:
        """Return the seconds that were left when the clip finished, or -1 if it goes on."""
        cdef double speed = speed_of(players, row), time = within(players.time[row], clip.length)
        cdef double way = fabs(speed * seconds), cycle = clip.length * (2 if clip.loop == PING_PONG else 1), end
        cdef bint is_forward = speed > 0
        if not players.has_set_out[row]:
            players.has_set_out[row] = True
            clip.set_discrete(targets, time)
            clip.fire_at(targets, time)
        players.time[row] = time
        if not way > 0:
            return -1
        if clip.loop != ONCE and not players.queue[row] and way > (MAX_LOOPS + 1) * cycle:
            way = (fmod(way, cycle) if isfinite(way) else 0) + MAX_LOOPS * cycle
        while True:
            end = clip.length if is_forward else 0
            if way < fabs(end - time) - ROUNDING:
                players.time[row] = time + way if is_forward else time - way
                clip.pass_over(targets, time, players.time[row])
                return -1
            clip.pass_over(targets, time, end)
            way = max(way - fabs(end - time), 0.0)
            time = players.time[row] = end
            # A queue waits for a loop to end, which a ping-pong does when it is back where it started.
            if clip.loop == ONCE or (players.queue[row] and (clip.loop == FORWARD or players.direction[row] < 0)):
                return min(way / fabs(speed), seconds) if isfinite(way) else seconds
            self.looped_players.append(targets[0])
            self.looped_names.append(clip.name)
            if clip.loop == PING_PONG:
                players.direction[row] = 1 if players.direction[row] < 0 else -1
                is_forward = not is_forward
            else:
                time = clip.length - end
                if clip.cue_count:
                    clip.set_discrete(targets, time)
                    clip.fire_at(targets, time)

    cdef bint start_next(self, Players* players, Py_ssize_t row) except -1:
        """Return whether the queue had an animation that is still in the library."""
        names = self.handles.object_at(players.queue[row]) or ()
        for place, name in enumerate(names):
            if self.clips.clip_for(players.library[row], name) is not None:
                self.start(players, row, name, 1, False, players.fade[row])
                players.queue[row] = <int32_t>self.handles.handle_of(names[place + 1:] or None)
                return True
        players.queue[row] = 0
        return False

    cdef Clip playable(self, const Players* players, Py_ssize_t row, name):
        """Return the clip of one of a player's animations, or raise the library's error."""
        cdef Clip clip = self.clips.clip_for(players.library[row], name)
        if clip is None:
            self.handles.object_at(players.library[row]).get_animation(name)
            raise TypeError(f"the animation is {name!r}; give its name")
        return clip

    cdef int start(
        self, Players* players, Py_ssize_t row, name, double speed, bint from_end, double fade
    ) except -1:
        cdef Clip clip = self.playable(players, row, name)
        cdef double pace = fabs(speed * players.speed_scale[row])
        if clip.loop == ONCE and pace > 0:  # or it would stop short of its last pose
            fade = min(fade, clip.length / pace)
        fades = self.fades_with_current(players, row, fade) if fade > 0 else None
        players.fades[row] = <int32_t>self.handles.handle_of(fades)
        players.fade_clock[row] = 0
        players.animation[row] = <int32_t>self.handles.handle_of(name)
        players.time[row] = clip.length if from_end else 0
        players.speed[row] = speed
        players.direction[row] = 1
        players.has_set_out[row] = False
        players.playing[row] = True
        return 0

    # Cross-fades

    cdef tuple fades_with_current(self, const Players* players, Py_ssize_t row, double seconds):
        cdef double clock = players.fade_clock[row]
        fades = [
            (name, time + speed * clock, speed, gone + clock, whole)
            for name, time, speed, gone, whole in self.handles.object_at(players.fades[row]) or ()
        ]
        done = max([place + 1 for place, each in enumerate(fades) if each[3] >= each[4]], default=0)
        # One that is not playing, or has yet to show, fades out from whatever its fields hold.
        is_showing = players.playing[row] and players.has_set_out[row]
        current = self.handles.object_at(players.animation[row]) if is_showing else ""
        return (*fades[done:], (current, players.time[row], speed_of(players, row), 0.0, seconds))

    cdef bint fade_on(self, Players* players, Py_ssize_t row, double seconds) except -1:
        """Return whether a player is still fading."""
        fades = self.handles.object_at(players.fades[row])
        players.fade_clock[row] += seconds
        if fades and share_of(fades[len(fades) - 1], players.fade_clock[row]) < 1:
            return True
        self.drop_fades(players, row)
        return False

    cdef void drop_fades(self, Players* players, Py_ssize_t row) noexcept:
        players.fades[row] = 0
        players.fade_clock[row] = 0

    cdef int write_fade(
        self, const Players* players, Py_ssize_t row, Clip clip, const int64_t* targets, double seconds
    ) except -1:
        """Mix each track with the same track of the animations that are fading out."""
        cdef double clock = players.fade_clock[row], share, before, time, speed
        cdef Channel channel, older
        cdef Clip other
        cdef bint has_older
        fades = self.handles.object_at(players.fades[row])
        for channel in clip.channels:
            has_older = False
            share = 1
            for fade in fades if channel.is_gradual else ():
                name, time, speed, _, _ = fade
                other = self.clips.clip_for(players.library[row], name)
                older = None if other is None else other.channel_by_key.get(channel.key)
                if older is not None:
                    older.sampler.sample(wrapped(other, time + speed * clock), &channel.values[0])
                    channel.mix_in(&channel.values[0], share if has_older else 1)
                    has_older = True
                share = share_of(fade, clock)
            channel.sampler.sample(players.time[row], &channel.values[0])
            if has_older:
                channel.mix_in(&channel.values[0], share)
                channel.write_one(targets, &channel.mixed[0], 1)
            else:  # this share of what was left after the last tick makes an even fade from where the field was
                before = share_of(fades[len(fades) - 1], clock - seconds)
                channel.write_one(targets, &channel.values[0], (share - before) / (1 - before))
        return 0

    # A game's calls. Each argument is one value, or an array with one for each player.

    def play(self, kind, entities, name, speed, from_end, fade):
        """A `name` of None is each player's own animation, and a `fade` of None its own `fade`."""
        self.for_each(kind, entities, require_playable, (name,))
        self.for_each(kind, entities, play_one, (name, speed, from_end, fade))

    def queue(self, kind, entities, name):
        self.for_each(kind, entities, require_playable, (name,))
        self.for_each(kind, entities, queue_one, (name,))

    def set_animation(self, kind, entities, name):
        self.for_each(kind, entities, set_animation_of_one, (name,))

    def set_time(self, kind, entities, time):
        self.for_each(kind, entities, set_time_of_one, (time,))

    def seek(self, kind, entities, time):
        self.for_each(kind, entities, seek_one, (time,))

    def stop(self, kind, entities, keeps_pose):
        self.for_each(kind, entities, stop_one, (keeps_pose,))

    cdef int for_each(self, kind, entities, Command command, tuple arguments) except -1:
        cdef IdList chosen = self.store.ids.listed(entities)
        cdef Column column, last = None
        cdef Players players
        cdef Py_ssize_t place, row = 0
        self.clips.follow()
        self.store.holds += 1
        try:
            for place in range(chosen.count):
                column = self.store.column_of(chosen.ids[place], kind, &row)
                if column is not last:
                    last = column
                    players = players_in(column)
                    for name in WRITTEN:
                        column.touch(name)
                own = [each.item(place) if isinstance(each, np.ndarray) else each for each in arguments]
                command(self, &players, row, own)
            if command == seek_one or command == stop_one:
                self.outbox.deliver()
        finally:
            self.store.release()
        return 0


cdef int require_playable(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    name = heads.handles.object_at(players.animation[row]) if arguments[0] is None else arguments[0]
    heads.playable(players, row, name)
    return 0


cdef int play_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    name, speed, from_end, fade = arguments
    current = heads.handles.object_at(players.animation[row])
    name = current if name is None else name
    cdef Clip clip = heads.playable(players, row, name)
    cdef double end = clip.length if speed * players.speed_scale[row] >= 0 else 0
    cdef bint is_over = clip.loop == ONCE and fabs(within(players.time[row], clip.length) - end) <= ROUNDING
    cdef bint is_under_way = players.playing[row] or players.has_set_out[row] or players.time[row] > 0
    if name == current and is_under_way and (players.playing[row] or not is_over):
        players.speed[row] = speed
        players.playing[row] = True
        return 0
    players.queue[row] = 0
    return heads.start(players, row, name, speed, from_end, players.fade[row] if fade is None else fade)


cdef int queue_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    if not players.playing[row]:
        return heads.start(players, row, arguments[0], 1, False, players.fade[row])
    waiting = heads.handles.object_at(players.queue[row]) or ()
    players.queue[row] = <int32_t>heads.handles.handle_of((*waiting, arguments[0]))
    return 0


cdef int set_animation_of_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    cdef int32_t name = <int32_t>heads.handles.handle_of(arguments[0])
    if name != players.animation[row]:
        players.animation[row] = name
        rewind(heads, players, row)
    return 0


cdef int set_time_of_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    cdef Binding* binding = heads.binding_of(players, row)
    players.time[row] = arguments[0] if binding.clip == NULL else within(arguments[0], (<Clip>binding.clip).length)
    players.has_set_out[row] = False
    return 0


cdef int seek_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    set_time_of_one(heads, players, row, arguments)
    heads.drop_fades(players, row)
    cdef Binding* binding = heads.binding_of(players, row)
    if binding.clip != NULL:
        (<Clip>binding.clip).set_discrete(binding.targets, players.time[row])
        (<Clip>binding.clip).write_pose(binding.targets, players.time[row])
    return 0


cdef int stop_one(Playheads heads, Players* players, Py_ssize_t row, list arguments) except -1:
    players.playing[row] = False
    players.queue[row] = 0
    rewind(heads, players, row)
    return 0 if arguments[0] else seek_one(heads, players, row, [0.0])


cdef void rewind(Playheads heads, Players* players, Py_ssize_t row) noexcept:
    heads.drop_fades(players, row)
    players.time[row] = 0
    players.speed[row] = 1
    players.direction[row] = 1
    players.has_set_out[row] = False


cdef inline double within(double time, double length) noexcept nogil:
    """NaN becomes 0."""
    return min(time, length) if time > 0 else 0


cdef double wrapped(Clip clip, double time) noexcept:
    """Return where in a clip a player is that has gone on for some time, in either direction."""
    cdef double cycle = clip.length * (2 if clip.loop == PING_PONG else 1)
    if clip.loop != ONCE:
        time = fmod(fmod(time, cycle) + cycle, cycle)
    return within(cycle - time if clip.loop == PING_PONG and time > clip.length else time, clip.length)


cdef double share_of(fade, double clock) except? -1:
    """Return how far a fade has got."""
    cdef double gone, whole
    _, _, _, gone, whole = fade  # unlike an index, this checks its length
    gone += clock
    return max(gone / whole, 0.0) if gone < whole - ROUNDING else 1
