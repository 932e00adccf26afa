"""Writing one node's components."""

from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from mainframe_ecs.components.schema.record import Record, layout_of
from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.storage.bundle import sort_components
from mainframe_ecs.components.storage.component import Component, ObjectComponent, with_required
from mainframe_ecs.components.storage.esper_bridge import filed_under
from mainframe_ecs.formats.native.definitions import is_engine_component, name_of, part_name
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, TYPES, type_of
from mainframe_ecs.formats.native.objects import write_object
from mainframe_ecs.formats.native.props import as_json
from mainframe_ecs.formats.native.records import keyed_fields, write_record
from mainframe_ecs.formats.native.resources import ENVELOPE
from mainframe_ecs.formats.native.values_out import ValueWriter, about
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.scene import Scene


class _Plan(NamedTuple):
    """How the nodes that have one set of components are laid out."""

    kinds: list[type]  # in the order in which they are written
    main: type | None
    common: list[tuple[type, dict[str, Any]]]  # each with the key that shows that it is there, if it needs one
    parts: list[type]
    components: list[type]


class _Kinds(NamedTuple):
    """What follows from the types of a node's components, in their order."""

    known: frozenset[type]  # with those that they bring along
    arrays: frozenset[type]
    places: dict[type, int]  # in the node's list
    kept: int | None  # the place of what no class took
    plan: _Plan

    @classmethod
    def of(cls, node: Scene) -> "_Kinds":
        _, objects, arrays = sort_components(node.components)
        kinds = [
            layout_of(kind).kind if issubclass(kind, Component) else filed_under(kind)
            for kind in map(type, node.components)
        ]
        places = {kind: place for place, kind in enumerate(kinds)}
        known = frozenset({*arrays, *objects} - {Foreign})
        return cls(known, arrays, places, places.get(Foreign), _plan(known, False))


def components_by_kind(node: Scene) -> dict[type, Any]:
    """Return a node's components, with those that they bring along at their defaults."""
    arrays, objects, kinds = sort_components(node.components)
    given: dict[type, Any] = arrays
    if len(kinds) > len(arrays):
        given |= {kind: kind() for kind in kinds if kind not in arrays}
    return given | objects if objects else given


def kept_data(given: dict[type, Any], out: ValueWriter) -> dict[str, Any]:
    """Take what was kept from a file out of a node's components, and return it as it is to be written."""
    kept = given.pop(Foreign, None)
    return out.raw({key: each for key, each in kept.data.items() if key != ENVELOPE}) if kept else {}


def write_node(node: Scene, path: str, entry: dict[str, Any], identity: dict[str, Any], out: ValueWriter) -> None:
    """Add a node's type, its `identity` and its components to its entry."""
    components = node.components
    types = tuple(map(type, components))
    if types not in out.kinds_of_nodes:
        out.kinds_of_nodes[types] = _Kinds.of(node)
    kinds = out.kinds_of_nodes[types]
    kept = kept_data({Foreign: components[kinds.kept]}, out) if kinds.kept is not None else {}
    plan = _plan(kinds.known, True) if "type" in kept else kinds.plan
    written: dict[type, dict[str, Any]] = {}
    for kind in plan.kinds:
        try:
            if (place := kinds.places.get(kind)) is None:
                written[kind] = write_record(kind(), out) if kind in plan.components else {}
            elif kind in kinds.arrays:
                written[kind] = write_record(components[place], out)
            else:
                written[kind] = write_component(kind, components[place], out)
        except Exception:
            with about(f"the {kind.__name__} of {path!r}"):
                raise
    props = written[plan.main] if plan.main and plan.main not in COMMON else {}
    for kind, sign in plan.common:
        props |= written[kind] or sign
    parts = {part_name(kind): written[kind] for kind in plan.parts}
    game_components = {out.class_name(kind): written[kind] for kind in plan.components}
    entry["type"] = kept.get("type") or (TYPES[plan.main] if plan.main else BARE_TYPE)
    entry |= identity
    if kept:
        props |= kept.get("props", {})
        parts = _with_kept("parts", parts, kept)
        game_components = _with_kept("components", game_components, kept)
    for key, own in (("props", props), ("parts", parts), ("components", game_components)):
        if own:
            entry[key] = own
    entry |= kept.get("keys", ())


def write_component(
    kind: type, component: Any, out: ValueWriter, keys: Collection[str] | None = None
) -> dict[str, Any]:
    """With `keys`, only those fields are written, and those even at their defaults."""
    if isinstance(component, Record):
        return write_record(component, out, keys)
    if isinstance(component, ObjectComponent):
        return write_object(component, out, keys)
    if schema_of(kind).nature is not Nature.OBJECT or schema_of(kind).is_engine_value:
        return OneLine(value=out.value(component, as_component=True))
    if keys is None and not out.claim(component):
        return out.owners[id(component)]
    return out.fields(component, keys)


def _with_kept(group: str, written: dict[str, Any], kept: dict[str, Any]) -> dict[str, Any]:
    """Add the components that had no class, and the fields that their classes did not take."""
    for name, fields in written.items():
        if not isinstance(fields, OneLine):
            fields |= kept.get("fields", {}).get(f"{group}/{name}", {})
    return dict(sorted((kept.get(group, {}) | written).items()))


@cache
def _plan(kinds: frozenset[type], has_kept_type: bool) -> _Plan:
    ordered = sorted(kinds, key=name_of)
    main = None if has_kept_type else type_of(kinds)
    requirements = [kind.requires for kind in ordered if is_engine_component(kind)]  # type: ignore[attr-defined]
    implied = frozenset().union(*map(with_required, requirements))
    common: list[tuple[type, dict[str, Any]]] = []
    for each in filter(kinds.__contains__, COMMON):
        key, spec = next(iter(keyed_fields(each).items()))
        common.append((each, {} if each in implied or each is main else {key: as_json(spec.default)}))
    rest = [kind for kind in ordered if kind is not main and kind not in COMMON]
    parts = [kind for kind in rest if is_engine_component(kind)]
    return _Plan(ordered, main, common, parts, [kind for kind in rest if kind not in parts])
