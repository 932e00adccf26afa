"""Letting go of sheets and other resources that no entity uses any more."""

from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.instances import Instances

RELEASE_TICKS = 30  # between two looks, each of which reads every row that can hold an object


def release_unused(store: Store) -> None:
    """Despawning counts no references, which keeps it cheap, so unused resources have to be looked for."""
    if (instances := store.service(Instances)).by_root:  # a prefab holds its resources
        instances.forget_despawned()
    if len(store.handles):
        store.handles.review(store.handles_in_use())
        store.settle()
    store.service(AnimationTable).keep_only(store.handles)
