"""Tweens. All those of one field of one component are rows of one track, however many calls made them."""

import numpy as np

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.animation.timer import SHORTEST, TweenFinished
from mainframe_ecs.components.animation.targets import NEEDS_NUMBERS, Attribute, attribute_field

cimport cython
cimport numpy as cnp
from libc.math cimport fabs, fmod, isfinite, rint
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.stdlib cimport qsort

from mainframe_ecs.components.math.curves cimport eased
from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.storage.tables cimport is_array_kind

cnp.import_array()

cdef double ROUNDING = timing.ROUNDING
cdef Accessor SECONDS = Accessor(Field("seconds", "seconds", np.dtype(np.float64), low=0, high=1e12))
cdef Accessor LOOP_SECONDS = Accessor(Field("seconds", "seconds", np.dtype(np.float64), low=SHORTEST, high=1e12))
cdef Accessor DELAY = Accessor(Field("delay", "delay", np.dtype(np.float64), low=0, high=1e12))


# The start of a row. After it come the numbers that it goes from, and those that it goes to.
cdef struct Tween:
    int64_t entity  # 0 once it has ended
    double elapsed  # negative during a delay
    uint8_t started
    double seconds
    int8_t ease
    int32_t loops  # 0 for ever
    uint8_t ping_pong
    uint8_t when_paused


# A tween whose delay has run out.
cdef struct Due:
    int64_t entity
    int64_t turn  # how many of its entity's tweens begin before it in this tick
    double age
    int64_t row


def row_dtype(shape, align):
    fields = [("entity", "i8"), ("elapsed", "f8"), ("started", "?"), ("seconds", "f8"), ("ease", "i1"), ("loops", "i4")]
    fields += [("ping_pong", "?"), ("when_paused", "?"), ("start", "f8", shape), ("end", "f8", shape)]
    return np.dtype(fields, align=align)


def tween_rows(count, shape):
    """Return rows as a snapshot has them."""
    return np.zeros(count, row_dtype(shape, False))


