"""Conversations."""

from typing import Annotated

from fastapi import APIRouter, Header, Request

from graphtalk_service.api import schemas
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.schemas import Name
from graphtalk_service.service import Service
from graphtalk_service.sessions.dialogues import Turn

router = APIRouter(tags=["sessions"])


@router.post("/sessions/{session_id}/turn", response_model=schemas.TurnResponse)
async def take_turn(
    session_id: Name,
    body: schemas.TurnRequest,
    request: Request,
    idempotency_key: Annotated[str | None, Header()] = None,
) -> Json:
    """Answer a user's message. The first turn creates the session."""
    service: Service = request.state.service  # solving `ServiceOf` would cost every turn
    turn = Turn(body.text, body.model, body.kb, body.explain, body.metadata)
    return Json(await service.dialogues.take_turn(session_id, turn, idempotency_key))


@router.post("/sessions", status_code=201, response_model=schemas.NewSession)
async def create_session(service: ServiceOf, body: schemas.SessionRequest | None = None) -> Json:
    """Create a session with an id that cannot be guessed."""
    body = body or schemas.SessionRequest(model=None, kb=None)
    session_id = await service.sessions.create(body.model, body.kb)
    return Json({"session_id": session_id}, 201, {"Location": f"/sessions/{session_id}"})


@router.get("/sessions/{session_id}", response_model=schemas.Session)
async def get_session(session_id: Name, service: ServiceOf) -> Json:
    """The transcript, the KB graph and the actions."""
    return Json(await service.sessions.describe(session_id))


@router.delete("/sessions/{session_id}", status_code=204)
async def delete_session(session_id: Name, service: ServiceOf, erase: bool = False) -> None:
    """Remove its history, graph and tables. With `erase`, its actions and review entries go too."""
    await (service.sessions.erase if erase else service.sessions.delete)(session_id)
