"""The engine's resources, each with its type in a file and a way out and in."""

import base64
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.canvas.font import Combination, Font, checked_icon, font_from, source_of
from mainframe_ecs.components.canvas.material import Material
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment
from mainframe_ecs.components.schema.resource import Resource, matches_file
from mainframe_ecs.components.sound.sound import Sound
from mainframe_ecs.components.sprites.sprite_frames import Loop, Slice, SpriteAnimation, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.images import decode_image, encode_png
from mainframe_ecs.components.textures.texture import Texture, blank, options_of
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.ui.theme import Style, Theme
from mainframe_ecs.formats.files import link_to
from mainframe_ecs.formats.native import animations, themes
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.node_types import LINKED_FORMAT
from mainframe_ecs.formats.native.props import Props, as_json, changed, defaults_of, present
from mainframe_ecs.formats.native.tile_sets import read_tile_set, write_tile_set
from mainframe_ecs.formats.native.values_in import ResourceReader, ValueReader
from mainframe_ecs.formats.native.values_out import ResourceWriter, ValueWriter, uid_for, unknown_of
from mainframe_ecs.formats.textures import meta_options

TEXTURE_OPTIONS = defaults_of(Texture, "pixels")
ENVELOPE = ""  # among a resource's unknown properties, those of its file
_MATERIAL = defaults_of(Material, "uniforms")


class Codec(NamedTuple):
    name: str
    write: Callable[[Any, ValueWriter], dict[str, Any]]
    read: ResourceReader


def _texture_options(texture: Texture) -> dict[str, Any]:
    return changed(options_of(texture), TEXTURE_OPTIONS)


def _write_texture(texture: Texture, out: ValueWriter) -> dict[str, Any]:
    kept = unknown_of(texture)  # the same pixels may compress to other bytes with another zlib
    if "png" not in kept:
        kept["png"] = base64.b64encode(encode_png(texture.pixels)).decode()
    return _texture_options(texture) | {"Png": kept["png"]}


def _read_texture(props: Props, file: ValueReader) -> Texture:
    texture = Texture(decode_image(props["Png"].base64(), "its Png"), **props.settings(TEXTURE_OPTIONS))
    file.reading.spend("pixels", texture.size[0] * texture.size[1], props.node)
    unknown_of(texture)["png"] = props["Png"].value
    return texture


def _write_font(font: Font, out: ValueWriter) -> dict[str, Any]:
    source = source_of(font)
    if not isinstance(source, Combination):
        return present(Data=source and base64.b64encode(source).decode())
    out.require_format(LINKED_FORMAT)
    icons = {
        name: OneLine(Texture=out.value(texture), Region=as_json(region))
        for name, (texture, region) in source.icons.items()
    }
    fallbacks = [out.value(each) for each in source.fallbacks]
    return present(Main=out.value(source.main), Bold=out.value(source.bold), Fallbacks=fallbacks, Icons=icons)


def _read_font(props: Props, file: ValueReader) -> Font:
    if not props["Main"]:
        return font_from(props["Data"].base64()) if props["Data"] else Font()
    bold = file.resource(props["Bold"], Font) if props["Bold"] else None
    fallbacks = tuple(file.resource(each, Font) for each in props["Fallbacks"].items())
    icons = {
        name: checked_icon(name, (file.resource(each["Texture"], Texture), each["Region"].value))
        for name, each in props["Icons"].entries().items()
    }
    return font_from(Combination(file.resource(props["Main"], Font), bold, fallbacks, icons))


def _write_sound(sound: Sound, out: ValueWriter) -> dict[str, Any]:
    data = base64.b64encode(sound.samples.astype("<i2").tobytes()).decode()
    return {"Rate": sound.rate, "Channels": sound.samples.shape[1], "Samples": data}


def _read_sound(props: Props, file: ValueReader) -> Sound:
    samples = np.frombuffer(props["Samples"].base64(), "<i2").astype(np.int16)
    return Sound(samples.reshape(-1, props["Channels"].integer(low=1, high=2)), rate=props["Rate"].integer())


def _write_material(material: Material, out: ValueWriter) -> dict[str, Any]:
    uniforms = {name: as_json(np.float32(each)) for name, each in material.uniforms.items()}
    return changed(material, _MATERIAL) | present(Uniforms=uniforms)


def _read_material(props: Props, file: ValueReader) -> Material:
    return Material(**props.settings(_MATERIAL), uniforms=props["Uniforms"].mapping())


