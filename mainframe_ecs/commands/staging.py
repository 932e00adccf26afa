"""Any file as a world to look at."""

import math
from pathlib import Path
from typing import Any

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.components.tiles.tile_set import catalog_of
from mainframe_ecs.display.extent import extent_of
from mainframe_ecs.state.scene import component_of, details_of, walk
from mainframe_ecs.world.own_state import ViewportState

_GAP = 4  # pixels between the pictures of a resource
_SHOWN = mf.Sprite, mf.AnimatedSprite, mf.Drawing, mf.Text, mf.PointLight


def staged(path: Path, *, tiles_only: bool = False, plays: bool = False) -> tuple[mf.World, tuple[float, ...]]:
    """Return a world that shows a file, and the rectangle around what it shows."""
    scene = _as_scene(mf.load(path), path, plays)
    world = mf.World()
    if tiles_only:
        _keep_scenery(scene)
    for part in snapshot.parts if (snapshot := details_of(scene).snapshot) else ():
        if isinstance(part, ViewportState):
            world.viewport.texture_filter = part.viewport.texture_filter
            world.viewport.ambient = part.viewport.ambient
    world.instantiate(scene)
    about = component_of(scene, mf.MapObject)
    return world, about.rect if about and about.form == "map" and all(about.rect[2:]) else extent_of(world)


def _keep_scenery(scene: mf.Scene) -> None:
    """Remove everything that draws, except tile layers and image layers."""
    for node, _ in list(walk(scene)):
        if getattr(component_of(node, mf.MapObject), "form", None) != "layer":
            node.components = [each for each in node.components if not isinstance(each, _SHOWN)]


def _as_scene(loaded: Any, path: Path, plays: bool) -> mf.Scene:
    if isinstance(loaded, mf.Texture):
        return mf.Scene("", [mf.Sprite(loaded, centered=False)])
    if isinstance(loaded, mf.SpriteFrames):
        return _contact_sheet(loaded, plays)
    if isinstance(loaded, mf.TileSet):
        return _tile_sheet(loaded)
    if not isinstance(loaded, mf.Scene):
        raise ValueError(f"{path} holds a {type(loaded).__name__}, which has no picture; give a scene that uses it")
    return loaded


def _contact_sheet(frames: mf.SpriteFrames, plays: bool) -> mf.Scene:
    """Return a row of sprites for each animation. If it `plays`, the row starts with the animation itself."""
    scene = mf.Scene()
    top = 0.0
    for animation in filter(lambda each: each.frames, frames.animations):
        width, height = np.max([each.size for each in animation.frames], axis=0).tolist()
        for column, frame in enumerate([0] * plays + list(range(len(animation.frames)))):
            sprite = mf.AnimatedSprite(
                frames, animation=animation.name, frame=frame, playing=column < plays, centered=False
            )
            scene.children.append(mf.Scene("", [sprite, mf.Position((column * (width + _GAP), top))]))
        top += height + _GAP
    return scene


def _tile_sheet(tiles: mf.TileSet) -> mf.Scene:
    cells = [cell for source in tiles.sources for cell in source.tiles]
    left, top, right, bottom = catalog_of(tiles).table.reach
    # Even steps of a staggered grid, so that rows stay in line.
    pitch = np.ceil((np.array([left + right, top + bottom]) + _GAP) / tiles.tile_size / 2).astype(int) * 2
    snug = (
        catalog_of(tiles).grid.is_square
        and not catalog_of(tiles).table.all_loose
        and max(left + right, top + bottom) <= min(tiles.tile_size)
    )
    rows, columns = np.divmod(np.arange(len(cells)), max(math.ceil(math.sqrt(len(cells))), 1))
    steps = np.column_stack([columns, rows]) * (1 if snug else pitch * (1 if catalog_of(tiles).grid.is_square else 2))
    layer = mf.TileMapLayer(tiles)
    layer.set_cells(np.column_stack(catalog_of(tiles).grid.from_screen_steps(*steps.T)), cells or mf.EMPTY)
    return mf.Scene("", [layer])
