"""Godot's nodes that watch for something: rays, and notifiers of what is on the screen."""

from mainframe_ecs.components.canvas.notifier import VisibilityNotifier
from mainframe_ecs.components.physics.ray_cast import RayCast
from mainframe_ecs.formats.godot.blueprints import Blueprint, Inherited
from mainframe_ecs.formats.godot.bodies import collision_bits
from mainframe_ecs.formats.godot.project import Project


class Sensors:
    def __init__(self, project: Project) -> None:
        self._omissions = project.reading.omissions
        self.builders = {
            "RayCast2D": self._ray,
            "VisibleOnScreenNotifier2D": self._notifier,
            "VisibleOnScreenEnabler2D": self._enabler,
        }

    def _ray(self, node: Blueprint, above: Inherited) -> list[object]:
        settings = node.given("enabled", "exclude_parent", "hit_from_inside")
        settings |= node.given(target="target_position", areas="collide_with_areas")
        if not node["collide_with_bodies"].flag(True):
            self._omissions.add("rays that pass through bodies, which a mask does here")
        return [RayCast(mask=collision_bits(node.values(), self._omissions)["mask"], **settings)]

    def _notifier(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.add("show_rect")  # in Godot's editor
        return [VisibilityNotifier(**node.given("rect"))]

    def _enabler(self, node: Blueprint, above: Inherited) -> list[object]:
        node.used.update(("enable_mode", "enable_node_path"))
        self._omissions.add("the enabling by a VisibleOnScreenEnabler2D, which only notifies here")
        return self._notifier(node, above)
