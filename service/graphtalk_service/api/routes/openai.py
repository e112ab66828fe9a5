"""OpenAI's chat protocol. The caller keeps the transcript, and sends all of it with each message."""

import re
import time
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Header, Response
from pydantic import BaseModel, ConfigDict, Field

from graphtalk.dialogue.reply import Reply
from graphtalk.errors import InputError
from graphtalk.text.prompts import is_task, sets_task
from graphtalk.text.tokens import MAX_CHARACTERS
from graphtalk_service.api import schemas
from graphtalk_service.api.protocols import Protocol
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.sessions.dialogues import Turn
from graphtalk_service.stores.records import Answer

router = APIRouter(prefix="/v1", tags=["OpenAI's chat protocol"])

MOST_MESSAGES = 200
MOST_HISTORY_CHARACTERS = 32_000
"""Each earlier turn is run again, and the worker's other turns wait for that."""

_LOADED = int(time.time())
_GROUNDING = [field for field in Reply.__struct_fields__ if field not in ("response", "explanation")]
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}
_ERROR_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}
_EXAMPLE: dict[str, Any] = {"model": "desk", "messages": [{"role": "user", "content": "any thai food?"}]}


class ContentPart(BaseModel):
    type: str
    text: str = ""


class ChatMessage(BaseModel):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text"]


class ChatRequest(BaseModel):
    """Other fields, such as `temperature` and `tools`, are accepted and have no effect."""

    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    messages: list[ChatMessage]
    model: str | None = Field(None, min_length=1, max_length=255, description="One of GET /v1/models.")
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    response_format: ResponseFormat | None = None
    metadata: dict[str, Any] | None = Field(None, description=schemas.METADATA)
    kb: schemas.Name | None = Field(None, description="One of GET /kbs. Not part of OpenAI's protocol.")


def _error_body(status: int, detail: str) -> dict[str, object]:
    kind = _ERROR_TYPES.get(status, "invalid_request_error")
    return {"error": {"message": detail, "type": kind, "param": None, "code": _ERROR_CODES.get(status)}}


PROTOCOL = Protocol("/v1/", _error_body)


@router.get("/models")
async def list_chat_models(service: ServiceOf) -> Json:
    """The assistants, the default first."""
    return Json({"object": "list", "data": [_model(name) for name in service.models.assistants]})


@router.get("/models/{model}")
async def get_chat_model(model: str, service: ServiceOf) -> Json:
    return Json(_model(service.models.assistant(model).manifest.name))


@router.post("/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
async def complete_chat(
    body: ChatRequest, service: ServiceOf, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """Answer the last message. The lookups of earlier turns are run again, and their actions are not."""
    model = service.models.assistant(body.model).manifest.name
    if _is_task(body):
        answer = await service.dialogues.decline_task(body.model, body.kb)
    else:
        answer = await service.dialogues.take_stateless_turn(_turn_of(body), idempotency_key)
    head = {"id": f"chatcmpl-{answer.session_id.rpartition(':')[2]}", "created": int(time.time()), "model": model}
    usage = _usage(body, answer)
    if body.stream:
        wanted = usage if body.stream_options and body.stream_options.include_usage else None
        chunks = [head | {"object": "chat.completion.chunk"} | chunk for chunk in _chunks(answer, wanted)]
        events = b"".join(b"data: %s\n\n" % data for data in [*map(msgspec.json.encode, chunks), b"[DONE]"])
        return Response(events, media_type="text/event-stream", headers={"Cache-Control": "no-cache"})
    choices = _choices("stop", message={"role": "assistant", "content": answer.response, "refusal": None})
    return Json(head | {"object": "chat.completion", "choices": choices, "usage": usage} | _grounding(answer))


def _model(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": _LOADED, "owned_by": "graphtalk"}


def _is_task(body: ChatRequest) -> bool:
    """Some front ends put their task in the user's role, and others in a system prompt above the user's words."""
    spoken = [message.text for message in body.messages if message.role == "user"]
    prompts = [message.text for message in body.messages if message.role in ("system", "developer")]
    return any(is_task(text) for text in spoken[-1:]) or any(sets_task(prompt) for prompt in prompts)


def _turn_of(body: ChatRequest) -> Turn:
    spoken = [message for message in body.messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise InputError('There is no message to answer. End `messages` with one whose role is "user".')
    *earlier, last = spoken
    if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
        raise InputError("The last message has a part that is not text. Send text alone.")
    # A chat window keeps a message that was refused for its length. It changed nothing then, and must not now.
    history: list[tuple[str, str]] = [
        (message.role, message.text)
        for message in earlier
        if message.text.strip() and (message.role == "assistant" or len(message.text) <= MAX_CHARACTERS)
    ]
    if len(spoken) > MOST_MESSAGES or sum(len(text) for _, text in history) > MOST_HISTORY_CHARACTERS:
        raise InputError(
            f"The conversation is too long. Send at most the last {MOST_MESSAGES} messages and "
            f"{MOST_HISTORY_CHARACTERS:,} characters, or use POST /sessions/{{id}}/turn."
        )
    return Turn(last.text, body.model, body.kb, metadata=body.metadata, history=history)


def _usage(body: ChatRequest, answer: Answer) -> dict[str, int]:
    """In words."""
    read, written = sum(len(message.text.split()) for message in body.messages), len(answer.response.split())
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _chunks(answer: Answer, usage: dict[str, int] | None) -> Iterator[dict[str, object]]:
    yield {"choices": _choices(None, delta={"role": "assistant", "content": ""})}
    for word in re.findall(r"\S+\s*|\s+", answer.response):
        yield {"choices": _choices(None, delta={"content": word})}
    yield {"choices": _choices("stop", delta={})} | _grounding(answer)
    if usage:
        yield {"choices": [], "usage": usage}


def _choices(finish_reason: str | None, **content: object) -> list[dict[str, object]]:
    return [{"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}]


def _grounding(answer: Answer) -> dict[str, object]:
    return {"graphtalk": {field: getattr(answer, field) for field in _GROUNDING}}
