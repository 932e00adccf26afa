"""Wang sets, and the terrains that came before them, as terrain sets."""

from collections.abc import Mapping

from mainframe_ecs.components.tiles.cell import Cell
from mainframe_ecs.components.tiles.grid import CellNeighbor, TileGrid
from mainframe_ecs.components.tiles.terrain_set import MAX_TERRAINS, TerrainMode
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Omissions, distinct_names

MODES = {
    "corner": TerrainMode.MATCH_CORNERS,
    "edge": TerrainMode.MATCH_SIDES,
    "mixed": TerrainMode.MATCH_CORNERS_AND_SIDES,
}
WangIds = dict[int, list[int]]  # by tile, a colour for each edge and corner, clockwise from the top; 0 is none


def wang_bits(grid: TileGrid) -> list[CellNeighbor]:
    """In the order of a Wang id. An isometric tile's top edge is its top right side."""
    first = (CellNeighbor.TOP_SIDE if grid.is_square else CellNeighbor.TOP_RIGHT_SIDE) // 2
    return [CellNeighbor((first + at) % 8 * 2 + at % 2) for at in range(8)]


def add_terrains(
    node: Node, tiles: Mapping[int, Node], cells: Mapping[int, Cell], tile_set: TileSet, omissions: Omissions
) -> None:
    found = [_wang_set(each) for each in node["wangsets"].items()]
    if node["terrains"].items():
        ids = {number: _corner_ids(tile["terrain"]) for number, tile in tiles.items() if tile["terrain"]}
        found.append((node["terrains"], node["terrains"].items(), ids))
    for place, colors, ids in found:
        if len(catalog_of(tile_set).grid.sides) != 4 or len(colors) > MAX_TERRAINS:
            omissions.add(f"a Wang set on hexagons, or of over {MAX_TERRAINS} colours")
            continue
        edges, corners = (any(any(each[start::2]) for each in ids.values()) for start in (0, 1))
        guess = "mixed" if edges == corners else "edge" if edges else "corner"
        mode = place["type"].choice(MODES, guess) if isinstance(place.value, dict) else MODES["corner"]
        terrains = tile_set.add_terrain_set(mode, distinct_names(each["name"].string("") for each in colors))
        for number, wang in ids.items():
            bits = {
                b: c - 1
                for b, c in zip(wang_bits(catalog_of(tile_set).grid), wang, strict=True)
                if b in terrains.peering_bits
            }
            if number not in cells or max(bits.values()) < 0:
                continue
            if getattr(tile_set.get_tile_data(cells[number]), "terrain", None):
                omissions.add("a tile's place in a second Wang set")
                continue
            with place.blamed():  # Wang tiles have no middle: what is listed later lies on top
                terrains.assign(cells[number], (min if mode is MODES["corner"] else max)(bits.values()), bits)


def _wang_set(node: Node) -> tuple[Node, list[Node], WangIds]:
    """Before Tiled 1.5, edges and corners had their own colours, and some tiles were listed flipped."""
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
