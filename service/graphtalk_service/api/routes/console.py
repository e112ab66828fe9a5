"""The web console's files, and what it needs beyond the public API."""

import asyncio
import hashlib
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response
from pydantic import BaseModel, Field

from graphtalk.dialogue.messages import PastTurn
from graphtalk.errors import NotFoundError
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.routes.review import EarlierTurn
from graphtalk_service.api.schemas import Name
from graphtalk_service.kbs.publishing import laid_over, without_misfits

router = APIRouter(include_in_schema=False)

FILE_PATHS = r"/|/console/[a-z-]+\.(css|js|svg)"

_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    path.name: path.read_bytes()
    for path in (Path(__file__).parents[2] / "console").iterdir()
    if path.suffix in _MEDIA_TYPES
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy to make a trusted type, the browser refuses every way of turning text into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Rehearsal(BaseModel):
    """The fields of an entry in the review list."""

    session_id: Name
    kb: Name | None
    earlier: list[EarlierTurn] = Field(max_length=100)
    text: str


@router.api_route("/", methods=["GET", "HEAD"])
async def page(if_none_match: Annotated[str, Header()] = "") -> Response:
    return await file("index.html", if_none_match)


@router.get("/console/goals")
async def goal_slots(service: ServiceOf) -> Json:
    """By domain, what a goal of the default simulator may hold."""
    simulator = await service.models.simulator(None)
    known = set(simulator.spec.features)
    domains = {}
    for table in simulator.schema.tables:
        # The form begins with the first slots chosen, and a user seldom begins with a name.
        names = [slot.name for slot in sorted(table.columns + table.details, key=lambda slot: slot.name == table.key)]
        uses = {
            use: [name for name in names if f"{table.name}: {use} {name}" in known] for use in ("inform", "request")
        }
        if f"{table.name}: domain" in known:
            domains[table.name] = uses | {"bookable": bool(table.details)}
    return Json(domains)


@router.get("/console/widget")
async def widget_settings(service: ServiceOf) -> Json:
    return Json({"origins": service.settings.public_origin, "kbs": service.settings.public_kb})


@router.get("/console/merged-config")
async def merged_config(session_id: Name, service: ServiceOf, kb: Name | None = None) -> Response:
    """A session's configuration as it is to be published, laid over that of the shared `kb` if one is named."""
    own = await service.sessions.kb_of(session_id)
    catalog = await own.understood()
    text = await asyncio.to_thread(without_misfits, own.config.text, own, catalog)
    if kb:
        text = await asyncio.to_thread(laid_over, text, own, catalog, await service.knowledge.shared(kb))
    return Response(text, media_type="application/toml")


@router.post("/console/rehearsal")
async def rehearse(body: Rehearsal, service: ServiceOf) -> Json:
    """What a turn would get now: its reply, or else the action that it would run. Nothing is run or stored."""
    kb = await (service.knowledge.shared(body.kb) if body.kb else service.sessions.kb_of(body.session_id))
    earlier = [PastTurn(each.user, each.response) for each in body.earlier]
    turn = await service.dialogues.rehearse(kb, earlier, body.text)
    return Json({"reply": turn.reply, "action": turn.action})


@router.api_route("/console/{name}", methods=["GET", "HEAD"])
async def file(name: str, if_none_match: Annotated[str, Header()] = "") -> Response:
    if name not in _FILES:
        raise NotFoundError("The console has no such file. Reload the page at /.")
    headers = _HEADERS | {"ETag": f'"{hashlib.sha256(_FILES[name]).hexdigest()[:16]}"'}
    if headers["ETag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(_FILES[name], headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])
