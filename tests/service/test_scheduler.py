"""The batching policy, with no model."""

import asyncio
import threading

import pytest

from graphtalk_service.admission import Admission
from graphtalk_service.errors import OverloadError
from graphtalk_service.sessions.scheduler import Scheduler


def play(first, later, max_batch=3, cancel=()):
    """Submit `later` while the thread is busy with `first`. Gives the batches and the results."""
    batches, busy, release = [], threading.Event(), threading.Event()

    def run(jobs):
        batches.append(jobs)
        busy.set()
        release.wait()
        if "crash" in jobs:
            raise RuntimeError("the whole batch")
        return [ValueError(job) if job == "bad" else job.upper() for job in jobs]

    async def main():
        scheduler = Scheduler(run, max_batch)
        futures = [scheduler.submit(first)]
        assert await asyncio.to_thread(busy.wait, 60), "a lone job must start without waiting for company"
        futures += map(scheduler.submit, later)
        for index in cancel:
            futures[index].cancel()
        release.set()
        scheduler.close()
        return await asyncio.gather(*futures, return_exceptions=True)

    return batches, asyncio.run(main())


def test_jobs_that_arrive_during_a_batch_form_the_next_ones_in_order():
    batches, results = play("a", "bcdef")
    assert batches == [["a"], ["b", "c", "d"], ["e", "f"]]
    assert results == list("ABCDEF")


def test_a_job_that_fails_or_is_cancelled_leaves_its_neighbours_answered():
    _, results = play("a", ["bad", "gone", "d"], cancel=[2])
    assert [type(result) for result in results] == [str, ValueError, asyncio.CancelledError, str]


def test_the_thread_outlives_a_batch_that_raises():
    _, results = play("crash", "b")
    assert isinstance(results[0], RuntimeError)
    assert results[1] == "B"


def test_admission_refuses_the_excess_and_frees_a_place_however_the_work_ends():
    depths = []
    admission = Admission(2, "turns", depths.append)
    with pytest.raises(OverloadError, match="2 turns"), admission, admission, admission:
        pass
    with admission:
        pass
    assert depths == [1, 2, 1, 0, 1, 0]
