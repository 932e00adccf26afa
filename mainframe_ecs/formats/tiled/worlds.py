"""A Tiled world: maps side by side, listed or found by patterns in their names."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.schema.errors import FormatError
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.files import file_name
from mainframe_ecs.formats.reading import Reading, extent_of
from mainframe_ecs.formats.tiled.documents import open_document
from mainframe_ecs.formats.tiled.library import Library
from mainframe_ecs.formats.tiled.maps import read_map
from mainframe_ecs.state.scene import Scene, details_of

_MOST_REPEATS = 5


def read_world(root: Node, reading: Reading) -> Scene:
    root = reading.watch(root, "a world", ("type", "onlyShowAdjacentMaps"))
    library = Library(root.path, reading)
    maps = []
    for entry in (*root["maps"].items(), *_matching_maps(root)):
        reading.spend("nodes", 1, root)
        if (scene := _map(entry["fileName"], library)) is None:
            scene = _stand_in(entry)
        scene.components.append(Position((entry["x"].signed(0), entry["y"].signed(0))))
        maps.append(scene)
    properties = library.properties.with_defaults(library.properties.read(root), "", "world")
    about = MapObject("", properties, form="map", rect=extent_of(maps))
    return Scene(root.path.stem, [CanvasItem(), about], maps)


def _map(link: Node, library: Library) -> Scene | None:
    """Return None, with a warning, if a map cannot be read. A tile set that its cells use stays an error."""
    reading = library.reading
    try:
        document = open_document(reading.file(link), "map")
        if not document["layers"] and not document["tilewidth"]:
            raise link.error("it is no map; save it from Tiled")
        scene = read_map(document, reading, library)
    except (FormatError, OSError) as error:
        if isinstance(error, FormatError) and library.is_about_a_tile_set(error):
            raise
        with reading.optional(f"the map {link.string()!r}"):
            raise
        return None
    details_of(scene).file = document.path
    return scene


def _matching_maps(root: Node) -> Iterator[Node]:
    """Yield an entry like those of the world's own list for each file whose name fits a pattern."""
    for pattern in root["patterns"].items():
        expression = _compiled(pattern["regexp"])
        for path in sorted(root.path.absolute().parent.iterdir()):
            if (match := expression.search(path.name)) and path.is_file():
                x, y = (
                    pattern.holding(match[group]).signed() * pattern[f"multiplier{axis}"].signed(1)
                    + pattern[f"offset{axis}"].signed(0)
                    for group, axis in enumerate("XY", 1)
                )
                width = (pattern["mapWidth"] | pattern["multiplierX"]).value
                height = (pattern["mapHeight"] | pattern["multiplierY"]).value
                yield pattern.holding({"fileName": path.name, "x": x, "y": y, "width": width, "height": height})


def _stand_in(entry: Node) -> Scene:
    """Return an empty map with the name and the size of one that cannot be read."""
    rect = 0.0, 0.0, abs(entry["width"].number(0)), abs(entry["height"].number(0))
    return Scene(PurePath(file_name(entry["fileName"].value)).stem, [CanvasItem(), MapObject(form="map", rect=rect)])


def _compiled(node: Node) -> re.Pattern[str]:
    text = re.sub(r"\(\?<(?=\w)", "(?P<", node.string())
    plain = re.sub(r"\\.|\[[^\]]*\]|\(\?", "_", text)
    if re.search(r"\)[*+{]", plain) or len(re.findall(r"[*+{]", plain)) > _MOST_REPEATS or len(plain) > 200:
        raise node.refusal(
            f"a short pattern with at most {_MOST_REPEATS} repeats and no repeated group, which could hang"
        )
    try:
        expression = re.compile(text)
    except (re.error, OverflowError, FutureWarning) as error:
        raise node.error(f"it is no regular expression ({error}); mend it") from None
    if expression.groups != 2:
        raise node.refusal("a pattern with two groups, for x and y")
    return expression
