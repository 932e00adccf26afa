"""The fields that stand for each of Godot's properties when an animation has keys for it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.animation.player import AnimationPlayer
from mainframe_ecs.components.animation.timer import Timer
from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import AmbientLight, PointLight
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.particles.particles import Particles
from mainframe_ecs.components.physics.bodies import Area
from mainframe_ecs.components.physics.collider import ALL_LAYERS, Collider
from mainframe_ecs.components.physics.ray_cast import RayCast
from mainframe_ecs.components.sound.player import SoundPlayer
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame
from mainframe_ecs.components.textures.texture import Texture, blank, require_drawable
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.components.ui.widgets import Button, ColorRect, Label, ProgressBar, Slider, TextureRect
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.formats.godot.node_paths import NodePaths
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.shapes import SHAPES
from mainframe_ecs.formats.godot.sounds import Sounds, volume_of
from mainframe_ecs.formats.godot.variables import plain_value
from mainframe_ecs.state.scene import Scene, component_of


def _as_it_is(key: Node) -> Any:
    return key.value


def _scaled(key: Node, factor: float, shift: float = 0) -> float:
    return key.number() * factor + shift


def _along(key: Node, axis: int, shift: float = 0) -> float:
    return key.numbers(2)[axis] + shift


def _constant(key: Node, value: Any) -> Any:
    return value


def _is_off(key: Node) -> bool:
    return not key.flag()


def _layers(key: Node) -> int:
    return key.integer() & ALL_LAYERS


def _layers_if_on(key: Node, layers: int) -> int:
    return layers * key.flag()


def _frame_at(key: Node, across: int) -> int:
    column, row = key.numbers(2)
    return int(row) * across + int(column)


def _share_of(key: Node, count: int) -> int:
    return int(key.number() * count)


def _volume(key: Node) -> float:
    return volume_of(key.number())


class Output(NamedTuple):
    """A field to set. Its value for a key is `convert(key, *arguments)`. Instances of a scene get equal outputs."""

    kind: type
    field: str
    convert: Callable[..., Any] = _as_it_is
    arguments: tuple[Any, ...] = ()
    on_parent: bool = False
    is_discrete: bool = False  # whatever its track says

    @property
    def is_linear(self) -> bool:
        """Whether blending converted keys gives what converting Godot's blend would."""
        return self.convert is not _volume


def _same(kind: type, *names: str, **renamed: str) -> dict[str, Output]:
    """Each of `renamed` is our name for one of Godot's."""
    return {name: Output(kind, name) for name in names} | {key: Output(kind, name) for name, key in renamed.items()}