def _write_animation(animation: SpriteAnimation, out: ValueWriter) -> OneLine:
    textures = {each: at for at, each in enumerate(dict.fromkeys(frame.texture for frame in animation.frames))}
    frames = [
        as_json([textures[each.texture], *(each.region or ()), each.duration, *each.margins * any(each.margins)])
        for each in animation.frames
    ]
    pace = {"loop": animation.loop is not Loop.NONE, "ping_pong": animation.loop is Loop.PING_PONG}
    props = changed(animation, {"name": "default", "speed": 5}) | changed(pace, {"loop": True, "ping_pong": False})
    slices = [
        {"Frame": at, "Name": each.name} | present(Rect=as_json(each.rect), Pivot=each.pivot, Center=each.center)
        for at, frame in enumerate(animation.frames)
        for each in frame.slices
    ]
    props |= present(Textures=list(map(out.value, textures)), Frames=frames, Slices=slices)
    return out.part("SpriteAnimation", props, animation)


def _write_frames(frames: SpriteFrames, out: ValueWriter) -> dict[str, Any]:
    return present(Animations=[_write_animation(each, out) for each in frames.animations])


def _read_frames(props: Props, file: ValueReader) -> SpriteFrames:
    frames = SpriteFrames()
    for kind, own in (file.part(each, "SpriteAnimation") for each in props["Animations"].items()):
        textures = dict(
            enumerate(file.resource(each, Texture) if each else blank() for each in own["Textures"].items())
        )
        loop = Loop.PING_PONG if own["PingPong"].flag() else Loop.FORWARD
        loop = loop if own["Loop"].flag(True) else Loop.NONE
        with own.node.blamed():
            animation = frames.add_animation(own["Name"].string("default"), speed=own["Speed"].number(5), loop=loop)
        cels = []
        for row in own["Frames"].items():
            _, x, y, width, height, duration, *margins = row.numbers(10 if len(row.sequence()) == 10 else 6)
            with row.blamed():
                texture = row.items()[0].choice(textures)
                cels.append(SpriteFrame(texture, (x, y, width, height), duration, margins=margins or (0, 0, 0, 0)))  # type: ignore[arg-type]
        for each in own["Slices"].items():
            at = each["Frame"].integer(high=len(cels) - 1)
            with each.blamed():
                part = Slice(
                    each["Name"].string(), each["Rect"].value, pivot=each["Pivot"].value, center=each["Center"].value
                )
            cels[at] = replace(cels[at], slices=(*cels[at].slices, part))
        animation.frames = cels
        file.keep(own, kind, animation)
    return frames


def _shape(name: str, kind: type) -> Codec:
    defaults = defaults_of(kind)
    return Codec(
        name, lambda shape, out: changed(shape, defaults), lambda props, file: kind(**props.settings(defaults))
    )


CODECS: dict[type, Codec] = {
    Texture: Codec("Texture2D", _write_texture, _read_texture),
    Font: Codec("Font", _write_font, _read_font),
    Sound: Codec("Sound", _write_sound, _read_sound),
    Material: Codec("Material", _write_material, _read_material),
    SpriteFrames: Codec("SpriteFrames", _write_frames, _read_frames),
    Animation: Codec("Animation", animations.write_animation, animations.read_animation),
    AnimationLibrary: Codec("AnimationLibrary", animations.write_library, animations.read_library),
    PathCurve: Codec("PathCurve", animations.write_curve, animations.read_curve),
    TileSet: Codec("TileSet", write_tile_set, read_tile_set),
    Theme: Codec("Theme", themes.write_theme, themes.read_theme),
    Style: Codec("Style", themes.write_style, themes.read_style),
    Box: _shape("BoxShape2D", Box),
    Circle: _shape("CircleShape2D", Circle),
    Capsule: _shape("CapsuleShape2D", Capsule),
    Polygon: _shape("PolygonShape2D", Polygon),
    Segment: _shape("SegmentShape2D", Segment),
}


def uid_of(resource: object) -> str:
    return str(unknown_of(resource).get(ENVELOPE, {}).get("uid") or uid_for("res", CODECS[type(resource)].name))


def _entry(codec: Codec, resource: Any, out: ValueWriter) -> dict[str, Any]:
    if not (isinstance(resource, Resource) and resource.path and matches_file(resource)):
        return out.entry(codec.name, codec.write(resource, out), resource)
    is_texture = isinstance(resource, Texture)
    uid = uid_for("tex", resource.path.name) if is_texture else uid_of(resource)
    link = OneLine(ref=unknown_of(resource).get("ref") or uid, path=link_to(resource.path, out.folder))
    if not isinstance(resource, Texture):
        return link
    # What the import settings give is left out, so that the scene follows a change to them.
    return OneLine(link | present(props=changed(options_of(resource), TEXTURE_OPTIONS | meta_options(resource.path))))


WRITERS: dict[type, ResourceWriter] = {kind: partial(_entry, codec) for kind, codec in CODECS.items()}
READERS = {codec.name: codec.read for codec in CODECS.values()}
