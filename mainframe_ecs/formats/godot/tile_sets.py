"""Godot's tile sets."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.schema.fields import Color, Vec2
from mainframe_ecs.components.tiles.grid import TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.sources import AtlasSource
from mainframe_ecs.components.tiles.terrain_set import TerrainMode
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.godot.art import Art
from mainframe_ecs.formats.godot.bodies import collision_bits, surface
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section
from mainframe_ecs.formats.reading import distinct_names

_CUSTOM_TYPES = {1: bool, 2: int, 3: float, 5: Vec2, 6: Vec2, 20: Color}  # the others are kept as text
_LOOKS = ("flip_h", "flip_v", "transpose", "texture_origin", "modulate", "z_index", "y_sort_origin", "probability")
_LACKED = {
    "occlusion_layer_": "tiles' light occluders",
    "navigation_layer_": "tiles' navigation polygons",
    "pattern_": "tile patterns",
}


class Tiles(NamedTuple):
    tile_set: TileSet
    scenes: dict[tuple[int, int], Node]  # by source and id, the scenes that serve as tiles


def numbered(node: Node, prefix: str) -> dict[int, Node]:
    """The properties whose keys start with `prefix`, a number and a slash, in groups by that number."""
    groups: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in node.mapping().items():
        if found := re.fullmatch(rf"{prefix}([0-9]{{1,5}})(?:/(.*))?", key):
            groups[int(found[1])][found[2] or ""] = value
    return {number: node[f"{prefix}{number}"].holding(groups[number]) for number in sorted(groups)}


def read_tile_set(section: Section, project: Project, art: Art) -> Tiles:
    with section.props.blamed():
        return _TileSetReader(section.props, project, art).read()


class _TileSetReader:
    def __init__(self, props: Node, project: Project, art: Art) -> None:
        self._props = props
        self._project = project
        self._art = art
        self._omissions = project.reading.omissions
        self._tiles = TileSet(
            _whole_pair(props["tile_size"], 16),
            tile_shape=TileShape(props["tile_shape"].integer(0)),
            tile_layout=TileLayout(props["tile_layout"].integer(0)),
            tile_offset_axis=TileOffsetAxis(props["tile_offset_axis"].integer(0)),
        )

    def read(self) -> Tiles:
        props = self._props
        tiles = self._tiles
        scenes = dict[tuple[int, int], Node]()
        self._physics = {
            number: tiles.add_physics_layer(
                **collision_bits(each, self._omissions), **surface(each["physics_material"], self._project)
            )
            for number, each in numbered(props, "physics_layer_").items()
        }
        layers = numbered(props, "custom_data_layer_")
        self._custom = dict(
            zip(layers, distinct_names(each["name"].string("") for each in layers.values()), strict=True)
        )
        for number, name in self._custom.items():
            tiles.add_custom_data(name, _CUSTOM_TYPES.get(layers[number]["type"].integer(0), str))
        for each in numbered(props, "terrain_set_").values():
            names = distinct_names(terrain["name"].string("") for terrain in numbered(each, "terrain_").values())
            tiles.add_terrain_set(TerrainMode(each["mode"].integer(0)), names)
        for prefix, what in _LACKED.items():
            self._omissions.update([what] * bool(numbered(props, prefix)))
        for id, entry in numbered(props, "sources/").items():
            source = self._project.resource(entry[""])
            with source.props.blamed():
                if source.type == "TileSetAtlasSource":
                    self._add_atlas(id, source.props)
                scenes |= {(id, number): each["scene"] for number, each in numbered(source.props, "scenes/").items()}
        return Tiles(tiles, scenes)

    def _add_atlas(self, id: int, props: Node) -> None:
        if (texture := self._art.texture(props["texture"])) is None:
            return
        gaps: dict[str, Any] = {name: _whole_pair(props[name], 0) for name in ("margins", "separation")}
        atlas = self._tiles.add_atlas(texture, id=id, region_size=_whole_pair(props["texture_region_size"], 16), **gaps)
        tiles: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
        for key, value in props.mapping().items():
            if found := re.fullmatch(r"([0-9]{1,5}):([0-9]{1,5})/(.+)", key):
                tiles[int(found[1]), int(found[2])][found[3]] = value
        for (x, y), values in tiles.items():
            tile = props[f"{x}:{y}"].holding(values)
            alternatives = numbered(tile, "")
            self._project.reading.spend("tiles", len(alternatives) or 1, tile)
            span = _whole_pair(tile["size_in_atlas"], 1)
            animation = self._animation(tile, (x, y))
            try:
                atlas.create_tile((x, y), span=span, animation=animation)
            except ValueError:  # as Godot refuses them
                self._omissions.add("tiles that overlap others or leave their texture")
                continue
            for number, settings in alternatives.items():
                with settings.blamed():
                    self._describe(self._alternative(atlas, (x, y), number), settings)

    @staticmethod
    def _alternative(atlas: AtlasSource, coords: tuple[int, int], number: int) -> TileData:
        if number:
            atlas.create_alternative(coords, id=number)
        return atlas.get_tile_data(coords, number)

    def _animation(self, tile: Node, coords: tuple[int, int]) -> TileAnimation | None:
        frames = numbered(tile, "animation_frame_")
        count = max(max(frames, default=0) + 1, tile["animation_frames_count"].integer(1, high=1 << 16))
        if count == 1:
            return None
        self._project.reading.spend("tiles", count, tile)
        step = np.add(_whole_pair(tile["size_in_atlas"], 1), _whole_pair(tile["animation_separation"], 0))
        places = np.column_stack(np.divmod(np.arange(count), tile["animation_columns"].integer(0) or count)[::-1])
        with tile.blamed():
            return TileAnimation(
                (places * step + coords).tolist(),
                durations=[frames[at]["duration"].number(1) if at in frames else 1 for at in range(count)],
                speed=tile["animation_speed"].number(1),
                random_start=tile["animation_mode"].flag(),
            )

    def _describe(self, data: TileData, settings: Node) -> None:
        for name in _LOOKS:
            if value := (settings[name] | settings["texture_offset"] if name == "texture_origin" else settings[name]):
                setattr(data, name, value.value)
        self._omissions.update(["tiles' materials"] * bool(settings["material"]))
        polygons = []
        for number, layer in numbered(settings, "physics_layer_").items():
            moves = layer["linear_velocity"].point(0j) or layer["angular_velocity"].number(0)
            self._omissions.update(["tiles' conveyor speeds"] * bool(moves))
            for each in numbered(layer, "polygon_").values() if number in self._physics else ():
                one_way: dict[str, Any] = {
                    "one_way": each["one_way"].flag(),
                    "one_way_margin": each["one_way_margin"].number(1),
                }
                points = each["points"].numbers(None, ())
                try:
                    polygons.append(
                        TilePolygon(np.reshape(points, (-1, 2)), physics_layer=self._physics[number], **one_way)
                    )
                except ValueError:
                    self._omissions.update(["a tile's polygon that has no inside, or crosses itself"] * bool(points))
        data.collision = polygons
        for number, entry in numbered(settings, "custom_data_").items():
            if number in self._custom and entry[""]:
                kind = self._tiles._custom_layer(self._custom[number]).type
                value = entry[""].value
                converts = kind is str or (kind is int and type(value) is float)
                data.custom[self._custom[number]] = kind(value) if converts else value
        if 0 <= (number := settings["terrain_set"].signed(-1)) < len(self._tiles.terrain_sets):
            terrains = self._tiles.terrain_sets[number]
            bits = {
                bit: settings[f"terrains_peering_bit/{bit.name.lower()}"].signed(-1) for bit in terrains.peering_bits
            }
            try:
                terrains.assign(data.cell, settings["terrain"].signed(-1), bits)
            except (ValueError, KeyError):
                self._omissions.add("a tile's terrains, one of which its set no longer has")


def _whole_pair(node: Node, default: int) -> tuple[int, int]:
    x, y = node.numbers(2, (default, default))
    return node.holding(x).integer(), node.holding(y).integer()
