"""Decides, with no I/O, whether to send a call again, and what its last response means."""

import random
from typing import Generic

import httpx
import msgspec

from graphtalk.client.calls import Call, T
from graphtalk.errors import ConflictError, GraphtalkError, InputError, NotFoundError, TooLargeError

_PASSING = frozenset({429, 502, 503, 504})
_ERRORS = {error.status: error for error in (InputError, NotFoundError, ConflictError, TooLargeError)}
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0


class _Problem(msgspec.Struct):
    detail: str


class Attempts(Generic[T]):
    def __init__(self, call: Call[T], http: httpx.Client | httpx.AsyncClient, retries: int) -> None:
        headers = call.headers | ({"Content-Type": "application/json"} if call.body else {})
        self.request = http.build_request(call.method, call.path, content=call.body, headers=headers)
        self._call = call
        self._server = http.base_url.copy_with(userinfo=b"")
        self._retries = retries
        self._failures = 0

    def pause_after(self, outcome: httpx.Response | httpx.RequestError) -> float | None:
        """The seconds to wait before the next attempt, or None if this was the last."""
        may_pass = isinstance(outcome, httpx.RequestError) or outcome.status_code in _PASSING
        if not may_pass or self._failures >= self._retries:
            return None
        # Clients that were refused together must not come back together.
        backoff = _FIRST_PAUSE * 2.0 ** min(self._failures, 8) * random.uniform(0.5, 1)
        self._failures += 1
        return min(backoff + _retry_after(outcome), _LONGEST_PAUSE)

    def result(self, outcome: httpx.Response | httpx.RequestError) -> T:
        if isinstance(outcome, httpx.RequestError):
            cause = str(outcome) or type(outcome).__name__
            message = f"{self._server} did not answer ({cause}). Check that `graphtalk serve` is running there."
            raise _error(503, message) from outcome
        # An attempt whose answer was lost may have deleted it.
        was_deleted = self._call.method == "DELETE" and outcome.status_code == 404 and self._failures > 0
        is_gone = was_deleted or outcome.status_code == 204
        try:
            if is_gone or outcome.is_success:
                return msgspec.json.decode(b"null" if is_gone else outcome.content, type=self._call.answer)
            detail = msgspec.json.decode(outcome.content, type=_Problem).detail
        except (msgspec.DecodeError, UnicodeError):
            detail = f"{self._server} answered {outcome.status_code}, but not as graphtalk does. Check the address."
        raise _error(outcome.status_code if outcome.is_error else 502, detail)


def _retry_after(outcome: httpx.Response | httpx.RequestError) -> int:
    seconds = outcome.headers.get("Retry-After", "") if isinstance(outcome, httpx.Response) else ""
    return int(seconds) if seconds.isdecimal() else 0


def _error(status: int, detail: str) -> GraphtalkError:
    error = _ERRORS.get(status, GraphtalkError)(detail)
    error.status = status
    return error
