"""An .aseprite file as a flipbook."""

import math
from pathlib import Path

import numpy as np

from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import MAX_TEXTURE, Region, Texture
from mainframe_ecs.formats.aseprite.animations import add_animation, slices_at
from mainframe_ecs.formats.aseprite.binary import read_document
from mainframe_ecs.formats.aseprite.flattening import Flattener
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading


def read_sprite(path: Path, reading: Reading) -> SpriteFrames:
    document = read_document(path)
    place = Node(None, path)
    count = len(document.frames)
    reading.spend("tiles", count + sum(count * len(keys) for keys in document.slices) // 64, place)
    flattener = Flattener(document, lambda pixels: reading.spend("pixels", pixels, place))
    packed = _packed([flattener.flatten(each) for each in document.frames])
    frames = [
        SpriteFrame(texture, region, max(frame.milliseconds, 1), slices=slices_at(document.slices, number))
        for number, (frame, (texture, region)) in enumerate(zip(document.frames, packed, strict=True))
    ]
    sheet = SpriteFrames()
    for tag in document.tags:
        if tagged := frames[tag.first : tag.last + 1]:
            reading.spend("tiles", len(tagged) * max(tag.repeat, 1), place)
            add_animation(sheet, tag.name, tagged, tag)
        else:
            reading.omissions.add(f"the tag {tag.name!r}, which starts after the last frame")
    if not sheet.animations:
        add_animation(sheet, "default", frames)
    reading.omissions.update(set(document.skipped))
    if document.has_user_data:
        reading.omissions.add("user data")
    return sheet


def _packed(images: list[Array]) -> list[tuple[Texture, Region]]:
    """Lay images of one size out in rows, on as few textures as will hold them. Equal ones share a region."""
    height, width = images[0].shape[:2]
    keys = [each.tobytes() for each in images]
    distinct = list(dict(zip(keys, images, strict=True)).items())
    columns = max(min(math.ceil(math.sqrt(len(distinct))), MAX_TEXTURE // width), 1)
    per_texture = columns * max(MAX_TEXTURE // height, 1)
    places = {}
    for start in range(0, len(distinct), per_texture):
        batch = distinct[start : start + per_texture]
        pixels = np.zeros((math.ceil(len(batch) / columns) * height, columns * width, 4), np.uint8)
        corners = [(at % columns * width, at // columns * height) for at in range(len(batch))]
        for (x, y), (_, image) in zip(corners, batch, strict=True):
            pixels[y : y + height, x : x + width] = image
        texture = Texture(pixels)
        for (x, y), (key, _) in zip(corners, batch, strict=True):
            places[key] = texture, (x, y, width, height)
    return [places[key] for key in keys]
