"""The store: every entity, component and event of one world."""

from contextlib import contextmanager
from functools import partial

import numpy as np

from mainframe_ecs.components.math.arrays import grown
from mainframe_ecs.components.schema.errors import DeadEntityError, MissingComponentError
from mainframe_ecs.components.storage.component import ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import EsperBridge, filed_under

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values
from mainframe_ecs.components.storage cimport views
from mainframe_ecs.components.storage.bundle cimport Bundle, Signature, bundle_of
from mainframe_ecs.components.storage.ids cimport IdList, id_list, index_of
from mainframe_ecs.components.storage.lifecycle cimport Lifecycle, is_among
from mainframe_ecs.components.storage.table cimport stamp
from mainframe_ecs.components.storage.tables cimport Tables

cnp.import_array()


@cython.final
@cython.freelist(4)
cdef class Change:
    """Something that has been checked, and is to be done in its turn."""


cdef inline Change new_change(Action action, IdList entities):
    cdef Change change = Change.__new__(Change)
    change.action = action
    change.entities = entities
    return change


@cython.final
cdef class Store(Tables):
    """Each change is checked in full first, and then made at once or, in a query loop, at its end."""

    def __cinit__(self):
        self.objects = EsperBridge(self.spawn_for_esper, self.ids.is_alive)
        self.objects_by_entity = <dict>self.objects.entities
        self.lifecycle = Lifecycle(self)
        self.waiting = []
        self.promised = set()
        self.plans = np.zeros(0, np.int32)
        self.awaited = {}
        self.despawned = []
        self.despawned_ids = set()

    def get(self, entities, kind):
        return views.get(self, entities, kind)

    # Structural changes

    def spawn(self, Py_ssize_t count, Bundle bundle not None, parent=0, name=None):
        """A parent of 0 makes them roots."""
        self.spawn_list(count, bundle, self.ids.listed(parent) if parent else None, name)

    def spawn_for_esper(self):
        return self.spawn_list(1, bundle_of((), 1), None, None).ids[0]

    def signature(self, Bundle bundle not None):
        """Return the signature of entities that are spawned with a bundle, if they can be."""
        return self.no_components.joined(bundle)

    def require_free(self, Bundle bundle not None, Py_ssize_t count):
        """Refuse a bundle with an object that could not join some new entities."""
        self.check_objects(bundle, None, count)

    cdef IdList spawn_list(self, Py_ssize_t count, Bundle bundle, IdList parents, name):
        """`parents` is None, or has one live id or one for each. Only a single entity has a `name`."""
        cdef Signature signature = self.no_components.joined(bundle)
        self.check_objects(bundle, None, count)
        if parents is not None and self.ids.survivors(parents) is not parents:
            self.ids.listed(parents)  # a component's own constructor has despawned one
        cdef Change change = new_change(ADD, self.ids.allocate(count))
        change.bundle = bundle
        self.tree.add(change.entities, parents)
        self.layout = stamp()
        if name is not None and count:
            self.tree.names[index_of(change.entities.ids[0])] = name
        if needs_plans(self):
            self.plan(change.entities, signature)
        self.submit(change)
        return change.entities

    cpdef int despawn(self, entities) except -1:
        cdef IdList chosen
        try:
            chosen = self.ids.listed(entities)
        except DeadEntityError:
            if not (self.despawned or self.despawned_ids):
                raise
            chosen = None
        return self.submit(new_change(DESPAWN, excusing_despawned(self, entities) if chosen is None else chosen))

    def add(self, entities, Bundle bundle not None):
        self.add_to(self.ids.listed(entities), bundle)

    cdef int add_to(self, IdList entities, Bundle bundle) except -1:
        cdef Change change = new_change(ADD, entities)
        cdef IdList part
        change.bundle = bundle
        cdef list parts = self.by_future(entities)
        for part in parts:
            self.future_of(part.ids[0]).joined(bundle)
        if entities.distinct().count < entities.count:
            raise ValueError("entities holds an id twice; pass np.unique(entities)")
        self.check_objects(bundle, entities, entities.count)
        if needs_plans(self):
            for part in parts:
                self.plan(part, self.future_of(part.ids[0]).joined(bundle))
        return self.submit(change)

    def remove(self, entities, tuple kinds not None):
        self.remove_from(self.ids.listed(entities), kinds)

    cdef int remove_from(self, IdList entities, tuple kinds) except -1:
        """Remove components from those of the entities that have them."""
        cdef Change change = new_change(REMOVE, entities.distinct())
        cdef IdList part
        change.kinds = kinds
        cdef list parts = self.by_future(change.entities)
        for part in parts:
            without(self, part.ids[0], kinds)
        if self.objects_by_entity:
            check_objects_keep(self, change.entities, kinds)
        if needs_plans(self):
            for part in parts:
                self.plan(part, without(self, part.ids[0], kinds))
        return self.submit(change)

    def set_parent(self, IdList entities not None, IdList parents):
        """Links move no rows, so they apply at once even in a query loop. None makes roots."""
        self.tree.link(entities, parents)
        self.layout = stamp()

    def clear(self, upcoming):
        """Despawn everything. `upcoming` are the ids to hand out next."""
        self.ids.require_complete(upcoming)
        self.reap()
        while len(self.ids):  # more than once only if an object spawns something as it is freed
            self.despawn(self.ids.live[self.ids.live > 0])
            if self.is_held:
                raise RuntimeError("a world cannot be emptied inside a query loop; finish the loop first")
        self.ids.restart(upcoming)
        self.tree.reserve()
        self.forget_despawned()

    # Changes of values, which wait only behind a structural change of the same component

    cdef int overwrite(self, IdList entities, Bundle bundle) except -1:
        """Overwrite components that the entities already have."""
        cdef Py_ssize_t place
        for place in range(entities.count if self.has_plans else 0):
            if plan_of(self, entities.ids[place]):
                return self.add_to(entities, bundle)
        for component in bundle.objects:
            self.require(entities, filed_under(type(component)))
        for record in bundle.records:
            self.require(entities, (<Values>record).layout.kind)
        self.check_objects(bundle, entities, entities.count)
        self.holds += 1
        try:
            self.add_now(entities, bundle)
        finally:
            self.release()
        return 0

    cdef int set_fields(self, IdList entities, Layout layout, dict values) except -1:
        cdef Accessor accessor
        checked = {}
        for name, value in values.items():
            accessor = layout.public_field(name)
            value = checked[name] = accessor.check(value)
            if accessor.is_per_row(value):
                accessor.field.require_rows(value, entities.count)
        if not self.has_plans:
            return self.assign(entities, layout, checked)
        self.edit_in_turn(entities, layout.kind, partial(assign_part, self, layout, checked))
        return 0

    def edit_in_turn(self, IdList entities not None, kind, edit):
        """Call `edit(ids, places)` for the entities: at once, or after the waiting changes of that component.

        `places` says where the ids are among the entities.
        """
        cdef Py_ssize_t place
        cdef int64_t entity
        cdef set awaited = awaited_for(self, kind)
        waits = np.zeros(entities.count, bool)
        for place in range(entities.count):
            entity = entities.ids[place]
            if not self.has_plans or not plan_of(self, entity):
                continue
            if kind not in self.future_of(entity).kinds:
                raise MissingComponentError(
                    f"{self.describe(entity)} will have no {kind.__name__} once the waiting changes are made; "
                    f"add one with world.add(entity, {kind.__name__}(...))"
                )
            if entity in awaited or not self.holds_one(entity, kind):
                waits[place] = True
        now = (~waits).nonzero()[0]
        edit(entities.array()[now], now)
        if len(now) < entities.count:
            change = new_change(EDIT, entities.take(waits.nonzero()[0]))
            change.kinds = (kind,)
            change.edit = edit
            self.submit(change)

    # Waiting

    cdef int submit(self, Change change) except -1:
        change.depth = self.lifecycle.depth
        if change.bundle is not None and (self.holds or self.loops):
            change.bundle.detach()
            for component in change.bundle.objects:
                self.promised.add(id(component))
        self.waiting.append(change)
        return self.settle()

    cdef int plan(self, IdList entities, Signature signature) except -1:
        """Note what a change will do, so that those asked for before it is made are checked against that."""
        cdef Py_ssize_t place
        if self.plan_count < self.ids.end:
            self.plans = grown(self.plans, self.ids.capacity)
            self.plan_at = <int32_t*>cnp.PyArray_DATA(self.plans)
            self.plan_count = self.ids.capacity
        for place in range(entities.count):
            self.plan_at[index_of(entities.ids[place])] = <int32_t>signature.number + 1
        self.has_plans = True
        return 0

    cdef Signature future_of(self, int64_t entity):
        """Return the array components that a live entity will have once nothing is waiting."""
        cdef int32_t plan = plan_of(self, entity)
        return <Signature>self.no_components.family[plan - 1] if plan else self.signature_of(self.table_of(entity))

    cdef list by_future(self, IdList entities):
        """Split live entities by the array components that they will have."""
        if not self.has_plans or entities.count <= 1:
            return self.by_table(entities)
        numbers = np.empty(entities.count, np.intp)
        cdef Py_ssize_t[::1] number_of = numbers
        cdef Py_ssize_t place
        for place in range(entities.count):
            number_of[place] = self.future_of(entities.ids[place]).number
        return [entities.take((numbers == number).nonzero()[0]) for number in np.unique(numbers)]

    cdef int check_objects(self, Bundle bundle, IdList entities, Py_ssize_t count) except -1:
        """Ask the engine's objects whether they can join the entities, which are new ones if None."""
        for component in bundle.objects:
            if isinstance(component, ObjectComponent):
                owners = None if entities is None else entities.array().tolist()
                component._check_free(self, owners, count + (id(component) in self.promised))
        return 0

    cpdef int settle(self) except -1:
        """Make the changes that have waited and, outside a tick, run the handlers."""
        if self.holds or self.loops:
            return 0
        if self.waiting:
            self.apply_waiting()
        if self.handles.crowded:
            self.holds += 1  # an object that is let go may run a game's code
            try:
                self.handles.sweep(self.handles_in_use())
            finally:
                self.release()
        if self.events.has_unhandled and not self.in_tick and not self.events.chain:
            try:
                self.events.dispatch()
            finally:
                self.forget_despawned()
        return 0

    cdef int apply_waiting(self) except -1:
        """Make every change, even after one has failed, and then raise the first error."""
        cdef Lifecycle lifecycle = self.lifecycle
        cdef Change change
        self.holds += 1
        try:
            while self.applied < len(self.waiting) or lifecycle.added:
                change = <Change>self.waiting[self.applied] if self.applied < len(self.waiting) else None
                # `on_add` hears late, so that it sees a whole scene, but before anything can go again.
                if lifecycle.added and (change is None or change.action == REMOVE or change.action == DESPAWN):
                    lifecycle.announce_added()
                    continue
                self.applied += 1
                lifecycle.depth = change.depth + 1
                try:
                    self.apply(change)
                except Exception as error:
                    lifecycle.note_failure(error)
        finally:
            self.holds -= 1
            lifecycle.depth = 0
            failure = lifecycle.failure
            lifecycle.failure = None
        forget_changes(self)
        if failure is not None:
            raise failure
        return 0

    cdef int apply(self, Change change) except -1:
        cdef IdList entities = change.entities
        cdef Lifecycle lifecycle = self.lifecycle
        if change.action == ADD:
            lacking = lifecycle.lacking(entities) if lifecycle.on_add else None
            self.add_now(entities, change.bundle)
            if lacking is not None:
                lifecycle.note_added(lacking)
        elif change.action == REMOVE:
            if lifecycle.on_remove:
                lifecycle.announce_removal(entities, change.kinds)
            self.remove_now(entities, change.kinds)
        elif change.action == DESPAWN:
            entities = self.ids.survivors(entities)
            if lifecycle.on_remove:
                lifecycle.announce_despawn(entities)
            entities = self.tree.branches(entities)
            self.despawn_now(entities)
            if entities.count and (self.in_tick or self.events.chain):
                self.despawned.append(entities)
        else:
            entities = self.ids.survivors(entities)
            change.edit(entities.array(), entities.places)
        return 0

    # The tick

    cdef int forget_despawned(self) except -1:
        """End the time in which despawning those entities again is harmless."""
        if self.despawned or self.despawned_ids:
            self.despawned = []
            self.despawned_ids = set()
        return 0

    cdef void advance_time(self, double dt) noexcept:
        """Compensated addition: sixty ticks of 1/60 come to one second."""
        cdef double step = dt - self.time_error
        cdef double total = self.time + step
        self.time_error = total - self.time - step
        self.time = total

    def finish_system(self):
        """End the query loops that a system left open, and despawn what it deleted at once through esper."""
        self.loops.clear()
        self.reap(doomed_too=False)

    def reap(self, *, doomed_too=True):
        deleted = [each for each in self.objects.take_deleted(doomed_too=doomed_too) if self.ids.is_alive(each)]
        self.despawn(np.array(deleted, np.int64))

    @contextmanager
    def esper_context(self):
        with self.objects:
            try:
                yield
            finally:
                self.reap(doomed_too=not self.in_tick)


