"""A world's tweens: checking a game's calls, finding the track for each, and the handles that they return."""

from functools import partial

import numpy as np

from mainframe_ecs.components.animation.targets import NEEDS_NUMBERS, member_field
from mainframe_ecs.components.animation.timer import SHORTEST
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.systems.animation.tween_paths import element_field

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.tables cimport is_array_kind
from mainframe_ecs.systems.animation.tween_tracks cimport NO_ENTITY, Call, Row, Track, begin_due

cnp.import_array()

cdef Accessor SECONDS = Accessor(Field("seconds", "seconds", np.dtype(np.float64), low=0, high=1e12))
cdef Accessor LOOP_SECONDS = Accessor(Field("seconds", "seconds", np.dtype(np.float64), low=SHORTEST, high=1e12))
cdef Accessor DELAY = Accessor(Field("delay", "delay", np.dtype(np.float64), low=0, high=1e12))


@cython.final
cdef class Tween(Call):
    """What `world.tween` returns. Awaiting it gives True if it reached its end, and False if it was cut short."""

    @property
    def done(self):
        """Whether it has ended, or been stopped or replaced, for all of its entities."""
        cdef Track track = self.track  # a game's getter may end the tween, which then lets go of its track
        cdef Py_ssize_t row
        for row in range(track.count if track is not None else 0):
            if track.at(row).call == self.call and track.is_live(row):
                return False
        return True

    def cancel(self):
        """Leave the field as it is now."""
        cdef Track track = self.track
        cdef Py_ssize_t row
        for row in range(track.count if track is not None else 0):
            if track.at(row).call == self.call:
                track.end(row, False)

    def __await__(self):
        return (yield self)

    def __reduce__(self):
        raise TypeError("a Tween cannot be pickled or copied; a snapshot keeps what it moves")


def follow_tween(Tween tween not None, Store store, follower, bint when_paused):
    """Have `follower(result)` called from inside the tweens' loops, and return a function that undoes that.

    For a tween that is over, return its result instead. With `when_paused`, it goes on during a pause from now on.
    """
    cdef Py_ssize_t row
    if tween.store is not store:
        raise ValueError("that tween is another world's; use wait_until(lambda: tween.done)")
    if tween.is_empty:  # it takes a tick as any other would, or a loop over no entities would never wait
        follower(True)
    elif tween.track is None:
        return tween.has_arrived
    for row in range(tween.track.count if when_paused and not tween.is_empty else 0):
        if tween.track.at(row).call == tween.call:
            tween.track.at(row).when_paused = True
    if tween.followers is None:
        tween.followers = {}
    tween.followers[follower] = None
    return partial(tween.followers.pop, follower, None)


