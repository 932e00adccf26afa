"""Godot's textures, flipbooks and materials."""

import math
from collections.abc import Callable
from pathlib import PurePosixPath

import numpy as np

from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Texture, blank
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section

_UNREADABLE = (".svg", ".res", ".ctex", ".exr", ".hdr", ".ktx", ".ase", ".aseprite")
_LARGEST_GRADIENT = 2048


class Art:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._pictures: dict[Section, SpriteFrame | None] = {}
        self._frames: dict[Section, SpriteFrames] = {}
        self._materials: dict[Section, Material] = {}

    def picture(self, link: Node, depth: int = 0) -> SpriteFrame | None:
        """A texture or a part of one. None if there is none, or it is of a kind that we lack."""
        check_depth(depth, link)
        if not link:
            return None
        if not isinstance(link.value, Section):
            raise link.refusal("a texture")
        if link.value not in self._pictures:
            with link.blamed():
                self._pictures[link.value] = self._picture(link, link.value, depth)
        return self._pictures[link.value]

    def texture(self, link: Node) -> Texture | None:
        """A picture as a whole texture."""
        picture = self.picture(link)
        if picture is None:
            return None
        if picture.region == (0, 0, *picture.texture.size) and not any(picture.margins):
            return picture.texture
        x, y, width, height = map(int, picture.region or ())
        left, top, right, bottom = map(int, picture.margins)
        self._project.reading.spend("pixels", math.prod(map(int, picture.size)), link)
        pixels = picture.texture.pixels[y : y + height, x : x + width]
        return Texture(np.pad(pixels, ((top, bottom), (left, right), (0, 0))))

    def frames(self, section: Section) -> SpriteFrames:
        if section not in self._frames:
            frames = self._frames[section] = SpriteFrames()
            for entry in section.props["animations"].items():
                if all(entry[key] for key in ("name", "speed", "loop", "frames")):
                    with entry.blamed():
                        loop = entry["loop"].choice(dict(enumerate(Loop)))
                        animation = frames.add_animation(
                            entry["name"].string(), speed=entry["speed"].number(), loop=loop
                        )
                        animation.frames = [self._frame(each) for each in entry["frames"].items()]
        return self._frames[section]

    def material(self, link: Node) -> Material | None:
        try:
            section = self._project.resource(link)
        except FormatError:
            self._omissions.add("a material whose file cannot be read")
            return None
        if section.type != "CanvasItemMaterial":
            self._omissions.add(section.type)
            return None
        if section not in self._materials:
            blend = section.props["blend_mode"].choice(dict(enumerate(BlendMode)), 0)
            self._materials[section] = Material(blend=blend, unshaded=section.props["light_mode"].value == 1)
        return self._materials[section]

    def _frame(self, entry: Node) -> SpriteFrame:
        is_bare = not isinstance(entry.value, dict)
        picture = self.picture(entry if is_bare else entry["texture"]) or SpriteFrame(blank())
        duration = 1 if is_bare else max(entry["duration"].number(1), 0.01)
        return SpriteFrame(picture.texture, picture.region, duration, margins=picture.margins)

    def _picture(self, link: Node, declared: Section, depth: int) -> SpriteFrame | None:
        if declared.tag == "ext_resource":
            suffix = PurePosixPath(declared.header["path"].string()).suffix.lower()
            if suffix in _UNREADABLE:
                self._omissions.add(f"{suffix} textures")
                return None
            if suffix != ".tres":
                return SpriteFrame(self._project.reading.texture(declared.header["path"], self._project.file(declared)))
        section = self._project.resource(link)
        props = section.props
        if section.type == "CanvasTexture":
            return self.picture(props["diffuse_texture"], depth + 1)
        if section.type in ("GradientTexture1D", "GradientTexture2D") and props["gradient"]:
            return SpriteFrame(self._gradient(props, is_flat=section.type.endswith("1D")))
        if section.type != "AtlasTexture":
            self._omissions.add(section.type)
            return None
        atlas = self.picture(props["atlas"], depth + 1)
        x, y, width, height = props["region"].numbers(4, (0, 0, 0, 0))
        return atlas and cut(atlas, (x, y, width // 1 or atlas.size[0], height // 1 or atlas.size[1]), props["margin"])

    def _gradient(self, props: Node, *, is_flat: bool) -> Texture:
        stops = self._project.resource(props["gradient"]).props
        offsets = np.array(stops["offsets"].numbers(None, (0, 1)))
        colors = np.reshape(stops["colors"].numbers(4 * len(offsets), (0, 0, 0, 1, 1, 1, 1, 1)), (-1, 4))[
            offsets.argsort()
        ]
        width = props["width"].integer(256 if is_flat else 64, 1, 8 * _LARGEST_GRADIENT)
        height = 1 if is_flat else props["height"].integer(64, 1, 8 * _LARGEST_GRADIENT)
        self._project.reading.spend("pixels", 16 * width * height, props)  # it is worked out in floats
        places = np.linspace(0, 1, width) + 1j * np.linspace(0, 1, height)[:, None] - props["fill_from"].point(0j)
        way = props["fill_to"].point(1 + 0j) - props["fill_from"].point(0j) or 1e-9
        shares: dict[int, Callable[[], Array]] = {
            0: lambda: (places / way).real,
            1: lambda: np.abs(places / way),
            2: lambda: np.maximum(abs(places.real), abs(places.imag)) / max(abs(way.real), abs(way.imag)),
        }
        share = props["fill"].choice(shares, 0)()
        pixels = np.dstack([np.interp(share, np.sort(offsets), channel) for channel in colors.T])
        return Texture((pixels.clip(0, 1) * 255).round().astype(np.uint8))


def cut(picture: SpriteFrame, rect: tuple[float, ...], margin: Node | None = None) -> SpriteFrame:
    """A rectangle of a picture. What lies outside its pixels becomes margins."""
    before, extra = np.reshape(margin.numbers(4, (0, 0, 0, 0)) if margin is not None else (0, 0, 0, 0), (2, 2))
    corner, size = np.reshape(rect, (2, 2))
    source, room = np.reshape(picture.region or (), (2, 2))
    corner = corner - picture.margins[:2]
    low, high = np.maximum(corner, 0), np.minimum(corner + size, room)
    if (high <= low).any():
        return SpriteFrame(blank())
    left, top = np.maximum(before + low - corner, 0).tolist()
    right, bottom = np.maximum(extra - before + corner + size - high, 0).tolist()
    x, y, width, height = np.append(source + low, high - low).tolist()
    return SpriteFrame(picture.texture, (x, y, width, height), margins=(left, top, right, bottom))
