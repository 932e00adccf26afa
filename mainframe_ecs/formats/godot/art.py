"""Godot's textures, flipbooks and materials."""

import math
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import TextureFilter
from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.math.arrays import Array
from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Texture, blank, with_pixels
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.filters import texture_filter, uses_mipmaps
from mainframe_ecs.formats.godot.project import Project, declaration, path_of
from mainframe_ecs.formats.godot.ramps import gradient_stops
from mainframe_ecs.formats.godot.syntax import Section

_UNREADABLE = (".res", ".ctex", ".exr", ".hdr", ".ktx")
_LARGEST_GRADIENT = 16_384
_FOR_PARTICLES = ("particles_animation", "particles_anim_h_frames", "particles_anim_v_frames", "particles_anim_loop")
# Import settings that change the pixels and that we lack.
_LACKED_SETTINGS = ("process/premult_alpha", "process/size_limit")


class Art:
    """An image is a texture or a part of one, held in a `SpriteFrame`. `filters` are those that the scene uses."""

    def __init__(self, project: Project, filters: set[int]) -> None:
        self._project = project
        self._reading = project.reading
        self._omissions = project.reading.omissions
        self._wants_mipmaps = any(map(uses_mipmaps, filters))
        self._is_smoothed = TextureFilter.LINEAR in map(texture_filter, filters)
        self._images: dict[Section, SpriteFrame | None] = {}
        self._frames: dict[Section, SpriteFrames] = {}
        self._materials: dict[Section, Material] = {}

    def image(self, link: Node) -> SpriteFrame | None:
        """Return None if there is none or, with a warning, if it cannot be read."""
        if link:
            path = path_of(declaration(link))
            with self._reading.optional(f"the texture {path!r}" if path else "a texture"):
                return self.required_image(link)
        return None

    def required_image(self, link: Node, depth: int = 0) -> SpriteFrame | None:
        """Raise if its file is missing or damaged. Return None if there is none, or it is of a kind that we lack."""
        check_depth(depth, link)
        if not link:
            return None
        if (declared := declaration(link)) not in self._images:
            with link.blamed():
                self._images[declared] = self._read_image(link, declared, depth)
        return self._images[declared]

    def texture(self, link: Node) -> Texture | None:
        image = self.image(link)
        return None if image is None else self.as_texture(image, link)

    def as_texture(self, image: SpriteFrame, place: Node) -> Texture:
        if image.region == (0, 0, *image.texture.size) and not any(image.margins):
            return image.texture
        x, y, width, height = map(int, image.region or ())
        left, top, right, bottom = map(int, image.margins)
        self._reading.spend("pixels", math.prod(map(int, image.size)), place)
        pixels = image.texture.pixels[y : y + height, x : x + width]
        return with_pixels(image.texture, np.pad(pixels, ((top, bottom), (left, right), (0, 0))))

    def frames(self, section: Section) -> SpriteFrames:
        if section not in self._frames:
            frames = self._frames[section] = SpriteFrames()
            for entry in self._project.properties(section)["animations"].items():
                if all(entry[key] for key in ("name", "speed", "loop", "frames")):
                    with entry.blamed():
                        loop = entry["loop"].choice(dict(enumerate(Loop)))
                        animation = frames.add_animation(
                            entry["name"].string(), speed=entry["speed"].number(), loop=loop
                        )
                        animation.frames = [self._frame(each) for each in entry["frames"].items()]
        return self._frames[section]

    def material(self, link: Node) -> Material | None:
        if (section := self._project.optional_resource(link)) is None:
            return None
        if section.type != "CanvasItemMaterial":
            self._omissions.add(section.type)
            return None
        if section not in self._materials:
            props = self._project.properties(section, *_FOR_PARTICLES)
            blend = props["blend_mode"].choice(dict(enumerate(BlendMode)), 0)
            light_mode = props["light_mode"].integer(0)
            if light_mode > 1:
                self._omissions.add("materials that show only where they are lit")
            self._materials[section] = Material(blend=blend, unshaded=light_mode == 1)
        return self._materials[section]

    def _frame(self, entry: Node) -> SpriteFrame:
        is_bare = not isinstance(entry.value, dict)
        image = self.image(entry if is_bare else entry["texture"]) or SpriteFrame(blank())
        duration = 1 if is_bare else max(entry["duration"].number(1), 0.01)
        return SpriteFrame(image.texture, image.region, duration, margins=image.margins)

    def _read_image(self, link: Node, declared: Section, depth: int) -> SpriteFrame | None:
        if declared.tag == "ext_resource":
            suffix = PurePosixPath(path_of(declared)).suffix.lower()
            if suffix in _UNREADABLE:
                self._omissions.add(f"the texture {path_of(declared)!r} (it is in a binary format of Godot's)")
                return None
            if suffix != ".tres":
                return SpriteFrame(self._imported(declared))
        section = self._project.resource(link)
        if section.type == "CanvasTexture":
            props = self._project.properties(section, "specular_shininess", "specular_color")
            return self.required_image(props["diffuse_texture"], depth + 1)
        if section.type in ("GradientTexture1D", "GradientTexture2D") and section.props["gradient"]:
            return SpriteFrame(self._gradient(section))
        if section.type != "AtlasTexture":
            self._omissions.add(section.type)
            return None
        props = self._project.properties(section, "filter_clip")
        x, y, width, height = props["region"].numbers(4, (0, 0, 0, 0))
        margin = props["margin"].numbers(4, (0, 0, 0, 0))
        atlas = self.required_image(props["atlas"], depth + 1)
        return atlas and cut(atlas, (x, y, width // 1 or atlas.size[0], height // 1 or atlas.size[1]), margin)

    def _imported(self, declared: Section) -> Texture:
        """Read an image file with those settings of its .import file that the scene's filters would show."""
        path = self._project.file(declared)
        settings = self._project.read_settings(path.with_name(path.name + ".import"))
        options: dict[str, Any] = {}
        if self._wants_mipmaps and settings.get("mipmaps/generate"):
            options["mipmaps"] = True
        if self._is_smoothed and settings.get("process/fix_alpha_border"):
            options["fix_alpha_border"] = True
        if "svg/scale" in settings:
            options["svg_scale"] = settings["svg/scale"]
        for name in filter(settings.get, _LACKED_SETTINGS):
            self._omissions[f"the import setting {name} of {path.name}"] = 1
        return self._reading.texture(declared.header["path"], path, **options)

    def _gradient(self, section: Section) -> Texture:
        props = self._project.properties(section, "use_hdr")
        is_flat = section.type.endswith("1D")
        width = props["width"].integer(256 if is_flat else 64, 1, _LARGEST_GRADIENT)
        height = 1 if is_flat else props["height"].integer(64, 1, _LARGEST_GRADIENT)
        self._reading.spend("pixels", 16 * width * height, props)  # it is worked out in floats
        start = props["fill_from"].point(0j)
        places = np.linspace(0, 1, width) + 1j * np.linspace(0, 1, height)[:, None] - start
        way = props["fill_to"].point(1 + 0j) - start or 1e-9
        fills: dict[int, Callable[[], Array]] = {
            0: lambda: (places / way).real,
            1: lambda: np.abs(places / way),
            2: lambda: np.maximum(abs(places.real), abs(places.imag)) / max(abs(way.real), abs(way.imag)),
            3: lambda: np.angle(places / way) / (2 * np.pi) % 1,
        }
        share = props["fill"].choice(fills, 0)()
        if repeat := props["repeat"].integer(0):
            share = share % 1 if repeat == 1 else 1 - abs(share % 2 - 1)
        return Texture(self._gradient_colors(self._project.resource(props["gradient"]), share))

    def _gradient_colors(self, gradient: Section, share: Array) -> Array:
        offsets, colors, has_steps = gradient_stops(self._project, gradient)
        if has_steps and len(offsets):
            pixels = colors[np.maximum(offsets.searchsorted(share, "right") - 1, 0)]
        else:
            pixels = np.dstack([np.interp(share, offsets, channel) for channel in colors.T])
        return np.asarray((pixels.clip(0, 1) * 255).round().astype(np.uint8))


def cut(image: SpriteFrame, rect: tuple[float, ...], margin: tuple[float, ...] = (0, 0, 0, 0)) -> SpriteFrame:
    """Return a rectangle of an image. What lies outside its pixels becomes margins."""
    before, extra = np.reshape(margin, (2, 2))
    corner, size = np.reshape(rect, (2, 2))
    source, room = np.reshape(image.region or (), (2, 2))
    corner = corner - image.margins[:2]
    low = np.maximum(corner, 0)
    high = np.minimum(corner + size, room)
    if (high <= low).any():
        return SpriteFrame(blank())
    left, top = np.maximum(before + low - corner, 0).tolist()
    right, bottom = np.maximum(extra - before + corner + size - high, 0).tolist()
    x, y, width, height = np.append(source + low, high - low).tolist()
    return SpriteFrame(image.texture, (x, y, width, height), margins=(left, top, right, bottom))
