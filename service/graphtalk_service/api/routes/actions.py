"""The action log."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query

from graphtalk.dialogue.reply import Action, ActionType, Status
from graphtalk_service import limits
from graphtalk_service.api import schemas
from graphtalk_service.api.routes.exchange import Json, ServiceOf
from graphtalk_service.stores.records import LoggedAction

router = APIRouter(tags=["actions"])


@router.get("/actions", response_model=schemas.ActionPage)
async def list_actions(
    service: ServiceOf,
    after: Annotated[int, Query(ge=0, le=2**53, description="The `next` of the page before.")] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.ACTIONS_PER_PAGE)] = 100,
    kind: Annotated[ActionType | Literal["all"], Query(alias="type")] = "book",
    status: Status | None = None,
    session_id: schemas.Name | None = None,
) -> Json:
    """Actions, oldest first. They outlive their sessions."""

    def wanted(action: Action) -> bool:
        is_of_session = session_id in (None, action.session_id)
        return is_of_session and kind in ("all", action.type) and status in (None, action.status)

    entries, following = await service.bookings.log.page(after, limit, wanted)
    return Json({"actions": [_shown(entry) for entry in entries], "next": following})


@router.patch("/actions/{action_id}", response_model=schemas.LoggedAction)
async def settle_action(action_id: schemas.Name, body: schemas.Settlement, service: ServiceOf) -> Json:
    """Give an `unknown` action its true outcome. Nothing is posted."""
    return Json(_shown(await service.bookings.log.settle(action_id, body.status, body.reference)))


@router.delete("/actions/{action_id}", status_code=204)
async def delete_action(action_id: schemas.Name, service: ServiceOf) -> None:
    """Take a booking off the log. This cancels nothing."""
    await service.bookings.log.delete(action_id)


def _shown(entry: LoggedAction) -> dict[str, Any]:
    added = {"metadata": msgspec.Raw(entry.metadata), "created_at": datetime.fromtimestamp(entry.created, UTC)}
    return msgspec.structs.asdict(entry.action) | added | {"superseded_by": entry.superseded_by}
