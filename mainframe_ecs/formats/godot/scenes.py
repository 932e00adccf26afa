"""Godot's nodes as ours. A node of a kind that we lack stays, with only its place, so that its children do."""

from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem, TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.math.affine import IDENTITY, Affine
from mainframe_ecs.components.storage.bundle import bundle_of
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.formats.document import Node, check_depth
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import Blueprint, Blueprints
from mainframe_ecs.formats.godot.bodies import BODIES, SHAPES, add_body, same_named
from mainframe_ecs.formats.godot.looks import Looks, texture_filter
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section
from mainframe_ecs.formats.godot.tile_sets import Tiles, numbered, read_tile_set
from mainframe_ecs.formats.native.chunks import NEAR
from mainframe_ecs.formats.reading import Reading
from mainframe_ecs.state.scene import Origin, Scene

_TILE_MAPS = ("TileMapLayer", "TileMap")
_PLAIN = ("Node", "Node2D", "Marker2D", "CanvasGroup", *SHAPES, *BODIES, *_TILE_MAPS)
_PLACED = ("ParallaxLayer", "CanvasGroup", *_TILE_MAPS)  # besides those that end in 2D
_VIEWPORTS = ("SubViewport", "Window")
_METADATA = "metadata/"
# An instance's overrides come after its scene's script, as exported variables do.
_BUILT_IN = (
    *("position", "rotation", "scale", "skew", "visible", "modulate", "self_modulate", "z_index", "z_as_relative"),
    *("y_sort_enabled", "texture_filter", "texture_repeat", "collision_layer", "collision_mask", "material"),
)


def read_godot(path: Path, reading: Reading) -> Any:
    project = Project(path, reading)
    head = project.sections(path)[0]
    reader = _SceneReader(project)
    if head.tag == "gd_scene":
        return reader.scene(reader.blueprints.of_file(path, head.header))
    if head.type not in ("TileSet", "SpriteFrames"):
        raise head.header["type"].refusal("a TileSet or a SpriteFrames, or a scene that uses this resource")
    main = project.main_resource(path)
    return reader.tiles(main).tile_set if head.type == "TileSet" else reader.art.frames(main)


