"""How an entity's components make a node, and how names make paths.

The first of its components that has a type gives the node's, and its fields are the node's `props`, with the
transform and the canvas item. The engine's other components go under `parts`, and a game's under `components`.
"""

import re
from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.item import CanvasItem
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import PointLight
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.physics.bodies import Area, CharacterBody, KinematicBody, RigidBody, StaticBody
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.tiles.layer import TileMapLayer
from mainframe_ecs.components.transforms.transform import Position, Rotation, Scale
from mainframe_ecs.state.scene import Scene, walk

FORMAT = 2
LINKED_FORMAT = 3  # for files that have instances of prefabs, or values that format 2 has no form for
TYPES: dict[type, str] = {
    TileMapLayer: "TileMapLayer",
    AnimatedSprite: "AnimatedSprite2D",
    Sprite: "Sprite2D",
    Camera: "Camera2D",
    PointLight: "PointLight2D",
    Text: "Text2D",
    Drawing: "Drawing2D",
    CharacterBody: "CharacterBody2D",
    RigidBody: "RigidBody2D",
    KinematicBody: "KinematicBody2D",
    StaticBody: "StaticBody2D",
    Area: "Area2D",
    Position: "Node2D",  # before the next, whose keys would clash with a transform's
    CanvasLayer: "CanvasLayer",
}
BARE_TYPE = "Node"
COMMON: tuple[type[Component], ...] = Position, Rotation, Scale, CanvasItem
_ESCAPE = "%(?:25|2F|40|2E)"
_MISREAD = re.compile(rf"/|@(?=[0-9]+\Z)|\A\.\Z|(?={_ESCAPE})%")


def type_of(kinds: Collection[type]) -> type | None:
    return next((kind for kind in TYPES if kind in kinds), None)


def path_names(names: list[str]) -> list[str]:
    """Siblings' names as steps of a path. A missing or repeated name ends in `@` and a number."""
    uses = Counter[str]()
    steps = []
    for name in names:
        uses[name] += 1
        step = _MISREAD.sub(_escaped, name)
        steps.append(step if name and uses[name] == 1 else f"{step}@{uses[name]}")
    return steps


def paths_in(scene: Scene) -> dict[Scene, str]:
    paths = {scene: "."}
    for node, _ in walk(scene):
        for child, step in zip(node.children, path_names([each.name for each in node.children]), strict=True):
            paths[child] = child_path(paths[node], step)
    return paths


def _escaped(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"


def entity_name(step: str) -> str:
    if "@" not in step and "%" not in step:
        return step
    return re.sub(_ESCAPE, lambda found: unquote(found[0]), re.sub(r"@[0-9]+\Z", "", step))


def child_path(parent: str, step: str) -> str:
    return step if parent == "." else f"{parent}/{step}"
