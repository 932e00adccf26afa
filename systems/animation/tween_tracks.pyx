"""Moving tweens. All those of one field of one component are rows of one track, however many calls made them."""

import numpy as np

from mainframe_ecs.components.animation import timer as timing
from mainframe_ecs.components.animation.targets import Attribute
from mainframe_ecs.components.animation.timer import TweenFinished
from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.systems.animation.tween_paths import Member, element_field, steps_of

cimport cython
cimport numpy as cnp
from libc.math cimport fabs, fmod, isfinite, rint
from libc.stdint cimport int32_t
from libc.stdlib cimport qsort

from mainframe_ecs.components.math.curves cimport eased
from mainframe_ecs.components.schema.values cimport Accessor, Layout
from mainframe_ecs.components.storage.ids cimport IdList
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.components.storage.table cimport Column
from mainframe_ecs.components.storage.tables cimport is_array_kind

cnp.import_array()

cdef double ROUNDING = timing.ROUNDING


def row_dtype(shape, align):
    fields = [("entity", "i8"), ("call", "i8"), ("elapsed", "f8"), ("started", "?"), ("seconds", "f8"), ("ease", "i1")]
    fields += [("loops", "i4"), ("ping_pong", "?"), ("when_paused", "?"), ("start", "f8", shape), ("end", "f8", shape)]
    return np.dtype(fields, align=align)


def tween_rows(count, shape):
    """Return rows as a snapshot has them."""
    return np.zeros(count, row_dtype(shape, False))


@cython.final
cdef class Track:
    """A tween that ends only has its entity set to 0. Its row goes later, when no loop is using the rows."""

    def __cinit__(self, Store store not None, kind not None, Accessor accessor not None, subject):
        self.store = store
        self.kind = kind
        self.subject = subject
        self.steps = steps_of(accessor.name)
        self.accessor = accessor
        self.handles = {}
        if is_array_kind(kind) and subject is None:
            self.stored = (<Layout>kind._layout).public_field(self.steps[0])
        if subject is not None or len(self.steps) > 1:
            self.is_member = self.stored is None or self.stored.holds is not None or self.stored.on_set is not None
        if self.is_member:
            self.attribute = Member(store, kind, accessor.field, subject)
        elif self.stored is None:
            self.attribute = Attribute(store, kind, accessor.field)
        elif len(self.steps) > 1:
            self.first_item = element_field(self.stored.field, accessor.name)[1]
        self.rows = np.zeros(0, row_dtype(accessor.field.shape, True))
        self.row_size = self.rows.itemsize
        self.is_discrete = accessor.enum is not None or accessor.is_entity or accessor.field.dtype.kind == "b"

    cdef Py_ssize_t extend(self, Py_ssize_t count) except -1:
        """Add rows for the caller to fill, and return the first."""
        if self.count + count > len(self.rows):
            self.rows = grown(self.rows, max(self.count + count, 2 * len(self.rows), 8))
            self.data = cnp.PyArray_BYTES(self.rows)
        self.count += count
        return self.count - count

    cdef int add(self, IdList entities, Row options, end, seconds, delay) except -1:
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

    cdef int require_reachable(self, IdList entities, end) except -1:
        """Refuse a path that leads nowhere from some entity, and an end that does not fit the other fields."""
        cdef Py_ssize_t place
        if self.is_member:
            for place in range(entities.count):
                if not self.attribute.reaches(entities.ids[place]):
                    raise TypeError(
                        f"{self.store.describe(entities.ids[place])} has no {self.accessor.field.label} like that "
                        "of the first entity; tween those that have one"
                    )
        elif self.stored is not None and self.stored in (<Layout>self.kind._layout).validated:
            if len(self.steps) > 1:
                whole = np.array(getattr(self.store.get(entities.array(), self.kind), self.stored.name))
                whole.reshape(entities.count, -1)[:, self.first_item] = end
                end = whole
            self.kind._validate_change(self.store, entities, {self.stored.name: end})
        return 0

    cdef int end(self, Py_ssize_t row, bint has_arrived) except -1:
        if self.at(row).entity:
            self.at(row).entity = 0
            handle = self.handles.get(self.at(row).call)  # a restored tween has none
            if handle is not None:
                (<Call>handle).note_end(has_arrived)
        return 0

    cdef int end_all(self) except -1:
        cdef Py_ssize_t row
        for row in range(self.count):
            self.end(row, False)
        return 0

    cdef bint overlaps(self, Track other) except -1:
        """Whether another of its family moves some of the same numbers, as "xy" and "xy.x" do."""
        return other is self or self.steps[:len(other.steps)] == other.steps[:len(self.steps)]

    cdef bint is_idle(self) except -1:
        cdef Py_ssize_t row
        for row in range(self.count - 1, -1, -1):
            if self.is_live(row):
                return False
        return True

    cdef bint advance(self, double dt) except -1:
        """Move those that are under way, and return whether any other's delay has run out."""
        cdef IdList moving = IdList.empty(self.count)  # with the rows of this track
        cdef Py_ssize_t row, waiting = 0
        cdef Row* tween
        moving.count = 0
        for row in range(self.count):
            if not self.is_live(row):
                self.end(row, False)
                continue
            tween = self.at(row)
            if tween.when_paused or not self.store.paused:
                tween.elapsed += dt
                if tween.started:
                    moving.rows[moving.count] = <int32_t>row
                    moving.count += 1
            waiting += not tween.started and tween.elapsed > ROUNDING
        self.move(moving)
        return waiting > 0

    cdef int begin(self, const Due* due, Py_ssize_t count, list family) except -1:
        """Start some tweens, of distinct entities, in place of those that are moving the same numbers now."""
        cdef IdList begun = IdList.empty(count)
        cdef Py_ssize_t place, row
        cdef Track track
        for place in range(count):
            begun.ids[place] = due[place].entity
            begun.rows[place] = <int32_t>due[place].row
        cdef IdList entities = begun.distinct()
        for track in family:
            for row in range(track.count if self.overlaps(track) else 0):
                if track.at(row).started and entities.holds(track.at(row).entity):
                    track.end(row, False)
        for place in range(count):
            if self.is_live(due[place].row):
                self.read_start(due[place].row)
            else:
                self.end(due[place].row, False)
        return self.move(begun)

    cdef int read_start(self, Py_ssize_t row) except -1:
        cdef Py_ssize_t item, own_row = 0
        cdef Column column
        cdef char* place
        if self.attribute is None:
            column = self.store.column_of(self.at(row).entity, self.kind, &own_row)
            place = column.place(self.stored, own_row)
            for item in range(self.accessor.items):
                self.start_of(row)[item] = self.stored.get_item(place, self.first_item + item)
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
            if self.at(row).entity != NO_ENTITY and not self.store.ids.alive(self.at(row).entity):
                continue
            way = share_of_way(self.at(row))
            way = way >= 1 if self.is_discrete else way
            if is_direct:
                column = self.store.column_of(self.at(row).entity, self.kind, &own_row)
                column.mark_entities(self.stored.number, &self.at(row).entity, 1)
            for item in range(accessor.items):
                value = between(self.start_of(row)[item], self.end_of(row)[item], way, accessor)
                if is_direct:
                    self.stored.put_item(column.place(self.stored, own_row), self.first_item + item, value)
                else:
                    values[count, item] = value
            chosen.ids[count] = self.at(row).entity
            count += 1
            if is_finished(self.at(row)):
                finished.ids[finished.count] = max(self.at(row).entity, 0)
                finished.count += 1
                self.end(row, True)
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


