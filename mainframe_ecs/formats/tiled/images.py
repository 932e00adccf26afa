"""Tiled's images as textures."""

import numpy as np

from mainframe_ecs.components.textures.images import decode_image
from mainframe_ecs.components.textures.texture import Texture, with_pixels
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

IMAGE_KEYS = frozenset({"image", "imagedata", "imagewidth", "imageheight", "transparentcolor"})


def read_image(owner: Node, reading: Reading) -> Texture | None:
    """Return the image of a tile set, a tile or a layer, with its colour key made transparent."""
    if embedded := owner["imagedata"]:
        with embedded.blamed():
            texture = Texture(decode_image(embedded.base64(), "the image"))
        reading.spend("pixels", texture.size[0] * texture.size[1], embedded)
    elif owner["image"].string(""):
        texture = reading.texture(owner["image"])
    else:
        return None
    if not owner["transparentcolor"].string(""):
        return texture
    reading.spend("pixels", texture.size[0] * texture.size[1], owner["image"])
    pixels = texture.pixels.copy()
    key = np.round(np.multiply(owner["transparentcolor"].color()[:3], 255))
    pixels[(pixels[..., :3] == key).all(axis=2)] = 0
    return with_pixels(texture, pixels)