@cython.final
cdef class Track:
    """A tween that ends only has its entity set to 0. Its row goes later, when no loop is using the rows."""

    cdef Store store
    cdef object kind
    cdef Accessor accessor
    cdef object attribute  # None for an array component
    cdef object rows
    cdef char* data
    cdef Py_ssize_t count
    cdef Py_ssize_t row_size
    cdef bint is_discrete

    def __cinit__(self, Store store not None, kind not None, Accessor accessor not None):
        self.store = store
        self.kind = kind
        self.accessor = accessor
        self.attribute = None if is_array_kind(kind) else Attribute(store, kind, accessor.field)
        self.rows = np.zeros(0, row_dtype(accessor.field.shape, True))
        self.row_size = self.rows.itemsize
        self.is_discrete = accessor.enum is not None or accessor.is_entity or accessor.field.dtype.kind == "b"

    cdef inline Tween* at(self, Py_ssize_t row) noexcept:
        return <Tween*>(self.data + row * self.row_size)

    cdef inline double* start_of(self, Py_ssize_t row) noexcept:
        return <double*>(self.at(row) + 1)

    cdef inline double* end_of(self, Py_ssize_t row) noexcept:
        return self.start_of(row) + self.accessor.items

    cdef Py_ssize_t extend(self, Py_ssize_t count) except -1:
        """Add rows for the caller to fill, and return the first."""
        if self.count + count > len(self.rows):
            self.rows = grown(self.rows, max(self.count + count, 2 * len(self.rows), 8))
            self.data = cnp.PyArray_BYTES(self.rows)
        self.count += count
        return self.count - count

    cdef int add(self, IdList entities, Tween options, end, seconds, delay) except -1:
        """The last three are checked, and each is one value or has one for each entity."""
        cdef Py_ssize_t first = self.extend(entities.count), place, item
        cdef bint is_plain = self.accessor.ndim == 1 and not self.accessor.is_per_row(end)
        for place in range(entities.count):
            self.at(first + place)[0] = options
            self.at(first + place).entity = entities.ids[place]
            for item in range(self.accessor.items):
                self.start_of(first + place)[item] = 0
                if is_plain:
                    self.end_of(first + place)[item] = self.accessor.get_item(cnp.PyArray_BYTES(end), item)
                elif not cnp.PyArray_Check(end):
                    self.end_of(first + place)[item] = end
        if cnp.PyArray_Check(end) and not is_plain:
            self.rows["end"][first:self.count] = end
        if cnp.PyArray_Check(seconds):
            self.rows["seconds"][first:self.count] = seconds
        if cnp.PyArray_Check(delay):
            self.rows["elapsed"][first:self.count] = -delay
        return 0

    cdef inline bint is_live(self, Py_ssize_t row) except -1:
        """Whether a tween has not ended, and its entity still has the component."""
        cdef int64_t entity = self.at(row).entity
        return self.store.ids.alive(entity) and self.store.holds_one(entity, self.kind)

    cdef bint is_idle(self) except -1:
        cdef Py_ssize_t row
        for row in range(self.count - 1, -1, -1):
            if self.is_live(row):
                return False
        return True

    cdef int advance(self, double dt) except -1:
        cdef IdList moving = IdList.empty(self.count)  # with the rows of this track
        cdef Py_ssize_t row, waiting = 0
        cdef Tween* tween
        moving.count = 0
        for row in range(self.count):
            if not self.is_live(row):
                self.at(row).entity = 0
                continue
            tween = self.at(row)
            if tween.when_paused or not self.store.paused:
                tween.elapsed += dt
                if tween.started:
                    moving.rows[moving.count] = <int32_t>row
                    moving.count += 1
            waiting += not tween.started and tween.elapsed > ROUNDING
        # Those under way go first, so that one which follows on starts from where the last ended.
        self.move(moving)
        if waiting:
            self.begin_due()
        return 0

    cdef int begin_due(self) except -1:
        """Start each entity's tweens from the earliest on, so that a sequence inside one tick runs in its order."""
        memory = np.empty(self.count * sizeof(Due), np.uint8)
        cdef Due* due = <Due*>cnp.PyArray_DATA(memory)
        cdef Py_ssize_t row, place, count = 0, kept = 0, first = 0
        cdef bint is_tied
        for row in range(self.count):
            if self.at(row).entity and not self.at(row).started and self.at(row).elapsed > ROUNDING:
                due[count] = Due(self.at(row).entity, 0, rint(self.at(row).elapsed / ROUNDING), row)
                count += 1
        qsort(due, count, sizeof(Due), by_entity_and_age)
        for place in range(count):
            # Of two that start at one moment, the later call replaces the earlier, unless that takes no time.
            is_tied = place + 1 < count and due[place + 1].entity == due[place].entity
            if is_tied and due[place + 1].age == due[place].age and self.at(due[place].row).seconds > 0:
                self.at(due[place].row).entity = 0
                continue
            due[kept] = due[place]
            due[kept].turn = due[kept - 1].turn + 1 if kept and due[kept - 1].entity == due[kept].entity else 0
            kept += 1
        qsort(due, kept, sizeof(Due), by_turn_and_row)
        for place in range(1, kept + 1):
            if place == kept or due[place].turn != due[first].turn:
                self.begin(due + first, place - first)
                first = place
        return 0

    cdef int begin(self, const Due* due, Py_ssize_t count) except -1:
        """Start some tweens, of distinct entities, in place of those that are moving the field now."""
        cdef IdList begun = IdList.empty(count)
        cdef Py_ssize_t place, row
        for place in range(count):
            begun.ids[place] = due[place].entity
            begun.rows[place] = <int32_t>due[place].row
        cdef IdList entities = begun.distinct()
        for row in range(self.count):
            if self.at(row).started and entities.holds(self.at(row).entity):
                self.at(row).entity = 0
        for place in range(count):
            if self.is_live(due[place].row):
                self.read_start(due[place].row)
        return self.move(begun)

    cdef int read_start(self, Py_ssize_t row) except -1:
        cdef Py_ssize_t item, own_row = 0
        cdef Column column
        if self.attribute is None:
            column = self.store.column_of(self.at(row).entity, self.kind, &own_row)
            for item in range(self.accessor.items):
                self.start_of(row)[item] = self.accessor.get_item(column.place(self.accessor, own_row), item)
        else:
            value = self.attribute.read(self.at(row).entity)
            self.rows["start"][row] = value
        self.at(row).started = True
        return 0

    cdef int move(self, IdList chosen) except -1:
        """Give the field its value for now, in the tweens of some rows, and end those that have finished."""
        cdef Accessor accessor = self.accessor
        cdef bint is_direct = self.attribute is None and accessor.on_set is None
        cdef double[:, ::1] values = None if is_direct else np.empty((chosen.count, accessor.items))
        cdef IdList finished = IdList.empty(chosen.count)
        cdef Py_ssize_t place, row, item, own_row = 0, count = 0
        cdef Column column = None
        cdef double way, value
        finished.count = 0
        for place in range(chosen.count):
            row = chosen.rows[place]
            if not self.store.ids.alive(self.at(row).entity):
                continue
            way = share_of_way(self.at(row))
            way = way >= 1 if self.is_discrete else way
            if is_direct:
                column = self.store.column_of(self.at(row).entity, self.kind, &own_row)
                column.mark_entities(accessor.number, &self.at(row).entity, 1)
            for item in range(accessor.items):
                value = between(self.start_of(row)[item], self.end_of(row)[item], way, accessor)
                if is_direct:
                    accessor.put_item(column.place(accessor, own_row), item, value)
                else:
                    values[count, item] = value
            chosen.ids[count] = self.at(row).entity
            count += 1
            if is_finished(self.at(row)):
                finished.ids[finished.count] = self.at(row).entity
                finished.count += 1
                self.at(row).entity = 0
        chosen.count = count
        if count and not is_direct:
            typed = np.asarray(values)[:count].astype(accessor.dtype).reshape(count, *accessor.field.shape)
            if self.attribute is None:
                accessor.on_set(self.store, chosen, typed)
            else:
                self.attribute.write(chosen.array(), typed)
        if finished.count:
            self.store.events.emit(TweenFinished, entity=finished.array(), component=self.kind, field=accessor.name)
        return 0

    cdef int compact(self) except -1:
        cdef Py_ssize_t row, item, kept = 0
        for row in range(self.count):
            if self.at(row).entity:
                if kept != row:
                    self.at(kept)[0] = self.at(row)[0]
                    for item in range(2 * self.accessor.items):
                        self.start_of(kept)[item] = self.start_of(row)[item]
                kept += 1
        self.count = kept
        return 0

    cdef object saved(self):
        live = [row for row in range(self.count) if self.is_live(row)]
        return self.rows[live].astype(row_dtype(self.accessor.field.shape, False))


