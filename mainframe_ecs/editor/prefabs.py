"""Prefabs: saving a branch as one, and bringing its instances back to it or up to date with its file."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mainframe_ecs.components.math.arrays import as_complex
from mainframe_ecs.components.schema.origins import current_stamp
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.components.storage.table import stamp
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.branches import Branches, in_drawing_order
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.kinds import kinds_on
from mainframe_ecs.editor.mementos import Components, TreeLinks
from mainframe_ecs.editor.transforms import put_back, shift, to_world
from mainframe_ecs.formats.native.descriptions import edition_of
from mainframe_ecs.formats.native.links import route_between
from mainframe_ecs.formats.native.node_types import paths_in
from mainframe_ecs.formats.native.writer import scene_bytes
from mainframe_ecs.formats.reading import Omissions
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.prefabs import instance_of
from mainframe_ecs.state.scene import Instance, Prefab, Scene, details_of, reference_to, walk
from mainframe_ecs.state.spawning import Spawner
from mainframe_ecs.world.world import store_of

SUFFIX = ".mscene"


class Links:
    """A memento of which prefabs some entities are instances of."""

    def __init__(self, store: Store, entities: Sequence[int]) -> None:
        self._instances = store.service(Instances)
        self._state = {each: self._instances.by_root.get(each) for each in entities}

    def swap(self) -> None:
        by_root = self._instances.by_root
        state = self._state
        self._state = {each: by_root.pop(each, None) for each in state}
        by_root.update({each: own for each, own in state.items() if own})


class _Files:
    """The prefab files that a document uses, each with how it was when it was last read."""

    def __init__(self, store: Store) -> None:
        self._instances = store.service(Instances)
        self._counted = 0
        self.stamps: dict[Path, object] = {}
        self.prefabs: dict[Path, Prefab] = {}  # instances of one file share its textures and frames
        self.undone: set[Path] = set()  # files whose instances an undo has taken back to an older version

    def note(self, prefab: Prefab) -> None:
        self.prefabs[prefab.path] = prefab
        self.stamps[prefab.path] = current_stamp(prefab.path)

    def changed(self) -> set[Path]:
        if self._counted != len(by_root := self._instances.by_root):
            self._counted = len(by_root)
            for instance in (each for own in by_root.values() for each in own):
                if instance.prefab.path not in self.stamps:
                    self.note(instance.prefab)
        return {path for path, seen in self.stamps.items() if current_stamp(path) != seen}


class _Followed:
    """A memento of whether the instances of some files follow their latest version."""

    def __init__(self, files: _Files, paths: set[Path]) -> None:
        self._files = files
        self._paths = paths

    def swap(self) -> None:
        self._files.undone ^= self._paths


def instance_at(document: Document, entity: int) -> Instance | None:
    """Return what an entity is an instance of, if it is the root of one."""
    return next(iter(store_of(document.world).service(Instances).by_root.get(entity, ())), None)


def scene_for(document: Document, path: Path) -> Scene:
    """Return a new instance of a file's scene. Another editor's map comes as a plain copy."""
    key = path.resolve()
    if document.path and route_between(key, document.path.resolve()):
        raise ValueError(f"{path.name} is this scene, or holds it; a scene cannot be placed inside itself")
    files = store_of(document.world).service(_Files)
    if key not in files.changed() and key in files.prefabs and key.is_file():
        return instance_of(files.prefabs[key]).root
    scene = document.resources.load(path)
    if not isinstance(scene, Scene) or details_of(scene).snapshot is not None:
        raise ValueError(f"{path.name} holds no plain scene; give one that was saved as a scene or a prefab")
    return scene


def save_branch(document: Document, entity: int, path: Path) -> None:
    """Save an entity and what is under it as a prefab, and make them an instance of that."""
    store = store_of(document.world)
    path = path.absolute()
    check_target(document, entity, path)
    placed = Components(store, entity)
    if document.world.has(entity, Position) and not document.world.has(entity, Control):
        shift(document, np.array([entity]), -as_complex(document.world.get([entity], Position).xy))
    try:
        branch = Branches(store, [entity])
    finally:
        placed.swap()
    scene = branch.nodes[0]
    if (instance := instance_at(document, entity)) and instance.prefab.path == path.resolve():
        scene.name = instance.prefab.scene.name  # and not that of one instance among many
    document.save_resources()
    document.resources.save(scene, path)
    prefab = Prefab(path.resolve(), scene, {id(each): edition_of(each) for each in document.used_resources()})
    by_root = store.service(Instances).by_root
    with document.history.edit("Make Prefab", Links(store, [entity])):
        own = by_root.get(entity, ())
        files = [each.prefab.path for each in own]
        inner = own[files.index(prefab.path) + 1 :] if prefab.path in files else own
        details_of(scene).instances = details_of(scene).instances[len(own) - len(inner) :]
        by_root[entity] = (Instance(prefab, branch.entities), *inner)
    files_seen = store.service(_Files)
    if prefab.path not in files_seen.changed():  # or it has other instances, which `update_instances` will find
        files_seen.note(prefab)


def check_target(document: Document, entity: int, path: Path) -> None:
    if entity == document.root:
        raise ValueError("the root is the scene itself; save the scene, and place that file in another")
    if path.suffix.lower() != SUFFIX:
        raise ValueError(f"{path.name} is not a name for a prefab; end it in {SUFFIX}")
    if document.path and path.resolve() == document.path.resolve():
        raise ValueError(f"{path.name} is this scene's own file; give another name")


def unlink(document: Document, entity: int) -> None:
    """Make an instance plain entities, which no longer follow their prefab."""
    store = store_of(document.world)
    with document.history.edit("Unlink Prefab", Links(store, [entity])):
        store.service(Instances).by_root.pop(entity, None)


def revert_instance(document: Document, root: int) -> None:
    """Drop all of an instance's overrides but its name and its place. What was added under it is deleted."""
    if (instance := instance_at(document, root)) is None:
        return
    placed = to_world(document, root)
    # A member that was moved out of the instance stays where it is, and the instance gets a new one.
    inside = set(in_drawing_order(store_of(document.world), [root]).tolist())
    members = [
        each * (each in inside or not each or not document.is_in_scene(each)) for each in instance.members.tolist()
    ]
    with document.history.edit("Revert Instance") as mementos:
        writer = _Overwriter(store_of(document.world), [instance_of(instance.prefab).root], {})
        _overwrite(document, writer, members, mementos)
        if not document.world.has(root, Control):
            put_back(document, root, to_world(document, root)._replace(origin=placed.origin))