class _SceneReader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._reading = project.reading
        self._omissions = project.reading.omissions
        self.art = Art(project)
        self.blueprints = Blueprints(project)
        self._looks = Looks(project, self.art)
        self._tiles: dict[Section, Tiles] = {}
        self._filter = texture_filter(project.setting("textures/canvas_textures/default_texture_filter", 1) + 1)

    def tiles(self, section: Section) -> Tiles:
        if section not in self._tiles:
            self._tiles[section] = read_tile_set(section, self._project, self.art)
        return self._tiles[section]

    def scene(self, root: Blueprint) -> Scene:
        scene = self._node(root, Blueprint("", "Node", root.place), IDENTITY, 0)
        scene._origin.file = None  # an inherited scene is this file's own
        for node, parent in scene._walk():  # a canvas layer inherits nothing
            if parent is None or node._find(CanvasLayer) is not None:
                node.components += [] if node._find(CanvasItem) else [CanvasItem()]
                if (item := node.get(CanvasItem)).texture_filter is TextureFilter.INHERIT:
                    item.texture_filter = self._filter
        return scene

    def _node(self, node: Blueprint, parent: Blueprint, above: Affine, depth: int) -> Scene:
        """`above` is the transform that it would inherit here."""
        check_depth(depth, node.place)
        scene = Scene(node.name, _origin=Origin(file=node.file))
        own = IDENTITY
        with node.place.blamed():
            is_placed = node.type.endswith("2D") or node.type in _PLACED
            if is_placed:
                own = self._place(node, scene, above)
            elif node.children and node.type not in self._looks.builders and (holder := self._holder(node)):
                scene.components += holder
                own = own._replace(origin=complex(*scene.get(Position).xy))
            elif above != IDENTITY and above.determinant and node.children and node.type == "Node":
                scene.components += _transform_parts(own := above.inverse())  # it passes no transform on
            if node.type in self._looks.builders:
                scene.components += self._looks.builders[node.type](node, parent)
            elif node.type not in _PLAIN:
                self._omissions.add(node.type)
            scene.components += self._about(node)
            here = own if scene._find(CanvasLayer) else above @ own
            for child in node.children.values() if node["texture_repeat"] else ():
                child.props["texture_repeat"] = (
                    child["texture_repeat"] if child["texture_repeat"].value else node["texture_repeat"]
                )
            scene.children = [self._node(child, node, here, depth + 1) for child in node.children.values()]
            if node.type in BODIES:
                add_body(node, scene, self._project)
            elif node.type in _TILE_MAPS:
                self._add_tile_map(node, scene, depth)
            bundle_of(scene.components, 1)  # a list in place of a number would pass for a row each
        return scene

    def _place(self, node: Blueprint, scene: Scene, above: Affine) -> Affine:
        own = node.transform()
        turn = (node["rotation"].number(0), node["scale"].point(1 + 1j))
        self._omissions.update(["skew"] * bool(node["skew"].number(0)))
        if node["top_level"].flag() and above.determinant:
            turn = (own := above.inverse() @ own).angle_and_scale()
        scene.components += [*_transform_parts(own, turn), self._looks.item(node)]
        return own

    def _holder(self, node: Blueprint) -> list[object]:
        """What a control or a viewport, which we lack, does to the nodes under it."""
        if node.type in _VIEWPORTS:
            return [Position(), CanvasItem(visible=False)]
        corner = node["offset_left"].number(0), node["offset_top"].number(0)
        return [Position(corner), self._looks.item(node)] if any(corner) or node["visible"] or node["modulate"] else []

    def _about(self, node: Blueprint) -> list[MapObject]:
        """A script's name is the node's class, and what is set after the script are its exported variables."""
        keys = list(node.props)
        script = node["script"].value
        name = ""
        properties = {key.removeprefix(_METADATA): node[key] for key in keys if key.startswith(_METADATA)}
        if isinstance(script, Section):
            self._omissions.add("scripts")
            name = PurePosixPath(script.header["path"].string("")).stem
            properties |= {
                key: node[key] for key in keys[keys.index("script") + 1 :] if "/" not in key and key not in _BUILT_IN
            }
        values = {key: _plain(each.value) for key, each in properties.items() if not key.startswith("_edit_")}
        values |= {"groups": list(node.groups)} if node.groups else {}
        return [MapObject(name, values, form="node")] if name or values else []

    def _add_tile_map(self, node: Blueprint, scene: Scene, depth: int) -> None:
        tiles = self.tiles(self._project.resource(node["tile_set"])) if node["tile_set"] else Tiles(TileSet(), {})
        if node.type == "TileMapLayer":
            data = node["tile_map_data"]
            blob = data.base64() if isinstance(data.value, str) else bytes(data.unsigned().tolist())
            if blob[:2] not in (b"", b"\0\0", b"\1\0"):
                raise data.error(f"its cells are in format {int.from_bytes(blob[:2], 'little')}; upgrade mainframe-ecs")
            settings = same_named(node, "enabled", "y_sort_origin", "collision_enabled", "x_draw_order_reversed")
            settings["x_draw_order_reversed"] = node["x_draw_order_reversed"].flag() and node["y_sort_enabled"].flag()
            return self._add_layer(scene, tiles, settings, blob[2:], data, depth)
        layers = []
        for number, own in (numbered(node.values(), "layer_") or {0: node.place.holding({})}).items():
            if own["tile_data"].sequence() and node["format"].integer(2) != 2:
                raise node["format"].error("its cells are Godot 3's; open the scene in Godot 4 and save it again")
            part = Blueprint("", "TileMapLayer", own, own.entries())
            layers.append(layer := Scene(own["name"].string("") or f"Layer{number}", [self._looks.item(part)]))
            layer.get(CanvasItem).use_parent_material = True
            blob = np.array([each.signed() for each in own["tile_data"].items()], "<i4").tobytes()
            self._add_layer(layer, tiles, same_named(part, "enabled", "y_sort_origin"), blob, own["tile_data"], depth)
        scene.children[:0] = layers

    def _add_layer(
        self, scene: Scene, tiles: Tiles, settings: dict[str, Any], blob: bytes, place: Node, depth: int
    ) -> None:
        if len(blob) % NEAR.itemsize:
            raise place.error("its last cell is cut short; save the scene again from Godot")
        layer = TileMapLayer(tiles.tile_set, **settings)
        records = np.frombuffer(blob, NEAR)
        bits = records["cell"].astype(np.uint64)
        bits[(bits.view(np.uint16).reshape(-1, 4) == 0xFFFF).any(axis=1)] = EMPTY_BITS
        self._reading.paint(layer, records["x"], records["y"], bits, place)
        scene.components.append(layer)
        for (source, id), link in tiles.scenes.items():
            for coords in layer.get_used_cells_by_id(source, alternative=id).tolist() if link else ():
                instance = self.blueprints.instance(link)
                at = np.add(layer.map_to_local(coords), instance["position"].numbers(2, (0, 0)))
                instance.props["position"] = link.holding(at.tolist())
                scene.children.append(self._node(instance, instance, IDENTITY, depth + 1))
                layer.erase_cell(coords)


def _transform_parts(own: Affine, turn: tuple[float, complex] | None = None) -> list[object]:
    angle, scale = turn or own.angle_and_scale()
    parts: list[object] = [Position((own.origin.real, own.origin.imag))]
    return parts + [Rotation(angle)] * bool(angle) + [Scale((scale.real, scale.imag))] * (scale != 1 + 1j)


def _plain(value: Any) -> Any:
    """A resource becomes its path."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, Section):
        return value.header["path"].string("") or None
    return [_plain(each) for each in value] if isinstance(value, list) else value
