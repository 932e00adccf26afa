"""A second core for the kernels that have many rows to work on."""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor


@cache
def _helper(process: int) -> "ThreadPoolExecutor | None":
    """A forked process has none of its parent's threads, so it gets a helper of its own."""
    from concurrent.futures import ThreadPoolExecutor  # which a small game never needs, and is slow to import

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return ThreadPoolExecutor(1, "mainframe_ecs kernels") if cores > 1 else None


def run_both(first: Callable[[], object], second: Callable[[], object]) -> None:
    """Run two jobs that release the GIL and share no memory that they write: at once, if a core is free."""
    try:
        helper = _helper(os.getpid())
        job = helper.submit(second) if helper else None
    except RuntimeError:  # the interpreter is shutting down
        job = None
    try:
        first()
    finally:
        is_left = job is None or job.cancel()
        interrupt = None
        while job and not job.done():  # even Ctrl+C must wait, or the job's memory could be freed under it
            try:
                job.exception()
            except KeyboardInterrupt as error:
                interrupt = error
        if interrupt:
            raise interrupt
    if is_left:
        second()
    elif job:
        job.result()
