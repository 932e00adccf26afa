"""The program that a `Playtest` starts. Its arguments are a scene's file and, if the editor has one, the game."""

import faulthandler
import sys
from pathlib import Path

import mainframe_ecs as mf
from mainframe_ecs.display.extent import extent_of
from mainframe_ecs.editor.game import Game, import_game

BUILDER = "build_level"
_BACKGROUND = (0.1, 0.12, 0.18)
_MOST_ZOOM = 4


def world_for(level: Path, game: Game | None) -> mf.World:
    if game and (build := getattr(game.module, BUILDER, None)):
        if not isinstance(world := build(level), mf.World):
            raise TypeError(f"{BUILDER} of {game.name} returned {type(world).__name__}; have it return its World")
        return world
    if game:
        print(f"{game.name} has no function {BUILDER}(path), so the level plays without the game's systems")
    world = mf.World()
    world.viewport.title = level.stem
    world.instantiate(mf.load(level, using=game.kinds if game else ()))
    if not world.count(mf.Camera):
        _show_everything(world)
    return world


def _show_everything(world: mf.World) -> None:
    """A level may lie anywhere, so with no camera the window could be empty."""
    x, y, width, height = extent_of(world)
    across, down = world.viewport.size
    zoom = min(across / width, down / height, _MOST_ZOOM)
    world.spawn(mf.Camera(zoom=zoom), mf.Position((x + width / 2, y + height / 2)))
    print("The level has no camera, so one was added that shows all of it")


def main(level: str, game: str | None = None) -> None:
    faulthandler.enable()
    world = world_for(Path(level), import_game(game) if game else None)
    try:
        mf.run(world, background=_BACKGROUND)
    except mf.DisplayError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
