"""Runs seeds in other processes, so that a crash or a hang ends one seed and can be put down to it."""

import argparse
import collections
import faulthandler
import json
import os
import re
import subprocess
import sys
import traceback
import warnings
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

CALLS_A_SEED = 1000
MOST_SEEDS_A_PROCESS = 25
PATIENCE = 240  # seconds for one seed, after which it counts as hung
MOST_BYTES = 4 << 30  # so that an absurd size gives MemoryError and spares the machine


def run_seed(seed, *, tracing=False):
    from fuzz import actions, drawing, interface, keyframes, particles, saves  # noqa: F401 (they add their actions)
    from fuzz.game import is_failure

    unraisable = []

    def note_unraisable(report):
        # A loop that is dropped runs the handlers of the changes that waited for it, and their errors have no caller.
        if not isinstance(report.object, Generator) or is_failure(report.exc_value):
            text = "".join(traceback.format_exception(report.exc_value))
            unraisable.append(f"An error could not be raised in {report.object!r}:\n{text}")

    sys.unraisablehook = note_unraisable
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    game = actions.play(seed, CALLS_A_SEED, tracing=tracing)
    faulthandler.cancel_dump_traceback_later()
    return {"calls": game.calls, "errors": game.errors, "failures": game.failures + unraisable}


def prepare_process():
    warnings.simplefilter("ignore")
    faulthandler.enable()
    # AddressSanitizer reserves terabytes of addresses, and has its own limit on an allocation.
    if sys.platform == "linux" and "ASAN_OPTIONS" not in os.environ:
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def run_apart(seeds):
    """Each seed's outcome. Where a process dies, its last words are that seed's failure and another goes on."""
    outcomes = []
    while left := seeds[len(outcomes) :]:
        command = [sys.executable, "-P", "-m", "fuzz", "--worker", *map(str, left)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        finished = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        if done.returncode:
            words = re.sub(r".*AddressSanitizer failed to allocate.*\n", "", done.stderr)
            death = {"calls": {}, "errors": {}, "failures": [f"It ended with status {done.returncode}:\n{words}"]}
            finished = [*finished[: len(left) - 1], death]
        for seed, outcome in zip(left, finished, strict=False):
            if outcome["failures"]:
                print(f"Seed {seed} FAILED. {outcome['failures'][0][:6000]}\n", flush=True)
        outcomes += finished
    return outcomes


def report(seeds, outcomes, *, by_call):
    calls = sum((collections.Counter(outcome["calls"]) for outcome in outcomes), collections.Counter())
    errors = sum((collections.Counter(outcome["errors"]) for outcome in outcomes), collections.Counter())
    raised = collections.defaultdict(collections.Counter)
    for key, count in errors.items():
        title, _, error = key.rpartition(": ")
        raised[title][error] = count

    def worked(title):
        return 1 - raised[title].total() / max(calls[title], 1)

    for title in sorted(calls) if by_call else ():
        print(f"{title:<48}{calls[title]:>7} {worked(title):>5.0%}  {dict(raised[title].most_common())}")
    share = 1 - errors.total() / max(calls.total(), 1)
    print(f"{calls.total():,} calls of {len(calls)} kinds in {len(seeds):,} seeds; {share:.0%} ran with no error.")
    print(f"Of {calls['World.step']:,} steps, {worked('World.step'):.0%} ran to their end.")
    failed = [seed for seed, outcome in zip(seeds, outcomes, strict=True) if outcome["failures"]]
    print(f"These seeds failed, and --seed repeats one: {failed}" if failed else "No seed failed.")
    return bool(failed)


def main():
    parser = argparse.ArgumentParser(prog="fuzz")
    parser.add_argument("--calls", type=int, default=20_000, help="make at least so many")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8), help="processes at a time")
    parser.add_argument("--by-call", action="store_true", help="list each kind of call, and the errors that it raised")
    parser.add_argument("--seed", type=int, help="run one seed in this process, printing each call")
    parser.add_argument("--worker", type=int, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.seed is not None:
        prepare_process()
        failures = run_seed(options.seed, tracing=True)["failures"]
        print(*failures, sep="\n")
        return bool(failures)
    if options.worker:
        prepare_process()
        for seed in options.worker:
            print(json.dumps(run_seed(seed)), flush=True)
        return False
    seeds = range(options.first, options.first + -(-options.calls // CALLS_A_SEED))
    size = min(MOST_SEEDS_A_PROCESS, -(-len(seeds) // options.jobs))
    with ThreadPoolExecutor(options.jobs) as threads:
        batches = threads.map(run_apart, [seeds[start : start + size] for start in range(0, len(seeds), size)])
        outcomes = [outcome for batch in batches for outcome in batch]
    return report(seeds, outcomes, by_call=options.by_call)


if __name__ == "__main__":
    sys.exit(main())
