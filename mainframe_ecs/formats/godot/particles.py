"""Godot's two kinds of emitter. A GPUParticles2D keeps in a material what a CPUParticles2D has as its own."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from mainframe_ecs.components.math.arrays import Array, as_pairs
from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.particles.points import EmissionPoints
from mainframe_ecs.components.textures.texture import require_drawable
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.ramps import fading, read_gradient, read_ramp
from mainframe_ecs.formats.godot.shapes import points_of

Properties: TypeAlias = Blueprint | Node
Settings: TypeAlias = dict[str, Any]

# What takes each range to our units. Godot's particles turn anticlockwise, in degrees, and orbit in turns.
_RANGES = {
    **dict.fromkeys(("initial_velocity", "linear_accel", "radial_accel", "tangential_accel", "damping"), 1.0),
    **dict.fromkeys(("hue_variation", "anim_speed", "anim_offset"), 1.0),
    **dict.fromkeys(("angle", "angular_velocity"), -math.pi / 180),
    "orbit_velocity": -math.tau,
}
_TIMING = ("emitting", "lifetime", "one_shot", "preprocess", "speed_scale", "explosiveness", "randomness")
# These say how Godot simulates and culls, or refine what is warned of.
_OF_THE_NODE = (
    *("fixed_fps", "fract_delta", "interpolate", "visibility_rect", "collision_base_size", "seed"),
    *("trail_lifetime", "trail_sections", "trail_section_subdivisions", "sub_emitter"),
)
# By the start of their keys: what we lack, and the key that turns it on.
_LACKED = {
    "turbulence": ("particles' turbulence", "turbulence_enabled"),
    "collision": ("particles' collisions", "collision_mode"),
    "sub_emitter": ("sub-emitters", "sub_emitter_mode"),
}
_OF_NO_EFFECT = ("emission_", "flatness", "particle_flag_rotate_y", "attractor_interaction_enabled")  # if unread
_SPHERE, _SPHERE_SURFACE, _BOX, _POINTS, _DIRECTED_POINTS, _RING = range(1, 7)
_PIXELS = {"RGFloat": ("<f4", 2, 1), "RGBFloat": ("<f4", 3, 1), "RGBA8": ("u1", 4, 255)}  # type, channels, full value
_GRAVITY_IN_3D = (0, -9.8, 0)


class ParticleNodes:
    def __init__(self, project: Project, art: Art) -> None:
        self._project = project
        self._art = art
        self._omissions = project.reading.omissions
        self.builders: dict[str, Callable[[Blueprint, Inherited], list[object]]] = {
            "CPUParticles2D": self._on_cpu,
            "GPUParticles2D": self._on_gpu,
        }

    def _on_cpu(self, node: Blueprint, above: Inherited) -> list[object]:
        settings = self._of_node(node) | self._of_process(node, "scale_amount")
        settings |= node.given("direction", "gravity")
        is_split = node["split_scale"].flag()
        curves = {
            "scale_curve": "scale_amount_curve",
            "scale_x_curve": "scale_curve_x",
            "scale_y_curve": "scale_curve_y",
        }
        for name, key in curves.items():
            ramp = read_ramp(self._project, node[key], least=0)  # here a negative scale hides, and does not mirror
            settings[name] = ramp if is_split != (name == "scale_curve") else None
        shape = node["emission_shape"].integer(0, high=_RING)
        if shape == _BOX:
            settings["emission_extents"] = np.abs(node["emission_rect_extents"].numbers(2, (1, 1)))
        elif shape in (_POINTS, _DIRECTED_POINTS):
            points, normals = (as_pairs(points_of(node[key])) for key in ("emission_points", "emission_normals"))
            colors = np.reshape(node["emission_colors"].numbers(None, ()), (-1, 4))
            settings["emission_points"] = _emission_points(points, normals if shape == _DIRECTED_POINTS else (), colors)
        elif shape:
            settings |= _radii(node, shape)
        node.used.update(key for key in node.props if key.startswith("emission_"))
        return [Particles(**settings)]

    def _on_gpu(self, node: Blueprint, above: Inherited) -> list[object]:
        settings = self._of_node(node)
        settings["amount"] = max(round(settings["amount"] * node["amount_ratio"].number(1)), 1)
        if node["amount_ratio"].number(1) <= 0:
            settings["emitting"] = False
        if node["trail_enabled"].flag():
            self._omissions.add("particles' trails")
        section = self._project.optional_resource(node["process_material"])
        if section is None or section.type != "ParticleProcessMaterial":
            if section is not None:
                self._omissions.add(f"the motion of the particles {node.name!r}, which is in a {section.type}")
            return [Particles(**settings | {"emitting": False})]
        harmless = [key for key in section.props.mapping() if key.startswith((*_LACKED, *_OF_NO_EFFECT))]
        material = self._project.properties(section, *harmless)
        for what, switch in _LACKED.values():
            if material[switch].value:
                self._omissions.add(what)
        settings |= self._of_process(material, "scale") | self._of_material(material) | self._shape_of(material)
        return [Particles(**settings)]

    def _of_node(self, node: Blueprint) -> Settings:
        settings = node.given(*_TIMING, "local_coords")
        node.used.update(_OF_THE_NODE)
        settings["amount"] = node["amount"].integer(8, 1)
        settings["oldest_on_top"] = node["draw_order"].integer(0) == 2
        if node["use_fixed_seed"].flag():
            settings["seed"] = node["seed"].integer(0) or 1
        if (image := self._art.image(node["texture"])) is not None:
            is_cut = image.size != image.texture.size and not any(image.margins)
            texture = image.texture if is_cut else self._art.as_texture(image, node["texture"])
            settings |= {"texture": require_drawable(texture), "region": image.region if is_cut else (0, 0, 0, 0)}
        section = self._project.optional_resource(node["material"])
        if section is not None and section.props["particles_animation"].flag():
            settings["hframes"] = section.props["particles_anim_h_frames"].integer(1, 1)
            settings["vframes"] = section.props["particles_anim_v_frames"].integer(1, 1)
            settings["anim_loop"] = section.props["particles_anim_loop"].flag()
        return settings

    def _of_process(self, props: Properties, scale: str) -> Settings:
        """Read what both kinds spell alike."""
        settings: Settings = {
            "lifetime_randomness": props["lifetime_randomness"].number(0),
            "spread": math.radians(min(abs(props["spread"].number(45)), 360)),
            "align_y": props["particle_flag_align_y"].flag(),
            "scale": _range(props, scale, 1),
            "color": props["color"].numbers(4, (1, 1, 1, 1)),
        }
        for name, factor in _RANGES.items():
            settings[name] = sorted(factor * each + 0.0 for each in _range(props, name, 0))
            if name != "initial_velocity":
                settings[f"{name}_curve"] = read_ramp(self._project, props[f"{name}_curve"])
        settings["damping"] = np.maximum(settings["damping"], 0)
        for name in ("color_ramp", "color_initial_ramp"):
            settings[name] = read_gradient(self._project, props[name])
        if (alpha := read_ramp(self._project, props["alpha_curve"])) is not None:
            settings["color_ramp"] = fading(settings["color_ramp"], alpha)
        return settings

    def _of_material(self, material: Node) -> Settings:
        gravity = material["gravity"].numbers(3, _GRAVITY_IN_3D)
        is_flat = material["particle_flag_disable_z"].flag()
        if not is_flat and gravity == _GRAVITY_IN_3D:  # Godot takes it for a new material, and suits it to 2D
            gravity = (0, 98, 0)
            is_flat = True
        settings: Settings = {"gravity": gravity[:2], "direction": material["direction"].numbers(3, (1, 0, 0))[:2]}
        if not is_flat:  # Godot turns only flat particles
            settings |= {"angle": 0, "angular_velocity": 0}
        section = self._project.optional_resource(material["scale_curve"])
        if section is not None and section.type == "CurveXYZTexture":
            axes = self._project.properties(section, "width", "curve_z")
            return settings | {f"scale_{axis}_curve": read_ramp(self._project, axes[f"curve_{axis}"]) for axis in "xy"}
        return settings | {"scale_curve": read_ramp(self._project, material["scale_curve"])}

    def _shape_of(self, material: Node) -> Settings:
        shape = material["emission_shape"].integer(0, high=_RING)
        stretch = np.array(material["emission_shape_scale"].numbers(3, (1, 1, 1))[:2])
        settings: Settings = {"emission_offset": material["emission_shape_offset"].numbers(3, (0, 0, 0))[:2]}
        if shape == _BOX:
            settings["emission_extents"] = np.abs(material["emission_box_extents"].numbers(3, (1, 1, 1))[:2] * stretch)
        elif shape in (_POINTS, _DIRECTED_POINTS):
            count = material["emission_point_count"].integer(1)
            points = self._texels(material["emission_point_texture"])[:count, :2] * stretch
            normals = self._texels(material["emission_normal_texture"])[:count, :2] if shape == _DIRECTED_POINTS else ()
            colors = self._texels(material["emission_color_texture"])[:count]
            settings["emission_points"] = _emission_points(points, normals, colors)
        elif shape:
            if abs(stretch[0]) != abs(stretch[1]):
                self._omissions.add("the unequal scale of a round emission shape")
            if shape == _RING and any(material["emission_ring_axis"].numbers(3, (0, 0, 1))[:2]):
                self._omissions.add("the tilt of an emission ring")
            settings |= _radii(material, shape, np.abs(stretch).mean())
        return settings

    def _texels(self, link: Node) -> Array:
        """Return the pixels of an ImageTexture that holds data, a row of channels for each."""
        texture = self._project.optional_resource(link)
        image = texture and self._project.optional_resource(texture.props["image"])
        if image is None or (form := _PIXELS.get(image.props["data"]["format"].string(""))) is None:
            if texture is not None:
                self._omissions.add(f"the emission points in a {texture.type}")
            return np.zeros((0, 4))
        dtype, channels, full = form
        data = image.props["data"]["data"]
        content = data.base64() if isinstance(data.value, str) else data.unsigned().astype(np.uint8).tobytes()
        count = len(content) // (np.dtype(dtype).itemsize * channels)
        return np.asarray(np.frombuffer(content, dtype, count * channels).reshape(count, channels) / full)


def _range(props: Properties, name: str, default: float) -> tuple[float, float]:
    """Godot sets the least and then the most, and each pushes the other along if they would cross."""
    least = props[f"{name}_min"].number(default)
    most = props[f"{name}_max"].number(max(least, default))
    return min(least, most), most


def _radii(props: Properties, shape: int, scale: float = 1) -> Settings:
    if shape == _RING:
        outer, inner = props["emission_ring_radius"].number(1), props["emission_ring_inner_radius"].number(0)
    else:
        outer = props["emission_sphere_radius"].number(1)
        inner = outer / 2 if shape == _SPHERE_SURFACE else 0  # a sphere's surface, seen flat, is densest at its rim
    return {"emission_radius": abs(outer * scale), "emission_inner_radius": abs(inner * scale)}


def _emission_points(points: Array, normals: Any, colors: Array) -> EmissionPoints | None:
    """As in Godot, normals and colours count only if there is one for each point."""
    if not len(points):
        return None
    return EmissionPoints(
        points,
        normals=normals if len(normals) == len(points) else None,
        colors=colors.tolist() if len(colors) == len(points) else None,
    )
