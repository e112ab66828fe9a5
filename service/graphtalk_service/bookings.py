"""Runs claimed actions, at most once each, and keeps the action log."""

import asyncio
import contextlib
import hashlib
import logging
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from graphtalk.dialogue.reply import Action, allowed_action_types
from graphtalk.errors import NotFoundError
from graphtalk_service import metrics, records
from graphtalk_service.errors import StoreUnavailableError
from graphtalk_service.records import LoggedAction
from graphtalk_service.settings import Settings
from graphtalk_service.stores import Store

log = logging.getLogger(__name__)

POLL_SECONDS = 0.025
_RETRY_SECONDS = 0.5
_SCANNED_AT_ONCE = 500


class Bookings:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._endpoint = None
        self.action_types = allowed_action_types(settings.action_types, has_handler=bool(settings.action_url))
        # Time for the turn's own work: the claim, two writes to the log and the commit.
        self._lease = 4 * settings.store_timeout
        self._key_seconds = settings.session_ttl
        self._unrecorded: dict[str, LoggedAction] = {}
        self._recording: set[asyncio.Task[None]] = set()
        if settings.action_url:
            from graphtalk_service.action_endpoint import ActionEndpoint  # httpx is slow to import

            self._endpoint = ActionEndpoint(settings.action_url, settings.action_token, settings.action_timeout)
            self._lease += settings.action_timeout

    def new_entry(self, wanted: Action, metadata: bytes) -> LoggedAction:
        now = time.time()
        return LoggedAction(wanted, metadata, now, now + self._lease)

    async def identify(self, request: str, wanted: Action | None) -> tuple[str, LoggedAction | None]:
        """The id for the action of a request that has an idempotency key, and its entry if it has been run before.

        The id follows from the request alone, so the endpoint can know a retry even if the store has lost everything.
        """
        while True:
            action_id = request = hashlib.sha256(request.encode()).hexdigest()[:32]
            earlier = await self.find(action_id)
            # A key that has expired may be used again, for something else.
            if (
                earlier is None
                or time.time() < earlier.created + self._key_seconds
                or (wanted and (wanted.table, wanted.details) == (earlier.action.table, earlier.action.details))
            ):
                return action_id, earlier

    async def find(self, action_id: str) -> LoggedAction | None:
        entry = self._unrecorded.get(action_id) or await self._entry(action_id)
        return entry and as_of_now(entry)

    async def latest(self, actions: Sequence[Action]) -> list[Action]:
        """With any outcome that has been learnt since."""
        logged = [await self.find(action.id) if action.is_open else None for action in actions]
        return [
            now.action if now and not now.action.is_open else then for then, now in zip(actions, logged, strict=True)
        ]

    async def run(self, entry: LoggedAction) -> Action:
        """Only for the worker whose claim was committed."""
        if self._endpoint is None:
            return await self._confirm(entry)
        await self._record(entry)
        began = time.perf_counter()
        outcome = _with_reference(await self._endpoint.post(entry.action, entry.metadata))
        metrics.observe_stage("action", time.perf_counter() - began)
        _report(outcome)
        try:
            await self._record_outcome(replace(entry, action=outcome))
        except StoreUnavailableError:
            task = asyncio.create_task(self._record_eventually(replace(entry, action=outcome)))
            self._unrecorded[outcome.id] = replace(entry, action=outcome)
            self._recording.add(task)
            task.add_done_callback(self._recording.discard)
            raise
        return outcome

    async def recover(self, entry: LoggedAction) -> Action:
        """The outcome of a claim whose worker died. It is never posted again: the first post may have booked."""
        while (logged := await self.find(entry.action.id)) and logged.action.status == "pending":
            await asyncio.sleep(POLL_SECONDS)
        if logged:
            await self._supersede(logged.action)
            return logged.action
        if self._endpoint is None:
            return await self._confirm(entry)
        await self._record(entry)
        return as_of_now(entry).action

    async def page(self, after: int, limit: int, wanted: Callable[[Action], bool]) -> list[tuple[int, LoggedAction]]:
        """The first `limit` entries that are `wanted`, with their positions."""
        page: list[tuple[int, LoggedAction]] = []
        size = limit
        while len(page) < limit and (found := await self._store.list_actions(after, size)):
            entries = [(position, as_of_now(records.decode(data, LoggedAction))) for position, data in found]
            page += [(position, entry) for position, entry in entries if wanted(entry.action)]
            after, size = found[-1][0], _SCANNED_AT_ONCE
        return page[:limit]

    async def tag(self, action: Action, tag: str) -> None:
        """Let `tagged` find a logged action. It has run, so a store that is down must not fail its turn."""
        with contextlib.suppress(StoreUnavailableError):
            await self._store.tag_action(action.id, tag)

    async def tagged(self, tags: Sequence[str]) -> dict[str, Action]:
        found = await self._store.tagged_actions(tags) if tags else {}
        return {tag: records.decode(data, LoggedAction).action for tag, data in found.items()}

    async def delete(self, action_id: str) -> None:
        if not await self._store.delete_action(action_id):
            raise NotFoundError(f'There is no action "{action_id}". GET /actions lists them.')

    async def close(self) -> None:
        for task in self._recording:
            task.cancel()
        if self._endpoint:
            await self._endpoint.close()

    async def _confirm(self, entry: LoggedAction) -> Action:
        """With no endpoint, the entry in the log is the booking."""
        is_too_late = entry.action.type == "change" and await self._is_cancelled(entry.action.booking_id)
        outcome = _with_reference(replace(entry.action, status="refused" if is_too_late else "confirmed"))
        await self._record_outcome(replace(entry, action=outcome))
        _report(outcome)
        return outcome

    async def _record(self, entry: LoggedAction) -> None:
        await self._store.put_action(entry.action.id, records.encode(entry))

    async def _record_outcome(self, entry: LoggedAction) -> None:
        await self._record(entry)
        await self._supersede(entry.action)

    async def _supersede(self, action: Action) -> None:
        """Point a booking, and its previous change, at the change or the cancellation that has been confirmed."""
        booking = await self._entry(action.booking_id) if action.status == "confirmed" else None
        if booking is None or booking.superseded_by == action.id:
            return
        for earlier in filter(None, [await self._entry(booking.superseded_by), booking]):
            await self._record(replace(earlier, superseded_by=action.id))

    async def _is_cancelled(self, booking_id: str | None) -> bool:
        booking = await self._entry(booking_id)
        latest = await self._entry(booking.superseded_by) if booking else None
        return latest is not None and latest.action.type == "cancel"

    async def _entry(self, action_id: str | None) -> LoggedAction | None:
        data = await self._store.get_action(action_id) if action_id else None
        return records.decode(data, LoggedAction) if data else None

    async def _record_eventually(self, entry: LoggedAction) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            try:
                await self._record_outcome(entry)
            except StoreUnavailableError:
                continue
            self._unrecorded.pop(entry.action.id, None)
            return


def as_of_now(entry: LoggedAction) -> LoggedAction:
    """An action that is still pending after its deadline has lost its worker."""
    if entry.action.status == "pending" and time.time() >= entry.deadline:
        return replace(entry, action=replace(entry.action, status="unknown"))
    return entry


def _with_reference(action: Action) -> Action:
    """The start of the id, so that an operator who gave no reference can still find the booking by it."""
    if action.type == "book" and action.status == "confirmed" and not action.reference:
        return replace(action, reference=action.id[:8].upper())
    return action


def _report(outcome: Action) -> None:
    metrics.ACTIONS.labels(outcome.status).inc()
    log.info("action", extra={"fields": {"action_id": outcome.id, "type": outcome.type, "status": outcome.status}})
