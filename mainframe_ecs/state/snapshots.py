"""A whole world as a scene: besides its entities, their ids and row order, and the clock, settings and resources."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.viewport import Viewport
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.state.copying import Foreign
from mainframe_ecs.state.packing import ROOT_NAME, Packer
from mainframe_ecs.state.scene import Scene, details_of
from mainframe_ecs.state.spawning import Spawner
from mainframe_ecs.systems.animation.tweens import Tweens
from mainframe_ecs.systems.physics.space import Space

# The others belong to the player's window, and stay as they are.
VIEWPORT_SETTINGS = (
    *("content_scale", "canvas_scale", "canvas_offset", "global_canvas_scale", "global_canvas_offset"),
    *("texture_filter", "ambient"),
)


def _no_ids() -> Array:
    return np.zeros(0, np.int64)


@dataclass(kw_only=True)
class WorldState:
    tick: int
    tick_rate: float
    rng: Any
    resources: dict[str, Any]  # by the names of their keys
    keys: dict[str, type] = field(default_factory=dict)  # those that are known
    left_out: tuple[str, ...] = ()  # the names of the resources that restoring leaves as they are
    time: float = 0.0
    time_error: float = 0.0
    gravity: complex = 980j
    pixels_per_metre: float = 32.0
    viewport: dict[str, Any] = field(default_factory=dict)
    order: Array = field(default_factory=_no_ids)  # the ids, by table and row
    free: Array = field(default_factory=_no_ids)  # the ids that come next
    overlaps: Array = field(default_factory=_no_ids)  # each area beside what is in it
    tweens: list[tuple[str, str, Array]] = field(default_factory=list)


def take_snapshot(store: Store, own: dict[str, Any], resources: dict[type, Any], without: tuple[type, ...]) -> Scene:
    resources = {kind: each for kind, each in resources.items() if kind not in without}
    packer = Packer(store, keeps_ids=True)
    space = store.service(Space)
    viewport = store.service(Viewport)
    keys = {kind.__name__: kind for kind in resources}
    if len(keys) < len(resources):
        twin = next(kind for kind in resources if keys[kind.__name__] is not kind)
        raise ValueError(f"two resources have classes named {twin.__name__}; rename one, or leave it out with without=")
    state = WorldState(
        **own,
        resources={name: packer.copy(resources[kind]) for name, kind in keys.items()},
        keys=keys,
        left_out=tuple(kind.__name__ for kind in without),
        time=store.time,
        time_error=store.time_error,
        gravity=space.gravity,
        pixels_per_metre=space.pixels_per_metre,
        viewport={name: getattr(viewport, name) for name in VIEWPORT_SETTINGS},
        order=np.concatenate([_no_ids(), *(table.entities for table in store.tables)]),
        free=store.ids.upcoming(store.ids.end - 1 - len(store.ids)),
        overlaps=space.areas.pairs,
        tweens=store.service(Tweens).saved(),
    )
    return Scene(ROOT_NAME, children=packer.nodes, _state=state)


def restore_snapshot(store: Store, scene: Scene, resources: dict[type, Any]) -> WorldState:
    state: WorldState | None = checks.instance(scene, "snapshot", Scene)._state
    if state is None:
        raise ValueError(f"{scene} is no snapshot; spawn it with world.instantiate, or save world.snapshot() instead")
    if store.is_held:
        raise RuntimeError("world.restore was called inside a query loop, on_add or on_remove; finish that first")
    if unknown := [each for each in state.resources.values() if isinstance(each, Foreign)]:
        raise ValueError(f"the snapshot has the resource {unknown[0]}")
    spawner = Spawner(store, scene.children)
    entities, free = _ids_for(spawner.nodes, state.free)
    ranks = np.zeros(len(entities) + len(free) + 1, np.int64)
    ranks.put(state.order & INDEX, np.arange(len(state.order)), mode="clip")
    spawner.prepare(entities)
    restored = {name: spawner.copy(each) for name, each in state.resources.items()}

    # Going back in time neither adds nor removes anything, so no handler hears of it.
    with store.lifecycle.muted():
        store.clear(np.concatenate([entities, free]))
        spawner.spawn_in_order(ranks)
    store.time = state.time
    store.time_error = state.time_error
    space = store.service(Space)
    viewport = store.service(Viewport)
    space.restart(state.overlaps.reshape(-1, 2))
    space.gravity = state.gravity
    space.pixels_per_metre = state.pixels_per_metre
    for name, value in state.viewport.items():
        setattr(viewport, name, value)
    keys = state.keys | {kind.__name__: kind for kind in resources}
    for kind in [kind for kind in resources if kind.__name__ not in state.left_out]:
        del resources[kind]
    for name, each in restored.items():
        bases = (kind for kind in type(each).__mro__ if kind.__name__ == name)
        resources[keys.get(name) or next(bases, type(each))] = each
    store.service(Tweens).restore(state.tweens)
    return state


def _ids_for(nodes: list[Scene], free: Array) -> tuple[Array, Array]:
    """The nodes' ids, and the free ones. Nodes added to the snapshot get new ids, and those taken out free theirs."""
    entities = np.concatenate(
        [
            _no_ids(),
            *(
                np.zeros(details_of(n).count, np.int64) if details_of(n).ids is None else details_of(n).ids
                for n in nodes
            ),
        ]
    )
    indices = np.concatenate([entities[entities != 0], free]) & INDEX
    uses = np.bincount(np.append(indices, 0))
    if uses.max() > 1:
        raise ValueError(f"the snapshot has the id {uses.argmax()} twice; remove the id from any node that was copied")
    entities[entities == 0] = len(uses) + np.arange(np.count_nonzero(entities == 0))
    return entities, np.concatenate([free, (uses == 0).nonzero()[0] + INDEX + 1])
