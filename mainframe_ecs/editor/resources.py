"""The resources that the editor has read. One file is one resource, whichever document or panel asks for it."""

from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary, WeakSet, ref

from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.schema.errors import AdapterError
from mainframe_ecs.components.schema.origins import Reloadable, current_stamp
from mainframe_ecs.components.schema.resource import Resource, is_edited, note_file, set_file, stamp_of
from mainframe_ecs.components.textures.texture import Texture, options_of, take_options
from mainframe_ecs.editor.folders import FONTS, is_same_file
from mainframe_ecs.editor.history import READ_AGAIN
from mainframe_ecs.formats.loading import read_file
from mainframe_ecs.formats.native.resources import TEXTURE_OPTIONS
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.formats.saving import save
from mainframe_ecs.formats.textures import read_texture
from mainframe_ecs.reloading.replacing import replace_content

Kind = TypeVar("Kind")
Report = Callable[[str], None]
Key = tuple[Path, tuple[object, ...]]  # a file, and the options that a texture was read with


class _Entry(NamedTuple):
    resource: ref[Resource]
    stamp: tuple[int, ...]  # of the file, when the editor last read or wrote it


class OpenResources:
    """Every document of an editor reads and writes through one of these. It keeps no resource alive."""

    def __init__(self) -> None:
        self._entries: dict[Key, _Entry] = {}
        self._names: dict[tuple[int, int], Path] = {}  # by device and inode
        self._assets: WeakSet[Resource] = WeakSet()  # pictures, fonts, sounds and themes, which the editor never writes
        self.editions: WeakKeyDictionary[Any, object] = WeakKeyDictionary()  # which the documents' histories share
        self.imports = 0  # counts the times that open resources have changed in place
        self._told: dict[Path, object] = {}  # the stamps of the files that could not be followed

    def load(self, path: Path, *, using: Any = ()) -> Any:
        """Read a file as `mf.load` does, or a font. A resource that is open stands for its file, in a scene too."""
        if path.suffix.lower() in FONTS:
            return self._shared(path, Font(path))
        reading = Reading(self._shared)
        loaded = self._shared(path, read_file(path, reading, using))
        reading.report(path)
        return loaded

    def load_kind(self, path: Path, kind: type[Kind]) -> Kind:
        """Read a file that must hold one kind of thing."""
        loaded = self.load(path)
        if not isinstance(loaded, kind):
            raise TypeError(f"{path.name} holds a {type(loaded).__name__}; choose a file that holds a {kind.__name__}")
        return loaded

    def save(self, resource: Any, path: Path) -> None:
        """Write a scene or a resource. It links to a picture that was redrawn meanwhile, and holds no stale copy."""
        for asset in self._assets:
            if asset.path and asset.path.is_file():
                note_file(asset, asset.path)
        save(resource, path)
        if isinstance(resource, Resource):
            self._register(resource, path)

    def link(self, resource: Resource, path: Path | None) -> None:
        """Make a resource that of a file, which the next save writes, or with None that of no file."""
        set_file(resource, path)
        if path and path.exists():
            self._register(resource, path)

    def is_in_step(self, resource: Resource, path: Path) -> bool:
        """Return whether a file is as it was when a resource was last read from it or saved to it."""
        key = self._key(resource, path)
        return self._owner(key) is resource and self._entries[key].stamp == stamp_of(path)

    def is_overtaken(self, resource: Resource) -> bool:
        """Return whether something else has written a resource's file since the editor last read or wrote it."""
        path = resource.path
        return path is not None and path.is_file() and not self.is_in_step(resource, path)

    def follow_files(self, report: Report, complain: Report) -> None:
        """Give each resource what something else has written to its file. One with edits of its own keeps those."""
        for entry in list(self._entries.values()):
            resource = entry.resource()
            if resource is None or (path := resource.path) is None:
                continue
            stamp = current_stamp(path)
            if stamp is not None and (stamp == entry.stamp or not self.is_overtaken(resource)):
                continue
            if self._told.get(path, ()) == stamp:
                continue
            self._told[path] = stamp
            if stamp is None:
                complain(f"{path.name} has gone, and what is open uses it; put it back, or choose another file")
            elif is_edited(resource):
                complain(f"{path.name} has been changed from elsewhere, and here too; saving will ask which to keep")
            elif isinstance(resource, Reloadable):
                try:
                    self.read_again(resource, path)
                except (OSError, ValueError, AdapterError) as error:
                    complain(f"Kept the old {path.name}: {error}")
                else:
                    report(f"Read {path.name} again, since it has changed")
                    del self._told[path]

    def read_again(self, resource: Resource, path: Path) -> None:
        """Make a resource as its file is. No history may then undo an earlier edit of it, which would lose that."""
        if isinstance(resource, Texture) and path.suffix.lower() != ".mres":
            fresh = read_texture(path, Counter(), lambda pixels: None, **options_of(resource))
        else:
            fresh = read_file(path, Reading(self._shared), ())
        replace_content(resource, fresh)
        note_file(resource, path)
        self._register(resource, path)
        self.editions[resource] = READ_AGAIN
        self.imports += 1

    def import_again(self, image: Path, old_settings: dict[str, Any]) -> None:
        """Give the open texture of an image its new import settings. One that has options of its own keeps them."""
        old_options = tuple(old_settings.get(name, default) for name, default in TEXTURE_OPTIONS.items())
        for key in [each for each in self._entries if each[1] == old_options and is_same_file(each[0], image)]:
            texture = self._entries.pop(key).resource()
            if isinstance(texture, Texture) and texture.path:  # an SVG's has none, and scenes hold it whole
                replace_content(texture, fresh := Reading().image(image))
                take_options(texture, fresh)
                self._register(texture, image)
                self.imports += 1

    @contextmanager
    def reverting(self, *, but: Container[Resource] = ()) -> Iterator[None]:
        """Forget the edited resources, so that the block reads their files afresh. An error brings them back.

        Surround the closing of a document with it. `but` has those that other documents still use.
        """
        before = self._entries
        alive = {key: resource for key, entry in before.items() if (resource := entry.resource()) is not None}
        self._entries = {key: before[key] for key, each in alive.items() if each in but or not is_edited(each)}
        try:
            yield
        except BaseException:
            self._entries = before
            raise

    def _shared(self, path: Path, fresh: Any) -> Any:
        """Return the open resource of a file. If there is none, `fresh` becomes that."""
        if not isinstance(fresh, Resource):
            return fresh
        key = self._key(fresh, path)
        known = self._owner(key)
        # A file that another program has changed is read again, unless that would lose edits.
        if known is not None and (self._entries[key].stamp == stamp_of(path) or (known.path and is_edited(known))):
            return known
        self._register(fresh, path)
        return fresh

    def _register(self, resource: Resource, path: Path) -> None:
        """The resource that had a `.mres` file loses it. Its scene then holds it whole, and never writes it there."""
        key = self._key(resource, path)
        if path.suffix.lower() != ".mres" or not isinstance(resource, Reloadable):
            self._assets.add(resource)
        elif (previous := self._owner(key)) is not None and previous is not resource:
            set_file(previous, None)
        self._entries[key] = _Entry(ref(resource), stamp_of(path))

    def _owner(self, key: Key) -> Resource | None:
        """Return the resource that was read from a file or saved to it, unless it has gone to another since."""
        resource = self._entries[key].resource() if key in self._entries else None
        if resource is None or resource.path is None:
            return None if key[0].suffix.lower() == ".mres" else resource  # what is imported has no path
        return resource if is_same_file(resource.path, key[0]) else None

    def _key(self, resource: Resource, path: Path) -> Key:
        """A file goes by the first name that it was seen under, since hard links and letter case give it others."""
        status = path.stat()
        identity = status.st_dev, status.st_ino
        name = path.resolve()
        if identity not in self._names or not is_same_file(self._names[identity], name):
            same = (known for known in self._names.values() if known.name.casefold() == name.name.casefold())
            self._names[identity] = next((known for known in same if is_same_file(known, name)), name)
        return self._names[identity], tuple(options_of(resource).values()) if isinstance(resource, Texture) else ()
