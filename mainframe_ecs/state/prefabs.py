"""Instances of prefabs in a scene: making one, and telling which of its nodes are still the prefab's."""

import numpy as np

from mainframe_ecs.components.schema.record import layout_of
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.packing import pack
from mainframe_ecs.state.renumbering import SceneCopy
from mainframe_ecs.state.scene import ROW_BITS, Instance, Prefab, Scene, details_of, reference_to, walk


def instance_of(prefab: Prefab) -> SceneCopy:
    """Return a copy of a prefab's scene that remembers where it came from."""
    copy = SceneCopy(prefab.scene)
    details = details_of(copy.root)
    details.instances = (Instance(prefab, np.array(copy.entities, np.int64)), *details.instances)
    details.unlinked = 0
    return copy


def members_of(root: Scene, instance: Instance) -> dict[Scene, Scene]:
    """Return each node of a prefab that is still in its place under an instance's root, with its node there."""
    found = {instance.prefab.scene: root}
    children: dict[Scene, dict[int, Scene]] = {}
    references = instance.members.tolist()
    start = 0
    for original, parent in walk(instance.prefab.scene):
        own = references[start : start + details_of(original).count]
        start += len(own)
        if parent is not None and parent in found:
            if parent not in children:
                children[parent] = {details_of(each).number: each for each in found[parent].children}
            node = children[parent].get(-own[0] >> ROW_BITS)
            if node and own == [reference_to(node, row) for row in range(details_of(node).count)]:
                found[original] = node
    return found


def as_spawned(record: Component) -> Component:
    """Return a record as it is once spawned, which for a flipbook is with its autoplay begun."""
    layout = layout_of(type(record))
    if not layout.finishes_rows:
        return record
    store = Store()
    try:
        store.spawn(1, bundle_of([record], 1))
    except KeyError:  # it names an animation that has since been renamed or removed, so it would not begin
        return record
    spawned: Component = pack(store, None).get(layout.kind)
    return spawned
