"""The system that advances animation players, and plays the sounds of their tracks."""

from collections.abc import Callable
from functools import partial

from mainframe_ecs.components.animation.outbox import Outbox
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.playheads import Playheads
from mainframe_ecs.components.animation.tracks import SoundTrack
from mainframe_ecs.components.sound.audio import Audio
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.storage.ids import INDEX
from mainframe_ecs.components.storage.store import Store
from mainframe_ecs.systems.transforms.propagation import current_transforms


def start_players(store: Store, audio: Audio) -> Callable[[float], None]:
    """Return the step."""
    store.service(Outbox).play_sound = partial(_play, store, audio)
    return partial(store.service(Playheads).advance, AnimationPlayer)


def _play(store: Store, audio: Audio, track: SoundTrack, sound: Sound, entity: int) -> None:
    at = None
    if track.positional:
        place = complex(current_transforms(store).origins[entity & INDEX])
        at = place.real, place.imag
    audio.add_group(track.group)  # a scene from a file must play in any world
    audio.play(sound, volume=track.volume, pitch=track.pitch, group=track.group, at=at)
