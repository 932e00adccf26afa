"""Godot's Path2D, and the PathFollow2D that goes along it."""

import numpy as np

from mainframe_ecs.components.animation.follower import PathFollower
from mainframe_ecs.components.animation.path_curve import PathCurve
from mainframe_ecs.components.sprites.sprite_frames import Loop
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.project import Project
from mainframe_ecs.formats.godot.syntax import Section

_NUMBERS_A_POINT = 6  # its handle in, its handle out, and its place


def read_curve(section: Section, project: Project) -> PathCurve:
    """An empty curve becomes one point at the origin."""
    points = project.properties(section, "point_count", "bake_interval")["_data"]["points"]
    numbers = points.numbers(None, ()) or (0,) * _NUMBERS_A_POINT
    if len(numbers) % _NUMBERS_A_POINT:
        raise points.refusal(f"{_NUMBERS_A_POINT} numbers for each point")
    project.reading.spend("nodes", len(numbers), points)  # a bent stretch becomes hundreds of pieces
    handles_in, handles_out, places = np.reshape(numbers, (-1, 3, 2)).transpose(1, 0, 2)
    with points.blamed():
        return PathCurve(places, handles_in=handles_in, handles_out=handles_out)


class PathNodes:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._curves: dict[Section, PathCurve] = {}
        self._of_path: dict[Blueprint, PathCurve] = {}
        self.builders = {"Path2D": self._path, "PathFollow2D": self._follower}

    def _path(self, node: Blueprint, above: Inherited) -> list[object]:
        """The curve goes among the node's properties, where a game that adds its own followers finds it."""
        if (section := self._project.optional_resource(node["curve"])) is not None:
            if section not in self._curves:
                self._curves[section] = read_curve(section, self._project)
            self._of_path[node] = self._curves[section]
            node.variables["curve"] = node["curve"].holding(self._curves[section])
        return []

    def _follower(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.update(("cubic_interp", "lookahead"))  # these smooth Godot's coarser pieces
        settings = node.given("progress", "rotates")
        offset = node["h_offset"].number(0), node["v_offset"].number(0)
        loop = Loop.FORWARD if node["loop"].flag(True) else Loop.NONE
        curve = self._of_path.get(above.parent)
        if curve is None or not curve.length:  # Godot then leaves it where it is
            return []
        return [PathFollower(curve, offset=offset, loop=loop, **settings)]