cdef inline bint needs_plans(Store store) except -1:
    """Whether another change could be asked for before the next one has been made."""
    return store.holds > 0 or store.has_plans or len(store.loops) > 0 or len(store.lifecycle.on_remove) > 0


cdef inline int32_t plan_of(Store store, int64_t entity) noexcept:
    return store.plan_at[index_of(entity)] if index_of(entity) < store.plan_count else 0


cdef int forget_changes(Store store) except -1:
    """Drop the changes, which have all been made, and what was planned for them."""
    cdef list made = store.waiting
    cdef Change change
    cdef Py_ssize_t place
    if store.has_plans:
        for change in made:
            for place in range(change.entities.count):
                if plan_of(store, change.entities.ids[place]):
                    store.plan_at[index_of(change.entities.ids[place])] = 0
    store.waiting = []
    store.applied = store.indexed = 0
    store.has_plans = False
    if store.awaited or store.promised:
        store.awaited = {}
        store.promised = set()
    return 0


cdef set awaited_for(Store store, kind):
    """Return the entities with a waiting change that gives, takes or edits a component."""
    cdef Change change
    for change in store.waiting[store.indexed:]:
        kinds = change.kinds or ()
        if change.bundle is not None:
            kinds = [(<Values>record).layout.kind for record in change.bundle.records]
        for each in kinds:
            store.awaited.setdefault(each, set()).update(change.entities.array().tolist())
    store.indexed = len(store.waiting)
    return store.awaited.get(kind, set())


