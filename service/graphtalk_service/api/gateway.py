"""What every request passes through: its id, its key, its size, and then its metric and its line in the log."""

import asyncio
import logging
import re
import time
from collections.abc import Sequence

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphtalk.errors import TooLargeError
from graphtalk_service import limits, metrics
from graphtalk_service.api.access import Access
from graphtalk_service.api.problems import problem_response
from graphtalk_service.api.protocols import Protocol
from graphtalk_service.errors import StoppingError
from graphtalk_service.logs import log_request, request_id
from graphtalk_service.tokens import new_token

log = logging.getLogger(__name__)

_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_SESSION_KB = re.compile(r"/sessions/[^/]+/kb")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE", "PATCH", "OPTIONS"})
_POLLED = frozenset({"/healthz", "/readyz", "/metrics"})


class Gateway:
    """Plain ASGI: Starlette's BaseHTTPMiddleware would cost a task and two streams a request."""

    def __init__(self, app: ASGIApp, access: Access, protocols: Sequence[Protocol]) -> None:
        self._app = app
        self._access = access
        self._protocols = protocols

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began = time.perf_counter()
        headers = dict(scope["headers"])
        given = headers.get(b"x-request-id")
        identity = given if given and _REQUEST_ID.fullmatch(given) else new_token().encode()
        request_id.set(identity.decode())
        status = 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", identity)]
            await send(message)

        try:
            self._access.check(scope, headers.get(b"authorization", b""))
            limit = _body_limit(scope)
            if int(headers.get(b"content-length", 0)) > limit:
                raise _too_large(limit)
            await self._app(
                scope, _limited(receive, limit) if b"transfer-encoding" in headers else receive, send_with_id
            )
        except asyncio.CancelledError:
            if not status:
                stopping = StoppingError("The server stopped before it could answer. Try again.")
                await problem_response(stopping, scope, self._protocols)(scope, receive, send_with_id)
        except Exception as error:
            if status:
                raise
            await problem_response(error, scope, self._protocols)(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - began)


def _body_limit(scope: Scope) -> int:
    if scope["method"] == "PUT":
        if scope["path"].startswith("/kbs/"):
            return limits.SHARED_KB_BYTES
        if _SESSION_KB.fullmatch(scope["path"]):
            return limits.SESSION_KB_BYTES
    return limits.BODY_BYTES


def _limited(receive: Receive, limit: int) -> Receive:
    """For a body that does not declare its length."""
    size = 0

    async def receive_within_limit() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise _too_large(limit)
        return message

    return receive_within_limit


def _too_large(limit: int) -> TooLargeError:
    size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
    return TooLargeError(f"The body is over this route's limit of {size}. Send less.")


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The template and not the path, since a session id may be a phone number.
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in _METHODS else "other"
    metrics.requests_of(method, route, status).inc()
    if log.isEnabledFor(logging.DEBUG if status == 200 and route in _POLLED else logging.INFO):
        log_request({"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)})