cdef inline bint is_finished(const Tween* tween) noexcept nogil:
    return tween.loops > 0 and tween.elapsed + ROUNDING >= tween.seconds * tween.loops * (2 if tween.ping_pong else 1)


cdef double share_of_way(const Tween* tween) noexcept nogil:
    if is_finished(tween):
        return 0 if tween.ping_pong else 1
    cdef double legs = tween.elapsed / max(tween.seconds, ROUNDING / 2)
    return eased(tween.ease, 1 - fabs(fmod(legs, 2) - 1) if tween.ping_pong else fmod(legs, 1))


cdef inline double between(double start, double end, double way, Accessor accessor) noexcept:
    cdef double value = end if way == 1 else start + (end - start) * way
    if not isfinite(value):  # it started from a NaN that a game wrote, or its ends are too far apart to subtract
        value = end
    value = min(max(value, accessor.low), accessor.high)  # an ease may overshoot
    return value if accessor.is_float else rint(value)


cdef int by_entity_and_age(const void* first, const void* second) noexcept nogil:
    cdef const Due* a = <const Due*>first
    cdef const Due* b = <const Due*>second
    if a.entity != b.entity:
        return -1 if a.entity < b.entity else 1
    if a.age != b.age:
        return -1 if a.age > b.age else 1
    return (a.row > b.row) - (a.row < b.row)


cdef int by_turn_and_row(const void* first, const void* second) noexcept nogil:
    cdef const Due* a = <const Due*>first
    cdef const Due* b = <const Due*>second
    if a.turn != b.turn:
        return -1 if a.turn < b.turn else 1
    return (a.row > b.row) - (a.row < b.row)


