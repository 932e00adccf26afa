"""Plays many seeds with the autopilot, and prints how each went."""

import argparse
import os
import tempfile
from functools import partial

import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import game, hud, pilot
from mainframe_ecs.demos.nightfall.state import Chapter, Run

MAX_SECONDS = 900


def play(seed: int, *, moves: bool = True, seconds: float = MAX_SECONDS) -> mf.World:
    """Return the world at the end of a run, or after some seconds of it."""
    world = game.new_game(seed)
    pilot.take_over(world, moves=moves)
    while world.resources[Run].chapter not in (Chapter.WON, Chapter.LOST) and world.time < seconds:
        world.step(60)
    return world


def summary(seed: int, *, moves: bool) -> str:
    world = play(seed, moves=moves)
    run = world.resources[Run]
    ranks = " ".join(f"{name}:{rank}" for name, rank in run.ranks.items())
    return f"{run.chapter.name:5} at {hud.minutes(world.time):>5}, level {run.level}, health {run.health:.0f}, {ranks}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int)
    parser.add_argument("--still", action="store_true", help="play without moving")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MAINFRAME_ECS_USER_DATA"] = folder  # or the runs would replace the player's save game
        sweep = mf.testing.run_seeds(partial(summary, moves=not arguments.still), arguments.seeds)
    sweep.raise_failures()
    for seed, line in sweep.results.items():
        print(f"{seed:3}  {line}")


if __name__ == "__main__":
    main()
