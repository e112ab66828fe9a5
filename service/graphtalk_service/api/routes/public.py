"""What a website's visitors may do with no API key. These routes exist only with --public-origin."""

import hmac
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from msgspec.structs import replace
from pydantic import BaseModel, ConfigDict, Field

from graphtalk.dialogue.reply import Action
from graphtalk.engine import greeting
from graphtalk.errors import InputError, NotFoundError
from graphtalk.seq2seq.adapter import ConfiguredCatalog
from graphtalk.text.tokens import MAX_CHARACTERS, check_message
from graphtalk_service import limits
from graphtalk_service.api import schemas, visitors
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.routes.review import Feedback
from graphtalk_service.api.schemas import Name
from graphtalk_service.errors import UnauthorizedError
from graphtalk_service.service import Service
from graphtalk_service.sessions.dialogues import Turn
from graphtalk_service.settings import Settings

log = logging.getLogger(__name__)

_ENDED = "This conversation has expired, or has no such turn. POST /public/sessions begins another."
_bearer = HTTPBearer(scheme_name="visitor", description="The `token` of POST /public/sessions.", auto_error=False)


class PublicSessionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    kb: Name | None = Field(None, description="One of --public-kb. By default, the first.")


class NewPublicSession(BaseModel):
    session_id: str
    token: str = Field(description="The bearer token that opens this session.")


class PublicTurnRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text: str = Field(json_schema_extra={"minLength": 1, "maxLength": MAX_CHARACTERS})


class PublicSession(BaseModel):
    session_id: str
    turn: int
    messages: list[schemas.Message]
    actions: list[schemas.Action]
    proposal: schemas.Action | None
    suggestions: list[str]
    greeting: str


class Openers(BaseModel):
    greeting: str = Field(description="The `greeting` template, as the KB's configuration words it.")
    suggestions: list[str]


async def _check_origin(request: Request, service: ServiceOf) -> None:
    """CORS alone would hide the answer from another site's page, and still run its request."""
    origin = request.headers.get("origin")
    if origin and not {"*", origin} & set(service.settings.public_origin):
        raise HTTPException(403, "This site may not use the assistant. Name it with --public-origin.")


async def _own_session(
    session_id: Name, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)], service: ServiceOf
) -> str:
    if not bearer or not hmac.compare_digest(visitors.session_of_token(bearer.credentials), session_id):
        raise UnauthorizedError("This session needs its own token. Send Authorization: Bearer TOKEN.")
    if visitors.kb_of_token(bearer.credentials) not in service.settings.public_kb:
        raise NotFoundError(_ENDED)
    return session_id


OwnSession = Annotated[str, Depends(_own_session)]

router = APIRouter(prefix="/public", tags=["public"], dependencies=[Depends(_check_origin)])


@router.post("/sessions", status_code=201, response_model=NewPublicSession)
async def create_public_session(request: Request, service: ServiceOf, body: PublicSessionRequest | None = None) -> Json:
    """Begin a conversation."""
    kb = _public_kb(body.kb if body else None, service.settings)
    await visitors.limit_rate(service.store, request.scope, "sessions", service.settings.public_sessions)
    token = visitors.new_visitor_token(kb)
    with _hide_causes():
        session_id = await service.sessions.create(None, kb, visitors.session_of_token(token))
    return _uncached({"session_id": session_id, "token": token}, 201)


@router.post("/sessions/{session_id}/turn", response_model=schemas.TurnResponse)
async def take_public_turn(
    session: OwnSession,
    body: PublicTurnRequest,
    request: Request,
    service: ServiceOf,
    idempotency_key: Annotated[str | None, Header(max_length=limits.IDEMPOTENCY_KEY_CHARACTERS)] = None,
) -> Json:
    """Answer a visitor's message. An action's `item` holds only the row's name."""
    check_message(body.text)
    await visitors.limit_rate(service.store, request.scope, "turns", service.settings.public_turns)
    with _hide_causes(_ENDED):
        answer = await service.dialogues.take_turn(session, Turn(body.text), idempotency_key, must_exist=True)
        return _uncached(replace(answer, **await _without_cells(service, session, answer.actions, answer.proposal)))


@router.get("/sessions/{session_id}", response_model=PublicSession)
async def get_public_session(session: OwnSession, request: Request, service: ServiceOf) -> Json:
    """The transcript, and what its last answer offered."""
    await _limit_others(service, request)
    with _hide_causes(_ENDED):
        found = await service.sessions.describe(session)
        found |= await _without_cells(service, session, found["actions"], found["proposal"])
        found["greeting"] = greeting(await (await service.sessions.kb_of(session)).understood())
    return _uncached({field: found[field] for field in PublicSession.model_fields})


@router.post("/sessions/{session_id}/feedback", status_code=204)
async def give_public_feedback(session: OwnSession, body: Feedback, request: Request, service: ServiceOf) -> None:
    """A thumbs down puts a turn on the review list."""
    await _limit_others(service, request)
    with _hide_causes(_ENDED):
        await service.reviews.feedback(session, body.turn, body.helpful)


@router.get("/openers", response_model=Openers)
async def get_openers(request: Request, service: ServiceOf, kb: Name | None = None) -> Json:
    """What to say and to offer before the first turn."""
    kb = _public_kb(kb, service.settings)
    await _limit_others(service, request)
    with _hide_causes():
        found = await service.knowledge.shared(kb)
        return _uncached({"greeting": greeting(await found.understood()), "suggestions": await found.openers()})


def _public_kb(named: str | None, settings: Settings) -> str:
    if named and named not in settings.public_kb:
        raise NotFoundError(f'There is no public knowledge base named "{named}". List it with --public-kb.')
    return named or settings.public_kb[0]


async def _limit_others(service: Service, request: Request) -> None:
    await visitors.limit_rate(service.store, request.scope, "others", service.settings.public_turns)


@contextmanager
def _hide_causes(not_found: str | None = None) -> Iterator[None]:
    """A fault in the tables or their configuration is told in words that may list every column."""
    try:
        yield
    except (InputError, NotFoundError) as error:
        if not_found and isinstance(error, NotFoundError):
            raise NotFoundError(not_found) from None
        log.error("A public KB is missing, or does not suit the default model. POST /sessions with its name says why.")
        raise HTTPException(503, "The assistant is not ready. Try again later.", {"Retry-After": "30"}) from None


async def _without_cells(
    service: Service, session_id: str, actions: list[Action], proposal: Action | None
) -> dict[str, Any]:
    """An action keeps its row as it was, with columns that may have been ignored since. A visitor gets the name."""
    if not actions and not proposal:
        return {}
    catalog = await (await service.sessions.kb_of(session_id)).catalog(await service.models.engine(None))
    keys = {
        table: index.headers[index.schema.key] if isinstance(catalog, ConfiguredCatalog) else index.schema.key
        for table, index in catalog.tables.items()
    }

    def named(action: Action) -> Action:
        key = keys.get(action.table)
        return replace(action, item=action.item and {name: cell for name, cell in action.item.items() if name == key})

    return {"actions": list(map(named, actions)), "proposal": proposal and named(proposal)}


def _uncached(content: object, status: int = 200) -> Json:
    return Json(content, status, {"Cache-Control": "no-store"})
