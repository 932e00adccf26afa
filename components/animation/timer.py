"""Timers, and what they and tweens report."""

from mainframe_ecs.components.schema.fields import Id, field
from mainframe_ecs.components.schema.loose_types import Numbers
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event

SHORTEST = 1e-3  # seconds
ROUNDING = 1e-9  # seconds: sixty ticks of 1/60 must reach 1
MAX_TIMEOUTS = 256  # of one timer or alarm in a tick


class Timer(Component):
    """Emits `Timeout` after `seconds`. Unless it repeats it then stops, and `running = True` starts it again."""

    _positional = 1

    seconds: float = field(1.0, low=SHORTEST, unit="seconds")
    repeat: bool = False
    running: bool = True
    elapsed: float = field(0.0, unit="seconds")

    @property
    def time_left(self) -> Numbers:
        return self.seconds - self.elapsed


class Timeout(Event):
    entity: Id


class TweenFinished(Event):
    """It does not come for a tween that was stopped or replaced. For a resource's, `entity` is 0."""

    entity: Id
    component: type
    field: str
