"""`view`: a file in a window, with pan and zoom. Pictures animate, and nothing moves."""

from pathlib import Path

import numpy as np

import mainframe_ecs as mf
from mainframe_ecs.commands.staging import staged
from mainframe_ecs.components.physics.bodies import BODY_KINDS
from mainframe_ecs.world.world import store_of

CONTROLS = "Drag or arrows  pan     Wheel, - and =  zoom     0  fit     C  show collision     F3  debug overlay"
BACKGROUND = (0.16, 0.17, 0.2)
_KEYS = {
    **{"left": ["ArrowLeft"], "right": ["ArrowRight"], "up": ["ArrowUp"], "down": ["ArrowDown"]},
    **{"drag": ["MouseLeft", "MouseMiddle", "MouseRight"], "in": ["WheelUp", "="], "out": ["WheelDown", "-"]},
    **{"fit": ["0", "Home"], "collision": ["c"]},
}
_PAN_SPEED = 900
_ZOOM_STEP = 1.25
_ZOOMS = (1e-3, 256)


def viewing(path: Path) -> mf.World:
    world, (x, y, width, height) = staged(path, plays=True)
    everyone = store_of(world).ids.live[store_of(world).ids.live > 0]
    world.remove(everyone, mf.Camera, *BODY_KINDS)
    world.viewport.title = path.name
    eye = world.spawn(mf.Camera())
    camera = world.get(eye, mf.Camera)
    position = world.get(eye, mf.Position)
    for action, keys in _KEYS.items():
        world.input.bind(action, *keys)

    def fit() -> None:
        position.xy = x + width / 2, y + height / 2
        camera.zoom = np.clip(0.95 * min(np.divide(world.viewport.size, (width, height))), *_ZOOMS)

    @world.system(mf.Stage.UPDATE)
    def look_around(world: mf.World, dt: float) -> None:
        keys = world.input
        position.xy += np.multiply(keys.vector("left", "right", "up", "down"), _PAN_SPEED * dt / camera.zoom)
        if keys.pressed("drag") and not keys.just_pressed("drag"):
            position.xy -= np.divide(keys.pointer_motion, world.viewport.canvas_zoom())
        if steps := keys.just_pressed("in") - keys.just_pressed("out"):
            under_pointer = keys.pointer
            camera.zoom = np.clip(camera.zoom * _ZOOM_STEP**steps, *_ZOOMS)
            position.xy += np.subtract(under_pointer, keys.pointer)
        if keys.just_pressed("fit"):
            fit()
        world.physics.show_shapes ^= keys.just_pressed("collision")

    fit()
    return world
