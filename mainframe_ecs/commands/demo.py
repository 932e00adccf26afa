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
from mainframe_ecs.display.screen import has_display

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
    world = demo.build()
    is_scripted = options.headless or record
    if not is_scripted and (problem := _play_in_window(demo, world, options.name, ticks)):
        print(f"{problem}, so this is a scripted run.")
        screenshot = screenshot or _unused_path(options.name)
        is_scripted = True
    if is_scripted:
        demo.autopilot(world)
        _play(world, demo.TICKS if ticks is None else ticks, record, demo.BACKGROUND)
        print(f"Played {world.tick} ticks of {options.name}.")
    if screenshot:
        save_picture(screenshot, encode_png(mf.render(world, background=demo.BACKGROUND)))


def _play_in_window(demo: Any, world: mf.World, title: str, ticks: int | None) -> str | None:
    """Return why no window could be opened, or None once it has been closed."""
    if not has_display():
        return "There is no display"
    print(demo.CONTROLS)
    world.viewport.title = title
    try:
        mf.run(world, background=demo.BACKGROUND, ticks=ticks)
    except mf.DisplayError as error:
        if world.tick:
            raise
        return f"There is no window ({error})"
    return None


def _play(world: mf.World, ticks: int, record: Path | None, background: Any) -> None:
    frames: list[Any] = []
    while record and (world.tick < ticks or not frames):
        world.step(min(_GIF_TICKS, ticks - world.tick))
        frames.append(mf.render(world, zoom=_GIF_ZOOM, background=background)[..., :3])
    for _ in range(ticks - world.tick):  # one at a time, as in a window, for a demo that shows its timings
        world.step()
    if record:
        save_picture(record, encode_gif(frames, _GIF_TICKS / world.tick_rate))


def _unused_path(name: str) -> Path:
    paths = (Path(f"{name}.png" if number == 1 else f"{name}-{number}.png") for number in range(1, sys.maxsize))
    return next(path for path in paths if not path.exists())
