"""What a game's calls do to animated sprites, for any number of them at once."""

from typing import Any

import numpy as np

from mainframe_ecs.components.arrays import Array
from mainframe_ecs.components.sprites.reel import Reel, playing_speeds
from mainframe_ecs.components.sprites.signals import AnimationChanged, FrameChanged, SpriteFramesChanged
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrames
from mainframe_ecs.components.storage.selection import Selection

DEFAULT = "default"


def start(sprites: Selection) -> None:
    """Make new rows ready. They keep the frame they were given, so a crowd can start out of step."""
    handles = sprites.store.handles
    autoplay = sprites.get("autoplay")
    starts = (autoplay != handles.encode("")) & ~sprites.get("_past_autoplay")
    sprites.put("_past_autoplay", False)
    sprites.put("animation", np.where(starts, autoplay, sprites.get("animation")))
    sprites.put("playing", sprites.get("playing") | starts)
    _fall_back_to_first_animation(sprites)


def play(sprites: Selection, name: Any, custom_speed: Any, from_end: Any) -> None:
    reel = sprites.store.service(Reel)
    clip = reel.clips(sprites, name, strict=True)
    old_clip, frame, progress = sprites.get("_clip"), sprites.get("frame"), sprites.get("frame_progress")
    last = reel.length[clip] - 1
    plays = last >= 0
    switched = plays & (clip != old_clip)
    backwards = sprites.get("speed_scale") * custom_speed < 0
    to_end = plays & from_end & (switched | backwards & (frame == 0) & (progress <= 0))
    to_start = plays & np.logical_not(from_end) & (switched | ~backwards & (frame == last) & (progress >= 1))
    playing, old_speed = sprites.get("playing"), sprites.get("_custom_speed")
    # A ping-pong on its way back keeps going, so that calling `play` every tick is harmless.
    undisturbed = ~plays | playing & ~switched & (old_speed == custom_speed)
    direction = np.where(undisturbed, sprites.get("_direction"), 1)
    to_start &= direction > 0
    to_end &= direction > 0
    if name is not None:
        handle = sprites.store.handles.encode(name)
        sprites.put("animation", np.where(plays, handle, sprites.get("animation")))
    sprites.put("_clip", np.where(plays, clip, old_clip))
    sprites.put("_direction", direction)
    sprites.put("_custom_speed", np.where(plays, custom_speed, old_speed))
    sprites.put("playing", playing | plays)
    _go_to(sprites, np.where(to_end, last, frame * ~to_start), np.where(to_end, 1, progress * ~to_start))
    _finish(sprites, AnimationChanged, switched)


def stop(sprites: Selection) -> None:
    sprites.put("playing", False)
    sprites.put("_custom_speed", 1)
    sprites.put("_direction", 1)
    set_frame_and_progress(sprites, 0, 0)


def set_frame_and_progress(sprites: Selection, frame: Any, progress: Any) -> None:
    _go_to(sprites, frame, progress)
    sprites.store.settle()


def set_frame(sprites: Selection, frame: Any) -> None:
    set_frame_and_progress(sprites, frame, playing_speeds(sprites) < 0)


def set_playing(sprites: Selection, playing: Any) -> None:
    sprites.put("playing", playing)
    sprites.store.service(Reel).derive(sprites)


def set_speed_scale(sprites: Selection, scale: Any) -> None:
    sprites.put("speed_scale", scale)
    sprites.store.service(Reel).derive(sprites)


def set_animation(sprites: Selection, name: Any) -> None:
    reel = sprites.store.service(Reel)
    clip = reel.clips(sprites, name, strict=True)
    switched, length = clip != sprites.get("_clip"), reel.length[clip]
    sprites.put("animation", sprites.store.handles.encode(name))
    sprites.put("_clip", clip)
    sprites.put("_direction", np.where(switched, 1, sprites.get("_direction")))
    sprites.put("playing", sprites.get("playing") & (length > 0))
    sprites.store.events.emit(AnimationChanged, entity=sprites.entities[switched])
    backwards = playing_speeds(sprites) < 0
    frame = np.where(switched, (length - 1) * backwards, sprites.get("frame"))
    set_frame_and_progress(sprites, frame, np.where(switched, backwards, sprites.get("frame_progress")))


def set_frames(sprites: Selection, frames: Any) -> None:
    store = sprites.store
    handles = np.broadcast_to(store.handles.encode(frames), len(sprites))
    differs = handles != sprites.get("frames")
    sprites = store.select(sprites.entities[differs], sprites.kind)
    sprites.put("frames", handles[differs])
    autoplay = sprites.get("autoplay")
    known = store.service(Reel).clips(sprites, store.handles.decode(autoplay)) > 0
    sprites.put("autoplay", np.where(known, autoplay, store.handles.encode("")))
    old_frame, old_name = sprites.get("frame"), sprites.get("animation")
    for name, value in {"playing": 0, "_custom_speed": 1, "_direction": 1, "frame": 0, "frame_progress": 0}.items():
        sprites.put(name, value)
    _fall_back_to_first_animation(sprites)
    store.events.emit(FrameChanged, entity=sprites.entities[old_frame != 0], frame=0)
    store.events.emit(AnimationChanged, entity=sprites.entities[old_name != sprites.get("animation")])
    _finish(sprites, SpriteFramesChanged, np.ones(len(sprites), bool))


def check_names(frames: Any, names: Any, *, unless: str | None) -> None:
    """Refuse names that the frames lack."""
    pairs = np.broadcast_arrays(np.asarray(frames, object), np.asarray(names, object))
    for resource, name in dict.fromkeys(zip(*(array.ravel().tolist() for array in pairs), strict=True)):
        if name != unless:
            resource.get_animation(name)


def _fall_back_to_first_animation(sprites: Selection) -> None:
    reel, handles = sprites.store.service(Reel), sprites.store.handles
    missing = reel.clips(sprites) == 0
    if missing.any():
        resources, names = sprites.get("frames"), sprites.get("animation")
        for handle in np.unique(resources[missing]).tolist():
            frames: SpriteFrames = handles.objects[handle]
            first = frames.animations[0].name if frames.animations else DEFAULT
            names[missing & (resources == handle)] = handles.encode(first)
        sprites.put("animation", names)
    reel.relink(sprites)


def _go_to(sprites: Selection, frame: Any, progress: Any) -> None:
    reel = sprites.store.service(Reel)
    moved = sprites.get("frame") != frame  # the frame that was asked for, even if clamping undoes it
    clamped = np.clip(frame, 0, np.maximum(reel.length[sprites.get("_clip")] - 1, 0))
    sprites.put("frame", clamped)
    sprites.put("frame_progress", progress)
    reel.derive(sprites)
    sprites.store.events.emit(FrameChanged, entity=sprites.entities[moved], frame=clamped[moved])


def _finish(sprites: Selection, signal: Any, where: Array) -> None:
    sprites.store.events.emit(signal, entity=sprites.entities[where])
    sprites.store.settle()
