"""Aseprite's JSON sheets as flipbooks: an animation for each tag, or one named "default" if there are none."""

import numpy as np

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Texture, blank
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading, distinct_names

# Whether each runs backwards first, and whether it turns round.
_DIRECTIONS = {"forward": (0, 0), "reverse": (1, 0), "pingpong": (0, 1), "pingpong_reverse": (1, 1)}


def read_sheet(root: Node, reading: Reading) -> SpriteFrames:
    listed = (
        list(root["frames"].entries().values()) if isinstance(root["frames"].value, dict) else root["frames"].items()
    )
    if not listed:
        raise root["frames"].refusal("at least one frame")
    reading.spend("tiles", len(listed), root)
    texture = _image(root, reading)
    lengths = [max(each["duration"].number(100), 1) for each in listed]
    pictures = [_picture(each, texture, reading) for each in listed]
    tags = root["meta"]["frameTags"].items() or [root.holding({"name": "default", "from": 0, "to": len(listed) - 1})]
    frames = SpriteFrames()
    for name, tag in zip(distinct_names(each["name"].string("") for each in tags), tags, strict=True):
        first = tag["from"].integer(high=len(listed) - 1)
        backwards, turns = tag["direction"].choice(_DIRECTIONS, "forward")
        order = list(range(first, tag["to"].integer(low=first, high=len(listed) - 1) + 1))[:: -1 if backwards else 1]
        passes = tag["repeat"].integer(0)
        shortest = min(lengths[at] for at in order)
        reading.spend("tiles", len(order) * max(passes, 1), tag)
        own = {at: SpriteFrame(*pictures[at][:2], lengths[at] / shortest, margins=pictures[at][2]) for at in order}
        again = (order[1:], order[-2::-1]) if turns else (order, order)
        order = order + [at for done in range(1, passes) for at in again[done % 2]]
        loop = Loop.NONE if passes else Loop.PING_PONG if turns else Loop.FORWARD
        frames.add_animation(name, speed=1000 / shortest, loop=loop).frames = [own[at] for at in order]
    return frames


def _image(root: Node, reading: Reading) -> Texture:
    link = root["meta"]["image"]
    try:
        path = reading.file(link)
    except FormatError:  # renamed along with the sheet, or exported without a name
        if not (path := root.path.with_suffix(".png")).is_file():
            raise
    return reading.texture(link, path)


def _picture(
    frame: Node, texture: Texture, reading: Reading
) -> tuple[Texture, tuple[int, int, int, int], tuple[int, int, int, int]]:
    """Its texture, region and margins."""
    x, y, width, height = (frame["frame"][key].integer() for key in "xywh")
    left, top = (frame["spriteSourceSize"][key].signed(0) for key in "xy")
    whole = frame["sourceSize"]["w"].integer(width), frame["sourceSize"]["h"].integer(height)
    # Inner padding is part of the frame, but not of the sprite.
    pad_x, pad_y = (
        max(side - frame["spriteSourceSize"][key].integer(side), 0) // 2 for side, key in ((width, "w"), (height, "h"))
    )
    x = x + pad_x
    y = y + pad_y
    width = width - 2 * pad_x
    height = height - 2 * pad_y
    with frame.blamed():
        if width <= 0 or height <= 0:
            texture = blank()
            x = 0
            y = 0
            width = 1
            height = 1
        elif frame["rotated"].flag():  # as other packers write it: a quarter turn clockwise
            texture._region((x, y, height, width), "the frame")
            reading.spend("pixels", width * height, frame)
            texture = Texture(np.rot90(texture.pixels[y : y + width, x : x + height]))
            x = 0
            y = 0
        texture._drawable()._region((x, y, width, height), "the frame")
    left, top = max(left, 0), max(top, 0)
    return texture, (x, y, width, height), (left, top, max(whole[0] - left - width, 0), max(whole[1] - top - height, 0))
