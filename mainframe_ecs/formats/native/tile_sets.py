"""Tile sets as resources. A source lists its tiles, and has a `TileData` only for those that are not plain."""

from typing import Any

from mainframe_ecs.components.schema.fields import Color, Vec2
from mainframe_ecs.components.textures.texture import Texture
from mainframe_ecs.components.tiles.atlas_cells import AtlasCells
from mainframe_ecs.components.tiles.data_layers import CustomDataLayer, TilePhysicsLayer
from mainframe_ecs.components.tiles.grid import CellNeighbor
from mainframe_ecs.components.tiles.sources import AtlasSource, ImageSource, TileSource, tiles_of
from mainframe_ecs.components.tiles.terrain_set import TerrainMode
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TILE_DEFAULTS, TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet, find_terrain_set
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.native.layout import OneLine
from mainframe_ecs.formats.native.props import Props, as_json, changed, defaults_of, member, present
from mainframe_ecs.formats.native.values_in import ValueReader
from mainframe_ecs.formats.native.values_out import ValueWriter, unknown_of

_GRID = defaults_of(TileSet)
_LAYERS = {"layer": 1, "mask": 1}
_MATERIAL = {"friction": 1, "bounce": 0}
_LOOK: dict[str, Any] = {"id": 0, "display_size": None, "align": "center", "offset": (0, 0)}
_CUT: dict[str, Any] = {"region_size": (16, 16), "margins": (0, 0), "separation": (0, 0)}
_TILE = dict(TILE_DEFAULTS)
_POLYGON = defaults_of(TilePolygon)
_PACE = {"durations": None, "speed": 1, "random_start": False}
_CUSTOM_TYPES = {"Bool": bool, "Int": int, "Float": float, "String": str, "Vector2": Vec2, "Color": Color}
_ATLAS = "TileSetAtlasSource"
_IMAGES = "TileSetImageSource"


def write_tile_set(tiles: TileSet, out: ValueWriter) -> dict[str, Any]:
    terrain_sets = [
        out.part("TileSetTerrainSet", {"Mode": as_json(each.mode), "Terrains": list(each.terrains)}, each)
        for each in tiles.terrain_sets
    ]
    return changed(tiles, _GRID) | present(
        PhysicsLayers=[_write_physics_layer(each, out) for each in tiles.physics_layers],
        CustomDataLayers=[_write_custom_layer(each, out) for each in tiles.custom_data_layers],
        TerrainSets=terrain_sets,
        Sources=[_write_source(tiles, each, out) for each in tiles.sources],
    )


def read_tile_set(props: Props, file: ValueReader) -> TileSet:
    tiles = TileSet(**props.settings(_GRID))
    for key, read, kinds in (
        ("PhysicsLayers", _read_physics_layer, ["TileSetPhysicsLayer"]),
        ("CustomDataLayers", _read_custom_layer, ["TileSetCustomDataLayer"]),
        ("TerrainSets", _read_terrain_set, ["TileSetTerrainSet"]),
        ("Sources", _read_source, [_ATLAS, _IMAGES]),
    ):
        for item in props[key].items():
            kind, own = file.part(item, *kinds)
            with own.node.blamed():
                file.keep(own, kind, read(kind, own, tiles, file))
    return tiles


def _write_physics_layer(layer: TilePhysicsLayer, out: ValueWriter) -> OneLine:
    props = changed(layer, _LAYERS)
    if (material := changed(layer, _MATERIAL)) or "PhysicsMaterial" in unknown_of(layer):
        props["PhysicsMaterial"] = out.part("PhysicsMaterial", material, layer)
    return out.part("TileSetPhysicsLayer", props, layer)


def _read_physics_layer(kind: str, props: Props, tiles: TileSet, file: ValueReader) -> object:
    link = props["PhysicsMaterial"]
    material = file.part(link, "PhysicsMaterial")[1] if link else Props(link)
    index = tiles.add_physics_layer(**props.settings(_LAYERS), **material.settings(_MATERIAL))
    return file.keep(material, "PhysicsMaterial", tiles.physics_layers[index])


def _write_custom_layer(layer: CustomDataLayer, out: ValueWriter) -> OneLine:
    props = {"Name": layer.name, "Type": next(name for name, kind in _CUSTOM_TYPES.items() if kind == layer.type)}
    if layer.default != CustomDataLayer(layer.name, layer.type).default:
        props["Default"] = _as_text(layer.default)
    return out.part("TileSetCustomDataLayer", props, layer)


def _read_custom_layer(kind: str, props: Props, tiles: TileSet, file: ValueReader) -> object:
    holds = props["Type"].choice(_CUSTOM_TYPES, "Bool")
    tiles.add_custom_data(props["Name"].string(""), holds, default=_from_text(props["Default"], holds))
    return tiles.custom_data_layers[-1]


def _read_terrain_set(kind: str, props: Props, tiles: TileSet, file: ValueReader) -> object:
    return tiles.add_terrain_set(member(props["Mode"], TerrainMode), props["Terrains"].sequence())


def _as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, as_json(value)))
    return str(value).lower() if isinstance(value, bool) else str(as_json(value))


def _from_text(node: Node, kind: Any) -> Any:
    if not node or (node.string() == "" and kind is not str):
        return None
    if kind is bool:
        return node.holding(node.value.lower()).flag()
    with node.blamed():
        return kind(node.value) if kind in (int, float, str) else tuple(map(float, node.value.strip("<>()").split(",")))


