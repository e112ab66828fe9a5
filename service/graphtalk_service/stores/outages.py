"""Says why a store fails: briefly to each caller, and in full in the log, without a line for every request."""

import logging
import time

from graphtalk_service.errors import StoreUnavailableError

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 60


class Outages:
    def __init__(self, kind: str, description: str) -> None:
        self._kind = kind
        self._description = description
        self._logged: dict[str, float] = {}

    def report(self, cause: str, detail: str = "") -> StoreUnavailableError:
        """The error to raise. `cause` completes "The store …". Only the log gets `detail`, which may name hosts."""
        now = time.monotonic()
        if cause not in self._logged or now - self._logged[cause] > _REPEAT_SECONDS:
            self._logged[cause] = now
            log.error(f"{self._kind} at {self._description} {cause}{f': {detail}' if detail else '.'}")
        return StoreUnavailableError(f"The store, {self._kind}, {cause}. Try again shortly.")

    def end(self) -> None:
        """Call after a write that needs room. A full or read-only store still serves reads, so they prove nothing."""
        if self._logged:
            self._logged.clear()
            log.warning(f"{self._kind} works again.")
