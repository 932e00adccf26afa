"""Edits of a `SpriteFrames`, and a preview of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteAnimation, SpriteFrame, SpriteFrames
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.mementos import Attributes, Rows
from mainframe_ecs.formats.reading import distinct_names
from mainframe_ecs.world import World
from mainframe_ecs.world.world import store_of


class FramesTools:
    def __init__(self, document: Document, frames: SpriteFrames) -> None:
        self._document = document
        self.frames = frames

    def add(self, like: SpriteAnimation | None = None) -> SpriteAnimation:
        name = distinct_names([*(each.name for each in self.frames.animations), like.name if like else "animation"])[-1]
        with self._edit("Duplicate Animation" if like else "Add Animation") as users:
            animation = self.frames.add_animation(name)
            if like:
                animation.frames = like.frames
                animation.speed = like.speed
                animation.loop = like.loop
            if len(self.frames.animations) == 1:
                self._document.world.set(users, AnimatedSprite, animation=name)
        return animation

    def rename(self, animation: SpriteAnimation, name: str) -> None:
        if (old := animation.name) != name:
            with self._edit("Rename Animation", animation) as users:
                before = np.asarray(self._document.world.get(users, AnimatedSprite).playing)
                self.frames.rename_animation(old, name)
                self._redirect(users, old, name, name)
                self._document.world.set(users, AnimatedSprite, playing=before)

    def delete(self, animation: SpriteAnimation) -> None:
        with self._edit("Delete Animation") as users:
            self.frames.remove_animation(animation.name)
            self._redirect(users, animation.name, next((each.name for each in self.frames.animations), None), "")

    def set(self, animation: SpriteAnimation, name: str, value: Any, *, label: str = "", merge: object = None) -> None:
        with self._edit(label or f"Set {name}", animation, merge=merge) as users:
            setattr(animation, name, value)
            for user in users.tolist():  # one whose animation was empty has stopped
                if (sprite := self._document.world.get(user, AnimatedSprite)).autoplay == animation.name:
                    sprite.play(animation.name)

    def insert(self, animation: SpriteAnimation, at: int, frames: Sequence[SpriteFrame]) -> None:
        self.set(animation, "frames", [*animation.frames[:at], *frames, *animation.frames[at:]], label="Add Frames")

    def remove(self, animation: SpriteAnimation, at: int) -> None:
        self.set(animation, "frames", animation.frames[:at] + animation.frames[at + 1 :], label="Delete Frame")

    def move(self, animation: SpriteAnimation, at: int, to: int) -> None:
        if at != to and 0 <= to < len(frames := list(animation.frames)):
            frames.insert(to, frames.pop(at))
            self.set(animation, "frames", frames, label="Move Frame")

    def set_duration(self, animation: SpriteAnimation, at: int, duration: float, *, merge: object = None) -> None:
        frames = [
            replace(each, duration=duration) if number == at else each for number, each in enumerate(animation.frames)
        ]
        self.set(animation, "frames", frames, label="Set Duration", merge=merge)

    def _redirect(self, users: Any, old: str, shown: str | None, autoplay: str) -> None:
        world = self._document.world
        sprites = world.get(users, AnimatedSprite)
        world.set(users[sprites.autoplay == old], AnimatedSprite, autoplay=autoplay)
        if shown:
            world.set(users[sprites.animation == old], AnimatedSprite, animation=shown)

    @contextmanager
    def _edit(self, name: str, *objects: object, merge: object = None) -> Iterator[Any]:
        """Make one undoable edit, and yield the sprites that use the frames.

        Those follow the edit, so their state is kept too.
        """
        world = self._document.world
        store = store_of(self._document.world)
        sprites = store.select_all(AnimatedSprite)
        users = sprites.entities[store.handles.decode(sprites.get("frames")) == self.frames]
        self._document.edited_resources[self.frames] = None
        with self._document.history.edit(
            name,
            _FramesAndSprites(
                Attributes(self.frames, [self.frames, *objects]), Rows(store_of(world), users, AnimatedSprite)
            ),
            merge=merge,
        ):
            yield users


class _FramesAndSprites:
    """A memento that reads the sprites before their frames change, and writes them after."""

    def __init__(self, frames: Attributes, sprites: Rows) -> None:
        self._frames = frames
        self._sprites = sprites
        self.resource = frames.resource

    def swap(self) -> None:
        self._sprites.swap(between=self._frames.swap)


class Preview:
    """Plays an animation in a world of its own, by the engine's own rules."""

    def __init__(self, frames: SpriteFrames) -> None:
        self._world = World()
        self.sprite = self._world.get(self._world.spawn(AnimatedSprite(frames)), AnimatedSprite)

    def play(self, animation: SpriteAnimation, *, backwards: bool = False) -> None:
        self.sprite.stop()
        self.sprite.animation = animation.name
        if backwards:
            self.sprite.set_frame_and_progress(max(len(animation.frames) - 1, 0), 1)
        self.sprite.play(animation.name, -1.0 if backwards else 1.0, from_end=backwards)

    def advance(self, seconds: float) -> None:
        self._world.step(dt=seconds)
