"""Plays Nightfall's autopilot on many seeds, and fails unless it mostly wins and standing still always loses."""

import argparse
import os
import sys
import tempfile
from functools import partial

from mainframe_ecs.demos.nightfall import hud, pilot
from mainframe_ecs.demos.nightfall.state import Chapter, Run
from mainframe_ecs.testing import run_seeds


def outcome(seed, *, moves):
    world = pilot.play(seed, moves=moves)
    return world.resources[Run], world.time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, help="how many")
    seeds = parser.parse_args().seeds
    wins = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MAINFRAME_ECS_USER_DATA"] = folder  # or the runs would replace the player's save game
        for player, moves in (("good", True), ("still", False)):
            sweep = run_seeds(partial(outcome, moves=moves), seeds)
            sweep.raise_failures()
            for seed, (run, seconds) in sweep.results.items():
                ranks = ", ".join(f"{name} {rank}" for name, rank in run.ranks.items())
                print(f"{player} {seed}: {run.chapter.name} at {hud.minutes(seconds)}, level {run.level}; {ranks}")
            wins[player] = sum(run.chapter is Chapter.WON for run, _ in sweep.results.values())
    print(f"Of {seeds}, the good player won {wins['good']}, and the one who stands still {wins['still']}.")
    if wins["good"] <= seeds / 2 or wins["still"]:
        sys.exit("The game is out of balance.")


if __name__ == "__main__":
    main()
