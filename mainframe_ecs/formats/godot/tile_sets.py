"""Godot's tile sets."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mainframe_ecs.components.math.arrays import as_pairs
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.schema.fields import Color, Vec2
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame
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
from mainframe_ecs.formats.godot.shapes import points_of
from mainframe_ecs.formats.godot.syntax import Section
from mainframe_ecs.formats.godot.variables import plain_value
from mainframe_ecs.formats.polygons import simple_parts
from mainframe_ecs.formats.reading import distinct_names

_CUSTOM_TYPES = {1: bool, 2: int, 3: float, 5: Vec2, 6: Vec2, 20: Color}  # the others are kept as text
_SETTINGS = ("flip_h", "flip_v", "transpose", "modulate", "z_index", "y_sort_origin", "probability")
_LACKED = {
    "occlusion_layer_": "tiles' light occluders",
    "navigation_layer_": "tiles' navigation polygons",
    "pattern_": "tile patterns",
}


# What matters only to Godot's editor or renderer.
_HARMLESS = ("", "color", "collision_priority", "next_alternative_id", "use_texture_padding")
_ANIMATION = ("animation_columns", "animation_separation", "animation_speed", "animation_mode")  # idle in a still tile
_PEERING = "terrains_peering_bit/"
_TILE_KEY = re.compile(r"([0-9]{1,5}):([0-9]{1,5})/(.+)")


class Tiles(NamedTuple):
    tile_set: TileSet
    scenes: dict[tuple[int, int], Node]  # by source and id, the scenes that serve as tiles
    failures: dict[int, FormatError]  # by source, why its texture could not be read


def numbered(node: Node, prefix: str) -> dict[int, Node]:
    """Group the properties whose keys start with `prefix` and a number by that number, under the rest of the key."""
    groups: dict[int, dict[str, Any]] = defaultdict(dict)
    values = node.mapping()
    for key in values:
        if key.startswith(prefix):
            number, _, rest = key[len(prefix) :].partition("/")
            if number.isascii() and number.isdigit() and len(number) <= 5:
                groups[int(number)][rest] = values.get(key)  # which notes the key as used
    return {number: Node(groups[number], node.path, f"{prefix}{number}", node) for number in sorted(groups)}


def read_tile_set(section: Section, project: Project, art: Art) -> Tiles:
    with section.props.blamed():
        return _TileSetReader(project.properties(section, "uv_clipping"), project, art).read()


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
        self._physics = {
            number: tiles.add_physics_layer(
                **collision_bits(each, self._omissions), **surface(each["physics_material"], self._project)
            )
            for number, each in self._groups(props, "physics_layer_", "a physics layer").items()
        }
        layers = self._groups(props, "custom_data_layer_", "a custom data layer")
        names = distinct_names(each["name"].string("") for each in layers.values())
        self._custom = {
            number: (name, _CUSTOM_TYPES.get(layer["type"].integer(0), str))
            for (number, layer), name in zip(layers.items(), names, strict=True)
        }
        for name, kind in self._custom.values():
            tiles.add_custom_data(name, kind)
        for each in self._groups(props, "terrain_set_", "a terrain set").values():
            names = distinct_names(terrain["name"].string("") for terrain in numbered(each, "terrain_").values())
            tiles.add_terrain_set(TerrainMode(each["mode"].integer(0)), names)
        for prefix, what in _LACKED.items():
            if numbered(props, prefix):
                self._omissions.add(what)
        result = Tiles(tiles, {}, {})
        for id, entry in numbered(props, "sources/").items():
            self._add_source(id, entry[""], result)
        return result

    def _groups(self, node: Node, prefix: str, owner: str) -> dict[int, Node]:
        watch = self._project.reading.watch
        return {number: watch(each, owner, _HARMLESS) for number, each in numbered(node, prefix).items()}

    def _add_source(self, id: int, link: Node, result: Tiles) -> None:
        image = None
        with self._project.reading.optional(f"the tile source {id}, which no cell uses"):
            try:
                source = self._project.resource(link)
                image = self._art.required_image(source.props["texture"])
            except FormatError as error:
                result.failures[id] = error
                raise
        if id in result.failures:
            return
        with source.props.blamed():
            if image is not None:
                self._add_atlas(id, self._project.properties(source, *_HARMLESS, "texture"), image)
            for number, each in numbered(source.props, "scenes/").items():
                result.scenes[id, number] = each["scene"]

    def _add_atlas(self, id: int, props: Node, image: SpriteFrame) -> None:
        texture = self._art.as_texture(image, props)
        gaps: dict[str, Any] = {name: _whole_pair(props[name], 0) for name in ("margins", "separation")}
        atlas = self._tiles.add_atlas(texture, id=id, region_size=_whole_pair(props["texture_region_size"], 16), **gaps)
        tiles: dict[tuple[int, int], dict[str, Any]] = defaultdict(dict)
        for key in props.mapping():
            if found := _TILE_KEY.fullmatch(key):
                tiles[int(found[1]), int(found[2])][found[3]] = props.mapping().get(key)
        for (x, y), values in tiles.items():
            tile = self._project.reading.watch(props[f"{x}:{y}"].holding(values), "a tile", _HARMLESS + _ANIMATION)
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
                    data = self._alternative(atlas, (x, y), number)
                    if settings.mapping().keys() - {""}:  # most tiles are only declared
                        self._describe(data, self._project.reading.watch(settings, "a tile", _HARMLESS))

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
        for name in _SETTINGS:
            if value := settings[name]:
                setattr(data, name, value.value)
        if origin := settings["texture_origin"] | settings["texture_offset"]:
            data.texture_origin = origin.value
        for prefix in _LACKED:  # the tile set has been warned of for these
            numbered(settings, prefix)
        data.collision = [
            polygon
            for number, layer in numbered(settings, "physics_layer_").items()
            if number in self._physics
            for polygon in self._polygons(layer, self._physics[number])
        ]
        for number, entry in numbered(settings, "custom_data_").items():
            if number in self._custom and entry[""]:
                name, kind = self._custom[number]
                value = plain_value(entry, entry[""].value, self._project)
                converts = kind is str or (kind is int and type(value) is float)
                data.custom[name] = kind(value) if converts else value
        self._assign_terrain(data, settings)

    def _polygons(self, layer: Node, physics_layer: int) -> list[TilePolygon]:
        if layer["linear_velocity"].point(0j) or layer["angular_velocity"].number(0):
            self._omissions.add("tiles' conveyor speeds")
        polygons = []
        for each in numbered(layer, "polygon_").values():
            options: dict[str, Any] = {
                "physics_layer": physics_layer,
                "one_way": each["one_way"].flag(),
                "one_way_margin": max(each["one_way_margin"].number(1), 0),
            }
            points = as_pairs(points_of(each["points"]))
            try:
                polygons.append(TilePolygon(points, **options))
            except ValueError:
                parts = simple_parts(points)
                polygons += [TilePolygon(part, **options) for part in parts]
                if len(points) and not parts:
                    self._omissions.add("a tile's polygon that has no inside, or crosses itself")
        return polygons

    def _assign_terrain(self, data: TileData, settings: Node) -> None:
        terrain = settings["terrain"].signed(-1)
        number = settings["terrain_set"].signed(-1)
        # Godot keeps the bits that a set's mode no longer uses, so all are read.
        given = {key: settings[key].signed(-1) for key in settings.mapping() if key.startswith(_PEERING)}
        if 0 <= number < len(self._tiles.terrain_sets):
            terrains = self._tiles.terrain_sets[number]
            bits = {bit: given.get(_PEERING + bit.name.lower(), -1) for bit in terrains.peering_bits}
            try:
                terrains.assign(data.cell, terrain, bits)
            except (ValueError, KeyError):
                self._omissions.add("a tile's terrains, one of which its set no longer has")


def _whole_pair(node: Node, default: int) -> tuple[int, int]:
    x, y = node.numbers(2, (default, default))
    return node.holding(x).integer(), node.holding(y).integer()
