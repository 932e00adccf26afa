"""Small pictures of files. They are made one at a time, while the editor has nothing else to do."""

import warnings
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

import mainframe_ecs as mf
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.resource import stamp_of
from mainframe_ecs.display.extent import extent_of
from mainframe_ecs.editor.wording import for_designers
from mainframe_ecs.formats.loading import read_file
from mainframe_ecs.formats.reading import Reading

SIDE = 128  # pixels, at most
_SCENE_SIDE = 3 * SIDE  # before it is cropped
_KEPT = 400
_LARGEST_SCENE = 2 << 20  # bytes: a scene is drawn between two frames, and the editor waits for it


class Thumbnail(NamedTuple):
    texture: mf.Texture | None
    caption: str


Key = tuple[Path, object]


class Thumbnails:
    def __init__(self) -> None:
        self._made: OrderedDict[Key, Thumbnail] = OrderedDict()
        self._wanted: list[Key] = []
        self._reader = ThreadPoolExecutor(1)
        self._reading: tuple[Key, Future[Any]] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._wanted or self._reading)

    def start_frame(self) -> None:
        """Forget what was asked for, since it may have scrolled out of view."""
        self._wanted = []

    def get(self, path: Path) -> Thumbnail | None:
        """Return a file's thumbnail or, if it has yet to be made, ask for that."""
        try:
            key = path, stamp_of(path)
        except OSError:
            return None
        if key not in self._made:
            self._wanted.append(key)
            return None
        self._made.move_to_end(key)
        return self._made[key]

    def work(self, *, waits: bool = False) -> bool:
        """Take the next step, and return whether that finished a thumbnail."""
        self._read_the_next()
        if self._reading is None or not (waits or self._reading[1].done()):
            return False
        key, reading = self._reading
        self._reading = None
        self._wanted = [each for each in self._wanted if each != key]
        try:
            loaded = reading.result()
            self._made[key] = _of_scene(loaded, key[0]) if isinstance(loaded, mf.Scene) else loaded
        except (OSError, ValueError, TypeError, LookupError, mf.AdapterError) as error:
            self._made[key] = Thumbnail(None, for_designers(str(error)))
        if len(self._made) > _KEPT:
            self._made.popitem(last=False)
        self._read_the_next()
        return True

    def _read_the_next(self) -> None:
        if self._reading is None and self._wanted:
            self._reading = self._wanted[0], self._reader.submit(_read, self._wanted[0][0])

    def close(self) -> None:
        self._reader.shutdown(cancel_futures=True)


def _read(path: Path) -> Thumbnail | mf.Scene:
    """This runs in a thread, so it shares no resource with the documents, and leaves drawing to its caller."""
    match loaded := read_file(path, Reading(), ()):
        case mf.Scene():
            return loaded
        case mf.Texture():
            return Thumbnail(_shrunk(loaded.pixels), "Image, {} by {}".format(*loaded.size))
        case mf.SpriteFrames():
            caption = f"SpriteFrames: {', '.join(each.name for each in loaded.animations)}"
            if (frame := next((each.frames[0] for each in loaded.animations if each.frames), None)) is None:
                return Thumbnail(None, caption)
            x, y, width, height = map(int, frame.region or (0, 0, *frame.texture.size))
            return Thumbnail(_shrunk(frame.texture.pixels[y : y + max(height, 1), x : x + max(width, 1)]), caption)
        case mf.TileSet():
            atlases = (_shrunk(each.texture.pixels) for each in loaded.sources if isinstance(each, mf.AtlasSource))
            return Thumbnail(next(atlases, None), "TileSet, with cells of {} by {}".format(*loaded.tile_size))
    return Thumbnail(None, type(loaded).__name__)


def _of_scene(scene: mf.Scene, path: Path) -> Thumbnail:
    if path.stat().st_size > _LARGEST_SCENE:
        return Thumbnail(None, "Scene")
    with warnings.catch_warnings(action="ignore"):  # opening it tells of those
        world = mf.World()
        world.instantiate(scene)
        rect = extent_of(world)
        pixels = mf.render(world, rect=rect, zoom=min(_SCENE_SIDE / max(rect[2:]), 1))
    if (box := Image.fromarray(pixels).getbbox()) is None:  # the extent also has what is hidden, such as a glow
        return Thumbnail(None, "Scene")
    left, top, right, bottom = box
    return Thumbnail(_shrunk(pixels[top:bottom, left:right]), "Scene")


def _shrunk(pixels: Array) -> mf.Texture:
    image = Image.fromarray(pixels)
    image.thumbnail((SIDE, SIDE), Image.Resampling.BOX)
    return mf.Texture(image)
