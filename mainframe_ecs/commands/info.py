"""`info`: what a file holds. An instanced scene, or a world's map, is listed apart with its own contents."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.cell import EMPTY_BITS
from mainframe_ecs.components.tiles.cell_map import cells_of
from mainframe_ecs.state.scene import component_of, details_of, walk


def describe(path: Path) -> dict[str, Any]:
    loaded = mf.load(path)
    facts = {"kind": type(loaded).__name__, "layers": [], "animations": []}
    if isinstance(loaded, mf.Scene):
        return facts | {"entities": sum(details_of(node).count for node, _ in walk(loaded))} | _contents(loaded)
    if isinstance(loaded, mf.SpriteFrames):
        return facts | {"animations": list(_animations(loaded))}
    if isinstance(loaded, mf.TileSet):
        return facts | {"tile_size": loaded.tile_size, "tiles": sum(len(each.tiles) for each in loaded.sources)}
    return facts | ({"size": loaded.size} if isinstance(loaded, mf.Texture) else {})


def as_text(facts: dict[str, Any], indent: str = "") -> Iterator[str]:
    if "kind" in facts:
        numbers = [f"{key.replace('_', ' ')} {value}" for key, value in facts.items() if isinstance(value, int | tuple)]
        yield ", ".join([facts["kind"], *numbers])
    for layer in facts["layers"]:
        yield f"{indent}layer {layer['path']}: {layer['cells']} cells"
    for each in facts["animations"]:
        yield f"{indent}animation {each['name']}: {each['frames']} frames at {each['fps']:g} a second"
    for instance in facts.get("instances", ()):
        yield f"{indent}instance {instance['path']} of {instance['file']}"
        yield from as_text(instance, indent + "  ")


def _contents(root: mf.Scene) -> dict[str, Any]:
    found: dict[str, list[Any]] = {"layers": [], "animations": [], "instances": []}
    waiting = [(root, ".")]
    while waiting:
        node, path = waiting.pop()
        details = details_of(node)
        where = {"name": node.name, "path": node.name if node is root else path}
        if details.file and node is not root:
            found["instances"].append(where | {"file": os.path.basename(details.file)} | _contents(node))
            continue
        layer = component_of(node, mf.TileMapLayer)
        sprite = component_of(node, mf.AnimatedSprite)
        if details.cells is not None:
            found["layers"].append(where | {"cells": details.cells})
        elif layer and not details.inner:
            cells = np.count_nonzero(cells_of(layer).pool.cells[: cells_of(layer).pool.count] != EMPTY_BITS)
            found["layers"].append(where | {"cells": int(cells), "used_rect": layer.get_used_rect()})
        for frames in dict.fromkeys(np.asarray(sprite.frames, object).ravel()) if sprite is not None else ():
            found["animations"] += [each | {"node": where["path"]} for each in _animations(frames)]
        children = node.children if details.reverses else node.children[::-1]
        waiting += [(child, child.name if node is root else f"{path}/{child.name}") for child in children]
    return found


def _animations(frames: mf.SpriteFrames) -> Iterator[dict[str, Any]]:
    for each in frames.animations:
        yield {"name": each.name, "frames": len(each.frames), "fps": each.speed, "loop": each.loop.name.lower()}
