"""A flipbook."""

from typing import Annotated, Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.fields import REQUIRED, Int32, Vec2, field
from mainframe_ecs.components.schema.loose_types import Flags, Numbers, RectLike
from mainframe_ecs.components.schema.record import fields_of
from mainframe_ecs.components.sprites import playback
from mainframe_ecs.components.sprites.animation_table import AnimationTable
from mainframe_ecs.components.sprites.sprite import Sprite, drawn_rects
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.ids import IdList
from mainframe_ecs.components.storage.members import members_of, per_entity, selection_of
from mainframe_ecs.components.storage.store import Store


class AnimatedSprite(Component):
    """Plays the animations of a `SpriteFrames`.

    The methods work on every view: one entity's, many entities', and a query's. For many, each argument is
    one value or an array with a value for each, and results are arrays.
    """

    requires = (CanvasItem,)
    _excludes = (Sprite,)
    _positional = 1
    _cross_checked = ("animation", "autoplay")
    _validate = staticmethod(playback.validate)
    _stored = staticmethod(playback.start)

    frames: SpriteFrames = field(REQUIRED).hooked(on_set=playback.set_frames)
    animation: str = field(playback.DEFAULT).hooked(on_set=playback.set_animation)
    autoplay: str = ""
    playing: bool = field(False).hooked(on_set=playback.set_playing)
    frame: Int32 = field(0).hooked(on_set=playback.set_frame)
    frame_progress: float = 0.0
    speed_scale: float = field(1.0).hooked(on_set=playback.set_speed_scale)
    centered: bool = True
    offset: Vec2 = field(unit="pixels")
    flip_h: bool = False
    flip_v: bool = False

    _custom_speed: float = 1.0
    _direction: Annotated[Any, np.int8] = 1  # -1 while a ping-pong is on its way back
    _past_autoplay: bool  # in a scene: it has gone on to something else, and must not start afresh
    _clip: Int32 = field(derived=True)
    _cel: Int32 = field(derived=True)
    _rate: float = field(derived=True)  # progress a second, signed; 0 when not playing

    def play(self, name: Any = None, custom_speed: Numbers = 1.0, *, from_end: Flags = False) -> None:
        """Start an animation, or resume the current one. Calling it again while it plays changes nothing."""
        store, sprites = members_of(self)
        playback.play(
            store,
            sprites,
            None if name is None else _NAME.checked_rows(name, len(sprites)),
            _CUSTOM_SPEED.checked_rows(custom_speed, len(sprites)),
            _FROM_END.checked_rows(from_end, len(sprites)),
        )

    def play_backwards(self, name: Any = None) -> None:
        self.play(name, -1.0, from_end=True)

    def pause(self) -> None:
        playback.set_playing(*members_of(self), False)

    def stop(self) -> None:
        """Pause, and go back to the start of the first frame."""
        playback.stop(*members_of(self))

    def is_playing(self) -> Flags:
        return self.playing

    def set_frame_and_progress(self, frame: Numbers, progress: Numbers) -> None:
        store, sprites = members_of(self)
        frame = _FIELDS["frame"].checked_rows(frame, len(sprites))
        progress = _FIELDS["frame_progress"].checked_rows(progress, len(sprites))
        playback.set_frame_and_progress(store, sprites, frame, progress)

    def get_playing_speed(self) -> Numbers:
        """`speed_scale` times the custom speed, negative when going backwards and 0 when not playing."""
        sprites = selection_of(self, writes=False)
        speeds = sprites.get("speed_scale") * sprites.get("_custom_speed")
        return per_entity(self, speeds * sprites.get("_direction") * sprites.get("playing") + 0.0)

    def get_rect(self) -> RectLike:
        """The drawn rectangle in the entity's own space, as `(x, y, width, height)`."""
        sprites = selection_of(self, writes=False)
        cels, which = np.unique(sprites.get("_cel"), return_inverse=True)
        frames = [sprites.store.service(AnimationTable).cels[cel] for cel in cels.tolist()]
        sizes = [frame.size if frame else (0, 0) for frame in frames]
        return per_entity(self, drawn_rects(sprites, np.reshape(sizes, (-1, 2))[which]))

    @classmethod
    def _validate_change(cls, store: Store, entities: IdList, values: dict[str, Any]) -> None:
        frames = values["frames"] if "frames" in values else store.field_of(entities, cls, "frames")
        playback.check_names(frames, values.get("autoplay", ""), "")
        playback.check_names(frames, values.get("animation"), None)

    @classmethod
    def _packing(cls, columns: dict[str, Array]) -> None:
        for name, unset in (("animation", playback.DEFAULT), ("autoplay", "")):
            for frames, animation in set(zip(columns["frames"], columns[name], strict=True)):
                if not frames.has_animation(animation):  # removed since
                    columns[name][(columns["frames"] == frames) & (columns[name] == animation)] = unset
        strayed = (columns["animation"] != columns["autoplay"]) | ~columns["playing"]
        columns["_past_autoplay"] = strayed & (columns["autoplay"] != "")


_FIELDS = fields_of(AnimatedSprite)
# The arguments of `play` are checked as these fields are.
_NAME = _FIELDS["animation"]
_CUSTOM_SPEED = _FIELDS["_custom_speed"].with_changes(label="custom_speed")
_FROM_END = _FIELDS["playing"].with_changes(label="from_end")