_DEGREES = (math.pi / 180,)
_SIDES = ("left", "top", "right", "bottom")
_PICTURE = ("centered", "offset", "flip_h", "flip_v")
_RANGES = ("initial_velocity", "linear_accel", "radial_accel", "tangential_accel", "damping", "anim_speed")
_TRANSFORM = {
    "position": Output(Position, "xy"),
    "rotation": Output(Rotation, "angle"),
    "rotation_degrees": Output(Rotation, "angle", _scaled, _DEGREES),
    "scale": Output(Scale, "xy"),
}
# By a component that the node has. The first that knows a property has it.
_OUTPUTS: dict[type, dict[str, Output]] = {
    CanvasLayer: _same(CanvasLayer, "layer", "visible", "offset", "rotation", "scale"),
    CanvasItem: _same(CanvasItem, "visible", "modulate", "self_modulate", y_sort="y_sort_enabled")
    | _same(CanvasItem, "z_index", "z_as_relative", "show_behind_parent"),
    Position: _TRANSFORM,
    Sprite: _same(Sprite, "frame", "hframes", "vframes", *_PICTURE),
    AnimatedSprite: _same(AnimatedSprite, "animation", "frame", "speed_scale", *_PICTURE),
    Camera: _same(Camera, "offset", "enabled") | {"zoom": Output(Camera, "zoom", _along, (0,))},
    PointLight: _same(PointLight, "color", "energy", "texture_scale", "offset", "enabled"),
    AmbientLight: _same(AmbientLight, "color"),
    Collider: {f"collision_{name}": Output(Collider, name, _layers) for name in ("layer", "mask")},
    RayCast: _same(RayCast, "enabled", target="target_position"),
    Timer: _same(Timer, seconds="wait_time"),
    SoundPlayer: _same(SoundPlayer, "max_distance", pitch="pitch_scale")
    | {"volume_db": Output(SoundPlayer, "volume", _volume)},
    AnimationPlayer: _same(AnimationPlayer, "speed_scale"),
    PathFollower: _same(PathFollower, "progress", "rotates", **{"offset.x": "h_offset", "offset.y": "v_offset"}),
    Particles: _same(Particles, "emitting", "amount", "lifetime", "one_shot", "speed_scale", "explosiveness")
    | _same(Particles, "color", "direction", "gravity", emission_radius="emission_sphere_radius")
    | _same(Particles, **{"scale.0": "scale_amount_min", "scale.1": "scale_amount_max"})
    | {f"{name}_{end}": Output(Particles, f"{name}.{at}") for name in _RANGES for at, end in enumerate(("min", "max"))}
    | {"spread": Output(Particles, "spread", _scaled, _DEGREES)},
    Control: _same(Control, min_size="custom_minimum_size")
    | {f"offset_{side}": Output(Control, f"offsets.{at}") for at, side in enumerate(_SIDES)},
    Label: _same(Label, "text", "visible_characters"),
    Button: _same(Button, "text", "disabled", checked="button_pressed"),
    ColorRect: _same(ColorRect, "color"),
    TextureRect: _same(TextureRect, "flip_h", "flip_v"),
    ProgressBar: _same(ProgressBar, "value"),
    Slider: _same(Slider, "value"),
}
_AXES = ("x", "y")
_ELEMENTS = (*_AXES, "r", "g", "b", "a")


