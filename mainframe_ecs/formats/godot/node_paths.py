"""Where Godot's node paths lead. They may point ahead, so they are followed once the whole tree is read."""

from mainframe_ecs.formats.godot.blueprints import Blueprint
from mainframe_ecs.state.scene import Scene


class NodePaths:
    def __init__(self) -> None:
        self.blueprints: dict[Scene, Blueprint] = {}
        self.parents: dict[Scene, Scene] = {}
        self._unique: dict[str, list[Scene]] = {}  # the nodes that a path can name with a %

    def note(self, node: Blueprint, scene: Scene) -> None:
        """Take any node, once it has its children."""
        self.blueprints[scene] = node
        self.parents.update(dict.fromkeys(scene.children, scene))
        if node["unique_name_in_owner"].flag():
            self._unique.setdefault(node.name, []).append(scene)

    def find(self, start: Scene, path: str) -> Scene | None:
        """Return None if the path leaves the scene, or names a node that is not there."""
        found: Scene | None = None if path.startswith("/") else start
        for step in path.split("/"):
            if found is None:
                return None
            if step == "..":
                found = self.parents.get(found)
            elif step.startswith("%"):
                found = self._nearest(found, self._unique.get(step[1:], []))
            elif step not in (".", ""):
                found = next((child for child in found.children if child.name == step), None)
        return found

    def path_between(self, start: Scene, end: Scene) -> str:
        """Return the shortest path of plain names."""
        ups = self._line(start)
        downs = self._line(end)
        shared = len(set(ups) & set(downs))
        return "/".join([".."] * (len(ups) - shared) + [each.name for each in downs[shared:]]) or "."

    def _nearest(self, start: Scene, candidates: list[Scene]) -> Scene | None:
        """A name is unique within one instance of a scene, so take the node that shares the most ancestors."""
        above = set(self._line(start))
        return max(candidates, key=lambda each: len(above.intersection(self._line(each))), default=None)

    def _line(self, scene: Scene) -> list[Scene]:
        """Return the nodes from the root down to one."""
        return [*self._line(self.parents[scene]), scene] if scene in self.parents else [scene]
