"""Reading an instance of a prefab: a copy of its nodes, to which the overrides are applied.

The prefab may have changed since. An override that no longer fits is left out with a warning, and the rest apply.
"""

from typing import Any

from mainframe_ecs.components.schema.schema import Nature, schema_of
from mainframe_ecs.components.schema.values import with_values
from mainframe_ecs.components.storage.bundle import bundle_of, sort_components
from mainframe_ecs.components.storage.component import Component, ObjectComponent
from mainframe_ecs.components.storage.esper_bridge import filed_under
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.components_in import ComponentsReader, group_of
from mainframe_ecs.formats.native.definitions import engine_component, name_of
from mainframe_ecs.formats.native.lost_animations import without_lost_animations
from mainframe_ecs.formats.native.node_types import child_path, paths_in
from mainframe_ecs.formats.native.objects import read_settings
from mainframe_ecs.formats.native.props import Props
from mainframe_ecs.formats.native.records import read_fields
from mainframe_ecs.formats.native.resources import ENVELOPE
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.state.prefabs import as_spawned, instance_of
from mainframe_ecs.state.scene import Prefab, Scene, component_of, details_of


class InstanceReader:
    """It adds the prefab's nodes to `file.nodes` at once. Then call `make_objects`, `fill` and `arrange` in turn."""

    def __init__(self, prefab: Prefab, entry: Props, path: str, file: ValueReader) -> None:
        self._file = file
        self._name = prefab.path.name
        copy = instance_of(prefab)
        file.reading.spend("entities", copy.count - 1, entry.node)
        file.reading.spend("nodes", len(copy.nodes), entry.node)
        self.root = copy.root
        _kept_by(self.root).pop(ENVELOPE, None)  # that is the prefab's own file's
        _drop_if_empty(self.root)

        overrides = entry["overrides"].entries()
        inner_paths = paths_in(prefab.scene)
        twin_of = dict(zip(copy.nodes, copy.twins, strict=True))
        self.members: dict[str, Scene] = {path: self.root}  # by path in this file
        self._overrides: list[tuple[str, Props, ComponentsReader]] = []
        self._take(path, self.root, overrides.pop(".", None))
        present = [prefab.scene]
        for original in present:
            parent = twin_of[original]
            for child in original.children:
                own = overrides.pop(inner_paths[child], None)
                if own is not None and own["removed"].flag():
                    parent.children.remove(twin_of[child])
                else:
                    present.append(child)
                    self._take(child_path(path, inner_paths[child]), twin_of[child], own)
        for inner, own in overrides.items():
            if not own["removed"].flag():
                self._warn(f"the overrides of {inner!r}")

    def make_objects(self) -> None:
        for _, own, reader in self._overrides:
            if own["without"]:  # what a component brought along stays when it goes
                arrays, _, kinds = sort_components(reader.node.components)
                reader.node.components += [kind() for kind in kinds if kind not in arrays]
            for each in own["without"].items():
                self._remove(reader.node, each.string())
            for name, fields in own["added"].entries().items():
                replaced = self._remove(reader.node, name)
                reader.make_object(*group_of(name, self._file), fields, is_common=True)
                self._keep_identity(reader.node, name, replaced)

    def fill(self) -> list[Scene]:
        """Return the nodes that have overrides."""
        for path, own, reader in self._overrides:
            reader.fill()
            for name, fields in own["changed"].entries().items():
                with self._file.reading.optional(f"the overrides of {name} of {path!r}"), fields.blamed():
                    self._change(reader, name, fields, path)
            for key in own.rest().keys() - {"children"}:
                self._file.reading.omissions.add(f"{key!r} of an override")
            _merge(_kept_by(reader.node), reader.kept)
            _drop_if_empty(reader.node)
        return [reader.node for _, _, reader in self._overrides]

    def arrange(self) -> None:
        """Put children in their saved order. Any that the prefab has gained stay where they are."""
        for path, own, reader in self._overrides:
            children = reader.node.children
            listed = [self._file.nodes.get(child_path(path, each.string())) for each in own["children"].items()]
            present = set(children)
            ordered = dict.fromkeys(each for each in listed if each is not None and each in present)
            waiting = iter(ordered)
            children[:] = [next(waiting) if each in ordered else each for each in children]

    def _take(self, path: str, node: Scene, overrides: Node | None) -> None:
        self.members[path] = node
        for kind, each in sort_components(node.components)[1].items():
            self._file.objects[node, name_of(kind)] = each
        if overrides is not None:
            own = Props(overrides)
            own["removed"]
            node.name = own["name"].string(node.name)
            self._overrides.append((path, own, ComponentsReader(node, self._file)))

    def _remove(self, node: Scene, name: str) -> object:
        """Take a component off a node, and return it, or None."""
        found = next((each for each in node.components if name_of(filed_under(type(each))) == name), None)
        node.components[:] = [each for each in node.components if each is not found]
        self._file.objects.pop((node, name), None)
        if kept := component_of(node, Foreign):
            group, bare = group_of(name, self._file)
            kept.data.get(group, {}).pop(bare, None)
            kept.data.get("fields", {}).pop(f"{group}/{bare}", None)
        return found

    def _keep_identity(self, node: Scene, name: str, replaced: Any) -> None:
        """Have the prefab's own object become its replacement, since the prefab's other objects may hold it."""
        new = self._file.objects.get((node, name))
        if (
            new is not None
            and type(new) is type(replaced)
            and hasattr(new, "__dict__")
            and not hasattr(new, "__copy__")
        ):
            vars(replaced).clear()
            vars(replaced).update(vars(new))
            node.components[-1] = self._file.objects[node, name] = replaced

    def _change(self, reader: ComponentsReader, name: str, fields: Node, path: str) -> None:
        file = self._file
        node = reader.node
        group, bare = group_of(name, file)
        kind: Any = engine_component(bare) if group == "parts" else file.kind(name, fields)
        if kind is None:
            if bare not in _kept_by(node).get(group, {}):
                return self._warn(f"the overrides of {name} of {path!r}")
            reader.kept.setdefault(group, {})[bare] = file.raw(fields)
            return None
        original = component_of(node, kind)
        if original is None and kind not in sort_components(node.components)[2]:
            return self._warn(f"the overrides of {name} of {path!r}")
        props = Props(fields)
        if issubclass(kind, Component):
            self._change_record(node, kind, original, props)
        elif issubclass(kind, ObjectComponent):
            for setting, value in read_settings(kind, props, file).items():
                setattr(original, setting, value)
        elif schema_of(kind).nature is Nature.OBJECT:
            node.components[:] = [_unshared(each) if each is original else each for each in node.components]
            file.objects[node, name] = component_of(node, kind)
            return file.fill(file.objects[node, name], fields)
        return reader.keep_fields(group, bare, kind, props)

    def _change_record(self, node: Scene, kind: type[Component], original: Component | None, props: Props) -> None:
        count = details_of(node).count
        base = kind() if original is None else as_spawned(original) if count == 1 else original
        record = with_values(base, read_fields(kind, props, count, self._file))
        record = without_lost_animations(record, self._file.reading.omissions)
        bundle_of([record], count)
        node.components[:] = [*(each for each in node.components if each is not original), record]

    def _warn(self, what: str) -> None:
        self._file.reading.omissions.add(f"{what}, which {self._name} no longer has")


def _unshared(component: Any) -> Any:
    """A frozen object is the prefab's very own, so an override needs a copy of it."""
    schema = schema_of(type(component))
    if not schema.is_frozen:
        return component
    twin = schema.blank()
    schema.fill(twin, schema.state_of(component))
    return twin


def _kept_by(node: Scene) -> dict[str, Any]:
    if (kept := component_of(node, Foreign)) is None:
        node.components.append(kept := Foreign({}))
    return kept.data


def _drop_if_empty(node: Scene) -> None:
    node.components[:] = [each for each in node.components if not isinstance(each, Foreign) or any(each.data.values())]


def _merge(kept: dict[str, Any], added: dict[str, Any]) -> None:
    for group, components in added.items():
        for name, fields in components.items():
            own = kept.setdefault(group, {})
            own[name] = own[name] | fields if isinstance(own.get(name), dict) and isinstance(fields, dict) else fields
