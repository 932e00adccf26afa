"""`demo`: play a demo in a window, or its scripted run without one."""

import argparse
import sys
from pathlib import Path
from typing import Any

import mainframe_ecs as mf
from mainframe_ecs.commands.pictures import check_output, save_picture
from mainframe_ecs.components.schema import checks
from mainframe_ecs.components.textures.images import encode_gif, encode_png
from mainframe_ecs.demos import load_demo
from mainframe_ecs.demos.navigation_bar import build_with_bar
from mainframe_ecs.display.screen import has_display
from mainframe_ecs.world.world import hand_over

_GIF_TICKS = 3  # between frames: a twentieth of a second, which a GIF's hundredths hold exactly
_GIF_ZOOM = 0.5
_MAX_GIF_TICKS = 3600


def play_demo(options: argparse.Namespace) -> None:
    ticks = (
        None
        if options.ticks is None
        else checks.integer(options.ticks, "--ticks", 0, _MAX_GIF_TICKS if options.record else float("inf"))
    )
    screenshot = options.screenshot
    record = options.record
    check_output(screenshot, ".png")
    check_output(record, ".gif")
    demo = load_demo(options.name)
    world = None if options.headless or record else _play_in_window(options.name, ticks)
    if world is None:
        if not (options.headless or record):
            screenshot = screenshot or _unused_path(options.name)
        world = demo.build()
        demo.autopilot(world)
        ticks = demo.TICKS if ticks is None else ticks
        world = _play(world, ticks, record, demo.BACKGROUND)
        print(f"Played {ticks} ticks of {options.name}.")
    if screenshot:
        save_picture(screenshot, encode_png(mf.render(world, background=demo.BACKGROUND)))


def _play_in_window(name: str, ticks: int | None) -> mf.World | None:
    """Return the world that was playing when the window closed. If none can be opened, say why and return None."""
    problem = "There is no display"
    if has_display():
        print(load_demo(name).CONTROLS)
        world = build_with_bar(name)
        try:
            return mf.run(world, ticks=ticks)
        except mf.DisplayError as error:
            if world.tick:
                raise
            problem = f"There is no window ({error})"
    print(f"{problem}, so this is a scripted run.")
    return None


def _play(world: mf.World, ticks: int, record: Path | None, background: Any) -> mf.World:
    """Step one tick at a time and follow `switch_to`, as a window does. Return the world that was playing last."""
    frames: list[Any] = []
    for tick in range(ticks + 1):
        if tick:
            world.step()
        if successor := world.next_world:
            hand_over(world)
            world = successor
        if record and (tick == ticks or (tick and tick % _GIF_TICKS == 0)):
            frames.append(mf.render(world, zoom=_GIF_ZOOM, background=background)[..., :3])
    if record:
        save_picture(record, encode_gif(frames, _GIF_TICKS / world.tick_rate))
    return world


def _unused_path(name: str) -> Path:
    paths = (Path(f"{name}.png" if number == 1 else f"{name}-{number}.png") for number in range(1, sys.maxsize))
    return next(path for path in paths if not path.exists())