class KeyedProperties:
    def __init__(self, project: Project, art: Art, sounds: Sounds, paths: NodePaths) -> None:
        self._project = project
        self._art = art
        self._sounds = sounds
        self._paths = paths
        self._textures: dict[SpriteFrame, Texture] = {}

    def outputs(self, scene: Scene, name: str) -> list[Output]:
        """Return none if a property, such as "position:x", has no counterpart. The node gets what they need."""
        node = self._paths.blueprints.get(scene)
        if node is None:
            return []
        whole, _, element = name.partition(":")
        if node.type == "Sprite2D" and whole in ("texture", "region_rect", "frame_coords", *_OUTPUTS[Sprite]):
            self._prepare_sprite(node, scene, whole)
        if whole == "position" and component_of(scene, Control) is not None:
            return _offsets_for(scene.get(Control), element)
        outputs = self._special(node, scene, whole) or _listed(node, scene, whole)
        if element:
            is_plain = element in _ELEMENTS and all(each.convert is _as_it_is for each in outputs)
            outputs = [each._replace(field=f"{each.field}.{element}") for each in outputs if is_plain]
        for kind in (Rotation, Scale):
            if any(each.kind is kind for each in outputs) and component_of(scene, kind) is None:
                scene.components.append(kind())
        return outputs

    def _special(self, node: Blueprint, scene: Scene, name: str) -> list[Output]:
        """Return the outputs that depend on more than the kind of a node."""
        kinds = set(map(type, scene.components))
        if name in node.variables and MapObject in kinds:
            return [Output(MapObject, f"properties.{name}", self._variable)]
        if name == "disabled" and node.type in SHAPES:
            return self._switch_of_shape(scene)
        if name in ("monitoring", "monitorable") and Area in kinds:
            field = "mask" if name == "monitoring" else "layer"
            return [Output(Collider, field, _layers_if_on, (node[f"collision_{field}"].integer(1) & ALL_LAYERS,))]
        if name == "progress_ratio" and PathFollower in kinds:
            return [Output(PathFollower, "progress", _scaled, (scene.get(PathFollower).curve.length,))]
        if name == "visible_ratio" and Label in kinds:
            return [Output(Label, "visible_characters", _share_of, (len(scene.get(Label).text),))]
        if name == "playing" and SoundPlayer in kinds:  # Godot starts it afresh
            rewind = Output(SoundPlayer, "elapsed", _constant, (0,), is_discrete=True)
            return [rewind, Output(SoundPlayer, "playing", is_discrete=True)]
        if name == "stream" and SoundPlayer in kinds:
            return [Output(SoundPlayer, "sound", self._sound)]
        return self._of_sprite(node, name) if Sprite in kinds else []

    def _of_sprite(self, node: Blueprint, name: str) -> list[Output]:
        if name == "texture":
            return [Output(Sprite, "texture", self._texture)]
        if name == "frame_coords":
            return [Output(Sprite, "frame", _frame_at, (node["hframes"].integer(1),))]
        return [Output(Sprite, "region")] if name == "region_rect" and node["region_enabled"].flag() else []

    def _switch_of_shape(self, scene: Scene) -> list[Output]:
        """A body's shapes are one collider, so one of several cannot be turned off."""
        if component_of(scene, Collider) is not None:
            return [Output(Collider, "enabled", _is_off)]
        body = self._paths.parents.get(scene)
        if body is None or component_of(body, Collider) is None:
            return []
        shapes = [each for each in self._paths.blueprints[body].children.values() if each.type in SHAPES]
        return [Output(Collider, "enabled", _is_off, on_parent=True)] if len(shapes) == 1 else []

    def _prepare_sprite(self, node: Blueprint, scene: Scene, name: str) -> None:
        """Give a sprite the region and offset that Godot has, without those of its place in an atlas."""
        if (sprite := component_of(scene, Sprite)) is None:  # only its animations give it a texture
            scene.components.append(Sprite(blank(), **node.given("hframes", "vframes", *_PICTURE)))
            if node["region_enabled"].flag():
                self._project.reading.omissions.add(f"the region of {node.name!r}, which starts with no texture")
        elif name in ("texture", "region_rect", "offset") and node["texture"]:
            image = self._art.image(node["texture"])
            has_region = node["region_enabled"].flag()
            if image is not None and (texture := self._texture_of(image, node.place)) is not image.texture:
                sprite.region = None
                sprite.texture = texture
                sprite.offset = node["offset"].numbers(2, (0, 0))
                sprite.region = node["region_rect"].value if has_region else None
            elif not has_region:
                sprite.region = None

    def _texture_of(self, image: SpriteFrame, place: Node) -> Texture:
        if image not in self._textures:
            self._textures[image] = self._art.as_texture(image, place)
        return self._textures[image]

    def _texture(self, key: Node) -> Texture:
        image = self._art.image(key)
        return blank() if image is None else require_drawable(self._texture_of(image, key))

    def _sound(self, key: Node) -> Any:
        return self._sounds.stream(key).sound

    def _variable(self, key: Node) -> Any:
        return plain_value(key, key.value, self._project)


def _listed(node: Blueprint, scene: Scene, name: str) -> list[Output]:
    if name in _TRANSFORM and _is_placed_otherwise(node, scene):
        return []
    for kind, outputs in _OUTPUTS.items():
        if name in outputs and component_of(scene, kind) is not None:
            return [outputs[name]]
    return []


def _is_placed_otherwise(node: Blueprint, scene: Scene) -> bool:
    """Whether a node's own transform is not what places it here, as for a shape that is part of its body's collider."""
    is_merged = node.type in SHAPES and component_of(scene, Collider) is None
    return is_merged or node["top_level"].flag() or node.type in ("Parallax2D", "ParallaxBackground")


def _offsets_for(control: Control, element: str) -> list[Output]:
    """A control moves by its offsets. Those from any anchor but the top left corner depend on its parent's size."""
    outputs = []
    for axis, name in enumerate(_AXES):
        if element in ("", name):
            if control.anchors[axis]:
                return []
            extent = float(control.offsets[axis + 2] - control.offsets[axis])
            for side, shift in ((axis, 0), (axis + 2, extent)):
                conversion = (_scaled, (1, shift)) if element else (_along, (axis, shift))
                outputs.append(Output(Control, f"offsets.{side}", *conversion))
    return outputs
