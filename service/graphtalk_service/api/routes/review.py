"""The turns that are worth a look, and the feedback that adds to them."""

from datetime import UTC, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from graphtalk.testing.cases import Step
from graphtalk.testing.recording import recorded_case
from graphtalk_service import limits
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.api.schemas import Name
from graphtalk_service.sessions.reviews import Entry, Reason

router = APIRouter(tags=["review"])


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    turn: int = Field(ge=1, description="The `turn` of the answer.")
    helpful: bool


class EarlierTurn(BaseModel):
    user: str
    response: str


class ReviewEntry(BaseModel):
    id: str
    session_id: str
    turn: int
    kb: str | None = Field(description="Null where the session had tables of its own.")
    reasons: list[Reason]
    text: str
    response: str
    created_at: datetime
    earlier: list[EarlierTurn]


class ReviewGroup(BaseModel):
    id: str
    text: str = Field(description="The most typical message.")
    count: int
    reasons: list[Reason]
    entries: list[ReviewEntry]


class ReviewPage(BaseModel):
    groups: list[ReviewGroup]
    next: int | None = Field(description="The `after` of the next page, or null on the last.")


@router.get("/review", response_model=ReviewPage)
async def list_review(
    service: ServiceOf,
    after: Annotated[int, Query(ge=0, description="The `next` of the page before.")] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.REVIEW_ENTRIES)] = 50,
    reason: Reason | None = None,
    kb: Name | None = None,
) -> Json:
    """Turns that fell back, were handed over, found nothing or got a thumbs down, grouped by likeness."""
    groups = await service.reviews.groups(reason, kb)
    end = after + limit
    return Json({"groups": [_group(group) for group in groups[after:end]], "next": end if end < len(groups) else None})


@router.get("/review/{entry_id}/test")
async def entry_as_test(
    entry_id: Name,
    service: ServiceOf,
    says: Annotated[list[str] | None, Query(description="What the last response must hold.")] = None,
) -> Response:
    """The conversation up to this turn, as a line for `graphtalk test`."""
    entry = await service.reviews.get(entry_id)
    phrases = [phrase for phrase in says or () if phrase.strip()]
    last = Step(entry.text, says=[*phrases]) if phrases else Step(entry.text, understood=True)
    steps = [*(Step(each.text) for each in entry.exchanges[:-1]), last]
    actions = [action for each in entry.exchanges for action in each.actions]
    zone = service.settings.timezone
    now = datetime.fromtimestamp(int(entry.created), ZoneInfo(zone) if zone else None)
    return Response(msgspec.json.encode(recorded_case(steps, actions, now)) + b"\n", media_type="application/json")


@router.delete("/review/{entry_id}", status_code=204)
async def dismiss_entry(entry_id: Name, service: ServiceOf) -> None:
    """Take a turn off the list."""
    await service.reviews.dismiss(entry_id)


@router.post("/sessions/{session_id}/feedback", status_code=204)
async def give_feedback(session_id: Name, body: Feedback, service: ServiceOf) -> None:
    """A thumbs down puts a turn on the review list, and a thumbs up takes that back."""
    await service.reviews.feedback(session_id, body.turn, body.helpful)


def _group(entries: list[Entry]) -> dict[str, Any]:
    return {
        "id": entries[0].id,
        "text": entries[0].text,
        "count": len(entries),
        "reasons": sorted({reason for entry in entries for reason in entry.reasons}),
        "entries": [_shown(entry) for entry in entries],
    }


def _shown(entry: Entry) -> dict[str, Any]:
    *earlier, last = entry.exchanges
    return {name: getattr(entry, name) for name in ("id", "session_id", "turn", "kb", "reasons", "text")} | {
        "response": last.response,
        "created_at": datetime.fromtimestamp(entry.created, UTC),
        "earlier": [{"user": each.text, "response": each.response} for each in earlier],
    }
