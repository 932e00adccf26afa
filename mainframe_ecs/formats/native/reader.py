"""Scenes and resources from their files."""

from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.content_scale import ContentScale
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import REQUIRED
from mainframe_ecs.components.schema.resource import Resource
from mainframe_ecs.components.sound.sound import SUFFIXES, Sound
from mainframe_ecs.components.storage.bundle import sort_components
from mainframe_ecs.components.storage.component import Component, check_compatible
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.definitions import Definitions, name_of
from mainframe_ecs.formats.native.node_types import BARE_TYPE, COMMON, FORMAT, PARTS, TYPES, child_path, entity_name
from mainframe_ecs.formats.native.objects import OBJECTS
from mainframe_ecs.formats.native.props import Props, defaults_of, pascal, present
from mainframe_ecs.formats.native.records import keyed_fields, read_record
from mainframe_ecs.formats.native.resources import ENVELOPE, READERS, TEXTURE_OPTIONS
from mainframe_ecs.formats.native.values_in import Library, ValueReader, generator
from mainframe_ecs.formats.native.values_out import uid_for, unknown_of
from mainframe_ecs.formats.reading import LIMITS, Reading, linked_file
from mainframe_ecs.state.copying import Foreign
from mainframe_ecs.state.scene import NodeDetails, Scene, details_of, node_with
from mainframe_ecs.state.snapshots import VIEWPORT_SETTINGS, WorldState
from mainframe_ecs.systems.animation.tweens import tween_rows

_KINDS = {name: kind for kind, name in TYPES.items()}


def read_native(document: Node, reading: Reading, definitions: Definitions) -> Any:
    library = Library(reading, definitions, READERS, _read_external)
    with reading.inside(document.path, document):
        return _SceneReader(document, library).scene() if document["nodes"] else _read_resource(document, library)


def _envelope(document: Node, *known: str) -> Props:
    if (version := document["format"].integer()) != FORMAT:
        cure = "upgrade mainframe-ecs" if version > FORMAT else "give a file that mf.save wrote"
        raise document["format"].error(f"it is in format {version}, and this version reads format {FORMAT}; {cure}")
    envelope = Props(document)
    for key in ("format", "resources", *known):
        envelope[key]
    return envelope


def _read_resource(document: Node, library: Library) -> Any:
    envelope = _envelope(document, "type", "props")
    file = ValueReader(document, library)
    props = Props(document["props"])
    with document["props"].blamed():
        resource = document["type"].choice(READERS)(props, file)
    file.keep(envelope, ENVELOPE, file.keep(props, document["type"].value, resource))
    file.finish()
    if isinstance(resource, Resource):
        resource._filed(document.path)
    return resource


def _read_external(entry: Node, file: ValueReader) -> Any:
    link = entry["path"]
    library = file.library
    path = linked_file(link, link.path.absolute().parents)
    suffix = path.suffix.lower()
    key = path.resolve()
    if suffix in (".ttf", ".otf", ".mres", *SUFFIXES):
        if key not in library.files:
            with library.reading.inside(path, link):
                library.files[key] = (
                    _read_resource(Node.of_json(path), library)
                    if suffix == ".mres"
                    else (Sound.load if suffix in SUFFIXES else Font)(path)
                )
        resource = library.files[key]
    else:
        resource = library.reading.texture(link, path, **Props(entry["props"]).settings(TEXTURE_OPTIONS))
    unknown_of(resource)["ref"] = entry["ref"].string("")
    return resource


