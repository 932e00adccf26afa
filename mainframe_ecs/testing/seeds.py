"""One function over many seeds, in parallel."""

import os
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, as_completed
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from mainframe_ecs.components.schema import checks

Result = TypeVar("Result")
_LISTED = 20


@dataclass
class SeedResults(Generic[Result]):
    """By seed, in the order given: what the function returned, or the traceback of what it raised."""

    results: dict[int, Result] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    def raise_failures(self) -> None:
        __tracebackhide__ = True
        if self.failures:
            seed, report = next(iter(self.failures.items()))
            raise AssertionError(f"{self}\nSeed {seed}:\n{report}")

    def __str__(self) -> str:
        count = len(self.results) + len(self.failures)
        failed = list(self.failures)
        listed = ", ".join(map(str, failed[:_LISTED])) + ", ..." * (len(failed) > _LISTED)
        return f"{len(failed)} of {count} seeds failed: {listed}" if failed else f"{count} seeds passed"


def run_seeds(
    function: Callable[[int], Result],
    seeds: int | Iterable[int],
    *,
    executor: Executor | None = None,
    progress: bool = True,
) -> SeedResults[Result]:
    """Call `function(seed)` for each seed, or for `range(seeds)`. A seed that fails does not stop the others.

    By default it uses a process for each core. An `executor` that you give is left open.
    """
    from tqdm import tqdm

    if not callable(function):
        raise TypeError(f"function is {checks.show(function)}; give a function that takes a seed")
    checks.function(function)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(f"executor is {executor!r}; give an Executor, which for Dask is client.get_executor()")
    listed = seeds if isinstance(seeds, Iterable) else range(checks.integer(seeds, "seeds", 0))
    wanted = list(dict.fromkeys(checks.integer(seed, "a seed", 0) for seed in listed))
    outcomes = _on_processes(function, wanted) if executor is None else _outcomes(executor, function, wanted)
    results = dict[int, Result]()
    failures = dict[int, str]()
    with tqdm(total=len(wanted), unit="seed", disable=not progress) as bar:
        for seed, outcome in outcomes:
            if isinstance(outcome, BaseException):
                outcome = False, "".join(traceback.format_exception(outcome))
            (results if outcome[0] else failures)[seed] = outcome[1]
            if progress and not outcome[0]:
                bar.write(f"Seed {seed} failed: {_headline(outcome[1])}", file=bar.fp)
            bar.update()
    return SeedResults(*({seed: each[seed] for seed in wanted if seed in each} for each in (results, failures)))  # type: ignore[arg-type]


def _headline(report: str) -> str:
    return next(line for line in report.splitlines() if line and not line.startswith((" ", "Traceback")))


def _attempt(function: Callable[[int], Any], seed: int) -> tuple[bool, Any]:
    """Run one seed. A failure is returned as text, since not every exception can be pickled."""
    try:
        return True, function(seed)
    except KeyboardInterrupt:
        raise
    except BaseException:  # pytest's outcomes and SystemExit are not Exceptions
        return False, traceback.format_exc()


def _outcomes(executor: Executor, function: Callable[[int], Any], seeds: list[int]) -> Iterator[tuple[int, Any]]:
    futures: dict[Future[Any], int] = {}
    try:
        for seed in seeds:
            try:
                futures[executor.submit(_attempt, function, seed)] = seed
            except BrokenExecutor as error:
                yield seed, error
        for future in as_completed(futures):
            yield futures[future], future.exception() or future.result()
    finally:
        for future in futures:
            if not future.done():
                future.cancel()


def _on_processes(function: Callable[[int], Any], seeds: list[int]) -> Iterator[tuple[int, Any]]:
    """Run seeds in a pool.

    If a process dies it breaks the pool, so the seeds under way then run alone to find which one.
    """
    from loky import ProcessPoolExecutor, cpu_count

    workers = min(cpu_count(), len(seeds))
    batches = [seeds] if seeds else []
    while batches:
        batch = batches.pop()
        lost = set[int]()
        # Each worker has a core to itself, so numpy's own threads would only get in the way.
        pool = ProcessPoolExecutor(
            min(workers, len(batch)), env={"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1")}
        )
        try:
            for seed, outcome in _outcomes(pool, function, batch):
                if isinstance(outcome, BrokenExecutor) and len(batch) > 1:
                    lost.add(seed)
                else:
                    yield seed, outcome
        finally:
            pool.shutdown(kill_workers=True)
        again = [seed for seed in batch if seed in lost]
        batches += [*filter(None, [again[workers:]]), *([seed] for seed in again[:workers])]
