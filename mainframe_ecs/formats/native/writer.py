"""Scenes and resources to the bytes of their files."""

from pathlib import Path
from typing import Any

from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import filed_under
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.formats.files import MAX_FILE_BYTES
from mainframe_ecs.formats.native.components_out import write_node
from mainframe_ecs.formats.native.definitions import Definitions, home_of, name_of
from mainframe_ecs.formats.native.instances_out import InstanceWriter, linked_instance
from mainframe_ecs.formats.native.layout import OneLine, laid_out
from mainframe_ecs.formats.native.node_types import BARE_TYPE, LINKED_FORMAT, child_path, path_names
from mainframe_ecs.formats.native.objects import write_loose_object
from mainframe_ecs.formats.native.props import present
from mainframe_ecs.formats.native.resources import CODECS, ENVELOPE, WRITERS, uid_of
from mainframe_ecs.formats.native.values_out import ValueWriter, uid_for, unknown_of
from mainframe_ecs.formats.native.world_state import write_state
from mainframe_ecs.formats.reading import LIMITS, Omissions
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.scene import Scene, component_of, details_of, walk


def resource_bytes(resource: object, path: Path, definitions: Definitions | None = None) -> bytes:
    out = ValueWriter(path.absolute().parent, WRITERS, definitions)
    codec = CODECS[type(resource)]
    props = out.entry(codec.name, codec.write(resource, out), resource).get("props", {})
    rest = out.raw(unknown_of(resource).get(ENVELOPE, {}))
    head = {"format": out.format, "uid": uid_of(resource), "type": codec.name}
    return laid_out(head | {"resources": out.table, "props": props} | rest)


def scene_bytes(scene: Scene, path: Path, omissions: Omissions, definitions: Definitions | None = None) -> bytes:
    writer = _SceneWriter(scene, path.absolute(), definitions, ())
    data = laid_out(writer.document(omissions))
    _check_readable(list(writer.paths), len(data))
    return data


class _SceneWriter:
    """`outer` are the scenes in whose data this one lies, if it is a game's prefab that is being saved with them."""

    def __init__(self, scene: Scene, path: Path, definitions: Definitions | None, outer: tuple[Scene, ...]) -> None:
        if scene in outer:
            raise ValueError(f"{scene} holds itself; keep the path of its file there instead")
        self._scene = scene
        self._file = path
        self._definitions = definitions
        self._outer = outer
        self.paths: dict[Scene, str] = {}
        self._heads: dict[Scene, dict[str, str]] = {}  # the name and the parent of each node that has an entry
        self._instances: dict[Scene, InstanceWriter] = {}  # by their roots
        self._place_nodes()

    def document(self, omissions: Omissions) -> dict[str, Any]:
        first = self._value_writer()
        document = self._write(first)
        if first.met_twice:  # now that they are known, they can be written once and referred to
            document = self._write(self._value_writer(first))
        omissions.update(first.omissions)
        return document

    def _place_nodes(self) -> None:
        target = self._file.resolve()
        steps = {self._scene: path_names([self._scene.name])[0]}
        member_of: dict[Scene, InstanceWriter] = {}
        for node, parent in walk(self._scene):
            if node in self.paths:
                raise ValueError(f"{node} is in the scene twice; instantiate the scene, and save the world")
            if instance := member_of.get(node):
                self.paths[node] = instance.path_of(instance.members[node])
            elif parent is None:
                self.paths[node] = "."
                self._heads[node] = {"name": steps[node]}
            else:
                self.paths[node] = child_path(self.paths[parent], steps[node])
                self._heads[node] = {"name": steps[node], "parent": self.paths[parent]}
            if not instance and details_of(node).instances:
                is_root = parent is None and not self._outer
                if linked := linked_instance(node, target, is_root=is_root):
                    instance = self._instances[node] = InstanceWriter(node, linked, self.paths[node])
                    member_of |= dict.fromkeys(instance.members, instance)
            if node.children:
                # The prefab's children keep their steps, even those that have been removed.
                taken = [each.name for each in instance.members[node].children] if instance else []
                added = [each for each in node.children if each not in member_of]
                steps |= zip(added, path_names(taken + [each.name for each in added])[len(taken) :], strict=True)

    def _value_writer(self, earlier: ValueWriter | None = None) -> ValueWriter:
        writers = WRITERS | {ObjectComponent: write_loose_object, Scene: self._inner_scene}
        out = ValueWriter(self._file.parent, writers, self._definitions)
        out.in_full = details_of(self._scene).snapshot is not None
        out.shared = earlier.met_twice if earlier else {}
        out.paths = {details_of(node).number: path for node, path in self.paths.items()}
        for node, path in reversed(self.paths.items()):
            for each in node.components:
                if not isinstance(each, Component):
                    out.owners[id(each)] = OneLine(of={"node": path}, component=name_of(filed_under(type(each))))
        return out

    def _write(self, out: ValueWriter) -> dict[str, Any]:
        nodes = [self._entry(node, dict(head), out) for node, head in self._heads.items()]
        snapshot = details_of(self._scene).snapshot
        state = {"world": write_state(snapshot, out)} if snapshot else {}
        kept = component_of(self._scene, Foreign)
        rest = out.raw(kept.data.get(ENVELOPE, {})) if kept else {}
        homes = rest.pop("classes", {}) | {name: home_of(kind) for name, kind in out.classes.items()}
        out.require_format(rest.pop("format", 0))
        head = {"format": out.format, "uid": uid_for("scn", self._scene.name)}
        head |= present(classes=dict(sorted(homes.items())))
        return head | {"resources": out.table, "nodes": nodes} | state | rest

    def _entry(self, node: Scene, entry: dict[str, Any], out: ValueWriter) -> dict[str, Any]:
        if node in self._instances:
            self._instances[node].write(entry, out)
            return entry
        details = details_of(node)
        identity: dict[str, Any] = {"count": details.count} if details.count > 1 else {}
        if details.ids is not None:
            identity["id"] = OneLine(rows=details.ids.tolist()) if details.count > 1 else details.ids.item(0)
        write_node(node, self.paths[node], entry, identity, out)
        if "instance" in entry:  # its file could not be read, and the link was kept
            out.require_format(LINKED_FORMAT)
            if entry["type"] == BARE_TYPE:
                del entry["type"]
        return entry

    def _inner_scene(self, scene: Scene, out: ValueWriter) -> dict[str, Any]:
        out.require_format(LINKED_FORMAT)
        writer = _SceneWriter(scene, self._file, self._definitions, (*self._outer, self._scene))
        return {"type": "Scene", "props": {"Document": writer.document(out.omissions)}}


def _check_readable(nodes: list[Scene], size: int) -> None:
    pools = [cells_of(each).pool for node in nodes for each in node.components if isinstance(each, TileMapLayer)]
    for what, count, limit in (
        ("bytes", size, MAX_FILE_BYTES),
        ("cells", sum(pool.count * pool.edge**2 for pool in pools), LIMITS["cells"]),
        ("entities", sum(details_of(node).count for node in nodes), LIMITS["entities"]),
    ):
        if count > limit:
            raise ValueError(
                f"the scene comes to {count} {what}, and only {limit} could be read back; save it in parts"
            )