class _SceneReader:
    """It makes every node, then every object, and only then fills them, since any may refer to any other."""

    def __init__(self, document: Node, library: Library) -> None:
        self._document = document
        self._envelope = _envelope(document, "nodes", "world", "classes", "uid")
        self._file = ValueReader(document, library)
        self._kept: dict[Scene, dict[str, Any]] = {}

    def scene(self) -> Scene:
        entries = [Props(each) for each in self._document["nodes"].items()]
        if not entries:
            raise self._document["nodes"].refusal("at least a root")
        nodes = [self._node(each) for each in entries]
        for step in (self._add_engine_objects, self._add_blanks, self._add_components):
            for node, entry in zip(nodes, entries, strict=True):
                with entry.node.blamed():
                    step(node, entry)
        root = nodes[0]
        file = self._file
        root._state = self._state(self._document["world"]) if self._document["world"] else None
        file.finish()
        uid = self._document["uid"].string("")
        rest = file.rest(self._envelope) | present(
            uid=uid != uid_for("scn", root.name) and uid, classes=file.unknown_homes()
        )
        self._kept[root][ENVELOPE] = rest
        file.finish()
        for node, kept in self._kept.items():
            if data := present(**kept):
                file.reading.spend("nodes", details_of(node).count - 1, self._document)  # each row gets an object
                node.components.append(Foreign(data))
        return root

    def _node(self, entry: Props) -> Scene:
        nodes = self._file.nodes
        step = entry["name"].string()
        parent = entry["parent"]
        node = node_with(NodeDetails(count=entry["count"].integer(1, 1)), entity_name(step))
        self._file.reading.spend("entities", details_of(node).count, entry.node)
        if bool(parent) != bool(nodes):
            raise parent.refusal("every node but the first a parent, such as '.'")
        path = child_path(parent.string(), step) if parent else "."
        if parent and (parent.value not in nodes or details_of(nodes[parent.value]).count > 1):
            raise parent.error(f"there is no single node {parent.value!r} above it; list parents before children")
        if path in nodes:
            raise entry.node.error(f"there is already a node {path!r}; rename one")
        if parent:
            nodes[parent.value].children.append(node)
        if ids := entry["id"]:
            details_of(node).ids = _ids(
                ids["rows"] if details_of(node).count > 1 else ids.holding([ids.value]), details_of(node).count
            )
        nodes[path] = node
        self._kept[node] = {"fields": {}, "parts": {}, "components": {}}
        return node

    def _add_engine_objects(self, node: Scene, entry: Props) -> None:
        kind = _KINDS.get(entry["type"].string(BARE_TYPE))
        self._kept[node]["props"] = props = Props(entry["props"])
        if kind in OBJECTS:
            self._own(node, kind, OBJECTS[kind][1](props, self._file), entry)
        for name, fields in entry["parts"].entries().items():
            if (kind := PARTS.get(name)) in OBJECTS:
                self._own(node, kind, OBJECTS[kind][1](own := Props(fields), self._file), entry)
                self._kept[node]["fields"] |= present(**{f"parts/{name}": self._file.rest(own)})

    def _add_blanks(self, node: Scene, entry: Props) -> None:
        for name, fields in entry["components"].entries().items():
            kind = self._file.kind(name, fields)
            if kind is not None and not issubclass(kind, Component) and not _is_shared(fields):
                self._own(node, kind, self._file.blank(kind, fields), entry, name)

    def _own(self, node: Scene, kind: Any, component: object, entry: Props, name: str | None = None) -> None:
        if details_of(node).count > 1:
            raise entry.node.error(f"a batch cannot have a {kind.__name__}; give each of its entities a node")
        node.components.append(component)
        self._file.objects[node, name or name_of(kind)] = component

    def _add_components(self, node: Scene, entry: Props) -> None:
        file = self._file
        kept = self._kept[node]
        self._add_props(node, entry["type"].string(BARE_TYPE), kept["props"])
        kept["props"] = file.rest(kept["props"])
        for group in ("parts", "components"):
            for name, fields in entry[group].entries().items():
                kind = PARTS.get(name) if group == "parts" else file.kind(name, fields)
                if kind is None:
                    kept[group][name] = file.raw(fields)
                elif issubclass(kind, Component):
                    node.components.append(read_record(kind, own := Props(fields), details_of(node).count, file))
                    kept["fields"] |= present(**{f"{group}/{name}": file.rest(own)})
                elif group == "components" and _is_shared(fields):
                    node.components.append(file.value(fields))
                elif group == "components":
                    file.fill(file.objects[node, name], fields)
        kept["keys"] = file.rest(entry)
        check_compatible(sort_components(node.components)[2])

    def _add_props(self, node: Scene, type_name: str, props: Props) -> None:
        file = self._file
        main = _KINDS.get(type_name)
        is_known = main is not None or type_name == BARE_TYPE
        if main is not None and issubclass(main, Component):
            needed = [key for key, spec in keyed_fields(main).items() if spec.default is REQUIRED]
            if is_known := all(props.node[key] for key in needed):  # a sprite may be waiting for its texture
                node.components.append(read_record(main, props, details_of(node).count, file))
        if not is_known:
            self._kept[node]["type"] = type_name
            file.reading.omissions.add(f"a node of type {type_name}, which is kept for saving but does nothing")
        for kind in COMMON:
            if props.has_any(keyed_fields(kind)) and (is_known or self._fits(kind, props, details_of(node).count)):
                node.components.append(read_record(kind, props, details_of(node).count, file))

    def _fits(self, kind: type[Component], props: Props, count: int) -> bool:
        """An unknown type's Position may be another kind of thing."""
        try:
            read_record(kind, Props(props.node), count, self._file)
        except FormatError:
            return False
        return True

    def _state(self, world: Node) -> WorldState:
        viewport = Viewport(Store())
        given = Props(world["Viewport"])
        with world.blamed():
            viewport.content_scale = ContentScale(**Props(given["ContentScale"]).settings(defaults_of(ContentScale)))
            for name, value in given.settings({n: getattr(viewport, n) for n in VIEWPORT_SETTINGS[1:]}).items():
                setattr(viewport, name, value)
            return WorldState(
                tick=world["Tick"].integer(high=2**63),
                tick_rate=checks.positive(world["TickRate"].number(), "TickRate"),
                time=world["Time"].number(),
                time_error=world["TimeError"].number(0),
                gravity=world["Gravity"].point(),
                pixels_per_metre=checks.number(world["PixelsPerMetre"].value, "PixelsPerMetre", 0.01, 1e4),
                rng=generator(world["Rng"]).bit_generator.state,
                viewport={name: getattr(viewport, name) for name in VIEWPORT_SETTINGS},
                resources={name: self._file.value(each) for name, each in world["Resources"].entries().items()},
                left_out=tuple(each.string() for each in world["LeftOut"].items()),
                tweens=[_tweens(each) for each in world["Tweens"].items()],
                order=_ids(world["Order"]["rows"]),
                free=_ids(world["Free"]["rows"]),
                overlaps=_ids(world["Overlaps"]["rows"]).reshape(-1, 2),
            )


def _tweens(node: Node) -> tuple[str, str, Array]:
    ends = checks.numbers(node["End"]["rows"].sequence(), "End")
    rows = tween_rows(len(ends), ends.shape[1:])
    for name in rows.dtype.names or ():
        rows[name] = checks.numbers(node[pascal(name)]["rows"].sequence(), pascal(name))
    for ease in set(rows["ease"].tolist()):
        checks.choice(ease, "Ease", Ease)
    return node["Component"].string(), node["Field"].string(), rows


def _is_shared(fields: Node) -> bool:
    return fields.mapping().keys() == {"of", "component"} and isinstance(fields["of"].value, dict)


def _ids(rows: Node, count: int | None = None) -> Array:
    with rows.blamed():
        ids = checks.numbers(rows.sequence(), "it", "i").astype(np.int64)
    if ids.ndim != 1 or count not in (None, len(ids)) or ((ids < 1) | ((ids - 1) & INDEX >= LIMITS["entities"])).any():
        raise rows.refusal("an id for each entity")
    return ids
