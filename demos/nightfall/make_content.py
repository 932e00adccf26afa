"""Writes the files that the game loads: its pictures, its prefabs, and the levels that link to those."""

from collections import Counter
from pathlib import Path
from typing import cast

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall.art import creatures, interface, things, tiles
from mainframe_ecs.demos.nightfall.assets import CONTENT
from mainframe_ecs.demos.nightfall.levels import layouts
from mainframe_ecs.demos.nightfall.levels.prefabs import prefabs
from mainframe_ecs.demos.nightfall.paths import TILE
from mainframe_ecs.demos.nightfall.state import Z_GROUND

SHEETS = (
    creatures.hero,
    creatures.keeper,
    creatures.monsters,
    creatures.queen,
    things.shots,
    things.pickups,
    things.props,
    things.effects,
    interface.icons,
    interface.portraits,
)


def save_content(folder: Path) -> None:
    """Each file is saved before those that use it, so that they refer to it and do not hold a copy."""
    mf.save(interface.title(), folder / "title.png")
    mf.save(interface.logo(), folder / "logo.png")
    sheets = {draw.__name__: draw() for draw in SHEETS}
    for name, frames in sheets.items():
        mf.save(frames.animations[0].frames[0].texture, folder / f"{name}.png")
        mf.save(frames, folder / f"{name}.mres")
    for name, prefab in prefabs(sheets).items():
        mf.save(prefab, folder / f"{name}.mscene")
    for name, layout, paint in (("moor", layouts.moor(), tiles.moor), ("abbey", layouts.abbey(), tiles.abbey)):
        painted = paint(layout.plan)
        tile_set = painted.ground.tile_set
        mf.save(cast(mf.AtlasSource, tile_set.sources[0]).texture, folder / f"{name}.png")
        mf.save(tile_set, folder / f"{name}.mres")
        mf.save(level(name, layout, painted, folder), folder / f"{name}.mscene")


def level(name: str, layout: layouts.Layout, painted: tiles.Painted, folder: Path) -> mf.Scene:
    world = mf.World()
    root = world.spawn(mf.CanvasItem(y_sort=True), name=name.title())
    world.spawn(painted.ground, mf.CanvasItem(z_index=Z_GROUND), parent=root, name="Ground")
    world.spawn(painted.scenery, mf.CanvasItem(y_sort=True), parent=root, name="Scenery")

    scenes = {prefab: mf.load(folder / f"{prefab}.mscene") for prefab in {prefab for prefab, _, _ in layout.props}}
    counts: Counter[str] = Counter()
    for prefab, (x, y), overrides in layout.props:
        counts[prefab] += 1
        number = counts[prefab] if counts[prefab] > 1 else ""
        place = mf.Position((round(x * TILE), round(y * TILE)))
        world.instantiate(scenes[prefab], place, *overrides, parent=root, name=f"{scenes[prefab].name}{number}")

    rows, columns = layout.plan.shape
    camera = mf.Camera(follow=world.find("Hero"), smoothing=6, limits=(0, 0, columns * TILE, rows * TILE))
    world.spawn(camera, mf.CameraShake(max_offset=(9, 7)), parent=root, name="Camera")
    return world.pack(root, keep_links=True)


if __name__ == "__main__":
    save_content(CONTENT)
