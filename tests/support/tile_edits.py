"""Every edit of tiles, tile sets and sprite frames, with random arguments, for runs that are then undone."""

from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.editor import nodes
from mainframe_ecs.editor.frames import FramesTools
from mainframe_ecs.editor.layers import change_layout
from mainframe_ecs.editor.painting import Tool
from mainframe_ecs.editor.polygons import SOLID, PolygonTool, set_one_way
from mainframe_ecs.editor.resource_files import save_resource
from mainframe_ecs.editor.terrains import TerrainTools
from mainframe_ecs.editor.tile_animations import TileAnimationTools
from mainframe_ecs.editor.tile_properties import Collision, CustomValue, TileSetting
from mainframe_ecs.editor.tile_sets import TileSetTools
from mainframe_ecs.world.world import store_of


def tile_edits(editor, rng):
    """Return the edits that the editor's scene allows now. Any of them may refuse, so call it through `editor.do`."""
    document = editor.document
    edits = [editor.add_layer]
    if layers := [layer for each, layer in document.world.objects(mf.TileMapLayer) if document.is_in_scene(each)]:
        layer = rng.choice(layers)
        tools = TileSetTools(document, layer.tile_set)
        edits += _layer_edits(document, layer, rng) + _tile_set_edits(document, tools, rng)
        if cells := [cell for source in layer.tile_set.sources for cell in source.tiles]:
            some = [layer.tile_set.get_tile_data(rng.choice(cells)) for _ in range(3)]
            edits += _strokes(editor.painter, layer, cells, rng) + _source_edits(tools, some[0], rng)
            edits += _data_edits(tools, some, rng) + _terrain_edits(TerrainTools(tools), some[0], rng)
    if sprites := store_of(document.world).select_all(mf.AnimatedSprite).entities.tolist():
        frames = document.world.get(rng.choice(sprites), mf.AnimatedSprite).frames
        edits += _frames_edits(FramesTools(document, frames), rng)
    return edits


def _layer_edits(document, layer, rng):
    history = document.history
    bounds = rng.choice([None, (-12, -12, 30, 30), (-3, -2, 8, 9)])
    return [
        lambda: nodes.set_setting(document, layer, "all_solid", True),
        lambda: change_layout(history, layer, chunk_size=rng.choice([3, 8, 16])),
        lambda: change_layout(history, layer, bounds=bounds),
        lambda: change_layout(history, layer, anchor=rng.choice(list(mf.Anchor))),
    ]


def _strokes(painter, layer, tiles, rng):
    def drag(tool, *path, **keys):
        painter.tool = tool
        painter.press(layer, path[0], **keys)
        for cell in path[1:]:
            painter.drag(cell)
        painter.release()

    def paint():
        painter.brush.choose(rng.sample(tiles, rng.choice([1, 1, 2])) if len(tiles) > 1 else tiles)
        painter.brush.random = rng.random() < 0.3
        painter.brush.terrain = (0, 0) if layer.tile_set.terrain_sets and rng.random() < 0.4 else None
        painter.contiguous = rng.random() < 0.7
        drag(rng.choice([Tool.PAINT, Tool.LINE, Tool.RECT, Tool.BUCKET]), *cells, right=rng.random() < 0.3)

    def move():
        painter.use(Tool.SELECT)
        drag(Tool.SELECT, *cells[:2])
        drag(Tool.SELECT, *cells[1:])

    cells = [(rng.randint(-9, 9), rng.randint(-9, 9)) for _ in range(3)]
    return [paint] * 7 + [move] * 2


def _tile_set_edits(document, tools, rng):
    tiles = tools.tiles
    names = [each.name for each in tiles.custom_data_layers] or ["x"]
    return [
        lambda: tools.add_atlas(noise(1, 64, 64), create_tiles=True, sets_tile_size=True),
        lambda: tools.add_image(None, noise(3, 5, 9)),
        tools.add_physics_layer,
        lambda: tiles.physics_layers and tools.remove_physics_layer(0),
        lambda: tools.set(tiles, "tile_shape", rng.choice(list(mf.TileShape))),
        lambda: tools.add_custom_data(rng.choice("xyz"), int),
        lambda: tools.rename_custom_data(rng.choice(names), rng.choice("xyz")),
        lambda: tools.remove_custom_data(rng.choice(names)),
        lambda: save_resource(document, tiles, document.path.with_name(f"{rng.choice('abc')}.mres")),
    ]


