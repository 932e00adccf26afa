"""What a player has done to a control. A game's own writes to a field emit nothing."""

from mainframe_ecs.components.schema.fields import Id
from mainframe_ecs.components.storage.events import Event


class Pressed(Event):
    """A button or a check box was clicked, or accepted while it had the focus."""

    entity: Id


class Toggled(Event):
    entity: Id
    checked: bool


class ValueChanged(Event):
    entity: Id
    value: float


class Selected(Event):
    """Another item of an option list, or another tab, was chosen."""

    entity: Id
    index: int


class TextChanged(Event):
    entity: Id
    text: str


class TextSubmitted(Event):
    """Enter was pressed in a text field."""

    entity: Id
    text: str


class FocusChanged(Event):
    """The focus moved, for whatever reason. 0 stands for no control."""

    entity: Id
    previous: Id


class Closed(Event):
    """A popup closed, for whatever reason. Of a dialog, `choice` is the button's index, or -1 if it was cancelled."""

    entity: Id
    choice: int
