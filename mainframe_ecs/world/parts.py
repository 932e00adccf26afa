"""The one list of the state that is outside a world's tables. Snapshots, hashes and files all go through it."""

from mainframe_ecs.components.storage.state_part import StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.animation.state import AnimationState
from mainframe_ecs.systems.particles.state import ParticlesState
from mainframe_ecs.systems.physics.state import ContactsState, SpaceState
from mainframe_ecs.systems.tiles.state import ChunksState
from mainframe_ecs.world.event_state import UnseenState
from mainframe_ecs.world.own_state import (
    ClockState,
    DeletionsState,
    InstancesState,
    RandomState,
    ResourcesState,
    ViewportState,
)
from mainframe_ecs.world.ui_state import InterfaceState

# They are restored in this order. The last undoes the events and the changes that restoring the others has made.
PARTS: tuple[type[StatePart], ...] = (
    ClockState,
    RandomState,
    SpaceState,
    ViewportState,
    ResourcesState,
    DeletionsState,
    InstancesState,
    AnimationState,
    ContactsState,
    ChunksState,
    InterfaceState,
    ParticlesState,
    UnseenState,
)


def capture_parts(store: Store, without: tuple[type, ...]) -> list[StatePart]:
    """Return the state of every part, less the resources whose classes are in `without`."""
    return [ResourcesState.capture(store, without) if part is ResourcesState else part.capture(store) for part in PARTS]
