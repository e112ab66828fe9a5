"""Batches whatever is waiting onto one thread. It decides, and never computes."""

import asyncio
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Scheduler(Generic[Job, Result]):
    """A job starts as soon as the thread is free, with those that arrived while it was busy. There is no timer.

    `run` takes a batch, and gives each job its result or its exception. Callers bound the queue with `Admission`.
    """

    def __init__(self, run: Callable[[list[Job]], Sequence[Result | Exception]], max_batch: int) -> None:
        self._run = run
        self._max_batch = max_batch
        self._waiting: SimpleQueue[tuple[Job, asyncio.Future[Result]] | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="models", daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.put((job, future))
        return future

    def close(self) -> None:
        """Finish the jobs that were submitted, and stop."""
        self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        while batch := self._next_batch():
            futures = [future for _, future in batch]
            try:
                results = self._run([job for job, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            futures[0].get_loop().call_soon_threadsafe(_resolve, futures, results)

    def _next_batch(self) -> list[tuple[Job, asyncio.Future[Result]]]:
        batch: list[tuple[Job, asyncio.Future[Result]]] = []
        while len(batch) < self._max_batch:
            try:
                item = self._waiting.get(block=not batch)
            except Empty:
                break
            if item is None:
                self._waiting.put(None)
                break
            batch.append(item)
        return batch


def _resolve(futures: list[asyncio.Future[Result]], results: Sequence[Result | Exception]) -> None:
    for future, result in zip(futures, results, strict=True):
        if future.cancelled():
            continue
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)
