"""Writing an instance of a prefab as a link to its file, and what differs from that."""

from pathlib import Path
from typing import Any

from mainframe_ecs.components.schema.record import Record
from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.storage.bundle import sort_components
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.native.components_out import components_by_kind, kept_data, write_component
from mainframe_ecs.formats.native.definitions import ENGINE_PREFIX, is_engine_component, name_of
from mainframe_ecs.formats.native.descriptions import Describer, edition_of
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.links import route_between
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT, child_path, paths_in
from mainframe_ecs.formats.native.props import present
from mainframe_ecs.formats.native.records import keyed_fields
from mainframe_ecs.formats.native.values_out import ValueWriter, about
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.prefabs import as_spawned, members_of
from mainframe_ecs.state.scene import Instance, Scene, details_of

Fields = dict[str, Any]


def linked_instance(node: Scene, target: Path, *, is_root: bool) -> Instance | None:
    """Return the instance that a node is written as, in the file `target`, or None if it is written whole."""
    details = details_of(node)
    instances = details.instances[details.unlinked :]
    files = [each.prefab.path for each in instances]
    if is_root and target in files:  # the scene is being saved over the file that it came from
        instances = instances[files.index(target) + 1 :]
    for instance in instances:
        if route := route_between(instance.prefab.path, target):
            cycle = " > ".join(each.name for each in (target, *route))
            raise ValueError(f"the scenes would hold each other ({cycle}); take {node} out, or pack without keep_links")
        if instance.prefab.path.is_file():  # or the link would lose what it stands for
            return instance
    return None


class InstanceWriter:
    """`members` are the nodes that are still the prefab's, each with its original. Any other has its own entry."""

    def __init__(self, root: Scene, instance: Instance, path: str) -> None:
        self._root = root
        self._prefab = instance.prefab
        self._path = path
        self._now = members_of(root, instance)
        self._inner_paths = paths_in(self._prefab.scene)
        self.members = {node: original for original, node in self._now.items()}

    def path_of(self, original: Scene) -> str:
        """Return where one of the prefab's nodes is, or was, in the file that is being written."""
        inner = self._inner_paths[original]
        return self._path if inner == "." else child_path(self._path, inner)

    def write(self, entry: dict[str, Any], out: ValueWriter) -> None:
        out.require_format(LINKED_FORMAT)
        before, after = self._describers(out)
        overrides = {}
        for original, node in self._now.items():
            with about(f"the node {self.path_of(original)!r}"):
                own = _Overrides(original, node, before, after).written(out)
            if node is not self._root and node.name != original.name:
                own = {"name": node.name} | own
            overrides[self._inner_paths[original]] = own | present(children=self._order(original, node, out))
            for child in original.children:
                if child not in self._now:
                    overrides[self._inner_paths[child]] = OneLine(removed=True)
        entry["instance"] = link_to(self._prefab.path, out.folder)
        entry |= present(overrides={path: each for path, each in overrides.items() if each})

    def _describers(self, out: ValueWriter) -> tuple[Describer, Describer]:
        editions = self._prefab.editions
        before = Describer(lambda resource: (id(resource), editions.get(id(resource))), out)
        after = Describer(lambda resource: (id(resource), edition_of(resource)), out)
        before.paths = {details_of(original).number: self.path_of(original) for original in self._inner_paths}
        after.paths = out.paths
        after.owners = out.owners
        for original in reversed(self._inner_paths):
            for kind, each in sort_components(original.components)[1].items():
                before.owners[id(each)] = OneLine(of={"node": self.path_of(original)}, component=name_of(kind))
        return before, after

    def _order(self, original: Scene, node: Scene, out: ValueWriter) -> list[str]:
        """Return the steps to a node's children, unless the prefab's come first and in their own order."""
        kept = [self._now[child] for child in original.children if child in self._now]
        if node.children[: len(kept)] == kept:
            return []
        return [out.paths[details_of(child).number].rpartition("/")[2] for child in node.children]


class _Overrides:
    """What differs between the components of a prefab's node and those of the same node in an instance."""

    def __init__(self, original: Scene, node: Scene, before: Describer, after: Describer) -> None:
        self._is_batch = details_of(node).count > 1
        self._before = before
        self._after = after
        self._old = components_by_kind(original)
        self._new = components_by_kind(node)

    def written(self, out: ValueWriter) -> dict[str, Any]:
        old_kept = _unknown_fields(kept_data(self._old, self._before))
        described = _unknown_fields(kept_data(dict(self._new), self._after))
        added: dict[str, Fields] = {}
        changed: dict[str, Fields] = {}
        for kind in sorted(self._new.keys() - {Foreign}, key=name_of):
            keys = self._differing_keys(kind)
            if keys is None or keys:
                name = name_of(kind) if is_engine_component(kind) else out.class_name(kind)
                (added if keys is None else changed)[name] = write_component(kind, self._new[kind], out, keys)
            elif not isinstance(self._new[kind], Record):
                out.claim(self._new[kind])
        known = set(map(name_of, self._new))
        if described != old_kept:
            for name, fields in _unknown_fields(kept_data(self._new, out)).items():
                old = old_kept.get(name, {})
                own = {key: fields[key] for key in fields if key not in old or old[key] != described[name][key]}
                is_new = name in added or (name not in old_kept and name not in known)
                if own or is_new:
                    (added if is_new else changed).setdefault(name, {}).update(own)
        gone = {*map(name_of, self._old), *old_kept} - known - described.keys()
        return present(added=added, changed=changed, without=sorted(gone))

    def _differing_keys(self, kind: type) -> list[str] | None:
        """Return None if the component has to be written whole."""
        if kind not in self._old:
            return None
        original = self._old[kind]
        component = self._new[kind]
        after = _described(kind, component, self._after)
        before = _described(kind, original, self._before)
        if after != before and isinstance(original, Component) and not self._is_batch:
            before = _described(kind, as_spawned(original), self._before)
        keys = [key for key in after | before if key not in before or key not in after or before[key] != after[key]]
        nature = schema_of(kind).nature
        if isinstance(component, Record):
            return keys
        if nature is Nature.CONFIGURABLE:
            return keys if keyed_fields(kind).keys() >= set(keys) else None
        return keys if not keys or (nature is Nature.OBJECT and before.keys() <= after.keys()) else None


def _described(kind: type, component: object, describer: Describer) -> Fields:
    describer.restart()
    return write_component(kind, component, describer)


def _unknown_fields(kept: dict[str, Any]) -> dict[str, Fields]:
    """Return, by component, the fields that were kept because no class took them."""
    found = {ENGINE_PREFIX + name: each for name, each in kept.get("parts", {}).items()} | kept.get("components", {})
    for place, fields in kept.get("fields", {}).items():
        group, _, name = place.partition("/")
        found[ENGINE_PREFIX + name if group == "parts" else name] = fields
    return {name: fields for name, fields in found.items() if isinstance(fields, dict)}