@cython.final
cdef class Tweens:
    cdef Store store
    cdef readonly dict tracks

    def __cinit__(self, Store store not None):
        self.store = store
        self.tracks = {}

    def add(self, entities, kind, name, to, seconds, ease, delay, loops, ping_pong, when_paused):
        """The arguments are those of `World.tween`, unchecked."""
        cdef IdList chosen = self.store.ids.listed(entities)
        cdef Tween options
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
            checks.instance(name, "field", str)
        if not chosen.count:
            return
        cdef Accessor accessor = self.accessor_for(chosen, kind, name)
        end = checked(accessor, to, chosen.count)
        if is_array_kind(kind) and accessor in (<Layout>kind._layout).validated:
            kind._validate_change(self.store, chosen, {name: end})
        cdef Track track = self.track_for(kind, accessor)
        if track.accessor is not accessor:  # an object's attribute may differ from one entity to the next
            end = checked(track.accessor, to, chosen.count)
        track.add(chosen, options, end, seconds, delay)

    cdef Accessor accessor_for(self, IdList entities, kind, name):
        if not is_array_kind(kind):
            self.store.require(entities, kind)
            return Accessor(attribute_field(self.store.objects.get(entities.ids[0], kind), kind, name))
        cdef Accessor accessor = (<Layout>kind._layout).public_field(name)
        if accessor.holds is not None:
            raise TypeError(f"{accessor.field.label} holds objects; {NEEDS_NUMBERS}")
        self.store.require(entities, kind)
        return accessor

    cdef Track track_for(self, kind, Accessor accessor):
        track = self.tracks.get((kind, accessor.name))
        # A snapshot leaves out an idle track, so that must not keep its place in the order.
        if track is not None and not self.store.holds and (<Track>track).is_idle():
            del self.tracks[kind, accessor.name]
            track = None
        if track is None:
            track = self.tracks[kind, accessor.name] = Track(self.store, kind, accessor)
        return <Track>track

    def advance(self, double dt):
        cdef Track track
        self.store.holds += 1  # an object's setter is a game's code, and may despawn things
        try:
            for key, track in list(self.tracks.items()):
                track.advance(dt)
                track.compact()
                if not track.count:
                    del self.tracks[key]
        finally:
            self.store.release()

    def stop(self, entities, kind):
        cdef IdList chosen = self.store.ids.listed(entities).distinct()
        cdef Track track
        cdef Py_ssize_t row
        for track in self.tracks_of(kind):
            for row in range(track.count):
                if chosen.holds(track.at(row).entity):
                    track.at(row).entity = 0

    def moving(self, entities, kind):
        """Return, for each entity, whether it has a tween."""
        cdef IdList chosen = self.store.ids.listed(entities)
        cdef IdList found = IdList.empty(sum([(<Track>each).count for each in self.tracks.values()]))
        cdef Track track
        cdef Py_ssize_t row
        found.count = 0
        for track in self.tracks_of(kind):
            for row in range(track.count):
                if (chosen.count != 1 or track.at(row).entity == chosen.ids[0]) and track.is_live(row):
                    found.ids[found.count] = track.at(row).entity
                    found.count += 1
        return [found.count > 0] if chosen.count == 1 else np.isin(chosen.array(), found.array())

    cdef list tracks_of(self, kind):
        return [track for track in self.tracks.values() if kind is None or (<Track>track).kind is kind]

    def saved(self, without=()):
        """Return copies of the rows, after the names of their component and field."""
        found = [
            (kind.__name__, name, (<Track>track).saved())
            for (kind, name), track in self.tracks.items()
            if kind not in without
        ]
        return [each for each in found if len(each[2])]

    def restore(self, saved):
        """Those of a field that is gone, or has changed its shape, are dropped."""
        cdef Accessor accessor
        cdef Track track
        self.tracks = {}
        for kind_name, name, rows in saved:
            for kind in (*self.store.columns_by_kind, *self.store.objects.kinds()):
                own = rows[self.store.has(rows["entity"], kind)] if kind.__name__ == kind_name else ()
                if not len(own):
                    continue
                try:
                    accessor = self.accessor_for(self.store.ids.listed(own["entity"]), kind, name)
                except TypeError:
                    continue
                track = self.track_for(kind, accessor)
                if track.accessor.field.shape == own["end"].shape[1:]:
                    first = track.extend(len(own))
                    track.rows[first:track.count] = own


cdef object ONCE = 1


cdef object checked(Accessor accessor, value, Py_ssize_t count):
    value = accessor.check(value)
    if accessor.is_per_row(value):
        accessor.field.require_rows(value, count)
    return value
