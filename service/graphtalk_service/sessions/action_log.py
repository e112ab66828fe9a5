"""The action log. Every change to an entry is a compare-and-set, so workers and operators never undo each other's."""

import contextlib
import logging
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from graphtalk.dialogue.reply import Action, Status
from graphtalk.errors import ConflictError, NotFoundError
from graphtalk_service import limits, metrics
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.stores import Store, records
from graphtalk_service.stores.records import LoggedAction

log = logging.getLogger(__name__)

_SCANNED_AT_ONCE = 500


class ActionLog:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def get(self, action_id: str | None) -> LoggedAction | None:
        data = await self._store.get_action(action_id) if action_id else None
        return as_of_now(records.decode(data, LoggedAction)) if data else None

    async def add(self, entry: LoggedAction) -> bool:
        """False if the log already has its id."""
        return await self._put(entry, None)

    async def record_outcome(self, entry: LoggedAction) -> None:
        """An outcome that is known stands, unless it was a failure and the endpoint has since confirmed."""

        def change(logged: LoggedAction | None) -> LoggedAction | None:
            if logged is None:
                return entry
            is_corrected = (logged.action.status, entry.action.status) == ("failed", "confirmed")
            return replace(logged, action=entry.action) if logged.action.is_open or is_corrected else None

        await self._update(entry.action.id, change)
        await self.supersede(entry)

    async def lapse(self, action_id: str) -> None:
        """Write `unknown` over an action whose worker has died. Of all who try, one counts and logs it."""

        def change(logged: LoggedAction | None) -> LoggedAction | None:
            return now if logged and (now := as_of_now(logged)) is not logged else None

        if lapsed := await self._update(action_id, change):
            report(lapsed.action)

    async def count_doubts(self) -> None:
        """Find the actions that a crash has left, and set the gauge."""
        unknown, overdue = await self._store.open_actions(time.time())
        metrics.ACTIONS_IN_DOUBT.set(unknown + len(overdue))
        for action_id in overdue:
            await self.lapse(action_id)

    async def settle(self, action_id: str, status: Status, reference: str | None) -> LoggedAction:
        """Give an `unknown` action the outcome that the operator has found. Doing so twice changes nothing."""

        def change(logged: LoggedAction | None) -> LoggedAction:
            if logged is None:
                raise _no_action(action_id)
            settled = with_reference(replace(logged.action, status=status, reference=reference))
            if (now := as_of_now(logged).action).status != "unknown" and now != settled:
                raise ConflictError(f"The action is {now.status}. Only one that is unknown can be settled.")
            return replace(logged, action=settled)

        entry = await self._update(action_id, change)
        assert entry is not None
        await self.supersede(entry)
        log.info("settled", extra={"fields": {"action_id": action_id, "type": entry.action.type, "status": status}})
        await self.count_doubts()
        return entry

    async def supersede(self, entry: LoggedAction) -> None:
        """Point a booking, and the earlier of two changes, at the change or the cancellation that stands."""
        booking = await self.get(entry.action.booking_id) if entry.action.status == "confirmed" else None
        if booking is None or booking.superseded_by == entry.action.id:
            return
        before = await self.get(booking.superseded_by)
        if before and _rank(before) > _rank(entry):
            latest, others = before, [entry]
        else:
            latest, others = entry, [before, booking] if before else [booking]
        for other in others:
            await self._update(other.action.id, lambda found: found and replace(found, superseded_by=latest.action.id))

    async def page(
        self, after: int, limit: int, wanted: Callable[[Action], bool]
    ) -> tuple[list[LoggedAction], int | None]:
        """The first entries that are `wanted`, and the `after` of the next page if there is one."""
        page: list[LoggedAction] = []
        size, last, at_once = 0, after, min(limit + 1, _SCANNED_AT_ONCE)
        while found := await self._store.list_actions(after, at_once):
            for position, data in found:
                if wanted((entry := as_of_now(records.decode(data, LoggedAction))).action):
                    if len(page) == limit or size >= limits.ACTION_PAGE_BYTES:
                        return page, last
                    page.append(entry)
                    size, last = size + len(data), position
            after, at_once = found[-1][0], _SCANNED_AT_ONCE
        return page, None

    async def tag(self, action: Action, tag: str) -> None:
        """Let `tagged` find a logged action. It has run, so a store that is down must not fail its turn."""
        with contextlib.suppress(StoreUnavailableError):
            await self._store.tag_action(action.id, tag)

    async def tagged(self, tags: Sequence[str]) -> dict[str, Action]:
        found = await self._store.tagged_actions(tags) if tags else {}
        return {tag: as_of_now(records.decode(data, LoggedAction)).action for tag, data in found.items()}

    async def delete(self, action_id: str) -> None:
        if not await self._store.delete_action(action_id):
            raise _no_action(action_id)

    async def _update(
        self, action_id: str, change: Callable[[LoggedAction | None], LoggedAction | None]
    ) -> LoggedAction | None:
        """Write what `change` makes of an entry, and return it. None writes nothing."""
        while True:
            seen = await self._store.get_action(action_id)
            changed = change(records.decode(seen, LoggedAction) if seen else None)
            if changed is None or await self._put(changed, seen):
                return changed

    async def _put(self, entry: LoggedAction, seen: bytes | None) -> bool:
        due = {"pending": entry.deadline, "unknown": 0.0}.get(entry.action.status)
        return await self._store.put_action(entry.action.id, records.encode(entry), seen, due)


def as_of_now(entry: LoggedAction) -> LoggedAction:
    """An action that is still pending after its deadline has lost its worker."""
    if entry.action.status == "pending" and time.time() >= entry.deadline:
        return replace(entry, action=replace(entry.action, status="unknown"))
    return entry


def with_reference(action: Action) -> Action:
    """The start of the id, so that an operator who gave no reference can still find the booking by it."""
    if action.type == "book" and action.status == "confirmed" and not action.reference:
        return replace(action, reference=action.id[:8].upper())
    return action


def report(outcome: Action) -> None:
    metrics.ACTIONS.labels(outcome.status).inc()
    fields = {"action_id": outcome.id, "type": outcome.type, "status": outcome.status}
    log.log(logging.WARNING if outcome.status == "unknown" else logging.INFO, "action", extra={"fields": fields})


def _rank(entry: LoggedAction) -> tuple[bool, float]:
    """Outcomes may be learnt in any order. A cancellation is final, and a later change outranks an earlier one."""
    return entry.action.type == "cancel", entry.created


def _no_action(action_id: str) -> NotFoundError:
    return NotFoundError(f'There is no action "{action_id}". GET /actions lists them.')
