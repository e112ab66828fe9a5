"""Rasa's REST channel, as rasa/core/channels/rest.py has it in Rasa 3.6."""

import contextlib
import hashlib
import re
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Header, Request, Response
from pydantic import BaseModel, ConfigDict, ValidationError

from graphtalk.errors import InputError, NotFoundError
from graphtalk.text.tokens import MAX_CHARACTERS, tokenize
from graphtalk_service.api import schemas
from graphtalk_service.api.protocols import Protocol
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.service import Service
from graphtalk_service.sessions.dialogues import Turn
from graphtalk_service.stores.records import Answer

router = APIRouter(prefix="/webhooks/rest", tags=["Rasa's REST channel"])

HEALTH_PATHS = "/webhooks/rest/?"

_VERSION = version("graphtalk")
_DEFAULT_SENDER = "default"
_INTENT = re.compile(r"/(\w+)(@[\d.]+)?(\{.*\})?", re.DOTALL)
_RESTARTS = frozenset({"restart", "session_start"})
# What widgets send when they open.
_GREETINGS = frozenset({"greet", "get_started", "start"})


class RasaRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"sender": "a1", "message": "any thai food?"}]})

    sender: Any = None
    message: str | int | float | None = None
    metadata: Any = None


class RasaButton(BaseModel):
    title: str
    payload: str


class RasaCustom(BaseModel):
    fallback: bool
    handoff: bool
    proposal: schemas.Action | None
    actions: list[schemas.Action]


class RasaMessage(BaseModel):
    recipient_id: str
    text: str
    buttons: list[RasaButton] = []
    custom: RasaCustom | None = None


def _error_body(status: int, detail: str) -> dict[str, object]:
    reason = "NotAuthenticated" if status == 401 else HTTPStatus(status).phrase.replace(" ", "")
    return {
        "version": _VERSION,
        "status": "failure",
        "message": detail,
        "reason": reason,
        "details": {},
        "help": None,
        "code": status,
    }


PROTOCOL = Protocol("/webhooks/", _error_body, key_parameter="token")


@router.get("/")
@router.get("", include_in_schema=False)
async def rasa_health() -> schemas.Health:
    return schemas.Health(status="ok")


@router.post(
    "/webhook",
    response_model=list[RasaMessage],
    responses={200: {"content": {"text/event-stream": {}}}},
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": RasaRequest.model_json_schema()}}}
    },
)
@router.post("/webhook/", include_in_schema=False)
async def rasa_webhook(
    request: Request, service: ServiceOf, stream: str = "false", idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """Answer `message` in the session of `sender`. With `stream=true`, each message is a line of JSON."""
    _refuse_foreign_forms(request, service.settings.cors_origin)
    body = _parse(await request.body())
    sender = _DEFAULT_SENDER if body.sender in (None, "") else str(body.sender)
    answer = await _respond(service, _session_of(sender), body, idempotency_key)
    messages = _messages(sender, answer) if answer else []
    if stream.lower() == "true":
        return Response(msgspec.json.Encoder().encode_lines(messages), media_type="text/event-stream")
    return Json(messages)


def _messages(sender: str, answer: Answer) -> list[dict[str, object]]:
    """`custom` goes beside the last text, and not in a message of its own, so that every message has a `text`."""
    texts = [text for text in answer.response.split("\n\n") if text]
    messages: list[dict[str, object]] = [{"recipient_id": sender, "text": text} for text in texts]
    for last in messages[-1:]:
        if answer.suggestions:
            last["buttons"] = [{"title": text, "payload": text} for text in answer.suggestions]
        custom = {field: getattr(answer, field) for field in RasaCustom.model_fields}
        if any(custom.values()):
            last["custom"] = custom
    return messages


def _refuse_foreign_forms(request: Request, allowed: tuple[str, ...]) -> None:
    """Rasa reads JSON under any Content-Type. But a browser lets every site post the other types without asking."""
    origin = request.headers.get("origin")
    is_json = request.headers.get("content-type", "").lower().startswith("application/json")
    if origin and not is_json and not {"*", origin} & set(allowed):
        raise InputError("A web page must send Content-Type: application/json, or be named by --cors-origin.")


def _parse(body: bytes) -> RasaRequest:
    try:
        return RasaRequest.model_validate_json(body)
    except ValidationError:
        raise InputError(
            'The body cannot be read. Send JSON in UTF-8, as in {"sender": "a1", "message": "hi"}.'
        ) from None


def _session_of(sender: str) -> str:
    if re.fullmatch(schemas.NAME_PATTERN, sender):
        return sender
    return f"rasa:{hashlib.sha256(sender.encode()).hexdigest()}"


async def _respond(service: Service, session_id: str, body: RasaRequest, key: str | None) -> Answer | None:
    """None where Rasa answers with no message."""
    text = "" if body.message is None else str(body.message).strip()
    intent = found[1] if (found := _INTENT.fullmatch(text)) else None
    if intent in _RESTARTS:
        with contextlib.suppress(NotFoundError):
            await service.sessions.delete(session_id)
        return None
    if len(text) <= MAX_CHARACTERS and not tokenize(text):
        return None
    metadata = body.metadata if isinstance(body.metadata, dict | None) else {"value": body.metadata}
    turn = Turn("hello" if intent in _GREETINGS else text, metadata=metadata)
    return await service.dialogues.take_turn(session_id, turn, key)
