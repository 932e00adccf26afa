"""Scenes and resources from their files."""

from pathlib import Path
from typing import Any

from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.schema.origins import Reloadable, tracing
from mainframe_ecs.components.schema.resource import Resource, note_file
from mainframe_ecs.components.sound.sound import SUFFIXES, Sound
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.components_in import ComponentsReader
from mainframe_ecs.formats.native.definitions import Definitions
from mainframe_ecs.formats.native.descriptions import edition_of
from mainframe_ecs.formats.native.instances_in import InstanceReader
from mainframe_ecs.formats.native.lost_animations import without_lost_animations
from mainframe_ecs.formats.native.node_types import FORMAT, LINKED_FORMAT, child_path, entity_name
from mainframe_ecs.formats.native.objects import read_loose_object
from mainframe_ecs.formats.native.plain_nodes import PlainNodes, Plan
from mainframe_ecs.formats.native.props import Props, present
from mainframe_ecs.formats.native.resources import ENVELOPE, READERS, TEXTURE_OPTIONS
from mainframe_ecs.formats.native.sharing import share_resources
from mainframe_ecs.formats.native.values_in import Library, ValueReader
from mainframe_ecs.formats.native.values_out import uid_for, unknown_of
from mainframe_ecs.formats.native.world_state import checked_id, checked_ids, read_state
from mainframe_ecs.formats.reading import Reading, linked_path
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.prefabs import instance_of
from mainframe_ecs.state.scene import NodeDetails, Prefab, Scene, component_of, details_of, node_with


def read_native(document: Node, reading: Reading, definitions: Definitions) -> Any:
    library = Library(
        reading, definitions, READERS | {"Part": read_loose_object, "Scene": _read_inner_scene}, _read_external
    )
    with reading.inside(document.path, document):
        if not document["nodes"]:
            return _read_resource(document, library)
        scene = _SceneReader(document, library).scene()
    if details_of(scene).snapshot is not None:
        return scene
    # The game gets a copy that it may edit, since overrides are measured from the file as it is.
    root = instance_of(Prefab(document.path.resolve(), scene, library.editions)).root
    details_of(root).unlinked = 1
    return root


def _envelope(document: Node, *known: str) -> Props:
    if not FORMAT <= (version := document["format"].integer()) <= LINKED_FORMAT:
        cure = "upgrade mainframe-ecs" if version > FORMAT else "give a file that mf.save wrote"
        raise document["format"].error(
            f"it is in format {version}, and this version reads formats {FORMAT} to {LINKED_FORMAT}; {cure}"
        )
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
        note_file(resource, document.path)
    return resource


def _read_external(entry: Node, file: ValueReader) -> Any:
    link = entry["path"]
    library = file.library
    path = _linked_file(link, library.reading)
    suffix = path.suffix.lower()
    key = path.resolve()
    if suffix in (".ttf", ".otf", ".mres", *SUFFIXES):
        if key not in library.files:
            with library.reading.inside(path, link), tracing(path, using=library.definitions.using) as trace:
                fresh = (
                    _read_resource(Node.of_json(path), library)
                    if suffix == ".mres"
                    else (Sound.load if suffix in SUFFIXES else Font)(path)
                )
            if suffix == ".mres" and isinstance(fresh, Reloadable):
                trace.gave(fresh)
            library.files[key] = library.reading.shared(path, fresh)
        resource = library.files[key]
    else:
        resource = library.reading.texture(link, path, **Props(entry["props"]).settings(TEXTURE_OPTIONS))
    unknown_of(resource)["ref"] = entry["ref"].string("")
    return resource


def _linked_file(link: Node, reading: Reading) -> Path:
    return reading.file(link, link.path.absolute().parents)


def _read_prefab(link: Node, library: Library) -> Prefab:
    path = _linked_file(link, library.reading)
    if (key := path.resolve()) not in library.prefabs:
        with library.reading.inside(path, link):
            document = Node.of_json(path)
            if document["world"] or not document["nodes"]:
                raise link.error(f"{path.name} holds no plain scene; give one that mf.save wrote of a packed branch")
            library.prefabs[key] = Prefab(key, _SceneReader(document, library).scene(), library.editions)
    return library.prefabs[key]


def _read_inner_scene(props: Props, file: ValueReader) -> Scene:
    """Read a scene that a game's data holds."""
    return _SceneReader(props["Document"], file.library, file.depth).scene()


