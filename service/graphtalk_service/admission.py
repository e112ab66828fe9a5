"""Bounds the work in progress, so that the excess is refused at once and takes no memory."""

from collections.abc import Callable

from graphtalk_service.errors import OverloadError


class Admission:
    """`with admission:` holds one of `limit` places, or raises OverloadError. For the event loop's thread only."""

    def __init__(self, limit: int, what: str, report: Callable[[float], None] | None = None) -> None:
        self._limit = limit
        self._what = what
        self._report = report
        self._taken = 0

    def __enter__(self) -> None:
        if self._taken >= self._limit:
            raise OverloadError(f"The server has {self._limit} {self._what} in progress. Try again in a second.")
        self._count(1)

    def __exit__(self, *_: object) -> None:
        self._count(-1)

    def _count(self, step: int) -> None:
        self._taken += step
        if self._report:
            self._report(self._taken)