def _write_source(tiles: TileSet, source: TileSource, out: ValueWriter) -> OneLine:
    props = changed(source, _LOOK)
    if isinstance(source, AtlasSource):
        cut = dict(zip(_CUT, (source.grid.cell_size, source.grid.margins, source.grid.separation), strict=True))
        props |= {"Texture": out.value(source.texture)} | changed(cut, _CUT)
    elif isinstance(source, ImageSource):
        images = sorted(tiles_of(source).images.items())
        textures = {texture: at for at, texture in enumerate(dict.fromkeys(each.texture for _, each in images))}
        rows = [[index, textures[texture], *as_json(region)] for (index, _), (texture, region) in images]
        props |= present(Textures=[out.value(each) for each in textures], Images=rows)
    overrides = [
        _write_tile(tiles, source, source.get_tile_data(cell.atlas_coords, cell.alternative), out)
        for cell in source.tiles
    ]
    props |= present(
        Tiles=as_json(list(tiles_of(source).by_coords)), TileOverrides=[each for each in overrides if each]
    )
    return out.part(_ATLAS if isinstance(source, AtlasSource) else _IMAGES, props, source)


def _read_source(kind: str, props: Props, tiles: TileSet, file: ValueReader) -> object:
    listed = props["Tiles"].items()
    look = _LOOK | props.settings(_LOOK)
    overrides = [file.part(each, "TileData")[1] for each in props["TileOverrides"].items()]
    file.reading.spend("tiles", len(listed) + len(overrides), props.node)
    source: TileSource
    if kind == _ATLAS:
        source = atlas = tiles.add_atlas(
            file.resource(props["Texture"], Texture), **look, **_CUT | props.settings(_CUT)
        )
        spans = {_coords(each["AtlasCoords"]): each["SizeInAtlas"].value for each in overrides if each["SizeInAtlas"]}
        cells = AtlasCells(atlas.texture, atlas.grid)
        if not spans and _lists_every_cell(props["Tiles"], cells):
            tiles_of(atlas).fill(cells)
        else:
            for coords in map(_coords, listed):
                atlas.create_tile(coords, span=spans.get(coords, (1, 1)))
    else:
        source = images = tiles.add_images(**look)
        textures = dict(enumerate(file.resource(each, Texture) for each in props["Textures"].items()))
        rows = {int(row.numbers(6)[0]): row for row in props["Images"].items()}
        indices = [_coords(each)[0] for each in listed]
        frames_only = sorted(rows.keys() - indices)  # removed tiles, which an animation may still show
        for index in (*indices, *frames_only):
            row = rows.get(index) or props["Images"].holding(None)
            region = row.numbers(6)[2:]
            images.create_tile(row.items()[1].choice(textures), index=index, region=region)
        for index in frames_only:
            images.remove_tile((index, 0))
    for each in overrides:
        with each.node.blamed():
            file.keep(each, "TileData", _read_tile(each, source, tiles, file))
    return source


def _lists_every_cell(listed: Node, cells: AtlasCells) -> bool:
    given = listed.sequence()
    return len(given) == cells.count and given == [[x, y] for y in range(cells.rows) for x in range(cells.columns)]


def _write_tile(tiles: TileSet, source: TileSource, data: TileData, out: ValueWriter) -> OneLine | None:
    tile = tiles_of(source).by_coords[data.atlas_coords]
    props = present(AlternativeId=data.alternative_id) | changed(data, _TILE)
    if not data.alternative_id:
        props |= {"SizeInAtlas": as_json(tile.span)} if tile.span != (1, 1) else {}
        if tile.animation:
            props["Animation"] = OneLine(Frames=as_json(tile.animation.frames), **changed(tile.animation, _PACE))
    props |= present(Collision=[out.part("TileCollisionPolygon", changed(p, _POLYGON), p) for p in data.collision])
    if any(data.custom[layer.name] != layer.default for layer in tiles.custom_data_layers):
        props["CustomData"] = [_as_text(value) for value in data.custom.values()]
    if data.terrain:
        number, terrain, bits = data.terrain
        usable = tiles.terrain_sets[number].peering_bits
        peering = OneLine({as_json(bit): each for bit, each in bits.items() if each >= 0 and bit in usable})
        props |= {"TerrainSet": number, "Terrain": terrain} | present(PeeringBits=peering)
    if not props and not vars(data).get("_unknown"):
        return None
    return out.part("TileData", {"AtlasCoords": as_json(data.atlas_coords)} | props, data)


def _read_tile(props: Props, source: TileSource, tiles: TileSet, file: ValueReader) -> TileData:
    coords = _coords(props["AtlasCoords"])
    alternative = props["AlternativeId"].integer(0)
    if alternative:
        source.create_alternative(coords, id=alternative)
    data = source.get_tile_data(coords, alternative)
    for name, value in props.settings(_TILE).items():
        setattr(data, name, value)
    if animation := props["Animation"]:
        source.set_animation(coords, TileAnimation(animation["Frames"].sequence(), **Props(animation).settings(_PACE)))
    polygons = [file.part(each, "TileCollisionPolygon") for each in props["Collision"].items()]
    data.collision = [file.keep(own, kind, TilePolygon(**own.settings(_POLYGON))) for kind, own in polygons]
    for layer, text in zip(tiles.custom_data_layers, props["CustomData"].items(), strict=False):
        if (value := _from_text(text, layer.type)) is not None:
            data.custom[layer.name] = value
    if props["TerrainSet"]:
        bits = {
            member(each.holding(name), CellNeighbor): each.value
            for name, each in props["PeeringBits"].entries().items()
        }
        find_terrain_set(tiles, props["TerrainSet"].integer()).assign(data.cell, props["Terrain"].signed(-1), bits)
    return data


def _coords(node: Node) -> tuple[int, int]:
    node.numbers(2, (0, 0))
    x, y = [each.integer() for each in node.items()] or (0, 0)
    return x, y
