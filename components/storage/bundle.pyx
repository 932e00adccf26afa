"""Sets of components: a bundle has the values given to one call, and a signature has the classes that an entity has."""

import warnings

from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.storage.component import Component, ObjectComponent, check_compatible, with_required
from mainframe_ecs.components.storage.esper_bridge import filed_under

cimport cython
from cpython.object cimport PyObject_TypeCheck, PyTypeObject

from mainframe_ecs.components.schema.values cimport Accessor, Layout, Values

cdef type component_class = Component


cpdef Bundle bundle_of(components, Py_ssize_t count):
    """Sort the components for `count` entities by kind, and check them before anything changes."""
    cdef Bundle bundle = Bundle.__new__(Bundle)
    for component in components:
        bundle.take(component)
    for record in bundle.records:
        (<Values>record).require_rows(count)
        if needs_validation(<Values>record):
            (<Values>record).layout.validate(record)
    return bundle


def sort_components(components):
    """Return the array components by class, the objects by class, and all the array components that they come to."""
    cdef Bundle bundle = Bundle.__new__(Bundle)
    for component in components:
        bundle.take(component)
    arrays = {(<Values>record).layout.kind: record for record in bundle.records}
    objects = {filed_under(type(each)): each for each in bundle.objects}
    return arrays, objects, with_required([*arrays, *bundle.brought])


@cython.final
@cython.freelist(4)
cdef class Bundle:
    def __cinit__(self):
        self.records = []
        self.objects = []
        self.brought = ()

    cdef int take(self, component) except -1:
        cdef Values record
        if PyObject_TypeCheck(component, <PyTypeObject*>component_class):
            record = (<Values>component).plain()
            if self.find(record.layout) is not None:
                raise given_twice(record.layout.kind)
            self.records.append(record)
            return 0
        require_object(component)
        kind = filed_under(type(component))
        for other in self.objects:
            if filed_under(type(other)) is kind:
                raise given_twice(kind)
        self.objects.append(component)
        if isinstance(component, ObjectComponent):
            self.brought += tuple(component.requires)
        return 0

    cdef Values find(self, Layout layout):
        for record in self.records:
            if (<Values>record).layout is layout:
                return <Values>record
        return None

    cdef Values default_for(self, Layout layout):
        """Return the values of a component that was not given, but brought along."""
        if self.stand_ins is not None and layout.kind in self.stand_ins:
            return <Values>self.stand_ins[layout.kind]
        return layout.holding(layout.defaults)

    cdef int detach(self) except -1:
        """Keep the values as they are now, for a change that has to wait."""
        self.records = [(<Values>record).detached() for record in self.records]
        return 0

    def remap(self, copy, renumber):
        """Replace each object in a field with `copy(object)`, and each value of an id field with `renumber(ids)`."""
        cdef Values record
        self.records = [remap_in(record.layout.holding(record.values[:]), copy, renumber) for record in self.records]

    def merge(self, Bundle other not None):
        """Take another bundle's components, in place of any of the same types."""
        kinds = [filed_under(type(each)) for each in other.objects]
        self.records = [each for each in self.records if other.find((<Values>each).layout) is None] + other.records
        self.objects[:] = [each for each in self.objects if filed_under(type(each)) not in kinds] + other.objects
        self.brought += other.brought


def remapped(Values record not None, copy, renumber):
    """Return a record that shares no array with another, and is otherwise as `Bundle.remap` would make it."""
    return remap_in(record.plain().detached(), copy, renumber)


cdef Values remap_in(Values record, copy, renumber):
    cdef Accessor accessor
    for accessor in record.layout.accessors:
        value = record.values[accessor.number]
        if value is accessor.default:
            continue
        if accessor.is_entity:
            record.values[accessor.number] = renumber(value)
        elif accessor.holds is not None:
            record.values[accessor.number] = copy(value)
    return record


cdef bint needs_validation(Values record) except -1:
    if record.layout.validate is None:
        return False
    for accessor in record.layout.validated:
        if record.values[(<Accessor>accessor).number] is not (<Accessor>accessor).default:
            return True
    return not record.layout.validated


cdef object given_twice(kind):
    return ValueError(f"{kind.__name__} is given twice; an entity has one component of each type")


cdef int require_object(component) except -1:
    kind = type(component)
    if isinstance(component, type):
        raise TypeError(f"{component.__name__} is a class; give an instance, {component.__name__}(...)")
    if isinstance(component, Record) or (kind.__module__ in ("builtins", "numpy") and kind is not object):
        raise TypeError(
            f"{checks.show(component)} is not a component; give instances such as Position((0, 0)), "
            "each as its own argument"
        )
    if (advice := getattr(kind, "_if_spawned", None)) is not None:
        warnings.warn(f"{component!r} is being stored as a component; {advice}")
    return 0


@cython.final
cdef class Signature:
    """A set of array components. It remembers where adding or removing one leads, so a change costs a look-up."""

    def __cinit__(self, frozenset kinds=frozenset(), Signature relative=None):
        self.kinds = kinds
        self.family = [] if relative is None else relative.family
        self.known = {} if relative is None else relative.known
        self.with_kind = {}
        self.without_kind = {}
        ordered = sorted(kinds, key=lambda kind: kind.__name__)
        self.needed_by = {needed: kind for kind in ordered for needed in kind.requires}
        self.constructed = tuple([
            kind for kind in ordered if (<Layout>kind._layout).required or kind.__init__ is not Values.__init__
        ])
        self.number = len(self.family)
        self.family.append(self)
        self.known[kinds] = self

    cdef Signature of(self, frozenset kinds):
        found = self.known.get(kinds)
        return Signature(kinds, self) if found is None else <Signature>found

    cdef Signature adding(self, kind):
        """Return the signature with one more component, and all that it requires."""
        found = self.with_kind.get(kind)
        if found is None:
            found = self.with_kind[kind] = self.of(self.kinds | with_required([kind]))
        return <Signature>found

    cdef Signature removing(self, kind):
        found = self.without_kind.get(kind)
        if found is None:
            found = self.without_kind[kind] = self.of(self.kinds - {kind})
        return <Signature>found

    cpdef Signature joined(self, Bundle bundle):
        """Return the signature that adding a bundle leads to, if an entity can have that."""
        cdef Signature result = self
        for record in bundle.records:
            result = result.adding((<Values>record).layout.kind)
        for kind in bundle.brought:
            result = result.adding(kind)
        if not result.is_possible:
            check_compatible(result.kinds)
            result.is_possible = True
        for kind in result.constructed:
            if bundle.find(<Layout>kind._layout) is None and kind not in self.kinds:
                bundle.stand_ins = bundle.stand_ins or {}
                if kind not in bundle.stand_ins:
                    bundle.stand_ins[kind] = (<Values?>kind()).plain()
        return result
