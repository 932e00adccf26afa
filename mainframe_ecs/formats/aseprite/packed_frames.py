"""The frames of a JSON sheet, which Aseprite and the texture packers all describe in the same way."""

from dataclasses import replace

import numpy as np

from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.sprites.sprite_frames import Slice, SpriteFrame
from mainframe_ecs.components.textures.texture import Texture, blank, checked_region, require_drawable, with_pixels
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_HARMLESS = ("filename", "trimmed")
_CENTRE = (0.5, 0.5)


def named_entries(frames: Node) -> list[tuple[str, Node]]:
    """Read either layout: a list in which each has a `filename`, or a hash by that name."""
    if isinstance(frames.value, dict):
        entries = list(frames.entries().items())
    else:
        entries = [(str(each["filename"].value or ""), each) for each in frames.items()]
    if not entries:
        raise frames.refusal("at least one frame")
    return entries


def read_frames(frames: Node, image: Node, reading: Reading) -> list[tuple[str, SpriteFrame]]:
    """Return each frame after its name, with its duration in milliseconds."""
    entries = named_entries(frames)
    reading.spend("tiles", len(entries), frames)
    texture = _texture(image, reading)
    return [(name, _frame(reading.watch(each, "a frame", _HARMLESS), texture, reading)) for name, each in entries]


def _texture(link: Node, reading: Reading) -> Texture:
    try:
        path = reading.file(link)
    except FormatError:  # it was renamed along with the sheet, or exported without a name
        if not (path := link.path.with_suffix(".png")).is_file():
            raise
        if link:
            reading.omissions.add(f"the path {link.value!r}, which is missing, so {path.name} is used")
    return reading.texture(link, path)


def _frame(entry: Node, texture: Texture, reading: Reading) -> SpriteFrame:
    x, y, width, height = (entry["frame"][key].integer() for key in "xywh")
    trimmed = entry["spriteSourceSize"]
    whole_width = entry["sourceSize"]["w"].integer(width)
    whole_height = entry["sourceSize"]["h"].integer(height)
    # Inner padding is part of the frame, but not of the sprite.
    pad_x = max(width - trimmed["w"].integer(width), 0) // 2
    pad_y = max(height - trimmed["h"].integer(height), 0) // 2
    region = x + pad_x, y + pad_y, width - 2 * pad_x, height - 2 * pad_y
    is_rotated = entry["rotated"].flag()
    with entry.blamed():
        if min(region[2:]) <= 0:
            texture = blank()
            region = 0, 0, 1, 1
        elif is_rotated:
            reading.spend("pixels", region[2] * region[3], entry)
            texture = _turned_back(texture, region)
            region = 0, 0, *texture.size
        require_drawable(texture)
        checked_region(texture, region, "the frame")
        left = max(trimmed["x"].signed(0), 0)
        top = max(trimmed["y"].signed(0), 0)
        margins = left, top, max(whole_width - left - region[2], 0), max(whole_height - top - region[3], 0)
        frame = SpriteFrame(texture, region, max(entry["duration"].number(100), 1), margins=margins)
        return _with_pivot_and_center(frame, entry)


def _turned_back(texture: Texture, region: tuple[int, int, int, int]) -> Texture:
    """A packer turns a frame a quarter clockwise, and gives the size that it had before."""
    x, y, width, height = region
    checked_region(texture, (x, y, height, width), "the frame")
    return with_pixels(texture, np.rot90(texture.pixels[y : y + width, x : x + height]))


def _with_pivot_and_center(frame: SpriteFrame, entry: Node) -> SpriteFrame:
    """A packer's pivot and nine-patch become a slice that covers the frame."""
    anchor = entry["pivot"] | entry["anchor"]
    shares = anchor["x"].number(0.5), anchor["y"].number(0.5)
    borders = entry["scale9Borders"]
    if shares == _CENTRE and not borders:
        return frame
    width, height = frame.size
    pivot = shares[0] * width, shares[1] * height
    center = read_rect(borders) if borders else None
    return replace(frame, slices=(Slice("frame", (0, 0, width, height), pivot=pivot, center=center),))


def read_rect(node: Node) -> tuple[float, float, float, float]:
    x, y, width, height = (node[key].number() for key in "xywh")
    return x, y, width, height
