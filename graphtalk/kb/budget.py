"""Counts tables against a limit while they are read, so that a small file cannot cost much memory."""

import math

from graphtalk.errors import TooLargeError

LEAST_ROW = 64
"""The bytes that a row counts for at least. In memory, a row of one letter costs about as much as a full one."""


class Budget:
    """`limit` is in bytes, for the tables with their headers on every row. None is no limit."""

    def __init__(self, source: str, limit: int | None = None) -> None:
        self.source = source
        self.limit = limit
        self._left = math.inf if limit is None else limit

    def check(self, size: int) -> None:
        if size > self._left:
            most = self.limit or 0
            raise TooLargeError(
                f"{self.source} unpacks to more than {most / 2**20:g} MiB of tables or {most // LEAST_ROW:,} rows, "
                "the limits. Leave out unused rows or columns."
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self._left -= size

    def spend_on_row(self, size: int) -> None:
        self.spend(max(size, LEAST_ROW))
