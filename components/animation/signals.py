"""What animation players and path followers report."""

from typing import Any

from mainframe_ecs.components.schema.fields import Id
from mainframe_ecs.components.storage.events import Event


class AnimationPlayerFinished(Event):
    """An animation reached its end, and stopped or gave way to the next in the queue."""

    entity: Id
    animation: str


class AnimationPlayerLooped(Event):
    """A looping animation started over, or a ping-pong one turned round."""

    entity: Id
    animation: str


class AnimationEvent(Event):
    """A player passed a key of an event track. `target` is the entity at the track's path."""

    entity: Id
    name: str
    target: Id
    arguments: tuple[Any, ...] = ()


class PathFinished(Event):
    """A `PathFollower`'s speed took it to an end of its curve, where it stopped, started over or turned round."""

    entity: Id
