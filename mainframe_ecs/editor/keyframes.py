"""Edits of an animation library, its tracks and their keys."""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.timer import ROUNDING
from mainframe_ecs.components.animation.tracks import Easing, Track, ValueTrack
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.math.easing import Ease
from mainframe_ecs.components.schema.fields import Field
from mainframe_ecs.components.schema.schema import schema_of
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.components.ui.control import Rect
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.kinds import editable_fields_of, kinds_on
from mainframe_ecs.editor.mementos import TRANSFORM, Attributes, Components, RawField
from mainframe_ecs.editor.track_paths import path_to, players_of, prefab_libraries, target_of
from mainframe_ecs.state.foreign import Foreign
from mainframe_ecs.world.world import store_of

_FIRST_LENGTH = 1.0  # seconds


class Key(NamedTuple):
    track: Track
    at: int  # its place among the track's keys

    @property
    def time(self) -> float:
        return float(self.track.times[self.at])


class LibraryTools:
    """The library of one player. Its other players follow each edit."""

    def __init__(self, document: Document, player: int) -> None:
        self._document = document
        self._player = player
        self.library: AnimationLibrary = document.world.get(player, AnimationPlayer).library

    def add(self, like: str | None = None) -> str:
        """Add an empty animation, or a copy of one, and return its name."""
        stem = like or "animation"
        names = (stem, *(f"{stem} {number}" for number in range(2, len(self.library.animations) + 2)))
        name = next(each for each in names if not self.library.has_animation(each))
        animation = copy.deepcopy(self.library.get_animation(like)) if like else Animation(_FIRST_LENGTH)
        with self._edit("Duplicate Animation" if like else "Add Animation"):
            self.library.add_animation(name, animation)
        return name

    def rename(self, name: str, new_name: str) -> None:
        with self._edit("Rename Animation") as mementos:
            self.library.rename_animation(name, new_name)
            self._tell_players(name, new_name, mementos)

    def remove(self, name: str) -> None:
        with self._edit("Delete Animation") as mementos:
            self.library.remove_animation(name)
            self._tell_players(name, "", mementos)

    @property
    def is_shared(self) -> bool:
        """Whether another player in the scene has the library, or a prefab does."""
        players = filter(self._document.is_in_scene, players_of(self._document, self.library))
        return any(each != self._player for each in players) or self.library in prefab_libraries(self._document)

    def unshare(self) -> None:
        """Give the player a copy of its library, which no other player has."""
        own = AnimationLibrary({name: copy.deepcopy(each) for name, each in self.library.animations.items()})
        nodes.set_field(self._document, self._player, AnimationPlayer, "library", own)

    def _tell_players(self, name: str, new_name: str, mementos: list[Memento]) -> None:
        store = store_of(self._document.world)
        for player in players_of(self._document, self.library):
            fields = {each: RawField(store, player, AnimationPlayer, each) for each in ("animation", "autoplay")}
            changes: list[tuple[RawField, object]] = [
                (each, new_name) for each in fields.values() if each.value == name
            ]
            if fields["animation"].value == name and not new_name:
                changes.append((RawField(store, player, AnimationPlayer, "playing"), False))
            for field, value in changes:
                mementos.append(field)
                field.write(value)

    def _edit(self, name: str) -> AbstractContextManager[list[Memento]]:
        _start_editing(self._document, self.library)
        return self._document.history.edit(name, Attributes(self.library, [self.library]))


