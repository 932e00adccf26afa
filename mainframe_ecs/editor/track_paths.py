"""The paths by which an animation's tracks find their entities."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from mainframe_ecs.components.animation.animation import AnimationLibrary
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.editor.document import Document
from mainframe_ecs.editor.history import Memento
from mainframe_ecs.editor.mementos import Attributes
from mainframe_ecs.state.instances import Instances
from mainframe_ecs.state.scene import component_of, walk
from mainframe_ecs.world.world import store_of


def target_of(document: Document, player: int, path: str) -> int | None:
    """Return the entity that a track's path leads to, by the rules that the player follows in a game."""
    world = document.world
    entity: int | None = player
    for step in f"{world.get(player, AnimationPlayer).root}/{path}".split("/"):
        if entity and step == "..":
            entity = world.parent(entity)
        elif entity and step not in ("", "."):
            entity = next((each for each in world.children(entity).tolist() if world.name(each) == step), None)
    return entity


def path_to(document: Document, player: int, entity: int) -> str:
    if (start := target_of(document, player, ".")) is None:
        raise ValueError("the AnimationPlayer's root leads to no entity; set it to '.' in the inspector")
    up = document.lineage(start)
    down = document.lineage(entity)
    steps = [".." for each in up if each not in down]
    steps += [document.world.name(each) or "" for each in reversed(down) if each not in up]
    if target_of(document, player, path := "/".join(steps) or ".") != entity:
        raise ValueError("a track finds its entity by name; give it, and each one above it, a name of its own")
    return path


def players_of(document: Document, library: AnimationLibrary) -> list[int]:
    """Return the players of a library, including those that only an undo would bring back."""
    store = store_of(document.world)
    players = store.select_all(AnimationPlayer)
    return list(players.entities[store.handles.decode(players.get("library")) == library].tolist())


def prefab_libraries(document: Document) -> dict[AnimationLibrary, Path]:
    """Return the libraries that lie inside the files of a scene's prefabs, each with its file."""
    instances = store_of(document.world).service(Instances).by_root.values()
    prefabs = {id(each.prefab): each.prefab for own in instances for each in own}
    return {
        library: prefab.path
        for prefab in prefabs.values()
        for node, _ in walk(prefab.scene)
        if (player := component_of(node, AnimationPlayer)) is not None
        for library in np.array(player.library, object).flat
        if library.path is None
    }


@contextmanager
def tracks_following(document: Document, mementos: list[Memento]) -> Iterator[None]:
    """Have tracks keep their entities through a change of names or parents.

    A library that other players or scenes may use is left as it is.
    """
    store = store_of(document.world)
    users: dict[AnimationLibrary, list[int]] = {}
    players = store.select_all(AnimationPlayer)
    for player, library in zip(players.entities.tolist(), store.handles.decode(players.get("library")), strict=True):
        if library.path is None and document.is_in_scene(player):
            users.setdefault(library, []).append(player)
    of_prefabs = prefab_libraries(document) if users else {}
    before = [
        (player, library, animation, track, target_of(document, player, track.path))
        for library, (player, *others) in users.items()
        if not others and library not in of_prefabs
        for animation in library.animations.values()
        for track in animation.tracks
    ]
    yield
    for player, library, animation, track, target in before:
        if target and target != target_of(document, player, track.path):
            with suppress(ValueError):  # the timeline shows the track as lost
                path = path_to(document, player, target)
                mementos.append(Attributes(animation, [track], within=library))
                track.path = path
