"""The one place where errors become HTTP: RFC 9457 problem documents, or a borrowed protocol's own."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Scope

from graphtalk.errors import GraphtalkError
from graphtalk_service import metrics
from graphtalk_service.api.protocols import Protocol, protocol_of
from graphtalk_service.logs import request_id

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_SHOWN_FAULTS = 5
_SEND_JSON = "Send a JSON object in UTF-8, with Content-Type: application/json."


def problem_response(error: Exception, scope: Scope, protocols: Sequence[Protocol]) -> Response:
    status, detail = _explain(error, scope)
    if status == 500:
        log.error("A request failed.", exc_info=error)
    if reason := metrics.REFUSAL_REASONS.get(status):
        metrics.REFUSALS.labels(reason).inc()
    headers = error.headers if isinstance(error, HTTPException) and error.headers else _HEADERS.get(status)
    if protocol := protocol_of(scope["path"], protocols):
        return Response(json.dumps(protocol.error_body(status, detail)), status, headers, "application/json")
    problem = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return Response(json.dumps(problem | {"request_id": request_id.get()}), status, headers, MEDIA_TYPE)


def _explain(error: Exception, scope: Scope) -> tuple[int, str]:
    if isinstance(error, GraphtalkError):
        return error.status, str(error)
    if isinstance(error, RequestValidationError):
        return 422, " ".join(map(_fault, error.errors()[:_SHOWN_FAULTS]))
    if isinstance(error, ClientDisconnect):
        return 400, "The connection closed before the request had been answered."
    if not isinstance(error, HTTPException):
        return 500, "The server failed. Its log has the cause, under this request's id."
    if error.status_code == 400:  # FastAPI's word for a body that it could not read
        return _explain(cause, scope) if isinstance(cause := error.__cause__, GraphtalkError) else (422, _SEND_JSON)
    if error.status_code in (404, 405) and error.detail == HTTPStatus(error.status_code).phrase:
        return error.status_code, f"There is no route {scope['method']} {scope['path'][:200]}. /docs lists the routes."
    return error.status_code, str(error.detail)


def _fault(fault: Mapping[str, Any]) -> str:
    place = [str(part)[:80] for part in fault["loc"]]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON ({fault['ctx']['error']}). {_SEND_JSON}"
    if place == ["body"] and fault["type"] != "value_error":
        return f"The body is missing, or is not a JSON object. {_SEND_JSON}"
    return f"{'.'.join(place[1:] or place)}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."