class _SceneReader:
    """It makes every node, then every object, and only then fills them, since any may refer to any other."""

    def __init__(self, document: Node, library: Library, depth: int = 0) -> None:
        self._document = document
        self._envelope = _envelope(document, "nodes", "world", "classes", "uid")
        self._file = ValueReader(document, library)
        self._file.depth = depth
        self._own: list[tuple[Props, ComponentsReader]] = []
        self._plain_nodes = PlainNodes(self._file)
        self._plain: list[tuple[Node, Scene, Plan]] = []
        self._instances: list[tuple[Props, InstanceReader]] = []
        self._inherited: set[str] = set()  # the paths of the nodes that come from other files
        self._tables = Store()  # tells which components can be together

    def scene(self) -> Scene:
        file = self._file
        entries = self._document["nodes"].items()
        if not entries:
            raise self._document["nodes"].refusal("at least a root")
        share_resources(file)
        entry = entries[0]
        try:
            for entry in entries:
                if not self._add_plain(entry):
                    self._add_node(Props(entry))
            for props, reader in self._own:
                entry = props.node
                reader.make_objects(props)
            for props, instance in self._instances:
                entry = props.node
                instance.make_objects()
            for props, reader in self._own:
                entry = props.node
                self._fill(props, reader)
            for entry, node, plan in self._plain:
                self._fill_plain(entry, node, plan)
            for props, instance in self._instances:
                entry = props.node
                self._override(props, instance)
        except Exception:
            with entry.blamed():
                raise
        root = file.nodes["."]
        details_of(root).snapshot = read_state(self._document["world"], file) if self._document["world"] else None
        file.finish()
        self._keep_envelope(root)
        for resource in file.loaded.values():
            if isinstance(resource, Resource):
                file.library.editions[id(resource)] = edition_of(resource)
        return root

    def _add_plain(self, entry: Node) -> bool:
        """Add a node that `PlainNodes` can read and whose place is in no doubt. Return whether it is one."""
        if (plan := self._plain_nodes.plan_for(own := entry.value)) is None:
            return False
        nodes = self._file.nodes
        step = own.get("name")
        parent = own.get("parent")
        if type(step) is not str or type(parent) is not str or parent not in nodes:
            return False
        if (path := child_path(parent, step)) in nodes or details_of(nodes[parent]).count > 1:
            return False
        self._file.reading.spend("entities", 1, entry)
        details = NodeDetails(ids=checked_id(entry["id"])) if own.get("id") is not None else NodeDetails()
        node = nodes[path] = node_with(details, entity_name(step))
        nodes[parent].children.append(node)
        self._plain.append((entry, node, plan))
        return True

    def _fill_plain(self, entry: Node, node: Scene, plan: Plan) -> None:
        if (components := self._plain_nodes.components(entry.value, plan)) is not None:
            node.components = components
            return self._check(node)
        props = Props(entry)
        props.take(("name", "parent", "id"))
        reader = ComponentsReader(node, self._file)
        reader.make_objects(props)
        return self._fill(props, reader)

    def _add_node(self, entry: Props) -> None:
        file = self._file
        step = entry["name"].string()
        parent = entry["parent"]
        if bool(parent) != bool(file.nodes):
            raise parent.refusal("every node but the first a parent, such as '.'")
        path = child_path(parent.string(), step) if parent else "."
        if path in file.nodes and path not in self._inherited:
            raise entry.node.error(f"there is already a node {path!r}; rename one")
        siblings = self._parent_at(parent).children if parent else []
        is_instance = file.format >= LINKED_FORMAT and entry.has_any(["instance"])
        node = (self._add_instance(entry, path) if is_instance else None) or self._add_own(entry)
        node.name = entity_name(step)
        siblings.append(node)
        file.nodes[path] = node
        self._inherited.discard(path)

    def _parent_at(self, parent: Node) -> Scene:
        file = self._file
        path = parent.value
        if path not in file.nodes and any(each == "." or path.startswith(f"{each}/") for each in file.instances):
            while path not in file.nodes:
                path = path.rpartition("/")[0] or "."
            file.reading.omissions[f"the parent {parent.value!r}, which its prefab no longer has, so {path!r} is"] = 1
        if path not in file.nodes or details_of(file.nodes[path]).count > 1:
            raise parent.error(f"there is no single node {parent.value!r} above it; list parents before children")
        return file.nodes[path]

    def _add_own(self, entry: Props) -> Scene:
        details = NodeDetails(count=entry["count"].integer(1, 1) if entry.has_any(["count"]) else 1)
        self._file.reading.spend("entities", details.count, entry.node)
        if entry.has_any(["id"]) and (ids := entry["id"]):
            details.ids = checked_ids(ids["rows"], details.count) if details.count > 1 else checked_id(ids)
        node = node_with(details)
        self._own.append((entry, ComponentsReader(node, self._file)))
        return node

    def _add_instance(self, entry: Props, path: str) -> Scene | None:
        """Return None if the prefab cannot be read. The node is then an empty one, which keeps its link."""
        file = self._file
        link = entry.node["instance"]
        file.instances.append(path)
        prefab = None
        with file.reading.optional(f"the prefab {link.string()!r}, whose instances are left empty"):
            prefab = _read_prefab(link, file.library)
        if prefab is None:
            return None
        entry["instance"]
        instance = InstanceReader(prefab, entry, path, file)
        self._instances.append((entry, instance))
        self._inherited.update(instance.members)
        file.nodes.update(instance.members)
        return instance.root

    def _fill(self, entry: Props, reader: ComponentsReader) -> None:
        reader.fill()
        self._check(reader.node)
        if keys := self._file.rest(entry):
            if "instance" in keys and self._file.format >= LINKED_FORMAT:
                keys["instance"] = linked_path(entry["instance"])
            reader.kept["keys"] = keys
        if reader.kept:
            self._file.reading.spend("nodes", details_of(reader.node).count - 1, entry.node)  # each row gets an object
            reader.node.components.append(Foreign(reader.kept))

    def _override(self, entry: Props, instance: InstanceReader) -> None:
        for node in instance.fill():
            self._check(node)
        instance.arrange()
        for key in entry.rest():
            self._file.reading.omissions.add(f"{key!r} of an instance")

    def _check(self, node: Scene) -> None:
        count = details_of(node).count
        try:
            bundle = bundle_of(node.components, count)
        except KeyError:
            omissions = self._file.reading.omissions
            node.components[:] = [without_lost_animations(each, omissions) for each in node.components]
            bundle = bundle_of(node.components, count)
        self._tables.signature(bundle)

    def _keep_envelope(self, root: Scene) -> None:
        file = self._file
        uid = self._document["uid"].string("")
        rest = file.rest(self._envelope) | present(
            uid=uid != uid_for("scn", root.name) and uid,
            classes=file.unknown_homes(),
            format=file.lacks_a_class and file.format > FORMAT and file.format,  # what is kept unread may need it
        )
        file.finish()
        if rest:
            if (kept := component_of(root, Foreign)) is None:
                root.components.append(kept := Foreign({}))
            kept.data[ENVELOPE] = rest
