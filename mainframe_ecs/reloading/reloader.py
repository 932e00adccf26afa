"""Reading again what has changed on disk. What cannot be read stays as it was, and a line says why."""

import gc
import os
import sys
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakSet

from mainframe_ecs.components.canvas.material import SHADER_SUFFIX, Material
from mainframe_ecs.components.levels.signals import FileChanged
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.origins import ORIGINS, Origin, Stamp, Trace, current_stamp, tracing
from mainframe_ecs.components.schema.resource import Resource, edition_of_resource, note_file
from mainframe_ecs.components.sound.sound import SUFFIXES as SOUNDS
from mainframe_ecs.components.textures.texture import Texture, options_of
from mainframe_ecs.formats.loading import IMAGES, read_file
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.textures import read_texture
from mainframe_ecs.reloading.replacing import replace_content
from mainframe_ecs.reloading.watcher import Watcher
from mainframe_ecs.systems.canvas.picking import Picker
from mainframe_ecs.world import World, store_of

_MEDIA = (*IMAGES, *SOUNDS)  # these change in place, with no need of what links to them
_LEVELS = (".mscene", ".tscn", ".tmx", ".tmj", ".tx", ".tj", ".world", ".ldtk", ".ldtkl")


class Reloader:
    """Follows the files while some worlds play."""

    def __init__(self) -> None:
        self._worlds: WeakSet[World] = WeakSet()
        self._watcher = Watcher()
        for origin in ORIGINS.all():
            self._watch(origin)
        ORIGINS.on_added = self._watch

    def poll(self, playing: World) -> bool:
        """Call this between ticks. It returns whether anything was reloaded, and waits for a replay to end."""
        if playing not in self._worlds:
            self._worlds.add(playing)  # a level that waits behind a menu's world hears of changes too
        if not self._watcher.is_due or playing.input.replaying:
            return False
        self._watcher.is_due = False
        batch = Batch()
        batch.run()
        self._watcher.is_awaiting = any(origin.failure for origin in ORIGINS.all())
        for world in list(self._worlds):
            if batch.has_replaced:
                store_of(world).service(Picker).forget_boxes()
            for path in batch.paths:
                world.emit(FileChanged(path=str(path), name=path.name))
        return batch.has_replaced

    def close(self) -> None:
        ORIGINS.on_added = None
        self._watcher.close()

    def _watch(self, origin: Origin) -> None:
        if origin.part is None:  # its level has the same files
            self._watcher.add(origin.stamps)


class Batch:
    """One look at all the files. `paths` are those that the game is to hear of."""

    def __init__(self) -> None:
        self.paths: dict[Path, None] = {}
        self.has_replaced = False
        self._lines: dict[str, None] = {}
        self._stamps: dict[Path, Stamp] = {}
        self._unclaimed: dict[tuple[Path, int], Trace] = {}  # readings of levels, by the parts that they still have

    def run(self) -> None:
        if not any(self._differs(*each) for origin in ORIGINS.all() for each in origin.stamps.items()):
            return
        gc.collect()  # a resource that the game has dropped need not be read
        # A sheet comes before its old texture, which may then shrink with no frame in the way.
        for resource, origin in sorted(ORIGINS.of_resource.items(), key=lambda each: isinstance(each[0], Texture)):
            self._follow(resource, origin)
        for origin in list(ORIGINS.of_level.values()):
            self._follow(None, origin)
        for line in self._lines:
            print(line, file=sys.stderr, flush=True)

    def _follow(self, resource: Any, origin: Origin) -> None:
        changed = [path for path, stamp in origin.stamps.items() if self._differs(path, stamp)]
        if not changed:
            return
        if not _is_concerned(resource, origin, changed):
            origin.stamps = origin.stamps | {path: self._stamps[path] for path in changed}
            return
        try:
            self._reload(resource, origin)
        except Exception as error:  # whatever a half-written file leads to, the game goes on
            if origin.failure != (failure := f"Kept the old {origin.path.name}: {error}"):
                self._lines[failure] = None
            origin.failure = failure
        else:
            self.has_replaced |= resource is not None
            if origin.part is None:
                self.paths[origin.path] = None
            for path in changed:
                self._lines[f"{'Noticed a change to' if resource is None else 'Reloaded'} {path.name}"] = None

    def _differs(self, path: Path, stamp: Stamp) -> bool:
        if path not in self._stamps:
            self._stamps[path] = current_stamp(path)
        now = self._stamps[path]
        return now != stamp and (now is None or now != ORIGINS.written.get(Path(os.path.realpath(path))))

    def _reload(self, resource: Any, origin: Origin) -> None:
        new, trace = self._part(origin, *origin.part) if origin.part else _read(resource, origin)
        if resource is not None:
            replace_content(resource, new)
            if isinstance(resource, Resource) and resource.path and resource.path == new.path:
                note_file(resource, resource.path)  # so that a scene still links to it
        ORIGINS.add(resource, replace(trace.origin, part=origin.part))

    def _part(self, origin: Origin, number: int, count: int) -> tuple[Any, Trace]:
        """The level itself has not changed, so its resources are made in the same order as before."""
        if (origin.path, number) not in self._unclaimed:
            _, trace = _read(None, origin)
            self._unclaimed |= {(origin.path, each): trace for each in range(len(trace.parts))}
        trace = self._unclaimed.pop((origin.path, number), Trace(origin))
        if len(trace.parts) != count:
            raise ValueError("it has other tile sets or sheets than it had; load it again")
        return trace.parts[number], trace


def _is_concerned(resource: Any, origin: Origin, changed: list[Path]) -> bool:
    if origin.part and any(path == origin.path or path.suffix.lower() in _LEVELS for path in changed):
        del ORIGINS.of_resource[resource]  # the game is told of the level, and has the old one until it loads that
        return False
    if any(path == origin.path or path.suffix.lower() not in _MEDIA for path in changed):
        return True
    # A sheet or a tile set may have made its own textures from an image, but a picture must not undo a game's edits.
    return isinstance(resource, Resource) and edition_of_resource(resource) == origin.edition


def _read(like: Any, origin: Origin) -> tuple[Any, Trace]:
    """Read a file as it was read before."""
    path = origin.path
    if not path.is_file():
        raise FileNotFoundError(f"there is no longer a file at {path}")
    with warnings.catch_warnings(action="ignore"), tracing(path, using=origin.using, options=origin.options) as trace:
        new: Any
        if isinstance(like, Material) and path.suffix.lower() == SHADER_SUFFIX:
            new = Material(path, uniforms=like.uniforms, blend=like.blend, unshaded=like.unshaded)
        elif isinstance(like, Texture) and path.suffix.lower() != ".mres":
            new = read_texture(path, Counter(), lambda pixels: None, **options_of(like), **origin.options)
        else:
            new = read_file(path, reading := Reading(), origin.using)
            if newly := sorted(trace.origin.skipped - origin.skipped):
                causes = [each for each in reading.omissions if each.startswith(newly[0])]
                raise FormatError(f"{(causes or newly)[0]} cannot be read")
    return new, trace
