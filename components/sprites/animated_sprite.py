"""A flipbook."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.schema.fields import REQUIRED, Int32, Vec2, field
from mainframe_ecs.components.sprites import playback
from mainframe_ecs.components.sprites.reel import Reel, playing_speeds
from mainframe_ecs.components.sprites.sprite import Sprite, drawn_rects
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.selection import Selection
from mainframe_ecs.components.storage.views import EntityView


class AnimatedSprite(Component):
    """Plays the animations of a `SpriteFrames`.

    The methods work on every view: one entity's, many entities', and a query's. For many, each argument is
    one value or an array with a value for each, and results are arrays.
    """

    requires = (CanvasItem,)
    _excludes = (Sprite,)
    _positional = 1
    _derived = ("_clip", "_cel", "_rate")

    frames: SpriteFrames = field(REQUIRED, on_set=playback.set_frames)
    animation: str = field(playback.DEFAULT, on_set=playback.set_animation)
    autoplay: str = ""
    playing: bool = field(False, on_set=playback.set_playing)
    frame: Int32 = field(0, on_set=playback.set_frame)
    frame_progress: float = 0.0
    speed_scale: float = field(1.0, on_set=playback.set_speed_scale)
    centered: bool = True
    offset: Vec2
    flip_h: bool = False
    flip_v: bool = False

    _custom_speed: float = 1.0
    _direction: Annotated[Any, np.int8] = 1  # -1 while a ping-pong is on its way back
    _past_autoplay: bool  # in a scene: it has gone on to something else, and must not start afresh
    _clip: Int32
    _cel: Int32
    _rate: float  # progress a second, signed; 0 when not playing

    def play(self, name: Any = None, custom_speed: Any = 1.0, *, from_end: Any = False) -> None:
        """Start an animation, or resume the current one. Calling it again while it plays changes nothing."""
        if isinstance(self, EntityView) and from_end is False and _already_plays(self, name, custom_speed):
            return
        sprites = self._selection()
        playback.play(
            sprites,
            None if name is None else _argument(sprites, "animation", name),
            _argument(sprites, "_custom_speed", custom_speed, "custom_speed"),
            _argument(sprites, "playing", from_end, "from_end"),
        )

    def play_backwards(self, name: Any = None) -> None:
        self.play(name, -1.0, from_end=True)

    def pause(self) -> None:
        playback.set_playing(self._selection(), False)

    def stop(self) -> None:
        """Pause, and go back to the start of the first frame."""
        playback.stop(self._selection())

    def is_playing(self) -> Any:
        return self.playing

    def set_frame_and_progress(self, frame: Any, progress: Any) -> None:
        sprites = self._selection()
        checked = _argument(sprites, "frame", frame), _argument(sprites, "frame_progress", progress)
        playback.set_frame_and_progress(sprites, *checked)

    def get_playing_speed(self) -> Any:
        """`speed_scale` times the custom speed, negative when going backwards and 0 when not playing."""
        return self._per_entity(playing_speeds(self._selection(writes=False)) + 0.0)

    def get_rect(self) -> Any:
        """The drawn rectangle in the entity's own space, as `(x, y, width, height)`."""
        sprites = self._selection(writes=False)
        cels, which = np.unique(sprites.get("_cel"), return_inverse=True)
        frames = [sprites.store.service(Reel).cels[cel] for cel in cels.tolist()]
        sizes = [frame.size if frame else (0, 0) for frame in frames]
        return self._per_entity(drawn_rects(sprites, np.reshape(sizes, (-1, 2))[which]))

    @classmethod
    def _validate(cls, values: dict[str, Any]) -> None:
        playback.check_names(values["frames"], values["animation"], unless=playback.DEFAULT)
        playback.check_names(values["frames"], values["autoplay"], unless="")

    @classmethod
    def _validate_change(cls, selection: Selection, values: dict[str, Any]) -> None:
        if "autoplay" in values or ("animation" in values and len(values) > 1):
            frames = values.get("frames", selection.store.handles.decode(selection.get("frames")))
            playback.check_names(frames, values.get("autoplay", ""), unless="")
            playback.check_names(frames, values.get("animation"), unless=None)

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        for name, unset in (("animation", playback.DEFAULT), ("autoplay", "")):
            for frames, animation in set(zip(columns["frames"], columns[name], strict=True)):
                if not frames.has_animation(animation):  # removed since
                    columns[name][(columns["frames"] == frames) & (columns[name] == animation)] = unset
        strayed = (columns["animation"] != columns["autoplay"]) | ~columns["playing"]
        columns["_past_autoplay"] = strayed & (columns["autoplay"] != "")

    @classmethod
    def _stored(cls, selection: Selection) -> None:
        playback.start(selection)


def _argument(sprites: Selection, like: str, value: Any, label: str | None = None) -> Any:
    """A method's argument, checked as the field `like` would check it."""
    spec = sprites.kind._fields[like]
    spec = spec if label is None else replace(spec, label=label)
    checked = spec.checked(value)
    spec.require_rows(checked, len(sprites))
    return checked


def _already_plays(sprite: Any, name: Any, custom_speed: Any) -> bool:
    """The fast path for a game that calls `play` every tick."""
    column, row = sprite._store.locate(sprite._entity, AnimatedSprite)
    arrays, objects = column.arrays, sprite._store.handles.objects
    return bool(
        (name is None or (isinstance(name, str) and name == objects[arrays["animation"].item(row)]))
        and isinstance(custom_speed, int | float)
        and custom_speed == arrays["_custom_speed"].item(row)
        and arrays["playing"].item(row)
        and arrays["frame_progress"].item(row) < 1
    )
