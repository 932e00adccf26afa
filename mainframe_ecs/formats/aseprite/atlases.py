"""Atlases from TexturePacker and its like, in which frames have names and no tags."""

import re
from collections import defaultdict

from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.formats.aseprite.animations import add_animation
from mainframe_ecs.formats.aseprite.packed_frames import read_frames
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_HARMLESS = ("app", "version", "format", "size", "smartupdate", "target", "layers", "slices")
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|webp|gif|bmp|tga|tiff?|psd|svg|ase|aseprite)\Z", re.IGNORECASE)
_SEPARATORS = " _-./"


def read_atlas(root: Node, reading: Reading) -> SpriteFrames:
    """Make the animation "default" of all the frames, one for each frame, and one for each numbered series."""
    meta = reading.watch(root["meta"], "the atlas", _HARMLESS, {"scale": 1, "premultiplyAlpha": False})
    named = []
    for page in root["textures"].items() if not root["frames"] else ():  # Phaser's layout
        page = reading.watch(page, "the atlas", _HARMLESS, {"scale": 1})
        named += read_frames(page["frames"], page["image"], reading)
    named = named or read_frames(root["frames"], meta["image"], reading)

    sheet = SpriteFrames()
    add_animation(sheet, "default", [frame for _, frame in named])
    by_name = dict(named)
    series = _numbered_series(by_name)
    for name, listed in root["animations"].entries().items():  # PixiJS's layout
        reading.spend("tiles", len(listed.sequence()), listed)
        series[name] = [each.choice(by_name) for each in listed.items()]
    for name, frames in series.items():
        if frames:
            add_animation(sheet, name, frames)
    for name, frame in named:
        if name:
            add_animation(sheet, _IMAGE_SUFFIX.sub("", name), [frame])
    return sheet


def _numbered_series(frames: dict[str, SpriteFrame]) -> dict[str, list[SpriteFrame]]:
    """Group frames such as "hop-1.png" and "hop-2.png" under "hop", unless a frame has that very name."""
    numbered = defaultdict(list)
    stems = {_IMAGE_SUFFIX.sub("", name): frame for name, frame in frames.items()}
    for stem, frame in stems.items():
        prefix = stem.rstrip("0123456789")
        if 0 < len(stem) - len(prefix) < 10 and (name := prefix.rstrip(_SEPARATORS)) and name not in stems:
            numbered[name].append((int(stem[len(prefix) :]), frame))
    return {
        name: [frame for _, frame in sorted(members, key=lambda member: member[0])]
        for name, members in numbered.items()
        if len(members) > 1
    }
