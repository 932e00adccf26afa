"""Wang sets, and the terrains that came before them, as terrain sets."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.grid import CellNeighbor, TileGrid
from mainframe_ecs.components.tiles.terrain_set import MAX_TERRAINS, TerrainMode, peering_bits_of
from mainframe_ecs.components.tiles.tile_data import TileTerrain, set_terrain
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading, distinct_names

MODES = {
    "corner": TerrainMode.MATCH_CORNERS,
    "edge": TerrainMode.MATCH_SIDES,
    "mixed": TerrainMode.MATCH_CORNERS_AND_SIDES,
}
WangIds = dict[int, list[int]]  # by tile, a colour for each edge and corner, clockwise from the top; 0 is none
_HARMLESS = frozenset({"name", "tile", "type", "color", "probability"})


class WangSet(NamedTuple):
    mode: TerrainMode
    names: list[str]
    tiles: dict[int, tuple[int, Mapping[CellNeighbor, int]]]  # by number, a tile's terrain and its peering bits


def wang_bits(grid: TileGrid) -> list[CellNeighbor]:
    """Return the peering bits in the order of a Wang id. An isometric tile's top edge is its top right side."""
    first = (CellNeighbor.TOP_SIDE if grid.is_square else CellNeighbor.TOP_RIGHT_SIDE) // 2
    return [CellNeighbor((first + at) % 8 * 2 + at % 2) for at in range(8)]


def read_terrain_sets(node: Node, tiles: Mapping[int, Node], grid: TileGrid, reading: Reading) -> list[WangSet]:
    found = [_wang_set(reading.watch(each, "a Wang set", _HARMLESS)) for each in node["wangsets"].items()]
    if node["terrains"].items():
        ids = {number: _corner_ids(tile["terrain"]) for number, tile in tiles.items() if tile["terrain"]}
        found.append((node["terrains"], node["terrains"].items(), ids))
    if found and any(node["transformations"][each].flag() for each in ("hflip", "vflip", "rotate")):
        reading.omissions.add("the flipped and turned tiles that a tile set allows its terrains to use")
    sets = []
    taken: set[int] = set()
    for place, colors, ids in found:
        if len(grid.sides) != 4 or len(colors) > MAX_TERRAINS:
            reading.omissions.add(f"a Wang set on hexagons, or of over {MAX_TERRAINS} colours")
            continue
        edges, corners = (any(any(each[start::2]) for each in ids.values()) for start in (0, 1))
        guess = "mixed" if edges == corners else "edge" if edges else "corner"
        mode = place["type"].choice(MODES, guess) if isinstance(place.value, dict) else MODES["corner"]
        names = distinct_names(reading.watch(each, "a terrain", _HARMLESS)["name"].string("") for each in colors)
        wang_set = WangSet(mode, names, {})
        places = {bit: wang_bits(grid).index(bit) for bit in peering_bits_of(mode, grid)}
        for number, wang in ids.items():
            bits = {bit: wang[at] - 1 for bit, at in places.items()}
            if (highest := max(bits.values())) >= len(names):
                raise place.error(f"tile {number} has colour {highest + 1} of {len(names)}; save it again from Tiled")
            if highest >= 0 and number in taken:
                reading.omissions.add("a tile's place in a second Wang set")
            elif highest >= 0:  # Wang tiles have no middle: what is listed later lies on top
                middle = min(bits.values()) if mode is TerrainMode.MATCH_CORNERS else highest
                wang_set.tiles[number] = middle, MappingProxyType(bits)
                taken.add(number)
        sets.append(wang_set)
    return sets


def add_terrain_sets(sets: list[WangSet], tile_set: TileSet, cell_of: Callable[[int], Cell | None]) -> None:
    catalog = catalog_of(tile_set)
    for mode, names, tiles in sets:
        index = tile_set.add_terrain_set(mode, names).index
        for number, (terrain, bits) in tiles.items():
            if (cell := cell_of(number)) and (data := catalog.find(cell)):
                set_terrain(data, TileTerrain(index, terrain, bits))


def _wang_set(node: Node) -> tuple[Node, list[Node], WangIds]:
    """Read a Wang set. Before Tiled 1.5, edges and corners had their own colours, and some tiles were flipped."""
    edge_colors = node["edgecolors"].items()
    ids = {}
    for tile in node["wangtiles"].items():
        if not any(tile[flip].flag() for flip in ("hflip", "vflip", "dflip")):
            wang = enumerate(_wang_id(tile["wangid"]))
            ids[tile["tileid"].integer()] = [color + len(edge_colors) * (at % 2 and color > 0) for at, color in wang]
    return node, [*node["colors"].items(), *edge_colors, *node["cornercolors"].items()], ids


def _wang_id(node: Node) -> list[int]:
    if isinstance(node.value, str) and node.value.startswith("0x"):
        with node.blamed():
            return [int(node.value, 16) >> 4 * at & 15 for at in range(8)]
    return _listed(node, 8, 0)


def _corner_ids(node: Node) -> list[int]:
    top_left, top_right, bottom_left, bottom_right = (each + 1 for each in _listed(node, 4, -1))
    return [0, top_right, 0, bottom_right, 0, bottom_left, 0, top_left]


def _listed(node: Node, count: int, none: int) -> list[int]:
    items = node.holding([each or none for each in node.value.split(",")]) if isinstance(node.value, str) else node
    items.numbers(count)
    return [each.integer(low=none) for each in items.items()]
