"""Atlases from TexturePacker and its like, in which frames have names and no tags."""

import re
from collections import defaultdict

from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.formats.aseprite.animations import add_animation
from mainframe_ecs.formats.aseprite.packed_frames import read_frames
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_HARMLESS = ("app", "version", "format", "size", "smartupdate", "target", "layers", "slices", "related_multi_packs")
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|webp|gif|bmp|tga|tiff?|psd|svg|ase|aseprite)\Z", re.IGNORECASE)
_SEPARATORS = " _-./"


def read_atlas(root: Node, reading: Reading) -> SpriteFrames:
    """Make the animation "default" of all the frames, one for each frame, and one for each numbered series."""
    named = _frames_of(root, reading)
    listed = root["animations"].entries()  # PixiJS's layout, in which an atlas may go on in other files
    seen = {root.path.resolve()}
    for link in root["meta"]["related_multi_packs"].items():
        with reading.optional(f"the frames in {link.value!r}"):
            if (path := reading.file(link)).resolve() not in seen:
                seen.add(path.resolve())
                other = reading.watch(Node.of_json(path), "the sheet")
                named += _frames_of(other, reading)
                listed = other["animations"].entries() | listed

    sheet = SpriteFrames()
    add_animation(sheet, "default", [frame for _, frame in named])
    by_name = dict(named)
    series = _numbered_series(by_name)
    for name, members in listed.items():
        reading.spend("tiles", len(members.sequence()), members)
        names = [each.string() for each in members.items()]
        series[name] = [by_name[each] for each in names if each in by_name]
        if missing := len(names) - len(series[name]):
            reading.omissions[f"frames of the animation {name!r} that are not in the atlas"] += missing
    for name, frames in series.items():
        if frames:
            add_animation(sheet, name, frames)
    for name, frame in named:
        if name:
            add_animation(sheet, _IMAGE_SUFFIX.sub("", name), [frame])
    return sheet


def _frames_of(root: Node, reading: Reading) -> list[tuple[str, SpriteFrame]]:
    meta = reading.watch(root["meta"], "the atlas", _HARMLESS, {"scale": 1, "premultiplyAlpha": False})
    named = []
    for page in root["textures"].items() if not root["frames"] else ():  # Phaser's layout
        page = reading.watch(page, "the atlas", _HARMLESS, {"scale": 1})
        named += read_frames(page["frames"], page["image"], reading)
    return named or read_frames(root["frames"], meta["image"], reading)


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
