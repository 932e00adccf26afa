"""What an animated sprite reports."""

from mainframe_ecs.components.schema.fields import Id, Int32
from mainframe_ecs.components.storage.events import Event


class FrameChanged(Event):
    """The sprite went to another frame. A long tick gives one for each frame that it passed."""

    entity: Id
    frame: Int32


class AnimationLooped(Event):
    """A looping animation started over, or a ping-pong one turned round."""

    entity: Id


class AnimationFinished(Event):
    """An animation that does not loop showed its last frame in full, and stopped."""

    entity: Id


class AnimationChanged(Event):
    entity: Id


class SpriteFramesChanged(Event):
    """The sprite was given another `SpriteFrames`."""

    entity: Id
