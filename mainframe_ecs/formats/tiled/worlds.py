"""A Tiled world: maps side by side, listed or found by patterns in their names."""

import re

from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.levels.map_object import MapObject
from mainframe_ecs.components.transforms.transform import Position
from mainframe_ecs.formats.document import Node
from mainframe_ecs.formats.reading import Reading, extent_of, linked_file
from mainframe_ecs.formats.tiled.documents import open_document
from mainframe_ecs.formats.tiled.maps import Shared, read_map
from mainframe_ecs.formats.tiled.properties import read_properties
from mainframe_ecs.state.scene import Scene, details_of

_MOST_REPEATS = 5


def read_world(root: Node, reading: Reading) -> Scene:
    places = [
        (linked_file(each["fileName"]), each["x"].signed(0), each["y"].signed(0)) for each in root["maps"].items()
    ]
    for pattern in root["patterns"].items():
        expression = _compiled(pattern["regexp"])
        for path in sorted(root.path.absolute().parent.iterdir()):
            if (match := expression.search(path.name)) and path.is_file():
                x, y = (
                    pattern.holding(match[group]).signed() * pattern[f"multiplier{axis}"].signed(1)
                    + pattern[f"offset{axis}"].signed(0)
                    for group, axis in enumerate("XY", 1)
                )
                places.append((path, x, y))
    shared = Shared(reading)
    maps = []
    for path, x, y in places:
        reading.spend("nodes", 1, root)
        maps.append(scene := read_map(open_document(path, "map"), shared))
        scene.components.append(Position((x, y)))
        details_of(scene).file = path
    about = MapObject("", read_properties(root), form="map", rect=extent_of(maps))
    return Scene(root.path.stem, [CanvasItem(), about], maps)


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
