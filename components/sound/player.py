"""Sound that belongs to an entity."""

from mainframe_ecs.components.schema.fields import Id, field
from mainframe_ecs.components.schema.loose_types import Numbers
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sound.voice import LOUDEST, MAX_DISTANCE, PANNING
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.members import selection_of
from mainframe_ecs.components.transforms.transform import Position


class SoundPlayer(Component):
    """Plays a sound from where its entity is, until it ends or the entity goes. `elapsed` follows the tick clock.

    If it is `positional`, its volume is multiplied by `(1 - distance / max_distance) ** attenuation`, and its pan is
    `panning` at the side of the view.
    """

    requires = (Position,)
    _positional = 1

    sound: Sound | None = None
    playing: bool = True
    loop: bool = False
    volume: float = field(1.0, low=0, high=LOUDEST)
    pitch: float = field(1.0, low=0.01, high=16)
    group: str = "effects"
    when_paused: bool = False
    positional: bool = True
    max_distance: float = field(MAX_DISTANCE, low=1e-3, unit="pixels")
    attenuation: float = field(1.0, low=0, high=1e3)
    panning: float = field(PANNING, low=0, high=1)
    elapsed: float = field(0.0, low=0, high=1e9, unit="seconds")

    _plays: int  # how often `play` was called, which tells a new start from the last one

    def play(self, start: Numbers = 0) -> None:
        """Play it from `start` seconds into the sound, in place of what it was playing."""
        players = selection_of(self)
        players.put("elapsed", fields_of(SoundPlayer)["elapsed"].checked_rows(start, len(players)))
        players.put("playing", True)
        players.put("_plays", players.get("_plays") + 1)

    def stop(self) -> None:
        """Stop and rewind. `playing = False` keeps its place."""
        players = selection_of(self)
        players.put("playing", False)
        players.put("elapsed", 0)


class SoundListener(Component):
    """Placed sounds are heard from its entity, and not from the middle of the view. Of several, the lowest id hears."""

    requires = (Position,)
    _positional = 0

    enabled: bool = True


class SoundFinished(Event):
    """A `SoundPlayer` that does not loop has reached the end of its sound, by the tick clock."""

    entity: Id