def update_instances(document: Document) -> list[Path]:
    """Have instances follow the prefab files that have changed, and return those files. Overrides stay."""
    store = store_of(document.world)
    files = store.service(_Files)
    changed = files.changed()
    if not document.history.undone:  # following them sooner would leave nothing to redo, and no way to undo further
        changed |= files.undone
    if not changed:
        return []
    files.undone -= changed
    used = {each.prefab.path for own in store.service(Instances).by_root.values() for each in own}
    for path in sorted(changed & used):
        _check_readable(document, files, path)
    for path in changed:
        files.stamps[path] = current_stamp(path)
        files.prefabs.pop(path, None)
    by_root = store.service(Instances).by_root
    stale = [root for root, own in by_root.items() if any(each.prefab.path in changed for each in own)]
    outer = [[each for each in document.lineage(root) if each in by_root][-1] for root in stale]
    if not (roots := nodes.in_tree_order(document, list(filter(document.is_in_scene, dict.fromkeys(outer))))):
        return []
    stubs: dict[int, Scene] = {}  # which stand in the file for the entities outside that the instances refer to
    branches = Branches(store, roots, lambda entity: reference_to(stubs.setdefault(entity, Scene("Outside"))))
    loaded = _saved_and_loaded(document, Scene("Instances", children=[*branches.nodes, *stubs.values()])).children
    scenes = loaded[: len(branches.nodes)]
    outsiders: dict[int, int] = dict(zip(map(reference_to, loaded[len(scenes) :]), stubs, strict=True))
    ids = dict(zip(_row_paths(branches.nodes), branches.entities.tolist(), strict=True))
    was_saved = not document.history.is_dirty
    with document.history.edit("Update Instances") as mementos:
        entities = [ids.get(each, 0) for each in _row_paths(scenes)]
        _overwrite(document, _Overwriter(store, scenes, outsiders), entities, mementos)
        mementos.append(_Followed(files, changed))
    if was_saved:  # the file has the same links and overrides
        document.history.mark_saved()
    files.prefabs |= {each.prefab.path: each.prefab for root in roots for each in by_root.get(root, ())}
    return sorted(changed)


