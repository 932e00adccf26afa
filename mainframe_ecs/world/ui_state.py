"""The interface's part of a snapshot. It is empty in a game that has no controls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from mainframe_ecs.components.storage.features import Features
from mainframe_ecs.components.storage.state_part import Label, StatePart
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.ui.state import InteractionState, interaction_state_of

_IDLE = InteractionState()


@dataclass
class InterfaceState(StatePart):
    interface: InteractionState | None = None

    @classmethod
    def capture(cls, store: Store) -> Self:
        is_idle = "ui" not in store.service(Features).started or interaction_state_of(store) == _IDLE
        return cls(None if is_idle else interaction_state_of(store).copy())

    def restore(self, store: Store) -> None:
        features = store.service(Features)
        features.follow()  # restored rows are copied in, so no component's hook has run
        if self.interface:
            features.use("ui")
        if "ui" in features.started:
            vars(interaction_state_of(store)).update(vars((self.interface or _IDLE).copy()))

    def check(self) -> None:
        if self.interface and self.interface.grip_axis not in (0, 1):
            raise ValueError(f"the interface's GripAxis is {self.interface.grip_axis}; give 0 or 1")

    @classmethod
    def hashed(cls, store: Store, without: tuple[type, ...]) -> Iterator[tuple[Label, Any]]:
        if ui := store.service(Features).started.get("ui"):
            ui.lay_out()  # drawing may have done so already, and that must not show in a hash
        if state := cls.capture(store).interface:
            values = vars(state) | {"popups": [(each.entity, each.focus_before) for each in state.popups]}
            yield from ((("world.ui", name), value) for name, value in values.items())
