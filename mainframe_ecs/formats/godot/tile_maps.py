"""Godot's `TileMapLayer`, and the older `TileMap`, whose layers become its children."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.physics.bodies import KinematicBody
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.blueprints import Blueprint, Blueprints
from mainframe_ecs.formats.godot.canvas_nodes import CanvasNodes
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section
from mainframe_ecs.formats.godot.tile_sets import Tiles, numbered, read_tile_set
from mainframe_ecs.formats.native.chunks import NEAR
from mainframe_ecs.state.scene import Scene

TILE_MAPS = ("TileMapLayer", "TileMap")
SceneMaker = Callable[[Blueprint], Scene]


class TileMaps:
    def __init__(self, project: Project, art: Art, blueprints: Blueprints, canvas_nodes: CanvasNodes) -> None:
        self._project = project
        self._art = art
        self._blueprints = blueprints
        self._canvas_nodes = canvas_nodes
        self._tile_sets: dict[Section, Tiles] = {}

    def add(self, node: Blueprint, scene: Scene, make_scene: SceneMaker) -> None:
        """`make_scene` converts a scene that serves as a tile."""
        if node["collision_animatable" if node.type == "TileMap" else "use_kinematic_bodies"].flag():
            scene.components.append(KinematicBody())
        settings = node.given("collision_visibility_mode")
        if node.type == "TileMap":
            scene.children[:0] = self._old_layers(node, settings, make_scene)
            return
        data = node["tile_map_data"]
        blob = data.base64() if isinstance(data.value, str) else bytes(data.unsigned().tolist())
        if blob[:2] not in (b"", b"\0\0", b"\1\0"):
            raise data.error(f"its cells are in format {int.from_bytes(blob[:2], 'little')}; upgrade mainframe-ecs")
        settings |= node.given("enabled", "y_sort_origin", "collision_enabled")
        settings["x_draw_order_reversed"] = node["x_draw_order_reversed"].flag() and node["y_sort_enabled"].flag()
        tiles = self._tiles(node["tile_set"], has_cells=len(blob) > 2)
        self._add_layer(scene, tiles, settings, blob[2:], data, make_scene)

    def _old_layers(self, node: Blueprint, settings: dict[str, Any], make_scene: SceneMaker) -> list[Scene]:
        groups = numbered(node.values(), "layer_") or {0: node.place.holding({})}
        has_cells = any(each["tile_data"].sequence() for each in groups.values())
        if node["format"].integer(2) != 2 and has_cells:
            raise node["format"].error("its cells are Godot 3's; open the scene in Godot 4 and save it again")
        tiles = self._tiles(node["tile_set"], has_cells=has_cells)
        layers = []
        for number, group in groups.items():
            part = Blueprint("", "TileMapLayer", group, group.entries())
            layer = Scene(part["name"].string("") or f"Layer{number}", [self._canvas_nodes.item(part)])
            layer.get(CanvasItem).use_parent_material = True
            data = part["tile_data"]
            blob = np.array([each.signed() for each in data.items()], "<i4").tobytes()
            self._add_layer(layer, tiles, settings | part.given("enabled", "y_sort_origin"), blob, data, make_scene)
            for key in part.props.keys() - part.used - {"navigation_enabled"}:
                self._project.reading.omissions.add(f"{key!r} of a TileMap's layer")
            layers.append(layer)
        return layers

    def _tiles(self, link: Node, *, has_cells: bool) -> Tiles:
        section = self._project.resource(link) if link and has_cells else self._project.optional_resource(link)
        if section is None:
            return Tiles(TileSet(), {}, {})
        if section not in self._tile_sets:
            self._tile_sets[section] = read_tile_set(section, self._project, self._art)
        return self._tile_sets[section]

    def _add_layer(
        self, scene: Scene, tiles: Tiles, settings: dict[str, Any], blob: bytes, place: Node, make_scene: SceneMaker
    ) -> None:
        if len(blob) % NEAR.itemsize:
            raise place.error("its last cell is cut short; save the scene again from Godot")
        layer = TileMapLayer(tiles.tile_set, **settings)
        records = np.frombuffer(blob, NEAR)
        bits = records["cell"].astype(np.uint64)
        bits[(bits.view(np.uint16).reshape(-1, 4) == 0xFFFF).any(axis=1)] = EMPTY_BITS
        self._project.reading.paint(layer, records["x"], records["y"], bits, place)
        for source, error in tiles.failures.items():
            if len(layer.get_used_cells_by_id(source)):
                raise error
        scene.components.append(layer)
        for (source, id), link in tiles.scenes.items():
            for coords in layer.get_used_cells_by_id(source, alternative=id).tolist() if link else ():
                instance = self._blueprints.instance(link)
                at = np.add(layer.map_to_local(coords), instance["position"].numbers(2, (0, 0)))
                instance.props["position"] = link.holding(at.tolist())
                scene.children.append(make_scene(instance))
                layer.erase_cell(coords)