cdef class Call:
    """The rows that one call made, and those who wait for their end."""

    cdef int note_end(self, bint has_arrived) except -1:
        self.has_arrived &= has_arrived
        self.left -= 1
        if not self.left:
            del self.track.handles[self.call]
            self.track = None
            for follower in self.followers or ():
                follower(self.has_arrived)
            self.followers = None
        return 0


cdef int begin_due(list family) except -1:
    """Start each entity's tweens from the earliest on, so that a sequence inside one tick runs in its order.

    A family is the tracks of one field: that of the whole, and those of its parts.
    """
    memory = np.empty(sum([(<Track>each).count for each in family]) * sizeof(Due), np.uint8)
    cdef Due* due = <Due*>cnp.PyArray_DATA(memory)
    cdef Py_ssize_t number, row, place, count = 0, kept = 0, first = 0
    cdef Track track
    cdef Row* tween
    for number, track in enumerate(family):
        for row in range(track.count):
            tween = track.at(row)
            if tween.entity and not tween.started and tween.elapsed > ROUNDING:
                due[count] = Due(tween.entity, 0, rint(tween.elapsed / ROUNDING), tween.call, number, row)
                count += 1
    qsort(due, count, sizeof(Due), by_entity_and_age)
    for place in range(count):
        if is_replaced(due + place, due + count, family):
            (<Track>family[due[place].track]).end(due[place].row, False)
            continue
        due[kept] = due[place]
        due[kept].turn = due[kept - 1].turn + 1 if kept and due[kept - 1].entity == due[kept].entity else 0
        kept += 1
    qsort(due, kept, sizeof(Due), by_turn_and_row)
    for place in range(1, kept + 1):
        if place == kept or due[place].turn != due[first].turn or due[place].track != due[first].track:
            (<Track>family[due[first].track]).begin(due + first, place - first, family)
            first = place
    return 0


cdef bint is_replaced(const Due* due, const Due* stop, list family) except -1:
    """Of two that start at one moment, the later call replaces the earlier, unless that takes no time."""
    cdef Track track = <Track>family[due.track]
    cdef const Due* later = due + 1
    while track.at(due.row).seconds > 0 and later < stop and later.entity == due.entity and later.age == due.age:
        if track.overlaps(<Track>family[later.track]):
            return True
        later += 1
    return False


cdef inline bint is_finished(const Row* tween) noexcept nogil:
    return tween.loops > 0 and tween.elapsed + ROUNDING >= tween.seconds * tween.loops * (2 if tween.ping_pong else 1)


cdef double share_of_way(const Row* tween) noexcept nogil:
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
    if a.call != b.call:
        return -1 if a.call < b.call else 1
    if a.track != b.track:
        return -1 if a.track < b.track else 1
    return (a.row > b.row) - (a.row < b.row)


cdef int by_turn_and_row(const void* first, const void* second) noexcept nogil:
    cdef const Due* a = <const Due*>first
    cdef const Due* b = <const Due*>second
    if a.turn != b.turn:
        return -1 if a.turn < b.turn else 1
    if a.track != b.track:
        return -1 if a.track < b.track else 1
    return (a.row > b.row) - (a.row < b.row)
