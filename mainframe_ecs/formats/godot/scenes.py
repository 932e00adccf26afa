"""Godot's nodes as ours. A node of a type that we lack stays, with only its transform, so that its children do."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mainframe_ecs.components.animation.timer import SHORTEST, Timer
from mainframe_ecs.components.canvas.item import CanvasItem, TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.schema.errors import AdapterError, FormatError
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.components.ui.control import Control
from mainframe_ecs.formats.document import check_depth
from mainframe_ecs.formats.godot.animations import AnimationPlayers
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import STAND_IN, Blueprint, Blueprints, Inherited
from mainframe_ecs.formats.godot.bodies import BODIES, add_body
from mainframe_ecs.formats.godot.canvas_nodes import CanvasNodes
from mainframe_ecs.formats.godot.controls import ControlNodes
from mainframe_ecs.formats.godot.filters import default_filter, filters_in, texture_filter
from mainframe_ecs.formats.godot.joints import JOINTS, Joints
from mainframe_ecs.formats.godot.node_paths import NodePaths
from mainframe_ecs.formats.godot.parallax import ParallaxNodes, parallax_transform
from mainframe_ecs.formats.godot.particles import ParticleNodes
from mainframe_ecs.formats.godot.paths import PathNodes, read_curve
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.sensors import Sensors
from mainframe_ecs.formats.godot.shapes import SHAPES
from mainframe_ecs.formats.godot.sounds import Sounds
from mainframe_ecs.formats.godot.styles import Styles
from mainframe_ecs.formats.godot.themes import Themes
from mainframe_ecs.formats.godot.tile_maps import TILE_MAPS, TileMaps
from mainframe_ecs.formats.godot.tile_sets import read_tile_set
from mainframe_ecs.formats.godot.variables import map_object_of, resource_values
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.state.scene import Scene, component_of, details_of, walk

_PLAIN = ("Node", "Node2D", "Marker2D", "CanvasGroup", STAND_IN, *SHAPES, *BODIES, *JOINTS, *TILE_MAPS)
_PLACED = ("ParallaxLayer", "CanvasGroup", "CanvasModulate", STAND_IN, *TILE_MAPS)  # besides those that end in 2D
_OFF_THE_CANVAS = ("Node", "Timer", "AudioStreamPlayer", "AnimationPlayer")  # these pass no transform on
_VIEWPORTS = ("SubViewport", "Window")


def read_godot(path: Path, reading: Reading) -> Any:
    project = Project(path, reading)
    head = project.sections(path)[0]
    if head.tag == "gd_scene":
        blueprints = Blueprints(project)
        return _SceneReader(project, blueprints, blueprints.of_file(path, head.header)).read()
    if head.type not in ("TileSet", "SpriteFrames", "Theme", "Curve2D", "Resource"):
        raise head.header["type"].refusal(
            "a TileSet, a SpriteFrames, a Theme, a Curve2D or a Resource, or a scene that uses this one"
        )
    main = project.main_resource(path)
    if head.type == "Resource":
        return resource_values(main, project)
    if head.type == "Curve2D":
        return read_curve(main, project)
    art = Art(project, {default_filter(project)})
    if head.type == "SpriteFrames":
        return art.frames(main)
    if head.type == "Theme":
        return Themes(project, Styles(project, art)).standalone(main)
    tiles = read_tile_set(main, project, art)
    for error in tiles.failures.values():  # any of its tiles may come to be used
        raise error
    return tiles.tile_set


class _SceneReader:
    def __init__(self, project: Project, blueprints: Blueprints, root: Blueprint) -> None:
        self._project = project
        self._omissions = project.reading.omissions
        self._root = root
        art = Art(project, filters_in(root, default_filter(project)))
        self._canvas_nodes = CanvasNodes(project, art)
        self._controls = ControlNodes(project, art)
        self._tile_maps = TileMaps(project, art, blueprints, self._canvas_nodes)
        self._paths = NodePaths()
        self._joints = Joints(self._omissions, self._paths)
        self._sounds = Sounds(project)
        self._players = AnimationPlayers(project, art, self._sounds, self._paths)
        self._builders: dict[str, Callable[[Blueprint, Inherited], list[object]]] = {
            **self._canvas_nodes.builders,
            **ParallaxNodes(project).builders,
            **Sensors(project).builders,
            **self._sounds.builders,
            **ParticleNodes(project, art).builders,
            **PathNodes(project).builders,
            **self._players.builders,
            "Timer": _timer,
        }

    def read(self) -> Scene:
        repeat = int(self._project.settings.get("textures/canvas_textures/default_texture_repeat", 0)) + 1
        scene = self._node(self._root, Inherited(Blueprint("", "Node", self._root.place), IDENTITY, repeat, 0))
        self._joints.finish()
        self._players.finish()
        details_of(scene).file = None  # an inherited scene is this file's own
        self._controls.link_focus(self._root)
        for node, parent in walk(scene):
            if parent is None or component_of(node, CanvasLayer) is not None:  # a canvas layer inherits nothing
                self._give_filter(node)
        return scene

    def _give_filter(self, node: Scene) -> None:
        """Give a branch the project's filter. A plain node stays off the canvas if a control is anchored through it."""
        if component_of(node, CanvasItem) is None:
            if not component_of(node, CanvasLayer) and any(component_of(each, Control) for each in node.children):
                for child in node.children:
                    self._give_filter(child)
                return
            node.components.append(CanvasItem())
        if (item := node.get(CanvasItem)).texture_filter is TextureFilter.INHERIT:
            item.texture_filter = texture_filter(default_filter(self._project))

    def _node(self, node: Blueprint, above: Inherited) -> Scene:
        check_depth(above.depth, node.place)
        scene = Scene(node.name)
        details_of(scene).file = node.file
        with node.place.blamed():
            above = above._replace(texture_repeat=node["texture_repeat"].integer(0) or above.texture_repeat)
            if node["top_level"].flag() and above.transform.determinant:
                above = above._replace(is_top_level=True)
            own = self._add_transform(node, scene, above)
            is_known = self._add_components(node, scene, above)
            transform = own if component_of(scene, CanvasLayer) else above.transform @ own
            below = Inherited(node, transform, above.texture_repeat, above.depth + 1)
            scene.children = [self._node(child, below) for child in node.children.values()]
            if self._controls.knows(node):
                self._controls.finish(node, scene)
            elif node.type in BODIES:
                add_body(node, scene, self._project)
            elif node.type in TILE_MAPS:
                self._tile_maps.add(node, scene, lambda instance: self._node(instance, below))
            self._paths.note(node, scene)
            self._joints.note(node, scene, transform)
            if node.type in SHAPES:  # its body reads it later
                node.used.update(SHAPES[node.type])
            if (thing := map_object_of(node, self._project, is_known=is_known)) is not None:
                scene.components.append(thing)
            bundle_of(scene.components, 1)  # a list in place of a number would pass for a row each
        return scene

    def _add_transform(self, node: Blueprint, scene: Scene, above: Inherited) -> Affine:
        """Add the transform and the canvas item, and return the transform."""
        if self._controls.knows(node):  # the layout places it, and until then only its offsets are known
            scene.components.append(self._canvas_nodes.item(node))
            return IDENTITY._replace(origin=complex(node["offset_left"].number(0), node["offset_top"].number(0)))
        if node.type.endswith("2D") or node.type in _PLACED:
            own = parallax_transform(node) if node.type == "Parallax2D" else node.transform()
            turn = node["rotation"].number(0), node["scale"].point(1 + 1j)
            if above.is_top_level:
                own = above.transform.inverse() @ own
                turn = own.angle_and_scale()
            scene.components += [*_transform_parts(own.origin, *turn), self._canvas_nodes.item(node)]
            return own
        if not node.children:
            return IDENTITY
        if node.type in _OFF_THE_CANVAS:
            if above.transform == IDENTITY or not above.transform.determinant:
                return IDENTITY
            own = above.transform.inverse()
            scene.components += _transform_parts(own.origin, *own.angle_and_scale())
            return own
        if node.type in _VIEWPORTS:
            scene.components += [Position(), CanvasItem(visible=False)]
        elif node.type not in self._builders:  # such as an add-on's control, which moves and hides those under it
            corner = complex(node["offset_left"].number(0), node["offset_top"].number(0))
            if corner or node["visible"] or node["modulate"]:
                scene.components += [Position((corner.real, corner.imag)), self._canvas_nodes.item(node)]
                return IDENTITY._replace(origin=corner)
        return IDENTITY

    def _add_components(self, node: Blueprint, scene: Scene, above: Inherited) -> bool:
        """Return whether the node was carried over. If it was not, that has been noted."""
        if self._controls.knows(node):
            return self._controls.add(node, above.parent, scene)
        if node.type not in self._builders:
            if node.type not in _PLAIN:
                self._omissions.add(node.type)
            return node.type in _PLAIN and node.type != STAND_IN
        try:
            scene.components += self._builders[node.type](node, above)
        except FormatError:
            raise
        except (ValueError, AdapterError) as error:  # Godot allows values that are past our limits
            self._omissions.add(f"the {node.type} {node.name!r} ({str(error).partition('; ')[0]})")
            return False
        return True


def _timer(node: Blueprint, above: Inherited) -> list[object]:
    seconds = max(node["wait_time"].number(1), SHORTEST)
    return [Timer(seconds, repeat=not node["one_shot"].flag(), running=node["autostart"].flag())]


def _transform_parts(position: complex, angle: float, scale: complex) -> list[object]:
    parts: list[object] = [Position((position.real, position.imag))]
    if angle:
        parts.append(Rotation(angle))
    if scale != 1 + 1j:
        parts.append(Scale((scale.real, scale.imag)))
    return parts
