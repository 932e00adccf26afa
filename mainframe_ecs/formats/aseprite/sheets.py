"""Aseprite's JSON sheets as flipbooks: an animation for each tag, or one named "default" if there are none."""

from dataclasses import replace

import numpy as np

from mainframe_ecs.components.sprites.sprite_frames import Slice, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import blank, with_pixels
from mainframe_ecs.formats.aseprite.animations import DIRECTIONS, SliceKeys, Tag, add_animation, slices_at
from mainframe_ecs.formats.aseprite.atlases import read_atlas
from mainframe_ecs.formats.aseprite.blending import NORMAL, blend_onto
from mainframe_ecs.formats.aseprite.exports import ExportedSprite, Strip, sort_into_sprites
from mainframe_ecs.formats.aseprite.packed_frames import named_entries, read_frames, read_rect
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading

_HARMLESS = ("app", "version", "format", "size", "color")
_LAST_FRAME = 0xFFFF


def read_sheet(root: Node, reading: Reading) -> SpriteFrames:
    root = reading.watch(root, "the sheet", ("meta",))
    is_timed = bool(root["frames"]) and any(each["duration"] for _, each in named_entries(root["frames"]))
    if not is_timed and not root["meta"]["frameTags"].sequence():
        return read_atlas(root, reading)
    return _SheetReader(root, reading).read()


class _SheetReader:
    def __init__(self, root: Node, reading: Reading) -> None:
        self._root = root
        self._reading = reading
        self._omissions = reading.omissions
        self._meta = reading.watch(root["meta"], "the sheet", (*_HARMLESS, "layers"), {"scale": 1})
        self._slices = [self._slice_keys(each) for each in self._meta["slices"].items()]
        self._sheet = SpriteFrames()
        self._merged: dict[tuple[SpriteFrame, ...], SpriteFrame] = {}

    def read(self) -> SpriteFrames:
        named = read_frames(self._root["frames"], self._meta["image"], self._reading)
        tags = [self._tag(each) for each in self._meta["frameTags"].items()]
        sprites = sort_into_sprites(named, tags, self._omissions)
        if len(sprites) > 1 and self._slices:
            self._omissions.add("slices, since the sheet does not say which of its sprites they belong to")
            self._slices = []
        if not tags and (len(sprites) > 1 or "" not in sprites[0].strips):
            add_animation(self._sheet, "default", [frame for _, frame in named])
        for sprite in sprites:
            self._add_sprite(sprite, is_alone=len(sprites) == 1)
        return self._sheet

    def _tag(self, node: Node) -> Tag:
        node = self._reading.watch(node, "a tag", _HARMLESS)
        first = node["from"].integer(high=_LAST_FRAME)
        last = node["to"].integer(low=first, high=_LAST_FRAME)
        direction = node["direction"].choice(DIRECTIONS, "forward")
        repeat = node["repeat"].integer(0)
        self._reading.spend("tiles", (last - first + 1) * max(repeat, 1), node)
        return Tag(node["name"].string(""), first, last, direction, repeat)

    def _slice_keys(self, node: Node) -> SliceKeys:
        node = self._reading.watch(node, "a slice", _HARMLESS)
        name = node["name"].string("")
        keys = {}
        for key in node["keys"].items():
            pivot = (key["pivot"]["x"].number(), key["pivot"]["y"].number()) if key["pivot"] else None
            center = read_rect(key["center"]) if key["center"] else None
            with key.blamed():
                keys[key["frame"].integer(0)] = Slice(name, read_rect(key["bounds"]), pivot=pivot, center=center)
        return keys

    def _add_sprite(self, sprite: ExportedSprite, *, is_alone: bool) -> None:
        prefix = "" if is_alone else f"{sprite.title}/"
        whole = sprite.strips.get("")
        if whole and not sprite.tags:
            self._add_layers(["default" if is_alone else sprite.title], whole, None)
        listed = {tag.name for tag in sprite.tags}
        for name, layers in sprite.strips.items():
            if name and name not in listed:
                self._add_layers([prefix + name], layers, None)
        for tag in sprite.tags:
            names = [prefix + tag.name]
            if prefix and not self._sheet.has_animation(tag.name):
                names.insert(0, tag.name)
            if tag.name and tag.name in sprite.strips:
                self._add_layers(names, _renumbered(sprite.strips[tag.name], tag), tag)
            elif whole:
                self._add_layers(names, whole, tag)

    def _add_layers(self, names: list[str], layers: dict[str, Strip], tag: Tag | None) -> None:
        """Add an animation of all the layers together, under each of `names`, and then one for each layer."""
        exported = {number for strip in layers.values() for number in strip}
        numbers = sorted(exported if tag is None else exported.intersection(range(tag.first, tag.last + 1)))
        if tag and (missing := tag.last - tag.first + 1 - len(numbers)):
            self._omissions[f"frames of the tag {tag.name!r} that are not in the sheet"] += missing
        if not numbers:
            return
        work = len(numbers) * (len(layers) + len(self._slices) // 64)
        self._reading.spend("tiles", work * max(tag.repeat if tag else 1, 1), self._root)
        frames = [self._whole_frame(layers, number) for number in numbers]
        for name in names:
            add_animation(self._sheet, name, frames, tag)
        for layer, strip in layers.items():
            if layer:
                own = [strip.get(number) or _empty(whole) for number, whole in zip(numbers, frames, strict=True)]
                add_animation(self._sheet, f"{names[-1]}/{layer}", own, tag)

    def _whole_frame(self, layers: dict[str, Strip], number: int) -> SpriteFrame:
        parts = tuple(strip[number] for strip in layers.values() if number in strip)
        if parts not in self._merged:
            self._merged[parts] = parts[0] if len(parts) == 1 else self._merge(parts)
        frame = self._merged[parts]
        return replace(frame, slices=frame.slices + slices_at(self._slices, number))

    def _merge(self, parts: tuple[SpriteFrame, ...]) -> SpriteFrame:
        for layer in self._meta["layers"].items():
            if layer["blendMode"].string("normal") != "normal":
                self._omissions[f"the blend mode of the layer {layer['name'].string('')!r}"] = 1
        whole_width, whole_height = (int(max(each.size[axis] for each in parts)) for axis in (0, 1))
        self._reading.spend("pixels", whole_width * whole_height * len(parts), self._root)
        canvas = np.zeros((whole_height, whole_width, 4), np.uint8)
        for part in parts:
            x, y, width, height = map(int, part.region or ())
            left, top = map(int, part.margins[:2])
            source = part.texture.pixels[y : y + height, x : x + width]
            blend_onto(canvas[top : top + height, left : left + width], source, 1, NORMAL)
        return SpriteFrame(with_pixels(parts[0].texture, canvas), duration=parts[0].duration)


def _renumbered(layers: dict[str, Strip], tag: Tag) -> dict[str, Strip]:
    """In an export of one tag, names count from the tag's first frame. Old versions counted from the sprite's."""
    if any(tag.first + max(strip) > tag.last for strip in layers.values()):
        return layers
    return {layer: {tag.first + number: each for number, each in strip.items()} for layer, strip in layers.items()}


def _empty(like: SpriteFrame) -> SpriteFrame:
    width, height = like.size
    return SpriteFrame(blank(), duration=like.duration, margins=(0, 0, width - 1, height - 1))
