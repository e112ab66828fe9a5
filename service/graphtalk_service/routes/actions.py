"""The action log."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query

from graphtalk.dialogue.reply import Action, ActionType, Status
from graphtalk_service import limits, schemas
from graphtalk_service.records import LoggedAction
from graphtalk_service.routes.exchange import Json, ServiceOf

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

    found = await service.bookings.page(after, limit + 1, wanted)
    following = found[limit - 1][0] if len(found) > limit else None
    return Json({"actions": [_shown(entry) for _, entry in found[:limit]], "next": following})


@router.delete("/actions/{action_id}", status_code=204)
async def delete_action(action_id: schemas.Name, service: ServiceOf) -> None:
    """Take a booking off the log. This cancels nothing."""
    await service.bookings.delete(action_id)


def _shown(entry: LoggedAction) -> dict[str, Any]:
    added = {"metadata": msgspec.Raw(entry.metadata), "created_at": datetime.fromtimestamp(entry.created, UTC)}
    return msgspec.structs.asdict(entry.action) | added | {"superseded_by": entry.superseded_by}
