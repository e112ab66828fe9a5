"""Knowledge bases: the shared ones, and a session's own."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request

from graphtalk.errors import NotFoundError
from graphtalk.kb import KnowledgeBase
from graphtalk_service import limits
from graphtalk_service.api import schemas
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.schemas import Name
from graphtalk_service.kbs.indexed import IndexedKb

router = APIRouter(tags=["knowledge bases"])

TableName = Annotated[str | None, Query(max_length=128, description="Names the body's lone table.")]

_ROWS = [{"name": "Lantern House", "food": "Thai", "area": "old town", "phone": "01632 960001"}]
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_FILE = {
    "requestBody": {
        "required": True,
        "description": "The file itself, in any format that --kb reads.",
        "content": {
            "application/json": {"schema": {"type": ["object", "array"]}, "example": {"restaurant": _ROWS}},
            "text/csv": {"schema": {"type": "string"}},
            _XLSX: {"schema": {"type": "string", "format": "binary"}},
        },
    }
}


@router.get("/kbs", response_model=schemas.KbList)
async def list_kbs(service: ServiceOf) -> Json:
    headers = await service.knowledge.headers()
    return Json({"kbs": [{"name": name, "version": kb.version, "tables": kb.tables} for name, kb in headers.items()]})


@router.get("/kbs/{name}", response_model=schemas.Kb)
async def get_kb(name: Name, service: ServiceOf) -> Json:
    """The rows as they were read."""
    return await _contents(name, (await service.knowledge.shared(name)).kb)


@router.put("/kbs/{name}", response_model=schemas.KbUpload, openapi_extra=_FILE)
async def put_kb(name: Name, request: Request, service: ServiceOf, table: TableName = None) -> Json:
    """Create or replace a KB. Every replica uses it from its next turn."""
    async with service.shared_uploads.receive(request.stream()) as body:
        return _receipt(name, await service.knowledge.put(name, body, _content_type(request), table))


@router.delete("/kbs/{name}", status_code=204)
async def delete_kb(name: Name, service: ServiceOf) -> None:
    """With its configuration. `default` keeps its own, and gets back the tables that the server was started with."""
    await service.knowledge.delete(name)


@router.get("/sessions/{session_id}/kb", response_model=schemas.Kb)
async def get_session_kb(session_id: Name, service: ServiceOf) -> Json:
    """The tables that the session's next turn would use."""
    return await _contents(session_id, await service.sessions.tables(session_id))


@router.put("/sessions/{session_id}/kb", response_model=schemas.KbUpload, openapi_extra=_FILE)
async def put_session_kb(session_id: Name, request: Request, service: ServiceOf, table: TableName = None) -> Json:
    """Tables for this session alone, in place of the shared ones. Creates the session if need be."""
    content_type = _content_type(request)
    async with service.session_uploads.receive(request.stream()) as body:

        async def replace(current: IndexedKb, model: str | None) -> tuple[IndexedKb, bytes]:
            return await service.knowledge.read(body, content_type, table, limits.SESSION_KB_BYTES, model, current)

        try:
            found = await service.dialogues.change_kb(session_id, replace)
        except NotFoundError:
            found = await service.dialogues.put_tables(session_id, body, content_type, table)
        return _receipt(session_id, found)


def _content_type(request: Request) -> str:
    return request.headers.get("content-type", "")


def _receipt(name: str, found: IndexedKb) -> Json:
    return Json({"name": name, "version": found.version, "tables": found.summary(), "notes": found.notes()})


async def _contents(name: str, kb: KnowledgeBase) -> Json:
    tables = {title: table.rows for title, table in kb.tables.items()}
    return await asyncio.to_thread(Json, {"name": name, "version": kb.version, "tables": tables})