def _check_readable(document: Document, files: _Files, path: Path) -> None:
    """A damaged file, as a merge can leave one, must not empty its instances. They wait for its next change."""
    try:
        document.resources.load_kind(path, Scene)
    except (OSError, ValueError, TypeError) as error:
        files.stamps[path] = current_stamp(path)
        files.prefabs.pop(path, None)
        if not path.exists():
            raise ValueError(f"{path.name} has gone; put it back, or a save unlinks its instances") from None
        raise ValueError(f"The instances of {path.name} stay as they were: {error}") from None


def _saved_and_loaded(document: Document, scene: Scene) -> Scene:
    """Saving measures the overrides from the prefabs as they were, and loading applies them to the files."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / f"instances{SUFFIX}"
        path.write_bytes(scene_bytes(scene, path, Omissions()))
        loaded: Scene = document.resources.load(path)
    return loaded


def _row_paths(scenes: list[Scene]) -> list[tuple[str, int]]:
    """Return the path and the row of each entity of some scenes, in drawing order."""
    holder = Scene(children=scenes)
    paths = paths_in(holder)
    return [(paths[node], row) for node, parent in walk(holder) if parent for row in range(details_of(node).count)]


def _overwrite(document: Document, writer: "_Overwriter", entities: list[int], mementos: list[Memento]) -> None:
    """Make branches like a writer's scenes, and keep their ids. `entities` has one for each of the scenes', or 0."""
    world = document.world
    store = store_of(world)
    entities = [each or world.spawn(parent=document.trash) for each in entities]
    writer.prepare(np.array(entities, np.int64))
    roots = [entities[start] for start, parent in zip(writer.starts, writer.parents, strict=True) if parent < 0]
    present = in_drawing_order(store, roots).tolist()
    below = [each for each in dict.fromkeys([*present, *entities]) if each not in roots]
    mementos += [TreeLinks(store, below), Links(store, entities), *(Components(store, each) for each in entities)]
    if below:
        world.set_parent(below, document.trash)
    for entity in entities:
        world.remove(entity, *kinds_on(document, entity))
        store.service(Instances).by_root.pop(entity, None)
    writer.write()
    store.layout = stamp()


class _Overwriter(Spawner):
    """Gives entities that exist, and have no components, what spawning would give new ones. Roots keep their names."""

    def __init__(self, store: Store, roots: list[Scene], outsiders: dict[int, int]) -> None:
        super().__init__(store, roots)
        self._outsiders = outsiders

    def outsider(self, reference: int) -> int:
        return self._outsiders.get(reference, 0)

    def write(self) -> None:
        store = self._store
        for node, bundle, start, parent in zip(self.nodes, self._bundles, self.starts, self.parents, strict=True):
            details = details_of(node)
            own = self.entities[start : start + details.count]
            store.add(np.array(own), bundle)
            for entity in own if parent >= 0 else ():
                store.tree.move_before(entity, self.entities[parent], 0)
                store.tree.names.pop(store.ids.index(entity), None)
                if node.name:
                    store.tree.names[store.ids.index(entity)] = node.name
            if details.instances:
                store.service(Instances).add(own[0], self.renumbered_instances(details.instances))
        for entity, bundle in self._shares:
            store.add(entity, bundle)