def _source_edits(tools, data, rng):
    source = tools.tiles.get_source(data.cell.source)
    coords = data.atlas_coords
    animation = TileAnimationTools(tools, source, coords)
    edits = [
        lambda: tools.set_source_id(source, rng.randint(0, 20)),
        lambda: rng.random() < 0.3 and tools.remove_source(source),
        lambda: tools.set(source, "offset", (rng.randint(0, 3), 0)),
        lambda: tools.remove_tiles(source, [coords]),
        lambda: tools.add_alternative(data),
        lambda: data.alternative_id and tools.remove_alternative(data),
        animation.add_next_frame,
        lambda: animation.add_frame(coords),
        lambda: animation.set_duration(0, 2),
        lambda: animation.set("speed", 3),
        lambda: animation.remove_frame(0),
    ]
    if not isinstance(source, mf.AtlasSource):
        return [*edits, lambda: tools.add_image(source, noise(4, 7, 7))]
    return [
        *edits,
        lambda: tools.set_grid(source, margins=(rng.randint(0, 9), 0)),
        lambda: tools.set_texture(source, noise(5, 48, 48)),
        lambda: tools.create_tile(source, (rng.randint(0, 2), 0)),
        lambda: tools.create_opaque_tiles(source),
        lambda: tools.make_big_tile(source, coords, (rng.randint(1, 2), rng.randint(1, 2))),
    ]


def _data_edits(tools, some, rng):
    def draw_polygon():
        tool = PolygonTool(tools, some[0], 0)
        for point in (0j, 4 + 0j, 4j):
            tool.add_point(point, 1)
        tool.finish()

    names = [each.name for each in tools.tiles.custom_data_layers if each.type in (int, float)] or ["x"]
    return [
        lambda: tools.set_property(some, TileSetting("z_index"), rng.randint(0, 3)),
        lambda: tools.set_property(some, CustomValue(rng.choice(names)), 4),
        lambda: tools.set_property(some, Collision(0), rng.choice([SOLID, (), Collision(0).get(some[0])])),
        lambda: set_one_way(tools, some, Collision(0), True),
        draw_polygon,
    ]


def _terrain_edits(tools, data, rng):
    edits = [lambda: tools.add_set(rng.choice(list(mf.TerrainMode)))]
    if not tools.tiles.terrain_sets:
        return edits
    terrains = rng.choice(tools.tiles.terrain_sets)
    edits += [lambda: tools.add(terrains), lambda: rng.random() < 0.4 and tools.remove_set(terrains)]
    if terrains.terrains:
        index = rng.randrange(len(terrains.terrains))
        source = tools.tiles.get_source(data.cell.source)
        edits += [
            lambda: isinstance(source, mf.AtlasSource) and tools.assign_sheet(terrains, source, (0, 0), index, -1),
            lambda: tools.set_bit(data, terrains, rng.choice([None, *terrains.peering_bits]), rng.choice([-1, index])),
            lambda: tools.rename(terrains, index, rng.choice("abc")),
            lambda: tools.remove(terrains, index),
        ]
    return edits


def _frames_edits(tools, rng):
    if not tools.frames.animations:
        return [tools.add]
    animation = rng.choice(tools.frames.animations)
    return [
        tools.add,
        lambda: tools.rename(animation, rng.choice("abc")),
        lambda: tools.delete(animation),
        lambda: tools.remove(animation, 0),
        lambda: tools.move(animation, 0, 1),
        lambda: tools.insert(animation, 1, [mf.SpriteFrame(noise(2, 3, 3))]),
        lambda: tools.set(animation, "speed", 9),
    ]
