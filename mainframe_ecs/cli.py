"""The `mainframe-ecs` command."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mainframe_ecs as mf
from mainframe_ecs.components import checks
from mainframe_ecs.demos import DEMOS, load_demo
from mainframe_ecs.window import has_display

_GIF_TICKS = 3  # between frames: a twentieth of a second, which a GIF's hundredths hold exactly
_GIF_ZOOM = 0.5
_MAX_GIF_TICKS = 3600


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            options.run(options)
        except (OSError, ValueError, mf.AdapterError, mf.DisplayError) as error:
            print(f"mainframe-ecs: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
    return 0


def _show_warning(message: Any, *where: Any, **more: Any) -> None:
    print(f"mainframe-ecs: warning: {message}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mainframe-ecs", description="A data-oriented ECS runtime for 2D games.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = commands.add_parser(
        "demo", help="play a demo", description="With no display, it plays a scripted run and saves a picture."
    )
    demo.add_argument("name", nargs="?", default=DEMOS[0], choices=DEMOS, metavar="NAME", help=", ".join(DEMOS))
    demo.add_argument("--headless", action="store_true", help="play the scripted run, with no window")
    demo.add_argument("--ticks", type=int, metavar="N", help="stop after this many ticks")
    demo.add_argument("--screenshot", type=Path, metavar="OUT.png", help="save the last frame")
    demo.add_argument("--record", type=Path, metavar="OUT.gif", help="save the scripted run, with no window")
    demo.set_defaults(run=_demo)

    render = commands.add_parser("render", help="draw a map to a picture, on a transparent background")
    render.add_argument("file", type=Path, metavar="FILE", help="a Tiled .tmx map")
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png")
    render.add_argument("--rect", type=float, nargs=4, metavar=("X", "Y", "W", "H"), help="by default, the whole map")
    render.add_argument("--zoom", type=float, default=1.0, metavar="Z")
    render.add_argument("--tiles-only", action="store_true", help="keep only tile and image layers")
    render.set_defaults(run=_render)
    return parser


def _demo(options: argparse.Namespace) -> None:
    ticks = (
        None
        if options.ticks is None
        else checks.integer(options.ticks, "--ticks", 0, _MAX_GIF_TICKS if options.record else float("inf"))
    )
    screenshot, record = options.screenshot, options.record
    _check_output(screenshot, ".png")
    _check_output(record, ".gif")
    demo = load_demo(options.name)
    world = demo.build()
    if not (options.headless or record) and has_display():
        print(demo.CONTROLS)
        world.viewport.title = options.name
        mf.run(world, background=demo.BACKGROUND, ticks=ticks)
    else:
        if not (options.headless or record):
            print("There is no display, so this is a scripted run.")
            screenshot = screenshot or _unused_path(options.name)
        demo.autopilot(world)
        _play(world, demo.TICKS if ticks is None else ticks, record, demo.BACKGROUND)
        print(f"Played {world.tick} ticks of {options.name}.")
    if screenshot:
        _save(screenshot, mf.render(world, background=demo.BACKGROUND))


def _play(world: mf.World, ticks: int, record: Path | None, background: Any) -> None:
    frames: list[Any] = []
    while record and (world.tick < ticks or not frames):
        world.step(min(_GIF_TICKS, ticks - world.tick))
        frames.append(mf.render(world, zoom=_GIF_ZOOM, background=background)[..., :3])
    world.step(ticks - world.tick)
    if record:
        _save(record, frames, duration=1000 * _GIF_TICKS / world.tick_rate, loop=0)


def _render(options: argparse.Namespace) -> None:
    _check_output(options.output, ".png")
    scene, world = mf.load(options.file), mf.World()
    world.instantiate(_without_objects(scene) if options.tiles_only else scene)
    _save(options.output, mf.render(world, rect=options.rect or scene._rect, zoom=options.zoom))


def _without_objects(scene: mf.Scene) -> mf.Scene:
    return mf.Scene(scene.name, scene.components, [_without_objects(c) for c in scene.children if not c._holds_objects])


def _check_output(path: Path | None, suffix: str) -> None:
    if path is not None and path.suffix.lower() != suffix:
        raise ValueError(f"the output is {path}; give a name that ends in {suffix}")
    if path is not None and not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to save {path.name} in; make it first")


def _unused_path(name: str) -> Path:
    paths = (Path(f"{name}.png" if number == 1 else f"{name}-{number}.png") for number in range(1, sys.maxsize))
    return next(path for path in paths if not path.exists())


def _save(path: Path, image: Any, **options: Any) -> None:
    import imageio.v3 as imageio

    path.write_bytes(imageio.imwrite("<bytes>", image, extension=path.suffix.lower(), plugin="pillow", **options))
    print(f"Saved {os.path.abspath(path)}")
