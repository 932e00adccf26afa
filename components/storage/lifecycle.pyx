"""The handlers that hear of components as they come and go. The store calls them while it holds other changes back."""

from contextlib import contextmanager

from mainframe_ecs.components.storage.esper_bridge import filed_under

cimport cython

from mainframe_ecs.components.storage.ids cimport IdList, id_list, index_of
from mainframe_ecs.components.storage.tables cimport Tables

cdef int MAX_CHAIN = 1000  # handlers that set each other off


@cython.final
cdef class Lifecycle:
    def __cinit__(self, Tables store not None):
        self.store = store
        self.on_add = {}
        self.on_remove = {}
        self.added = []

    @contextmanager
    def muted(self):
        handlers = self.on_add, self.on_remove
        self.on_add = {}
        self.on_remove = {}
        try:
            yield
        finally:
            self.on_add, self.on_remove = handlers

    cdef list lacking(self, IdList entities):
        """Return each watched component with those of the entities that do not have it yet."""
        return [(kind, self.store.having(entities, kind, False)) for kind in self.on_add]

    cdef int note_added(self, list lacking) except -1:
        """Take what `lacking` returned before a change, and remember who has gained something."""
        cdef IdList newcomers
        for kind, entities in lacking:
            newcomers = self.store.having(entities, kind, True)
            if newcomers.count:
                self.added.append((kind, newcomers, self.depth))
        return 0

    cdef int announce_added(self) except -1:
        cdef list added = self.added
        self.added = []
        for kind, entities, self.depth in added:
            self.announce(self.on_add, kind, entities)
        return 0

    cdef int announce_removal(self, IdList entities, tuple kinds) except -1:
        """`kinds` is None if they lose everything."""
        for kind in list(self.on_remove):
            if kinds is None or is_among(kind, kinds):
                self.announce(self.on_remove, kind, entities)
        return 0

    cdef int announce_despawn(self, IdList entities) except -1:
        """Tell of parents before their children, so that a handler can save a child by giving it another parent."""
        cdef IdList doomed = self.store.tree.branches(entities)
        if not any([self.store.having(doomed, kind, True).count for kind in self.on_remove]):
            return 0
        cdef set told = set()
        cdef list generation = entities.distinct().array().tolist()
        while generation:
            told.update(generation)
            self.announce_removal(id_list(generation), None)
            generation = [each for each in children_of(self.store, generation) if each not in told]
            if not generation:  # a handler may have put something under an entity that was passed earlier
                generation = [each for each in self.store.tree.branches(entities).array().tolist() if each not in told]
        return 0

    cdef int announce(self, dict handlers, kind, IdList entities) except -1:
        """Call the handlers for those of the entities that have a component. One that fails stops no other."""
        cdef IdList holders = self.store.having(entities, kind, True)
        if holders.count and self.depth > MAX_CHAIN:
            return self.note_failure(
                RecursionError(f"handlers keep adding or removing {kind.__name__}; give that chain an end")
            )
        for handler in handlers.get(kind, ()) if holders.count else ():
            try:
                handler(holders.array())
            except Exception as error:
                error.add_note(f"Raised in the handler {getattr(handler, '__name__', handler)!r} of {kind.__name__}.")
                self.note_failure(error)
        return 0

    cdef int note_failure(self, error) except -1:
        """Keep the first error, for the store to raise once every waiting change has been made."""
        if self.failure is None:
            self.failure = error
        elif len(getattr(self.failure, "__notes__", ())) < 8:
            self.failure.add_note(f"A later change failed too: {error!r}")
        return 0


cdef list children_of(Tables store, list entities):
    cdef list found = []
    cdef Py_ssize_t child
    for entity in entities:
        child = store.tree.first_child_at[index_of(entity)]
        while child:
            found.append(store.ids.id_at[child])
            child = store.tree.next_at[child]
    return found


cdef bint is_among(kind, tuple kinds) except -1:
    """A subclass of one of the engine's objects counts as that class."""
    return filed_under(kind) in [filed_under(each) for each in kinds]
