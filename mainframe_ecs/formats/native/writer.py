"""Scenes and resources to the bytes of their files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.content_scale import ContentScale
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.storage.bundle import sort_components
from mainframe_ecs.components.storage.component import Component, Kinds, with_required
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.formats.files import MAX_FILE_BYTES
from mainframe_ecs.formats.native.definitions import home_of, name_of
from mainframe_ecs.formats.native.layout import OneLine, laid_out
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, FORMAT, TYPES, child_path, path_names, type_of
from mainframe_ecs.formats.native.objects import OBJECTS
from mainframe_ecs.formats.native.props import changed, defaults_of, pascal, present, spelt
from mainframe_ecs.formats.native.records import keyed_fields, write_record
from mainframe_ecs.formats.native.resources import CODECS, ENVELOPE, WRITERS, uid_of
from mainframe_ecs.formats.native.values_out import ValueWriter, uid_for, unknown_of
from mainframe_ecs.formats.reading import LIMITS, Omissions
from mainframe_ecs.state.copying import Foreign, is_data_class, is_engine_class
from mainframe_ecs.state.scene import Scene, component_of, details_of, walk
from mainframe_ecs.state.snapshots import WorldState


def resource_bytes(resource: object, path: Path) -> bytes:
    out = ValueWriter(path.absolute().parent, WRITERS)
    codec = CODECS[type(resource)]
    props = out.entry(codec.name, codec.write(resource, out), resource).get("props", {})
    rest = out.raw(unknown_of(resource).get(ENVELOPE, {}))
    head = {"format": FORMAT, "uid": uid_of(resource), "type": codec.name}
    return laid_out(head | {"resources": out.table, "props": props} | rest)


def scene_bytes(scene: Scene, path: Path, omissions: Omissions) -> bytes:
    out = ValueWriter(path.absolute().parent, WRITERS)
    places = _places(scene)
    out.in_full = scene._state is not None
    out.omissions = omissions
    out.paths = {details_of(node).number: place for node, place, _ in places}
    for node, place, _ in reversed(places):
        for kind, each in sort_components(node.components)[1].items():
            out.owners[id(each)] = OneLine(of={"node": place}, component=name_of(kind))
    nodes = [head | _node(node, place, out) for node, place, head in places]
    state = {"world": _state(scene._state, out)} if scene._state else {}
    kept = component_of(scene, Foreign)
    rest = out.raw(kept.data.get(ENVELOPE, {})) if kept else {}
    homes = rest.pop("classes", {}) | {name: home_of(kind) for name, kind in out.classes.items()}
    head = {"format": FORMAT, "uid": uid_for("scn", scene.name)} | present(classes=dict(sorted(homes.items())))
    data = laid_out(head | {"resources": out.table, "nodes": nodes} | state | rest)
    _check_readable([node for node, *_ in places], len(data))
    return data


def _places(scene: Scene) -> list[tuple[Scene, str, dict[str, str]]]:
    """Each node with its path, and its name and parent as the file has them."""
    places = []
    steps = {scene: path_names([scene.name])[0]}
    paths = dict[Scene, str]()
    for node, parent in walk(scene):
        if node in paths:
            raise ValueError(f"{node} is in the scene twice; instantiate the scene, and save the world")
        steps |= zip(node.children, path_names([child.name for child in node.children]), strict=True)
        paths[node] = "." if parent is None else child_path(paths[parent], steps[node])
        places.append((node, paths[node], {"name": steps[node]} | ({"parent": paths[parent]} if parent else {})))
    return places


def _node(node: Scene, place: str, out: ValueWriter) -> dict[str, Any]:
    arrays, objects, kinds = sort_components(node.components)
    kept = out.raw({k: v for k, v in getattr(objects.pop(Foreign, None), "data", {}).items() if k != ENVELOPE})
    written: dict[type, dict[str, Any]] = {}
    given: dict[type, Any] = {kind: arrays[kind] if kind in arrays else kind() for kind in kinds} | objects
    for kind in sorted(given, key=name_of):
        with _about(f"the {kind.__name__} of {place!r}"):
            written[kind] = _component(kind, given[kind], out)
    main = None if "type" in kept else type_of(written)
    implied: Kinds = frozenset().union(*(with_required(kind.requires) for kind in written if _is_ours(kind)))  # type: ignore[attr-defined]
    props = dict(written.pop(main)) if main and main not in COMMON else {}
    for kind in filter(written.__contains__, COMMON):
        key, spec = next(iter(keyed_fields(kind).items()))  # its first key shows that it is there
        props |= written.pop(kind) or ({} if kind in implied or kind is main else {key: spelt(spec.default)})
    groups: dict[str, dict[str, Any]] = {"parts": {}, "components": {}}
    for kind, fields in written.items():
        name = kind.__name__ if _is_ours(kind) else out.class_name(kind)
        group = "parts" if _is_ours(kind) else "components"
        groups[group][name] = (
            fields if isinstance(fields, OneLine) else fields | kept.get("fields", {}).get(f"{group}/{name}", {})
        )
    entry: dict[str, Any] = {"type": kept.get("type") or (TYPES[main] if main else BARE_TYPE)}
    entry |= {"count": details_of(node).count} if details_of(node).count > 1 else {}
    if (ids := details_of(node).ids) is not None:
        entry["id"] = OneLine(rows=ids.tolist()) if len(ids) > 1 else ids.item(0)
    entry |= present(props=props | kept.get("props", {}))
    entry |= present(**{group: dict(sorted((kept.get(group, {}) | own).items())) for group, own in groups.items()})
    return entry | dict(kept.get("keys", {}))


def _is_ours(kind: type) -> bool:
    return kind in OBJECTS or (issubclass(kind, Component) and is_engine_class(kind))


def _component(kind: type, component: Any, out: ValueWriter) -> dict[str, Any]:
    if isinstance(component, Component):
        return write_record(component, out)
    if kind in OBJECTS:
        if type(component) is not kind:
            out.omissions.add(f"what {type(component).__name__} adds to {kind.__name__}")
        return OBJECTS[kind][0](component, out)
    if not is_data_class(kind):
        raise TypeError("it is not plain data; make it a dataclass, or take it off before saving")
    if id(component) in out.written:
        return out.owners[id(component)]
    out.written.add(id(component))
    return out.fields(component)


def _state(state: WorldState, out: ValueWriter) -> dict[str, Any]:
    viewport = {pascal(name): spelt(value) for name, value in state.viewport.items()}
    viewport["ContentScale"] = changed(state.viewport["content_scale"], defaults_of(ContentScale))
    resources = {}
    for name, resource in sorted(state.resources.items()):
        with _about(f"the resource {name}, which snapshot(without={name}) would leave out,"):
            resources[name] = out.value(resource)
    numbers = ("tick", "tick_rate", "time", "time_error", "gravity", "pixels_per_metre")
    return (
        {pascal(name): spelt(getattr(state, name)) for name in numbers}
        | {"Rng": OneLine(state.rng), "Viewport": viewport, "Resources": resources}
        | present(LeftOut=list(state.left_out), Tweens=[_tweens(*each) for each in state.tweens])
        | {pascal(name): OneLine(rows=getattr(state, name).ravel().tolist()) for name in ("order", "free", "overlaps")}
    )


def _tweens(kind: str, field: str, rows: Array) -> dict[str, Any]:
    columns = {pascal(name): OneLine(rows=rows[name].tolist()) for name in rows.dtype.names or ()}
    return {"Component": kind, "Field": field} | columns


@contextmanager
def _about(what: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise type(error)(f"{what} cannot be saved: {error}") from None


def _check_readable(nodes: list[Scene], size: int) -> None:
    pools = [layer._pool for node in nodes if (layer := component_of(node, TileMapLayer))]
    for what, count, limit in (
        ("bytes", size, MAX_FILE_BYTES),
        ("cells", sum(pool.count * pool.edge**2 for pool in pools), LIMITS["cells"]),
        ("entities", sum(details_of(node).count for node in nodes), LIMITS["entities"]),
    ):
        if count > limit:
            raise ValueError(
                f"the scene comes to {count} {what}, and only {limit} could be read back; save it in parts"
            )
