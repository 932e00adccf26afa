"""What the player is doing with the interface. Every snapshot imports this, so it imports none of the rest."""

from dataclasses import dataclass, field, replace

from mainframe_ecs.components.storage.store import Store


@dataclass
class OpenPopup:
    entity: int
    focus_before: int


@dataclass
class InteractionState:
    """Ids are 0 for no control. A file may give any, so each is looked up before it is used."""

    focus: int = 0
    focus_canvas: int = 0  # with the next, where the focus was, for when its control goes
    focus_middle: tuple[float, float] = (0.0, 0.0)
    caret_seconds: float = 0.0  # since the caret last began to show
    uses_pointer: bool = False  # whether the pointer has moved or clicked since a key last moved the focus
    hovered: int = 0
    hovered_tab: int = -1
    held: int = 0
    is_held_by_pointer: bool = False  # or else by `ui_accept`
    grip_axis: int = 0
    grip: float = 0.0  # how far into a handle the pointer took hold
    clicked: int = 0
    clicked_tick: int = 0
    clicks: int = 0  # in quick succession
    tip: int = 0  # the control whose tooltip is due
    tip_seconds: float = 0.0
    tooltip: int = 0
    popups: list[OpenPopup] = field(default_factory=list)  # the topmost last

    def copy(self) -> "InteractionState":
        return replace(self, popups=[replace(each) for each in self.popups])


def interaction_state_of(store: Store) -> InteractionState:
    return store.service(_new_state)


def _new_state(store: Store) -> InteractionState:
    return InteractionState()
