"""Runs long jobs one at a time, away from the event loop and the turns' thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from graphtalk_service.admission import Admission

T = TypeVar("T")


class Background:
    def __init__(self, limit: int, what: str) -> None:
        self._admission = Admission(limit, what)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=what)

    async def run(self, job: Callable[[], T]) -> T:
        """Raises OverloadError when `limit` jobs are already running or waiting."""
        with self._admission:
            return await asyncio.get_running_loop().run_in_executor(self._thread, job)