class AnimationTools:
    """One animation, as one player would play it."""

    def __init__(self, document: Document, player: int, name: str) -> None:
        self._document = document
        self._player = player
        self._library = document.world.get(player, AnimationPlayer).library
        self.animation: Animation = self._library.get_animation(name)

    def target_of(self, track: Track) -> int | None:
        """Return a track's entity, or None if that or its component is missing."""
        target = target_of(self._document, self._player, track.path)
        is_lacking = target and isinstance(track, ValueTrack) and not self._document.world.has(target, track.component)
        return None if is_lacking else target

    def tracks_for(self, entity: int, kind: type, field: str) -> list[ValueTrack]:
        """Return the tracks of a field, or of any part of it."""
        tracks = (each for each in self.animation.tracks if isinstance(each, ValueTrack) and each.component is kind)
        return [each for each in tracks if f"{each.field}.".startswith(f"{field}.") and self.target_of(each) == entity]

    def set(self, owner: Animation | Track, name: str, value: Any, *, merge: object = None) -> None:
        """Change a setting of the animation or of one of its tracks."""
        with self._edit(f"Set {name.replace('_', ' ').title()}", owner, merge=merge):
            setattr(owner, name, value)

    # Tracks

    def add_track(self, entity: int, kind: type, field: str, time: float, value: Any) -> ValueTrack:
        """Add a track with its first key. The entity gets a component that it lacks, as a turn needs a Rotation."""
        path = path_to(self._document, self._player, entity)
        with self._edit("Add Track") as mementos:
            track = self.animation.add_track(path, kind, field)
            self.put_key(track, time, value)
            if not self._document.world.has(entity, kind):
                mementos.append(Components(store_of(self._document.world), entity))
                self._document.world.add(entity, kind())
        return track

    def add_event_track(self) -> Track:
        with self._edit("Add Track"):
            return self.animation.add_event_track()

    def add_sound_track(self) -> Track:
        with self._edit("Add Track"):
            return self.animation.add_sound_track()

    def remove_track(self, track: Track) -> None:
        with self._edit("Delete Track"):
            self.animation.remove_track(track)

    def retarget(self, track: Track, entity: int) -> None:
        self.set(track, "path", path_to(self._document, self._player, entity))

    # Keys

    def set_keys(self, time: float, values: dict[Track, Any], *, merge: object = None) -> list[Key]:
        """Give some tracks each a key at one time."""
        with self._edit("Set Key", *values, merge=merge):
            return [self.put_key(track, time, value) for track, value in values.items()]

    def put_key(self, track: Track, time: float, value: Any) -> Key:
        """Set a key inside an edit. One that it replaces leaves its ease, and the animation grows to reach it."""
        same = key_at(track, time)
        at = track.insert_key(time, value, ease=track.eases[same.at] if same else Ease.LINEAR)
        if self.animation.length is not None and time > self.animation.length:
            self.animation.length = time
        return Key(track, at)

    def set_value(self, key: Key, value: Any, *, merge: object = None) -> None:
        track = key.track
        with self._edit("Set Key", track, merge=merge):
            values = [value if at == key.at else each for at, each in enumerate(track.values)]
            track.set_keys(track.times, values, ease=track.eases)

    def set_ease(self, keys: Sequence[Key], ease: Easing) -> None:
        with self._edit("Set Ease", *(tracks := _by_track(keys))):
            for track, chosen in tracks.items():
                eases = [ease if at in chosen else each for at, each in enumerate(track.eases)]
                track.set_keys(track.times, track.values, ease=eases)

    def move_keys(self, keys: Sequence[Key], by: float, *, copies: bool = False, merge: object = None) -> list[Key]:
        """Move keys, or copies of them, in place of any that they land on. None goes before the start."""
        by = max(by, -min(each.time for each in keys))
        moved = []
        with self._edit("Copy Keys" if copies else "Move Keys", *(tracks := _by_track(keys)), merge=merge):
            for track, chosen in tracks.items():
                times = np.round(track.times[chosen] + by, 9).clip(0)
                is_kept = (abs(track.times[:, None] - times) > ROUNDING).all(axis=1)
                is_kept[chosen] &= copies
                kept = is_kept.nonzero()[0].tolist()
                every_time = np.concatenate([track.times[kept], times])
                _rebuild(track, kept + chosen, every_time)
                places = every_time.argsort(kind="stable").argsort()
                moved += [Key(track, at) for at in places[len(kept) :].tolist()]
        return moved

    def remove_keys(self, keys: Sequence[Key]) -> None:
        with self._edit("Delete Keys", *(tracks := _by_track(keys))):
            for track, chosen in tracks.items():
                kept = [at for at in range(len(track.times)) if at not in chosen]
                _rebuild(track, kept, track.times[kept])

    def memento(self, *parts: object) -> Memento:
        """Return a memento of the animation and of some of its tracks, which are about to be edited."""
        _start_editing(self._document, self._library)
        return Attributes(self.animation, dict.fromkeys([self.animation, *parts]), within=self._library)

    def _edit(self, name: str, *parts: object, merge: object = None) -> AbstractContextManager[list[Memento]]:
        return self._document.history.edit(name, self.memento(*parts), merge=merge)


def _start_editing(document: Document, library: AnimationLibrary) -> None:
    """An instance shares its prefab's library, which an edit would change for every instance and not in the file."""
    if prefab := prefab_libraries(document).get(library):
        raise ValueError(f"these animations are those of {prefab.name}; edit them in that prefab, or click Unshare")
    document.edited_resources[library] = None


def key_at(track: Track, time: float) -> Key | None:
    places = (abs(track.times - time) <= ROUNDING).nonzero()[0]
    return Key(track, int(places[-1])) if len(places) else None


def _by_track(keys: Sequence[Key]) -> dict[Track, list[int]]:
    tracks: dict[Track, list[int]] = {}
    for key in sorted(keys, key=lambda each: each.at):
        tracks.setdefault(key.track, []).append(key.at)
    return tracks


def _rebuild(track: Track, places: list[int], times: Any) -> None:
    """Give a track some of its own keys, at new times."""
    track.set_keys(times, [track.values[at] for at in places], ease=[track.eases[at] for at in places])


def is_keyable(kind: type, spec: Field) -> bool:
    """Return whether a track can set a field. An id would name another entity in the game than in the editor."""
    if kind in (AnimationPlayer, Rect, Foreign) or spec.is_entity:
        return False
    return issubclass(kind, Component) or not schema_of(kind).is_frozen


def keyable_fields(document: Document, entity: int) -> list[tuple[type, str]]:
    """Return each field of an entity that can have a track, and each number or uniform inside one."""
    present = kinds_on(document, entity)
    found = []
    for kind in dict.fromkeys([*TRANSFORM * (Position in present), *present]):
        for name, spec in editable_fields_of(kind).items():
            if is_keyable(kind, spec):
                value = getattr(document.component(entity, kind), name, None)
                parts = "rgba" if spec.is_color else "xy" if spec.shape == (2,) else ""
                inner = [f"uniforms.{each}" for each in value.uniforms] if isinstance(value, Material) else []
                inner += parts * issubclass(kind, Component)
                found += [(kind, field) for field in (name, *(f"{name}.{each}" for each in inner))]
    return found