@cython.final
cdef class Tweens:
    cdef Store store
    cdef readonly dict tracks
    cdef int64_t calls

    def __cinit__(self, Store store not None):
        self.store = store
        self.tracks = {}

    def add(self, entities, kind, name, to, seconds, ease, delay, loops, ping_pong, when_paused, subject):
        """The arguments are those of `World.tween`, unchecked. A `subject` stands in place of the entities."""
        cdef IdList chosen = self.chosen(entities, subject)
        cdef Row options
        options.started = False
        options.loops = 0 if loops is None else 1 if loops is ONCE else checks.integer(loops, "loops", 1, 1 << 30)
        seconds = checked(SECONDS if options.loops == 1 else LOOP_SECONDS, seconds, chosen.count)
        delay = checked(DELAY, delay, chosen.count)
        options.seconds = 0 if cnp.PyArray_Check(seconds) else seconds
        options.elapsed = 0 if cnp.PyArray_Check(delay) else -<double>delay
        options.ease = ease if type(ease) is Ease else checks.choice(ease, "ease", Ease)
        options.ping_pong = ping_pong if type(ping_pong) is bool else checks.flag(ping_pong, "ping_pong")
        options.when_paused = when_paused if type(when_paused) is bool else checks.flag(when_paused, "when_paused")
        if type(name) is not str:
            name = str.__str__(checks.instance(name, "field", str))
        cdef Tween handle = Tween.__new__(Tween)
        handle.store = self.store
        handle.has_arrived = True
        handle.is_empty = not chosen.count
        if handle.is_empty:
            return handle
        cdef Accessor accessor = self.accessor_for(chosen, kind, name, subject)
        end = checked(accessor, to, chosen.count)
        cdef Track track = self.track_for(kind, accessor, subject)
        if track.accessor is not accessor:  # an object's attribute may differ from one entity to the next
            end = checked(track.accessor, to, chosen.count)
        track.require_reachable(chosen, end)
        self.calls += 1
        options.call = handle.call = self.calls
        track.add(chosen, options, end, seconds, delay)
        handle.track = track
        handle.left = chosen.count
        track.handles[handle.call] = handle
        return handle

    cdef IdList chosen(self, entities, subject):
        return self.store.ids.listed(entities) if subject is None else IdList.single(NO_ENTITY)

    cdef Accessor accessor_for(self, IdList entities, kind, str name, subject):
        if subject is not None:
            return Accessor(member_field(subject, kind, name))
        if not is_array_kind(kind):
            self.store.require(entities, kind)
            return Accessor(member_field(self.store.objects.get(entities.ids[0], kind), kind, name))
        cdef bint is_path = "." in name
        cdef Accessor accessor = (<Layout>kind._layout).public_field(name.partition(".")[0] if is_path else name)
        if accessor.holds is not None and not is_path:
            raise TypeError(f"{accessor.field.label} holds objects; {NEEDS_NUMBERS}")
        self.store.require(entities, kind)
        if not is_path:
            return accessor
        if accessor.holds is not None:
            return Accessor(member_field(self.store.get(entities.ids[0], kind), kind, name))
        return Accessor(element_field(accessor.field, name)[0])

    cdef Track track_for(self, kind, Accessor accessor, subject):
        key = kind, accessor.name, id(subject)
        track = self.tracks.get(key)
        # A snapshot leaves out an idle track, so that must not keep its place in the order.
        if track is not None and not self.store.holds and (<Track>track).is_idle():
            (<Track>track).end_all()
            del self.tracks[key]
            track = None
        if track is None:
            track = self.tracks[key] = Track(self.store, kind, accessor, subject)
        return <Track>track

    cdef dict families(self):
        """Return, for each track that shares its field with others, the list of them all."""
        cdef Track track
        cdef dict by_field = {}
        if any([len((<Track>each).steps) > 1 for each in self.tracks.values()]):
            for track in self.tracks.values():
                if not track.is_idle():
                    by_field.setdefault((track.kind, track.steps[0], id(track.subject)), []).append(track)
        return {track: family for family in by_field.values() if len(family) > 1 for track in family}

    def advance(self, double dt):
        cdef Track track
        cdef dict families = self.families()
        cdef list tracks = list(self.tracks.items())
        self.store.holds += 1  # an object's setter is a game's code, and may despawn things
        try:
            # Those under way go first, so that one which follows on starts from where the last ended.
            for _, track in tracks:
                has_due = track.advance(dt)
                if track not in families:
                    if has_due:
                        begin_due([track])
                elif track is families[track][len(families[track]) - 1]:
                    begin_due(families[track])
            for key, track in tracks:
                track.compact()
                if not track.count:
                    del self.tracks[key]
        finally:
            self.store.release()

    def stop(self, entities, kind, subject):
        cdef IdList chosen = self.chosen(entities, subject).distinct()
        cdef Track track
        cdef Py_ssize_t row
        for track in self.tracks_of(kind, subject):
            for row in range(track.count):
                if chosen.holds(track.at(row).entity):
                    track.end(row, False)

    def moving(self, entities, kind, subject):
        """Return, for each entity, whether it has a tween."""
        cdef IdList chosen = self.chosen(entities, subject)
        cdef IdList found
        cdef Track track
        cdef Py_ssize_t row, count
        result = np.zeros(chosen.count, bool)
        for track in self.tracks_of(kind, subject):
            count = track.count  # a game's getter may add rows meanwhile
            found = IdList.empty(count)
            found.count = 0
            for row in range(count):
                if (chosen.count != 1 or track.at(row).entity == chosen.ids[0]) and track.is_live(row):
                    found.ids[found.count] = track.at(row).entity
                    found.count += 1
            if found.count and chosen.count == 1:
                return [True]
            if found.count:
                result |= np.isin(chosen.array(), found.array())
        return result

    cdef list tracks_of(self, kind, subject):
        cdef Track track
        return [
            track for track in self.tracks.values() if track.subject is subject and (kind is None or track.kind is kind)
        ]

    def saved(self, without=()):
        """Return copies of the rows, after the names of their component and field, and their subject."""
        cdef Track track
        found = [
            (track.kind.__name__, track.accessor.name, track.subject, track.saved())
            for track in self.tracks.values()
            if track.kind not in without
        ]
        return [each for each in found if len(each[3])]

    def restore(self, saved):
        """Those of a field that is gone, or has changed its shape, are dropped. Each `call` must be negative."""
        cdef Accessor accessor
        cdef Track track
        for track in self.tracks.values():
            track.end_all()
        self.tracks = {}
        for kind_name, name, subject, rows in saved:
            kinds = (*self.store.columns_by_kind, *self.store.objects.kinds()) if subject is None else [type(subject)]
            for kind in kinds:
                if subject is None:
                    own = rows[self.store.has(rows["entity"], kind)] if kind.__name__ == kind_name else ()
                else:
                    own = rows[rows["entity"] == NO_ENTITY]
                if not len(own):
                    continue
                try:
                    accessor = self.accessor_for(self.chosen(own["entity"], subject), kind, name, subject)
                except (TypeError, ValueError):
                    continue
                track = self.track_for(kind, accessor, subject)
                if track.accessor.field.shape == own["end"].shape[1:]:
                    first = track.extend(len(own))
                    track.rows[first:track.count] = own


cdef object ONCE = 1


cdef object checked(Accessor accessor, value, Py_ssize_t count):
    value = accessor.check(value)
    if accessor.is_per_row(value):
        accessor.field.require_rows(value, count)
    return value
