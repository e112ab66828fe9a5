"""Spreads the preparation of data over processes."""

import multiprocessing
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

_job: Callable[[Any], Any]


def in_chunks(
    job: Callable[[Sequence[Item]], Result], items: Sequence[Item], *, size: int, workers: int, label: str
) -> list[Result]:
    """`job` on each run of `size` items, in order. The results do not depend on the number of workers."""
    starts = range(0, len(items), size)
    progress = partial(tqdm, desc=label, total=len(starts), leave=False, disable=None)
    global _job  # a forked worker inherits it, which spares pickling the corpus
    _job = lambda start: job(items[start : start + size])  # noqa: E731
    if workers < 2 or len(starts) < 2 or "fork" not in multiprocessing.get_all_start_methods():
        return list(progress(map(_job, starts)))
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        return list(progress(pool.imap(_run_job, starts)))


def _run_job(start: int) -> Any:
    return _job(start)
