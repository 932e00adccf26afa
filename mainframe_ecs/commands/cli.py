"""The `mainframe-ecs` command."""

import argparse
import io
import json
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import mainframe_ecs as mf
from mainframe_ecs.commands import viewer
from mainframe_ecs.commands.bench import run_bench
from mainframe_ecs.commands.demo import play_demo
from mainframe_ecs.commands.doctor import report
from mainframe_ecs.commands.edit import run_editor
from mainframe_ecs.commands.edit_patterns import PATTERNS
from mainframe_ecs.commands.info import as_text, describe
from mainframe_ecs.commands.new import write_game
from mainframe_ecs.commands.package import package_game
from mainframe_ecs.commands.pictures import check_output, save_picture
from mainframe_ecs.commands.staging import staged
from mainframe_ecs.components.textures.images import encode_png
from mainframe_ecs.demos import DEMOS
from mainframe_ecs.display.screen import has_display

_FILES = "a scene or a resource of ours, or a file from Tiled, Godot, LDtk or Aseprite"


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may have letters that the console lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", UserWarning)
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
    for what, count in getattr(message, "omissions", {}).items():  # a long list is cut short in the message
        if what not in str(message):
            print(f"  also {what} ({count})", file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    """Flags are spelled in full: a short form that worked today would clash with some later flag."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)


def _listed(kind: type) -> Callable[[str], Any]:
    """Parse the values of a flag that takes several, and so would take a FILE after them too."""

    def parse(text: str) -> Any:
        if Path(text).suffix and os.path.isfile(text):
            raise argparse.ArgumentTypeError(f"{text} is a file; put it before this flag")
        return kind(text)

    parse.__name__ = kind.__name__  # argparse names it when a value is refused
    return parse


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="mainframe-ecs", description="A data-oriented ECS runtime for 2D games.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_Parser)

    demo = commands.add_parser(
        "demo", help="play a demo", description="With no display, it plays a scripted run and saves a picture."
    )
    demo.add_argument("name", nargs="?", default=DEMOS[0], choices=DEMOS, metavar="NAME", help=", ".join(DEMOS))
    demo.add_argument("--headless", action="store_true", help="play the scripted run, with no window")
    demo.add_argument("--ticks", type=int, metavar="N", help="stop after this many ticks")
    demo.add_argument("--screenshot", type=Path, metavar="OUT.png", help="save the last frame")
    demo.add_argument("--record", type=Path, metavar="OUT.gif", help="save the scripted run, with no window")
    demo.set_defaults(run=play_demo)

    render = commands.add_parser("render", help="draw a file to a picture, on a transparent background")
    render.add_argument("file", type=Path, metavar="FILE", help=_FILES)
    render.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png")
    render.add_argument("--rect", type=float, nargs=4, metavar=("X", "Y", "W", "H"), help="by default, all of it")
    render.add_argument("--zoom", type=float, default=1.0, metavar="Z")
    render.add_argument("--tiles-only", action="store_true", help="keep only tile and image layers")
    render.set_defaults(run=_render)

    view = commands.add_parser("view", help="show a file in a window, with pan and zoom")
    view.add_argument("file", type=Path, metavar="FILE", help=_FILES)
    view.set_defaults(run=_view)

    convert = commands.add_parser("convert", help="save a file in another format")
    convert.add_argument("file", type=Path, metavar="IN", help=_FILES)
    convert.add_argument("output", type=Path, metavar="OUT", help=".mscene or .tmx for a scene, .mres for a resource")
    convert.set_defaults(run=_convert)

    info = commands.add_parser("info", help="list a file's layers and animations")
    info.add_argument("file", type=Path, metavar="FILE", help=_FILES)
    info.add_argument("--json", action="store_true", help="print it as JSON")
    info.set_defaults(run=_info)

    edit = commands.add_parser("edit", help="make levels, prefabs, tile sets and sprite animations")
    edit.add_argument("file", type=Path, nargs="?", metavar="FILE", help=_FILES)
    edit.add_argument(
        "--game", metavar="MODULE", help="import a game, by its name or its .py file, to edit its components"
    )
    edit.add_argument("--screenshot", type=Path, metavar="OUT.png", help="draw the editor with no window, and exit")
    edit.set_defaults(run=run_editor)

    bench = commands.add_parser("bench", help="time chunk rebuilds, with drawing and physics apart")
    bench.add_argument("file", type=Path, nargs="?", metavar="FILE", help="a map; by default, a made-up cave")
    bench.add_argument("--layer", metavar="NAME", help="by default, the one with the most cells")
    bench.add_argument("--size", type=int, metavar="N", help="the cave's side in cells (128)")
    bench.add_argument("--chunk-size", type=_listed(int), nargs="+", metavar="N", help="by default, the layer's own")
    bench.add_argument("--pattern", type=_listed(str), nargs="+", choices=PATTERNS, help="by default, each")
    bench.add_argument(
        "--cells", type=int, default=100, metavar="N", help="in a scatter, or about so many in a square block (100)"
    )
    bench.add_argument("--rounds", type=int, default=20, metavar="N", help="of each row (20)")
    bench.add_argument("--json", action="store_true", help="print it as JSON")
    bench.set_defaults(run=run_bench)

    new = commands.add_parser("new", help="write a small game with tests, in a new folder")
    new.add_argument("name", type=Path, metavar="NAME", help="the folder")
    new.set_defaults(run=lambda options: write_game(options.name))

    package = commands.add_parser("package", help="make a game into a program that runs with no Python")
    package.add_argument("folder", type=Path, metavar="FOLDER", help="the game's code and assets")
    package.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="the folder to make")
    package.add_argument("--name", help="of the program; by default, the folder's")
    package.add_argument("--script", metavar="FILE", help="what starts the game; by default, game.py or main.py")
    package.add_argument("--exclude", action="append", default=[], metavar="PATTERN", help="files to leave out")
    package.set_defaults(run=package_game)

    doctor = commands.add_parser("doctor", help="report versions, adapters, display and sound")
    doctor.set_defaults(run=lambda options: print("\n".join(report())))
    return parser


def _render(options: argparse.Namespace) -> None:
    check_output(options.output, ".png")
    world, rect = staged(options.file, tiles_only=options.tiles_only)
    save_picture(options.output, encode_png(mf.render(world, rect=options.rect or rect, zoom=options.zoom)))


def _view(options: argparse.Namespace) -> None:
    world = viewer.viewing(options.file)
    if not has_display():
        raise mf.DisplayError("there is no display to open a window on; set DISPLAY, or use the render command")
    print(viewer.CONTROLS, flush=True)
    mf.run(world, background=viewer.BACKGROUND)


def _convert(options: argparse.Namespace) -> None:
    loaded = mf.load(options.file)
    output = options.output
    if output.exists() and output.samefile(options.file):
        raise ValueError(f"{output} is the file to convert; give another name, so that the original is kept")
    if isinstance(loaded, mf.SpriteFrames) and output.suffix.lower() == ".mscene":
        loaded = mf.Scene(options.file.stem, [mf.AnimatedSprite(loaded)])
    elif isinstance(loaded, mf.TileSet) and output.suffix.lower() == ".mscene":
        loaded = mf.Scene(options.file.stem, [mf.TileMapLayer(loaded)])
    mf.save(loaded, output)
    print(f"Saved {os.path.abspath(output)}")


def _info(options: argparse.Namespace) -> None:
    facts = describe(options.file)
    print(json.dumps(facts, indent=2) if options.json else "\n".join(as_text(facts)))
