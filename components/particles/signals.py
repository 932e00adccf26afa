"""What emitters report."""

from mainframe_ecs.components.schema.fields import Id
from mainframe_ecs.components.storage.events import Event


class ParticlesFinished(Event):
    """An emitter that is not emitting has lost its last particle."""

    entity: Id