def assign_part(Store store not None, Layout layout not None, dict checked, entities, places):
    part = {
        name: value[places] if (<Accessor>layout.by_name[name]).is_per_row(value) else value
        for name, value in checked.items()
    }
    store.assign(id_list(entities), layout, part)


cdef IdList excusing_despawned(Store store, entities):
    """Check ids as usual, but pass those of entities that were despawned in this tick."""
    cdef IdList chosen = id_list(entities), gone
    cdef Py_ssize_t place
    for gone in store.despawned:
        store.despawned_ids.update(gone.array().tolist())
    store.despawned = []
    for place in range(chosen.count):
        if not store.ids.alive(chosen.ids[place]) and chosen.ids[place] not in store.despawned_ids:
            raise store.ids.dead(chosen.ids[place])
    return chosen


cdef Signature without(Store store, int64_t entity, tuple kinds):
    """Return what an entity will have after a removal, unless what stays needs what goes."""
    cdef Signature signature = store.future_of(entity)
    for kind in kinds:
        signature = signature.removing(kind)
    for kind in kinds:
        if kind in signature.needed_by:
            raise still_needed(store, entity, kind, signature.needed_by[kind])
    return signature


cdef int check_objects_keep(Store store, IdList entities, tuple kinds) except -1:
    """Refuse a removal of what one of the engine's objects requires."""
    cdef Py_ssize_t place
    for place in range(entities.count):
        for kind in store.objects_by_entity.get(entities.ids[place], ()):
            if issubclass(kind, ObjectComponent) and not is_among(kind, kinds):
                for needed in kind.requires:
                    if needed in kinds:
                        raise still_needed(store, entities.ids[place], needed, kind)
    return 0


cdef object still_needed(Store store, int64_t entity, needed, kind):
    return ValueError(
        f"{store.describe(entity)} needs its {needed.__name__} for its {kind.__name__}; remove both in one call"
    )
